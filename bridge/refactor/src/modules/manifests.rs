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

/// Matches what may be a path: a word in quotes or in a command, which can hold slashes and dots.
static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\w@.\\/*-]+").expect("the pattern is valid"));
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

pub(crate) fn follow_files(draft: &mut Draft, moves: &Moves) -> Result<()> {
    let files = draft.paths(|_| true);
    let existing: BTreeSet<RelPath> = files.iter().flat_map(RelPath::ancestors).collect();
    for manifest in files.iter().filter(|path| is_manifest(path)) {
        let Some(source) = draft.peek(manifest) else { continue };
        let mut edits = Vec::new();
        for found in PATH.find_iter(source.text()) {
            let is_path = found.as_str().contains(['/', '\\', '.']) || expects_path(&source.text()[..found.start()]);
            let is_key = source.text()[found.end()..].starts_with("\":");
            if is_path
                && !is_key
                && let Some(new) = rewritten(found.as_str(), manifest, moves, &existing)
            {
                edits.push(Replacement::new(Span::new(found.start(), found.end()), new));
            }
        }
        if !edits.is_empty() {
            draft.replace(manifest, &edits)?;
        }
    }
    Ok(())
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
    let fixed_length = match written.find('*') {
        Some(star) => written[..star].rfind(['/', '\\'])?,
        None => written.trim_end_matches(['/', '\\']).len(),
    };
    let (fixed, rest) = written.split_at(fixed_length);
    let old = holder.parent().resolve(fixed);
    let new = moves.after(&old);
    let new_folder = moves.after(holder).parent();
    if fixed.is_empty()
        || fixed.starts_with(['/', '\\'])
        || !existing.contains(&old)
        || new_folder.resolve(fixed) == new
    {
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

/// Takes the items for the `deleted` files out of .NET's project files, whose build would miss them.
pub(crate) fn drop_files(draft: &mut Draft, deleted: &BTreeSet<RelPath>) -> Result<()> {
    for project in draft.paths(|path| path.has_extension(EXTENSIONS) && !deleted.contains(path)) {
        let Some(source) = draft.peek(&project) else { continue };
        let items: Vec<_> = ITEM.captures_iter(source.text()).collect();
        for item in items.iter().rev().filter(|item| deleted.contains(&project.parent().resolve(&item[1]))) {
            let whole = item.get_match();
            let deletion = delete_span(&draft.document(&project)?, Span::new(whole.start(), whole.end()))?;
            draft.replace(&project, &[deletion])?;
        }
    }
    Ok(())
}
