//! What the files that are no source say about a language's declarations.

use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashSet;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::{Word, words};
use symbridge_graph::Graph;
use symbridge_workspace::Query;

/// Files in which a framework or another compiler may find a name.
const NAMING_EXTENSIONS: &str = "xaml axaml razor cshtml vbhtml aspx ascx asmx ashx asax master svc tt fs fsx vb xml \
    config json jsonc yml yaml toml ini cfg properties gradle csproj fsproj vbproj props targets manifest html htm vue \
    svelte astro mdx erb haml slim heex eex twig jinja j2 tmpl gotmpl ftl jsp fxml ui qml unity prefab tscn s asm def";
/// Mocking libraries make their types under this name.
const PROXIES: &str = "DynamicProxyGenAssembly2";

#[derive(Default)]
pub(super) struct Outside {
    /// Those of the graph's names that such a file holds.
    pub(super) names: FxHashSet<Word>,
    /// The .NET projects that show their internals to an assembly from elsewhere.
    pub(super) befriended: FxHashSet<usize>,
}

impl Outside {
    /// Blocks.
    pub(super) fn read(query: &Query, graph: &Graph) -> Result<Self> {
        let (index, extensions) = (&query.workspace.index, Vec::from_iter(NAMING_EXTENSIONS.split_whitespace()));
        let paths = index.paths(&RelPath::root(), |path| path.has_extension(&extensions));
        let friend = Word::of("InternalsVisibleTo");
        let grants = |file: &&symbridge_graph::File| {
            graph.language.name == "csharp" && file.facts.nodes[0].mentions.iter().any(|(it, _)| it.name == friend)
        };
        let sources: FxHashSet<RelPath> =
            graph.files.iter().filter(grants).map(|it| it.facts.file.path.clone()).collect();
        let read = |path: &RelPath| {
            query.cancelled.check()?;
            let Ok(source) = index.read_source(path) else { return Ok(Self::default()) };
            let names = words(source.text()).filter(|_| !sources.contains(path)).map(Word::of);
            let has_stranger =
                (path.has_extension(&["cs", "csproj", "props", "targets"])) && has_stranger(graph, source.text());
            let all = (0..graph.projects.all.len()).filter(|_| has_stranger);
            let below: Vec<usize> = all
                .filter(|&it| {
                    path.parent().holds(&graph.projects.all[it].path) || graph.projects.all[it].imports.contains(path)
                })
                .collect();
            Ok(Self {
                names: names.filter(|&it| !graph.named(it).is_empty()).collect(),
                befriended: has_stranger
                    .then(|| graph.projects.holding(path))
                    .into_iter()
                    .flatten()
                    .chain(below)
                    .collect(),
            })
        };
        paths.par_iter().chain(&sources).map(read).try_reduce(Self::default, |mut all, own| {
            all.names.extend(own.names);
            all.befriended.extend(own.befriended);
            Ok(all)
        })
    }
}

/// Whether `text` makes a friend of an assembly that no project here is named after.
fn has_stranger(graph: &Graph, text: &str) -> bool {
    static GRANT: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"InternalsVisibleTo(?:Attribute)?(?:\s*\(\s*"?|\s+Include="|">\s*<_Parameter1>)([^",<\n]*)"#).ok()
    });
    let is_own = |name: &str| {
        // A property stands for the start of the name.
        let known_end = name.rsplit_once(')').map_or(name, |(_, end)| end);
        name == PROXIES
            || graph
                .projects
                .all
                .iter()
                .any(|it| it.name() == name || name.contains('$') && it.name().ends_with(known_end))
    };
    GRANT.iter().flat_map(|it| it.captures_iter(text)).any(|found| !is_own(found[1].trim()))
}
