//! Makes seeded refactorings in a copy of a C# project. Each must leave it building, or write nothing and say why.

mod branches;
mod draws;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::corpus::{Corpus, copy};
use crate::mcp::Session;
use crate::mutations::compiler::Compiler;
use crate::mutations::{Language, read, warm_up};
use crate::run::product::Symbridge;
use crate::run::report::median;

/// How often an operation is drawn in vain before the project is taken to have no more places for it.
const DRAWS: usize = 5_000;

type Sources = BTreeMap<PathBuf, Vec<u8>>;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(long, value_name = "BIN")]
    symbridge: PathBuf,
    #[arg(long, default_value_t = 100)]
    count: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Fail if a smaller percentage is written
    #[arg(long, default_value_t = 80, value_name = "PERCENT")]
    at_least: usize,
    /// Write every request and its answer to this file
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// It must build. It is copied, and never changed
    project: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Builds,
    /// Refused with a reason, or there was nothing to change.
    Abstained,
    Fault,
}

struct Trial {
    operation: &'static str,
    ending: Ending,
    seconds: f64,
    record: String,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let root = folder.path().canonicalize()?;
    copy(&arguments.project, &root)?;
    let compiler = Compiler::new(Language::Csharp, &root)?;
    ensure!(compiler.broken_files()?.is_empty(), "the project does not build to begin with");
    let documents = read(&root, Language::Csharp)?;
    let branches = branches::Branches::probe(&compiler, &root, &documents)?;
    let symbridge = Symbridge::new(&arguments.symbridge);
    let home = symbridge.empty_home(&root)?;
    let mut session = home.serve_all_tools()?;
    warm_up(&mut session)?;

    let (mut random, mut seen, mut trials) = (fastrand::Rng::with_seed(arguments.seed), HashSet::new(), Vec::new());
    let mut passed_over: BTreeMap<&str, usize> = BTreeMap::new();
    for operation in draws::TURNS.into_iter().cycle().take(arguments.count * draws::TURNS.len()) {
        if trials.len() == arguments.count {
            break;
        }
        let draw = |_| draws::draw(&mut random, &documents, &branches, operation, &|it| compiler.unit_of(it));
        let new = (0..DRAWS).filter_map(draw).filter(|it| seen.insert(it.request.to_string()));
        let mut counted =
            new.inspect(|it| it.futility.into_iter().for_each(|why| *passed_over.entry(why).or_default() += 1));
        let Some(draws::Draw { request, .. }) = counted.find(|it| it.futility.is_none()) else { continue };
        let trial = attempt(&mut session, &compiler, &root, operation, &request)?;
        eprint!("{}", [".", "-", "X"][trial.ending as usize]);
        trials.push(trial);
        let log: String = trials.iter().map(|it| format!("{}\n\n", it.record)).collect();
        arguments.log.iter().try_for_each(|file| std::fs::write(file, &log))?;
    }
    report(&trials);
    passed_over.iter().for_each(|(why, count)| println!("Passed over, {count}: {why}"));
    let faults: Vec<&str> = trials.iter().filter(|it| it.ending == Ending::Fault).map(|it| &*it.record).collect();
    ensure!(faults.is_empty(), "{}", faults.join("\n\n"));
    ensure!(trials.len() == arguments.count, "the project has places for only {} operations", trials.len());
    let built = trials.iter().filter(|it| it.ending == Ending::Builds).count();
    ensure!(built * 100 >= arguments.at_least * trials.len(), "only {built} were written; --log shows why");
    Ok(())
}

fn attempt(
    session: &mut Session,
    compiler: &Compiler,
    root: &Path,
    operation: &'static str,
    request: &Value,
) -> Result<Trial> {
    let before = sources(root)?;
    let answer = session.call("refactor", request)?;
    let after = sources(root)?;
    let is_changed = after != before;
    let (ending, verdict) = if answer.text.starts_with("wrote") && is_changed {
        let broken = compiler.broken_files()?;
        restore(&before, &after)?;
        if broken.is_empty() {
            (Ending::Builds, "builds".into())
        } else {
            (Ending::Fault, format!("breaks {broken:?}"))
        }
    } else {
        ensure!(!is_changed, "{request} changed files, and says: {}", answer.text);
        let has_reason = ["refused: ", "conflict: ", "nothing to write"].iter().any(|it| answer.text.starts_with(it));
        if has_reason { (Ending::Abstained, "abstains".into()) } else { (Ending::Fault, "fails".to_owned()) }
    };
    let record = format!("=== {verdict} in {:.1} s: {request}\n{}", answer.seconds, answer.text);
    Ok(Trial { operation, ending, seconds: answer.seconds, record })
}

fn sources(root: &Path) -> Result<Sources> {
    let sources =
        Corpus::whole(root)?.files.into_iter().filter(|it| !it.relative.as_str().split('/').any(|it| it == "obj"));
    sources.map(|it| Ok((it.path.clone(), std::fs::read(it.path)?))).collect()
}

/// An undo would compile everything once more.
fn restore(before: &Sources, after: &Sources) -> std::io::Result<()> {
    after.keys().filter(|it| !before.contains_key(*it)).try_for_each(std::fs::remove_file)?;
    let mut changed = before.iter().filter(|(file, bytes)| after.get(*file) != Some(bytes));
    changed.try_for_each(|(file, bytes)| std::fs::write(file, bytes))
}

fn report(trials: &[Trial]) {
    println!(
        "\n| Operation | Tried | Written and builds | Abstained | Faults | Median call |\n|---|---|---|---|---|---|"
    );
    let mut groups: BTreeMap<&str, Vec<&Trial>> = BTreeMap::new();
    trials.iter().for_each(|it| groups.entry(it.operation).or_default().push(it));
    for (name, group) in groups.into_iter().chain([("all", trials.iter().collect())]) {
        let [built, abstained, faults] = [Ending::Builds, Ending::Abstained, Ending::Fault]
            .map(|ending| group.iter().filter(|it| it.ending == ending).count());
        let seconds = median(&group.iter().map(|it| it.seconds).collect::<Vec<_>>());
        println!("| {name} | {} | {built} | {abstained} | {faults} | {seconds:.1} s |", group.len());
    }
}
