//! Turns what was traced, and what could not be, into suites to run and the words for why.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use symbridge_base::cancellation::Cancellation;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_base::phrases::{listed, plural};
use symbridge_cache::text::RelPath;
use symbridge_graph::Graph;
use symbridge_workspace::Query;
use symbridge_workspace::projects::{is_choosable, projects_of};

use super::commands::command;
use super::fallback::Fallback;
use super::plan::{Plan, Runner, Suite, Test};
use super::select::{NAMED, Start};
use super::suites::{by_place, describe, platform};
use super::trace::{Trace, via};

pub(super) struct Planner<'a> {
    query: &'a Query,
    start: &'a Start,
    within: RelPath,
    max_depth: usize,
    plan: Plan,
    coverage: Coverage,
    total: usize,
    /// By why they run whole, the files that are the reason and the suites.
    widened: BTreeMap<&'static str, (BTreeSet<RelPath>, BTreeSet<String>)>,
    outside_solution: Vec<RelPath>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(query: &'a Query, start: &'a Start, within: RelPath, max_depth: usize) -> Self {
        let (plan, widened, outside_solution) = Default::default();
        Self {
            query,
            start,
            within,
            max_depth,
            plan,
            coverage: Coverage::syntax(),
            total: 0,
            widened,
            outside_solution,
        }
    }

    pub(super) fn plan(mut self, traces: &BTreeMap<&'static str, Trace>) -> Result<Plan> {
        for (language, graph) in &self.start.graphs {
            match graph {
                Some(graph) => self.add_language(graph, traces.get(language))?,
                None => self.add_unlisted(language),
            }
        }
        let Self { mut plan, mut coverage, total, start, .. } = self;
        for (why, (files, suites)) in self.widened {
            let (files, suites) = (Vec::from_iter(files), Vec::from_iter(suites));
            plan.notes.push(format!(
                "not narrowed: {}{} {why}, so all tests run in {}",
                if files.len() > 1 { "each of " } else { "" },
                listed(&files, NAMED),
                listed(&suites, NAMED)
            ));
        }
        plan.notes.extend(start.notes.iter().cloned());
        if !self.outside_solution.is_empty() {
            coverage.add(Gap::TestsOutsideSolution { paths: self.outside_solution.clone() });
        }
        let count: usize = plan.suites.iter().map(|suite| suite.tests.len()).sum();
        let place = if self.within.is_root() { String::new() } else { format!(" in {}", self.within) };
        plan.summary = match start.cause.as_str() {
            "" => format!("{}{place} {coverage}", plural(count, "test")),
            cause if start.graphs.is_empty() => format!("0 tests affected by {cause} {coverage}"),
            cause => format!("{count} of {}{place} affected by {cause} {coverage}", plural(total, "test")),
        };
        Ok(plan)
    }

    fn add_language(&mut self, graph: &Graph, trace: Option<&Trace>) -> Result<()> {
        let (index, language) = (&self.query.workspace.index, graph.language.name);
        let mut titles = HashMap::new();
        let mut title = |node| titles.entry(node).or_insert_with(|| graph.title(node)).clone();
        let reached: HashMap<usize, _> = trace.iter().flat_map(|it| &it.reach.tests).map(|it| (it.test, it)).collect();
        let mut depths = Vec::new();
        for (place, mut tests) in by_place(index, graph) {
            self.query.cancelled.check()?;
            let (known, covers_suite) = (tests.len(), self.covers(&place));
            tests.retain(|&it| {
                covers_suite || self.within.holds(graph.path(graph.tests[it].class.unwrap_or(graph.tests[it].node)))
            });
            if tests.is_empty() && !covers_suite {
                continue;
            }
            let (is_wide, in_place) = (self.is_wide(language, &place, known == 0), tests.len());
            if !is_wide {
                depths.extend(
                    tests.iter().filter_map(|it| reached.get(it)).map(|it| it.depth).filter(|&it| it > self.max_depth),
                );
                tests.retain(|it| reached.get(it).is_some_and(|it| it.depth <= self.max_depth));
            }
            if self.is_outside_solution(&place) {
                self.outside_solution.extend((is_wide || !tests.is_empty()).then_some(place));
                continue;
            }
            self.total += in_place;
            if is_wide || !tests.is_empty() {
                let mut way = |test| reached.get(&test).map(|it| via(graph, it, &mut title)).unwrap_or_default();
                let tests: Vec<_> =
                    tests.iter().map(|&it| describe(graph, &graph.tests[it], &place, way(it))).collect();
                self.add_suite(language, &place, covers_suite && tests.len() == known, tests);
            }
        }
        if let Some(&deepest) = depths.iter().max() {
            self.coverage.add(Gap::TestsTooDeep { count: depths.len(), max_depth: self.max_depth, deepest });
        }
        self.coverage.extend(graph.coverage.clone());
        self.coverage.add_all(graph.projects.warnings.iter().cloned());
        let Some(trace) = trace else { return Ok(()) };
        let untested: Vec<String> = trace
            .reach
            .unreached
            .iter()
            .filter(|&&it| graph.kind(it).is_some_and(|it| it.is_callable()))
            .map(|&it| title(it))
            .collect();
        self.plan
            .notes
            .extend((!untested.is_empty()).then(|| format!("no test is known to reach {}", listed(&untested, NAMED))));
        self.plan.notes.extend(
            (trace.ruled_out > 0)
                .then(|| format!("the language server ruled out {} more", plural(trace.ruled_out, "test"))),
        );
        Ok(())
    }

    /// Without a graph, its suites can only run whole.
    fn add_unlisted(&mut self, language: &'static str) {
        let projects = self.query.workspace.dotnet_projects();
        let test_projects = projects.all.iter().filter(|it| it.is_test == Some(true)).map(|it| it.path.clone());
        let places: Vec<RelPath> = if language == "csharp" { test_projects.collect() } else { vec![RelPath::root()] };
        self.coverage.add(Gap::TestsNotCounted { language });
        for place in places {
            if self.covers(&place) && self.is_wide(language, &place, true) && !self.is_outside_solution(&place) {
                self.add_suite(language, &place, true, Vec::new());
            }
        }
    }

    fn add_suite(&mut self, language: &str, place: &RelPath, is_whole: bool, tests: Vec<Test>) {
        let (index, projects) = (&self.query.workspace.index, self.query.workspace.dotnet_projects());
        let runner = match projects.position(place) {
            Some(project) => Runner::Dotnet(platform(index, &projects.all[project])),
            None if language == "python" => Runner::Pytest,
            None => Runner::Other(command(
                index,
                language,
                place,
                if is_whole && language != "bash" { &[] } else { &tests },
            )),
        };
        self.plan.suites.push(Suite { place: place.as_str().to_owned(), runner, is_whole, tests });
    }

    /// Whether all of the suite at `place` is where tests are asked for.
    fn covers(&self, place: &RelPath) -> bool {
        let is_listed = || projects_of(&self.query.workspace.index, &self.within).is_ok_and(|it| it.contains(place));
        self.within.holds(place) || is_choosable(&self.within) && is_listed()
    }

    fn is_outside_solution(&self, place: &RelPath) -> bool {
        let chosen = &self.query.workspace.dotnet_scope().projects;
        self.within.is_root() && place.has_extension(&["csproj"]) && !chosen.is_empty() && !chosen.contains(place)
    }

    /// Whether the suite runs whatever the trace has found. Notes why.
    fn is_wide(&mut self, language: &str, place: &RelPath, has_no_known_tests: bool) -> bool {
        let projects = self.query.workspace.dotnet_projects();
        let project = projects.position(place);
        let applies =
            |it: &&Fallback| project.map_or(it.languages.contains(&language), |own| it.projects.contains(&own));
        let mut reasons: Vec<_> =
            self.start.fallbacks.iter().filter(applies).map(|it| (it.why, it.path.clone())).collect();
        if let (Some(project), Some(Some(graph)), true) = (project, self.start.graphs.get(language), has_no_known_tests)
        {
            let seeds = self.start.seeds.get(language).into_iter().flatten();
            let used = seeds.filter(|&&seed| graph.projects_of(seed).iter().any(|&it| projects.uses(project, it)));
            reasons.extend(used.map(|&seed| ("is used by tests of an unknown kind", graph.path(seed).clone())));
        }
        let name = project.map_or_else(|| format!("{language} under {place}"), |it| projects.all[it].name().to_owned());
        for (why, path) in reasons.iter().filter(|_| !self.is_outside_solution(place)).cloned().collect::<Vec<_>>() {
            let (files, suites) = self.widened.entry(why).or_default();
            files.insert(path);
            suites.insert(name.clone());
        }
        self.start.cause.is_empty() || !reasons.is_empty()
    }
}
