//! Updates what doc comments say of parameters, since the compiler warns where that is out of date.

use std::sync::LazyLock;

use regex::Regex;
use symbridge_cache::text::Span;
use symbridge_cache::text::words::is_word_char;

use super::change::{SignatureChange, Slot};
use super::parameters::Parameter;
use super::tokens;
use crate::csharp::ParsedFile;
use symbridge_edit::Splices;
use symbridge_refactor::signature::NewParameter;

/// Matches `<param name="count">How many.</param>` and `<param name="count"/>`.
static PARAM: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?s)<param\s+name\s*=\s*["']@?(\w+)["']\s*(?:/>|>.*?</param\s*>)"#).ok());
/// Matches `<paramref name="count"/>`.
static PARAMREF: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"<paramref\s+name\s*=\s*["']@?(\w+)["']\s*/>"#).ok());

/// An XML element that is about one parameter.
struct Tag {
    /// The old index of that parameter.
    parameter: usize,
    span: Span,
}

/// Adds, removes or reorders the `<param>` tags in `doc`, the comment of a member with `parameters`.
///
/// The links in `doc` have to be rewritten first, since this moves them.
pub(super) fn rewrite_tags(
    file: &ParsedFile,
    doc: Span,
    parameters: &[Parameter],
    change: &SignatureChange,
    edits: &mut Splices,
) {
    let tags = find_tags(file, doc, &PARAM, parameters);
    if let Some(new) = &change.added {
        add_tag(file, &tags, new, change, edits);
    } else if let Some(removed) = change.removed() {
        // A sentence that mentions the parameter keeps its name, as plain code.
        for mention in find_tags(file, doc, &PARAMREF, parameters) {
            if mention.parameter == removed {
                edits.replace(mention.span, format!("<c>{}</c>", parameters[removed].name));
            }
        }
        for tag in tags.iter().filter(|tag| tag.parameter == removed) {
            remove_tag(file, tag.span, edits);
        }
    } else {
        reorder_tags(file, &tags, change, edits);
    }
}

/// The matches of `pattern` in `doc` whose first group names one of `parameters`.
fn find_tags(file: &ParsedFile, doc: Span, pattern: &Option<Regex>, parameters: &[Parameter]) -> Vec<Tag> {
    let Some(pattern) = pattern else { return Vec::new() };
    let mut tags = Vec::new();
    for captures in pattern.captures_iter(doc.of(file.source())) {
        if let Some(parameter) = parameters.iter().position(|known| known.is_called(&captures[1]))
            && let Some(whole) = captures.get(0)
        {
            let start = doc.start as usize;
            tags.push(Tag { parameter, span: Span::new(start + whole.start(), start + whole.end()) });
        }
    }
    tags
}

/// Puts a tag for `new` in its place among `tags`. A comment that describes no parameter gets none.
fn add_tag(file: &ParsedFile, tags: &[Tag], new: &NewParameter, change: &SignatureChange, edits: &mut Splices) {
    let description = if change.adds_token { "Cancels the operation." } else { "" };
    let text = format!("<param name=\"{}\">{description}</param>", new.name.trim_start_matches('@'));

    let position = change.position_of(Slot::New);
    if let Some(previous) = tags.iter().rfind(|tag| change.position_of(Slot::Old(tag.parameter)) < position) {
        edits.insert(previous.span.end, separator_beside(file, previous.span) + &text);
    } else if let Some(first) = tags.first() {
        edits.insert(first.span.start, text + &separator_beside(file, first.span));
    }
}

/// What goes between `tag` and a new neighbour: a new comment line if `tag` starts one, and otherwise nothing.
fn separator_beside(file: &ParsedFile, tag: Span) -> String {
    line_prefix(file, tag).map(|prefix| format!("\n{prefix}")).unwrap_or_default()
}

/// The indentation and the `///` or `*` before `tag`, if nothing else precedes it on its line.
fn line_prefix(file: &ParsedFile, tag: Span) -> Option<&str> {
    let prefix = Span { start: file.line(tag.start).start, end: tag.start }.of(file.source());
    if matches!(prefix.trim(), "///" | "*") { Some(prefix) } else { None }
}

/// Deletes `tag`, and its lines too if they hold nothing else.
fn remove_tag(file: &ParsedFile, tag: Span, edits: &mut Splices) {
    let lines = file.document.source.lines();
    let rest_of_line = Span { start: tag.end, end: file.line(tag.end).end }.of(file.source());
    let fills_its_lines = line_prefix(file, tag).is_some() && rest_of_line.trim().is_empty();

    let mut deleted = tag;
    if fills_its_lines && let Some(next_line) = lines.start_of(lines.line_of(tag.end) + 1) {
        deleted = Span { start: file.line(tag.start).start, end: next_line };
    }
    // Edits inside the tag, such as to a link in its text, would overlap the deletion.
    edits.discard(tag);
    edits.replace(deleted, "");
}

/// Puts `tags` into the new order of their parameters. The text between them stays where it is.
fn reorder_tags(file: &ParsedFile, tags: &[Tag], change: &SignatureChange, edits: &mut Splices) {
    let mut texts = Vec::new();
    for tag in tags {
        texts.push((change.position_of(Slot::Old(tag.parameter)), edits.take(tag.span, file.source())));
    }
    texts.sort();
    for (tag, (_, text)) in tags.iter().zip(texts) {
        edits.replace(tag.span, text);
    }
}

/// Rewrites the types in a link such as `cref="Find{T}(int, List{T})"`, whose name is at `offset`.
///
/// A link stays as it is if it lists no types, or not as many as the method has parameters.
pub(super) fn rewrite_link(file: &ParsedFile, offset: u32, change: &SignatureChange, edits: &mut Splices) {
    let Some(span) = type_list_of_link(file.source(), offset as usize) else { return };
    let written = span.of(file.source());
    let old_types = split_types(written);
    if old_types.len() != change.parameters().len() {
        return;
    }

    let added_type = match &change.added {
        // The file of the link may have no `using` for the token's type.
        Some(_) if change.adds_token => format!("{}.{}", tokens::NAMESPACE, tokens::TYPE),
        // A link is XML, so it writes `List<T>` as `List{T}`.
        Some(new) => new.written_type.replace('<', "{").replace('>', "}"),
        None => String::new(),
    };
    let mut new_types = Vec::new();
    for slot in &change.slots {
        new_types.push(match slot {
            Slot::Old(index) => old_types[*index],
            Slot::New => &added_type,
        });
    }
    // A link that is written `(int,string)` keeps that style.
    let separator = if written.contains(',') && !written.contains(", ") { "," } else { ", " };
    edits.replace(span, new_types.join(separator));
}

/// The span between the parentheses of the link whose name is at `offset`.
fn type_list_of_link(source: &str, offset: usize) -> Option<Span> {
    let link = source.get(offset..)?.split(['"', '\'']).next()?;
    let open = link.find('(')?;
    let close = link.rfind(')')?;
    // Only type arguments may follow the name, written as `{K, V}` or `&lt;K, V&gt;`.
    let is_name = link[..open].chars().all(|c| is_word_char(c) || "{}, &;".contains(c));
    if !is_name || close < open {
        return None;
    }
    Some(Span::new(offset + open + 1, offset + close))
}

/// Splits `int, Map{K, V}` at the commas that are outside all brackets.
fn split_types(list: &str) -> Vec<&str> {
    let mut types = Vec::new();
    let mut depth = 0;
    let mut start = 0;
    for (index, character) in list.char_indices() {
        match character {
            '{' | '(' | '[' => depth += 1,
            '}' | ')' | ']' => depth -= 1,
            ',' if depth == 0 => {
                types.push(list[start..index].trim());
                start = index + 1;
            }
            _ => {}
        }
    }
    types.push(list[start..].trim());
    types.retain(|written| !written.is_empty());
    types
}
