//! Why a declaration may be in use although no code names it.

use std::cell::OnceCell;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::syntax::{Kind, Symbol, TOP_LEVEL_NAME, Visibility};
use symbridge_cache::text::words::Word;
use symbridge_dotnet::wiring;
use symbridge_dotnet::wiring::Link;
use symbridge_graph::implicit::{Implicit, ImplicitUses, has_word};
use symbridge_graph::{File, Graph, MentionKind, NodeId, TypeRelation, UseKind};
use symbridge_workspace::Query;
use tokio_util::sync::CancellationToken;

use super::is_data;
use super::outside::Outside;
use crate::diff::api::Surface;
use crate::impact::linked_name;

/// C# calls these for a query, a collection, a deconstruction or an `await`.
const PATTERNS: &str = "Select SelectMany Where Join GroupJoin GroupBy OrderBy OrderByDescending ThenBy ThenByDescending \
    Cast Add Deconstruct GetEnumerator GetAsyncEnumerator GetAwaiter GetPinnableReference";
/// Types of frameworks that call private methods by name.
const CALLING_BASES: &str = "MonoBehaviour ScriptableObject Editor EditorWindow NetworkBehaviour Page UserControl \
    MasterPage HttpApplication Screen Conductor";

/// With these, code goes through members that it does not name.
const LISTERS: &str = "GetMethods GetMethod GetMembers GetMember GetFields GetField GetProperties GetProperty GetEvents \
    GetNestedTypes GetRuntimeMethods GetRuntimeFields GetRuntimeProperties DeclaredMethods DeclaredMembers \
    DeclaredFields DeclaredProperties DeclaredNestedTypes InvokeMember getDeclaredMethods getDeclaredMethod \
    getDeclaredFields getDeclaredField getmembers globals eval MethodByName get_class_methods instance_methods";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeepReason {
    /// It is known to run with its type or file, so it is not worth listing.
    Runs,
    Generated,
    Test,
    Public,
    /// The index cannot tell.
    Unresolved(&'static str),
    Uncertain(&'static str),
}

pub(super) struct Doubts<'a> {
    graph: &'a Graph,
    judge: ImplicitUses<'a>,
    outside: Outside,
    tests: FxHashSet<NodeId>,
    imported: FxHashSet<Word>,
    /// All that is declared or named in the files that list members by reflection.
    listed: FxHashSet<Word>,
    /// By node, and so are the next.
    is_spelt: Vec<bool>,
    is_reflected: Vec<bool>,
    /// A framework creates or calls it, or reads its members.
    is_wired: Vec<bool>,
    is_entity: Vec<bool>,
    has_counterpart: Vec<bool>,
    /// It implements or overrides a member of a base.
    has_counterpart_above: Vec<bool>,
    /// It, or a type that derives from it, is in `listed`.
    has_listed_descendant: Vec<bool>,
    has_foreign_base: Vec<bool>,
    has_calling_base: Vec<bool>,
    /// The names in code that the graph has linked to no declaration of that name.
    loose_names: FxHashSet<Word>,
}

/// What is worked out once for all the declarations of a file.
struct InFile {
    is_test: bool,
    surface: Surface,
    mentioned: OnceCell<FxHashSet<Word>>,
    /// Its partial types of which the project has no other part.
    lone_parts: FxHashSet<NodeId>,
}

impl InFile {
    fn of(graph: &Graph, file: &File) -> Self {
        let is_lone_part = |&node: &NodeId| {
            let namesakes = graph.named(Word::of(graph.name(node))).iter().copied();
            let mut others = namesakes.filter(|&it| it != node && graph.name(it) == graph.name(node));
            graph.symbol(node).is_some_and(|it| it.is_partial && it.kind.has_members())
                && !others.any(|it| graph.hierarchy.has(TypeRelation::Ancestors, node, it))
        };
        Self {
            is_test: graph.projects.is_test_code(&file.facts.file.path),
            surface: Surface::of(&file.facts.outline),
            mentioned: OnceCell::new(),
            lone_parts: file.nodes.clone().filter(is_lone_part).collect(),
        }
    }
}

impl<'a> Doubts<'a> {
    /// Blocks.
    pub(super) fn read(query: &Query, graph: &'a Graph) -> Result<Self> {
        let cancelled = &query.cancelled;
        let wiring = if graph.language.name == "csharp" { Some(wiring::whole(query)?) } else { None };
        let links = || wiring.iter().flat_map(|it| it.links_keeping_alive());
        let listed = listed(graph);
        Ok(Self {
            graph,
            judge: ImplicitUses::new(graph, cancelled)?,
            outside: Outside::read(query, graph)?,
            tests: graph.tests.iter().filter_map(|it| it.class).chain(graph.test_bodies()).collect(),
            imported: graph.files.iter().flat_map(|it| &it.facts.imported).copied().collect(),
            is_spelt: graph.links.used(UseKind::InString),
            is_reflected: graph.links.used(UseKind::Reflected),
            is_wired: linked(graph, links()),
            is_entity: linked(graph, links().filter(|it| it.text.contains("entity"))),
            has_counterpart: graph.with_counterpart(TypeRelation::Family, |_| true, cancelled)?,
            has_counterpart_above: graph.with_counterpart(TypeRelation::ProperAncestors, |_| true, cancelled)?,
            has_listed_descendant: graph
                .with_relative(TypeRelation::Descendants, |it| listed.contains(&Word::of(graph.name(it)))),
            has_foreign_base: graph.with_foreign_base(TypeRelation::Ancestors, |_| true),
            has_calling_base: graph.with_foreign_base(TypeRelation::Ancestors, |base| holds(CALLING_BASES, base)),
            loose_names: loose_names(graph),
            listed,
        })
    }

    /// By node.
    pub(super) fn of_all(&self, cancelled: &CancellationToken) -> Result<Vec<Option<KeepReason>>> {
        let graph = self.graph;
        let of_file = |file: &File| {
            let in_file = InFile::of(graph, file);
            file.nodes.clone().map(|node| cancelled.check().map(|()| self.of(node, &in_file))).collect()
        };
        let mut all = graph.files.par_iter().map(of_file).collect::<Result<Vec<Vec<Option<KeepReason>>>>>()?.concat();
        // What is found without its type being named keeps that type.
        for node in 0..all.len() {
            let is_found = self.is_entry(node)
                || self.judge.has_framework_attribute(node) && graph.kind(node).is_some_and(Kind::is_callable);
            if all[node].is_some()
                && (is_found
                    || graph.node_facts(node).is_extension_method
                    || graph.kind(node).is_some_and(Kind::is_type))
            {
                let why = if self.is_entry(node) {
                    KeepReason::Runs
                } else {
                    KeepReason::Uncertain("what it declares may be in use")
                };
                graph.self_and_owners(node).skip(1).for_each(|owner| all[owner] = all[owner].or(Some(why)));
            }
        }
        Ok(all)
    }

    fn is_entry(&self, node: NodeId) -> bool {
        let graph = self.graph;
        self.tests.contains(&node)
            || graph.kind(node).is_some_and(Kind::is_callable) && matches!(graph.name(node), "Main" | "main")
    }

    fn of(&self, node: NodeId, in_file: &InFile) -> Option<KeepReason> {
        let (graph, facts) = (self.graph, self.graph.facts(node));
        let Some((symbol, id)) = graph.symbol(node).zip(graph.node_facts(node).symbol) else {
            return Some(KeepReason::Runs);
        };
        let implicit = self.judge.reason(node);
        let is_override = has_word(symbol, "override") || !symbol.bases.is_empty() && !symbol.kind.has_members();
        let is_in_foreign_block = graph.nodes[node].owner.is_some_and(|it| graph.kind(it) == Some(Kind::Extension));
        let runs = match implicit {
            Some(Implicit::Nameless | Implicit::Protocol) => true,
            Some(Implicit::Foreign) => is_override || is_in_foreign_block,
            _ => false,
        };
        // Whether it is used is told of the member that it implements.
        let runs = runs || !symbol.kind.has_members() && self.has_counterpart_above[node];
        let is_block = symbol.kind.is_container() || symbol.kind == Kind::Extension;
        let is_of_trait = graph.nodes[node]
            .owner
            .and_then(|it| graph.symbol(it))
            .is_some_and(|it| it.kind == Kind::Extension && !it.bases.is_empty());
        if runs
            || is_of_trait
            || is_block
            || self.is_entry(node)
            || matches!(&*symbol.name, TOP_LEVEL_NAME | "_")
            || self.is_wired[node]
        {
            Some(KeepReason::Runs)
        } else if facts.is_generated {
            Some(KeepReason::Generated)
        } else if in_file.is_test {
            Some(KeepReason::Test)
        } else if in_file.surface.has(id) {
            Some(KeepReason::Public)
        } else if !facts.outline.damage.is_empty() {
            Some(KeepReason::Unresolved("its file could not be fully parsed"))
        } else if graph.coverage.is_partial() && symbol.visibility != Visibility::Private {
            Some(KeepReason::Unresolved("a file that could use it was not read"))
        } else {
            let why = self
                .by_name(node)
                .or_else(|| self.by_role(node, symbol, implicit))
                .or_else(|| self.by_language(node, symbol, in_file));
            if why.is_none() && graph.language.name == "csharp" {
                return self.by_dotnet(node, symbol, in_file).map(KeepReason::Uncertain);
            }
            why.map(KeepReason::Uncertain)
        }
    }

    fn by_name(&self, node: NodeId) -> Option<&'static str> {
        let (graph, owner) = (self.graph, self.graph.nodes[node].owner);
        // What belongs to no type is found only from its own file.
        let is_listed = match owner {
            Some(owner) => self.has_listed_descendant[owner],
            None => graph.rules().is_script && self.listed.contains(&Word::of(graph.name(node))),
        };
        let is_in = |names: &FxHashSet<Word>| self.graph.node_facts(node).names.iter().any(|it| names.contains(it));
        first(&[
            (is_in(&self.outside.names), "markup or settings hold its name"),
            (self.is_spelt[node], "a string holds its name"),
            (is_listed, "reflection may go through its type's members"),
            (is_in(&self.imported), "an import holds its name"),
            (is_in(&self.loose_names), "other code holds its name"),
        ])
    }

    fn by_role(&self, node: NodeId, symbol: &Symbol, implicit: Option<Implicit>) -> Option<&'static str> {
        let (graph, owner) = (self.graph, self.graph.nodes[node].owner);
        let owner_kind = owner.and_then(|it| graph.kind(it));
        let is_marked = owner.is_some_and(|it| self.judge.has_framework_attribute(it));
        let is_exposed = symbol.visibility != Visibility::Private && owner.is_some();
        let is_computed = graph.node_facts(node).is_computed && graph.language.name != "csharp";
        first(&[
            (!symbol.kind.is_type() && self.has_counterpart[node], "a related type declares it too"),
            (self.judge.has_framework_attribute(node), "a framework may find it by its attribute"),
            (implicit == Some(Implicit::Foreign), "a library's base type may call it"),
            (implicit == Some(Implicit::Dynamic), "its type looks members up by name"),
            (symbol.kind == Kind::EnumMember, "its value may be cast or stored"),
            (is_data(symbol.kind) && (is_exposed || is_marked), "a serializer or binding may use it"),
            (symbol.kind == Kind::Field && owner_kind == Some(Kind::Struct), "it is part of a struct's layout"),
            (implicit == Some(Implicit::Initializer) || is_computed, "it is set, and that may have effects"),
            (owner_kind == Some(Kind::Interface), "what implements its interface may need it"),
            (self.is_reflected[node], "a scan of the assembly may find it"),
            (
                self.has_foreign_base[node] && self.judge.has_unknown_base[node],
                "a framework may find it by its base type",
            ),
            (symbol.kind.is_callable() && is_marked && graph.rules().is_script, "its type's decorator may call it"),
        ])
    }

    fn by_language(&self, node: NodeId, symbol: &Symbol, in_file: &InFile) -> Option<&'static str> {
        let (graph, name) = (self.graph, &*symbol.name);
        let file_has = |word: &str| {
            in_file.mentioned.get_or_init(|| graph.facts(node).mentioned().collect()).contains(&Word::of(word))
        };
        match graph.language.name {
            "cpp" => Some("a macro, a template or the linker may use it unnamed"),
            "go" => first(&[
                (symbol.kind == Kind::Constant && file_has("iota"), "its place may give other constants their values"),
                (graph.named(Word::of(name)).len() > 1, "it may be embedded, or fulfil an interface"),
            ]),
            "typescript" => {
                first(&[(symbol.kind.is_type() && file_has("declare"), "it may add to a type from elsewhere")])
            }
            "php" => {
                first(&[(symbol.kind.is_callable() && file_has(&name.to_lowercase()), "it is named in another case")])
            }
            "python" | "ruby" => first(&[
                (!symbol.bases.is_empty(), "its base class may register it"),
                (name.starts_with('_') && name.ends_with('_'), "a library may call it by its name"),
                (symbol.statement.is_some(), "one statement declares it with others"),
            ]),
            _ => None,
        }
    }

    fn by_dotnet(&self, node: NodeId, symbol: &Symbol, in_file: &InFile) -> Option<&'static str> {
        let (graph, owner, outline) = (self.graph, self.graph.nodes[node].owner, &self.graph.facts(node).outline);
        let is_shared = graph
            .self_and_owners(node)
            .all(|it| graph.symbol(it).is_some_and(|it| it.visibility != Visibility::Private));
        let is_in_lone_part = owner.is_some_and(|it| in_file.lone_parts.contains(&it));
        let outermost =
            graph.node_facts(node).symbol.and_then(|id| outline.ancestors(id).last()).map(|it| &outline.symbols[it]);
        let is_polyfill = outermost
            .is_some_and(|it| it.kind.is_namespace() && **it.qualifiers.first().unwrap_or(&it.name) == *"System");
        let name = &*symbol.name;
        first(&[
            (
                is_shared && graph.projects_of(node).iter().any(|it| self.outside.befriended.contains(it)),
                "InternalsVisibleTo shows it to another assembly",
            ),
            (owner.is_some_and(|it| self.is_entity[it]) && is_data(symbol.kind), "EF may map it"),
            (name.starts_with("ShouldSerialize") || name.ends_with("Specified"), "a serializer may call it"),
            (symbol.is_partial || is_in_lone_part, "a generated part may use it"),
            (holds(PATTERNS, name), "the compiler may call it"),
            (is_polyfill && is_shared, "the compiler may need it"),
            (
                symbol.kind.is_callable() && owner.is_some_and(|it| self.has_calling_base[it]),
                "its base type calls methods by name",
            ),
        ])
    }
}

fn listed(graph: &Graph) -> FxHashSet<Word> {
    let listers: FxHashSet<Word> = LISTERS.split_whitespace().map(Word::of).collect();
    let files = graph.files.iter().filter(|file| file.facts.mentioned().any(|name| listers.contains(&name)));
    files.flat_map(|file| file.facts.words()).collect()
}

fn loose_names(graph: &Graph) -> FxHashSet<Word> {
    // Only C#'s scopes are modelled well enough for a name to be ruled out.
    if graph.rules().has_strict_lookup {
        return FxHashSet::default();
    }
    let is_linked = graph.links.used(UseKind::Named);
    let mentions = graph.files.iter().flat_map(|it| &it.facts.nodes).flat_map(|it| &it.mentions);
    let mut names: FxHashSet<Word> =
        mentions.filter(|(it, _)| it.kind != MentionKind::Module).map(|(it, _)| it.name).collect();
    names.retain(|&name| graph.named(name).iter().any(|&it| !is_linked[it]));
    names
}

/// By node, whether one of `links` is to it.
fn linked<'l>(graph: &Graph, links: impl Iterator<Item = &'l Link>) -> Vec<bool> {
    let targets: FxHashSet<_> = links.map(Link::target).collect();
    (0..graph.nodes.len()).map(|node| targets.contains(&linked_name(graph, node))).collect()
}

fn holds(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|it| it == name)
}

fn first(reasons: &[(bool, &'static str)]) -> Option<&'static str> {
    reasons.iter().find(|(applies, _)| *applies).map(|(_, why)| *why)
}
