//! This module keeps a refactoring from changing the layout of code, or leaving code that the project's lint would reject.

use std::collections::BTreeSet;

use similar::DiffTag;
use symbridge_base::diff::compare;
use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Replacement, Span};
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

/// Gives back their old text to the lines that differ from it only by spaces at their ends. A server formats more than it
/// has changed.
pub(crate) fn restore_trailing_spaces(draft: &mut Draft, before: &Document) -> Result<()> {
    let Ok(after) = draft.document(&before.path) else { return Ok(()) };
    let old_lines: Vec<&str> = before.source.text().lines().collect();
    let new_lines: Vec<&str> = after.source.text().lines().collect();
    let old_trimmed: Vec<&str> = old_lines.iter().map(|line| line.trim_end()).collect();
    let new_trimmed: Vec<&str> = new_lines.iter().map(|line| line.trim_end()).collect();

    let mut edits = Vec::new();
    for step in compare(&old_trimmed, &new_trimmed) {
        let (DiffTag::Equal, old_range, new_range) = step.as_tag_tuple() else { continue };
        for (old, new) in old_range.zip(new_range).filter(|&(old, new)| old_lines[old] != new_lines[new]) {
            let span = after.source.lines().span_of(new as u32, after.source.text());
            let span = span.filter(|span| span.of(after.source.text()) == new_lines[new]);
            edits.extend(span.map(|span| Replacement::new(span, old_lines[old])));
        }
    }
    draft.replace(&before.path, &edits)
}

#[cfg(test)]
mod tests {
    use symbridge_fixture::Fixture;

    use super::*;
    use crate::test_support::assert_changes;

    #[test]
    fn a_line_that_has_only_lost_its_trailing_spaces_gets_them_back() {
        let fixture = Fixture::new("//- a.py\n");
        fixture.write("a.py", "a = 1  \nb = 2 \n");
        let before = fixture.document("a.py");
        let mut draft = Draft::new(fixture.workspace.clone(), String::new());
        draft.replace(&before.path, &[Replacement::new(Span::new(0, 15), "c = 0\na = 1\nb = 3\n")]).unwrap();
        restore_trailing_spaces(&mut draft, &before).unwrap();
        assert_changes(draft, "\n//- a.py\nc = 0\na = 1  \nb = 3\n");
    }
}
