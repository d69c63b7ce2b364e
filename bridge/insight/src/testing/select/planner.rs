//! Turns what was traced, and what could not be, into suites to run and notes on why.
//!
//! A *suite* is the tests that one command runs, and its *place* is its .NET project file or its folder. A suite is
//! *widened* when it runs whole because some change cannot be traced to single tests.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use symbridge_base::cancellation::Cancellation;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_cache::languages::Language;
use symbridge_cache::languages::rules::testing::TestRunner;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::RelPath;
use symbridge_graph::Graph;
use symbridge_graph::reach::Reached;
use symbridge_workspace::Query;
use symbridge_workspace::projects::{Projects, is_choosable, is_csharp_project, projects_of};

use super::command::{Folder, command_line};
use super::dotnet_platform::platform;
use super::node;
use super::scope::Scope;
use super::suites::{describe, test_projects, tests_by_suite};
use super::trace::{Titles, Trace};
use crate::testing::plan::{Cause, Plan, PlanNote, Runner, Suite, SuiteName, Summary, Test, Untraceable};

/// Builds a [`Plan`], one language at a time.
pub(super) struct Planner<'a> {
    query: &'a Query,
    scope: &'a Scope,
    projects: Arc<Projects>,
    within: RelPath,
    max_depth: usize,

    suites: Vec<Suite>,
    notes: Vec<PlanNote>,
    coverage: Coverage,
    /// How many tests there are to choose from.
    total: usize,
    /// For each reason, the suites that run whole for it.
    widened: BTreeMap<Untraceable, Widened>,
    /// The test projects that would run, but are not in the chosen solution.
    outside_solution: Vec<RelPath>,
}

/// The suites that run whole for one reason, and the files that give that reason.
#[derive(Default)]
struct Widened {
    files: BTreeSet<RelPath>,
    suites: BTreeSet<SuiteName>,
}

/// One language's graph, with what was traced in it.
struct TracedGraph<'a> {
    graph: &'a Graph,
    /// By a test's position in the graph, how it reaches the change.
    reached: HashMap<usize, &'a Reached>,
    titles: Titles<'a>,
    /// The depth of each test that was left out for being too far away.
    excess_depths: Vec<usize>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(query: &'a Query, scope: &'a Scope, within: RelPath, max_depth: usize) -> Self {
        Self {
            query,
            scope,
            projects: query.workspace.dotnet_projects(),
            within,
            max_depth,
            suites: Vec::new(),
            notes: Vec::new(),
            coverage: Coverage::syntax(),
            total: 0,
            widened: BTreeMap::new(),
            outside_solution: Vec::new(),
        }
    }

    pub(super) fn plan(mut self, traces: &BTreeMap<&'static Language, Trace>) -> Result<Plan> {
        for (&language, graph) in &self.scope.graphs {
            match graph {
                Some(graph) => self.add_language(graph, traces.get(language))?,
                None => self.add_language_without_graph(language),
            }
        }

        let starting_programs = traces.values().map(|trace| trace.starting_programs).sum();
        if starting_programs > 0 {
            // Those tests may well run the functions that no call leads to.
            self.notes.retain(|note| !matches!(note, PlanNote::Untested { .. }));
            self.notes.push(PlanNote::StartPrograms { count: starting_programs });
        }
        for (reason, Widened { files, suites }) in self.widened {
            let files = files.iter().map(RelPath::to_string).collect();
            self.notes.push(PlanNote::NotNarrowed { reason, files, suites: suites.into_iter().collect() });
        }
        self.notes.extend(self.scope.notes.iter().cloned());
        if !self.outside_solution.is_empty() {
            self.coverage.add(Gap::TestsOutsideSolution { paths: self.outside_solution });
        }
        let summary = Summary {
            chosen: self.suites.iter().map(|suite| suite.tests.len()).sum(),
            total: if self.scope.graphs.is_empty() { None } else { Some(self.total) },
            within: if self.within.is_root() { None } else { Some(self.within.to_string()) },
            cause: self.scope.cause.clone(),
            coverage: (&self.coverage).into(),
        };
        Ok(Plan { summary, notes: self.notes, suites: self.suites })
    }

    fn add_language(&mut self, graph: &Graph, trace: Option<&Trace>) -> Result<()> {
        let reached = trace.map_or(&[][..], |trace| &trace.reach.tests);
        let mut traced = TracedGraph {
            graph,
            reached: reached.iter().map(|reached| (reached.test, reached)).collect(),
            titles: Titles::new(graph),
            excess_depths: Vec::new(),
        };
        for (place, tests) in tests_by_suite(&self.query.workspace.index, graph) {
            self.query.cancelled.check()?;
            self.choose_in_suite(&mut traced, place, tests);
        }

        if let Some(&deepest) = traced.excess_depths.iter().max() {
            let count = traced.excess_depths.len();
            self.coverage.add(Gap::TestsTooDeep { count, max_depth: self.max_depth, deepest });
        }
        self.coverage.extend(graph.coverage.clone());
        self.coverage.add_all(graph.projects.warnings.iter().cloned());
        if let Some(trace) = trace {
            self.add_notes(graph, trace);
        }
        Ok(())
    }

    /// Adds the suite at `place` to the plan, with those of its tests that are wanted and affected, if there are any.
    /// `tests` are the positions in the graph of all of its tests.
    fn choose_in_suite(&mut self, traced: &mut TracedGraph<'_>, place: RelPath, mut tests: Vec<usize>) {
        let graph = traced.graph;
        let known_count = tests.len();
        let is_all_wanted = self.wants_all_of(&place);
        if !is_all_wanted {
            tests.retain(|&test| self.within.holds(graph.path(graph.tests[test].home())));
            if tests.is_empty() {
                return;
            }
        }

        let wanted_count = tests.len();
        let runs_whole = self.runs_whole(graph.language, &place, known_count);
        if !runs_whole {
            traced.keep_reached(&mut tests, self.max_depth);
        }
        let has_work = runs_whole || !tests.is_empty();
        if self.is_outside_solution(&place) {
            if has_work {
                self.outside_solution.push(place);
            }
            return;
        }

        self.total += wanted_count;
        if has_work {
            // If every known test is chosen, the suite runs unfiltered, and so with any tests that the index missed.
            let is_whole = is_all_wanted && tests.len() == known_count;
            let tests = tests.into_iter().map(|test| traced.describe(test, &place)).collect();
            self.add_suite(graph.language, &place, is_whole, tests);
        }
    }

    fn add_notes(&mut self, graph: &Graph, trace: &Trace) {
        let untested = trace.reach.unreached.iter().filter(|&&node| graph.kind(node).is_some_and(Kind::is_callable));
        let name_paths: Vec<String> = untested.map(|&node| graph.title(node)).collect();
        if !name_paths.is_empty() {
            self.notes.push(PlanNote::Untested { name_paths });
        }
        if trace.ruled_out > 0 {
            self.notes.push(PlanNote::RuledOut { count: trace.ruled_out });
        }
    }

    /// Without a graph no test is known, so the language's suites can only run whole.
    fn add_language_without_graph(&mut self, language: &'static Language) {
        self.coverage.add(Gap::TestsNotCounted { language: language.name });
        let places = match language.testing.runner {
            TestRunner::DotnetTest => test_projects(&self.projects).collect(),
            _ => vec![RelPath::root()],
        };
        for place in places {
            let known_tests = 0;
            let is_wanted = self.wants_all_of(&place) && !self.is_outside_solution(&place);
            if is_wanted && self.runs_whole(language, &place, known_tests) {
                let is_whole = true;
                self.add_suite(language, &place, is_whole, Vec::new());
            }
        }
    }

    fn add_suite(&mut self, language: &Language, place: &RelPath, is_whole: bool, tests: Vec<Test>) {
        let index = &self.query.workspace.index;
        let runner = match (language.testing.runner, self.projects.position(place)) {
            (TestRunner::DotnetTest, Some(project)) => Runner::Dotnet(platform(index, &self.projects.all[project])),
            (TestRunner::Pytest, _) => Runner::Pytest,
            (TestRunner::GoTest, _) => Runner::Go,
            (TestRunner::CargoTest, _) => {
                let has_settings =
                    |folder: RelPath| folder.resolve(".config/nextest.toml").under(index.root()).is_file();
                Runner::Cargo { uses_nextest: place.ancestors().any(has_settings) }
            }
            (TestRunner::Node, _) => node::runner(index, place, &tests),
            (TestRunner::Command(ways_to_run), _) => {
                Runner::Manual { command: command_line(ways_to_run, &Folder { index, path: place }, &tests, is_whole) }
            }
            (TestRunner::DotnetTest | TestRunner::Unknown, _) => Runner::Manual { command: None },
        };
        self.suites.push(Suite { place: place.as_str().to_owned(), runner, is_whole, tests });
    }

    /// Whether all of the suite at `place` lies where tests are asked for.
    fn wants_all_of(&self, place: &RelPath) -> bool {
        if self.within.holds(place) {
            return true;
        }
        let index = &self.query.workspace.index;
        // `within` may also be a solution or a project file, which stands for the projects that it lists.
        is_choosable(&self.within) && projects_of(index, &self.within).is_ok_and(|listed| listed.contains(place))
    }

    /// Whether `place` is a project that the chosen solution leaves out. It runs only if the caller asks for it.
    fn is_outside_solution(&self, place: &RelPath) -> bool {
        let in_solution = &self.query.workspace.dotnet_scope().projects;
        let is_left_out = !in_solution.is_empty() && !in_solution.contains(place);
        self.within.is_root() && is_csharp_project(place) && is_left_out
    }

    /// Whether the suite at `place` runs whatever the trace has found. Any reasons are kept for the notes.
    fn runs_whole(&mut self, language: &'static Language, place: &RelPath, known_tests: usize) -> bool {
        let project = self.projects.position(place);
        let mut reasons = Vec::new();
        for fallback in &self.scope.fallbacks {
            let applies = match project {
                Some(project) => fallback.projects.contains(&project),
                None => fallback.languages.contains(&language),
            };
            if applies {
                reasons.push((fallback.reason, &fallback.path));
            }
        }
        // A test project in which no test is recognized runs for any change to code that it can use.
        if let Some(project) = project
            && known_tests == 0
            && let Some(graph) = self.scope.graph(language)
            && let Some(affected) = self.scope.affected.get(language)
        {
            for &node in affected {
                if graph.projects_of(node).iter().any(|&holder| self.projects.uses(project, holder)) {
                    reasons.push((Untraceable::UnknownTests, graph.path(node)));
                }
            }
        }

        if !self.is_outside_solution(place) {
            let name = match project {
                Some(project) => SuiteName::Project { name: self.projects.all[project].name().to_owned() },
                None => SuiteName::Folder { language: language.name.to_owned(), folder: place.to_string() },
            };
            for &(reason, path) in &reasons {
                let widened = self.widened.entry(reason).or_default();
                widened.files.insert(path.clone());
                widened.suites.insert(name.clone());
            }
        }
        self.scope.cause == Cause::AllTests || !reasons.is_empty()
    }
}

impl TracedGraph<'_> {
    /// Keeps those of `tests` that reach the change in at most `max_depth` calls.
    fn keep_reached(&mut self, tests: &mut Vec<usize>, max_depth: usize) {
        tests.retain(|test| {
            let Some(reached) = self.reached.get(test) else { return false };
            if reached.depth > max_depth {
                self.excess_depths.push(reached.depth);
            }
            reached.depth <= max_depth
        });
    }

    fn describe(&mut self, test: usize, place: &RelPath) -> Test {
        let via = self.reached.get(&test).map(|reached| self.titles.way_from(reached)).unwrap_or_default();
        let distance = self.reached.get(&test).map(|reached| reached.depth);
        Test { distance, ..describe(self.graph, &self.graph.tests[test], place, via) }
    }
}
