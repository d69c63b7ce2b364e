//! This module keeps a refactoring from changing the layout of code, or leaving code that the project's lint would reject.

use std::collections::BTreeSet;

use similar::DiffTag;
use symbridge_base::diff::compare;
use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::text::{RelPath, Replacement, Span, any_holds};
use symbridge_edit::Draft;
use symbridge_workspace::Query;

use crate::format::{Configured, configured_formatters};

/// Each file takes several runs of a formatter, so a larger change is left as it is.
const MAX_FILES: usize = 40;

/// Runs the project's formatter and its sorter of imports on each changed file that they had nothing to change in
/// before. A new file goes by the one that its code has come from.
pub async fn keep_formatted(query: &Query, draft: &mut Draft) -> Result<()> {
    let changed = draft.changed();
    if changed.len() > MAX_FILES {
        return Ok(());
    }
    for path in changed {
        let Ok(mut after) = draft.document(&path) else { continue };
        let origin = draft.origins.get(&path).unwrap_or(&path);
        let Ok(before) = query.workspace.read(origin) else { continue };
        let tools = configured_formatters(query, &after);
        let own_packages = tools.iter().find_map(|tool| own_packages_option(draft, tool));
        let mut runs = Vec::new();
        if let Some((tool, arguments)) = tools.iter().find_map(|tool| Some((tool, tool.formatter.import_arguments?))) {
            runs.push((tool, [arguments, own_packages.as_deref().as_slice()].concat()));
        }
        runs.extend(tools.first().map(|tool| (tool, tool.formatter.arguments.to_vec())));

        for (tool, arguments) in runs {
            if let Some(text) = tidied(query, tool, &arguments, &before, &after).await {
                draft.replace(&path, &[Replacement::new(Span::new(0, after.source.text().len()), text)])?;
                after = draft.document(&path)?;
            }
        }
    }
    Ok(())
}

/// Ruff takes a module that is not on disk yet for a library's. Returns the option that names the packages of the new
/// files, unless the project's settings have their own list.
fn own_packages_option(draft: &Draft, tool: &Configured) -> Option<String> {
    const SETTING: &str = "known-first-party";
    let has_setting = |name: &&str| draft.peek(&tool.folder.child(name)).is_some_and(|it| it.text().contains(SETTING));
    if tool.formatter.program != "ruff" || ["pyproject.toml", "ruff.toml", ".ruff.toml"].iter().any(has_setting) {
        return None;
    }
    let mut packages = BTreeSet::new();
    for path in draft.origins.keys() {
        let is_package = |folder: &RelPath| draft.peek(&folder.child("__init__.py")).is_some();
        let outermost = path.parent().ancestors().take_while(is_package).last();
        packages.insert(outermost.as_ref().unwrap_or(path).stem().to_owned());
    }
    Some(format!("--config=lint.isort.{SETTING}={}", serde_json::json!(packages)))
}

/// Returns what `tool` makes of `after`, if it changes that and not `before`. A tool that is missing or fails has no say.
async fn tidied(
    query: &Query,
    tool: &Configured,
    arguments: &[&str],
    before: &Document,
    after: &Document,
) -> Option<String> {
    let text = tool.output(query, after, arguments).await.ok()??;
    let was_tidy = tool.output(query, before, arguments).await.ok()?.is_none();
    if was_tidy { Some(text) } else { None }
}

/// Gives back their old text to the lines that differ from it only by spaces, since a server formats more than it has
/// changed. In the `selection`, where other spaces may be the point of an action, only those at the ends come back.
pub(crate) fn restore_spaces(draft: &mut Draft, before: &Document, selection: Span) -> Result<()> {
    let Ok(after) = draft.document(&before.path) else { return Ok(()) };
    let (old_spans, old_squeezed) = squeezed_lines(before);
    let (new_spans, new_squeezed) = squeezed_lines(&after);
    let old_squeezed: Vec<&str> = old_squeezed.iter().map(String::as_str).collect();
    let new_squeezed: Vec<&str> = new_squeezed.iter().map(String::as_str).collect();

    // gofmt pads a line to fit its neighbours, so a change to one rightly respaces others.
    let lines_up_columns = before.grammar.language().refactoring.refactorer == Some(Refactorer::Go);

    let mut edits = Vec::new();
    for step in compare(&old_squeezed, &new_squeezed) {
        let (DiffTag::Equal, old_range, new_range) = step.as_tag_tuple() else { continue };
        for (old_span, new_span) in old_spans[old_range].iter().zip(&new_spans[new_range]) {
            let old = old_span.of(before.source.text());
            let new = new_span.of(after.source.text());
            let is_selected = old_span.start <= selection.end && selection.start <= old_span.end;
            if old != new && ((!is_selected && !lines_up_columns) || old.trim_end() == new.trim_end()) {
                edits.push(Replacement::new(*new_span, old));
            }
        }
    }
    draft.replace(&before.path, &edits)
}

/// Returns the span of each line, and its text with no spaces but those of its indentation, strings and comments.
fn squeezed_lines(document: &Document) -> (Vec<Span>, Vec<String>) {
    let text = document.source.text();
    let mut spans = Vec::new();
    let mut lines = Vec::new();
    for number in 0..document.outline.line_count {
        let Some(span) = document.source.lines().span_of(number, text) else { break };
        let line = span.of(text).trim_end();
        let indentation = line.len() - line.trim_start().len();
        let mut squeezed = String::new();
        for (column, character) in line.char_indices() {
            let is_prose = || any_holds(&document.outline.prose, span.start + column as u32);
            if character != ' ' || column < indentation || is_prose() {
                squeezed.push(character);
            }
        }
        spans.push(span);
        lines.push(squeezed);
    }
    (spans, lines)
}

#[cfg(test)]
mod tests {
    use symbridge_fixture::Fixture;

    use super::*;
    use crate::test_support::assert_changes;

    #[test]
    fn a_line_gets_its_spaces_back_unless_it_was_selected_or_they_are_in_a_string() {
        let fixture = Fixture::new("//- a.py\n");
        let old = "s=1\na = 1  \nb = 2 \nd = {'/':1}\ne = ' '\n";
        let new = "s = 1\nc = 0\na = 1\nb = 3\nd = { '/': 1 }\ne = ''\n";
        fixture.write("a.py", old);
        let before = fixture.document("a.py");
        let mut draft = Draft::new(fixture.workspace.clone(), String::new());
        draft.replace(&before.path, &[Replacement::new(Span::new(0, old.len()), new)]).unwrap();
        restore_spaces(&mut draft, &before, Span::new(0, 9)).unwrap();
        assert_changes(draft, "\n//- a.py\ns = 1\nc = 0\na = 1  \nb = 3\nd = {'/':1}\ne = ''\n");
    }
}
