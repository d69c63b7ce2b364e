//! Writing files so that a crash leaves the old content or the new, never a part.

pub mod access;

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use symbridge_cache::text::{Encoding, ReadError, Replacement, Saved, Source, Span};
use tempfile::NamedTempFile;

use crate::error::{Code, Error};

/// For a file of symbridge's own, which is for this user alone.
pub fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    rename_over(draft_beside(file, 0o600)?, file, content)
}

/// For a file that the user keeps. It keeps its links and [its access](access), and a read-only one stays as it is.
pub fn replace_target(file: &Path, content: &[u8]) -> io::Result<()> {
    let Ok(file) = dunce::canonicalize(file) else { return rename_over(draft_beside(file, 0o666)?, file, content) };
    if file.metadata()?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    if access::is_replaceable(&file) {
        let draft = draft_beside(&file, 0o600)?;
        if access::copy_access(&file, draft.as_file()).is_ok() {
            return rename_over(draft, &file, content);
        }
    }
    let old = std::fs::read(&file)?;
    overwrite(&file, content, SystemTime::now()).inspect_err(|_| drop(overwrite(&file, &old, SystemTime::now())))
}

fn draft_beside(file: &Path, #[cfg_attr(not(unix), expect(unused))] mode: u32) -> io::Result<NamedTempFile> {
    let folder = file.parent().ok_or(io::ErrorKind::InvalidInput)?;
    std::fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    builder.prefix(".symbridge-").suffix(".tmp").tempfile_in(folder)
}

fn rename_over(mut draft: NamedTempFile, file: &Path, content: &[u8]) -> io::Result<()> {
    draft.write_all(content)?;
    sync(draft.as_file())?;
    // This also takes off the mark that Windows puts on a temporary file.
    let (_, draft) = draft.keep()?;
    retry_while_busy(|| std::fs::rename(&draft, file)).inspect_err(|_| drop(std::fs::remove_file(&draft)))?;
    sync_folder(file.parent().unwrap_or(file));
    Ok(())
}

/// Writes into the file itself. It is cut to length last, so that the room for its old content is never given up early.
pub fn overwrite(file: &Path, content: &[u8], modified: SystemTime) -> io::Result<()> {
    retry_while_busy(|| {
        let mut output = File::options().write(true).open(file)?;
        output.write_all(content)?;
        output.set_len(content.len() as u64)?;
        // Only a file's owner may choose its time.
        let _ = output.set_modified(modified);
        sync(&output)
    })
}

pub fn sync(file: &File) -> io::Result<()> {
    // On macOS `sync_all` asks the drive itself to flush, which SMB and FUSE mounts refuse.
    #[cfg(target_os = "macos")]
    return file.sync_all().or_else(|_| Ok(rustix::fs::fsync(file)?));
    #[cfg(not(target_os = "macos"))]
    file.sync_all()
}

/// The file's new bytes, in its own encoding, or `None` if `merge` changes nothing.
pub fn rewritten(file: &Path, merge: impl FnOnce(&str) -> Result<String, String>) -> Result<Option<Vec<u8>>, String> {
    let saved = match Source::read_file(file) {
        Err(ReadError::Io(error)) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read,
    };
    let saved = saved.and_then(|bytes| Saved::decode("", bytes.into(), Encoding::default()));
    let saved = saved.map_err(|it| it.to_string())?;
    let old = saved.source.text();
    let new = merge(old)?;
    let edited = saved.edited(vec![Replacement::new(Span::new(0, old.len()), &new)]).map_err(|it| it.to_string())?;
    Ok((new != old).then(|| edited.bytes().to_vec()))
}

/// On Windows a virus scanner, an indexer or a compiler that has a file open stops its renaming for a moment.
pub fn retry_while_busy(mut operation: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    /// Access denied, sharing violation and lock violation.
    const IN_USE: [i32; 3] = [5, 32, 33];
    let is_in_use = |error: &io::Error| cfg!(windows) && error.raw_os_error().is_some_and(|it| IN_USE.contains(&it));
    for doublings in 0..7 {
        match operation() {
            Err(error) if is_in_use(&error) => std::thread::sleep(std::time::Duration::from_millis(10 << doublings)),
            result => return result,
        }
    }
    operation()
}

pub fn unwritable(file: &Path, error: &io::Error) -> Error {
    Code::Unavailable.error(format!("{} cannot be written: {error}. Put that right and try again", file.display()))
}

/// An empty file to take a lock on.
pub fn lock_file(file: &Path) -> io::Result<File> {
    std::fs::create_dir_all(file.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
    File::options().write(true).create(true).truncate(false).open(file)
}

/// Held until the file is dropped. Blocks.
pub fn wait_for_lock(file: &Path) -> Result<File, Error> {
    lock_file(file).and_then(|lock| lock.lock().map(|()| lock)).map_err(|error| unwritable(file, &error))
}

/// In hexadecimal, and fit for a secret.
pub fn random_name(bytes: usize) -> io::Result<String> {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(random.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Makes a rename in `folder` outlast a power cut, where the system can.
pub fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// For what holds the user's source code.
pub fn private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
