//! Paths, decoded text and positions in it.

mod encoding;
mod lines;
mod path;
mod saved;
mod source;
pub mod words;

pub use encoding::Encoding;
pub use lines::LineIndex;
pub use path::RelPath;
pub use saved::{EditError, Replacement, Saved};
pub use source::{ContentHash, MAX_SOURCE_BYTES, ReadError, Source, UNKNOWN_ENCODING, without_zeros};

use serde::{Deserialize, Serialize};

/// A half-open range of bytes in a [`Source`]'s decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Sources are far smaller than 4 GB, so offsets fit.
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.end <= self.start
    }

    pub fn holds(self, offset: u32) -> bool {
        self.start <= offset && offset < self.end
    }

    pub fn covers(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// The spanned text; empty if the span does not fit, since spans can come from a store.
    pub fn of(self, text: &str) -> &str {
        text.get(self.range()).unwrap_or_default()
    }
}

/// Whether one of `spans`, which are sorted and disjoint, holds `offset`.
pub fn any_holds(spans: &[Span], offset: u32) -> bool {
    let next = spans.partition_point(|span| span.end <= offset);
    spans.get(next).is_some_and(|span| span.holds(offset))
}
