//! Prints the symbols of libraries.

use symbridge_base::phrases::plural;

use super::Answer;
use super::listing::Header;
use crate::results::library::{LibraryMatches, LibraryRow};

impl Answer for LibraryMatches {
    fn text(&self) -> String {
        let mut text = self.header() + &row_texts(&self.rows).concat();
        let rest = self.total_rows - self.rows.len();
        if rest > 0 {
            text += &format!("\nand {rest} more. Name a member or its parameters, or raise max_answer_chars");
        }
        text
    }
}

impl Header for LibraryMatches {
    fn header(&self) -> String {
        format!("{} for {}, outside the project {}", plural(self.matches, "match"), self.name_path, self.coverage)
    }
}

/// The text of each row, with the heading and documentation that go with it. Each line begins with a line end.
pub(crate) fn row_texts(rows: &[LibraryRow]) -> Vec<String> {
    let mut texts = Vec::new();
    let mut last_container = None;
    for row in rows {
        match row {
            LibraryRow::Match { container, assembly, signature, is_obsolete, doc, details } => {
                let mut text = String::new();
                if last_container != Some(container) {
                    let name = if container.is_empty() { "the global namespace" } else { container };
                    text += &format!("\n{name}, in {assembly}.dll");
                    last_container = Some(container);
                }
                text += &format!("\n  {}", short_signature(signature, *is_obsolete));
                if let Some(doc) = doc {
                    text += &format!("\n    doc: {doc}");
                }
                for line in details {
                    text += &format!("\n    {line}");
                }
                texts.push(text);
            }
            LibraryRow::Member { signature, is_obsolete } => {
                texts.push(format!("\n    {}", short_signature(signature, *is_obsolete)));
            }
        }
    }
    texts
}

/// Gives `signature` without `public`, and with `[Obsolete]` in front if it is obsolete.
fn short_signature(signature: &str, is_obsolete: bool) -> String {
    // Nearly every symbol of a library is public, so only another access is worth showing.
    let signature = signature.strip_prefix("public ").unwrap_or(signature);
    if is_obsolete { format!("[Obsolete] {signature}") } else { signature.to_owned() }
}
