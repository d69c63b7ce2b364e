//! Getting .NET projects into a state in which a server can load them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};

use crate::{Launch, process};

const CSHARP_PROJECT_TYPE: &str = "{9A19103F-16F7-4668-BE54-9A1E7A4F7556}";

/// What a C# server is to load. Paths are absolute.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DotnetProjects {
    /// Every C# project, with those that the chosen ones refer to.
    pub projects: Vec<PathBuf>,
    /// A solution file that lists exactly those, if there is one.
    pub solution: Option<PathBuf>,
    /// Those of the projects that `dotnet restore` applies to; empty if restoring is switched off.
    pub restorable: Vec<PathBuf>,
}

impl DotnetProjects {
    /// A `.sln` of the projects, for servers that read no other kind: the user's own if it will do,
    /// else one written into `state`.
    pub fn classic_solution(&self, state: &Path) -> io::Result<PathBuf> {
        match self.solution.as_ref().filter(|it| it.extension().is_some_and(|it| it.eq_ignore_ascii_case("sln"))) {
            Some(solution) => Ok(solution.clone()),
            None => write_solution(&self.projects, &state.join("Projects.sln")),
        }
    }
}

/// Restores the projects whose assets are missing or out of date. Returns what went wrong, since
/// a server can still load an unrestored project, only without its packages.
pub(crate) async fn restore_if_needed(launch: &Launch, state: &Path, on_start: impl FnOnce()) -> Option<String> {
    let stale: Vec<PathBuf> = launch.dotnet.restorable.iter().filter(|it| needs_restore(it)).cloned().collect();
    if stale.is_empty() {
        return None;
    }
    let Some(dotnet) = launch.environment.dotnet() else {
        return Some("the projects need `dotnet restore`, and dotnet is not on PATH".into());
    };
    on_start();
    let restore = async {
        let solution = match &launch.dotnet.solution {
            Some(solution) => solution.clone(),
            None => write_solution(&stale, &state.join("Restore.sln"))?,
        };
        let mut command = launch.environment.command(&dotnet, launch.index.root(), &BTreeMap::new());
        // The path is absolute, so it cannot be taken for an option.
        command.arg("restore").arg(solution).args(["--verbosity", "quiet"]);
        process::run(command, launch.limits.load).await
    };
    match restore.await {
        Ok(finished) if finished.succeeded => None,
        Ok(finished) => {
            let lines = || finished.output.lines();
            let cause = lines().find(|line| line.contains("error")).or(lines().next()).unwrap_or_default();
            Some(format!("`dotnet restore` failed: {}", cause.trim()))
        }
        Err(error) => Some(format!("`dotnet restore` failed: {error}")),
    }
}

/// The file in which a restore lists the project's packages.
pub(super) fn assets_of(project: &Path) -> PathBuf {
    project.with_file_name("obj").join("project.assets.json")
}

fn needs_restore(project: &Path) -> bool {
    let modified = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    let Some(restored) = modified(&assets_of(project)) else { return true };
    let shared = ["Directory.Packages.props", "Directory.Build.props"];
    let shared = project.ancestors().skip(1).flat_map(|folder| shared.map(|name| folder.join(name)));
    shared.chain([project.to_owned()]).any(|input| modified(&input).is_some_and(|changed| changed > restored))
}

fn write_solution(projects: &[PathBuf], file: &Path) -> io::Result<PathBuf> {
    let mut text = String::from("Microsoft Visual Studio Solution File, Format Version 12.00\n");
    let mut configurations = String::new();
    for (number, project) in projects.iter().enumerate() {
        let path = project.to_string_lossy();
        // The format has no way to escape these.
        if path.contains(['"', '\n', '\r']) {
            return Err(io::Error::other(format!("a solution cannot list {project:?}; rename it")));
        }
        let id = format!("{{00000000-0000-0000-0000-{:012X}}}", number + 1);
        let _ = writeln!(text, "Project(\"{CSHARP_PROJECT_TYPE}\") = \"P{number}\", \"{path}\", \"{id}\"\nEndProject");
        for key in ["ActiveCfg", "Build.0"] {
            let _ = writeln!(configurations, "\t\t{id}.Debug|Any CPU.{key} = Debug|Any CPU");
        }
    }
    text += "Global\n\tGlobalSection(SolutionConfigurationPlatforms) = preSolution\n";
    text += "\t\tDebug|Any CPU = Debug|Any CPU\n\tEndGlobalSection\n";
    text += "\tGlobalSection(ProjectConfigurationPlatforms) = postSolution\n";
    text += &configurations;
    text += "\tEndGlobalSection\nEndGlobal\n";
    std::fs::write(file, text).map(|()| file.to_owned())
}

/// The cause in plain words, if .NET's host has written that it lacks the SDK which a project pins.
pub(crate) fn missing_sdk(stderr: &[String]) -> Option<String> {
    let after = |label: &str| stderr.iter().find_map(|line| line.trim().strip_prefix(label));
    let (version, file) = (after("Requested SDK version: ")?, after("global.json file: ")?);
    Some(format!("{file} asks for .NET SDK {version}, which is not installed. Install it, or change that file"))
}
