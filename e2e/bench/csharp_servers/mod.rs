//! Two C# servers side by side: how soon each gives complete references, and in how much memory.

mod copy;
mod memory;
mod report;
mod start;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::run::product::Symbridge;
use copy::ProjectCopy;
use start::Start;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(long, value_name = "BIN")]
    symbridge: PathBuf,
    #[arg(long, value_name = "NAME", default_value = "built-in")]
    server: String,
    #[arg(long, value_name = "NAME", default_value = "OmniSharp")]
    against: String,
    /// How many starts follow the first, in the same folder and with the same home
    #[arg(long, default_value_t = 5)]
    later_starts: usize,
    /// For how long a question is asked again
    #[arg(long, value_name = "SECONDS", default_value_t = 900)]
    patience: u64,
    /// It is copied for each server, and never changed
    project: PathBuf,
    /// The first is timed from the start, and the others are asked after it. Write NAME_PATH@FILE where a name is ambiguous
    #[arg(required = true)]
    name_paths: Vec<String>,
}

/// One server's starts, the first one first.
struct Side<'a> {
    server: &'a str,
    starts: Vec<Start>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let symbridge = Symbridge::new(&arguments.symbridge);
    let patience = Duration::from_secs(arguments.patience);
    let mut sides = [&arguments.server, &arguments.against].map(|server| Side { server, starts: Vec::new() });
    let copies = [
        ProjectCopy::new(&arguments.project, &arguments.server)?,
        ProjectCopy::new(&arguments.project, &arguments.against)?,
    ];
    let homes = [symbridge.empty_home(&copies[0].root)?, symbridge.empty_home(&copies[1].root)?];
    // The servers take turns, so that a busy spell of the machine falls on both.
    for round in 1..=arguments.later_starts + 1 {
        for (side, home) in sides.iter_mut().zip(&homes) {
            let start = Start::measure(home, &arguments.name_paths, patience)?;
            eprintln!("{}, start {round}: {}", side.server, start.replies[0]);
            side.starts.push(start);
        }
    }
    report::print(&sides, &arguments.name_paths);
    let faults = faults(&sides, &arguments.name_paths);
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

/// The seconds from a start of symbridge to `server`'s first answer to a question for references, in a copy of `project`
/// that has been restored.
pub(crate) fn cold_seconds(symbridge: &Symbridge, project: &Path, server: &str, question: &Value) -> Result<f64> {
    let copy = ProjectCopy::new(project, server)?;
    let home = symbridge.empty_home(&copy.root)?;
    let ask = || home.serve_alone_and_patiently()?.call("find_referencing_symbols", question);
    ask()?;
    let answer = ask()?;
    ensure!(answer.text.contains("(complete)"), "{server} has answered: {}", answer.text);
    Ok(answer.seconds_since_spawn)
}

/// The answers that never became complete, and the complete ones that disagree.
fn faults(sides: &[Side<'_>], name_paths: &[String]) -> Vec<String> {
    let mut faults = Vec::new();
    for (question, name_path) in name_paths.iter().enumerate() {
        let mut counts = Vec::new();
        for side in sides {
            for (round, start) in (1..).zip(&side.starts) {
                let reply = &start.replies[question];
                match reply.references {
                    Some(count) => counts.push(count),
                    None => faults.push(format!("{}, start {round}, {name_path}: {reply}", side.server)),
                }
            }
        }
        if counts.iter().any(|&count| count != counts[0]) {
            faults.push(format!("{name_path}: the counts of references differ, by server and start: {counts:?}"));
        }
    }
    faults
}
