//! Finds out when OmniSharp has loaded, and which projects it could not load.

use std::path::Path;

use serde_json::{Value, json};

use crate::error::ServerError;
use crate::json::list_of;
use crate::link::Link;
use crate::load::LoadState;

/// One missing NuGet feed gives an error for every package, which would crowd out the other projects' warnings.
const ERRORS_PER_PROJECT: usize = 2;

/// Waits until the server has loaded, and records the result for each project.
pub(super) async fn await_projects(link: Link<'_>) -> Result<(), ServerError> {
    // This is answered once the load queue is empty, and lists the projects that loaded.
    let answer = link.request_while_loading("o#/projects", json!({ "ExcludeSourceFiles": true })).await?;
    let listed = list_of(&answer["MsBuild"]["Projects"]).iter();
    let loaded: Vec<&Path> = listed.filter_map(|project| project["Path"].as_str()).map(Path::new).collect();

    link.load.send_modify(|load| {
        for project in &link.launch.dotnet.projects {
            let path = project.to_string_lossy();
            if loaded.contains(&project.as_path()) {
                load.projects.insert(path.into_owned());
            } else if !load.warnings.iter().any(|warning| warning.starts_with(&*path)) {
                // `observe` has recorded no error of MSBuild's that says more.
                load.warn(&format!("{path}: it did not load"));
            }
        }
    });
    Ok(())
}

/// Records MSBuild's errors for a project as warnings.
pub(super) fn observe(method: &str, params: &Value, load: &mut LoadState) {
    if method != "o#/msbuildprojectdiagnostics" {
        return;
    }
    let project = params["FileName"].as_str().unwrap_or_default();
    for error in list_of(&params["Errors"]).iter().take(ERRORS_PER_PROJECT) {
        load.warn(&format!("{project}: {}", error["Text"].as_str().unwrap_or_default()));
    }
}
