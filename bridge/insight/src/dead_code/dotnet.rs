//! Finds the ways in which .NET, its frameworks and its compiler use a declaration without naming it.

use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashSet;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::syntax::{Kind, Symbol, Visibility};
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::Word;
use symbridge_dotnet::wiring;
use symbridge_dotnet::wiring::Link;
use symbridge_graph::{Graph, NodeId, TypeRelation};
use symbridge_workspace::Query;
use symbridge_workspace::projects::Projects;

use super::reason::PossibleUse;
use crate::frameworks::link_target;

/// The base types whose frameworks call a derived type's methods by name, even private ones.
const CALLING_BASES: &[&str] = &[
    // Unity, which calls `Update` and the like.
    "MonoBehaviour",
    "ScriptableObject",
    "Editor",
    "EditorWindow",
    "NetworkBehaviour",
    // ASP.NET Web Forms, which calls `Page_Load` and `Application_Start`.
    "Page",
    "UserControl",
    "MasterPage",
    "HttpApplication",
    // Caliburn.Micro, which calls the method that has the name of a control.
    "Screen",
    "Conductor",
];
/// Mocking libraries make their types in an assembly of this name.
const PROXY_ASSEMBLY: &str = "DynamicProxyGenAssembly2";

/// What is known about a graph whose code is in .NET projects.
pub(super) struct DotnetUses<'a> {
    graph: &'a Graph,
    /// By node, whether a framework creates or calls it, or reads its members.
    pub(super) is_wired: Vec<bool>,
    /// By node, whether Entity Framework stores it.
    is_entity: Vec<bool>,
    /// By node, whether it derives from one of [`CALLING_BASES`].
    has_calling_base: Vec<bool>,
    /// By node, whether it is a partial type of which the project has no other part.
    is_lone_part: Vec<bool>,
    /// The projects whose `InternalsVisibleTo` names an assembly that is not built in this repository.
    with_outside_friends: FxHashSet<usize>,
}

impl<'a> DotnetUses<'a> {
    /// This blocks.
    pub(super) fn read(query: &Query, graph: &'a Graph) -> Result<Self> {
        let wiring = wiring::whole(query)?;
        Ok(Self {
            graph,
            is_wired: link_targets(graph, wiring.links_keeping_alive()),
            is_entity: link_targets(graph, wiring.links_keeping_alive().filter(|link| link.connection.is_of_entity())),
            has_calling_base: graph.with_foreign_base(TypeRelation::Ancestors, |base| CALLING_BASES.contains(&base)),
            is_lone_part: (0..graph.nodes.len()).into_par_iter().map(|node| is_lone_part(graph, node)).collect(),
            with_outside_friends: projects_with_outside_friends(query, graph)?,
        })
    }

    /// How .NET may use `node`, whose declaration is `symbol`.
    pub(super) fn possible_use(&self, node: NodeId, symbol: &Symbol) -> Option<PossibleUse> {
        let graph = self.graph;
        let owner_is = |by_node: &[bool]| graph.nodes[node].owner.is_some_and(|owner| by_node[owner]);
        // Other code of its assembly sees it unless it, or a type around it, is private.
        let mut around = graph.self_and_owners(node).filter_map(|outer| graph.symbol(outer));
        let is_seen_in_assembly = around.all(|outer| outer.visibility != Visibility::Private);
        let has_outside_friend = graph.projects_of(node).iter().any(|id| self.with_outside_friends.contains(id));

        if is_seen_in_assembly && has_outside_friend {
            Some(PossibleUse::FriendAssembly)
        } else if owner_is(&self.is_entity) && matches!(symbol.kind, Kind::Field | Kind::Property) {
            Some(PossibleUse::EntityMapping)
        } else if is_serializer_hook(&symbol.name) {
            Some(PossibleUse::SerializerHook)
        } else if symbol.is_partial || owner_is(&self.is_lone_part) {
            Some(PossibleUse::GeneratedPart)
        } else if graph.rules().is_called_as_extension(&symbol.name) {
            Some(PossibleUse::CompilerPattern)
        } else if is_seen_in_assembly && is_in_system_namespace(graph, node) {
            Some(PossibleUse::Polyfill)
        } else if symbol.kind.is_callable() && owner_is(&self.has_calling_base) {
            Some(PossibleUse::CalledByBase)
        } else {
            None
        }
    }
}

/// By node, whether one of `links` is to it.
fn link_targets<'l>(graph: &Graph, links: impl Iterator<Item = &'l Link>) -> Vec<bool> {
    let targets: FxHashSet<_> = links.map(Link::target).collect();
    (0..graph.nodes.len()).map(|node| targets.contains(&link_target(graph, node))).collect()
}

/// Serializers ask `ShouldSerializeTotal` and `TotalSpecified` whether to write the member `Total`.
fn is_serializer_hook(name: &str) -> bool {
    let member = name.strip_prefix("ShouldSerialize").or_else(|| name.strip_suffix("Specified"));
    member.is_some_and(|member| !member.is_empty())
}

/// Whether `node` is a partial type with no other part in the sources. A generator then probably writes the rest.
fn is_lone_part(graph: &Graph, node: NodeId) -> bool {
    let Some(symbol) = graph.symbol(node).filter(|symbol| symbol.is_partial && symbol.kind.has_members()) else {
        return false;
    };
    // The hierarchy counts the other parts of a type among its ancestors.
    !graph.named(Word::of(&symbol.name)).iter().any(|&other| {
        other != node && graph.name(other) == &*symbol.name && graph.hierarchy.has(TypeRelation::Ancestors, node, other)
    })
}

/// Whether `node` is declared in `System` or a namespace below it, as a polyfill such as `IsExternalInit` is.
fn is_in_system_namespace(graph: &Graph, node: NodeId) -> bool {
    let outline = &graph.facts(node).outline;
    let Some(outermost) = graph.node_facts(node).symbol.and_then(|id| outline.ancestors(id).last()) else {
        return false;
    };
    let outermost = &outline.symbols[outermost];
    outermost.kind.is_namespace() && &**outermost.qualifiers.first().unwrap_or(&outermost.name) == "System"
}

/// The projects whose sources or MSBuild files grant `InternalsVisibleTo` to an assembly from elsewhere.
fn projects_with_outside_friends(query: &Query, graph: &Graph) -> Result<FxHashSet<usize>> {
    let index = &query.workspace.index;
    let projects = &graph.projects;
    let mut paths = index.paths(&RelPath::root(), |path| path.has_extension(&["csproj", "props", "targets"]));
    let grant = Word::of("InternalsVisibleTo");
    // `[assembly: InternalsVisibleTo("Shop.Tests")]` is outside all declarations, and so in the file's first node.
    for file in &graph.files {
        if graph.node_facts(file.nodes.start).mentions.iter().any(|(mention, _)| mention.name == grant) {
            paths.push(file.facts.file.path.clone());
        }
    }

    let concerned_projects = |path: &RelPath| -> Result<Vec<usize>> {
        query.cancelled.check()?;
        if !index.read_source(path).is_ok_and(|source| has_outside_friend(projects, source.text())) {
            return Ok(Vec::new());
        }
        let mut concerned = projects.holding(path);
        // A file such as `Directory.Build.props` also applies to the projects below it, and to those that import it.
        for (position, project) in projects.all.iter().enumerate() {
            if path.parent().holds(&project.path) || project.imports.contains(path) {
                concerned.push(position);
            }
        }
        Ok(concerned)
    };
    let by_file: Vec<Vec<usize>> = paths.par_iter().map(concerned_projects).collect::<Result<_>>()?;
    Ok(by_file.into_iter().flatten().collect())
}

/// Whether `text` makes a friend of an assembly that none of `projects` is named after.
fn has_outside_friend(projects: &Projects, text: &str) -> bool {
    /// Captures `Shop` from `InternalsVisibleTo("Shop")` in C#. MSBuild writes `<InternalsVisibleTo Include="Shop">`
    /// or `<AssemblyAttribute Include="...InternalsVisibleTo"><_Parameter1>Shop</_Parameter1>`.
    static GRANT: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"InternalsVisibleTo(?:Attribute)?(?:\s*\(\s*"?|\s+Include="|">\s*<_Parameter1>)([^",<\n]*)"#).ok()
    });
    let Some(grant) = &*GRANT else { return false };
    grant.captures_iter(text).any(|found| !is_own_assembly(projects, found[1].trim()))
}

/// Whether the friend assembly `name` is one of `projects`, or is only that of a mocking library's proxies.
fn is_own_assembly(projects: &Projects, name: &str) -> bool {
    if name == PROXY_ASSEMBLY {
        return true;
    }
    // In `$(AssemblyName).Tests` only a build knows the start of the name, so any project that ends in `.Tests` fits.
    let known_end = name.rsplit_once(')').map_or(name, |(_, end)| end);
    let has_property = name.contains('$');
    projects.all.iter().any(|project| project.name() == name || has_property && project.name().ends_with(known_end))
}
