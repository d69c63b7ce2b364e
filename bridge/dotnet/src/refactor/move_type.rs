//! Moves a type to a file of its own.

use symbridge_base::error;
use symbridge_base::error::Result;
use symbridge_cache::syntax::SymbolId;
use symbridge_cache::text::{RelPath, Span};
use symbridge_edit::{Draft, declarations};
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::code::Code;
use super::{apply, new_file, refusal, usings};

pub async fn plan(query: &Query, target: Target, target_path: String) -> Result<Draft> {
    let (draft, old, new) = query.blocking(move |query| split(query, &target, &target_path)).await?;
    let Some(old) = old else { return Ok(draft) };
    let copied = prunable(query, &draft, &new).await?;
    let draft = usings::prune(query, draft, vec![(new.clone(), copied)]).await?;
    // The old file loses only what the type has taken along.
    let (taken, mut left) = (prunable(query, &draft, &new).await?, prunable(query, &draft, &old).await?);
    left.retain(|it| taken.contains(it));
    usings::prune(query, draft, vec![(old, left)]).await
}

/// Returns the old file, if it stays, and the new one.
fn split(query: &Query, target: &Target, target_path: &str) -> Result<(Draft, Option<RelPath>, RelPath)> {
    let (name, symbol) = (target.name_path(), target.symbol());
    if !symbol.kind.is_type() {
        let problem = format!("{name} is a {}", symbol.kind.name());
        return Err(error::Code::InvalidArgument.error(format!("{problem}. Name a type, or use move_member")));
    }
    let [(document, id)] = target.declarations.as_slice() else {
        return Err(
            error::Code::Ambiguous.error(format!("{name} has several parts. Give the file of one as relative_path"))
        );
    };
    let (code, outline) = (Code::of(document.clone())?, &document.outline);
    let types: Vec<SymbolId> = outline.path(*id).into_iter().filter(|&it| code.symbol(it).kind.is_type()).collect();
    let stem = types.iter().map(|&it| &*code.symbol(it).name).collect::<Vec<_>>().join(".");
    let (old, new) =
        (query.workspace.destination(&document.path)?, new_file::path_for(query, &document.path, &stem, target_path)?);
    if old == new {
        return Err(refusal(format!("{name} is in {new} already. Move the other types out, or give a target_path")));
    }
    let mut draft = Draft::new(query.workspace.clone(), format!("move {name} to {new}"));
    let is_other = |it: &&symbridge_cache::syntax::Symbol| !it.kind.is_namespace() && !symbol.extent.covers(it.extent);
    if !outline.symbols.iter().any(|it| is_other(&it)) {
        new_file::expect_free(&mut draft, &new)?;
        draft.objections.extend(new_file::left_out_of_project(query, &old, &new).map(Into::into));
        draft.rename(&old, &new)?;
        return Ok((draft, None, new));
    }
    let span = code.with_comments(*id);
    let mut edits = vec![declarations::delete_span(document, span)?];
    new_file::create(query, &mut draft, &code, *id, span.of(code.source()), &new)?;
    for &outer in types.iter().filter(|it| *it != id) {
        edits.extend(new_file::make_partial(&code, outer)?);
    }
    apply(query, &mut draft, document, &edits)?;
    Ok((draft, Some(old), new))
}

/// The directives of `path` about which the compiler's word holds in every configuration.
async fn prunable(query: &Query, draft: &Draft, path: &RelPath) -> Result<Vec<String>> {
    let (mut draft, path) = (draft.clone(), path.clone());
    query
        .blocking(move |_| {
            let code = Code::of(draft.document(&path)?)?;
            let Some(first) = code.document.outline.symbols.iter().find(|it| !it.kind.is_namespace()) else {
                return Ok(Vec::new());
            };
            let start = code.document.outline.imports.last().map_or(0, |it| it.span.end).min(first.extent.start);
            let is_certain = !code.has_conditional_in(Span::new(start as usize, code.source().len()));
            Ok(if is_certain { usings::in_force(&code, first.name_span.start) } else { Vec::new() })
        })
        .await
}
