//! This module finds what to offer when a name path matches nothing.

use symbridge_base::error::Result;
use symbridge_cache::syntax::Kind;
use symbridge_workspace::{Place, Query};

use crate::find::{KindFilter, Match, find};
use crate::name_path::NamePath;

const MAX_SUGGESTIONS: usize = 8;
/// How many similar names are found.
const MAX_SIMILAR_NAMES: usize = 20;
/// How many of the similar names are looked for without the path's outer names.
const MAX_NAMES_TRIED_ANYWHERE: usize = 5;
/// How many declarations of each such name are offered.
const MAX_SUGGESTIONS_PER_NAME: usize = 2;
/// Similarity runs from 0 to 1, which is for names that differ only in case and underscores.
const MIN_SIMILARITY: f64 = 0.6;
/// A name that holds the typed text counts as similar, if that text has at least this many bytes.
const MIN_SUBSTRING_BYTES: usize = 4;
/// A name is not compared at all if it lacks more of the typed letters than this.
const MAX_MISSING_LETTERS: u32 = 2;
/// A name is compared only if it is at most twice as long as the typed one, or at most this many bytes longer.
const MIN_LENGTH_TOLERANCE: usize = 3;

/// Offers the same last name in another overload or place, or else names that are spelt alike. Blocks.
pub fn suggest(query: &Query, pattern: &NamePath, place: &Place) -> Result<Vec<Match>> {
    let mut suggestions = find_suggestions(query, pattern, place)?;
    suggestions.truncate(MAX_SUGGESTIONS);
    Ok(suggestions)
}

/// Tries ever looser searches, and returns the matches of the first that has any: other overloads, similar names in the
/// same type, any type in `place`, and at last any type in the whole project.
fn find_suggestions(query: &Query, pattern: &NamePath, place: &Place) -> Result<Vec<Match>> {
    // The same path without the brackets of its last name: `Cart/Add` for `Cart/Add[7]`.
    let other_overloads = matches_of(query, &pattern.with_leaf(pattern.leaf_name()), place)?;
    if !other_overloads.is_empty() {
        return Ok(other_overloads);
    }

    // Similar names are taken from the index, which knows only the files that it has read.
    query.warm_up(&place.path);
    let similar = similar_names(pattern.leaf_name(), |visit| query.workspace.index.visit_names(visit));

    // A misspelt name in the right type is likelier than the right name in another type.
    let mut suggestions = Vec::new();
    if !pattern.context().is_empty() {
        for name in &similar {
            suggestions.extend(matches_of(query, &pattern.with_leaf(name), place)?);
        }
    }
    if suggestions.is_empty() {
        suggestions = suggest_in_any_type(query, pattern, &similar, place)?;
    }
    if suggestions.is_empty() {
        suggestions = suggest_in_any_type(query, pattern, &similar, &Place::everywhere())?;
    }
    Ok(suggestions)
}

/// Drops the outer names, and looks for the last name or else for the `similar` ones.
fn suggest_in_any_type(query: &Query, pattern: &NamePath, similar: &[String], place: &Place) -> Result<Vec<Match>> {
    let mut suggestions = matches_of(query, &pattern.leaf_only(), place)?;
    if suggestions.is_empty() {
        for name in similar.iter().take(MAX_NAMES_TRIED_ANYWHERE) {
            let matches = matches_of(query, &pattern.with_leaf(name).leaf_only(), place)?;
            suggestions.extend(matches.into_iter().take(MAX_SUGGESTIONS_PER_NAME));
        }
    }
    Ok(suggestions)
}

/// Finds the declarations that `pattern` matches, without constructors, which would repeat the names of their types.
fn matches_of(query: &Query, pattern: &NamePath, place: &Place) -> Result<Vec<Match>> {
    let kinds = KindFilter { include: None, exclude: vec![Kind::Constructor] };
    Ok(find(query, pattern, place, &kinds)?.matches)
}

/// Picks the names that are spelt like `typed`, best first. `visit_names` must call its argument with each name.
pub fn similar_names(typed: &str, visit_names: impl FnOnce(&mut dyn FnMut(&str))) -> Vec<String> {
    let wanted = normalized(typed);
    let wanted_letters = letters(&wanted);
    let max_length_difference = typed.len().max(MIN_LENGTH_TOLERANCE);

    let mut scored: Vec<(f64, String)> = Vec::new();
    visit_names(&mut |name| {
        // There can be a million names, and edit distance is slow, so most are ruled out by length and letters.
        let is_near = name.len().abs_diff(typed.len()) <= max_length_difference
            && (wanted_letters & !letters(name)).count_ones() <= MAX_MISSING_LETTERS;
        if !is_near || name == typed {
            return;
        }
        let score = similarity(&wanted, &normalized(name));
        if score >= MIN_SIMILARITY {
            scored.push((score, name.to_owned()));
        }
    });

    scored.sort_by(|(score_a, name_a), (score_b, name_b)| score_b.total_cmp(score_a).then_with(|| name_a.cmp(name_b)));
    let mut names: Vec<String> = scored.into_iter().map(|(_, name)| name).collect();
    names.dedup();
    names.truncate(MAX_SIMILAR_NAMES);
    names
}

/// Rates two [`normalized`] names from 0 to 1, by how few edits turn one into the other.
fn similarity(wanted: &str, candidate: &str) -> f64 {
    let by_edits = strsim::normalized_damerau_levenshtein(wanted, candidate);
    if wanted.len() >= MIN_SUBSTRING_BYTES && candidate.contains(wanted) {
        by_edits.max(MIN_SIMILARITY)
    } else {
        by_edits
    }
}

/// Makes `add_item`, `AddItem` and `AddItem*` the same.
fn normalized(name: &str) -> String {
    name.replace(['_', '*', '?'], "").to_lowercase()
}

/// Returns one bit for each ASCII letter that `name` holds.
fn letters(name: &str) -> u32 {
    let mut bits = 0;
    for letter in name.bytes().filter(u8::is_ascii_alphabetic) {
        bits |= 1 << (letter.to_ascii_lowercase() - b'a');
    }
    bits
}
