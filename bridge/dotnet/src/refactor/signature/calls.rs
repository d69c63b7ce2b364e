//! Reads a use of a method as a call, and matches its arguments with the method's parameters.

use symbridge_cache::syntax::{Kind, Node, NodeExt};
use symbridge_edit::Obstacle;
use symbridge_navigate::resolve::Target;

use super::change::SignatureChange;
use super::lists::List;
use crate::csharp::{ParsedFile, ancestors};
use crate::refactor::names::{is_named_as_static, qualified};
use crate::refactor::planning::owner_name;

pub(super) struct Call<'t> {
    /// The token by which the call refers to the method.
    pub(super) name: Node<'t>,
    pub(super) list: List<'t>,
    /// The binding of each argument, in the order of `list.cells`. Cells such as the `Order = 1` of `[Route("a", Order
    /// = 1)]` come last, and have none.
    pub(super) bindings: Vec<Binding>,
    /// Whether the first parameter is the value before the dot, as in `cart.Total()` for `Total(this Cart cart)`.
    pub(super) has_receiver: bool,
}

/// How one argument is passed.
pub(super) struct Binding {
    /// The old index of the parameter that gets it.
    pub(super) parameter: usize,
    /// Whether it says that parameter's name, as in `count: 1`.
    pub(super) is_named: bool,
}

impl<'t> Call<'t> {
    /// Reads the use of `members` at `offset`.
    ///
    /// Returns `None` for a use that does not depend on the parameters, such as one in `nameof`.
    pub(super) fn at(
        file: &'t ParsedFile,
        offset: u32,
        members: &Target,
        change: &SignatureChange,
    ) -> Result<Option<Self>, Obstacle> {
        let name = file.token_at(offset).ok_or(Obstacle::UnreadableArguments)?;
        let is_constructor = members.symbol().kind == Kind::Constructor;
        let arguments = if is_constructor { constructor_arguments(name) } else { method_arguments(name) };
        let list = match arguments {
            Arguments::Listed(node) => List::read(file, node).ok_or(Obstacle::UnreadableArguments)?,
            Arguments::Omitted => List::omitted(qualified(name).span().end),
            Arguments::NoCall if is_in_nameof(file, name) => return Ok(None),
            // A method's name without arguments passes the method on, as in `Run(Save)`.
            Arguments::NoCall if name.kind() == "identifier" && !is_constructor => {
                return Err(Obstacle::UsedAsDelegate);
            }
            // What is left is taken for a call that the language makes, as a collection initializer calls `Add`.
            Arguments::NoCall => return Err(Obstacle::ImplicitCall),
        };

        let has_receiver = change.is_extension() && !is_named_as_static(file, name, owner_name(members));
        let bindings = bind(file, &list, has_receiver, change).ok_or(Obstacle::ArgumentsDoNotMatch)?;
        let call = Self { name, list, bindings, has_receiver };
        if !(0..change.parameters().len()).all(|parameter| call.satisfies(parameter, change)) {
            return Err(Obstacle::ArgumentsDoNotMatch);
        }
        Ok(Some(call))
    }

    /// The index of the parameter that the unnamed argument at `argument_index` goes to.
    pub(super) fn position_of(&self, argument_index: usize) -> usize {
        argument_index + usize::from(self.has_receiver)
    }

    /// The arguments that go to the old `parameter`. Only `params` can have several.
    pub(super) fn arguments_for(&self, parameter: usize) -> Vec<Node<'t>> {
        let pairs = self.bindings.iter().zip(&self.list.cells);
        pairs.filter(|(binding, _)| binding.parameter == parameter).map(|(_, cell)| cell.first_node()).collect()
    }

    /// Whether the call passes the old `parameter`, or some member of the family lets it be omitted.
    fn satisfies(&self, parameter: usize, change: &SignatureChange) -> bool {
        self.bindings.iter().any(|binding| binding.parameter == parameter)
            || (self.has_receiver && parameter == 0)
            || change.old_lists.iter().any(|list| list[parameter].can_be_omitted())
    }
}

/// Finds the parameter of each argument. Returns `None` if some argument fits no parameter.
fn bind(file: &ParsedFile, list: &List<'_>, has_receiver: bool, change: &SignatureChange) -> Option<Vec<Binding>> {
    let parameters = change.parameters();
    let mut bindings = Vec::new();
    for (index, cell) in list.cells.iter().enumerate() {
        let argument = cell.first_node();
        if sets_attribute_property(argument) {
            break;
        }

        let position = index + usize::from(has_receiver);
        if let Some(label) = argument.field("name") {
            bindings.push(Binding { parameter: change.index_for_label(file.text(label))?, is_named: true });
        } else if position < parameters.len() {
            bindings.push(Binding { parameter: position, is_named: false });
        } else if parameters.last()?.is_params {
            bindings.push(Binding { parameter: parameters.len() - 1, is_named: false });
        } else {
            return None;
        }
    }
    Some(bindings)
}

/// Whether `argument` is the `Order = 1` of `[Route("a", Order = 1)]`, which the grammar reads in two ways.
fn sets_attribute_property(argument: Node<'_>) -> bool {
    argument.kind() == "attribute_argument"
        && (argument.has_part("=")
            || argument.items().first().is_some_and(|first| first.kind() == "assignment_expression"))
}

/// What follows the name of a method or constructor.
enum Arguments<'t> {
    Listed(Node<'t>),
    /// It is a call without parentheses: `new Order { }` or `[Obsolete]`.
    Omitted,
    NoCall,
}

fn method_arguments(name: Node<'_>) -> Arguments<'_> {
    let callee = callee(name);
    match callee.parent() {
        Some(call) if call.kind() == "invocation_expression" && call.field("function") == Some(callee) => {
            arguments_in(call, callee)
        }
        _ => Arguments::NoCall,
    }
}

fn constructor_arguments(name: Node<'_>) -> Arguments<'_> {
    let callee = callee(name);
    let Some(parent) = callee.parent() else { return Arguments::NoCall };
    match parent.kind() {
        // `new Order(1)`, `new(1)`, `[Route("a")]`
        "object_creation_expression" | "implicit_object_creation_expression" | "attribute" => {
            arguments_in(parent, callee)
        }
        // `Order() : this(1)`, `record Rush() : Order(1)`
        "constructor_initializer" | "primary_constructor_base_type" => arguments_in(parent, callee),
        // `class Rush() : Order(1)`. Without a list of its own, the name is only a base type.
        "base_list" => match callee.next_named_sibling() {
            Some(list) if list.kind() == "argument_list" => Arguments::Listed(list),
            _ => Arguments::NoCall,
        },
        _ => Arguments::NoCall,
    }
}

/// The whole expression that ends in `name`, and that an argument list would follow: `a.b?.Save<int>` for `Save`.
fn callee(name: Node<'_>) -> Node<'_> {
    let callee = qualified(name);
    match callee.parent() {
        Some(chain) if chain.kind() == "conditional_access_expression" && chain.end_byte() == callee.end_byte() => {
            chain
        }
        _ => callee,
    }
}

/// The arguments of `call`. They mostly follow `callee`. Where the grammar wraps the name in another node, as it can in
/// a list of bases, they are a later child of `call`.
fn arguments_in<'t>(call: Node<'t>, callee: Node<'t>) -> Arguments<'t> {
    let is_list = |node: &Node<'t>| node.kind().ends_with("argument_list");
    match callee.next_named_sibling().filter(is_list).or_else(|| call.items().into_iter().find(is_list)) {
        Some(list) => Arguments::Listed(list),
        None => Arguments::Omitted,
    }
}

fn is_in_nameof(file: &ParsedFile, name: Node<'_>) -> bool {
    ancestors(name).find(|outer| outer.kind() == "invocation_expression").is_some_and(|call| is_nameof(file, call))
}

/// Whether the invocation `call` is a `nameof(...)`, which only looks like one.
pub(super) fn is_nameof(file: &ParsedFile, call: Node<'_>) -> bool {
    call.field("function").is_some_and(|function| file.text(function) == "nameof")
}
