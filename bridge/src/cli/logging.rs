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

/// At this size the file replaces the one before it, so the two together stay under twice this.
const MAX_FILE_BYTES: u64 = 2 << 20;

/// By default warnings go to standard error, and calls and server starts to the file too.
pub(super) fn start(folder: &Path, level: Option<&str>) {
    let level = level.and_then(|level| level.parse::<LevelFilter>().ok());
    let ours = |default| Targets::new().with_target("symbridge", level.unwrap_or(default));
    let file = BoundedFile { path: folder.join("symbridge.log"), file: None };
    let to_file = fmt::layer().with_target(false).log_internal_errors(false).with_writer(Mutex::new(file));
    let to_stderr = fmt::layer().with_target(false).without_time().log_internal_errors(false).with_writer(io::stderr);
    let layers = tracing_subscriber::registry().with(to_file.with_filter(ours(LevelFilter::INFO)));
    // Fails only if logging has been started already.
    let _ = layers.with(to_stderr.with_filter(ours(LevelFilter::WARN))).try_init();
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
}

/// Several processes append to one file, so its size is asked of the file system each time.
struct BoundedFile {
    path: PathBuf,
    file: Option<File>,
}

impl BoundedFile {
    fn open(&self) -> io::Result<File> {
        self.path.parent().map(std::fs::create_dir_all).transpose()?;
        if self.path.metadata().is_ok_and(|it| it.len() >= MAX_FILE_BYTES) {
            std::fs::rename(&self.path, self.path.with_extension("old.log"))?;
        }
        OpenOptions::new().create(true).append(true).open(&self.path)
    }
}

impl Write for BoundedFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        const MAX_LINE_BYTES: usize = 16 << 10;
        let has_room = |file: &File| file.metadata().is_ok_and(|it| it.len() < MAX_FILE_BYTES);
        let file = self.file.take().filter(has_room).map_or_else(|| self.open(), Ok)?;
        let cut = line.get(..MAX_LINE_BYTES).map(|start| [start, b"\n"].concat());
        self.file.insert(file).write_all(cut.as_deref().unwrap_or(line)).map(|()| line.len())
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
        (0..1000).for_each(|_| log.write_all(&[b'x'; 100_000]).unwrap());
        log.write_all(b"last").unwrap();
        let total: u64 = folder.path().read_dir().unwrap().map(|it| it.unwrap().metadata().unwrap().len()).sum();
        assert!(total < 2 * MAX_FILE_BYTES + 40_000, "{total}");
        assert!(std::fs::read(&log.path).unwrap().ends_with(b"last"));
    }
}
