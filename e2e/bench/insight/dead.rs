//! Deletes all that `find_dead_code` calls dead in a copy of a project, which must still build.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::corpus::copy;
use crate::process::timed;
use crate::run::product::Symbridge;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(long, value_name = "BIN")]
    symbridge: PathBuf,
    /// Store the compiler's bindings first
    #[arg(long)]
    with_bindings: bool,
    /// It is copied, and never changed
    project: PathBuf,
    /// The command that builds it
    #[arg(last = true, required = true)]
    build: Vec<String>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let root = folder.path().canonicalize()?;
    copy(&arguments.project, &root)?;
    let build = || {
        let output = Command::new(&arguments.build[0]).args(&arguments.build[1..]).current_dir(&root).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
        Ok(())
    };
    build().context("it does not build to begin with")?;
    let symbridge = Symbridge::new(&arguments.symbridge);
    let home = symbridge.empty_home(&root)?;
    if arguments.with_bindings {
        home.index_fully(true)?;
    }
    let call = |tool: &str, arguments: serde_json::Value| {
        let mut command = home.command();
        command.env("SYMBRIDGE_STANDALONE", "1").args(["call", tool, "--args", &arguments.to_string(), "--project"]);
        timed(command.arg(&root)).map(|(_, answer)| answer)
    };
    let answer = call("find_dead_code", json!({ "max_answer_chars": 100_000_000 }))?;
    let (mut file, mut dead) = ("", BTreeMap::<&str, Vec<(usize, usize)>>::new());
    for line in answer.lines().skip_while(|it| *it != "dead:").skip(1).take_while(|it| !it.ends_with(':')) {
        let Some(range) = line.strip_prefix("  ").and_then(|row| row.split(' ').next()) else {
            file = line;
            continue;
        };
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        dead.entry(file).or_default().push((first.parse()?, last.parse()?));
    }
    let mut deleted = 0;
    for (file, ranges) in &dead {
        let bytes = std::fs::read(root.join(file))?;
        let mut lines: Vec<&[u8]> = bytes.split_inclusive(|&it| it == b'\n').collect();
        for &(first, last) in ranges {
            let is_doc = |line: &&&[u8]| line.trim_ascii_start().starts_with(b"///");
            let docs = lines[..first - 1].iter().rev().take_while(is_doc).count();
            lines[first - 1 - docs..last].fill(b"");
            deleted += last - first + 1;
        }
        std::fs::write(root.join(file), lines.concat())?;
    }
    build().with_context(|| format!("it does not build without what this calls dead:\n{answer}"))?;
    let name = arguments.project.file_name().unwrap_or_default().display();
    println!("| Project | Answer | Lines deleted | Builds |\n|---|---|---|---|");
    println!("| {name} | {} | {deleted} | yes |", answer.lines().next().unwrap_or_default());
    Ok(())
}
