//! Named states of a project's sources. `docs/insight.md` describes the file.

use std::collections::{BTreeMap, BTreeSet};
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
const EXTENSION: &str = "snapshot";
const MAX_BYTES: u64 = 200 << 20;
const MAX_NAME_CHARS: usize = 64;

/// The first line of its file.
#[derive(Serialize, Deserialize)]
pub struct Header {
    version: u32,
    /// In seconds since 1970.
    pub saved_at: u64,
    pub files: usize,
}

/// Texts by path.
pub type State = BTreeMap<String, String>;

/// The sources and project files as they are. Blocks.
pub fn present(workspace: &Workspace) -> Result<State> {
    let index = &workspace.index;
    if readable_bytes(&index.source_sizes(&RelPath::root())) > MAX_BYTES {
        return Err(Code::TooLarge.error(format!(
            "the project has over {} MB of sources. Commit, and use review_changes with git_base",
            MAX_BYTES >> 20
        )));
    }
    let mut paths = index.paths(&RelPath::root(), |_| true);
    paths.retain(|path| is_worth_reading(index, path));
    let read = |path: &RelPath| Some((path.to_string(), index.read_source(path).ok()?.text().to_owned()));
    Ok(paths.par_iter().filter_map(read).collect())
}

pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |it| it.as_secs())
}

pub fn save(workspace: &Workspace, name: &str, state: &State) -> Result<()> {
    let file = file(workspace, name)?;
    durable::private_folder(&workspace.state_folder).map_err(|error| durable::unwritable(&file, &error))?;
    let _lock = durable::wait_for_lock(&file.with_file_name("lock"))?;
    if file.exists() {
        return Err(
            Code::Conflict.error(format!("there is a snapshot {name} already. Give another name, or delete it"))
        );
    }
    let write = || {
        let mut bytes = serde_json::to_vec(&Header { version: FORMAT_VERSION, saved_at: now(), files: state.len() })?;
        bytes.push(b'\n');
        let mut packer = FrameEncoder::with_frame_info(FrameInfo::new().content_checksum(true), bytes);
        serde_json::to_writer(&mut packer, state)?;
        durable::replace(&file, &packer.finish()?)
    };
    write().map_err(|error| durable::unwritable(&file, &error))
}

pub fn delete(workspace: &Workspace, name: &str) -> Result<()> {
    let file = existing(workspace, name)?;
    std::fs::remove_file(&file).map_err(|error| durable::unwritable(&file, &error))
}

pub fn names(workspace: &Workspace) -> BTreeSet<String> {
    let files = folder(workspace).read_dir().into_iter().flatten().flatten().map(|it| it.file_name());
    files.filter_map(|it| Some(it.to_str()?.strip_suffix(EXTENSION)?.strip_suffix('.')?.to_owned())).collect()
}

pub fn open(workspace: &Workspace, name: &str) -> Result<(Header, impl Read)> {
    let (mut reader, mut line) =
        (BufReader::new(File::open(existing(workspace, name)?).map_err(damaged(name))?), String::new());
    reader.by_ref().take(4096).read_line(&mut line).map_err(damaged(name))?;
    let header: serde_json::Value = serde_json::from_str(&line).map_err(io::Error::from).map_err(damaged(name))?;
    if header["version"].as_u64() > Some(FORMAT_VERSION.into()) {
        return Err(Code::Unavailable.error(format!("the snapshot {name} is from a newer symbridge. Upgrade")));
    }
    Ok((serde_json::from_value(header).map_err(io::Error::from).map_err(damaged(name))?, reader))
}

pub fn load(workspace: &Workspace, name: &str) -> Result<State> {
    let (mut text, (_, packed)) = (Vec::new(), open(workspace, name)?);
    // JSON's escapes make a text longer.
    FrameDecoder::new(packed).take(MAX_BYTES * 3).read_to_end(&mut text).map_err(damaged(name))?;
    serde_json::from_slice(&text).map_err(io::Error::from).map_err(damaged(name))
}

/// The files that differ, in path order. Blocks.
pub fn changes(query: &Query, before: &State, after: &State) -> Result<Vec<FileVersions>> {
    let paths: BTreeSet<&String> =
        before.keys().chain(after.keys()).filter(|&it| before.get(it) != after.get(it)).collect();
    let both = |key: &&String| {
        query.cancelled.check()?;
        let path = RelPath::parse(key);
        let grammar = query.workspace.index.grammar_of(&path).unwrap_or(Grammar::PLAIN);
        let read =
            |text: &String| Version::Read(Document::unsaved(path.clone(), grammar, Source::new(text.clone()).into()));
        let [before, after] = [before, after].map(|state| state.get(*key).map_or(Version::Absent, read));
        Ok(FileVersions { path, before, after })
    };
    Vec::from_iter(paths).par_iter().map(both).collect()
}

fn folder(workspace: &Workspace) -> PathBuf {
    workspace.state_folder.join("snapshots")
}

fn file(workspace: &Workspace, name: &str) -> Result<PathBuf> {
    let is_plain =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    match is_plain && name.len() <= MAX_NAME_CHARS {
        true => Ok(folder(workspace).join(format!("{name}.{EXTENSION}"))),
        false => Err(Code::InvalidArgument
            .error(format!("name is {name:?}. Give up to {MAX_NAME_CHARS} letters, digits, dots and hyphens"))),
    }
}

fn existing(workspace: &Workspace, name: &str) -> Result<PathBuf> {
    Some(file(workspace, name)?).filter(|it| it.is_file()).ok_or_else(|| {
        let nearest = did_you_mean(name, names(workspace).iter().map(String::as_str));
        Code::NotFound.error(format!("there is no snapshot {name}.{nearest} List them with action=list"))
    })
}

fn damaged(name: &str) -> impl Fn(io::Error) -> Error {
    move |error| {
        Code::Unavailable.error(format!("the snapshot {name} cannot be read: {error}. Delete it, and save another"))
    }
}
