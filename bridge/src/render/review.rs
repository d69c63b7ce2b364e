//! A review as rows, and as the body of a pull request.

use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::Row;
use symbridge_base::secrets::redact;
use symbridge_graph::NodeId;
use symbridge_graph::neighbours::Certainty;
use symbridge_graph::usage::{NAMED_USERS, Usage, Users};
use symbridge_insight::diff::api::ApiChange;
use symbridge_insight::diff::project_diff::ProjectDiff;
use symbridge_insight::diff::symbol_change::{ChangeKind, SymbolChange};
use symbridge_insight::review::{Reach, Review};
use symbridge_navigate::listing::range;
use symbridge_navigate::name_path;

use super::insight_notes::file_change;
use super::test_notes::{plan_note, summary};
use super::tests::test_rows;

const MAX_BULLETS: usize = 30;

/// `since` is such as ` since HEAD`.
pub(crate) fn header(review: &Review, files: usize, since: &str) -> String {
    let found = &review.diff;
    let count = |api| api_rows(found, Some(api)).len();
    let api = match (count(ApiChange::Breaking), count(ApiChange::Additive)) {
        (0, 0) => "public API unchanged".into(),
        (breaking, additive) => format!("public API: {breaking} breaking, {additive} additive"),
    };
    let cosmetic =
        if found.cosmetic > 0 { format!(", {} only in layout and comments", found.cosmetic) } else { String::new() };
    let symbols = plural(found.symbols.len(), "changed declaration");
    format!("{symbols} in {}{since}{cosmetic}; {api} {}", plural(files, "file"), review.coverage)
}

/// The public API first, and the tests last.
pub(crate) fn rows(review: &Review) -> Vec<Row> {
    let (found, tests) = (&review.diff, &review.tests);
    let symbols = |api| api_rows(found, api).into_iter();
    let mut other: Vec<Row> =
        found.files.iter().map(|(path, remark)| Row::under(path, format!("  {}", file_change(*remark)))).collect();
    other.extend(symbols(None));
    other.sort_by(|a, b| a.headings.cmp(&b.headings));
    let of_all = |rows: fn(&Reach) -> Vec<Row>| review.reaches.iter().flat_map(rows).collect::<Vec<_>>();
    let notes = tests.notes.iter().map(|note| Row::plain(plan_note(note)));
    let sections = [
        ("breaking:".to_owned(), symbols(Some(ApiChange::Breaking)).collect()),
        ("additive:".to_owned(), symbols(Some(ApiChange::Additive)).collect()),
        ("removed, and still named:".to_owned(), of_all(dangling_rows)),
        ("other changes:".to_owned(), other),
        ("used by code that has not changed:".to_owned(), of_all(user_rows)),
        ("wiring:".to_owned(), of_all(|it| it.wiring.iter().map(wiring_row).collect())),
        (
            format!("tests: {}", summary(&tests.summary)),
            [Row::plain(String::new())].into_iter().chain(notes).chain(test_rows(tests)).collect(),
        ),
    ];
    let rows = sections.into_iter().flat_map(|(title, rows): (String, Vec<Row>)| Row::section(&title, rows));
    rows.map(|row| Row { text: redact(&row.text).into_owned(), ..row }).collect()
}

pub(crate) fn wiring_row(link: &symbridge_dotnet::wiring::Link) -> Row {
    Row::under(&link.path, format!("  {} {}", link.line, link.text))
}

fn api_rows(found: &ProjectDiff, api: Option<ApiChange>) -> Vec<Row> {
    let verb = if api == Some(ApiChange::Breaking) { "no longer" } else { "now" };
    let exports = found.exports.iter().filter(|export| Some(export.api) == api);
    let exports = exports.map(|export| Row::under(&export.path, format!("  {} is {verb} exported", export.name)));
    found.symbols.iter().filter(|it| it.api == api).map(difference_row).chain(exports).collect()
}

fn difference_row(it: &SymbolChange) -> Row {
    let (symbol, before) = (it.now.symbol(), it.before.as_ref());
    let origin = before.filter(|_| it.is_moved).map(|before| match before.document.path == it.now.document.path {
        true => format!("moved from {}", name_path::print_whole(&before.document.outline, before.id)),
        false if before.title() == it.now.title() => format!("moved from {}", before.document.path),
        false => format!("moved from {} in {}", before.title(), before.document.path),
    });
    let change = match (it.kind, before.map(|it| &it.symbol().signature)) {
        (ChangeKind::Added, _) => Some(format!("added: {}", symbol.signature)),
        (ChangeKind::Removed, _) => Some(format!("removed from these lines: {}", symbol.signature)),
        (ChangeKind::Signature, Some(old)) if *old != symbol.signature => {
            Some(format!("signature: {old} -> {}", symbol.signature))
        }
        (ChangeKind::Signature, _) => Some("attributes, parameters or visibility changed".into()),
        (ChangeKind::Body, _) => Some("body changed".into()),
        (ChangeKind::Place, _) => None,
    };
    let has_other_body =
        it.kind == ChangeKind::Signature && before.is_some_and(|before| before.body() != it.now.body());
    let heir = it.successor.as_ref().map(|heir| format!("and {} has its body", heir.title()));
    let said: Vec<String> =
        [origin, change, has_other_body.then(|| "and body changed".into()), heir].into_iter().flatten().collect();
    Row::under(&it.now.document.path, format!("  {} {} {}", range(symbol), it.now.title(), said.join(", ")))
}

fn dangling_rows(reach: &Reach) -> Vec<Row> {
    let row = |(name, users): (&String, &std::collections::BTreeSet<NodeId>)| {
        let places: Vec<String> = users.iter().map(|&it| place(reach, it)).collect();
        Row::plain(format!("  {name}, by name: {}", listed(&places, NAMED_USERS)))
    };
    reach.dangling.iter().map(row).collect()
}

fn place(reach: &Reach, node: NodeId) -> String {
    let (graph, path) = (&reach.graph, reach.graph.path(node));
    graph.symbol(node).map_or(path.to_string(), |it| format!("{} ({path}:{})", graph.title(node), it.lines.0))
}

fn user_rows(reach: &Reach) -> Vec<Row> {
    let graph = &reach.graph;
    let row = |Usage { used, users }: &Usage| {
        let total: usize = users.iter().map(|it| it.count).sum();
        let part = |Users { certainty, count, first }: &Users| {
            let label = match certainty {
                Certainty::Confirmed => "confirmed",
                Certainty::Likely => "by name",
                Certainty::Possible => "by a common name",
            };
            if *certainty == Certainty::Possible && total > NAMED_USERS {
                return format!("{count} {label}");
            }
            let titles: Vec<String> = first.iter().map(|&it| graph.title(it)).collect();
            let more = if *count > titles.len() { ", …" } else { "" };
            format!("{count} {label}: {}{more}", titles.join(", "))
        };
        let parts: Vec<String> = users.iter().map(part).collect();
        let lines = graph.symbol(*used).map(range).unwrap_or_default();
        Row::under(graph.path(*used), format!("  {lines} {}, {}", graph.title(*used), parts.join("; ")))
    };
    reach.usages.iter().map(row).collect()
}

/// Markdown. `verdict` is what the compiler says.
pub(crate) fn pull_request(review: &Review, header: &str, verdict: &str) -> String {
    let found = &review.diff;
    let bullets = |api| -> Vec<String> {
        let bullet = |row: Row| {
            format!(
                "- `{}`: ``{} ``",
                row.headings[0],
                row.text.trim_start_matches(|c: char| c.is_ascii_digit() || " -".contains(c))
            )
        };
        api_rows(found, api).into_iter().map(bullet).collect()
    };
    let files = found.files.iter().map(|(path, remark)| format!("- `{path}`: {}", file_change(*remark)));
    let dangling = review
        .reaches
        .iter()
        .flat_map(dangling_rows)
        .map(|row| format!("- Removed, and still named: {}", row.text.trim()));
    let notes = review.tests.notes.iter().map(|note| format!("- {}", plan_note(note)));
    let checks = [
        format!("- Compiler: {verdict}"),
        format!("- Tests, not run for this summary: {}", summary(&review.tests.summary)),
    ];
    let sections = [
        ("Breaking changes", bullets(Some(ApiChange::Breaking))),
        ("Additions to the public API", bullets(Some(ApiChange::Additive))),
        ("Other changes", bullets(None).into_iter().chain(files).collect()),
        ("Checks", checks.into()),
        ("Risks", dangling.chain(notes).collect()),
    ];
    let mut text = format!("## Summary\n\n{header}");
    for (title, mut lines) in sections.into_iter().filter(|(_, lines): &(_, Vec<String>)| !lines.is_empty()) {
        let rest = lines.drain(MAX_BULLETS.min(lines.len())..).count();
        lines.extend((rest > 0).then(|| format!("- and {rest} more")));
        text += &format!("\n\n## {title}\n\n{}", lines.join("\n"));
    }
    redact(&text).into_owned()
}
