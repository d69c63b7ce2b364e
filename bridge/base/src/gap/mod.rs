//! A gap is a reason why an answer is `partial` or a verdict is `unknown`, which a write's answer calls `unverified`.
//!
//! Gaps are data, and only `text` and `projects_text` turn them into prose. Their serialized names are public.
//!
//! The variants of [`Gap`] are grouped by where they arise, in the same order here and in `text`. To add one, give it
//! the counts, paths and names that its sentence needs, and write the sentence in `text`.

mod projects;
mod projects_text;
mod text;

pub use projects::{MainSolutionReason, ProjectFileProblem, ScopeSummary, UnreadableFile};
pub use text::{sentences, why_unchecked};

use serde::{Serialize, Serializer};
use symbridge_cache::syntax::Skip;
use symbridge_cache::text::RelPath;
use symbridge_servers::{Shortfall, WhyUnchecked};

use crate::error::{Code, Error};

/// One reason why an answer may lack something.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Gap {
    // The index and the grammars.
    /// Some files had not been indexed yet.
    NotIndexed { count: usize },
    /// The index could not read these files.
    FilesSkipped { files: Vec<SkippedFile> },
    /// The file that was asked about has no outline.
    NoOutline {
        #[serde(serialize_with = "serialize_skip")]
        reason: Skip,
    },
    /// No grammar reads these files.
    NoGrammar { paths: Vec<RelPath> },
    /// Syntax errors in these files may hide some of what was sought.
    SyntaxErrors { sought: Sought, paths: Vec<RelPath> },
    /// Syntax errors may hide declarations in the file that was asked about. Lines count from 1.
    SyntaxErrorsAtLines { lines: Vec<u32> },
    /// The file may have been decoded wrongly.
    UnknownEncoding { path: RelPath },
    /// An `#else` branch or a syntax error may hide wiring at these lines.
    WiringUnread { places: Vec<FileLine> },
    /// These settings files could not be read as JSON.
    InvalidJson { paths: Vec<RelPath> },
    /// A member of a file such as `Cart.razor` was asked about. The graph has one node for all of such a file, so the
    /// impact that is shown is the whole file's.
    WholeFileImpact { path: RelPath },
    /// More files have changed than a review was allowed to read, so they are only listed.
    TooManyChangedFiles { count: usize },

    // Files and folders that are read as they are.
    /// The text that is shown may have been decoded wrongly.
    TextInUnknownEncoding,
    /// A folder cannot be listed. The message is the system's.
    UnreadableFolder { path: RelPath, message: String },
    /// The listing of a folder stopped because it had too many entries.
    TooManyEntries,
    /// These files are among the notes on symbols, but are no notes or are from a newer release.
    UnreadableNotes { paths: Vec<RelPath> },

    // Limits of time and size.
    /// The time ran out before this many items were checked. Another call goes on from there.
    OutOfTime { count: usize, unit: Unit },
    /// These files changed while a project was checked, so some results may be for an earlier state.
    ChangedDuringCheck { paths: Vec<RelPath> },
    /// The time ran out before this many files of a folder were read.
    ScanOutOfTime { count: usize },
    /// A search stopped because it had found too much.
    TooManyMatches { stopped_at: RelPath },
    /// Imports give the symbol more names than are followed.
    TooManyAliases { limit: usize },
    /// Only the nearest files were searched.
    TooManyFiles { searched: usize, total: usize },
    /// A walk over calls or types stopped with this many symbols left.
    SymbolsNotFollowed { count: usize },
    /// A language has too much code for its graph to be built.
    GraphTooLarge {
        #[serde(serialize_with = "serialize_error")]
        error: Error,
    },

    // Language servers.
    /// The server did not answer.
    NoServerAnswer {
        #[serde(serialize_with = "serialize_error")]
        error: Error,
    },
    /// The server gave no symbols for a file.
    NoSymbols,
    /// The server loaded the projects with warnings.
    LoadWarnings,
    /// The server's entry in the catalog says what its diagnostics miss.
    ServerCaveat { caveat: String },
    /// The server does not read these files.
    NotReadByServer { server: String, paths: Vec<RelPath> },
    /// The server did not check these files.
    FilesNotChecked { reason: WhyUnchecked, paths: Vec<RelPath> },
    /// No loaded project compiles these files.
    InNoProject { paths: Vec<RelPath> },

    // References and implementations.
    /// The server cannot resolve the name at the position that was asked about.
    UnresolvedName,
    /// Some places have the name, and the server could neither confirm them nor rule them out.
    UnconfirmedPlaces { count: usize, reason: UnverifiedReason },
    /// An ignored file imports the symbol under another name.
    AliasInIgnoredFile { path: RelPath, alias: String },
    /// The symbol's file is outside the loaded projects, of which `scope` is the summary.
    DeclarationNotLoaded { scope: ScopeSummary },
    /// The symbol is used without being named, as an indexer or an operator is, so the index cannot cross-check the
    /// server's list of uses. The server loaded with warnings, so that list may lack some.
    NamelessUsesWithLoadWarnings,
    /// The edited file has a stub at `path`, as `cart.py` may have `cart.pyi`. Importers see only the stub, and no
    /// compiler compares the two.
    HiddenByStub { path: RelPath },
    /// The language or a library calls the symbol for code that does not name it, and no server reports that code.
    CalledUnnamed,
    /// The symbol is used without being named, so the index cannot find its uses in the `count` projects that the
    /// solution leaves out.
    NamelessUsesWithProjectsLeftOut { count: usize },
    /// Types can satisfy the interface without naming it.
    StructuralType,

    // The check of a change.
    /// The call asked for no check.
    CheckTurnedOff,
    /// There are objections to the change other than compile errors, which the answer lists as doubts.
    Objections,
    /// These changed files are in no language that can be checked.
    NotSourceCode { paths: Vec<RelPath> },
    /// The server cannot say which text its diagnostics are for, so it was not asked.
    ServerCannotCheck { server: String },
    /// The change is written and its check goes on. A later answer brings the verdict.
    CheckGoesOn,
    /// There was no file for a compiler to check.
    NothingCompiled,
    /// The file could not be fully parsed before the change either.
    EarlierSyntaxErrors { path: RelPath },
    /// The file changes inside an `#if`, and only one configuration was compiled.
    OneConfiguration { path: RelPath },
    /// These files change in an `#if` branch that no target framework compiles.
    InactiveCode { paths: Vec<RelPath> },
    /// The server reads these files only from disk.
    UnsavedFiles { server: String, paths: Vec<RelPath> },
    /// The server may not see these new files until they are saved.
    NewFiles { server: String, paths: Vec<RelPath> },
    /// Only a build checks these files.
    NeedsBuild { paths: Vec<RelPath> },
    /// An entry point changes, which only a build checks.
    EntryPointChanged,
    /// These JavaScript files do not turn on type checking.
    UncheckedJavascript { paths: Vec<RelPath> },
    /// The change touches code in which the compiler does not know some types.
    UnknownTypes { types: Vec<String>, paths: Vec<RelPath> },
    /// Some new errors, which the answer lists, may not fail the project's own build. They may come from something that
    /// it lacks on this machine, from options that it does not use, or from types that it does not keep to.
    UncertainErrors { count: usize },
    /// The check was ended soon after its first errors, to save time.
    StoppedAtErrors,
    /// There was no time to learn whether some errors were there before the change.
    ErrorsNotCompared { count: usize },

    // Code that may depend on a change.
    /// The time ran out before `count` of the `total` dependent files were checked.
    DependentsOutOfTime { count: usize, total: usize, time_limit: TimeLimit },
    /// The time ran out before a server that finds the dependents itself had checked them all.
    CheckUnfinished { time_limit: TimeLimit },
    /// The server does not read these dependent files.
    DependentsNotRead { paths: Vec<RelPath> },
    /// These dependent files are outside the loaded projects.
    DependentsNotLoaded { paths: Vec<RelPath> },
    /// The built-in C# server does not compile these dependent files with its projects.
    DependentsNotCompiled { paths: Vec<RelPath> },

    // A project's own compiler.
    /// These files have to be checked, and no compiler is known to have done so.
    NotCompiled { reason: WhyNotCompiled, paths: Vec<RelPath> },
    /// The compiler did not run, or failed without reporting an error in a file.
    CompilerFailed { program: String, message: String },
    /// The project in this folder configures a checker that is not there.
    CheckerNotInstalled { checker: String, folder: RelPath },
    /// The project's copy could not be brought up to date. The message is the system's.
    ProjectNotCopied { message: String },
    /// The compiler has not finished with the files on disk. It goes on, and another call gets its result.
    CompilerStillRunning,

    // .NET solutions and projects.
    /// A project or solution file cannot be read.
    UnreadableProjectFile { path: RelPath, problem: ProjectFileProblem },
    /// A solution lists a project that does not exist.
    MissingProject { solution: RelPath, project: RelPath },
    /// A solution spells the path of a project differently from the disk.
    MisspelledProject { solution: RelPath, project: RelPath, on_disk: RelPath },
    /// A solution lists a project whose path could not be decoded.
    UndecodedProjectPath { solution: RelPath, project: RelPath },
    /// The projects with these file names did not load.
    ProjectsFailedToLoad { projects: Vec<String> },
    /// The project with this file name lacks something here, and `others` more lack the same kind of thing.
    ProjectShortfall { project: String, others: usize, shortfall: Shortfall },
    /// Some errors are left out, because they may be caused only by something that a project lacks on this machine.
    UncertainErrorsLeftOut { count: usize },

    // Analyzers.
    /// A language server reports that an analyzer did not run.
    AnalyzerFailed { message: String },
    /// The built-in C# server reports that an analyzer or generator did not run.
    AnalyzerOrGeneratorFailed { message: String },
    /// A project names an analyzer that is not on disk.
    AnalyzerMissing { path: RelPath },
    /// The projects loaded with warnings, so their analyzers may not have loaded.
    AnalyzersMayNotHaveLoaded,
    /// No analyzer was run. The server skips them if a change raises the number of errors, and here it did so although
    /// no error is new: an earlier one shows in more places.
    AnalyzersSkipped,
    /// The settings add analyzers, and the project is not trusted to choose what runs.
    ExtraAnalyzersUntrusted,
    /// The settings add an assembly that is not on disk. `entry` is as they write it.
    ExtraAnalyzerMissing { entry: String },
    /// The settings add a package that could not be found.
    ExtraAnalyzerPackageMissing {
        #[serde(serialize_with = "serialize_error")]
        error: Error,
    },

    // `dotnet build` on a copy of the project.
    /// `dotnet` is not on the PATH.
    DotnetMissing,
    /// No C# project is chosen.
    NoProjectChosen,
    /// No chosen project compiles this changed file.
    ChangeOutsideBuild { path: RelPath },
    /// No chosen project compiles the place that was asked about.
    PlaceOutsideBuild,
    /// The project is too large to be copied.
    BuildCopyTooLarge { limit_bytes: u64 },
    /// The project could not be copied. The message is the system's.
    BuildCopyFailed { message: String },
    /// The change could not be written to the copy. The message is the system's.
    BuildCopyNotChanged { message: String },
    /// The build did not run, or failed without reporting an error in a file.
    BuildFailed { message: String },
    /// The build fails without the change too. This is its first error.
    BuildAlreadyFails { code: String, message: String },
    /// A project fails, so the build skips those that depend on it.
    BuildSkipsDependents,

    // Test plans.
    /// These test projects are outside the solution.
    TestsOutsideSolution { paths: Vec<RelPath> },
    /// Some tests are more than `max_depth` calls away. The farthest is `deepest` calls away.
    TestsTooDeep { count: usize, max_depth: usize, deepest: usize },
    /// The language has no graph to list its tests.
    TestsNotCounted { language: &'static str },

    // Packages.
    /// A package's assembly cannot be read. The message is the reader's.
    UnreadableAssembly { file: String, message: String },
    /// These types have moved to another package, so their members were not compared.
    TypesForwarded { types: Vec<String> },
    /// The server cannot tell whether the name means the package in this many places.
    UnresolvedPackageUses { count: usize },
}

impl Gap {
    /// Whether a check with this gap was only short of time, so that it is worth going on with.
    pub fn is_lack_of_time(&self) -> bool {
        match self {
            Self::CheckUnfinished { .. } | Self::DependentsOutOfTime { .. } | Self::ErrorsNotCompared { .. } => true,
            Self::NoServerAnswer { error } => error.code == Code::Loading,
            _ => false,
        }
    }
}

/// Why a compiler's silence says nothing about a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WhyNotCompiled {
    /// No compiler that is installed reads it.
    NotRead,
    /// All or part of it is for a platform or for options that cannot be compiled here.
    OtherConfiguration,
    /// The compiler stopped at other errors before it was done with the file.
    EarlierErrors,
    /// Some of its imports lead nowhere, so the compiler does not know what it uses.
    UnresolvedImports,
    /// It was compiled against an earlier build of the code that it imports.
    BuiltCopy,
    /// No project says how it is compiled, and it has errors with the options that were guessed.
    GuessedOptions,
}

/// What a syntax error may hide.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sought {
    Match,
    Declarations,
    Functions,
}

/// What a count is of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    File,
    Place,
    Project,
}

/// Which time limit a check ran into.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TimeLimit {
    /// The short limit of `verify=auto`.
    Brief,
    /// The limit of the whole call.
    Call,
}

/// Why a place that has a symbol's name could be neither confirmed nor ruled out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum UnverifiedReason {
    /// It is outside the loaded projects.
    NotLoaded,
    /// The server does not read its file.
    NotRead,
    /// The server cannot resolve the name there.
    Unresolved,
    /// The name means a built or installed copy of the code.
    BuiltCopy,
    /// The time ran out before it was checked.
    OutOfTime,
    /// It matches by name and shape, which the server cannot confirm.
    ByShape,
    /// It is in a string that a macro or a framework reads as a name.
    InString,
    /// It is in markup that spells the name with hyphens, or has one word for both a variable and an attribute.
    InMarkup,
    /// It is in an example of a doc comment, which is compiled as a test.
    InExample,
    /// It imports the file whose default export the symbol is, and gives that no name to follow.
    NamelessImport,
    /// No server answered at all.
    NoServer,
}

/// A file that the index could not read.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SkippedFile {
    pub path: RelPath,
    #[serde(serialize_with = "serialize_skip")]
    pub reason: Skip,
}

/// A line of a file, counted from 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FileLine {
    pub path: RelPath,
    pub line: u32,
}

/// Writes the reason in snake case, like the other names of a gap. `Skip`'s own form is that of stored outlines.
fn serialize_skip<S: Serializer>(skip: &Skip, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(match skip {
        Skip::Binary => "binary",
        Skip::TooLarge => "too_large",
        Skip::TooDeep => "too_deep",
        Skip::TooSlow => "too_slow",
        Skip::Unreadable => "unreadable",
        Skip::UnknownEncoding => "unknown_encoding",
    })
}

/// Writes the error with its code as answers spell it, such as `too_large`.
fn serialize_error<S: Serializer>(error: &Error, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([("code", &error.code.to_string()), ("message", &error.message)])
}
