//! What to offer when a name path matches nothing.

use symbridge_base::error::Result;
use symbridge_cache::syntax::Kind;
use symbridge_workspace::{Place, Query};

use crate::find::{KindFilter, Match, find};
use crate::name_path::NamePath;

const MAX_OFFERS: usize = 8;
const MAX_NAMES: usize = 5;
const MIN_LIKENESS: f64 = 0.6;

/// The same last name in another place or overload; failing that, names that are spelt alike.
pub fn suggest(query: &Query, pattern: &NamePath, place: &Place) -> Result<Vec<Match>> {
    let everywhere = Place::everywhere();
    let found = |pattern: &NamePath, place: &Place| {
        find(query, pattern, place, &KindFilter { include: None, exclude: vec![Kind::Constructor] })
            .map(|it| it.matches)
    };
    let mut offers = found(&pattern.with_leaf(pattern.leaf_name()), place)?;
    let alike = if offers.is_empty() {
        query.warm_up(&place.path);
        similar_names(pattern.leaf_name(), |visit| query.workspace.index.visit_names(visit))
    } else {
        Vec::new()
    };
    // A slip inside the right type is likelier than the right name in another type.
    for name in alike.iter().filter(|_| !pattern.context().is_empty()) {
        offers.extend(found(&pattern.with_leaf(name), place)?);
    }
    for place in [place, &everywhere] {
        if offers.is_empty() {
            offers = found(&pattern.leaf_only(), place)?;
        }
        for name in alike.iter().take(if offers.is_empty() { MAX_NAMES } else { 0 }) {
            offers.extend(found(&pattern.with_leaf(name).leaf_only(), place)?.into_iter().take(2));
        }
    }
    offers.truncate(MAX_OFFERS);
    Ok(offers)
}

/// Those of the names that `names` shows which are spelt like `typed`, best first.
pub fn similar_names(typed: &str, names: impl FnOnce(&mut dyn FnMut(&str))) -> Vec<String> {
    let plain = |name: &str| name.replace(['_', '*', '?'], "").to_lowercase();
    let wanted = plain(typed);
    let wanted_letters = letters(&wanted);
    let mut scored: Vec<(f64, String)> = Vec::new();
    names(&mut |name| {
        // There can be a million names, and edit distance is slow: most go by length and letters.
        let is_near = name.len().abs_diff(typed.len()) <= typed.len().max(3)
            && (wanted_letters & !letters(name)).count_ones() <= 2;
        if !is_near || name == typed {
            return;
        }
        let candidate = plain(name);
        let holds = wanted.len() >= 4 && candidate.contains(&wanted);
        let likeness =
            strsim::normalized_damerau_levenshtein(&wanted, &candidate).max(if holds { MIN_LIKENESS } else { 0.0 });
        if likeness >= MIN_LIKENESS {
            scored.push((likeness, name.to_owned()));
        }
    });
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    scored.dedup_by(|a, b| a.1 == b.1);
    scored.into_iter().take(4 * MAX_NAMES).map(|(_, name)| name).collect()
}

/// One bit for each ASCII letter that `name` holds.
fn letters(name: &str) -> u32 {
    name.bytes()
        .filter(u8::is_ascii_alphabetic)
        .fold(0, |bits, letter| bits | 1 << (letter.to_ascii_lowercase() - b'a'))
}
