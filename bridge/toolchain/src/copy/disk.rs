//! This module has the file operations that build a copy. None of them writes through a link at the last part of
//! its path.

use std::io::ErrorKind;
use std::path::Path;
use std::{fs, io};

use symbridge_cache::text::ContentHash;

/// Makes `folder` a real folder, in place of whatever else is there.
pub(super) fn make_folder(folder: &Path) -> io::Result<()> {
    if fs::symlink_metadata(folder).is_ok_and(|metadata| metadata.is_dir()) {
        return Ok(());
    }
    remove(folder)?;
    fs::create_dir_all(folder)
}

/// Makes `folder` safe to write in. If it is a link, it becomes a real folder with a link to each of its entries.
pub(super) fn open_up(folder: &Path) -> io::Result<()> {
    let target = fs::read_link(folder);
    make_folder(folder)?;
    if let Ok(target) = target {
        for entry in target.read_dir().into_iter().flatten().flatten() {
            make_link(&folder.join(entry.file_name()), &entry.path())?;
        }
    }
    Ok(())
}

/// Removes the entries of `folder` whose names `keep` does not accept. It must have been through [`make_folder`], which
/// makes sure that it is no link to the user's own files.
pub(super) fn remove_all_but(folder: &Path, keep: impl Fn(&str) -> bool) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        if !entry.file_name().to_str().is_some_and(&keep) {
            remove(&entry.path())?;
        }
    }
    Ok(())
}

/// Removes a file, a link or a whole folder. It is no error if there is none.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(metadata) if !metadata.is_dir() && !metadata.is_symlink() => fs::remove_file(path),
        // Given a link, this removes the link and not what it leads to.
        Ok(_) => fs::remove_dir_all(path),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}

/// Makes `copy` equal to `original`, and returns their hash. If `original` cannot be read, there is no copy either.
pub(super) fn copy_file(original: &Path, copy: &Path) -> io::Result<Option<ContentHash>> {
    let (Ok(content), Ok(metadata)) = (fs::read(original), original.metadata()) else {
        remove(copy)?;
        return Ok(None);
    };
    write_file(copy, &content)?;
    // A build may run a script of the project. Elsewhere, permissions only say whether a file is read-only.
    if cfg!(unix) && copy.metadata()?.permissions() != metadata.permissions() {
        fs::set_permissions(copy, metadata.permissions())?;
    }
    Ok(Some(ContentHash::of(&content)))
}

/// Makes `file` a real file that holds `content`. One that does already keeps its modification time.
pub(super) fn write_file(file: &Path, content: &[u8]) -> io::Result<()> {
    let is_real_file = fs::symlink_metadata(file).is_ok_and(|metadata| metadata.is_file());
    if is_real_file && fs::read(file).is_ok_and(|old| old == content) {
        return Ok(());
    }
    remove(file)?;
    fs::write(file, content)
}

/// Makes `link` a link to the absolute path `target`, in place of whatever else is there.
pub(super) fn make_link(link: &Path, target: &Path) -> io::Result<()> {
    if fs::read_link(link).is_ok_and(|old| old == target) {
        return Ok(());
    }
    remove(link)?;
    symlink(target, link)
}

#[cfg(unix)]
use std::os::unix::fs::symlink;

#[cfg(windows)]
fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};

    // A target in the copy may not have been made yet. It is then nearly always a package's folder.
    if target.is_file() { symlink_file(target, link) } else { symlink_dir(target, link) }
}
