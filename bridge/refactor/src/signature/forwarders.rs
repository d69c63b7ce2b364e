//! This file knows the overrides that take any arguments and only hand them on, and so suit any parameters.

use symbridge_edit::Parsed;

use super::change::Change;
use super::declarations::uses_in_function;
use crate::calls::{Call, Function, Role};

/// Whether `function` is like `def save(self, *args, **kwargs): super().save(*args, **kwargs)`. `calls` are the file's
/// calls of the function that changes.
pub(super) fn is_forwarder(file: &Parsed, function: &Function, change: &Change, calls: &[&Call]) -> bool {
    let roles: Vec<Role> = function.parameters.iter().map(|parameter| parameter.role).collect();
    // If the function that was named has just these parameters too, they are the ones that are to change.
    if change.old.iter().map(|(_, parameter)| parameter.role).eq(roles.iter().copied()) {
        return false;
    }
    // A call that has to pass the new parameter may do so by its keyword.
    let may_get_keyword = change.added.as_ref().is_some_and(|added| added.argument.is_some());
    if roles != [Role::Rest, Role::KeywordRest] && (roles != [Role::Rest] || may_get_keyword) {
        return false;
    }

    if !change.concerns_calls() {
        return true;
    }
    for parameter in &function.parameters {
        for place in uses_in_function(file, function, parameter.name.of(file.source())) {
            let is_handed_on = calls.iter().any(|call| hands_on(file, function, call) && call.list.covers(place));
            if !function.list.covers(place) && !is_handed_on {
                return false;
            }
        }
    }
    true
}

/// Whether `call` is in `function`, and spreads its parameters as they have come.
pub(super) fn hands_on(file: &Parsed, function: &Function, call: &Call) -> bool {
    let spread =
        call.arguments.iter().map(|it| it.spread.map(|_| it.span.of(file.source()).trim_start_matches(['*', '.'])));
    let own = function.parameters.iter().map(|parameter| Some(parameter.name.of(file.source())));
    function.body.is_some_and(|body| body.covers(call.list)) && spread.eq(own)
}
