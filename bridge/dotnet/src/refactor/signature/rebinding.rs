//! Checks that no call switches to or from another overload when parameters change. The compiler would not report that.

use std::collections::{BTreeMap, HashMap};

use symbridge_cache::syntax::Symbol;
use symbridge_cache::text::words::{find_whole, words};
use symbridge_cache::text::{RelPath, Span};
use symbridge_edit::{Draft, Objection, ReboundCaller};
use symbridge_navigate::name_path;
use symbridge_servers::ExclusiveLease;
use symbridge_workspace::{Query, RequestError};

use super::family::{Family, Places, tied_places};
use crate::refactor::planning::find_again;

/// An objection, if a call begins or ceases to reach the family once `draft` is made.
pub(super) async fn rebound_calls(
    query: &Query,
    lease: ExclusiveLease,
    family: &Family,
    mut draft: Draft,
) -> Result<Option<Objection>, RequestError> {
    draft.open_in(&lease)?;
    let mut changed = HashMap::new();
    for path in draft.changed() {
        changed.insert(path.clone(), draft.document(&path)?);
    }

    let mut after = Places::new();
    for (old, old_id) in &family.representatives {
        let document = changed.get(&old.path).unwrap_or(old);
        let has_same_name = |symbol: &Symbol| symbol.name == old.outline.symbols[*old_id].name;
        if let Some(id) = find_again(old, *old_id, document, has_same_name) {
            after.extend(tied_places(query, &lease, document, id, &changed).await?);
        }
    }

    let callers = calls_that_differ(&family.places, &after);
    Ok(if callers.is_empty() { None } else { Some(Objection::CallsRebound { callers }) })
}

/// What a call is known by before and after the change, which shifts its offset.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CallId {
    path: RelPath,
    caller: String,
    /// The word at the call, such as the method's name or `new`.
    word: String,
    /// How often the caller has that word before it, for whichever overload.
    position: usize,
}

/// Returns a row for each call that reaches the family only `before` the change, or only `after` it.
fn calls_that_differ(before: &Places, after: &Places) -> Vec<ReboundCaller> {
    let calls_before = lines_of_calls(before);
    let calls_after = lines_of_calls(after);
    let mut rows = Vec::new();
    for (calls, others, is_gained) in [(&calls_before, &calls_after, false), (&calls_after, &calls_before, true)] {
        for (call, line) in calls.iter().filter(|(call, _)| !others.contains_key(call)) {
            let name_path = call.caller.clone();
            rows.push(ReboundCaller { path: call.path.clone(), name_path, line: line + 1, is_gained });
        }
    }
    rows
}

/// Returns the calls among `places`, each with its line from 0.
fn lines_of_calls(places: &Places) -> BTreeMap<CallId, u32> {
    let mut calls = BTreeMap::new();
    for (document, site) in places.values() {
        if site.is_prose || site.is_declaration {
            continue;
        }
        let text = document.source.text();
        let word = words(&text[site.offset as usize..]).next().unwrap_or_default();
        // A call in an attribute comes before the caller's name.
        let start = site.symbol().map_or(0, |id| document.outline.symbols[id].name_span.start).min(site.offset);
        let position = find_whole(Span { start, end: site.offset }.of(text), word, &[]).count();

        let caller = site.symbol().map(|id| name_path::print(document.grammar, &document.outline, id));
        let caller = caller.unwrap_or_default();
        calls.insert(CallId { path: document.path.clone(), caller, word: word.to_owned(), position }, site.line);
    }
    calls
}
