//! This module checks an edit: with a compiler if one may be asked, and with the grammar where no compiler has read it.

mod by_file;
mod by_solution;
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
use symbridge_servers::ExclusiveLease;
use symbridge_workspace::projects::uses_msbuild;
use symbridge_workspace::{Query, RequestError};

use self::request::{Compiled, CompilerVerdict, Request};
use crate::build;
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

/// Checks an edit that is on disk already. It starts the servers that it needs, and waits for them.
pub async fn check_saved_edit(query: &Query, files: &[EditedFile]) -> Result<Verdict> {
    check_all_languages(query, files, Request { level: Level::Compile, renamed: None, is_saved: true }).await
}

/// Checks an edit to one file that is on disk already. Returns `None` if no running server can tell.
pub async fn check_saved_file(query: &Query, file: &EditedFile) -> Option<Verdict> {
    let language = query.workspace.language_of(&file.path).unwrap_or_default();
    let server = query.workspace.supervisor.existing(&language)?;
    if !server.is_warm() {
        return None;
    }

    // At most half of the time is spent waiting for the server, so that the rest is left for the check.
    let lease = server.exclusive_lease(query.share_of_time(0.5)).await.ok()?;
    let request = Request { level: Level::Auto, renamed: None, is_saved: true };
    let checked = check_with_lease(query, &lease, std::slice::from_ref(file), request).await.ok()?;
    Some(checked.verdict)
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
        let mut checked = check_by_server(query, &language, &own_files, request).await?;
        if uses_msbuild(&language) {
            // A build is given all the edited files and not only this language's, since it reads files of any kind.
            checked = fall_back_to_build(query, files, request, checked).await?;
        }
        verdict.extend(complete_by_grammar(checked, &own_files));
    }
    Ok(verdict)
}

/// Groups the files by the language whose server checks them. The key is `None` for those that have none.
fn group_by_language(query: &Query, files: &[EditedFile]) -> BTreeMap<Option<String>, Vec<EditedFile>> {
    let mut groups: BTreeMap<Option<String>, Vec<EditedFile>> = BTreeMap::new();
    for file in files {
        let language = match build::language_of_project_file(&file.path) {
            Some(language) => Some(language.name.to_owned()),
            None => query.workspace.language_of(&file.path).filter(|name| !name.is_empty()),
        };
        groups.entry(language).or_default().push(file.clone());
    }
    groups
}

/// Checks `files` with the server of `language`. At [`Level::Auto`], a server that is not ready is not waited for.
async fn check_by_server(
    query: &Query,
    language: &str,
    files: &[EditedFile],
    request: Request<'_>,
) -> Result<CompilerVerdict> {
    let is_ready = query.workspace.supervisor.existing(language).is_some_and(|server| server.is_warm());
    if request.level == Level::Auto && !is_ready {
        let checked_syntax = files.iter().flat_map(|file| &file.after).any(|document| document.grammar.can_parse());
        return Ok(CompilerVerdict::unknown(Gap::ServerNotReady { language: language.to_owned(), checked_syntax }));
    }

    let check = |lease| async move { check_with_lease(query, &lease, files, request).await };
    match query.with_exclusive_lease(language, check).await? {
        Ok(checked) => Ok(checked),
        Err(error) => Ok(CompilerVerdict::unknown(Gap::NoServerAnswer { error })),
    }
}

async fn check_with_lease(
    query: &Query,
    lease: &ExclusiveLease,
    files: &[EditedFile],
    request: Request<'_>,
) -> Result<CompilerVerdict, RequestError> {
    if lease.holds_whole_solution() {
        by_solution::check(query, lease, files, request).await
    } else {
        by_file::check(query, lease, files, request).await
    }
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
