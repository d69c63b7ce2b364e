//! This module holds all of a repository's .NET projects, and which of them use which.

use std::collections::{BTreeSet, VecDeque};

use symbridge_base::gap::Gap;
use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;

use super::files::PROJECT_EXTENSIONS;
use super::membership::Membership;
use super::msbuild::Evaluator;
use super::project::Project;

/// Every .NET project, whether or not it is loaded. Methods name a project by its position in `all`.
#[derive(Debug, Default)]
pub struct Projects {
    /// The projects, in the order of their paths.
    pub all: Vec<Project>,
    /// A gap for each project that cannot be read. Such a project is in `all` too, with nothing but its path.
    pub warnings: Vec<Gap>,
    /// For each project, itself and all that it may use, directly or not.
    used: Vec<BTreeSet<usize>>,
    membership: Membership,
}

impl Projects {
    /// Reads every project file of the index. Blocks.
    pub fn read(index: &Index) -> Self {
        let mut paths = index.paths(&RelPath::root(), |path| path.has_extension(&PROJECT_EXTENSIONS));
        paths.sort_unstable();
        paths.dedup();

        let mut projects = Self::default();
        let mut evaluator = Evaluator::new(index);
        for path in &paths {
            let project = match Project::read(&mut evaluator, path, &paths) {
                Ok(project) => project,
                Err(problem) => {
                    projects.warnings.push(Gap::UnreadableProjectFile { path: path.clone(), problem });
                    Project::unreadable(path)
                }
            };
            projects.membership.add(&project);
            projects.all.push(project);
        }

        let directly_used: Vec<Vec<usize>> = projects.all.iter().map(|user| projects.directly_used_by(user)).collect();
        projects.used = (0..paths.len()).map(|start| reachable(start, &directly_used)).collect();
        projects
    }

    /// Finds a project by the path of its file.
    pub fn position(&self, path: &RelPath) -> Option<usize> {
        self.all.binary_search_by(|project| project.path.cmp(path)).ok()
    }

    /// Returns the projects that `file` belongs to, in order.
    ///
    /// For a source file, they are those that may compile it. For any other, they are those with the nearest folder
    /// around it. Projects that link the file in are among them in both cases.
    pub fn holding(&self, file: &RelPath) -> Vec<usize> {
        self.membership.holding(file)
    }

    /// Whether `user` may use `used`, directly or not. Every project uses itself.
    pub fn uses(&self, user: usize, used: usize) -> bool {
        self.used[user].contains(&used)
    }

    /// Returns `projects`, and the projects that use any of them, in order.
    pub fn dependents(&self, projects: &[usize]) -> Vec<usize> {
        (0..self.all.len()).filter(|&user| projects.iter().any(|&used| self.uses(user, used))).collect()
    }

    /// Returns loops of project references, so that each project that is in a loop is in at least one of them.
    pub fn cycles(&self) -> Vec<Vec<usize>> {
        let mut cycles = Vec::new();
        let mut reported = BTreeSet::new();
        for start in 0..self.all.len() {
            if !reported.contains(&start)
                && let Some(cycle) = self.shortest_cycle_through(start)
            {
                reported.extend(cycle.iter().copied());
                cycles.push(cycle);
            }
        }
        cycles
    }

    /// Returns the shortest chain of references that leads from `start` back to it, by a breadth-first search.
    fn shortest_cycle_through(&self, start: usize) -> Option<Vec<usize>> {
        let mut chains = VecDeque::from([vec![start]]);
        let mut seen = BTreeSet::new();
        while let Some(chain) = chains.pop_front() {
            let references = &self.all[*chain.last()?].references;
            let referred: Vec<usize> = references.iter().filter_map(|path| self.position(path)).collect();
            if referred.contains(&start) {
                return Some(chain);
            }
            for next in referred {
                // Only a project that uses `start` can lead back to it.
                if self.uses(next, start) && seen.insert(next) {
                    chains.push_back([chain.as_slice(), &[next]].concat());
                }
            }
        }
        None
    }

    fn directly_used_by(&self, user: &Project) -> Vec<usize> {
        (0..self.all.len()).filter(|&other| may_use_directly(user, &self.all[other])).collect()
    }
}

/// Whether `user` may refer to `other`, or to the package that is made from it.
fn may_use_directly(user: &Project, other: &Project) -> bool {
    // A reference such as `$(Libs)/Core.csproj` may lead to any project called `Core.csproj`. One that shows no file
    // name, such as `$(CoreProject)`, may lead to any project at all.
    let may_mean_other = |written: &String| written.ends_with(other.path.file_name()) || !written.ends_with("proj");
    user.references.contains(&other.path)
        || user.unknown_references.iter().any(may_mean_other)
        || user.packages.iter().any(|package| package.id.eq_ignore_ascii_case(&other.package_id))
}

/// Returns `start` and all that `edges` lead to from it.
fn reachable(start: usize, edges: &[Vec<usize>]) -> BTreeSet<usize> {
    let mut seen = BTreeSet::from([start]);
    let mut pending = vec![start];
    while let Some(project) = pending.pop() {
        for &next in &edges[project] {
            if seen.insert(next) {
                pending.push(next);
            }
        }
    }
    seen
}
