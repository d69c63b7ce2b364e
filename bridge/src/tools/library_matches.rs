//! Fits library symbols into an answer: all of their signatures, and as much documentation as there is room for.

use symbridge_base::coverage::Coverage;
use symbridge_servers::LibrarySymbol;

use crate::render::library::row_texts;
use crate::render::listing::Header;
use crate::results::library::{LibraryMatches, LibraryRow};

/// An answer that is cut keeps this many bytes free for the line that says so.
const ROOM_FOR_FOOTER: usize = 119;

/// How much documentation is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    /// The summaries, and what is said of parameters and results.
    Full,
    Summaries,
    /// One summary for each type or namespace. Overloads mostly repeat the first one's.
    FirstSummary,
}

/// Lists `symbols` with the most documentation that fits in `budget` bytes.
pub(super) fn library_matches(name_path: &str, symbols: &[LibrarySymbol], budget: usize) -> LibraryMatches {
    let mut found = LibraryMatches {
        name_path: name_path.to_owned(),
        matches: symbols.len(),
        coverage: Coverage::complete(),
        rows: Vec::new(),
        total_rows: symbols.iter().map(|symbol| 1 + symbol.members.len()).sum(),
    };
    let header_length = found.header().len();

    for detail in [Detail::Full, Detail::Summaries, Detail::FirstSummary] {
        // Parameters and results are described only for a single match.
        if detail == Detail::Full && symbols.len() > 1 {
            continue;
        }
        found.rows = rows_of(symbols, detail);
        if header_length + row_texts(&found.rows).concat().len() <= budget {
            return found;
        }
    }

    // Even the least documentation is too much, so the last rows are left out.
    let mut used = header_length + ROOM_FOR_FOOTER;
    for (position, text) in row_texts(&found.rows).iter().enumerate() {
        used += text.len();
        // The first row is kept whatever its size.
        if position > 0 && used > budget {
            found.rows.truncate(position);
            break;
        }
    }
    found
}

fn rows_of(symbols: &[LibrarySymbol], detail: Detail) -> Vec<LibraryRow> {
    let mut rows = Vec::new();
    let mut previous: Option<&LibrarySymbol> = None;
    for symbol in symbols {
        let summary = &symbol.documentation.summary;
        let is_first_in_container = previous.is_none_or(|previous| previous.container != symbol.container);
        let is_repeated = previous.is_some_and(|previous| previous.documentation.summary == *summary);
        let detail_allows_summary = is_first_in_container || detail != Detail::FirstSummary;
        let shows_summary = detail_allows_summary && !summary.is_empty() && !is_repeated;

        rows.push(LibraryRow::Match {
            container: symbol.container.clone(),
            assembly: symbol.assembly.clone(),
            signature: symbol.signature.clone(),
            is_obsolete: symbol.is_obsolete,
            doc: if shows_summary { Some(summary.clone()) } else { None },
            details: if detail == Detail::Full { symbol.documentation.details.clone() } else { Vec::new() },
        });
        for member in &symbol.members {
            rows.push(LibraryRow::Member { signature: member.signature.clone(), is_obsolete: member.is_obsolete });
        }
        previous = Some(symbol);
    }
    rows
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::render::Answer;

    fn overloads(count: usize) -> Vec<LibrarySymbol> {
        let mut symbols = Vec::new();
        for number in 0..count {
            let symbol = json!({
                "name": "Add", "container": "Lib.Sum", "assembly": "Lib", "isType": false, "arity": 0,
                "signature": format!("public int Add(T{number} value)"), "isObsolete": false,
                "documentation": { "summary": format!("Adds a T{number}."), "details": ["value: What to add."] },
            });
            symbols.push(serde_json::from_value(symbol).unwrap());
        }
        symbols
    }

    #[test]
    fn a_single_match_has_all_its_documentation() {
        assert_eq!(
            library_matches("Add", &overloads(1), 8000).text(),
            "1 match for Add, outside the project (complete)\nLib.Sum, in Lib.dll\n  int Add(T0 value)\n    \
             doc: Adds a T0.\n    value: What to add."
        );
    }

    #[test]
    fn documentation_is_left_out_before_signatures_are() {
        assert_eq!(
            library_matches("Add", &overloads(2), 140).text(),
            "2 matches for Add, outside the project (complete)\nLib.Sum, in Lib.dll\n  int Add(T0 value)\n    \
             doc: Adds a T0.\n  int Add(T1 value)"
        );
        let cut = library_matches("Add", &overloads(9), 140);
        assert_eq!((cut.rows.len(), cut.total_rows), (1, 9));
    }
}
