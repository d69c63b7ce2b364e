//! Describes everything that it takes to start one server for one project.
//!
//! A *run* is one process of the server, from its start to its end. Each run has a temporary folder of its own.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde_json::json;
use symbridge_cache::index::Index;
use symbridge_cache::text::{RelPath, Source, Span};

use crate::catalog::{CatalogEntry, Dialect, ServerSpec};
use crate::dotnet::DotnetProjects;
use crate::environment::Environment;
use crate::installed::Installed;
use crate::location::{Location, Positions, file_uri};
use crate::{disk, python};

/// A repository can have hundreds of Cargo workspaces as test data. Only this many of the outermost are loaded.
const MAX_CARGO_WORKSPACES: usize = 16;

/// A server, the project that it is to load, and the conditions under which it runs.
#[derive(Clone)]
pub struct Launch {
    pub language: CatalogEntry,
    /// The extensions of the language's sources, if it has no grammar.
    pub extensions: Vec<String>,
    pub installed: Installed,
    /// The projects to load. This is empty unless the server is for .NET.
    pub dotnet: DotnetProjects,
    pub index: Arc<Index>,
    pub environment: Arc<Environment>,
    /// symbridge's cache folder.
    pub cache: PathBuf,
    pub limits: Limits,
}

/// How long a server may take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The time for one request.
    pub request: Duration,
    /// The time for restoring packages, and again for loading.
    pub load: Duration,
    /// The time between asking a server to exit and killing it.
    pub shutdown: Duration,
    /// The time after which a server that nobody uses is stopped.
    pub idle: Duration,
}

impl Launch {
    /// Whether `path` is a source file in the server's language.
    pub fn is_source(&self, path: &RelPath) -> bool {
        let grammar = self.index.grammar_of(path);
        grammar.is_some_and(|grammar| grammar.can_parse() && grammar.language_name() == self.language.name)
            || path.has_extension(&self.extensions)
    }

    /// Whether `path` is a source file in the server's language, or of another kind that it compiles.
    pub fn reads(&self, path: &RelPath) -> bool {
        self.is_source(path) || path.has_extension(&self.spec().also_reads)
    }

    /// Whether the server is the built-in one for C#.
    pub fn is_built_in(&self) -> bool {
        self.dialect() == Dialect::BuiltIn
    }

    /// Where `locations` lie in `source`, the text of the file that they name. One that does not fit the text gives
    /// `None`.
    pub fn spans<'a>(&self, source: &Source, locations: impl IntoIterator<Item = &'a Location>) -> Vec<Option<Span>> {
        let positions = Positions::new(source, self.language.has_unicode_line_breaks);
        locations.into_iter().map(|location| positions.span(location.range)).collect()
    }

    /// Every source file of the project that is in the server's language.
    pub(crate) fn sources(&self) -> Vec<RelPath> {
        let paths = self.index.source_sizes(&RelPath::root()).into_iter().map(|(path, ..)| path);
        paths.filter(|path| self.is_source(path)).collect()
    }

    /// The source file whose path sorts first, for a server that needs to be shown any one.
    pub(crate) fn first_source(&self) -> Option<RelPath> {
        self.sources().into_iter().min()
    }

    /// A copy of this launch for the run whose private folder is `run_folder`, with the spec's placeholders filled in.
    pub(crate) fn for_run(&self, run_folder: &Path) -> Arc<Self> {
        let shared_folder = self.shared_folder(run_folder);
        let first_source = self.first_source().map(|path| self.uri(&path)).unwrap_or_default();

        let mut launch = self.clone();
        let spec = &mut launch.installed.spec;
        spec.fill_in("{state}", &run_folder.to_string_lossy());
        spec.fill_in("{first_source}", &first_source);
        spec.fill_in_list("{cargo_workspaces}", || self.cargo_workspaces());
        if self.uses_python() {
            spec.fill_in("{python}", &self.python().unwrap_or_default().to_string_lossy());
        }
        self.load_plugins(spec);
        let uses_shared_folder = spec.fill_in("{cache}", &shared_folder.to_string_lossy());

        // Each start removes the folders beside its own that have not been written for long. Touching the shared folder
        // keeps it from that. If it is missing, the server makes it.
        if uses_shared_folder && let Ok(folder) = File::open(shared_folder) {
            let _ = folder.set_modified(SystemTime::now());
        }
        Arc::new(launch)
    }

    /// Has `spec` load those of its plugins that the project has files for, and that are installed.
    fn load_plugins(&self, spec: &mut ServerSpec) {
        let program = self.installed.program.canonicalize().unwrap_or_else(|_| self.installed.program.clone());
        let mut loaded = Vec::new();
        for plugin in &spec.plugins {
            let files = self.index.paths(&RelPath::root(), |path| path.extension() == plugin.extension);
            let Some(first_file) = files.first().map(|path| path.under(self.root())) else { continue };
            // The project's own version comes before the one beside the server.
            let mut folders = first_file.ancestors().chain(program.ancestors());
            let Some(location) = folders.find(|it| it.join("node_modules").join(&plugin.package).is_dir()) else {
                continue;
            };

            let location = location.to_string_lossy();
            loaded.push(json!({ "name": plugin.package, "location": location, "languages": [plugin.extension] }));
            if !plugin.reads_only_from_disk {
                spec.also_reads.push(plugin.extension.clone());
            }
        }
        if !loaded.is_empty()
            && let Some(options) = spec.initialization_options.as_object_mut()
        {
            options.insert("plugins".to_owned(), loaded.into());
        }
    }

    /// The project's files that are called `name`.
    pub(crate) fn files_named(&self, name: &str) -> Vec<RelPath> {
        self.index.paths(&RelPath::root(), |path| path.file_name() == name)
    }

    /// The manifests that no other makes its member: those with none above them, and those that begin a workspace.
    fn cargo_workspaces(&self) -> Vec<String> {
        let manifests = self.files_named("Cargo.toml");
        let mut tops = Vec::new();
        for manifest in &manifests {
            // The text `[workspace` has no closing bracket, so that it also finds a table such as `[workspace.dependencies]`.
            let is_outermost = !manifests.iter().any(|other| other != manifest && other.parent().holds(manifest));
            if is_outermost || self.index.read_source(manifest).is_ok_and(|it| it.text().contains("[workspace")) {
                tops.push(manifest);
            }
        }
        tops.sort_by_key(|manifest| manifest.ancestors().count());
        tops.truncate(MAX_CARGO_WORKSPACES);
        tops.iter().map(|manifest| manifest.under(self.root()).to_string_lossy().into_owned()).collect()
    }

    /// Whether the language's servers are told of the project's Python environment.
    fn uses_python(&self) -> bool {
        self.language.servers.iter().any(|spec| spec.settings.to_string().contains("{python}"))
    }

    fn python(&self) -> Option<PathBuf> {
        python::environment_interpreter(self.root(), &RelPath::root(), &self.environment)
    }

    /// The ignored files and folders that change when the project's packages do. They need not exist.
    pub(crate) fn installed_packages(&self) -> Vec<PathBuf> {
        let mut folders = BTreeSet::from([RelPath::root()]);
        for name in &self.language.manifests {
            folders.extend(self.files_named(name).iter().map(RelPath::parent));
        }

        let mut paths = Vec::new();
        for folder in folders {
            paths.extend(self.language.installed_packages.iter().map(|path| folder.resolve(path).under(self.root())));
        }
        if self.uses_python()
            && let Some(interpreter) = self.python()
        {
            paths.extend(python::package_folders(&interpreter));
        }
        paths
    }

    /// The folder that all runs of this server on this project share. It lies beside `run_folder`.
    pub(crate) fn shared_folder(&self, run_folder: &Path) -> PathBuf {
        run_folder.with_file_name(format!("{}-{}", self.language.name, disk::hash_of_path(self.root())))
    }

    /// Where `dotnet` is to run, since the `global.json` that counts is found from there.
    pub fn dotnet_folder(&self) -> &Path {
        self.dotnet.chosen.as_deref().and_then(Path::parent).unwrap_or(self.root())
    }

    /// Whether a change to `path` restarts the server.
    pub(crate) fn restarts_on(&self, path: &RelPath) -> bool {
        self.language.restarts_on(path.file_name())
    }

    pub(crate) fn spec(&self) -> &ServerSpec {
        &self.installed.spec
    }

    pub(crate) fn dialect(&self) -> Dialect {
        self.installed.spec.dialect
    }

    /// The project's root folder.
    pub(crate) fn root(&self) -> &Path {
        self.index.root()
    }

    /// The URI by which the server knows `path`.
    pub(crate) fn uri(&self, path: &RelPath) -> String {
        file_uri(&path.under(self.root()))
    }
}
