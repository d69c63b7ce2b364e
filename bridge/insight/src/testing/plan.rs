//! Which tests to run and how, as plain values that pass between processes.

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    /// Such as `12 of 340 tests affected by 2 changed declarations since HEAD (syntax)`.
    pub summary: String,
    /// What was not traced, and what runs for that reason.
    pub notes: Vec<String>,
    pub suites: Vec<Suite>,
}

/// What one command runs.
#[derive(Serialize, Deserialize)]
pub struct Suite {
    /// A project file, or the folder to run in.
    pub place: String,
    pub runner: Runner,
    /// It runs unfiltered, and so with any test that the index does not know.
    pub is_whole: bool,
    pub tests: Vec<Test>,
}

#[derive(Serialize, Deserialize)]
pub enum Runner {
    Dotnet(Platform),
    Pytest,
    /// A command for the agent to run.
    Other(String),
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Platform {
    pub mode: Mode,
    pub framework: Framework,
    /// Microsoft.Testing.Platform has these options only with a package for each.
    pub has_trx: bool,
    pub has_hang_dump: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    #[default]
    VsTest,
    /// Microsoft.Testing.Platform, chosen in `global.json`.
    Native,
    /// Microsoft.Testing.Platform behind the VSTest form of `dotnet test`.
    Bridged,
}

/// Those with filters of their own under Microsoft.Testing.Platform.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Framework {
    #[default]
    Other,
    XunitV3,
    TUnit,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Test {
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    pub title: String,
    /// What its runner calls it.
    pub id: String,
    /// What its runner calls its class or file.
    pub group: String,
    pub naming: Naming,
    /// The way from it to what has changed, without the test itself.
    pub via: String,
}

/// How the names of its cases follow from `id`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Naming {
    #[default]
    Exact,
    /// Arguments are added.
    Prefix,
    /// Only the group is certain.
    Free,
}
