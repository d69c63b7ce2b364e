//! Prints a review as rows, and as the body of a pull request.

use symbridge_base::error::Code;
use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::Row;
use symbridge_graph::usage::NAMED_USERS;
use symbridge_insight::diff::api::ApiChange;
use symbridge_insight::diff::project_diff::FileChange;
use symbridge_insight::diff::symbol_change::ChangeKind;
use symbridge_insight::testing::history::PastRun;
use symbridge_insight::testing::plan::Summary;

use super::listing::{Header, ToRow};
use super::{Answer, problems, test_notes};
use crate::results::impact::Certainty;
use crate::results::location::Location;
use crate::results::problems::VerdictReport;
use crate::results::review::{
    Change, ChangedFile, ChangedFiles, Comparison, Compilation, DeclarationChange, Handoff, Origin, ReviewResult,
    ReviewRow, ReviewSummary, StillNamed, Usage, UserGroup,
};

/// The most entries in one section of a pull request.
const MAX_BULLETS: usize = 30;

impl Answer for ReviewResult {
    fn text(&self) -> String {
        match self {
            Self::Unchanged(files) => files.header(),
            Self::TooManyFiles(listing) => listing.text(),
            Self::Review(listing) => listing.text(),
            Self::Handoff(handoff) => pull_request(handoff),
            Self::Refused { verdict } => refusal(verdict),
        }
    }

    fn error_code(&self) -> Option<Code> {
        match self {
            Self::Refused { .. } => Some(Code::Refused),
            _ => None,
        }
    }
}

/// Says that no handoff (the body of a pull request) is written, since the change has these errors.
fn refusal(verdict: &VerdictReport) -> String {
    let header = format!("the change {}", problems::verdict_line(verdict));
    format!("{}\nMend them, and ask for the handoff again", problems::diagnostic_list(&header, &verdict.errors))
}

impl Header for ChangedFiles {
    fn header(&self) -> String {
        let subject = if self.files == 0 { "no file has".to_owned() } else { plural(self.files, "file") };
        format!("{subject} changed {} {}", period(&self.comparison), self.coverage)
    }
}

impl ToRow for ChangedFile {
    fn to_row(&self) -> Row {
        Row::plain(self.path.to_string())
    }
}

impl Header for ReviewSummary {
    fn header(&self) -> String {
        let declarations = plural(self.declarations, "changed declaration");
        let mut header = format!("{declarations} in {} {}", plural(self.files, "file"), period(&self.comparison));
        if self.cosmetic_files > 0 {
            header += &format!(", {} only in layout and comments", self.cosmetic_files);
        }
        let api = match (self.breaking, self.additive) {
            (0, 0) => "public API unchanged".to_owned(),
            (breaking, additive) => format!("public API: {breaking} breaking, {additive} additive"),
        };
        format!("{header}; {api} {}", self.coverage)
    }
}

/// Gives a phrase such as `since HEAD` or `from main to topic`.
fn period(comparison: &Comparison) -> String {
    match &comparison.head {
        Some(head) => format!("from {} to {head}", comparison.base),
        None => format!("since {}", comparison.base),
    }
}

impl ToRow for ReviewRow {
    fn to_row(&self) -> Row {
        let (section, mut row) = match self {
            Self::Change(change) => (changes_section(change.api()).to_owned(), change_row(change)),
            Self::StillNamed(name) => {
                ("removed, and still named:".to_owned(), Row::plain(format!("  {}", still_named(name))))
            }
            Self::Usage(usage) => ("used by code that has not changed:".to_owned(), usage_row(usage)),
            Self::Wiring(line) => ("wiring:".to_owned(), line.to_row()),
            Self::TestRun(run) => ("run since the last change:".to_owned(), Row::plain(format!("  {}", past_run(run)))),
            // This row has only a heading, so that the summary is printed even if no test follows.
            Self::TestSummary(summary) => (tests_section(summary), Row::plain(String::new())),
            Self::TestNote { summary, note } => (tests_section(summary), Row::plain(test_notes::plan_note(note))),
            Self::Tests { summary, row } => (tests_section(summary), row.to_row()),
        };
        row.headings.insert(0, section);
        row
    }
}

fn changes_section(api: Option<ApiChange>) -> &'static str {
    match api {
        Some(ApiChange::Breaking) => "breaking:",
        Some(ApiChange::Additive) => "additive:",
        None => "other changes:",
    }
}

fn tests_section(summary: &Summary) -> String {
    format!("tests: {}", test_notes::summary(summary))
}

fn change_row(change: &Change) -> Row {
    let text = match change {
        Change::Declaration(declaration) => format!("  {} {}", declaration.lines, describe(change)),
        _ => format!("  {}", describe(change)),
    };
    Row::under(change.path(), text)
}

/// Says what has changed, without its file and lines.
fn describe(change: &Change) -> String {
    match change {
        Change::Declaration(declaration) => {
            format!("{} {}", declaration.name_path, what_happened_to(declaration).join(", "))
        }
        Change::Export { name, api: ApiChange::Breaking, .. } => format!("{name} is no longer exported"),
        Change::Export { name, api: ApiChange::Additive, .. } => format!("{name} is now exported"),
        Change::File { change, .. } => file_change(*change).to_owned(),
    }
}

/// Gives a phrase for each thing that has happened to a declaration.
fn what_happened_to(declaration: &DeclarationChange) -> Vec<String> {
    let mut phrases = Vec::new();
    if let Some(origin) = &declaration.moved_from {
        phrases.push(moved_from(origin));
    }

    let signature = declaration.signature.as_deref().unwrap_or_default();
    match (declaration.change, &declaration.old_signature) {
        (ChangeKind::Added, _) => phrases.push(format!("added: {signature}")),
        (ChangeKind::Removed, _) => phrases.push(format!("removed from these lines: {signature}")),
        (ChangeKind::Signature, Some(old)) => phrases.push(format!("signature: {old} -> {signature}")),
        // The header has changed in a part that the signature, as it is shown, leaves out.
        (ChangeKind::Signature, None) => phrases.push("attributes, parameters or visibility changed".to_owned()),
        (ChangeKind::Body, _) => phrases.push("body changed".to_owned()),
        // It has only moved, which the phrase above has said.
        (ChangeKind::Place, _) => {}
    }

    if declaration.has_other_body {
        phrases.push("and body changed".to_owned());
    }
    if let Some(successor) = &declaration.successor {
        phrases.push(format!("and {successor} has its body"));
    }
    phrases
}

fn moved_from(origin: &Origin) -> String {
    match (&origin.name_path, &origin.path) {
        (Some(name_path), Some(path)) => format!("moved from {name_path} in {path}"),
        (Some(name_path), None) => format!("moved from {name_path}"),
        (None, Some(path)) => format!("moved from {path}"),
        (None, None) => "moved".to_owned(),
    }
}

fn file_change(change: FileChange) -> &'static str {
    match change {
        FileChange::Added => "new file",
        FileChange::Deleted => "deleted file",
        FileChange::Damaged => "has a syntax error, so its changes may be misread",
        FileChange::LooseCode => "code outside declarations changed",
        FileChange::Imports => "imports changed",
        FileChange::Unparsed => "changed",
    }
}

/// Gives the removed name and the code that still holds it, as in `Find, by name: Checkout/Run (src/Checkout.cs:4)`.
fn still_named(removed: &StillNamed) -> String {
    let users: Vec<String> = removed.users.iter().map(user_with_place).collect();
    format!("{}, by name: {}", removed.name, listed(&users, NAMED_USERS))
}

fn user_with_place(user: &Location) -> String {
    match user.lines {
        Some(lines) => format!("{} ({}:{})", user.title(), user.path, lines.start_line),
        None => user.path.to_string(),
    }
}

fn usage_row(usage: &Usage) -> Row {
    let used = &usage.location;
    let lines = used.lines.map(|lines| lines.to_string()).unwrap_or_default();
    Row::under(&used.path, format!("  {lines} {}", name_and_users(usage)))
}

fn name_and_users(usage: &Usage) -> String {
    let groups: Vec<String> = usage.users.iter().map(user_group).collect();
    format!("{}, {}", usage.location.title(), groups.join("; "))
}

/// Gives a phrase such as `7 by name: Checkout/Run, Cart/Add, …`.
fn user_group(group: &UserGroup) -> String {
    let label = match group.certainty {
        Certainty::Confirmed => "confirmed",
        Certainty::Likely => "by name",
        Certainty::Possible => "by a common name",
    };
    if group.name_paths.is_empty() {
        return format!("{} {label}", group.count);
    }
    let more = if group.count > group.name_paths.len() { ", …" } else { "" };
    format!("{} {label}: {}{more}", group.count, group.name_paths.join(", "))
}

/// Writes the body of a pull request in Markdown.
fn pull_request(handoff: &Handoff) -> String {
    let changes = |api| handoff.changes.iter().filter(|change| change.api() == api).map(change_bullet).collect();
    let mut checks = vec![format!("Compiler: {}", compilation(&handoff.compilation))];
    checks.extend(handoff.test_runs.iter().map(|run| format!("Run since the last change: {}", past_run(run))));
    let affected = test_notes::summary(&handoff.tests);
    checks.push(match handoff.tests_not_run {
        _ if handoff.test_runs.is_empty() => format!("Not run since the last change: {affected}"),
        None => format!("Not known whether those runs include {affected}"),
        Some(0) => format!("Runs without a failure include {affected}"),
        Some(count) => format!("Not known to have passed since the last change: {count}, among {affected}"),
    });
    let usages = handoff.usages.iter().map(usage_bullet).collect();
    let mut risks = Vec::new();
    for removed in &handoff.still_named {
        risks.push(format!("Removed, and still named: {}", still_named(removed)));
    }
    risks.extend(handoff.notes.iter().map(test_notes::plan_note));

    let sections = [
        markdown_section("Breaking changes", changes(Some(ApiChange::Breaking))),
        markdown_section("Additions to the public API", changes(Some(ApiChange::Additive))),
        markdown_section("Other changes", changes(None)),
        markdown_section("Used by code that has not changed", usages),
        markdown_section("Checks", checks),
        markdown_section("Risks", risks),
    ];
    format!("## Summary\n\n{}{}", handoff.summary.header(), sections.concat())
}

fn change_bullet(change: &Change) -> String {
    match change {
        Change::File { path, .. } => format!("`{path}`: {}", describe(change)),
        // Two backticks, and a space before the closing ones, let a signature hold a backtick of its own.
        _ => format!("`{}`: ``{} ``", change.path(), describe(change)),
    }
}

fn usage_bullet(usage: &Usage) -> String {
    format!("`{}`: ``{} ``", usage.location.path, name_and_users(usage))
}

/// Gives a phrase such as `0 failed, 12 passed, 0 skipped, of 12 tests (syntax)`.
fn past_run(run: &PastRun) -> String {
    let PastRun { passed, failed, skipped, .. } = run;
    let unfinished = if run.is_finished { "" } else { "not finished: " };
    let filter = run.filter.as_ref().map(|filter| format!(", with the filter {filter:?}")).unwrap_or_default();
    let tests = test_notes::summary(&run.tests);
    format!("{unfinished}{failed} failed, {passed} passed, {skipped} skipped, of {tests}{filter}")
}

fn compilation(compilation: &Compilation) -> String {
    match compilation {
        Compilation::Checked { verdict } => problems::verdict_line(verdict),
        Compilation::NoCodeChanged => "no code has changed".to_owned(),
        Compilation::HeadNotOnDisk => "not checked, as git_head is not what is on disk".to_owned(),
    }
}

/// Gives a heading and its list, after a blank line. Without bullets there is no section.
fn markdown_section(title: &str, bullets: Vec<String>) -> String {
    if bullets.is_empty() {
        return String::new();
    }
    let mut text = format!("\n\n## {title}\n");
    for bullet in bullets.iter().take(MAX_BULLETS) {
        text += &format!("\n- {bullet}");
    }
    if bullets.len() > MAX_BULLETS {
        text += &format!("\n- and {} more", bullets.len() - MAX_BULLETS);
    }
    text
}
