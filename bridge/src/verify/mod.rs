//! The compiler's verdict: on a change before it is written, and on the files as they are.

pub(crate) mod baseline;
mod build;
mod dependents;
pub(crate) mod examples;
mod findings;
mod gate;
mod hints;
mod matching;
mod solution_check;
pub(crate) mod solution_survey;
mod surface;
pub(crate) mod survey;
pub(crate) mod sweep;
mod syntax;

pub(crate) use gate::{verify, verify_saved, verify_written};

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Span};
use symbridge_servers::{Diagnostic, Severity};

use crate::gap::{Gap, TimeLimit};
use crate::render::lines::excerpt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Level {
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
pub(crate) struct Edited {
    pub(crate) path: RelPath,
    pub(crate) before: Option<Document>,
    pub(crate) after: Option<Document>,
    /// What would be written.
    pub(crate) bytes: Option<Arc<[u8]>>,
}

/// Broken if anything is introduced; else unknown if there is any gap; else clean.
#[derive(Default)]
pub(crate) struct Verdict {
    pub(crate) introduced: Vec<Problem>,
    /// The errors in the checked files that were there before.
    pub(crate) earlier: Vec<Problem>,
    /// New errors that may only be for what a project lacks on this machine. A gap says so.
    pub(crate) doubted: Vec<Problem>,
    /// New ones, which block nothing.
    pub(crate) warnings: Vec<Problem>,
    pub(crate) gaps: Vec<Gap>,
    /// What did the checking, and of how much.
    pub(crate) checks: Vec<String>,
    pub(crate) was_compiled: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub(crate) path: RelPath,
    pub(crate) span: Span,
    /// Both counted from 0, the column in characters.
    pub(crate) line: u32,
    pub(crate) column: usize,
    pub(crate) severity: Severity,
    pub(crate) code: String,
    pub(crate) message: String,
    /// Its line of code, trimmed.
    pub(crate) text: String,
    pub(crate) hint: Option<String>,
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

    fn of(document: &Document, diagnostic: &Diagnostic) -> Self {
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
