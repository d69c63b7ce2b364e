//! Writes seeded edits into a real repository with default settings, and holds each verdict against the repository's
//! own check.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use symbridge_cache::text::RelPath;

use super::operators::{self, Mutation};
use super::sources::Sources;
use super::{DRAWS, Language};
use crate::mcp::Session;
use crate::run::product::Symbridge;
use crate::run::report::median;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(long, value_name = "BIN")]
    pub(super) symbridge: PathBuf,
    #[arg(long, value_enum)]
    pub(super) language: Language,
    /// How many edits to make
    #[arg(long, default_value_t = 100)]
    pub(super) count: usize,
    #[arg(long, default_value_t = 1)]
    pub(super) seed: u64,
    /// Edit only the files in this folder
    #[arg(long, value_name = "FOLDER", default_value = "")]
    pub(super) within: String,
    /// A checkout with its dependencies installed. It is edited in place, and each edit is undone
    pub(super) project: PathBuf,
    /// The command that checks it, which must succeed to begin with
    #[arg(last = true, required = true)]
    pub(super) command: Vec<String>,
}

#[derive(Default)]
struct Tally {
    /// How many edits the repository's check rejects.
    broken: usize,
    false_clean: usize,
    false_broken: usize,
    unverified: usize,
    write_seconds: Vec<f64>,
    command_seconds: Vec<f64>,
}

impl Arguments {
    /// Returns the project's root and its sources, once it has passed its check.
    pub(super) fn sound_project(&self) -> Result<(PathBuf, Sources)> {
        let root = self.project.canonicalize()?;
        let first = check(&root, &self.command)?;
        ensure!(first.status.success(), "the project fails its check to begin with:\n{}", printed(&first));
        let sources = Sources::read(&root, self.language)?;
        Ok((root, sources))
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let (root, sources) = arguments.sound_project()?;
    let symbridge = Symbridge::new(&arguments.symbridge);
    let home = symbridge.empty_home(&root)?;
    let mut session = home.serve()?;

    let within = RelPath::parse(&arguments.within);
    let mut random = fastrand::Rng::with_seed(arguments.seed);
    let mut seen = HashSet::new();
    let mut tally = Tally::default();
    for _ in 0..arguments.count * DRAWS {
        if seen.len() == arguments.count {
            break;
        }
        // Half of the edits change a declaration that another file names.
        let is_for_elsewhere = seen.len() % 2 == 1;
        let drawn = operators::draw(&mut random, &sources, arguments.language, is_for_elsewhere, &RelPath::clone);
        let Some(mutation) = drawn else { continue };
        if within.holds(&sources.documents[mutation.texts[0].0].path) && seen.insert(mutation.texts.clone()) {
            judge(&mut session, &root, &arguments.command, &sources, &mutation, &mut tally)?;
        }
    }

    report(&root, &arguments.command, &tally);
    ensure!(tally.false_clean + tally.false_broken == 0, "some verdicts are wrong; both sides are printed above");
    Ok(())
}

fn judge(
    session: &mut Session,
    root: &Path,
    command: &[String],
    sources: &Sources,
    mutation: &Mutation,
    tally: &mut Tally,
) -> Result<()> {
    let mut originals = Vec::new();
    for (position, _) in &mutation.texts {
        let file = sources.documents[*position].path.under(root);
        originals.push((file.clone(), std::fs::read(file)?));
    }
    // The edit has to be written whatever its verdict, so that the command can see it.
    let edits = mutation.edits(&sources.documents);
    let answer = session.call("apply_edits", &json!({ "edits": edits, "allow_errors": true }))?;
    ensure!(!answer.is_error, "{}: {}", mutation.title, answer.text);
    tally.write_seconds.push(answer.seconds);
    let started = Instant::now();
    let output = check(root, command)?;
    tally.command_seconds.push(started.elapsed().as_secs_f64());
    // An undo would be checked too, which takes longer than the edit has.
    for (file, bytes) in originals {
        std::fs::write(file, bytes)?;
    }

    let is_broken = !output.status.success();
    tally.broken += usize::from(is_broken);
    let verdict = answer.text.lines().find(|line| line.starts_with("wrote ")).context("no verdict")?;
    let count = match (verdict.contains(": clean"), verdict.contains(": introduces")) {
        (true, _) if is_broken => &mut tally.false_clean,
        (_, true) if !is_broken => &mut tally.false_broken,
        (false, false) => &mut tally.unverified,
        _ => {
            eprint!(".");
            return Ok(());
        }
    };
    *count += 1;
    let ours = answer.text.split("\ndiff --git").next().unwrap_or_default();
    eprintln!("\n=== {}\n--- {}\n{}\n--- symbridge\n{ours}", mutation.title, output.status, printed(&output));
    Ok(())
}

pub(super) fn check(root: &Path, command: &[String]) -> Result<Output> {
    let output = Command::new(&command[0]).args(&command[1..]).current_dir(root).output();
    output.with_context(|| format!("cannot run {}", command[0]))
}

/// Returns the first lines of what a command has printed.
pub(super) fn printed(output: &Output) -> String {
    let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    text.lines().take(10).collect::<Vec<_>>().join("\n")
}

fn report(root: &Path, command: &[String], tally: &Tally) {
    println!(
        "\n| Repository | Its check | Edits | Break it | False `clean` | False `broken` | `unverified` | Write | Its check |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    println!(
        "| {} | `{}` | {} | {} | {} | {} | {} | {:.2} s | {:.2} s |",
        root.file_name().unwrap_or_default().display(),
        command.join(" "),
        tally.write_seconds.len(),
        tally.broken,
        tally.false_clean,
        tally.false_broken,
        tally.unverified,
        median(&tally.write_seconds),
        median(&tally.command_seconds),
    );
}
