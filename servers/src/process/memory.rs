//! Measures the memory of processes, on systems whose `/proc` tells it.

use std::fs;

/// The resident memory of a process and all its descendants.
pub fn resident_bytes(id: u32) -> Option<u64> {
    // Each thread lists only the children that it started itself.
    let mut descendants = 0;
    for thread in fs::read_dir(format!("/proc/{id}/task")).ok()?.flatten() {
        let Ok(children) = fs::read_to_string(thread.path().join("children")) else { continue };
        for child in children.split_whitespace() {
            descendants += child.parse().ok().and_then(resident_bytes).unwrap_or(0);
        }
    }
    Some(own_resident_bytes(id)? + descendants)
}

/// The resident memory of one process, without its descendants.
pub fn own_resident_bytes(id: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    let value = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    let kilobytes: u64 = value.trim().trim_end_matches(" kB").parse().ok()?;
    Some(kilobytes * 1024)
}
