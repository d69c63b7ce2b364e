//! Timing commands, and what Linux's `/proc` says about a running one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// Runs a command that must succeed; returns its seconds and its standard output.
pub(crate) fn timed(command: &mut Command) -> Result<(f64, String)> {
    let started = Instant::now();
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {command:?}"))?;
    let seconds = started.elapsed().as_secs_f64();
    ensure!(output.status.success(), "{command:?}: {}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    Ok((seconds, String::from_utf8_lossy(&output.stdout).into_owned()))
}

/// What git prints.
pub(crate) fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let identity =
        ["-c", "user.name=symbridge-bench", "-c", "user.email=bench@localhost", "-c", "commit.gpgsign=false"];
    Ok(timed(Command::new("git").args(identity).args(arguments).current_dir(folder))?.1)
}

/// A temporary clone of `repository`, and its root.
pub(crate) fn clone(repository: &Path) -> Result<(tempfile::TempDir, PathBuf)> {
    let folder = tempfile::tempdir()?;
    let root = folder.path().canonicalize()?;
    git(&root, &["clone", "--shared", "--", &std::path::absolute(repository)?.to_string_lossy(), "."])?;
    Ok((folder, root))
}

/// The most memory that was ever resident (`VmHWM`), in millions of bytes.
pub(crate) fn peak_megabytes(id: u32) -> Result<f64> {
    megabytes(id, "VmHWM:")
}

/// The memory that is resident now, in millions of bytes.
pub(crate) fn resident_megabytes(id: u32) -> Result<f64> {
    megabytes(id, "VmRSS:")
}

fn megabytes(id: u32, field: &str) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{id}/status")).context("measuring memory needs Linux")?;
    let value = status.lines().find_map(|line| line.strip_prefix(field)).context("the process has ended")?;
    Ok(value.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}

pub(crate) fn descendants(id: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    let lists: String = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    let children = lists.split_whitespace().filter_map(|child| child.parse().ok());
    children.flat_map(|child| std::iter::once(child).chain(descendants(child))).collect()
}

/// Waits until the processes have done no work for a second.
pub(crate) fn wait_until_all_idle(ids: &[u32], limit: Duration) -> Result<()> {
    let ticks = || ids.iter().map(|&id| processor_ticks(id)).sum::<Result<u64>>();
    let started = Instant::now();
    let mut before = ticks()?;
    loop {
        std::thread::sleep(Duration::from_secs(1));
        let now = ticks()?;
        // One tick is left for timers.
        if now <= before + 1 {
            return Ok(());
        }
        ensure!(started.elapsed() < limit, "still busy after {limit:?}");
        before = now;
    }
}

/// Of all its threads so far, without its children's.
pub(crate) fn processor_seconds(id: u32) -> Result<f64> {
    // Linux gives these in hundredths of a second, whatever its own clock.
    Ok(processor_ticks(id)? as f64 / 100.0)
}

fn processor_ticks(id: u32) -> Result<u64> {
    let stat = fs::read_to_string(format!("/proc/{id}/stat")).context("watching a process needs Linux")?;
    let (_, after_name) = stat.rsplit_once(')').context("unreadable process state")?;
    // Time in user mode and in the kernel.
    after_name.split_whitespace().skip(11).take(2).map(|ticks| Ok(ticks.parse::<u64>()?)).sum()
}
