//! Turns to a language server for the outline of a file that the grammar cannot read.

use std::sync::Arc;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::Gap;
use symbridge_cache::index::{Document, Index};
use symbridge_servers::{Session, State};
use symbridge_workspace::{Place, Query};

/// With less of a file damaged than this, the outline is worth more than the wait for a server.
const HOPELESS_PERCENT: usize = 30;

/// Fills in the outline of the file at `place`, if it needs that and a server can do it. Fails only
/// if there is no outline at all without the server.
pub async fn complete_outline(query: &Query, place: &Place) -> Result<()> {
    if !place.is_file {
        return Ok(());
    }
    let (workspace, path) = (&query.workspace, place.path.clone());
    let document = query.blocking(move |query| query.workspace.read(&path)).await?;
    let is_whole =
        document.grammar.has_outline() && document.outline.damage.is_empty() && document.outline.skip.is_none();
    if is_whole || workspace.index.store().has_reported(document.source.hash(), None) {
        return Ok(());
    }
    match ask_server(query, &document).await {
        Err(error) if !document.grammar.has_outline() => Err(error),
        _ => Ok(()),
    }
}

async fn ask_server(query: &Query, document: &Document) -> Result<()> {
    let (workspace, path) = (&query.workspace, &document.path);
    let unknown =
        || Code::Unavailable.error(format!("no grammar or language server reads {path}. Read it as text instead"));
    let language = workspace.language_of(path).filter(|it| !it.is_empty()).ok_or_else(unknown)?;
    let is_running = workspace
        .supervisor
        .existing(&language)
        .is_some_and(|it| matches!(it.status().state, State::Ready | State::Partial));
    let is_template = !document.grammar.can_parse() && document.grammar.language_name() == language;
    if is_template || !(is_running || is_hopeless(document)) {
        return Err(unknown());
    }
    let ask = |session: Arc<Session>| async move { Ok(query.in_time(session.document_symbols(document)).await?) };
    let symbols = query.with_server(&language, ask).await??;
    let server = workspace.server(&language, &query.client_env)?;
    let producer = server.launch().installed.producer(&server.launch().environment, &workspace.machine.store).await;
    let document = document.clone();
    query
        .blocking(move |query| {
            query.workspace.index.add_reported(&document, &producer, &symbols);
            Ok(())
        })
        .await
}

fn is_hopeless(document: &Document) -> bool {
    let widest = document.outline.damage.iter().map(|span| span.range().len()).max().unwrap_or_default();
    !document.grammar.can_parse()
        || document.outline.skip.is_none() && widest * 100 > document.source.text().len() * HOPELESS_PERCENT
}

/// Notes what the outline of `document` may lack.
pub fn note_damage(index: &Index, document: &Document, coverage: &mut Coverage) {
    let outline = &document.outline;
    let misread = outline.misread();
    if let Some(skip) = outline.skip {
        coverage.add(Gap::NoOutline { reason: skip });
    } else if document.grammar.has_outline() && misread.is_empty()
        || index.store().has_reported(document.source.hash(), None)
    {
        // The outline is whole.
    } else if misread.is_empty() {
        coverage.add(Gap::NoSymbols);
    } else {
        let mut lines: Vec<u32> = misread.iter().map(|span| document.source.lines().line_of(span.start) + 1).collect();
        lines.dedup();
        coverage.add(Gap::SyntaxErrorsAtLines { lines });
    }
}
