//! Which branches of each `#if` the compiler reads, by its own word.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use symbridge_cache::index::Document;

use crate::mutations::compiler::Compiler;

/// For each document, the lines of its conditional directives, and whether the code after each is compiled.
pub(super) struct Branches(Vec<Vec<(u32, bool)>>);

impl Branches {
    /// Builds once with a `#warning` after every such directive, and restores the files.
    pub(super) fn probe(compiler: &Compiler, root: &Path, documents: &[Document]) -> Result<Self> {
        let mut originals = Vec::new();
        for (number, document) in documents.iter().enumerate().filter(|(_, it)| directives(it).next().is_some()) {
            let mut lines: Vec<String> = document.source.text().lines().map(str::to_owned).collect();
            directives(document).for_each(|it| lines[it as usize] += &format!("\n#warning {}", mark(number, it)));
            let file = document.path.under(root);
            originals.push((std::fs::read(&file)?, file.clone()));
            std::fs::write(file, lines.join("\n"))?;
        }
        let printed = String::from_utf8_lossy(&compiler.run()?.stdout).into_owned();
        originals.into_iter().try_for_each(|(bytes, file)| std::fs::write(file, bytes))?;
        let fired: HashSet<&str> = printed.split([' ', '\'', '\n']).collect();
        let of = |(number, it)| directives(it).map(|line| (line, fired.contains(&*mark(number, line)))).collect();
        Ok(Self(documents.iter().enumerate().map(of).collect()))
    }

    /// `line` counts from 0.
    pub(super) fn is_compiled(&self, document: usize, line: u32) -> bool {
        self.0[document].iter().rfind(|(it, _)| *it < line).is_none_or(|(_, is_read)| *is_read)
    }
}

fn mark(document: usize, line: u32) -> String {
    format!("branch_{document}_{line}")
}

fn directives(document: &Document) -> impl Iterator<Item = u32> {
    let is_conditional = |line: &str| {
        let word = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
        ["if", "elif", "else", "endif"].iter().any(|it| word.starts_with(it))
    };
    (0..).zip(document.source.text().lines()).filter(move |(_, line)| is_conditional(line)).map(|(number, _)| number)
}
