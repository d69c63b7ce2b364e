//! This module reads which source files one project compiles, from its `Compile` items and the SDK's defaults.
//!
//! ```xml
//! <Compile Include="../Shared/*.cs" Exclude="../Shared/Old.cs" />
//! <Compile Remove="Templates/**" />
//! ```
//!
//! It errs towards "may be compiled". An `Include` counts under any condition that may hold, and in any case of
//! letters. A `Remove` or an `Exclude` counts only if it is *certain*, which means that every build would apply it to
//! the same paths.

use std::sync::Arc;

use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;

use super::files::locate;
use super::msbuild::{Evaluated, Item, is_unexpanded, split_list};
use super::pattern::{Case, FilePattern};

/// The extension of each kind of project, and that of its source files.
const SOURCE_EXTENSIONS: [(&str, &str); 3] = [("csproj", "cs"), ("vbproj", "vb"), ("fsproj", "fs")];

/// What a project's files say about the sources that it compiles.
#[derive(Debug, Default)]
pub(super) struct CompileItems {
    /// Present if the project compiles the sources in its own folder without naming them.
    own_folder: Option<OwnFolder>,
    pub(super) includes: Vec<Include>,
    /// Every `Remove`, in order. Each takes away only what was included before it.
    removals: Vec<FilePattern>,
}

/// The sources in a project's folder and below it, including those in the folders of other projects.
#[derive(Debug)]
struct OwnFolder {
    folder: RelPath,
    extension: &'static str,
    excludes: Vec<FilePattern>,
    /// How many of the project's removals came before it.
    earlier_removals: usize,
}

/// One entry of a `<Compile Include="..">`.
#[derive(Debug)]
pub(super) struct Include {
    pub(super) pattern: FilePattern,
    /// The entries of the same element's `Exclude`.
    excludes: Arc<[FilePattern]>,
    /// How many of the project's removals came before it.
    earlier_removals: usize,
}

/// Whether `file` is a C#, Visual Basic or F# source, which is compiled only if a `Compile` item covers it. Razor files
/// are compiled by other means, and do not count.
pub(super) fn is_source(file: &RelPath) -> bool {
    SOURCE_EXTENSIONS.iter().any(|(_, source)| file.has_extension(&[source]))
}

impl CompileItems {
    pub(super) fn read(index: &Index, project: &RelPath, evaluated: &Evaluated) -> Self {
        let folder = project.parent();
        let mut items = Self::default();
        let mut removals_before_defaults = 0;
        // Set once an `Include` has a path that only a build can work out, such as `$(Generated)/*.cs`.
        let mut has_unknown_includes = false;
        for item in evaluated.items_of_kind("Compile") {
            let are_paths_known = items.add_includes(index, &folder, item);
            has_unknown_includes |= !are_paths_known;
            if item.has_certain_paths && !item.is_conditional && !item.is_conditionally_imported {
                items.removals.extend(certain_patterns(index, &folder, item.get("remove")));
            }
            // The SDK adds the sources of the project's folder after it has read `Directory.Build.props`. A `Remove` in
            // that file comes too early to take any of them away.
            if item.precedes_default_items {
                removals_before_defaults = items.removals.len();
            }
        }

        if has_unknown_includes {
            // The unknown sources most likely lie in the project's own folder, so all of it counts. Every removal is
            // taken to have come earlier, so that none applies.
            items.own_folder = OwnFolder::of(project, Vec::new(), items.removals.len());
        } else if evaluated.sdks.is_empty() {
            // A project that names no SDK has no default items, and has to list its sources. If it lists none, they
            // must come from an import that was not read, so its whole folder counts.
            if items.includes.is_empty() {
                items.own_folder = OwnFolder::of(project, Vec::new(), 0);
            }
        } else if !turns_default_items_off(evaluated) {
            let excludes = default_excludes(index, &folder, evaluated);
            items.own_folder = OwnFolder::of(project, excludes, removals_before_defaults);
        }
        items
    }

    /// A project that cannot be read may compile any source in its folder.
    pub(super) fn of_unreadable(project: &RelPath) -> Self {
        Self { own_folder: OwnFolder::of(project, Vec::new(), 0), ..Self::default() }
    }

    /// Whether the project compiles `file` because it lies in the project's folder.
    pub(super) fn compiles_by_folder(&self, file: &RelPath) -> bool {
        let Some(own) = &self.own_folder else { return false };
        own.folder.holds(file)
            && file.has_extension(&[own.extension])
            && !any_matches(&own.excludes, file)
            && !any_matches(&self.removals[own.earlier_removals..], file)
    }

    /// Whether the project compiles `file` because of `include`, which is one of its own.
    pub(super) fn compiles_by(&self, include: &Include, file: &RelPath) -> bool {
        include.pattern.matches(file)
            && !any_matches(&include.excludes, file)
            && !any_matches(&self.removals[include.earlier_removals..], file)
    }

    /// Adds the entries of `item`'s `Include`. Returns whether they tell for certain where its files are.
    fn add_includes(&mut self, index: &Index, folder: &RelPath, item: &Item) -> bool {
        // An `Exclude` that a build may expand to other paths is not certain, and so is not applied.
        let written_excludes = if item.has_certain_paths { item.get("exclude") } else { "" };
        let excludes: Arc<[FilePattern]> = certain_patterns(index, folder, written_excludes).into();
        let mut are_paths_known = true;
        for written in item.list("include") {
            let Some(path) = item_path(index, folder, written) else {
                are_paths_known = false;
                continue;
            };
            let pattern = FilePattern::new(&path, Case::Ignored);
            // A pattern such as `../**/*.cs` starts above the root and also matches files inside it. Our paths start at
            // the root and never pass through `..` to get there, so `pattern` would miss those files.
            // The paths of such an entry therefore count as not known.
            are_paths_known &= item.has_certain_paths && pattern.base.file_name() != "..";
            self.includes.push(Include { pattern, excludes: excludes.clone(), earlier_removals: self.removals.len() });
        }
        are_paths_known
    }
}

impl OwnFolder {
    /// Returns `None` for a kind of project whose source extension is not known.
    fn of(project: &RelPath, excludes: Vec<FilePattern>, earlier_removals: usize) -> Option<Self> {
        let (_, extension) = SOURCE_EXTENSIONS.iter().find(|(kind, _)| project.has_extension(&[kind]))?;
        Some(Self { folder: project.parent(), extension, excludes, earlier_removals })
    }
}

/// Whether the project is certain to stop the SDK from compiling every source in its folder.
fn turns_default_items_off(evaluated: &Evaluated) -> bool {
    let is_off =
        |switch| evaluated.properties.get_certain(switch).is_some_and(|value| value.eq_ignore_ascii_case("false"));
    is_off("enabledefaultitems") || is_off("enabledefaultcompileitems")
}

/// Returns what the project's files keep out of the SDK's default items.
///
/// The SDK's own exclusions are left aside. A build adds generated sources from `obj` again, and the index leaves out
/// build output anyway.
fn default_excludes(index: &Index, folder: &RelPath, evaluated: &Evaluated) -> Vec<FilePattern> {
    let mut excludes = Vec::new();
    for name in ["defaultitemexcludes", "defaultitemexcludesinprojectfolder", "defaultexcludesinprojectfolder"] {
        if let Some(list) = evaluated.properties.get_certain(name) {
            excludes.extend(certain_patterns(index, folder, list));
        }
    }
    excludes
}

/// Returns the patterns of a list that takes files away, without the entries that only a build can work out.
fn certain_patterns(index: &Index, folder: &RelPath, list: &str) -> Vec<FilePattern> {
    let paths = split_list(list).filter_map(|written| item_path(index, folder, written));
    paths.map(|path| FilePattern::new(&path, Case::Sensitive)).collect()
}

/// Follows an entry of an item from the project's folder. Returns `None` if only a build can work it out.
fn item_path(index: &Index, folder: &RelPath, written: &str) -> Option<RelPath> {
    if is_unexpanded(written) { None } else { Some(locate(index, folder, &unescape(written))) }
}

/// Decodes MSBuild's escapes, such as the `%20` of a space and the `%28` of a parenthesis.
pub(super) fn unescape(written: &str) -> String {
    let mut parts = written.split('%');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        if let Some((digits, rest)) = part.split_at_checked(2)
            && let Ok(code) = u8::from_str_radix(digits, 16)
        {
            text.push(char::from(code));
            text.push_str(rest);
        } else {
            text.extend(["%", part]);
        }
    }
    text
}

fn any_matches(patterns: &[FilePattern], file: &RelPath) -> bool {
    patterns.iter().any(|pattern| pattern.matches(file))
}
