//! Reads what `find_symbol` and `get_symbol_info` show of a declaration besides its signature.

use symbridge_base::phrases::cut;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::SymbolId;
use symbridge_navigate::name_path;

use crate::results::code::LineRange;
use crate::results::symbols::{Details, ShownBody};

const MAX_DOC_CHARS: usize = 600;

/// The source of a declaration, with the indentation of its first line.
pub(super) fn body_of(document: &Document, id: SymbolId) -> ShownBody {
    let symbol = &document.outline.symbols[id];
    let source = &document.source;
    ShownBody {
        path: document.path.to_string(),
        lines: LineRange::of(symbol),
        name_path: name_path::print(document.grammar, &document.outline, id),
        hash: source.hash().short(),
        code: source.with_indentation(symbol.extent).of(source.text()).to_owned(),
    }
}

pub(super) fn details_of(document: &Document, id: SymbolId) -> Details {
    let outline = &document.outline;
    let symbol = &outline.symbols[id];
    let text = document.source.text();
    let is_in_namespace = outline.ancestors(id).any(|outer| outline.symbols[outer].kind.is_namespace());
    let attributes: Vec<&str> = symbol.attributes.iter().flat_map(|span| span.of(text).split_whitespace()).collect();
    Details {
        full_name_path: if is_in_namespace { Some(name_path::print_whole(outline, id)) } else { None },
        visibility: symbol.visibility.name(),
        bases: symbol.bases.iter().map(ToString::to_string).collect(),
        attributes: shortened(&attributes.join(" ")),
        doc: symbol.doc.and_then(|span| shortened(&comment_prose(span.of(text)))),
    }
}

/// A doc comment on one line, without its comment marks.
fn comment_prose(comment: &str) -> String {
    let mut words = Vec::new();
    for line in comment.split(['\n', '\r']) {
        // This takes off marks such as `///`, `//!`, `/**`, the `*` that begins a line of a block comment, and `#`.
        let unmarked = line.trim().trim_end_matches("*/").trim_start_matches(['/', '*', '#', '!']);
        // The marks of a docstring are quotes.
        words.extend(unmarked.trim_matches('"').trim_matches('\'').split_whitespace());
    }
    let untagged = words.join(" ").replace("<summary>", "").replace("</summary>", "");
    untagged.replace("  ", " ").trim().to_owned()
}

/// The two parts of a server's hover text, each on one line.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Hover {
    pub(super) code: Option<String>,
    pub(super) prose: Option<String>,
}

impl Hover {
    pub(super) fn parse(markdown: &str) -> Self {
        let mut code_words = Vec::new();
        let mut prose_words = Vec::new();
        // Split at the fences, the parts are prose and code by turns. The first line of code names its language.
        for (number, part) in markdown.split("```").enumerate() {
            if number % 2 == 1 {
                let code = part.split_once('\n').map_or(part, |(_language, code)| code);
                code_words.extend(code.split_whitespace());
            } else {
                // `---` is Markdown's rule, which a server draws between the sections of a hover.
                prose_words.extend(part.split_whitespace().filter(|word| *word != "---"));
            }
        }

        // Servers escape their prose for Markdown, as in `Adds&nbsp;two\.`.
        let prose = shortened(&prose_words.join(" ").replace("&nbsp;", " ").replace('\\', ""));
        match shortened(&code_words.join(" ")) {
            Some(code) => Self { code: Some(code), prose },
            // Without fences, all of the text is taken for the type.
            None => Self { code: prose, prose: None },
        }
    }
}

/// As much of `text` as is shown, or `None` if it is empty.
fn shortened(text: &str) -> Option<String> {
    if text.is_empty() { None } else { Some(cut(text, MAX_DOC_CHARS)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doc_comment_loses_its_marks_and_line_ends() {
        assert_eq!(comment_prose("/// <summary>\n/// Adds\r\n/// two.\n/// </summary>"), "Adds two.");
        assert_eq!(comment_prose("/**\n * Adds two. */"), "Adds two.");
        assert_eq!(comment_prose("\"\"\"Adds\n    two.\"\"\""), "Adds two.");
    }

    #[test]
    fn a_hover_is_split_into_code_and_prose() {
        let hover = Hover::parse("```python\ndef add(a,\n  b)\n```\n---\nAdds&nbsp;two\\.");
        assert_eq!(hover, Hover { code: Some("def add(a, b)".into()), prose: Some("Adds two.".into()) });
        assert_eq!(Hover::parse("int"), Hover { code: Some("int".into()), prose: None });
        assert_eq!(Hover::parse(""), Hover::default());
    }
}
