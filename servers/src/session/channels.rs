//! Gets diagnostics that are known to be for one text, through whichever [`Channel`] the server has.
//!
//! In a *pull* we ask for them, and the answer is for the text that was sent before the request. In a *push* the server
//! sends them unasked, and may name the version of the text. Where neither tells, the text gets a *probe*: added code
//! whose error shows that a result is for this text (see [`ProbedText`]).

use std::time::Duration;

use serde_json::{Value, json};
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{sleep, timeout};

use super::Session;
use super::diagnostics::{self, Extent, Findings, Severity, WhyUnchecked};
use super::exclusive::{ExclusiveLease, Opening};
use super::probe::ProbedText;
use crate::catalog::Channel;
use crate::dialect;
use crate::error::ServerError;
use crate::json::list_of;

/// OmniSharp queues a changed file a moment after it has taken the change. The delay doubles with each poll.
const FIRST_POLL_DELAY: Duration = Duration::from_millis(2);
const MAX_POLLS: u32 = 11;
/// How many times to ask about a file that other calls keep closing.
const MAX_ATTEMPTS: usize = 3;
const CODECHECK_BATCH_SIZE: usize = 16;
/// How long to wait for a push before the text is sent again. The delay doubles each time.
const FIRST_RESEND_DELAY: Duration = Duration::from_secs(4);
/// The code of the warning that `#warning` causes.
const WARNING_DIRECTIVE: &str = "CS1030";

/// What a channel gives for one file.
enum Report {
    /// Its diagnostics, in the protocol's form.
    Checked(Vec<Value>),
    /// The reason why the server does not check it.
    Unchecked(WhyUnchecked),
}

impl Session {
    /// How many files are best given to [`ExclusiveLease::diagnose`] together.
    pub fn files_at_once(&self) -> usize {
        if self.diagnostics().by == Channel::Codecheck { CODECHECK_BATCH_SIZE } else { 1 }
    }

    /// Whether the server gives diagnostics only through [`ExclusiveLease::diagnose`], because it has to be sent each
    /// text anew or with a probe.
    pub fn diagnoses_only_alone(&self) -> bool {
        let spec = self.diagnostics();
        spec.probe.is_some() || !matches!(spec.by, Channel::Pull | Channel::Tsserver)
    }

    /// The diagnostics of each of `documents`, whose text is the disk's. Other callers may use the server meanwhile.
    /// It fails for a server that [diagnoses only alone](Self::diagnoses_only_alone).
    pub async fn diagnose_saved(&self, documents: &[Document], extent: Extent) -> Result<Vec<Findings>, ServerError> {
        if self.diagnoses_only_alone() {
            return Err(ServerError::Unsupported("diagnostics beside other requests".into()));
        }
        let mut findings = Vec::new();
        for document in documents {
            let report = self.request_report(document, extent).await?;
            findings.push(self.read_report(
                report,
                document,
                &ProbedText::new(self.diagnostics(), document),
                extent,
            )?);
        }
        Ok(findings)
    }

    /// Opens `document` and asks for its diagnostics, on a channel where the server answers requests.
    async fn request_report(&self, document: &Document, extent: Extent) -> Result<Report, ServerError> {
        for _ in 0..MAX_ATTEMPTS {
            let _opened = self.open_briefly(document);
            let report = if self.diagnostics().by == Channel::Tsserver {
                self.ask_tsserver(document, extent).await?
            } else {
                self.pull(document, extent).await?
            };
            // Another caller may have closed the file to make room, and a server may report nothing for a closed file.
            if self.documents.lock().is_open(&document.path) {
                return Ok(report);
            }
        }
        Ok(Report::Unchecked(WhyUnchecked::ServerBusy))
    }

    /// Reads the `report` on `text`, which is what the server was given for `document`.
    fn read_report(
        &self,
        report: Report,
        document: &Document,
        text: &ProbedText,
        extent: Extent,
    ) -> Result<Findings, ServerError> {
        let items = match report {
            Report::Checked(items) => items,
            Report::Unchecked(reason) => return Ok(Err(reason)),
        };
        let found = diagnostics::read_all(items, &self.positions(&text.source))?;
        let found = text.without_traces(found, extent);

        // A server that drops the errors of source generators cannot show that a generator's input is clean. So such a
        // file counts as checked only if it has an error. This is for the sake of verdicts, which ask for
        // `Extent::Compiler`.
        let seems_clean = found.iter().all(|diagnostic| diagnostic.severity != Severity::Error);
        if extent == Extent::Compiler
            && seems_clean
            && self.diagnostics().drops_generator_errors
            && may_feed_generator(document)
        {
            return Ok(Err(WhyUnchecked::MayFeedGenerator));
        }
        Ok(Ok(found))
    }

    /// Asks for the diagnostics of the open `document` with `textDocument/diagnostic`.
    async fn pull(&self, document: &Document, extent: Extent) -> Result<Report, ServerError> {
        if self.compiles_alone(&document.path).await? {
            return Ok(Report::Unchecked(WhyUnchecked::InNoProject));
        }
        if self.is_unknown_to_csharp_ls(&document.path).await? {
            return Ok(Report::Unchecked(WhyUnchecked::NotInOneProject));
        }

        let spec = self.diagnostics();
        if extent == Extent::WithAnalyzers || spec.compiler_sources.is_empty() {
            return self.pull_source(&document.path, None).await;
        }

        let mut items = Vec::new();
        // Roslyn counts the errors of source generators among the analyzers'. So that group, the `build_errors_source`,
        // is pulled too, and only what would fail a build is kept of it.
        for source in spec.compiler_sources.iter().chain(&spec.build_errors_source) {
            let mut found = match self.pull_source(&document.path, Some(source)).await? {
                Report::Checked(found) => found,
                unchecked => return Ok(unchecked),
            };
            if spec.build_errors_source.as_ref() == Some(source) {
                found.retain(fails_build);
            }
            items.append(&mut found);
        }
        Ok(Report::Checked(items))
    }

    /// Pulls the group of diagnostics that the server calls `source`, or all groups if that is `None`.
    async fn pull_source(&self, path: &RelPath, source: Option<&str>) -> Result<Report, ServerError> {
        let method = "textDocument/diagnostic";
        let mut params = self.document_params(path);
        if let Some(source) = source {
            params["identifier"] = source.into();
        }

        let result = self.request(method, params).await;
        if let Err(ServerError::Rejected { message, .. }) = &result
            && let Some(stray_error) = &self.diagnostics().stray_error
            && message.contains(stray_error)
        {
            return Ok(Report::Unchecked(WhyUnchecked::InNoProject));
        }
        Ok(Report::Checked(list_in(result?, "/items", method)?))
    }

    /// Asks for the diagnostics of the open `document` with tsserver's own commands, which the server passes on.
    async fn ask_tsserver(&self, document: &Document, extent: Extent) -> Result<Report, ServerError> {
        let mut commands = vec!["syntacticDiagnosticsSync", "semanticDiagnosticsSync"];
        if extent == Extent::WithAnalyzers {
            commands.push("suggestionDiagnosticsSync");
        }

        let method = "workspace/executeCommand";
        let mut items = Vec::new();
        for command in commands {
            let arguments = json!([command, { "file": self.launch.uri(&document.path) }]);
            let params = json!({ "command": "typescript.tsserverRequest", "arguments": arguments });
            let found = list_in(self.request(method, params).await?, "/body", method)?;
            items.extend(found.iter().map(dialect::tsserver_diagnostic));
        }
        Ok(Report::Checked(items))
    }
}

impl ExclusiveLease {
    /// The diagnostics of each of `documents`. Each text must be the disk's, or have been given to [`Self::put`].
    pub async fn diagnose(&self, documents: &[Document], extent: Extent) -> Result<Vec<Findings>, ServerError> {
        let spec = self.diagnostics();
        let texts: Vec<ProbedText> = documents.iter().map(|document| ProbedText::new(spec, document)).collect();

        // Each change makes OmniSharp compile anew, so all texts are sent before the first question.
        if spec.by == Channel::Codecheck {
            // OmniSharp runs analyzers on open files only.
            let opening = if extent == Extent::WithAnalyzers { Opening::Always } else { Opening::IfNeeded };
            for (document, text) in documents.iter().zip(&texts) {
                self.put_text(&document.path, &text.source, opening);
            }
        }

        let mut findings = Vec::new();
        for (document, text) in documents.iter().zip(&texts) {
            let report = match spec.by {
                Channel::Pull | Channel::Tsserver => self.request_report(document, extent).await?,
                Channel::Push => self.await_push(&document.path, text).await?,
                Channel::Codecheck => self.poll_codecheck(document, text).await?,
                Channel::None => return Err(ServerError::Unsupported("diagnostics for unsaved text".into())),
            };
            findings.push(self.read_report(report, document, text, extent)?);
        }
        Ok(findings)
    }

    /// Sends `text`, and waits for the server to publish its diagnostics.
    async fn await_push(&self, path: &RelPath, text: &ProbedText) -> Result<Report, ServerError> {
        let was_overlaid = self.is_overlaid(path);
        // We subscribe before sending, or the push could come first.
        let mut pushes = self.pushes.subscribe(path);
        let version = self.put_text(path, &text.source, Opening::Always);

        // There is no request to name in a timeout, whose message then reads "did not answer with diagnostics".
        let limit = self.launch.limits.request;
        let push = tokio::select! {
            in_time = timeout(limit, self.push_for_text(&mut pushes, path, text, version)) => match in_time {
                Ok(push) => push,
                Err(_) => return Err(ServerError::TimedOut { method: "with diagnostics".into(), after: limit }),
            },
            _ = self.connection.closed() => None,
        };
        self.note_answer();
        // A text that the caller had put stays. One that was sent only to get this push is taken back.
        if !was_overlaid {
            self.withdraw(path);
        }

        let push = push.ok_or(ServerError::Stopped)?;
        Ok(Report::Checked(list_in(push, "/diagnostics", "textDocument/publishDiagnostics")?))
    }

    /// The first of `pushes` that is for `text`, which was sent as `version`. Returns `None` if the subscription ends.
    async fn push_for_text(
        &self,
        pushes: &mut UnboundedReceiver<Value>,
        path: &RelPath,
        text: &ProbedText,
        version: i32,
    ) -> Option<Value> {
        let mut resend_delay = FIRST_RESEND_DELAY;
        loop {
            let Ok(received) = timeout(resend_delay, pushes.recv()).await else {
                // kotlin-language-server can lose a file that is opened while it checks another version, so the text is
                // sent again. Without a probe that would not do: the push is then known by `version`, which sending
                // again would change.
                if text.has_probe() {
                    self.put_text(path, &text.source, Opening::Always);
                }
                resend_delay *= 2;
                continue;
            };

            let push = received?;
            let is_for_text = if text.has_probe() {
                list_of(&push["diagnostics"]).iter().any(|item| text.is_named_in(&item["message"]))
            } else {
                push["version"] == version
            };
            if is_for_text {
                return Some(push);
            }
        }
    }

    /// Asks OmniSharp, which answers from a cache, until its answer holds the probe of `text`.
    async fn poll_codecheck(&self, document: &Document, text: &ProbedText) -> Result<Report, ServerError> {
        if document.is_generated() {
            return Ok(Report::Unchecked(WhyUnchecked::Generated));
        }

        let method = "o#/codecheck";
        let file = document.path.under(self.launch.root());
        let mut delay = FIRST_POLL_DELAY;
        for _ in 0..MAX_POLLS {
            let answer = self.request(method, json!({ "FileName": file })).await?;
            let items = list_in(answer, "/QuickFixes", method)?;

            // The probe causes both an error and a `#warning`. Only the error shows that the text has been compiled. In
            // a file outside every project only the warning comes, and OmniSharp's project for stray files is named in
            // it.
            let of_probe: Vec<&Value> = items.iter().filter(|item| text.is_named_in(&item["Text"])).collect();
            if of_probe.iter().any(|item| item["Projects"][0] == "MiscellaneousFiles.csproj") {
                return Ok(Report::Unchecked(WhyUnchecked::InNoProject));
            }
            if of_probe.iter().any(|item| item["Id"] != WARNING_DIRECTIVE) {
                return Ok(Report::Checked(items.iter().map(dialect::omnisharp_diagnostic).collect()));
            }

            sleep(delay).await;
            delay *= 2;
        }
        Ok(Report::Unchecked(WhyUnchecked::NotAnalysed))
    }
}

/// Whether a source generator may act on `document`. A generator is set off by an attribute, and can add only to what
/// is partial.
fn may_feed_generator(document: &Document) -> bool {
    let outline = &document.outline;
    for (id, symbol) in outline.symbols.iter().enumerate() {
        let is_in_partial = outline.parent(id).is_some_and(|parent| outline.symbols[parent].is_partial);
        if !symbol.attributes.is_empty() && (symbol.is_partial || is_in_partial) {
            return true;
        }
    }
    false
}

/// Whether an analyzer's `diagnostic` would fail a build. The editor's own rules, whose codes begin with `IDE`, are not
/// part of a build unless the project asks for that.
fn fails_build(diagnostic: &Value) -> bool {
    let is_editor_rule = diagnostic["code"].as_str().is_some_and(|code| code.starts_with("IDE"));
    diagnostic["severity"] == Severity::Error.number() && !is_editor_rule
}

/// Takes the list at `pointer` out of `answer`. A missing list is an error, since it must not pass for "no errors".
fn list_in(mut answer: Value, pointer: &str, method: &str) -> Result<Vec<Value>, ServerError> {
    match answer.pointer_mut(pointer).map(Value::take) {
        Some(Value::Array(items)) => Ok(items),
        _ => Err(ServerError::malformed(method, "it holds no list of diagnostics")),
    }
}
