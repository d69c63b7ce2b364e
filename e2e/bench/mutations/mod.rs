//! Writes seeded mutations into a copy of a project, and holds each verdict against the compiler's.

mod batches;
pub(crate) mod bindings;
mod bulk;
pub(crate) mod compiler;
mod dotnet;
mod errors;
mod operators;
pub(crate) mod real;
pub(crate) mod refactorings;
pub(crate) mod renames;
mod requests;
mod sources;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use symbridge_cache::index::Document;

use crate::corpus::{Corpus, copy};
use crate::mcp::Session;
use crate::run::product::{Symbridge, choose_csharp_server};
use crate::run::report::{median, quantile};
use compiler::Compiler;
use errors::Errors;
use operators::Mutation;
use sources::Sources;

/// For each mutation wanted, how many may be drawn in vain.
const DRAWS: usize = 200;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(long, value_name = "BIN")]
    symbridge: PathBuf,
    #[arg(long, value_enum)]
    language: Language,
    /// Half of them break only another project, or outside C# only other files
    #[arg(long, default_value_t = 200)]
    count: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Add this many seeded classes to one project of the fixture depot-csharp
    #[arg(long, value_name = "FILES", default_value_t = 0)]
    bulk: usize,
    /// The C# server to use, if not the default one
    #[arg(long, value_name = "NAME")]
    server: Option<String>,
    /// It must compile. It is copied, and never changed
    project: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Language {
    Csharp,
    Typescript,
    Python,
    Go,
    Rust,
}

#[derive(Default)]
struct Tally {
    /// By the compiler: those that compile, that break where they are made, and only elsewhere.
    kinds: [usize; 3],
    disagreements: usize,
    /// How many were made by each operator, and how many in each type of file.
    operators: BTreeMap<String, usize>,
    extensions: BTreeMap<String, usize>,
    check_seconds: Vec<f64>,
    build_seconds: Vec<f64>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let root = folder.path().canonicalize()?;
    copy(&arguments.project, &root)?;
    bulk::write(&root, arguments.bulk, arguments.seed)?;
    if let Some(server) = &arguments.server {
        choose_csharp_server(&root, server)?;
    }
    let compiler = Compiler::new(arguments.language, &root)?;
    let errors = compiler.errors()?;
    ensure!(errors.is_empty(), "the project does not compile to begin with: {:#?}", errors.lines);
    let sources = Sources::read(&root, arguments.language)?;
    let symbridge = Symbridge::new(&arguments.symbridge);
    let home = symbridge.empty_home(&root)?;
    let mut session = home.serve()?;
    warm_up(&mut session)?;

    let (mut random, mut seen, mut tally) =
        (fastrand::Rng::with_seed(arguments.seed), HashSet::new(), Tally::default());
    let half = arguments.count / 2;
    for _ in 0..arguments.count * DRAWS {
        let lacks_others = tally.kinds[0] + tally.kinds[1] < arguments.count - half;
        if !lacks_others && tally.kinds[2] >= half {
            break;
        }
        let is_for_elsewhere = tally.kinds[2] < half && (!lacks_others || random.bool());
        let mutation = operators::draw(&mut random, &sources, arguments.language, is_for_elsewhere, &|path| {
            compiler.unit_of(path)
        });
        if let Some(mutation) = mutation.filter(|it| seen.insert(it.texts.clone())) {
            judge(&mut session, &compiler, &sources.documents, &mutation, &mut tally)?;
        }
    }
    report(&tally, compiler.name());
    ensure!(tally.kinds[2] >= half, "too few mutations break only another part");
    ensure!(tally.disagreements == 0, "{} verdicts disagree; both sides are printed above", tally.disagreements);
    Ok(())
}

fn judge(
    session: &mut Session,
    compiler: &Compiler,
    documents: &[Document],
    mutation: &Mutation,
    tally: &mut Tally,
) -> Result<()> {
    let edits = mutation.edits(documents);
    let answer = session.call("apply_edits", &json!({ "edits": edits, "verify": "compile", "allow_errors": true }))?;
    ensure!(!answer.is_error, "{}: {}", mutation.title, answer.text);
    let started = Instant::now();
    let errors = compiler.errors()?;
    tally.build_seconds.push(started.elapsed().as_secs_f64());
    tally.check_seconds.push(answer.seconds);
    let undone = session.call("apply_change", &json!({ "undo": true }))?;
    ensure!(!undone.is_error, "{}: {}", mutation.title, undone.text);

    let path = &documents[mutation.texts[0].0].path;
    let own = compiler.unit_of(path);
    let kind = if errors.is_empty() {
        0
    } else if errors.places().any(|it| compiler.unit_of(it) == own) {
        1
    } else {
        2
    };
    tally.kinds[kind] += 1;
    *tally.operators.entry(mutation.title.split(' ').next().unwrap_or_default().to_owned()).or_default() += 1;
    *tally.extensions.entry(format!(".{}", path.extension())).or_default() += 1;
    if agrees(&answer.text, &errors) {
        eprint!(".");
    } else {
        // At once, since a long run may be stopped before its end.
        tally.disagreements += 1;
        let lines = Vec::from_iter(errors.lines);
        let verdict = if lines.is_empty() { "no errors".to_owned() } else { lines.join("\n") };
        eprintln!("\n=== {}\n--- {}\n{verdict}\n--- symbridge\n{}", mutation.title, compiler.name(), answer.text);
    }
    Ok(())
}

/// Both accept, or both reject and symbridge lists every source that the compiler does.
fn agrees(answer: &str, errors: &Errors) -> bool {
    let listing = answer.split("\ndiff --git").next().unwrap_or_default();
    let verdict = listing.lines().next().unwrap_or_default();
    if errors.is_empty() {
        return verdict.contains(": clean");
    }
    let named: BTreeSet<&str> = listing.lines().collect();
    let is_cut = named.iter().any(|line| line.starts_with("and "));
    verdict.contains(": introduces") && (is_cut || errors.files.iter().all(|path| named.contains(path.as_str())))
}

pub(crate) fn warm_up(session: &mut Session) -> Result<()> {
    for _ in 0..10 {
        let answer = session.call("check_compilation", &json!({}))?.text;
        if !answer.starts_with("unknown") || !answer.contains("Ask again") {
            ensure!(answer.starts_with("clean"), "symbridge does not find the project clean: {answer}");
            return Ok(());
        }
    }
    anyhow::bail!("the project did not finish loading")
}

fn report(tally: &Tally, compiler: &str) {
    let [clean, here, elsewhere] = tally.kinds;
    let total = tally.check_seconds.len();
    let check = median(&tally.check_seconds);
    let build = median(&tally.build_seconds);
    let slow_check = quantile(&tally.check_seconds, 0.9);
    let slow_build = quantile(&tally.build_seconds, 0.9);
    println!(
        "\n| Against | Mutations | Compile | Break where made | Break only elsewhere | Agree | Verified write | Compiler \
         | Ratio | Ratio of totals | 90th percentiles |\n|---|---|---|---|---|---|---|---|---|---|---|"
    );
    println!(
        "| `{compiler}` | {total} | {clean} | {here} | {elsewhere} | {} | {:.0} ms | {build:.2} s | 1/{:.1} | 1/{:.1} \
         | {:.0} ms and {slow_build:.2} s: 1/{:.1} |",
        total - tally.disagreements,
        check * 1e3,
        build / check,
        tally.build_seconds.iter().sum::<f64>() / tally.check_seconds.iter().sum::<f64>(),
        slow_check * 1e3,
        slow_build / slow_check,
    );
    println!("\nBy operator: {}.\nBy type of file: {}.", counted(&tally.operators), counted(&tally.extensions));
}

fn counted(counts: &BTreeMap<String, usize>) -> String {
    counts.iter().map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
}

pub(crate) fn read(root: &Path, language: Language) -> Result<Vec<Document>> {
    let name = clap::ValueEnum::to_possible_value(&language).context("a language without a name")?;
    let files = Corpus::visible(root)?.files.into_iter();
    let own =
        files.filter(|it| it.grammar.language_name() == name.get_name() && !it.relative.as_str().contains("obj/"));
    own.map(|file| Ok(Document::unsaved(file.relative.clone(), file.grammar, file.read()?.into()))).collect()
}
