//! This module finds the `tsc` to run for a folder.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use serde_json::Value;
use symbridge_cache::languages::Language;
use symbridge_cache::text::RelPath;
use symbridge_servers::process::Command;
use symbridge_servers::{Installed, catalog};
use symbridge_workspace::Query;

use crate::context::Context;

/// The npm package of the compiler.
const PACKAGE: &str = "typescript";
/// The npm package of a `tsc` that also reads `.vue` files.
const VUE_PACKAGE: &str = "vue-tsc";

/// One installation of the compiler.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tsc {
    /// What a verdict calls it, such as `tsc 5.9`.
    pub(super) name: String,
    /// The major and the minor version of TypeScript.
    pub(super) version: (u32, u32),
    pub(super) node: PathBuf,
    /// The folder of its package, if the worker can load that as a library.
    pub(super) library: Option<PathBuf>,
    script: PathBuf,
}

impl Tsc {
    /// Returns the compilers that could check the project's `folder`, best first.
    ///
    /// If the project has installed one, that is the only one. Otherwise they are the user's, and the one that comes
    /// with the language server.
    pub(super) fn candidates(query: &Query, language: &Language, folder: &RelPath) -> Vec<Self> {
        let environment = &query.client_env.environment;
        let Some(node) = environment.find("node") else { return Vec::new() };
        let folder = folder.under(query.workspace.root());
        if let Some(own) = installed_package(&folder, PACKAGE).and_then(|package| Self::in_package(&node, &package)) {
            return vec![own.with_vue(&folder)];
        }

        let mut programs = environment.find_all("tsc");
        for server in catalog::language(language.name).iter().flat_map(|entry| &entry.servers) {
            let found = query.workspace.machine.installer.find(std::slice::from_ref(server), environment);
            programs.extend(found.map(|Installed { program, .. }| program));
        }
        let mut found = Vec::new();
        for program in programs {
            // The program is a link into its package, or else a script that lies near `node_modules`.
            let real_program = dunce::canonicalize(&program).unwrap_or(program);
            found.extend(
                installed_package(&real_program, PACKAGE).and_then(|package| Self::in_package(&node, &package)),
            );
        }
        // The newest is the quickest.
        found.sort_by_key(|tsc| Reverse(tsc.version));
        found.dedup_by_key(|tsc| tsc.version);
        found
    }

    fn in_package(node: &Path, package: &Path) -> Option<Self> {
        let manifest: Value = serde_json::from_slice(&std::fs::read(package.join("package.json")).ok()?).ok()?;
        let mut numbers = manifest["version"].as_str()?.split('.').map(str::parse);
        let version = (numbers.next()?.ok()?, numbers.next()?.ok()?);
        let script = package.join(manifest["bin"]["tsc"].as_str()?);
        let name = format!("tsc {}.{}", version.0, version.1);
        // Version 7 is a native program. It is no library, and is quick without the worker.
        let library = if matches!(version.0, 5 | 6) { dunce::canonicalize(package).ok() } else { None };
        Some(Self { name, version, node: node.to_owned(), library, script })
    }

    /// Returns `vue-tsc` in place of this compiler, if the project has installed that for `folder`.
    fn with_vue(self, folder: &Path) -> Self {
        match installed_package(folder, VUE_PACKAGE) {
            Some(package) => {
                Self { name: VUE_PACKAGE.to_owned(), script: package.join("bin/vue-tsc.js"), library: None, ..self }
            }
            None => self,
        }
    }

    /// Begins a command for the project file at `config`. It runs in the copy's root, and prints paths from there.
    pub(super) fn command(&self, cx: &Context, config: &RelPath) -> Command {
        let mut command = cx.command(&self.node, &RelPath::root());
        command.arg(&self.script).arg("--project").arg(cx.in_copy(config));
        command
    }
}

/// Returns the folder of the npm package `name` that Node would find from `start`.
fn installed_package(start: &Path, name: &str) -> Option<PathBuf> {
    start.ancestors().map(|folder| folder.join("node_modules").join(name)).find(|package| package.is_dir())
}
