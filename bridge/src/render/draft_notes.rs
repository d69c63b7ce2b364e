//! This module words the notes and objections of a change.

use symbridge_base::coverage::Coverage;
use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::{Row, UNVERIFIED, list};
use symbridge_edit::{AppliedFix, ImplicitUse, Note, Objection, SiteLines, Wording};

const NAMED_FILES: usize = 5;
const NAMED_FIXES: usize = 10;

/// The words that the history keeps with a change.
pub(crate) const WORDING: Wording = Wording { note, objection };

pub(crate) fn note(note: &Note) -> String {
    match note {
        Note::Recorded { text } => text.clone(),
        Note::Fixed { fixes } => {
            let fixes: Vec<String> = fixes.iter().map(applied_fix).collect();
            format!("fixed {}", listed(&fixes, NAMED_FIXES))
        }
        Note::Unfixable { count } => format!("{count} more have no fix that removes them"),
        Note::MayBeMoreToFix { coverage } => format!("there may be more {coverage}"),
        Note::FixesOutOfTime { files } => {
            format!("{} could not be gone through in time. Ask again to go on", plural(*files, "file"))
        }
        Note::OldNameRemains { name, count, sites } => {
            site_lines(&format!("{name} remains in {}, which may mean it", plural(*count, "place")), sites)
        }
        Note::SparedLaterWork { paths } => {
            format!("Left as it is, for the later work in it: {}", listed(paths, NAMED_FILES))
        }
    }
}

pub(crate) fn objection(objection: &Objection) -> String {
    match objection {
        Objection::Recorded { text } => text.clone(),
        Objection::UnknownUses { coverage, unverified } => {
            partial_search("not all of its uses are known", coverage, unverified)
        }
        Objection::MayStillBeUsed { name_path, coverage, unverified } => {
            partial_search(&format!("{name_path} may still be used"), coverage, unverified)
        }
        Objection::UsedImplicitly { name_path, reason } => {
            format!("no code names {name_path}, but {}", implicit_use(*reason))
        }
        Objection::MayHaveToKeepName { name, reason } => {
            format!("{name} may have to keep its name: {}", implicit_use(*reason))
        }
        Objection::BecomesOverload { name, sites } => {
            site_lines(&format!("{name} is in use, and calls could go to the other overload"), sites)
        }
        Objection::UsesNotRenamed { sites } => site_lines("the language server leaves the old name in", sites),
        Objection::NameCaptured { name, sites } => {
            site_lines(&format!("{name} means something else where it would be used"), sites)
        }
        Objection::MayHaveToStay { name, reason } => format!("{name} may have to stay: {}", implicit_use(*reason)),
        Objection::MayHaveToKeepParameters { name, reason } => {
            format!("{name} may have to keep its parameters: {}", implicit_use(*reason))
        }
    }
}

fn implicit_use(reason: ImplicitUse) -> &'static str {
    match reason {
        ImplicitUse::EntryPoint => "it is an entry point",
        ImplicitUse::SpecialName => "the language uses it by its name",
        ImplicitUse::Override => "it may override or implement a member that a library calls",
        ImplicitUse::Test => "a test runner finds it by its name",
        ImplicitUse::Attribute => "a framework may find it by its attribute or decorator",
        ImplicitUse::NumbersLaterMembers => "the members after it would get other values",
        ImplicitUse::External => "code outside C# implements it",
    }
}

fn applied_fix(AppliedFix { code, title, count }: &AppliedFix) -> String {
    format!("{count} {code} by \"{title}\"")
}

/// Words a search for uses that had gaps, with the places that it could not confirm.
fn partial_search(claim: &str, coverage: &Coverage, unverified: &SiteLines) -> String {
    let header = format!("{claim} {coverage}");
    if unverified.total == 0 {
        return header;
    }
    site_lines(&format!("{header}\n{UNVERIFIED}"), unverified)
}

/// Returns `header`, and below it the lines, grouped by file.
fn site_lines(header: &str, sites: &SiteLines) -> String {
    let rows = sites.first.iter().map(|site| Row::under(&site.path, format!("  {} {}", site.line, site.text)));
    list(header, rows.collect(), sites.total)
}
