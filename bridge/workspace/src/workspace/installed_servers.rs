//! This module finds the program that serves a language, given the catalogue, the settings and what is installed.

use std::path::Path;

use serde_json::Value;
use symbridge_base::error::{Code, Error, Result};
use symbridge_base::settings::ServerSettings;
use symbridge_servers::catalog::{self, CatalogEntry, Dialect, ServerSpec};
use symbridge_servers::{Environment, Installed};

use super::Workspace;
use crate::projects::uses_msbuild;

const UNTRUSTED_SETTINGS: &str = "the settings' server paths and options are not used, because only a project that is \
    registered, or named on symbridge's command line, may choose what runs";

impl Workspace {
    /// Returns the program to run for `language`, with the settings' arguments and options applied.
    pub fn installed(&self, language: &CatalogEntry, environment: &Environment) -> Result<Installed> {
        let configured = self.trusted_settings(&language.name);
        let candidates = self.candidate_servers(language, &configured)?;
        let mut installed = match &configured.server_path {
            Some(path) => self.installed_at(path, &candidates, environment).ok_or_else(|| {
                Code::Unavailable.error(format!(
                    "{}.server_path is {path}, which is not a program that can be run. Correct or remove it",
                    settings_key(language)
                ))
            })?,
            None => {
                let found = self.machine.installer.find(&candidates, environment);
                found.ok_or_else(|| self.not_installed(language, &candidates))?
            }
        };
        // The built-in server takes no arguments or options from the settings.
        if !is_built_in(&installed.spec) {
            apply_settings(&mut installed.spec, configured);
        }
        Ok(installed)
    }

    /// Returns the server that symbridge could install for the language `name`, if that is all that is missing.
    pub fn installable(&self, name: &str, environment: &Environment) -> Option<ServerSpec> {
        let language = catalog::language(name)?;
        let configured = self.trusted_settings(name);
        // A server that is not its language's first choice is installed only for those who name it.
        let chosen = configured.server.as_deref().unwrap_or(&language.servers.first()?.name);
        let spec = language.servers.iter().find(|server| chosen.eq_ignore_ascii_case(&server.name))?;
        if !self.settings().enables(name) || configured.server_path.is_some() || spec.package.is_none() {
            return None;
        }
        // With no project to load, the server would not be started.
        if uses_msbuild(name) && self.dotnet_scope().projects.is_empty() {
            return None;
        }
        if self.supervisor.existing(name).is_some() || self.installed(language, environment).is_ok() {
            return None;
        }
        Some(spec.clone())
    }

    /// Returns a warning if the settings name programs or options that will not be used.
    pub(crate) fn untrusted_settings_warning(&self) -> Option<&'static str> {
        let has_unused_settings =
            self.settings().servers.iter().any(|(name, written)| *written != self.trusted_settings(name));
        if has_unused_settings { Some(UNTRUSTED_SETTINGS) } else { None }
    }

    /// Returns the settings of a language's server, without those that an untrusted project may not make.
    ///
    /// Arguments and options are among those, since they can load code just as a path can.
    pub(super) fn trusted_settings(&self, language: &str) -> ServerSettings {
        let configured = self.settings().servers.get(language).cloned().unwrap_or_default();
        // Asking about trust reads the user's settings, which is needless if nothing is configured.
        if configured == ServerSettings::default() || self.machine.trusts(self.root()) {
            return configured;
        }
        ServerSettings { server: configured.server, extensions: configured.extensions, ..ServerSettings::default() }
    }

    /// Returns those of the catalogue's servers for `language` that may be used, best first.
    fn candidate_servers(&self, language: &CatalogEntry, configured: &ServerSettings) -> Result<Vec<ServerSpec>> {
        let mut servers = language.servers.clone();
        if let Some(wanted) = &configured.server {
            servers.retain(|server| server.name.eq_ignore_ascii_case(wanted));
            if servers.is_empty() {
                let known: Vec<&str> = language.servers.iter().map(|server| server.name.as_str()).collect();
                return Err(Code::InvalidArgument.error(format!(
                    "{}.server is {wanted:?}. Set it to one of: {}",
                    settings_key(language),
                    known.join(", ")
                )));
            }
        } else if configured.server_path.is_some() || self.built_in_failure.lock().is_some() {
            // The built-in server is ruled out once it has failed. A `server_path` rules it out too, even a path to
            // `dotnet`, which is the built-in server's program: the user then means to run an assembly of their own.
            servers.retain(|server| !is_built_in(server));
        }
        Ok(servers)
    }

    /// Finds the program that the setting `server_path` names as `typed`, and decides which server it is.
    ///
    /// It is the one of `candidates` whose executable has the same name, or else the first. A language that only the
    /// settings know has no candidates, and gets a plain spec.
    fn installed_at(&self, typed: &str, candidates: &[ServerSpec], environment: &Environment) -> Option<Installed> {
        let is_bare_name = !typed.contains(['/', '\\']);
        let on_path = if is_bare_name { environment.find(typed) } else { None };
        let program = on_path.or_else(|| environment.find(self.machine.folders.expand(typed, self.root())))?;

        let is_name_of_program =
            |name: &String| [program.file_name(), program.file_stem()].contains(&Path::new(name).file_name());
        let named_alike = candidates.iter().find(|server| server.programs.iter().any(is_name_of_program));
        let spec = match named_alike.or(candidates.first()) {
            Some(spec) => spec.clone(),
            None => ServerSpec {
                name: program.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
                needs_open: true,
                ..ServerSpec::default()
            },
        };
        Some(Installed { spec, program })
    }

    fn not_installed(&self, language: &CatalogEntry, candidates: &[ServerSpec]) -> Error {
        let advice = match candidates.first() {
            Some(server) => format!("Install it: {}", server.install),
            None => format!("Set {}.server_path", settings_key(language)),
        };
        let aside = self.untrusted_settings_warning().map(|warning| format!(" ({warning})")).unwrap_or_default();
        Code::Unavailable.error(format!("no {} language server is installed{aside}. {advice}", language.title))
    }
}

pub(super) fn is_built_in(server: &ServerSpec) -> bool {
    server.dialect == Dialect::BuiltIn
}

/// The key of the settings file under which the server of `language` is configured.
fn settings_key(language: &CatalogEntry) -> String {
    format!("ls_specific_settings.{}", language.name)
}

fn apply_settings(spec: &mut ServerSpec, configured: ServerSettings) {
    if let Some(args) = configured.args {
        spec.args = args;
    }
    if let Some(signals) = configured.signals {
        spec.signals = signals;
    }
    merge(&mut spec.initialization_options, configured.initialization_options);
    merge(&mut spec.settings, configured.settings);
}

/// Puts `extra` into `base`. Objects are merged key by key, so that one option of the user's does not undo ours.
fn merge(base: &mut Value, extra: Value) {
    match extra {
        Value::Null => {}
        Value::Object(entries) if base.is_object() => {
            for (key, value) in entries {
                merge(&mut base[key], value);
            }
        }
        extra => *base = extra,
    }
}
