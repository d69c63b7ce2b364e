//! Edits by text and by line.

use std::ops::Range;

use regex::{Captures, RegexBuilder};
use symbridge_base::error::{Code, Result, invalid_regex};
use symbridge_base::phrases::listed;
use symbridge_cache::text::{Replacement, Saved, Source, Span};

use crate::line_ends;
use crate::line_ends::to_lf;

const LINE_END: &str = r"(?:\r\n|\n|\r)";

pub struct TextReplacement {
    pub needle: String,
    pub replacement: String,
    pub is_regex: bool,
    pub allows_several: bool,
}

impl TextReplacement {
    /// `place` names `source` in errors.
    pub(crate) fn edits(&self, place: &str, source: &Source) -> Result<Vec<Replacement>> {
        let edits = matches(source.text(), &self.needle, &self.replacement, self.is_regex)?;
        let lines: Vec<u32> = edits.iter().map(|it| source.lines().line_of(it.span.start) + 1).collect();
        check_count(place, &lines, self.allows_several).map(|()| edits)
    }

    /// For a text that is not one of the project's sources.
    pub fn apply_to(&self, place: &str, saved: &Saved) -> Result<Saved> {
        let edits = self.edits(place, &saved.source)?;
        let edited = saved.edited(edits.iter().flat_map(|edit| line_ends::fitted(&saved.source, edit)).collect());
        edited.map_err(|error| Code::Refused.error(format!("{place} cannot be changed: {error}. Write it anew")))
    }
}

/// Puts `text`, as whole lines, in the place of `lines`, which count from 0. A file that had no
/// final line end has none afterwards.
pub(crate) fn line_edit(place: &str, source: &Source, lines: &Range<u32>, text: &str) -> Result<Replacement> {
    let (old, index) = (source.text(), source.lines());
    let count = if old.is_empty() { 0 } else { index.count(old) };
    if lines.end > count {
        return Err(Code::InvalidArgument.error(format!("{place} has only {count} lines. Read it again")));
    }
    let start_of = |line| index.start_of(line).unwrap_or(old.len() as u32);
    let (mut span, text) = (Span { start: start_of(lines.start), end: start_of(lines.end) }, to_lf(text));
    let bare = text.strip_suffix('\n').unwrap_or(&text);
    let is_open_end = lines.end == count && count > 0 && !old.ends_with(['\n', '\r']);
    let text = match (text.is_empty(), is_open_end) {
        (true, true) => {
            let line_before = lines.start.checked_sub(1).and_then(|line| index.span_of(line, old));
            span.start = line_before.map_or(0, |line| line.end);
            text
        }
        (true, false) => text,
        (false, false) => format!("{bare}\n"),
        (false, true) if lines.is_empty() => format!("\n{bare}"),
        (false, true) => bare.to_owned(),
    };
    Ok(Replacement::new(span, text))
}

/// A line end in `needle` matches any. In a regex's replacement only `$!1` is special.
fn matches(text: &str, needle: &str, replacement: &str, is_regex: bool) -> Result<Vec<Replacement>> {
    if needle.is_empty() {
        return Err(Code::InvalidArgument.error("needle is empty. Give the text to replace"));
    }
    let pattern = if is_regex { any_line_end(needle) } else { regex::escape(&to_lf(needle)).replace('\n', LINE_END) };
    let mut builder = RegexBuilder::new(&pattern);
    let regex = builder
        .multi_line(true)
        .dot_matches_new_line(true)
        .crlf(true)
        .size_limit(1 << 28)
        .build()
        .map_err(|error| invalid_regex("needle", &error))?;
    let edit = |groups: Captures<'_>| {
        let whole = groups.get_match();
        let text = if is_regex { with_groups(replacement, &groups)? } else { replacement.to_owned() };
        Ok(Replacement::new(Span::new(whole.start(), whole.end()), text))
    };
    regex.captures_iter(text).map(edit).collect()
}

/// Widens each `\n` and line end of `pattern` that is not in a class.
fn any_line_end(pattern: &str) -> String {
    let (mut widened, mut depth, mut characters) = (String::new(), 0usize, pattern.chars());
    while let Some(character) = characters.next() {
        match (character, (character == '\\').then(|| characters.next()).flatten()) {
            ('\n', _) | (_, Some('n')) if depth == 0 => widened.push_str(r"(?:\r?\n)"),
            (_, escaped) => {
                depth = (depth + usize::from(character == '[')).saturating_sub(usize::from(character == ']'));
                widened.extend(std::iter::once(character).chain(escaped));
            }
        }
    }
    widened
}

fn with_groups(replacement: &str, groups: &Captures<'_>) -> Result<String> {
    let mut parts = replacement.split("$!");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
        match part[..part.len() - rest.len()].parse::<usize>() {
            Ok(number) if number < groups.len() => text.extend([groups.get(number).map_or("", |it| it.as_str()), rest]),
            Ok(number) => {
                return Err(Code::InvalidArgument.error(format!("needle has no group {number}. Correct repl")));
            }
            Err(_) => text.extend(["$!", part]),
        }
    }
    Ok(text)
}

fn check_count(path: &str, lines: &[u32], allows_several: bool) -> Result<()> {
    match lines.len() {
        0 => {
            Err(Code::NotFound.error(format!("needle is not in {path}. Read the text again, and mind its indentation")))
        }
        count if count > 1 && !allows_several => Err(Code::Ambiguous.error(format!(
            "needle is {count} times in {path}, on lines {}. Make it longer, or set allow_multiple_occurrences",
            listed(lines, 10)
        ))),
        _ => Ok(()),
    }
}
