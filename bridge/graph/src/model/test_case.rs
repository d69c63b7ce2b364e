//! Defines a test as the graph holds it. The `test_cases` module finds the tests.

use std::sync::Arc;

use crate::ids::NodeId;

/// One test, as its runner counts it. A method that two classes inherit is two tests.
pub struct TestCase {
    /// The function. Where tests have no declarations, it is their file or module.
    pub node: NodeId,
    /// The class that it runs in, which may have inherited it.
    pub class: Option<NodeId>,
    /// The code that may run as this test: `node`, with its overloads and overrides.
    pub bodies: Arc<Bodies>,
}

impl TestCase {
    /// The node whose file and project the test is run from: its class, or else itself.
    pub fn home(&self) -> NodeId {
        self.class.unwrap_or(self.node)
    }
}

/// The functions that may run as one test.
///
/// Tests share these lists, since thousands of classes may inherit the same thousands of methods of one name.
pub struct Bodies {
    /// The functions, sorted.
    pub(crate) nodes: Vec<NodeId>,
    /// Whether any of them has parameters.
    pub take_arguments: bool,
}
