//! Lists the .NET projects that a server is to load, and writes them as a solution for tools that need one.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};

/// The GUID by which a `.sln` marks an entry as a C# project.
const CSHARP_PROJECT_TYPE: &str = "{9A19103F-16F7-4668-BE54-9A1E7A4F7556}";

/// What a C# server is to load. Paths are absolute.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DotnetProjects {
    /// The chosen C# projects, and those that they refer to.
    pub projects: Vec<PathBuf>,
    /// A solution file that lists exactly those, if there is one.
    pub solution: Option<PathBuf>,
    /// The projects that `dotnet restore` applies to. This is empty if restoring is switched off.
    pub restorable: Vec<PathBuf>,
    /// The Visual Basic projects beside the C# ones, which only the built-in server loads.
    pub visual_basic: Vec<PathBuf>,
    /// For each project of either language, the projects that it may refer to, as far as is known without MSBuild.
    pub references: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// The solution or project that was chosen, or the first of several.
    pub chosen: Option<PathBuf>,
    /// The assemblies, and folders of NuGet packages, whose analyzers the settings add.
    pub extra_analyzers: Vec<PathBuf>,
}

impl DotnetProjects {
    /// A `.sln` of the projects, for servers that read no other kind. It is the user's own if that will do, and
    /// otherwise one written into `run_folder`.
    pub fn classic_solution(&self, run_folder: &Path) -> io::Result<PathBuf> {
        if let Some(solution) = &self.solution
            && solution.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sln"))
        {
            return Ok(solution.clone());
        }
        let file = run_folder.join("Projects.sln");
        write_solution(&self.projects, &file)?;
        Ok(file)
    }

    /// The C# projects, and then the Visual Basic ones.
    pub(crate) fn all_projects(&self) -> Vec<PathBuf> {
        self.projects.iter().chain(&self.visual_basic).cloned().collect()
    }

    /// The projects that `project` may refer to directly.
    pub(crate) fn references_of(&self, project: &Path) -> &[PathBuf] {
        self.references.get(project).map(Vec::as_slice).unwrap_or_default()
    }
}

/// Writes a `.sln` that lists `projects`, with one configuration.
pub(crate) fn write_solution(projects: &[PathBuf], file: &Path) -> io::Result<()> {
    let mut text = String::from("Microsoft Visual Studio Solution File, Format Version 12.00\n");
    let mut configurations = String::new();
    for (number, project) in projects.iter().enumerate() {
        let path = project.to_string_lossy();
        // The format has no way to escape these.
        if path.contains(['"', '\n', '\r']) {
            return Err(io::Error::other(format!("a solution cannot list {project:?}; rename it")));
        }
        // Each project needs a GUID, which only has to be unique within this file.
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
    std::fs::write(file, text)
}
