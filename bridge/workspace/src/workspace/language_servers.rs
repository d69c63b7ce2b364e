//! This module hands out each language's server, and falls back to another when the built-in C# server fails.

use std::sync::Arc;

use symbridge_base::error::{Code, Result};
use symbridge_base::settings::ClientEnv;
use symbridge_servers::catalog;
use symbridge_servers::{DotnetProjects, Launch, Server};

use super::Workspace;
use super::installed_servers::is_built_in;
use super::languages::added_language;
use crate::projects::uses_msbuild;

impl Workspace {
    /// Returns the server for `language`, which may not have been started. The error says what is missing.
    ///
    /// A running server is shared, whichever client started it. Any other will start in the environment `client_env`.
    pub fn server(&self, language: &str, client_env: &Arc<ClientEnv>) -> Result<Arc<Server>> {
        // The lock is held until the supervisor has the server, so that two clients cannot each put in their own.
        // Nothing below waits for the index or for a refresh.
        let mut environments = self.server_environments.lock();
        let is_running = self.supervisor.existing(language).is_some_and(|server| server.is_running());
        // A server that is not running, and was set up for another client's environment, makes way for a new one.
        if !is_running && environments.get(language).is_some_and(|other| !other.is_same(client_env)) {
            environments.remove(language);
            self.supervisor.retire(language);
        }

        let environment = environments.entry(language.to_owned()).or_insert_with(|| client_env.clone());
        match self.launch(language, environment) {
            Ok(launch) => Ok(self.supervisor.server(launch)),
            // The server can no longer be started, as when its language has been disabled, so one that is left from
            // before is ended.
            Err(error) => {
                self.supervisor.retire(language);
                Err(error)
            }
        }
    }

    /// As [`Self::server`], but a server that has failed for another client stays, so that its failure can be shown.
    pub fn server_for_status(&self, language: &str, client_env: &Arc<ClientEnv>) -> Result<Arc<Server>> {
        let started_in = self.server_environments.lock().get(language).cloned();
        match started_in {
            Some(environment) if self.supervisor.existing(language).is_some() => self.server(language, &environment),
            _ => self.server(language, client_env),
        }
    }

    /// Gives up on the built-in C# server, so that the next installed server of the language is used from now on.
    /// Returns whether it did.
    ///
    /// It does so only if `server` is the built-in one, cannot be compiled or started, was not chosen by name, and
    /// another is installed.
    pub fn fall_back_from(&self, server: &Server) -> bool {
        let Some(cause) = server.why_unusable() else { return false };
        let launch = server.launch();
        // A server that the settings choose by name is never swapped for another.
        if self.trusted_settings(&launch.language.name).server.is_some() {
            return false;
        }
        let mut others = launch.language.servers.clone();
        others.retain(|spec| !is_built_in(spec));
        if self.machine.installer.find(&others, &launch.environment).is_none() {
            return false;
        }
        *self.built_in_failure.lock() = Some(cause);
        true
    }

    /// Lets the built-in C# server be tried again.
    pub fn forget_built_in_failure(&self) {
        *self.built_in_failure.lock() = None;
    }

    /// Returns a sentence for the answer if `server` is used only because the built-in one failed.
    pub fn fallback_notice(&self, server: &Server) -> Option<String> {
        let cause = self.built_in_failure.lock().clone()?;
        let launch = server.launch();
        let language_has_built_in = launch.language.servers.iter().any(is_built_in);
        let is_stand_in = language_has_built_in && !is_built_in(&launch.installed.spec);
        if !is_stand_in {
            return None;
        }
        Some(format!("{} stands in for the built-in C# server, which failed: {cause}", launch.installed.spec.name))
    }

    /// Gathers all that it takes to start the server of the language `name`.
    fn launch(&self, name: &str, client_env: &ClientEnv) -> Result<Launch> {
        let settings = self.settings();
        if !settings.enables(name) {
            let message = format!("{name} is not among the `languages` in the project's settings. Add it there");
            return Err(Code::Unavailable.error(message));
        }
        let language = catalog::language(name).cloned().unwrap_or_else(|| added_language(name));
        let installed = self.installed(&language, &client_env.environment)?;
        let dotnet = if uses_msbuild(name) { self.projects_to_load(client_env)? } else { DotnetProjects::default() };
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

    fn projects_to_load(&self, client_env: &ClientEnv) -> Result<DotnetProjects> {
        let scope = self.dotnet_scope();
        if scope.projects.is_empty() {
            return Err(Code::Unavailable.error(scope.summary.to_string()));
        }
        let mut projects = scope.for_server(self.root(), client_env.options.may_restore);
        projects.extra_analyzers = self.extra_analyzers(client_env).paths;
        Ok(projects)
    }
}
