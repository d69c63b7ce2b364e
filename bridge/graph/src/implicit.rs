//! Decides which declarations may run although no code names them, such as constructors and overrides.

use rustc_hash::FxHashSet;
use symbridge_base::error::Result;
use symbridge_cache::languages::rules::linking::{ImplicitCaller, OwnedDeclaration};
use symbridge_cache::syntax::{Kind, Modifiers, Symbol, Visibility};
use tokio_util::sync::CancellationToken;

use crate::ids::NodeId;
use crate::model::{Graph, TypeRelation};

/// The reason why a declaration may run whenever its type is in use, or its file is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Implicit {
    /// It has no name to call it by, as a constructor, an operator or an indexer has none.
    Nameless,
    /// It is data that is set up with its owner, such as a field with an initializer.
    Initializer,
    /// The language or its standard library calls it by a fixed name, such as `ToString`.
    Protocol,
    /// A framework may find it by one of its attributes.
    Attribute,
    /// It may override or implement a member of a library's type.
    Foreign,
    /// Its type looks members up by names that it computes.
    Dynamic,
}

/// Tells for each node of one graph whether it is used implicitly.
pub struct ImplicitUses<'a> {
    graph: &'a Graph,
    /// The names of the members that the language calls by itself, such as `ToString`.
    implicit_names: FxHashSet<&'static str>,
    /// The *inert* attributes, such as `Obsolete`. No framework calls a declaration because it has one of these.
    inert_attributes: FxHashSet<&'static str>,
    /// By node, whether a type in its family derives from a library's type that may call any of its members.
    pub has_unknown_base: Vec<bool>,
    /// By node, whether a type in its family looks members up by name.
    is_dynamic: Vec<bool>,
    /// By node, whether one of its type's ancestors declares it too, and not as an override.
    is_declared_above: Vec<bool>,
}

impl<'a> ImplicitUses<'a> {
    pub fn new(graph: &'a Graph, cancelled: &CancellationToken) -> Result<Self> {
        let rules = graph.rules();
        // An inert base, such as `Exception`, calls nothing of a derived type but its overrides.
        let inert_bases: FxHashSet<&str> = rules.inert_bases.iter().copied().collect();
        let dispatchers = (0..graph.nodes.len()).filter(|&node| graph.node_facts(node).dispatches_by_name);
        let dispatching_types: FxHashSet<NodeId> = dispatchers.filter_map(|node| graph.nodes[node].owner).collect();
        let is_original = |node| graph.symbol(node).is_some_and(|symbol| !symbol.has(Modifiers::OVERRIDE));
        Ok(Self {
            graph,
            implicit_names: rules.implicit_members.iter().flat_map(|members| members.names).copied().collect(),
            inert_attributes: rules.inert_attributes.iter().copied().collect(),
            has_unknown_base: graph.with_foreign_base(TypeRelation::Family, |base| !inert_bases.contains(base)),
            is_dynamic: graph.with_relative(TypeRelation::Family, |node| dispatching_types.contains(&node)),
            is_declared_above: graph.with_counterpart(TypeRelation::Ancestors, is_original, cancelled)?,
        })
    }

    /// The first reason why `node` may run without being named, if there is any.
    pub fn reason(&self, node: NodeId) -> Option<Implicit> {
        let graph = self.graph;
        let symbol = graph.symbol(node)?;
        let facts = graph.node_facts(node);
        if facts.names.is_empty() {
            return Some(Implicit::Nameless);
        }
        if self.has_reserved_name(symbol) {
            if facts.is_extension_method && !self.is_implicit_as_extension(symbol) {
                return None;
            }
            return Some(Implicit::Protocol);
        }
        // In a language such as Python, a class's decorator runs when the file is loaded. Elsewhere, an attribute on a
        // type does nothing until reflection finds that type, which `is_discoverable` covers.
        let attribute_can_run_it = graph.rules().is_script || !symbol.kind.is_type();
        if facts.is_autouse || (attribute_can_run_it && self.has_framework_attribute(node)) {
            return Some(Implicit::Attribute);
        }

        let owner = graph.nodes[node].owner;
        let declaration = OwnedDeclaration {
            symbol,
            owner: owner.and_then(|owner| graph.symbol(owner)),
            is_computed: facts.is_computed,
        };
        if (graph.rules().is_used_with_owner)(&declaration) {
            return Some(Implicit::Initializer);
        }

        let owner = owner?;
        if self.is_dynamic[owner] {
            Some(Implicit::Dynamic)
        } else if self.library_may_call(node, symbol, owner) {
            Some(Implicit::Foreign)
        } else {
            None
        }
    }

    /// Whether `node` has an attribute that is not known to be inert, and by which a framework may find it.
    pub fn has_framework_attribute(&self, node: NodeId) -> bool {
        self.graph.node_facts(node).attributes.iter().any(|attribute| !self.inert_attributes.contains(&**attribute))
    }

    /// Whether a library that scans for types could have a use for `node`.
    pub(crate) fn is_discoverable(&self, node: NodeId) -> bool {
        let Some(symbol) = self.graph.symbol(node) else {
            // A file that no grammar reads is markup, such as a page or a view.
            return !self.graph.facts(node).file.grammar.can_parse();
        };
        symbol.kind == Kind::Class
            && (!symbol.bases.is_empty() || self.has_framework_attribute(node) || is_controller(&symbol.name))
    }

    /// Whether the language or its loader knows `symbol` by its name, or as a file's default export.
    fn has_reserved_name(&self, symbol: &Symbol) -> bool {
        let is_listed = !symbol.kind.is_type() && self.implicit_names.contains(&*symbol.name);
        // Python and PHP mark such methods with two underscores, as in `__enter__` and `__toString`.
        let is_special = self.graph.rules().is_script && symbol.kind.is_callable() && symbol.name.starts_with("__");
        is_listed || is_special || symbol.has(Modifiers::DEFAULT_EXPORT)
    }

    /// Whether an extension method with a reserved name is taken to run without being named.
    fn is_implicit_as_extension(&self, symbol: &Symbol) -> bool {
        let Some(members) = self.graph.rules().implicit_member(&symbol.name) else { return false };
        // An extension called `Select` or `Add` is mostly an ordinary method, which code calls by its name.
        let is_mostly_named = matches!(members.caller, ImplicitCaller::Query | ImplicitCaller::CollectionInitializer);
        members.may_be_extensions && !is_mostly_named
    }

    /// Whether a library may call the member `node` of the type `owner`, through a base type or an interface.
    fn library_may_call(&self, node: NodeId, symbol: &Symbol, owner: NodeId) -> bool {
        let graph = self.graph;
        // A nested type implements and overrides nothing.
        if symbol.kind.has_members() {
            return false;
        }
        // Go's types satisfy an interface without naming it, so any exported method may serve a library's interface.
        if graph.rules().has_structural_interfaces {
            return symbol.visibility == Visibility::Public;
        }
        // All the members of a block such as `impl Display for Order` implement that trait.
        if graph.kind(owner) == Some(Kind::Extension) {
            return graph.hierarchy.foreign_bases(owner).next().is_some();
        }

        // A member's `bases` are the interfaces that it implements explicitly.
        let is_override = symbol.has(Modifiers::OVERRIDE) || !symbol.bases.is_empty();
        // If no type of the project declares what it overrides, a library's type does.
        if is_override && !self.is_declared_above[node] {
            return true;
        }
        // A member can also override or implement without saying so, if the base type can see it. In C#, the language
        // with strict lookup, only a public one can, by implementing an interface. Any other has to be marked.
        let is_exposed = match symbol.visibility {
            Visibility::Public => true,
            Visibility::Private => false,
            Visibility::Protected | Visibility::Internal => !graph.rules().has_strict_lookup,
        };
        is_exposed && (self.has_unknown_base[owner] || is_controller(graph.name(owner)))
    }
}

/// Web frameworks find a class by this ending of its name, and call its public methods.
fn is_controller(type_name: &str) -> bool {
    type_name.ends_with("Controller")
}
