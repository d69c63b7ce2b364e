//! The names of the tools that one client may call.

/// A selection of tools. `tools::selection` makes one from the value of `--tools`.
#[derive(Clone, Debug)]
pub(crate) struct ToolSet {
    /// In the order in which the tools are listed.
    names: Vec<&'static str>,
}

impl ToolSet {
    pub(crate) fn new(names: Vec<&'static str>) -> Self {
        Self { names }
    }

    pub(crate) fn names(&self) -> &[&'static str] {
        &self.names
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.names.contains(&name)
    }
}
