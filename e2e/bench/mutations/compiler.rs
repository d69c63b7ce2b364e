//! The compilers whose word is the truth.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use symbridge_cache::text::RelPath;

use super::Language;
use super::errors::Errors;

pub(crate) struct Compiler {
    language: Language,
    root: PathBuf,
    /// Names our own C# compiler server, which keeps builds as quick as a developer's.
    server_id: String,
}

impl Compiler {
    pub(crate) fn new(language: Language, root: &Path) -> Result<Self> {
        ensure!(!matches!(language, Language::Go | Language::Rust), "for Go and Rust, use real-verdicts");
        if language == Language::Csharp {
            let restored =
                Command::new("dotnet").args(["restore", "--disable-build-servers"]).current_dir(root).output()?;
            ensure!(restored.status.success(), "{}", String::from_utf8_lossy(&restored.stdout));
        }
        Ok(Self { language, root: root.to_owned(), server_id: format!("symbridge-bench-{}", std::process::id()) })
    }

    pub(super) fn name(&self) -> &'static str {
        match self.language {
            Language::Csharp => "dotnet build",
            Language::Typescript => "tsc",
            _ => "pyright",
        }
    }

    /// The project that a .NET file is in; any other file is a unit of its own.
    pub(crate) fn unit_of(&self, path: &RelPath) -> RelPath {
        let is_project = |folder: &RelPath| {
            let mut entries = folder.under(&self.root).read_dir().into_iter().flatten().flatten();
            entries.any(|entry| entry.path().extension().is_some_and(|it| it == "csproj" || it == "vbproj"))
        };
        let mut above = std::iter::successors(Some(path.parent()), |it| (!it.is_root()).then(|| it.parent()));
        above.find(|it| self.language == Language::Csharp && is_project(it)).unwrap_or_else(|| path.clone())
    }

    pub(crate) fn run(&self) -> Result<Output> {
        let shared = format!("-p:UseSharedCompilation=true;SharedCompilationId={}", self.server_id);
        let (program, arguments): (_, &[&str]) = match self.language {
            Language::Csharp => ("dotnet", &["build", "--no-restore", "-v:q", "-m:1", "-nodeReuse:false", &shared]),
            Language::Typescript => ("tsc", &["--noEmit", "--pretty", "false"]),
            _ => ("pyright", &[]),
        };
        let output = Command::new(program).args(arguments).current_dir(&self.root).output();
        output.with_context(|| format!("cannot run {program}"))
    }

    /// A project file stands for the errors that are in none of its sources.
    pub(crate) fn broken_files(&self) -> Result<BTreeSet<RelPath>> {
        Ok(self.errors()?.places().cloned().collect())
    }

    pub(super) fn errors(&self) -> Result<Errors> {
        let output = self.run()?;
        let text = String::from_utf8_lossy(&output.stdout);
        let errors = Errors::read(&text, &self.root, self.language);
        ensure!(output.status.success() == errors.is_empty(), "{} ended with {}: {text}", self.name(), output.status);
        Ok(errors)
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        let Ok(listing) = Command::new("ps").args(["-A", "-ww", "-o", "pid=,args="]).output() else { return };
        let ours = format!("-pipename:{}", self.server_id);
        for line in String::from_utf8_lossy(&listing.stdout).lines().filter(|line| line.split(' ').any(|it| it == ours))
        {
            let _ = Command::new("kill").args(line.split_whitespace().next()).output();
        }
    }
}
