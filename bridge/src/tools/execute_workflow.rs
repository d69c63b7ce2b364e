//! `execute_workflow` makes several calls as one. Each goes through the dispatcher as the client's own would.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use symbridge_base::error::{Code, Error, Result, did_you_mean};
use tokio::time::{Instant, timeout_at};

use super::dispatch::arguments;
use super::paging::{SOURCE_BUDGET, char_budget};
use super::{Call, Effect, Reply, Set, Tool, ToolRequest, dispatch, selection};
use crate::results::commands::{StepOutcome, StepStatus, WorkflowRun};

const MAX_STEPS: usize = 100;

pub(super) struct ExecuteWorkflow;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// At most 100.
    steps: Vec<Step>,
    /// Most steps at once. Default: the number of processors.
    #[schemars(range(min = 1, max = 64))]
    max_parallelism: Option<usize>,
    /// Then what still runs is stopped.
    #[serde(default = "half_an_hour")]
    #[schemars(range(min = 1, max = 86400))]
    timeout_seconds: u64,
    /// Answer size, shared among the steps. Default 30000.
    #[schemars(range(min = -1))]
    max_answer_chars: Option<i64>,
}

fn half_an_hour() -> u64 {
    1800
}

#[derive(Deserialize, JsonSchema)]
struct Step {
    /// Unique.
    name: String,
    /// Any tool that you are offered.
    tool: String,
    /// Its arguments, as a JSON object.
    #[serde(default)]
    #[schemars(extend("contentMediaType" = "application/json"))]
    arguments: String,
    /// The names of the steps that must succeed first.
    #[serde(default)]
    depends_on: Vec<String>,
}

impl Tool for ExecuteWorkflow {
    const NAME: &str = "execute_workflow";
    const SET: Set = Set::Workflow;
    const EFFECT: Effect = Effect::Execute;
    const IS_LOCAL: bool = true;
    const DESCRIPTION: &str = "Make several tool calls at once, in parallel where none depends on another. A step fails on an \
        error, a broken build, a failing test or a failing command, and that skips only the steps that depend on it.";

    type Arguments = Arguments;
    type Output = WorkflowRun;

    async fn call(call: Call, arguments: Arguments) -> Result<WorkflowRun> {
        let started = Instant::now();
        let deadline = started + Duration::from_secs(arguments.timeout_seconds);
        let steps = &arguments.steps;
        let mut schedule = Schedule::new(steps)?;

        // All are checked before any runs, so that a slip in the last does not leave the work half done.
        let mut step_arguments = Vec::new();
        for step in steps {
            step_arguments.push(checked_arguments(&call, step).map_err(|error| in_step(step, &error))?);
        }

        let processors = std::thread::available_parallelism().map_or(2, usize::from);
        let max_running = arguments.max_parallelism.unwrap_or(processors);
        let mut running = FuturesUnordered::new();
        loop {
            while running.len() < max_running
                && let Some(index) = schedule.start_next()
            {
                let reply = run_step(&call, &steps[index], std::mem::take(&mut step_arguments[index]));
                running.push(async move { (index, reply.await) });
            }
            // The loop ends when the time is up, or when no step is running and so none is left to start.
            let Ok(Some((index, reply))) = timeout_at(deadline, running.next()).await else { break };
            (call.progress)(format!("{} has ended", steps[index].name));
            schedule.finish(index, reply);
        }
        // This cancels the steps that have run out of time.
        drop(running);

        Ok(WorkflowRun {
            steps: schedule.outcomes,
            seconds: started.elapsed().as_secs_f64(),
            text_budget: char_budget(arguments.max_answer_chars, SOURCE_BUDGET),
        })
    }
}

fn checked_arguments(call: &Call, step: &Step) -> Result<Map<String, Value>> {
    let tool = selection::find_offered(&call.client, step.tool.trim())?;
    if tool.name == ExecuteWorkflow::NAME {
        return Err(Code::InvalidArgument.error("a workflow cannot hold another. List its steps here"));
    }
    arguments::check(tool, arguments::parse_object("arguments", &step.arguments)?)
}

/// Says in `error` which step it is about.
fn in_step(step: &Step, error: &Error) -> Error {
    error.code.error(format!("nothing was run, because of the step {:?}: {}", step.name, error.message))
}

async fn run_step(call: &Call, step: &Step, arguments: Map<String, Value>) -> Reply {
    let name = step.name.clone();
    let workflow_progress = call.progress.clone();
    let progress = Arc::new(move |message| workflow_progress(format!("{name}: {message}")));
    let request = ToolRequest { tool: step.tool.trim(), arguments, wants_json: call.wants_json() };
    dispatch(&call.client, request, progress).await
}

/// Knows which steps may start, and what has become of each. A step is named by its index.
struct Schedule {
    /// For each step, those that it waits for.
    dependencies: Vec<Vec<usize>>,
    /// What would be reported if the time were up at this moment.
    outcomes: Vec<StepOutcome>,
}

impl Schedule {
    fn new(steps: &[Step]) -> Result<Self> {
        let dependencies = dependencies(steps)?;
        if let Some(cycle) = find_cycle(&dependencies) {
            let names: Vec<&str> = cycle.iter().map(|&index| steps[index].name.as_str()).collect();
            return Err(invalid_plan(&format!("the steps wait for each other in a cycle: {}.", names.join(" -> "))));
        }

        let mut outcomes = Vec::new();
        for step in steps {
            outcomes.push(StepOutcome {
                name: step.name.clone(),
                tool: step.tool.trim().to_owned(),
                status: StepStatus::NotStarted,
                text: String::new(),
                result: None,
            });
        }
        Ok(Self { dependencies, outcomes })
    }

    /// Marks as started the first step that waits for nothing more.
    fn start_next(&mut self) -> Option<usize> {
        let index = (0..self.outcomes.len()).find(|&index| self.may_start(index))?;
        self.outcomes[index].status = StepStatus::Unfinished;
        Some(index)
    }

    fn may_start(&self, index: usize) -> bool {
        self.outcomes[index].status == StepStatus::NotStarted
            && self.dependencies[index].iter().all(|&needed| self.outcomes[needed].status == StepStatus::Succeeded)
    }

    fn finish(&mut self, index: usize, Reply { output, proposal }: Reply) {
        let outcome = &mut self.outcomes[index];
        outcome.status = if proposal.is_some() {
            StepStatus::NeedsConsent
        } else if output.text.is_err() || output.reports_failure {
            StepStatus::Failed
        } else {
            StepStatus::Succeeded
        };
        outcome.text = output.text.unwrap_or_else(|error| error.to_string());
        outcome.result = output.json;
        if outcome.status != StepStatus::Succeeded {
            self.skip_dependents(index);
        }
    }

    /// Skips every step that depends on `failed`, directly or not.
    fn skip_dependents(&mut self, failed: usize) {
        let skipped = StepStatus::Skipped { failed_step: self.outcomes[failed].name.clone() };
        let mut pending = vec![failed];
        while let Some(not_succeeded) = pending.pop() {
            for (index, outcome) in self.outcomes.iter_mut().enumerate() {
                if outcome.status == StepStatus::NotStarted && self.dependencies[index].contains(&not_succeeded) {
                    outcome.status = skipped.clone();
                    pending.push(index);
                }
            }
        }
    }
}

/// For each step, the indexes of those that it waits for.
fn dependencies(steps: &[Step]) -> Result<Vec<Vec<usize>>> {
    if steps.is_empty() || steps.len() > MAX_STEPS {
        let problem = format!("there are {} steps, and there must be from 1 to {MAX_STEPS}.", steps.len());
        return Err(invalid_plan(&problem));
    }
    let mut names: Vec<&str> = Vec::new();
    for step in steps {
        if names.contains(&step.name.as_str()) {
            return Err(invalid_plan(&format!("two steps are called {:?}.", step.name)));
        }
        names.push(&step.name);
    }

    let mut dependencies = Vec::new();
    for step in steps {
        let mut indexes = Vec::new();
        for needed in &step.depends_on {
            let Some(index) = names.iter().position(|name| name == needed) else {
                let hint = did_you_mean(needed, names.iter().copied());
                return Err(invalid_plan(&format!("there is no step {needed:?}.{hint}")));
            };
            indexes.push(index);
        }
        dependencies.push(indexes);
    }
    Ok(dependencies)
}

/// Finds steps that wait for each other in a cycle. The first of them is repeated at the end.
fn find_cycle(dependencies: &[Vec<usize>]) -> Option<Vec<usize>> {
    let count = dependencies.len();
    // A step can run if all that it waits for can. The steps that are never marked are stuck.
    let mut can_run = vec![false; count];
    while let Some(index) =
        (0..count).find(|&index| !can_run[index] && dependencies[index].iter().all(|&needed| can_run[needed]))
    {
        can_run[index] = true;
    }
    let stuck_dependency = |index: usize| dependencies[index].iter().copied().find(|&needed| !can_run[needed]);

    // Each stuck step waits for another stuck one. The first may only lead to a cycle without being in it, but after
    // as many moves as there are steps, the walk is inside the cycle.
    let mut current = can_run.iter().position(|can_run| !can_run)?;
    for _ in 0..count {
        current = stuck_dependency(current)?;
    }

    let mut cycle = vec![current];
    loop {
        current = stuck_dependency(current)?;
        cycle.push(current);
        if current == cycle[0] {
            return Some(cycle);
        }
    }
}

fn invalid_plan(problem: &str) -> Error {
    Code::InvalidArgument.error(format!("{problem} Nothing was run; correct the steps"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_leaves_out_the_steps_that_only_wait_for_it() {
        assert_eq!(find_cycle(&[vec![1], vec![2], vec![1], vec![]]), Some(vec![2, 1, 2]));
        assert_eq!(find_cycle(&[vec![0]]), Some(vec![0, 0]));
        assert_eq!(find_cycle(&[vec![1, 2], vec![2], vec![]]), None);
    }
}
