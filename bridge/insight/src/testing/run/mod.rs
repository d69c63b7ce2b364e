//! Runs a plan's suites one after another, and keeps of their output only what went wrong.

mod dotnet;
mod dotnet_arguments;
mod junit;
mod options;
mod outcome;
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
use super::shell::joined;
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

        let mut outcome = Outcome::default();
        for suite in &plan.suites {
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
            };
            if self.has_missing_results(suite, &of_suite) {
                let results = of_suite.results();
                outcome.notes.push(RunNote::TooFewResults { suite: name, results, tests: suite.tests.len() });
            }
            outcome.add(of_suite);
        }
        Ok(outcome)
    }

    /// The command that would run `suite`, without the options that only collect results.
    pub fn command_line(&self, suite: &Suite) -> Result<Option<String>> {
        Ok(match &suite.runner {
            Runner::Dotnet(platform) => Some(joined(&dotnet::shown_command(self, suite, *platform)?)),
            Runner::Pytest => Some(joined(&pytest::shown_command(self, suite))),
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
