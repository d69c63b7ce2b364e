//! This module turns the `relative_path` of a call into a place in the project, to read or to write.
//!
//! `typed` is always that argument as the client wrote it. It may be absolute, and may have either kind of slash.

use symbridge_base::error::{Code, Error, Result, likely_meant};
use symbridge_base::phrases::listed;
use symbridge_cache::text::RelPath;

use super::Workspace;
use crate::roots::is_version_control;
use crate::typed_path::absolute;

const MAX_SUGGESTIONS: usize = 5;

/// A file or folder of the project that exists.
#[derive(Clone, Debug)]
pub struct Place {
    pub path: RelPath,
    pub is_file: bool,
    /// Whether ignore rules keep it out of the index. Such a file is read all the same when a call names it.
    pub is_ignored: bool,
}

impl Place {
    /// The whole project.
    pub fn everywhere() -> Self {
        Self { path: RelPath::root(), is_file: false, is_ignored: false }
    }

    /// A file that is in the index.
    pub fn file(path: RelPath) -> Self {
        Self { path, is_file: true, is_ignored: false }
    }
}

/// Returns a phrase such as ` in src/Core`, or nothing for the whole project.
pub fn in_place(place: &Place) -> String {
    if place.path.is_root() {
        String::new()
    } else if place.is_ignored {
        format!(" in the ignored file {}", place.path)
    } else {
        format!(" in {}", place.path)
    }
}

impl Workspace {
    /// Returns the place that `typed` names, where empty text is the root. An ignored folder is refused.
    ///
    /// Links are followed, but only as far as the project reaches.
    pub fn place(&self, typed: &str) -> Result<Place> {
        let place = self.any_place(typed)?;
        if place.is_ignored && !place.is_file {
            return Err(Code::Refused.error(format!(
                "{} is ignored (by .gitignore, ignored_paths, or as build output or dependencies), so it is not indexed. \
                 Name a file in it, or add a negated pattern to ignored_paths",
                place.path
            )));
        }
        Ok(place)
    }

    /// As [`Self::place`], but it may be an ignored folder.
    pub fn any_place(&self, typed: &str) -> Result<Place> {
        let typed = typed.trim();
        if typed.is_empty() {
            return Ok(Place::everywhere());
        }
        let written = absolute(self.root(), typed);
        let real = dunce::canonicalize(&written);
        let path =
            RelPath::between(self.root(), real.as_ref().unwrap_or(&written)).ok_or_else(|| self.outside(typed))?;

        // A path beyond the root is allowed only if the index has it, as it has the sources that a C# project pulls in.
        let is_indexed = self.index.contains(&path);
        if path.is_outside() && !is_indexed {
            return Err(self.outside(typed));
        }
        match real {
            Ok(real) => Ok(Place { path, is_file: !real.is_dir(), is_ignored: !is_indexed }),
            Err(_) => Err(self.missing(typed, &path)),
        }
    }

    /// Returns the file that writing to `typed` would change or make.
    pub fn typed_destination(&self, typed: &str) -> Result<RelPath> {
        let written = absolute(self.root(), typed.trim());
        let path = RelPath::between(self.root(), &written).ok_or_else(|| self.outside(typed))?;
        let path = self.destination(&path)?;
        if path.under(self.root()).is_dir() || typed.trim().ends_with(['/', '\\']) {
            return Err(Code::InvalidArgument.error(format!("{path} is a folder. Give a file as relative_path")));
        }
        Ok(path)
    }

    /// Returns the file or folder that moving or deleting `typed` would concern. It need not exist.
    pub fn typed_file_or_folder(&self, typed: &str) -> Result<RelPath> {
        let written = absolute(self.root(), typed.trim());
        let path = RelPath::between(self.root(), &written).ok_or_else(|| self.outside(typed))?;
        // Following it would take what the link leads to in place of the link.
        if !path.is_root() && path.under(self.root()).is_symlink() {
            return Err(Code::Refused.error(format!("{path} is a link, which symbridge does not move or delete")));
        }
        self.destination(&path)
    }

    /// Returns `path` with its links followed, if a write may go there. It need not exist.
    pub fn destination(&self, path: &RelPath) -> Result<RelPath> {
        // Only the part of the path that exists can hold links. So that part is resolved, and the rest is put after it.
        let whole = path.under(self.root());
        let existing = whole.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok()).unwrap_or(&whole);
        let still_to_make = whole.strip_prefix(existing).unwrap_or(&whole);
        let real_start = dunce::canonicalize(existing).map_err(|error| {
            Code::Refused
                .error(format!("{path} leads through a link that cannot be followed: {error}. Give another path"))
        })?;

        let real = match RelPath::between(self.root(), &real_start.join(still_to_make)) {
            Some(real) if !real.is_outside() => real,
            _ => return Err(self.outside(path.as_str())),
        };
        if real.as_str().split('/').any(is_version_control) {
            let message = format!("{path} belongs to version control, which symbridge never writes. Use git");
            return Err(Code::Refused.error(message));
        }
        Ok(real)
    }

    fn outside(&self, typed: &str) -> Error {
        Code::OutsideProject.error(format!(
            "{typed} is not in the project {}. Give a path from that root, or call activate_project for another project",
            self.root().display()
        ))
    }

    /// The error for a path that does not exist, which suggests similar paths if there are any.
    fn missing(&self, typed: &str, path: &RelPath) -> Error {
        let suggestions = self.similar_paths(path);
        if suggestions.is_empty() {
            return Code::NotFound.error(format!(
                "{typed} does not exist. Paths start at {}; get_symbols_overview of \".\" shows the folders",
                self.root().display()
            ));
        }
        Code::NotFound.error(format!("{typed} does not exist. Try {}", listed(&suggestions, MAX_SUGGESTIONS)))
    }

    /// Returns the files of the same name in any folder, or else the one in the same folder that is spelled most alike.
    fn similar_paths(&self, path: &RelPath) -> Vec<RelPath> {
        let name = path.file_name();
        let namesakes = self.index.paths(&RelPath::root(), |other| other.file_name().eq_ignore_ascii_case(name));
        if !namesakes.is_empty() {
            return namesakes;
        }
        let folder = path.parent();
        let neighbours = self.index.paths(&folder, |other| other.parent() == folder);
        match likely_meant(name, neighbours.iter().map(RelPath::file_name)) {
            Some(meant) => vec![folder.child(meant)],
            None => Vec::new(),
        }
    }
}
