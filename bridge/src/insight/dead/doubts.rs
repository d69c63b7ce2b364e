//! Why a declaration may be in use although no code names it.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use symbridge_cache::syntax::{Kind, Symbol, TOP_LEVEL_NAME, Visibility};
use symbridge_cache::text::words::Word;

use super::is_data;
use super::outside::Outside;
use crate::error::Result;
use crate::insight::api::is_public;
use crate::insight::impact::links_to;
use crate::navigate::Query;
use crate::relations::implicit::{Implicit, Judge, has_word};
use crate::relations::test_cases::is_among_tests;
use crate::relations::{Form, Graph, How, NodeId, Unit};
use crate::wiring::{self, Link};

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
pub(crate) enum Doubt {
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
    judge: Judge<'a>,
    outside: Outside,
    wiring: Arc<Vec<Link>>,
    tests: FxHashSet<NodeId>,
    imported: FxHashSet<Word>,
    /// All that is declared or named in the files that list members by reflection.
    listed: FxHashSet<Word>,
    /// By node.
    is_spelt: Vec<bool>,
    is_reflected: Vec<bool>,
    /// The names in code that the graph has linked to no declaration of that name.
    loose_names: FxHashSet<Word>,
}

impl<'a> Doubts<'a> {
    /// Blocks.
    pub(super) fn read(query: &Query, graph: &'a Graph) -> Result<Self> {
        let targets = |how: How| {
            let groups: FxHashSet<u32> =
                graph.links.uses.iter().flatten().filter(|it| it.how == how).map(|it| it.group).collect();
            let mut is_target = vec![false; graph.nodes.len()];
            groups.iter().flat_map(|&it| &graph.links.groups[it as usize]).for_each(|&it| is_target[it] = true);
            is_target
        };
        let (is_linked, units) = (targets(How::Named), graph.files.iter().flat_map(|it| &it.facts.units));
        // Only C#'s scopes are modelled well enough for a name to be ruled out.
        let mentions = units
            .filter(|_| !graph.habits.is_strict)
            .flat_map(|it| &it.mentions)
            .filter(|(it, _)| it.form != Form::Module);
        let is_loose = |&name: &Word| graph.named(name).iter().any(|&it| !is_linked[it]);
        Ok(Self {
            graph,
            judge: Judge::new(graph),
            outside: Outside::read(query, graph),
            wiring: if graph.habits.is_csharp() { wiring::links(query)? } else { Arc::default() },
            tests: graph.tests.iter().flat_map(|it| it.bodies.iter().copied().chain(it.class)).collect(),
            imported: graph.files.iter().flat_map(|it| &it.facts.imported).copied().collect(),
            listed: listed(graph),
            is_spelt: targets(How::Spelt),
            is_reflected: targets(How::Reflected),
            loose_names: mentions.map(|(it, _)| it.name).filter(is_loose).collect(),
        })
    }

    /// By node.
    pub(super) fn of_all(&self) -> Vec<Option<Doubt>> {
        let graph = self.graph;
        let of_file = |file: &crate::relations::File| {
            let is_test = is_among_tests(&graph.projects, &file.facts.file.path);
            file.nodes.clone().map(|node| self.of(node, is_test)).collect::<Vec<_>>()
        };
        let mut all: Vec<Option<Doubt>> = graph.files.par_iter().flat_map_iter(of_file).collect();
        // What is found without its type being named keeps that type.
        for node in 0..all.len() {
            let is_found = self.is_entry(node)
                || self.judge.has_telling_attribute(node) && graph.kind(node).is_some_and(Kind::is_callable);
            if all[node].is_some()
                && (is_found || graph.unit(node).is_extension_method || graph.kind(node).is_some_and(Kind::is_type))
            {
                let why =
                    if self.is_entry(node) { Doubt::Runs } else { Doubt::Uncertain("what it declares may be in use") };
                graph.outwards(node).skip(1).for_each(|owner| all[owner] = all[owner].or(Some(why)));
            }
        }
        all
    }

    fn is_entry(&self, node: NodeId) -> bool {
        let graph = self.graph;
        self.tests.contains(&node)
            || graph.kind(node).is_some_and(Kind::is_callable) && matches!(graph.name(node), "Main" | "main")
    }

    fn of(&self, node: NodeId, is_test: bool) -> Option<Doubt> {
        let (graph, facts) = (self.graph, self.graph.facts(node));
        let Some((symbol, id)) = graph.symbol(node).zip(graph.unit(node).symbol) else { return Some(Doubt::Runs) };
        let implicit = self.judge.why(node);
        let is_override = has_word(symbol, "override") || !symbol.bases.is_empty() && !symbol.kind.has_members();
        let is_in_foreign_block = graph.nodes[node].owner.is_some_and(|it| graph.kind(it) == Some(Kind::Extension));
        let runs = match implicit {
            Some(Implicit::Nameless | Implicit::Protocol) => true,
            Some(Implicit::Foreign) => is_override || is_in_foreign_block,
            _ => false,
        };
        // Whether it is used is told of the member that it implements.
        let is_above = |other: NodeId| {
            let owners = graph.nodes[node].owner.zip(graph.nodes[other].owner);
            owners.is_some_and(|(own, others)| {
                !graph.hierarchy.ancestors(others).contains(&own) && graph.hierarchy.ancestors(own).contains(&others)
            })
        };
        let runs = runs || !symbol.kind.has_members() && graph.counterparts(node).any(is_above);
        let is_block = symbol.kind.is_container() || symbol.kind == Kind::Extension;
        let is_wired = || links_to(&self.wiring, graph, node).any(|it| it.keeps_alive);
        let is_of_trait = graph.nodes[node]
            .owner
            .and_then(|it| graph.symbol(it))
            .is_some_and(|it| it.kind == Kind::Extension && !it.bases.is_empty());
        if runs
            || is_of_trait
            || is_block
            || self.is_entry(node)
            || matches!(&*symbol.name, TOP_LEVEL_NAME | "_")
            || is_wired()
        {
            Some(Doubt::Runs)
        } else if facts.is_generated {
            Some(Doubt::Generated)
        } else if is_test {
            Some(Doubt::Test)
        } else if is_public(&facts.outline, id) {
            Some(Doubt::Public)
        } else if !facts.outline.damage.is_empty() {
            Some(Doubt::Unresolved("its file could not be fully parsed"))
        } else if graph.coverage.is_partial() && symbol.visibility != Visibility::Private {
            Some(Doubt::Unresolved("a file that could use it was not read"))
        } else {
            let why = self
                .by_name(node)
                .or_else(|| self.by_role(node, symbol, implicit))
                .or_else(|| self.by_language(node, symbol));
            why.or_else(|| self.by_dotnet(node, symbol).filter(|_| graph.habits.is_csharp())).map(Doubt::Uncertain)
        }
    }

    fn by_name(&self, node: NodeId) -> Option<&'static str> {
        let (graph, owner) = (self.graph, self.graph.nodes[node].owner);
        // What belongs to no type is found only from its own file.
        let is_listed = match owner {
            Some(owner) => {
                graph.hierarchy.descendants(owner).iter().any(|&it| self.listed.contains(&Word::of(graph.name(it))))
            }
            None => graph.habits.is_script && self.listed.contains(&Word::of(graph.name(node))),
        };
        let is_in = |names: &FxHashSet<Word>| self.graph.unit(node).names.iter().any(|it| names.contains(it));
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
        let is_marked = owner.is_some_and(|it| self.judge.has_telling_attribute(it));
        let is_exposed = symbol.visibility != Visibility::Private && owner.is_some();
        let is_computed = graph.unit(node).is_computed && !graph.habits.is_csharp();
        let has_foreign_base = graph.hierarchy.foreign_bases(graph.hierarchy.ancestors(node)).next().is_some();
        first(&[
            (!symbol.kind.is_type() && graph.counterparts(node).next().is_some(), "a related type declares it too"),
            (self.judge.has_telling_attribute(node), "a framework may find it by its attribute"),
            (implicit == Some(Implicit::Foreign), "a library's base type may call it"),
            (implicit == Some(Implicit::Dynamic), "its type looks members up by name"),
            (symbol.kind == Kind::EnumMember, "its value may be cast or stored"),
            (is_data(symbol.kind) && (is_exposed || is_marked), "a serializer or binding may use it"),
            (symbol.kind == Kind::Field && owner_kind == Some(Kind::Struct), "it is part of a struct's layout"),
            (implicit == Some(Implicit::Initializer) || is_computed, "it is set, and that may have effects"),
            (owner_kind == Some(Kind::Interface), "what implements its interface may need it"),
            (self.is_reflected[node], "a scan of the assembly may find it"),
            (has_foreign_base && self.judge.has_unknown_base[node], "a framework may find it by its base type"),
            (symbol.kind.is_callable() && is_marked && graph.habits.is_script, "its type's decorator may call it"),
        ])
    }

    fn by_language(&self, node: NodeId, symbol: &Symbol) -> Option<&'static str> {
        let (graph, name) = (self.graph, &*symbol.name);
        let file_has = |word: &str| {
            graph.facts(node).units.iter().flat_map(|it| &it.mentions).any(|(it, _)| it.name == Word::of(word))
        };
        match graph.habits.language {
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

    fn by_dotnet(&self, node: NodeId, symbol: &Symbol) -> Option<&'static str> {
        let (graph, owner, outline) = (self.graph, self.graph.nodes[node].owner, &self.graph.facts(node).outline);
        let holds = |list: &str, name: &str| list.split_whitespace().any(|it| it == name);
        let is_shared =
            graph.outwards(node).all(|it| graph.symbol(it).is_some_and(|it| it.visibility != Visibility::Private));
        let is_partial = symbol.is_partial || owner.and_then(|it| graph.symbol(it)).is_some_and(|it| it.is_partial);
        let parts = graph
            .hierarchy
            .ancestors(owner.unwrap_or(node))
            .iter()
            .filter(|&&it| graph.name(it) == graph.name(owner.unwrap_or(node)));
        let is_entity = owner
            .is_some_and(|it| links_to(&self.wiring, graph, it).any(|it| it.keeps_alive && it.text.contains("entity")));
        let mut bases = graph.hierarchy.foreign_bases(owner.map_or(&[][..], |it| graph.hierarchy.ancestors(it)));
        let outermost =
            graph.unit(node).symbol.and_then(|id| outline.ancestors(id).last()).map(|it| &outline.symbols[it]);
        let is_polyfill = outermost
            .is_some_and(|it| it.kind.is_namespace() && **it.qualifiers.first().unwrap_or(&it.name) == *"System");
        let name = &*symbol.name;
        first(&[
            (
                is_shared && graph.projects_of(node).iter().any(|it| self.outside.befriended.contains(it)),
                "InternalsVisibleTo shows it to another assembly",
            ),
            (is_entity && is_data(symbol.kind), "EF may map it"),
            (name.starts_with("ShouldSerialize") || name.ends_with("Specified"), "a serializer may call it"),
            (symbol.is_partial || is_partial && parts.count() < 2, "a generated part may use it"),
            (holds(PATTERNS, name), "the compiler may call it"),
            (is_polyfill && is_shared, "the compiler may need it"),
            (
                symbol.kind.is_callable() && bases.any(|it| holds(CALLING_BASES, it)),
                "its base type calls methods by name",
            ),
        ])
    }
}

fn listed(graph: &Graph) -> FxHashSet<Word> {
    let listers: FxHashSet<Word> = LISTERS.split_whitespace().map(Word::of).collect();
    let lists = |unit: &Unit| unit.mentions.iter().any(|(it, _)| listers.contains(&it.name));
    let units = graph.files.iter().filter(|file| file.facts.units.iter().any(lists)).flat_map(|file| &file.facts.units);
    units.flat_map(|unit| unit.mentions.iter().map(|(it, _)| it.name).chain(unit.names.iter().copied())).collect()
}

fn first(reasons: &[(bool, &'static str)]) -> Option<&'static str> {
    reasons.iter().find(|(applies, _)| *applies).map(|(_, why)| *why)
}
