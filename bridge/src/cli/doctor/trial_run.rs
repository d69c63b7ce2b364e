//! Shows that a language server works, by asking it about a declaration of the project.

use std::time::Instant;

use symbridge_base::phrases::plural;
use symbridge_cache::syntax::Symbol;
use symbridge_cache::text::RelPath;
use symbridge_navigate::auxiliary::is_auxiliary;
use symbridge_servers::Siblings;
use symbridge_servers::{Server, ServerError};
use symbridge_workspace::Workspace;
use symbridge_workspace::projects::uses_msbuild;

use crate::results::projects::LoadedProjects;

const MAX_FILES_TRIED: usize = 50;

/// Asks for a file's symbols, and then for the references to one of its declarations. Returns a sentence that says what
/// worked, or what did not.
pub(super) async fn ask(workspace: &Workspace, server: &Server) -> Result<String, String> {
    let failed = |error: ServerError| format!("it {error}");
    let launch = server.launch();
    let scope = workspace.dotnet_scope();
    let started = Instant::now();
    let session = server.ready_when_loaded().await.map_err(failed)?;

    let uses_msbuild = uses_msbuild(&launch.language.name);
    let solution = if uses_msbuild { format!(" {}", LoadedProjects::from(&*scope)) } else { String::new() };
    let loaded = format!("loaded{solution} in {:.1} s", started.elapsed().as_secs_f64());

    let mut paths = workspace.index.paths(&RelPath::root(), |_| true);
    paths.retain(|path| launch.is_source(path) && (!uses_msbuild || scope.covers(path)));
    // The project's own code comes before its tests and samples.
    paths.sort_by_cached_key(is_auxiliary);

    let mut has_asked = false;
    let mut last_error = None;
    for path in paths.iter().take(MAX_FILES_TRIED) {
        let Ok(document) = workspace.index.read(path) else { continue };
        let declaration = document.outline.symbols.iter().find(|symbol| is_worth_asking_about(symbol));
        // Of a file that no grammar reads, only the server can say whether it declares anything.
        if declaration.is_none() && document.grammar.can_parse() {
            continue;
        }

        has_asked = true;
        let reported = match session.document_symbols(&document).await {
            Ok(reported) => reported,
            // A working server can fail on a single file, so the next one is tried.
            Err(error @ (ServerError::Rejected { .. } | ServerError::Malformed { .. })) => {
                last_error = Some(error);
                continue;
            }
            Err(error) => return Err(failed(error)),
        };
        let Some(first) = reported.first() else { continue };
        let (name, offset) = match declaration {
            Some(symbol) => (&*symbol.name, symbol.name_span.start),
            None => (first.label.as_str(), first.selection.start),
        };
        let references = session.references(&document, offset, Siblings::Included).await.map_err(failed)?;
        return Ok(format!("{loaded}; outlined {path} and found {} to {name}", plural(references.len(), "reference")));
    }

    match last_error {
        Some(error) => Err(failed(error)),
        None if has_asked => Err(format!("it {loaded}, but finds no symbol in files that declare some")),
        None => Ok(format!("{loaded}; there is no declaration to ask about")),
    }
}

/// A transparent symbol, such as C#'s top-level statements, has no name in the text to ask about.
fn is_worth_asking_about(symbol: &Symbol) -> bool {
    symbol.kind.is_type() || (symbol.kind.is_callable() && !symbol.is_transparent)
}
