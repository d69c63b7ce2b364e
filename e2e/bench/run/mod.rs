//! The benchmark: symbridge and its peers in one run, over MCP on stdio.

mod bare_lsp;
mod baselines;
pub(crate) mod builds;
mod indexing;
mod latency;
mod memory;
pub(crate) mod product;
mod questions;
pub(crate) mod report;
mod semantic;
mod serena;
mod subject;
mod tokens;

use std::cell::OnceCell;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use product::Symbridge;
use report::Report;
use serena::Serena;
use subject::{Subject, get_or_try};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A release build of symbridge
    #[arg(long, value_name = "BIN")]
    symbridge: PathBuf,
    /// The `serena` command of serena-agent
    #[arg(long, value_name = "BIN")]
    serena: PathBuf,
    /// `pyright-langserver`
    #[arg(long, value_name = "BIN")]
    pyright: PathBuf,
    #[arg(long, value_name = "DIR")]
    django: PathBuf,
    #[arg(long, value_name = "DIR")]
    mono: PathBuf,
    /// A repository of modern C#, such as Jellyfin
    #[arg(long, value_name = "DIR")]
    modern: PathBuf,
    /// Take only these measures
    #[arg(long, value_name = "ROWS", value_delimiter = ',')]
    only: Vec<Measure>,
    /// Runs of whatever takes seconds or less
    #[arg(long, default_value = "5")]
    repeats: NonZeroUsize,
    /// Runs of whatever takes a minute or more: Serena from cold, and indexing Mono
    #[arg(long, default_value = "1")]
    slow_repeats: NonZeroUsize,
    /// Different names for warm look-ups; Serena and rg get the first `2 × repeats` of them
    #[arg(long, default_value = "200")]
    names: NonZeroUsize,
    /// Questions of each sort whose tokens are counted, for each corpus
    #[arg(long, default_value = "50")]
    token_samples: NonZeroUsize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Measure {
    Handshake,
    FirstAnswer,
    ColdIndex,
    UnchangedIndex,
    Warm,
    Memory,
    Tokens,
    Semantic,
}

/// What the measures share, so that nothing slow is done twice.
struct Bench<'a> {
    arguments: &'a Arguments,
    django: Subject<'a>,
    modern: Subject<'a>,
    mono: Subject<'a>,
    serena_sessions: OnceCell<Vec<serena::Figures>>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let symbridge = Symbridge::new(&arguments.symbridge);
    let bench = Bench {
        arguments,
        django: Subject::new(arguments, &symbridge, &arguments.django, "python", arguments.repeats)?,
        modern: Subject::new(arguments, &symbridge, &arguments.modern, "csharp", arguments.repeats)?,
        mono: Subject::new(arguments, &symbridge, &arguments.mono, "csharp", arguments.slow_repeats)?,
        serena_sessions: OnceCell::new(),
    };
    let mut report = Report::default();
    report.note(bench.conditions());
    for measure in
        Measure::value_variants().iter().filter(|it| arguments.only.is_empty() || arguments.only.contains(it))
    {
        let take = match measure {
            Measure::Handshake => latency::handshake,
            Measure::FirstAnswer => latency::first_answer,
            Measure::ColdIndex => indexing::cold,
            Measure::UnchangedIndex => indexing::unchanged,
            Measure::Warm => latency::warm,
            Measure::Memory => memory::peaks,
            Measure::Tokens => tokens::savings,
            Measure::Semantic => semantic::overhead,
        };
        if let Err(error) = take(&bench, &mut report) {
            report.failure(&format!("{measure:?}"), &error);
        }
    }
    print!("{report}");
    ensure!(report.failures == 0, "{} of the measures could not be taken", report.failures);
    Ok(())
}

impl<'a> Bench<'a> {
    fn subjects(&self) -> [&Subject<'a>; 3] {
        [&self.django, &self.modern, &self.mono]
    }

    fn start_serena(&self) -> Result<Serena> {
        Serena::start(&self.arguments.serena, &self.arguments.pyright, &self.django.corpus.root)
    }

    fn serena_sessions(&self) -> Result<&Vec<serena::Figures>> {
        get_or_try(&self.serena_sessions, || {
            let (first, warm) = (self.django.first_question()?, self.django.questions_for_peers()?);
            repeat(self.arguments.slow_repeats, |_| self.start_serena()?.measure(first, warm))
        })
    }

    fn conditions(&self) -> String {
        let Arguments { repeats, slow_repeats, seed, .. } = self.arguments;
        let corpora = self.subjects().map(|Subject { corpus, .. }| {
            format!("{} {} files, {:.1} MB", corpus.name, corpus.files.len(), corpus.megabytes())
        });
        format!(
            "{} cores; files in the page cache; seed {seed}. Medians of {repeats} runs, but of {slow_repeats} for Serena \
             from cold and for indexing {}. Source that has a grammar: {}.",
            rayon::current_num_threads(),
            self.mono.corpus.name,
            corpora.join("; "),
        )
    }
}

fn repeat<T>(times: NonZeroUsize, once: impl FnMut(usize) -> Result<T>) -> Result<Vec<T>> {
    (0..times.get()).map(once).collect()
}
