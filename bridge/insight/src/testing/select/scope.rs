//! Works out what a choice of tests starts from: the nodes to trace, and the changes that cannot be traced.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::{Code, Result};
use symbridge_cache::languages::Language;
use symbridge_cache::languages::rules::testing::is_test_path;
use symbridge_graph::{Graph, NodeId, Overlay, graph_language, graph_languages, locate};
use symbridge_navigate::resolve::Target;
use symbridge_workspace::projects::Projects;
use symbridge_workspace::{Query, changed_meanwhile};

use super::affected::{AffectedFinder, with_members};
use super::fallback::{self, Fallback};
use super::starters;
use crate::diff::file_diff::{FileDiff, diff_files};
use crate::diff::versions::FileVersions;
use crate::testing::plan::{Cause, PlanNote};

/// What is to be traced, and what cannot be. It has nothing to do with the scope of projects that the C# server loads.
#[derive(Default)]
pub(super) struct Scope {
    /// The graph of each language whose tests may be chosen. It is `None` where there is too much code for one.
    pub(super) graphs: BTreeMap<&'static Language, Option<Arc<Graph>>>,
    /// By language, the nodes that may behave differently. A test is chosen if it can reach one.
    pub(super) affected: BTreeMap<&'static Language, Vec<NodeId>>,
    /// By language, the test code that starts a program, if the affected nodes can be in one.
    pub(super) starters: BTreeMap<&'static Language, Vec<NodeId>>,
    pub(super) fallbacks: Vec<Fallback>,
    pub(super) cause: Cause,
    pub(super) notes: Vec<PlanNote>,
}

impl Scope {
    pub(super) fn of_everything(query: &Query, overlay: &Overlay) -> Result<Self> {
        let mut scope = Self::default();
        scope.load_graphs(query, overlay, |_| true)?;
        Ok(scope)
    }

    pub(super) fn of_symbol(query: &Query, target: &Target) -> Result<Self> {
        let (graph, declarations) = locate(query, target)?;
        let mut scope = Self { cause: Cause::Symbol { name_path: target.name_path() }, ..Self::default() };
        scope.affected.insert(graph.language, with_members(&graph, &declarations));
        scope.graphs.insert(graph.language, Some(graph));
        scope.add_starters(query, &Overlay::default())?;
        Ok(scope)
    }

    pub(super) fn of_changes(
        query: &Query,
        overlay: &Overlay,
        files: Vec<FileVersions>,
        base: Option<String>,
    ) -> Result<Self> {
        let projects = query.workspace.dotnet_projects();
        let (inert, files): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| fallback::is_inert(&query.workspace.index, &projects, &file.path));
        let changed_languages: BTreeSet<_> = files.iter().filter_map(|file| language_of(query, file)).collect();
        let mut scope = Self::default();
        scope.load_graphs(query, overlay, |language| changed_languages.contains(language))?;

        let mut tracer =
            ChangeTracer { query, projects: &projects, finders: BTreeMap::new(), declarations: 0, other_files: 0 };
        for (file, diff) in files.iter().zip(&diff_files(&files, &query.cancelled)?) {
            query.cancelled.check()?;
            tracer.add_file(&mut scope, file, diff)?;
        }
        let ChangeTracer { declarations, other_files, .. } = tracer;
        scope.cause = Cause::Changes { files: files.len(), declarations, other_files, base };

        // A fallback can run the suites of a language in which nothing has changed, and their tests have to be listed.
        let widened_languages = scope.widened_languages();
        scope.load_graphs(query, overlay, |language| widened_languages.contains(language))?;
        scope.add_starters(query, overlay)?;
        if !inert.is_empty() {
            scope.notes.push(PlanNote::Inert { files: inert.iter().map(|file| file.path.to_string()).collect() });
        }
        Ok(scope)
    }

    /// The graph of `language`, if it has been loaded and is not too large.
    pub(super) fn graph(&self, language: &'static Language) -> Option<&Arc<Graph>> {
        self.graphs.get(language)?.as_ref()
    }

    /// Loads the graph of each of the project's languages that is wanted and has not been loaded.
    fn load_graphs(
        &mut self,
        query: &Query,
        overlay: &Overlay,
        is_wanted: impl Fn(&'static Language) -> bool,
    ) -> Result<()> {
        for language in overlay.languages(query) {
            if !is_wanted(language) || self.graphs.contains_key(language) {
                continue;
            }
            let graph = match overlay.graph(query, language) {
                Ok(graph) => Some(graph),
                Err(error) if error.code == Code::TooLarge => {
                    self.notes.push(PlanNote::GraphTooLarge { message: error.message });
                    None
                }
                Err(error) => return Err(error),
            };
            self.graphs.insert(language, graph);
        }
        Ok(())
    }

    /// Adds the test code that starts a program, unless all that is affected is test code itself.
    fn add_starters(&mut self, query: &Query, overlay: &Overlay) -> Result<()> {
        let affects_program = self.affected.iter().any(|(&language, nodes)| {
            self.graph(language).is_some_and(|graph| nodes.iter().any(|&node| !is_test_path(graph.path(node))))
        });
        if !affects_program {
            return Ok(());
        }
        let files = starters::find(query)?;
        self.load_graphs(query, overlay, |language| files.contains_key(language))?;
        for (language, paths) in files {
            let Some(graph) = self.graph(language) else { continue };
            let files = paths.iter().filter_map(|path| graph.file(path));
            let nodes = files.flat_map(|file| starters::nodes_of(graph, file)).collect();
            self.starters.insert(language, nodes);
        }
        Ok(())
    }

    /// The languages in which some suite runs whole.
    fn widened_languages(&self) -> BTreeSet<&'static Language> {
        let mut languages = BTreeSet::new();
        for fallback in &self.fallbacks {
            languages.extend(&fallback.languages);
            if !fallback.projects.is_empty() {
                languages.extend(graph_languages().filter(|language| language.projects.uses_msbuild));
            }
        }
        languages
    }
}

/// Adds changed files to a [`Scope`], and counts what has changed in them.
struct ChangeTracer<'a> {
    query: &'a Query,
    projects: &'a Projects,
    finders: BTreeMap<&'static Language, AffectedFinder>,
    declarations: usize,
    /// How many files have changes that no declaration accounts for.
    other_files: usize,
}

impl ChangeTracer<'_> {
    fn add_file(&mut self, scope: &mut Scope, file: &FileVersions, diff: &FileDiff) -> Result<()> {
        let index = &self.query.workspace.index;
        // Tracing is of no use in a language without known tests, so its files fall back. .NET is traced all the same,
        // since a test project is known as one even if none of its tests is recognized.
        let graph = language_of(self.query, file)
            .and_then(|language| scope.graph(language).cloned())
            .filter(|graph| !graph.tests.is_empty() || graph.language.projects.uses_msbuild);
        let graph_file = graph.as_ref().and_then(|graph| graph.file(&file.path));
        let (Some(graph), Some(graph_file), Some(after)) = (&graph, graph_file, file.after.parsed()) else {
            self.other_files += 1;
            scope.fallbacks.push(fallback::for_untraced(index, self.projects, file));
            return Ok(());
        };
        // The diff's symbol ids are valid in the graph only if both were made from the same text.
        if graph_file.facts.file.hash != after.source.hash() {
            return Err(changed_meanwhile(&file.path));
        }

        let finder = self.finders.entry(graph.language).or_insert_with(|| AffectedFinder::new(graph.clone()));
        let affected = finder.find(graph_file, file.before.document(), diff);
        self.declarations += diff.edits.len();
        if diff.edits.is_empty() && affected.has_any {
            self.other_files += 1;
        }
        scope.affected.entry(graph.language).or_default().extend(affected.nodes);

        // A .NET source that affects no node, as after a change of layout, compiles to the same program and needs no
        // fallback. In other languages the fallback is for files that tests may read as text, so any change counts.
        if affected.has_any || !graph.language.projects.uses_msbuild {
            scope.fallbacks.extend(fallback::for_traced(index, self.projects, file, graph.language));
        }
        Ok(())
    }
}

fn language_of(query: &Query, file: &FileVersions) -> Option<&'static Language> {
    query.workspace.index.grammar_of(&file.path).and_then(graph_language)
}
