//! A project's kept changes, in the user's state folder. `docs/editing.md` describes the files.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use symbridge_cache::text::{ContentHash, RelPath};

use super::change::{About, Change, Content, Direction, FileChange};
use super::diff;
use crate::durable;
use crate::error::{Code, Error, Result};

const FORMAT_VERSION: u32 = 1;
const ID_LENGTH: usize = 8;
const MAX_CHANGES: usize = 200;
const MAX_BYTES: u64 = 256 << 20;
const PENDING: &str = "pending.json";

pub(crate) struct History {
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    #[serde(flatten)]
    about: About,
    files: Vec<Entry>,
}

/// The lengths of a file's contents, which follow the header in this order.
#[derive(Serialize, Deserialize)]
struct Entry {
    path: String,
    before: Option<usize>,
    after: Option<usize>,
    mode: Option<u32>,
}

/// A write that has begun and not ended.
#[derive(Serialize, Deserialize)]
pub(super) struct Pending {
    version: u32,
    pub(super) id: String,
    pub(super) direction: Direction,
}

impl History {
    pub(crate) fn new(project_state: &Path) -> Self {
        Self { folder: project_state.join("changes") }
    }

    /// Gives `change` its id and saves it. The write lock must be held.
    pub(super) fn keep(&self, change: &mut Change) -> Result<()> {
        let seed = format!("{:?} {} {}", SystemTime::now(), std::process::id(), change.about.title);
        change.id = ContentHash::of(seed.as_bytes()).short()[..ID_LENGTH].to_owned();
        let length = |content: &Content| content.as_ref().map(|bytes| bytes.len());
        let entry = |it: &FileChange| Entry {
            path: it.path.to_string(),
            before: length(&it.before),
            after: length(&it.after),
            mode: it.mode,
        };
        let header = Header {
            version: FORMAT_VERSION,
            about: change.about.clone(),
            files: change.files.iter().map(entry).collect(),
        };
        let save = || {
            let mut record = serde_json::to_vec(&header)?;
            record.push(b'\n');
            let contents = change.files.iter().flat_map(|file| [&file.before, &file.after]).flatten();
            contents.for_each(|bytes| record.extend_from_slice(bytes));
            self.prune();
            durable::private_folder(&self.folder)?;
            durable::replace(&self.record(&change.id), &record)
        };
        save().map_err(|error| self.unwritable(&error))
    }

    pub(crate) fn load(&self, id: &str) -> Result<Change> {
        let is_id = id.len() == ID_LENGTH && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let read = if is_id { fs::read(self.record(id)) } else { Err(ErrorKind::NotFound.into()) };
        let record = match read {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let problem = format!("there is no change {id:?} in this project; the last {MAX_CHANGES} are kept");
                return Err(Code::NotFound.error(format!("{problem}. Give an id as an answer printed it")));
            }
            read => read.ok(),
        };
        record.and_then(|record| read_record(id, &record)).ok_or_else(|| {
            let file = self.record(id);
            Code::Unavailable
                .error(format!("{} is damaged or from a newer symbridge. Make the edit anew", file.display()))
        })
    }

    /// The ids, newest first.
    pub(crate) fn recent(&self) -> Vec<String> {
        self.records().into_iter().map(|(id, _)| id).collect()
    }

    /// Saves the exact patch of `change`, for when an answer cannot hold it.
    pub(crate) fn save_patch(&self, change: &Change, direction: Direction) -> io::Result<PathBuf> {
        let patch = |it: &FileChange| diff::patch(it.path.as_str(), it.before.as_deref(), it.after.as_deref(), it.mode);
        let file = self.patch_file(&change.id, direction);
        fs::write(&file, change.files.iter().flat_map(patch).collect::<Vec<u8>>()).map(|()| file)
    }

    pub(super) fn begin(&self, id: &str, direction: Direction) -> io::Result<()> {
        let pending = Pending { version: FORMAT_VERSION, id: id.to_owned(), direction };
        durable::replace(&self.folder.join(PENDING), &serde_json::to_vec(&pending)?)
    }

    pub(super) fn end(&self) {
        // If it stays, the next recovery finds the write whole and tries again.
        let _ = fs::remove_file(self.folder.join(PENDING));
    }

    pub(super) fn has_pending(&self) -> bool {
        self.folder.join(PENDING).exists()
    }

    pub(super) fn pending(&self) -> Result<Pending> {
        let file = self.folder.join(PENDING);
        let pending = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice::<Pending>(&bytes).ok());
        pending
            .filter(|it| it.version <= FORMAT_VERSION)
            .ok_or_else(|| Code::Unavailable.error(format!("{} is damaged or from a newer symbridge", file.display())))
    }

    pub(super) fn pending_file(&self) -> PathBuf {
        self.folder.join(PENDING)
    }

    pub(super) fn lock_file(&self) -> io::Result<File> {
        durable::private_folder(&self.folder)?;
        File::options().create(true).append(true).open(self.folder.join("lock"))
    }

    pub(super) fn unwritable(&self, error: &io::Error) -> Error {
        Code::Unavailable.error(format!(
            "the undo journal in {} cannot be written: {error}. Nothing was changed. Make room, or set SYMBRIDGE_HOME to another folder",
            self.folder.display()
        ))
    }

    fn record(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.change"))
    }

    fn patch_file(&self, id: &str, direction: Direction) -> PathBuf {
        self.folder.join(format!("{id}{}.patch", if direction == Direction::Undo { "-undo" } else { "" }))
    }

    /// Each id with its size, newest first.
    fn records(&self) -> Vec<(String, u64)> {
        let describe = |entry: fs::DirEntry| {
            let (id, metadata) =
                (entry.file_name().to_str()?.strip_suffix(".change")?.to_owned(), entry.metadata().ok()?);
            Some((metadata.modified().ok()?, id, metadata.len()))
        };
        let mut records: Vec<_> = self.folder.read_dir().into_iter().flatten().flatten().filter_map(describe).collect();
        records.sort_unstable();
        records.into_iter().rev().map(|(_, id, size)| (id, size)).collect()
    }

    /// Makes room for one more.
    fn prune(&self) {
        let mut total = 0;
        for (newer, (id, size)) in self.records().into_iter().enumerate() {
            total += size;
            if newer + 1 >= MAX_CHANGES || total > MAX_BYTES && newer > 0 {
                let patches = [Direction::Apply, Direction::Undo].map(|direction| self.patch_file(&id, direction));
                patches.into_iter().chain([self.record(&id)]).for_each(|file| drop(fs::remove_file(file)));
            }
        }
    }
}

fn read_record(id: &str, record: &[u8]) -> Option<Change> {
    let (header, mut rest) = record.split_at(record.iter().position(|&byte| byte == b'\n')? + 1);
    let header = serde_json::from_slice::<Header>(header).ok().filter(|it| it.version <= FORMAT_VERSION)?;
    let mut take = |length: Option<usize>| match length {
        Some(length) => rest.split_off(..length).map(|bytes| Some(bytes.into())),
        None => Some(None),
    };
    let file = |it: &Entry| {
        let path = it.path.split('/').fold(RelPath::root(), |folder, name| folder.child(name));
        Some(FileChange { path, before: take(it.before)?, after: take(it.after)?, mode: it.mode })
    };
    let files = header.files.iter().map(file).collect::<Option<_>>()?;
    rest.is_empty().then(|| Change { id: id.to_owned(), files, about: header.about })
}
