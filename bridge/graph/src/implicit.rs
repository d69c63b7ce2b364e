//! What runs although no code names it.

use rustc_hash::FxHashSet;
use symbridge_base::error::Result;
use symbridge_cache::syntax::{Kind, Symbol, Visibility};
use symbridge_cache::text::words::find_whole;
use tokio_util::sync::CancellationToken;

use crate::{Graph, NodeId, TypeRelation};

/// Why a declaration may run whenever its type is in use, or its file is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Implicit {
    /// A constructor, an operator, an indexer.
    Nameless,
    Initializer,
    Protocol,
    Attribute,
    /// It overrides or implements something of a library.
    Foreign,
    /// Its type looks members up by name.
    Dynamic,
}

pub struct ImplicitUses<'a> {
    graph: &'a Graph,
    protocol: FxHashSet<&'static str>,
    quiet_attributes: FxHashSet<&'static str>,
    /// By node, and so are the next.
    pub has_unknown_base: Vec<bool>,
    is_dynamic: Vec<bool>,
    /// A type that its own derives from declares it, and not as an override.
    is_declared_above: Vec<bool>,
}

impl<'a> ImplicitUses<'a> {
    pub fn new(graph: &'a Graph, cancelled: &CancellationToken) -> Result<Self> {
        let set = |list: &[&'static str]| list.iter().copied().collect::<FxHashSet<_>>();
        let quiet_bases = set(graph.rules().inert_bases);
        let dispatchers = (0..graph.nodes.len()).filter(|&node| graph.node_facts(node).dispatches_by_name);
        let dispatching_types: FxHashSet<NodeId> = dispatchers.filter_map(|node| graph.nodes[node].owner).collect();
        let is_original = |node| graph.symbol(node).is_some_and(|it| !has_word(it, "override"));
        Ok(Self {
            graph,
            protocol: graph.rules().implicit_members.iter().flat_map(|it| it.names).copied().collect(),
            quiet_attributes: set(graph.rules().inert_attributes),
            has_unknown_base: graph.with_foreign_base(TypeRelation::Family, |base| !quiet_bases.contains(base)),
            is_dynamic: graph.with_relative(TypeRelation::Family, |node| dispatching_types.contains(&node)),
            is_declared_above: graph.with_counterpart(TypeRelation::Ancestors, is_original, cancelled)?,
        })
    }

    pub fn reason(&self, node: NodeId) -> Option<Implicit> {
        let (graph, unit) = (self.graph, self.graph.node_facts(node));
        let (symbol, owner) = (graph.symbol(node)?, graph.nodes[node].owner);
        let is_special = symbol.name.starts_with("__") && graph.rules().is_script && symbol.kind.is_callable();
        let is_default_export = symbol.signature.starts_with("export default");
        if unit.names.is_empty() {
            Some(Implicit::Nameless)
        } else if self.protocol.contains(&*symbol.name) && !symbol.kind.is_type() || is_special || is_default_export {
            Some(Implicit::Protocol).filter(|_| !unit.is_extension_method || is_implicit_as_extension(graph, symbol))
        } else if unit.is_autouse
            || self.has_framework_attribute(node) && (graph.rules().is_script || !symbol.kind.is_type())
        {
            Some(Implicit::Attribute)
        } else if self.is_initialized(node, symbol) {
            Some(Implicit::Initializer)
        } else if owner.is_some_and(|owner| self.is_dynamic[owner]) {
            Some(Implicit::Dynamic)
        } else {
            owner.filter(|&owner| self.is_for_library(node, symbol, owner)).map(|_| Implicit::Foreign)
        }
    }

    pub fn has_framework_attribute(&self, node: NodeId) -> bool {
        self.graph.node_facts(node).attributes.iter().any(|it| !self.quiet_attributes.contains(&**it))
    }

    fn is_initialized(&self, node: NodeId, symbol: &Symbol) -> bool {
        let (graph, owner) = (self.graph, self.graph.nodes[node].owner);
        let is_data = !symbol.kind.is_callable() && !symbol.kind.has_members();
        let is_of_record = || owner.and_then(|it| graph.symbol(it)).is_some_and(|it| has_word(it, "record"));
        match graph.language.name {
            // What a record prints and compares.
            "csharp" => {
                graph.node_facts(node).is_computed && symbol.kind != Kind::Constant || is_data && is_of_record()
            }
            // Decorators and metaclasses read a class's fields and inner classes.
            "python" => owner.is_some() && !symbol.kind.is_callable() && symbol.kind != Kind::Property,
            // A struct's fields name the types that it is made of.
            "rust" | "cpp" | "go" => {
                is_data && owner.is_some() || graph.language.name != "rust" && graph.node_facts(node).is_computed
            }
            _ => graph.node_facts(node).is_computed && (owner.is_some() || !graph.rules().is_script),
        }
    }

    fn is_for_library(&self, node: NodeId, symbol: &Symbol, owner: NodeId) -> bool {
        let graph = self.graph;
        let is_override = has_word(symbol, "override") || !symbol.bases.is_empty() && !symbol.kind.is_type();
        let is_exposed = symbol.visibility == Visibility::Public
            || !graph.rules().has_strict_lookup && symbol.visibility != Visibility::Private;
        if symbol.kind.has_members() {
            false
        } else if graph.rules().has_structural_interfaces {
            symbol.visibility == Visibility::Public
        } else if graph.kind(owner) == Some(Kind::Extension) {
            graph.hierarchy.foreign_bases(owner).next().is_some()
        } else {
            let is_controller = graph.name(owner).ends_with("Controller");
            is_override && !self.is_declared_above[node]
                || is_exposed && (self.has_unknown_base[owner] || is_controller)
        }
    }

    /// Whether a library that scans for types could have a use for this one.
    pub(crate) fn is_discoverable(&self, node: NodeId) -> bool {
        match self.graph.symbol(node) {
            Some(symbol) => {
                let is_marked = !symbol.bases.is_empty() || self.has_framework_attribute(node);
                symbol.kind == Kind::Class && (is_marked || symbol.name.ends_with("Controller"))
            }
            None => !self.graph.facts(node).file.grammar.can_parse(),
        }
    }
}

fn is_implicit_as_extension(graph: &Graph, symbol: &Symbol) -> bool {
    use symbridge_cache::languages::rules::linking::ImplicitCaller;
    graph.rules().implicit_member(&symbol.name).is_some_and(|it| {
        it.may_be_extensions && !matches!(it.caller, ImplicitCaller::Query | ImplicitCaller::CollectionInitializer)
    })
}

/// Whether `word` is in the declaration's header.
pub fn has_word(symbol: &Symbol, word: &str) -> bool {
    find_whole(&symbol.signature, word, &[]).next().is_some()
}
