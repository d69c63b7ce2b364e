//! The analyzers that the settings add to the C# projects' own.

use std::path::PathBuf;

use super::Workspace;
use crate::packages;
use crate::settings::Surroundings;

#[derive(Default)]
pub(crate) struct ExtraAnalyzers {
    /// Assemblies, and the folders of packages.
    pub(crate) paths: Vec<PathBuf>,
    /// Why some of those that the settings name will not run.
    pub(crate) problems: Vec<String>,
}

impl Workspace {
    pub(crate) fn extra_analyzers(&self, surroundings: &Surroundings) -> ExtraAnalyzers {
        let mut found = ExtraAnalyzers::default();
        let settings = self.settings();
        if !settings.analyzers.is_empty() && !self.machine.trusts(self.root()) {
            let who = "only a project that is registered, or named on symbridge's command line, may choose what runs";
            found.problems.push(format!("csharp.analyzers is not used, because {who}"));
            return found;
        }
        for typed in &settings.analyzers {
            if typed.to_lowercase().ends_with(".dll") {
                let file = self.machine.folders.expand(&typed.replace('\\', "/"), self.root());
                if file.is_file() {
                    found.paths.push(file);
                } else {
                    found.problems.push(format!("csharp.analyzers names {typed}, which is not there"));
                }
                continue;
            }
            let (id, version) = typed.split_once(['/', '@']).unwrap_or((typed, ""));
            match packages::folder_of(self, surroundings, id.trim(), version.trim()) {
                Ok(folder) => found.paths.push(folder),
                Err(error) => found.problems.push(format!("csharp.analyzers: {}", error.message)),
            }
        }
        found
    }
}
