//! Tells the versions of a file apart by its metadata, without reading it.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use xxhash_rust::xxh3::xxh3_64;

/// What the file system says about a file's version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub(crate) size: u64,
    /// A hash of its size, its times and its inode number.
    pub(crate) digest: u64,
    /// Whether a later write is sure to change the digest. It is not if the file changed within a clock
    /// tick of being looked at, since another write in the same tick would leave its times as they are.
    pub(crate) is_reliable: bool,
    /// Whether it has other names, through which it can be written without an event.
    pub(crate) is_linked: bool,
}

/// A tick is the step in which a file system's clock advances. This is allowed for one that keeps fractions of seconds.
const FINE_TICK: Duration = Duration::from_millis(50);
/// The tick of any other file system. FAT keeps times to two seconds.
const COARSE_TICK: Duration = Duration::from_millis(2100);

impl Stamp {
    /// The stamp of a file with this `metadata`. `now` must have been read before `metadata` was.
    pub fn of(metadata: &Metadata, now: SystemTime) -> Self {
        let modified = metadata.modified().map(since_epoch).unwrap_or_default();
        let (changed, inode) = change_time_and_inode(metadata).unwrap_or((modified, 0));
        let fields = [metadata.len(), modified.as_nanos() as u64, changed.as_nanos() as u64, inode];
        // A time without a fraction of a second suggests a file system that keeps none.
        let tick = if changed.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        Self {
            size: metadata.len(),
            digest: xxh3_64(fields.map(u64::to_le_bytes).as_flattened()),
            is_reliable: since_epoch(now).abs_diff(changed) > tick,
            #[cfg(unix)]
            is_linked: std::os::unix::fs::MetadataExt::nlink(metadata) > 1,
            #[cfg(not(unix))]
            is_linked: false,
        }
    }

    /// A number that is the same for as long as the file's content is, unless the file has only just been written.
    pub fn reliable_digest(self) -> Option<u64> {
        if self.is_reliable { Some(self.digest) } else { None }
    }

    /// As [`Self::reliable_digest`], for a file with this `metadata`. It is also `None` if the file has changed after `moment`.
    pub fn digest_since(metadata: &Metadata, moment: SystemTime) -> Option<u64> {
        if Self::last_change(metadata) < moment { Self::of(metadata, moment).reliable_digest() } else { None }
    }

    /// When the file with this `metadata` was last written, or put in its place.
    pub fn last_change(metadata: &Metadata) -> SystemTime {
        let modified = metadata.modified().map(since_epoch).unwrap_or_default();
        UNIX_EPOCH + change_time_and_inode(metadata).map_or(modified, |(changed, _)| changed)
    }

    /// Whether a file that has the stamp `later` now is sure to hold what it did when it had this one.
    pub fn proves_unchanged(self, later: Stamp) -> bool {
        self.is_reliable && self.digest == later.digest
    }
}

/// A number that tells a file or folder from another that has taken its place, where the system has one.
pub fn identity(path: &Path) -> Option<u64> {
    let metadata = path.metadata().ok()?;
    let (_, inode) = change_time_and_inode(&metadata)?;
    // The inode number is not enough, since a file system gives a deleted folder's number to the next one that is made.
    let created = metadata.created().map(since_epoch).unwrap_or_default();
    Some(inode ^ created.as_nanos() as u64)
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

/// The file's change time (`ctime`) and inode number. Unlike the modification time, the change time cannot be set back.
#[cfg(unix)]
fn change_time_and_inode(metadata: &Metadata) -> Option<(Duration, u64)> {
    use std::os::unix::fs::MetadataExt;
    Some((Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32), metadata.ino()))
}

#[cfg(not(unix))]
fn change_time_and_inode(_: &Metadata) -> Option<(Duration, u64)> {
    None
}
