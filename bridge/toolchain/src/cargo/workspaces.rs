//! This module asks Cargo which workspaces a project has, and how their packages depend on each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use symbridge_base::gap::Gap;
use symbridge_cache::text::{ContentHash, RelPath};
use symbridge_workspace::caches::Derived;

use super::{MANIFEST, PROGRAM, command, is_project_file};
use crate::context::{Context, innermost};
use crate::imports::{ImportGraph, Target};

/// All of a project's workspaces. A package that is in none is a workspace of its own.
#[derive(Default)]
pub(super) struct Workspaces {
    workspaces: Vec<CargoWorkspace>,
    /// The folder of every manifest.
    folders: BTreeSet<RelPath>,
    /// Why Cargo cannot read the manifest in a folder.
    failures: BTreeMap<RelPath, Gap>,
}

pub(super) struct CargoWorkspace {
    /// The folder of its top manifest, in the copy. That can lie above the project's root.
    pub(super) root: PathBuf,
    /// Its packages, by their folders.
    packages: BTreeMap<RelPath, Package>,
}

/// What `cargo metadata` prints.
#[derive(Deserialize)]
struct Metadata {
    workspace_root: PathBuf,
    packages: Vec<Package>,
}

#[derive(Deserialize)]
pub(super) struct Package {
    pub(super) id: String,
    pub(super) features: BTreeMap<String, Vec<String>>,
    manifest_path: PathBuf,
    name: String,
    dependencies: Vec<Dependency>,
    targets: Vec<CargoTarget>,
}

#[derive(Deserialize)]
struct CargoTarget {
    kind: Vec<String>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    /// The name that the manifest gives it, if that is not its own.
    rename: Option<String>,
    optional: bool,
}

impl Package {
    /// Returns the names by which code knows the dependencies that only a feature brings in.
    pub(super) fn optional_dependencies(&self) -> impl Iterator<Item = String> {
        let optional = self.dependencies.iter().filter(|dependency| dependency.optional);
        optional.map(|dependency| dependency.rename.as_ref().unwrap_or(&dependency.name).replace('-', "_"))
    }
}

impl Workspaces {
    /// Returns the workspaces of the copy. Cargo is asked again only after a manifest or the list of files has changed.
    pub(super) fn of(cx: &Context) -> Arc<Self> {
        let known = cx.query.workspace.slot::<Derived<ContentHash, Self>>();
        let key = cx.copy.fingerprint(is_project_file);
        if let Some(workspaces) = known.get(&key) {
            return workspaces;
        }
        let workspaces = Arc::new(Self::find(cx));
        // If Cargo could read no workspace, the result is not kept. The cause may lie with the machine, such as a
        // toolchain that is yet to be installed, and so may go away although no manifest changes.
        if !workspaces.workspaces.is_empty() {
            known.insert(key, workspaces.clone());
        }
        workspaces
    }

    fn find(cx: &Context) -> Self {
        let mut found = Self { folders: cx.folders_with(MANIFEST), ..Self::default() };
        for folder in &found.folders {
            if found.workspaces.iter().any(|workspace| workspace.packages.contains_key(folder)) {
                continue;
            }
            match CargoWorkspace::around(cx, folder) {
                // A workspace's top manifest need not be a package, so the test above can miss that its workspace is
                // known.
                Ok(workspace) if found.workspaces.iter().any(|known| known.root == workspace.root) => {}
                Ok(workspace) => found.workspaces.push(workspace),
                Err(gap) => {
                    found.failures.insert(folder.clone(), gap);
                }
            }
        }
        found
    }

    /// Returns a graph in which each of `sources` imports every file of its own package, and of the packages that its
    /// package depends on.
    ///
    /// `sources` must include those that the edit deletes.
    pub(super) fn graph<'a>(&self, sources: impl Iterator<Item = &'a RelPath>) -> ImportGraph {
        // A dependency is matched by name and not by path, since `[patch]` can lead any to a package of the project.
        let mut folders_by_name: BTreeMap<&str, Vec<&RelPath>> = BTreeMap::new();
        let packages = || self.workspaces.iter().flat_map(|workspace| &workspace.packages);
        for (folder, package) in packages() {
            folders_by_name.entry(&package.name).or_default().push(folder);
        }

        // A package's manifest stands for the package. It imports the package's files, and they import it.
        let mut graph = ImportGraph::new(|path| vec![path.as_str().to_owned()]);
        let module = |path: &RelPath| Target::Module(path.as_str().to_owned());
        for path in sources {
            if let Some(folder) = innermost(&self.folders, path) {
                graph.add(path, module(&folder.child(MANIFEST)));
                graph.add(&folder.child(MANIFEST), module(path));
            }
        }
        for (folder, package) in packages() {
            for dependency in &package.dependencies {
                for other in folders_by_name.get(dependency.name.as_str()).into_iter().flatten() {
                    graph.add(&folder.child(MANIFEST), module(&other.child(MANIFEST)));
                }
            }
        }
        graph
    }

    /// Whether `path` is an integration test, an example or a benchmark of a package that has no library, and only that
    /// package's `src` folder is `edited`. Nothing can import a program.
    pub(super) fn is_beside_program(&self, path: &RelPath, edited: &BTreeSet<RelPath>) -> bool {
        let Some(folder) = self.folder_of(path) else { return false };
        let Some(package) = self.workspaces.iter().find_map(|workspace| workspace.packages.get(folder)) else {
            return false;
        };
        let mut kinds = package.targets.iter().flat_map(|target| &target.kind);
        let has_library = kinds.any(|kind| kind.ends_with("lib") || kind == "proc-macro");
        let is_beside = ["tests", "examples", "benches"].iter().any(|name| folder.child(name).holds(path));
        !has_library && is_beside && edited.iter().all(|file| folder.child("src").holds(file))
    }

    /// Returns the folder of the manifest that `path` belongs to.
    fn folder_of(&self, path: &RelPath) -> Option<&RelPath> {
        innermost(&self.folders, path)
    }

    /// Returns the workspaces that have any of `files` in their packages.
    pub(super) fn holding(&self, files: &BTreeSet<RelPath>) -> Vec<&CargoWorkspace> {
        let folders: BTreeSet<&RelPath> = files.iter().filter_map(|path| self.folder_of(path)).collect();
        let holds_any = |workspace: &&CargoWorkspace| workspace.packages.keys().any(|folder| folders.contains(folder));
        self.workspaces.iter().filter(holds_any).collect()
    }

    /// Returns why Cargo cannot read the manifests that any of `files` belong to.
    pub(super) fn failures_for(&self, files: &BTreeSet<RelPath>) -> Vec<Gap> {
        let folders: BTreeSet<&RelPath> = files.iter().filter_map(|path| self.folder_of(path)).collect();
        folders.into_iter().filter_map(|folder| self.failures.get(folder)).cloned().collect()
    }
}

impl CargoWorkspace {
    /// Asks Cargo for the workspace of the manifest in `folder`.
    fn around(cx: &Context, folder: &RelPath) -> Result<Self, Gap> {
        let mut command = command(cx, PROGRAM, &cx.in_copy(folder));
        command.args(["metadata", "--no-deps", "--format-version=1"]);
        let output = cx.run(PROGRAM, command)?;
        let Ok(metadata) = serde_json::from_str::<Metadata>(&output.stdout) else {
            return Err(cx.failure(PROGRAM, output.complaint()));
        };

        let mut packages = BTreeMap::new();
        for package in metadata.packages {
            if let Some(manifest) = cx.path_of(&package.manifest_path) {
                packages.insert(manifest.parent(), package);
            }
        }
        Ok(Self { root: metadata.workspace_root, packages })
    }

    /// Returns the innermost of its packages that holds `path`.
    pub(super) fn package_of(&self, path: &RelPath) -> Option<&Package> {
        path.ancestors().find_map(|folder| self.packages.get(&folder))
    }
}
