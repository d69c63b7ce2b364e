//! The .NET projects that a server is to load.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};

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
    /// The Visual Basic projects beside them, which only the built-in server loads.
    pub visual_basic: Vec<PathBuf>,
    /// For each of both kinds, the projects that it may refer to, as far as that is known without MSBuild.
    pub references: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// The solution or project that was chosen, or the first of them.
    pub chosen: Option<PathBuf>,
    /// Assemblies, and folders of NuGet packages, whose analyzers the settings add.
    pub extra_analyzers: Vec<PathBuf>,
}

impl DotnetProjects {
    pub(crate) fn all_projects(&self) -> Vec<PathBuf> {
        [&self.projects[..], &self.visual_basic[..]].concat()
    }

    /// Where `dotnet` is to run, since the `global.json` that counts is found from there.
    pub(crate) fn folder<'a>(&'a self, root: &'a Path) -> &'a Path {
        self.chosen.as_deref().and_then(Path::parent).unwrap_or(root)
    }

    /// A `.sln` of the projects, for servers that read no other kind: the user's own if it will do,
    /// else one written into `state`.
    pub fn classic_solution(&self, state: &Path) -> io::Result<PathBuf> {
        match self.solution.as_ref().filter(|it| it.extension().is_some_and(|it| it.eq_ignore_ascii_case("sln"))) {
            Some(solution) => Ok(solution.clone()),
            None => write_solution(&self.projects, &state.join("Projects.sln")),
        }
    }
}

pub(super) fn write_solution(projects: &[PathBuf], file: &Path) -> io::Result<PathBuf> {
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
