//! Reads two builds of a package, and reports what an upgrade from one to the other changes.

use serde::Serialize;
use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_workspace::Query;

use super::builds::Build;
use super::compare::compare;
use super::difference::Difference;
use super::reader::Reader;
use super::surface::Surface;

/// The differences between the public APIs of two builds.
#[derive(Serialize)]
pub struct Upgrade {
    pub from: Release,
    pub to: Release,
    /// The differences that can break code which uses the old version.
    pub breaking: Vec<Difference>,
    /// All other differences.
    pub additive: Vec<Difference>,
    /// The frameworks that the old version is built for and the new one is not.
    pub dropped_frameworks: Vec<String>,
    /// The reasons why there may be more differences.
    pub gaps: Vec<Gap>,
}

/// A version of a package, with the framework whose assemblies were compared.
#[derive(Serialize)]
pub struct Release {
    pub version: String,
    pub framework: String,
}

/// Compares two builds. It needs a .NET SDK, but no language server.
pub async fn upgrade(query: &Query, old: Build, new: Build) -> Result<Upgrade> {
    let reader = Reader::new(query).await?;
    let (before, after) = tokio::try_join!(reader.read(&old.assemblies), reader.read(&new.assemblies))?;
    query.blocking(move |_| Ok(Upgrade::between(old, &Surface::of(before)?, new, &Surface::of(after)?))).await
}

impl Upgrade {
    fn between(old: Build, before: &Surface, new: Build, after: &Surface) -> Self {
        let comparison = compare(before, after);

        let mut dropped_frameworks = old.all_frameworks;
        dropped_frameworks.retain(|framework| !new.all_frameworks.contains(framework));

        let mut gaps = [before.unread.as_slice(), after.unread.as_slice()].concat();
        if !comparison.forwarded.is_empty() {
            gaps.push(Gap::TypesForwarded { types: comparison.forwarded });
        }

        Self {
            from: Release { version: old.version, framework: old.framework },
            to: Release { version: new.version, framework: new.framework },
            breaking: comparison.breaking,
            additive: comparison.additive,
            dropped_frameworks,
            gaps,
        }
    }
}
