//! For a name that the compiler does not know, the real names nearest to it.

use std::time::Duration;

use symbridge_cache::index::Document;
use symbridge_cache::text::words::word_spans;
use symbridge_servers::Trial;
use tokio::time::{Instant, timeout_at};

use super::{Edited, Problem};
use crate::navigate::Query;
use crate::navigate::find::{KindFilter, find};
use crate::navigate::name_path::{NamePath, print_whole};
use crate::navigate::nearest::most_alike;
use crate::workspace::Place;

const MAX_HINTED: usize = 8;
const MAX_NAMES: usize = 3;
const PATIENCE: Duration = Duration::from_secs(5);

/// As Roslyn, TypeScript, pyright, gopls, rust-analyzer, clangd and Dart call them.
const UNKNOWN_NAME_CODES: [&str; 26] = [
    "CS0103",
    "CS0117",
    "CS0234",
    "CS0246",
    "CS0426",
    "CS1061",
    "2304",
    "2305",
    "2339",
    "2551",
    "2552",
    "2724",
    "reportUndefinedVariable",
    "reportAttributeAccessIssue",
    "UndeclaredName",
    "UndeclaredImportedName",
    "MissingFieldOrMethod",
    "E0425",
    "E0559",
    "E0599",
    "no_member",
    "undeclared_var_use",
    "undefined_class",
    "undefined_getter",
    "undefined_identifier",
    "undefined_method",
];

pub(super) fn is_about_unknown_name(problem: &Problem) -> bool {
    UNKNOWN_NAME_CODES.contains(&&*problem.code)
}

/// The trial must hold `files` as they are after the change. A hint that fails is left out.
pub(super) async fn add(query: &Query, trial: &Trial, files: &[Edited], problems: &mut [Problem]) {
    let deadline = query.share_of_time(0.5).min(Instant::now() + PATIENCE);
    for problem in problems.iter_mut().filter(|it| is_about_unknown_name(it)).take(MAX_HINTED) {
        let edited = files.iter().find(|file| file.path == problem.path).and_then(|file| file.after.clone());
        if let Some(document) = edited.or_else(|| query.workspace.index.read(&problem.path).ok()) {
            problem.hint = timeout_at(deadline, hint(query, trial, files, &document, problem)).await.ok().flatten();
        }
    }
}

async fn hint(
    query: &Query,
    trial: &Trial,
    files: &[Edited],
    document: &Document,
    problem: &Problem,
) -> Option<String> {
    let marked = problem.span.of(document.source.text());
    let word = word_spans(marked.split(['<', '(']).next()?).last()?;
    let (name, offset) = (word.of(marked).to_owned(), problem.span.start + word.start);
    trial.offer(document);
    let offered = trial.completions(document, offset).await.unwrap_or_default();
    let alike = most_alike(&name, |visit| offered.iter().for_each(|it| visit(it)));
    let is_member = document.source.text()[..offset as usize].trim_end().ends_with(['.', '>', ':']);
    let (language, files) = (document.grammar.language(), files.to_vec());
    // The name may be right, and only its import missing.
    let declared = move |query: &Query| {
        let on_disk = find(query, &NamePath::read(&name)?, &Place::everywhere(), &KindFilter::default())?.matches;
        let on_disk = on_disk.iter().filter(|it| files.iter().all(|file| file.path != it.file.path)).take(MAX_HINTED);
        let mut documents: Vec<Document> = on_disk.filter_map(|it| query.workspace.document(&it.file).ok()).collect();
        documents.extend(files.into_iter().filter_map(|file| file.after));
        documents.dedup_by(|a, b| a.path == b.path);
        let in_file = |Document { outline, path, .. }: &Document| {
            let is_importable = |&id: &usize| {
                *outline.symbols[id].name == name
                    && outline.ancestors(id).all(|it| outline.symbols[it].kind.is_container())
            };
            (0..outline.symbols.len())
                .find(is_importable)
                .map(|id| format!("{} is in {path}", print_whole(outline, id)))
        };
        Ok(documents
            .iter()
            .filter(|it| it.grammar.language() == language)
            .filter_map(in_file)
            .take(MAX_NAMES)
            .collect())
    };
    let mut parts: Vec<String> =
        if is_member { Vec::new() } else { query.blocking(declared).await.unwrap_or_default() };
    parts.extend((!alike.is_empty()).then(|| format!("nearest: {}", alike[..alike.len().min(MAX_NAMES)].join(", "))));
    (!parts.is_empty()).then(|| parts.join("; "))
}
