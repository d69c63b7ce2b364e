//! This file rewrites a list of parameters or arguments into a new order, and leaves alone what it can.

use symbridge_cache::text::{Span, any_holds};
use symbridge_edit::lists::List;
use symbridge_edit::{Parsed, Splices};

/// One item of the new list.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Slot {
    /// The old item at this position.
    Old(usize),
    /// The old item at this position, after a keyword such as `size=`.
    Labelled(String, usize),
    New(String),
}

/// Gives the list at `list`, which has these `items`, the items `slots`. The edits inside an item move with it. Returns
/// `false` if that would part a comment from its item.
pub(super) fn arrange(file: &Parsed, splices: &mut Splices, list: Span, items: &[Span], slots: &[Slot]) -> bool {
    let text = file.source();
    let same_start = (0..items.len()).zip(slots).take_while(|(old, slot)| **slot == Slot::Old(*old)).count();
    let pairs_from_end = (same_start..items.len()).rev().zip(slots[same_start..].iter().rev());
    let same_end = pairs_from_end.take_while(|(old, slot)| **slot == Slot::Old(*old)).count();
    let old_end = items.len() - same_end;

    let mut texts = Vec::new();
    for slot in &slots[same_start..slots.len() - same_end] {
        texts.push(match slot {
            Slot::Old(old) => splices.take(items[*old], text),
            Slot::Labelled(label, old) => format!("{label}{}", splices.take(items[*old], text)),
            Slot::New(new) => new.clone(),
        });
    }
    let replaced = texts.len().min(old_end - same_start);
    let extra = texts.split_off(replaced);
    for (&item, new) in items[same_start..].iter().zip(texts) {
        splices.discard(item);
        splices.replace(item, new);
    }

    // Two neighbours that go, as Python's `*, size` can, are removed as one item.
    let mut remaining = items.to_vec();
    let first_removed = same_start + replaced;
    if first_removed < old_end {
        let removed = Span { start: items[first_removed].start, end: items[old_end - 1].end };
        remaining.splice(first_removed..old_end, [removed]);
        splices.discard(removed);
    }
    let edited = List { text, items: remaining, start: list.start + 1 };
    if first_removed < old_end {
        splices.push(edited.remove(first_removed));
    } else if !extra.is_empty() {
        edited.insert(old_end, &extra.join(", ")).into_iter().for_each(|edit| splices.push(edit));
    }

    let moves_items = slots
        .iter()
        .enumerate()
        .skip(same_start)
        .take(replaced)
        .any(|(at, slot)| matches!(slot, Slot::Old(old) if *old != at));
    let comments = file.document.outline.comments.iter();
    !moves_items || !comments.into_iter().any(|comment| list.covers(*comment) && !any_holds(items, comment.start))
}
