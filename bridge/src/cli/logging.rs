//! Logs go to standard error and to a bounded file. Standard output belongs to the protocol.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

/// At this size the log is renamed to `symbridge.old.log`, in place of the older one, and a new log is begun.
const MAX_FILE_BYTES: u64 = 2 << 20;
/// A longer line is cut.
const MAX_LINE_BYTES: usize = 16 << 10;

/// Starts logging. By default warnings go to standard error, and the file also gets calls and server starts.
/// `level`, such as `debug`, replaces both defaults.
pub(super) fn start(folder: &Path, level: Option<&str>) {
    let level = level.and_then(|level| level.parse::<LevelFilter>().ok());
    // A target is a prefix, so this takes in all of our crates and none of their dependencies.
    let our_events = |default| Targets::new().with_target("symbridge", level.unwrap_or(default));

    let file = BoundedFile { path: folder.join("symbridge.log"), file: None };
    let to_file = fmt::layer().with_target(false).log_internal_errors(false).with_writer(Mutex::new(file));
    let to_stderr = fmt::layer().with_target(false).without_time().log_internal_errors(false).with_writer(io::stderr);
    // This fails only if logging has been started already.
    let _ = tracing_subscriber::registry()
        .with(to_file.with_filter(our_events(LevelFilter::INFO)))
        .with(to_stderr.with_filter(our_events(LevelFilter::WARN)))
        .try_init();
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
}

/// The log file. Several processes append to it, so its size is asked of the file system before each write.
struct BoundedFile {
    path: PathBuf,
    file: Option<File>,
}

impl BoundedFile {
    /// The open file, or a fresh one if that is full.
    fn file_with_room(&mut self) -> io::Result<&mut File> {
        if let Some(file) = self.file.take()
            && file.metadata().is_ok_and(|metadata| metadata.len() < MAX_FILE_BYTES)
        {
            return Ok(self.file.insert(file));
        }
        if let Some(folder) = self.path.parent() {
            std::fs::create_dir_all(folder)?;
        }
        // Another process may have moved the full file aside already.
        if self.path.metadata().is_ok_and(|metadata| metadata.len() >= MAX_FILE_BYTES) {
            std::fs::rename(&self.path, self.path.with_extension("old.log"))?;
        }
        let file = OpenOptions::new().create(true).append(true).open(&self.path)?;
        Ok(self.file.insert(file))
    }
}

impl Write for BoundedFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let file = self.file_with_room()?;
        match line.get(..MAX_LINE_BYTES) {
            Some(start) => file.write_all(&[start, b"\n"].concat())?,
            None => file.write_all(line)?,
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_stays_bounded_and_keeps_its_end() {
        let folder = tempfile::tempdir().unwrap();
        let mut log = BoundedFile { path: folder.path().join("symbridge.log"), file: None };
        for _ in 0..1000 {
            log.write_all(&[b'x'; 100_000]).unwrap();
        }
        log.write_all(b"last").unwrap();
        let total: u64 = folder.path().read_dir().unwrap().map(|it| it.unwrap().metadata().unwrap().len()).sum();
        assert!(total < 2 * MAX_FILE_BYTES + 40_000, "{total}");
        assert!(std::fs::read(&log.path).unwrap().ends_with(b"last"));
    }
}
