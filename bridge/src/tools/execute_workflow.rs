//! Several calls as one. Each goes through the dispatcher as the client's own would.

use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use symbridge_base::error::{Code, Result, did_you_mean};
use symbridge_base::phrases::plural;
use tokio::time::{Instant, timeout_at};

use super::dispatch::arguments;
use super::{Call, Effect, Set, Tool, ToolRequest, dispatch, selection};
use crate::render::page::{Paging, SOURCE_BUDGET};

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

#[derive(Clone, PartialEq)]
enum State {
    Waiting,
    Running,
    Succeeded(String),
    Failed(String),
    /// Because of the step with this name.
    Skipped(String),
}

impl Tool for ExecuteWorkflow {
    const NAME: &str = "execute_workflow";
    const SET: Set = Set::Workflow;
    const EFFECT: Effect = Effect::Execute;
    const IS_LOCAL: bool = true;
    const DESCRIPTION: &str = "Make several tool calls at once, in parallel where none depends on another. A step fails on an \
        error, a broken build, a failing test or a failing command, and that skips only the steps that depend on it.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        let (steps, started) = (&arguments.steps, Instant::now());
        let needs = dependencies(steps)?;
        let mut given = steps.iter().map(|step| checked(&call, step)).collect::<Result<Vec<_>>>()?;
        let width =
            arguments.max_parallelism.unwrap_or_else(|| std::thread::available_parallelism().map_or(2, usize::from));
        let (mut states, mut running) = (vec![State::Waiting; steps.len()], FuturesUnordered::new());
        loop {
            let is_due = |states: &[State], at: usize| {
                states[at] == State::Waiting && needs[at].iter().all(|&it| matches!(states[it], State::Succeeded(_)))
            };
            while let Some(at) = (0..steps.len()).find(|&at| running.len() < width && is_due(&states, at)) {
                states[at] = State::Running;
                let step = run(&call, &steps[at], std::mem::take(&mut given[at]));
                running.push(async move { (at, step.await) });
            }
            let Ok(Some((at, state))) =
                timeout_at(started + Duration::from_secs(arguments.timeout_seconds), running.next()).await
            else {
                break;
            };
            (call.progress)(format!("{} has ended", steps[at].name));
            states[at] = state;
            let is_lost = |state: &State| matches!(state, State::Failed(_) | State::Skipped(_));
            while let Some(next) = (0..steps.len())
                .find(|&it| states[it] == State::Waiting && needs[it].iter().any(|&it| is_lost(&states[it])))
            {
                states[next] = State::Skipped(steps[at].name.clone());
            }
        }
        let is_late = !running.is_empty();
        drop(running);
        let budget = Paging { max_answer_chars: arguments.max_answer_chars, ..Paging::default() }.budget(SOURCE_BUDGET);
        let text = report(steps, &states, started.elapsed(), budget);
        if is_late { Err(Code::Timeout.error(format!("{text}\nRaise timeout_seconds"))) } else { Ok(text) }
    }
}

/// For each step, the places of those that it waits for.
fn dependencies(steps: &[Step]) -> Result<Vec<Vec<usize>>> {
    let invalid =
        |problem: String| Code::InvalidArgument.error(format!("{problem} Nothing was run; correct the steps"));
    let place = |name: &str| steps.iter().position(|step| step.name == name);
    if steps.is_empty() || steps.len() > MAX_STEPS {
        return Err(invalid(format!("there are {} steps, and there must be from 1 to {MAX_STEPS}.", steps.len())));
    } else if let Some((_, twin)) = steps.iter().enumerate().find(|(at, step)| place(&step.name) != Some(*at)) {
        return Err(invalid(format!("two steps are called {:?}.", twin.name)));
    }
    let find = |name: &String| {
        place(name).ok_or_else(|| {
            invalid(format!("there is no step {name:?}.{}", did_you_mean(name, steps.iter().map(|it| &*it.name))))
        })
    };
    let needs = steps.iter().map(|step| step.depends_on.iter().map(find).collect()).collect::<Result<Vec<Vec<_>>>>()?;
    let mut can_run = vec![false; steps.len()];
    while let Some(at) = (0..steps.len()).find(|&at| !can_run[at] && needs[at].iter().all(|&it| can_run[it])) {
        can_run[at] = true;
    }
    let Some(stuck) = can_run.iter().position(|it| !it) else { return Ok(needs) };
    // Each stuck step waits for another, so a walk as long as the list ends in a cycle.
    let next = |&at: &usize| needs[at].iter().copied().find(|&it| !can_run[it]);
    let first = std::iter::successors(Some(stuck), next).nth(steps.len()).unwrap_or(stuck);
    let rest = std::iter::successors(next(&first), next).take_while(|&it| it != first);
    let names: Vec<&str> = [first].into_iter().chain(rest).chain([first]).map(|it| &*steps[it].name).collect();
    Err(invalid(format!("the steps wait for each other in a cycle: {}.", names.join(" -> "))))
}

/// Before any step runs, so that a slip in the last does not leave the work half done.
fn checked(call: &Call, step: &Step) -> Result<Map<String, Value>> {
    let check = || {
        let tool = selection::find_offered(&call.client, step.tool.trim())?;
        if tool.name == ExecuteWorkflow::NAME {
            return Err(Code::InvalidArgument.error("a workflow cannot hold another. List its steps here"));
        }
        arguments::check(tool, arguments::parse_object("arguments", &step.arguments)?)
    };
    check().map_err(|error| {
        error.code.error(format!("nothing was run, because of the step {:?}: {}", step.name, error.message))
    })
}

async fn run(call: &Call, step: &Step, given: Map<String, Value>) -> State {
    let (progress, name) = (call.progress.clone(), step.name.clone());
    let progress = std::sync::Arc::new(move |message| progress(format!("{name}: {message}")));
    let request = ToolRequest { tool: step.tool.trim(), arguments: given, wants_json: call.wants_json() };
    let reply = dispatch(&call.client, request, progress).await;
    let text = match &reply.output.text {
        Ok(text) => text.clone(),
        Err(error) => error.to_string(),
    };
    if reply.proposal.is_some() {
        return State::Failed(format!(
            "it needs the user's consent, which a workflow cannot ask for. Call it by itself\n{text}"
        ));
    }
    if reply.output.text.is_err() || reply.output.reports_failure {
        State::Failed(text)
    } else {
        State::Succeeded(text)
    }
}

fn report(steps: &[Step], states: &[State], elapsed: Duration, budget: usize) -> String {
    let sections: Vec<(String, &str)> = states
        .iter()
        .map(|state| match state {
            State::Succeeded(text) => ("succeeded".into(), text.as_str()),
            State::Failed(text) => ("failed".into(), text.as_str()),
            State::Skipped(cause) => (format!("skipped, as {cause} failed"), ""),
            State::Running => ("stopped, as the time was up".into(), ""),
            State::Waiting => ("skipped, as the time was up".into(), ""),
        })
        .collect();
    let count = |word: &'static str| (sections.iter().filter(|(state, _)| state.starts_with(word)).count(), word);
    let counts = ["succeeded", "failed", "stopped", "skipped"].map(count).into_iter().filter(|(count, _)| *count > 0);
    let counts: Vec<String> = counts.map(|(count, word)| format!("{count} {word}")).collect();
    // Short answers stay whole, and the long ones share the rest.
    let mut lengths: Vec<usize> = sections.iter().map(|(_, text)| text.len()).collect();
    lengths.sort_unstable();
    let share = |at: usize| budget.saturating_sub(lengths[..at].iter().sum()) / (lengths.len() - at);
    let most = (0..lengths.len()).find(|&at| lengths[at] > share(at)).map_or(usize::MAX, share);
    let mut text = format!("{}: {} in {:.1} s", plural(steps.len(), "step"), counts.join(", "), elapsed.as_secs_f64());
    for (step, (state, answer)) in steps.iter().zip(&sections) {
        text += &format!("\n== {} ({}): {state}", step.name, step.tool.trim());
        let shown = &answer[..answer.floor_char_boundary(most)];
        text.extend((!shown.is_empty()).then(|| format!("\n{shown}")));
        text.extend(
            (shown.len() < answer.len())
                .then(|| format!("… {} bytes left out; max_answer_chars shows more", answer.len() - shown.len())),
        );
    }
    text
}
