//! Many clients at once. `CROWD_CALLS` sets how many calls they make in all.

use serde_json::json;
use symbridge_tests::{Mcp, Sandbox, assert_holds, places, processes};

use crate::main_job::USES_OF_FIND_BY_NAME;
use crate::support::{fixture, folder};

const CLIENTS: usize = 8;
const ROUNDS: usize = 4;

/// Every client has a line in one file, and counts it up.
fn counter(client: usize, value: usize) -> String {
    format!("COUNT_{client} = {value}")
}

#[track_caller]
fn assert_uses(mcp: &mut Mcp, name_path: &str, folder: &str, expected: &[&str]) {
    let answer = mcp.call("find_referencing_symbols", json!({ "name_path": name_path, "relative_path": folder }));
    assert!(answer.contains("(complete)") && places(&answer).0 == expected, "{answer}");
}

fn server_processes(sandbox: &Sandbox) -> Vec<u64> {
    let servers = sandbox.hosts().remove(0)["servers"].take();
    let mut ids: Vec<u64> = servers.as_array().unwrap().iter().map(|it| it["pid"].as_u64().unwrap()).collect();
    ids.sort_unstable();
    ids
}

struct Agent {
    mcp: Mcp,
    number: usize,
    count: usize,
    random: fastrand::Rng,
}

impl Agent {
    fn act(&mut self) {
        let (name, now) = (format!("COUNT_{}", self.number), counter(self.number, self.count));
        let (mcp, next) = (&mut self.mcp, counter(self.number, self.count + 1));
        match self.random.u8(..10) {
            0 => drop(mcp.call("replace_symbol_body", json!({ "name_path": name, "body": next }))),
            1 => {
                drop(mcp.call("replace_content", json!({ "relative_path": "counts.py", "needle": now, "repl": next })))
            }
            2 | 3 => return assert_uses(mcp, "OrderService/find", "shop", &["main.py:3", "shop/checkout.py:7"]),
            4 => return assert_uses(mcp, "OrderService/Find(string)", "src", &USES_OF_FIND_BY_NAME),
            5 => return assert_holds(&mcp.call("check_compilation", json!({ "relative_path": "main.py" })), "clean"),
            6 => return assert_holds(&mcp.call("search_for_pattern", json!({ "substring_pattern": name })), &now),
            7 => {
                return assert_holds(&mcp.call("get_symbols_overview", json!({ "relative_path": "counts.py" })), &name);
            }
            _ => {
                return assert_holds(
                    &mcp.call("find_symbol", json!({ "name_path": name, "include_body": true })),
                    &now,
                );
            }
        }
        self.count += 1;
    }
}

#[test]
#[cfg_attr(any(lacks = "dotnet", lacks = "pyright"), ignore = "needs dotnet and pyright")]
fn eight_clients_share_one_server_per_language_lose_no_edit_and_keep_memory_flat() {
    let calls = std::env::var("CROWD_CALLS").map_or(400, |count| count.parse::<usize>().unwrap());
    let counts = |values: &[usize]| -> String { (0..CLIENTS).map(|it| counter(it, values[it]) + "\n").collect() };
    let sandbox = fixture("csharp").with_copy_of(&folder("fixtures/python")).with_hosts();
    sandbox.write("counts.py", counts(&[0; CLIENTS]));
    let agent =
        |number| Agent { mcp: sandbox.serve(), number, count: 0, random: fastrand::Rng::with_seed(number as u64) };
    let mut agents: Vec<Agent> = (0..CLIENTS).map(agent).collect();
    let mut servers = Vec::new();
    let memory = [(); ROUNDS].map(|()| {
        std::thread::scope(|scope| {
            for agent in &mut agents {
                scope.spawn(|| (0..calls.div_ceil(CLIENTS * ROUNDS)).for_each(|_| agent.act()));
            }
        });
        servers.push(server_processes(&sandbox));
        processes::resident_kilobytes(sandbox.host())
    });
    let edits: Vec<usize> = agents.iter().map(|agent| agent.count).collect();
    eprintln!(
        "{calls} calls, {} edits; the host's kilobytes after each quarter: {memory:?}",
        edits.iter().sum::<usize>()
    );
    assert_eq!(sandbox.read("counts.py"), counts(&edits));
    assert!(servers.iter().all(|ids| ids.len() == 2 && *ids == servers[0]), "{servers:?}");
    assert!(memory[ROUNDS - 1] < memory[0] + 16_000, "{memory:?}");
}
