//! This module reads which projects a `.sln`, `.slnx` or `.slnf` file lists.

use serde_json::Value;
use symbridge_base::gap::{Gap, ProjectFileProblem};
use symbridge_base::xml;
use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;

use super::files::{is_any_project, is_csharp_project, locate, read, spelled_as_on_disk};

/// Returns the C# projects that the solution `file` lists. A project file lists itself.
pub fn projects_of(index: &Index, file: &RelPath) -> Result<Vec<RelPath>, ProjectFileProblem> {
    let mut projects = projects_in_any_language(index, file)?;
    projects.retain(|path| path == file || is_csharp_project(path));
    Ok(projects)
}

pub(super) fn projects_in_any_language(index: &Index, file: &RelPath) -> Result<Vec<RelPath>, ProjectFileProblem> {
    Ok(entries(index, file)?.into_iter().map(|path| spelled_as_on_disk(index, path)).collect())
}

/// Returns a gap for each project that the solution `file` lists and that a build here would not find, or one gap for
/// why the solution cannot be read.
pub fn missing_entries(index: &Index, file: &RelPath) -> Vec<Gap> {
    let paths = match entries(index, file) {
        Ok(paths) => paths,
        Err(problem) => return vec![Gap::UnreadableProjectFile { path: file.clone(), problem }],
    };

    let mut gaps = Vec::new();
    for path in paths {
        // A project file lists itself, and has just been read. An entry that is no project file is a solution folder or
        // a web site. Neither can be a missing project.
        if path == *file || !is_any_project(&path) || path.under(index.root()).exists() {
            continue;
        }
        let on_disk = spelled_as_on_disk(index, path.clone());
        let solution = file.clone();
        // The entry may differ from a file only in case, or have lost characters when the solution was decoded.
        let gap = if on_disk != path {
            Gap::MisspelledProject { solution, project: path, on_disk }
        } else if path.as_str().contains(char::REPLACEMENT_CHARACTER) {
            Gap::UndecodedProjectPath { solution, project: path }
        } else {
            Gap::MissingProject { solution, project: path }
        };
        gaps.push(gap);
    }
    gaps
}

/// Returns the paths of a solution's entries, in the case in which the solution spells them.
fn entries(index: &Index, file: &RelPath) -> Result<Vec<RelPath>, ProjectFileProblem> {
    let text = read(index, file)?;
    let mut folder = file.parent();
    let written = match file.extension().to_ascii_lowercase().as_str() {
        "sln" => parse_sln(&text)?,
        "slnx" => parse_slnx(&text)?,
        "slnf" => {
            let filter = parse_slnf(&text)?;
            folder = locate(index, &folder, &filter.solution).parent();
            filter.projects
        }
        _ => return Ok(vec![file.clone()]),
    };
    Ok(written.iter().map(|path| locate(index, &folder, path)).collect())
}

/// Reads the paths in lines such as `Project("{type}") = "Name", "src\App.csproj", "{id}"`.
fn parse_sln(text: &str) -> Result<Vec<String>, ProjectFileProblem> {
    // A `.sln` begins with `Microsoft Visual Studio Solution File`. One that lacks this is still read if it lists a
    // project.
    if !text.contains("Solution") && !text.contains("Project(") {
        return Err(ProjectFileProblem::NoSolutionHeader);
    }
    let mut paths = Vec::new();
    for line in text.split(['\n', '\r']) {
        // The path is the third text in quotes. Splitting at quotes puts those texts at the indices 1, 3 and 5.
        if line.trim_start().starts_with("Project(")
            && let Some(path) = line.split('"').nth(5)
        {
            paths.push(path.to_owned());
        }
    }
    Ok(paths)
}

fn parse_slnx(text: &str) -> Result<Vec<String>, ProjectFileProblem> {
    let document = xml::parse(text)?;
    let projects = document.descendants().filter(|node| node.tag_name().name() == "Project");
    Ok(projects.filter_map(|node| node.attribute("Path")).map(str::to_owned).collect())
}

/// What a `.slnf` file says.
struct SolutionFilter {
    solution: String,
    /// These paths start at the solution's folder, not at the filter's.
    projects: Vec<String>,
}

fn parse_slnf(text: &str) -> Result<SolutionFilter, ProjectFileProblem> {
    let json: Value = match serde_json::from_str(text) {
        Ok(json) => json,
        Err(error) => parse_lenient_json(text).ok_or(ProjectFileProblem::BadJson { message: error.to_string() })?,
    };
    let solution = json["solution"]["path"].as_str().ok_or(ProjectFileProblem::NoSolutionPath)?;
    let projects = match json["solution"]["projects"].as_array() {
        Some(projects) => projects.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        None => Vec::new(),
    };
    Ok(SolutionFilter { solution: solution.to_owned(), projects })
}

/// Parses JSON that has comment lines or trailing commas, which MSBuild accepts in a `.slnf`.
///
/// The comment lines are dropped, and the rest is read as YAML, which includes JSON and allows the commas.
fn parse_lenient_json(text: &str) -> Option<Value> {
    let lines: Vec<&str> = text.split(['\n', '\r']).filter(|line| !line.trim_start().starts_with("//")).collect();
    // Tabs become spaces, since YAML does not allow them as indentation.
    serde_saphyr::from_str(&lines.join("\n").replace('\t', " ")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_solutions_are_read_or_refused() {
        let seeds = [
            "Microsoft Visual Studio Solution File\r\nProject(\"{1}\") = \"A\", \"src\\A.csproj\", \"{2}\"\r\nEndProject",
            "<Solution><Folder Name='/a/'><Project Path='../src/A.csproj'/></Folder></Solution>",
            "// Filter\n{ \"solution\": { \"path\": \"A.sln\", \"projects\": [\"src\\\\A.csproj\",] } }",
        ];
        crate::fuzzer::fuzz(&seeds, |text| {
            let readings = [parse_sln(text), parse_slnx(text), parse_slnf(text).map(|filter| filter.projects)];
            for path in readings.iter().flatten().flatten() {
                RelPath::parse("a/b").resolve(path).has_extension(&["csproj"]);
            }
        });
    }
}
