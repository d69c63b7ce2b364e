//! Which tests to run and how, as plain values that pass between processes.

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// Such as `12 of 340 tests affected by 2 changed declarations since HEAD (syntax)`.
    pub(crate) summary: String,
    /// What was not traced, and what runs for that reason.
    pub(crate) notes: Vec<String>,
    pub(crate) suites: Vec<Suite>,
}

/// What one command runs.
#[derive(Serialize, Deserialize)]
pub(crate) struct Suite {
    /// A project file, or the folder to run in.
    pub(crate) place: String,
    pub(crate) runner: Runner,
    /// It runs unfiltered, and so with any test that the index does not know.
    pub(crate) is_whole: bool,
    pub(crate) tests: Vec<Test>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Runner {
    Dotnet(Platform),
    Pytest,
    /// A command for the agent to run.
    Other(String),
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Platform {
    pub(crate) mode: Mode,
    pub(crate) framework: Framework,
    /// Microsoft.Testing.Platform has these options only with a package for each.
    pub(crate) has_trx: bool,
    pub(crate) has_hang_dump: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Mode {
    #[default]
    VsTest,
    /// Microsoft.Testing.Platform, chosen in `global.json`.
    Native,
    /// Microsoft.Testing.Platform behind the VSTest form of `dotnet test`.
    Bridged,
}

/// Those with filters of their own under Microsoft.Testing.Platform.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Framework {
    #[default]
    Other,
    XunitV3,
    TUnit,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Test {
    pub(crate) file: String,
    /// Counted from 1.
    pub(crate) line: u32,
    pub(crate) title: String,
    /// What its runner calls it.
    pub(crate) id: String,
    /// What its runner calls its class or file.
    pub(crate) group: String,
    pub(crate) naming: Naming,
    /// The way from it to what has changed, without the test itself.
    pub(crate) via: String,
}

/// How the names of its cases follow from `id`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Naming {
    #[default]
    Exact,
    /// Arguments are added.
    Prefix,
    /// Only the group is certain.
    Free,
}
