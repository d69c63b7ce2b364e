//! This module finds the one declaration that an edit means, in the files as the draft has them.

use symbridge_base::error::{Code, Error, Result};
use symbridge_base::rows::{LISTED_IN_ERRORS, list};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, SymbolId};
use symbridge_cache::text::{RelPath, Span};
use symbridge_navigate::find::{Found, KindFilter, find};
use symbridge_navigate::listing::Declaration;
use symbridge_navigate::name_path::{Fit, NameMatch, NamePath, print};
use symbridge_navigate::resolve::no_such_symbol;
use symbridge_workspace::{Place, Query};

use crate::draft::Draft;

/// A declaration whose name is exactly the wanted one.
struct Candidate {
    fit: Fit,
    document: Document,
    id: SymbolId,
}

/// A name path, parsed and as the agent typed it.
struct Wanted<'a> {
    pattern: NamePath,
    text: &'a str,
}

/// Finds the declaration that `name_path` means in `typed_place`. Blocks.
///
/// Tools that read treat a getter and its setter, or two parts of a type, as one symbol. An edit needs a single
/// declaration, so here they are ambiguous.
pub(super) fn locate(
    query: &Query,
    draft: &mut Draft,
    name_path: &str,
    typed_place: &str,
) -> Result<(Document, SymbolId)> {
    let wanted = Wanted { pattern: NamePath::read(name_path)?, text: name_path };
    let changed = draft.changed();
    // A file that an earlier edit has made is not on disk.
    let place = match query.workspace.typed_destination(typed_place) {
        Ok(path) if changed.contains(&path) => Place::file(path),
        _ => query.workspace.place(typed_place)?,
    };

    let mut candidates = Vec::new();
    for path in files_to_search(query, &wanted, &place, &changed)? {
        let document = draft.document(&path)?;
        if !document.grammar.has_outline() && place.is_file {
            let problem = format!("no grammar reads {path}, so the extents of its declarations are not known");
            return Err(Code::Refused.error(format!("{problem}. Use apply_edits with replace_text")));
        }
        check_grammar_agrees(query, &wanted, &document)?;
        for (fit, id) in wanted.exact_matches(&document) {
            candidates.push(Candidate { fit, document: document.clone(), id });
        }
    }
    keep_best(&mut candidates);

    match candidates.as_slice() {
        // The place is a file that an earlier edit has made. The usual error looks in the index, which does not have
        // it.
        [] if !place.path.under(query.workspace.root()).exists() => {
            Err(Code::NotFound.error(format!("no symbol {name_path} in the new file {}. Correct the name", place.path)))
        }
        [] => Err(no_such_symbol(query, &wanted.pattern, name_path, &place)),
        [Candidate { document, id, .. }] => {
            crate::declarations::check_editable(document)?;
            let has_overload_number = name_path.contains('[');
            if has_overload_number && changed.contains(&document.path) {
                check_numbering(query, &wanted, document)?;
            }
            Ok((document.clone(), *id))
        }
        several => Err(ambiguous(name_path, several)),
    }
}

/// Returns the files in `place` that may declare the name: those that the index knows of, and the `changed` ones.
fn files_to_search(query: &Query, wanted: &Wanted<'_>, place: &Place, changed: &[RelPath]) -> Result<Vec<RelPath>> {
    let mut paths: Vec<RelPath> = changed.iter().filter(|path| place.path.holds(path)).cloned().collect();
    if place.is_file {
        paths.push(place.path.clone());
    } else {
        let Found { matches, coverage } = find(query, &wanted.pattern, place, &KindFilter::default())?;
        // A search that has left files out cannot show that a match is the only one, so the agent has to name the file.
        if coverage.is_partial()
            && let Some(first) = matches.first()
        {
            return Err(Code::Ambiguous.error(format!(
                "{} may name more than one symbol {coverage}. Give its file, such as {}, as relative_path",
                wanted.text, first.file.path
            )));
        }
        let exact = matches.into_iter().filter(|found| found.fit.name_match == NameMatch::Exact);
        paths.extend(exact.map(|found| found.file.path));
    }
    paths.sort_unstable();
    paths.dedup();
    Ok(paths)
}

/// Keeps the candidates that fit best.
fn keep_best(candidates: &mut Vec<Candidate>) {
    let best = candidates.iter().map(|candidate| candidate.fit).min();
    candidates.retain(|candidate| Some(candidate.fit) == best);
    // A type shares its name with its constructors and `impl` blocks, and the name alone means the type.
    if candidates.iter().any(|candidate| candidate.kind().is_type()) {
        candidates.retain(|candidate| !matches!(candidate.kind(), Kind::Constructor | Kind::Extension));
    }
}

/// Fails if the name means something else in answers than it does to the grammar.
///
/// Answers also show what a server has added to an outline. Where that changes what a name means, the grammar alone
/// would edit another declaration than the one that was read.
fn check_grammar_agrees(query: &Query, wanted: &Wanted<'_>, in_draft: &Document) -> Result<()> {
    let Ok(shown) = query.workspace.index.read(&in_draft.path) else { return Ok(()) };
    // If an earlier edit has changed the file, the draft's outline is of another text, so the disk's is parsed anew.
    let by_grammar = if shown.source.hash() == in_draft.source.hash() {
        wanted.matching_names(in_draft)
    } else {
        wanted.matching_names(&Document::unsaved(shown.path.clone(), shown.grammar, shown.source.clone()))
    };
    if wanted.matching_names(&shown) == by_grammar {
        return Ok(());
    }
    Err(Code::Refused.error(format!(
        "the grammar cannot read all of {}, so the extent of {} is not known. Use apply_edits with replace_text",
        in_draft.path, wanted.text
    )))
}

/// Fails if an earlier edit has added or removed an overload, since a number could then mean the old order or the new.
fn check_numbering(query: &Query, wanted: &Wanted<'_>, in_draft: &Document) -> Result<()> {
    let Ok(on_disk) = query.workspace.index.read(&in_draft.path) else { return Ok(()) };
    if wanted.numbered_paths(&on_disk) == wanted.numbered_paths(in_draft) {
        return Ok(());
    }
    Err(Code::Ambiguous.error(format!(
        "an earlier edit renumbers the overloads of {}. Name it by its parameter types, or put this edit first",
        wanted.text
    )))
}

fn ambiguous(name_path: &str, candidates: &[Candidate]) -> Error {
    let mut rows = Vec::new();
    for Candidate { document, id, .. } in candidates.iter().take(LISTED_IN_ERRORS) {
        rows.push(Declaration::in_document(document, *id).row());
    }
    let listed = list(&format!("{name_path} names {} declarations", candidates.len()), rows, candidates.len());
    Code::Ambiguous.error(format!("{listed}\nPass one of these as name_path, with its file as relative_path"))
}

impl Candidate {
    fn kind(&self) -> Kind {
        self.document.outline.symbols[self.id].kind
    }
}

impl Wanted<'_> {
    /// Returns the declarations of `document` that the name path matches, letter for letter.
    fn exact_matches(&self, document: &Document) -> Vec<(Fit, SymbolId)> {
        let mut matches = Vec::new();
        for id in 0..document.outline.symbols.len() {
            if let Some(fit) = self.pattern.fit_in(&document.path, document.grammar, &document.outline, id)
                && fit.name_match == NameMatch::Exact
            {
                matches.push((fit, id));
            }
        }
        matches
    }

    /// As [`Self::exact_matches`], but with the places of their names, which two outlines of one text agree on.
    fn matching_names(&self, document: &Document) -> Vec<(Fit, Span)> {
        let matches = self.exact_matches(document).into_iter();
        matches.map(|(fit, id)| (fit, document.outline.symbols[id].name_span)).collect()
    }

    /// Returns the name path, with its overload's number, of each declaration that has the wanted last name.
    fn numbered_paths(&self, document: &Document) -> Vec<String> {
        let mut paths = Vec::new();
        for (id, symbol) in document.outline.symbols.iter().enumerate() {
            if self.pattern.matches_leaf(&symbol.name) {
                paths.push(print(document.grammar, &document.outline, id));
            }
        }
        paths
    }
}
