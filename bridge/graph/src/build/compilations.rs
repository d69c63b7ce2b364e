//! Groups files by the projects and the package that compile them, and works out which groups can use which.

use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_workspace::projects::Projects;
use tokio_util::sync::CancellationToken;

use crate::cargo::Packages;
use crate::model::{Compilations, Graph};

/// What compiles a file.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Compilation {
    projects: Vec<usize>,
    package: Option<usize>,
}

/// Gives each file the number of its compilation, and the graph its table of them.
pub(super) fn add_compilations(graph: &mut Graph, cancelled: &CancellationToken) -> Result<()> {
    let mut packages = graph.packages.clone();
    let mut compilations = Vec::new();
    let mut numbers = FxHashMap::default();
    for file in &mut graph.files {
        cancelled.check()?;
        let path = &file.facts.file.path;
        let compilation = Compilation { projects: graph.projects.holding(path), package: packages.holding(path) };
        if let Some(package) = compilation.package
            && file.facts.includes_sources
        {
            packages.let_use_any(package);
        }
        file.compilation = *numbers.entry(compilation).or_insert_with_key(|compilation| {
            compilations.push(compilation.clone());
            compilations.len() - 1
        });
    }

    let mut table = Compilations::default();
    for user in &compilations {
        cancelled.check()?;
        let sees: Vec<bool> = compilations.iter().map(|other| user.sees(other, &graph.projects)).collect();
        table.runs.push(user.runs(&compilations, &sees, &packages));
        table.sees.push(sees);
        table.projects.push(user.projects.clone());
    }
    graph.compilations = table.into();
    Ok(())
}

impl Compilation {
    /// Whether its code can name the declarations of `other`, as far as .NET projects decide that.
    fn sees(&self, other: &Self, projects: &Projects) -> bool {
        // Nothing is known about a file that no project compiles, so nothing is ruled out for it.
        if self.projects.is_empty() || other.projects.is_empty() {
            return true;
        }
        self.projects.iter().any(|&user| other.projects.iter().any(|&used| projects.uses(user, used)))
    }

    /// Says for each of `all` whether this compilation's tests can run its code. That is what it `sees`, without the
    /// Cargo packages that it is not built with.
    fn runs(&self, all: &[Self], sees: &[bool], packages: &Packages) -> Vec<bool> {
        let Some(package) = self.package else { return sees.to_vec() };
        let is_built = packages.built_with(package);
        let has_code_of = |other: &Self| other.package.is_none_or(|package| is_built[package]);
        all.iter().zip(sees).map(|(other, &is_seen)| is_seen && has_code_of(other)).collect()
    }
}
