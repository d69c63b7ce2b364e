//! A text with an error added at its end. The error has a new mark, so only a result for that very
//! text can hold it.
//!
//! It has to be an error of meaning. A syntax error would keep a compiler from reporting others.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::Value;
use symbridge_cache::index::Document;
use symbridge_cache::text::{Source, Span};

use super::{Diagnostic, Extent, Severity};
use crate::catalog::Diagnostics;

pub(super) struct Probe {
    pub(super) source: Arc<Source>,
    /// Absent for a server that needs no probe.
    mark: Option<String>,
    /// The length of the text itself.
    end: u32,
}

impl Probe {
    pub(super) fn new(spec: &Diagnostics, document: &Document) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let (text, mark) = (document.source.text(), format!("Symbridge{}Mark", COUNT.fetch_add(1, Ordering::Relaxed)));
        let probed = |code: &String| Source::new(format!("{text}\n{}\n", code.replace("{mark}", &mark))).into();
        let source = spec.probe.as_ref().map_or_else(|| document.source.clone(), probed);
        Self { source, mark: spec.probe.is_some().then_some(mark), end: text.len() as u32 }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.mark.is_none()
    }

    pub(super) fn is_in(&self, message: &Value) -> bool {
        message.as_str().zip(self.mark.as_deref()).is_some_and(|(message, mark)| message.contains(mark))
    }

    /// A compiler's error in the probe that does not name it is the text's own, such as a missing brace.
    pub(super) fn without_traces(&self, mut diagnostics: Vec<Diagnostic>, extent: Extent) -> Vec<Diagnostic> {
        let is_compilers = |it: &Diagnostic| it.severity == Severity::Error && extent == Extent::Compiler;
        diagnostics.retain(|it| !self.is_in(&it.wire["message"]) && (it.span.start <= self.end || is_compilers(it)));
        for Diagnostic { span, .. } in &mut diagnostics {
            *span = Span { start: span.start.min(self.end), end: span.end.min(self.end) };
        }
        diagnostics
    }
}
