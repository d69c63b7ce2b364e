//! What symbridge is held against, other than Serena: ripgrep, ctags and parsing alone.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use symbridge_cache::syntax::parse_only;

use super::questions::Question;
use crate::corpus::Corpus;
use crate::process;

/// The seconds that `rg -w` takes to list a name's lines in the whole repository.
pub(super) fn ripgrep_scan(corpus: &Corpus, question: &Question) -> Result<f64> {
    let (seconds, found) = process::timed(ripgrep(corpus).args(["-w", "--", &question.name]))?;
    ensure!(found.contains(&question.path), "rg did not find {question}");
    Ok(seconds)
}

/// What ripgrep prints in its most compact form that still has paths and line numbers.
pub(super) fn ripgrep_output(corpus: &Corpus, arguments: &[String]) -> Result<String> {
    let output = ripgrep(corpus).args(["--heading", "--line-number"]).args(arguments).output().context("running rg")?;
    // 1 means that nothing matched.
    ensure!(matches!(output.status.code(), Some(0 | 1)), "rg: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn ripgrep(corpus: &Corpus) -> Command {
    let mut command = Command::new("rg");
    command.arg("--no-config").current_dir(&corpus.root).stdin(std::process::Stdio::null());
    command
}

/// The seconds that ctags takes over the files that symbridge parses.
pub(super) fn ctags(corpus: &Corpus, question: &Question) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let (list, tags) = (folder.path().join("files"), folder.path().join("tags"));
    std::fs::write(&list, corpus.files.iter().map(|file| file.relative.as_str()).collect::<Vec<_>>().join("\n"))?;
    let mut command = Command::new("ctags");
    command.args(["--options=NONE", "--sort=no", "-L"]).arg(list).arg("-f").arg(&tags).current_dir(&corpus.root);
    let (seconds, _) = process::timed(&mut command)?;
    let path_column = format!("\t{}\t", question.path);
    process::timed(ripgrep(corpus).args(["--quiet", "--text", "-F", &path_column]).arg(tags))
        .with_context(|| format!("ctags found nothing in {}", question.path))?;
    Ok(seconds)
}

/// The seconds to read and parse every file on all cores, keeping nothing.
pub(super) fn parsing_alone(corpus: &Corpus) -> f64 {
    let started = Instant::now();
    corpus.files.par_iter().with_max_len(1).for_each(|file| {
        if let Ok(source) = file.read() {
            parse_only(file.grammar, source.text());
        }
    });
    started.elapsed().as_secs_f64()
}
