//! Judges, by their syntax, the places that have the method's name and that the server cannot resolve.

use symbridge_cache::syntax::{Kind, Modifiers, Node, Visibility};
use symbridge_edit::Obstacle;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::References;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::arguments;
use super::calls::Call;
use super::change::SignatureChange;
use crate::csharp::ParsedFile;
use crate::refactor::names::{left_of_dot, qualified, qualifier};
use crate::refactor::planning::{owner_name, parse_file_of};

/// The kinds of node that can name a type. Any other before a dot is a value, such as `Load()` or `this`.
const NAME_KINDS: [&str; 5] =
    ["identifier", "generic_name", "member_access_expression", "qualified_name", "alias_qualified_name"];

/// Leaves in `found.unverified` only the places that might have to change. Blocks.
///
/// Of the places that it takes out, it returns those that may be calls of `members` but already fit the new parameters.
pub(super) fn sift(query: &Query, found: &mut References, members: &Target, change: &SignatureChange) -> Vec<Site> {
    let mut fitting_calls = Vec::new();
    found.unverified.retain(|(site, _)| {
        let Some(file) = parse_file_of(query, site) else { return true };
        if !may_be_use(&file, site.offset, members, change) {
            return false;
        }
        if let Ok(Some(call)) = Call::at(&file, site.offset, members, change)
            && arguments::can_stay(&file, &call, change)
        {
            fitting_calls.push(site.clone());
            return false;
        }
        true
    });
    fitting_calls
}

/// Whether the name at `offset` could be a use of `members` that depends on their parameters.
pub(super) fn may_be_use(file: &ParsedFile, offset: u32, members: &Target, change: &SignatureChange) -> bool {
    if is_out_of_reach(file, offset, members) {
        return false;
    }
    if let Some(name) = file.token_at(offset) {
        // No dot follows a method's name, so `Convert.ToInt32` has nothing to do with a method `Convert`.
        if is_before_dot(name) {
            return false;
        }
        // `Load().Save()` calls no static method, unless that is an extension.
        let is_on_value = qualifier(name).is_some_and(|written| !NAME_KINDS.contains(&written.kind()));
        if is_on_value && members.symbol().has(Modifiers::STATIC) && !change.is_extension() {
            return false;
        }
    }
    match Call::at(file, offset, members, change) {
        Ok(call) => call.is_some(),
        // What cannot be a call with the method's parameters means something else of that name. `ImplicitCall` is what
        // a constructor's name gives where it is used as a type, as in `Order last`. Only a server could tell that from
        // a call that the language makes.
        Err(Obstacle::ArgumentsDoNotMatch | Obstacle::ImplicitCall) => false,
        Err(_) => true,
    }
}

/// Whether the method is private, and `offset` is in no type with the name of its owner.
fn is_out_of_reach(file: &ParsedFile, offset: u32, members: &Target) -> bool {
    let method = members.symbol();
    let is_local_function = method.kind == Kind::Function;
    // The rule holds only for a single private member of a type. Of several declarations, `method` is just the first,
    // and the others may be in other types. A local function is no member.
    if members.declarations.len() != 1 || method.visibility != Visibility::Private || is_local_function {
        return false;
    }
    let owner = owner_name(members);
    !file.document.outline.symbols.iter().any(|symbol| &*symbol.name == owner && symbol.extent.holds(offset))
}

/// Whether a dot follows `name`, as one follows `Convert` in `Convert.ToInt32` and in `System.Convert.ToInt32`.
fn is_before_dot(name: Node<'_>) -> bool {
    let whole = qualified(name);
    whole.parent().and_then(left_of_dot) == Some(whole) && whole.next_sibling().is_some_and(|next| next.kind() == ".")
}
