//! Diagnostics that are known to be for one text.
//!
//! A pull is answered for the text sent before it, and a push may name its version. Where neither
//! holds, the text gets a [`Probe`].

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use lsp_types::Range;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Source, Span};
use tokio::sync::mpsc;

use super::probe::Probe;
use super::questions::malformed;
use super::{Target, Trial, location};
use crate::catalog::Channel;
use crate::{ServerError, dialect};

/// OmniSharp queues a changed file a moment after it has taken the change.
const FIRST_POLL_DELAY: Duration = Duration::from_millis(2);
const FIRST_RESEND_DELAY: Duration = Duration::from_secs(4);
const MAX_POLLS: u32 = 11;
/// The one reason for leaving a file unchecked that holds for its build too.
pub const IN_NO_PROJECT: &str = "in no loaded project";

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub span: Span,
    pub severity: Severity,
    /// Empty if the server gives none.
    pub code: String,
    pub message: String,
    /// As the protocol has it, to be sent back.
    pub(super) wire: Value,
}

impl Diagnostic {
    /// The page about its rule, if the server names one.
    pub fn help_link(&self) -> Option<&str> {
        self.wire["codeDescription"]["href"].as_str()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    Info,
    Hint,
}

impl Severity {
    /// By the protocol's numbers. A diagnostic that has none counts as an error.
    pub(super) fn from_number(number: u64) -> Self {
        match number {
            0 | 1 => Self::Error,
            2 => Self::Warning,
            3 => Self::Info,
            _ => Self::Hint,
        }
    }

    pub(super) fn number(self) -> u64 {
        self as u64 + 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    Compiler,
    WithAnalyzers,
}

/// The error is a phrase for a file that the server does not check, as in "2 files are ...".
pub type Findings = Result<Vec<Diagnostic>, &'static str>;

/// Hands `publishDiagnostics` to whoever waits for that file's.
#[derive(Clone, Default)]
pub(crate) struct Pushes(Arc<Mutex<HashMap<RelPath, mpsc::UnboundedSender<Value>>>>);

impl Pushes {
    pub(super) fn deliver(&self, root: &Path, params: &Value) {
        let mut waiting = self.0.lock();
        waiting.retain(|_, sender| !sender.is_closed());
        let uri = params["uri"].as_str().filter(|_| !waiting.is_empty());
        if let Some(Target::File(path)) = uri.map(|uri| location::target(uri.to_owned(), root)) {
            waiting.get(&path).map(|sender| sender.send(params.clone()));
        }
    }

    fn subscribe(&self, path: &RelPath) -> mpsc::UnboundedReceiver<Value> {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.0.lock().insert(path.clone(), sender);
        receiver
    }
}

impl Trial {
    /// How many files are best given to [`Trial::diagnose`] together.
    pub fn files_at_once(&self) -> usize {
        if self.diagnostics().by == Channel::Codecheck { 16 } else { 1 }
    }

    /// The diagnostics of each of `documents`, whose text is the disk's or has been put.
    pub async fn diagnose(&self, documents: &[Document], extent: Extent) -> Result<Vec<Findings>, ServerError> {
        let probes: Vec<Probe> = documents.iter().map(|document| Probe::new(self.diagnostics(), document)).collect();
        // Each change makes OmniSharp compile anew, so all come before the first question.
        if self.diagnostics().by == Channel::Codecheck {
            for (document, probe) in documents.iter().zip(&probes) {
                self.try_text(&document.path, &probe.source, extent == Extent::WithAnalyzers);
            }
        }
        let mut all = Vec::new();
        for (document, probe) in documents.iter().zip(&probes) {
            let items = match self.diagnostics().by {
                Channel::Pull => self.pull(document, extent).await?,
                Channel::Push => Ok(self.await_push(&document.path, probe).await?),
                Channel::Tsserver => Ok(self.ask_tsserver(document, extent).await?),
                Channel::Codecheck => self.codecheck(document, probe).await?,
                Channel::None => return Err(ServerError::Unsupported("diagnostics for unsaved text".into())),
            };
            let mut findings = match items {
                Ok(items) => Ok(probe.without_traces(self.read_diagnostics(items, &probe.source)?, extent)),
                Err(why) => Err(why),
            };
            let seems_clean = findings.as_ref().is_ok_and(|all| all.iter().all(|it| it.severity != Severity::Error));
            let may_miss_errors = self.diagnostics().drops_generator_errors && may_feed_generator(document);
            if extent == Extent::Compiler && seems_clean && may_miss_errors {
                findings = Err("possible input to a source generator, whose errors this server does not report");
            }
            all.push(findings);
        }
        Ok(all)
    }

    async fn pull(&self, document: &Document, extent: Extent) -> Result<Result<Vec<Value>, &'static str>, ServerError> {
        let _opened = self.open_briefly(document);
        if self.compiles_alone(&document.path).await? {
            return Ok(Err(IN_NO_PROJECT));
        }
        if self.is_unknown_to_csharp_ls(&document.path).await? {
            return Ok(Err("not in exactly one project and target framework, as csharp-ls needs"));
        }
        let spec = self.diagnostics();
        let mut sources = vec![None];
        if extent == Extent::Compiler && !spec.compiler_sources.is_empty() {
            sources = spec.compiler_sources.iter().chain(&spec.build_errors_source).map(Some).collect();
        }
        let method = "textDocument/diagnostic";
        let is_stray = |message: &str| spec.stray_error.as_ref().is_some_and(|it| message.contains(it));
        let mut items = Vec::new();
        for source in sources {
            let mut params = json!({ "textDocument": { "uri": self.uri(&document.path) } });
            if let Some(source) = source {
                params["identifier"] = source.as_str().into();
            }
            let mut found = match self.request(method, params).await {
                Err(ServerError::Rejected { message, .. }) if is_stray(&message) => return Ok(Err(IN_NO_PROJECT)),
                answer => list_in(answer?, "/items", method)?,
            };
            if source.is_some() && source == spec.build_errors_source.as_ref() {
                found.retain(fails_build);
            }
            items.append(&mut found);
        }
        Ok(Ok(items))
    }

    async fn await_push(&self, path: &RelPath, probe: &Probe) -> Result<Vec<Value>, ServerError> {
        let (was_put, mut pushes) = (self.is_on_trial(path), self.pushes.subscribe(path));
        let version = self.try_text(path, &probe.source, true);
        let mut patience = FIRST_RESEND_DELAY;
        let current = async {
            loop {
                let Ok(push) = tokio::time::timeout(patience, pushes.recv()).await else {
                    // kotlin-language-server can lose a file that is opened while it checks another version.
                    if !probe.is_empty() {
                        self.try_text(path, &probe.source, true);
                    }
                    patience *= 2;
                    continue;
                };
                let push = push?;
                let has_mark =
                    push["diagnostics"].as_array().into_iter().flatten().any(|it| probe.is_in(&it["message"]));
                if has_mark || probe.is_empty() && push["version"] == version {
                    return Some(push);
                }
            }
        };
        let (method, limit) = ("textDocument/publishDiagnostics", self.launch.limits.request);
        let timed_out = |_| ServerError::TimedOut { method: "with diagnostics".into(), after: limit };
        let push = tokio::select! {
            push = tokio::time::timeout(limit, current) => push.map_err(timed_out)?,
            _ = self.connection.closed() => None,
        };
        self.note_answer();
        if !was_put {
            self.end_trial(Some(path));
        }
        list_in(push.ok_or(ServerError::Stopped)?, "/diagnostics", method)
    }

    async fn ask_tsserver(&self, document: &Document, extent: Extent) -> Result<Vec<Value>, ServerError> {
        let _opened = self.open_briefly(document);
        let commands = ["syntacticDiagnosticsSync", "semanticDiagnosticsSync", "suggestionDiagnosticsSync"];
        let (method, mut items) = ("workspace/executeCommand", Vec::new());
        for command in commands.iter().take(if extent == Extent::Compiler { 2 } else { 3 }) {
            let arguments = json!([command, { "file": self.uri(&document.path) }]);
            let answer =
                self.request(method, json!({ "command": "typescript.tsserverRequest", "arguments": arguments }));
            items.extend(list_in(answer.await?, "/body", method)?.iter().map(dialect::tsserver_diagnostic));
        }
        Ok(items)
    }

    async fn codecheck(
        &self,
        document: &Document,
        probe: &Probe,
    ) -> Result<Result<Vec<Value>, &'static str>, ServerError> {
        if document.is_generated() {
            return Ok(Err("generated, which OmniSharp does not check"));
        }
        let (method, file) = ("o#/codecheck", document.path.under(self.launch.index.root()));
        for poll in 0..MAX_POLLS {
            let items = list_in(self.request(method, json!({ "FileName": file })).await?, "/QuickFixes", method)?;
            if items.iter().any(|it| probe.is_in(&it["Text"]) && it["Projects"][0] == "MiscellaneousFiles.csproj") {
                return Ok(Err(IN_NO_PROJECT));
            } else if items.iter().any(|it| probe.is_in(&it["Text"]) && it["Id"] != "CS1030") {
                return Ok(Ok(items.iter().map(dialect::omnisharp_diagnostic).collect()));
            }
            tokio::time::sleep(FIRST_POLL_DELAY * (1 << poll)).await;
        }
        Ok(Err("not analysed by OmniSharp"))
    }

    fn read_diagnostics(&self, items: Vec<Value>, source: &Source) -> Result<Vec<Diagnostic>, ServerError> {
        let (positions, end) = (self.positions(source), source.text().len());
        let read = |wire: Value| {
            let range = Range::deserialize(&wire["range"]).map_err(|error| malformed("for diagnostics", &error))?;
            Ok(Diagnostic {
                span: positions.span(range).unwrap_or(Span::new(end, end)),
                severity: Severity::from_number(wire["severity"].as_u64().unwrap_or(0)),
                code: wire["code"]
                    .as_i64()
                    .map_or(wire["code"].as_str().unwrap_or_default().into(), |it| it.to_string()),
                message: wire["message"].as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" "),
                wire,
            })
        };
        let mut all: Vec<Diagnostic> = items.into_iter().map(read).collect::<Result<_, ServerError>>()?;
        all.sort_by(|a, b| (a.span, &a.code, &a.message).cmp(&(b.span, &b.code, &b.message)));
        all.dedup_by(|a, b| (a.span, &a.code, &a.message) == (b.span, &b.code, &b.message));
        Ok(all)
    }
}

/// A generator is set off by an attribute, and can add only to what is partial.
fn may_feed_generator(document: &Document) -> bool {
    let outline = &document.outline;
    outline.symbols.iter().enumerate().any(|(id, symbol)| {
        let is_in_partial = outline.parent(id).is_some_and(|parent| outline.symbols[parent].is_partial);
        !symbol.attributes.is_empty() && (symbol.is_partial || is_in_partial)
    })
}

/// The editor's own rules, whose codes begin with `IDE`, are not part of a build unless the project asks for that.
fn fails_build(diagnostic: &Value) -> bool {
    diagnostic["severity"] == 1 && !diagnostic["code"].as_str().is_some_and(|code| code.starts_with("IDE"))
}

/// No list is no answer, and must not pass for "no errors".
fn list_in(mut answer: Value, pointer: &str, method: &str) -> Result<Vec<Value>, ServerError> {
    match answer.pointer_mut(pointer).map(Value::take) {
        Some(Value::Array(items)) => Ok(items),
        _ => Err(malformed(method, &"it holds no list of diagnostics")),
    }
}
