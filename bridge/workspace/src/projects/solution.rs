//! The projects that a `.sln`, `.slnx` or `.slnf` lists.

use symbridge_base::gap::Gap;
use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;

use super::{is_project_file, locate, read, respelled};

/// The C# ones. Fails with a phrase that follows the file's name. A project file lists itself.
pub fn projects_of(index: &Index, file: &RelPath) -> Result<Vec<RelPath>, String> {
    let mut projects = projects_in_any_language(index, file)?;
    projects.retain(|path| path == file || path.has_extension(&["csproj"]));
    Ok(projects)
}

pub(super) fn projects_in_any_language(index: &Index, file: &RelPath) -> Result<Vec<RelPath>, String> {
    Ok(entries(index, file)?.into_iter().map(|path| respelled(index, path)).collect())
}

/// A gap for each project that the solution `file` lists, and that a build here would not find, or one for why
/// it cannot be read.
pub fn missing_entries(index: &Index, file: &RelPath) -> Vec<Gap> {
    let mut gaps = Vec::new();
    let paths = match entries(index, file) {
        Ok(paths) => paths,
        Err(message) => return vec![Gap::UnreadableProjectFile { path: file.clone(), message }],
    };
    for path in paths {
        // The other entries are solution folders and web sites.
        if path == *file || !is_project_file(&path) || path.under(index.root()).exists() {
            continue;
        }
        let real = respelled(index, path.clone());
        let solution = file.clone();
        let gap = if real != path {
            Gap::MisspelledProject { solution, project: path, on_disk: real }
        } else if path.as_str().contains(char::REPLACEMENT_CHARACTER) {
            Gap::UndecodedProjectPath { solution, project: path }
        } else {
            Gap::MissingProject { solution, project: path }
        };
        gaps.push(gap);
    }
    gaps
}

/// The paths as the solution spells them.
fn entries(index: &Index, file: &RelPath) -> Result<Vec<RelPath>, String> {
    let text = read(index, file)?;
    let (base, written) = match file.extension().to_ascii_lowercase().as_str() {
        "sln" => (file.clone(), classic(&text)?),
        "slnx" => (file.clone(), xml(&text)?),
        "slnf" => {
            let (solution, projects) = filter(&text)?;
            (locate(index, &file.parent(), &solution), projects)
        }
        _ => return Ok(vec![file.clone()]),
    };
    Ok(written.iter().map(|path| locate(index, &base.parent(), path)).collect())
}

/// Reads lines such as `Project("{type}") = "Name", "src\App.csproj", "{id}"`.
fn classic(text: &str) -> Result<Vec<String>, String> {
    if !text.contains("Solution") && !text.contains("Project(") {
        return Err("has no `Microsoft Visual Studio Solution File` header".into());
    }
    let entries = text.split(['\n', '\r']).filter(|line| line.trim_start().starts_with("Project("));
    Ok(entries.filter_map(|line| Some(line.split('"').nth(5)?.to_owned())).collect())
}

fn xml(text: &str) -> Result<Vec<String>, String> {
    let document = symbridge_base::xml::parse(text)?;
    let projects = document.descendants().filter(|node| node.tag_name().name() == "Project");
    Ok(projects.filter_map(|node| Some(node.attribute("Path")?.to_owned())).collect())
}

/// The solution that is filtered, and the projects as that solution writes them.
fn filter(text: &str) -> Result<(String, Vec<String>), String> {
    // Visual Studio writes strict JSON; MSBuild also takes comment lines and trailing commas.
    let lenient = || {
        let lines: Vec<&str> = text.split(['\n', '\r']).filter(|line| !line.trim_start().starts_with("//")).collect();
        serde_saphyr::from_str(&lines.join("\n").replace('\t', " ")).ok()
    };
    let json: serde_json::Value =
        serde_json::from_str(text).or_else(|error| lenient().ok_or(format!("is not valid JSON: {error}")))?;
    let solution = json["solution"]["path"].as_str().ok_or("has no `solution.path`")?;
    let projects = json["solution"]["projects"].as_array().into_iter().flatten();
    Ok((solution.to_owned(), projects.filter_map(|it| Some(it.as_str()?.to_owned())).collect()))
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
            for path in [classic(text), xml(text), filter(text).map(|(_, it)| it)].iter().flatten().flatten() {
                RelPath::parse("a/b").resolve(path).has_extension(&["csproj"]);
            }
        });
    }
}
