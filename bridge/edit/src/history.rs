//! A project's kept changes, in the user's state folder. `docs/editing.md` describes the files.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use symbridge_base::durable::access::Access;
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::{diff, durable};
use symbridge_cache::text::{ContentHash, RelPath};
use symbridge_verify::{Level, Rename};
use symbridge_workspace::Workspace;

use crate::change::{Change, Content, Direction, FileChange};
use crate::remarks::{Note, Objection, Wording};

/// Version 1 lacks a file's `attributes`, and `began` in the pending write.
const FORMAT_VERSION: u32 = 2;
const ID_LENGTH: usize = 8;
const MAX_CHANGES: usize = 200;
const MAX_BYTES: u64 = 256 << 20;
const PENDING: &str = "pending.json";
const NOTICE: &str = "notice.txt";

pub struct History {
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    #[serde(flatten)]
    about: About,
    files: Vec<Entry>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct About {
    title: String,
    verify: Level,
    objections: Vec<String>,
    notes: Vec<String>,
    renamed: Option<(String, String)>,
    new_folders: Vec<String>,
}

/// The lengths of a file's contents, which follow the header in this order.
#[derive(Serialize, Deserialize)]
struct Entry {
    path: String,
    before: Option<usize>,
    after: Option<usize>,
    #[serde(flatten)]
    access: Access,
}

/// A write that has begun and not ended.
#[derive(Serialize, Deserialize)]
pub(crate) struct Pending {
    version: u32,
    pub(crate) id: String,
    pub(crate) direction: Direction,
    /// Each file that the write puts in place gets this as its time.
    pub(crate) began: Option<SystemTime>,
}

impl History {
    pub fn new(project_state: &Path) -> Self {
        Self { folder: project_state.join("changes") }
    }

    pub fn of(workspace: &Workspace) -> Self {
        Self::new(&workspace.state_folder)
    }

    /// Gives `change` its id and saves it. The write lock must be held.
    pub(crate) fn keep(&self, change: &mut Change, wording: Wording) -> Result<()> {
        let seed = format!("{:?} {} {}", SystemTime::now(), std::process::id(), change.title);
        change.id = ContentHash::of(seed.as_bytes()).short()[..ID_LENGTH].to_owned();
        let length = |content: &Content| content.as_ref().map(|bytes| bytes.len());
        let entry = |it: &FileChange| Entry {
            path: it.path.to_string(),
            before: length(&it.before),
            after: length(&it.after),
            access: it.access.clone(),
        };
        let header = Header {
            version: FORMAT_VERSION,
            about: About {
                title: change.title.clone(),
                verify: change.check_level,
                objections: change.objections.iter().map(wording.objection).collect(),
                notes: change.notes.iter().map(wording.note).collect(),
                renamed: change.renamed.clone().map(|rename| (rename.old, rename.new)),
                new_folders: change.new_folders.clone(),
            },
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

    pub fn has(&self, id: &str) -> bool {
        is_id(id) && self.record(id).exists()
    }

    pub fn load(&self, id: &str) -> Result<Change> {
        let read = if is_id(id) { fs::read(self.record(id)) } else { Err(ErrorKind::NotFound.into()) };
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
    pub fn recent(&self) -> Vec<String> {
        self.records().into_iter().map(|(id, _)| id).collect()
    }

    /// Saves the exact patch of `change`, for when an answer cannot hold it.
    pub fn save_patch(&self, change: &Change, direction: Direction) -> io::Result<PathBuf> {
        let mut patch = Vec::new();
        for FileChange { path, before, after, access } in &change.files {
            patch.extend(diff::patch(path.as_str(), before.as_deref(), after.as_deref(), access.mode));
        }
        let file = self.patch_file(&change.id, direction);
        fs::write(&file, patch).map(|()| file)
    }

    /// Notes that a write begins, and returns when.
    pub(crate) fn begin(&self, id: &str, direction: Direction) -> io::Result<SystemTime> {
        let began = SystemTime::now();
        let pending = Pending { version: FORMAT_VERSION, id: id.to_owned(), direction, began: Some(began) };
        durable::replace(&self.folder.join(PENDING), &serde_json::to_vec(&pending)?)?;
        Ok(began)
    }

    /// Ends the pending write as one that stays half done.
    pub(crate) fn set_aside(&self, id: &str) -> io::Result<()> {
        fs::rename(self.folder.join(PENDING), self.interrupted_file(id))
    }

    pub(crate) fn is_set_aside(&self, id: &str) -> bool {
        self.interrupted_file(id).exists()
    }

    /// For the next answer, which another process may give.
    pub(crate) fn leave_notice(&self, notice: &str) -> io::Result<()> {
        durable::replace(&self.folder.join(NOTICE), notice.as_bytes())
    }

    pub fn take_notice(&self) -> Option<String> {
        let file = self.folder.join(NOTICE);
        let notice = fs::read_to_string(&file).ok()?;
        // At worst it is given twice.
        let _ = fs::remove_file(file);
        Some(notice)
    }

    pub(crate) fn end(&self) {
        // If it stays, the next recovery finds the write whole and tries again.
        let _ = fs::remove_file(self.folder.join(PENDING));
    }

    pub(crate) fn has_pending(&self) -> bool {
        self.folder.join(PENDING).exists()
    }

    pub(crate) fn pending(&self) -> Result<Pending> {
        let file = self.folder.join(PENDING);
        let pending = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice::<Pending>(&bytes).ok());
        pending
            .filter(|it| it.version <= FORMAT_VERSION)
            .ok_or_else(|| Code::Unavailable.error(format!("{} is damaged or from a newer symbridge", file.display())))
    }

    pub(crate) fn pending_file(&self) -> PathBuf {
        self.folder.join(PENDING)
    }

    pub(crate) fn lock_file(&self) -> io::Result<File> {
        durable::private_folder(&self.folder)?;
        File::options().create(true).append(true).open(self.folder.join("lock"))
    }

    pub(crate) fn unwritable(&self, error: &io::Error) -> Error {
        Code::Unavailable.error(format!(
            "the undo journal in {} cannot be written: {error}. Nothing was changed. Make room, or set SYMBRIDGE_HOME to another folder",
            self.folder.display()
        ))
    }

    fn record(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.change"))
    }

    fn interrupted_file(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.interrupted"))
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
                for file in patches.into_iter().chain([self.interrupted_file(&id), self.record(&id)]) {
                    let _ = fs::remove_file(file);
                }
            }
        }
    }
}

fn is_id(text: &str) -> bool {
    text.len() == ID_LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit())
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
        Some(FileChange { path, before: take(it.before)?, after: take(it.after)?, access: it.access.clone() })
    };
    let files = header.files.iter().map(file).collect::<Option<_>>()?;
    let about = header.about;
    rest.is_empty().then(|| Change {
        id: id.to_owned(),
        files,
        title: about.title,
        check_level: about.verify,
        objections: about.objections.into_iter().map(|text| Objection::Recorded { text }).collect(),
        notes: about.notes.into_iter().map(|text| Note::Recorded { text }).collect(),
        renamed: about.renamed.map(|(old, new)| Rename { old, new }),
        new_folders: about.new_folders,
    })
}
