//! Which server answers for a file, given the catalogue, the settings and what is installed.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use symbridge_base::error::{Code, Result};
use symbridge_base::settings::{ClientEnv, ServerSettings};
use symbridge_cache::text::RelPath;
use symbridge_servers::catalog::{self, CatalogEntry, Dialect, ServerSpec};
use symbridge_servers::{DotnetProjects, Environment, Installed, Launch, Server};

use super::Workspace;

/// A language with a smaller share of the source files, such as one build script, is not needed
/// unless the settings list it.
const NEEDED_PERCENT: usize = 5;

impl Workspace {
    /// The built-in languages, and then those that only the settings know.
    pub fn languages(&self) -> Vec<CatalogEntry> {
        let settings = self.settings();
        let added =
            settings.servers.iter().filter(|(name, it)| catalog::language(name).is_none() && !it.extensions.is_empty());
        catalog::languages().iter().cloned().chain(added.map(|(name, _)| added_language(name))).collect()
    }

    /// The name of the language that `path` is written in or can use names of.
    pub fn language_of(&self, path: &RelPath) -> Option<String> {
        let settings = self.settings();
        let configured = settings.servers.iter().find(|(_, server)| path.has_extension(&server.extensions));
        configured
            .map(|(name, _)| name.clone())
            .or_else(|| Some(self.index.grammar_of(path)?.language_name().to_owned()))
    }

    /// As [`Self::language_of`], but not for templates.
    pub fn source_language_of(&self, path: &RelPath) -> Option<String> {
        let grammar = self.index.grammar_of(path)?;
        self.language_of(path).filter(|it| grammar.can_parse() || it != grammar.language_name())
    }

    pub fn needed_languages(&self) -> Vec<String> {
        let counts = self.files_by_language();
        let total: usize = counts.iter().map(|(_, count)| count).sum();
        let is_needed = |(language, count): &(String, usize)| self.needs(language, *count, total);
        counts.into_iter().filter(is_needed).map(|(language, _)| language).collect()
    }

    /// Whether a language that has `count` of `total` source files is worth a server.
    pub fn needs(&self, language: &str, count: usize, total: usize) -> bool {
        match self.settings().languages.as_slice() {
            [] => count * 100 >= total * NEEDED_PERCENT,
            listed => listed.iter().any(|it| it == language),
        }
    }

    /// How many source files each language has, most first.
    pub fn files_by_language(&self) -> Vec<(String, usize)> {
        let mut counts = BTreeMap::<String, usize>::new();
        for (path, ..) in self.index.source_sizes(&RelPath::root()) {
            self.source_language_of(&path).into_iter().for_each(|language| *counts.entry(language).or_default() += 1);
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts
    }

    /// The server for `language`, which may not have been started. The error says what is missing.
    /// One that runs is shared whoever started it; any other is to start in `client_env`.
    pub fn server(&self, language: &str, client_env: &Arc<ClientEnv>) -> Result<Arc<Server>> {
        let mut starters = self.starters.lock();
        let is_running = self.supervisor.existing(language).is_some_and(|server| server.is_running());
        if !is_running && starters.get(language).is_some_and(|starter| !starter.is_same(client_env)) {
            starters.remove(language);
            self.supervisor.retire(language);
        }
        self.server_of(language, starters.entry(language.to_owned()).or_insert_with(|| client_env.clone()))
    }

    /// As [`Self::server`], but one that has failed for another client stays, to be reported.
    pub fn server_for_status(&self, language: &str, client_env: &Arc<ClientEnv>) -> Result<Arc<Server>> {
        let starter = self.starters.lock().get(language).cloned();
        let starter = starter.filter(|_| self.supervisor.existing(language).is_some());
        self.server(language, starter.as_ref().unwrap_or(client_env))
    }

    fn server_of(&self, language: &str, client_env: &ClientEnv) -> Result<Arc<Server>> {
        let launch = self.launch(language, client_env).inspect_err(|_| self.supervisor.retire(language))?;
        Ok(self.supervisor.server(launch))
    }

    /// Makes the next server in line the one to use, if `server` is the built-in one, cannot be compiled or started,
    /// and was not chosen by name. Returns whether it did.
    pub fn fall_back_from(&self, server: &Server) -> bool {
        let launch = server.launch();
        let Some(cause) = server.why_unusable() else { return false };
        let others: Vec<ServerSpec> = launch.language.servers.iter().filter(|it| !is_built_in(it)).cloned().collect();
        let is_chosen = self.trusted_settings(&launch.language.name).server.is_some();
        if is_chosen || self.machine.installer.find(&others, &launch.environment).is_none() {
            return false;
        }
        *self.built_in_failure.lock() = Some(cause);
        true
    }

    /// Lets the built-in C# server be tried again.
    pub fn forget_built_in_failure(&self) {
        *self.built_in_failure.lock() = None;
    }

    /// Says so if `server` is used only because the built-in one failed.
    pub fn fallback_notice(&self, server: &Server) -> Option<String> {
        let launch = server.launch();
        let cause = self.built_in_failure.lock().clone()?;
        if !launch.language.servers.iter().any(is_built_in) || is_built_in(&launch.installed.spec) {
            return None;
        }
        Some(format!("{} stands in for the built-in C# server, which failed: {cause}", launch.installed.spec.name))
    }

    /// The server that symbridge could install for `name`, if that is all that is missing.
    pub fn installable(&self, name: &str, environment: &Environment) -> Option<ServerSpec> {
        let (language, configured) = (catalog::language(name)?, self.trusted_settings(name));
        let spec = language.servers.iter().find(|server| server.package.is_some())?;
        // One that is not its language's first choice is installed only for those who name it.
        let chosen = configured.server.as_deref().unwrap_or(&language.servers.first()?.name);
        let is_wanted = self.settings().enables(name)
            && configured.server_path.is_none()
            && chosen.eq_ignore_ascii_case(&spec.name)
            && (name != "csharp" || !self.dotnet_scope().projects.is_empty());
        let is_running = self.supervisor.existing(name).is_some();
        (is_wanted && !is_running && self.installed(language, environment).is_err()).then(|| spec.clone())
    }

    fn launch(&self, name: &str, client_env: &ClientEnv) -> Result<Launch> {
        let language = catalog::language(name).cloned().unwrap_or_else(|| added_language(name));
        let settings = self.settings();
        if !settings.enables(name) {
            return Err(Code::Unavailable
                .error(format!("{name} is not among the `languages` in the project's settings. Add it there")));
        }
        let installed = self.installed(&language, &client_env.environment)?;
        let mut dotnet = DotnetProjects::default();
        if name == "csharp" {
            let scope = self.dotnet_scope();
            if scope.projects.is_empty() {
                return Err(Code::Unavailable.error(scope.summary.clone()));
            }
            dotnet = scope.for_server(&self.index, client_env.options.may_restore);
            dotnet.extra_analyzers = self.extra_analyzers(client_env).paths;
        }
        Ok(Launch {
            extensions: settings.servers.get(name).map(|server| server.extensions.clone()).unwrap_or_default(),
            language,
            installed,
            dotnet,
            index: self.index.clone(),
            environment: client_env.environment.clone(),
            cache: self.machine.folders.cache.clone(),
            limits: client_env.options.server_limits,
        })
    }

    pub fn installed(&self, language: &CatalogEntry, environment: &Environment) -> Result<Installed> {
        let configured = self.trusted_settings(&language.name);
        let key = format!("ls_specific_settings.{}", language.name);
        let mut servers = language.servers.clone();
        if let Some(wanted) = &configured.server {
            servers.retain(|server| server.name.eq_ignore_ascii_case(wanted));
            if servers.is_empty() {
                let known: Vec<_> = language.servers.iter().map(|server| server.name.as_str()).collect();
                return Err(Code::InvalidArgument
                    .error(format!("{key}.server is {wanted:?}. Set it to one of: {}", known.join(", "))));
            }
        }
        // A path names another program than ours, even if that is `dotnet` with an assembly among its arguments.
        let is_passed_over = configured.server_path.is_some() || self.built_in_failure.lock().is_some();
        if configured.server.is_none() && is_passed_over {
            servers.retain(|server| !is_built_in(server));
        }
        let mut installed = match &configured.server_path {
            Some(path) => self.installed_at(path, &servers, environment).ok_or_else(|| {
                Code::Unavailable.error(format!(
                    "{key}.server_path is {path}, which is not a program that can be run. Correct or remove it"
                ))
            })?,
            None => self.machine.installer.find(&servers, environment).ok_or_else(|| {
                let how = servers
                    .first()
                    .map_or(format!("Set {key}.server_path"), |it| format!("Install it: {}", it.install));
                let distrust = self.untrusted_settings_warning().map(|it| format!(" ({it})")).unwrap_or_default();
                Code::Unavailable.error(format!("no {} language server is installed{distrust}. {how}", language.title))
            })?,
        };
        let spec = &mut installed.spec;
        if is_built_in(spec) {
            return Ok(installed);
        }
        spec.args = configured.args.unwrap_or_else(|| spec.args.clone());
        spec.signals = configured.signals.unwrap_or_else(|| spec.signals.clone());
        merge(&mut spec.initialization_options, configured.initialization_options);
        merge(&mut spec.settings, configured.settings);
        Ok(installed)
    }

    /// Says so if the settings name programs that will not be run.
    pub fn untrusted_settings_warning(&self) -> Option<&'static str> {
        let is_cut = |(name, server): (&String, &ServerSettings)| *server != self.trusted_settings(name);
        self.settings().servers.iter().any(is_cut).then_some(
            "the settings' server paths and options are not used, because only a project that is registered, or named on symbridge's command line, may choose what runs",
        )
    }

    /// Arguments and options can load code just as a path can.
    fn trusted_settings(&self, language: &str) -> ServerSettings {
        let configured = self.settings().servers.get(language).cloned().unwrap_or_default();
        if configured == ServerSettings::default() || self.machine.trusts(self.root()) {
            configured
        } else {
            ServerSettings { server: configured.server, extensions: configured.extensions, ..ServerSettings::default() }
        }
    }

    /// The program at `typed`, taken for whichever of `servers` has its name, else for the first.
    fn installed_at(&self, typed: &str, servers: &[ServerSpec], environment: &Environment) -> Option<Installed> {
        let is_bare = !typed.contains(['/', '\\']);
        let on_path = is_bare.then(|| environment.find(typed)).flatten();
        let program = on_path.or_else(|| environment.find(self.machine.folders.expand(typed, self.root())))?;
        let is_namesake =
            |name: &String| [program.file_name(), program.file_stem()].contains(&Path::new(name).file_name());
        let spec = servers.iter().find(|server| server.programs.iter().any(is_namesake)).or(servers.first());
        let unknown = || ServerSpec {
            name: program.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            needs_open: true,
            ..ServerSpec::default()
        };
        Some(Installed { spec: spec.cloned().unwrap_or_else(unknown), program })
    }
}

fn is_built_in(server: &ServerSpec) -> bool {
    server.dialect == Dialect::BuiltIn
}

fn added_language(name: &str) -> CatalogEntry {
    CatalogEntry { name: name.to_owned(), title: name.to_owned(), ..CatalogEntry::default() }
}

/// Objects are merged key by key, so that one option does not undo ours.
fn merge(base: &mut serde_json::Value, extra: serde_json::Value) {
    match extra {
        serde_json::Value::Null => {}
        serde_json::Value::Object(entries) if base.is_object() => {
            entries.into_iter().for_each(|(key, it)| merge(&mut base[key], it))
        }
        extra => *base = extra,
    }
}
