//! Defines a test as the graph holds it. The `test_cases` module finds the tests.

use std::sync::Arc;

use crate::ids::NodeId;

/// One test, as its runner counts it. A method that two classes inherit is two tests.
pub struct TestCase {
    /// The test function. A test that is only a call, such as Jest's `it("adds", ...)`, declares nothing, so its whole
    /// file counts as one test, and this is the file's node. For tests in a macro such as `proptest!`, it is the
    /// module around them.
    pub node: NodeId,
    /// The class that it runs in, which may have inherited it.
    pub class: Option<NodeId>,
    /// The code that may run as this test: `node`, with its overloads and overrides.
    ///
    /// It is in an `Arc` so that tests with the same functions hold one list. If thousands of classes inherit thousands
    /// of methods of one name, a list for each class would take quadratic memory.
    pub bodies: Arc<Bodies>,
}

impl TestCase {
    /// The node whose file and project the test is run from: its class, or else itself.
    pub fn home(&self) -> NodeId {
        self.class.unwrap_or(self.node)
    }
}

/// The functions that may run as one test.
pub struct Bodies {
    /// The functions, sorted.
    pub(crate) nodes: Vec<NodeId>,
    /// Whether any of the functions has parameters, as `[TestCase(1, 2)] void Adds(int a, int b)` has.
    pub has_parameters: bool,
}
