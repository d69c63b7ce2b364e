//! Checks that no call switches to or from another overload when parameters change. The compiler would not report that.

use std::collections::{BTreeMap, HashMap};

use symbridge_cache::syntax::Symbol;
use symbridge_cache::text::RelPath;
use symbridge_edit::{Draft, Objection, ReboundCaller};
use symbridge_navigate::name_path;
use symbridge_servers::ExclusiveLease;
use symbridge_workspace::{Query, RequestError};

use super::family::{Family, Places, tied_places};
use crate::refactor::planning::find_again;

/// An objection, if some code calls the family more or less often once `draft` is made.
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

    let callers = callers_that_differ(&family.places, &after);
    Ok(if callers.is_empty() { None } else { Some(Objection::CallsRebound { callers }) })
}

/// How one caller's number of calls has changed.
struct Balance {
    gained_calls: isize,
    /// The line of its first call, counted from 0.
    line: u32,
}

/// Compares the number of calls in each calling symbol, since the edits have shifted the offsets of the calls.
fn callers_that_differ(before: &Places, after: &Places) -> Vec<ReboundCaller> {
    let mut balances: BTreeMap<(RelPath, String), Balance> = BTreeMap::new();
    // Each call before the change counts as -1, and each after it as +1, so a caller that is unaffected ends at 0.
    for (places, weight) in [(before, -1), (after, 1)] {
        for (document, site) in places.values() {
            if site.is_prose || site.is_declaration {
                continue;
            }
            let caller = site.symbol().map(|id| name_path::print(document.grammar, &document.outline, id));
            let key = (document.path.clone(), caller.unwrap_or_default());
            balances.entry(key).or_insert(Balance { gained_calls: 0, line: site.line }).gained_calls += weight;
        }
    }

    let mut callers = Vec::new();
    for ((path, name_path), Balance { gained_calls, line }) in balances {
        if gained_calls != 0 {
            callers.push(ReboundCaller { path, name_path, line: line + 1, gained_calls });
        }
    }
    callers
}
