//! Asks each language's server for the symbols of the files that it has not answered for yet.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use futures::StreamExt;
use symbridge_base::phrases::{listed, plural};
use symbridge_base::settings::ClientEnv;
use symbridge_cache::index::IndexedFile;
use symbridge_servers::{Server, ServerError};
use symbridge_workspace::projects::uses_msbuild;
use symbridge_workspace::{Query, Workspace, explain};

use super::{bindings_pass, progress};
use crate::cli::Failure;
use crate::cli::process::{print, print_error};

/// A server that times out or dies on more than this many files in a row is given up on.
const MAX_FAILURES_IN_A_ROW: usize = 4;

/// Runs the server of each language over `files`. A failure is only a warning, since the grammar's outlines remain.
pub(super) async fn run(query: &Query, files: &[IndexedFile]) -> Result<(), Failure> {
    let workspace = &query.workspace;
    for (language, files) in files_by_language(workspace, files) {
        match index_language(workspace, &query.client_env, &language, &files).await {
            Ok(summary) => {
                print(&format!("{language}: {summary}"))?;
                bindings_pass::run(query, &language, &files).await?;
            }
            Err(problem) => print_error(&format!("warning: {language} is indexed by syntax only: {problem}")),
        }
        if let Some(server) = workspace.supervisor.existing(&language) {
            for warning in server.status().warnings {
                print_error(&format!("warning: {language}: {warning}"));
            }
        }
        // Each server is stopped before the next one starts, to save memory.
        workspace.supervisor.retire(&language);
    }
    Ok(())
}

/// The files to ask about, by the name of their language.
fn files_by_language<'a>(workspace: &Workspace, files: &'a [IndexedFile]) -> BTreeMap<String, Vec<&'a IndexedFile>> {
    let scope = workspace.dotnet_scope();
    let settings = workspace.settings();
    let mut by_language = BTreeMap::<String, Vec<&IndexedFile>>::new();
    for file in files {
        let language = workspace.language_of(&file.path).unwrap_or_default();
        // Files outside the loaded projects slow Roslyn down quadratically.
        if uses_msbuild(&language) && !scope.projects.is_empty() && !scope.covers(&file.path) {
            continue;
        }
        if settings.enables(&language) {
            by_language.entry(language).or_default().push(file);
        }
    }
    by_language
}

/// Returns a sentence that says what was done, or why nothing could be.
async fn index_language(
    workspace: &Workspace,
    client_env: &Arc<ClientEnv>,
    language: &str,
    files: &[&IndexedFile],
) -> Result<String, String> {
    loop {
        let server = workspace.server(language, client_env).map_err(|error| error.message)?;
        if let Some(notice) = workspace.fallback_notice(&server) {
            print_error(&format!("warning: {notice}"));
        }
        let launch = server.launch();
        let producer = launch.installed.producer(&launch.environment, &workspace.machine.store).await;
        let pass = Pass { workspace, server: &server, producer };
        let outcome = pass.ask_all(files, client_env.options.lsp_parallelism).await;
        // If the built-in server cannot start, the next in line gets its turn.
        if !workspace.fall_back_from(&server) {
            return outcome;
        }
    }
}

/// One server's pass over its files.
struct Pass<'a> {
    workspace: &'a Workspace,
    server: &'a Server,
    /// The server's name and version, under which its answers are stored.
    producer: String,
}

impl Pass<'_> {
    /// Asks about the `files` that need it, `parallelism` at a time. Returns a summary, or why the server was given up.
    async fn ask_all(&self, files: &[&IndexedFile], parallelism: usize) -> Result<String, String> {
        let started = Instant::now();
        let server_name = &self.server.launch().installed.spec.name;
        let mut files = files.to_vec();
        files.retain(|file| self.needs_asking(file));
        if files.is_empty() {
            return Ok(format!("up to date, so {server_name} was not started"));
        }
        files.sort_by_key(|file| &file.path);

        let bar = progress::for_files(server_name, files.len());
        bar.set_message("loading");
        let requests = files.iter().map(|&file| async move { (file, self.ask(file).await) });
        let mut answers = futures::stream::iter(requests).buffer_unordered(parallelism);
        // A server that fails on every file is given up on, however few there are.
        let tolerated_failures = MAX_FAILURES_IN_A_ROW.min(files.len() - 1);
        let mut failures_in_a_row = 0;
        let mut unanswered = Vec::new();
        while let Some((file, answer)) = answers.next().await {
            bar.set_message("");
            bar.inc(1);
            let Err(error) = answer else {
                failures_in_a_row = 0;
                continue;
            };
            unanswered.push(&file.path);
            match error {
                // The server would refuse the same content again, so the refusal is remembered.
                ServerError::Rejected { .. } | ServerError::Malformed { .. } => {
                    self.workspace.machine.store.set_memo(&self.refusal_key(file), "");
                }
                ServerError::Stopped | ServerError::TimedOut { .. } if failures_in_a_row < tolerated_failures => {
                    failures_in_a_row += 1;
                }
                error => return Err(explain(self.server, &error).message),
            }
        }

        let answered = plural(files.len() - unanswered.len(), "file");
        let mut summary = format!("{server_name} outlined {answered} in {:.1} s", started.elapsed().as_secs_f64());
        if !unanswered.is_empty() {
            summary += &format!("; it gave no symbols for {}", listed(&unanswered, 3));
        }
        Ok(summary)
    }

    /// Whether this version of the server reads `file`, and has neither answered for its content nor refused it. A file
    /// that the syntax pass has skipped, such as one that is nested too deeply, is not asked about either.
    fn needs_asking(&self, file: &IndexedFile) -> bool {
        let store = &self.workspace.machine.store;
        self.server.launch().is_source(&file.path)
            && !store.has_reported(file.hash, Some(&self.producer))
            && store.memo(&self.refusal_key(file)).is_none()
            && self.workspace.index.is_outlined(file)
    }

    /// The key under which the store remembers that the server has refused this content.
    fn refusal_key(&self, file: &IndexedFile) -> String {
        format!("{} refused {}", self.producer, file.hash.short())
    }

    /// Asks for one file's symbols, and stores them.
    async fn ask(&self, file: &IndexedFile) -> Result<(), ServerError> {
        // The file may have gone since the syntax pass.
        let Ok(document) = self.workspace.index.read(&file.path) else { return Ok(()) };
        let request = async || self.server.ready_when_loaded().await?.document_symbols(&document).await;
        let symbols = match request().await {
            // Another file's request may have brought the server down.
            Err(ServerError::Stopped) => request().await?,
            answer => answer?,
        };
        if self.workspace.index.add_reported(&document, &self.producer, &symbols) {
            return Ok(());
        }
        // The index keeps every answer except an empty one for a file that no grammar reads and that is not blank.
        Err(ServerError::Malformed { method: "textDocument/documentSymbol".into(), problem: "it is empty".into() })
    }
}
