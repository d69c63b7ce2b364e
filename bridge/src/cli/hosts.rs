//! `symbridge status` and `symbridge stop`, and the hidden command `symbridge host`, which runs a project's shared
//! host.

use std::path::PathBuf;

use futures::future::join_all;
use serde::Serialize;
use serde_json::json;
use symbridge_base::phrases::plural;

use super::process::{Options, print};
use super::{Failure, process};
use crate::host::Host;
use crate::link;
use crate::link::records::Record;
use crate::link::wire::ServerStatus;

#[derive(clap::Args)]
pub(super) struct Selection {
    /// Only this project's [default: all]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(super) struct StatusArguments {
    #[command(flatten)]
    selection: Selection,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(super) struct HostArguments {
    root: PathBuf,
    /// The name of its lock and record
    key: String,
    /// Start the host as another process, and end
    #[arg(long)]
    detach: bool,
}

impl Selection {
    /// Returns the records of the running hosts that are selected.
    fn hosts(&self) -> Result<Vec<Record>, Failure> {
        let folders = process::folders();
        let Some(typed) = &self.project else { return Ok(Record::living(&folders.hosts)) };
        let root = process::named_project(typed, &folders)?;
        let mut records = Record::living(&folders.hosts);
        records.retain(|record| record.root == root);
        Ok(records)
    }
}

/// One host as `status --json` prints it.
#[derive(Serialize)]
struct HostReport {
    project: PathBuf,
    pid: u32,
    version: String,
    /// Why it could not be asked. Then nothing more is known of it.
    error: Option<String>,
    clients: Option<usize>,
    uptime_seconds: Option<u64>,
    servers: Vec<ServerStatus>,
}

pub(super) async fn status(arguments: &StatusArguments) -> Result<(), Failure> {
    let records = arguments.selection.hosts()?;
    let hosts = join_all(records.into_iter().map(ask_host)).await;
    if arguments.json {
        return print(&format!("{:#}", json!({ "hosts": hosts })));
    }
    if hosts.is_empty() {
        return print("No host is running");
    }
    for host in &hosts {
        print(&describe(host))?;
    }
    Ok(())
}

async fn ask_host(record: Record) -> HostReport {
    let answer = link::status(&record).await;
    let mut report = HostReport {
        project: record.root,
        pid: record.pid,
        version: record.version,
        error: None,
        clients: None,
        uptime_seconds: None,
        servers: Vec::new(),
    };
    match answer {
        Ok(status) => {
            report.clients = Some(status.clients);
            report.uptime_seconds = Some(status.uptime_seconds);
            report.servers = status.servers;
        }
        Err(error) => report.error = Some(error.to_string()),
    }
    report
}

/// A line for the host, and one below it for each of its language servers.
fn describe(host: &HostReport) -> String {
    let state = match &host.error {
        Some(error) => error.clone(),
        None => {
            let minutes = host.uptime_seconds.unwrap_or_default() / 60;
            format!("{}, up {minutes} min", plural(host.clients.unwrap_or_default(), "client"))
        }
    };
    let mut text = format!("{}: symbridge {}, pid {}, {state}", host.project.display(), host.version, host.pid);
    for server in &host.servers {
        text += &format!("\n  {}: {}, {}", server.language, server.state, server.server);
        if let Some(pid) = server.pid {
            text += &format!(", pid {pid}");
        }
        if let Some(bytes) = server.memory_bytes {
            text += &format!(", {} MB", bytes >> 20);
        }
    }
    text
}

pub(super) async fn stop(selection: &Selection) -> Result<(), Failure> {
    let records = selection.hosts()?;
    if records.is_empty() {
        return print("No host is running");
    }
    let folder = process::folders().hosts;
    let results = join_all(records.iter().map(|record| link::stop(record, &folder))).await;

    let mut outcome = Ok(());
    for (record, result) in records.iter().zip(results) {
        let root = record.root.display();
        match result {
            Ok(()) => print(&format!("Stopped the host of {root}"))?,
            Err(error) => {
                let advice = format!("Kill process {}; its servers end with it", record.pid);
                process::print_error(&format!("error: the host of {root} did not stop: {error}. {advice}"));
                outcome = Err(Failure::Reported);
            }
        }
    }
    outcome
}

/// Runs this process as a host. The client that starts it reads one line of its output and none of its errors, so a
/// failure is printed as that line.
pub(super) async fn be_host(HostArguments { root, key, detach }: HostArguments) -> Result<(), Failure> {
    // With `--detach`, this process only starts the real host apart from the client's process tree, and then ends.
    if detach {
        let arguments = ["host".into(), root.into(), key.into()];
        let started = std::env::current_exe().and_then(|program| link::detach(&program, &arguments));
        return started.or_else(|error| print(&error.to_string()));
    }
    let interruption = process::interruption();
    let start = process::start(Options { is_long_lived: true, ..Options::default() })?;
    match Host::bind(&start.app, &root, &key) {
        Ok(Some(host)) => {
            print(link::READY)?;
            host.run(start.client_env.options.host_idle, interruption).await;
            Ok(())
        }
        Ok(None) => print(link::BUSY),
        Err(error) => print(&error.to_string()),
    }
}
