//! This is the error with which a call fails. Its message always says what to do next.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How alike two names must be, by Jaro-Winkler from 0 to 1, for one to be suggested for the other.
const MIN_SIMILARITY: f64 = 0.85;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure as an agent reads it: a code, what is wrong, and what to do next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
}

/// The word that an error begins with, by which an agent can tell what kind of step will help.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Code {
    /// An argument or a setting is wrong.
    InvalidArgument,
    NotFound,
    /// Several things match where one is needed.
    Ambiguous,
    /// A path leads out of the project, or out of what the user has opened.
    OutsideProject,
    /// Something has changed meanwhile, or is in the way.
    Conflict,
    /// It is not allowed, or cannot be done safely.
    Refused,
    /// A language server is not ready yet.
    Loading,
    Timeout,
    /// A program, a server or a file that the call needs cannot be used.
    Unavailable,
    TooLarge,
    /// It is a bug in symbridge.
    Internal,
}

impl Code {
    pub fn error(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into() }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InvalidArgument => "invalid_argument",
            Self::NotFound => "not_found",
            Self::Ambiguous => "ambiguous",
            Self::OutsideProject => "outside_project",
            Self::Conflict => "conflict",
            Self::Refused => "refused",
            Self::Loading => "loading",
            Self::Timeout => "timeout",
            Self::Unavailable => "unavailable",
            Self::TooLarge => "too_large",
            Self::Internal => "internal",
        })
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Code::Internal.error(format!("{error}. This is a bug in symbridge; other calls still work, so try another way"))
    }
}

/// Returns the name in `known` of which `typed` is most likely a misspelling, if any is close enough.
pub fn likely_meant<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let mut best = None;
    let mut best_score = MIN_SIMILARITY;
    for name in known {
        let score = strsim::jaro_winkler(&typed, &name.to_lowercase());
        // A name has to be above the minimum, but only level with the best so far: of equals, the last wins.
        if score > MIN_SIMILARITY && score >= best_score {
            best = Some(name);
            best_score = score;
        }
    }
    best
}

/// Returns ` Did you mean X?` to end a message with, or nothing.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    likely_meant(typed, known).map(|name| format!(" Did you mean {name}?")).unwrap_or_default()
}

/// The error for an argument that the regex crate has refused with `error`.
pub fn invalid_regex(parameter: &str, error: &impl fmt::Display) -> Error {
    // The regex crate prints the pattern with a `^` under the fault, and gives the cause on the last line.
    let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
    // It says "not supported" of look-around and back-references, which escaping would not mend.
    let advice = if cause.contains("not supported") {
        "Match the surrounding text too, in groups"
    } else {
        "Put a backslash before characters that are meant literally"
    };
    Code::InvalidArgument.error(format!("{parameter} is not a valid regular expression: {cause}. {advice}"))
}
