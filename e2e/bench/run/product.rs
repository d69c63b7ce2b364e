//! Runs symbridge with its state in a temporary home.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::questions::Question;
use crate::mcp::{Answer, Session};
use crate::process;

pub(crate) struct Symbridge {
    binary: PathBuf,
}

/// A `SYMBRIDGE_HOME`, empty at first, for one project.
pub(crate) struct Home<'a> {
    symbridge: &'a Symbridge,
    project: &'a Path,
    folder: TempDir,
}

impl Symbridge {
    pub(crate) fn new(binary: &Path) -> Self {
        Self { binary: binary.into() }
    }

    pub(crate) fn empty_home<'a>(&'a self, project: &'a Path) -> Result<Home<'a>> {
        Ok(Home { symbridge: self, project, folder: tempfile::tempdir()? })
    }
}

impl Home<'_> {
    pub(crate) fn serve(&self) -> Result<Session> {
        self.start(&mut self.command(), &[])
    }

    pub(crate) fn serve_all_tools(&self) -> Result<Session> {
        self.start(&mut self.command(), &["--tools", "all"])
    }

    /// Without a shared host, so that the language servers are the session's own descendants. A call
    /// waits for them nearly as long as the session waits for its reply.
    pub(crate) fn serve_alone_and_patiently(&self) -> Result<Session> {
        self.serve_patiently_by(self.command())
    }

    /// As [`Self::serve_alone_and_patiently`], with a `command` that has more variables set.
    pub(crate) fn serve_patiently_by(&self, mut command: Command) -> Result<Session> {
        command.env("SYMBRIDGE_STANDALONE", "1").env("DOTNET_CLI_TELEMETRY_OPTOUT", "1");
        command.env("SYMBRIDGE_LOAD_WAIT_SECONDS", "240").env("SYMBRIDGE_TOOL_TIMEOUT_SECONDS", "280");
        self.start(&mut command, &["--tools", "all"])
    }

    /// With the folder of `language_server` first on `PATH`.
    pub(super) fn serve_with(&self, language_server: &Path) -> Result<Session> {
        let folder = std::path::absolute(language_server)?.parent().map(Path::to_owned);
        let path = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths(folder.into_iter().chain(std::env::split_paths(&path)))?;
        self.start(self.command().env("PATH", path), &[])
    }

    /// The client's own process, and then the host's.
    pub(super) fn processes(&self, session: &mut Session) -> Result<[u32; 2]> {
        // Only an answer shows that the host has started.
        session.call("get_language_server_status", &json!({}))?;
        let status: Value = serde_json::from_str(&process::timed(self.command().args(["status", "--json"]))?.1)?;
        Ok([session.process_id(), status["hosts"][0]["pid"].as_u64().context("no host is running")? as u32])
    }

    /// Returns the seconds that it took.
    pub(crate) fn index(&self) -> Result<f64> {
        Ok(process::timed(self.command().arg("index").arg(self.project).arg("--syntax-only"))?.0)
    }

    /// Indexes with the language servers too. Returns the seconds that it took.
    pub(crate) fn index_fully(&self, stores_bindings: bool) -> Result<f64> {
        let mut command = self.command();
        command.env("SYMBRIDGE_STORE_BINDINGS", stores_bindings.to_string());
        Ok(process::timed(command.arg("index").arg(self.project))?.0)
    }

    pub(crate) fn megabytes(&self) -> f64 {
        let entries = ignore::WalkBuilder::new(self.folder.path()).standard_filters(false).build().flatten();
        entries.filter_map(|entry| entry.metadata().ok()).map(|metadata| metadata.len()).sum::<u64>() as f64 / 1e6
    }

    /// Each session has a new host, which ends with it.
    fn start(&self, command: &mut Command, flags: &[&str]) -> Result<Session> {
        let mut session = Session::start(command.args(["serve", "--project"]).arg(self.project).args(flags))?;
        session.clean_up.insert(self.command()).arg("stop");
        Ok(session)
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.symbridge.binary);
        command.env("SYMBRIDGE_HOME", self.folder.path()).env("SYMBRIDGE_AUTO_INSTALL", "0");
        command.env("SERENA_HOME", self.folder.path().join("serena")).env("SYMBRIDGE_STANDALONE", "0");
        command
    }
}

/// Replaces the settings of the project at `root`, which must be a copy.
pub(crate) fn choose_csharp_server(root: &Path, server: &str) -> Result<()> {
    let folder = root.join(".symbridge");
    std::fs::create_dir_all(&folder)?;
    Ok(std::fs::write(folder.join("project.yml"), format!("ls_specific_settings:\n  csharp:\n    server: {server}\n"))?)
}

/// Fails unless the answer has a row for the declaration's lines under its path. Its time is
/// that of all its pages.
pub(super) fn find_symbol(session: &mut Session, question: &Question) -> Result<Answer> {
    let pages = all_pages(session, "find_symbol", json!({"name_path_pattern": question.name}))?;
    let is_right = |page: &Answer| !page.is_error && has_row(&page.text, &question.path, question.line);
    ensure!(pages.iter().any(is_right), "symbridge did not find {question}: {}", pages[0].text);
    let seconds = pages.iter().map(|page| page.seconds).sum();
    Ok(Answer { seconds, ..pages.into_iter().last().context("no answer")? })
}

/// Follows the cursor of each answer that was cut. There is at least one page.
pub(crate) fn all_pages(session: &mut Session, tool: &str, mut arguments: Value) -> Result<Vec<Answer>> {
    let mut pages = Vec::new();
    loop {
        let page = session.call(tool, &arguments)?;
        let cursor = next_cursor(&page.text).map(Value::from);
        pages.push(page);
        let Some(cursor) = cursor else { return Ok(pages) };
        ensure!(arguments["cursor"] != cursor, "{tool} gives the same cursor again for {arguments}");
        arguments["cursor"] = cursor;
    }
}

/// Rows of code are indented, so a `cursor=` in them is not taken for the answer's own.
fn next_cursor(answer: &str) -> Option<&str> {
    let mut notes = answer.lines().rev().filter(|line| !line.starts_with(' '));
    let (_, after) = notes.find_map(|line| line.split_once("cursor=").or_else(|| line.split_once("\"cursor\":")))?;
    let cursor = after.trim_start_matches([' ', '"']).split([' ', '"', '`', ',', ')', '}', ']']).next()?;
    Some(cursor.trim_end_matches('.'))
}

/// Whether a row under `path` begins with `line`, or with a range that holds it.
pub(super) fn has_row(answer: &str, path: &str, line: u32) -> bool {
    let holds_line = |row: &str| {
        let range = row.split_whitespace().next()?;
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Some((first.parse().ok()?..=last.parse().ok()?).contains(&line))
    };
    let mut is_under_path = false;
    answer.lines().any(|row| {
        if !row.starts_with(' ') {
            is_under_path = is_heading_for(row, path);
        }
        is_under_path && holds_line(row) == Some(true)
    })
}

pub(super) fn is_heading_for(row: &str, path: &str) -> bool {
    row.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}
