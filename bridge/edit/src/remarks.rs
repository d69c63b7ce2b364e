//! This module defines what a planned change says about itself: notes, which inform, and objections, which block it.

use std::collections::BTreeMap;

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::rows::{LISTED_IN_ERRORS, excerpt};
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;
use symbridge_navigate::occurrences::Site;
use symbridge_servers::WhyUnchecked;
use symbridge_workspace::Workspace;

/// Something that the agent should know about a change. It does not keep the change from being written.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Note {
    /// A note that was read back from the history, which keeps only the words.
    Recorded { text: String },
    /// The server's fixes removed these diagnostics.
    Fixed { fixes: Vec<AppliedFix> },
    /// This many selected diagnostics are left, because no fix removes them.
    Unfixable { count: usize },
    /// The search for diagnostics to fix was partial.
    MayBeMoreToFix { coverage: Coverage },
    /// There was no time to look for fixes in this many files.
    FixesOutOfTime { files: usize },
    /// After a rename, the old name is still in `count` places that may mean the symbol, such as strings.
    OldNameRemains { name: String, count: usize, sites: SiteLines },
    /// These files of a half-written change were left alone, because someone has worked on them since.
    SparedLaterWork { paths: Vec<RelPath> },
    /// A refactoring edits this generated file, so its generator needs the same change.
    ChangesGeneratedFile { path: RelPath },
    /// A change of parameters reaches this many declarations and calls.
    SignatureChanged { declarations: usize, calls: usize },
    /// The server cannot resolve these places. They may be calls, and fit the new parameters as they stand.
    PossibleCallsFit { sites: SiteLines },
    /// These overrides are in an inactive branch of an `#if`, and were changed by their syntax alone.
    InactiveOverridesChanged { sites: SiteLines },
    /// These places have the method's name as a string, so reflection may call it.
    ReflectionMayCall { sites: SiteLines },
    /// These calls have no cancellation token in scope to pass.
    CallsWithoutToken { sites: SiteLines },
    /// These members had to become more visible for a move.
    MadeMoreVisible { members: Vec<WidenedMember> },
    /// The moved member's initializer will run with those of the type `destination`.
    InitializerMoves { destination: String },
    /// These files keep `using` directives that may be needless.
    UsingsStay { reason: WhyUsingsStay, paths: Vec<RelPath> },
    /// There was no time to organize the `using` directives of this many files, from `first` on.
    UsingsOutOfTime { files: usize, first: RelPath },
    /// The change left these imports unused, and they went with it.
    UnusedImportsRemoved { names: Vec<String> },
    /// These files have nothing but imports after the change.
    OnlyImportsLeft { paths: Vec<RelPath> },
    /// These ignored files and folders are in a folder that is moved or deleted, and are left where they are.
    IgnoredFilesStay { paths: Vec<RelPath> },
    /// The moved symbol is still exported from the file at `path`, since not all who get it there can be rewritten.
    StillExported { path: RelPath },
    /// These declarations have moved along with the symbol, so that the two files need not import each other.
    HelpersMoved { names: Vec<String> },
    /// The server offers these actions. None was asked for, so the change is empty.
    ActionsOnOffer { server: String, titles: Vec<String> },
    /// This program has formatted the files.
    FormattedBy { program: String },
}

/// A reason why a change may be wrong although it compiles. The change is refused as if it introduced errors.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Objection {
    /// An objection that was read back from the history, which keeps only the words.
    Recorded { text: String },
    /// The search for the uses of the changed symbol was partial. The `unverified` places only have its name.
    UnknownUses { coverage: Coverage, unverified: SiteLines },
    /// The search for the uses of the deleted symbol was partial.
    MayStillBeUsed { name_path: String, coverage: Coverage, unverified: SiteLines },
    /// These strings, settings or templates hold the name of the deleted symbol, and may mean it.
    NamedOutsideCode { name_path: String, sites: SiteLines },
    /// No code names the deleted symbol, but it matters all the same.
    UsedImplicitly { name_path: String, reason: ImplicitUse },
    /// Something other than code may find the renamed symbol by its old name.
    MayHaveToKeepName { name: String, reason: ImplicitUse },
    /// The new name makes the symbol an overload of these declarations, so calls could go to the wrong one.
    BecomesOverload { name: String, sites: SiteLines },
    /// The server did not rename these uses.
    UsesNotRenamed { sites: SiteLines },
    /// At these places the new name means something else, such as a local, which would capture a renamed use.
    NameCaptured { name: String, sites: SiteLines },
    /// Something other than code may look for the moved member where it is.
    MayHaveToStay { name: String, reason: ImplicitUse },
    /// Something other than code may call the method with its present parameters.
    MayHaveToKeepParameters { name: String, reason: ImplicitUse },
    /// Code that a source generator makes, and that cannot be edited, uses the symbol. Each place is `file:line`.
    UsedByGeneratedCode { places: Vec<String> },
    /// These places cannot follow a refactoring.
    CannotRewrite { obstacle: Obstacle, sites: SiteLines },
    /// These declarations are not compiled here, and may have to change with the symbol.
    UncompiledDeclarations { sites: SiteLines },
    /// With the new parameters, the compiler would choose another overload for calls in these `callers`.
    CallsRebound { callers: Vec<ReboundCaller> },
    /// These names would mean something else once the member is in the type `destination`.
    NamesChangeMeaning { destination: String, sites: SiteLines },
    /// A member on its way to a base class uses these members of its own type.
    UsesMembersLeftBehind { sites: SiteLines },
    /// The `using` directives that a member brings along would send these calls to another extension method.
    ExtensionCallsRedirected { sites: SiteLines },
    /// The new file is in no project's folder.
    OutsideProjects { path: RelPath },
    /// The project file names its sources one by one, and not the new file.
    ProjectListsFiles { project: RelPath, path: RelPath },
}

/// A way in which a symbol matters although no code names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ImplicitUse {
    /// It is a field that generated code or a serializer may go through.
    RecordField,
    /// The program starts there, as at `main`.
    EntryPoint,
    /// The language looks for this very name, as Python does for `__eq__`.
    SpecialName,
    /// It may override or implement a member that a library calls.
    Override,
    /// A test runner finds it by its name.
    Test,
    /// A framework may find it by its attribute or decorator.
    Attribute,
    /// The members after it take their values from their positions, as those of an enum do.
    NumbersLaterMembers,
    /// Code in another language implements it.
    External,
}

/// Why a place cannot follow a refactoring. Objections are listed in the order of these variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    /// The method is used as a delegate, as in `Run(Save)`.
    UsedAsDelegate,
    /// The call's arguments cannot be matched with the old parameters.
    ArgumentsDoNotMatch,
    /// The argument of a removed parameter may have a side effect.
    DropsSideEffect,
    /// The language calls it with no argument list, as a constructor calls that of its base.
    ImplicitCall,
    /// The new parameter's name means something else in the method's body.
    NameInUse,
    /// The method's body uses the parameter that is to be removed.
    StillUsed,
    /// The call has an `#if` or a syntax error among its arguments.
    UnreadableArguments,
    /// The call would need named arguments, which `params` or the different names in overrides rule out.
    NeedsNamedArguments,
    /// The function is named without being called, as in `items.map(price)`.
    UsedAsValue,
    /// An override or an overload has other parameters than the function that was named.
    OtherParameters,
    /// Arguments that may have side effects would be worked out in another order.
    ReordersSideEffects,
    /// A comment among the parameters or arguments would end up beside another one.
    CommentAmongItems,
    /// The file cannot be parsed, as a component or a notebook cannot.
    UnreadableFile,
    /// The moved symbol's name, or one that it needs, means something else there.
    NameTaken,
    /// The two modules would import each other, and this code runs while they load.
    ImportCycle,
    /// The name is private to its package, and would be used from another.
    NotExported,
    /// The code would be compiled or run under other conditions, as a test would not be outside a test file.
    OtherConditions,
    /// A string names the symbol by its old module.
    NamedInString,
    /// Code sets a variable of the module, which would be two variables after the move.
    SetsGlobal,
}

/// Collects the places that a refactoring cannot rewrite.
#[derive(Default)]
pub struct Obstacles(BTreeMap<Obstacle, Vec<SiteLine>>);

impl Obstacles {
    pub fn add(&mut self, obstacle: Obstacle, document: &Document, offset: u32) {
        let line = document.source.lines().line_of(offset);
        let text = excerpt(&document.source, line, offset);
        self.0.entry(obstacle).or_default().push(SiteLine { path: document.path.clone(), line: line + 1, text });
    }

    pub fn has(&self, obstacle: Obstacle) -> bool {
        self.0.contains_key(&obstacle)
    }

    pub fn into_objections(self) -> Vec<Objection> {
        let mut objections = Vec::new();
        for (obstacle, mut lines) in self.0 {
            lines.sort_by_key(|line| (line.path.clone(), line.line));
            lines.dedup_by_key(|line| (line.path.clone(), line.line));
            let total = lines.len();
            lines.truncate(LISTED_IN_ERRORS);
            objections.push(Objection::CannotRewrite { obstacle, sites: SiteLines { first: lines, total } });
        }
        objections
    }
}

/// A call that would switch overloads after a change of a method's parameters, with the symbol that makes it.
#[derive(Clone, Debug, Serialize)]
pub struct ReboundCaller {
    pub path: RelPath,
    pub name_path: String,
    /// The line of the call, counted from 1.
    pub line: u32,
    /// Whether the call would come to the changed method from another overload. If not, it would go to one.
    pub is_gained: bool,
}

/// A member that was given wider access.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct WidenedMember {
    pub name: String,
    /// Its new keyword, such as `internal`.
    pub access: &'static str,
}

/// Why no `using` directive was removed from a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum WhyUsingsStay {
    /// The file has a compiler error, so a directive may only seem unused.
    HasErrors,
    /// The server did not check the file.
    NotChecked { why: WhyUnchecked },
    /// Part of the file is under an `#if` or a `cfg`, where another configuration may need a directive.
    HasConditionalCode,
}

/// One of a server's fixes, and how many diagnostics it removed.
#[derive(Clone, Debug, Serialize)]
pub struct AppliedFix {
    #[serde(rename = "id")]
    pub code: String,
    pub title: String,
    pub count: usize,
}

/// The lines of code that a note or an objection points to.
#[derive(Clone, Debug, Serialize)]
pub struct SiteLines {
    /// The first of them, as many as an answer lists.
    pub first: Vec<SiteLine>,
    pub total: usize,
}

/// One line of code, as it is on disk when the change is planned.
#[derive(Clone, Debug, Serialize)]
pub struct SiteLine {
    pub path: RelPath,
    /// The line's number, counted from 1.
    pub line: u32,
    #[serde(rename = "code")]
    pub text: String,
}

impl SiteLines {
    /// Reads the lines that `sites` are on. Sites that follow each other on one line count once. Blocks.
    pub fn of(workspace: &Workspace, sites: &[Site]) -> Self {
        let mut lines = Self { first: Vec::new(), total: 0 };
        for on_one_line in sites.chunk_by(|a, b| a.file.path == b.file.path && a.line == b.line) {
            lines.total += 1;
            if lines.first.len() < LISTED_IN_ERRORS {
                lines.first.push(SiteLine::of(workspace, &on_one_line[0]));
            }
        }
        lines
    }
}

impl SiteLine {
    fn of(workspace: &Workspace, site: &Site) -> Self {
        let text = match workspace.index.read_source(&site.file.path) {
            Ok(source) => excerpt(&source, site.line, site.offset),
            Err(_) => String::new(),
        };
        Self { path: site.file.path.clone(), line: site.line + 1, text }
    }
}

/// Puts notes and objections into words. The history keeps them as text, to show them again with the change.
#[derive(Clone, Copy)]
pub struct Wording {
    pub note: fn(&Note) -> String,
    pub objection: fn(&Objection) -> String,
}
