//! This file adds a parameter to a Python function of which `functools.partial` fixes some arguments.

use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::syntax::NodeExt;
use symbridge_cache::text::Replacement;
use symbridge_edit::Parsed;
use symbridge_edit::lists::List;

use super::change::Change;
use crate::calls::Role;

/// Turns `partial(total, rate=2)` into `partial(total, rate=2, tries=3)`, if the name at `offset` is that function. `value`
/// is what is passed for the added parameter. It is `None` unless the later calls of the result can stay as they are.
pub(super) fn extend(file: &Parsed, offset: u32, change: &Change, value: Option<&str>) -> Option<Vec<Replacement>> {
    let added = change.added.as_ref()?;
    let name = file.token_at(offset)?;
    let function = name.parent().filter(|it| it.field("attribute") == Some(name)).unwrap_or(name);
    let list = function.parent().filter(|it| it.kind() == "argument_list")?;
    let arguments = list.items();
    let is_partial = matches!(file.text(list.parent()?.field("function")?), "partial" | "functools.partial");
    if file.refactorer != Refactorer::Python || !is_partial || arguments[0] != function {
        return None;
    }

    // Nothing that comes by position may reach the new parameter. What is fixed by its keyword cannot come by position.
    let is_fixed = |name: &str| arguments.iter().any(|it| it.field("name").is_some_and(|key| file.text(key) == name));
    for &old in change.order.iter().skip_while(|slot| slot.is_some()).flatten() {
        let (name, parameter) = &change.old[old];
        if name == "/" || parameter.role == Role::Rest || (parameter.role == Role::Positional && !is_fixed(name)) {
            return None;
        }
    }

    let Some(value) = value else { return Some(Vec::new()) };
    let items = arguments.iter().map(|argument| argument.span()).collect();
    let list = List { text: file.source(), items, start: list.span().start + 1 };
    Some(list.insert(arguments.len(), &format!("{}={value}", added.name)).into_iter().collect())
}
