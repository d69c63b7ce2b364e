//! Runs a plan's suites, one after another, and keeps of their output only what went wrong.

mod dotnet;
mod junit;
mod pytest;
mod trx;

use std::path::Path;
use std::sync::Arc;

use symbridge_base::error::Result;
use symbridge_base::phrases::plural;
use symbridge_base::progress::{Progress, reporting};
use symbridge_cache::text::RelPath;
use symbridge_dotnet::cli::{Built, Dotnet};
use symbridge_servers::Environment;
use tokio::time::Instant;

use super::commands::quoted;
use super::plan::{Plan, Runner, Suite, Test};

const MAX_REPORT_BYTES: u64 = 256 << 20;

pub struct Run<'a> {
    pub root: &'a Path,
    pub environment: &'a Arc<Environment>,
    pub progress: &'a Progress,
    pub deadline: Instant,
    pub filter: Option<&'a str>,
    pub framework: Option<&'a str>,
    pub builds: bool,
}

#[derive(Default)]
pub struct Outcome {
    pub passed: usize,
    pub skipped: usize,
    pub failures: Vec<Failure>,
    /// The tests that were running when they were killed.
    pub hung: Vec<String>,
    pub is_out_of_time: bool,
    /// What kept a suite from giving all its results.
    pub troubles: Vec<String>,
    pub notes: Vec<String>,
    /// The project that does not build. Then nothing has run.
    pub broken: Option<(String, Built)>,
    /// The suites that passed with no report to count from.
    pub uncounted: usize,
}

#[derive(Debug, Default)]
pub struct Failure {
    /// As its runner shows it, with any arguments.
    pub name: String,
    /// Comparable with the plan's.
    id: String,
    pub message: String,
    /// Those in the project, innermost first.
    pub frames: Vec<Frame>,
    pub test: Option<Test>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Frame {
    pub path: RelPath,
    pub line: u32,
    pub function: String,
}

impl Run<'_> {
    pub async fn all(&self, plan: &Plan) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        // Projects that share one cannot be built at once, and a broken build makes every result moot.
        for suite in plan.suites.iter().filter(|it| self.builds && matches!(it.runner, Runner::Dotnet(_))) {
            let (dotnet, project) = (Dotnet::at(self.root, self.environment)?, RelPath::parse(&suite.place));
            let framework = Vec::from_iter(self.framework.map(|it| format!("--framework={it}")));
            let building = dotnet.msbuild("build", &project, &framework, self.deadline);
            let built = reporting(self.progress, building, || format!("building {}", project.stem())).await?;
            if !built.succeeded() {
                return Ok(Outcome { broken: Some((suite.place.clone(), built)), ..outcome });
            }
        }
        for suite in &plan.suites {
            let (name, earlier) = (name(suite), outcome.results());
            let activity = || format!("running the tests of {name}; {} so far", plural(earlier, "result"));
            let own = match &suite.runner {
                Runner::Other(command) => {
                    outcome.notes.push(format!("not run by symbridge; run: {command}"));
                    continue;
                }
                _ if outcome.is_out_of_time => {
                    outcome.troubles.push(format!("{name} was not started"));
                    continue;
                }
                Runner::Dotnet(platform) => {
                    reporting(self.progress, dotnet::run(self, suite, *platform), activity).await?
                }
                Runner::Pytest => reporting(self.progress, pytest::run(self, suite), activity).await?,
            };
            let is_whole_story =
                self.filter.is_none() && own.troubles.is_empty() && own.hung.is_empty() && own.uncounted == 0;
            if is_whole_story && own.failures.is_empty() && own.results() < suite.tests.len().max(1) {
                outcome.notes.push(format!(
                    "{name} gave {} for {} in its source",
                    plural(own.results(), "result"),
                    plural(suite.tests.len(), "test")
                ));
            }
            outcome.extend(own);
        }
        Ok(outcome)
    }

    /// What would run `suite`, without the options that only collect results.
    pub fn command_line(&self, suite: &Suite) -> Result<String> {
        let words = match &suite.runner {
            Runner::Dotnet(platform) => dotnet::shown(self, suite, *platform)?,
            Runner::Pytest => pytest::shown(self, suite),
            Runner::Other(command) => return Ok(command.clone()),
        };
        Ok(words.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(" "))
    }
}

impl Outcome {
    pub fn results(&self) -> usize {
        self.passed + self.skipped + self.failures.len()
    }

    fn extend(&mut self, other: Self) {
        self.passed += other.passed;
        self.skipped += other.skipped;
        self.uncounted += other.uncounted;
        self.is_out_of_time |= other.is_out_of_time;
        self.failures.extend(other.failures);
        self.hung.extend(other.hung);
        self.troubles.extend(other.troubles);
        self.notes.extend(other.notes);
    }

    fn find_tests(&mut self, suite: &Suite, id_of: impl Fn(&Test) -> String) {
        let tests: std::collections::HashMap<String, &Test> = suite.tests.iter().map(|it| (id_of(it), it)).collect();
        self.failures.iter_mut().for_each(|it| it.test = tests.get(&it.id).copied().cloned());
    }
}

fn name(suite: &Suite) -> String {
    match (&suite.runner, RelPath::parse(&suite.place)) {
        (Runner::Dotnet(_), project) => project.stem().to_owned(),
        (_, folder) if folder.is_root() => "pytest".into(),
        (_, folder) => format!("pytest in {folder}"),
    }
}

/// A runner's XML report. Fails with a phrase.
fn read_report(file: &Path) -> Result<String, String> {
    if file.metadata().map_err(|error| format!("cannot be read: {error}"))?.len() > MAX_REPORT_BYTES {
        return Err(format!("is larger than {} MB", MAX_REPORT_BYTES >> 20));
    }
    let bytes = std::fs::read(file).map_err(|error| format!("cannot be read: {error}"))?;
    // Tests print what XML cannot hold, and not every writer leaves it out.
    static FORBIDDEN: std::sync::LazyLock<Option<regex::Regex>> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r"[\x00-\x08\x0B\x0C\x0E-\x1F\u{FEFF}]|&#x0*(?i:[0-8BCEF]|1[0-9A-F]);").ok()
    });
    let text = String::from_utf8_lossy(&bytes);
    Ok(FORBIDDEN.as_ref().map_or(text.clone(), |it| it.replace_all(&text, "")).into_owned())
}
