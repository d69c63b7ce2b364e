//! This module knows the type checkers: how a project configures each, and where its program is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use symbridge_cache::languages::Language;
use symbridge_cache::text::RelPath;
use symbridge_servers::catalog::{self, ServerSpec};
use symbridge_workspace::Query;

use super::projects::Project;
use crate::context::Context;
use crate::report::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Checker {
    Ty,
    Pyrefly,
    Mypy,
    Pyright,
    Basedpyright,
}

impl Checker {
    pub(super) const ALL: [Self; 5] = [Self::Ty, Self::Pyrefly, Self::Mypy, Self::Pyright, Self::Basedpyright];
    /// Those that can stand in where none is configured. mypy is left out, since it skips functions without types.
    pub(super) const QUICKEST_FIRST: [Self; 3] = [Self::Ty, Self::Pyrefly, Self::Pyright];

    /// Its name, which is also that of its program and of its table in `pyproject.toml`.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Ty => "ty",
            Self::Pyrefly => "pyrefly",
            Self::Mypy => "mypy",
            Self::Pyright => "pyright",
            Self::Basedpyright => "basedpyright",
        }
    }

    pub(super) fn reads_notebooks(self) -> bool {
        matches!(self, Self::Ty | Self::Pyrefly)
    }

    /// The files that are there only to configure it.
    fn own_files(self) -> &'static [&'static str] {
        match self {
            Self::Ty => &["ty.toml"],
            Self::Pyrefly => &["pyrefly.toml"],
            Self::Mypy => &["mypy.ini", ".mypy.ini"],
            Self::Pyright => &["pyrightconfig.json"],
            Self::Basedpyright => &[],
        }
    }

    /// Finds its program: beside the project's `interpreter`, on the search path, or where symbridge has installed it.
    pub(super) fn find(self, query: &Query, language: &Language, interpreter: Option<&Path>) -> Option<PathBuf> {
        let environment = &query.client_env.environment;
        let beside = |program: &Path| environment.find(program.with_file_name(self.name()));
        let installed =
            || query.workspace.machine.installer.find(std::slice::from_ref(self.server(language)?), environment);
        interpreter.and_then(beside).or_else(|| environment.find(self.name())).or_else(|| beside(&installed()?.program))
    }

    /// As [`Self::find`], but a checker that is missing is installed, if that is allowed and symbridge knows how.
    pub(super) fn find_or_install(self, cx: &Context, project: &Project) -> Option<PathBuf> {
        let query = &cx.query;
        let find = || self.find(query, cx.language, project.interpreter.as_deref());
        if find().is_none() && query.client_env.options.may_install {
            let installing =
                query.workspace.machine.installer.install(self.server(cx.language)?, &query.client_env.environment);
            cx.runtime.block_on(installing).ok()?;
        }
        find()
    }

    /// Returns the catalogue's language server that comes in one package with this checker.
    fn server(self, language: &Language) -> Option<&'static ServerSpec> {
        catalog::language(language.name)?.servers.iter().find(|server| server.name == self.name())
    }
}

/// Returns the folders that configure any checker, with the checkers that each does.
pub(super) fn configured(cx: &Context) -> BTreeMap<RelPath, Vec<Checker>> {
    let mut configured: BTreeMap<RelPath, Vec<Checker>> = BTreeMap::new();
    for checker in Checker::ALL {
        let mut folders: Vec<RelPath> = checker.own_files().iter().flat_map(|name| cx.folders_with(name)).collect();
        for folder in cx.folders_with("pyproject.toml") {
            if table_in_manifest(cx, &folder, checker).is_some() {
                folders.push(folder);
            }
        }
        if checker == Checker::Mypy {
            let has_section = |folder: &RelPath| cx.read(&folder.child("setup.cfg")).text().contains("[mypy]");
            folders.extend(cx.folders_with("setup.cfg").into_iter().filter(has_section));
        }

        for folder in folders {
            let checkers = configured.entry(folder).or_default();
            if !checkers.contains(&checker) {
                checkers.push(checker);
            }
        }
    }
    configured
}

/// Returns the checker's table in the `pyproject.toml` of `folder`.
fn table_in_manifest(cx: &Context, folder: &RelPath, checker: Checker) -> Option<toml_edit::Item> {
    let manifest: toml_edit::DocumentMut = cx.read(&folder.child("pyproject.toml")).text().parse().ok()?;
    manifest.get("tool")?.get(checker.name()).cloned()
}

/// Whether mypy's settings in `folder` say what it is to check. Unlike the others, it has to be told if they do not.
pub(super) fn mypy_knows_its_files(cx: &Context, folder: &RelPath) -> bool {
    const KEYS: &[&str] = &["files", "packages", "modules"];
    if table_in_manifest(cx, folder, Checker::Mypy).is_some_and(|table| KEYS.iter().any(|key| table.get(key).is_some()))
    {
        return true;
    }
    for name in ["mypy.ini", ".mypy.ini", "setup.cfg"] {
        let source = cx.read(&folder.child(name));
        let section = source.text().lines().skip_while(|line| line.trim() != "[mypy]").skip(1);
        let mut keys = section.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split('=').next());
        if keys.any(|key| KEYS.contains(&key.trim_end())) {
            return true;
        }
    }
    false
}

/// Whether mypy has stopped because it cannot give each file a module name of its own.
pub(super) fn has_clashing_modules(report: &Report) -> bool {
    let clashes = ["Duplicate module named", "Source file found twice"];
    report.findings.iter().any(|finding| clashes.iter().any(|clash| finding.message.starts_with(clash)))
}
