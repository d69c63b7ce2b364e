//! Makes the plan: all tests of a place, or those that a change or a symbol can affect.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::{listed, plural};
use symbridge_cache::text::RelPath;
use symbridge_graph::{Graph, NodeId, Overlay, family_of, locate};
use symbridge_navigate::resolve::Target;
use symbridge_workspace::{Query, changed_meanwhile};

use super::fallback::{Fallback, fallback, is_inert};
use super::plan::Plan;
use super::planner::Planner;
use super::seeds;
use super::seeds::Seeder;
use super::trace::trace;
use crate::diff::versions::{FileVersions, deltas};

pub(super) const NAMED: usize = 5;

pub struct Request {
    pub basis: Basis,
    /// The state that the tests are chosen in.
    pub view: Overlay,
    /// A file, folder, project or solution that the tests are in.
    pub within: RelPath,
    pub max_depth: usize,
}

pub enum Basis {
    Everything,
    Symbol(Target),
    /// With the words for since when.
    Changes(Vec<FileVersions>, String),
}

/// What is to be followed, and what cannot be.
#[derive(Default)]
pub(super) struct Start {
    /// `None` for a language with too much code to relate.
    pub(super) graphs: BTreeMap<&'static str, Option<Arc<Graph>>>,
    pub(super) seeds: BTreeMap<&'static str, Vec<NodeId>>,
    pub(super) fallbacks: Vec<Fallback>,
    /// What the tests are chosen for; empty if they are all wanted.
    pub(super) cause: String,
    pub(super) notes: Vec<String>,
    view: Overlay,
}

pub async fn select(query: &Query, request: Request) -> Result<Plan> {
    let Request { basis, view, within, max_depth } = request;
    let start = query.blocking(move |query| Start::of(query, basis, view)).await?;
    let mut traces = BTreeMap::new();
    for (language, seeds) in &start.seeds {
        if let Some(Some(graph)) = start.graphs.get(language) {
            traces.insert(*language, trace(query, graph, seeds.clone()).await?);
        }
    }
    query.blocking(move |query| Planner::new(query, &start, within, max_depth).plan(&traces)).await
}

impl Start {
    fn of(query: &Query, basis: Basis, view: Overlay) -> Result<Self> {
        let mut start = Self { view, ..Self::default() };
        match basis {
            Basis::Everything => start.load_all(query, |_| true)?,
            Basis::Symbol(target) => {
                let (graph, nodes) = locate(query, &target)?;
                let seeds = seeds::whole(&graph, &nodes);
                start.seeds.insert(graph.language.name, seeds);
                start.graphs.insert(graph.language.name, Some(graph));
                start.cause = target.name_path();
            }
            Basis::Changes(files, since) => start.follow(query, files, &since)?,
        }
        Ok(start)
    }

    fn load_all(&mut self, query: &Query, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
        for habits in self.view.languages(query).filter(|it| is_wanted(it.name)) {
            match self.view.graph(query, habits) {
                Err(error) if error.code == Code::TooLarge => {
                    self.notes.extend(self.graphs.insert(habits.name, None).is_none().then_some(error.message));
                }
                built => drop(self.graphs.insert(habits.name, Some(built?))),
            }
        }
        Ok(())
    }

    fn follow(&mut self, query: &Query, files: Vec<FileVersions>, since: &str) -> Result<()> {
        let (index, projects) = (&query.workspace.index, query.workspace.dotnet_projects());
        let (inert, files): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| is_inert(&projects, &file.path));
        let language_of = |file: &FileVersions| index.grammar_of(&file.path).map(family_of);
        self.load_all(query, |language| files.iter().any(|file| language_of(file) == Some(language)))?;
        let deltas = deltas(&files, &query.cancelled)?;
        let mut seeders = BTreeMap::new();
        let (mut declarations, mut untraced) = (0, 0);
        for (file, delta) in files.iter().zip(&deltas) {
            query.cancelled.check()?;
            let graph = language_of(file).and_then(|it| self.graphs.get(it)?.as_ref());
            let has_tests = |graph: &&Arc<Graph>| !graph.tests.is_empty() || graph.language.name == "csharp";
            let after = file.after.document().filter(|it| it.grammar.can_parse() && it.outline.skip.is_none());
            let traced = graph
                .filter(has_tests)
                .zip(after)
                .and_then(|(graph, after)| Some((graph, after, graph.file(&file.path)?)));
            let mut is_unchanged = false;
            if let Some((graph, after, own)) = traced {
                if own.facts.file.hash != after.source.hash() {
                    return Err(changed_meanwhile(&file.path));
                }
                let seeder = seeders.entry(graph.language.name).or_insert_with(|| Seeder::new(graph.clone()));
                let found = seeder.seeds(own, file.before.document(), delta);
                is_unchanged = !found.has_any && graph.language.name == "csharp";
                declarations += delta.changes.len();
                untraced += usize::from(delta.changes.is_empty() && found.has_any);
                self.seeds.entry(graph.language.name).or_default().extend(found.nodes);
            }
            untraced += usize::from(traced.is_none());
            self.fallbacks.extend(fallback(index, &projects, file, traced.is_some()).filter(|_| !is_unchanged));
        }
        let wide = self
            .fallbacks
            .iter()
            .flat_map(|it| it.languages.iter().copied().chain((!it.projects.is_empty()).then_some("csharp")));
        let wide: BTreeSet<&str> = wide.collect();
        self.load_all(query, |language| wide.contains(language))?;
        let counts = [
            (declarations, "changed declaration"),
            (untraced, if declarations > 0 { "other file" } else { "changed file" }),
        ];
        let counts: Vec<String> =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, noun)| plural(*count, noun)).collect();
        self.cause = match (counts.is_empty(), files.is_empty()) {
            (false, _) => format!("{}{since}", counts.join(" and ")),
            (true, false) => format!("changes to layout and comments alone{since}"),
            (true, true) => format!("no change to code{since}"),
        };
        let paths: Vec<&RelPath> = inert.iter().map(|file| &file.path).collect();
        self.notes.extend((!paths.is_empty()).then(|| format!("taken to affect no test: {}", listed(&paths, NAMED))));
        Ok(())
    }
}
