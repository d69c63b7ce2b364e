//! Which C# projects are loaded. Loading everything in a large repository takes minutes and
//! gigabytes, so where there is no clear answer nothing is loaded until someone chooses.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use symbridge_base::gap::Gap;
use symbridge_base::phrases::{listed, plural};
use symbridge_cache::index::{Index, IndexedFile};
use symbridge_cache::text::RelPath;
use symbridge_servers::DotnetProjects;

use super::msbuild::Evaluator;
use super::project::Project;
use super::solution::{missing_entries, projects_in_any_language, projects_of};

const MAX_UNSCOPED_PROJECTS: usize = 50;
/// Past this many solutions, they are not all read to see whether one covers the rest.
const MAX_COMPARED_SOLUTIONS: usize = 12;
const SOLUTION_EXTENSIONS: [&str; 3] = ["sln", "slnx", "slnf"];
const HOW_TO_CHOOSE: &str =
    "Choose with activate_project's solution_paths, or with --solution; the choice is remembered";

#[derive(Debug, Default)]
pub struct Scope {
    /// The solution or project files that it comes from, and why those; or why nothing is loaded.
    pub summary: String,
    /// Those files.
    pub sources: Vec<RelPath>,
    /// Empty if nothing can be loaded.
    pub projects: Vec<RelPath>,
    pub warnings: Vec<String>,
    /// The solution's entries that a build would fail on, a sentence each.
    pub missing: Vec<Gap>,
    /// How many of the repository's projects are not among them.
    pub left_out: usize,
    /// Whether the repository has any solution or project.
    pub is_dotnet: bool,
    exact_solution: Option<RelPath>,
    /// They can use the C# projects, and be used by them.
    pub visual_basic: Vec<RelPath>,
    /// What each project refers to. `None` where only a build can work that out.
    references: BTreeMap<RelPath, Option<Vec<RelPath>>>,
    restorable: Vec<RelPath>,
    analyzers: Vec<RelPath>,
    /// The projects' folders, and the sources that are linked into them.
    parts: BTreeSet<RelPath>,
}

pub fn is_choosable(path: &RelPath) -> bool {
    path.has_extension(&SOLUTION_EXTENSIONS) || path.has_extension(&["csproj"])
}

fn is_compiled_by_roslyn(project: &RelPath) -> bool {
    project.has_extension(&["csproj", "vbproj"])
}

impl Scope {
    pub fn resolve(index: &Index, chosen: &[String]) -> Self {
        let found = index.paths(&RelPath::root(), |path| is_choosable(path) && !path.is_outside());
        let (projects, solutions): (Vec<_>, Vec<_>) = found.into_iter().partition(|it| it.has_extension(&["csproj"]));
        let chosen: Vec<RelPath> = chosen.iter().map(|path| super::locate(index, &RelPath::root(), path)).collect();
        let is_dotnet = !(projects.is_empty() && solutions.is_empty() && chosen.is_empty());
        let mut scope = match starting_points(index, chosen, &solutions, &projects) {
            Ok((files, summary)) => Self::expand(index, &files, summary, &projects),
            Err(summary) => Self { summary, ..Self::default() },
        };
        scope.left_out = projects.iter().filter(|project| scope.projects.binary_search(project).is_err()).count();
        Self { is_dotnet, ..scope }
    }

    pub fn describe(&self) -> String {
        match (self.projects.len(), self.left_out) {
            (0, _) => self.summary.clone(),
            (count, 0) => format!("{} from {}", plural(count, "project"), self.summary),
            (count, rest) => format!("{} from {}, leaving out {rest}", plural(count, "project"), self.summary),
        }
    }

    /// Checks a choice before it is saved. Fails with a phrase that follows the file's name.
    pub fn check_choice(index: &Index, file: &RelPath) -> Result<(), String> {
        if !is_choosable(file) {
            return Err("is not a .sln, .slnx, .slnf or .csproj file".into());
        }
        if projects_of(index, file)?.is_empty() { Err("lists no C# project".into()) } else { Ok(()) }
    }

    /// Whether `file` is in a loaded project's folder or is linked into one.
    pub fn covers(&self, file: &RelPath) -> bool {
        let mut around = std::iter::successors(Some(file.clone()), |it| (!it.is_root()).then(|| it.parent()));
        around.any(|path| self.parts.contains(&path) && path.is_outside() == file.is_outside())
    }

    /// Whether the server has `file`, as far as the choice of projects decides that.
    pub fn loads(&self, file: &IndexedFile) -> bool {
        file.grammar.language_name() != "csharp" || self.covers(&file.path)
    }

    /// Servers pass over one of these without a word.
    pub fn missing_analyzer(&self, root: &std::path::Path) -> Option<&RelPath> {
        self.analyzers.iter().find(|analyzer| !analyzer.under(root).exists())
    }

    /// The folders and files beyond the root that the projects are made of.
    pub fn outside_paths(&self) -> Vec<RelPath> {
        // A folder above the root would bring the root in a second time.
        let outside: BTreeSet<RelPath> =
            self.parts.iter().filter(|it| it.is_outside() && it.file_name() != "..").cloned().collect();
        outside
            .iter()
            .filter(|path| !outside.iter().any(|other| other != *path && other.holds(path)))
            .cloned()
            .collect()
    }

    pub fn for_server(&self, index: &Index, may_restore: bool) -> DotnetProjects {
        let absolute = |paths: &[RelPath]| paths.iter().map(|path| path.under(index.root())).collect();
        let all: Vec<RelPath> = self.references.keys().cloned().collect();
        let mut references = BTreeMap::new();
        for (project, others) in &self.references {
            references.insert(project.under(index.root()), absolute(others.as_ref().unwrap_or(&all)));
        }
        DotnetProjects {
            visual_basic: absolute(&self.visual_basic),
            references,
            chosen: self.sources.first().map(|path| path.under(index.root())),
            extra_analyzers: Vec::new(),
            projects: absolute(&self.projects),
            solution: self.exact_solution.as_ref().map(|path| path.under(index.root())),
            restorable: if may_restore { absolute(&self.restorable) } else { Vec::new() },
        }
    }

    /// The projects of `files` and, transitively, those that they refer to.
    fn expand(index: &Index, files: &[RelPath], summary: String, known: &[RelPath]) -> Self {
        let mut scope = Self { summary, sources: files.to_vec(), ..Self::default() };
        let mut listed = BTreeSet::new();
        for file in files {
            scope.missing.extend(missing_entries(index, file));
            match projects_in_any_language(index, file) {
                Ok(projects) => {
                    listed.extend(projects.into_iter().filter(|it| it == file || is_compiled_by_roslyn(it)))
                }
                Err(problem) => scope.warnings.push(format!("{file} {problem}")),
            }
        }
        let (mut seen, mut pending) = (listed.clone(), listed.iter().cloned().collect::<VecDeque<_>>());
        let mut evaluator = Evaluator::new(index);
        while let Some(file) = pending.pop_front() {
            match Project::read(&mut evaluator, &file, known) {
                Ok(project) => {
                    let others = project.references.iter().filter(|it| is_compiled_by_roslyn(it));
                    pending.extend(others.filter(|&it| seen.insert(it.clone())).cloned());
                    let are_known = project.unknown_references.is_empty();
                    scope.references.insert(file.clone(), are_known.then_some(project.references));
                    scope.parts.extend(project.linked.into_iter().chain([file.parent()]));
                    scope.restorable.extend(project.is_restorable.then(|| file.clone()));
                    scope.analyzers.extend(project.analyzers);
                    if file.has_extension(&["vbproj"]) {
                        scope.visual_basic.push(file);
                    } else {
                        scope.projects.push(file);
                    }
                }
                Err(problem) => scope.warnings.push(format!("{file} {problem}")),
            }
        }
        scope.projects.sort_unstable();
        if let [file] = files {
            let is_exact = file.has_extension(&SOLUTION_EXTENSIONS) && listed.iter().eq(scope.references.keys());
            scope.exact_solution = is_exact.then(|| file.clone());
        }
        if scope.projects.is_empty() {
            let problem = scope.warnings.first().map_or("it lists no C# project", String::as_str);
            scope.summary = format!("nothing can be loaded from {}: {problem}. {HOW_TO_CHOOSE}", scope.summary);
        }
        scope
    }
}

/// The files to start from and a summary of them, or the reason why there are none.
fn starting_points(
    index: &Index,
    chosen: Vec<RelPath>,
    solutions: &[RelPath],
    projects: &[RelPath],
) -> Result<(Vec<RelPath>, String), String> {
    if !chosen.is_empty() {
        let summary = format!("{} (chosen)", listed(&chosen, usize::MAX));
        return Ok((chosen, summary));
    }
    // A filter is a view of a solution, and a `.slnx` replaces the `.sln` that it was made from.
    let is_superseded =
        |it: &RelPath| it.has_extension(&["sln"]) && solutions.contains(&RelPath::parse(&format!("{it}x")));
    let whole: Vec<&RelPath> =
        solutions.iter().filter(|it| !it.has_extension(&["slnf"]) && !is_superseded(it)).collect();
    let nearest_first = |paths: &[RelPath]| {
        let mut paths = paths.to_vec();
        paths.sort_by_key(|path| path.as_str().matches('/').count());
        listed(&paths, 12)
    };
    if let Some((main, why)) = main_solution(index, &whole) {
        Ok((vec![main.clone()], format!("{main} ({why})")))
    } else if !whole.is_empty() {
        Err(format!(
            "there are {} solutions and no clear main one: {}. {HOW_TO_CHOOSE}",
            solutions.len(),
            nearest_first(solutions)
        ))
    } else if projects.is_empty() {
        Err("there is no .sln, .slnx or .csproj in the project. Add one, or activate the folder that holds it".into())
    } else if projects.len() > MAX_UNSCOPED_PROJECTS {
        Err(format!(
            "there are {} projects and no solution: {}. {HOW_TO_CHOOSE}",
            projects.len(),
            nearest_first(projects)
        ))
    } else {
        let visual_basic = index.paths(&RelPath::root(), |it| it.has_extension(&["vbproj"]) && !it.is_outside());
        Ok(([projects, &visual_basic].concat(), "all project files (there is no solution)".into()))
    }
}

fn main_solution<'a>(index: &Index, solutions: &[&'a RelPath]) -> Option<(&'a RelPath, &'static str)> {
    let only = |keep: &dyn Fn(&RelPath) -> bool| {
        let mut kept = solutions.iter().copied().filter(|it| keep(it));
        kept.next().filter(|_| kept.next().is_none())
    };
    let is_at_root = |path: &RelPath| path.parent().is_root();
    let is_namesake = |path: &RelPath| index.root().file_name().is_some_and(|it| it.eq_ignore_ascii_case(path.stem()));
    let covering = || {
        let few = Some(solutions).filter(|all| all.len() <= MAX_COMPARED_SOLUTIONS)?;
        let projects = |solution: &RelPath| BTreeSet::from_iter(projects_of(index, solution).unwrap_or_default());
        let all: BTreeSet<RelPath> = few.iter().flat_map(|solution| projects(solution)).collect();
        only(&|solution| projects(solution) == all)
    };
    only(&|_| true)
        .map(|it| (it, "the only solution"))
        .or_else(|| Some((only(&is_at_root)?, "the only solution at the root")))
        .or_else(|| Some((only(&|it| is_at_root(it) && is_namesake(it))?, "named after the repository")))
        .or_else(|| Some((covering()?, "it holds the other solutions' projects")))
}
