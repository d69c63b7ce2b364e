//! A copy of a project as it is just after cloning, set up for one server and for no network.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

const NO_SOURCES: &str = "<configuration>\n  <packageSources><clear /></packageSources>\n</configuration>\n";

pub(super) struct ProjectCopy {
    pub(super) root: PathBuf,
    _folder: TempDir,
}

impl ProjectCopy {
    pub(super) fn new(project: &Path, server: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let root = folder.path().canonicalize()?;
        crate::corpus::copy(project, &root)?;
        remove_outputs_and_feeds(&root)?;
        fs::write(root.join("nuget.config"), NO_SOURCES)?;
        crate::run::product::choose_csharp_server(&root, server)?;
        Ok(Self { root, _folder: folder })
    }
}

/// Removes what a restore or a build has left, and every file that could name a package source.
fn remove_outputs_and_feeds(root: &Path) -> Result<()> {
    let entries: Vec<_> = ignore::WalkBuilder::new(root).standard_filters(false).build().collect::<Result<_, _>>()?;
    for entry in entries {
        let path = entry.path();
        // It may have gone with its folder.
        if !path.is_file() {
            continue;
        }
        if entry.file_name().eq_ignore_ascii_case("nuget.config") {
            fs::remove_file(path)?;
        } else if path.extension().is_some_and(|it| it == "csproj" || it == "vbproj" || it == "fsproj") {
            for output in [path.with_file_name("bin"), path.with_file_name("obj")] {
                if output.is_dir() {
                    fs::remove_dir_all(output)?;
                }
            }
        }
    }
    Ok(())
}
