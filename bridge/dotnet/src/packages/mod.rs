//! Packages in the local NuGet cache, and how their public APIs differ. Nothing here downloads a package or runs its code.

mod compare;
mod facts;
mod members;
mod reader;
mod referenced;
mod surface;
pub mod uses;

use std::path::PathBuf;

use symbridge_base::error::{Code, Result};
use symbridge_base::gap::Gap;
use symbridge_base::phrases::listed;
use symbridge_workspace::Query;
use symbridge_workspace::nuget::Package;

use reader::Reader;
use surface::Surface;

pub use compare::Difference;

pub struct Upgrade {
    /// Such as `1.0.0 (net8.0) to 2.0.0 (net8.0)`.
    pub versions: String,
    pub breaking: Vec<Difference>,
    pub additive: Vec<Difference>,
    pub notes: Vec<String>,
    /// Why there may be more.
    pub gaps: Vec<Gap>,
}

/// One version of a package, as it is built for one framework.
pub struct Build {
    version: String,
    framework: String,
    assemblies: Vec<PathBuf>,
    /// All that the version is built for.
    frameworks: Vec<String>,
}

/// The old and the new build. An empty `from` is the version that the repository references, and an empty `framework`
/// the newest that both versions have. Blocks.
pub fn builds(query: &Query, name: &str, from: &str, to: &str, framework: &str) -> Result<(Build, Build)> {
    let from = if from.is_empty() { referenced::referenced_version(query, name)? } else { from.to_owned() };
    let old = Package::find(&query.workspace, &query.client_env, name, &from)?;
    let new = Package::find(&query.workspace, &query.client_env, name, to)?;

    let mut wanted = framework.to_lowercase();
    if wanted.is_empty() {
        let has = new.frameworks();
        wanted = old.frameworks().into_iter().find(|it| has.contains(it)).unwrap_or_default();
    }
    Ok((Build::of(name, old, &wanted)?, Build::of(name, new, &wanted)?))
}

pub async fn upgrade(query: &Query, old: Build, new: Build) -> Result<Upgrade> {
    let reader = Reader::new(query).await?;
    let (before, after) = tokio::try_join!(reader.read(&old.assemblies), reader.read(&new.assemblies))?;
    query.blocking(move |_| Ok(Upgrade::between(&old, &Surface::of(before)?, &new, &Surface::of(after)?))).await
}

impl Build {
    /// An empty `framework` is the package's newest.
    fn of(name: &str, package: Package, framework: &str) -> Result<Self> {
        let version = package.version.clone();
        let frameworks = package.frameworks();
        let Some(newest) = frameworks.first() else {
            return Err(Code::NotFound.error(format!(
                "{name} {version} has no assembly to compile against. If it only gathers other packages, compare those"
            )));
        };
        let framework = if framework.is_empty() { newest.clone() } else { framework.to_owned() };
        if !frameworks.contains(&framework) {
            let choices = frameworks.join(", ");
            return Err(Code::NotFound.error(format!("{name} {version} has no {framework}. Choose from: {choices}")));
        }
        Ok(Self { version, assemblies: package.assemblies(&framework), framework, frameworks })
    }
}

impl Upgrade {
    fn between(old: &Build, before: &Surface, new: &Build, after: &Surface) -> Self {
        let (breaking, additive, forwarded) = compare::compare(before, after);

        let mut notes = Vec::new();
        let dropped: Vec<&String> = old.frameworks.iter().filter(|it| !new.frameworks.contains(it)).collect();
        if !dropped.is_empty() {
            notes.push(format!("{} is no longer built for {}", new.version, listed(&dropped, 10)));
        }

        let mut gaps = [before.unread.as_slice(), after.unread.as_slice()].concat();
        if !forwarded.is_empty() {
            gaps.push(Gap::TypesForwarded { types: forwarded });
        }

        let versions = format!("{} ({}) to {} ({})", old.version, old.framework, new.version, new.framework);
        Self { versions, breaking, additive, notes, gaps }
    }
}
