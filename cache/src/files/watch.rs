//! Collects the system's file events, so that a call can ask for them at the moment it begins.
//!
//! The kernel queues an inotify event before the system call that caused it returns, so draining
//! the queue sees every finished change. A watcher thread, and the event services of other
//! systems, deliver some time later; there, stamps are compared instead.

use std::collections::BTreeSet;

use crate::text::RelPath;

/// What has happened since the watcher was last asked.
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub(super) enum Events {
    /// Only these entries can have changed.
    At(BTreeSet<RelPath>),
    /// The queue overflowed, so anything can have changed. Later events will be complete again.
    Lost,
    /// Not every folder can be watched, for the given reason.
    Unavailable(&'static str),
}

pub(super) use platform::Watcher;

#[cfg(target_os = "linux")]
mod platform {
    use std::io::ErrorKind;
    use std::path::Path;

    use inotify::{EventMask, Inotify, WatchMask};
    use parking_lot::Mutex;
    use rustc_hash::FxHashMap;

    use super::{BTreeSet, Events, RelPath};

    /// The `statfs` numbers of file systems that another machine can write to, which raises no event here: NFS, SMB,
    /// CIFS, SMB2, 9p, FUSE and virtiofs, VirtualBox, Ceph and AFS.
    const SHARED_FILE_SYSTEMS: [u32; 9] =
        [0x6969, 0x517B, 0xFF53_4D42, 0xFE53_4D42, 0x0102_1997, 0x6573_5546, 0x786F_4256, 0x00C3_6400, 0x5346_414F];

    pub(in crate::files) struct Watcher {
        inotify: Inotify,
        /// The folder of each watch number. A moved folder keeps its number, and is entered again under its new name.
        folders: Mutex<FxHashMap<i32, RelPath>>,
        /// Whether the system has refused a watch.
        is_exhausted: Mutex<bool>,
    }

    impl Watcher {
        /// A watcher with no watches yet, or the reason why events cannot be relied on.
        pub(in crate::files) fn new(root: &Path) -> Result<Self, &'static str> {
            if rustix::fs::statfs(root).is_ok_and(|system| SHARED_FILE_SYSTEMS.contains(&(system.f_type as u32))) {
                return Err("the project is on a shared file system");
            }
            let inotify = Inotify::init().map_err(|_| "fs.inotify.max_user_instances is used up")?;
            Ok(Self { inotify, folders: Mutex::default(), is_exhausted: Mutex::default() })
        }

        /// Watches the entries of one folder, but not the folders below it.
        pub(in crate::files) fn watch(&self, folder: &RelPath, absolute: &Path) {
            let entries = WatchMask::CREATE | WatchMask::DELETE | WatchMask::MOVE;
            let contents = WatchMask::MODIFY | WatchMask::CLOSE_WRITE | WatchMask::ATTRIB;
            // `DELETE_SELF` reports the deletion of the folder itself. `ONLYDIR` refuses the watch if a file has taken
            // the folder's place, and `EXCL_UNLINK` leaves out writes to files that are deleted but still open.
            let mask = entries | contents | WatchMask::DELETE_SELF | WatchMask::ONLYDIR | WatchMask::EXCL_UNLINK;
            match self.inotify.watches().add(absolute, mask) {
                Ok(watch) => {
                    self.folders.lock().insert(watch.get_watch_descriptor_id(), folder.clone());
                }
                // Such a folder cannot be listed either, and its parent reports when that changes.
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied
                    ) => {}
                Err(_) => *self.is_exhausted.lock() = true,
            }
        }

        /// Takes all queued events, without waiting for more.
        pub(in crate::files) fn drain(&mut self) -> Events {
            // A folder without a watch can change unnoticed, so the events of the others are not enough.
            if *self.is_exhausted.get_mut() {
                return Events::Unavailable("fs.inotify.max_user_watches is used up");
            }
            let folders = self.folders.get_mut();
            let mut touched = BTreeSet::new();
            let mut has_overflowed = false;
            let mut buffer = [0; 16 << 10];
            loop {
                let events = match self.inotify.read_events(&mut buffer) {
                    Ok(events) => events,
                    Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                    Err(_) => return Events::Lost,
                };
                for event in events {
                    let number = event.wd.get_watch_descriptor_id();
                    has_overflowed |= event.mask.contains(EventMask::Q_OVERFLOW);
                    if let Some(folder) = folders.get(&number) {
                        // An event without a usable name is taken to be about the whole folder.
                        match event.name.and_then(|name| name.to_str()) {
                            Some(name) => touched.insert(folder.child(name)),
                            None => touched.insert(folder.clone()),
                        };
                    }
                    // The kernel has dropped the watch, as it does when a folder is deleted.
                    if event.mask.contains(EventMask::IGNORED) {
                        folders.remove(&number);
                    }
                }
            }
            if has_overflowed { Events::Lost } else { Events::At(touched) }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::path::Path;

    use super::{Events, RelPath};

    /// On this system no watcher can be made.
    pub(in crate::files) enum Watcher {}

    impl Watcher {
        pub(in crate::files) fn new(_: &Path) -> Result<Self, &'static str> {
            Err("this system's file events arrive late")
        }

        pub(in crate::files) fn watch(&self, _: &RelPath, _: &Path) {}

        pub(in crate::files) fn drain(&mut self) -> Events {
            match *self {}
        }
    }
}
