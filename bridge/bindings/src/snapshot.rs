//! Works out the context of each project from the files as they are now, and finds the parts that are stored for it.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use symbridge_base::error::Result;
use symbridge_cache::files::Revision;
use symbridge_cache::index::FileVersion;
use symbridge_cache::store::{PartKey, Store};
use symbridge_cache::text::{ContentHash, RelPath};
use symbridge_servers::{Launch, Server};
use symbridge_workspace::Query;

use crate::compiler::{self, Compiler};
use crate::disk::{Disk, Stamps};
use crate::model::{Label, ProjectPart};
use crate::records::{Record, Setting};

/// The projects that the server would load, at one moment.
pub(crate) struct Snapshot {
    pub(crate) server: Arc<Server>,
    pub(crate) compiler: Compiler,
    pub(crate) revision: Revision,
    /// They are in the order of their paths.
    pub(crate) projects: Vec<Project>,
    /// For each source, the projects that compile it.
    owners: FxHashMap<RelPath, Vec<FileId>>,
    stamps: Stamps,
}

/// One source of one project, by their positions.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FileId {
    pub(crate) project: usize,
    pub(crate) source: usize,
}

pub(crate) struct Project {
    pub(crate) record: Record,
    /// One for each of the record's sources.
    versions: Vec<FileVersion>,
    /// The projects whose declarations it may use, itself included, sorted.
    pub(crate) sees: Vec<usize>,
    pub(crate) context: ContentHash,
    /// A hash of the whole text of its sources.
    pub(crate) content: ContentHash,
    stored: Mutex<Stored>,
}

/// What has been found in the store for a project.
#[derive(Default)]
struct Stored {
    /// It is kept only once every source has a part, since until then another process may add some.
    labels: Option<Labels>,
    part: Option<Arc<ProjectPart>>,
}

/// For each source of a project, the label of its part if that is stored.
pub(crate) type Labels = Arc<Vec<Option<Label>>>;

#[derive(Default)]
struct Latest(Mutex<Option<Arc<Snapshot>>>);

impl Snapshot {
    /// The snapshot of the files as of the last refresh. It is `None` unless every project has a record that holds.
    pub(crate) async fn current(query: &Query, server: &Arc<Server>) -> Result<Option<Arc<Self>>> {
        let roots = chosen_projects(server.launch());
        let Some(first) = roots.first().cloned() else { return Ok(None) };
        // This comes first, since finding the compiler can take a process.
        if !query.blocking(move |query| Ok(Record::is_any_stored(&query.workspace.machine.store, &first))).await? {
            return Ok(None);
        }
        let Some(compiler) = compiler::of(query, server.launch()).await? else { return Ok(None) };

        let server = server.clone();
        let find = move |query: &Query| {
            let latest = query.workspace.slot::<Latest>();
            let mut latest = latest.0.lock();
            let revision = query.workspace.index.revision();
            let is_current = |known: &Arc<Self>| {
                Arc::ptr_eq(&known.server, &server)
                    && known.compiler == compiler
                    && known.revision == revision
                    && known.stamps.are_unchanged()
            };
            if !latest.as_ref().is_some_and(is_current) {
                *latest = Self::build(query, server, compiler, roots).map(Arc::new);
            }
            Ok(latest.clone())
        };
        query.blocking(find).await
    }

    /// Has the next call of [`Self::current`] look for the records again.
    pub(crate) fn forget(query: &Query) {
        *query.workspace.slot::<Latest>().0.lock() = None;
    }

    /// A hash of all its projects' records.
    pub(crate) fn hash_of_records(&self) -> ContentHash {
        ContentHash::of_value(&Vec::from_iter(self.projects.iter().map(|project| &project.record)))
    }

    fn build(query: &Query, server: Arc<Server>, compiler: Compiler, roots: Vec<RelPath>) -> Option<Self> {
        let index = &query.workspace.index;
        let revision = index.revision();
        let mut disk = Disk::new(&query.workspace);
        let records = find_records(index.store(), roots, Setting::of(&compiler, server.launch()), &mut disk)?;

        let positions: FxHashMap<&RelPath, usize> = records.iter().map(|record| &record.inputs.path).zip(0..).collect();
        let numbered = |paths: &[RelPath]| paths.iter().filter_map(|path| positions.get(path).copied()).collect();
        let references: Vec<Vec<usize>> = records.iter().map(|record| numbered(&record.inputs.references)).collect();
        let tools: Vec<Vec<usize>> = records.iter().map(|record| numbered(&record.inputs.tools)).collect();

        let mut versions = Vec::new();
        for record in &records {
            versions.push(query.with_parse_budget(|budget| index.versions(&record.inputs.sources, budget))?);
        }
        let sees: Vec<Vec<usize>> = (0..records.len()).map(|position| reachable(position, &references)).collect();
        let hashes = hashes_of(&records, &versions, &sees, &tools);

        let mut projects = Vec::new();
        for (((record, versions), sees), Hashes { context, content }) in
            records.into_iter().zip(versions).zip(sees).zip(hashes)
        {
            projects.push(Project { record, versions, sees, context, content, stored: Mutex::default() });
        }
        let mut owners = FxHashMap::<RelPath, Vec<FileId>>::default();
        for (position, project) in projects.iter().enumerate() {
            for (source, path) in project.sources().iter().enumerate() {
                owners.entry(path.clone()).or_default().push(FileId { project: position, source });
            }
        }
        // Another call's refresh may have brought in a change meanwhile, which only some of the projects would show.
        if index.revision() != revision {
            return None;
        }
        Some(Self { server, compiler, revision, projects, owners, stamps: disk.into_stamps() })
    }

    /// Whether the server would load every project without any lack.
    pub(crate) fn is_whole(&self) -> bool {
        self.projects.iter().all(|project| project.record.inputs.is_whole)
    }

    /// The source at `path` in each project that compiles it.
    pub(crate) fn ids_of(&self, path: &RelPath) -> &[FileId] {
        self.owners.get(path).map_or(&[], Vec::as_slice)
    }

    /// What the source at `path` holds, if any project compiles it.
    pub(crate) fn content_of(&self, path: &RelPath) -> Option<ContentHash> {
        let id = self.ids_of(path).first()?;
        Some(self.projects[id.project].versions[id.source].content)
    }

    pub(crate) fn path(&self, id: FileId) -> &RelPath {
        &self.projects[id.project].sources()[id.source]
    }

    /// Where the part of a file is stored.
    pub(crate) fn place(&self, id: FileId) -> PartKey {
        self.projects[id.project].place_of_file(id.source)
    }
}

impl Project {
    pub(crate) fn path(&self) -> &RelPath {
        &self.record.inputs.path
    }

    pub(crate) fn sources(&self) -> &[RelPath] {
        &self.record.inputs.sources
    }

    /// What its contexts are filed under in the store.
    pub(crate) fn subject(&self) -> String {
        format!("bindings of {}", self.path())
    }

    pub(crate) fn place_of_file(&self, source: usize) -> PartKey {
        let key = ContentHash::of_value(&(&self.sources()[source], self.versions[source].content));
        PartKey { context: self.context, key }
    }

    /// Where its own part is stored, if that follows from declarations alone.
    pub(crate) fn place_by_declarations(&self) -> PartKey {
        PartKey { context: self.context, key: self.context }
    }

    /// Where its own part is stored, if code is generated for calls in its bodies.
    pub(crate) fn place_by_content(&self) -> PartKey {
        PartKey { context: self.context, key: self.content }
    }

    /// Blocks.
    pub(crate) fn labels(&self, store: &Store) -> Labels {
        let mut stored = self.stored.lock();
        if let Some(labels) = &stored.labels {
            return labels.clone();
        }
        let mut by_key = store.labels::<Label>(self.context);
        let of_sources = (0..self.versions.len()).map(|source| by_key.remove(&self.place_of_file(source).key));
        let labels: Labels = Arc::new(of_sources.collect());
        if labels.iter().all(Option::is_some) {
            stored.labels = Some(labels.clone());
        }
        labels
    }

    /// Its own part, if that is stored. Blocks.
    pub(crate) fn own_part(&self, store: &Store) -> Option<Arc<ProjectPart>> {
        let mut stored = self.stored.lock();
        if stored.part.is_none() {
            let found = store.part(self.place_by_declarations()).or_else(|| store.part(self.place_by_content()));
            stored.part = found.map(Arc::new);
        }
        stored.part.clone()
    }
}

fn chosen_projects(launch: &Launch) -> Vec<RelPath> {
    let files = launch.dotnet.projects.iter().chain(&launch.dotnet.visual_basic);
    files.filter_map(|file| RelPath::between(launch.index.root(), file)).collect()
}

/// The records of the projects at `pending` and of all that they refer to, in the order of their paths.
fn find_records(
    store: &Store,
    mut pending: Vec<RelPath>,
    setting: Setting,
    disk: &mut Disk<'_>,
) -> Option<Vec<Record>> {
    let mut records: Vec<Record> = Vec::new();
    while let Some(path) = pending.pop() {
        if records.iter().all(|known| known.inputs.path != path) {
            let record = Record::find(store, &path, setting, disk)?;
            pending.extend(record.inputs.references.iter().cloned());
            records.push(record);
        }
    }
    records.sort_by(|a, b| a.inputs.path.cmp(&b.inputs.path));
    Some(records)
}

/// `start`, and all that `edges` lead to from there, sorted.
fn reachable(start: usize, edges: &[Vec<usize>]) -> Vec<usize> {
    let mut is_reached = vec![false; edges.len()];
    let mut pending = vec![start];
    while let Some(next) = pending.pop() {
        if !std::mem::replace(&mut is_reached[next], true) {
            pending.extend(&edges[next]);
        }
    }
    (0..edges.len()).filter(|&position| is_reached[position]).collect()
}

/// The fields of the same names in [`Project`].
struct Hashes {
    context: ContentHash,
    content: ContentHash,
}

/// Each argument has one item for each project. `tools` has the projects that it runs as generators.
fn hashes_of(
    records: &[Record],
    versions: &[Vec<FileVersion>],
    sees: &[Vec<usize>],
    tools: &[Vec<usize>],
) -> Vec<Hashes> {
    let content_of =
        |files: &Vec<FileVersion>| ContentHash::of_value(&Vec::from_iter(files.iter().map(|it| it.content)));
    let contents: Vec<ContentHash> = versions.iter().map(content_of).collect();

    // What each project declares follows from its sources, and from all the code of its generators.
    let mut declarations = Vec::new();
    for (position, record) in records.iter().enumerate() {
        let skeletons = ContentHash::of_value(&Vec::from_iter(versions[position].iter().map(|it| it.skeleton)));
        let sources = if record.inputs.reads_bodies { contents[position] } else { skeletons };
        let generators = Vec::from_iter(tools[position].iter().flat_map(|&tool| &sees[tool]).map(|&it| contents[it]));
        declarations.push(ContentHash::of_value(&(record.hash(), sources, generators)));
    }

    let mut hashes = Vec::new();
    for (position, seen) in sees.iter().enumerate() {
        let visible = Vec::from_iter(seen.iter().map(|&other| declarations[other]));
        let context = ContentHash::of_value(&(declarations[position], visible));
        hashes.push(Hashes { context, content: contents[position] });
    }
    hashes
}
