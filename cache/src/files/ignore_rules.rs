//! Decides which entries of a folder are not part of the project.
//!
//! Rules apply from the root down, so nothing above the root, and nothing in the root's own path,
//! hides a file.

use std::path::Path;
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::text::{Encoding, RelPath, Source};

/// The patterns that one clone of a repository adds to its `.gitignore` files, from the root.
pub(super) const GIT_EXCLUDES: &str = ".git/info/exclude";

/// The folders that hold no source of the project's own, wherever they are.
const NEVER_SOURCE: [&str; 9] =
    [".git", ".hg", ".svn", ".idea", ".serena", ".symbridge", ".vs", "__pycache__", "node_modules"];
/// The files that hold patterns. Later ones override earlier ones.
const PATTERN_FILES: [&str; 3] = [".gitignore", ".ignore", ".serenaignore"];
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
    pub(super) fn outermost(root: &Path, patterns: &[String]) -> Self {
        let excludes = compile(read(&root.join(GIT_EXCLUDES)).lines());
        Self {
            from_settings: compile(patterns.iter().map(String::as_str)).map(Arc::new),
            layers: excludes.map(|patterns| Arc::new(Layer { folder: RelPath::root(), patterns, outer: None })),
            is_dotnet_project: false,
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
        let texts: Vec<String> = pattern_files.map(|name| read(&absolute.join(name))).collect();
        let layers = match compile(texts.iter().flat_map(|text| text.split(['\n', '\r']))) {
            Some(patterns) => Some(Arc::new(Layer { folder: folder.clone(), patterns, outer: self.layers.clone() })),
            None => self.layers.clone(),
        };
        let is_dotnet_project = rule_files.iter().any(|name| is_dotnet_project(name));
        Some(Self { from_settings: self.from_settings.clone(), layers, is_dotnet_project })
    }

    /// Whether `path`, an entry of the folder that these rules are for, is ignored.
    pub(super) fn ignores(&self, path: &RelPath, is_folder: bool) -> bool {
        let name = path.file_name();
        // In a submodule or a linked worktree, `.git` is a file.
        if name == ".git" || (is_folder && self.always_ignores_folder(name)) {
            return true;
        }

        // The first set of patterns that matches the path decides. The settings come first, and then each folder's
        // patterns from the nearest folder outwards.
        if let Some(patterns) = &self.from_settings
            && let Some(is_ignored) = verdict(patterns, path.as_str(), is_folder)
        {
            return is_ignored;
        }
        for layer in std::iter::successors(self.layers.as_deref(), |layer| layer.outer.as_deref()) {
            // A folder's patterns are relative to that folder.
            let within_layer = path.as_str().get(layer.folder.as_str().len()..).unwrap_or_default();
            if let Some(is_ignored) = verdict(&layer.patterns, within_layer.trim_start_matches('/'), is_folder) {
                return is_ignored;
            }
        }
        false
    }

    /// Whether a folder of this name is ignored here, whatever the patterns say.
    fn always_ignores_folder(&self, name: &str) -> bool {
        NEVER_SOURCE.contains(&name)
            || (self.is_dotnet_project && DOTNET_OUTPUT.iter().any(|output| output.eq_ignore_ascii_case(name)))
    }
}

/// Whether `patterns` ignore the path or, with a `!`, keep it. It is `None` if no pattern matches.
fn verdict(patterns: &Gitignore, relative_path: &str, is_folder: bool) -> Option<bool> {
    match patterns.matched(relative_path, is_folder) {
        Match::None => None,
        Match::Ignore(_) => Some(true),
        Match::Whitelist(_) => Some(false),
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

/// Compiles lines in `.gitignore` syntax. It gives `None` if they hold no pattern.
fn compile<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Gitignore> {
    let mut lines = lines.peekable();
    // Most folders have no pattern file, and need no builder.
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
