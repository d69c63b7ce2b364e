//! What a use of a method is: a call with its arguments, a mention, or something that cannot be rewritten.

use symbridge_cache::syntax::{Kind, Node, NodeExt, Visibility};
use symbridge_navigate::resolve::Target;

use super::lists::List;
use super::shape::Shape;
use crate::refactor::code::{Code, ancestors};
use crate::refactor::names::{is_unqualified, last_name, qualified, qualifier, says};

/// Each is a heading for the places that have it.
pub(super) type Obstacle = &'static str;

const DELEGATE: Obstacle = "it is used as a delegate, whose parameters would no longer match";
const IMPLICIT: Obstacle = "the language calls it here without arguments that could be changed";
const UNREADABLE: Obstacle = "these calls have an #if or a syntax error among their arguments";
pub(super) const MISFIT: Obstacle = "the arguments of these calls cannot be matched with its parameters";

pub(super) struct Call<'t> {
    pub(super) name: Node<'t>,
    pub(super) list: List<'t>,
    /// For each argument, its parameter and whether it says that one's name. Those of an attribute
    /// that set a property come after these.
    pub(super) bound: Vec<(usize, bool)>,
    /// The first parameter is the value before the dot.
    pub(super) is_reduced: bool,
}

impl<'t> Call<'t> {
    /// `None` for a use that does not depend on the parameters, such as one in `nameof`.
    pub(super) fn at(code: &'t Code, offset: u32, members: &Target, shape: &Shape) -> Result<Option<Self>, Obstacle> {
        let name = code.token_at(offset).ok_or(UNREADABLE)?;
        let is_constructor = members.symbol().kind == Kind::Constructor;
        let list = match arguments_of(name, is_constructor) {
            Some(Some(list)) => List::read(code, list).ok_or(UNREADABLE)?,
            Some(None) => List::absent(qualified(name).span().end),
            None if is_in_nameof(code, name) => return Ok(None),
            None if name.kind() == "identifier" && !is_constructor => return Err(DELEGATE),
            None => return Err(IMPLICIT),
        };
        let owner = members.owner().map_or("", |it| &it.name);
        let is_on_type = is_unqualified(name) || qualifier(name).is_some_and(|it| last_name(code.text(it)) == owner);
        let is_reduced = shape.parameters().first().is_some_and(|it| it.is_this) && !is_on_type;
        let last = shape.parameters().len().checked_sub(1);
        let mut bound = Vec::new();
        for (at, cell) in list.cells.iter().enumerate() {
            let (argument, place) = (cell.nodes[0], at + usize::from(is_reduced));
            let is_setter = argument.part_of_kind("=").is_some()
                || argument.items().first().is_some_and(|it| it.kind() == "assignment_expression");
            bound.push(match argument.field("name") {
                _ if argument.kind() == "attribute_argument" && is_setter => break,
                Some(label) => (shape.labelled(code.text(label)).ok_or(MISFIT)?, true),
                None if place < shape.parameters().len() => (place, false),
                None => (last.filter(|&it| shape.parameters()[it].is_params).ok_or(MISFIT)?, false),
            });
        }
        let is_met = |index: usize| {
            bound.iter().any(|(it, _)| *it == index)
                || is_reduced && index == 0
                || shape.old.iter().any(|all| all[index].is_optional || all[index].is_params)
        };
        (0..shape.parameters().len()).all(is_met).then_some(Some(Self { name, list, bound, is_reduced })).ok_or(MISFIT)
    }
}

/// `Some(None)` for a call that leaves out its parentheses.
fn arguments_of(name: Node<'_>, is_constructor: bool) -> Option<Option<Node<'_>>> {
    let mut callee = qualified(name);
    let is_end_of_chain =
        |it: &Node| it.kind() == "conditional_access_expression" && it.end_byte() == callee.end_byte();
    callee = callee.parent().filter(is_end_of_chain).unwrap_or(callee);
    let parent = callee.parent()?;
    let list =
        callee.next_named_sibling().into_iter().chain(parent.items()).find(|it| it.kind().ends_with("argument_list"));
    match (parent.kind(), is_constructor) {
        ("invocation_expression", false) => (parent.field("function") == Some(callee)).then_some(list),
        ("object_creation_expression" | "attribute", true) => Some(list),
        ("implicit_object_creation_expression" | "constructor_initializer" | "primary_constructor_base_type", true) => {
            Some(list)
        }
        ("base_list", true) => callee.next_named_sibling().filter(|it| it.kind() == "argument_list").map(Some),
        _ => None,
    }
}

fn is_in_nameof(code: &Code, name: Node<'_>) -> bool {
    let call = ancestors(name).find(|it| it.kind() == "invocation_expression");
    call.and_then(|it| it.field("function")).is_some_and(|it| code.text(it) == "nameof")
}

/// Whether the name at `offset`, which the server cannot resolve, could be a use that has to change.
pub(super) fn may_mean(code: &Code, offset: u32, members: &Target, shape: &Shape) -> bool {
    let (symbol, owner) = (members.symbol(), members.owner().map_or("", |it| &it.name));
    let is_in_owner = code.document.outline.symbols.iter().any(|it| &*it.name == owner && it.extent.holds(offset));
    if members.declarations.len() == 1
        && symbol.visibility == Visibility::Private
        && symbol.kind != Kind::Function
        && !is_in_owner
    {
        return false;
    }
    // No dot follows a method's name, so `Convert.ToInt32` has nothing to do with a method `Convert`.
    let is_before_dot = |name: Node| {
        let whole = qualified(name);
        whole.parent().is_some_and(|it| it.field("expression").or(it.field("qualifier")) == Some(whole))
            && whole.next_sibling().is_some_and(|it| it.kind() == ".")
    };
    if code.token_at(offset).is_some_and(is_before_dot) {
        return false;
    }
    let is_on_value = code.token_at(offset).and_then(qualifier).is_some_and(|it| {
        !matches!(
            it.kind(),
            "identifier" | "generic_name" | "member_access_expression" | "qualified_name" | "alias_qualified_name"
        )
    });
    if is_on_value && says(symbol, "static") && !shape.parameters().first().is_some_and(|it| it.is_this) {
        return false;
    }
    match Call::at(code, offset, members, shape) {
        Ok(call) => call.is_some(),
        Err(obstacle) => obstacle != MISFIT && obstacle != IMPLICIT,
    }
}
