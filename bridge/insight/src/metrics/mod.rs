//! Measures the size of files, and the size and cyclomatic complexity of functions.

mod complexity;
#[cfg(test)]
mod tests;

use serde::Serialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::{Gap, Sought};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Outline, Skip, SymbolId};
use symbridge_cache::text::RelPath;
use symbridge_navigate::name_path;
use symbridge_workspace::{Place, Query};

use crate::comments::{comments, without};
use crate::scan::{GeneratedFiles, Scan, scan};

/// The counts for one file.
#[derive(Serialize)]
pub struct FileMetrics {
    pub path: RelPath,
    pub language: &'static str,
    pub code_lines: usize,
    /// The lines that hold a comment and nothing else.
    pub comment_lines: usize,
    pub blank_lines: usize,
    pub types: usize,
    pub functions: Vec<Function>,
    is_damaged: bool,
}

/// The counts for a function, or for a property that branches.
#[derive(Serialize)]
pub struct Function {
    pub name_path: String,
    /// Its first and its last line, counted from 1.
    pub lines: (u32, u32),
    /// One more than the number of places where it branches.
    pub complexity: u32,
    pub parameters: usize,
}

impl Function {
    /// How many lines it has.
    pub fn length(&self) -> u32 {
        let (first, last) = self.lines;
        last.saturating_sub(first) + 1
    }
}

/// Measures the file `place`, or the source files below it. This blocks.
pub fn measure(query: &Query, place: &Place, includes_generated: bool) -> Result<Scan<FileMetrics>> {
    if place.is_file && !query.workspace.index.grammar_of(&place.path).is_some_and(|grammar| grammar.can_parse()) {
        return Err(Code::InvalidArgument.error(format!("no grammar reads {}. Name a source file", place.path)));
    }
    let generated = if includes_generated { GeneratedFiles::Read } else { GeneratedFiles::LeftOut };
    let mut scan = scan(query, place, generated, measure_file)?;

    let paths: Vec<RelPath> = scan.files.iter().filter(|file| file.is_damaged).map(|file| file.path.clone()).collect();
    if !paths.is_empty() {
        scan.coverage.add(Gap::SyntaxErrors { sought: Sought::Functions, paths });
    }
    Ok(scan)
}

fn measure_file(document: &Document) -> Result<FileMetrics, Skip> {
    let text = document.source.text();
    let outline = &document.outline;
    if let Some(skip) = outline.skip {
        return Err(skip);
    }
    let filled_lines = count_filled_lines(text);
    let code_lines = count_filled_lines(&without(text, &comments(document)));
    Ok(FileMetrics {
        path: document.path.clone(),
        language: document.grammar.language_name(),
        code_lines,
        comment_lines: filled_lines.saturating_sub(code_lines),
        blank_lines: text.lines().count() - filled_lines,
        types: outline.symbols.iter().filter(|symbol| symbol.kind.is_type()).count(),
        functions: measure_functions(document)?,
        is_damaged: !outline.damage.is_empty(),
    })
}

fn count_filled_lines(text: &str) -> usize {
    text.lines().filter(|line| !line.trim().is_empty()).count()
}

fn measure_functions(document: &Document) -> Result<Vec<Function>, Skip> {
    let outline = &document.outline;
    let mut branch_counts = vec![0; outline.symbols.len()];
    for offset in complexity::branches(document)? {
        if let Some(function) = function_at(outline, offset) {
            branch_counts[function] += 1;
        }
    }

    let mut functions = Vec::new();
    for (id, symbol) in outline.symbols.iter().enumerate() {
        if symbol.kind.is_callable() || branch_counts[id] > 0 {
            functions.push(Function {
                name_path: name_path::print(document.grammar, outline, id),
                lines: symbol.lines,
                complexity: 1 + branch_counts[id],
                parameters: symbol.parameters.as_ref().map_or(0, Vec::len),
            });
        }
    }
    Ok(functions)
}

/// The innermost function or property around `offset`.
fn function_at(outline: &Outline, offset: u32) -> Option<SymbolId> {
    let mut around = std::iter::successors(outline.enclosing(offset), |&id| outline.parent(id));
    around.find(|&id| outline.symbols[id].kind.is_callable() || outline.symbols[id].kind == Kind::Property)
}
