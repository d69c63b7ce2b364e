//! The compiler's verdict: on a change before it is written, and on the files as they are.

pub mod baseline;
mod build;
pub mod build_log;
mod dependents;
mod findings;
mod gate;
mod hints;
mod matching;
mod solution_check;
pub mod solution_survey;
mod surface;
pub mod survey;
pub mod sweep;
mod syntax;

pub use gate::{verify, verify_saved, verify_written};

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::gap::{Gap, TimeLimit};
use symbridge_base::rows::excerpt;
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Span};
use symbridge_servers::{Diagnostic, Severity};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    #[default]
    Auto,
    Compile,
    None,
}

impl Level {
    /// Returns the time limit that a check at this level has.
    fn time_limit(self) -> TimeLimit {
        if self == Self::Auto { TimeLimit::Brief } else { TimeLimit::Call }
    }
}

/// One file of a change; `None` where there is no file.
#[derive(Clone)]
pub struct Edited {
    pub path: RelPath,
    pub before: Option<Document>,
    pub after: Option<Document>,
    /// What would be written.
    pub bytes: Option<Arc<[u8]>>,
}

/// Broken if anything is introduced; else unknown if there is any gap; else clean.
#[derive(Default)]
pub struct Verdict {
    pub introduced: Vec<Problem>,
    /// The errors in the checked files that were there before.
    pub earlier: Vec<Problem>,
    /// New errors that may only be for what a project lacks on this machine. A gap says so.
    pub doubted: Vec<Problem>,
    /// New ones, which block nothing.
    pub warnings: Vec<Problem>,
    pub gaps: Vec<Gap>,
    /// What did the checking, and of how much.
    pub checks: Vec<String>,
    pub was_compiled: bool,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub path: RelPath,
    pub span: Span,
    /// Both counted from 0, the column in characters.
    pub line: u32,
    pub column: usize,
    pub severity: Severity,
    pub code: String,
    pub message: String,
    /// Its line of code, trimmed.
    pub text: String,
    pub hint: Option<String>,
}

impl Problem {
    fn error(document: &Document, span: Span, code: &str, message: &str) -> Self {
        let source = &document.source;
        let line = source.lines().line_of(span.start);
        let before = Span { start: source.lines().start_of(line).unwrap_or_default(), end: span.start };
        Self {
            path: document.path.clone(),
            span,
            line,
            column: before.of(source.text()).chars().count(),
            severity: Severity::Error,
            code: code.to_owned(),
            message: message.to_owned(),
            text: excerpt(source, line, span.start),
            hint: None,
        }
    }

    pub fn of(document: &Document, diagnostic: &Diagnostic) -> Self {
        Self {
            severity: diagnostic.severity,
            ..Self::error(document, diagnostic.span, &diagnostic.code, &diagnostic.message)
        }
    }
}

impl Verdict {
    fn extend(&mut self, other: Verdict) {
        self.introduced.extend(other.introduced);
        self.earlier.extend(other.earlier);
        self.doubted.extend(other.doubted);
        self.warnings.extend(other.warnings);
        self.gaps.extend(other.gaps);
        self.checks.extend(other.checks);
        self.was_compiled |= other.was_compiled;
    }

    fn unknown(gap: Gap) -> Self {
        Self { gaps: vec![gap], ..Self::default() }
    }
}
