use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use xxhash_rust::xxh3::xxh3_64;

/// What the file system says about a file's version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub(crate) size: u64,
    pub(crate) digest: u64,
    /// False if the file changed within a clock tick of being looked at: another write in the same
    /// tick would leave the stamp as it is.
    pub(crate) is_reliable: bool,
    /// Whether it has other names, through which it can be written without an event.
    pub(crate) is_linked: bool,
}

const FINE_TICK: Duration = Duration::from_millis(50);
/// FAT keeps times to two seconds.
const COARSE_TICK: Duration = Duration::from_millis(2100);

impl Stamp {
    /// `now` must have been read before `metadata`.
    pub(crate) fn of(metadata: &Metadata, now: SystemTime) -> Self {
        let since_epoch = |time: SystemTime| time.duration_since(UNIX_EPOCH).unwrap_or_default();
        let modified = metadata.modified().map(since_epoch).unwrap_or_default();
        let (changed, identity) = change_time_and_identity(metadata).unwrap_or((modified, 0));
        let fields = [metadata.len(), modified.as_nanos() as u64, changed.as_nanos() as u64, identity];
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
}

/// Tells a file or folder from another that has taken its place, where the system can.
pub fn identity(path: &std::path::Path) -> Option<u64> {
    let metadata = path.metadata().ok()?;
    let (_, inode) = change_time_and_identity(&metadata)?;
    // A file system gives a deleted folder's number to the next one that is made.
    let born = metadata.created().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    Some(inode ^ born.unwrap_or_default().as_nanos() as u64)
}

/// Unlike the modification time, the change time cannot be set back.
#[cfg(unix)]
fn change_time_and_identity(metadata: &Metadata) -> Option<(Duration, u64)> {
    use std::os::unix::fs::MetadataExt;
    Some((Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32), metadata.ino()))
}

#[cfg(not(unix))]
fn change_time_and_identity(_: &Metadata) -> Option<(Duration, u64)> {
    None
}
