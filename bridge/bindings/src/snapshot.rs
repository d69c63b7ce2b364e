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
    context: ContentHash,
    /// A hash of the whole text of its sources.
    content: ContentHash,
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

    fn build(query: &Query, server: Arc<Server>, compiler: Compiler, roots: Vec<RelPath>) -> Option<Self> {
        let index = &query.workspace.index;
        let revision = index.revision();
        let mut disk = Disk::new(&query.workspace);
        let records = find_records(index.store(), roots, Setting::of(&compiler, server.launch()), &mut disk)?;

        let positions: FxHashMap<&RelPath, usize> = records.iter().map(|record| &record.inputs.path).zip(0..).collect();
        let numbered = |paths: &[RelPath]| paths.iter().filter_map(|path| positions.get(path).copied()).collect();
        let references: Vec<Vec<usize>> = records.iter().map(|record| numbered(&record.inputs.references)).collect();
        let tools: Vec<Vec<usize>> = records.iter().map(|record| numbered(&record.inputs.tools)).collect();

        let mut projects = Vec::new();
        for (position, record) in records.into_iter().enumerate() {
            let versions = query.with_parse_budget(|budget| index.versions(&record.inputs.sources, budget))?;
            projects.push(Project::new(record, versions, reachable(position, &references)));
        }
        add_dependencies_to_contexts(&mut projects, &tools);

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
    /// Its `context` has only its own declarations in it so far.
    fn new(record: Record, versions: Vec<FileVersion>, sees: Vec<usize>) -> Self {
        let contents: Vec<ContentHash> = versions.iter().map(|version| version.content).collect();
        let skeletons: Vec<u64> = versions.iter().map(|version| version.skeleton).collect();
        let content = ContentHash::of_value(&contents);
        let declarations = if record.inputs.reads_bodies { content } else { ContentHash::of_value(&skeletons) };
        let context = ContentHash::of_value(&(record.hash(), declarations));
        Self { record, versions, sees, context, content, stored: Mutex::default() }
    }

    pub(crate) fn path(&self) -> &RelPath {
        &self.record.inputs.path
    }

    pub(crate) fn sources(&self) -> &[RelPath] {
        &self.record.inputs.sources
    }

    /// All that the keys of its parts are made of.
    pub(crate) fn state(&self) -> (ContentHash, ContentHash) {
        (self.context, self.content)
    }

    /// What its contexts are filed under in the store.
    pub(crate) fn subject(&self) -> String {
        format!("bindings of {}", self.path())
    }

    pub(crate) fn place_of_file(&self, source: usize) -> PartKey {
        let key = ContentHash::of_value(&(&self.sources()[source], self.versions[source].content));
        PartKey { context: self.context, key }
    }

    /// Where its own part is stored. One that depends on bodies has the content of all sources in its key.
    pub(crate) fn place_of_own_part(&self, depends_on_bodies: bool) -> PartKey {
        PartKey { context: self.context, key: if depends_on_bodies { self.content } else { self.context } }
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
            let found = store.part(self.place_of_own_part(false)).or_else(|| store.part(self.place_of_own_part(true)));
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

/// Makes each context depend on the declarations of all projects that it sees, and on all the code that generates any
/// of them. `tools` has, for each project, those that it runs as generators.
fn add_dependencies_to_contexts(projects: &mut [Project], tools: &[Vec<usize>]) {
    let mut own = Vec::new();
    for (project, its_tools) in projects.iter().zip(tools) {
        let generating = its_tools.iter().flat_map(|&tool| &projects[tool].sees);
        let code: Vec<ContentHash> = generating.map(|&other| projects[other].content).collect();
        own.push(ContentHash::of_value(&(project.context, code)));
    }
    for (position, project) in projects.iter_mut().enumerate() {
        let seen: Vec<ContentHash> = project.sees.iter().map(|&other| own[other]).collect();
        project.context = ContentHash::of_value(&(own[position], seen));
    }
}
