//! Removes the `using` directives that the compiler does not need, and sorts the rest.

use std::collections::BTreeMap;

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::{Draft, Note, WhyUsingsStay};
use symbridge_servers::{Diagnostic, ExclusiveLease};
use symbridge_verify::source_files;
use symbridge_workspace::{Place, Query, RequestError};
use tokio::time::Instant;

use super::usings::{self, Placed, Using};
use crate::csharp::{LANGUAGE, ParsedFile};

/// The share of a call's time that finding needless directives may take. The rest is for checking the result.
const SEARCH_SHARE: f64 = 0.4;

/// Plans the change for the C# file at `place`, or for all in that folder.
pub async fn plan(query: &Query, place: Place) -> Result<Draft> {
    let Some(paths) = source_files(query, &place).checked.remove(LANGUAGE) else {
        return Err(Code::NotFound.error(format!("there is no C# in {}. Name a file or its folder", place.path)));
    };
    let draft = Draft::new(query.workspace.clone(), format!("organize usings in {}", place.path));
    let documents = query.blocking(move |query| files_with_usings(query, &place, &paths)).await?;
    query.with_exclusive_lease(LANGUAGE, |lease| organize(query, lease, &documents, draft.clone())).await?
}

/// Reads those of `paths` that have directives. A generated file counts only if `place` names it. Blocks.
fn files_with_usings(query: &Query, place: &Place, paths: &[RelPath]) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    for path in paths {
        let document = query.workspace.read(path)?;
        if !document.outline.imports.is_empty() && (place.is_file || !document.is_generated()) {
            documents.push(document);
        }
    }
    Ok(documents)
}

/// Prunes and sorts the directives of `documents`, a batch at a time, and notes the files that had to be left unpruned.
async fn organize(
    query: &Query,
    lease: ExclusiveLease,
    documents: &[Document],
    mut draft: Draft,
) -> Result<Draft, RequestError> {
    let deadline = query.share_of_time(SEARCH_SHARE);
    let mut unpruned: BTreeMap<WhyUsingsStay, Vec<RelPath>> = BTreeMap::new();
    let mut done = 0;
    for chunk in documents.chunks(lease.files_at_once()) {
        // The first batch is always done, so that each call makes progress.
        if done > 0 && Instant::now() > deadline {
            draft.notes.push(Note::UsingsOutOfTime { files: documents.len() - done, first: chunk[0].path.clone() });
            break;
        }

        let reports = usings::find_needless(query, &lease, chunk).await?;
        for (document, report) in chunk.iter().zip(reports) {
            let path = query.workspace.destination(&document.path)?;
            let why_they_stay = match report {
                Ok(needless) => remove_needless(query, &lease, &mut draft, document, &needless).await?,
                Err(reason) => Some(reason),
            };
            if let Some(reason) = why_they_stay {
                unpruned.entry(reason).or_default().push(path.clone());
            }
            let edits = sorting_edits(&draft.document(&path)?, is_system_first(query, &path));
            draft.replace(&path, &edits)?;
        }
        done += chunk.len();
    }

    for (reason, paths) in unpruned {
        draft.notes.push(Note::UsingsStay { reason, paths });
    }
    Ok(draft)
}

/// Removes the directives of `document` that are reported as `needless`, or returns why they have to stay.
async fn remove_needless(
    query: &Query,
    lease: &ExclusiveLease,
    draft: &mut Draft,
    document: &Document,
    needless: &[Diagnostic],
) -> Result<Option<WhyUsingsStay>, RequestError> {
    let directives = usings::all(document);
    let mut spans = Vec::new();
    for Placed { span, using } in &directives {
        // Other files may need a global one.
        if !using.is_global && usings::is_reported(*span, needless) {
            spans.push(*span);
        }
    }
    if spans.is_empty() {
        return Ok(None);
    }
    // The compiler reads one branch of each `#if`, and another branch may need a directive that it calls needless.
    if ParsedFile::of(document.clone())?.has_conditional_in(Span::new(0, document.source.text().len())) {
        return Ok(Some(WhyUsingsStay::HasConditionalCode));
    }

    // The server's own fix comes first, unless it might take a global directive too. Its title is checked since the
    // first fix that OmniSharp offers at a place may be for something else.
    let has_global = directives.iter().any(|placed| placed.using.is_global);
    if !has_global
        && let Some(first) = needless.first()
        && let Some(fix) = query.in_time(lease.fix_here(document, first)).await?
        && fix.title.to_lowercase().starts_with("remove unnecessary usings")
    {
        draft.apply_server_edits(lease, &fix.edits)?;
    } else {
        usings::remove(draft, &query.workspace.destination(&document.path)?, &spans)?;
    }
    Ok(None)
}

/// A directive that has a line to itself.
struct UsingLine {
    number: u32,
    /// The directive with any comment after it.
    span: Span,
    using: Using,
}

/// Sorts each run of directives on consecutive lines. A comment at a line's end goes with its directive.
fn sorting_edits(document: &Document, is_system_first: bool) -> Vec<Replacement> {
    let lines: Vec<UsingLine> =
        usings::all(document).into_iter().filter_map(|placed| own_line(document, placed)).collect();
    let mut edits = Vec::new();
    for run in lines.chunk_by(|above, below| above.number + 1 == below.number) {
        let mut sorted: Vec<&UsingLine> = run.iter().collect();
        sorted.sort_by_key(|line| line.using.sort_key(is_system_first));
        for (old, new) in run.iter().zip(sorted) {
            edits.push(Replacement::new(old.span, new.span.of(document.source.text())));
        }
    }
    edits
}

/// Returns `None` if the directive shares its line with anything but a `//` comment after it.
fn own_line(document: &Document, Placed { span, using }: Placed) -> Option<UsingLine> {
    let text = document.source.text();
    let number = document.source.lines().line_of(span.start);
    let line = document.source.lines().span_of(number, text)?;
    let rest = line.of(text).trim().strip_prefix(span.of(text))?.trim_start();
    if !rest.is_empty() && !rest.starts_with("//") {
        return None;
    }
    Some(UsingLine { number, span: Span { start: span.start, end: line.end }, using })
}

/// Whether `System` sorts before other namespaces. The nearest `.editorconfig` that has the setting decides.
/// If none has it, `System` comes first, as it does by default in .NET.
fn is_system_first(query: &Query, path: &RelPath) -> bool {
    let mut folder = path.parent();
    loop {
        if let Ok(config) = query.workspace.index.read_source(&folder.child(".editorconfig"))
            && let Some(setting) = system_first_setting(config.text())
        {
            return setting;
        }
        if folder.is_root() || folder.is_outside() {
            return true;
        }
        folder = folder.parent();
    }
}

fn system_first_setting(editorconfig: &str) -> Option<bool> {
    let mut settings = editorconfig.lines().filter_map(|line| line.split_once('='));
    let (_, value) = settings.rfind(|(key, _)| key.trim() == "dotnet_sort_system_directives_first")?;
    // A severity may follow, as in `false:warning`.
    Some(!value.trim().starts_with("false"))
}

#[cfg(test)]
mod tests {
    use symbridge_fixture::Fixture;

    use super::*;

    /// Checks the text of the fixture's `src/A.cs` once it is sorted.
    #[track_caller]
    fn check(fixture: &str, expected: &str) {
        let fixture = Fixture::new(fixture);
        let document = fixture.document("src/A.cs");
        let edits = sorting_edits(&document, is_system_first(&fixture.query(), &document.path));
        let mut draft = Draft::new(fixture.workspace.clone(), String::new());
        draft.replace(&document.path, &edits).unwrap();
        assert_eq!(draft.document(&document.path).unwrap().source.text(), expected);
    }

    #[test]
    fn namespaces_come_before_static_directives_and_aliases() {
        check(
            "//- src/A.cs\nusing A = Z.Y;\nusing static B.C;\nusing global::Fast;\nusing shop; // why\nusing Bank;\nusing System.IO;\n",
            "using System.IO;\nusing Bank;\nusing global::Fast;\nusing shop; // why\nusing static B.C;\nusing A = Z.Y;\n",
        );
    }

    #[test]
    fn each_run_of_lines_is_sorted_by_itself() {
        check("//- src/A.cs\nusing D;\nusing C;\n\nusing B;\nusing A;\n", "using C;\nusing D;\n\nusing A;\nusing B;\n");
    }

    #[test]
    fn an_editorconfig_above_can_put_system_in_its_alphabetical_place() {
        check(
            "//- .editorconfig\ndotnet_sort_system_directives_first = false\n//- src/A.cs\nusing System;\nusing Bank;\n",
            "using Bank;\nusing System;\n",
        );
    }
}
