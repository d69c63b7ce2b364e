//! The one declaration that an edit means, in the files as the draft has them.

use symbridge_base::error::{Code, Result};
use symbridge_base::rows::{LISTED_IN_ERRORS, list};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, SymbolId};
use symbridge_cache::text::RelPath;
use symbridge_navigate::find::{Found, KindFilter, find};
use symbridge_navigate::listing::symbol_row;
use symbridge_navigate::name_path::{NameMatch, NamePath, print};
use symbridge_navigate::resolve::no_such_symbol;
use symbridge_workspace::{Place, Query};

use crate::Draft;

/// Unlike a question, an edit takes a getter and its setter, or two parts of a type, for two things.
/// Blocks.
pub(crate) fn locate(query: &Query, draft: &mut Draft, text: &str, typed_place: &str) -> Result<(Document, SymbolId)> {
    let (pattern, changed) = (NamePath::read(text)?, draft.changed());
    let made = query.workspace.typed_destination(typed_place).ok().filter(|path| changed.contains(path));
    let place = made.map_or_else(|| query.workspace.place(typed_place), |path| Ok(Place::file(path)))?;
    let mut paths: Vec<RelPath> = changed.iter().filter(|path| place.path.holds(path)).cloned().collect();
    if place.is_file {
        paths.push(place.path.clone());
    } else {
        let Found { matches, coverage } = find(query, &pattern, &place, &KindFilter::default())?;
        if coverage.is_partial() && !matches.is_empty() {
            return Err(Code::Ambiguous.error(format!(
                "{text} may name more than one symbol {coverage}. Give its file, such as {}, as relative_path",
                matches[0].file.path
            )));
        }
        paths.extend(matches.into_iter().filter(|it| it.fit.name_match == NameMatch::Exact).map(|it| it.file.path));
    }
    paths.sort_unstable();
    paths.dedup();
    let mut found = Vec::new();
    for path in &paths {
        let document = draft.document(path)?;
        if !document.grammar.has_outline() && place.is_file {
            let problem = format!("no grammar reads {path}, so the extents of its declarations are not known");
            return Err(Code::Refused.error(format!("{problem}. Use apply_edits with replace_text")));
        }
        check_agreement(query, &pattern, &document, text)?;
        let fit = |id| Some((pattern.fit_in(path, document.grammar, &document.outline, id)?, document.clone(), id));
        found.extend(
            (0..document.outline.symbols.len()).filter_map(fit).filter(|it| it.0.name_match == NameMatch::Exact),
        );
    }
    let best = found.iter().map(|(fit, ..)| *fit).min();
    let kind = |(_, document, id): &(_, Document, SymbolId)| document.outline.symbols[*id].kind;
    found.retain(|(fit, ..)| Some(*fit) == best);
    if found.iter().any(|it| kind(it).is_type()) {
        found.retain(|it| !matches!(kind(it), Kind::Constructor | Kind::Extension));
    }
    match found.as_slice() {
        [] if !place.path.under(query.workspace.root()).exists() => {
            Err(Code::NotFound.error(format!("no symbol {text} in the new file {}. Correct the name", place.path)))
        }
        [] => Err(no_such_symbol(query, &pattern, text, &place)),
        [(_, document, id)] => {
            if text.contains('[') && changed.contains(&document.path) {
                check_numbering(query, &pattern, document, text)?;
            }
            Ok((document.clone(), *id))
        }
        several => {
            let rows =
                several.iter().take(LISTED_IN_ERRORS).map(|(_, it, id)| symbol_row(&it.file(), &it.outline, *id));
            let listed = list(&format!("{text} names {} declarations", several.len()), rows.collect(), several.len());
            Err(Code::Ambiguous
                .error(format!("{listed}\nPass one of these as name_path, with its file as relative_path")))
        }
    }
}

/// Answers also show what a server has added to an outline. Where that changes what a name means, the
/// grammar alone would edit another declaration than the one that was read.
fn check_agreement(query: &Query, pattern: &NamePath, now: &Document, text: &str) -> Result<()> {
    let Ok(shown) = query.workspace.index.read(&now.path) else { return Ok(()) };
    let meant = |it: &Document| -> Vec<_> {
        let fit = |id| Some((pattern.fit_in(&it.path, it.grammar, &it.outline, id)?, it.outline.symbols[id].name_span));
        (0..it.outline.symbols.len()).filter_map(fit).filter(|(fit, _)| fit.name_match == NameMatch::Exact).collect()
    };
    let by_grammar = match shown.source.hash() == now.source.hash() {
        true => meant(now),
        false => meant(&Document::unsaved(shown.path.clone(), shown.grammar, shown.source.clone())),
    };
    if meant(&shown) == by_grammar {
        return Ok(());
    }
    Err(Code::Refused.error(format!(
        "the grammar cannot read all of {}, so the extent of {text} is not known. Use apply_edits with replace_text",
        now.path
    )))
}

/// After an earlier edit has added or removed an overload, a number may mean the old order or the new.
fn check_numbering(query: &Query, pattern: &NamePath, now: &Document, text: &str) -> Result<()> {
    let numbered = |document: &Document| {
        let namesakes = document.outline.symbols.iter().enumerate().filter(|(_, it)| pattern.matches_leaf(&it.name));
        namesakes.map(|(id, _)| print(document.grammar, &document.outline, id)).collect::<Vec<_>>()
    };
    match query.workspace.index.read(&now.path) {
        Ok(on_disk) if numbered(&on_disk) != numbered(now) => Err(Code::Ambiguous.error(format!(
            "an earlier edit renumbers the overloads of {text}. Name it by its parameter types, or put this edit first"
        ))),
        _ => Ok(()),
    }
}
