//! A full run, made and read without symbridge.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

/// A fault that makes the tests run longer is drawn again.
const LIMIT_SECONDS: &str = "120";

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Runner {
    Dotnet,
    Pytest,
}

impl Runner {
    pub(super) fn language(self) -> &'static str {
        ["csharp", "python"][self as usize]
    }

    /// As `Class/Method`, or a function's name. `None` if the run did not come to its end.
    pub(super) fn failures(self, root: &Path, is_first: bool) -> Result<Option<BTreeSet<String>>> {
        let words: &[&str] = match self {
            Self::Dotnet if is_first => &["dotnet", "test", "-tl:off"],
            Self::Dotnet => &[
                "dotnet",
                "test",
                "-tl:off",
                "--no-restore",
                "--blame-hang-timeout=20s",
                "--blame-hang-dump-type=none",
                "--results-directory=obj",
            ],
            Self::Pytest => &["pytest", "-q", "-rfE", "--tb=no"],
        };
        let mut command = Command::new("timeout");
        command.args(["-s", "KILL", if is_first { "0" } else { LIMIT_SECONDS }]).args(words).current_dir(root);
        let output = command.env("PYTHONDONTWRITEBYTECODE", "1").output().context("cannot run the tests")?;
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let has_ended = match self {
            Self::Dotnet => printed.contains("! ") && printed.contains("Total: ") && !printed.contains("Aborted"),
            Self::Pytest => matches!(output.status.code(), Some(0 | 1)),
        };
        let name = |line: &str| {
            let parts: Vec<&str> = match self {
                Self::Dotnet => line.strip_prefix("  Failed ")?.split(['(', ' ']).next()?.split(['.', '+']).collect(),
                Self::Pytest => line
                    .strip_prefix("FAILED ")
                    .or(line.strip_prefix("ERROR "))?
                    .split(['[', ' '])
                    .next()?
                    .split("::")
                    .skip(1)
                    .collect(),
            };
            Some(parts[parts.len().saturating_sub(2)..].join("/"))
        };
        Ok(has_ended.then(|| printed.lines().filter_map(name).collect()))
    }
}
