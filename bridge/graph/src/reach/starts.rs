//! Lists what each test begins by running: its bodies, its class, and the setup code that applies to it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use symbridge_cache::text::RelPath;

use crate::ids::NodeId;
use crate::model::Graph;
use crate::test_cases::setup_code;

/// Where all the tests of a graph start.
pub(super) struct Starts {
    /// One for each test, in the order of [`Graph::tests`].
    pub(super) by_test: Vec<Start>,
    /// Sorted lists of nodes. Tests refer to them by position, since thousands of tests may share one.
    pub(super) lists: Vec<Vec<NodeId>>,
}

/// Where one test starts.
pub(super) struct Start {
    /// Its position in [`Graph::tests`].
    pub(super) test: usize,
    pub(super) class: Option<NodeId>,
    /// The position in [`Starts::lists`] of its function, with that function's overloads and overrides.
    pub(super) bodies: usize,
    /// The positions in [`Starts::lists`] of its setup code. There is one list for each folder around the test that has
    /// code which runs before all the folder's tests, such as a `conftest.py`.
    pub(super) setup: Vec<usize>,
}

impl Start {
    /// The positions in [`Starts::lists`] of all its lists.
    pub(super) fn lists(&self) -> impl Iterator<Item = usize> {
        self.setup.iter().copied().chain([self.bodies])
    }
}

impl Starts {
    pub(super) fn of(graph: &Graph) -> Self {
        let mut setup_by_folder = FxHashMap::<RelPath, Vec<NodeId>>::default();
        for (node, folder) in setup_code(graph) {
            setup_by_folder.entry(folder).or_default().push(node);
        }

        let mut starts = Self { by_test: Vec::new(), lists: Vec::new() };
        let mut body_lists = FxHashMap::default();
        let mut setup_lists = FxHashMap::default();
        for (position, test) in graph.tests.iter().enumerate() {
            // Tests that share their `Bodies` share one list here too.
            let bodies = *body_lists
                .entry(Arc::as_ptr(&test.bodies))
                .or_insert_with(|| starts.add_list(test.bodies.nodes.clone()));

            let home = test.home();
            let mut setup = Vec::new();
            for folder in folders_around(graph.path(home)) {
                let Some(nodes) = setup_by_folder.get(&folder) else { continue };
                // The setup of a project that the test's own does not use is not run.
                let visible = || nodes.iter().copied().filter(|&node| graph.sees(home, node)).collect();
                let key = (folder, graph.compilation_of(home));
                setup.push(*setup_lists.entry(key).or_insert_with(|| starts.add_list(visible())));
            }
            starts.by_test.push(Start { test: position, class: test.class, bodies, setup });
        }
        starts
    }

    fn add_list(&mut self, list: Vec<NodeId>) -> usize {
        self.lists.push(list);
        self.lists.len() - 1
    }
}

/// The folders that hold `path`, from the innermost to the root.
fn folders_around(path: &RelPath) -> impl Iterator<Item = RelPath> {
    std::iter::successors(Some(path.parent()), |folder| if folder.is_root() { None } else { Some(folder.parent()) })
}
