//! The analyzers that the settings add to the C# projects' own.

use std::path::PathBuf;

use symbridge_base::gap::Gap;
use symbridge_base::settings::ClientEnv;

use super::{Workspace, nuget};

#[derive(Default)]
pub struct ExtraAnalyzers {
    /// Assemblies, and the folders of packages.
    pub paths: Vec<PathBuf>,
    /// Why some of those that the settings name will not run.
    pub problems: Vec<Gap>,
}

impl Workspace {
    pub fn extra_analyzers(&self, client_env: &ClientEnv) -> ExtraAnalyzers {
        let mut found = ExtraAnalyzers::default();
        let settings = self.settings();
        if !settings.analyzers.is_empty() && !self.machine.trusts(self.root()) {
            found.problems.push(Gap::ExtraAnalyzersUntrusted);
            return found;
        }
        for typed in &settings.analyzers {
            if typed.to_lowercase().ends_with(".dll") {
                let file = self.machine.folders.expand(&typed.replace('\\', "/"), self.root());
                if file.is_file() {
                    found.paths.push(file);
                } else {
                    found.problems.push(Gap::ExtraAnalyzerMissing { entry: typed.clone() });
                }
                continue;
            }
            let (id, version) = typed.split_once(['/', '@']).unwrap_or((typed, ""));
            match nuget::folder_of(self, client_env, id.trim(), version.trim()) {
                Ok(folder) => found.paths.push(folder),
                Err(error) => found.problems.push(Gap::ExtraAnalyzerPackageMissing { error }),
            }
        }
        found
    }
}
