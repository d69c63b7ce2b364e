//! Asks the server for the parts that the store lacks, and stores them.
//!
//! An entry outlives the process and is shared, so a wrong one would mislead for long. The server reads the disk by
//! itself, at any moment. So an answer is stored only if no file has changed from before the question until after it.

use std::sync::{Arc, Weak};

use futures::{StreamExt, TryStreamExt};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use symbridge_base::error::{Code, Result};
use symbridge_cache::files::{ChangeKind, Revision};
use symbridge_cache::store::{Part, PartKey, Store};
use symbridge_cache::text::{ContentHash, RelPath};
use symbridge_servers::{BoundFile, BoundProject, MeaningTable, Priority, Server, Session};
use symbridge_workspace::{Query, RequestError};

use crate::compiler::{self, Compiler};
use crate::disk::Disk;
use crate::model::{Bound, FilePart, Place, ProjectPart};
use crate::records::{Record, Setting};
use crate::snapshot::{FileId, Snapshot};
use crate::texts::{Text, Texts};

const FILES_PER_REQUEST: usize = 48;
/// One answer is stored while the server works on the next.
const REQUESTS_IN_FLIGHT: usize = 2;

/// One request to the server.
#[derive(Clone)]
pub(crate) enum Job {
    /// The own part of the project at this position.
    Project(usize),
    /// The parts of some files of one project.
    Files(Vec<FileId>),
}

/// How far [`fill`] has come.
#[derive(Clone, Copy, Default)]
pub struct Filled {
    /// How many files the server has been asked about.
    pub bound: usize,
    /// How many it has to be asked about in all.
    pub missing: usize,
    /// How many were stored before.
    pub unchanged: usize,
}

/// Stores the bindings of the sources that `include` accepts. The server is started only if some are missing.
pub async fn fill(
    query: &Query,
    server: &Arc<Server>,
    include: impl Fn(&RelPath) -> bool + Clone + Send + 'static,
    mut on_progress: impl FnMut(Filled),
) -> Result<Filled, RequestError> {
    let plan = async |snapshot: Arc<Snapshot>| {
        let include = include.clone();
        query.blocking(move |query| Ok(missing_jobs(query, &snapshot, FILES_PER_REQUEST, include))).await
    };
    if let Some(snapshot) = Snapshot::current(query, server).await? {
        let (jobs, filled) = plan(snapshot).await?;
        if jobs.is_empty() {
            return Ok(filled);
        }
    }

    let session: &Arc<Session> = &*server.ready_when_loaded().await?;
    let snapshot = snapshot_by_server(query, server, session).await?;
    let (jobs, mut filled) = plan(snapshot.clone()).await?;
    on_progress(filled);
    let texts = &Arc::new(Texts::new(snapshot));
    let requests =
        jobs.iter().map(|job| async move { run(query, session, texts, job, Priority::Foreground).await.map(|()| job) });
    let mut answers = futures::stream::iter(requests).buffer_unordered(REQUESTS_IN_FLIGHT);
    while let Some(job) = answers.try_next().await? {
        if let Job::Files(files) = job {
            filled.bound += files.len();
            on_progress(filled);
        }
    }
    Ok(filled)
}

/// Where all that can hold for the present files is stored, for an export.
pub async fn current_parts(query: &Query, server: &Arc<Server>) -> Result<Vec<PartKey>> {
    let Some(snapshot) = Snapshot::current(query, server).await? else { return Ok(Vec::new()) };
    let mut places = Vec::new();
    for project in &snapshot.projects {
        places.extend([project.record.place(), project.place_by_declarations(), project.place_by_content()]);
        places.extend((0..project.sources().len()).map(|source| project.place_of_file(source)));
    }
    Ok(places)
}

/// The run of the server that has last said what its projects are made of, and the hash of the records from that.
#[derive(Default)]
struct Agreed(Mutex<Option<(Weak<Session>, ContentHash)>>);

/// The current snapshot, with the records that this very `session` gives.
///
/// A record can hold and yet differ from those, as when it was made where a workload was installed. What the server says
/// must not be stored under it.
pub(crate) async fn snapshot_by_server(
    query: &Query,
    server: &Arc<Server>,
    session: &Arc<Session>,
) -> Result<Arc<Snapshot>, RequestError> {
    let agreed = query.workspace.slot::<Agreed>();
    if let Some(snapshot) = Snapshot::current(query, server).await?
        && let Some((agreeing, records)) = agreed.0.lock().clone()
        && agreeing.as_ptr() == Arc::as_ptr(session)
        && records == snapshot.hash_of_records()
    {
        return Ok(snapshot);
    }
    let compiler = compiler::of(query, server.launch()).await?.ok_or(RequestError::NotStored)?;
    let revision = session.revision();
    let projects = session.project_inputs().await?;

    let asked = Arc::downgrade(session);
    let session = session.clone();
    let save = move |query: &Query| {
        let setting = Setting::of(&compiler, session.launch());
        let mut disk = Disk::new(&query.workspace);
        let mut parts = Vec::new();
        for inputs in projects {
            parts.push(Record::new(inputs, setting, &query.workspace.index, &mut disk).to_part());
        }
        expect_unchanged(query, &session, &compiler, revision)?;
        // The newest record that holds is the one that is found.
        write(query.workspace.index.store(), &parts)?;
        Snapshot::forget(query);
        Ok(())
    };
    query.blocking(save).await?;
    let snapshot = Snapshot::current(query, server).await?.ok_or(RequestError::NotStored)?;
    *agreed.0.lock() = Some((asked, snapshot.hash_of_records()));
    Ok(snapshot)
}

/// The requests that would store all that is missing of the sources that `include` accepts. Blocks.
pub(crate) fn missing_jobs(
    query: &Query,
    snapshot: &Snapshot,
    files_per_request: usize,
    include: impl Fn(&RelPath) -> bool,
) -> (Vec<Job>, Filled) {
    let index = &query.workspace.index;
    let mut order: Vec<usize> = (0..snapshot.projects.len()).collect();
    order.retain(|&position| snapshot.projects[position].record.inputs.can_be_bound);
    // A project is compiled after those that it refers to, which see fewer.
    order.sort_by_key(|&position| snapshot.projects[position].sees.len());

    let mut jobs = Vec::new();
    let mut filled = Filled::default();
    for position in order {
        let project = &snapshot.projects[position];
        if project.own_part(index.store()).is_none() {
            jobs.push(Job::Project(position));
        }
        let mut missing = Vec::new();
        for (source, label) in project.labels(index.store()).iter().enumerate() {
            let path = &project.sources()[source];
            if !include(path) {
                continue;
            }
            if label.is_some() {
                filled.unchanged += 1;
            } else if index.read_source(path).is_ok_and(|source| source.is_encoding_known()) {
                missing.push(FileId { project: position, source });
            }
        }
        filled.missing += missing.len();
        jobs.extend(missing.chunks(files_per_request).map(|files| Job::Files(files.to_vec())));
    }
    (jobs, filled)
}

/// Makes one request, and stores its answer. The caller must hold a lease on `session`.
pub(crate) async fn run(
    query: &Query,
    session: &Arc<Session>,
    texts: &Arc<Texts>,
    job: &Job,
    priority: Priority,
) -> Result<(), RequestError> {
    let snapshot = texts.snapshot.clone();
    let revision = session.revision().min(snapshot.revision);
    let texts = texts.clone();
    let parts = match job.clone() {
        Job::Project(position) => {
            let project = &snapshot.projects[position];
            let answer = session.bind_project(project.path(), project.sources()).await?;
            query.blocking(move |query| Ok(vec![project_part(query, &texts, position, &answer)])).await?
        }
        Job::Files(files) => {
            let paths: Vec<RelPath> = files.iter().map(|&id| snapshot.path(id).clone()).collect();
            let answer = session.bind_files(snapshot.projects[files[0].project].path(), &paths, priority).await?;
            query.blocking(move |query| Ok(file_parts(query, &texts, &files, &answer.table, &answer.files))).await?
        }
    };

    let session = session.clone();
    let save = move |query: &Query| {
        expect_unchanged(query, &session, &snapshot.compiler, revision)?;
        write(query.workspace.index.store(), &parts)
    };
    Ok(query.blocking(save).await?)
}

/// Fails unless the server is `compiler`, and no file that it could have read has changed since `revision`. Blocks.
fn expect_unchanged(query: &Query, session: &Session, compiler: &Compiler, revision: Revision) -> Result<()> {
    query.workspace.refresh();
    let index = &query.workspace.index;
    let (_, changes) = index.changes_since(revision);
    let is_read = |path: &RelPath| {
        session.depends_on(path) || index.grammar_of(path).is_some_and(|it| it.language().projects.uses_msbuild)
    };
    let has_changed = changes.iter().any(|change| change.kind != ChangeKind::Modified || is_read(&change.path));
    if has_changed || session.has_missed_changes() || session.sdk_version() != Some(&compiler.sdk_version) {
        return Err(Code::Conflict.error("the files have changed while the compiler was reading them. Try again"));
    }
    Ok(())
}

fn write(store: &Store, parts: &[Part]) -> Result<()> {
    if store.add_parts(parts) {
        return Ok(());
    }
    Err(Code::Unavailable.error(store.notice().unwrap_or_else(|| "the cache is busy. Try again".into())))
}

/// The stored form of each meaning in `table`. It is `None` for one with a place that has none.
fn stored_meanings(places: &[Option<Place>], table: &MeaningTable) -> Vec<Option<Vec<Place>>> {
    let stored = |numbers: &Vec<usize>| numbers.iter().map(|&number| places.get(number)?.clone()).collect();
    table.meanings.iter().map(stored).collect()
}

fn stored_places(query: &Query, texts: &Texts, table: &MeaningTable) -> Vec<Option<Place>> {
    table.places.iter().map(|bound| texts.place_of(&query.workspace, bound)).collect()
}

fn project_part(query: &Query, texts: &Texts, position: usize, answer: &BoundProject) -> Part {
    let places = stored_places(query, texts, &answer.table);
    let meanings = stored_meanings(&places, &answer.table);
    let declarations = |meaning: usize| meanings.get(meaning).into_iter().flatten().flatten();

    let mut part = ProjectPart::default();
    for &(symbol, base) in &answer.bases {
        for own in declarations(symbol) {
            part.bases.extend(declarations(base).map(|inherited| (own.clone(), inherited.clone())));
        }
    }
    for &(place, meaning) in &answer.uses {
        if let Some(Some(place)) = places.get(place) {
            part.uses.extend(declarations(meaning).map(|used| (used.clone(), place.clone())));
        }
    }
    let project = &texts.snapshot.projects[position];
    let place = if answer.depends_on_bodies { project.place_by_content() } else { project.place_by_declarations() };
    Part::new(&project.subject(), place, &(), &part)
}

fn file_parts(
    query: &Query,
    texts: &Texts,
    files: &[FileId],
    table: &MeaningTable,
    answers: &[BoundFile],
) -> Vec<Part> {
    let snapshot = &texts.snapshot;
    let meanings = stored_meanings(&stored_places(query, texts, table), table);
    let mut parts = Vec::new();
    for (&id, answer) in files.iter().zip(answers) {
        if let Ok(text) = texts.get(&query.workspace, snapshot.path(id))
            && text.is_read_as_by_server()
        {
            let part = file_part(&text, answer, &meanings);
            parts.push(Part::new(&snapshot.projects[id.project].subject(), snapshot.place(id), &part.label(), &part));
        }
    }
    parts
}

/// Gives the file its own table of the `meanings` that it needs.
fn file_part(text: &Text, answer: &BoundFile, meanings: &[Option<Vec<Place>>]) -> FilePart {
    // An edit to another file's body would move such a place without changing this part's key.
    let can_move = |place: &Place| matches!(place, Place::AtOffset { path, .. } if *path != text.document.path);

    let mut own_meanings = Vec::new();
    let mut own_numbers = FxHashMap::default();
    let mut read = |flat: &[u32]| {
        let mut found = Vec::new();
        for &[offset, number] in flat.as_chunks().0 {
            let Some(Some(places)) = meanings.get(number as usize) else { continue };
            if places.iter().any(can_move) {
                continue;
            }
            let meaning = *own_numbers.entry(number).or_insert_with(|| {
                own_meanings.push(places.clone());
                own_meanings.len() - 1
            });
            found.push(Bound { offset: text.offsets.to_bytes(offset), meaning });
        }
        found
    };
    let names = read(&answer.names);
    let unnamed = read(&answer.unnamed);
    FilePart { meanings: own_meanings, names, unnamed }
}
