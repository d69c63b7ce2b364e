//! Finds the test code that starts a program.
//!
//! A test of a command-line program runs its code in another process, so no call leads from the test to that code.
//! Which program a test starts is not known here, so it counts for all code that is not itself test code.

use std::collections::BTreeMap;
use std::ops::Range;

use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::languages::Language;
use symbridge_cache::languages::rules::testing::is_test_path;
use symbridge_cache::text::{RelPath, any_holds};
use symbridge_graph::{File, Graph, NodeId, graph_language};
use symbridge_workspace::Query;

/// Returns the test files that start a program, by the language of their graph. Blocks.
pub(super) fn find(query: &Query) -> Result<BTreeMap<&'static Language, Vec<RelPath>>> {
    let index = &query.workspace.index;
    let mut found: BTreeMap<_, Vec<RelPath>> = BTreeMap::new();
    for path in index.paths(&RelPath::root(), is_test_path) {
        query.cancelled.check()?;
        let Some(grammar) = index.grammar_of(&path) else { continue };
        let Some(language) = graph_language(grammar) else { continue };
        let Ok(source) = index.read_source(&path) else { continue };

        let starters = grammar.language().testing.process_starters.iter();
        let mut offsets = starters.flat_map(|starter| source.text().match_indices(starter)).peekable();
        // Only a file that has such a word is worth outlining, to see whether the word stands outside a comment.
        if offsets.peek().is_some()
            && let Ok(document) = index.read(&path)
            && offsets.any(|(offset, _)| !any_holds(&document.outline.comments, offset as u32))
        {
            found.entry(language).or_default().push(path);
        }
    }
    Ok(found)
}

/// Returns the nodes of `file` that may be the code which starts the program.
pub(super) fn nodes_of(graph: &Graph, file: &File) -> Range<NodeId> {
    let whole_file = file.nodes.start;
    let calls_anything = graph.node_facts(whole_file).mentions.iter().any(|(mention, _)| mention.is_call());
    let has_code_of_its_own =
        calls_anything || graph.rules().is_script || graph.tests.iter().any(|test| test.bodies.has(whole_file));
    // Otherwise the file's own node has only imports, and in Go every test of the package would reach it.
    if has_code_of_its_own { file.nodes.clone() } else { whole_file + 1..file.nodes.end }
}
