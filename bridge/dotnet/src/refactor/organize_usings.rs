//! Removes the `using` directives that the compiler does not need, and sorts the rest.

use std::collections::BTreeMap;

use symbridge_base::error;
use symbridge_base::error::Result;
use symbridge_base::phrases::{listed, plural};
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_edit::Draft;
use symbridge_servers::{Diagnostic, ExclusiveLease};
use symbridge_verify::source_files;
use symbridge_workspace::{Place, Query, RequestError};
use tokio::time::Instant;

use super::code::Code;
use super::{LANGUAGE, usings};

/// The files that keep directives which may be needless, by a phrase for why.
type Kept = BTreeMap<&'static str, Vec<RelPath>>;

pub async fn plan(query: &Query, place: Place) -> Result<Draft> {
    let Some(paths) = source_files(query, &place).checked.remove(LANGUAGE) else {
        return Err(error::Code::NotFound.error(format!("there is no C# in {}. Name a file or its folder", place.path)));
    };
    let draft = Draft::new(query.workspace.clone(), format!("organize usings in {}", place.path));
    let read = move |query: &Query| {
        let documents = paths.iter().map(|path| query.workspace.read(path)).collect::<Result<Vec<_>>>()?;
        let is_wanted = |it: &Document| !it.outline.imports.is_empty() && (place.is_file || !it.is_generated());
        Ok(documents.into_iter().filter(is_wanted).collect::<Vec<_>>())
    };
    let documents = query.blocking(read).await?;
    query.with_trial(LANGUAGE, |trial| organize(query, trial, &documents, draft.clone())).await?
}

async fn organize(
    query: &Query,
    trial: ExclusiveLease,
    documents: &[Document],
    mut draft: Draft,
) -> Result<Draft, RequestError> {
    // The rest of the time is for verifying the result.
    let (deadline, mut kept, mut done) = (query.share_of_time(0.4), Kept::new(), 0);
    for chunk in documents.chunks(trial.files_at_once()) {
        if done > 0 && Instant::now() > deadline {
            let late = plural(documents.len() - done, "file");
            draft.notes.push(format!("{late} from {} on got no time. Name a smaller folder", chunk[0].path).into());
            break;
        }
        for (document, found) in chunk.iter().zip(usings::needless(query, &trial, chunk).await?) {
            let path = query.workspace.destination(&document.path)?;
            let why_kept = match found {
                Ok(found) => remove_needless(query, &trial, &mut draft, document, &found).await?,
                Err(why) => Some(why),
            };
            why_kept.into_iter().for_each(|why| kept.entry(why).or_default().push(path.clone()));
            let edits = sorted(&draft.document(&path)?, is_system_first(query, &path));
            draft.replace(&path, &edits)?;
        }
        done += chunk.len();
    }
    let note = |(why, paths): (&&str, &Vec<RelPath>)| {
        format!("no using was removed from what is {why}: {}", listed(paths, 10))
    };
    draft.notes.extend(kept.iter().map(note).map(Into::into));
    Ok(draft)
}

/// Returns why it left some, if it did.
async fn remove_needless(
    query: &Query,
    trial: &ExclusiveLease,
    draft: &mut Draft,
    document: &Document,
    found: &[Diagnostic],
) -> Result<Option<&'static str>, RequestError> {
    let mut spare = usings::all(document);
    let has_global = spare.iter().any(|(_, text)| usings::is_global(text));
    // Other files may need a global one.
    spare.retain(|(span, text)| usings::is_reported(*span, found) && !usings::is_global(text));
    let Some(first) = found.first().filter(|_| !spare.is_empty()) else { return Ok(None) };
    if Code::of(document.clone())?.has_conditional_in(Span::new(0, document.source.text().len())) {
        return Ok(Some("partly under an #if, where another configuration may need it"));
    }
    let action = if has_global { None } else { query.in_time(trial.fix_here(document, first)).await? };
    match action.filter(|it| it.title.to_lowercase().starts_with("remove unnecessary usings")) {
        Some(action) => draft.apply_server_edits(trial, &action.edits)?,
        None => {
            let path = query.workspace.destination(&document.path)?;
            usings::remove(draft, &path, spare.into_iter().map(|(span, _)| span).collect())?;
        }
    }
    Ok(None)
}

/// Sorts each run of directives on consecutive lines. A comment at a line's end goes with it.
fn sorted(document: &Document, is_system_first: bool) -> Vec<Replacement> {
    let (lines, text) = (document.source.lines(), document.source.text());
    let on_own_line = |(span, directive): (Span, String)| {
        let (number, line) = (lines.line_of(span.start), lines.span_of(lines.line_of(span.start), text)?);
        let rest = line.of(text).trim().strip_prefix(span.of(text))?.trim_start();
        (rest.is_empty() || rest.starts_with("//")).then_some((number, Span { start: span.start, ..line }, directive))
    };
    let all: Vec<_> = usings::all(document).into_iter().filter_map(on_own_line).collect();
    let mut edits = Vec::new();
    for run in all.chunk_by(|a, b| a.0 + 1 == b.0) {
        let mut ordered = run.to_vec();
        ordered.sort_by_key(|(.., directive)| usings::order(directive, is_system_first));
        edits.extend(
            run.iter().zip(ordered).map(|((_, place, _), (_, from, _))| Replacement::new(*place, from.of(text))),
        );
    }
    edits
}

/// The nearest `.editorconfig` that has a word on it decides.
fn is_system_first(query: &Query, path: &RelPath) -> bool {
    let setting = |folder: RelPath| {
        let source = query.workspace.index.read_source(&folder.child(".editorconfig")).ok()?;
        let mut pairs = source.text().lines().filter_map(|line| line.split_once('='));
        let (_, value) = pairs.rfind(|(key, _)| key.trim() == "dotnet_sort_system_directives_first")?;
        Some(!value.trim().starts_with("false"))
    };
    let has_parent = |it: &RelPath| !it.is_root() && !it.is_outside();
    std::iter::successors(Some(path.parent()), |it| has_parent(it).then(|| it.parent()))
        .find_map(setting)
        .unwrap_or(true)
}
