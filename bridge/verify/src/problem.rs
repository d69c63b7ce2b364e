//! This module defines a compiler's diagnostic at its place in a file, and the hints that go with one.

use serde::{Serialize, Serializer};
use symbridge_base::rows::excerpt;
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Span};
use symbridge_servers::{Diagnostic, Severity};

/// An error, a warning or a lesser diagnostic, with all that is needed to show it.
#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    pub path: RelPath,
    #[serde(skip)]
    pub span: Span,
    /// The line, counted from 0. It is serialized as answers show it, counted from 1.
    #[serde(serialize_with = "line_from_one")]
    pub line: u32,
    /// The column in characters, counted and serialized like the line.
    #[serde(serialize_with = "column_from_one")]
    pub column: usize,
    #[serde(serialize_with = "severity_by_name")]
    pub severity: Severity,
    pub code: String,
    pub message: String,
    /// The line of code that it is on, trimmed.
    pub text: String,
    pub hints: Vec<Hint>,
}

/// Something that helps to understand or to mend a problem.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Hint {
    /// The problem is in a file that a source generator made.
    InGeneratedFile { file: String },
    /// The problem arises only for some of the project's target frameworks.
    OnlyForFrameworks { frameworks: Vec<String> },
    /// The call fits none of these overloads, nor any of `more` others.
    Overloads { signatures: Vec<String>, more: usize },
    /// The unknown name is declared in this file, so perhaps only an import is missing.
    DeclaredIn { name_path: String, path: RelPath },
    /// A `using` of any of these namespaces would bring the unknown name in.
    AddUsing { namespaces: Vec<String> },
    /// These names are in scope, and are spelt most like the unknown one.
    Nearest { names: Vec<String> },
}

impl Problem {
    /// Places a server's diagnostic in the document that it is about.
    pub fn of(document: &Document, diagnostic: &Diagnostic) -> Self {
        let error = Self::error(document, diagnostic.span, &diagnostic.code, &diagnostic.message);
        Self { severity: diagnostic.severity, ..error }
    }

    /// Makes an error at `span` of `document`.
    pub(crate) fn error(document: &Document, span: Span, code: &str, message: &str) -> Self {
        let source = &document.source;
        let line = source.lines().line_of(span.start);
        let line_start = source.lines().start_of(line).unwrap_or_default();
        let text_before = Span { start: line_start, end: span.start }.of(source.text());
        Self {
            path: document.path.clone(),
            span,
            line,
            column: text_before.chars().count(),
            severity: Severity::Error,
            code: code.to_owned(),
            message: message.to_owned(),
            text: excerpt(source, line, span.start),
            hints: Vec::new(),
        }
    }
}

fn line_from_one<S: Serializer>(line: &u32, serializer: S) -> Result<S::Ok, S::Error> {
    (line + 1).serialize(serializer)
}

fn column_from_one<S: Serializer>(column: &usize, serializer: S) -> Result<S::Ok, S::Error> {
    (column + 1).serialize(serializer)
}

fn severity_by_name<S: Serializer>(severity: &Severity, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "info",
        Severity::Hint => "hint",
    })
}
