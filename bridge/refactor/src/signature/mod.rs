//! This module adds, removes and reorders the parameters of a function, in all its declarations and calls.
//!
//! The server says which declarations and calls there are, and the syntax tree gives the edits.

mod arrange;
mod call_sites;
mod change;
mod closures;
mod declarations;
mod forwarders;
mod partials;
mod request;
mod rewrite;
#[cfg(test)]
mod tests;
mod uses;

use symbridge_base::error::{Code, Result};
use symbridge_cache::syntax::{Kind, Modifiers};
use symbridge_edit::{Draft, ImplicitUse, Objection, Parsed, implicit};
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use self::change::Change;
pub(crate) use self::declarations::uses_in_function;
pub use self::request::{Alteration, NewParameter};
use self::uses::Uses;
pub(crate) use self::uses::find_uses;
use crate::calls::Function;

/// Plans `alteration` for the function, method or constructor `target`.
pub async fn plan(query: &Query, target: Target, alteration: Alteration) -> Result<Draft> {
    let named = target.clone();
    let change = query.blocking(move |_| checked_change(&named, alteration)).await?;
    let uses = find_uses(query, &target, change.concerns_calls()).await?;

    let write = move |query: &Query| {
        let mut draft = Draft::new(query.workspace.clone(), change.title(&target.name_path()));
        if change.concerns_calls()
            && let Some(reason) = unseen_caller(&target, &uses)
        {
            let name = target.symbol().name.to_string();
            draft.objections.push(Objection::MayHaveToKeepParameters { name, reason });
        }
        rewrite::write(query, &mut draft, &target, &change, uses)?;
        Ok(draft)
    };
    query.blocking(write).await
}

fn checked_change(target: &Target, alteration: Alteration) -> Result<Change> {
    let symbol = target.symbol();
    let file = Parsed::of(target.document().clone())?;
    let Some(function) = Function::named_at(&file, symbol.name_span.start) else {
        let advice = if symbol.kind.is_type() { "Name its constructor" } else { "Name a function or a method" };
        return Err(Code::InvalidArgument.error(format!(
            "{} is a {}. {advice}",
            target.name_path(),
            symbol.kind.name()
        )));
    };
    Change::new(&file, &function, alteration)
}

/// Says why something other than the project's code may call `target`, if it may.
fn unseen_caller(target: &Target, uses: &Uses) -> Option<ImplicitUse> {
    let symbol = target.symbol();
    if is_constructor(target) {
        return None;
    }
    let overrides_unknown = symbol.has(Modifiers::OVERRIDE) && uses.declarations.len() == 1;
    if uses.has_library_member || overrides_unknown {
        return Some(ImplicitUse::Override);
    }
    if symbol.has(Modifiers::EXTERN) {
        return Some(ImplicitUse::External);
    }
    // A method that nothing calls is there for somebody, such as a library's base class or a test runner.
    let by_outside_caller =
        if uses.references.confirmed.is_empty() { implicit::by_outside_caller(target) } else { None };
    // Where overrides are declared or the server finds them by shape, the family has shown all there are.
    let may_override_unseen = target.language().editing.rename_leaves_overrides && uses.declarations.len() == 1;
    let by_outside_caller = by_outside_caller.filter(|reason| *reason == ImplicitUse::Test || may_override_unseen);
    implicit::by_language(target).or_else(|| implicit::by_attribute(target)).or(by_outside_caller)
}

fn is_constructor(target: &Target) -> bool {
    let symbol = target.symbol();
    symbol.kind == Kind::Constructor || target.language().navigation.initializer_name == Some(&*symbol.name)
}
