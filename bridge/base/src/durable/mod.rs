//! This module writes files so that a crash leaves the old content or the new, never a part.
//!
//! The new content goes into a temporary file beside the old one, which is then renamed over it. Only a file that
//! cannot be replaced unnoticed is overwritten in place; see [`access`].

pub mod access;

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use symbridge_cache::text::{Encoding, ReadError, Replacement, Saved, Source, Span};
use tempfile::NamedTempFile;

use crate::error::{Code, Error};

const OWNER_ONLY: u32 = 0o600;
/// The mode of any new file, from which the user's umask takes away.
const USUAL_MODE: u32 = 0o666;

/// Creates or replaces a file of symbridge's own, which only this user may read.
pub fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    rename_over(temporary_beside(file, OWNER_ONLY)?, file, content)
}

/// Creates or replaces a file that the user keeps.
///
/// It keeps its links and [its access](access), and a read-only file is refused.
pub fn replace_target(file: &Path, content: &[u8]) -> io::Result<()> {
    // Symbolic links are followed, so that the link stays and its target changes. A new file has nothing to follow.
    let Ok(file) = dunce::canonicalize(file) else {
        return rename_over(temporary_beside(file, USUAL_MODE)?, file, content);
    };
    if file.metadata()?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    if access::is_replaceable(&file) {
        let temporary = temporary_beside(&file, OWNER_ONLY)?;
        if access::copy_access(&file, temporary.as_file()).is_ok() {
            return rename_over(temporary, &file, content);
        }
    }

    // A new file would lose links or access, so the file itself is overwritten.
    let old_content = std::fs::read(&file)?;
    let result = overwrite(&file, content, SystemTime::now());
    if result.is_err() {
        // The first error is the one to report, whether or not the old content can be put back.
        let _ = overwrite(&file, &old_content, SystemTime::now());
    }
    result
}

/// Writes into the file itself, and gives it the time `modified`.
pub fn overwrite(file: &Path, content: &[u8], modified: SystemTime) -> io::Result<()> {
    retry_while_busy(|| {
        let mut output = File::options().write(true).open(file)?;
        output.write_all(content)?;
        // The file is cut to length last. If the disk is full, the old content then still has room to be put back.
        output.set_len(content.len() as u64)?;
        // Only a file's owner may set its time, and failing to is no reason to fail the write.
        let _ = output.set_modified(modified);
        sync(&output)
    })
}

/// Passes a file's text to `change`, and returns the bytes of the result in the file's own encoding.
///
/// It returns `None` if the text stays the same. A missing file counts as empty. Nothing is written.
pub fn rewritten(file: &Path, change: impl FnOnce(&str) -> Result<String, String>) -> Result<Option<Vec<u8>>, String> {
    let bytes = match Source::read_file(file) {
        Ok(bytes) => bytes,
        Err(ReadError::Io(error)) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        Err(error) => return Err(error.to_string()),
    };
    // A file's name matters only for the `coding` comment of Python and Ruby sources, so none is given.
    let saved = Saved::decode("", bytes.into(), Encoding::default()).map_err(|error| error.to_string())?;
    let old_text = saved.source.text();
    let new_text = change(old_text)?;
    let whole = Replacement::new(Span::new(0, old_text.len()), &new_text);
    let edited = saved.edited(vec![whole]).map_err(|error| error.to_string())?;
    Ok(if new_text == old_text { None } else { Some(edited.bytes().to_vec()) })
}

/// Waits until what has been written to `file` is on the disk.
pub fn sync(file: &File) -> io::Result<()> {
    // On macOS `sync_all` asks the drive itself to flush, which SMB and FUSE mounts refuse.
    #[cfg(target_os = "macos")]
    return file.sync_all().or_else(|_| Ok(rustix::fs::fsync(file)?));
    #[cfg(not(target_os = "macos"))]
    file.sync_all()
}

/// Makes a rename in `folder` outlast a power cut, where the system can.
pub fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// Runs `operation`, and tries again for about a second while Windows says that the file is in use.
///
/// There, a virus scanner, an indexer or a compiler that has a file open stops its renaming for a moment.
pub fn retry_while_busy(mut operation: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    // The waits are 10, 20, ... 640 ms.
    for doublings in 0..7 {
        match operation() {
            Err(error) if is_in_use(&error) => std::thread::sleep(Duration::from_millis(10 << doublings)),
            result => return result,
        }
    }
    operation()
}

/// The error for a file that could not be written.
pub fn unwritable(file: &Path, error: &io::Error) -> Error {
    Code::Unavailable.error(format!("{} cannot be written: {error}. Put that right and try again", file.display()))
}

/// Opens an empty file to take a lock on, and makes it and its folder if need be.
pub fn lock_file(file: &Path) -> io::Result<File> {
    std::fs::create_dir_all(file.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
    File::options().write(true).create(true).truncate(false).open(file)
}

/// Takes a lock that other processes see too. It is held until the result is dropped. Blocks.
pub fn wait_for_lock(file: &Path) -> Result<File, Error> {
    let lock = lock_file(file).map_err(|error| unwritable(file, &error))?;
    lock.lock().map_err(|error| unwritable(file, &error))?;
    Ok(lock)
}

/// Returns this many random bytes in hexadecimal. They are fit for a secret.
pub fn random_name(bytes: usize) -> io::Result<String> {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(random.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Makes a folder that only this user may open, as one that holds copies of the user's source code must be.
pub fn private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Makes a temporary file in the folder of `file`, since a rename cannot cross file systems.
fn temporary_beside(file: &Path, #[cfg_attr(not(unix), expect(unused))] mode: u32) -> io::Result<NamedTempFile> {
    let folder = file.parent().ok_or(io::ErrorKind::InvalidInput)?;
    std::fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    builder.prefix(".symbridge-").suffix(".tmp").tempfile_in(folder)
}

/// Writes `content` to `temporary`, and puts that in the place of `file`.
fn rename_over(mut temporary: NamedTempFile, file: &Path, content: &[u8]) -> io::Result<()> {
    temporary.write_all(content)?;
    sync(temporary.as_file())?;
    // `keep` stops the file from being deleted on drop, and clears Windows' "temporary" attribute from it.
    let (_, written) = temporary.keep()?;
    if let Err(error) = retry_while_busy(|| std::fs::rename(&written, file)) {
        let _ = std::fs::remove_file(&written);
        return Err(error);
    }
    sync_folder(file.parent().unwrap_or(file));
    Ok(())
}

fn is_in_use(error: &io::Error) -> bool {
    /// Windows' codes for access denied, sharing violation and lock violation.
    const IN_USE: [i32; 3] = [5, 32, 33];
    cfg!(windows) && error.raw_os_error().is_some_and(|code| IN_USE.contains(&code))
}
