//! Times two builds of symbridge in turns, to show whether a change has made it slower.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;

use super::product::{self, Home, Symbridge};
use super::questions::{Question, Questions};
use super::report::{Figure, Report, Target, median, quantile};
use crate::corpus::Corpus;
use crate::mcp::Session;
use crate::process;

const NAMES: usize = 200;
/// How many of the names are also asked about in the slower ways.
const FEW_NAMES: usize = 10;
const IDLE_LIMIT: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The release build to judge
    #[arg(long, value_name = "BIN")]
    symbridge: PathBuf,
    /// The release build to hold it against
    #[arg(long, value_name = "BIN")]
    before: PathBuf,
    /// The language whose classes are looked up
    #[arg(long)]
    language: String,
    /// A git repository. A clone of it is measured, since a file is edited
    repository: PathBuf,
    #[arg(long, default_value = "5")]
    repeats: NonZeroUsize,
}

/// One run's measures, each with its name.
type Measures = Vec<(&'static str, f64)>;

const PEAK_MEMORY: &str = "Peak memory";

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let (_folder, root) = process::clone(&arguments.repository)?;
    let questions = Questions::sample(&Corpus::visible(&root)?, &arguments.language, NAMES, 1)?;

    // In turns, so that a change in the machine's load falls on both.
    let mut new_runs = Vec::new();
    let mut old_runs = Vec::new();
    for _ in 0..arguments.repeats.get() {
        new_runs.push(measure(&arguments.symbridge, &root, &questions)?);
        old_runs.push(measure(&arguments.before, &root, &questions)?);
    }

    let mut report = Report::default();
    for (position, (name, _)) in new_runs[0].iter().enumerate() {
        let figure = |runs: &[Measures]| {
            let value = median(&runs.iter().map(|run| run[position].1).collect::<Vec<_>>());
            if *name == PEAK_MEMORY { Figure::Megabytes(value) } else { Figure::Seconds(value) }
        };
        report.compare(name, figure(&new_runs), ("before", figure(&old_runs)), Target::None);
    }
    print!("{report}");
    Ok(())
}

fn measure(binary: &Path, root: &Path, questions: &Questions) -> Result<Measures> {
    let symbridge = Symbridge::new(binary);
    let mut measures = Measures::new();

    let empty_home = symbridge.empty_home(root)?;
    let mut session = empty_home.serve()?;
    let first_answer = product::find_symbol(&mut session, &questions.rare[0])?;
    measures.push(("Spawn to handshake", session.handshake_seconds));
    measures.push(("Spawn to first `find_symbol`, no cache", first_answer.seconds_since_spawn));
    drop(session);

    let home = symbridge.empty_home(root)?;
    measures.push(("Cold index", home.index()?));
    measures.push(("Index with nothing changed", home.index()?));
    measures.extend(measure_warm(&home, root, questions)?);
    Ok(measures)
}

/// Measures a server that has started on a full store.
fn measure_warm(home: &Home, root: &Path, questions: &Questions) -> Result<Measures> {
    let mut session = home.serve()?;
    product::find_symbol(&mut session, &questions.rare[0])?;
    let processes = home.processes(&mut session)?;
    process::wait_until_all_idle(&processes, IDLE_LIMIT)?;

    let mut look_ups = Vec::new();
    for question in &questions.varied {
        look_ups.push(product::find_symbol(&mut session, question)?.seconds);
    }
    let first_impact = impact(&mut session, &questions.rare[0])?;

    let mut references = Vec::new();
    let mut impacts = Vec::new();
    let mut impacts_after_edit = Vec::new();
    for question in questions.rare.iter().take(FEW_NAMES) {
        let by_name = json!({"name_path": question.name, "relative_path": question.path, "mode": "syntax"});
        references.push(session.call("find_referencing_symbols", &by_name)?.seconds);
        impacts.push(impact(&mut session, question)?);

        let file = root.join(&question.path);
        std::fs::write(&file, [std::fs::read(&file)?, b"\n".to_vec()].concat())?;
        impacts_after_edit.push(impact(&mut session, question)?);
    }

    let peak_megabytes = processes.into_iter().map(process::peak_megabytes).sum::<Result<f64>>()?;
    Ok(vec![
        ("Warm `find_symbol`", median(&look_ups)),
        ("The same, 95th percentile", quantile(&look_ups, 0.95)),
        ("References by name", median(&references)),
        ("First `get_impact`", first_impact),
        ("Later `get_impact`", median(&impacts)),
        ("`get_impact` after an edit", median(&impacts_after_edit)),
        (PEAK_MEMORY, peak_megabytes),
    ])
}

/// The seconds that `get_impact` takes for a class.
fn impact(session: &mut Session, question: &Question) -> Result<f64> {
    let answer = session.call("get_impact", &json!({"name_path": question.name, "relative_path": question.path}))?;
    ensure!(!answer.is_error, "get_impact failed for {question}: {}", answer.text);
    Ok(answer.seconds)
}
