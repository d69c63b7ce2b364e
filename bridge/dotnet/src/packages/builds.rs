//! Chooses the version, the framework and so the assemblies on each side of a comparison.

use std::path::PathBuf;

use symbridge_base::error::{Code, Result};
use symbridge_workspace::Query;
use symbridge_workspace::nuget::Package;

use super::referenced::referenced_version;

/// One version of a package, as it is built for one framework.
pub struct Build {
    pub(super) version: String,
    pub(super) framework: String,
    pub(super) assemblies: Vec<PathBuf>,
    /// Every framework that this version is built for.
    pub(super) all_frameworks: Vec<String>,
}

/// Finds the old and the new build of the package `name`. Blocks.
///
/// An empty `from` means the version that the repository references. An empty `framework` means the newest that both
/// versions have.
pub fn builds(query: &Query, name: &str, from: &str, to: &str, framework: &str) -> Result<(Build, Build)> {
    let from = if from.is_empty() { referenced_version(query, name)? } else { from.to_owned() };
    let old = Package::find(&query.workspace, &query.client_env, name, &from)?;
    let new = Package::find(&query.workspace, &query.client_env, name, to)?;

    let framework =
        if framework.is_empty() { newest_shared_framework(&old, &new) } else { Some(framework.to_lowercase()) };
    Ok((Build::of(name, &old, framework.as_deref())?, Build::of(name, &new, framework.as_deref())?))
}

fn newest_shared_framework(old: &Package, new: &Package) -> Option<String> {
    let new_frameworks = new.frameworks();
    old.frameworks().into_iter().find(|framework| new_frameworks.contains(framework))
}

impl Build {
    /// The build of `package` for `framework`, or else for its own newest one.
    fn of(name: &str, package: &Package, framework: Option<&str>) -> Result<Self> {
        let version = package.version.clone();
        let all_frameworks = package.frameworks();
        let Some(newest) = all_frameworks.first() else {
            return Err(Code::NotFound.error(format!(
                "{name} {version} has no assembly to compile against. If it only gathers other packages, compare those"
            )));
        };

        let framework = framework.unwrap_or(newest).to_owned();
        if !all_frameworks.contains(&framework) {
            let choices = all_frameworks.join(", ");
            return Err(Code::NotFound.error(format!("{name} {version} has no {framework}. Choose from: {choices}")));
        }
        Ok(Self { version, assemblies: package.assemblies(&framework), framework, all_frameworks })
    }
}
