//! Runs the real program as users and MCP clients do, in folders of its own.

#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

pub mod http;
mod mcp;
#[cfg_attr(windows, path = "processes_windows.rs")]
pub mod processes;
mod sandbox;
pub mod script;

pub use mcp::{Answer, Mcp};
pub use sandbox::{Output, Sandbox};

use std::time::{Duration, Instant};

/// Long enough for the slowest server on a busy machine. It bounds a hang; it measures nothing.
const PATIENCE: Duration = Duration::from_secs(300);

/// Polls until `condition` holds, for what happens in another process.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE / 5, "it never came true that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "did not expect {part:?} in:\n{text}");
}

/// The `path:line` of each row of an answer; the confirmed ones, and the unverified ones.
pub fn places(answer: &str) -> (Vec<String>, Vec<String>) {
    let (confirmed, unverified) = answer.split_once("\nunverified").unwrap_or((answer, ""));
    let read = |section: &str| {
        let mut file = "";
        let row = |line| match str::strip_prefix(line, "  ") {
            Some(row) => Some(format!("{file}:{}", row.split_whitespace().next()?)),
            None => {
                file = line;
                None
            }
        };
        section.lines().skip(1).filter_map(row).collect()
    };
    (read(confirmed), read(unverified))
}
