//! Makes a graph from the facts of all of a language's files, and from an earlier graph if there is one.
//!
//! There are two stages. The first reads only declarations and imports: it numbers the nodes, and builds the hierarchy
//! of types and the other tables. The second links each file's mentions to their targets, which is most of the work.
//!
//! With an earlier graph, both are cut short:
//!
//! - If no declaration has changed, as after an edit of a body, the first stage is skipped and its tables are shared.
//!   Only the edited files are linked.
//! - Otherwise the first stage runs again, and `reuse` compares its results with the earlier ones. The edited files are
//!   linked, and so are the files that mention a name whose meaning may have changed.
//! - If it has changed which projects see which, all files are linked.
//!
//! The uses of all other files are copied. The result is the graph that a fresh build gives, down to the numbers of its
//! groups, so no answer depends on the edits that came before, and nothing is left over from them.

mod bases;
mod compilations;
mod hierarchy;
mod link;
mod nodes;
mod resolve;
mod reuse;
mod scopes;
mod tables;

use std::sync::Arc;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_cache::index::Index;
use symbridge_cache::languages::Language;
use symbridge_workspace::projects::Projects;
use tokio_util::sync::CancellationToken;

use self::reuse::Reuse;
use crate::cargo::Packages;
use crate::facts::FileFacts;
use crate::model::{File, Graph, KnownRuns, Links};
use crate::test_cases;
use crate::test_patterns::TestPatterns;

/// All that a graph is made from.
pub(crate) struct Inputs {
    pub(crate) language: &'static Language,
    /// The facts of each file, in the order of their paths.
    pub(crate) facts: Vec<Arc<FileFacts>>,
    pub(crate) manifests: Manifests,
    pub(crate) coverage: Coverage,
}

/// What a graph takes from files that are not sources.
#[derive(Default)]
pub(crate) struct Manifests {
    projects: Arc<Projects>,
    packages: Packages,
    test_patterns: TestPatterns,
}

impl Manifests {
    pub(crate) fn read(index: &Index, language: &Language, projects: Arc<Projects>) -> Self {
        let packages = if language.linking.uses_cargo_packages { Packages::read(index) } else { Packages::default() };
        Self { projects, packages, test_patterns: TestPatterns::read(index, language) }
    }
}

/// Builds the graph of `inputs`. Any `earlier` graph of the same language saves work, and does not change the result.
pub(crate) fn build(inputs: Inputs, earlier: Option<&Graph>, cancelled: &CancellationToken) -> Result<Graph> {
    let Inputs { language, facts, manifests, coverage } = inputs;
    let mut graph = Graph {
        language,
        files: Vec::new(),
        nodes: Arc::default(),
        links: Links::default(),
        hierarchy: Arc::default(),
        tests: Vec::new(),
        projects: manifests.projects,
        coverage,
        is_of_disk: true,
        linked_files: 0,
        names: Arc::default(),
        packages: manifests.packages,
        compilations: Arc::default(),
        link_tables: Arc::default(),
        known_runs: KnownRuns::default(),
    };

    let reuse = match earlier {
        Some(earlier) if has_same_manifests(&graph, earlier) && has_same_declarations(&facts, earlier) => {
            share_declarations(&mut graph, facts, earlier);
            Some(Reuse::of_unedited_files(earlier, &graph))
        }
        Some(earlier) => {
            add_declarations(&mut graph, facts, cancelled)?;
            Reuse::of_unaffected_files(earlier, &graph, cancelled)?
        }
        None => {
            add_declarations(&mut graph, facts, cancelled)?;
            None
        }
    };

    // Tests are always found again, since a macro in a body can declare one.
    graph.tests = test_cases::find(&graph, &manifests.test_patterns, cancelled)?;
    graph.known_runs = KnownRuns::new(graph.nodes.len(), graph.tests.len());
    graph.links = link::link(&graph, reuse.as_ref(), cancelled)?;
    graph.linked_files = graph.files.len() - reuse.as_ref().map_or(0, Reuse::file_count);
    Ok(graph)
}

/// Runs the first stage. Each step reads the tables that the steps before it have filled in.
fn add_declarations(graph: &mut Graph, facts: Vec<Arc<FileFacts>>, cancelled: &CancellationToken) -> Result<()> {
    nodes::add_files(graph, facts);
    compilations::add_compilations(graph, cancelled)?;

    let aliases = tables::aliases(graph, cancelled)?;
    let opened_types = tables::opened_types(graph);
    graph.nodes = nodes::with_owners(graph, &opened_types).into();
    graph.names = nodes::name_table(graph).into();
    graph.hierarchy = hierarchy::hierarchy(graph, &aliases, cancelled)?.into();
    graph.link_tables = tables::link_tables(graph, aliases, opened_types, cancelled)?.into();
    Ok(())
}

/// Takes the results of the first stage from `earlier`, which has the same files and declarations.
fn share_declarations(graph: &mut Graph, facts: Vec<Arc<FileFacts>>, earlier: &Graph) {
    graph.files = facts.into_iter().zip(&earlier.files).map(|(facts, file)| File { facts, ..file.clone() }).collect();
    graph.compilations = earlier.compilations.clone();
    graph.nodes = earlier.nodes.clone();
    graph.names = earlier.names.clone();
    graph.hierarchy = earlier.hierarchy.clone();
    graph.link_tables = earlier.link_tables.clone();
}

/// Whether two graphs have the same .NET projects and Cargo packages.
fn has_same_manifests(graph: &Graph, earlier: &Graph) -> bool {
    // A language without .NET projects gets a new, empty `Projects` for each graph, so its pointers never agree.
    let has_no_projects = graph.projects.all.is_empty() && earlier.projects.all.is_empty();
    (has_no_projects || Arc::ptr_eq(&graph.projects, &earlier.projects)) && graph.packages == earlier.packages
}

/// Whether `facts` are of the same files as `earlier`, and at most their bodies have changed.
fn has_same_declarations(facts: &[Arc<FileFacts>], earlier: &Graph) -> bool {
    let is_same = |new: &Arc<FileFacts>, old: &Arc<FileFacts>| {
        Arc::ptr_eq(new, old) || (new.file.path == old.file.path && new.has_same_declarations(old))
    };
    facts.len() == earlier.files.len() && facts.iter().zip(&earlier.files).all(|(new, old)| is_same(new, &old.facts))
}
