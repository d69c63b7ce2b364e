//! Runs the `dotnet` executable. What a client sends is only ever a value to it, never an option.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use symbridge_base::error::{Code, Error, Result};
use symbridge_cache::text::{RelPath, Source};
use symbridge_servers::Environment;
use symbridge_servers::process::{Captured, Command, Ending, capture, capture_sparing_servers};
use symbridge_verify::build_log::{self, Message};
use tempfile::TempDir;
use tokio::time::Instant;

/// How much of a command's output is kept in memory.
const KEPT_OUTPUT_BYTES: usize = 64 << 10;
/// How much of the end of stdout, and of stderr, [`tail`] shows.
const TAIL_BYTES: usize = 1500;

/// The `dotnet` executable of one client's environment, set up to work on one repository.
pub struct Dotnet {
    program: PathBuf,
    root: PathBuf,
    environment: Arc<Environment>,
}

/// The outcome of a build, a restore or a clean.
pub struct Built {
    pub ending: Ending,
    pub errors: Vec<Message>,
    pub warnings: Vec<Message>,
    /// The end of its output, for a failure that logged no error.
    pub tail: String,
}

impl Dotnet {
    /// Finds `dotnet` in `environment`, for the repository at `root`.
    pub fn at(root: &Path, environment: &Arc<Environment>) -> Result<Self> {
        let Some(program) = environment.dotnet() else {
            return Err(Code::Unavailable.error("dotnet is not on PATH. Install the .NET SDK"));
        };
        Ok(Self { program, root: root.to_owned(), environment: environment.clone() })
    }

    /// Runs MSBuild on the solution or project `target`, and reads its errors and warnings.
    ///
    /// `verb` is `build`, `restore` or `clean`. Whatever a client gave in `options` must have passed through
    /// [`property`] or [`moniker`].
    pub async fn msbuild(&self, verb: &str, target: &RelPath, options: &[String], deadline: Instant) -> Result<Built> {
        let scratch = scratch_folder()?;
        let log_file = scratch.path().join("messages.log");

        let mut command = self.command(target);
        command.arg(verb).arg(self.path(target)).args(options).args(["--verbosity", "quiet"]);
        // Messages are read from a log file (`-flp`), since the console would repeat each, and may be cut. `-tl:off`
        // turns off the terminal logger.
        command.args(["-tl:off", "-consoleLoggerParameters:ErrorsOnly;NoSummary"]);
        command.arg(format!("-flp:verbosity=quiet;encoding=utf-8;NoSummary;logfile={}", log_file.display()));
        // With the compiler's server left running, the next build takes a fraction of the time.
        let ran =
            capture_sparing_servers(command, time_until(deadline), KEPT_OUTPUT_BYTES).await.map_err(not_started)?;

        let log = Source::read(&log_file, Default::default());
        let logged = log.as_ref().map_or("", |log| log.text());
        // What goes wrong before MSBuild has its logger is only on the console.
        let console = ran.stdout.ends(KEPT_OUTPUT_BYTES);
        let (errors, warnings) = build_log::read(&format!("{logged}\n{console}"), &self.root);
        Ok(Built { errors, warnings, tail: tail(&ran), ending: ran.ending })
    }

    /// A `dotnet` command with no arguments yet.
    ///
    /// It runs in the folder of `target`, since the `global.json` that counts is found from there.
    pub fn command(&self, target: &RelPath) -> Command {
        self.environment.command(&self.program, &target.parent().under(&self.root), &BTreeMap::new())
    }

    /// The absolute path of `target`, to pass as an argument.
    pub fn path(&self, target: &RelPath) -> PathBuf {
        target.under(&self.root)
    }

    /// Runs `command` to its end, or kills it at `deadline`.
    pub async fn run(&self, command: Command, deadline: Instant) -> Result<Captured> {
        capture(command, time_until(deadline), KEPT_OUTPUT_BYTES).await.map_err(not_started)
    }
}

impl Built {
    pub fn succeeded(&self) -> bool {
        matches!(self.ending, Ending::Exited(0))
    }

    /// Merges this build with an earlier one. The result has the messages of both, and fails if either did.
    pub fn after(self, earlier: Option<Self>) -> Self {
        let Some(mut merged) = earlier else { return self };
        if !self.succeeded() {
            merged.ending = self.ending;
            merged.tail = self.tail;
        }
        merged.errors.extend(self.errors);
        merged.warnings.extend(self.warnings);
        build_log::tidy(&mut merged.errors);
        build_log::tidy(&mut merged.warnings);
        merged
    }
}

/// The argument that sets one MSBuild property, and nothing else.
pub fn property(name: &str, value: &str) -> Result<String> {
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    if !is_name {
        return Err(Code::InvalidArgument.error(format!("{name:?} is not a property's name. Give each as Name=Value")));
    }
    Ok(format!("--property:{name}={}", escaped(value)))
}

/// Escapes `text` so that MSBuild takes it literally. Unescaped, a quote or a semicolon begins another property.
pub fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if matches!(character, '%' | ';' | ',' | '"' | '\'' | '@' | '$' | '\\' | '\0'..='\x1f') {
            escaped += &format!("%{:02X}", character as u32);
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Checks the name of a configuration or a target framework, which a client `typed` for `parameter`.
///
/// Returns `None` if it is blank.
pub fn moniker<'a>(parameter: &str, typed: &'a str) -> Result<Option<&'a str>> {
    let name = typed.trim();
    if name.is_empty() {
        return Ok(None);
    }
    // With a hyphen in front, it would be an option.
    if !name.starts_with(char::is_alphanumeric) || !name.chars().all(|c| c.is_alphanumeric() || "._-+ ".contains(c)) {
        let message = format!("{parameter} is {name:?}. Give one name, of letters, digits, dots and hyphens");
        return Err(Code::InvalidArgument.error(message));
    }
    Ok(Some(name))
}

/// Makes a temporary folder for a run's logs and reports. It is deleted when the value is dropped.
pub fn scratch_folder() -> Result<TempDir> {
    let made = tempfile::Builder::new().prefix("symbridge-run").tempdir();
    made.map_err(|error| Code::Unavailable.error(format!("no temporary folder can be made: {error}. Put that right")))
}

/// The last lines that a command wrote to stdout and then to stderr, without the blank ones.
pub fn tail(ran: &Captured) -> String {
    let stdout = ran.stdout.last(TAIL_BYTES);
    let stderr = ran.stderr.last(TAIL_BYTES);
    let lines = stdout.lines().chain(stderr.lines()).map(str::trim_end);
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn time_until(deadline: Instant) -> Duration {
    deadline.saturating_duration_since(Instant::now())
}

fn not_started(error: std::io::Error) -> Error {
    Code::Unavailable.error(format!("dotnet cannot be started: {error}. Put that right"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_cannot_begin_another_property() {
        assert_eq!(property("Tag", "a;B=\"c\"").unwrap(), "--property:Tag=a%3BB=%22c%22");
        assert!(property("A;B", "c").is_err());
    }

    #[test]
    fn a_moniker_is_one_name_and_never_an_option() {
        assert_eq!(moniker("framework", " net8.0-windows ").unwrap(), Some("net8.0-windows"));
        assert_eq!(moniker("framework", " ").unwrap(), None);
        assert!(moniker("framework", "--force").is_err());
    }
}
