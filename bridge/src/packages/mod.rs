//! Packages in the local NuGet cache, and how their public APIs differ. Nothing here downloads or runs anything.

mod cache;
mod compare;
mod members;
mod metadata;
mod surface;
pub(crate) mod uses;

pub(crate) use compare::Difference;

use crate::error::{Code, Result};
use crate::navigate::Query;
use crate::render::listed;
use cache::Package;
use surface::Surface;

pub(crate) struct Upgrade {
    /// Such as `1.0.0 (net8.0) to 2.0.0 (net8.0)`.
    pub(crate) versions: String,
    pub(crate) breaking: Vec<Difference>,
    pub(crate) additive: Vec<Difference>,
    pub(crate) notes: Vec<String>,
    /// Why there may be more.
    pub(crate) gaps: Vec<String>,
}

/// An empty `from` is the version that the repository references. Blocks.
pub(crate) fn upgrade(query: &Query, name: &str, from: &str, to: &str, framework: &str) -> Result<Upgrade> {
    let from = if from.is_empty() { cache::referenced_version(query, name)? } else { from.to_owned() };
    let (old, new) = (Package::find(query, name, &from)?, Package::find(query, name, to)?);
    let (had, has) = (old.frameworks(), new.frameworks());
    let common = had.iter().find(|it| has.contains(it));
    let choose = |package: &Package, own: &[String]| match (framework.to_lowercase(), own) {
        (_, []) => Err(Code::NotFound.error(format!(
            "{name} {} has no assembly to compile against. If it only gathers other packages, compare those",
            package.version
        ))),
        (wanted, [newest, ..]) if wanted.is_empty() => Ok(common.unwrap_or(newest).clone()),
        (wanted, _) if own.contains(&wanted) => Ok(wanted),
        _ => Err(Code::NotFound.error(format!(
            "{name} {} has no {framework}. Choose from: {}",
            package.version,
            own.join(", ")
        ))),
    };
    let (old_framework, new_framework) = (choose(&old, &had)?, choose(&new, &has)?);
    let (before, after) =
        (Surface::of(&old.assemblies(&old_framework))?, Surface::of(&new.assemblies(&new_framework))?);
    let (breaking, additive, forwarded) = compare::compare(&before, &after);
    let dropped: Vec<&String> = had.iter().filter(|it| !has.contains(it)).collect();
    let mut gaps = [before.unread, after.unread].concat();
    gaps.extend((!forwarded.is_empty()).then(|| {
        format!(
            "these types now live in another package, so their members were not compared: {}",
            listed(&forwarded, 10)
        )
    }));
    Ok(Upgrade {
        versions: format!("{} ({old_framework}) to {} ({new_framework})", old.version, new.version),
        breaking,
        additive,
        notes: Vec::from_iter(
            (!dropped.is_empty()).then(|| format!("{} is no longer built for {}", new.version, listed(&dropped, 10))),
        ),
        gaps,
    })
}
