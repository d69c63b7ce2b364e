//! Runs a job in this process, and handles its deadline, cancellation, panics and retries.

use std::path::Path;
use std::sync::Arc;

use symbridge_base::error::{Code, Result};
use symbridge_base::progress::Progress;
use symbridge_bindings::fill_in_background;
use symbridge_verify::take_late_verdicts;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::client::Client;
use crate::job::{Job, Output, Report};
use crate::render::problems::late_verdict;
use crate::results::consent::NotAgreed;
use crate::results::problems::VerdictReport;
use crate::tools::call::Call;
use crate::tools::guard;
use crate::tools::registry::{self, Descriptor};

/// A read that meets a file changing under it is started again this many times.
const READ_RETRIES: usize = 2;

/// Runs `job` on the project at `root`. Dropping the future cancels the job.
pub(crate) async fn execute(client: &Arc<Client>, root: Option<&Path>, job: Job, progress: Progress) -> Report {
    let tool = match registry::find(&job.tool) {
        Ok(tool) => tool,
        Err(error) => return Report { output: error.into(), question: None, change_id: None },
    };
    // The call counts as running, for `get_resource_metrics`, until this guard is dropped.
    let _counted = client.app.machine.usage.count_call();
    let started = Instant::now();
    let time_limit = tool.time_limit(&job, client.client_env.options.tool_timeout);
    let call = Call {
        client: client.clone(),
        root: root.map(Path::to_owned),
        progress,
        job: Arc::new(job),
        deadline: started + time_limit,
        cancelled: CancellationToken::new(),
        remarks: Arc::default(),
    };
    // Work on blocking threads cannot be aborted. It watches this token instead.
    let _cancel_on_drop = call.cancelled.clone().drop_guard();

    let result = match timeout_at(call.deadline, run_with_retries(tool, &call)).await {
        Ok(result) => result,
        Err(_elapsed) => Err(Code::Timeout.error(format!(
            "{} took more than {} s and was stopped. Narrow it with relative_path, or raise \
             SYMBRIDGE_TOOL_TIMEOUT_SECONDS",
            tool.name,
            time_limit.as_secs()
        ))),
    };

    if let Some(workspace) = call.remarks.workspace.get() {
        fill_in_background(workspace, &client.client_env);
    }
    let report = report_of(&call, result);
    match &report.output.text {
        Ok(_) => tracing::info!("{}: ok in {:.1?}", tool.name, started.elapsed()),
        Err(error) => tracing::info!("{}: {} in {:.1?}", tool.name, error.code, started.elapsed()),
    }
    report
}

async fn run_with_retries(tool: &'static Descriptor, call: &Call) -> Result<Output> {
    // Only a tool that changes nothing is safe to start again.
    let mut retries_left = if tool.is_read_only() { READ_RETRIES } else { 0 };
    loop {
        // In a task of its own, a panic becomes an error.
        let task = AbortOnDropHandle::new(tokio::spawn((tool.run)(call.clone())));
        match task.await? {
            Err(error) if error.code == Code::Conflict && retries_left > 0 => retries_left -= 1,
            result => return result,
        }
    }
}

/// Joins a tool's result with the remarks that it has left in `call`.
fn report_of(call: &Call, mut result: Result<Output>) -> Report {
    let remarks = &call.remarks;
    let question = remarks.question.get().cloned();
    // A tool that stops to ask the user leaves with an error, but nothing has gone wrong.
    if question.is_some() && result.is_err() {
        result = registry::output_of(&NotAgreed::default(), call.wants_json());
    }
    let mut output = result.unwrap_or_else(Output::from);
    if let Some(notice) = remarks.notice.get() {
        output.add_notice(notice);
    }
    // Verdicts of checks that have ended after their write are added to this answer, and each is handed out only once.
    // `guard`, which a client's hook calls after the client's own edits, takes none. Its answer has to stay empty
    // unless the edit that it checks has introduced errors.
    if let Some(workspace) = remarks.workspace.get()
        && call.job.tool != guard::NAME
    {
        // Each notice goes above those before it, so they are added in reverse to be read in order.
        for late in take_late_verdicts(workspace, &call.client.client_env).iter().rev() {
            output.add_notice(&late_verdict(&late.subjects, &VerdictReport::of(&late.verdict)));
        }
    }
    Report { output, question, change_id: remarks.change_id.get().cloned() }
}
