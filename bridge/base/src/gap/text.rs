//! This file words the gaps. The phrases about .NET solutions that some of them hold are worded in `projects_text`.

use std::fmt;

use symbridge_cache::text::{RelPath, UNKNOWN_ENCODING};
use symbridge_servers::WhyUnchecked;

use super::{FileLine, Gap, SkippedFile, Sought, TimeLimit, Unit, UnverifiedReason, WhyNotCompiled};
use crate::phrases::{cut, listed, plural};

/// How many items of a list most gaps name before they count the rest. A few pass a higher number to `listed`.
const NAMED: usize = 3;

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // The index and the grammars.
            Self::NotIndexed { count } => {
                write!(f, "{} that may matter had not been indexed yet. Ask again", plural(*count, "file"))
            }
            Self::FilesSkipped { files } => write!(f, "skipped: {}", listed(files, NAMED)),
            Self::NoOutline { reason } => write!(f, "the file is {reason}"),
            Self::NoGrammar { paths } => write!(f, "no grammar reads {}", listed(paths, NAMED)),
            Self::SyntaxErrors { sought, paths } => {
                write!(f, "syntax errors may hide {sought} in {}", listed(paths, NAMED))
            }
            Self::SyntaxErrorsAtLines { lines } => {
                write!(f, "syntax errors may hide declarations, from line {}", listed(lines, 5))
            }
            Self::UnknownEncoding { path } => write!(f, "{path} is {UNKNOWN_ENCODING}"),
            Self::WiringUnread { places } => {
                write!(f, "an #else branch or a syntax error may hide wiring at {}", listed(places, NAMED))
            }
            Self::InvalidJson { paths } => write!(f, "not JSON: {}", listed(paths, NAMED)),
            Self::WholeFileImpact { path } => {
                write!(f, "this is for {path} as a whole. find_referencing_symbols gives the member's own uses")
            }
            Self::TooManyChangedFiles { count } => {
                write!(f, "too many to review; compare closer states, or give max_changed_files={count}")
            }

            // Files and folders that are read as they are.
            Self::TextInUnknownEncoding => write!(f, "it is {UNKNOWN_ENCODING}"),
            Self::UnreadableFolder { path, message } => write!(f, "{path}/ cannot be listed: {message}"),
            Self::TooManyEntries => write!(f, "there are too many; name a folder below"),
            Self::UnreadableNotes { paths } => write!(f, "{} cannot be read", listed(paths, 5)),

            // Limits of time and size.
            Self::OutOfTime { count, unit } => {
                write!(f, "{} got no time. Ask again to go on", plural(*count, unit.noun()))
            }
            Self::ChangedDuringCheck { paths } => {
                write!(f, "{} changed during the check. Ask again", listed(paths, NAMED))
            }
            Self::ScanOutOfTime { count } => {
                write!(f, "there was no time for {}. Name a smaller folder", plural(*count, "file"))
            }
            Self::TooManyMatches { stopped_at } => {
                write!(f, "there are more; the search stopped at {stopped_at}. Narrow the pattern or the path")
            }
            Self::TooManyAliases { limit } => {
                write!(f, "imports give it over {limit} other names, and not all were followed")
            }
            Self::TooManyFiles { searched, total } => {
                write!(f, "only the nearest {searched} of {total} files were searched")
            }
            Self::SymbolsNotFollowed { count } => {
                write!(f, "{} not followed further. Ask about them directly", plural(*count, "symbol"))
            }
            Self::GraphTooLarge { error } => f.write_str(&error.message),

            // Language servers.
            Self::NoServerAnswer { error } => f.write_str(&error.message),
            Self::NoSymbols => f.write_str("the server gave no symbols. If it was still loading, ask again"),
            Self::LoadWarnings => {
                f.write_str("the server loaded with warnings, which get_language_server_status shows")
            }
            Self::ServerCaveat { caveat } => f.write_str(caveat),
            Self::NotReadByServer { server, paths } => {
                f.write_str(&describe_files(paths, &format!("not read by {server}")))
            }
            Self::FilesNotChecked { reason, paths } => f.write_str(&describe_files(paths, why_unchecked(*reason))),
            Self::InNoProject { paths } => {
                f.write_str(&describe_files(paths, why_unchecked(WhyUnchecked::InNoProject)))
            }

            // References and implementations.
            Self::UnresolvedName => f.write_str("the server cannot resolve the name there"),
            Self::UnconfirmedPlaces { count, reason } => write!(f, "{} {reason}", plural(*count, "place")),
            Self::AliasInIgnoredFile { path, alias } => write!(f, "{path} calls it {alias}, and is ignored"),
            Self::DeclarationNotLoaded { scope } => write!(f, "its file is outside the loaded projects, {scope}"),
            Self::HiddenByStub { path } => write!(f, "its importers are checked against {path}, and not against it"),
            Self::CalledUnnamed => f.write_str("code can call it without naming it, and those calls are not listed"),
            Self::NamelessUsesWithLoadWarnings => {
                f.write_str("its uses hold no name to check by, and the server loaded with warnings")
            }
            Self::NamelessUsesWithProjectsLeftOut { count } => write!(
                f,
                "its uses hold no name to check by, and the solution leaves out {}",
                plural(*count, "project")
            ),
            Self::StructuralType => {
                f.write_str("types can satisfy it without naming it. Ask about one of its members to find those")
            }

            // The check of a change.
            Self::CheckTurnedOff => f.write_str("verify=none"),
            Self::Objections => f.write_str("see the doubts below"),
            Self::NotSourceCode { paths } => {
                f.write_str(&describe_files(paths, "not source code that symbridge can check"))
            }
            Self::ServerCannotCheck { server } => {
                write!(f, "only syntax was checked, as {server} cannot check a change")
            }
            Self::CheckGoesOn => f.write_str("the check goes on, and a later answer will bring its verdict"),
            Self::NothingCompiled => f.write_str("there was no file for a compiler to check"),
            Self::EarlierSyntaxErrors { path } => {
                write!(f, "{path} could not be fully parsed before, which can hide a new syntax error")
            }
            Self::OneConfiguration { path } => {
                write!(f, "{path} changes inside an #if, and only one configuration was compiled")
            }
            Self::InactiveCode { paths } => {
                f.write_str(&describe_files(paths, "changed in an #if branch that no target framework compiles"))
            }
            Self::UnsavedFiles { server, paths } => {
                f.write_str(&describe_files(paths, &format!("not read by {server} before it is saved")))
            }
            Self::NewFiles { server, paths } => {
                f.write_str(&describe_files(paths, &format!("new, and {server} may not see a file until it is saved")))
            }
            Self::NeedsBuild { paths } => f.write_str(&describe_files(paths, "checked only by a build")),
            Self::EntryPointChanged => f.write_str("an entry point changes, which only a build checks"),
            Self::UncheckedJavascript { paths } => {
                f.write_str(&describe_files(paths, "JavaScript, whose names and types are checked only with checkJs"))
            }
            Self::UnknownTypes { types, paths } => {
                let which = if types.is_empty() { String::new() } else { format!(" ({})", listed(types, NAMED)) };
                write!(f, "it touches code with unknown types{which} in {}", listed(paths, NAMED))
            }
            Self::StoppedAtErrors => write!(f, "the check stopped after its first errors"),
            Self::UncertainErrors { count } => {
                write!(f, "{} below may be no fault of the change", plural(*count, "error"))
            }
            Self::ErrorsNotCompared { count } => {
                write!(f, "there was no time to learn whether {} were there before", plural(*count, "error"))
            }

            // Code that may depend on a change.
            Self::DependentsOutOfTime { count, total, time_limit } => write!(
                f,
                "{count} of {} that may depend on it got no time; {}",
                plural(*total, "file"),
                time_limit.advice()
            ),
            Self::CheckUnfinished { time_limit } => {
                write!(f, "not all that may depend on it got time; {}", time_limit.advice())
            }
            Self::DependentsNotRead { paths } => {
                f.write_str(&describe_files(paths, "not read by the server and may depend on it"))
            }
            Self::DependentsNotLoaded { paths } => {
                f.write_str(&describe_files(paths, "outside the loaded projects and may depend on it"))
            }
            Self::DependentsNotCompiled { paths } => {
                f.write_str(&describe_files(paths, "not compiled with the loaded projects and may depend on it"))
            }

            // A project's own compiler.
            Self::NotCompiled { reason, paths } => f.write_str(&describe_files(paths, why_not_compiled(*reason))),
            Self::CompilerFailed { program, message } => write!(f, "{program} failed: {message}"),
            Self::CheckerNotInstalled { checker, folder } if folder.is_root() => {
                write!(f, "the project configures {checker}, which is not installed")
            }
            Self::CheckerNotInstalled { checker, folder } => {
                write!(f, "{folder} configures {checker}, which is not installed")
            }
            Self::ProjectNotCopied { message } => {
                write!(f, "the project could not be copied for its compiler: {message}")
            }
            Self::CompilerStillRunning => f.write_str("the compiler is still running. Ask again for its result"),

            // .NET solutions and projects.
            Self::UnreadableProjectFile { path, problem } => write!(f, "{path} {problem}"),
            Self::MissingProject { solution, project } => write!(f, "{solution} lists {project}, which does not exist"),
            Self::MisspelledProject { solution, project, on_disk } => {
                write!(f, "{solution} lists {project}, which is spelled {on_disk} on disk")
            }
            Self::UndecodedProjectPath { solution, project } => {
                write!(f, "{solution} lists {project}, which is {UNKNOWN_ENCODING}")
            }
            Self::ProjectsFailedToLoad { projects } => {
                write!(f, "{} did not load; get_language_server_status says why", listed(projects, NAMED))
            }
            Self::ProjectShortfall { project, others, shortfall } => match others {
                0 => write!(f, "{project} {shortfall}"),
                _ => write!(f, "{project} (like {others} more) {shortfall}"),
            },
            Self::UncertainErrorsLeftOut { count } => write!(
                f,
                "{} about unknown names may only be for what is missing; list_diagnostics has them",
                plural(*count, "error")
            ),

            // Analyzers.
            Self::AnalyzerFailed { message } => write!(f, "an analyzer did not run: {message}"),
            Self::AnalyzerOrGeneratorFailed { message } => {
                write!(f, "an analyzer or generator did not run: {}", cut(message, 200))
            }
            Self::AnalyzerMissing { path } => write!(f, "the analyzer {path} did not load, as it is not there"),
            Self::AnalyzersMayNotHaveLoaded => {
                f.write_str("the projects loaded with warnings, so their analyzers may not have")
            }
            Self::AnalyzersSkipped => {
                f.write_str("an error from before now shows in more places, so no analyzer was run")
            }
            Self::ExtraAnalyzersUntrusted => f.write_str(
                "csharp.analyzers is not used, because only a project that is registered, or named on \
                 symbridge's command line, may choose what runs",
            ),
            Self::ExtraAnalyzerMissing { entry } => write!(f, "csharp.analyzers names {entry}, which is not there"),
            Self::ExtraAnalyzerPackageMissing { error } => write!(f, "csharp.analyzers: {}", error.message),

            // `dotnet build` on a copy of the project.
            Self::DotnetMissing => f.write_str("dotnet is not on PATH, so it could not be built"),
            Self::NoProjectChosen => f.write_str("no C# project is chosen to build"),
            Self::ChangeOutsideBuild { path } => write!(f, "`dotnet build` would not compile {path}"),
            Self::PlaceOutsideBuild => f.write_str("no chosen project compiles it"),
            Self::BuildCopyTooLarge { limit_bytes } => write!(
                f,
                "the project could not be copied for `dotnet build`: it is larger than {} GB",
                limit_bytes >> 30
            ),
            Self::BuildCopyFailed { message } => {
                write!(f, "the project could not be copied for `dotnet build`: {message}")
            }
            Self::BuildCopyNotChanged { message } => {
                write!(f, "the copy for `dotnet build` could not be changed: {message}")
            }
            Self::BuildFailed { message } => write!(f, "`dotnet build` failed: {message}"),
            Self::BuildAlreadyFails { code, message } => {
                write!(f, "the build fails already ({code} {message}), which can hide other errors")
            }
            Self::BuildSkipsDependents => f.write_str("a build skips the projects that depend on one that fails"),

            // Test plans.
            Self::TestsOutsideSolution { paths } => {
                write!(f, "outside the solution, and run only if given as relative_path: {}", listed(paths, 5))
            }
            Self::TestsTooDeep { count, max_depth, deepest } => write!(
                f,
                "left out {} over {max_depth} calls away; max_depth={deepest} takes them in",
                plural(*count, "test")
            ),
            Self::TestsNotCounted { language } => write!(f, "the {language} tests are not counted"),

            // Packages.
            Self::UnreadableAssembly { file, message } => write!(f, "{file} is no readable assembly ({message})"),
            Self::TypesForwarded { types } => write!(
                f,
                "these types now live in another package, so their members were not compared: {}",
                listed(types, 10)
            ),
            Self::UnresolvedPackageUses { count } => {
                write!(f, "the server cannot resolve the name in {}", plural(*count, "place"))
            }
        }
    }
}

/// Joins the texts of `gaps` with semicolons.
pub fn sentences(gaps: &[Gap]) -> String {
    let texts: Vec<String> = gaps.iter().map(Gap::to_string).collect();
    texts.join("; ")
}

/// Gives the phrase that continues "2 files are ...".
pub fn why_unchecked(reason: WhyUnchecked) -> &'static str {
    match reason {
        WhyUnchecked::Unreadable => "unreadable",
        WhyUnchecked::Generated => "generated, which OmniSharp does not check",
        WhyUnchecked::InNoProject => "in no loaded project",
        WhyUnchecked::NotAnalysed => "not analysed by OmniSharp",
        WhyUnchecked::ServerBusy => "not checked, because other calls kept the server busy",
        WhyUnchecked::NotInOneProject => "not in exactly one project and target framework, as csharp-ls needs",
        WhyUnchecked::MayFeedGenerator => {
            "possible input to a source generator, whose errors this server does not report"
        }
    }
}

/// Gives the phrase that continues "2 files are ...".
fn why_not_compiled(reason: WhyNotCompiled) -> &'static str {
    match reason {
        WhyNotCompiled::NotRead => "read by no compiler here",
        WhyNotCompiled::OtherConfiguration => "partly or wholly for a platform or options that were not compiled",
        WhyNotCompiled::EarlierErrors => "not fully compiled, because errors stop the compiler",
        WhyNotCompiled::UnresolvedImports => "compiled with imports that do not resolve",
        WhyNotCompiled::BuiltCopy => "compiled against a built copy of this code, which may be out of date",
        WhyNotCompiled::GuessedOptions => "checked by no project, and not without errors under guessed options",
    }
}

/// Says that the files are `what`, as in `2 files (a.cs, b.cs) are generated`.
fn describe_files(paths: &[RelPath], what: &str) -> String {
    match paths {
        [only] => format!("{only} is {what}"),
        _ => format!("{} ({}) are {what}", plural(paths.len(), "file"), listed(paths, NAMED)),
    }
}

impl fmt::Display for Sought {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Match => "a match",
            Self::Declarations => "declarations",
            Self::Functions => "functions",
        })
    }
}

impl fmt::Display for UnverifiedReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotLoaded => "outside the loaded projects",
            Self::NotRead => "in files that the server does not read",
            Self::Unresolved => {
                "where the server cannot resolve the name: an unknown type, a broken import or inactive code"
            }
            Self::BuiltCopy => "where the name means a built or installed copy of this code",
            Self::OutOfTime => "not checked in time. Ask again to go on",
            Self::ByShape => "matched by name and shape, which the server cannot confirm",
            Self::InString => "where a string names it",
            Self::InMarkup => "where markup has it hyphenated or in a shorthand",
            Self::InExample => "in examples that are compiled as tests",
            Self::NamelessImport => "where its file is imported, perhaps for its default export",
            Self::NoServer => "not checked by any server",
        })
    }
}

impl fmt::Display for SkippedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is {}", self.path, self.reason)
    }
}

impl fmt::Display for FileLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path, self.line)
    }
}

impl Unit {
    fn noun(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Place => "place",
            Self::Project => "project",
        }
    }
}

impl TimeLimit {
    /// Says how to get the rest checked.
    fn advice(self) -> &'static str {
        match self {
            Self::Brief => "verify=compile allows more",
            Self::Call => "check_compilation goes on from there",
        }
    }
}
