//! Runs a repository's check on many renames at once, and on halves of those that fail it.
//!
//! Each rename has a new name of its own, so none can hide a use that another has left out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::{Result, ensure};

use super::real::{check, printed};

/// The lines that one rename changes.
pub(super) struct Rename {
    title: String,
    /// The new text of each, by its file and its number from 0.
    lines: BTreeMap<(PathBuf, usize), String>,
}

impl Rename {
    /// Describes the rename that would give these files these `new_texts`. They must hold their old ones.
    pub(super) fn new(title: String, new_texts: impl Iterator<Item = (PathBuf, String)>) -> Result<Self> {
        let mut lines = BTreeMap::new();
        for (file, new_text) in new_texts {
            let old_text = std::fs::read_to_string(&file)?;
            ensure!(old_text.lines().count() == new_text.lines().count(), "{title} adds or removes lines");
            for (number, (old, new)) in old_text.split('\n').zip(new_text.split('\n')).enumerate() {
                if old != new {
                    lines.insert((file.clone(), number), new.to_owned());
                }
            }
        }
        Ok(Self { title, lines })
    }

    fn shares_line_with(&self, other: &Self) -> bool {
        self.lines.keys().any(|line| other.lines.contains_key(line))
    }
}

/// Returns how many of `renames` make `command` fail, and prints those.
pub(super) fn count_failing(root: &Path, command: &[String], renames: &[Rename]) -> Result<usize> {
    let mut pending: Vec<Vec<&Rename>> = Vec::new();
    for rename in renames {
        match pending.iter_mut().find(|batch| !batch.iter().any(|other| other.shares_line_with(rename))) {
            Some(batch) => batch.push(rename),
            None => pending.push(vec![rename]),
        }
    }

    let mut failing = 0;
    while let Some(mut batch) = pending.pop() {
        let output = check_with(root, command, &batch)?;
        if output.status.success() {
            continue;
        }
        if let [only] = batch[..] {
            failing += 1;
            eprintln!("\n=== {}\n{}", only.title, printed(&output));
        } else {
            let second_half = batch.split_off(batch.len() / 2);
            pending.extend([batch, second_half]);
        }
    }
    Ok(failing)
}

/// Runs `command` with all of `batch` written, and then puts the old texts back.
fn check_with(root: &Path, command: &[String], batch: &[&Rename]) -> Result<Output> {
    let mut by_file: BTreeMap<&PathBuf, Vec<(usize, &str)>> = BTreeMap::new();
    for ((file, number), line) in batch.iter().flat_map(|rename| &rename.lines) {
        by_file.entry(file).or_default().push((*number, line));
    }

    let mut old_texts = Vec::new();
    for (file, changes) in by_file {
        let old_text = std::fs::read_to_string(file)?;
        let mut lines: Vec<&str> = old_text.split('\n').collect();
        for (number, line) in changes {
            lines[number] = line;
        }
        std::fs::write(file, lines.join("\n"))?;
        old_texts.push((file, old_text));
    }
    let output = check(root, command);
    for (file, old_text) in old_texts {
        std::fs::write(file, old_text)?;
    }
    output
}
