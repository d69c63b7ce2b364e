//! Measures how the cost of the tools that use the relation graph grows with a project.

mod shapes;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::process::{git, peak_megabytes, processor_seconds};
use crate::run::product::{Home, Symbridge};
use shapes::{SHAPES, Shape};

/// The larger project is this many times the smaller.
const GROWTH: usize = 10;
/// The most that time and memory may grow with it.
const TARGET: f64 = 15.0;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(long, value_name = "BIN")]
    symbridge: PathBuf,
    /// Files in the smaller project; the larger has ten times as many
    #[arg(long, default_value_t = 2000)]
    files: usize,
    /// The same for the functions of a project that is one file
    #[arg(long, default_value_t = 5000)]
    functions: usize,
    /// Only these
    #[arg(value_parser = SHAPES.map(|it| it.name))]
    shapes: Vec<String>,
}

struct Cost {
    seconds: f64,
    megabytes: f64,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let symbridge = Symbridge::new(&arguments.symbridge);
    let is_asked = |shape: &&Shape| arguments.shapes.is_empty() || arguments.shapes.iter().any(|it| it == shape.name);
    let mut worst: f64 = 0.0;
    println!("| Project | Call | Processor time | Ratio | Peak memory | Ratio |\n|---|---|---|---|---|---|");
    for shape in SHAPES.iter().filter(is_asked) {
        let copies = if shape.is_one_file { arguments.functions } else { arguments.files };
        let (_small_folder, small_root) = generate(shape, copies)?;
        let (_large_folder, large_root) = generate(shape, copies * GROWTH)?;
        let small_home = symbridge.empty_home(&small_root)?;
        let large_home = symbridge.empty_home(&large_root)?;
        small_home.index()?;
        large_home.index()?;
        for (tool, arguments) in calls(shape) {
            // Other work on a machine can double processor time, so the smaller is measured on both
            // sides of the larger.
            let before = measure(&small_home, tool, &arguments)?;
            let large = measure(&large_home, tool, &arguments)?;
            let after = measure(&small_home, tool, &arguments)?;
            let small = Cost {
                seconds: before.seconds.midpoint(after.seconds),
                megabytes: before.megabytes.midpoint(after.megabytes),
            };
            let time = large.seconds / small.seconds;
            let memory = large.megabytes / small.megabytes;
            println!(
                "| {} | `{tool}` | {:.2} → {:.2} s | {time:.1} | {:.0} → {:.0} MB | {memory:.1} |",
                shape.name, small.seconds, large.seconds, small.megabytes, large.megabytes
            );
            worst = worst.max(time).max(memory);
        }
    }
    println!("\nFor {GROWTH} times the code, the highest ratio is {worst:.1}. The target is at most {TARGET}.");
    Ok(())
}

fn calls(shape: &Shape) -> [(&'static str, Value); 5] {
    [
        ("get_impact", json!({ "name_path": shape.symbol })),
        ("find_dead_code", json!({})),
        ("review_changes", json!({})),
        ("get_context", json!({ "query": "run the job of a handler", "name_paths": [shape.symbol] })),
        ("run_tests", json!({ "affected": true, "dry_run": true })),
    ]
}

/// A repository with a change that is not committed, and its root.
fn generate(shape: &Shape, copies: usize) -> Result<(TempDir, PathBuf)> {
    let folder = tempfile::tempdir()?;
    let root = folder.path().canonicalize()?;
    write(&root, &shape.files(copies, false))?;
    git(&root, &["init"])?;
    git(&root, &["add", "."])?;
    git(&root, &["-c", "gc.auto=0", "commit", "-m", "Generate"])?;
    write(&root, &shape.files(copies, true))?;
    // Until git has seen which files are unchanged, each `git diff` reads them all.
    git(&root, &["status"])?;
    Ok((folder, root))
}

/// The call is the first of a new process, which finds the index made and the graph not.
fn measure(home: &Home<'_>, tool: &str, arguments: &Value) -> Result<Cost> {
    let mut session = home.serve_alone_and_patiently()?;
    let answer = session.call(tool, arguments)?;
    let header = answer.text.lines().next().unwrap_or_default();
    // An answer that leaves something out could be cheap for that reason.
    ensure!(!answer.is_error && !header.contains("(partial"), "{tool}: {header}");
    let id = session.process_id();
    Ok(Cost { seconds: processor_seconds(id)?, megabytes: peak_megabytes(id)? })
}

fn write(root: &Path, files: &BTreeMap<String, String>) -> Result<()> {
    for (path, text) in files {
        let file = root.join(path);
        fs::create_dir_all(file.parent().unwrap_or(root))?;
        fs::write(file, text)?;
    }
    Ok(())
}
