//! This module turns to a language server for the outline of a file that its grammar cannot read.
//!
//! *Damage* is text of which the grammar could make no sense, so that the outline may lack declarations there.

use std::sync::Arc;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::Gap;
use symbridge_cache::index::{Document, Index};
use symbridge_servers::{Session, State};
use symbridge_workspace::{Place, Query, Workspace};

/// A server is started only if one stretch of damage covers more of a file than this. With less, the grammar's outline
/// is good enough not to wait for one.
const MAX_DAMAGED_PERCENT: usize = 30;

/// Fills in the outline of the file at `place`, if it needs that and a server can do it.
///
/// It fails only if there is no outline at all without the server.
pub async fn complete_outline(query: &Query, place: &Place) -> Result<()> {
    if !place.is_file {
        return Ok(());
    }
    let path = place.path.clone();
    let document = query.blocking(move |query| query.workspace.read(&path)).await?;
    let has_own_outline = document.grammar.has_outline();
    // An outline's `unread` spans do not count here. They occur only in templates, and no server is asked to outline those.
    let is_whole = has_own_outline && document.outline.damage.is_empty() && document.outline.skip.is_none();
    if is_whole || has_server_outline(&query.workspace.index, &document) {
        return Ok(());
    }

    // A damaged outline is still an answer, and `note_damage` reports what it lacks.
    match add_server_outline(query, &document).await {
        Err(error) if !has_own_outline => Err(error),
        _ => Ok(()),
    }
}

/// Adds a gap to `coverage` for what the outline of `document` may lack.
pub fn note_damage(index: &Index, document: &Document, coverage: &mut Coverage) {
    if let Some(reason) = document.outline.skip {
        coverage.add(Gap::NoOutline { reason });
        return;
    }
    let misread = document.outline.misread();
    let is_whole = document.grammar.has_outline() && misread.is_empty();
    if is_whole || has_server_outline(index, document) {
        return;
    }

    if misread.is_empty() {
        // Nothing was misread, so the file is of a type that has no outline at all.
        coverage.add(Gap::NoSymbols);
    } else {
        let mut lines: Vec<u32> = misread.iter().map(|span| document.source.lines().line_of(span.start) + 1).collect();
        lines.dedup();
        coverage.add(Gap::SyntaxErrorsAtLines { lines });
    }
}

/// Whether the store has the symbols that any server gave for this very text.
fn has_server_outline(index: &Index, document: &Document) -> bool {
    index.store().has_reported(document.source.hash(), None)
}

/// Asks a server for the symbols of `document`, and stores them in the index.
async fn add_server_outline(query: &Query, document: &Document) -> Result<()> {
    let workspace = &query.workspace;
    let Some(language) = server_to_ask(workspace, document) else {
        let message = format!("no grammar or language server reads {}. Read it as text instead", document.path);
        return Err(Code::Unavailable.error(message));
    };
    let ask = |session: Arc<Session>| async move { Ok(query.in_time(session.document_symbols(document)).await?) };
    let symbols = query.with_server(&language, ask).await??;

    let server = workspace.server(&language, &query.client_env)?;
    let launch = server.launch();
    // The symbols are stored together with the identity of the server that gave them.
    let producer = launch.installed.producer(&launch.environment, &workspace.machine.store).await;
    let document = document.clone();
    let store = move |query: &Query| {
        query.workspace.index.add_reported(&document, &producer, &symbols);
        Ok(())
    };
    query.blocking(store).await
}

/// Returns the language whose server can outline `document`, if that server is running or is worth starting.
fn server_to_ask(workspace: &Workspace, document: &Document) -> Option<String> {
    let language = workspace.language_of(&document.path)?;
    // Markup such as a Razor page counts as a file of its language, but is not written in that language. If the
    // settings give its extension to another server, the names differ, and that server is asked.
    let is_markup = !document.grammar.can_parse() && document.grammar.language_name() == language;
    // The language of a plain file has an empty name.
    if language.is_empty() || is_markup {
        return None;
    }
    let server = workspace.supervisor.existing(&language);
    let is_running = server.is_some_and(|server| matches!(server.status().state, State::Ready | State::Partial));
    if is_running || is_mostly_unread(document) { Some(language) } else { None }
}

/// Whether no grammar reads `document`, or one stretch of damage covers more than [`MAX_DAMAGED_PERCENT`] of it.
fn is_mostly_unread(document: &Document) -> bool {
    if !document.grammar.can_parse() {
        return true;
    }
    let outline = &document.outline;
    let widest_damage = outline.damage.iter().map(|span| span.range().len()).max().unwrap_or_default();
    // A file that was skipped is binary, huge or very slow to parse, which is no reason to start a server.
    outline.skip.is_none() && widest_damage * 100 > document.source.text().len() * MAX_DAMAGED_PERCENT
}
