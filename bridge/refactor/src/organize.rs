//! This module removes the unused imports of files and sorts the rest, with the project's own tools where it has any.

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::text::words::find_whole;
use symbridge_cache::text::{RelPath, Replacement, Span, any_holds};
use symbridge_edit::imports::{self, Imported, Placed};
use symbridge_edit::{Draft, Note, Parsed, WhyUsingsStay};
use symbridge_servers::ExclusiveLease;
use symbridge_workspace::{Place, Query, RequestError};

use crate::format::{configured_formatters, documents_in};

/// Plans the change for the file at `place`, or for all in that folder.
pub async fn plan(query: &Query, place: Place) -> Result<Draft> {
    let mut draft = Draft::new(query.workspace.clone(), format!("organize imports in {}", place.path));
    let mut documents = documents_in(query, &place).await?;
    documents.retain(|document| {
        document.grammar.can_parse() && document.grammar.language().refactoring.refactorer.is_some()
    });
    if documents.is_empty() {
        let problem = format!("{} has no C#, TypeScript, JavaScript, Python, Go or Rust", place.path);
        return Err(Code::NotFound.error(format!("{problem}. Name such a file or its folder")));
    }

    for document in documents.iter().filter(|document| !document.outline.imports.is_empty()) {
        let path = query.workspace.destination(&document.path)?;
        let language = document.grammar.language();
        let mut tools = configured_formatters(query, document).into_iter();
        if let Some((arguments, tool)) = tools.find_map(|tool| Some((tool.formatter.import_arguments?, tool))) {
            tool.run(query, &mut draft, document, arguments).await?;
            continue;
        }
        if language.refactoring.refactorer == Some(Refactorer::Python) {
            remove_unnamed(&mut draft, &path)?;
        } else {
            draft = query
                .with_exclusive_lease(language.name, |lease| by_server(query, lease, document, draft.clone()))
                .await??;
        }
        // TypeScript's server and gopls sort by themselves.
        if matches!(language.refactoring.refactorer, Some(Refactorer::Python | Refactorer::Rust)) {
            sort(&mut draft, &path)?;
        }
    }
    Ok(draft)
}

async fn by_server(
    query: &Query,
    lease: ExclusiveLease,
    document: &Document,
    mut draft: Draft,
) -> Result<Draft, RequestError> {
    let imports = &document.outline.imports;
    let span = Span { start: imports[0].span.start, end: imports[imports.len() - 1].span.end };
    // Removing and sorting can be two actions, of which the second has to see the result of the first.
    let mut current = document.clone();
    for kind in lease.kinds_that_organize_imports() {
        let span = if current.source.hash() == document.source.hash() { span } else { Span::new(0, 0) };
        let Some(action) = query.in_time(lease.action_of_kind(&current, span, kind)).await? else { continue };
        let mut edited = draft.clone();
        edited.apply_server_edits(&lease, &query.in_time(lease.edits_for(&action)).await?)?;
        let result = edited.document(&document.path)?;
        if loses_needed_import(&current, &result) {
            let paths = vec![document.path.clone()];
            draft.notes.push(Note::UsingsStay { reason: WhyUsingsStay::HasConditionalCode, paths });
        } else {
            draft = edited;
            current = result;
        }
    }
    Ok(draft)
}

/// Whether `after` lacks an import that code for another platform or feature may need. rust-analyzer does not see that
/// code, though it does see the tests.
fn loses_needed_import(before: &Document, after: &Document) -> bool {
    let (Ok(before), Ok(after)) = (Parsed::of(before.clone()), Parsed::of(after.clone())) else { return false };
    let kept = imports::all(&after);
    let mut lost = imports::all(&before).into_iter().filter(|old| kept.iter().all(|new| new.name != old.name));
    let code = after.source().replace("#[cfg(test)]", "");
    let has_conditions = code.contains("#[cfg(") || code.contains("#[cfg_attr(");
    // A trait is used without being named.
    let may_be_trait =
        |old: &Placed| old.name.local_name(after.refactorer).is_none_or(|name| !name.starts_with(char::is_lowercase));
    has_conditions && lost.any(|old| may_be_trait(&old) || is_named(&after, &old))
}

/// Whether the name of `placed` stands anywhere outside the imports and the comments. A string can be an annotation, or
/// an entry of `__all__`.
fn is_named(file: &Parsed, placed: &Placed) -> bool {
    let outline = &file.document.outline;
    let Some(name) = placed.name.local_name(file.refactorer) else { return true };
    let mut places = find_whole(file.source(), name, &[]).map(|offset| offset as u32);
    places.any(|offset| !any_holds(&outline.imports, offset) && !any_holds(&outline.comments, offset))
}

/// Removes the top-level imports of a Python file that it has no use for, unless they may be there for other files.
fn remove_unnamed(draft: &mut Draft, path: &RelPath) -> Result<()> {
    let file = Parsed::of(draft.document(path)?)?;
    // A package's file offers what it imports, and pytest finds the fixtures that a `conftest.py` imports.
    if matches!(path.stem(), "__init__" | "conftest") {
        return Ok(());
    }
    let is_unused = |placed: &Placed| {
        let name = &placed.name;
        let rest_of_line = file.source()[placed.statement.end as usize..].lines().next().unwrap_or_default();
        let is_marked = rest_of_line.contains("noqa") || placed.statement.of(file.source()).contains("noqa");
        // `import cart as cart` is the way to offer a name to other files.
        let is_offered = name
            .alias
            .as_ref()
            .is_some_and(|alias| name.takes(alias) || (name.what == Imported::Module && name.module == *alias));
        placed.is_top_level && name.module != "__future__" && !is_marked && !is_offered && !is_named(&file, placed)
    };
    imports::remove(draft, path, is_unused)?;
    Ok(())
}

/// Sorts each run of top-level imports that follow each other without a blank line or a comment.
fn sort(draft: &mut Draft, path: &RelPath) -> Result<()> {
    let file = Parsed::of(draft.document(path)?)?;
    let text = file.source();
    let mut statements = imports::all(&file);
    statements.retain(|placed| placed.is_top_level);
    statements.dedup_by_key(|placed| placed.statement);
    // A statement with a comment beside it stays where it is.
    statements.retain(|placed| {
        text[placed.statement.end as usize..].lines().next().is_none_or(|rest| rest.trim().is_empty())
    });

    let are_neighbours = |above: &Placed, below: &Placed| {
        matches!(&text[above.statement.end as usize..below.statement.start as usize], "\n" | "\r\n")
    };
    let mut edits = Vec::new();
    for run in statements.chunk_by(are_neighbours) {
        let mut sorted: Vec<&Placed> = run.iter().collect();
        sorted.sort_by_key(|placed| sort_key(&file, placed));
        for (old, new) in run.iter().zip(sorted) {
            edits.push(Replacement::new(old.statement, new.statement.of(text)));
        }
    }
    draft.replace(path, &edits)
}

/// Orders as isort and rustfmt do within one group.
fn sort_key(file: &Parsed, placed: &Placed) -> (usize, String) {
    let name = &placed.name;
    if file.refactorer == Refactorer::Rust {
        let statement = placed.statement.of(file.source());
        let path = statement.rsplit_once("use ").map_or(statement, |(_, path)| path);
        let first = path.split("::").next().unwrap_or_default();
        let rank = ["self", "super", "crate"].iter().position(|word| *word == first).unwrap_or(usize::MAX);
        return (rank, path.replace("::", " ").replace(';', ""));
    }
    let rank = match name.what {
        _ if name.module == "__future__" => 0,
        Imported::Module => 1,
        _ if !name.module.starts_with('.') => 2,
        // More dots come first.
        _ => usize::MAX - (name.module.len() - name.module.trim_start_matches('.').len()),
    };
    (rank, name.module.to_lowercase())
}

#[cfg(test)]
mod tests {
    use symbridge_fixture::{Fixture, block_on};

    use super::*;
    use crate::test_support::assert_changes;

    #[test]
    fn python_without_ruff_loses_what_it_does_not_name_and_is_sorted() {
        let fixture = Fixture::new(
            "//- a.py\nfrom .b import B, gone\nimport sys\nimport json  # noqa\nimport re\nimport os\nfrom c import C as C\n\nx: 'B' = sys.argv, os.sep\n",
        );
        let draft = block_on(plan(&fixture.query(), Place::file(RelPath::parse("a.py")))).unwrap();
        assert_changes(
            draft,
            "\n//- a.py\nimport sys\nfrom .b import B\nimport json  # noqa\nimport os\nfrom c import C as C\n\nx: 'B' = sys.argv, os.sep\n",
        );
    }
}
