//! Every declaration that a mention could mean.
//!
//! Thousands of places may mention a name that thousands of declarations have, so no place goes
//! through the declarations. They are sorted once by the conditions on which they are meant, and each
//! place looks up those whose conditions it meets.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::words::Word;

use crate::aliases::Aliases;
use crate::hierarchy::has_members;
use crate::mentions::{Mention, MentionKind};
use crate::scopes::{Conditions, Question, Receiver, Scopes};
use crate::sets::{NodesByKey, PartId, SMALL, SetId, Sets, Union};
use crate::{Graph, NodeId, TypeRelation};
use symbridge_cache::languages::rules::linking::BareNames;

pub(crate) struct Resolver<'a> {
    graph: &'a Graph,
    scopes: Scopes<'a>,
    aliases: &'a Aliases,
    /// By node, whether it is a type with a base that may bring members that the project does not declare.
    has_unknown_base: &'a [bool],
    groups: &'a mut Sets,
    /// For the names that many declarations have.
    candidates: FxHashMap<Question, Rc<Candidates>>,
    indexes: FxHashMap<(PartId, Key), NodesByKey>,
    /// By a part of `groups` and a part of the hierarchy, the members in the one of the types in the other.
    members: FxHashMap<(PartId, Key, PartId), Union>,
    /// By a part of `groups`, those of its nodes that are in one file or folder.
    locals: FxHashMap<(PartId, Key, usize), Union>,
}

type Candidates = Vec<(Conditions, Union)>;

/// What declarations are looked up by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    File,
    Folder,
    Owner,
    /// The owner, and if that is a block of extensions also the class around it, to which its members belong.
    Host,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(
        scopes: Scopes<'a>,
        aliases: &'a Aliases,
        has_unknown_base: &'a [bool],
        groups: &'a mut Sets,
    ) -> Self {
        Self {
            graph: scopes.graph,
            scopes,
            aliases,
            has_unknown_base,
            groups,
            candidates: FxHashMap::default(),
            indexes: FxHashMap::default(),
            members: FxHashMap::default(),
            locals: FxHashMap::default(),
        }
    }

    /// Whether any declaration may go by `name`.
    pub(crate) fn may_know(&self, name: Word) -> bool {
        self.graph.named.contains_key(&name) || self.aliases.has(name)
    }

    /// `None` if there are none. It depends on `user` only by its file, its type, and whether it is callable.
    pub(crate) fn meanings(&mut self, user: NodeId, mention: &Mention) -> Option<SetId> {
        let graph = self.graph;
        let question = self.question(user, mention);
        let mut all = Union::default();
        for (conditions, candidates) in self.candidates(&question).iter() {
            let mut left = candidates.clone();
            if conditions.same_file {
                left = self.keep_local(left, Key::File, graph.nodes[user].file);
            }
            if conditions.same_folder {
                left = self.keep_local(left, Key::Folder, graph.file_of(user).folder);
            }
            if conditions.inside_owner {
                let families: Vec<SetId> =
                    graph.self_and_owners(user).map(|it| graph.hierarchy.set(TypeRelation::Family, it)).collect();
                left = self.keep_members(left, Key::Host, &families);
            }
            if conditions.through_owner {
                left = self.keep_members(left, Key::Owner, self.family_before_dot(mention).as_slice());
            }
            all.add(&left);
        }
        if all.is_empty() { None } else { Some(self.groups.add(all)) }
    }

    fn question(&self, user: NodeId, mention: &Mention) -> Question {
        let facts = self.graph.facts(user);
        let kind = if mention.receiver().is_some() { MentionKind::Member } else { mention.kind };
        Question {
            mention: Mention { kind, ..*mention },
            receiver: self.receiver(user, mention),
            home: self.graph.file_of(user).home,
            is_imported: facts.sees_all || facts.imported.contains(&mention.name),
        }
    }

    fn receiver(&self, user: NodeId, mention: &Mention) -> Receiver {
        let graph = self.graph;
        let types_around = || graph.self_and_owners(user).filter(|&node| has_members(graph, node));
        match (mention.kind, graph.rules().bare_names) {
            (MentionKind::Own, _) if types_around().next().is_some() => Receiver::Own,
            (MentionKind::Bare | MentionKind::Assigned, BareNames::OwnMembers) => Receiver::Own,
            (MentionKind::Bare | MentionKind::Assigned, BareNames::Imported)
                if !graph.kind(user).is_some_and(Kind::is_callable) =>
            {
                Receiver::Own
            }
            (
                MentionKind::Bare | MentionKind::Assigned,
                BareNames::Imported | BareNames::OfFolder | BareNames::NoMembers,
            ) => Receiver::None,
            (MentionKind::Of(name) | MentionKind::OfStatic(name), _)
                if graph.rules().has_nominal_types && !self.aliases.has(name) =>
            {
                let is_library_type = graph.named(name).is_empty()
                    && matches!(mention.kind, MentionKind::OfStatic(_))
                    && !types_around().any(|it| self.has_unknown_base[it]);
                if is_library_type {
                    Receiver::None
                } else if self.family_before_dot(mention).is_some() {
                    Receiver::Named
                } else {
                    Receiver::Any
                }
            }
            _ => Receiver::Any,
        }
    }

    fn family_before_dot(&self, mention: &Mention) -> Option<SetId> {
        self.graph.hierarchy.family_named(mention.receiver()?)
    }

    fn candidates(&mut self, question: &Question) -> Rc<Candidates> {
        if let Some(known) = self.candidates.get(question) {
            return known.clone();
        }
        let own_name = question.mention.name;
        let mut lists: Vec<(Conditions, Vec<NodeId>)> = Vec::new();
        for name in self.aliases.meanings(own_name) {
            for &node in self.graph.named(name) {
                let Some(conditions) = self.scopes.conditions(question, name != own_name, node) else { continue };
                match lists.iter_mut().find(|(own, _)| *own == conditions) {
                    Some((_, nodes)) => nodes.push(node),
                    None => lists.push((conditions, vec![node])),
                }
            }
        }
        let shared = lists.into_iter().map(|(conditions, nodes)| (conditions, self.groups.share(nodes)));
        let candidates = Rc::new(Candidates::from_iter(shared));
        if self.aliases.has(own_name) || self.graph.named(own_name).len() > SMALL {
            self.candidates.insert(*question, candidates.clone());
        }
        candidates
    }

    /// Those of `candidates` that are in the file or folder `place`.
    fn keep_local(&mut self, candidates: Union, key: Key, place: usize) -> Union {
        let mut kept = Union::of(candidates.nodes);
        kept.nodes.retain(|&node| key.of(self.graph, node).any(|it| it == place));
        for part in candidates.parts {
            if !self.locals.contains_key(&(part, key, place)) {
                let found = self.look_up(part, key, &[place]);
                self.locals.insert((part, key, place), found);
            }
            kept.add(&self.locals[&(part, key, place)]);
        }
        kept
    }

    /// Those of `candidates` that are members of a type in any of `families`.
    fn keep_members(&mut self, candidates: Union, key: Key, families: &[SetId]) -> Union {
        let graph = self.graph;
        let types = &graph.hierarchy.sets;
        let is_related = |owner: NodeId| families.iter().any(|&family| types.contains(family, owner));
        let mut kept = Union::of(candidates.nodes);
        kept.nodes.retain(|&node| key.of(graph, node).any(is_related));
        for part in candidates.parts {
            for &owners in families.iter().flat_map(|&family| types.parts_of(family)) {
                if !self.members.contains_key(&(part, key, owners)) {
                    let found = self.look_up(part, key, types.part(owners));
                    self.members.insert((part, key, owners), found);
                }
                kept.add(&self.members[&(part, key, owners)]);
            }
        }
        kept
    }

    fn look_up(&mut self, part: PartId, key: Key, values: &[usize]) -> Union {
        let graph = self.graph;
        let index = self.indexes.entry((part, key)).or_insert_with(|| {
            let nodes = self.groups.part(part).iter();
            nodes.flat_map(|&node| key.of(graph, node).map(move |value| (value, node))).collect()
        });
        self.groups.share(index.under(values))
    }
}

impl Key {
    fn of(self, graph: &Graph, node: NodeId) -> impl Iterator<Item = usize> {
        let owner = graph.nodes[node].owner;
        let values = match self {
            Self::File => [Some(graph.nodes[node].file), None],
            Self::Folder => [Some(graph.file_of(node).folder), None],
            Self::Owner => [owner, None],
            Self::Host => {
                let block = owner.filter(|&it| graph.kind(it) == Some(Kind::Extension));
                [owner, block.and_then(|it| graph.nodes[it].owner)]
            }
        };
        values.into_iter().flatten()
    }
}
