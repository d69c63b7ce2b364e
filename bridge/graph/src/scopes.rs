//! The rules for which declarations a name can mean, and from where.

use rustc_hash::FxHashSet;
use symbridge_cache::syntax::{Kind, Visibility};
use symbridge_cache::text::words::Word;

use crate::mentions::{Mention, MentionKind};
use crate::{Graph, NodeId};
use symbridge_cache::languages::rules::linking::BareNames;

/// A mention, with what thousands of places have in common about it. It leaves out the file, the
/// type around it and the name before its dot, so that the rules need not be applied for each place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Question {
    pub(crate) mention: Mention,
    pub(crate) receiver: Receiver,
    pub(crate) home: usize,
    /// Its file imports the name, or has no need to.
    pub(crate) is_imported: bool,
}

/// Whose members a mention can mean.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Receiver {
    Any,
    /// Those of the types around it.
    Own,
    /// Those of the types that have the name before its dot.
    Named,
    None,
}

/// What has to hold besides, for a mention to mean a declaration.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Conditions {
    pub(crate) same_file: bool,
    pub(crate) same_folder: bool,
    /// The mention is in a type that is related to the declaration's.
    pub(crate) inside_owner: bool,
    /// The name before its dot is that of a type that is related to the declaration's.
    pub(crate) through_owner: bool,
}

pub(crate) struct Scopes<'a> {
    pub(crate) graph: &'a Graph,
    /// The types whose members some import makes usable without a receiver.
    pub(crate) opened: &'a FxHashSet<Word>,
    /// By node, one member for each set of projects through whose types it can be called.
    pub(crate) entrances: Vec<Vec<NodeId>>,
}

impl Scopes<'_> {
    /// `None` if the mention cannot mean `node` anywhere. `is_alias` says that the two have different names.
    pub(crate) fn conditions(&self, question: &Question, is_alias: bool, node: NodeId) -> Option<Conditions> {
        let graph = self.graph;
        let mention = &question.mention;
        let mut conditions = Conditions::default();
        let Some(symbol) = graph.symbol(node) else {
            let means_file =
                !graph.rules().is_script || matches!(mention.kind, MentionKind::Module | MentionKind::Text);
            return means_file.then_some(conditions);
        };
        match mention.kind {
            MentionKind::Module => return None,
            MentionKind::Text => return Some(conditions),
            _ => {}
        }
        let is_in_sight = |&node: &NodeId| graph.homes.sees[question.home][graph.file_of(node).home];
        if !is_in_sight(&node) && !self.entrances[node].iter().any(is_in_sight) {
            return None;
        }
        conditions.same_file = symbol.name.starts_with('#');
        let owner = graph.nodes[node].owner.filter(|&it| graph.kind(it) != Some(Kind::Module));
        if graph.rules().has_strict_lookup {
            let (least_taken, most_taken) = graph.node_facts(node).arity;
            let fits_call = |(least, most)| least <= most_taken && least_taken <= most;
            if symbol.kind.is_callable() && !mention.arguments.is_none_or(fits_call) {
                return None;
            }
            if symbol.kind.is_type() && !is_alias && mention.is_generic == symbol.type_parameters.is_empty() {
                return None;
            }
            let is_hidden = symbol.visibility == Visibility::Private && symbol.bases.is_empty();
            conditions.inside_owner = is_hidden && owner.is_some();
        }
        match owner {
            Some(owner) if !symbol.kind.has_members() || graph.rules().is_script => {
                self.as_member(question, node, owner, conditions)
            }
            _ => self.as_free(question, node, conditions),
        }
    }

    fn as_member(
        &self,
        question: &Question,
        node: NodeId,
        owner: NodeId,
        conditions: Conditions,
    ) -> Option<Conditions> {
        let graph = self.graph;
        let is_data = !graph.kind(node).is_some_and(Kind::is_callable) || graph.language.name == "typescript";
        let is_opened = || self.opened.contains(&Word::of(graph.name(owner)));
        let is_detached = graph.node_facts(node).is_extension_method || graph.nodes[node].required_type.is_none();
        match (question.mention.kind, question.receiver) {
            (_, Receiver::Any) => Some(conditions),
            (MentionKind::Assigned, _) if is_data => Some(conditions),
            (MentionKind::Bare | MentionKind::Assigned, _) if is_opened() => Some(conditions),
            (_, Receiver::Own) => Some(Conditions { inside_owner: true, ..conditions }),
            (_, Receiver::Named) if is_detached && graph.kind(owner) == Some(Kind::Extension) => Some(conditions),
            (_, Receiver::Named) => Some(Conditions { through_owner: true, ..conditions }),
            (_, Receiver::None) => None,
        }
    }

    /// For a type, or what belongs to none.
    fn as_free(&self, question: &Question, node: NodeId, conditions: Conditions) -> Option<Conditions> {
        let graph = self.graph;
        match (question.mention.kind, graph.rules().bare_names) {
            (MentionKind::Own, BareNames::Imported) => None,
            _ if question.is_imported => Some(conditions),
            (MentionKind::Assigned, _) if graph.language.name == "typescript" => Some(conditions),
            (MentionKind::Bare | MentionKind::Assigned, BareNames::Imported)
                if !graph.node_facts(node).has_attribute(&["fixture"]) =>
            {
                Some(Conditions { same_file: true, ..conditions })
            }
            (MentionKind::Bare | MentionKind::Assigned, BareNames::OfFolder) => {
                Some(Conditions { same_folder: true, ..conditions })
            }
            _ => Some(conditions),
        }
    }
}
