//! Finds the calls in the destination's own code that a new `using` would send to another extension method.
//!
//! Such a change compiles, so the server is asked what each call means before and after the move.

use similar::DiffTag;
use symbridge_base::diff;
use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::NodeExt;
use symbridge_cache::text::Span;
use symbridge_edit::Draft;
use symbridge_navigate::occurrences::Site;
use symbridge_servers::{ExclusiveLease, Location, Target};
use symbridge_workspace::{Query, RequestError};

use crate::csharp::{LANGUAGE, ParsedFile, descendants};
use crate::refactor::usings;

/// Where one name stands before and after the move.
struct KeptName {
    old_offset: u32,
    new_offset: u32,
}

/// The calls in `old`, the destination's file as it is on disk, to which `draft` gives another meaning.
///
/// `member` is the name of what moves.
pub(super) async fn redirected_calls(query: &Query, draft: &Draft, old: &Document, member: &str) -> Result<Vec<Site>> {
    let new = draft.clone().document(&old.path)?;
    if !gains_using(old, &new) {
        return Ok(Vec::new());
    }
    let names = kept_names(old, &new, member)?;
    query.with_exclusive_lease(LANGUAGE, |lease| compare_meanings(query, lease, draft, old, &new, &names)).await?
}

fn gains_using(old: &Document, new: &Document) -> bool {
    let before = usings::all(old);
    usings::all(new).iter().any(|placed| !before.iter().any(|known| known.using == placed.using))
}

/// Asks the server what each of `names` means in the `old` text and then in the `new`, and returns those that differ.
async fn compare_meanings(
    query: &Query,
    lease: ExclusiveLease,
    draft: &Draft,
    old: &Document,
    new: &Document,
    names: &[KeptName],
) -> Result<Vec<Site>, RequestError> {
    let mut old_meanings = Vec::new();
    for name in names {
        old_meanings.push(query.in_time(lease.definition(old, name.old_offset)).await?);
    }

    draft.clone().open_in(&lease)?;
    let mut redirected = Vec::new();
    for (name, before) in names.iter().zip(old_meanings) {
        let after = query.in_time(lease.definition(new, name.new_offset)).await?;
        if let Some(before) = before.first()
            && let Some(after) = after.first()
            && !is_same_declaration(draft, before, after)
        {
            redirected.push(Site::at(old, name.old_offset));
        }
    }
    Ok(redirected)
}

fn is_same_declaration(draft: &Draft, before: &Location, after: &Location) -> bool {
    // In a file that changes, the same declaration may be on another line, so there only the files are compared.
    let may_shift = matches!(&before.target, Target::File(path) if draft.changed().contains(path));
    before.target == after.target && (may_shift || before.line() == after.line())
}

/// Pairs the names after a dot in the old text with the same names in the new one.
fn kept_names(old: &Document, new: &Document, member: &str) -> Result<Vec<KeptName>> {
    let old_spans = names_after_dots(old, member)?;
    let new_spans = names_after_dots(new, member)?;
    let old_names: Vec<&str> = old_spans.iter().map(|span| span.of(old.source.text())).collect();
    let new_names: Vec<&str> = new_spans.iter().map(|span| span.of(new.source.text())).collect();

    let mut kept = Vec::new();
    for step in diff::compare(&old_names, &new_names) {
        if step.tag() != DiffTag::Equal {
            continue;
        }
        for (old_index, new_index) in step.old_range().zip(step.new_range()) {
            kept.push(KeptName { old_offset: old_spans[old_index].start, new_offset: new_spans[new_index].start });
        }
    }
    Ok(kept)
}

/// The names after a dot, such as `Sum` in `items.Sum()`. Left out are the name `member`, the names inside a
/// declaration of `member`, and those in a `using` directive.
fn names_after_dots(document: &Document, member: &str) -> Result<Vec<Span>> {
    let file = ParsedFile::of(document.clone())?;
    let declarations = document.outline.symbols.iter().filter(|symbol| &*symbol.name == member);
    let member_extents: Vec<Span> = declarations.map(|symbol| symbol.extent).collect();

    let mut spans = Vec::new();
    for name in descendants(file.root()).filter(|node| node.kind() == "identifier") {
        let span = name.span();
        let follows_dot = Span { start: 0, end: span.start }.of(file.source()).trim_end().ends_with('.');
        let is_in_using = document.outline.import_at(span.start).is_some();
        let moves = file.text(name) == member || member_extents.iter().any(|extent| extent.covers(span));
        if follows_dot && !is_in_using && !moves {
            spans.push(span);
        }
    }
    Ok(spans)
}
