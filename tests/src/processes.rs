//! Looks at, and signals, processes that a test started.

use std::process::Command;

/// The id and the parent's id of every process that has not exited.
fn running() -> Vec<(u32, u32)> {
    let listing = Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid=", "-o", "stat="]).output().unwrap().stdout;
    let row = |line: &str| {
        let mut fields = line.split_whitespace();
        let ids = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
        (!fields.next()?.starts_with('Z')).then_some(ids)
    };
    String::from_utf8_lossy(&listing).lines().filter_map(row).collect()
}

pub fn descendants(id: u32) -> Vec<u32> {
    let (all, mut found) = (running(), vec![id]);
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        found.extend(all.iter().filter(|process| process.1 == parent).map(|process| process.0));
        next += 1;
    }
    found.split_off(1)
}

pub fn any_alive(ids: &[u32]) -> bool {
    running().iter().any(|(id, _)| ids.contains(id))
}

/// `name` is as `kill -s` takes it, such as `KILL`.
pub fn signal(id: u32, name: &str) {
    assert!(
        Command::new("sh").args(["-c", "kill -s \"$0\" \"$1\"", name, &id.to_string()]).status().unwrap().success()
    );
}

pub fn resident_kilobytes(id: u32) -> u64 {
    let listing = Command::new("ps").args(["-o", "rss=", "-p", &id.to_string()]).output().unwrap().stdout;
    String::from_utf8_lossy(&listing).trim().parse().unwrap()
}
