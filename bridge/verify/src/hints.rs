//! For a name that the compiler does not know, the real names nearest to it; for a call that does not fit, the
//! overloads that exist.

use std::collections::HashSet;
use std::time::Duration;

use symbridge_cache::index::Document;
use symbridge_cache::text::words::word_spans;
use symbridge_navigate::find::{KindFilter, find};
use symbridge_navigate::name_path::{NamePath, print_whole};
use symbridge_navigate::suggestions::similar_names;
use symbridge_servers::{Alternatives, ExclusiveLease};
use symbridge_workspace::{Place, Query};
use tokio::time::{Instant, timeout_at};

use crate::{EditedFile, Hint, Problem};

const MAX_HINTED: usize = 8;
const MAX_NAMES: usize = 3;
const MAX_OVERLOADS: usize = 6;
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

/// C#'s errors for a call that fits no overload, or several.
const MISFIT_CALL_CODES: [&str; 11] =
    ["CS0121", "CS0305", "CS0411", "CS1501", "CS1503", "CS1615", "CS1620", "CS1729", "CS1739", "CS1929", "CS7036"];

pub(crate) fn can_be_given(problem: &Problem) -> bool {
    UNKNOWN_NAME_CODES.contains(&&*problem.code) || MISFIT_CALL_CODES.contains(&&*problem.code)
}

/// The trial must hold `files` as they are after the change. A hint that fails is left out.
pub(crate) async fn add(query: &Query, trial: &ExclusiveLease, files: &[EditedFile], problems: &mut [Problem]) {
    let deadline = query.share_of_time(0.5).min(Instant::now() + PATIENCE);
    let mut given = HashSet::new();
    for problem in problems.iter_mut().filter(|it| can_be_given(it)).take(MAX_HINTED) {
        let edited = files.iter().find(|file| file.path == problem.path).and_then(|file| file.after.clone());
        let Some(document) = edited.or_else(|| query.workspace.index.read(&problem.path).ok()) else { continue };
        let hint = if MISFIT_CALL_CODES.contains(&&*problem.code) {
            let overloads = timeout_at(deadline, overloads(trial, &document, problem)).await.ok().flatten();
            // A changed signature breaks many calls in the same way.
            Vec::from_iter(overloads.filter(|it| given.insert(it.clone())))
        } else {
            timeout_at(deadline, real_names(query, trial, files, &document, problem))
                .await
                .ok()
                .flatten()
                .unwrap_or_default()
        };
        problem.hints.extend(hint);
    }
}

async fn overloads(trial: &ExclusiveLease, document: &Document, problem: &Problem) -> Option<Hint> {
    if !trial.holds_whole_solution() {
        return None;
    }
    let signatures = trial.alternatives(document, problem.span.start).await.ok()?.overloads;
    let more = signatures.len().saturating_sub(MAX_OVERLOADS);
    let shown = signatures.iter().take(MAX_OVERLOADS).map(|it| it.strip_prefix("public ").unwrap_or(it).to_owned());
    if signatures.is_empty() { None } else { Some(Hint::Overloads { signatures: shown.collect(), more }) }
}

async fn real_names(
    query: &Query,
    trial: &ExclusiveLease,
    files: &[EditedFile],
    document: &Document,
    problem: &Problem,
) -> Option<Vec<Hint>> {
    let marked = problem.span.of(document.source.text());
    let word = word_spans(marked.split(['<', '(']).next()?).last()?;
    let (name, offset) = (word.of(marked).to_owned(), problem.span.start + word.start);
    let offered = if trial.holds_whole_solution() {
        trial.alternatives(document, offset).await.unwrap_or_default()
    } else {
        trial.offer(document);
        Alternatives { names: trial.completions(document, offset).await.unwrap_or_default(), ..Alternatives::default() }
    };
    let alike = similar_names(&name, |visit| offered.names.iter().for_each(|it| visit(it)));
    let is_member = document.source.text()[..offset as usize].trim_end().ends_with(['.', '>', ':']);
    let (language, files) = (document.grammar.language_name(), files.to_vec());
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
                .map(|id| Hint::DeclaredIn { name_path: print_whole(outline, id), path: path.clone() })
        };
        Ok(documents
            .iter()
            .filter(|it| it.grammar.language_name() == language)
            .filter_map(in_file)
            .take(MAX_NAMES)
            .collect())
    };
    let mut parts: Vec<Hint> = if is_member { Vec::new() } else { query.blocking(declared).await.unwrap_or_default() };
    let usings: Vec<String> = offered.namespaces.iter().take(MAX_NAMES).cloned().collect();
    if !usings.is_empty() {
        parts.push(Hint::AddUsing { namespaces: usings });
    } else if !alike.is_empty() {
        parts.push(Hint::Nearest { names: alike[..alike.len().min(MAX_NAMES)].to_vec() });
    }
    Some(parts)
}
