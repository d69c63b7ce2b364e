//! Recognizes moves and renames among the removals and additions of all files.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use symbridge_graph::graph_language;

use super::declaration::Declaration;
use super::header::has_same_header;
use super::symbol_change::{ChangeKind, SymbolChange};

/// What a removal and an addition must share to be one moved declaration, from the closest likeness to the loosest.
const LIKENESSES: [fn(&Declaration) -> String; 4] = [
    // The same file name, name path and tokens, as when a file moves to another folder.
    |moved| format!("{} {} {}", moved.document.path.file_name(), moved.path_in_namespace(), moved.digest),
    // The same name path and parameters, which tell overloads apart.
    |moved| format!("{} {:?}", moved.path_in_namespace(), moved.symbol().parameters),
    // The same name path.
    Declaration::path_in_namespace,
    // The same name and tokens, as when a method moves to another type.
    |moved| format!("{} {}", moved.symbol().name, moved.digest),
];

/// Joins each removal and addition that are alike, and like no other, into one move.
pub(super) fn join_moves(changes: &mut Vec<SymbolChange>) {
    let mut joined_removals = HashSet::new();
    for likeness in LIKENESSES {
        // A joined addition drops out of later rounds by having a `before`. A joined removal stays in `changes` until
        // the end, so that positions hold, and has to be passed over here.
        let key = |position: usize, declaration: &Declaration| {
            if joined_removals.contains(&position) { None } else { Some(likeness(declaration)) }
        };
        for (removal, addition) in unique_pairs(changes, key) {
            let before = changes[removal].now.clone();
            let change = &mut changes[addition];
            change.kind = kind_of_move(&before, &change.now);
            change.before = Some(before);
            change.is_moved = true;
            joined_removals.insert(removal);
        }
    }
    for (position, change) in std::mem::take(changes).into_iter().enumerate() {
        if !joined_removals.contains(&position) {
            changes.push(change);
        }
    }
}

fn kind_of_move(before: &Declaration, after: &Declaration) -> ChangeKind {
    if !has_same_header(&before.document, before.id, &after.document, after.id) {
        ChangeKind::Signature
    } else if before.digest != after.digest {
        ChangeKind::Body
    } else {
        ChangeKind::Place
    }
}

/// Gives each removed function the added one in its file that has the same body.
/// A rename stays a removal and an addition, since it breaks all that a removal does.
pub(super) fn find_successors(changes: &mut [SymbolChange]) {
    let file_and_body = |_, function: &Declaration| Some((function.document.path.clone(), function.body()?));
    for (removal, addition) in unique_pairs(changes, file_and_body) {
        changes[removal].successor = Some(changes[addition].now.clone());
    }
}

/// The positions of each removal and addition that are the only two with their language, kind and key.
fn unique_pairs<K: Hash + Eq>(
    changes: &[SymbolChange],
    key: impl Fn(usize, &Declaration) -> Option<K>,
) -> Vec<(usize, usize)> {
    let mut groups = HashMap::<_, (Vec<usize>, Vec<usize>)>::new();
    for (position, change) in changes.iter().enumerate() {
        // Only an addition or a removal has no `before`.
        if change.before.is_some() {
            continue;
        }
        let Some(key) = key(position, &change.now) else { continue };
        let language = graph_language(change.now.document.grammar);
        let (removals, additions) = groups.entry((language, change.now.symbol().kind, key)).or_default();
        if change.kind == ChangeKind::Removed {
            removals.push(position);
        } else {
            additions.push(position);
        }
    }

    let mut pairs = Vec::new();
    for (removals, additions) in groups.values() {
        if removals.len() == 1 && additions.len() == 1 {
            pairs.push((removals[0], additions[0]));
        }
    }
    pairs
}
