//! Says which tests to run and how, in plain values that pass as JSON between two processes of one build.

use serde::{Deserialize, Serialize};
use symbridge_base::coverage::Coverage;

/// The tests that were chosen, and why.
#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    pub summary: Summary,
    /// What was not traced, and what runs for that reason.
    pub notes: Vec<PlanNote>,
    pub suites: Vec<Suite>,
}

/// How many tests were chosen, from how many, and for what.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    pub chosen: usize,
    /// How many tests there were to choose from. It is `None` if no language's tests had to be looked at.
    pub total: Option<usize>,
    /// The file, folder, project or solution that the choice was limited to, if any.
    pub within: Option<String>,
    pub cause: Cause,
    pub coverage: PlanCoverage,
}

/// What the tests were chosen for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Cause {
    /// All tests were asked for.
    #[default]
    AllTests,
    Symbol {
        name_path: String,
    },
    Changes {
        /// How many files have changed that could affect a test.
        files: usize,
        /// How many of their declarations have changed.
        declarations: usize,
        /// How many of the files have changes that no declaration accounts for.
        other_files: usize,
        /// The git ref that the files were compared with. It is `None` if the summary names none, as when the caller
        /// has added a file in which git finds no change.
        base: Option<String>,
    },
}

/// A [`Coverage`] in a form that can be read back from JSON.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PlanCoverage {
    /// The coverage as it is displayed, such as `(syntax)`.
    pub text: String,
    /// The fields that the coverage serializes.
    #[serde(flatten)]
    pub fields: serde_json::Map<String, serde_json::Value>,
}

impl From<&Coverage> for PlanCoverage {
    fn from(coverage: &Coverage) -> Self {
        let fields = match serde_json::to_value(coverage) {
            Ok(serde_json::Value::Object(fields)) => fields,
            _ => serde_json::Map::new(),
        };
        Self { text: coverage.to_string(), fields }
    }
}

/// Something that a reader of the plan should know about the choice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PlanNote {
    /// The changes to `files` cannot be traced, so `suites` run whole.
    NotNarrowed { reason: Untraceable, files: Vec<String>, suites: Vec<SuiteName> },
    /// No test is known to reach these changed functions.
    Untested { name_paths: Vec<String> },
    /// This many tests are chosen only because they start a program, which may hold the changed code.
    StartPrograms { count: usize },
    /// A language server showed that this many tests, which names alone would choose, are not affected.
    RuledOut { count: usize },
    /// These changed files, such as documents, are taken to affect no test.
    Inert { files: Vec<String> },
    /// A language has too much code for a graph. The message is that error's.
    GraphTooLarge { message: String },
}

/// Why the change to a file cannot be traced to single tests. Notes come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Untraceable {
    /// It is a source that could not be parsed, or its language has no known tests.
    Source,
    /// Only central package versions have changed in it.
    PackageVersions,
    /// It is in a .NET project, and in another language than the project's.
    ForeignToProject,
    /// It is a template, such as a Razor file.
    Markup,
    /// It is in no language whose uses can be traced, as a JSON file is.
    NoSource,
    /// It is part of an analyzer, a generator or a tool that a build runs.
    BuildTool,
    /// A test project uses it in which no test is recognized.
    UnknownTests,
    /// F# or Visual Basic uses it.
    OtherDotnetLanguage,
    /// It lies among the data that tests read.
    TestData,
    /// It is a project file, or settings for the build.
    BuildSettings,
    Deleted,
}

/// A suite, as a note names it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum SuiteName {
    Project { name: String },
    Folder { language: String, folder: String },
}

/// The tests that one command runs.
#[derive(Serialize, Deserialize)]
pub struct Suite {
    /// A project file, or the folder to run in.
    pub place: String,
    pub runner: Runner,
    /// Whether it runs unfiltered, and so with any tests that the index does not know.
    pub is_whole: bool,
    pub tests: Vec<Test>,
}

/// What runs a suite.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Runner {
    Dotnet(Platform),
    Pytest,
    Go,
    Cargo {
        uses_nextest: bool,
    },
    Node(NodeRunner),
    /// The agent has to run it, with this command if one is known.
    Manual {
        command: Option<String>,
    },
}

/// How the tests of an npm package are run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeRunner {
    pub framework: NodeFramework,
    /// The project's package manager, such as `pnpm`.
    pub manager: String,
    /// The variables that the package's `test` script sets, as `NODE_OPTIONS=--experimental-vm-modules jest` does.
    pub variables: Vec<(String, String)>,
    /// The program that the script starts, and the options that it gives to that.
    pub program: String,
    pub options: Vec<String>,
    /// The folder above the package whose settings list it among their projects, if there is one. The runner has to be
    /// started there.
    pub workspace: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeFramework {
    Vitest,
    Jest,
    /// `node --test`
    BuiltIn,
}

/// How a .NET test project has to be run.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Platform {
    pub mode: Mode,
    pub framework: Framework,
    /// Whether it can write TRX reports. Microsoft.Testing.Platform needs a package for that.
    pub has_trx: bool,
    /// Whether it can name a test that hangs. That needs a package too.
    pub has_hang_dump: bool,
}

/// Which test platform `dotnet test` drives.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    VsTest,
    /// Microsoft.Testing.Platform, chosen in `global.json`.
    Native,
    /// Microsoft.Testing.Platform behind the VSTest form of `dotnet test`.
    Bridged,
}

/// The test frameworks that have filters of their own under Microsoft.Testing.Platform.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Framework {
    #[default]
    Other,
    XunitV3,
    TUnit,
}

/// One chosen test.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Test {
    pub file: String,
    /// Its line, counted from 1.
    pub line: u32,
    /// Its classes and name, such as `CartTests/Adds`. It is `None` for a test that is a whole file.
    pub name_path: Option<String>,
    /// What its runner calls it.
    pub id: String,
    /// What its runner calls its class or file.
    pub group: String,
    pub case_names: CaseNames,
    /// The declarations on the way from it to what has changed. In a long way, `…` stands for the middle.
    pub via: Vec<String>,
    /// How many calls lie between it and what has changed, if it has been traced there.
    pub distance: Option<usize>,
}

/// How the names of a test's cases follow from its `id`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaseNames {
    /// Its one case is called `id`.
    #[default]
    Exact,
    /// Each is `id` and then its arguments.
    WithArguments,
    /// They may be anything, and only `group` is certain.
    Free,
}
