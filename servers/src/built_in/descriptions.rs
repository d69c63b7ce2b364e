//! What MSBuild says about each project, kept on disk so that it runs again only for those whose inputs changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use serde::Deserialize;
use serde_json::{Value, json};
use symbridge_cache::text::{ContentHash, RelPath};

use super::Program;
use crate::{Launch, process};

/// The cause of an error, such as a feed that was down, can pass without any file changing.
const ERRORS_KEPT_FOR: Duration = Duration::from_secs(60 * 60);
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// Each MSBuild takes a second to warm up, which fewer projects than this do not make good.
const PROJECTS_PER_PROCESS: usize = 10;
const MAX_PROCESSES: usize = 4;

/// A new file of these kinds changes a project although no file that it had before does.
const SHAPING_EXTENSIONS: [&str; 9] =
    ["props", "targets", "editorconfig", "globalconfig", "resx", "proto", "xaml", "axaml", "ruleset"];

/// The parts of `ProjectDescription.cs` that are needed here. The server gets all of it.
#[derive(Clone, Deserialize)]
pub(super) struct Description {
    pub(super) path: PathBuf,
    pub(super) inputs: Vec<PathBuf>,
    pub(super) references: Vec<PathBuf>,
    /// Why it, or one of its target frameworks, could not be evaluated.
    pub(super) errors: Vec<String>,
    pub(super) targets: Vec<Target>,
    #[serde(skip)]
    pub(super) whole: Value,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Target {
    pub(super) generated_files: Vec<PathBuf>,
    missing_packages: Vec<String>,
    errors: Vec<String>,
}

/// The saved descriptions of one launch's projects, held against the files as they are now. Its methods block.
pub(super) struct Saved<'a> {
    launch: &'a Launch,
    /// Of the program that makes and reads them.
    identity: &'a str,
    shaping_files: Vec<PathBuf>,
    /// Projects share most of their inputs.
    hashes: HashMap<PathBuf, String>,
}

pub(crate) fn shapes_projects(path: &RelPath) -> bool {
    let ending = path.file_name().rsplit('.').next().unwrap_or_default();
    SHAPING_EXTENSIONS.iter().any(|extension| extension.eq_ignore_ascii_case(ending))
}

impl Description {
    fn read(whole: Value) -> Option<Self> {
        let description = Self::deserialize(&whole).ok()?;
        Some(Self { whole, ..description })
    }

    pub(super) fn lacks_packages(&self) -> bool {
        self.targets.iter().any(|target| !target.missing_packages.is_empty())
    }
}

impl<'a> Saved<'a> {
    pub(super) fn new(launch: &'a Launch, identity: &'a str) -> Self {
        let paths = launch.index.paths(&RelPath::root(), shapes_projects);
        let shaping_files = paths.iter().map(|path| path.under(launch.index.root())).collect();
        Self { launch, identity, shaping_files, hashes: HashMap::new() }
    }

    /// The description of `project`, if MSBuild would say the same now.
    pub(super) fn current(&mut self, project: &Path) -> Option<Description> {
        let (description, fingerprint, age) = self.read(project)?;
        let has_errors = description.lacks_packages() || description.targets.iter().any(|it| !it.errors.is_empty());
        let mut generated = description.targets.iter().flat_map(|target| &target.generated_files);
        let is_current = age < if has_errors { ERRORS_KEPT_FOR } else { KEPT_FOR }
            && generated.all(|file| file.exists())
            && fingerprint == self.fingerprint(&description);
        is_current.then_some(description)
    }

    /// Whether packages were missing when `project` was last described.
    pub(super) fn lacked_packages(&self, project: &Path) -> bool {
        self.read(project).is_some_and(|(description, ..)| description.lacks_packages())
    }

    /// Keeps what MSBuild said in a run that began at `started`. A failure only costs the next start some time.
    pub(super) fn keep(&mut self, description: &Description, started: SystemTime) {
        let has_changed_since = |input: &PathBuf| {
            let modified = input.metadata().and_then(|it| it.modified());
            modified.is_ok_and(|time| time > started && time <= SystemTime::now())
        };
        // A project that could not be evaluated has not told all of its inputs.
        if !description.errors.is_empty() || description.inputs.iter().any(has_changed_since) {
            return;
        }
        let entry = json!({ "fingerprint": self.fingerprint(description), "description": description.whole });
        if let Err(error) = write_whole(&self.file_of(&description.path), &entry) {
            tracing::debug!("the description of {} is not kept: {error}", description.path.display());
        }
    }

    /// Removes those of projects that have not been opened for long.
    pub(super) fn remove_old(&self) {
        for entry in self.folder().read_dir().into_iter().flatten().flatten() {
            if age_of(&entry.path()).is_some_and(|age| age > KEPT_FOR) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    fn read(&self, project: &Path) -> Option<(Description, String, Duration)> {
        let file = self.file_of(project);
        let mut entry: Value = serde_json::from_slice(&fs::read(&file).ok()?).ok()?;
        let description = Description::read(entry.get_mut("description")?.take())?;
        Some((description, entry["fingerprint"].as_str()?.to_owned(), age_of(&file)?))
    }

    fn fingerprint(&mut self, description: &Description) -> String {
        let solution_folder = self.launch.dotnet.solution.as_deref().and_then(Path::parent);
        let mut text = format!("{}\n{solution_folder:?}\n", self.identity);
        for input in &description.inputs {
            let hash = self.hashes.entry(input.clone()).or_insert_with(|| match fs::read(input) {
                Ok(content) => ContentHash::of(&content).short(),
                Err(_) => "absent".into(),
            });
            text += &format!("{input:?} {hash}\n");
        }
        let folder = description.path.parent().unwrap_or(&description.path);
        for file in self.shaping_files.iter().filter(|file| file.starts_with(folder)) {
            text += &format!("{file:?}\n");
        }
        ContentHash::of(text.as_bytes()).short()
    }

    fn file_of(&self, project: &Path) -> PathBuf {
        let name = ContentHash::of(project.as_os_str().as_encoded_bytes()).short();
        self.folder().join(format!("{name}.json"))
    }

    fn folder(&self) -> PathBuf {
        self.launch.cache.join("csharp-projects")
    }
}

/// Runs MSBuild on `projects`. The error says why it could not be run; what is wrong with a project is in its description.
pub(super) async fn describe(
    launch: &Launch,
    program: &Program,
    state: &Path,
    projects: &[PathBuf],
) -> Result<Vec<Description>, String> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let processes = (projects.len() / PROJECTS_PER_PROCESS).clamp(1, cores.min(MAX_PROCESSES));
    let shares = projects.chunks(projects.len().div_ceil(processes).max(1));
    let runs = shares.map(|share| describe_share(launch, program, state, share));
    let described = futures::future::try_join_all(runs).await;
    Ok(described.map_err(|error| format!("MSBuild could not be run: {error}"))?.concat())
}

async fn describe_share(
    launch: &Launch,
    program: &Program,
    state: &Path,
    mut projects: &[PathBuf],
) -> io::Result<Vec<Description>> {
    let mut described = Vec::new();
    while !projects.is_empty() {
        let folder = tempfile::tempdir_in(state)?;
        let output = |number: usize| folder.path().join(format!("{number}.json"));
        let mut items = Vec::new();
        for (number, project) in projects.iter().enumerate() {
            items.push(json!({ "project": project.to_string_lossy(), "output": output(number).to_string_lossy() }));
        }
        let solution = launch.dotnet.solution.as_ref().map(|it| it.to_string_lossy());
        let order = folder.path().join("order.json");
        fs::write(&order, json!({ "solution": solution, "projects": items }).to_string())?;

        let mut command = program.command(&launch.environment, launch.dotnet.folder(launch.index.root()), "describe");
        command.arg(order);
        let finished = process::run(command, launch.limits.load).await?;

        let read = |number: usize| Description::read(serde_json::from_slice(&fs::read(output(number)).ok()?).ok()?);
        let done: Vec<Description> = (0..projects.len()).map_while(read).collect();
        projects = &projects[done.len()..];
        described.extend(done);
        // A project's own build task can bring MSBuild down. The projects after it get another one.
        if let Some((crashed, rest)) = projects.split_first() {
            let cause = finished.output.lines().next().unwrap_or("MSBuild ended without a word");
            let failed =
                json!({ "path": crashed, "inputs": [crashed], "references": [], "errors": [cause], "targets": [] });
            described.extend(Description::read(failed));
            projects = rest;
        }
    }
    Ok(described)
}

fn write_whole(file: &Path, content: &Value) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    fs::write(draft.path(), content.to_string())?;
    draft.persist(file)?;
    Ok(())
}

fn age_of(file: &Path) -> Option<Duration> {
    let modified = file.metadata().ok()?.modified().ok()?;
    Some(modified.elapsed().unwrap_or_default())
}
