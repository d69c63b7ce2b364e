//! `status` and `stop`, and the hidden command that is a host.

use std::path::PathBuf;

use futures::future::join_all;
use serde_json::{Value, json};
use symbridge_base::phrases::plural;

use super::process::{Options, print};
use super::{Failure, process};
use crate::host;
use crate::host::{Host, Record};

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
    key: String,
    #[arg(long)]
    detach: bool,
}

impl Selection {
    fn hosts(&self) -> Result<Vec<Record>, Failure> {
        let folders = process::folders();
        let root = self.project.as_ref().map(|typed| process::named_project(typed, &folders)).transpose()?;
        Ok(Record::living(&folders.hosts)
            .into_iter()
            .filter(|it| root.as_ref().is_none_or(|root| it.root == *root))
            .collect())
    }
}

pub(super) async fn status(arguments: &StatusArguments) -> Result<(), Failure> {
    let ask = |record: Record| async move {
        let told = host::status(&record).await;
        let (told, error) = (told.as_ref().unwrap_or(&Value::Null), told.as_ref().err().map(ToString::to_string));
        json!({
            "project": record.root, "pid": record.pid, "version": record.version, "error": error,
            "clients": told["clients"], "uptime_seconds": told["uptime_seconds"],
            "servers": told["servers"].as_array().cloned().unwrap_or_default(),
        })
    };
    let hosts = join_all(arguments.selection.hosts()?.into_iter().map(ask)).await;
    match (arguments.json, hosts.is_empty()) {
        (true, _) => print(&format!("{:#}", json!({ "hosts": hosts }))),
        (false, true) => print("No host is running"),
        (false, false) => hosts.iter().try_for_each(|host| print(&describe(host))),
    }
}

fn describe(host: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let number = |value: &Value| value.as_u64().unwrap_or_default() as usize;
    let state = host["error"].as_str().map(str::to_owned).unwrap_or_else(|| {
        format!("{}, up {} min", plural(number(&host["clients"]), "client"), number(&host["uptime_seconds"]) / 60)
    });
    let server = |it: &Value| {
        let process = it["pid"].as_u64().map(|id| format!(", pid {id}")).unwrap_or_default();
        let memory = it["memory_bytes"].as_u64().map(|bytes| format!(", {} MB", bytes >> 20)).unwrap_or_default();
        format!("\n  {}: {}, {}{process}{memory}", text(&it["language"]), text(&it["state"]), text(&it["server"]))
    };
    let servers: String = host["servers"].as_array().into_iter().flatten().map(server).collect();
    format!("{}: symbridge {}, pid {}, {state}{servers}", text(&host["project"]), text(&host["version"]), host["pid"])
}

pub(super) async fn stop(selection: &Selection) -> Result<(), Failure> {
    let (hosts, folder) = (selection.hosts()?, process::folders().hosts);
    let results = join_all(hosts.iter().map(|record| host::stop(record, &folder))).await;
    for (Record { root, pid, .. }, result) in hosts.iter().zip(&results) {
        match result {
            Ok(()) => print(&format!("Stopped the host of {}", root.display()))?,
            Err(error) => process::print_error(&format!(
                "error: the host of {} did not stop: {error}. Kill process {pid}; its servers end with it",
                root.display()
            )),
        }
    }
    match results.iter().all(Result::is_ok) {
        true if hosts.is_empty() => print("No host is running"),
        true => Ok(()),
        false => Err(Failure::Reported),
    }
}

/// Whoever starts it reads one line of its output, and nothing of its errors.
pub(super) async fn be_host(HostArguments { root, key, detach }: HostArguments) -> Result<(), Failure> {
    if detach {
        let arguments = ["host".into(), root.into(), key.into()];
        let started = std::env::current_exe().and_then(|program| host::detach(&program, &arguments));
        return started.or_else(|error| print(&error.to_string()));
    }
    let interruption = process::interruption();
    let start = process::start(Options { is_long_lived: true, ..Options::default() })?;
    match Host::bind(&start.app, &root, &key) {
        Ok(Some(host)) => {
            print(host::READY)?;
            host.run(start.client_env.options.host_idle, interruption).await;
            Ok(())
        }
        Ok(None) => print(host::BUSY),
        Err(error) => print(&error.to_string()),
    }
}
