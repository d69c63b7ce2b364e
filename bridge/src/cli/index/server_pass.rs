//! Asks each language's server for the symbols of the files that it has not answered for yet.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use futures::StreamExt;
use symbridge_base::phrases::{listed, plural};
use symbridge_base::settings::ClientEnv;
use symbridge_cache::index::IndexedFile;
use symbridge_servers::{Server, ServerError};
use symbridge_workspace::{Workspace, explain};

use super::progress;
use crate::cli::Failure;
use crate::cli::process::{print, print_error};

/// A server that times out or dies on this many files in a row is given up on.
const MAX_FAILURES_IN_A_ROW: usize = 4;

pub(super) async fn run(
    workspace: &Workspace,
    client_env: &Arc<ClientEnv>,
    files: &[IndexedFile],
) -> Result<(), Failure> {
    let scope = workspace.dotnet_scope();
    let mut by_language: BTreeMap<String, Vec<&IndexedFile>> = BTreeMap::new();
    for file in files {
        let language = workspace.language_of(&file.path).unwrap_or_default();
        // Files outside the loaded projects slow Roslyn down quadratically.
        let is_loaded = language != "csharp" || scope.projects.is_empty() || scope.covers(&file.path);
        if is_loaded && workspace.settings().enables(&language) {
            by_language.entry(language).or_default().push(file);
        }
    }
    for (language, files) in by_language {
        let outcome = loop {
            let server = match workspace.server(&language, client_env) {
                Ok(server) => server,
                Err(error) => break Err(error.message),
            };
            if let Some(notice) = workspace.fallback_notice(&server) {
                print_error(&format!("warning: {notice}"));
            }
            let outcome = ask_all(workspace, &server, files.clone(), client_env.options.lsp_parallelism).await;
            if !workspace.fall_back_from(&server) {
                break outcome;
            }
        };
        match outcome {
            Ok(summary) => print(&format!("{language}: {summary}"))?,
            Err(problem) => print_error(&format!("warning: {language} is indexed by syntax only: {problem}")),
        }
        if let Some(server) = workspace.supervisor.existing(&language) {
            server.status().warnings.iter().for_each(|warning| print_error(&format!("warning: {language}: {warning}")));
        }
        // One server at a time is enough for any machine.
        workspace.supervisor.retire(&language);
    }
    Ok(())
}

async fn ask_all(
    workspace: &Workspace,
    server: &Server,
    mut files: Vec<&IndexedFile>,
    parallelism: usize,
) -> Result<String, String> {
    let (machine, launch, started) = (&workspace.machine, server.launch(), Instant::now());
    let (name, producer) =
        (&launch.installed.spec.name, launch.installed.producer(&launch.environment, &machine.store).await);
    let refusal = |file: &IndexedFile| format!("{producer} refused {}", file.hash.short());
    files.retain(|file| {
        launch.is_source(&file.path)
            && !machine.store.has_reported(file.hash, Some(&producer))
            && machine.store.memo(&refusal(file)).is_none()
    });
    files.retain(|file| workspace.index.is_outlined(file));
    if files.is_empty() {
        return Ok(format!("up to date, so {name} was not started"));
    }
    files.sort_by_key(|file| &file.path);
    let bar = progress::for_files(name, files.len());
    bar.set_message("loading");
    let producer = &producer;
    let requests = files.iter().map(|&file| async move { (file, ask(workspace, server, file, producer).await) });
    let mut answers = futures::stream::iter(requests).buffer_unordered(parallelism);
    let (mut unanswered, mut failures_in_a_row) = (Vec::new(), 0);
    while let Some((file, answer)) = answers.next().await {
        bar.set_message("");
        bar.inc(1);
        unanswered.extend(answer.is_err().then_some(&file.path));
        match answer {
            Ok(()) => failures_in_a_row = 0,
            // It would say the same next time, and the grammar's outline stands.
            Err(ServerError::Rejected { .. } | ServerError::Malformed { .. }) => {
                machine.store.set_memo(&refusal(file), "")
            }
            Err(ServerError::Stopped | ServerError::TimedOut { .. })
                if failures_in_a_row < MAX_FAILURES_IN_A_ROW.min(files.len() - 1) =>
            {
                failures_in_a_row += 1
            }
            Err(error) => return Err(explain(server, &error).message),
        }
    }
    let answered = plural(files.len() - unanswered.len(), "file");
    let rest = if unanswered.is_empty() {
        String::new()
    } else {
        format!("; it gave no symbols for {}", listed(&unanswered, 3))
    };
    Ok(format!("{name} outlined {answered} in {:.1} s{rest}", started.elapsed().as_secs_f64()))
}

async fn ask(workspace: &Workspace, server: &Server, file: &IndexedFile, producer: &str) -> Result<(), ServerError> {
    // It has gone since the syntax pass.
    let Ok(document) = workspace.index.read(&file.path) else { return Ok(()) };
    let ask = async || server.ready_when_loaded().await?.document_symbols(&document).await;
    let symbols = match ask().await {
        Err(ServerError::Stopped) => ask().await,
        answer => answer,
    };
    if workspace.index.add_reported(&document, producer, &symbols?) {
        Ok(())
    } else {
        Err(ServerError::Malformed { method: "textDocument/documentSymbol".into(), problem: "it is empty".into() })
    }
}
