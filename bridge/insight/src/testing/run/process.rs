//! Starts a test runner, and has what the readers of all runners' output share.

use std::collections::BTreeMap;
use std::path::Path;

use symbridge_base::error::{Code, Result};
use symbridge_cache::text::RelPath;
use symbridge_dotnet::cli::tail;
use symbridge_servers::process::{Captured, Ending, capture};

use super::options::Run;
use super::outcome::{Frame, Outcome, Trouble, suite_name};
use crate::testing::plan::{NodeRunner, Runner, Suite};

/// Results are read from what a runner prints, so much of that is kept.
const KEPT_OUTPUT_BYTES: usize = 64 << 20;
/// This much of a failed build's output is shown, from its first error on.
pub(super) const MAX_BUILD_OUTPUT_CHARS: usize = 2000;

/// Returns the folder in which the runner of `suite` is started.
pub(super) fn working_folder(suite: &Suite) -> RelPath {
    match &suite.runner {
        Runner::Node(NodeRunner { workspace: Some(workspace), .. }) => RelPath::parse(workspace),
        _ => RelPath::parse(&suite.place),
    }
}

/// Runs the program `words[0]` with the other words in the suite's working folder.
pub(super) async fn start(
    run: &Run<'_>,
    suite: &Suite,
    words: &[String],
    variables: &[(String, String)],
) -> Result<Captured> {
    let name = &words[0];
    let Some(program) = run.environment.find(name) else {
        return Err(
            Code::Unavailable.error(format!("{name} is not installed. Install it, or use dry_run to get the tests"))
        );
    };
    let folder = working_folder(suite).under(run.root);
    let mut command = run.environment.command(&program, &folder, &BTreeMap::from([("NO_COLOR".into(), "1".into())]));
    command.args(&words[1..]).envs(variables.iter().cloned());
    let ran = capture(command, run.time_left(), KEPT_OUTPUT_BYTES).await;
    ran.map_err(|error| Code::Unavailable.error(format!("{name} cannot be started: {error}. Put that right")))
}

/// Adds to `outcome` what the way in which the runner ended shows: a kill, or a failure that no test accounts for.
pub(super) fn note_ending(outcome: &mut Outcome, suite: &Suite, ran: &Captured) {
    let suite = suite_name(suite);
    // The frames inside a runner would push the error itself out of an answer.
    let is_library_frame =
        |line: &str| line.trim_start().starts_with("at ") && (line.contains("node_modules") || line.contains("node:"));
    let output = tail(ran).lines().filter(|line| !is_library_frame(line)).collect::<Vec<_>>().join("\n");
    match ran.ending {
        Ending::TimedOut => {
            outcome.is_out_of_time = true;
            if outcome.hung.is_empty() {
                outcome.troubles.push(Trouble::Killed { suite, output });
            }
        }
        Ending::Exited(0) => {}
        _ if !outcome.failures.is_empty() || !outcome.troubles.is_empty() => {}
        _ if outcome.results() > 0 => outcome.troubles.push(Trouble::FailedWithoutTest { suite, output }),
        _ => outcome.troubles.push(Trouble::Failed { suite, output }),
    }
}

/// Reads `src/cart.ts:12:5` as a frame, if that is a file of the project. A relative path begins at `folder`.
pub(super) fn frame_at(root: &Path, folder: &RelPath, place: &str, function: &str) -> Option<Frame> {
    let place = place.strip_prefix("file://").unwrap_or(place).trim_end_matches(':');
    let (before_number, last_number) = place.rsplit_once(':')?;
    let with_column = before_number.rsplit_once(':').filter(|(_, line)| line.parse::<u32>().is_ok());
    let (file, line) = with_column.unwrap_or((before_number, last_number));

    let path = RelPath::between(root, &folder.under(root).join(file))?;
    if path.is_outside() || file.contains("node_modules") || !path.under(root).is_file() {
        return None;
    }
    Some(Frame { path, line: line.parse().ok()?, function: function.to_owned() })
}
