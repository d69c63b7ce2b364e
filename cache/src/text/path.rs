//! A path relative to the project's root, spelled the same way on every system.

use std::borrow::Borrow;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// A path from the project root with `/` between its parts. The root itself is empty, and
/// sources that a solution pulls in from elsewhere begin with `../`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RelPath(Arc<str>);

impl RelPath {
    pub fn root() -> Self {
        Self::default()
    }

    /// Reads a relative path written with either slash, resolving `.` and `..` by text alone.
    pub fn parse(text: &str) -> Self {
        Self::root().resolve(text)
    }

    /// The way from `root` to `path`, which are both absolute. It is `None` for a path on another drive,
    /// or with a name that is not Unicode.
    pub fn between(root: &Path, path: &Path) -> Option<Self> {
        let shared = root.components().zip(path.components()).take_while(|(a, b)| a == b).count();
        if shared == 0 {
            return None;
        }
        let mut parts = vec![".."; root.components().count() - shared];
        for component in path.components().skip(shared) {
            match component {
                Component::Normal(name) => parts.push(name.to_str()?),
                Component::ParentDir => step_up(&mut parts),
                _ => {}
            }
        }
        Some(Self(parts.join("/").into()))
    }

    /// Follows `relative`, written with either slash, from this folder.
    pub fn resolve(&self, relative: &str) -> Self {
        let mut parts = Vec::new();
        for part in self.0.split('/').chain(relative.split(['/', '\\'])) {
            match part {
                "" | "." => {}
                ".." => step_up(&mut parts),
                name => parts.push(name),
            }
        }
        Self(parts.join("/").into())
    }

    /// The entry of this folder that the file system calls `name`.
    pub fn child(&self, name: &str) -> Self {
        if self.is_root() { Self(name.into()) } else { Self([&self.0, "/", name].concat().into()) }
    }

    /// The folder that holds this path. The root is its own parent.
    pub fn parent(&self) -> Self {
        Self(self.0.rsplit_once('/').map_or("", |(parent, _)| parent).into())
    }

    /// This path, and then each folder around it up to the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), |path| if path.is_root() { None } else { Some(path.parent()) })
    }

    /// The way from `folder` to this path, if it is at or below that folder.
    pub fn below(&self, folder: &RelPath) -> Option<Self> {
        if !folder.holds(self) {
            return None;
        }
        Some(Self(self.0[folder.0.len()..].trim_start_matches('/').into()))
    }

    /// Whether the last parts of this path are those of `end`.
    pub fn ends_with(&self, end: &RelPath) -> bool {
        self.0.strip_suffix(&*end.0).is_some_and(|before| before.is_empty() || before.ends_with('/'))
    }

    pub fn file_name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    /// The file name without its last extension: `Cart.g` for `Cart.g.cs`.
    pub fn stem(&self) -> &str {
        let name = self.file_name();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    /// What follows the file name's last dot. It is empty if there is no dot.
    pub fn extension(&self) -> &str {
        self.file_name().rsplit_once('.').map_or("", |(_, extension)| extension)
    }

    /// Whether the extension is one of `extensions`, in any ASCII case.
    pub fn has_extension(&self, extensions: &[impl AsRef<str>]) -> bool {
        let own = self.extension();
        extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension.as_ref()))
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the path leads out of the project's root.
    pub fn is_outside(&self) -> bool {
        &*self.0 == ".." || self.0.starts_with("../")
    }

    /// Whether `other` is this path or lies below it. The root holds every path.
    pub fn holds(&self, other: &RelPath) -> bool {
        self.is_root() || other.0.strip_prefix(&*self.0).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The absolute path, with no `..` left in it.
    pub fn under(&self, root: &Path) -> PathBuf {
        let mut path = PathBuf::with_capacity(root.as_os_str().len() + self.0.len() + 1);
        path.push(root);
        for part in self.0.split('/') {
            match part {
                "" => {}
                ".." => {
                    path.pop();
                }
                name => path.push(name),
            }
        }
        path
    }
}

/// Follows a `..`. One that would leave the root is kept.
fn step_up(parts: &mut Vec<&str>) {
    if parts.last().is_some_and(|last| *last != "..") {
        parts.pop();
    } else {
        parts.push("..");
    }
}

impl Borrow<str> for RelPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl serde::Serialize for RelPath {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> serde::Deserialize<'de> for RelPath {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Arc::deserialize(deserializer)?))
    }
}

/// Shows the root as `.`.
impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_root() { "." } else { &self.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_slash_and_dots_give_one_spelling() {
        assert_eq!(RelPath::parse(r".\src//a/../b.cs").as_str(), "src/b.cs");
        assert_eq!(RelPath::parse("app").resolve(r"..\..\lib\L.cs").as_str(), "../lib/L.cs");
    }

    #[test]
    fn a_folder_does_not_hold_its_longer_named_neighbour() {
        assert!(RelPath::parse("src").holds(&RelPath::parse("src/a.cs")));
        assert!(!RelPath::parse("src").holds(&RelPath::parse("src2/a.cs")));
    }

    #[test]
    fn paths_outside_the_root_round_trip() {
        let root = Path::new("/w/app");
        let file = Path::new("/w/lib/L.cs");
        let path = RelPath::between(root, file).expect("same drive");
        assert!(path.is_outside());
        assert_eq!(path.under(root), file);
    }
}
