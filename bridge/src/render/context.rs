//! Prints the declarations that `get_context` has chosen, each with its reason.

use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::Row;
use symbridge_cache::text::RelPath;
use symbridge_insight::context::{Grade, Reason, Relation};

use super::Answer;
use super::listing::{Header, ToRow};
use crate::results::context::{Area, Content, ContextResult, ContextRow, ContextSummary, Excerpt, NoMatch, TaskMatch};

/// How many of the task's words that no code has are named.
const NAMED_WORDS: usize = 5;
/// How many files of a suggested folder are named.
const NAMED_FILES: usize = 3;

impl Answer for ContextResult {
    fn text(&self) -> String {
        match self {
            Self::Declarations(listing) => listing.text(),
            Self::NoMatch(listing) => listing.text(),
        }
    }
}

impl Header for ContextSummary {
    fn header(&self) -> String {
        let found = format!("{}, most needed first {}", plural(self.declarations, "declaration"), self.coverage);
        match &self.task {
            Some(task) => format!("{}: {found}", task_match(task)),
            None => found,
        }
    }
}

impl Header for NoMatch {
    fn header(&self) -> String {
        format!(
            "{}: no code stands out {}. Name a symbol, a file or a feature, or look in:",
            task_match(&self.task),
            self.coverage
        )
    }
}

/// Says how well the words of the task match the code, as in `partial, and no code has refund`.
fn task_match(task: &TaskMatch) -> String {
    let grade = match task.grade {
        Grade::Confident => "confident",
        Grade::Partial => "partial",
        Grade::Insufficient => "insufficient",
    };
    if task.unknown_words.is_empty() {
        return grade.to_owned();
    }
    format!("{grade}, and no code has {}", listed(&task.unknown_words, NAMED_WORDS))
}

impl ToRow for Area {
    fn to_row(&self) -> Row {
        let names: Vec<&str> = self.files.iter().map(RelPath::file_name).collect();
        Row::plain(format!("  {}/: {}", self.path, listed(&names, NAMED_FILES)))
    }
}

impl ToRow for ContextRow {
    fn to_row(&self) -> Row {
        let mut text = caption(self);
        match &self.content {
            Content::Signature { signature, is_body_too_large } => {
                if let Some(signature) = signature {
                    text += &format!(": {signature}");
                }
                if *is_body_too_large {
                    text += " (its body does not fit)";
                }
            }
            Content::Body(excerpt) | Content::Members(excerpt) => text += &code_below(excerpt),
        }
        Row::under(&self.path, text)
    }
}

/// Gives the start of a row, such as `  6-9 Orders/Find (asked for)`.
pub(crate) fn caption(row: &ContextRow) -> String {
    let reason = reason(&row.reason);
    match &row.name_path {
        Some(name_path) => format!("  {} {name_path} ({reason})", row.lines),
        None => format!("  1-{} the file's own code ({reason})", row.lines.end_line),
    }
}

/// Says why a declaration is shown.
fn reason(reason: &Reason) -> String {
    match reason {
        Reason::AskedFor => "asked for".to_owned(),
        Reason::HoldsLine { line } => format!("holds line {line}"),
        Reason::Matches { words } => format!("matches {}", words.join(", ")),
        Reason::Neighbour { relation, of, is_confirmed } => {
            let relation = match relation {
                Relation::UsedBy => "used by",
                Relation::Uses => "uses",
                Relation::HandlesMessageOf => "handles a message from",
                Relation::SendsMessageTo => "sends a message to",
                Relation::Tests => "tests",
                Relation::DerivesFrom => "derives from",
                Relation::BaseOrOverride => "base or override of",
            };
            format!("{relation} {of}{}", if *is_confirmed { "" } else { ", by name" })
        }
    }
}

/// Gives the excerpt's lines, each after a line end.
fn code_below(excerpt: &Excerpt) -> String {
    let mut text = String::new();
    for line in excerpt.code.split('\n') {
        text.push('\n');
        text += &indented(line);
    }
    if excerpt.more_lines > 0 {
        text += &format!("\n    … {} more lines; raise max_tokens", excerpt.more_lines);
    }
    text
}

/// Indents a line of code, so that it cannot be read as a path or a row.
pub(crate) fn indented(line: &str) -> String {
    if line.is_empty() { String::new() } else { format!("    {line}") }
}
