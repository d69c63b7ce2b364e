//! Decides for each declaration whether it has a reason to stay even if no code names it.
//!
//! `Main`, a test, public API and a property that a serializer may read all have one. A *node* is a declaration, or a
//! file's code outside all declarations, and its *owner* is the type that it is a member of.

use std::cell::OnceCell;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::languages::rules::review::UnusedSymbol;
use symbridge_cache::syntax::{Kind, Modifiers, Symbol, TOP_LEVEL_NAME, Visibility};
use symbridge_cache::text::words::Word;
use symbridge_graph::implicit::{Implicit, ImplicitUses};
use symbridge_graph::{File, Graph, NodeId, TypeRelation, UseKind};
use symbridge_workspace::Query;

use super::dotnet::DotnetUses;
use super::names::StrayNames;
use super::reason::{KeepReason, PossibleUse, Unresolved};
use crate::public_api::PublicApi;

/// By node, its reason to stay. This blocks.
pub(super) fn reasons(query: &Query, graph: &Graph) -> Result<Vec<Option<KeepReason>>> {
    let evidence = Evidence::gather(query, graph)?;
    let of_file = |file: &File| -> Result<Vec<Option<KeepReason>>> {
        let in_file = FileEvidence::of(graph, file);
        let mut reasons = Vec::with_capacity(file.nodes.len());
        for node in file.nodes.clone() {
            query.cancelled.check()?;
            reasons.push(evidence.reason(node, &in_file));
        }
        Ok(reasons)
    };
    let by_file: Vec<_> = graph.files.par_iter().map(of_file).collect::<Result<_>>()?;
    let mut reasons = by_file.concat();

    // Some members are used without their type being named, as `Main` and an extension method are. Deleting the
    // type would delete them, so the types around such a member have to stay too.
    for node in 0..reasons.len() {
        if reasons[node].is_some()
            && let Some(inherited) = evidence.reason_for_owners(node)
        {
            for owner in graph.self_and_owners(node).skip(1) {
                // A type that is sure to be needed is not made doubtful by a member that comes earlier.
                if reasons[owner].is_none() || inherited == KeepReason::Runs {
                    reasons[owner] = Some(inherited);
                }
            }
        }
    }
    Ok(reasons)
}

/// What is worked out once for the whole graph.
struct Evidence<'a> {
    graph: &'a Graph,
    implicit_uses: ImplicitUses<'a>,
    stray_names: StrayNames<'a>,
    /// It is `None` for a language whose code is not in .NET projects.
    dotnet: Option<DotnetUses<'a>>,
    /// The functions and classes of all tests.
    tests: FxHashSet<NodeId>,
    /// By node, whether code that goes through all types by reflection may find it.
    is_scanned: Vec<bool>,
    /// By node, whether a related type declares a member of its name.
    has_counterpart: Vec<bool>,
    /// By node, whether it implements or overrides a member of a base.
    has_counterpart_in_base: Vec<bool>,
    /// By node, whether it derives from a library's type.
    has_foreign_base: Vec<bool>,
}

/// What is worked out once for all the declarations of a file.
struct FileEvidence {
    is_test_code: bool,
    public_api: PublicApi,
    /// The names in its code. Few files need them.
    mentioned: OnceCell<FxHashSet<Word>>,
}

impl FileEvidence {
    fn of(graph: &Graph, file: &File) -> Self {
        Self {
            is_test_code: graph.projects.is_test_code(&file.facts.file.path),
            public_api: PublicApi::of(&file.facts.outline),
            mentioned: OnceCell::new(),
        }
    }
}

impl<'a> Evidence<'a> {
    fn gather(query: &Query, graph: &'a Graph) -> Result<Self> {
        let cancelled = &query.cancelled;
        let dotnet = if graph.language.projects.uses_msbuild { Some(DotnetUses::read(query, graph)?) } else { None };
        let mut tests = graph.test_bodies();
        tests.extend(graph.tests.iter().filter_map(|test| test.class));
        Ok(Self {
            graph,
            implicit_uses: ImplicitUses::new(graph, cancelled)?,
            stray_names: StrayNames::read(query, graph)?,
            dotnet,
            tests,
            is_scanned: graph.links.used(UseKind::Reflected),
            has_counterpart: graph.with_counterpart(TypeRelation::Family, |_| true, cancelled)?,
            has_counterpart_in_base: graph.with_counterpart(TypeRelation::ProperAncestors, |_| true, cancelled)?,
            has_foreign_base: graph.with_foreign_base(TypeRelation::Ancestors, |_| true),
        })
    }

    /// The strongest reason that `node` itself has.
    fn reason(&self, node: NodeId, in_file: &FileEvidence) -> Option<KeepReason> {
        let graph = self.graph;
        let facts = graph.facts(node);
        // A file's own code is no declaration that could be deleted.
        let Some(id) = graph.node_facts(node).symbol else { return Some(KeepReason::Runs) };
        let symbol = &facts.outline.symbols[id];
        let implicit = self.implicit_uses.reason(node);

        if self.goes_with_its_owner(node, symbol, implicit) || self.is_entry_point(node) || self.is_wired(node) {
            Some(KeepReason::Runs)
        } else if facts.is_generated {
            Some(KeepReason::Generated)
        } else if in_file.is_test_code {
            Some(KeepReason::Test)
        } else if in_file.public_api.has(id) {
            Some(KeepReason::Public)
        } else if !facts.outline.damage.is_empty() {
            Some(KeepReason::Unresolved(Unresolved::SyntaxError))
        } else if graph.coverage.is_partial() && symbol.visibility != Visibility::Private {
            Some(KeepReason::Unresolved(Unresolved::UnreadFile))
        } else {
            let possible_use = (self.stray_names.possible_use(node))
                .or_else(|| self.use_by_role(node, symbol, implicit))
                .or_else(|| self.use_by_language(node, symbol, in_file))
                .or_else(|| self.dotnet.as_ref()?.possible_use(node, symbol));
            possible_use.map(KeepReason::Uncertain)
        }
    }

    /// The reason that the types around `node` have, given that `node` has to stay.
    fn reason_for_owners(&self, node: NodeId) -> Option<KeepReason> {
        if self.is_entry_point(node) {
            return Some(KeepReason::Runs);
        }
        let kind = self.graph.kind(node)?;
        // These are the members that can be used without their type being named: a method that a framework finds by its
        // attribute, a nested type, and an extension method.
        let is_found_by_attribute = kind.is_callable() && self.implicit_uses.has_framework_attribute(node);
        if is_found_by_attribute || kind.is_type() || self.graph.node_facts(node).is_extension_method {
            return Some(KeepReason::Uncertain(PossibleUse::Member));
        }
        None
    }

    fn is_entry_point(&self, node: NodeId) -> bool {
        let graph = self.graph;
        let is_main = graph.kind(node).is_some_and(Kind::is_callable) && matches!(graph.name(node), "Main" | "main");
        is_main || self.tests.contains(&node)
    }

    /// Whether a .NET framework creates or calls it at run time.
    fn is_wired(&self, node: NodeId) -> bool {
        self.dotnet.as_ref().is_some_and(|dotnet| dotnet.is_wired[node])
    }

    /// Whether it is needed for as long as its type or file is, as a constructor or an override is.
    fn goes_with_its_owner(&self, node: NodeId, symbol: &Symbol, implicit: Option<Implicit>) -> bool {
        let graph = self.graph;
        let is_block = symbol.kind.is_container() || symbol.kind == Kind::Extension;
        // C#'s top-level statements have no name that code could use, and `_` is a name that is meant to go unused.
        if is_block || matches!(&*symbol.name, TOP_LEVEL_NAME | "_") {
            return true;
        }

        // An implementation is called through the member that it implements, so only that member is reported.
        let owner = graph.nodes[node].owner.and_then(|owner| graph.symbol(owner));
        let extension_block = owner.filter(|owner| owner.kind == Kind::Extension);
        let implements_trait = extension_block.is_some_and(|block| !block.bases.is_empty());
        if implements_trait || !symbol.kind.has_members() && self.has_counterpart_in_base[node] {
            return true;
        }

        match implicit {
            Some(Implicit::Nameless | Implicit::Protocol) => true,
            // `Foreign` only says that it may implement a library's member. It certainly does if it says so itself, or if it
            // is in an extension block, since such a block is `Foreign` only if it has a library's base.
            Some(Implicit::Foreign) => {
                // A member has bases if it is an explicit implementation, as `void IDisposable.Dispose()` is.
                let names_its_interface = !symbol.bases.is_empty() && !symbol.kind.has_members();
                symbol.has(Modifiers::OVERRIDE) || names_its_interface || extension_block.is_some()
            }
            _ => false,
        }
    }

    /// How it may be used because of the sort of declaration that it is, in any language.
    fn use_by_role(&self, node: NodeId, symbol: &Symbol, implicit: Option<Implicit>) -> Option<PossibleUse> {
        let graph = self.graph;
        let owner = graph.nodes[node].owner;
        let owner_kind = owner.and_then(|owner| graph.kind(owner));
        let owner_has_framework_attribute =
            owner.is_some_and(|owner| self.implicit_uses.has_framework_attribute(owner));
        let is_exposed_member = owner.is_some() && symbol.visibility != Visibility::Private;
        let may_run_code = symbol.kind != Kind::Constant || graph.language.review.constants_can_run_code;
        // A framework may find a type by a base that comes from a library. `has_unknown_base` rules out harmless bases
        // such as `Exception`, but it also holds if only a relative has the base. `has_foreign_base` demands that the
        // type itself derives from a library's.
        let may_be_found_by_base = self.has_foreign_base[node] && self.implicit_uses.has_unknown_base[node];

        if !symbol.kind.is_type() && self.has_counterpart[node] {
            Some(PossibleUse::RelatedType)
        } else if self.implicit_uses.has_framework_attribute(node) {
            Some(PossibleUse::Attribute)
        } else if implicit == Some(Implicit::Foreign) {
            Some(PossibleUse::LibraryBase)
        } else if implicit == Some(Implicit::Dynamic) {
            Some(PossibleUse::DynamicLookup)
        } else if symbol.kind == Kind::EnumMember {
            Some(PossibleUse::EnumValue)
        } else if matches!(symbol.kind, Kind::Field | Kind::Property)
            && (is_exposed_member || owner_has_framework_attribute)
        {
            Some(PossibleUse::SerializedData)
        } else if symbol.kind == Kind::Field && owner_kind == Some(Kind::Struct) {
            Some(PossibleUse::StructLayout)
        } else if implicit == Some(Implicit::Initializer) || graph.node_facts(node).is_computed && may_run_code {
            Some(PossibleUse::Initializer)
        } else if owner_kind == Some(Kind::Interface) {
            Some(PossibleUse::InterfaceMember)
        } else if self.is_scanned[node] {
            Some(PossibleUse::AssemblyScan)
        } else if may_be_found_by_base {
            Some(PossibleUse::FoundByBase)
        } else if symbol.kind.is_callable() && owner_has_framework_attribute && graph.rules().is_script {
            Some(PossibleUse::Decorator)
        } else {
            None
        }
    }

    /// How it may be used by a rule of its own language, such as through a macro.
    fn use_by_language(&self, node: NodeId, symbol: &Symbol, in_file: &FileEvidence) -> Option<PossibleUse> {
        let graph = self.graph;
        let file_mentions = |word: &str| {
            let mentioned = in_file.mentioned.get_or_init(|| graph.facts(node).mentioned().collect());
            mentioned.contains(&Word::of(word))
        };
        let has_namesake = graph.named(Word::of(&symbol.name)).len() > 1;
        let unused = UnusedSymbol { symbol, has_namesake, file_mentions: &file_mentions };
        (graph.language.review.hidden_use)(&unused).map(PossibleUse::Language)
    }
}
