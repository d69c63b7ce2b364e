//! The edits that need no server, one after another in a draft.

use regex::{Captures, RegexBuilder};
use symbridge_cache::text::{RelPath, Replacement, Span};

use super::line_ends::to_lf;
use super::locate::locate;
use super::{Draft, declarations};
use crate::error::{Code, Result};
use crate::navigate::Query;
use crate::render::listed;

const LINE_END: &str = r"(?:\r\n|\n|\r)";

pub(crate) struct Operation {
    pub(crate) relative_path: String,
    pub(crate) expected_hash: Option<String>,
    pub(crate) action: Action,
}

pub(crate) enum Action {
    Symbol { name_path: String, how: SymbolAction, body: String },
    ReplaceText { needle: String, replacement: String, is_regex: bool, allows_several: bool },
    CreateFile { content: String },
}

#[derive(Clone, Copy)]
pub(crate) enum SymbolAction {
    Replace,
    InsertBefore,
    InsertAfter,
    AddMember,
    Delete,
}

impl Operation {
    /// Returns the file that it changed. Blocks.
    pub(crate) fn apply(&self, query: &Query, draft: &mut Draft) -> Result<RelPath> {
        let (workspace, hash) = (&query.workspace, self.expected_hash.as_deref());
        let (path, edits) = match &self.action {
            Action::Symbol { name_path, how, body } => {
                let (document, id) = locate(query, draft, name_path, &self.relative_path)?;
                draft.expect_hash(&workspace.destination(&document.path)?, hash)?;
                let edits = match how {
                    SymbolAction::Replace => declarations::replace(&document, id, body),
                    SymbolAction::InsertBefore => declarations::insert_before(&document, id, body),
                    SymbolAction::InsertAfter => declarations::insert_after(&document, id, body),
                    SymbolAction::AddMember => declarations::add_member(&document, id, body),
                    SymbolAction::Delete => declarations::delete(&document, id),
                };
                (document.path, edits?)
            }
            Action::ReplaceText { needle, replacement, is_regex, allows_several } => {
                let path = workspace.typed_destination(&self.relative_path)?;
                if !draft.exists(&path)? {
                    workspace.place(&self.relative_path)?;
                }
                draft.expect_hash(&path, hash)?;
                let source = draft.document(&path)?.source;
                let edits = matches(source.text(), needle, replacement, *is_regex)?;
                let lines: Vec<u32> = edits.iter().map(|it| source.lines().line_of(it.span.start) + 1).collect();
                check_count(&path, &lines, *allows_several)?;
                (path, edits)
            }
            Action::CreateFile { content } => {
                let path = workspace.typed_destination(&self.relative_path)?;
                draft.expect_hash(&path, hash)?;
                if !draft.exists(&path)? {
                    return draft.create(&path, content).map(|()| path);
                } else if hash.is_none_or(|it| it.trim().is_empty()) {
                    let next = "Edit it, or give its expected_hash to replace all of it";
                    return Err(Code::Conflict.error(format!("{path} exists already. {next}")));
                }
                let whole = Span::new(0, draft.document(&path)?.source.text().len());
                (path, vec![Replacement::new(whole, content)])
            }
        };
        draft.replace(&path, &edits).map(|()| path)
    }
}

/// A line end in `needle` matches any. In a regex's replacement only `$!1` is special.
fn matches(text: &str, needle: &str, replacement: &str, is_regex: bool) -> Result<Vec<Replacement>> {
    if needle.is_empty() {
        return Err(Code::InvalidArgument.error("needle is empty. Give the text to replace"));
    }
    let pattern = if is_regex { any_line_end(needle) } else { regex::escape(&to_lf(needle)).replace('\n', LINE_END) };
    let mut builder = RegexBuilder::new(&pattern);
    let regex = builder.multi_line(true).dot_matches_new_line(true).crlf(true).size_limit(1 << 28).build().map_err(
        |error| {
            let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
            Code::InvalidArgument
                .error(format!("needle is not a valid regular expression: {cause}. Correct it, or use mode=literal"))
        },
    )?;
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

fn check_count(path: &RelPath, lines: &[u32], allows_several: bool) -> Result<()> {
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
