//! What outlining costs over parsing alone, file by file on one thread.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use symbridge_cache::syntax::{outline, parse_only};

use crate::corpus::Corpus;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// Measure one file in this many
    #[arg(long, default_value = "1")]
    every: std::num::NonZeroUsize,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    println!("| Corpus | MB | Parsing | Outlining | Ratio |\n|---|---|---|---|---|");
    for folder in &arguments.folders {
        let corpus = Corpus::visible(folder)?;
        let (mut bytes, mut parsing, mut outlining) = (0, 0.0, 0.0);
        for (number, file) in corpus.files.iter().step_by(arguments.every.get()).enumerate() {
            let Ok(source) = file.read() else { continue };
            bytes += file.size;
            // Whichever goes second finds warm caches, so they take turns.
            for is_outlining in [number % 2 == 0, number % 2 != 0] {
                let started = Instant::now();
                if is_outlining {
                    outline(file.grammar, &source);
                    outlining += started.elapsed().as_secs_f64();
                } else {
                    parse_only(file.grammar, source.text());
                    parsing += started.elapsed().as_secs_f64();
                }
            }
        }
        let (megabytes, ratio) = (bytes as f64 / 1e6, outlining / parsing);
        println!("| {} | {megabytes:.1} | {parsing:.2} s | {outlining:.2} s | {ratio:.2}× |", corpus.name);
    }
    Ok(())
}
