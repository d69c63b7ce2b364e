//! The `dotnet` executable. What a client sends is only ever a value to it, never an option.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use symbridge_base::error::{Code, Error, Result};
use symbridge_cache::text::{RelPath, Source};
use symbridge_servers::Environment;
use symbridge_servers::process::{Captured, Command, Ending, capture, capture_sparing_servers};
use symbridge_verify::build_log as log;
use symbridge_verify::build_log::Message;
use tokio::time::Instant;

const KEPT_OUTPUT_BYTES: usize = 64 << 10;
const TAIL_BYTES: usize = 1500;

pub struct Dotnet {
    program: PathBuf,
    root: PathBuf,
    environment: Arc<Environment>,
}

pub struct Built {
    pub ending: Ending,
    pub errors: Vec<Message>,
    pub warnings: Vec<Message>,
    /// The end of its output, for a failure that logged no error.
    pub tail: String,
}

impl Built {
    pub fn succeeded(&self) -> bool {
        matches!(self.ending, Ending::Exited(0))
    }

    /// This build and an earlier one, as one.
    pub fn after(mut self, earlier: Option<Self>) -> Self {
        let Some(mut earlier) = earlier else { return self };
        for (all, own) in [(&mut earlier.errors, &mut self.errors), (&mut earlier.warnings, &mut self.warnings)] {
            all.append(own);
            log::tidy(all);
        }
        if self.succeeded() { earlier } else { Self { ending: self.ending, tail: self.tail, ..earlier } }
    }
}

impl Dotnet {
    pub fn at(root: &Path, environment: &Arc<Environment>) -> Result<Self> {
        let missing = || Code::Unavailable.error("dotnet is not on PATH. Install the .NET SDK");
        Ok(Self {
            program: environment.dotnet().ok_or_else(missing)?,
            root: root.to_owned(),
            environment: environment.clone(),
        })
    }

    /// It runs in the folder of `target`, since the `global.json` that counts is found from there.
    pub fn command(&self, target: &RelPath) -> Command {
        self.environment.command(&self.program, &target.parent().under(&self.root), &BTreeMap::new())
    }

    pub fn path(&self, target: &RelPath) -> PathBuf {
        target.under(&self.root)
    }

    pub async fn run(&self, command: Command, deadline: Instant) -> Result<Captured> {
        let limit = deadline.saturating_duration_since(Instant::now());
        capture(command, limit, KEPT_OUTPUT_BYTES).await.map_err(not_started)
    }

    /// `verb` is build, restore or clean, and what a client gave in `options` is from [`property`] or [`moniker`].
    pub async fn msbuild(&self, verb: &str, target: &RelPath, options: &[String], deadline: Instant) -> Result<Built> {
        let scratch = scratch_folder()?;
        let log = scratch.path().join("messages.log");
        let mut command = self.command(target);
        command.arg(verb).arg(self.path(target)).args(options).args(["--verbosity", "quiet"]);
        // The console would repeat each message, and may be cut.
        command.args(["-tl:off", "-consoleLoggerParameters:ErrorsOnly;NoSummary"]);
        command.arg(format!("-flp:verbosity=quiet;encoding=utf-8;NoSummary;logfile={}", log.display()));
        // With the compiler's server warm, the next build takes a fraction of the time.
        let limit = deadline.saturating_duration_since(Instant::now());
        let ran = capture_sparing_servers(command, limit, KEPT_OUTPUT_BYTES).await.map_err(not_started)?;
        let logged = Source::read(&log, Default::default()).map(|it| it.text().to_owned()).unwrap_or_default();
        // What goes wrong before MSBuild has its logger is only on the console.
        let (errors, warnings) = log::read(&format!("{logged}\n{}", ran.stdout.ends(KEPT_OUTPUT_BYTES)), &self.root);
        Ok(Built { errors, warnings, tail: tail(&ran), ending: ran.ending })
    }
}

fn not_started(error: std::io::Error) -> Error {
    Code::Unavailable.error(format!("dotnet cannot be started: {error}. Put that right"))
}

pub fn scratch_folder() -> Result<tempfile::TempDir> {
    let made = tempfile::Builder::new().prefix("symbridge-run").tempdir();
    made.map_err(|error| Code::Unavailable.error(format!("no temporary folder can be made: {error}. Put that right")))
}

/// The last lines that a command wrote.
pub fn tail(ran: &Captured) -> String {
    let both = [&ran.stdout, &ran.stderr].map(|stream| stream.last(TAIL_BYTES));
    both.iter()
        .flat_map(|text| text.lines())
        .map(str::trim_end)
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

/// The argument that sets one MSBuild property, and nothing else.
pub fn property(name: &str, value: &str) -> Result<String> {
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    match is_name {
        true => Ok(format!("--property:{name}={}", escaped(value))),
        false => {
            Err(Code::InvalidArgument.error(format!("{name:?} is not a property's name. Give each as Name=Value")))
        }
    }
}

/// `text` as MSBuild takes it literally. Unescaped, a quote or a semicolon begins another property.
pub fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '%' | ';' | ',' | '"' | '\'' | '@' | '$' | '\\' | '\0'..='\x1f' => format!("%{:02X}", c as u32),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// A configuration or a target framework.
pub fn moniker<'a>(parameter: &str, typed: &'a str) -> Result<Option<&'a str>> {
    match typed.trim() {
        "" => Ok(None),
        name if name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_alphanumeric() || "._-+ ".contains(c)) =>
        {
            Ok(Some(name))
        }
        name => Err(Code::InvalidArgument
            .error(format!("{parameter} is {name:?}. Give one name, of letters, digits, dots and hyphens"))),
    }
}
