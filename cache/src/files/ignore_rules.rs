//! Decides which entries of a folder are not part of the project.
//!
//! Rules apply from the root down, so nothing above the root, and nothing in the root's own path,
//! hides a file. Git's patterns hide no file that git tracks, just as in git itself, and none that
//! the project compiles, as far as `compiled` can tell.

use std::path::Path;
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use parking_lot::RwLock;

use super::compiled::Folder;
use super::tracked::TrackedFiles;
use crate::text::{Encoding, RelPath, Source};

/// The patterns that one clone of a repository adds to its `.gitignore` files, from the root.
pub(super) const GIT_EXCLUDES: &str = ".git/info/exclude";

/// The folders that hold no source of the project's own, wherever they are.
const NEVER_SOURCE: [&str; 9] =
    [".git", ".hg", ".svn", ".idea", ".serena", ".symbridge", ".vs", "__pycache__", "node_modules"];
const GIT_PATTERN_FILE: &str = ".gitignore";
/// The files that hold patterns. Later ones override earlier ones.
const PATTERN_FILES: [&str; 3] = [GIT_PATTERN_FILE, ".ignore", ".serenaignore"];
/// A folder that holds one of these is a build cache or a Python environment.
const GENERATED_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];
const DOTNET_PROJECT_ENDINGS: [&str; 3] = [".csproj", ".fsproj", ".vbproj"];
/// The folders beside a .NET project file that its build writes to.
const DOTNET_OUTPUT: [&str; 2] = ["bin", "obj"];

/// The rules in force inside one folder.
#[derive(Clone, Debug, Default)]
pub(super) struct IgnoreRules {
    from_settings: Option<Arc<Gitignore>>,
    /// The patterns of the innermost folder that has any, which link to those further out.
    layers: Option<Arc<Layer>>,
    is_dotnet_project: bool,
    tracked: Arc<RwLock<TrackedFiles>>,
    /// A folder that git ignores is entered only for the tracked and the compiled files in it.
    folder: Folder,
}

/// What the patterns say of a path.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ruling {
    Kept,
    Ignored,
    IgnoredUnlessTracked,
}

/// The patterns of one folder's pattern files.
#[derive(Debug)]
struct Layer {
    folder: RelPath,
    patterns: Gitignore,
    outer: Option<Arc<Layer>>,
}

impl IgnoreRules {
    /// The rules around the root: `patterns` from the settings, and git's local excludes.
    pub(super) fn outermost(root: &Path, patterns: &[String], tracked: Arc<RwLock<TrackedFiles>>) -> Self {
        // The excludes are given the name `.gitignore`, by which `ruling_of` knows git's patterns, which spare tracked
        // files.
        let excludes = compile(&[(GIT_PATTERN_FILE, read(&root.join(GIT_EXCLUDES)))]);
        Self {
            from_settings: compile(&[("settings", patterns.join("\n"))]).map(Arc::new),
            layers: excludes.map(|patterns| Arc::new(Layer { folder: RelPath::root(), patterns, outer: None })),
            tracked,
            ..Self::default()
        }
    }

    /// The rules inside `folder`, whose entries are `names`, or `None` if it is ignored as a whole.
    pub(super) fn enter<'a>(
        &self,
        folder: &RelPath,
        absolute: &Path,
        names: impl Iterator<Item = &'a str>,
    ) -> Option<Self> {
        let mut rule_files: Vec<&str> = names.filter(|name| affects_rules(name)).collect();
        // Alphabetical order happens to be that of `PATTERN_FILES`, in which later files override earlier ones.
        rule_files.sort_unstable();
        if !folder.is_root() && is_ignored_as_a_whole(absolute, &rule_files) {
            return None;
        }

        let pattern_files = rule_files.iter().filter(|name| PATTERN_FILES.contains(name));
        let texts: Vec<(&str, String)> = pattern_files.map(|&name| (name, read(&absolute.join(name)))).collect();
        let layers = match compile(&texts) {
            Some(patterns) => Some(Arc::new(Layer { folder: folder.clone(), patterns, outer: self.layers.clone() })),
            None => self.layers.clone(),
        };
        // `self` has the rules of the folder around this one, and the `true` says that the path is a folder.
        let is_ignored_by_git = !folder.is_root() && self.ruling(folder, true) == Ruling::IgnoredUnlessTracked;
        let project_file =
            rule_files.iter().find(|name| is_dotnet_project(name)).map(|name| read(&absolute.join(name)));
        Some(Self {
            from_settings: self.from_settings.clone(),
            layers,
            is_dotnet_project: project_file.is_some(),
            tracked: self.tracked.clone(),
            folder: self.folder.enter(folder, is_ignored_by_git, project_file.as_deref()),
        })
    }

    /// Whether `path`, an entry of the folder that these rules are for, is ignored.
    pub(super) fn ignores(&self, path: &RelPath, is_folder: bool) -> bool {
        let name = path.file_name();
        // In a submodule or a linked worktree, `.git` is a file.
        if name == ".git" || (is_folder && self.always_ignores_folder(name)) {
            return true;
        }

        match self.ruling(path, is_folder) {
            Ruling::Kept => false,
            Ruling::Ignored => true,
            Ruling::IgnoredUnlessTracked => {
                !self.tracked.read().has(path, is_folder) && !self.folder.compiles(path, is_folder)
            }
        }
    }

    /// The first set of patterns that matches the path decides. The settings come first, and then each folder's
    /// patterns from the nearest folder outwards.
    fn ruling(&self, path: &RelPath, is_folder: bool) -> Ruling {
        if let Some(patterns) = &self.from_settings
            && let Some(ruling) = ruling_of(patterns, path.as_str(), is_folder)
        {
            return ruling;
        }
        let mut layers = std::iter::successors(self.layers.as_deref(), |layer| layer.outer.as_deref());
        let nearest = layers.find_map(|layer| {
            // A folder's patterns are relative to that folder.
            let within_layer = path.as_str().get(layer.folder.as_str().len()..).unwrap_or_default();
            ruling_of(&layer.patterns, within_layer.trim_start_matches('/'), is_folder)
        });
        match nearest.unwrap_or(Ruling::Kept) {
            // No pattern brings back what is in an ignored folder.
            Ruling::Kept if self.folder.is_ignored => Ruling::IgnoredUnlessTracked,
            ruling => ruling,
        }
    }

    /// Whether a folder of this name is ignored here, whatever the patterns say.
    fn always_ignores_folder(&self, name: &str) -> bool {
        NEVER_SOURCE.contains(&name)
            || (self.is_dotnet_project && DOTNET_OUTPUT.iter().any(|output| output.eq_ignore_ascii_case(name)))
    }
}

/// What `patterns` say of the path. It is `None` if no pattern matches.
fn ruling_of(patterns: &Gitignore, relative_path: &str, is_folder: bool) -> Option<Ruling> {
    match patterns.matched(relative_path, is_folder) {
        Match::None => None,
        Match::Ignore(pattern) if pattern.from() == Some(Path::new(GIT_PATTERN_FILE)) => {
            Some(Ruling::IgnoredUnlessTracked)
        }
        Match::Ignore(_) => Some(Ruling::Ignored),
        Match::Whitelist(_) => Some(Ruling::Kept),
    }
}

/// Whether nothing in `folder` is the project's source. `rule_files` are its entries that [`affects_rules`] accepts.
fn is_ignored_as_a_whole(folder: &Path, rule_files: &[&str]) -> bool {
    let is_generated = rule_files.iter().any(|name| GENERATED_MARKERS.contains(name));
    // Another checkout kept inside this one would declare everything twice. Submodules stay.
    is_generated || (rule_files.contains(&".git") && is_linked_worktree(folder))
}

/// Whether an entry of this name can change the rules of the folder that it is in.
pub(super) fn affects_rules(name: &str) -> bool {
    name == ".git" || PATTERN_FILES.contains(&name) || GENERATED_MARKERS.contains(&name) || is_dotnet_project(name)
}

fn is_dotnet_project(name: &str) -> bool {
    DOTNET_PROJECT_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Whether the folder's `.git` is a file that reads like `gitdir: /repo/.git/worktrees/name`.
fn is_linked_worktree(folder: &Path) -> bool {
    let pointer = read(&folder.join(".git"));
    pointer.trim_end().rsplit(['/', '\\']).nth(1) == Some("worktrees")
}

/// The text of `file`, which is empty if it cannot be read.
fn read(file: &Path) -> String {
    Source::read(file, Encoding::default()).map(|source| source.text().to_owned()).unwrap_or_default()
}

/// Compiles texts in `.gitignore` syntax, each with the name of its file. It gives `None` if they hold no pattern.
fn compile(texts: &[(&str, String)]) -> Option<Gitignore> {
    // Most folders have no pattern file, and need no builder.
    if texts.iter().all(|(_, text)| text.is_empty()) {
        return None;
    }
    let mut builder = GitignoreBuilder::new(".");
    for (file_name, text) in texts {
        for line in text.split(['\n', '\r']) {
            // Git skips a malformed pattern too.
            if let Err(error) = builder.add_line(Some(file_name.into()), line) {
                tracing::debug!("skipped an ignore pattern: {error}");
            }
        }
    }
    builder.build().ok().filter(|patterns| !patterns.is_empty())
}
