//! This module decides which solutions or projects to load when nobody has chosen, and checks a choice.
//!
//! Loading everything in a large repository takes minutes and gigabytes. So where there is no clear answer, nothing
//! is loaded until someone chooses.

use std::collections::BTreeSet;

use symbridge_base::gap::{MainSolutionReason, ProjectFileProblem, ScopeSummary};
use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;

use super::files::{depth, is_choosable, is_visual_basic_project};
use super::solution::projects_of;

/// With no solution, up to this many projects are all loaded.
const MAX_UNSCOPED_PROJECTS: usize = 50;
/// Past this many solutions, they are not all read to see whether one covers the rest.
const MAX_COMPARED_SOLUTIONS: usize = 12;

/// The solutions or projects to load.
pub(super) struct Choice {
    /// It is empty if someone has to choose, or if there is nothing to choose from.
    pub(super) files: Vec<RelPath>,
    pub(super) summary: ScopeSummary,
}

/// Checks a file that someone has chosen, before the choice is saved.
pub(crate) fn check_choice(index: &Index, file: &RelPath) -> Result<(), ProjectFileProblem> {
    if !is_choosable(file) {
        return Err(ProjectFileProblem::NotChoosable);
    }
    if projects_of(index, file)?.is_empty() {
        return Err(ProjectFileProblem::NoCsharpProject);
    }
    Ok(())
}

/// Chooses among the repository's `solutions` and C# `projects`.
pub(super) fn default_choice(index: &Index, solutions: &[RelPath], projects: &[RelPath]) -> Choice {
    let candidates: Vec<&RelPath> = solutions.iter().filter(|solution| may_be_main(solution, solutions)).collect();
    if let Some((main, reason)) = main_solution(index, &candidates) {
        return Choice {
            files: vec![main.clone()],
            summary: ScopeSummary::MainSolution { path: main.clone(), reason },
        };
    }

    let summary = if !candidates.is_empty() {
        ScopeSummary::NoMainSolution { solutions: nearest_first(solutions) }
    } else if projects.is_empty() {
        ScopeSummary::NoProjects
    } else if projects.len() > MAX_UNSCOPED_PROJECTS {
        ScopeSummary::TooManyProjects { projects: nearest_first(projects) }
    } else {
        // Visual Basic projects can use the C# ones, and so are loaded with them. Alone, they are no reason to load any.
        let visual_basic = index.paths(&RelPath::root(), |path| is_visual_basic_project(path) && !path.is_outside());
        return Choice { files: [projects, &visual_basic].concat(), summary: ScopeSummary::AllProjects };
    };
    Choice { files: Vec::new(), summary }
}

/// Whether `solution` can be the main one among `all`.
///
/// A solution filter (`.slnf`) cannot, since it is only a view of another solution. Nor can `App.sln` if there is an
/// `App.slnx` beside it, which is the newer form of the same solution.
fn may_be_main(solution: &RelPath, all: &[RelPath]) -> bool {
    let is_superseded = solution.has_extension(&["sln"]) && all.contains(&RelPath::parse(&format!("{solution}x")));
    !solution.has_extension(&["slnf"]) && !is_superseded
}

/// Returns the solution that stands out among `solutions`, with the first rule that singles it out.
fn main_solution<'a>(index: &Index, solutions: &[&'a RelPath]) -> Option<(&'a RelPath, MainSolutionReason)> {
    if let [only] = solutions {
        return Some((only, MainSolutionReason::OnlySolution));
    }

    let at_root: Vec<&RelPath> = solutions.iter().copied().filter(|path| path.parent().is_root()).collect();
    if let [only] = at_root[..] {
        return Some((only, MainSolutionReason::OnlyAtRoot));
    }

    let mut named_after_repository = at_root;
    named_after_repository
        .retain(|path| index.root().file_name().is_some_and(|name| name.eq_ignore_ascii_case(path.stem())));
    if let [only] = named_after_repository[..] {
        return Some((only, MainSolutionReason::NamedAfterRepository));
    }

    Some((covering_solution(index, solutions)?, MainSolutionReason::CoversTheOthers))
}

/// Returns the solution that lists the projects of all the others, if there is exactly one such.
fn covering_solution<'a>(index: &Index, solutions: &[&'a RelPath]) -> Option<&'a RelPath> {
    if solutions.len() > MAX_COMPARED_SOLUTIONS {
        return None;
    }
    let projects_in = |solution: &&RelPath| BTreeSet::from_iter(projects_of(index, solution).unwrap_or_default());
    let listed: Vec<BTreeSet<RelPath>> = solutions.iter().map(projects_in).collect();
    let all: BTreeSet<&RelPath> = listed.iter().flatten().collect();
    // Each solution's projects are a subset of `all`, so a solution with as many has them all.
    let covering: Vec<usize> = (0..solutions.len()).filter(|&number| listed[number].len() == all.len()).collect();
    match covering[..] {
        [only] => Some(solutions[only]),
        _ => None,
    }
}

/// Returns `paths` with those nearest to the root first.
fn nearest_first(paths: &[RelPath]) -> Vec<RelPath> {
    let mut paths = paths.to_vec();
    paths.sort_by_key(depth);
    paths
}
