//! Library symbols: all of their signatures, and as much of their documentation as the budget leaves room for.

use symbridge_base::phrases::plural;
use symbridge_servers::LibrarySymbol;

const ROOM_FOR_FOOTER: usize = 120;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    /// With what is said of parameters and results.
    Full,
    Summaries,
    /// Overloads mostly repeat the first one's summary.
    FirstSummary,
}

pub(crate) fn library_answer(name: &str, symbols: &[LibrarySymbol], budget: usize) -> String {
    let header = format!("{} for {name}, outside the project (complete)", plural(symbols.len(), "match"));
    let mut rows = Vec::new();
    for detail in [Detail::Full, Detail::Summaries, Detail::FirstSummary] {
        if detail == Detail::Full && symbols.len() > 1 {
            continue;
        }
        rows = rows_of(symbols, detail);
        if header.len() + rows.iter().map(|row| row.len() + 1).sum::<usize>() <= budget {
            return [vec![header], rows].concat().join("\n");
        }
    }

    let mut text = header;
    for (shown, row) in rows.iter().enumerate() {
        if shown > 0 && text.len() + row.len() + ROOM_FOR_FOOTER > budget {
            let rest = rows.len() - shown;
            return format!("{text}\nand {rest} more. Name a member or its parameters, or raise max_answer_chars");
        }
        text += &format!("\n{row}");
    }
    text
}

/// One for each symbol or member, with the heading and documentation that go with it.
fn rows_of(symbols: &[LibrarySymbol], detail: Detail) -> Vec<String> {
    let mut rows = Vec::new();
    let mut last: Option<&LibrarySymbol> = None;
    for symbol in symbols {
        let is_first_of_group = last.is_none_or(|last| last.container != symbol.container);
        let mut row = String::new();
        if is_first_of_group {
            let container = if symbol.container.is_empty() { "the global namespace" } else { &symbol.container };
            row += &format!("{container}, in {}.dll\n", symbol.assembly);
        }
        row += &signature(symbol, "  ");

        let summary = &symbol.documentation.summary;
        let is_repeated = last.is_some_and(|last| last.documentation.summary == *summary);
        if !summary.is_empty() && !is_repeated && (is_first_of_group || detail != Detail::FirstSummary) {
            row += &format!("\n    doc: {summary}");
        }
        if detail == Detail::Full {
            for line in &symbol.documentation.details {
                row += &format!("\n    {line}");
            }
        }
        rows.push(row);
        rows.extend(symbol.members.iter().map(|member| signature(member, "    ")));
        last = Some(symbol);
    }
    rows
}

fn signature(symbol: &LibrarySymbol, indent: &str) -> String {
    // All of them are public, but for the few that say otherwise.
    let signature = symbol.signature.strip_prefix("public ").unwrap_or(&symbol.signature);
    format!("{indent}{}{signature}", if symbol.is_obsolete { "[Obsolete] " } else { "" })
}
