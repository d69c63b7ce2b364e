//! This module carries over what a file has besides its bytes: its owner, permissions, access list, extended
//! attributes and other names.
//!
//! A new file that is renamed over an old one has none of these. So it is given them first, and where
//! that cannot be done the old file is overwritten in place.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// What a file takes along when it is moved or brought back. It is empty on Windows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Access {
    pub mode: Option<u32>,
    /// The extended attributes. Linux keeps a file's access list among them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    attributes: BTreeMap<String, Vec<u8>>,
}

/// Whether a new file can be renamed over `file` with nothing lost. It cannot if `file` has other hard links, which
/// would keep the old content.
pub fn is_replaceable(file: &Path) -> bool {
    // Only Linux keeps an access list in an extended attribute. Elsewhere it could not be copied to the new file, so
    // there no file counts as replaceable.
    cfg!(target_os = "linux") && shared_identity(file).is_none()
}

/// Makes a file at `path` that only we can open until it has been given its access.
pub fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

#[cfg(unix)]
pub use unix::{copy_access, shared_identity};

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    use xattr::FileExt;

    use super::*;

    const ACCESS_LIST: &str = "system.posix_acl_access";
    /// These attributes vouch for the old bytes, and the kernel renews or drops them with any write. They are
    /// not copied.
    const TIED_TO_CONTENT: [&str; 3] = ["security.capability", "security.evm", "security.ima"];

    impl Access {
        /// Reads the mode and the extended attributes of `file`, as far as they can be read.
        pub fn of(file: &Path) -> Self {
            let mut attributes = BTreeMap::new();
            // Listing fails on the many file systems that have no extended attributes, which counts as an empty list.
            for name in xattr::list(file).into_iter().flatten() {
                let Some(name) = name.to_str() else { continue };
                if !TIED_TO_CONTENT.contains(&name)
                    && let Ok(Some(value)) = xattr::get(file, name)
                {
                    attributes.insert(name.to_owned(), value);
                }
            }
            Self { mode: file.metadata().ok().map(|metadata| metadata.mode()), attributes }
        }

        /// Gives this access to a moved file. An attribute that cannot be set is left out, unless it is the access
        /// list, which decides who may open the file.
        pub fn give_to(&self, file: &File) -> io::Result<()> {
            self.give(file, |name| name == ACCESS_LIST)
        }

        /// Sets the attributes and the mode of `file`. Failing to set an attribute is an error only if it `is_needed`.
        fn give(&self, file: &File, is_needed: impl Fn(&str) -> bool) -> io::Result<()> {
            // Without a mode, the old file could not be looked at, so there is no access to pass on.
            let Some(mode) = self.mode else { return Ok(()) };
            let present = |name: &str| file.get_xattr(name).ok().flatten();
            // A new file inherits its folder's default access list, which must go if the old file had no list.
            if !self.attributes.contains_key(ACCESS_LIST) && present(ACCESS_LIST).is_some() {
                file.remove_xattr(ACCESS_LIST)?;
            }
            for (name, value) in &self.attributes {
                if present(name).as_ref() != Some(value)
                    && let Err(error) = file.set_xattr(name, value)
                    && is_needed(name)
                {
                    return Err(error);
                }
            }
            file.set_permissions(PermissionsExt::from_mode(mode))
        }
    }

    /// Gives `stand_in` the owner and all the access of `original`, or fails.
    ///
    /// It fails, for example, if `original` is another user's, since only root can change a file's owner.
    pub fn copy_access(original: &Path, stand_in: &File) -> io::Result<()> {
        let old = original.metadata()?;
        let new = stand_in.metadata()?;
        if old.uid() != new.uid() || old.gid() != new.gid() {
            fchown(stand_in, Some(old.uid()), Some(old.gid()))?;
        }
        Access::of(original).give(stand_in, |_| true)
    }

    /// Returns the device and inode of a file that has several hard links, by which its other names can be told.
    pub fn shared_identity(file: &Path) -> Option<(u64, u64)> {
        let metadata = file.metadata().ok()?;
        if metadata.nlink() > 1 { Some((metadata.dev(), metadata.ino())) } else { None }
    }
}

#[cfg(not(unix))]
impl Access {
    pub fn of(_: &Path) -> Self {
        Self::default()
    }

    pub fn give_to(&self, _: &File) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(not(unix))]
pub fn copy_access(_: &Path, _: &File) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(not(unix))]
pub fn shared_identity(_: &Path) -> Option<(u64, u64)> {
    None
}
