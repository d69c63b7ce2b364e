//! Keeps compiled programs in the cache, in a folder each.
//!
//! Several processes use the cache at once without a lock. Each compiles in a folder of its own, and files reach their
//! place only by being renamed, so nobody sees half of one.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use tempfile::TempDir;

use super::compiler::{ASSEMBLY, RUNTIME_CONFIG};
use crate::disk;

const FILES: [&str; 2] = [RUNTIME_CONFIG, ASSEMBLY];
/// An empty file, whose time of change is when the program was last used.
const LAST_USE: &str = "last-use";
const KEPT_UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Whether `folder` holds every file of a program.
pub(super) fn is_whole(folder: &Path) -> bool {
    FILES.iter().all(|name| folder.join(name).metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0))
}

/// Makes a folder to compile in. If possible it lies among the `programs`, from where it can be renamed into place.
pub(super) fn scratch_folder(programs: &Path) -> io::Result<TempDir> {
    if fs::create_dir_all(programs).is_ok()
        && let Ok(scratch) = TempDir::with_prefix_in("compiling-", programs)
    {
        return Ok(scratch);
    }
    TempDir::with_prefix("symbridge-csharp-")
}

/// Makes `folder` hold the program that was compiled in `scratch`.
pub(super) fn publish(scratch: &Path, folder: &Path) -> io::Result<()> {
    // Otherwise a power cut could leave the new name with only part of the content.
    for name in FILES {
        fs::File::options().write(true).open(scratch.join(name))?.sync_all()?;
    }
    if fs::rename(scratch, folder).is_ok() {
        return Ok(());
    }
    if is_whole(folder) {
        // Another process was quicker.
        return Ok(());
    }
    mend(scratch, folder)
}

/// Copies the program in `scratch` over the damaged one in `folder`.
///
/// The folder is mended in place, since removing it could take away what another process has just mended and is about
/// to run. The files are copied, so that `scratch` stays usable if this fails.
fn mend(scratch: &Path, folder: &Path) -> io::Result<()> {
    for name in FILES {
        let mut copy = tempfile::NamedTempFile::new_in(folder)?;
        io::copy(&mut fs::File::open(scratch.join(name))?, &mut copy)?;
        copy.as_file().sync_all()?;
        copy.persist(folder.join(name))?;
    }
    Ok(())
}

/// Records that the program in `folder` is in use. This does nothing if `folder` is absent or cannot be written.
pub(super) fn mark_used(folder: &Path) {
    if let Ok(file) = fs::File::create(folder.join(LAST_USE)) {
        let _ = file.set_modified(std::time::SystemTime::now());
    }
}

/// Removes the programs of SDKs and releases that are no longer in use, and what killed compilers left behind.
pub(super) fn remove_unused(programs: &Path) {
    for entry in disk::entries(programs) {
        let folder = entry.path();
        // A folder that has never been run from counts from when it was written.
        let Some(last_use) = disk::modified(&folder.join(LAST_USE)).or_else(|| disk::modified(&folder)) else {
            continue;
        };
        if last_use.elapsed().is_ok_and(|unused| unused > KEPT_UNUSED) {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    fn compiled(programs: &Path, content: &str) -> TempDir {
        let scratch = scratch_folder(programs).unwrap();
        for name in FILES {
            fs::write(scratch.path().join(name), content).unwrap();
        }
        scratch
    }

    #[test]
    fn the_first_of_two_that_race_is_kept() {
        let programs = tempfile::tempdir().unwrap();
        let folder = programs.path().join("one");
        for content in ["first", "second"] {
            publish(compiled(programs.path(), content).path(), &folder).unwrap();
        }
        assert_eq!(fs::read_to_string(folder.join(ASSEMBLY)).unwrap(), "first");
        assert_eq!(programs.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_damaged_folder_is_mended() {
        let programs = tempfile::tempdir().unwrap();
        let folder = programs.path().join("one");
        publish(compiled(programs.path(), "first").path(), &folder).unwrap();
        fs::remove_file(folder.join(ASSEMBLY)).unwrap();
        assert!(!is_whole(&folder));

        publish(compiled(programs.path(), "second").path(), &folder).unwrap();
        assert_eq!(fs::read_to_string(folder.join(ASSEMBLY)).unwrap(), "second");
    }

    #[test]
    fn a_cache_that_cannot_be_written_leaves_the_program_where_it_was_compiled() {
        let not_a_folder = tempfile::NamedTempFile::new().unwrap();
        let programs = not_a_folder.path().join("programs");
        let scratch = compiled(&programs, "first");
        assert!(publish(scratch.path(), &programs.join("one")).is_err());
        assert!(is_whole(scratch.path()));
    }

    #[test]
    fn only_programs_that_went_unused_for_a_month_are_removed() {
        let programs = tempfile::tempdir().unwrap();
        let long_ago = SystemTime::now() - KEPT_UNUSED - Duration::from_secs(60);
        for name in ["unused", "used again"] {
            let folder = programs.path().join(name);
            fs::create_dir(&folder).unwrap();
            fs::File::create(folder.join(LAST_USE)).unwrap().set_modified(long_ago).unwrap();
        }
        mark_used(&programs.path().join("used again"));
        let being_compiled = compiled(programs.path(), "new");

        remove_unused(programs.path());
        assert!(!programs.path().join("unused").exists());
        assert!(programs.path().join("used again").exists());
        assert!(being_compiled.path().exists());
    }
}
