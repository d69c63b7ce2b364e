//! Stores what each name means, in the languages whose server can say that of whole files.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use symbridge_base::error::Result;
use symbridge_base::phrases::plural;
use symbridge_bindings::StoredBindings;
use symbridge_bindings::fill::{Filled, current_parts, fill};
use symbridge_cache::index::IndexedFile;
use symbridge_cache::languages::Language;
use symbridge_cache::store::PartKey;
use symbridge_cache::text::RelPath;
use symbridge_workspace::{Query, RequestError, explain};

use super::progress;
use crate::cli::Failure;
use crate::cli::process::{print, print_error};

/// Stores the bindings of `files`, which are in `language`. A failure is only a warning, since a server can be asked later.
pub(super) async fn run(query: &Query, language: &str, files: &[&IndexedFile]) -> Result<(), Failure> {
    let Some(server) = StoredBindings::server(query, language) else { return Ok(()) };
    let wanted: Arc<HashSet<RelPath>> = Arc::new(files.iter().map(|file| file.path.clone()).collect());
    let started = Instant::now();
    let bar = progress::for_files("binding", 0);
    let show = |filled: Filled| {
        bar.set_length(filled.missing as u64);
        bar.set_position(filled.bound as u64);
    };
    let outcome = fill(query, &server, move |path| wanted.contains(path), show).await;
    bar.finish_and_clear();

    let problem = match outcome {
        Ok(Filled { bound, unchanged, .. }) => {
            let files = plural(bound, "file");
            let seconds = started.elapsed().as_secs_f64();
            return print(&format!(
                "{language}: stored the bindings of {files} in {seconds:.1} s; {unchanged} unchanged"
            ));
        }
        Err(RequestError::Server(error)) => explain(&server, &error).message,
        Err(RequestError::Call(error)) => error.message,
        Err(RequestError::NotStored) => "the projects have changed meanwhile. Run this again".into(),
    };
    print_error(&format!("warning: {language}: not all bindings are stored: {problem}"));
    Ok(())
}

/// Where the bindings of the present files are stored.
pub(super) async fn stored_parts(query: &Query) -> Result<Vec<PartKey>> {
    let mut parts = Vec::new();
    for language in Language::all() {
        if let Some(server) = StoredBindings::server(query, language.name) {
            parts.extend(current_parts(query, &server).await?);
        }
    }
    Ok(parts)
}
