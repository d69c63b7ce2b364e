//! How Roslyn loads projects: in batches, some time after it was told to, and only on the events
//! that the real one acts on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::dotnet::{self, GENERATED_TEXT, LIBRARY_TEXT, Project};
use crate::files::{Files, uri_of};
use crate::roslyn::{RESTORES_BY_ITSELF, demand};
use crate::wire::{self, Wire};

pub(crate) const GENERATED_SCHEME: &str = "roslyn-source-generated";
const BATCH_DELAY: Duration = Duration::from_millis(250);
const WATCHERS_PER_PROJECT: usize = 20;

#[derive(Default)]
pub(crate) struct Solution {
    pub(crate) files: Files,
    pub(crate) has_loaded: bool,
    pub(crate) frameworks: usize,
    pub(crate) restores_by_itself: bool,
    pub(crate) reports_progress: bool,
    build: u32,
    /// The loaded projects, each with its assets as they were at their last event.
    watched: BTreeMap<PathBuf, Vec<u8>>,
    queued_projects: BTreeSet<PathBuf>,
    queued_sources: BTreeSet<PathBuf>,
    due: Option<Instant>,
    /// The notification that the next batch answers.
    opened_by: Option<String>,
}

impl Solution {
    pub(crate) fn new(build: u32) -> Self {
        Self { build, frameworks: 1, restores_by_itself: true, ..Self::default() }
    }

    pub(crate) fn open_solution(&mut self, wire: &Wire, file: &Path) {
        wire::log(3, &format!("[solution/open] [LanguageServerProjectSystem] Loading {}...", file.display()));
        match dotnet::projects_of(&wire.script, file) {
            Some(projects) => self.open("solution/open", projects),
            None => wire::log(1, "[solution/open] [LSP] System.IO.InvalidDataException: No file format header found"),
        }
    }

    pub(crate) fn open(&mut self, method: &str, projects: Vec<PathBuf>) {
        if !projects.is_empty() {
            self.queued_projects.extend(projects);
            (self.opened_by, self.due) = (Some(method.to_owned()), Some(Instant::now()));
        }
    }

    /// A source that was created or deleted changes nothing until its project is loaded again. Only a project that
    /// has loaded is watched, and its assets only for new content.
    pub(crate) fn notice(&mut self, file: &Path, is_change: bool) {
        for (project, known_assets) in &mut self.watched {
            let mut is_changed = project == file;
            if Project::read(project).assets() == file
                && let Ok(assets) = std::fs::read(file)
            {
                is_changed = assets != *known_assets;
                *known_assets = assets;
            }
            if is_changed {
                self.queued_projects.insert(project.clone());
            }
        }
        if is_change && self.files.loaded.contains_key(&uri_of(file)) {
            self.queued_sources.insert(file.to_owned());
        }
        self.due.get_or_insert(Instant::now() + BATCH_DELAY);
    }

    pub(crate) fn tick(&mut self, wire: &mut Wire) {
        if self.due.is_none_or(|due| Instant::now() < due) || wire.script.is_loading_held() {
            return;
        }
        self.due = None;
        std::mem::take(&mut self.queued_sources).iter().for_each(|file| self.files.load(file));
        let (batch, opened_by) = (std::mem::take(&mut self.queued_projects), self.opened_by.take());
        if batch.is_empty() {
            return;
        }
        let tag = opened_by.as_ref().map(|method| format!("[{method}] ")).unwrap_or_default();
        let is_english = wire.script.option("localized").is_none();
        let log = |kind, text: &str| {
            let text = if is_english { text } else { "Abgeschlossen" };
            wire::log(kind, &format!("{tag}[LanguageServerProjectSystem] {text}"));
        };
        let progress = |value| wire::notify("$/progress", json!({ "token": "5f0c", "value": value }));
        if self.reports_progress {
            demand(wire, "window/workDoneProgress/create", json!({ "token": "5f0c" }));
            progress(json!({ "kind": "begin", "title": "Loading projects" }));
        }
        batch.iter().for_each(|file| self.load(wire, &Project::read(file), log));
        if self.reports_progress {
            progress(json!({ "kind": "end" }));
        }
        log(5, "[LanguageServerWorkspaceFactory] a line for debugging");
        log(3, "Completed (re)load of all projects in 00:00:00.25");
        if opened_by.is_some() {
            self.has_loaded = true;
            wire::send(&json!({ "jsonrpc": "2.0", "method": "workspace/projectInitializationComplete" }));
        }
    }

    fn load(&mut self, wire: &mut Wire, project: &Project, log: impl Fn(u8, &str)) {
        let (path, folder) = (project.file.display(), uri_of(project.folder()));
        if self.build < RESTORES_BY_ITSELF {
            demand(wire, "razor/provideDynamicFileInfo", json!({ "razorDocument": { "uri": folder } }));
        }
        if let Some(error) = project.error() {
            log(1, &format!("Error while loading {path}: Exception thrown: {error}"));
            let message = format!("There were problems loading project {path}. See log for details.");
            return wire::notify("window/_roslyn_showToast", json!({ "messageType": 1, "message": message }));
        }
        self.watched.entry(project.file.clone()).or_default();
        let watchers = [json!({ "globPattern": { "baseUri": folder, "pattern": "**/*{.cs,.razor,.cshtml}" } })];
        for id in (0..WATCHERS_PER_PROJECT).map(|number| number.to_string()) {
            let options = json!({ "watchers": watchers });
            let registration =
                json!({ "id": id, "method": "workspace/didChangeWatchedFiles", "registerOptions": options });
            demand(wire, "client/registerCapability", json!({ "registrations": [registration] }));
        }
        demand(wire, "client/unregisterCapability", json!({ "unregisterations": [] }));
        self.compile(wire, project);
        match project.warning() {
            Some(warning) => log(2, &format!("Warning while loading {path}: {warning}")),
            None => log(3, &format!("Successfully completed load of {path}")),
        }
        if !project.assets().exists() {
            log(2, &format!("Project {path} has unresolved dependencies"));
            if self.build < RESTORES_BY_ITSELF {
                demand(wire, "workspace/_roslyn_projectNeedsRestore", json!({ "projectFilePaths": [project.file] }));
            } else if self.restores_by_itself {
                wire.die("it was left to restore by itself, and the load would not end without the assets' event");
            }
        }
    }

    fn compile(&mut self, wire: &Wire, project: &Project) {
        let folder = uri_of(project.folder()) + "/";
        self.files.loaded.retain(|uri, _| !uri.starts_with(&folder));
        project.sources().iter().for_each(|file| self.files.load(file));
        self.frameworks = self.frameworks.max(project.frameworks());
        if project.has_generator() {
            let query = format!("documentId={}&hintName=Wiring.g.cs&typeName=Wiring%2bGenerator", std::process::id());
            self.files.loaded.insert(format!("{GENERATED_SCHEME}://8C2F/Wiring.g.cs?{query}"), GENERATED_TEXT.into());
        }
        if project.has_library() {
            let folder = "MetadataAsSource/a1/DecompilationMetadataAsSourceFileProvider/b2";
            let file = wire.script.program.with_file_name(folder).join("Ledger.cs");
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(&file, LIBRARY_TEXT).unwrap();
            self.files.load(&file);
        }
    }
}
