//! The calls in the destination's own code that a `using`, which the member brings along, would send to another
//! extension method. That compiles, so the server is asked what each call means before and after.

use similar::DiffTag;
use symbridge_base::diff;
use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::NodeExt;
use symbridge_cache::text::{Span, any_holds};
use symbridge_edit::Draft;
use symbridge_navigate::occurrences::Site;
use symbridge_servers::{ExclusiveLease, Location, Target};
use symbridge_workspace::{Query, RequestError};

use crate::refactor::code::{Code, descendants};
use crate::refactor::{LANGUAGE, usings};

/// `old` is the destination's file as it is on disk, and `member` the name of what moves.
pub(super) async fn redirected_calls(query: &Query, draft: &Draft, old: &Document, member: &str) -> Result<Vec<Site>> {
    let new = draft.clone().document(&old.path)?;
    let earlier = usings::all(old);
    if usings::all(&new).iter().all(|(_, directive)| earlier.iter().any(|(_, it)| it == directive)) {
        return Ok(Vec::new());
    }
    let pairs = &same_names(old, &new, member)?;
    let new = &new;
    let ask = |trial: ExclusiveLease| async move {
        let mut meanings = Vec::new();
        for (offset, _) in pairs {
            meanings.push(query.in_time(trial.definition(old, *offset)).await?);
        }
        draft.clone().open_in(&trial)?;
        let mut redirected = Vec::new();
        for ((old_offset, new_offset), before) in pairs.iter().zip(meanings) {
            let after = query.in_time(trial.definition(new, *new_offset)).await?;
            if differ(draft, before.first(), after.first()) {
                redirected.push(Site::at(old, *old_offset));
            }
        }
        Ok::<_, RequestError>(redirected)
    };
    query.with_trial(LANGUAGE, ask).await?
}

/// The offsets, in the old text and the new, of each name after a dot that both have.
fn same_names(old: &Document, new: &Document, member: &str) -> Result<Vec<(u32, u32)>> {
    let old_spans = names_after_dots(old, member)?;
    let new_spans = names_after_dots(new, member)?;
    let old_names: Vec<&str> = old_spans.iter().map(|span| span.of(old.source.text())).collect();
    let new_names: Vec<&str> = new_spans.iter().map(|span| span.of(new.source.text())).collect();
    let mut pairs = Vec::new();
    for step in diff::compare(&old_names, &new_names) {
        if step.tag() == DiffTag::Equal {
            pairs.extend(step.old_range().zip(step.new_range()).map(|(a, b)| (old_spans[a].start, new_spans[b].start)));
        }
    }
    Ok(pairs)
}

/// But for those in `member`, or with its name.
fn names_after_dots(document: &Document, member: &str) -> Result<Vec<Span>> {
    let code = Code::of(document.clone())?;
    let own: Vec<Span> = document.outline.symbols.iter().filter(|it| &*it.name == member).map(|it| it.extent).collect();
    let mut spans = Vec::new();
    for name in descendants(code.root()).filter(|it| it.kind() == "identifier") {
        let span = name.span();
        let is_import = any_holds(&document.outline.imports, span.start);
        let is_own = code.text(name) == member || own.iter().any(|extent| extent.covers(span));
        if follows_dot(document, span) && !is_import && !is_own {
            spans.push(span);
        }
    }
    Ok(spans)
}

fn follows_dot(document: &Document, name: Span) -> bool {
    document.source.text()[..name.start as usize].trim_end().ends_with('.')
}

fn differ(draft: &Draft, before: Option<&Location>, after: Option<&Location>) -> bool {
    let (Some(before), Some(after)) = (before, after) else { return false };
    // In a file that changes, the same declaration may be on another line.
    let may_shift = matches!(&before.target, Target::File(path) if draft.changed().contains(path));
    before.target != after.target || !may_shift && before.line() != after.line()
}
