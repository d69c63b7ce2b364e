//! Turns the `relative_path` of a call into a place in the project.

use std::sync::Arc;

use symbridge_base::error::{Code, Error, Result, likely_meant};
use symbridge_base::phrases::listed;
use symbridge_cache::index::{Document, IndexedFile};
use symbridge_cache::syntax::{Outline, Skip};
use symbridge_cache::text::{ReadError, RelPath};

use super::Workspace;
use crate::roots::is_version_control;
use crate::typed_path::absolute;

#[derive(Clone, Debug)]
pub struct Place {
    pub path: RelPath,
    pub is_file: bool,
    /// A file that ignore rules keep out of the index. It is read all the same when named.
    pub is_ignored: bool,
}

impl Place {
    pub fn everywhere() -> Self {
        Self { path: RelPath::root(), is_file: false, is_ignored: false }
    }

    pub fn file(path: RelPath) -> Self {
        Self { path, is_file: true, is_ignored: false }
    }
}

impl Workspace {
    /// Empty text is the root. Links are followed, but only as far as the project reaches.
    pub fn place(&self, typed: &str) -> Result<Place> {
        match self.any_place(typed)? {
            Place { path, is_file: false, is_ignored: true } => Err(Code::Refused.error(format!(
                "{path} is ignored (by .gitignore, ignored_paths, or as build output or dependencies), so it is not indexed. \
                 Name a file in it, or add a negated pattern to ignored_paths"
            ))),
            place => Ok(place),
        }
    }

    /// As [`Self::place`], but it may be an ignored folder.
    pub fn any_place(&self, typed: &str) -> Result<Place> {
        let typed = typed.trim();
        if typed.is_empty() {
            return Ok(Place::everywhere());
        }
        let absolute = absolute(self.root(), typed);
        let real = dunce::canonicalize(&absolute);
        let path = RelPath::between(self.root(), real.as_ref().unwrap_or(&absolute));
        let path =
            path.filter(|path| !path.is_outside() || self.index.contains(path)).ok_or_else(|| self.outside(typed))?;
        let Ok(real) = real else { return Err(self.missing(typed, &path)) };
        let (is_file, is_ignored) = (!real.is_dir(), !self.index.contains(&path));
        Ok(Place { path, is_file, is_ignored })
    }

    pub fn read(&self, path: &RelPath) -> Result<Document> {
        self.index.read(path).map_err(|error| unreadable(path, &error))
    }

    /// The file that writing to `typed` would change or make.
    pub fn typed_destination(&self, typed: &str) -> Result<RelPath> {
        let whole = absolute(self.root(), typed.trim());
        let path = self.destination(&RelPath::between(self.root(), &whole).ok_or_else(|| self.outside(typed))?)?;
        match path.under(self.root()).is_dir() || typed.trim().ends_with(['/', '\\']) {
            true => Err(Code::InvalidArgument.error(format!("{path} is a folder. Give a file as relative_path"))),
            false => Ok(path),
        }
    }

    /// `path` with its links followed, if a write may go there. It need not exist.
    pub fn destination(&self, path: &RelPath) -> Result<RelPath> {
        let whole = path.under(self.root());
        let existing = whole.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(&whole);
        let real = dunce::canonicalize(existing).map_err(|error| {
            Code::Refused
                .error(format!("{path} leads through a link that cannot be followed: {error}. Give another path"))
        })?;
        let real = RelPath::between(self.root(), &real.join(whole.strip_prefix(existing).unwrap_or(&whole)));
        let real = real.filter(|real| !real.is_outside()).ok_or_else(|| self.outside(path.as_str()))?;
        match real.as_str().split('/').any(is_version_control) {
            true => Err(Code::Refused
                .error(format!("{path} belongs to version control, which symbridge never writes. Use git"))),
            false => Ok(real),
        }
    }

    fn outside(&self, typed: &str) -> Error {
        let root = self.root().display();
        Code::OutsideProject.error(format!(
            "{typed} is not in the project {root}. Give a path from that root, or call activate_project for another project"
        ))
    }

    /// The text that `file` was indexed from, with its outline.
    pub fn document(&self, file: &IndexedFile) -> Result<Document> {
        Some(self.read(&file.path)?)
            .filter(|it| it.source.hash() == file.hash)
            .ok_or_else(|| changed_meanwhile(&file.path))
    }

    pub fn outline(&self, file: &IndexedFile) -> Result<Arc<Outline>> {
        self.index.outline(file).ok_or_else(|| changed_meanwhile(&file.path))
    }

    fn missing(&self, typed: &str, path: &RelPath) -> Error {
        let mut near = self.index.paths(&RelPath::root(), |it| it.file_name().eq_ignore_ascii_case(path.file_name()));
        if near.is_empty() {
            let folder = path.parent();
            let beside = self.index.paths(&folder, |it| it.parent() == folder);
            near.extend(
                likely_meant(path.file_name(), beside.iter().map(RelPath::file_name)).map(|name| folder.child(name)),
            );
        }
        Code::NotFound.error(match near.as_slice() {
            [] => format!(
                "{typed} does not exist. Paths start at {}; get_symbols_overview of \".\" shows the folders",
                self.root().display()
            ),
            near => format!("{typed} does not exist. Try {}", listed(near, 5)),
        })
    }
}

/// The dispatcher starts a read again when it ends with this.
pub fn changed_meanwhile(path: &RelPath) -> Error {
    Code::Conflict.error(format!("{path} keeps changing while it is being read. Ask again when it has been written"))
}

pub fn unreadable(path: &RelPath, error: &ReadError) -> Error {
    let code = match error {
        ReadError::TooLarge => Code::TooLarge,
        ReadError::Binary | ReadError::UnknownEncoding => Code::InvalidArgument,
        // It was there when the call began.
        ReadError::Io(error) if error.kind() == std::io::ErrorKind::NotFound => return changed_meanwhile(path),
        ReadError::Io(_) => Code::Unavailable,
    };
    code.error(format!("{path} cannot be read: {error}. Use another tool on this file"))
}

/// For an answer about many files, which goes on without this one.
pub fn skip_of(error: &ReadError) -> Skip {
    match error {
        ReadError::Binary => Skip::Binary,
        ReadError::UnknownEncoding => Skip::UnknownEncoding,
        ReadError::TooLarge => Skip::TooLarge,
        ReadError::Io(_) => Skip::Unreadable,
    }
}

/// ` in src/Core`, or nothing for the whole project.
pub fn in_place(place: &Place) -> String {
    match (place.path.is_root(), place.is_ignored) {
        (true, _) => String::new(),
        (false, false) => format!(" in {}", place.path),
        (false, true) => format!(" in the ignored file {}", place.path),
    }
}
