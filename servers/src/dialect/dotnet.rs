//! Getting .NET projects into a state in which a server can load them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};

use crate::Launch;
use crate::process::{self, Ending};

const KEPT_OUTPUT_BYTES: usize = 1 << 20;
/// NuGet gives these for a package or a feed, when it has read every project.
const FEED_ERRORS: [&str; 5] = ["error NU1100", "error NU1101", "error NU1102", "error NU1103", "error NU13"];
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

/// Restores `projects`. Returns what went wrong, since a server can still load an unrestored project, only without
/// its packages.
pub(crate) async fn restore(
    launch: &Launch,
    state: &Path,
    projects: Vec<PathBuf>,
    on_start: impl FnOnce(),
) -> Option<String> {
    if projects.is_empty() {
        return None;
    }
    let Some(dotnet) = launch.environment.dotnet() else {
        return Some("the projects need `dotnet restore`, and dotnet is not on PATH".into());
    };
    on_start();
    // Gives what it printed, if it failed.
    let run = async |target: io::Result<PathBuf>| {
        let mut command =
            launch.environment.command(&dotnet, launch.dotnet.folder(launch.index.root()), &BTreeMap::new());
        // The path is absolute, so it cannot be taken for an option.
        command.arg("restore").arg(target?).args(["--verbosity", "quiet"]);
        let ran = process::capture(command, launch.limits.load, KEPT_OUTPUT_BYTES).await?;
        match ran.ending {
            Ending::Exited(0) => Ok(None),
            Ending::TimedOut => Err(io::Error::other(format!("it ran for over {} s", launch.limits.load.as_secs()))),
            _ => Ok(Some(ran.stdout.ends(KEPT_OUTPUT_BYTES) + &ran.stderr.ends(KEPT_OUTPUT_BYTES))),
        }
    };
    let listing = |projects: &[PathBuf]| write_solution(projects, &state.join("Restore.sln"));

    let output = match run(launch.dotnet.solution.clone().map_or_else(|| listing(&projects), Ok)).await {
        Ok(None) => return None,
        Ok(Some(output)) => output,
        Err(error) => return Some(format!("`dotnet restore` failed: {error}")),
    };
    let cause = output.lines().find(|line| line.contains("error")).or(output.lines().next()).unwrap_or_default();
    // What comes before the error is the place in the SDK that raised it.
    let cause = cause.split_once("): error ").map_or(cause, |(_, error)| error);
    let problem = format!("`dotnet restore` failed: {}", cause.trim());

    // One project that cannot be read, or lacks its workload, ends a restore before any other has had its turn. The
    // others are restored again without those that the errors name, or in halves where they name none.
    let mut failed = vec![(projects, output)];
    while let Some((mut group, output)) = failed.pop() {
        let has_tried_all = FEED_ERRORS.iter().any(|code| output.contains(code));
        group.retain(|project| needs_restore(project));
        if has_tried_all || group.is_empty() {
            continue;
        }
        let count = group.len();
        group.retain(|project| !output.contains(&*project.to_string_lossy()));
        let part_size = if group.len() < count { count } else { count.div_ceil(2) };
        for part in group.chunks(part_size) {
            if let Ok(Some(output)) = run(listing(part)).await
                && part.len() > 1
            {
                failed.push((part.to_vec(), output));
            }
        }
    }
    Some(problem)
}

/// The file in which a restore lists the project's packages.
pub(super) fn assets_of(project: &Path) -> PathBuf {
    project.with_file_name("obj").join("project.assets.json")
}

/// Whether its assets are missing or out of date.
pub(crate) fn needs_restore(project: &Path) -> bool {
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
