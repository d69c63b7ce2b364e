//! Solutions and projects as the C# servers see them, and a `dotnet` that only restores, and lists
//! its option `sdks`.

use std::path::{Path, PathBuf};

use serde_json::json;
use symbridge_tests::script::Script;

use crate::{files, wire};

/// The one type of a package. It resolves only in a restored project.
pub(crate) const LIBRARY_TEXT: &str = "namespace Vendor;\n\npublic class Ledger\n{\n    public void Post() { }\n}\n";
/// What a generator adds to a project that names it.
pub(crate) const GENERATED_TEXT: &str =
    "namespace Shop.Core;\n\npublic class Wiring\n{\n    public void Wire() { new Orders().Find(9); }\n}\n";

pub(crate) struct Project {
    pub(crate) file: PathBuf,
    text: String,
}

impl Project {
    pub(crate) fn read(file: &Path) -> Self {
        Self { file: file.to_owned(), text: std::fs::read_to_string(file).unwrap_or_default() }
    }

    pub(crate) fn error(&self) -> Option<&'static str> {
        self.text.contains("Missing.Sdk").then_some("The SDK 'Missing.Sdk' specified could not be found.")
    }

    pub(crate) fn warning(&self) -> Option<&'static str> {
        self.text.contains("Old.Package").then_some("Package 'Old.Package' has a known vulnerability")
    }

    pub(crate) fn has_generator(&self) -> bool {
        self.text.contains("Wiring.Generator")
    }

    pub(crate) fn frameworks(&self) -> usize {
        self.text.split("TargetFrameworks>").nth(1).map_or(1, |list| list.split(';').count())
    }

    pub(crate) fn folder(&self) -> &Path {
        self.file.parent().unwrap()
    }

    pub(crate) fn assets(&self) -> PathBuf {
        self.folder().join("obj/project.assets.json")
    }

    /// Whether its assets list the package.
    pub(crate) fn has_library(&self) -> bool {
        std::fs::read_to_string(self.assets()).is_ok_and(|assets| assets.contains("Vendor"))
    }

    pub(crate) fn sources(&self) -> Vec<PathBuf> {
        let is_removed =
            |file: &Path| self.text.contains(&format!("Remove=\"{}\"", file.file_name().unwrap().display()));
        let is_compiled = |file: &PathBuf| file.extension() == Some("cs".as_ref()) && !is_removed(file);
        files::below(self.folder()).into_iter().filter(is_compiled).collect()
    }
}

/// The projects of a solution in any of its formats; `None` if it cannot be read.
pub(crate) fn projects_of(script: &Script, solution: &Path) -> Option<Vec<PathBuf>> {
    let text = std::fs::read_to_string(solution).ok().filter(|_| script.option("unreadable-solution").is_none())?;
    let listed = text.split('"').filter(|it| it.ends_with(".csproj"));
    Some(listed.map(|path| solution.parent().unwrap().join(path.replace('\\', "/"))).collect())
}

pub(crate) fn run(script: &Script, arguments: &[String]) {
    script.record_event(&arguments[0], json!(arguments[1..]));
    if arguments[0] == "--list-sdks" {
        wire::write_raw(script.option("sdks").unwrap_or_default().as_bytes());
    }
    if arguments[0] != "restore" {
        return;
    }
    // Like the real one, it writes its files whether or not it got the packages.
    let is_offline = script.option("offline").is_some();
    let libraries = if is_offline { json!({}) } else { json!({ "Vendor/1.0.0": {} }) };
    for project in projects_of(script, Path::new(&arguments[1])).unwrap() {
        let assets = Project::read(&project).assets();
        std::fs::create_dir_all(assets.parent().unwrap()).unwrap();
        std::fs::write(&assets, json!({ "libraries": libraries }).to_string()).unwrap();
        let outcome = json!({ "version": 2, "success": !is_offline });
        std::fs::write(assets.with_file_name("project.nuget.cache"), outcome.to_string()).unwrap();
    }
    if is_offline {
        eprintln!("App.csproj : error NU1301: Unable to load the service index");
        std::process::exit(1);
    }
}
