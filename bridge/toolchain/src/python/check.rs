//! This module runs one Python checker, and reads its errors and the files that it has checked.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use symbridge_base::gap::{Gap, WhyNotCompiled};
use symbridge_cache::text::RelPath;
use symbridge_servers::process::Command;

use super::checkers::{Checker, mypy_knows_its_files};
use super::projects::Project;
use super::run_time;
use crate::context::{ColumnUnit, Context, Output, Position, Step};
use crate::report::{Finding, Report, Weight};

/// The most bytes of file names in one command. Windows allows 32 KB for all of it.
const MAX_ARGUMENT_BYTES: usize = if cfg!(windows) { 24_000 } else { 200_000 };
/// The codes of all the checkers for a module that they cannot find.
const UNRESOLVED_IMPORT: &[&str] =
    &["unresolved-import", "import-not-found", "import", "missing-import", "reportMissingImports"];

/// Each of these matches one diagnostic, with the groups `path`, `severity` and `message`. They may also have `cell`,
/// `line`, `column` and `code`.
static TY_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?<path>.+?):(?:cell (?<cell>\d+):)?(?:(?<line>\d+):(?<column>\d+):)? (?<severity>error|warning)\[(?<code>[\w-]+)\] (?<message>.*)",
    )
});
static PYREFLY_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^ ?(?<severity>ERROR|WARN) (?<path>.+?)(?:#(?<cell>\d+))?:(?<line>\d+):(?<column>\d+)[-\d:]*: (?<message>.*) \[(?<code>[\w-]+)\]\r?$",
    )
});
static MYPY_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?<path>.+?):(?:(?<line>\d+):)?(?:(?<column>\d+):)?(?:\d+:\d+:)? (?<severity>error): (?<message>.*?)(?:  \[(?<code>[\w-]+)\])?\r?$",
    )
});
static PYRIGHT_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^  (?<path>\S.*?):(?<line>\d+):(?<column>\d+) - (?<severity>error|warning): (?<message>(?:.*\n  \x{a0})*.*?)(?: \((?<code>report\w+)\))?\r?$",
    )
});

/// Each of these matches a line in which a checker's log names a file that it checks.
static TY_FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r" Checking file '(.+)'\r?$"));
static PYREFLY_FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^    (\S.*\.(?:pyi?|ipynb))\r?$"));
static MYPY_FILE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^LOG: +Found source: +BuildSource\(path='(.+?)', module"));
static PYRIGHT_FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\d+ms: (file:\S+)"));

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?m){text}")).expect("the pattern is valid")
}

/// Runs one checker on some of a project's files.
pub(super) struct Check {
    pub(super) checker: Checker,
    pub(super) program: PathBuf,
    pub(super) project: Project,
    pub(super) files: Files,
}

/// Says which files are checked, and by which standard.
pub(super) enum Files {
    /// Those that the project's settings for the checker choose. All errors count.
    Configured,
    /// As `Configured`, but only those at or below this path.
    ConfiguredPart(RelPath),
    /// These files. Only the errors that would make them fail when run count.
    Named(Vec<RelPath>),
}

impl Step for Check {
    fn run(&self, cx: &mut Context) -> Result<Report, Gap> {
        let mut report = Report::default();
        for arguments in self.file_arguments(cx) {
            report.extend(self.run_on(cx, &arguments)?);
        }
        // The copy has no repository, so a checker does not know to pass over a folder such as `build`.
        report.findings.retain(|finding| !cx.is_ignored(&finding.document.path) || self.names(&finding.document.path));
        if matches!(self.files, Files::Named(_)) {
            run_time::keep_only_failures(&mut report.findings);
        }

        for finding in &mut report.findings {
            if is_unresolved_import(finding) && finding.weight != Weight::Warning {
                finding.weight = Weight::NotFound;
                // An import inside a function or a `try` is mostly of a package that the project can do without.
                if !run_time::is_indented(finding) {
                    report.doubts.insert(finding.document.path.clone(), WhyNotCompiled::UnresolvedImports);
                }
            }
        }
        Ok(report)
    }
}

impl Check {
    /// Whether the file at `path` has been asked for by name.
    fn names(&self, path: &RelPath) -> bool {
        matches!(&self.files, Files::Named(files) if files.contains(path))
    }

    /// Returns the files and folders to put on the command line, as one list for each run of the checker. A long list
    /// is split to fit [`MAX_ARGUMENT_BYTES`]. A single empty list leaves the choice of files to the checker's
    /// settings.
    fn file_arguments(&self, cx: &Context) -> Vec<Vec<PathBuf>> {
        let folder = &self.project.folder;
        let paths = match &self.files {
            Files::Configured if self.checker != Checker::Mypy || mypy_knows_its_files(cx, folder) => {
                return vec![Vec::new()];
            }
            Files::Configured => std::slice::from_ref(folder),
            Files::ConfiguredPart(part) => std::slice::from_ref(part),
            Files::Named(files) => files,
        };

        let mut lists: Vec<Vec<PathBuf>> = Vec::new();
        let mut room = 0;
        for path in paths.iter().filter(|path| cx.in_copy(path).exists()) {
            // With `./` in front, no name reads as an option.
            let argument = format!("./{}", path.below(folder).unwrap_or_default().as_str());
            if argument.len() >= room {
                lists.push(Vec::new());
                room = MAX_ARGUMENT_BYTES;
            }
            room = room.saturating_sub(argument.len() + 1);
            lists.last_mut().expect("a list has been added").push(argument.into());
        }
        lists
    }

    fn run_on(&self, cx: &mut Context, arguments: &[PathBuf]) -> Result<Report, Gap> {
        let name = self.checker.name();
        let output = cx.run(name, self.command(cx, arguments))?;
        let mut report = Report { findings: self.findings_in(cx, &output), ..Report::default() };

        // Each checker exits with 1 if it has found errors, and with more if something has kept it from checking.
        if output.exit_code > 1 || (output.exit_code == 1 && report.findings.is_empty()) {
            let Some(first) = report.findings.first() else { return Err(cx.failure(name, &last_complaint(&output))) };
            report.gaps.push(Gap::BuildAlreadyFails { code: first.code.clone(), message: first.message.clone() });
            return Ok(report);
        }
        // Settings can make warnings fail the check.
        if output.exit_code == 1 && !report.has_errors() {
            for finding in &mut report.findings {
                finding.weight = Weight::Error;
            }
        }

        for path in self.checked_files(cx, arguments, &output)? {
            report.add_checked(name, path);
        }
        Ok(report)
    }

    /// Makes the checker's command. The options `-vv`, `--verbose` and `--stats` have it log each file that it checks,
    /// which [`Self::checked_files`] reads.
    fn command(&self, cx: &Context, arguments: &[PathBuf]) -> Command {
        let Project { folder, interpreter, search_path } = &self.project;
        let joined_search_path = std::env::join_paths(search_path).unwrap_or_default();
        let mut command = cx.command(&self.program, folder);
        command.env("PYTHONDONTWRITEBYTECODE", "1").env("PYTHONIOENCODING", "utf-8").env("NO_COLOR", "1");

        let interpreter_option = match self.checker {
            Checker::Ty => {
                // The user's `TY_LOG` would override the level of logging that `-vv` sets.
                command.args(["check", "--output-format=concise", "--no-progress", "-vv"]).env_remove("TY_LOG");
                for folder in search_path {
                    command.arg("--extra-search-path").arg(folder);
                }
                "--python"
            }
            Checker::Pyrefly => {
                command.args(["check", "--output-format=min-text"]);
                // Without settings it would look for few kinds of errors.
                if matches!(self.files, Files::Named(_)) {
                    command.arg("--preset=default");
                }
                for folder in search_path {
                    command.arg("--search-path").arg(folder);
                }
                "--python-interpreter-path"
            }
            Checker::Mypy => {
                command.args(["--verbose", "--no-pretty", "--show-column-numbers", "--show-error-codes"]);
                command.args(["--no-color-output", "--hide-error-context", "--no-install-types"]);
                command.arg("--cache-dir").arg(cx.cache_for(folder.as_str())).env("MYPYPATH", joined_search_path);
                "--python-executable"
            }
            Checker::Pyright | Checker::Basedpyright => {
                command.args(["--stats", "--verbose"]).env("PYTHONPATH", joined_search_path);
                // The wrapper from PyPI would look for a newer version.
                command.env("PYRIGHT_PYTHON_IGNORE_WARNINGS", "1");
                "--pythonpath"
            }
        };
        if let Some(interpreter) = interpreter {
            command.arg(interpreter_option).arg(interpreter);
        }
        command.args(arguments);
        command
    }

    fn findings_in(&self, cx: &mut Context, output: &Output) -> Vec<Finding> {
        let (line_pattern, unit) = match self.checker {
            Checker::Ty => (&TY_LINE, ColumnUnit::Char),
            Checker::Pyrefly => (&PYREFLY_LINE, ColumnUnit::Char),
            Checker::Mypy => (&MYPY_LINE, ColumnUnit::Byte),
            Checker::Pyright | Checker::Basedpyright => (&PYRIGHT_LINE, ColumnUnit::Utf16),
        };
        // mypy prints an error that stops it to the other stream.
        let printed = if self.checker == Checker::Mypy {
            format!("{}\n{}", output.stdout, output.stderr)
        } else {
            output.stdout.clone()
        };

        let mut findings = Vec::new();
        for found in line_pattern.captures_iter(&printed) {
            let text = |group: &str| found.name(group).map_or("", |part| part.as_str());
            let file = cx.in_copy(&self.project.folder).join(text("path"));
            // A line such as `mypy: error: unrecognized arguments` fits the pattern too, but is about no file.
            if !file.is_file() {
                continue;
            }
            let mut position = Position {
                file,
                line: text("line").parse().unwrap_or(1),
                column: text("column").parse().unwrap_or(1),
                unit,
            };
            let mut message = text("message").to_owned();
            // A notebook's lines are counted within a cell, and say nothing about its file.
            if !text("cell").is_empty() {
                position = Position::start_of(position.file);
                message = format!("in cell {}: {message}", text("cell"));
            }

            let mut finding = cx.error_at(&position, text("code"), &message);
            if !text("severity").eq_ignore_ascii_case("error") {
                finding.weight = Weight::Warning;
            }
            findings.push(finding);
        }
        findings
    }

    /// Returns the files that the checker says it has checked.
    fn checked_files(&self, cx: &Context, arguments: &[PathBuf], output: &Output) -> Result<BTreeSet<RelPath>, Gap> {
        let settings;
        let (file_pattern, log) = match self.checker {
            Checker::Ty => (&TY_FILE, &output.stderr),
            Checker::Mypy => (&MYPY_FILE, &output.stderr),
            Checker::Pyright | Checker::Basedpyright => (&PYRIGHT_FILE, &output.stdout),
            Checker::Pyrefly => {
                // It has a command of its own for that.
                let mut command = cx.command(&self.program, &self.project.folder);
                command.args(["dump-config", "--max-files=all", "--skip-interpreter-query"]).args(arguments);
                settings = cx.run(self.checker.name(), command)?;
                (&PYREFLY_FILE, &settings.stdout)
            }
        };

        let mut files = BTreeSet::new();
        for found in file_pattern.captures_iter(log) {
            let file = symbridge_servers::absolute_path(&found[1]).unwrap_or_else(|| PathBuf::from(&found[1]));
            files.extend(cx.path_of(&cx.in_copy(&self.project.folder).join(file)));
        }
        Ok(files)
    }
}

pub(super) fn is_unresolved_import(finding: &Finding) -> bool {
    UNRESOLVED_IMPORT.contains(&finding.code.as_str())
}

/// Returns the last lines that a checker has printed, without those of the log that it was asked for.
fn last_complaint(output: &Output) -> String {
    let is_log = |line: &&str| line.starts_with("LOG:") || line.contains(" DEBUG ") || line.contains(" INFO ");
    let lines: Vec<&str> = output.stdout.lines().chain(output.stderr.lines()).filter(|line| !is_log(line)).collect();
    lines[lines.len().saturating_sub(3)..].join(" ")
}
