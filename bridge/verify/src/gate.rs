//! The verdict on a change: by the grammar, and by a compiler if one may be asked.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::TOP_LEVEL_NAME;
use symbridge_cache::text::words::words;
use symbridge_cache::text::{RelPath, Source};
use symbridge_servers::{ExclusiveLease, Extent};
use symbridge_workspace::caches::PerSession;
use symbridge_workspace::{Query, RequestError};
use tokio::time::Instant;

use crate::dependents::{Dependents, dependents};
use crate::sweep::{FileDiagnostics, KnownDiagnostics, sweep};
use crate::syntax::{is_cut_off, is_in_conditional, syntax_errors};
use crate::{EditedFile, Level, Problem, Verdict, build, hints, matching, solution_check};

/// How long `auto` spends on dependent files.
const BRIEF_CHECK: Duration = Duration::from_secs(4);
/// Up to this many, all files of a language are checked after any change that others can see.
const FEW_FILES: usize = 50;
const FEW_FILES_WHEN_COMPILING: usize = 300;

type Renamed<'a> = Option<&'a crate::Rename>;

#[derive(Clone, Copy)]
pub(crate) struct Manner<'a> {
    pub(crate) level: Level,
    pub(crate) renamed: Renamed<'a>,
    /// Whether the disk holds the text from after the change, instead of that from before.
    is_written: bool,
}

/// How much of the changed files, as they would be, a compiler has seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// Not all of them, or none.
    Part,
    /// All, with one set of preprocessor symbols.
    OneConfiguration,
    /// All, for each target framework. The verdict itself says what that leaves out.
    AllConfigurations,
}

pub async fn check_edit(query: &Query, files: &[EditedFile], level: Level, renamed: Renamed<'_>) -> Result<Verdict> {
    if level == Level::None {
        return Ok(Verdict::unknown(Gap::CheckTurnedOff));
    }
    judge(query, files, Manner { level, renamed, is_written: false }).await
}

/// What `files`, which are on disk already, have brought. It waits for their servers.
pub async fn check_saved_edit(query: &Query, files: &[EditedFile]) -> Result<Verdict> {
    judge(query, files, Manner { level: Level::Compile, renamed: None, is_written: true }).await
}

async fn judge(
    query: &Query,
    files: &[EditedFile],
    manner @ Manner { level, renamed, is_written }: Manner<'_>,
) -> Result<Verdict> {
    let mut by_language: BTreeMap<Option<String>, Vec<EditedFile>> = BTreeMap::new();
    for file in files {
        let language =
            if build::reads(&file.path) { Some("csharp".into()) } else { query.workspace.language_of(&file.path) };
        by_language.entry(language.filter(|it| !it.is_empty())).or_default().push(file.clone());
    }
    let mut verdict = Verdict::default();
    for document in files.iter().filter_map(|file| file.after.as_ref()) {
        if !document.source.is_encoding_known() && document.source.may_be_misread() {
            verdict.gaps.push(Gap::UnknownEncoding { path: document.path.clone() });
        }
    }
    for (language, own) in by_language {
        let Some(language) = language else {
            let paths: Vec<RelPath> = own.into_iter().map(|file| file.path).collect();
            verdict.gaps.push(Gap::NotSourceCode { paths });
            continue;
        };
        let (mut compiled, reading) = by_compiler(query, &language, &own, manner).await?;
        if reading == Reading::AllConfigurations {
            verdict.extend(compiled);
            continue;
        }
        let mut is_trusted = reading == Reading::OneConfiguration;
        if language == "csharp"
            && level == Level::Compile
            && !is_trusted
            && !is_written
            && compiled.introduced.is_empty()
            && let Some(why) = compiled.gaps.first().cloned()
        {
            match build::verify(query, files, renamed, why).await? {
                Ok(built) => (compiled, is_trusted) = (built, true),
                Err(problem) => compiled.gaps.push(problem),
            }
        }
        let conditional = own.iter().find(|file| is_trusted && is_in_conditional(file));
        if let Some(file) = conditional {
            compiled.gaps.push(Gap::OneConfiguration { path: file.path.clone() });
        }
        let is_unsure = |it: &&Document| !is_trusted && (!it.outline.damage.is_empty() || it.outline.skip.is_some());
        let damaged = own.iter().filter_map(|file| file.before.as_ref()).find(is_unsure);
        if let Some(document) = damaged {
            compiled.gaps.push(Gap::EarlierSyntaxErrors { path: document.path.clone() });
        }
        // A grammar can be wrong, so it counts only where no compiler has read everything.
        if compiled.introduced.is_empty() {
            let counts =
                |file: &EditedFile, error: &Problem| !is_trusted || conditional.is_some() || is_cut_off(file, error);
            let errors = |file| syntax_errors(file).into_iter().filter(move |error| counts(file, error));
            compiled.introduced = own.iter().flat_map(errors).collect();
        }
        verdict.extend(compiled);
    }
    Ok(verdict)
}

/// What `file`, which is on disk already, has brought. `None` if no running server can tell.
pub async fn check_saved_file(query: &Query, file: &EditedFile) -> Option<Verdict> {
    let language = query.workspace.language_of(&file.path).unwrap_or_default();
    let server = query.workspace.supervisor.existing(&language).filter(|server| server.is_warm())?;
    let trial = server.exclusive_lease(query.share_of_time(0.5)).await.ok()?;
    let manner = Manner { level: Level::Auto, renamed: None, is_written: true };
    let checked = check(query, &trial, std::slice::from_ref(file), manner).await;
    checked.ok().map(|(verdict, _)| verdict)
}

async fn by_compiler(
    query: &Query,
    language: &str,
    files: &[EditedFile],
    manner: Manner<'_>,
) -> Result<(Verdict, Reading)> {
    let is_ready = query.workspace.supervisor.existing(language).is_some_and(|server| server.is_warm());
    if manner.level == Level::Auto && !is_ready {
        let is_parsed = files.iter().flat_map(|file| &file.after).any(|document| document.grammar.can_parse());
        let why = Gap::ServerNotReady { language: language.to_owned(), checked_syntax: is_parsed };
        return Ok((Verdict::unknown(why), Reading::Part));
    }
    let checked = query.with_trial(language, |trial| async move { check(query, &trial, files, manner).await });
    Ok(checked.await?.unwrap_or_else(|why| (Verdict::unknown(Gap::NoServerAnswer { error: why }), Reading::Part)))
}

async fn check(
    query: &Query,
    trial: &ExclusiveLease,
    files: &[EditedFile],
    manner @ Manner { level, .. }: Manner<'_>,
) -> Result<(Verdict, Reading), RequestError> {
    if trial.holds_whole_solution() {
        return solution_check::check(query, trial, files, manner).await;
    }
    let (files, unread): (Vec<EditedFile>, Vec<EditedFile>) =
        files.iter().cloned().partition(|file| trial.reads(&file.path));
    let mut gaps = Vec::new();
    if !unread.is_empty() {
        let paths: Vec<RelPath> = unread.into_iter().map(|file| file.path).collect();
        gaps.push(Gap::UnsavedFiles { server: trial.name().to_owned(), paths });
    }
    put_all(trial, &files);
    let documents: Vec<Document> = files.iter().filter_map(|file| file.after.clone()).collect();
    let few = if level == Level::Auto { FEW_FILES } else { FEW_FILES_WHEN_COMPILING };
    let find = {
        let files = files.clone();
        async { Ok::<_, RequestError>(query.blocking(move |query| Ok(dependents(query, &files, few))).await?) }
    };
    let diagnose = async { Ok(query.in_time(trial.diagnose(&documents, Extent::Compiler)).await?) };
    let (findings, Dependents { paths, gaps: unseen }) = tokio::try_join!(diagnose, find)?;
    let mut own = FileDiagnostics::default();
    documents.into_iter().zip(findings).for_each(|(document, findings)| own.add(document, findings));
    gaps.extend(own.unchecked_gaps());

    // What is left of the time is for learning which of the errors were there before.
    let latest = query.share_of_time(0.6);
    let deadline = if level == Level::Auto { latest.min(Instant::now() + BRIEF_CHECK) } else { latest };
    let others = sweep(query, trial, &paths, Extent::Compiler, deadline, &KnownDiagnostics::default()).await?;
    let mut errors = [own.errors(), others.errors()].concat();
    if !trial.diagnostics().sees_unsaved_files
        && !manner.is_written
        && let Some(paths) = excuse_new_files(&files, &mut errors)
    {
        gaps.push(Gap::NewFiles { server: trial.name().to_owned(), paths });
    }
    if let Some(caveat) = &trial.diagnostics().caveat {
        gaps.push(Gap::ServerCaveat { caveat: caveat.clone() });
    }
    gaps.extend(changed_entry_points(&files));
    let reading = if gaps.is_empty() { Reading::OneConfiguration } else { Reading::Part };
    gaps.extend(unseen.into_iter().chain(others.unchecked_gaps()).chain(unchecked_scripts(&files)));
    if others.out_of_time > 0 {
        gaps.push(Gap::DependentsOutOfTime {
            count: others.out_of_time,
            total: paths.len(),
            time_limit: level.time_limit(),
        });
    }
    let checks = vec![crate::Check::Server { server: trial.name().to_owned(), files: own.checked + others.checked }];
    let mut verdict = Verdict { gaps, checks, was_compiled: true, ..Verdict::default() };
    if !errors.is_empty() {
        sort_out(query, trial, &files, errors, manner, &mut verdict).await?;
    }
    Ok((verdict, reading))
}

/// Asks what the files that have `errors` had before, and adds each error to `verdict` as new or old.
async fn sort_out(
    query: &Query,
    trial: &ExclusiveLease,
    files: &[EditedFile],
    mut errors: Vec<Problem>,
    Manner { renamed, is_written, .. }: Manner<'_>,
    verdict: &mut Verdict,
) -> Result<(), RequestError> {
    let is_new = |path: &RelPath| files.iter().any(|file| file.path == *path && file.before.is_none());
    let deleted = files.iter().filter(|file| file.after.is_none()).map(|file| &file.path);
    let mut paths: Vec<RelPath> =
        errors.iter().map(|it| &it.path).filter(|it| !is_new(it)).chain(deleted).cloned().collect();
    paths.dedup();
    trial.reset();
    let known = if is_written {
        Arc::default()
    } else {
        query.workspace.slot::<PerSession<KnownDiagnostics>>().for_session(trial)
    };
    let (deadline, mut earlier) = (query.share_of_time(0.8), FileDiagnostics::default());
    if is_written {
        let reversed =
            |it: &EditedFile| EditedFile { before: it.after.clone(), after: it.before.clone(), ..it.clone() };
        put_all(trial, &files.iter().map(reversed).collect::<Vec<_>>());
        let documents: Vec<Document> = files.iter().filter_map(|file| file.before.clone()).collect();
        let findings = query.in_time(trial.diagnose(&documents, Extent::Compiler)).await?;
        documents.into_iter().zip(findings).for_each(|(document, findings)| earlier.add(document, findings));
        paths.retain(|path| files.iter().all(|file| file.path != *path));
    }
    earlier.found.extend(sweep(query, trial, &paths, Extent::Compiler, deadline, &known).await?.found);
    let untold: Vec<&RelPath> = paths.iter().filter(|path| !known.has(path)).collect();
    let doubtful = errors.extract_if(.., |it| untold.contains(&&it.path)).count();
    if doubtful > 0 {
        verdict.gaps.push(Gap::ErrorsNotCompared { count: doubtful });
    }
    (verdict.introduced, verdict.preexisting) = matching::split(earlier.errors(), errors, files, renamed);
    if verdict.introduced.iter().any(hints::can_be_given) {
        put_all(trial, files);
        hints::add(query, trial, files, &mut verdict.introduced).await;
    }
    Ok(())
}

/// No protocol takes a file away without deleting it, so a deleted one is empty.
pub(crate) fn put_all(trial: &ExclusiveLease, files: &[EditedFile]) {
    for file in files {
        let emptied = || Some(Document { source: Source::new(String::new()).into(), ..file.before.clone()? });
        file.after.clone().or_else(emptied).iter().for_each(|document| trial.put(document));
    }
}

/// Drops the errors that may only say that a new file was not found, and returns the new files.
/// Until it is saved, one may also be compiled with other settings than its project's.
fn excuse_new_files(files: &[EditedFile], errors: &mut Vec<Problem>) -> Option<Vec<RelPath>> {
    let new: Vec<&Document> =
        files.iter().filter(|file| file.before.is_none()).filter_map(|file| file.after.as_ref()).collect();
    let names = |document: &'_ Document| -> Vec<String> {
        let declared = document.outline.symbols.iter().map(|symbol| symbol.name.to_string());
        let places = [document.path.stem().to_owned(), document.path.parent().file_name().to_owned()];
        declared.chain(places.iter().flat_map(|it| words(it).map(str::to_owned).collect::<Vec<_>>())).collect()
    };
    for document in &new {
        let names = names(document);
        errors.retain(|it| {
            it.path == document.path || !words(&it.message).any(|word| names.iter().any(|name| name == word))
        });
    }
    (!new.is_empty()).then(|| new.iter().map(|document| document.path.clone()).collect())
}

/// That is an error of a whole program, and servers report those of files.
fn changed_entry_points(files: &[EditedFile]) -> Option<Gap> {
    let entries = |side: fn(&EditedFile) -> &Option<Document>| {
        let documents = files.iter().flat_map(side).filter(|it| it.grammar.language_name() == "csharp");
        let symbols =
            documents.flat_map(|it| &it.outline.symbols).filter(|it| matches!(&*it.name, "Main" | TOP_LEVEL_NAME));
        symbols.map(|it| it.signature.clone()).collect::<Vec<_>>()
    };
    if entries(|file| &file.before) == entries(|file| &file.after) {
        return None;
    }
    Some(Gap::EntryPointChanged)
}

fn unchecked_scripts(files: &[EditedFile]) -> Option<Gap> {
    let is_unchecked = |it: &&Document| it.grammar.name() == "javascript" && !it.source.text().contains("@ts-check");
    let paths: Vec<RelPath> =
        files.iter().filter_map(|file| file.after.as_ref()).filter(is_unchecked).map(|it| it.path.clone()).collect();
    if paths.is_empty() {
        return None;
    }
    Some(Gap::UncheckedJavascript { paths })
}
