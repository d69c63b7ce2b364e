//! Has gopls load a repository's modules together where one uses another.
//!
//! Without a `go.work`, gopls looks at each module alone, and so does not know what the others do with its code.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use symbridge_cache::text::RelPath;

use crate::launch::Launch;

/// `go.work` files came with this version of Go.
const OLDEST_VERSION: [u32; 2] = [1, 18];

/// Writes a `go.work` into `run_folder`, if the project has none and its modules replace each other. Returns its path.
pub(super) fn write_workspace(launch: &Launch, run_folder: &Path) -> io::Result<Option<PathBuf>> {
    let has_own = launch.root().ancestors().any(|folder| folder.join("go.work").exists());
    if has_own || !launch.files_named("go.work").is_empty() {
        return Ok(None);
    }

    let manifests = launch.files_named("go.mod");
    let text_of =
        |manifest: &RelPath| launch.index.read_source(manifest).map(|it| it.text().to_owned()).unwrap_or_default();
    // These are the manifests of the workspace's modules: both ends of each `replace` that leads to a module of the project.
    let mut joined = BTreeSet::new();
    for manifest in &manifests {
        for folder in replacement_folders(&text_of(manifest)) {
            let other = manifest.parent().resolve(folder).child("go.mod");
            if manifests.contains(&other) {
                joined.extend([manifest.clone(), other]);
            }
        }
    }
    let texts: Vec<String> = joined.iter().map(text_of).collect();
    // Go refuses a workspace in which two modules have one name, as copies of an example may.
    let names: BTreeSet<&str> = texts.iter().filter_map(|text| directive(text, "module")).collect();
    if joined.is_empty() || names.len() < joined.len() {
        return Ok(None);
    }

    // A workspace must ask for at least the version that any of its modules does.
    let versions = texts.iter().filter_map(|text| directive(text, "go")).map(version_numbers);
    let version = versions.chain([OLDEST_VERSION.to_vec()]).max().unwrap_or_default();
    let mut workspace = format!("go {}\n", version.iter().map(u32::to_string).collect::<Vec<_>>().join("."));
    for manifest in &joined {
        // JSON's quoting is also Go's.
        workspace += &format!("use {}\n", serde_json::json!(manifest.parent().under(launch.root())));
    }

    let file = run_folder.join("go.work");
    std::fs::write(&file, workspace)?;
    Ok(Some(file))
}

/// Returns the `../lib` of each `replace example.org/lib => ../lib` in a `go.mod`.
fn replacement_folders(text: &str) -> Vec<&str> {
    let targets =
        text.lines().filter_map(|line| line.split("//").next()?.split_once("=>")?.1.split_whitespace().next());
    targets.map(|target| target.trim_matches('"')).filter(|target| target.starts_with('.')).collect()
}

/// Returns the word after `keyword`, from the first line that begins with it.
fn directive<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        if words.next()? == keyword { words.next() } else { None }
    })
}

/// Returns `[1, 23]` for `1.23`, and for a prerelease such as `1.23rc1`.
fn version_numbers(version: &str) -> Vec<u32> {
    let release = version.split(char::is_alphabetic).next().unwrap_or_default();
    release.split('.').map_while(|number| number.parse().ok()).collect()
}
