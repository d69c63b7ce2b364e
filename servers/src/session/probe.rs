//! Adds an error to the end of a text, to tell which of a server's results are for that text.
//!
//! The added code is the *probe*, such as `class ProbeSymbridge7Mark extends Symbridge7Mark {}`. Its error names the
//! *mark*, here `Symbridge7Mark`, which has never been used before. So only a result for that very text can hold it. It
//! has to be an error of meaning, since a syntax error would keep a compiler from reporting others.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::Value;
use symbridge_cache::index::Document;
use symbridge_cache::text::Source;

use super::diagnostics::{Diagnostic, Extent, Severity};
use crate::catalog::Diagnostics;

/// The text to give a server in order to get a document's diagnostics.
pub(super) struct ProbedText {
    /// The document's text, followed by the probe if there is one.
    pub(super) source: Arc<Source>,
    /// The name that the probe's error holds. It is absent for a server that needs no probe.
    mark: Option<String>,
    /// The length of the document's own text.
    own_length: u32,
}

impl ProbedText {
    pub(super) fn new(spec: &Diagnostics, document: &Document) -> Self {
        static MARKS_USED: AtomicU64 = AtomicU64::new(0);

        let text = document.source.text();
        let own_length = text.len() as u32;
        let Some(probe_with_placeholder) = &spec.probe else {
            return Self { source: document.source.clone(), mark: None, own_length };
        };

        let mark = format!("Symbridge{}Mark", MARKS_USED.fetch_add(1, Ordering::Relaxed));
        let probe = probe_with_placeholder.replace("{mark}", &mark);
        Self { source: Arc::new(Source::new(format!("{text}\n{probe}\n"))), mark: Some(mark), own_length }
    }

    pub(super) fn has_probe(&self) -> bool {
        self.mark.is_some()
    }

    /// Whether a diagnostic with this `message` is about the probe.
    pub(super) fn is_named_in(&self, message: &Value) -> bool {
        let Some(mark) = &self.mark else { return false };
        message.as_str().is_some_and(|message| message.contains(mark))
    }

    /// Leaves out the diagnostics that the probe has caused, and keeps the others within the document's own text.
    pub(super) fn without_traces(&self, mut diagnostics: Vec<Diagnostic>, extent: Extent) -> Vec<Diagnostic> {
        diagnostics.retain(|diagnostic| !self.has_caused(diagnostic, extent));
        for Diagnostic { span, .. } in &mut diagnostics {
            span.start = span.start.min(self.own_length);
            span.end = span.end.min(self.own_length);
        }
        diagnostics
    }

    /// Whether `diagnostic` is there only because of the probe.
    fn has_caused(&self, diagnostic: &Diagnostic, extent: Extent) -> bool {
        if self.is_named_in(&diagnostic.wire["message"]) {
            return true;
        }
        // A compiler error that lies in the probe but does not name the mark comes from the document's own text. A
        // missing closing brace, for one, is reported at the very end.
        let is_in_probe = diagnostic.span.start > self.own_length;
        // Once analyzers run, an error may be theirs, and be about the probe's own code.
        let is_compiler_error = diagnostic.severity == Severity::Error && extent == Extent::Compiler;
        is_in_probe && !is_compiler_error
    }
}
