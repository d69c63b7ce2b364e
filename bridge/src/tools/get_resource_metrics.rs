use std::sync::atomic::Ordering;

use symbridge_base::error::Result;
use symbridge_base::phrases::plural;
use symbridge_servers::process::own_resident_bytes;
use symbridge_workspace::Query;

use super::common::NoArguments;
use super::{Call, Effect, Set, Tool};

pub(super) struct GetResourceMetrics;

impl Tool for GetResourceMetrics {
    const NAME: &str = "get_resource_metrics";
    const SET: Set = Set::Workflow;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Show what symbridge and its language servers use for this project: memory, calls under way, \
        the size of the store, and how many processors there are.";

    type Arguments = NoArguments;
    type Output = String;

    async fn call(call: Call, _: NoArguments) -> Result<String> {
        call.query().await?.blocking(|query| Ok(lines(query).join("\n"))).await
    }
}

fn lines(query: &Query) -> Vec<String> {
    let (workspace, machine, id) = (&query.workspace, &query.workspace.machine, std::process::id());
    let memory =
        |bytes: Option<u64>| bytes.map_or("memory not known on this system".into(), |it| format!("{} MB", it >> 20));
    let (status, usage) = (workspace.index.status(), &machine.usage);
    let (begun, ended) = (usage.calls_begun.load(Ordering::Relaxed), usage.calls_ended.load(Ordering::Relaxed));
    let store = machine.store.path().metadata().map_or(0, |it| it.len());
    let mut lines = vec![
        format!("symbridge: pid {id}, {}, up {} s", memory(own_resident_bytes(id)), usage.started.elapsed().as_secs()),
        format!("calls: {} under way, this one included; {ended} ended", begun.saturating_sub(ended)),
        format!("processors: {}", std::thread::available_parallelism().map_or(1, usize::from)),
        format!("index: {}, {} not read yet", plural(status.files.values().sum(), "source file"), status.pending),
        format!(
            "store, for all projects: {:.1} MB of {}",
            store as f64 / f64::from(1 << 20),
            query.client_env.options.cache_limit_bytes >> 20
        ),
    ];
    for server in workspace.supervisor.all() {
        let (status, name) = (server.status(), &server.launch().installed.spec.name);
        lines.extend(
            status.process.map(|id| format!("{name}: pid {id}, {}, {:?}", memory(status.resident_bytes), status.state)),
        );
    }
    lines
}
