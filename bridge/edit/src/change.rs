//! A change: the bytes of some files before and after it.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbridge_base::durable::access::Access;
use symbridge_cache::text::{ReadError, RelPath, Source};
use symbridge_verify::Level;

/// `None` where there is no file.
pub(crate) type Content = Option<Arc<[u8]>>;

#[derive(Clone, Debug, Default)]
pub struct Change {
    pub id: String,
    pub files: Vec<FileChange>,
    pub about: About,
}

/// What a kept change needs besides its files, to be verified and reported as it first was.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    pub title: String,
    pub verify: Level,
    /// Why it may be wrong although it compiles. It is refused as if it introduced errors.
    pub objections: Vec<String>,
    pub notes: Vec<String>,
    /// The old and the new name, by which errors that were there before are known again.
    pub renamed: Option<(String, String)>,
    /// The folders that it makes, outermost first.
    pub new_folders: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct FileChange {
    pub path: RelPath,
    pub before: Content,
    pub after: Content,
    /// For a file that is moved or brought back.
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Apply,
    Undo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Before,
    After,
    /// Someone else has changed it.
    Neither,
}

impl Change {
    pub fn going(&self, direction: Direction) -> Self {
        let mut change = self.clone();
        if direction == Direction::Undo {
            change.files.iter_mut().for_each(|file| std::mem::swap(&mut file.before, &mut file.after));
            change.about.renamed = change.about.renamed.map(|(old, new)| (new, old));
            (change.about.objections, change.about.notes) = Default::default();
        }
        change
    }

    /// How all of its files stand, if they stand alike.
    pub fn standing(&self, root: &Path) -> Standing {
        let standings = self.files.iter().map(|file| file.standing(root));
        standings.reduce(|a, b| if a == b { a } else { Standing::Neither }).unwrap_or(Standing::Before)
    }
}

impl FileChange {
    pub fn standing(&self, root: &Path) -> Standing {
        match read(&self.path.under(root)) {
            Ok(now) if now == self.before => Standing::Before,
            Ok(now) if now == self.after => Standing::After,
            _ => Standing::Neither,
        }
    }
}

pub(crate) fn read(file: &Path) -> Result<Content, ReadError> {
    match Source::read_file(file) {
        Err(ReadError::Io(error)) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(|bytes| Some(bytes.into())),
    }
}
