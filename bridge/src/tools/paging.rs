//! The arguments that choose a page of an answer and limit its size.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::render::listing::PageRequest;
use crate::render::tokens::tokens;

/// How many characters a list may have unless the caller says otherwise.
pub(crate) const LIST_BUDGET: usize = 8_000;

/// How many characters an answer with source code may have unless the caller says otherwise.
pub(crate) const SOURCE_BUDGET: usize = 30_000;

/// The paging arguments of a list whose size is measured in characters.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub(crate) struct Paging {
    /// Most rows.
    #[schemars(range(min = 1))]
    pub(crate) limit: Option<usize>,
    /// From a cut answer.
    pub(crate) cursor: Option<String>,
    /// Default 8000; 30000 with source.
    #[schemars(range(min = -1))]
    pub(crate) max_answer_chars: Option<i64>,
}

impl Paging {
    /// The page that these arguments ask for. It has at most `default_budget` characters unless they give a size.
    pub(crate) fn request(&self, default_budget: usize) -> PageRequest<'_> {
        PageRequest {
            cursor: self.cursor.as_deref(),
            max_rows: self.limit,
            budget: char_budget(self.max_answer_chars, default_budget),
            measure: |text| text.chars().count(),
        }
    }
}

/// The size that a `max_answer_chars` argument asks for. Both 0 and -1 stand for the default.
pub(crate) fn char_budget(max_answer_chars: Option<i64>, default: usize) -> usize {
    match max_answer_chars.map(usize::try_from) {
        Some(Ok(chars)) if chars > 0 => chars,
        _ => default,
    }
}

/// The paging arguments of an answer that is meant to be read whole, whose size is measured in tokens.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Tokens {
    /// Answer size.
    #[serde(default = "default_max_tokens")]
    #[schemars(range(min = 200))]
    pub(crate) max_tokens: usize,
    /// From a cut answer.
    pub(crate) cursor: Option<String>,
}

fn default_max_tokens() -> usize {
    6000
}

impl Tokens {
    /// The page that these arguments ask for.
    pub(crate) fn request(&self) -> PageRequest<'_> {
        PageRequest { cursor: self.cursor.as_deref(), max_rows: None, budget: self.max_tokens, measure: tokens }
    }
}
