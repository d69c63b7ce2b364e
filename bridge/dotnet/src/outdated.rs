//! Which packages have newer versions, by `dotnet list package`, which asks the project's own feeds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;
use symbridge_base::error::{Code, Result};
use symbridge_cache::text::RelPath;
use symbridge_servers::process::exchange;

use crate::cli::Dotnet;

const MAX_REPORT_BYTES: usize = 64 << 20;

/// By package, version in use and newest version, the names of the projects.
pub type Outdated = BTreeMap<(String, String, String), BTreeSet<String>>;

pub async fn outdated(dotnet: &Dotnet, target: &RelPath) -> Result<Outdated> {
    let failed = |why: &str| {
        Code::Unavailable.error(format!(
            "`dotnet list package` failed for {target}: {}. Run dotnet_build with action=restore",
            why.trim().trim_end_matches('.')
        ))
    };
    let mut command = dotnet.command(target);
    command.arg("list").arg(dotnet.path(target)).args(["package", "--outdated", "--format", "json"]);
    let reply = exchange(command, &[], MAX_REPORT_BYTES).await.map_err(|error| failed(&error.to_string()))?;
    let printed = String::from_utf8_lossy(&reply.stdout);
    let report = printed.find('{').and_then(|at| serde_json::from_str::<Value>(&printed[at..]).ok());
    let report =
        report.ok_or_else(|| failed(printed.lines().chain(reply.stderr.lines()).next().unwrap_or_default()))?;
    let list = |value: &Value, key: &str| value[key].as_array().cloned().unwrap_or_default();
    let text = |value: &Value, key: &str| value[key].as_str().unwrap_or_default().to_owned();
    let problem = list(&report, "problems").into_iter().find(|it| it["level"] == "error");
    if problem.is_some() || !reply.succeeded {
        return Err(failed(&problem.map_or(reply.stderr, |it| text(&it, "text"))));
    }
    let mut found = Outdated::new();
    for project in list(&report, "projects") {
        let name = Path::new(&text(&project, "path")).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        for package in list(&project, "frameworks").iter().flat_map(|it| list(it, "topLevelPackages")) {
            let key = (text(&package, "id"), text(&package, "resolvedVersion"), text(&package, "latestVersion"));
            found.entry(key).or_default().insert(name.clone());
        }
    }
    Ok(found)
}
