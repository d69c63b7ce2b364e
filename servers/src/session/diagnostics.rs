//! Represents a server's errors and warnings for one text, and reads them from the protocol's form.

use lsp_types::Range;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use symbridge_cache::text::Span;

use crate::error::ServerError;
use crate::location::Positions;

/// The diagnostics of one file, or the reason why the server does not check it.
pub type Findings = Result<Vec<Diagnostic>, WhyUnchecked>;

/// Why a server does not check a file. Answers list the reasons in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WhyUnchecked {
    /// The file is generated, and OmniSharp skips such files.
    Generated,
    /// No loaded project compiles the file. This is the one reason that holds for a build too.
    InNoProject,
    /// OmniSharp did not get to the file, however often it was asked.
    NotAnalysed,
    /// Other calls kept closing the file to make room for theirs.
    ServerBusy,
    /// The file is not in exactly one project and target framework, which csharp-ls needs.
    NotInOneProject,
    /// A source generator may read the file, and the server drops the errors of generators.
    MayFeedGenerator,
    /// The file cannot be read, so the server was not asked.
    Unreadable,
}

/// An error, warning or hint in one text.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub span: Span,
    pub severity: Severity,
    /// The rule's code, such as `CS0103`. It is empty if the server gives none.
    pub code: String,
    /// The message, on one line.
    pub message: String,
    /// The diagnostic as the protocol has it, to be sent back in a request for its fixes.
    pub(super) wire: Value,
}

/// How grave a diagnostic is. The gravest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    Info,
    Hint,
}

/// Whose diagnostics are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    Compiler,
    /// Those of the project's analyzers or linters, as well as the compiler's.
    WithAnalyzers,
}

impl Diagnostic {
    /// The page about its rule, if the server names one.
    pub fn help_link(&self) -> Option<&str> {
        self.wire["codeDescription"]["href"].as_str()
    }

    /// What diagnostics are sorted by. Two with the same key count as one.
    fn key(&self) -> impl Ord {
        (self.span, &self.code, &self.message)
    }
}

impl Severity {
    /// Reads the protocol's number. Zero stands for a diagnostic that has none, which counts as an error.
    pub(super) fn from_number(number: u64) -> Self {
        match number {
            0 | 1 => Self::Error,
            2 => Self::Warning,
            3 => Self::Info,
            _ => Self::Hint,
        }
    }

    /// The protocol's number.
    pub(super) fn number(self) -> u64 {
        self as u64 + 1
    }
}

/// Reads the protocol's diagnostics for the text of `positions`, in the order of the text and without duplicates.
pub(super) fn read_all(items: Vec<Value>, positions: &Positions<'_>) -> Result<Vec<Diagnostic>, ServerError> {
    let mut diagnostics = Vec::new();
    for item in items {
        diagnostics.push(read(item, positions)?);
    }
    diagnostics.sort_by(|left, right| left.key().cmp(&right.key()));
    diagnostics.dedup_by(|left, right| left.key() == right.key());
    Ok(diagnostics)
}

fn read(wire: Value, positions: &Positions<'_>) -> Result<Diagnostic, ServerError> {
    let range = Range::deserialize(&wire["range"]).map_err(|error| ServerError::malformed("for diagnostics", error))?;
    let code = match wire["code"].as_i64() {
        Some(number) => number.to_string(),
        None => wire["code"].as_str().unwrap_or_default().to_owned(),
    };
    let words: Vec<&str> = wire["message"].as_str().unwrap_or_default().split_whitespace().collect();
    let message = words.join(" ");

    Ok(Diagnostic {
        // A diagnostic whose range does not fit the text must not be lost, so it is put at the end.
        span: positions.span(range).unwrap_or(positions.end()),
        severity: Severity::from_number(wire["severity"].as_u64().unwrap_or(0)),
        code,
        message,
        wire,
    })
}
