//! Prints the symbols that are related to another: callers, callees, bases, derived types and implementations.

use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::{Row, UNVERIFIED};

use super::listing::{Header, ToRow};
use crate::results::code::Declaration;
use crate::results::links::{LinkCount, LinkKind, LinkRow, LinkSummary, LinkTarget};

/// How many lines with a call one row names.
const LISTED_CALL_LINES: usize = 8;

impl Header for LinkSummary {
    fn header(&self) -> String {
        let counts: Vec<String> = self.counts.iter().map(count_text).collect();
        let reach = match self.depth {
            Some(depth) if depth > 1 => format!(" within {depth} levels"),
            _ => String::new(),
        };
        format!("{} of {}{reach} {}", counts.join(", "), self.name_path, self.coverage)
    }
}

/// Gives `3 callers`, or `3 callers and 2 unverified`.
fn count_text(count: &LinkCount) -> String {
    let confirmed = plural(count.confirmed, noun(count.relation));
    if count.unverified == 0 { confirmed } else { format!("{confirmed} and {} unverified", count.unverified) }
}

impl ToRow for LinkRow {
    fn to_row(&self) -> Row {
        // An empty heading is not printed.
        let section = if self.is_unverified { UNVERIFIED } else { "" };
        // Implementations are one flat list, which the header names.
        let title = match self.relation {
            LinkKind::Implementation => String::new(),
            relation => format!("{}s of {}:", noun(relation), self.of),
        };
        // Both go in front of the heading that the row has already, which is usually its file.
        let mut row = target_row(self);
        row.headings.splice(0..0, [section.to_owned(), title]);
        row
    }
}

/// The row for the related symbol, under its file or a heading such as `outside the project`.
fn target_row(link: &LinkRow) -> Row {
    let mut calls = String::new();
    if !link.call_lines.is_empty() {
        calls = format!(", call at {}", listed(&link.call_lines, LISTED_CALL_LINES));
    }
    match &link.target {
        LinkTarget::Declaration(Declaration { path, lines, kind, name_path, signature }) => {
            let detail = if calls.is_empty() { format!(": {signature}") } else { calls };
            let cycle = if link.is_cycle { " (cycle)" } else { "" };
            Row::under(path, format!("  {lines} {kind} {name_path}{detail}{cycle}"))
        }
        LinkTarget::Line(line) => line.to_row(),
        LinkTarget::TopLevelCode { path, line } => {
            Row::under(path, format!("  {line} code outside any declaration{calls}"))
        }
        LinkTarget::External { name, .. } if link.is_unverified => {
            Row::under("not resolved", format!("  {name}{calls}"))
        }
        LinkTarget::External { name, is_local_value } => {
            let remark = if *is_local_value { " (a local value)" } else { "" };
            Row::under("outside the project", format!("  {name}{remark}{calls}"))
        }
    }
}

fn noun(relation: LinkKind) -> &'static str {
    match relation {
        LinkKind::Caller => "caller",
        LinkKind::Callee => "callee",
        LinkKind::Base => "base",
        LinkKind::DerivedType => "derived type",
        LinkKind::Implementation => "implementation",
    }
}
