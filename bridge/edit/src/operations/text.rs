//! This module plans edits by text and by line. The *needle* is the text or regex to search for.

use std::ops::Range;

use regex::{Captures, Regex, RegexBuilder};
use symbridge_base::error::{Code, Result, invalid_regex};
use symbridge_base::phrases::listed;
use symbridge_cache::text::{Replacement, Saved, Source, Span};

use crate::line_ends::{apply_fitted, to_lf};

const ANY_LINE_END: &str = r"(?:\r\n|\n|\r)";
/// A literal needle is compiled too, and can be a large part of a file.
const MAX_REGEX_BYTES: usize = 1 << 28;
const LISTED_LINES: usize = 10;

/// A search and its replacement. A line end in the needle matches a line end of any kind.
pub struct TextReplacement {
    pub needle: String,
    /// For a regex, `$!1` in it stands for the first group. Nothing else is special.
    pub replacement: String,
    pub is_regex: bool,
    /// Whether all of several matches are replaced. Otherwise a second match is an error.
    pub allows_several: bool,
}

impl TextReplacement {
    /// Makes the replacement in a text that is not one of the project's sources. `place` names it in errors.
    pub fn apply_to(&self, place: &str, saved: &Saved) -> Result<Saved> {
        let edits = self.edits(place, &saved.source)?;
        apply_fitted(saved, &edits)
            .map_err(|error| Code::Refused.error(format!("{place} cannot be changed: {error}. Write it anew")))
    }

    /// Returns an edit for each match in `source`. `place` is what errors call that text.
    pub(super) fn edits(&self, place: &str, source: &Source) -> Result<Vec<Replacement>> {
        let mut edits = Vec::new();
        for groups in self.compile()?.captures_iter(source.text()) {
            let whole = groups.get_match();
            let text = if self.is_regex { with_groups(&self.replacement, &groups)? } else { self.replacement.clone() };
            edits.push(Replacement::new(Span::new(whole.start(), whole.end()), text));
        }

        if edits.is_empty() {
            let next = "Read the text again, and mind its indentation";
            return Err(Code::NotFound.error(format!("needle is not in {place}. {next}")));
        }
        if edits.len() > 1 && !self.allows_several {
            let lines: Vec<u32> = edits.iter().map(|edit| source.lines().line_of(edit.span.start) + 1).collect();
            return Err(Code::Ambiguous.error(format!(
                "needle is {} times in {place}, on lines {}. Make it longer, or set allow_multiple_occurrences",
                edits.len(),
                listed(&lines, LISTED_LINES)
            )));
        }
        Ok(edits)
    }

    fn compile(&self) -> Result<Regex> {
        if self.needle.is_empty() {
            return Err(Code::InvalidArgument.error("needle is empty. Give the text to replace"));
        }
        let pattern = if self.is_regex {
            widen_line_ends(&self.needle)
        } else {
            regex::escape(&to_lf(&self.needle)).replace('\n', ANY_LINE_END)
        };
        let mut builder = RegexBuilder::new(&pattern);
        builder.multi_line(true).dot_matches_new_line(true).crlf(true).size_limit(MAX_REGEX_BYTES);
        builder.build().map_err(|error| invalid_regex("needle", &error))
    }
}

/// Puts `text`, as whole lines, in the place of `lines`, which count from 0. A file that had no final line end has
/// none afterwards.
pub(super) fn line_edit(place: &str, source: &Source, lines: &Range<u32>, text: &str) -> Result<Replacement> {
    let old = source.text();
    let index = source.lines();
    let count = if old.is_empty() { 0 } else { index.count(old) };
    if lines.end > count {
        return Err(Code::InvalidArgument.error(format!("{place} has only {count} lines. Read it again")));
    }
    let start_of = |line| index.start_of(line).unwrap_or(old.len() as u32);
    let mut span = Span { start: start_of(lines.start), end: start_of(lines.end) };
    // An unended line is a last line with no line end after it.
    let reaches_unended_line = lines.end == count && count > 0 && !old.ends_with(['\n', '\r']);

    if text.is_empty() {
        if reaches_unended_line {
            // The line before becomes the last, so its line end goes too.
            let line_before = lines.start.checked_sub(1).and_then(|line| index.span_of(line, old));
            span.start = line_before.map_or(0, |line| line.end);
        }
        return Ok(Replacement::new(span, ""));
    }

    let text = to_lf(text);
    let unended = text.strip_suffix('\n').unwrap_or(&text);
    let text = if !reaches_unended_line {
        format!("{unended}\n")
    } else if lines.is_empty() {
        // The text is added after the last line, which has to be ended first.
        format!("\n{unended}")
    } else {
        unended.to_owned()
    };
    Ok(Replacement::new(span, text))
}

/// Makes each `\n` and each line end of `pattern` match CRLF too, unless it is in a character class.
fn widen_line_ends(pattern: &str) -> String {
    let mut widened = String::new();
    let mut open_classes = 0usize;
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        let escaped = if character == '\\' { characters.next() } else { None };
        let is_line_end = character == '\n' || escaped == Some('n');
        if is_line_end && open_classes == 0 {
            widened.push_str(r"(?:\r?\n)");
            continue;
        }

        match character {
            '[' => open_classes += 1,
            ']' => open_classes = open_classes.saturating_sub(1),
            _ => {}
        }
        widened.push(character);
        widened.extend(escaped);
    }
    widened
}

/// Returns `replacement` with the text of group 1 in place of `$!1`, and so on.
fn with_groups(replacement: &str, groups: &Captures<'_>) -> Result<String> {
    let mut parts = replacement.split("$!");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &part[..part.len() - rest.len()];
        let Ok(number) = digits.parse::<usize>() else {
            text.extend(["$!", part]);
            continue;
        };
        if number >= groups.len() {
            return Err(Code::InvalidArgument.error(format!("needle has no group {number}. Correct repl")));
        }
        text.extend([groups.get(number).map_or("", |group| group.as_str()), rest]);
    }
    Ok(text)
}
