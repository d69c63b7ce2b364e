//! This file works out the new arguments of one call.

use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::text::Span;
use symbridge_edit::{Obstacle, Parsed};

use super::arrange::Slot;
use super::change::Change;
use crate::calls::{Argument, Call, Parameter, Role, Spread};

/// Which of a call's arguments goes to which parameter. Arguments are given by their positions in the call.
struct Matched {
    /// How many arguments come before those of the parameters. That is one if the receiver is passed.
    receivers: usize,
    /// For each old parameter, its arguments.
    by_parameter: Vec<Vec<usize>>,
    /// The first parameter that a spread such as `...sizes` may fill, if there is such a spread.
    first_unknown: Option<usize>,
    has_keyword_spread: bool,
}

/// The new arguments of a call, and the old ones that it loses.
pub(super) struct NewArguments {
    pub(super) slots: Vec<Slot>,
    pub(super) dropped: Vec<Span>,
}

/// Whether `call` could be one of a function with the old parameters.
pub(super) fn fits(file: &Parsed, call: &Call, change: &Change) -> bool {
    match_arguments(file, call, change).is_some()
}

fn match_arguments(file: &Parsed, call: &Call, change: &Change) -> Option<Matched> {
    let receivers = usize::from(call.is_through_type && change.takes_receiver_as_argument);
    let with_role = |role: Role| change.old.iter().position(|(_, parameter)| parameter.role == role);
    let mut matched = Matched {
        receivers,
        by_parameter: vec![Vec::new(); change.old.len()],
        first_unknown: None,
        has_keyword_spread: false,
    };
    let mut positional = (0..change.old.len()).filter(|&old| change.old[old].1.role == Role::Positional);

    for (position, argument) in call.arguments.iter().enumerate().skip(receivers) {
        if argument.spread == Some(Spread::Keywords) {
            matched.has_keyword_spread = true;
        } else if let Some(keyword) = argument.keyword {
            let is_named = |(name, it): &(String, _)| name == keyword.of(file.source()) && takes_keyword(it);
            matched.by_parameter[change.old.iter().position(is_named).or(with_role(Role::KeywordRest))?].push(position);
        } else {
            let parameter = positional.next().or(with_role(Role::Rest)).or(matched.first_unknown)?;
            if argument.spread.is_some() && change.old[parameter].1.role == Role::Positional {
                matched.first_unknown.get_or_insert(parameter);
            }
            matched.by_parameter[parameter].push(position);
        }
    }

    // JavaScript lets a call leave out any parameter. The compiler checks the calls in TypeScript.
    let may_lack =
        matched.first_unknown.is_some() || matched.has_keyword_spread || change.refactorer == Refactorer::TypeScript;
    let mut required =
        change.old.iter().zip(&matched.by_parameter).filter(|((_, it), _)| takes_keyword(it) && !it.is_optional);
    let is_whole = may_lack || required.all(|(_, arguments)| !arguments.is_empty());
    if is_whole && call.arguments.len() >= receivers { Some(matched) } else { None }
}

fn takes_keyword(parameter: &Parameter) -> bool {
    matches!(parameter.role, Role::Positional | Role::KeywordOnly)
}

/// Returns the arguments that `call` has after `change`. `value` is what it passes for an added parameter, if anything.
pub(super) fn new_arguments(
    file: &Parsed,
    call: &Call,
    change: &Change,
    value: Option<&str>,
) -> Result<NewArguments, Obstacle> {
    let matched = match_arguments(file, call, change).ok_or(Obstacle::ArgumentsDoNotMatch)?;
    let first_changed = change.order.iter().enumerate().take_while(|(at, slot)| **slot == Some(*at)).count();
    let changes_positions =
        change.order.get(first_changed).is_none() || change.role_at(first_changed) == Role::Positional;
    if matched.first_unknown.is_some() && changes_positions {
        return Err(Obstacle::ArgumentsDoNotMatch);
    }

    let mut dropped = Vec::new();
    if let Some(removed) = change.removed() {
        let arguments = &matched.by_parameter[removed];
        if arguments.is_empty() && matched.has_keyword_spread {
            return Err(Obstacle::ArgumentsDoNotMatch);
        }
        if arguments.iter().any(|&position| call.arguments[position].may_have_side_effect) {
            return Err(Obstacle::DropsSideEffect);
        }
        dropped.clone_from(arguments);
    }

    let slots = ordered_slots(call, change, &matched, value, &dropped)?;
    let with_effects = slots.iter().filter_map(|slot| match slot {
        Slot::Old(position) | Slot::Labelled(_, position) if call.arguments[*position].may_have_side_effect => {
            Some(*position)
        }
        _ => None,
    });
    if !with_effects.is_sorted() {
        return Err(Obstacle::ReordersSideEffects);
    }
    Ok(NewArguments { slots, dropped: dropped.iter().map(|&position| call.arguments[position].span).collect() })
}

/// Passes by position all that can be. After a parameter that gets nothing by position, Python passes the rest by
/// keyword, and JavaScript fills the gap with `undefined`.
fn ordered_slots(
    call: &Call,
    change: &Change,
    matched: &Matched,
    value: Option<&str>,
    dropped: &[usize],
) -> Result<Vec<Slot>, Obstacle> {
    let is_by_position = |argument: &Argument| argument.keyword.is_none() && argument.spread != Some(Spread::Keywords);
    let is_python = change.refactorer == Refactorer::Python;
    let mut slots: Vec<Slot> = (0..matched.receivers).map(Slot::Old).collect();
    let mut by_keyword = Vec::new();
    let mut new_by_keyword = None;
    let mut gaps = 0;

    for (place, parameter) in change.order.iter().enumerate() {
        let role = change.role_at(place);
        let (name, mut passed) = match (parameter, &change.added) {
            (Some(old), _) => {
                let positions = matched.by_parameter[*old].iter().filter(|&&it| is_by_position(&call.arguments[it]));
                (&change.old[*old].0, positions.map(|&position| Slot::Old(position)).collect())
            }
            (None, Some(added)) => (&added.name, Vec::from_iter(value.map(|value| Slot::New(value.to_owned())))),
            (None, None) => continue,
        };

        if passed.is_empty() {
            gaps += usize::from(role == Role::Positional);
        } else if !is_python || (gaps == 0 && role != Role::KeywordOnly) {
            slots.extend(std::iter::repeat_n(Slot::New("undefined".to_owned()), std::mem::take(&mut gaps)));
            slots.append(&mut passed);
        } else {
            let is_before_slash = change.order[place..].iter().flatten().any(|&old| change.old[old].0 == "/");
            match passed.pop() {
                _ if role == Role::Rest || is_before_slash => return Err(Obstacle::ArgumentsDoNotMatch),
                Some(Slot::Old(position)) => by_keyword.push(Slot::Labelled(format!("{name}="), position)),
                _ => new_by_keyword = value.map(|value| Slot::New(format!("{name}={value}"))),
            }
        }
    }

    slots.extend(by_keyword);
    for (position, argument) in call.arguments.iter().enumerate() {
        if argument.spread == Some(Spread::Keywords) {
            slots.extend(new_by_keyword.take());
        }
        if !is_by_position(argument) && !dropped.contains(&position) {
            slots.push(Slot::Old(position));
        }
    }
    slots.extend(new_by_keyword);
    Ok(slots)
}
