//! The scope is the set of projects that the C# server loads: the chosen ones, and all that they refer to.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use symbridge_base::gap::{Gap, ScopeSummary, UnreadableFile};
use symbridge_cache::index::{Index, IndexedFile};
use symbridge_cache::text::RelPath;
use symbridge_servers::DotnetProjects;

use super::choice::{Choice, default_choice};
use super::files::{is_choosable, is_csharp_project, is_solution, is_visual_basic_project, locate};
use super::membership::Membership;
use super::msbuild::Evaluator;
use super::project::Project;
use super::solution::{missing_entries, projects_in_any_language};

/// The projects to load, worked out from their files. MSBuild is never run for this.
#[derive(Debug, Default)]
pub struct Scope {
    /// Says which solution or project files were chosen and why, or else why nothing is loaded.
    pub summary: ScopeSummary,
    /// The solution or project files that it comes from.
    pub sources: Vec<RelPath>,
    /// The C# projects, sorted. It is empty if nothing can be loaded.
    pub projects: Vec<RelPath>,
    /// The Visual Basic projects. They can use the C# projects, and be used by them.
    pub visual_basic: Vec<RelPath>,
    /// The solutions and projects that were left out because they cannot be read.
    pub unreadable: Vec<UnreadableFile>,
    /// The solution's entries that a build would fail on.
    pub missing: Vec<Gap>,
    /// How many of the repository's C# projects are not loaded.
    pub left_out: usize,
    /// Whether the repository has any solution or project.
    pub is_dotnet: bool,
    /// The solution that lists exactly the loaded projects, if there is one.
    exact_solution: Option<RelPath>,
    /// What each project refers to. It is `None` where only a build can work that out.
    references: BTreeMap<RelPath, Option<Vec<RelPath>>>,
    restorable: Vec<RelPath>,
    analyzers: Vec<RelPath>,
    /// The projects' folders, and the source files and folders that they compile from elsewhere.
    parts: BTreeSet<RelPath>,
    membership: Membership,
}

impl Scope {
    /// Works out the scope from the `chosen` solutions or projects, or from a default if there are none. Blocks.
    pub fn resolve(index: &Index, chosen: &[String]) -> Self {
        let choosable = index.paths(&RelPath::root(), |path| is_choosable(path) && !path.is_outside());
        let is_dotnet = !choosable.is_empty() || !chosen.is_empty();
        let (projects, solutions): (Vec<_>, Vec<_>) = choosable.into_iter().partition(is_csharp_project);
        let Choice { files, summary } = if chosen.is_empty() {
            default_choice(index, &solutions, &projects)
        } else {
            let files: Vec<RelPath> = chosen.iter().map(|path| locate(index, &RelPath::root(), path)).collect();
            Choice { files: files.clone(), summary: ScopeSummary::Chosen { files } }
        };

        let mut scope = Self { summary, is_dotnet, ..Self::default() };
        let listed = scope.read_sources(index, &files);
        scope.add_with_references(index, &listed, &projects);
        scope.left_out = projects.iter().filter(|project| scope.projects.binary_search(project).is_err()).count();
        // A server can be given the user's own solution only if following references has added no project to it.
        if let [file] = files.as_slice()
            && is_solution(file)
            && listed.iter().eq(scope.references.keys())
        {
            scope.exact_solution = Some(file.clone());
        }
        if !files.is_empty() && scope.projects.is_empty() {
            let unreadable = scope.unreadable.first().cloned();
            scope.summary = ScopeSummary::NothingLoadable { from: Box::new(scope.summary), unreadable };
        }
        scope.sources = files;
        scope
    }

    /// Whether the choice of projects lets a server see `file`. It always does for a language that has no MSBuild
    /// projects.
    pub fn loads(&self, file: &IndexedFile) -> bool {
        !file.grammar.language().projects.uses_msbuild || self.covers(&file.path)
    }

    /// Whether a loaded project may compile `file`. A file that is no source only has to lie in such a project.
    pub fn covers(&self, file: &RelPath) -> bool {
        !self.membership.compiling(file).is_empty()
    }

    /// Returns the loaded projects that may compile `file`, which need not exist yet.
    pub fn compiling(&self, file: &RelPath) -> Vec<&RelPath> {
        self.membership.compiling(file).into_iter().map(|project| self.membership.path(project)).collect()
    }

    /// Returns a loaded project with the nearest folder around `file`, whether or not it compiles the file.
    pub fn nearest_project(&self, file: &RelPath) -> Option<&RelPath> {
        Some(self.membership.path(self.membership.nearest(file)?))
    }

    /// Returns a loaded project that includes `file` by its very name, and so has to change if the file moves.
    pub fn names_one_by_one(&self, file: &RelPath) -> Option<&RelPath> {
        Some(self.membership.path(self.membership.naming(file)?))
    }

    /// Returns an analyzer that a project names and that is not on disk. Servers skip such a one without a word.
    pub fn missing_analyzer(&self, root: &Path) -> Option<&RelPath> {
        self.analyzers.iter().find(|analyzer| !analyzer.under(root).exists())
    }

    /// Returns the outermost folders and files beyond the root that the projects are made of.
    pub(crate) fn outside_paths(&self) -> Vec<RelPath> {
        // A path such as `..` or `../..` is left out. It holds the root itself, whose files the index would then list
        // twice.
        let outside: Vec<&RelPath> =
            self.parts.iter().filter(|path| path.is_outside() && path.file_name() != "..").collect();
        let mut outermost = Vec::new();
        for &path in &outside {
            if !outside.iter().any(|&other| other != path && other.holds(path)) {
                outermost.push(path.clone());
            }
        }
        outermost
    }

    /// Describes the projects as a server is told of them, with absolute paths. `extra_analyzers` is left for the
    /// caller to fill, since those come from the settings.
    pub(crate) fn for_server(&self, root: &Path, may_restore: bool) -> DotnetProjects {
        let absolute = |paths: &[RelPath]| paths.iter().map(|path| path.under(root)).collect();
        let all: Vec<RelPath> = self.references.keys().cloned().collect();
        let mut references = BTreeMap::new();
        for (project, referred) in &self.references {
            // A project whose references are not known may refer to any.
            references.insert(project.under(root), absolute(referred.as_ref().unwrap_or(&all)));
        }
        DotnetProjects {
            visual_basic: absolute(&self.visual_basic),
            references,
            chosen: self.sources.first().map(|path| path.under(root)),
            extra_analyzers: Vec::new(),
            projects: absolute(&self.projects),
            solution: self.exact_solution.as_ref().map(|path| path.under(root)),
            restorable: if may_restore { absolute(&self.restorable) } else { Vec::new() },
        }
    }

    /// Returns the projects that the chosen `files` list, and notes what is wrong with those files.
    fn read_sources(&mut self, index: &Index, files: &[RelPath]) -> BTreeSet<RelPath> {
        let mut listed = BTreeSet::new();
        for file in files {
            self.missing.extend(missing_entries(index, file));
            match projects_in_any_language(index, file) {
                Ok(mut projects) => {
                    // A chosen file that is no solution lists itself, and is kept whatever its kind.
                    projects.retain(|project| project == file || is_compiled_by_roslyn(project));
                    listed.extend(projects);
                }
                Err(problem) => self.unreadable.push(UnreadableFile { path: file.clone(), problem }),
            }
        }
        listed
    }

    /// Adds the `listed` projects and, transitively, those that they refer to.
    fn add_with_references(&mut self, index: &Index, listed: &BTreeSet<RelPath>, known_projects: &[RelPath]) {
        let mut seen = listed.clone();
        let mut pending: VecDeque<RelPath> = listed.iter().cloned().collect();
        let mut evaluator = Evaluator::new(index);
        while let Some(file) = pending.pop_front() {
            let project = match Project::read(&mut evaluator, &file, known_projects) {
                Ok(project) => project,
                Err(problem) => {
                    self.unreadable.push(UnreadableFile { path: file, problem });
                    continue;
                }
            };
            for referred in &project.references {
                if is_compiled_by_roslyn(referred) && seen.insert(referred.clone()) {
                    pending.push_back(referred.clone());
                }
            }
            self.add(project);
        }
        self.projects.sort_unstable();
    }

    fn add(&mut self, project: Project) {
        self.membership.add(&project);
        self.parts.insert(project.path.parent());
        self.parts.extend(project.linked);
        self.analyzers.extend(project.analyzers);
        if project.is_restorable {
            self.restorable.push(project.path.clone());
        }

        let references = if project.unknown_references.is_empty() { Some(project.references) } else { None };
        self.references.insert(project.path.clone(), references);
        if is_visual_basic_project(&project.path) {
            self.visual_basic.push(project.path);
        } else {
            self.projects.push(project.path);
        }
    }
}

fn is_compiled_by_roslyn(project: &RelPath) -> bool {
    is_csharp_project(project) || is_visual_basic_project(project)
}
