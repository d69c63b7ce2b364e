//! Finds the scripts in Vue, Svelte and Astro components.

use crate::languages::EmbeddedCode;
use crate::text::Span;

const OPENING_TAG: &str = "<script";
const CLOSING_TAG: &str = "</script";
/// An Astro component has its script at the top, between two lines of this.
const FENCE: &str = "---";

/// Returns `text` with all but its scripts blanked out. The markup is no prose, since it can use the scripts' names.
pub(super) fn scripts(text: &str) -> EmbeddedCode {
    let mut code: Vec<u8> = text.bytes().map(|byte| if byte == b'\n' || byte == b'\r' { byte } else { b' ' }).collect();
    for span in script_spans(text) {
        code[span.range()].copy_from_slice(span.of(text).as_bytes());
    }
    EmbeddedCode { code, prose: Vec::new() }
}

fn script_spans(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut searched = 0;
    if let Some(rest) = text.trim_start().strip_prefix(FENCE)
        && let Some(length) = rest.find(&format!("\n{FENCE}"))
    {
        let start = text.len() - rest.len();
        spans.push(Span::new(start, start + length));
        searched = start + length;
    }

    while let Some(found) = text[searched..].find('<') {
        let tag = &text[searched + found..];
        searched += found + 1;
        if tag.starts_with("<!--") {
            searched += tag.find("-->").unwrap_or(tag.len() - 1);
        } else if tag
            .strip_prefix(OPENING_TAG)
            .is_some_and(|rest| rest.starts_with(|c: char| c == '>' || c.is_whitespace()))
        {
            let Some(opening_length) = length_of_tag(tag) else { break };
            let start = searched - 1 + opening_length;
            searched = start;
            // `<script src="a.js" />` has no content, and `<script type="application/ld+json">` has no code.
            let opening = &tag[..opening_length];
            if !opening.ends_with("/>") && !opening.contains("json") {
                searched += text[start..].find(CLOSING_TAG).unwrap_or(text.len() - start);
                spans.push(Span::new(start, searched));
            }
        }
    }
    spans
}

/// Returns the length of the tag that `text` begins with. A `>` in quotes, as in `generic="T extends List<U>"`, does
/// not end it.
fn length_of_tag(text: &str) -> Option<usize> {
    let mut quote = None;
    for (offset, character) in text.char_indices() {
        match quote {
            Some(open) if character == open => quote = None,
            Some(_) => {}
            None if character == '"' || character == '\'' => quote = Some(character),
            None if character == '>' => return Some(offset + 1),
            None => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        assert_eq!(script_spans(text).iter().map(|span| span.of(text)).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn each_script_is_found_whatever_its_attributes() {
        check("<script>a</script><p>é</p><script setup\n generic=\"T extends A<B>\">b < c</script>", &["a", "b < c"]);
        check("---\nconst a = 1;\n---\n<script>b", &["\nconst a = 1;", "b"]);
    }

    #[test]
    fn other_tags_comments_and_data_are_no_scripts() {
        check(
            "<scripture>a</scripture><!-- <script>b</script> --><script src='c' /><script type='text/json'>{}</script>",
            &[],
        );
        check("<script lang=\"ts <!-- é", &[]);
        check("<!-- é", &[]);
    }
}
