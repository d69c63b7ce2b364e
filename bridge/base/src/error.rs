use std::fmt;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure as an agent reads it: a code, what is wrong, and what to do next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Code {
    InvalidArgument,
    NotFound,
    Ambiguous,
    OutsideProject,
    Conflict,
    Refused,
    Loading,
    Timeout,
    Unavailable,
    TooLarge,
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

/// The one of `known` that `typed` is most likely a slip for.
pub fn likely_meant<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let scored = known.into_iter().map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name));
    scored.filter(|(score, _)| *score > 0.85).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

/// ` Did you mean X?`, or nothing.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    likely_meant(typed, known).map(|name| format!(" Did you mean {name}?")).unwrap_or_default()
}

pub fn invalid_regex(parameter: &str, error: &impl std::fmt::Display) -> Error {
    let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
    let advice = match cause.contains("not supported") {
        true => "Match the surrounding text too, in groups",
        false => "Put a backslash before characters that are meant literally",
    };
    Code::InvalidArgument.error(format!("{parameter} is not a valid regular expression: {cause}. {advice}"))
}
