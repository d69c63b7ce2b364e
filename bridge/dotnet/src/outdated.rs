//! Finds the packages that have newer versions, with `dotnet list package`, which asks the project's own feeds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;
use serde_json::Value;
use symbridge_base::error::{Code, Error, Result};
use symbridge_cache::text::RelPath;
use symbridge_servers::process::exchange;

use crate::cli::Dotnet;

const MAX_REPORT_BYTES: usize = 64 << 20;

/// For each outdated package, the names of the projects that use it.
pub type Outdated = BTreeMap<OutdatedPackage, BTreeSet<String>>;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct OutdatedPackage {
    pub id: String,
    /// The version in use.
    pub used: String,
    pub newest: String,
}

/// Lists the outdated packages that the solution or project `target` references directly.
pub async fn outdated(dotnet: &Dotnet, target: &RelPath) -> Result<Outdated> {
    let mut command = dotnet.command(target);
    command.arg("list").arg(dotnet.path(target)).args(["package", "--outdated", "--format", "json"]);
    let not_run = |error| Code::Unavailable.error(format!("`dotnet list package` did not run for {target}: {error}"));
    let reply = exchange(command, &[], MAX_REPORT_BYTES).await.map_err(not_run)?;

    let printed = String::from_utf8_lossy(&reply.stdout);
    let Some(report) = report_in(&printed) else {
        let first_line = printed.lines().chain(reply.stderr.lines()).next();
        return Err(failure(target, first_line.unwrap_or_default()));
    };
    if let Some(problem) = array(&report, "problems").iter().find(|problem| problem["level"] == "error") {
        return Err(failure(target, string(problem, "text")));
    }
    if !reply.succeeded {
        return Err(failure(target, &reply.stderr));
    }
    Ok(packages_in(&report))
}

/// Parses the JSON report, which other output may precede.
fn report_in(printed: &str) -> Option<Value> {
    let start = printed.find('{')?;
    serde_json::from_str(&printed[start..]).ok()
}

fn packages_in(report: &Value) -> Outdated {
    let mut found = Outdated::new();
    for project in array(report, "projects") {
        let project_name = Path::new(string(project, "path")).file_stem().unwrap_or_default().to_string_lossy();
        for framework in array(project, "frameworks") {
            for entry in array(framework, "topLevelPackages") {
                let package = OutdatedPackage {
                    id: string(entry, "id").to_owned(),
                    used: string(entry, "resolvedVersion").to_owned(),
                    newest: string(entry, "latestVersion").to_owned(),
                };
                found.entry(package).or_default().insert(project_name.to_string());
            }
        }
    }
    found
}

/// The array at `key`, or an empty one.
fn array<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    object[key].as_array().map_or(&[], Vec::as_slice)
}

/// The string at `key`, or an empty one.
fn string<'a>(object: &'a Value, key: &str) -> &'a str {
    object[key].as_str().unwrap_or_default()
}

fn failure(target: &RelPath, why: &str) -> Error {
    let why = why.trim().trim_end_matches('.');
    Code::Unavailable
        .error(format!("`dotnet list package` failed for {target}: {why}. Run dotnet_build with action=restore"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_listed_once_with_all_its_projects() {
        let framework = r#"{"topLevelPackages": [{"id": "Json", "resolvedVersion": "1.0", "latestVersion": "2.0"}]}"#;
        let printed = format!(
            r#"Restored. {{"projects": [
                {{"path": "/shop/Api.csproj", "frameworks": [{framework}, {framework}]}},
                {{"path": "/shop/Core.csproj", "frameworks": [{framework}]}},
                {{"path": "/shop/Current.csproj"}}]}}"#
        );
        let package = OutdatedPackage { id: "Json".into(), used: "1.0".into(), newest: "2.0".into() };
        let expected = Outdated::from([(package, BTreeSet::from(["Api".into(), "Core".into()]))]);
        assert_eq!(packages_in(&report_in(&printed).unwrap()), expected);
    }
}
