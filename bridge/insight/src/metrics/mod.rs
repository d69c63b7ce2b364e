//! The size of files, and the size and cyclomatic complexity of functions.

mod complexity;

use symbridge_base::error::{Code, Result};
use symbridge_base::gap::{Gap, Sought};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Skip, SymbolId};
use symbridge_cache::text::RelPath;
use symbridge_navigate::name_path;
use symbridge_workspace::{Place, Query};

use crate::reduce::{remarks, without};
use crate::scan::{Scan, scan};
use complexity::forks;

pub struct FileMetrics {
    pub path: RelPath,
    pub language: &'static str,
    pub code_lines: usize,
    /// Those with nothing else on them.
    pub comment_lines: usize,
    pub blank_lines: usize,
    pub types: usize,
    pub functions: Vec<Function>,
    is_damaged: bool,
}

pub struct Function {
    pub name_path: String,
    /// The first and the last, from 1.
    pub lines: (u32, u32),
    pub complexity: u32,
    pub parameters: usize,
}

/// Blocks.
pub fn measure(query: &Query, place: &Place, includes_generated: bool) -> Result<Scan<FileMetrics>> {
    if place.is_file && !query.workspace.index.grammar_of(&place.path).is_some_and(|it| it.can_parse()) {
        return Err(Code::InvalidArgument.error(format!("no grammar reads {}. Name a source file", place.path)));
    }
    let mut scan = scan(query, place, includes_generated, of_document)?;
    let damaged: Vec<RelPath> = scan.files.iter().filter(|it| it.is_damaged).map(|file| file.path.clone()).collect();
    if !damaged.is_empty() {
        scan.coverage.add(Gap::SyntaxErrors { sought: Sought::Functions, paths: damaged });
    }
    Ok(scan)
}

fn of_document(document: &Document) -> Result<FileMetrics, Skip> {
    let (text, outline) = (document.source.text(), &document.outline);
    outline.skip.map_or(Ok(()), Err)?;
    let filled = |text: &str| text.lines().filter(|it| !it.trim().is_empty()).count();
    let (filled_lines, code_lines) = (filled(text), filled(&without(text, &remarks(document))));
    let mut counts = vec![0; outline.symbols.len()];
    let runs = |id: &SymbolId| outline.symbols[*id].kind.is_callable() || outline.symbols[*id].kind == Kind::Property;
    for fork in forks(document)? {
        let owner = std::iter::successors(outline.enclosing(fork), |it| outline.parent(*it)).find(runs);
        owner.into_iter().for_each(|it| counts[it] += 1);
    }
    let symbols = outline.symbols.iter().enumerate().filter(|(id, it)| it.kind.is_callable() || counts[*id] > 0);
    let functions = symbols.map(|(id, symbol)| Function {
        name_path: name_path::print(document.grammar, outline, id),
        lines: symbol.lines,
        complexity: 1 + counts[id],
        parameters: symbol.parameters.as_ref().map_or(0, Vec::len),
    });
    Ok(FileMetrics {
        path: document.path.clone(),
        language: document.grammar.language_name(),
        code_lines,
        comment_lines: filled_lines.saturating_sub(code_lines),
        blank_lines: text.lines().count() - filled_lines,
        types: outline.symbols.iter().filter(|it| it.kind.is_type()).count(),
        functions: functions.collect(),
        is_damaged: !outline.damage.is_empty(),
    })
}

impl Function {
    pub fn length(&self) -> u32 {
        self.lines.1.saturating_sub(self.lines.0) + 1
    }
}
