//! Every declaration that a mention could mean.

use rustc_hash::FxHashSet;
use symbridge_cache::syntax::{Kind, Visibility};
use symbridge_cache::text::words::Word;

use super::build::Aliases;
use super::habits::BareNames;
use super::hierarchy::has_members;
use super::mentions::{Form, Mention};
use super::{Graph, NodeId};

pub(super) struct Resolver<'a> {
    pub(super) graph: &'a Graph,
    pub(super) aliases: &'a Aliases,
    /// The types whose members some import makes usable without a receiver.
    pub(super) opened: &'a FxHashSet<Word>,
    /// By node, one member for each other set of projects through whose types it can be called.
    pub(super) entrances: &'a [Vec<NodeId>],
    /// By node, whether it is a type with a base that may bring members that the project does not declare.
    pub(super) has_unknown_base: &'a [bool],
}

/// Whose members a mention can mean.
#[derive(PartialEq)]
enum Receiver {
    Any,
    /// Those of the types around it.
    Own,
    Types(Vec<NodeId>),
    None,
}

impl Resolver<'_> {
    /// In order. It depends on `user` only by its file, its type, and whether it is callable.
    pub(super) fn meanings(&self, user: NodeId, mention: &Mention) -> Vec<NodeId> {
        let mut found = Vec::new();
        for name in self.aliases.meanings(mention.name) {
            let (candidates, is_alias) = (self.graph.named(name), name != mention.name);
            if !candidates.is_empty() {
                let receiver = self.receiver(user, mention);
                found
                    .extend(candidates.iter().filter(|&&node| self.can_mean(user, mention, &receiver, is_alias, node)));
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn receiver(&self, user: NodeId, mention: &Mention) -> Receiver {
        let graph = self.graph;
        let types_around = || graph.outwards(user).filter(|&node| has_members(graph, node));
        match (mention.form, graph.habits.bare_names) {
            (Form::Own, _) if types_around().next().is_some() => Receiver::Own,
            (Form::Bare | Form::Assigned, BareNames::OwnMembers) => Receiver::Own,
            (Form::Bare | Form::Assigned, BareNames::Imported) if !graph.kind(user).is_some_and(Kind::is_callable) => {
                Receiver::Own
            }
            (Form::Bare | Form::Assigned, BareNames::Imported | BareNames::OfFolder | BareNames::NoMembers) => {
                Receiver::None
            }
            (Form::Of(name) | Form::OfStatic(name), _) if graph.habits.is_nominal => {
                let named = graph.named(name);
                let is_plain_type = |&node: &NodeId| has_members(graph, node) && graph.kind(node) != Some(Kind::Type);
                let is_library_type =
                    || matches!(mention.form, Form::OfStatic(_)) && !types_around().any(|it| self.has_unknown_base[it]);
                match named {
                    _ if self.aliases.meanings(name).count() > 1 => Receiver::Any,
                    [] if is_library_type() => Receiver::None,
                    [_, ..] if named.iter().all(is_plain_type) => Receiver::Types(named.to_vec()),
                    _ => Receiver::Any,
                }
            }
            _ => Receiver::Any,
        }
    }

    fn can_mean(&self, user: NodeId, mention: &Mention, receiver: &Receiver, is_alias: bool, node: NodeId) -> bool {
        let (graph, unit) = (self.graph, self.graph.unit(node));
        let Some(symbol) = graph.symbol(node) else {
            return !graph.habits.is_script || matches!(mention.form, Form::Module | Form::Text);
        };
        match mention.form {
            Form::Module => return false,
            Form::Text => return true,
            _ => {}
        }
        if !(graph.sees(user, node) || self.entrances[node].iter().any(|&it| graph.sees(user, it))) {
            return false;
        }
        if symbol.name.starts_with('#') && graph.nodes[user].file != graph.nodes[node].file {
            return false;
        }
        let owner = graph.nodes[node].owner.filter(|&it| graph.kind(it) != Some(Kind::Module));
        if graph.habits.is_strict {
            let is_hidden = symbol.visibility == Visibility::Private && symbol.bases.is_empty();
            if is_hidden && owner.is_some_and(|owner| !self.is_inside(user, owner)) {
                return false;
            }
            let fits_call = |(least, most)| least <= unit.arity.1 && unit.arity.0 <= most;
            if symbol.kind.is_callable() && !mention.arguments.is_none_or(fits_call) {
                return false;
            }
            if symbol.kind.is_type() && !is_alias && mention.is_generic == symbol.type_parameters.is_empty() {
                return false;
            }
        }
        match owner {
            Some(owner) if !symbol.kind.has_members() || graph.habits.is_script => {
                let is_data = !symbol.kind.is_callable() || graph.habits.language == "typescript";
                let is_opened = || self.opened.contains(&Word::of(graph.name(owner)));
                let is_detached = unit.is_extension_method || graph.nodes[node].gate.is_none();
                match (mention.form, receiver) {
                    (_, Receiver::Any) => true,
                    (Form::Assigned, _) if is_data => true,
                    (Form::Bare | Form::Assigned, _) if is_opened() => true,
                    (_, Receiver::Own) => self.is_inside(user, owner),
                    (_, Receiver::Types(types)) => {
                        types.iter().any(|&it| graph.hierarchy.are_related(it, owner))
                            || is_detached && graph.kind(owner) == Some(Kind::Extension)
                    }
                    (_, Receiver::None) => false,
                }
            }
            _ => self.is_in_reach(user, mention, node),
        }
    }

    /// For a type, or what belongs to none.
    fn is_in_reach(&self, user: NodeId, mention: &Mention, node: NodeId) -> bool {
        let graph = self.graph;
        let is_imported = || graph.facts(user).sees_all || graph.facts(user).imported.contains(&mention.name);
        match (mention.form, graph.habits.bare_names) {
            (Form::Own, BareNames::Imported) => false,
            (Form::Bare | Form::Assigned, _) if graph.nodes[user].file == graph.nodes[node].file => true,
            (Form::Assigned, _) if graph.habits.language == "typescript" => true,
            (Form::Bare | Form::Assigned, BareNames::Imported) => {
                is_imported() || graph.unit(node).has_attribute(&["fixture"])
            }
            (Form::Bare | Form::Assigned, BareNames::OfFolder) => {
                is_imported() || graph.path(user).parent() == graph.path(node).parent()
            }
            _ => true,
        }
    }

    fn is_inside(&self, user: NodeId, owner: NodeId) -> bool {
        let graph = self.graph;
        // What a block of extensions declares belongs to the class around it.
        let owners = graph.outwards(owner).take(if graph.kind(owner) == Some(Kind::Extension) { 2 } else { 1 });
        owners.into_iter().any(|owner| graph.outwards(user).any(|it| graph.hierarchy.are_related(it, owner)))
    }
}
