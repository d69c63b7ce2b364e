//! A full run, made and read without symbridge.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use symbridge_cache::text::words::words;

/// A fault that makes the tests run longer is drawn again.
const LIMIT_SECONDS: &str = "240";

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Runner {
    Dotnet,
    Pytest,
    Go,
    Vitest,
}

impl Runner {
    pub(super) fn language(self) -> &'static str {
        match self {
            Self::Dotnet => "csharp",
            Self::Pytest => "python",
            Self::Go => "go",
            Self::Vitest => "typescript",
        }
    }

    /// Runs all tests and returns those that fail, or `None` if the run did not come to its end. A test is named as
    /// `Class/Method` or by its function, and for vitest by its file.
    pub(super) fn failures(self, root: &Path, is_first: bool) -> Result<Option<BTreeSet<String>>> {
        let mut command = Command::new("timeout");
        command.args(["-s", "KILL", if is_first { "0" } else { LIMIT_SECONDS }]);
        command.args(self.command_line(is_first).split(' ')).current_dir(root);
        command.env("PYTHONDONTWRITEBYTECODE", "1").env("NO_COLOR", "1");
        let output = command.output().context("cannot run the tests")?;
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();

        let has_result = matches!(output.status.code(), Some(0 | 1));
        let has_ended = match self {
            Self::Dotnet => printed.contains("! ") && printed.contains("Total: ") && !printed.contains("Aborted"),
            Self::Pytest => has_result,
            Self::Go => has_result && !printed.contains("[build failed]") && !printed.contains("\npanic: "),
            Self::Vitest => has_result && printed.contains(" Test Files "),
        };
        if !has_ended {
            return Ok(None);
        }
        Ok(Some(printed.lines().filter_map(|line| self.failed_test(line)).collect()))
    }

    fn command_line(self, is_first: bool) -> &'static str {
        match self {
            Self::Dotnet if is_first => "dotnet test -tl:off",
            Self::Dotnet => {
                "dotnet test -tl:off --no-restore --blame-hang-timeout=20s --blame-hang-dump-type=none \
                 --results-directory=obj"
            }
            Self::Pytest => "pytest -q -rfE --tb=no",
            // Without the count, symbridge's run would be answered from Go's cache of this one.
            Self::Go => "go test -count=1 ./...",
            Self::Vitest => "npx --no-install vitest run",
        }
    }

    fn failed_test(self, line: &str) -> Option<String> {
        let parts: Vec<&str> = match self {
            Self::Dotnet => line.strip_prefix("  Failed ")?.split(['(', ' ']).next()?.split(['.', '+']).collect(),
            Self::Pytest => {
                let id = line.strip_prefix("FAILED ").or(line.strip_prefix("ERROR "))?.split(['[', ' ']).next()?;
                id.split("::").skip(1).collect()
            }
            Self::Go => vec![line.strip_prefix("--- FAIL: ")?.split(' ').next()?],
            Self::Vitest => vec![line.strip_prefix(" FAIL ")?.split(' ').find(|word| word.contains(".test."))?],
        };
        Some(parts[parts.len().saturating_sub(2)..].join("/"))
    }

    /// Whether symbridge's `answer` has a failure of `test`.
    pub(super) fn is_reported(self, answer: &str, test: &str) -> bool {
        let mut rows = answer.lines().filter_map(|line| line.strip_prefix("  "));
        match self {
            Self::Vitest => answer.lines().any(|line| line.ends_with(test)),
            Self::Go => rows.any(|row| words(row).take(2).any(|word| word == test)),
            Self::Dotnet | Self::Pytest => rows.any(|row| {
                let name = row.trim_start_matches(char::is_numeric).split([':', '(', '[']).next().unwrap_or_default();
                format!("/{}", name.trim().replace(['.', '+'], "/")).ends_with(&format!("/{test}"))
            }),
        }
    }
}
