use std::path::Path;

use serde_json::{Value, json};

use crate::session::Load;
use crate::{ServerError, Session};

/// One missing feed gives an error for every package, which would crowd out the other projects.
const ERRORS_PER_PROJECT: usize = 2;

/// `o#/projects` answers once the load queue is empty, and tells which projects made it.
pub(super) async fn take_stock(session: &Session) -> Result<(), ServerError> {
    let params = json!({ "ExcludeSourceFiles": true });
    let answer = session.connection.request("o#/projects", params, session.launch.limits.load).await?;
    let projects = answer["MsBuild"]["Projects"].as_array().into_iter().flatten();
    let loaded: Vec<&str> = projects.filter_map(|project| project["Path"].as_str()).collect();
    session.load.send_modify(|load| {
        for project in &session.launch.dotnet.projects {
            let path = project.to_string_lossy();
            if loaded.iter().any(|loaded| Path::new(loaded) == project) {
                load.projects.insert(path.into_owned());
            } else if !load.warnings.iter().any(|warning| warning.starts_with(&*path)) {
                load.warn(&format!("{path}: it did not load"));
            }
        }
    });
    Ok(())
}

pub(super) fn observe(method: &str, params: &Value, load: &mut Load) {
    if method == "o#/msbuildprojectdiagnostics" {
        let project = params["FileName"].as_str().unwrap_or_default();
        for error in params["Errors"].as_array().into_iter().flatten().take(ERRORS_PER_PROJECT) {
            load.warn(&format!("{project}: {}", error["Text"].as_str().unwrap_or_default()));
        }
    }
}
