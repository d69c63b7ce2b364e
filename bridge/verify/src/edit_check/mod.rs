//! This module checks an edit: with a compiler if one may be asked, and with the grammar where no compiler has read it.

mod by_file;
mod by_server;
mod by_solution;
mod by_toolchain;
mod dependents;
mod request;
mod surface;
mod syntax;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_cache::index::Document;
use symbridge_cache::languages::Language;
use symbridge_cache::text::RelPath;
use symbridge_toolchain as toolchain;
use symbridge_workspace::Query;
use symbridge_workspace::projects::uses_msbuild;

use self::request::{Compiled, CompilerVerdict, Request};
use crate::build;
use crate::compiling::toolchain_for;
use crate::edited::{EditedFile, Level, Rename};
use crate::verdict::Verdict;

/// Checks an edit that has not been written.
pub async fn check_edit(
    query: &Query,
    files: &[EditedFile],
    level: Level,
    renamed: Option<&Rename>,
) -> Result<Verdict> {
    if level == Level::None {
        return Ok(Verdict::unknown(Gap::CheckTurnedOff));
    }
    check_all_languages(query, files, Request { level, renamed, is_saved: false }).await
}

/// Checks an edit that is on disk already. It starts the compilers that it needs, and waits for them.
pub async fn check_saved_edit(query: &Query, files: &[EditedFile]) -> Result<Verdict> {
    check_written(query, files, None).await
}

/// As [`check_saved_edit`], for an edit that may be a rename.
pub(crate) async fn check_written(query: &Query, files: &[EditedFile], renamed: Option<&Rename>) -> Result<Verdict> {
    check_all_languages(query, files, Request { level: Level::Compile, renamed, is_saved: true }).await
}

/// Checks an edit to one file that is on disk already. Returns `None` if that would take starting a language server.
pub async fn check_saved_file(query: &Query, file: &EditedFile) -> Option<Verdict> {
    let language = language_to_check(query, &file.path)?;
    let files = std::slice::from_ref(file);
    let request = Request { level: Level::Auto, renamed: None, is_saved: true };
    if toolchain_for(query, &language).await.ok()?.is_some() {
        return check_all_languages(query, files, request).await.ok();
    }
    Some(by_server::check_if_running(query, &language, files, request).await?.verdict)
}

async fn check_all_languages(query: &Query, files: &[EditedFile], request: Request<'_>) -> Result<Verdict> {
    let mut verdict = Verdict::default();
    for document in files.iter().filter_map(|file| file.after.as_ref()) {
        if !document.source.is_encoding_known() && document.source.may_be_misread() {
            verdict.gaps.push(Gap::UnknownEncoding { path: document.path.clone() });
        }
    }

    for (language, own_files) in group_by_language(query, files) {
        let Some(language) = language else {
            let paths = own_files.into_iter().map(|file| file.path).collect();
            verdict.gaps.push(Gap::NotSourceCode { paths });
            continue;
        };
        let checked = check_language(query, &language, &own_files, files, request).await?;
        verdict.extend(complete_by_grammar(checked, &own_files));
    }

    // Whatever else a compiler has to read, it has to read each edited source.
    let sources = files.iter().filter(|file| file.after.is_some() && query.workspace.language_of(&file.path).is_some());
    verdict.evidence.require(sources.map(|file| file.path.clone()));
    if verdict.gaps.is_empty() && verdict.introduced.is_empty() {
        verdict.gaps.extend(verdict.evidence.shortfall());
    }
    Ok(verdict)
}

/// Groups the files by the language whose compiler checks them. The key is `None` for those that have none.
fn group_by_language(query: &Query, files: &[EditedFile]) -> BTreeMap<Option<String>, Vec<EditedFile>> {
    let mut groups: BTreeMap<Option<String>, Vec<EditedFile>> = BTreeMap::new();
    for file in files {
        groups.entry(language_to_check(query, &file.path)).or_default().push(file.clone());
    }
    groups
}

/// Returns the language that `path` is written in, or whose compiler it configures.
fn language_to_check(query: &Query, path: &RelPath) -> Option<String> {
    let is_read_by_toolchain = |language: &&'static Language| {
        let is_other_source = path.has_extension(language.checking.build_inputs.other_sources);
        (is_other_source || toolchain::is_project_file(language, path)) && toolchain::is_available(query, language)
    };
    match build::language_of_project_file(path).or_else(|| Language::all().find(is_read_by_toolchain)) {
        Some(language) => Some(language.name.to_owned()),
        // A plain text file has a language too, whose name is empty.
        None => query.workspace.language_of(path).filter(|name| !name.is_empty()),
    }
}

/// Checks `own_files`, which are those of `language` among `all_files`, in the best way that is at hand.
async fn check_language(
    query: &Query,
    language: &str,
    own_files: &[EditedFile],
    all_files: &[EditedFile],
    request: Request<'_>,
) -> Result<CompilerVerdict> {
    if let Some(known) = toolchain_for(query, language).await?
        && let Some(checked) = by_toolchain::check(query, known, own_files, all_files, request).await?
    {
        return Ok(checked);
    }
    let checked = by_server::check(query, language, own_files, request).await?;
    if uses_msbuild(language) {
        // A build is given all the edited files and not only this language's, since it reads files of any kind.
        return fall_back_to_build(query, all_files, request, checked).await;
    }
    Ok(checked)
}

/// Runs `dotnet build` if [`Level::Compile`] was asked for and the server could not check all of the edit.
async fn fall_back_to_build(
    query: &Query,
    files: &[EditedFile],
    request: Request<'_>,
    mut by_server: CompilerVerdict,
) -> Result<CompilerVerdict> {
    let is_undecided = by_server.compiled == Compiled::Partly && by_server.verdict.introduced.is_empty();
    // A saved edit cannot be checked by a build, which needs the disk to hold the text from before the edit.
    if !is_undecided || request.level != Level::Compile || request.is_saved {
        return Ok(by_server);
    }
    let Some(reason) = by_server.verdict.gaps.first().cloned() else { return Ok(by_server) };

    match build::check_edit(query, files, request.renamed, reason).await? {
        Ok(verdict) => Ok(CompilerVerdict { verdict, compiled: Compiled::InOneConfiguration }),
        Err(why_not_built) => {
            by_server.verdict.gaps.push(why_not_built);
            Ok(by_server)
        }
    }
}

/// Adds the grammar's findings. A grammar can be wrong, so it counts only where no compiler has read everything.
fn complete_by_grammar(checked: CompilerVerdict, files: &[EditedFile]) -> Verdict {
    let CompilerVerdict { mut verdict, compiled } = checked;
    let compiler_read_all = match compiled {
        Compiled::InAllConfigurations => return verdict,
        Compiled::InOneConfiguration => match files.iter().find(|file| syntax::changes_conditional_code(file)) {
            Some(file) => {
                verdict.gaps.push(Gap::OneConfiguration { path: file.path.clone() });
                false
            }
            None => true,
        },
        Compiled::Partly => {
            let mut originals = files.iter().filter_map(|file| file.before.as_ref());
            if let Some(document) = originals.find(|document| !is_fully_parsed(document)) {
                verdict.gaps.push(Gap::EarlierSyntaxErrors { path: document.path.clone() });
            }
            false
        }
    };

    if verdict.introduced.is_empty() {
        for file in files {
            let mut errors = syntax::new_errors(file);
            // The compiler overrules the grammar, except in a half-written last line, which it may have missed.
            if compiler_read_all {
                errors.retain(|error| syntax::is_in_unfinished_last_line(file, error));
            }
            verdict.introduced.append(&mut errors);
        }
    }
    verdict
}

fn is_fully_parsed(document: &Document) -> bool {
    document.outline.damage.is_empty() && document.outline.skip.is_none()
}
