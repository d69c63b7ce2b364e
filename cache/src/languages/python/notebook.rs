//! Finds the code in a Jupyter notebook, which is JSON with the lines of each cell as strings.

use jsonc_parser::ast::{StringLit, Value};

use crate::languages::EmbeddedCode;
use crate::text::Span;

/// Returns `text` with all but the code of its code cells blanked out. The rest, such as the outputs, is prose.
pub(super) fn code_cells(text: &str) -> EmbeddedCode {
    let mut code = vec![b' '; text.len()];
    let Ok(parsed) = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()) else {
        // Any of its words may then be code.
        return EmbeddedCode { code, prose: Vec::new() };
    };

    let mut prose = Vec::new();
    let mut end_of_code = 0;
    for string in parsed.value.iter().flat_map(code_strings) {
        let content = Span::new(string.range.start + 1, string.range.end - 1);
        prose.push(Span { start: end_of_code, end: content.start });
        end_of_code = content.end;

        // The opening quote becomes a line end, so that the line's indentation is right.
        code[string.range.start] = b'\n';
        // A line such as `%time` or `!pip install` is for Jupyter, and is no Python.
        if !string.value.trim_start().starts_with(['%', '!']) {
            unescape_in_place(content.of(text).as_bytes(), &mut code[content.range()]);
        }
    }
    prose.push(Span::new(end_of_code as usize, text.len()));
    EmbeddedCode { code, prose }
}

/// Returns the strings that hold the source of the code cells, in order.
fn code_strings<'a>(notebook: &'a Value<'a>) -> Vec<&'a StringLit<'a>> {
    let cells = notebook.as_object().and_then(|notebook| notebook.get_array("cells"));
    let mut strings = Vec::new();
    for cell in cells.into_iter().flat_map(|cells| &cells.elements).filter_map(Value::as_object) {
        if cell.get_string("cell_type").is_none_or(|kind| kind.value != "code") {
            continue;
        }
        // A cell's source is one string, or a list of lines.
        strings.extend(cell.get_string("source"));
        let lines = cell.get_array("source").into_iter().flat_map(|lines| &lines.elements);
        strings.extend(lines.filter_map(Value::as_string_lit));
    }
    strings
}

/// Copies the content of a JSON string to `code`, which is as long, so that every name keeps its offset. An escape such
/// as `\"` becomes a space and the character that it stands for. `\t`, `\r` and the `\u` of `\u00e9` become two spaces.
fn unescape_in_place(escaped: &[u8], code: &mut [u8]) {
    let mut offset = 0;
    while offset < escaped.len() {
        if escaped[offset] != b'\\' || offset + 1 == escaped.len() {
            code[offset] = escaped[offset];
            offset += 1;
            continue;
        }
        code[offset + 1] = match escaped[offset + 1] {
            // The last line end of a string is left out, since the next string brings one.
            b'n' if offset + 2 < escaped.len() => b'\n',
            quoted @ (b'"' | b'\\' | b'/') => quoted,
            _ => b' ',
        };
        offset += 2;
    }

    // Spaces would tear a `"""` apart, so its three quotes move together.
    let torn_quotes = br#" " " ""#;
    for start in 0..code.len() {
        if escaped[start..].starts_with(br#"\"\"\""#) && code[start..].starts_with(torn_quotes) {
            code[start..start + torn_quotes.len()].copy_from_slice(br#"   """"#);
        }
    }
}
