//! This file wraps a Rust function that is passed as a value in a closure, so that it still takes its old parameters.
//!
//! That is done only for the library's methods that just call it. Other code may know a function by its identity, as when
//! a listener is removed, so there such a use is in the way of the change.

use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::syntax::NodeExt;
use symbridge_cache::text::Replacement;
use symbridge_cache::text::words::{is_word_char, words};
use symbridge_edit::Parsed;

use super::change::Change;

/// What the closure calls the parameter that stands for `self`.
const RECEIVER: &str = "this";

/// The methods of iterators, slices, `Option` and `Result` that do nothing with a function but call it.
#[rustfmt::skip]
const ONLY_CALLING: &[&str] = &[
    "all", "and_then", "any", "filter", "filter_map", "find", "find_map", "flat_map", "fold", "for_each", "inspect",
    "is_ok_and", "is_some_and", "map", "map_err", "map_or", "map_or_else", "max_by", "max_by_key", "min_by", "min_by_key",
    "ok_or_else", "or_else", "partition", "position", "reduce", "retain", "skip_while", "sort_by", "sort_by_key",
    "take_while", "then", "try_for_each", "unwrap_or_else",
];

/// Turns `map(total)` into `map(|cart| total(cart, 7))`, if the name at `offset` is all of a call's argument. `value` is
/// what is passed for an added parameter.
pub(super) fn wrap(file: &Parsed, offset: u32, change: &Change, value: Option<&str>) -> Option<Replacement> {
    let name = file.token_at(offset)?;
    let whole_path = name.parent().filter(|it| it.kind() == "scoped_identifier" && it.field("name") == Some(name));
    let path = whole_path.unwrap_or(name);
    let list = path.parent().filter(|parent| parent.kind() == "arguments")?;
    let method = list.parent()?.field("function")?.field("field")?;
    if file.refactorer != Refactorer::Rust || !ONLY_CALLING.contains(&file.text(method)) {
        return None;
    }

    let mut parameters = Vec::new();
    let mut arguments = Vec::new();
    if change.takes_receiver_as_argument {
        parameters.push(RECEIVER);
        arguments.push(RECEIVER);
    }
    for (position, (name, _)) in change.old.iter().enumerate() {
        if change.removed() == Some(position) {
            parameters.push("_");
        } else if name != "_" && name.chars().all(is_word_char) {
            parameters.push(name);
        } else {
            // A pattern such as `(x, y)` has no name by which to pass it on.
            return None;
        }
    }
    for slot in &change.order {
        arguments.push(match slot {
            Some(old) => &change.old[*old].0,
            None => value?,
        });
    }

    // The closure's parameters would hide these names.
    let function = file.text(path);
    if words(value.unwrap_or_default()).chain([function]).any(|word| parameters.contains(&word)) {
        return None;
    }
    Some(Replacement::new(path.span(), format!("|{}| {function}({})", parameters.join(", "), arguments.join(", "))))
}
