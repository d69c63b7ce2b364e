//! This module adds hints to errors: the nearest real names for an unknown name, and the overloads that exist for a
//! call that fits none.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::languages::Language;
use symbridge_cache::syntax::{Outline, SymbolId};
use symbridge_cache::text::any_holds;
use symbridge_cache::text::words::word_spans;
use symbridge_navigate::find::{KindFilter, find};
use symbridge_navigate::name_path::{NamePath, print_whole};
use symbridge_navigate::suggestions::similar_names;
use symbridge_servers::{Alternatives, Session};
use symbridge_workspace::{Place, Query};
use tokio::time::{Instant, timeout_at};

use crate::edited::{EditedFile, documents_after, is_edited, put_all};
use crate::problem::{Hint, Problem};
use crate::scan::Access;

const MAX_HINTED_PROBLEMS: usize = 8;
const MAX_DECLARATIONS_READ: usize = 8;
const MAX_NAMES: usize = 3;
const MAX_OVERLOADS: usize = 6;
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// Whether hints can be given for `problem`: it is about an unknown name, or about a call that fits no overload.
pub(crate) fn can_be_given(problem: &Problem) -> bool {
    is_unknown_name(problem) || is_misfit_call(problem)
}

/// Returns when the search for hints must end, if it begins now.
pub(crate) fn deadline(query: &Query) -> Instant {
    query.share_of_time(0.5).min(Instant::now() + TIME_LIMIT)
}

/// Adds hints to the first few `problems` that can have any. A hint that fails is left out.
///
/// The server must see `files` as they are after the edit. Without one, the hints come from the index and the text.
pub(crate) async fn add(query: &Query, server: Option<Access<'_>>, files: &[EditedFile], problems: &mut [Problem]) {
    let deadline = deadline(query);
    let mut given_overloads = HashSet::new();
    for problem in problems.iter_mut().filter(|problem| can_be_given(problem)).take(MAX_HINTED_PROBLEMS) {
        let edited = files.iter().find(|file| file.path == problem.path).and_then(|file| file.after.clone());
        let Some(document) = edited.or_else(|| query.workspace.index.read(&problem.path).ok()) else { continue };

        if is_misfit_call(problem) {
            // A changed signature breaks many calls in the same way, so each list is given once.
            if let Some(server) = server
                && let Ok(Some(hint)) = timeout_at(deadline, overloads(server.session(), &document, problem)).await
                && given_overloads.insert(hint.clone())
            {
                problem.hints.push(hint);
            }
        } else if let Ok(hints) = timeout_at(deadline, real_names(query, server, files, &document, problem)).await {
            problem.hints.extend(hints);
        }
    }
}

/// Adds hints with the server of `language` if that is running and free, and else without. None is started for this.
pub(crate) async fn add_with_any_server(query: &Query, language: &str, files: &[EditedFile], problems: &mut [Problem]) {
    if !problems.iter().any(can_be_given) {
        return;
    }
    if let Some(server) = query.workspace.supervisor.existing(language)
        && server.is_warm()
        && let Ok(lease) = server.exclusive_lease(deadline(query)).await
    {
        let read_files: Vec<EditedFile> = files.iter().filter(|file| lease.reads(&file.path)).cloned().collect();
        put_all(&lease, &read_files);
        add(query, Some(Access::Exclusive(&lease)), files, problems).await;
    } else {
        add(query, None, files, problems).await;
    }
}

// The codes of all languages count, since the settings can give any server to any file.
fn is_unknown_name(problem: &Problem) -> bool {
    Language::all().any(|language| language.checking.unknown_name_codes.contains(&problem.code.as_str()))
}

/// Whether `problem` says that a call's arguments fit none of the method's overloads.
fn is_misfit_call(problem: &Problem) -> bool {
    Language::all().any(|language| language.checking.misfit_call_codes.contains(&problem.code.as_str()))
}

/// Lists the overloads of the method that is called at `problem`. Only the built-in C# server can tell them.
async fn overloads(session: &Session, document: &Document, problem: &Problem) -> Option<Hint> {
    if !session.holds_whole_solution() {
        return None;
    }
    let overloads = session.alternatives(document, problem.span.start).await.ok()?.overloads;
    if overloads.is_empty() {
        return None;
    }

    let mut signatures = Vec::new();
    for overload in overloads.iter().take(MAX_OVERLOADS) {
        signatures.push(overload.strip_prefix("public ").unwrap_or(overload).to_owned());
    }
    Some(Hint::Overloads { more: overloads.len() - signatures.len(), signatures })
}

/// Returns the hints for an unknown name: where it is declared, and what to import or to write instead.
async fn real_names(
    query: &Query,
    server: Option<Access<'_>>,
    files: &[EditedFile],
    document: &Document,
    problem: &Problem,
) -> Vec<Hint> {
    let Some((name, offset)) = marked_name(document, problem) else { return Vec::new() };
    let alternatives = match server {
        Some(server) => alternatives_at(server, document, offset).await,
        None => Alternatives { names: other_names_in(document, name), ..Alternatives::default() },
    };

    let mut hints = Vec::new();
    // The name may be right, and only its import missing. That cannot be so after `.`, `->` or `::`.
    let is_member = document.source.text()[..offset as usize].trim_end().ends_with(['.', '>', ':']);
    if !is_member {
        let name = name.to_owned();
        let language = document.grammar.language();
        let files = files.to_vec();
        hints = query.blocking(move |query| declarations_of(query, &name, language, &files)).await.unwrap_or_default();
    }
    hints.extend(import_or_nearest(name, alternatives));
    hints
}

/// Returns the name that `problem` is about, and its offset. It is `List` if the problem's span is `Generic.List<int>`.
pub(crate) fn marked_name<'a>(document: &'a Document, problem: &Problem) -> Option<(&'a str, u32)> {
    let marked = problem.span.of(document.source.text());
    let before_arguments = marked.split(['<', '(']).next()?;
    let word = word_spans(before_arguments).last()?;
    Some((word.of(marked), problem.span.start + word.start))
}

/// Returns the words of the code in `document` other than `name`. A misspelt name is mostly spelt right nearby.
fn other_names_in(document: &Document, name: &str) -> Vec<String> {
    let text = document.source.text();
    let in_code = word_spans(text).filter(|word| !any_holds(&document.outline.prose, word.start));
    let names: BTreeSet<&str> = in_code.map(|word| word.of(text)).filter(|word| *word != name).collect();
    names.into_iter().map(str::to_owned).collect()
}

/// Asks the server what could stand at `offset`.
async fn alternatives_at(server: Access<'_>, document: &Document, offset: u32) -> Alternatives {
    let session = server.session();
    if session.holds_whole_solution() {
        return session.alternatives(document, offset).await.unwrap_or_default();
    }
    // Getting diagnostics may have left the server with extra code at the end of this text, which `offer` takes away.
    if let Access::Exclusive(lease) = server {
        lease.offer(document);
    }
    Alternatives { names: session.completions(document, offset).await.unwrap_or_default(), ..Alternatives::default() }
}

/// Suggests the imports that would bring `name` in, or else the names that are most like it.
fn import_or_nearest(name: &str, alternatives: Alternatives) -> Option<Hint> {
    let Alternatives { names, mut namespaces, .. } = alternatives;
    if !namespaces.is_empty() {
        namespaces.truncate(MAX_NAMES);
        return Some(Hint::AddUsing { namespaces });
    }

    // `similar_names` takes its candidates through a callback.
    let mut names = similar_names(name, |visit| {
        for name in &names {
            visit(name);
        }
    });
    names.truncate(MAX_NAMES);
    if names.is_empty() { None } else { Some(Hint::Nearest { names }) }
}

/// Returns a hint for each of the first files in `language` that will declare `name` after the edit. Blocks.
fn declarations_of(query: &Query, name: &str, language: &Language, files: &[EditedFile]) -> Result<Vec<Hint>> {
    let matches = find(query, &NamePath::read(name)?, &Place::everywhere(), &KindFilter::default())?.matches;
    let mut documents = Vec::new();
    for found in matches.iter().filter(|found| !is_edited(files, &found.file.path)).take(MAX_DECLARATIONS_READ) {
        documents.extend(query.workspace.document(&found.file).ok());
    }
    documents.extend(documents_after(files));
    documents.dedup_by(|a, b| a.path == b.path);

    let mut hints = Vec::new();
    for Document { path, grammar, outline, .. } in &documents {
        if hints.len() < MAX_NAMES
            && grammar.language() == language
            && let Some(id) = find_importable(outline, name)
        {
            hints.push(Hint::DeclaredIn { name_path: print_whole(outline, id), path: path.clone() });
        }
    }
    Ok(hints)
}

/// Finds a declaration called `name` that is not local to a function.
fn find_importable(outline: &Outline, name: &str) -> Option<SymbolId> {
    let is_importable = |id| outline.ancestors(id).all(|outer| outline.symbols[outer].kind.is_container());
    (0..outline.symbols.len()).find(|&id| *outline.symbols[id].name == *name && is_importable(id))
}

#[cfg(test)]
mod tests {
    use symbridge_cache::text::Span;
    use symbridge_fixture::Fixture;

    use super::*;
    use crate::test_support::{document, replaced};

    const PROJECT: &str = "
//- cart.py
class Cart: pass
def outer():
    class Local: pass
//- cart.ts
export class Cart {}
";

    /// Asserts where `name` is said to be declared for a Python file, as `name_path in path`.
    #[track_caller]
    fn check(fixture: &Fixture, files: &[EditedFile], name: &str, expected: &[&str]) {
        let language = fixture.document("cart.py").grammar.language();
        let mut shown = Vec::new();
        for hint in declarations_of(&fixture.query(), name, language, files).unwrap() {
            let Hint::DeclaredIn { name_path, path } = hint else { panic!("{hint:?}") };
            shown.push(format!("{name_path} in {path}"));
        }
        assert_eq!(shown, expected);
    }

    fn strings(words: &[&str]) -> Vec<String> {
        words.iter().map(|word| word.to_string()).collect()
    }

    #[test]
    fn an_unknown_name_is_looked_for_among_what_its_language_can_import() {
        let fixture = Fixture::new(PROJECT);
        check(&fixture, &[], "Cart", &["/Cart in cart.py"]);
        check(&fixture, &[], "Local", &[]);
    }

    #[test]
    fn an_edited_file_counts_as_it_would_be() {
        let fixture = Fixture::new(PROJECT);
        let files = [replaced(&fixture, "cart.py", "Cart", "Basket")];
        check(&fixture, &files, "Cart", &[]);
        check(&fixture, &files, "Basket", &["/Basket in cart.py"]);
    }

    #[test]
    fn an_import_is_suggested_in_place_of_similar_names() {
        let names = strings(&["Total", "Remove"]);
        let in_scope = Alternatives { names: names.clone(), ..Alternatives::default() };
        assert_eq!(import_or_nearest("Totl", in_scope), Some(Hint::Nearest { names: strings(&["Total"]) }));

        let importable = Alternatives { names, namespaces: strings(&["A", "B", "C", "D"]), ..Alternatives::default() };
        let expected = Hint::AddUsing { namespaces: strings(&["A", "B", "C"]) };
        assert_eq!(import_or_nearest("Totl", importable), Some(expected));
        assert_eq!(import_or_nearest("Totl", Alternatives::default()), None);
    }

    #[test]
    fn the_marked_name_is_the_last_before_any_arguments() {
        let document = document("a.cs", "x = Generic.List<int>();");
        let problem = Problem::error(&document, Span::new(4, 23), "CS0246", "");
        assert_eq!(marked_name(&document, &problem), Some(("List", 12)));
        assert!(can_be_given(&problem));
        assert!(!can_be_given(&Problem { code: "CS1002".into(), ..problem }));
    }
}
