//! States the rules for which declarations a name can mean, and from where.
//!
//! The rules are split in two. A [`Lookup`] holds what thousands of places have in common, and [`conditions`] applies
//! the rules that need no more than that. What depends on the very place is returned as [`Conditions`], which the
//! `resolve` module tests.

use symbridge_cache::languages::rules::linking::BareNames;
use symbridge_cache::syntax::{Kind, Symbol, Visibility};
use symbridge_cache::text::words::Word;

use crate::facts::{Mention, MentionKind};
use crate::ids::NodeId;
use crate::model::Graph;

/// A mention without its file, the type around it, or the name before its dot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Lookup {
    pub(super) mention: Mention,
    receiver: Receiver,
    /// The compilation of its file.
    compilation: usize,
    /// Its file imports the name, or has no need to.
    is_imported: bool,
}

/// Whose members a mention can mean.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Receiver {
    /// Those of any type, since the receiver's type is not known.
    Any,
    /// Those of the types around the mention.
    Own,
    /// Those of the types that have the name before its dot.
    Named,
    /// It cannot mean a member.
    None,
}

/// What must also hold of a place, for the mention there to mean a declaration.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Conditions {
    /// The place is in the declaration's file.
    pub(super) same_file: bool,
    /// The place is in the declaration's folder.
    pub(super) same_folder: bool,
    /// The place is inside a type in the family of the declaration's owner.
    pub(super) inside_owner: bool,
    /// The name before the dot is that of a type in the family of the declaration's owner.
    pub(super) through_owner: bool,
}

impl Lookup {
    /// Describes `mention` as it stands in the code of `user`.
    pub(super) fn of(graph: &Graph, user: NodeId, mention: &Mention) -> Self {
        let file = graph.file_of(user);
        // The receiver's name is dropped, so that `Order.Parse` and `Cart.Parse` are one lookup.
        let kind = if mention.receiver().is_some() { MentionKind::Member } else { mention.kind };
        Self {
            mention: Mention { kind, ..*mention },
            receiver: receiver(graph, user, mention),
            compilation: file.compilation,
            is_imported: file.facts.sees_all || file.facts.imported.contains(&mention.name),
        }
    }
}

/// The conditions on which `lookup` means the declaration `target`, or `None` if it means that nowhere.
///
/// `target` goes by `target_name`, which is not the mention's name if the mention is an alias.
pub(super) fn conditions(graph: &Graph, lookup: &Lookup, target_name: Word, target: NodeId) -> Option<Conditions> {
    let rules = graph.rules();
    let mut conditions = Conditions::default();
    let Some(symbol) = graph.symbol(target) else {
        // The target is a file. Code names markup directly, as in `new Cart()` for `Cart.razor`, but it names a file
        // such as `cart.py` only in an import or a string.
        let means_file = !rules.is_script || matches!(lookup.mention.kind, MentionKind::Module | MentionKind::Text);
        return if means_file { Some(conditions) } else { None };
    };
    match lookup.mention.kind {
        MentionKind::Module => return None,
        // A name in a string may be looked up by reflection, which no scope limits.
        MentionKind::Text => return Some(conditions),
        _ => {}
    }
    if !is_callable_from(graph, lookup.compilation, target) {
        return None;
    }

    // JavaScript's `#size` is visible only in its class, and so only in that file.
    conditions.same_file = rules.private_name_prefix.is_some_and(|prefix| symbol.name.starts_with(prefix));
    // What a module declares is looked up like a free function, and not like a member.
    let owner = graph.nodes[target].owner.filter(|&owner| graph.kind(owner) != Some(Kind::Module));
    if rules.has_strict_lookup {
        if !fits_arguments(graph, &lookup.mention, target_name, target, symbol) {
            return None;
        }
        // An explicit implementation such as `void IDisposable.Dispose()` has its interface among its `bases`. It is
        // private, and is still called from anywhere through that interface.
        let is_private = symbol.visibility == Visibility::Private && symbol.bases.is_empty();
        conditions.inside_owner = is_private && owner.is_some();
    }

    // A language such as Python looks up a nested type as it does any other member. In the others, a nested type
    // follows the rules for types.
    match owner {
        Some(owner) if rules.is_script || !symbol.kind.has_members() => {
            as_member(graph, lookup, target, owner, conditions)
        }
        _ => as_non_member(graph, lookup, target, conditions),
    }
}

/// Decides whose members `mention` can mean in the code of `user`.
fn receiver(graph: &Graph, user: NodeId, mention: &Mention) -> Receiver {
    match mention.kind {
        MentionKind::Own if types_around(graph, user).next().is_some() => Receiver::Own,
        MentionKind::Bare | MentionKind::Assigned => match graph.rules().bare_names {
            BareNames::OwnMembers => Receiver::Own,
            // The body of a Python class can name the class's members directly, but its methods cannot.
            BareNames::Imported if !graph.kind(user).is_some_and(Kind::is_callable) => Receiver::Own,
            BareNames::Imported | BareNames::OfFolder | BareNames::NoMembers => Receiver::None,
            BareNames::Anything => Receiver::Any,
        },
        MentionKind::Of(name) | MentionKind::OfStatic(name) => capitalised_receiver(graph, user, mention, name),
        _ => Receiver::Any,
    }
}

/// Decides whose members `Name.member` can mean.
fn capitalised_receiver(graph: &Graph, user: NodeId, mention: &Mention, name: Word) -> Receiver {
    let tables = &graph.link_tables;
    // Without nominal types a capitalised name may hold any object, and an alias may stand for any type.
    if !graph.rules().has_nominal_types || tables.aliases.has(name) {
        return Receiver::Any;
    }
    // A name that the project does not declare is a library's type, as in `Console.Write()`, and so has none of the
    // project's members. But it may also be a value of any type: one that its file declares, which `OfStatic` rules
    // out, or a property that is inherited from a library's base class, as `User` is in a controller.
    let is_library_type = graph.named(name).is_empty()
        && matches!(mention.kind, MentionKind::OfStatic(_))
        && !types_around(graph, user).any(|outer| tables.has_unknown_base[outer]);
    if is_library_type {
        Receiver::None
    } else if graph.hierarchy.family_named(name).is_some() {
        Receiver::Named
    } else {
        Receiver::Any
    }
}

fn types_around(graph: &Graph, node: NodeId) -> impl Iterator<Item = NodeId> {
    graph.self_and_owners(node).filter(|&outer| graph.has_members(outer))
}

/// Whether code in `compilation` sees `target`, or a member through which it can be called.
fn is_callable_from(graph: &Graph, compilation: usize, target: NodeId) -> bool {
    let sees = &graph.compilations.sees[compilation];
    sees[graph.compilation_of(target)] || graph.link_tables.callable_through[target].iter().any(|&other| sees[other])
}

/// Whether the arguments and type arguments of `mention` suit the declaration `symbol`.
fn fits_arguments(graph: &Graph, mention: &Mention, target_name: Word, target: NodeId, symbol: &Symbol) -> bool {
    if symbol.kind.is_callable()
        && let Some(given) = mention.arguments
    {
        let taken = graph.node_facts(target).arity;
        // Both counts are ranges, and the call fits if they overlap.
        return given.least <= taken.most && taken.least <= given.most;
    }
    // An alias stands for a type together with its type arguments, so it needs no `<` to mean a generic type.
    let is_through_alias = target_name != mention.name;
    if symbol.kind.is_type() && !is_through_alias {
        let is_generic = !symbol.type_parameters.is_empty();
        return mention.is_generic == is_generic;
    }
    true
}

/// Applies the rules for a `target` that is a member of the type `owner`.
fn as_member(
    graph: &Graph,
    lookup: &Lookup,
    target: NodeId,
    owner: NodeId,
    conditions: Conditions,
) -> Option<Conditions> {
    // Data can be set or matched by its bare name. A method can only where it is a value too, as in `{ run: f }`.
    let is_value = graph.rules().methods_are_values || !graph.kind(target).is_some_and(Kind::is_callable);
    // After `using static Math`, `Abs(x)` can mean `Math.Abs`.
    let is_imported = || graph.link_tables.opened_types.contains(&Word::of(graph.name(owner)));
    // A block such as `impl<T> Describe for T` extends no type that the project declares, so its members have no
    // required type. `Order::describe` may mean one of them, although the block is not in the family of `Order`.
    let extends_any_type = || graph.nodes[target].required_type.is_none() && graph.kind(owner) == Some(Kind::Extension);
    match (lookup.mention.kind, lookup.receiver) {
        (_, Receiver::Any) => Some(conditions),
        // In `new() { Id = 1 }` or `order is { Id: 1 }`, the type of `Id` is written elsewhere, or not at all.
        (MentionKind::Assigned, _) if is_value => Some(conditions),
        (MentionKind::Bare | MentionKind::Assigned, _) if is_imported() => Some(conditions),
        (_, Receiver::Own) => Some(Conditions { inside_owner: true, ..conditions }),
        (_, Receiver::Named) if extends_any_type() => Some(conditions),
        (_, Receiver::Named) => Some(Conditions { through_owner: true, ..conditions }),
        (_, Receiver::None) => None,
    }
}

/// Applies the rules for a `target` that is a type, or that belongs to no type.
fn as_non_member(graph: &Graph, lookup: &Lookup, target: NodeId, conditions: Conditions) -> Option<Conditions> {
    let rules = graph.rules();
    // A test asks for a pytest fixture by a parameter's name, and imports nothing.
    let is_fixture = || graph.node_facts(target).has_attribute(&["fixture"]);
    match (lookup.mention.kind, rules.bare_names) {
        // In Python and JavaScript, `self.run()` never means a free function.
        (MentionKind::Own, BareNames::Imported) => None,
        _ if lookup.is_imported => Some(conditions),
        // `const { parse } = require('./file')` imports `parse` without an import statement.
        (MentionKind::Assigned, _) if rules.imports_by_destructuring => Some(conditions),
        (MentionKind::Bare | MentionKind::Assigned, BareNames::Imported) if !is_fixture() => {
            Some(Conditions { same_file: true, ..conditions })
        }
        (MentionKind::Bare | MentionKind::Assigned, BareNames::OfFolder) => {
            Some(Conditions { same_folder: true, ..conditions })
        }
        _ => Some(conditions),
    }
}
