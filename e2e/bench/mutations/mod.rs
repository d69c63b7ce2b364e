//! Writes seeded mutations into a copy of a project, and holds each verdict against the compiler's.

pub(crate) mod compiler;
mod operators;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use symbridge_cache::index::Document;

use crate::corpus::{Corpus, copy};
use crate::mcp::Session;
use crate::run::product::Symbridge;
use crate::run::report::median;
use compiler::Compiler;
use operators::Mutation;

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
    /// It must compile. It is copied, and never changed
    project: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Language {
    Csharp,
    Typescript,
    Python,
}

#[derive(Default)]
struct Tally {
    /// By the compiler: those that compile, that break where they are made, and only elsewhere.
    kinds: [usize; 3],
    faults: Vec<String>,
    check_seconds: Vec<f64>,
    build_seconds: Vec<f64>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let root = folder.path().canonicalize()?;
    copy(&arguments.project, &root)?;
    let compiler = Compiler::new(arguments.language, &root)?;
    ensure!(compiler.broken_files()?.is_empty(), "the project does not compile to begin with");
    let documents = read(&root, arguments.language)?;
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
        let mutation = operators::draw(&mut random, &documents, arguments.language, is_for_elsewhere, &|path| {
            compiler.unit_of(path)
        });
        if let Some(mutation) = mutation.filter(|it| seen.insert(it.texts.clone())) {
            judge(&mut session, &compiler, &documents, &mutation, &mut tally)?;
        }
    }
    report(&tally, compiler.name());
    ensure!(tally.kinds[2] >= half, "too few mutations break only another part");
    ensure!(tally.faults.is_empty(), "{}", tally.faults.join("\n\n"));
    Ok(())
}

fn judge(
    session: &mut Session,
    compiler: &Compiler,
    documents: &[Document],
    mutation: &Mutation,
    tally: &mut Tally,
) -> Result<()> {
    let edit = |(file, text): &(usize, String)| {
        let (path, hash) = (documents[*file].path.as_str(), documents[*file].source.hash().short());
        json!({ "op": "create_file", "relative_path": path, "content": text, "expected_hash": hash })
    };
    let edits: Vec<_> = mutation.texts.iter().map(edit).collect();
    let answer = session.call("apply_edits", &json!({ "edits": edits, "verify": "compile", "allow_errors": true }))?;
    ensure!(!answer.is_error, "{}: {}", mutation.title, answer.text);
    let started = Instant::now();
    let broken = compiler.broken_files()?;
    tally.build_seconds.push(started.elapsed().as_secs_f64());
    tally.check_seconds.push(answer.seconds);
    let undone = session.call("apply_change", &json!({ "undo": true }))?;
    ensure!(!undone.is_error, "{}: {}", mutation.title, undone.text);

    let own = compiler.unit_of(&documents[mutation.texts[0].0].path);
    tally.kinds
        [if broken.is_empty() { 0 } else { 1 + usize::from(broken.iter().all(|it| compiler.unit_of(it) != own)) }] += 1;
    let listing = answer.text.split("\ndiff --git").next().unwrap_or_default();
    let (first, named): (&str, BTreeSet<&str>) =
        (listing.lines().next().unwrap_or_default(), listing.lines().collect());
    let is_cut = named.iter().any(|line| line.starts_with("and "));
    let agrees = match broken.is_empty() {
        true => first.contains(": clean"),
        false => first.contains(": introduces") && (is_cut || broken.iter().all(|path| named.contains(path.as_str()))),
    };
    tally.faults.extend(
        (!agrees).then(|| {
            format!("{}: the compiler rejects {broken:?}, and symbridge says\n{}", mutation.title, answer.text)
        }),
    );
    eprint!("{}", if agrees { '.' } else { 'X' });
    Ok(())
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
    let ([clean, here, elsewhere], total) = (tally.kinds, tally.check_seconds.len());
    let (check, build) = (median(&tally.check_seconds), median(&tally.build_seconds));
    println!(
        "\n| Against | Mutations | Compile | Break where made | Break only elsewhere | Agree | Verified write | Compiler | Ratio |\n|---|---|---|---|---|---|---|---|---|"
    );
    println!(
        "| `{compiler}` | {total} | {clean} | {here} | {elsewhere} | {} | {:.0} ms | {build:.2} s | 1/{:.1} |",
        total - tally.faults.len(),
        check * 1e3,
        build / check,
    );
}

pub(crate) fn read(root: &Path, language: Language) -> Result<Vec<Document>> {
    let name = clap::ValueEnum::to_possible_value(&language).context("a language without a name")?;
    let files = Corpus::visible(root)?.files.into_iter();
    let own = files.filter(|it| it.grammar.language() == name.get_name() && !it.relative.as_str().contains("obj/"));
    own.map(|file| Ok(Document::unsaved(file.relative.clone(), file.grammar, file.read()?.into()))).collect()
}
