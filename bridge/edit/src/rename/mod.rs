//! A server's rename, held against the audited references and the index.

mod clashes;
mod family;
mod leftovers;
mod places;

use std::sync::Arc;

use symbridge_base::error::{Code, Result};
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::words::is_word_char;
use symbridge_cache::text::{Source, Span};
use symbridge_navigate::fallback::unread_by;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::references;
use symbridge_navigate::resolve::Target;
use symbridge_servers::{FileEdit, ServerError, Session};
use symbridge_workspace::{Query, RequestError};

use crate::{Draft, Objection, SiteLines, implicit};
use places::EditedPlaces;

pub async fn plan(query: &Query, target: Target, new_name: &str) -> Result<Draft> {
    let (new_name, old_name) = (new_name.trim().to_owned(), target.symbol().name.to_string());
    check_name(&target, &new_name)?;
    let overloads = {
        let (target, new_name) = (target.clone(), new_name.clone());
        query.blocking(move |query| clashes::check_declarations(query, &target, &new_name)).await?
    };
    let language = query.workspace.language_of(&target.document().path).unwrap_or_default();
    // Without a server there is nothing to rename by. The audit also opens the files that it must see.
    let session = query.with_server(&language, |session| async { Ok(session) }).await??;
    let (found, mut coverage) = references(query, &target).await?;
    let (mut draft, mut edited) =
        query.with_server(&language, |session| ask(query, session, &target, &new_name)).await??;
    let relatives = family::left_behind(query, &target, &new_name, &edited, &mut coverage).await?;
    let name = new_name.clone();
    let (mut draft, captured) = query
        .blocking(move |query| {
            let declared = target.declarations.iter().map(|(it, id)| Site::at(it, it.outline.symbols[*id].name_span.start));
            let is_spelt_so = |site: &Site| {
                let source = query.workspace.index.read_source(&site.file.path);
                source.is_ok_and(|it| {
                    let after = it.text().get(site.offset as usize..).and_then(|it| it.strip_prefix(&old_name));
                    after.is_some_and(|it| !it.starts_with(is_word_char))
                })
            };
            let mut uses: Vec<Site> = found.confirmed.into_iter().filter(is_spelt_so).collect();
            if draft.changed().is_empty() || !uses.is_empty() && !uses.iter().any(|it| edited.has(it)) {
                let what = if draft.changed().is_empty() { "no edits" } else { "no edit for any of its uses" };
                return Err(Code::Refused.error(format!(
                    "the language server gave {what}, so {} was not renamed. Check that {new_name} is a valid name there, or use apply_edits",
                    target.name_path()
                )));
            }
            let unseen = implicit::by_language(&target).or_else(|| implicit::called_unseen(&target).filter(|_| uses.is_empty()));
            uses.extend(relatives.into_iter().filter(is_spelt_so));
            // pyright passes over files that reach a module through its package.
            if edited.is_plain && !uses.iter().all(|it| edited.has(it)) {
                draft = edited.complete(query, &uses, empty_draft(query, &target, &new_name))?;
            }
            draft.objections.extend(unseen.map(|reason| Objection::MayHaveToKeepName { name: old_name.clone(), reason }));
            check_unescaped(&mut draft, &target, &new_name)?;
            let is_edited = |site: &Site| edited.has(site);
            let (renamed, missed): (Vec<Site>, Vec<Site>) = declared.chain(uses).partition(is_edited);
            let objections = &mut draft.objections;
            objections.extend(overloads);
            if !missed.is_empty() {
                objections.push(Objection::UsesNotRenamed { sites: SiteLines::of(&query.workspace, &missed) });
            }
            if coverage.is_partial() {
                let doubted: Vec<Site> = found.unverified.into_iter().map(|(site, _)| site).filter(|it| !is_edited(it)).collect();
                objections.push(Objection::UnknownUses { coverage, unverified: SiteLines::of(&query.workspace, &doubted) });
            }
            let captured = clashes::captures(query, &target, &renamed, &new_name);
            draft.notes.extend(leftovers::describe(query, &session, &target, &edited)?);
            draft.renamed = Some(symbridge_verify::Rename { old: old_name, new: new_name });
            Ok((draft, captured))
        })
        .await?;
    draft.objections.extend(clashes::object_to_captures(query, captured, &name).await?);
    Ok(draft)
}

fn empty_draft(query: &Query, target: &Target, name: &str) -> Draft {
    Draft::new(query.workspace.clone(), format!("rename {} to {name}", target.name_path()))
}

async fn ask(
    query: &Query,
    session: Arc<Session>,
    target: &Target,
    name: &str,
) -> Result<(Draft, EditedPlaces), RequestError> {
    if let Some(why) = unread_by(&session, target) {
        return Err(Code::Refused.error(format!("{}, so it cannot rename there. Use apply_edits", why.message)).into());
    }
    let (document, offset) = target.loaded_name(&query.workspace);
    let edits = if target.symbol().kind == Kind::Method {
        query.in_time(session.rename_method(document, offset, name)).await
    } else {
        query.in_time(session.rename(document, offset, name)).await
    };
    let edits = match edits {
        Err(ServerError::Rejected { message, .. }) => {
            let problem = format!("{} will not rename it: {message}", session.name());
            return Err(Code::Refused.error(format!("{problem}. Choose another name, or use apply_edits")).into());
        }
        edits => edits?,
    };
    let (mut draft, mut places) = (empty_draft(query, target, name), EditedPlaces::new(&target.symbol().name, name));
    let old_name = target.symbol().name.clone();
    let follow = move |query: &Query| {
        for edit in &edits {
            if let FileEdit::Change(path, edits) = edit
                && let Ok(source) = query.workspace.index.read_source(path)
            {
                let replacements = session.replacements(&source, edits).unwrap_or_default();
                if !source.is_unicode() && !replacements.iter().all(|it| lies_on(&source, it.span, &old_name)) {
                    return Err(Code::Refused.error(format!(
                        "{} reads {path} in another encoding than symbridge, so its edits do not fit. Check `encoding` in .symbridge/project.yml, or use apply_edits",
                        session.name()
                    )));
                }
                places.add(path, &source, &replacements);
            } else {
                places.is_plain = false;
            }
        }
        draft.apply_server_edits(&session, &edits)?;
        Ok((draft, places))
    };
    Ok(query.blocking(follow).await?)
}

/// Whether `span` is within the word `name`. Only after text beyond ASCII on its line can it have slipped.
fn lies_on(source: &Source, span: Span, name: &str) -> bool {
    let text = source.text();
    let before = &text[..span.start as usize];
    let after = &text[span.end as usize..];
    if before.rsplit(['\n', '\r']).next().is_some_and(str::is_ascii) {
        return true;
    }
    let start = before.trim_end_matches(is_word_char).len();
    let end = text.len() - after.trim_start_matches(is_word_char).len();
    &text[start..end] == name
}

/// Some servers take a keyword and escape it, which is not the name that was asked for.
fn check_unescaped(draft: &mut Draft, target: &Target, name: &str) -> Result<()> {
    let (before, path) = (target.document().source.text(), &target.document().path);
    let after = if draft.exists(path)? { draft.document(path)?.source } else { return Ok(()) };
    let mark = if target.document().grammar.language_name() == "rust" { "r#" } else { "@" };
    let escaped = format!("{mark}{name}");
    let is_escaping = matches!(target.document().grammar.language_name(), "csharp" | "rust");
    match is_escaping && after.text().matches(&escaped).count() > before.matches(&escaped).count() {
        true => Err(Code::Refused.error(format!("{name} is a keyword. Choose another name, or give {escaped}"))),
        false => Ok(()),
    }
}

/// A keyword passes here, and is refused as a syntax error.
fn check_name(target: &Target, name: &str) -> Result<()> {
    let grammar = target.document().grammar;
    let bare = match grammar.language_name() {
        "csharp" => name.strip_prefix('@'),
        "rust" => name.strip_prefix("r#"),
        "typescript" => name.strip_prefix('#'),
        "ruby" | "elixir" => name.strip_suffix(['?', '!']),
        _ => None,
    };
    let bare = bare.unwrap_or(name);
    let is_letter = |c: char| is_word_char(c) || grammar.name_characters().contains(&c);
    if bare.is_empty() || bare.starts_with(char::is_numeric) || !bare.chars().all(is_letter) {
        return Err(Code::Refused
            .error(format!("{name:?} is not a valid name. Give one identifier, without its type or namespace")));
    } else if name == &*target.symbol().name {
        return Err(Code::InvalidArgument.error(format!("it is called {name} already. Give another name")));
    }
    Ok(())
}
