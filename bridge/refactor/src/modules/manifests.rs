//! This file rewrites the paths in project files, such as `package.json`, `Cargo.toml`, a `.csproj` or a solution.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use symbridge_base::error::Result;
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::Draft;
use symbridge_edit::declarations::delete_span;

use crate::moves::{Moves, way_between};

const EXTENSIONS: &[&str] = &["csproj", "fsproj", "vbproj", "projitems", "props", "targets", "sln", "slnx", "slnf"];
const NAMES: &[&str] = &["package.json", "Cargo.toml", "pyproject.toml", "deno.json", "jsr.json", "go.work", "go.mod"];

/// Matches a value in quotes, or the text of an XML element. As a whole, it can be a path with any characters.
static VALUE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""([^"\n]*)"|>([^<>"\n]+)<"#).expect("the pattern is valid"));
/// Matches what may be a path among other words, as in a command.
static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\w@.\\/*-]+").expect("the pattern is valid"));
/// Matches an item of a project file that names one file and has nothing inside it.
static ITEM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"<(?:Compile|None|Content|EmbeddedResource)\s+(?:Include|Update)="([^"]+)"[^<>]*/>"#)
        .expect("the pattern is valid")
});

fn is_manifest(path: &RelPath) -> bool {
    let name = path.file_name();
    let is_compiler_settings =
        name.ends_with(".json") && (name.starts_with("tsconfig") || name.starts_with("jsconfig"));
    path.has_extension(EXTENSIONS) || NAMES.contains(&name) || is_compiler_settings
}

/// Rewrites the paths in all project files for `moves`. The files must not have been moved yet.
pub(crate) fn follow_files(draft: &mut Draft, moves: &Moves) -> Result<()> {
    let files = draft.paths(|_| true);
    let existing: BTreeSet<RelPath> = files.iter().flat_map(RelPath::ancestors).collect();
    for manifest in files.iter().filter(|path| is_manifest(path)) {
        let Some(source) = draft.peek(manifest) else { continue };
        let text = source.text();
        let mut edits = Vec::new();
        for span in possible_paths(text, manifest, &existing) {
            let names_file = files.contains(&manifest.parent().resolve(span.of(text)));
            if is_meant_as_path(text, span, names_file)
                && let Some(new) = rewritten(span.of(text), manifest, moves, &existing)
            {
                edits.push(Replacement::new(span, new));
            }
        }
        if !edits.is_empty() {
            draft.replace(manifest, &edits)?;
        }
    }
    Ok(())
}

/// Returns the values in `text` that lead to something `existing`, and the single words of all the rest, in order.
fn possible_paths(text: &str, manifest: &RelPath, existing: &BTreeSet<RelPath>) -> Vec<Span> {
    let words_between = |start: usize, end: usize| {
        WORD.find_iter(&text[start..end]).map(move |word| Span::new(start + word.start(), start + word.end()))
    };
    let mut spans = Vec::new();
    let mut done = 0;
    for value in VALUE.captures_iter(text).filter_map(|found| found.get(1).or(found.get(2))) {
        let mut start = value.start();
        // MSBuild puts semicolons between the paths of a list.
        for part in value.as_str().split(';') {
            let (fixed, pattern) = split_off_pattern(part);
            // In `tsc -p ../../a.json` a `..` would cancel the command, and `src/*.ts test/*.ts` is two patterns.
            let has_several_words =
                fixed.split_once(' ').is_some_and(|(_, rest)| rest.contains("..")) || pattern.contains(' ');
            if !fixed.is_empty() && !has_several_words && existing.contains(&manifest.parent().resolve(fixed)) {
                spans.extend(words_between(done, start));
                done = start + part.len();
                spans.push(Span::new(start, done));
            }
            start += part.len() + 1;
        }
    }
    spans.extend(words_between(done, text.len()));
    spans
}

/// Whether the text at `span` is a path, and not a name that happens to be a file's or a folder's too. A project
/// called `Shop.Api` usually lies in a folder of that name.
fn is_meant_as_path(text: &str, span: Span, names_file: bool) -> bool {
    let written = span.of(text);
    let before = &text[..span.start as usize];
    // A key, such as `"./cart"` in a package's `exports`, is the name by which others know something.
    let is_key = text[span.end as usize..].starts_with("\":");
    if is_key || before.ends_with("\"name\": \"") || before.ends_with("name = \"") {
        return false;
    }
    let is_file_name = names_file && written.contains('.');
    written.contains(['/', '\\']) || matches!(written, "." | "..") || is_file_name || expects_path(before)
}

/// Whether a path follows the text `before`. Elsewhere a word alone, such as `core`, is more often a name than a folder.
fn expects_path(before: &str) -> bool {
    const LISTS_OF_FOLDERS: &[&str] = &["members =", "\"workspaces\":", "\"include\":", "testpaths ="];
    let before_list = before.rsplit_once(['[', ']']).map_or("", |(before_list, _)| before_list.trim_end());
    let is_listed = before.ends_with('"') && LISTS_OF_FOLDERS.iter().any(|key| before_list.ends_with(key));
    is_listed || before.ends_with("path = \"")
}

/// Returns the path `written` in the file at `holder` as it has to read after `moves`, if it leads to something that is
/// `existing` and has to change. It keeps its kind of slash, its leading `./` and any pattern at its end.
pub(super) fn rewritten(
    written: &str,
    holder: &RelPath,
    moves: &Moves,
    existing: &BTreeSet<RelPath>,
) -> Option<String> {
    let (fixed, rest) = split_off_pattern(written);
    let old = holder.parent().resolve(fixed);
    if fixed.is_empty() || fixed.starts_with(['/', '\\']) || !existing.contains(&old) {
        return None;
    }
    let new = moves.after(&old);
    let new_folder = moves.after(holder).parent();
    // The path still holds if neither end has moved, or if both have moved together.
    if new_folder.resolve(fixed) == new {
        return None;
    }

    let mut way = way_between(&new_folder, &new);
    if way.is_empty() {
        way.push('.');
    } else if fixed.starts_with('.') && !way.starts_with("..") {
        way.insert_str(0, "./");
    }
    Some(if fixed.contains('\\') { way.replace('/', "\\") + rest } else { way + rest })
}

/// Splits `src/lib/*.ts` into `src/lib` and `/*.ts`. Without a pattern, the second part has only a trailing slash, if any.
fn split_off_pattern(written: &str) -> (&str, &str) {
    let fixed_length = match written.find('*') {
        Some(star) => written[..star].rfind(['/', '\\']).unwrap_or(0),
        None => written.trim_end_matches(['/', '\\']).len(),
    };
    written.split_at(fixed_length)
}

/// Takes the items for the `deleted` files out of .NET's project files, whose build would miss them.
pub(crate) fn drop_files(draft: &mut Draft, deleted: &BTreeSet<RelPath>) -> Result<()> {
    for project in draft.paths(|path| path.has_extension(EXTENSIONS) && !deleted.contains(path)) {
        let Some(source) = draft.peek(&project) else { continue };
        let items: Vec<_> = ITEM.captures_iter(source.text()).collect();
        // The last goes first, so that the offsets of the others still hold.
        for item in items.iter().rev().filter(|item| deleted.contains(&project.parent().resolve(&item[1]))) {
            let whole = item.get_match();
            let deletion = delete_span(&draft.document(&project)?, Span::new(whole.start(), whole.end()))?;
            draft.replace(&project, &[deletion])?;
        }
    }
    Ok(())
}
