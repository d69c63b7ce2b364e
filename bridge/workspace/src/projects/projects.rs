//! All of a repository's .NET projects, and which use which.

use std::collections::BTreeSet;

use symbridge_base::gap::Gap;
use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;

use super::msbuild::Evaluator;
use super::project::{PROJECT_EXTENSIONS, Project};

#[derive(Debug, Default)]
pub struct Projects {
    /// In path order.
    pub all: Vec<Project>,
    /// Those that cannot be read, each with why. They are in `all`, empty.
    pub warnings: Vec<Gap>,
    /// By project, itself and all that it may use, directly or not.
    used: Vec<BTreeSet<usize>>,
}

impl Projects {
    pub fn read(index: &Index) -> Self {
        let paths = index.paths(&RelPath::root(), |path| path.has_extension(&PROJECT_EXTENSIONS));
        let (mut projects, mut evaluator) = (Self::default(), Evaluator::new(index));
        for path in paths.iter().collect::<BTreeSet<_>>() {
            projects.all.push(Project::read(&mut evaluator, path, &paths).unwrap_or_else(|problem| {
                projects.warnings.push(Gap::UnreadableProjectFile { path: path.clone(), message: problem });
                Project { path: path.clone(), ..Project::default() }
            }));
        }
        let direct: Vec<Vec<usize>> = projects.all.iter().map(|project| projects.may_use(project)).collect();
        projects.used = (0..direct.len()).map(|start| closure(start, |it| direct[it].clone())).collect();
        projects
    }

    /// With the projects whose packages it uses. A reference that is not known may be to any of its name.
    fn may_use(&self, project: &Project) -> Vec<usize> {
        let is_meant = |other: &Project| {
            let could_be = |written: &String| written.ends_with(other.path.file_name()) || !written.ends_with("proj");
            project.references.contains(&other.path)
                || project.unknown_references.iter().any(could_be)
                || project.packages.iter().any(|it| it.id.eq_ignore_ascii_case(&other.package_id))
        };
        (0..self.all.len()).filter(|&it| is_meant(&self.all[it])).collect()
    }

    pub fn position(&self, path: &RelPath) -> Option<usize> {
        self.all.binary_search_by(|project| project.path.cmp(path)).ok()
    }

    pub fn uses(&self, user: usize, used: usize) -> bool {
        self.used[user].contains(&used)
    }

    /// `projects`, and those that use any.
    pub fn dependents(&self, projects: &[usize]) -> Vec<usize> {
        (0..self.all.len()).filter(|&user| projects.iter().any(|&it| self.uses(user, it))).collect()
    }

    /// Those with the nearest folder around `file`, and those that link it in.
    pub fn holding(&self, file: &RelPath) -> Vec<usize> {
        let depth = |project: &Project| {
            let folder = project.path.as_str().strip_suffix(project.path.file_name())?;
            (file.as_str().starts_with(folder) && file.is_outside() == project.path.is_outside())
                .then_some(folder.len())
        };
        let nearest = self.all.iter().filter_map(depth).max();
        let holds = |project: &Project| {
            nearest.is_some() && depth(project) == nearest
                || project.linked.iter().chain(&project.content).any(|it| it.holds(file))
        };
        (0..self.all.len()).filter(|&it| holds(&self.all[it])).collect()
    }

    /// One loop of project references for each set of projects that refer to each other.
    pub fn cycles(&self) -> Vec<Vec<usize>> {
        let referred =
            |it: usize| self.all[it].references.iter().filter_map(|path| self.position(path)).collect::<Vec<_>>();
        let (mut cycles, mut reported) = (Vec::new(), BTreeSet::new());
        for start in 0..self.all.len() {
            if reported.contains(&start) {
                continue;
            }
            let (mut paths, mut seen) = (std::collections::VecDeque::from([vec![start]]), BTreeSet::new());
            while let Some(path) = paths.pop_front() {
                let next = path.last().map(|&it| referred(it)).unwrap_or_default();
                if next.contains(&start) {
                    reported.extend(path.iter().copied());
                    cycles.push(path);
                    break;
                }
                let back = next.into_iter().filter(|&it| self.uses(it, start) && seen.insert(it));
                paths.extend(back.map(|it| [path.as_slice(), &[it]].concat()));
            }
        }
        cycles
    }
}

fn closure(start: usize, next: impl Fn(usize) -> Vec<usize>) -> BTreeSet<usize> {
    let (mut seen, mut pending) = (BTreeSet::from([start]), vec![start]);
    while let Some(project) = pending.pop() {
        pending.extend(next(project).into_iter().filter(|&it| seen.insert(it)));
    }
    seen
}
