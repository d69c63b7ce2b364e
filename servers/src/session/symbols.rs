//! Reads `documentSymbol` answers, nested or flat. An odd entry is skipped, and the others are still read.

use lsp_types::Range;
use serde::Deserialize;
use serde_json::Value;
use symbridge_cache::syntax::{Kind, ReportedSymbol};
use symbridge_cache::text::Span;

use crate::json::list_of;
use crate::location::Positions;

/// The protocol's kind for a symbol that stands for the file itself.
const FILE_KIND: i64 = 1;

/// Returns `None` if the answer is no list: `null` means "I do not know this file", not "it has no symbols".
pub(super) fn read(answer: &Value, positions: &Positions<'_>) -> Option<Vec<ReportedSymbol>> {
    let mut pending: Vec<&Value> = answer.as_array()?.iter().collect();
    let mut symbols = Vec::new();
    while let Some(entry) = pending.pop() {
        pending.extend(list_of(&entry["children"]));
        if let Some(symbol) = read_entry(entry, positions) {
            symbols.push(symbol);
        }
    }
    Some(symbols)
}

fn read_entry(entry: &Value, positions: &Positions<'_>) -> Option<ReportedSymbol> {
    let kind = entry["kind"].as_i64()?;
    if kind == FILE_KIND {
        return None;
    }
    // The nested form has a range of its own, and the flat form a location.
    let extent = read_span(&entry["range"], positions).or_else(|| read_span(&entry["location"]["range"], positions))?;

    Some(ReportedSymbol {
        label: entry["name"].as_str()?.to_owned(),
        // The kinds that we lack describe values: strings, numbers, keys.
        kind: Kind::from_number(kind).unwrap_or(Kind::Variable),
        extent,
        selection: read_span(&entry["selectionRange"], positions).unwrap_or(extent),
    })
}

fn read_span(range: &Value, positions: &Positions<'_>) -> Option<Span> {
    positions.span(Range::deserialize(range).ok()?)
}
