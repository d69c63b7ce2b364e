//! `get_resource_metrics` shows what symbridge and its language servers use.

use std::sync::atomic::Ordering;

use symbridge_base::error::Result;
use symbridge_servers::process::own_resident_bytes;
use symbridge_workspace::Query;

use super::common::NoArguments;
use super::{Call, Effect, Set, Tool};
use crate::results::status::{ResourceUse, ServerProcess};

pub(super) struct GetResourceMetrics;

impl Tool for GetResourceMetrics {
    const NAME: &str = "get_resource_metrics";
    const SET: Set = Set::Workflow;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Show what symbridge and its language servers use for this project: memory, calls under way, \
        the size of the store, and how many processors there are.";

    type Arguments = NoArguments;
    type Output = ResourceUse;

    async fn call(call: Call, _: NoArguments) -> Result<ResourceUse> {
        call.query().await?.blocking(|query| Ok(resource_use(query))).await
    }
}

fn resource_use(query: &Query) -> ResourceUse {
    let workspace = &query.workspace;
    let mut servers = Vec::new();
    for server in workspace.supervisor.all() {
        let status = server.status();
        if let Some(pid) = status.process {
            let name = server.launch().installed.spec.name.clone();
            servers.push(ServerProcess { name, pid, memory_bytes: status.resident_bytes, state: status.state });
        }
    }

    let pid = std::process::id();
    let index = workspace.index.status();
    let usage = &workspace.machine.usage;
    let calls_begun = usage.calls_begun.load(Ordering::Relaxed);
    let calls_ended = usage.calls_ended.load(Ordering::Relaxed);
    ResourceUse {
        pid,
        memory_bytes: own_resident_bytes(pid),
        uptime_seconds: usage.started.elapsed().as_secs(),
        calls_running: calls_begun.saturating_sub(calls_ended),
        calls_ended,
        processors: std::thread::available_parallelism().map_or(1, usize::from),
        source_files: index.files.values().sum(),
        pending_files: index.pending,
        store_bytes: workspace.machine.store.path().metadata().map_or(0, |metadata| metadata.len()),
        store_limit_bytes: query.client_env.options.cache_limit_bytes,
        servers,
    }
}
