//! What each test begins by running.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use symbridge_cache::text::RelPath;

use crate::test_cases::ambient;
use crate::{Graph, NodeId};

pub(crate) struct Starts {
    /// In the order of [`Graph::tests`].
    pub(crate) by_test: Vec<Start>,
    /// Each is in order. Thousands of tests may share one.
    pub(crate) lists: Vec<Vec<NodeId>>,
}

pub(crate) struct Start {
    /// Its place in [`Graph::tests`].
    pub(crate) test: usize,
    pub(crate) class: Option<NodeId>,
    /// A place in [`Starts::lists`], and so are the next.
    pub(crate) bodies: usize,
    /// What runs before all the tests of a folder.
    pub(crate) ambient: Vec<usize>,
}

impl Start {
    pub(crate) fn lists(&self) -> impl Iterator<Item = usize> {
        self.ambient.iter().copied().chain([self.bodies])
    }
}

impl Starts {
    pub(crate) fn of(graph: &Graph) -> Self {
        let mut by_folder = FxHashMap::<RelPath, Vec<NodeId>>::default();
        for (node, folder) in ambient(graph) {
            by_folder.entry(folder).or_default().push(node);
        }
        let mut starts = Self { by_test: Vec::new(), lists: Vec::new() };
        let mut by_bodies = FxHashMap::default();
        let mut numbers = FxHashMap::default();
        for (at, test) in graph.tests.iter().enumerate() {
            let place = test.class.unwrap_or(test.node);
            let bodies =
                *by_bodies.entry(Arc::as_ptr(&test.bodies)).or_insert_with(|| starts.add(test.bodies.nodes.clone()));
            let mut start = Start { test: at, class: test.class, bodies, ambient: Vec::new() };
            let folders =
                std::iter::successors(Some(graph.path(place).parent()), |it| (!it.is_root()).then(|| it.parent()));
            for (folder, nodes) in folders.filter_map(|it| by_folder.get_key_value(&it)) {
                let number = numbers.entry((folder, graph.file_of(place).home)).or_insert_with(|| {
                    starts.add(nodes.iter().copied().filter(|&node| graph.sees(place, node)).collect())
                });
                start.ambient.push(*number);
            }
            starts.by_test.push(start);
        }
        starts
    }

    fn add(&mut self, list: Vec<NodeId>) -> usize {
        self.lists.push(list);
        self.lists.len() - 1
    }
}
