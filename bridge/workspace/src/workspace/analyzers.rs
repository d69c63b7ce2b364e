//! This module finds the analyzers that the settings add to the C# projects' own.

use std::path::PathBuf;

use symbridge_base::gap::Gap;
use symbridge_base::settings::ClientEnv;

use super::{Workspace, nuget};

/// The result of [`Workspace::extra_analyzers`].
#[derive(Default)]
pub struct ExtraAnalyzers {
    /// The assemblies, and the folders of the packages, that were found.
    pub paths: Vec<PathBuf>,
    /// Why some of those that the settings name will not run.
    pub problems: Vec<Gap>,
}

impl Workspace {
    /// Finds what `csharp.analyzers` names. Analyzers are code that runs, so an untrusted project gets none.
    pub fn extra_analyzers(&self, client_env: &ClientEnv) -> ExtraAnalyzers {
        let mut found = ExtraAnalyzers::default();
        let settings = self.settings();
        if !settings.analyzers.is_empty() && !self.machine.trusts(self.root()) {
            found.problems.push(Gap::ExtraAnalyzersUntrusted);
            return found;
        }
        for entry in &settings.analyzers {
            match self.find_analyzer(entry, client_env) {
                Ok(path) => found.paths.push(path),
                Err(problem) => found.problems.push(problem),
            }
        }
        found
    }

    /// `entry` is the path of an assembly, or a package as `id`, `id/version` or `id@version`.
    fn find_analyzer(&self, entry: &str, client_env: &ClientEnv) -> Result<PathBuf, Gap> {
        if entry.to_lowercase().ends_with(".dll") {
            let file = self.machine.folders.expand(&entry.replace('\\', "/"), self.root());
            return if file.is_file() { Ok(file) } else { Err(Gap::ExtraAnalyzerMissing { entry: entry.to_owned() }) };
        }
        let (id, version) = entry.split_once(['/', '@']).unwrap_or((entry, ""));
        nuget::folder_of(self, client_env, id.trim(), version.trim())
            .map_err(|error| Gap::ExtraAnalyzerPackageMissing { error })
    }
}
