//! Holds the C# outline to the declarations that Roslyn's parser finds.

mod compare;
mod roslyn;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use symbridge_cache::text::ContentHash;

use crate::corpus::Corpus;
use compare::{Comparison, Difference};

const TARGET_RECALL: f64 = 0.999;

const METHOD: &str = "\
A declaration is found if the outline has the same name on the same line of the same file. Every C# file counts, \
whatever ignore rules say, under enough sets of preprocessor symbols to reach each branch that can be compiled. \
Recall includes skipped files, and whatever Roslyn recovers from files that it cannot parse; \
\"valid code\" keeps only declarations from parses without a syntax error. \
Extras include code that no symbols can switch on, such as `#if false`.";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Repositories of C# code
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// Keep Roslyn's answers in this folder, and reuse those already there
    #[arg(long, value_name = "DIR")]
    answers: Option<PathBuf>,
    /// Compare only the files listed here, one relative path a line
    #[arg(long, value_name = "FILE")]
    only: Option<PathBuf>,
    /// How many files to show for each sort of difference, worst first
    #[arg(long, default_value_t = 5)]
    samples: usize,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let temporary = tempfile::tempdir()?;
    let answer_folder = arguments.answers.as_deref().unwrap_or(temporary.path());
    std::fs::create_dir_all(answer_folder)?;
    let only = arguments.only.as_ref().map(std::fs::read_to_string).transpose()?;
    let only: Option<HashSet<_>> = only.as_deref().map(|list| list.lines().collect());

    let mut results = Vec::new();
    for folder in &arguments.folders {
        let mut corpus = Corpus::whole(folder)?;
        corpus.files.retain(|file| file.relative.extension() == "cs");
        ensure!(!corpus.files.is_empty(), "{} has no C# files", folder.display());
        let root_hash = ContentHash::of(corpus.root.as_os_str().as_encoded_bytes());
        let answers = answer_folder.join(format!("{}-{}.tsv", corpus.name, root_hash.short()));
        if !answers.exists() {
            roslyn::run(&corpus, &answers)?;
        }
        let reports = roslyn::read(&answers)?;
        corpus.files.retain(|file| only.as_ref().is_none_or(|only| only.contains(file.relative.as_str())));
        ensure!(!corpus.files.is_empty(), "--only lists no file of {}", folder.display());
        let files = corpus.files.par_iter().map(|file| {
            let path = file.relative.as_str();
            let report = reports.get(path).with_context(|| format!("{} lacks {path}", answers.display()))?;
            Ok(compare::file(file, report))
        });
        results.push((corpus.name.clone(), files.collect::<Result<Vec<_>>>()?));
    }

    println!(
        "| Corpus | Files | Invalid to Roslyn | Skipped | Declarations | Missed | Recall | Recall, valid code \
         | Extras | Same kind | Same lines | Target {}% |\n|{}",
        TARGET_RECALL * 100.0,
        "---|".repeat(12)
    );
    results.iter().for_each(|(name, files)| print_row(name, files));
    println!("\n{METHOD}");
    results.iter().for_each(|(name, files)| print_samples(name, files, arguments.samples));
    Ok(())
}

fn print_row(name: &str, files: &[Comparison]) {
    let total = |count: &dyn Fn(&Comparison) -> usize| files.iter().map(count).sum::<usize>();
    let differing = |sort: Difference| total(&|file| file.count(sort));
    let share_without = |lost: usize, all: usize| 1.0 - lost as f64 / all.max(1) as f64;
    let declarations = total(&|file| file.declarations);
    let missed = differing(Difference::Missed) + differing(Difference::MissedInInvalidCode);
    let recall = share_without(missed, declarations);
    println!(
        "| {name} | {} | {} | {} | {declarations} | {missed} | {:.3}% | {:.3}% | {} | {:.3}% | {:.3}% | {} |",
        files.len(),
        total(&|file| usize::from(!file.is_valid)),
        total(&|file| usize::from(file.skip.is_some())),
        100.0 * recall,
        100.0 * share_without(differing(Difference::Missed), total(&|file| file.valid_declarations)),
        differing(Difference::Extra),
        100.0 * share_without(differing(Difference::Kind), declarations - missed),
        100.0 * share_without(differing(Difference::Lines), declarations - missed),
        if recall >= TARGET_RECALL { "met" } else { "**missed**" },
    );
}

fn print_samples(name: &str, files: &[Comparison], samples: usize) {
    let skipped: Vec<_> = files.iter().filter_map(|file| Some((file, file.skip.as_ref()?))).collect();
    if !skipped.is_empty() {
        println!("\n{name}, skipped:");
    }
    for (file, reason) in skipped {
        println!("- {}: {reason}; {} declarations", file.path, file.declarations);
    }
    for sort in Difference::ALL {
        let mut worst: Vec<_> = files.iter().filter(|file| file.skip.is_none() && file.count(sort) > 0).collect();
        worst.sort_by_key(|file| std::cmp::Reverse(file.count(sort)));
        if !worst.is_empty() {
            println!("\n{name}, {} ({} files):", sort.title(), worst.len());
        }
        for file in worst.into_iter().take(samples) {
            let examples: Vec<_> = file.examples(sort).take(3).collect();
            println!("- {} ({}): {}", file.path, file.count(sort), examples.join("; "));
        }
    }
}
