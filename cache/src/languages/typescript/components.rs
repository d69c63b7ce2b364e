//! Finds the scripts in Vue, Svelte and Astro components, and the places where their markup is tied to a name.

use crate::languages::EmbeddedCode;
use crate::text::words::find_whole;
use crate::text::{Span, any_holds};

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

/// Returns the places in the markup of `text` that a rename of `name` would break, although it changes every use.
///
/// Markup can spell `MyButton` as `<my-button>` and `vFocus` as `v-focus`. And a shorthand such as `:label` or
/// `<Tag {label} />` is the name of both a variable and an attribute.
pub(super) fn places_tied_to(text: &str, name: &str) -> Vec<usize> {
    let mut places = Vec::new();
    for offset in find_whole(text, name, &['-']) {
        if is_shorthand(&text[..offset], &text[offset + name.len()..]) {
            places.push(offset);
        }
    }

    let hyphenated = hyphenate(name);
    if hyphenated != name {
        for offset in find_whole(text, &hyphenated, &['-']) {
            let before = &text[..offset];
            // Only a tag can be a single word that has lost its capital. An attribute follows a space, `:` or `@`.
            let is_attribute = hyphenated.contains('-') && before.ends_with([' ', '\t', '\n', ':', '@']);
            if before.ends_with('<') || (is_attribute && is_inside_tag(before)) {
                places.push(offset);
            }
        }
    }

    let scripts = script_spans(text);
    places.retain(|&offset| !any_holds(&scripts, offset as u32));
    places
}

/// Whether the name between the texts `before` and `after` is an attribute that has no value but itself.
fn is_shorthand(before: &str, after: &str) -> bool {
    let is_directive = before.ends_with(':') && after.starts_with([' ', '\t', '\r', '\n', '/', '>']);
    let is_braced =
        before.strip_suffix('{').is_some_and(|it| it.ends_with(char::is_whitespace)) && after.starts_with('}');
    (is_directive || is_braced) && is_inside_tag(before)
}

/// Whether the markup `before` a place has opened a tag and not closed it.
fn is_inside_tag(before: &str) -> bool {
    // A `>` in an attribute's expression is mostly part of `=>` or stands between spaces.
    let is_tag_end = |offset: usize| !before[..offset].ends_with('=') && !before[..offset].ends_with(' ');
    let last_end = before.rmatch_indices('>').map(|(offset, _)| offset).find(|&offset| is_tag_end(offset));
    before[last_end.unwrap_or(0)..].contains('<')
}

/// Returns `my-button` for `MyButton`.
fn hyphenate(name: &str) -> String {
    let mut hyphenated = String::new();
    for character in name.chars() {
        if character.is_ascii_uppercase() && !hyphenated.is_empty() {
            hyphenated.push('-');
        }
        hyphenated.push(character.to_ascii_lowercase());
    }
    hyphenated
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
            // `searched` is already past the tag's `<`.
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
    fn markup_is_tied_to_a_name_by_hyphens_and_by_shorthands() {
        let count = |text, name| places_tied_to(text, name).len();
        assert_eq!(count("<my-button></my-button><my-button-bar>", "MyButton"), 1);
        assert_eq!(count("<input v-focus :max-size='1'> v-focus", "vFocus"), 1);
        assert_eq!(count("<a\n  :max-size='1' class=\"max-size\">", "maxSize"), 1);
        assert_eq!(count("<Tag :label /><Tag on={() => a > b} {label}><a bind:label>", "label"), 3);
        assert_eq!(
            count("<script>f(<A>b, c ? d :label )</script><a :label=\"label\" b={label}> {label}</a>", "label"),
            0
        );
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
