//! This module checks an edit with a server that reports on one file at a time.
//!
//! It asks about the edited files, and then about those that may depend on them. Only if it finds errors does it ask
//! what the same files had before the edit.

use std::sync::Arc;

use symbridge_base::gap::Gap;
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::words;
use symbridge_servers::{ExclusiveLease, Extent};
use symbridge_workspace::{Query, RequestError};
use tokio::time::Instant;

use super::dependents::{Dependents, find_dependents};
use super::request::{Compiled, CompilerVerdict, Request};
use crate::edited::{EditedFile, documents_after, documents_before, is_edited, put_all};
use crate::problem::Problem;
use crate::scan::{Access, FileDiagnostics, KnownDiagnostics, Scan};
use crate::verdict::{Check, Verdict};
use crate::{hints, matching};

pub(super) async fn check(
    query: &Query,
    lease: &ExclusiveLease,
    files: &[EditedFile],
    request: Request<'_>,
) -> Result<CompilerVerdict, RequestError> {
    let mut gaps = Vec::new();
    let (files, unread): (Vec<_>, Vec<_>) = files.iter().cloned().partition(|file| lease.reads(&file.path));
    if !unread.is_empty() {
        let paths = unread.into_iter().map(|file| file.path).collect();
        gaps.push(Gap::UnsavedFiles { server: lease.name().to_owned(), paths });
    }

    // What is left of the time is for learning which of the errors were there before.
    let deadline = Instant::now() + request.time_to_check(query, 0.6);
    put_all(lease, &files);
    let (in_edited, dependents) =
        tokio::try_join!(diagnose_now(query, lease, documents_after(&files)), dependents_of(query, files.clone()))?;
    // Results that hold only while the server sees an unsaved edit must not be kept with those for the disk.
    let known = if request.is_saved { KnownDiagnostics::of_disk(query, lease) } else { Arc::default() };
    let scan = Scan { query, server: Access::Exclusive(lease), extent: Extent::Compiler, deadline, known };
    let in_dependents = scan.run(&dependents.paths).await?;
    let mut errors = in_edited.errors();
    errors.extend(in_dependents.errors());

    gaps.extend(in_edited.unchecked_gaps());
    if !lease.diagnostics().sees_unsaved_files && !request.is_saved {
        let paths = drop_errors_about_new_files(&files, &mut errors);
        if !paths.is_empty() {
            gaps.push(Gap::NewFiles { server: lease.name().to_owned(), paths });
        }
    }
    if let Some(caveat) = &lease.diagnostics().caveat {
        gaps.push(Gap::ServerCaveat { caveat: caveat.clone() });
    }
    if entry_points(&documents_before(&files)) != entry_points(&documents_after(&files)) {
        gaps.push(Gap::EntryPointChanged);
    }
    // The gaps so far mean that the compiler has not fully read the edit itself. Those that follow do not.
    let compiled = if gaps.is_empty() { Compiled::InOneConfiguration } else { Compiled::Partly };

    gaps.extend(dependents.gaps);
    gaps.extend(in_dependents.unchecked_gaps());
    gaps.extend(files_without_type_checks(&files));
    if in_dependents.out_of_time > 0 {
        let time_limit = request.time_limit(query);
        let total = dependents.paths.len();
        gaps.push(Gap::DependentsOutOfTime { count: in_dependents.out_of_time, total, time_limit });
    }

    let checked = [in_edited.checked, in_dependents.checked].concat();
    let check = Check::Server { server: lease.name().to_owned(), files: checked.len() };
    let mut verdict = Verdict { gaps, checks: vec![check], was_compiled: true, ..Verdict::default() };
    verdict.evidence.require(dependents.paths);
    verdict.evidence.add_checked(checked);
    if !errors.is_empty() {
        add_errors(query, lease, &files, errors, request, &mut verdict).await?;
    }
    Ok(CompilerVerdict { verdict, compiled })
}

/// Gets the diagnostics of `documents`, which the server has been shown. The check fails if there is no time for them
/// all.
async fn diagnose_now(
    query: &Query,
    lease: &ExclusiveLease,
    documents: Vec<Document>,
) -> Result<FileDiagnostics, RequestError> {
    let findings = query.in_time(lease.diagnose(&documents, Extent::Compiler)).await?;
    let mut diagnostics = FileDiagnostics::default();
    for (document, findings) in documents.into_iter().zip(findings) {
        diagnostics.add(document, findings);
    }
    Ok(diagnostics)
}

async fn dependents_of(query: &Query, files: Vec<EditedFile>) -> Result<Dependents, RequestError> {
    Ok(query.blocking(move |query| Ok(find_dependents(query, &files))).await?)
}

/// Asks what the files that have `errors` had before the edit, and adds each error to `verdict` as new or old.
///
/// The server still sees the edit when this is called, so it is first taken back to the disk's text.
async fn add_errors(
    query: &Query,
    lease: &ExclusiveLease,
    files: &[EditedFile],
    mut errors: Vec<Problem>,
    request: Request<'_>,
    verdict: &mut Verdict,
) -> Result<(), RequestError> {
    let mut paths = paths_to_compare(files, &errors);
    lease.reset();
    // What is known about the files on disk is of use only if the disk still holds the text from before the edit.
    let known = if request.is_saved { Arc::default() } else { KnownDiagnostics::of_disk(query, lease) };
    // The rest of the time is for hints.
    let deadline = query.share_of_time(0.8);

    let mut errors_before = Vec::new();
    if request.is_saved {
        // The disk has the new text, so it is the old one that the server has to be shown.
        let reversed: Vec<EditedFile> = files.iter().map(EditedFile::reversed).collect();
        put_all(lease, &reversed);
        errors_before = diagnose_now(query, lease, documents_before(files)).await?.errors();
        paths.retain(|path| !is_edited(files, path));
    }
    let scan = Scan { query, server: Access::Exclusive(lease), extent: Extent::Compiler, deadline, known };
    errors_before.extend(scan.run(&paths).await?.errors());

    // Where the errors from before are not known, an error can be called neither new nor old.
    paths.retain(|path| !scan.known.has(path, Extent::Compiler));
    let count = errors.extract_if(.., |error| paths.contains(&error.path)).count();
    if count > 0 {
        verdict.gaps.push(Gap::ErrorsNotCompared { count });
    }

    let compared = matching::compare_errors(errors_before, errors, files, request.renamed);
    verdict.introduced = compared.introduced;
    verdict.preexisting = compared.preexisting;
    // Hints are about the new text, so the server is shown the edit again.
    if verdict.introduced.iter().any(hints::can_be_given) {
        put_all(lease, files);
        hints::add(query, Some(Access::Exclusive(lease)), files, &mut verdict.introduced).await;
    }
    Ok(())
}

/// Returns the files whose errors from before the edit could account for any of `errors`.
fn paths_to_compare(files: &[EditedFile], errors: &[Problem]) -> Vec<RelPath> {
    let mut paths = Vec::new();
    for error in errors {
        let is_in_new_file = files.iter().any(|file| file.path == error.path && file.before.is_none());
        if !is_in_new_file {
            paths.push(error.path.clone());
        }
    }
    // A file that is moved takes its errors along.
    paths.extend(files.iter().filter(|file| file.after.is_none()).map(|file| file.path.clone()));
    paths.dedup();
    paths
}

/// Drops the errors that may only say that a new file was not found, such as a failed import of it, and returns the new
/// files. It is for a server that finds files only on disk.
///
/// Until it is saved, a new file may also be compiled with other settings than its project's.
fn drop_errors_about_new_files(files: &[EditedFile], errors: &mut Vec<Problem>) -> Vec<RelPath> {
    let mut new_paths = Vec::new();
    for file in files {
        let (None, Some(document)) = (&file.before, &file.after) else { continue };

        // Such an error names something that the file declares, or the file itself, or its folder.
        let folder = document.path.parent();
        let mut names: Vec<&str> = document.outline.symbols.iter().map(|symbol| &*symbol.name).collect();
        names.extend(words(document.path.stem()));
        names.extend(words(folder.file_name()));

        errors.retain(|error| error.path == document.path || !words(&error.message).any(|word| names.contains(&word)));
        new_paths.push(document.path.clone());
    }
    new_paths
}

/// Returns the headers of the program's entry points, such as `Main`. A missing or wrong entry point is an error of the
/// whole program, which a server that reports file by file does not show.
fn entry_points(documents: &[Document]) -> Vec<&str> {
    let mut headers = Vec::new();
    for document in documents {
        let names = document.grammar.language().checking.program_entry_points;
        for symbol in &document.outline.symbols {
            if names.contains(&&*symbol.name) {
                headers.push(symbol.header());
            }
        }
    }
    headers
}

/// Returns a gap for the edited files whose types the server does not check, such as JavaScript without `@ts-check`.
fn files_without_type_checks(files: &[EditedFile]) -> Option<Gap> {
    let mut paths = Vec::new();
    for document in files.iter().filter_map(|file| file.after.as_ref()) {
        if let Some(opt_in) = &document.grammar.language().checking.opt_in_checking
            && document.grammar.name() == opt_in.file_type
            && !document.source.text().contains(opt_in.marker)
        {
            paths.push(document.path.clone());
        }
    }
    if paths.is_empty() { None } else { Some(Gap::UncheckedJavascript { paths }) }
}
