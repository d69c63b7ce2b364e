//! Runs a plan's suites one after another, and keeps of their output only what went wrong.

mod cargo;
mod dotnet;
mod dotnet_arguments;
mod go;
mod junit;
mod nearest;
mod node;
mod options;
mod outcome;
mod process;
mod pytest;
mod report;
mod selection;
mod trx;

use symbridge_base::error::Result;
use symbridge_base::phrases::plural;
use symbridge_base::progress::reporting;
use symbridge_cache::text::RelPath;
use symbridge_dotnet::cli::{Built, Dotnet};

use super::plan::{Plan, Runner, Suite};
use super::shell::{joined, quoted};
pub use nearest::reaches_most;
pub use options::Run;
pub use outcome::{Failure, Frame, Outcome, RunNote, Trouble};

impl Run<'_> {
    /// Builds what needs building, and runs every suite of `plan` that symbridge can run.
    pub async fn all(&self, plan: &Plan) -> Result<Outcome> {
        if self.builds
            && let Some(broken) = self.first_broken_build(plan).await?
        {
            return Ok(Outcome { broken: Some(broken), ..Outcome::default() });
        }

        if self.stops_at_failure {
            let mut nearest = Run { stops_at_failure: false, ..*self }.suites(&nearest::nearest_suites(plan)).await?;
            // If they pass, they run again with the rest, so that each test is counted once.
            if !nearest.failures.is_empty() || nearest.is_out_of_time {
                nearest.notes = vec![RunNote::StoppedEarly];
                return Ok(nearest);
            }
        }
        self.suites(&plan.suites).await
    }

    async fn suites(&self, suites: &[Suite]) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        for suite in suites {
            let name = outcome::suite_name(suite);
            let earlier_results = outcome.results();
            let activity = || format!("running the tests of {name}; {} so far", plural(earlier_results, "result"));
            let of_suite = match &suite.runner {
                Runner::Manual { command } => {
                    outcome.notes.push(RunNote::NotRun { command: command.clone() });
                    continue;
                }
                _ if outcome.is_out_of_time => {
                    outcome.troubles.push(Trouble::NotStarted { suite: name });
                    continue;
                }
                Runner::Dotnet(platform) => {
                    reporting(self.progress, dotnet::run(self, suite, *platform), activity).await?
                }
                Runner::Pytest => reporting(self.progress, pytest::run(self, suite), activity).await?,
                Runner::Go => reporting(self.progress, go::run(self, suite), activity).await?,
                Runner::Cargo { uses_nextest } => {
                    reporting(self.progress, cargo::run(self, suite, *uses_nextest), activity).await?
                }
                Runner::Node(runner) => reporting(self.progress, node::run(self, suite, runner), activity).await?,
            };
            if self.has_missing_results(suite, &of_suite) {
                let results = of_suite.results();
                outcome.notes.push(RunNote::TooFewResults { suite: name, results, tests: suite.tests.len() });
            }
            outcome.add(of_suite);
            if self.stops_at_failure && !outcome.failures.is_empty() {
                outcome.notes.push(RunNote::StoppedEarly);
                break;
            }
        }
        Ok(outcome)
    }

    /// The command that would run `suite`, without the options that only collect results.
    pub fn command_line(&self, suite: &Suite) -> Result<Option<String>> {
        Ok(match &suite.runner {
            Runner::Dotnet(platform) => Some(joined(&dotnet::shown_command(self, suite, *platform)?)),
            Runner::Pytest => Some(joined(&pytest::shown_command(self, suite))),
            Runner::Go => Some(in_folder(suite, &go::command(self, suite))),
            Runner::Cargo { uses_nextest } => Some(in_folder(suite, &cargo::command(self, suite, *uses_nextest))),
            Runner::Node(runner) => Some(in_folder(suite, &node::command(self, suite, runner, None))),
            Runner::Manual { command } => command.clone(),
        })
    }

    /// Builds the plan's .NET projects before any test runs, since a broken build makes every result moot.
    async fn first_broken_build(&self, plan: &Plan) -> Result<Option<(String, Built)>> {
        let options = Vec::from_iter(self.framework.map(|framework| format!("--framework={framework}")));
        // They are built one after another, since projects that share a dependency cannot be built at once.
        for suite in plan.suites.iter().filter(|suite| matches!(suite.runner, Runner::Dotnet(_))) {
            let dotnet = Dotnet::at(self.root, self.environment)?;
            let project = RelPath::parse(&suite.place);
            let building = dotnet.msbuild("build", &project, &options, self.deadline);
            let built = reporting(self.progress, building, || format!("building {}", project.stem())).await?;
            if !built.succeeded() {
                return Ok(Some((suite.place.clone(), built)));
            }
        }
        Ok(None)
    }

    /// Whether a suite that seems to have gone well gave fewer results than it has chosen tests, or none.
    fn has_missing_results(&self, suite: &Suite, outcome: &Outcome) -> bool {
        let went_well = outcome.troubles.is_empty() && outcome.hung.is_empty() && outcome.failures.is_empty();
        let is_countable = self.filter.is_none() && outcome.uncounted == 0;
        went_well && is_countable && outcome.results() < suite.tests.len().max(1)
    }
}

/// Writes the command `words` for a shell in the project's root, although it has to run in the folder of `suite`.
fn in_folder(suite: &Suite, words: &[String]) -> String {
    let folder = process::working_folder(suite);
    if folder.is_root() {
        return joined(words);
    }
    format!("(cd {} && {})", quoted(&format!("./{folder}")), joined(words))
}
