//! Reads `documentSymbol` answers, nested or flat. One odd entry costs only itself.

use serde::Deserialize;
use serde_json::Value;
use symbridge_cache::syntax::{Kind, ReportedSymbol};

use super::location::Positions;

const FILE_KIND: i64 = 1;

/// `None` if the answer is no list: `null` means "I do not know this file", not "it has no symbols".
pub(super) fn read(answer: &Value, positions: &Positions<'_>) -> Option<Vec<ReportedSymbol>> {
    let mut pending: Vec<&Value> = answer.as_array()?.iter().collect();
    let mut symbols = Vec::new();
    while let Some(entry) = pending.pop() {
        pending.extend(entry["children"].as_array().into_iter().flatten());
        symbols.extend(read_entry(entry, positions));
    }
    Some(symbols)
}

fn read_entry(entry: &Value, positions: &Positions<'_>) -> Option<ReportedSymbol> {
    let span = |range: &Value| positions.span(lsp_types::Range::deserialize(range).ok()?);
    let extent = span(&entry["range"]).or_else(|| span(&entry["location"]["range"]))?;
    let number = entry["kind"].as_i64().filter(|&number| number != FILE_KIND)?;
    Some(ReportedSymbol {
        label: entry["name"].as_str()?.to_owned(),
        // The kinds that we lack describe values: strings, numbers, keys.
        kind: Kind::from_number(number).unwrap_or(Kind::Variable),
        extent,
        selection: span(&entry["selectionRange"]).unwrap_or(extent),
    })
}
