//! Which entries of a folder are not part of the project. Rules apply from the root down, so
//! nothing above the root, and nothing in the root's own path, hides a file.

use std::path::Path;
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::text::{Encoding, RelPath, Source};

const NEVER_SOURCE: [&str; 9] =
    [".git", ".hg", ".svn", ".idea", ".serena", ".symbridge", ".vs", "__pycache__", "node_modules"];
/// Later files override earlier ones.
const PATTERN_FILES: [&str; 3] = [".gitignore", ".ignore", ".serenaignore"];
/// A folder that holds one of these is a build cache or a Python environment.
const GENERATED_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];
const DOTNET_PROJECT_ENDINGS: [&str; 3] = [".csproj", ".fsproj", ".vbproj"];

/// The rules in force inside one folder.
#[derive(Clone, Debug, Default)]
pub(super) struct IgnoreRules {
    from_settings: Option<Arc<Gitignore>>,
    layers: Option<Arc<Layer>>,
    is_dotnet_project: bool,
}

#[derive(Debug)]
struct Layer {
    folder: RelPath,
    patterns: Gitignore,
    outer: Option<Arc<Layer>>,
}

impl IgnoreRules {
    /// The rules around the root: `patterns` from the settings, and git's local excludes.
    pub(super) fn outermost(root: &Path, patterns: &[String]) -> Self {
        let excludes = compile(read(&root.join(".git/info/exclude")).lines());
        Self {
            from_settings: compile(patterns.iter().map(String::as_str)).map(Arc::new),
            layers: excludes.map(|patterns| Arc::new(Layer { folder: RelPath::root(), patterns, outer: None })),
            is_dotnet_project: false,
        }
    }

    /// The rules inside `folder`, whose entries are `names`; `None` if it is ignored as a whole.
    pub(super) fn enter<'a>(
        &self,
        folder: &RelPath,
        absolute: &Path,
        names: impl Iterator<Item = &'a str>,
    ) -> Option<Self> {
        let mut markers: Vec<&str> = names.filter(|name| affects_rules(name)).collect();
        markers.sort_unstable();
        let is_generated = markers.iter().any(|name| GENERATED_MARKERS.contains(name));
        if !folder.is_root() && (is_generated || markers.contains(&".git") && is_linked_worktree(absolute)) {
            return None;
        }
        let pattern_files = markers.iter().filter(|name| PATTERN_FILES.contains(name));
        let texts: Vec<String> = pattern_files.map(|name| read(&absolute.join(name))).collect();
        let layers = match compile(texts.iter().flat_map(|text| text.split(['\n', '\r']))) {
            Some(patterns) => Some(Arc::new(Layer { folder: folder.clone(), patterns, outer: self.layers.clone() })),
            None => self.layers.clone(),
        };
        let is_dotnet_project = markers.iter().any(|name| is_dotnet_project(name));
        Some(Self { from_settings: self.from_settings.clone(), layers, is_dotnet_project })
    }

    /// Whether `path`, an entry of the folder that these rules are for, is ignored.
    pub(super) fn ignores(&self, path: &RelPath, is_folder: bool) -> bool {
        let name = path.file_name();
        if name == ".git" || is_folder && NEVER_SOURCE.contains(&name) {
            return true;
        }
        if is_folder && self.is_dotnet_project && ["bin", "obj"].iter().any(|it| it.eq_ignore_ascii_case(name)) {
            return true;
        }
        let layers = std::iter::successors(self.layers.as_deref(), |layer| layer.outer.as_deref());
        let from_files = layers.map(|layer| (&layer.patterns, layer.folder.as_str().len()));
        for (patterns, folder_length) in self.from_settings.iter().map(|it| (&**it, 0)).chain(from_files) {
            let relative = path.as_str().get(folder_length..).unwrap_or_default().trim_start_matches('/');
            match patterns.matched(relative, is_folder) {
                Match::None => {}
                verdict => return verdict.is_ignore(),
            }
        }
        false
    }
}

/// Whether an entry of this name can change the rules of the folder that it is in.
pub(super) fn affects_rules(name: &str) -> bool {
    name == ".git" || PATTERN_FILES.contains(&name) || GENERATED_MARKERS.contains(&name) || is_dotnet_project(name)
}

fn is_dotnet_project(name: &str) -> bool {
    DOTNET_PROJECT_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Another checkout kept inside this one would declare everything twice. Submodules stay.
fn is_linked_worktree(folder: &Path) -> bool {
    let pointer = read(&folder.join(".git"));
    pointer.trim_end().rsplit(['/', '\\']).nth(1) == Some("worktrees")
}

fn read(file: &Path) -> String {
    Source::read(file, Encoding::default()).map(|source| source.text().to_owned()).unwrap_or_default()
}

fn compile<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Gitignore> {
    let mut lines = lines.peekable();
    lines.peek()?;
    let mut builder = GitignoreBuilder::new(".");
    for line in lines {
        // Git skips a malformed pattern too.
        if let Err(error) = builder.add_line(None, line) {
            tracing::debug!("skipped an ignore pattern: {error}");
        }
    }
    builder.build().ok().filter(|patterns| !patterns.is_empty())
}
