//! This module matches files against the paths with wildcards that MSBuild items hold.

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};
use symbridge_cache::text::RelPath;

/// A path in which `?` and `*` stand for parts of a name, and `**` for any number of folders.
#[derive(Debug)]
pub(super) struct FilePattern {
    /// The file itself, or the folder before the first wildcard.
    pub(super) base: RelPath,
    /// What follows `base`. It is empty if there is no wildcard.
    rest: String,
    case: Case,
    /// Compiled when a file below `base` is first asked about, since most patterns never see one.
    matcher: OnceLock<Option<GlobMatcher>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Case {
    Sensitive,
    Ignored,
}

impl FilePattern {
    pub(super) fn new(path: &RelPath, case: Case) -> Self {
        let base = before_wildcards(path);
        let rest = path.as_str()[base.as_str().len()..].trim_start_matches('/').to_owned();
        Self { base, rest, case, matcher: OnceLock::new() }
    }

    /// Whether it names one file.
    pub(super) fn is_literal(&self) -> bool {
        self.rest.is_empty()
    }

    pub(super) fn matches(&self, file: &RelPath) -> bool {
        let Some(below_base) = self.below_base(file) else { return false };
        let is_base_itself = below_base.is_empty();
        if self.is_literal() {
            return is_base_itself;
        }
        if is_base_itself {
            return false;
        }
        // These match every file below the base. To MSBuild, `*.*` is any name, also one without a dot.
        if matches!(self.rest.as_str(), "**" | "**/*" | "**/*.*") {
            return true;
        }
        let matcher = self.matcher.get_or_init(|| self.compile());
        matcher.as_ref().is_some_and(|matcher| matcher.is_match(below_base))
    }

    /// Returns the way from `base` to `file`, if `file` is `base` or lies below it.
    fn below_base<'a>(&self, file: &'a RelPath) -> Option<&'a str> {
        if self.base.is_root() {
            return if file.is_outside() { None } else { Some(file.as_str()) };
        }
        let (start, rest) = file.as_str().split_at_checked(self.base.as_str().len())?;
        let is_same = match self.case {
            Case::Sensitive => start == self.base.as_str(),
            Case::Ignored => start.eq_ignore_ascii_case(self.base.as_str()),
        };
        if !is_same {
            return None;
        }
        // Without the slash, the base `src` would also take in `src2/a.cs`.
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }

    fn compile(&self) -> Option<GlobMatcher> {
        let mut glob = String::new();
        for character in self.rest.chars() {
            // These are plain characters to MSBuild but special in a glob, where `[{]` stands for a literal `{`.
            if matches!(character, '[' | ']' | '{' | '}') {
                glob.extend(['[', character, ']']);
            } else {
                glob.push(character);
            }
        }
        let mut builder = GlobBuilder::new(&glob);
        builder.literal_separator(true).case_insensitive(self.case == Case::Ignored);
        Some(builder.build().ok()?.compile_matcher())
    }
}

/// Returns `path` itself if it has no wildcard, and else the folder before the first one.
pub(super) fn before_wildcards(path: &RelPath) -> RelPath {
    let mut base = path.clone();
    while base.as_str().contains(['*', '?']) {
        base = base.parent();
    }
    base
}
