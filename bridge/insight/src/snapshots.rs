//! Saves and loads named states of a project's sources.
//!
//! A snapshot's file is a line of JSON, its [`Header`], and then an LZ4 frame of a JSON object of texts by path.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::time::SystemTime;

use lz4_flex::frame::{FrameDecoder, FrameEncoder, FrameInfo};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use symbridge_base::cancellation::Cancellation;
use symbridge_base::durable;
use symbridge_base::error::{Code, Error, Result, did_you_mean};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{RelPath, Source};
use symbridge_navigate::areas::readable_bytes;
use symbridge_workspace::{Query, Workspace};

use crate::diff::versions::{FileVersions, Version, is_worth_reading};

const FORMAT_VERSION: u32 = 1;
const FILE_ENDING: &str = ".snapshot";
const MAX_PROJECT_BYTES: u64 = 200 << 20;
const MAX_HEADER_BYTES: u64 = 4096;
const MAX_NAME_CHARS: usize = 64;

/// The first line of a snapshot's file.
#[derive(Serialize, Deserialize)]
pub struct Header {
    version: u32,
    /// When it was saved, in seconds since 1970.
    pub saved_at: u64,
    pub files: usize,
}

/// The text of each file, by its path.
pub type State = BTreeMap<String, String>;

/// Reads the sources and project files as they are on disk. This blocks.
pub fn current_state(query: &Query) -> Result<State> {
    let index = &query.workspace.index;
    if readable_bytes(&index.source_sizes(&RelPath::root())) > MAX_PROJECT_BYTES {
        return Err(Code::TooLarge.error(format!(
            "the project has over {} MB of sources. Commit, and use review_changes with git_base",
            MAX_PROJECT_BYTES >> 20
        )));
    }
    let mut paths = index.paths(&RelPath::root(), |_| true);
    paths.retain(|path| is_worth_reading(index, path));
    let read = |path: &RelPath| {
        query.cancelled.check().ok()?;
        Some((path.to_string(), index.read_source(path).ok()?.text().to_owned()))
    };
    let state = paths.par_iter().filter_map(read).collect();
    // A call that was stopped has read only some of the files.
    query.cancelled.check()?;
    Ok(state)
}

/// Saves `state` under `name`, which must be new.
pub fn save(workspace: &Workspace, name: &str, state: &State) -> Result<()> {
    let file = file_for(workspace, name)?;
    let unwritable = |error: io::Error| durable::unwritable(&file, &error);
    durable::private_folder(&workspace.state_folder).map_err(unwritable)?;

    // The lock keeps two processes from both finding the name free.
    let _lock = durable::wait_for_lock(&file.with_file_name("lock"))?;
    if file.exists() {
        let message = format!("there is a snapshot {name} already. Give another name, or delete it");
        return Err(Code::Conflict.error(message));
    }
    let bytes = encode(state).map_err(unwritable)?;
    durable::replace(&file, &bytes).map_err(unwritable)
}

fn encode(state: &State) -> io::Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec(&Header { version: FORMAT_VERSION, saved_at: now(), files: state.len() })?;
    bytes.push(b'\n');
    let mut encoder = FrameEncoder::with_frame_info(FrameInfo::new().content_checksum(true), bytes);
    serde_json::to_writer(&mut encoder, state)?;
    Ok(encoder.finish()?)
}

/// Reads all of the snapshot `name`.
pub fn load(workspace: &Workspace, name: &str) -> Result<State> {
    let (_, compressed) = open(workspace, name)?;
    let mut json = Vec::new();
    // A damaged file must not unpack without end. The limit is above that of the sources, as JSON's escapes add bytes.
    let mut decoder = FrameDecoder::new(compressed).take(MAX_PROJECT_BYTES * 3);
    decoder.read_to_end(&mut json).map_err(|error| damaged(name, error))?;
    serde_json::from_slice(&json).map_err(|error| damaged(name, error))
}

/// Reads the header of the snapshot `name`, and gives a reader of the rest.
pub fn open(workspace: &Workspace, name: &str) -> Result<(Header, impl Read)> {
    let file = File::open(existing_file(workspace, name)?).map_err(|error| damaged(name, error))?;
    let mut reader = BufReader::new(file);
    let mut line = String::new();
    reader.by_ref().take(MAX_HEADER_BYTES).read_line(&mut line).map_err(|error| damaged(name, error))?;

    // The version is looked at first, since a newer header may have other fields.
    let header: serde_json::Value = serde_json::from_str(&line).map_err(|error| damaged(name, error))?;
    if header["version"].as_u64() > Some(FORMAT_VERSION.into()) {
        return Err(Code::Unavailable.error(format!("the snapshot {name} is from a newer symbridge. Upgrade")));
    }
    let header = serde_json::from_value(header).map_err(|error| damaged(name, error))?;
    Ok((header, reader))
}

/// Deletes the snapshot `name`.
pub fn delete(workspace: &Workspace, name: &str) -> Result<()> {
    let file = existing_file(workspace, name)?;
    std::fs::remove_file(&file).map_err(|error| durable::unwritable(&file, &error))
}

/// The names of all the project's snapshots.
pub fn names(workspace: &Workspace) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let Ok(entries) = folder(workspace).read_dir() else { return names };
    for entry in entries.flatten() {
        if let Some(name) = entry.file_name().to_str().and_then(|name| name.strip_suffix(FILE_ENDING)) {
            names.insert(name.to_owned());
        }
    }
    names
}

/// The files that differ between two states, in path order. This blocks.
pub fn changes(query: &Query, before: &State, after: &State) -> Result<Vec<FileVersions>> {
    let all_keys: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    let differing: Vec<&String> = all_keys.into_iter().filter(|&key| before.get(key) != after.get(key)).collect();
    let parse_both = |key: &String| {
        query.cancelled.check()?;
        let path = RelPath::parse(key);
        Ok(FileVersions {
            before: parse(query, &path, before.get(key)),
            after: parse(query, &path, after.get(key)),
            path,
        })
    };
    differing.into_par_iter().map(parse_both).collect()
}

fn parse(query: &Query, path: &RelPath, text: Option<&String>) -> Version {
    let Some(text) = text else { return Version::Absent };
    let grammar = query.workspace.index.grammar_of(path).unwrap_or(Grammar::PLAIN);
    Version::Read(Document::unsaved(path.clone(), grammar, Source::new(text.clone()).into()))
}

/// The present time, in the unit of [`Header::saved_at`].
pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs())
}

fn folder(workspace: &Workspace) -> PathBuf {
    workspace.state_folder.join("snapshots")
}

/// Where the snapshot `name` is kept. A name that could lead out of the folder is refused.
fn file_for(workspace: &Workspace, name: &str) -> Result<PathBuf> {
    let is_plain =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    if !is_plain || name.chars().count() > MAX_NAME_CHARS {
        let message = format!(
            "name is {name:?}. Give up to {MAX_NAME_CHARS} letters, digits, dots and hyphens, of which the first is a \
             letter or a digit"
        );
        return Err(Code::InvalidArgument.error(message));
    }
    Ok(folder(workspace).join(format!("{name}{FILE_ENDING}")))
}

fn existing_file(workspace: &Workspace, name: &str) -> Result<PathBuf> {
    let file = file_for(workspace, name)?;
    if !file.is_file() {
        let nearest = did_you_mean(name, names(workspace).iter().map(String::as_str));
        return Err(Code::NotFound.error(format!("there is no snapshot {name}.{nearest} List them with action=list")));
    }
    Ok(file)
}

fn damaged(name: &str, error: impl Display) -> Error {
    Code::Unavailable.error(format!("the snapshot {name} cannot be read: {error}. Delete it, and save another"))
}
