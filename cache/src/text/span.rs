//! A range of bytes in a text, and searches in sorted lists of such ranges.

use serde::{Deserialize, Serialize};

/// A half-open range of bytes in a source's decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Makes a span from byte offsets. Sources are far smaller than 4 GB, so the offsets fit.
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.end <= self.start
    }

    /// Whether the byte at `offset` is in the span.
    pub fn holds(self, offset: u32) -> bool {
        self.start <= offset && offset < self.end
    }

    /// Whether all of `other` is in the span.
    pub fn covers(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// The spanned text. It is empty if the span does not fit, since spans can come from a store.
    pub fn of(self, text: &str) -> &str {
        text.get(self.range()).unwrap_or_default()
    }

    /// The span without what lies beyond the end of `text`.
    pub(crate) fn clamped_to(self, text: &str) -> Self {
        let length = text.len() as u32;
        Self { start: self.start.min(length), end: self.end.min(length) }
    }

    /// The span moved `distance` bytes towards the end, as from a fragment to the text around it.
    pub(crate) fn shifted(self, distance: u32) -> Self {
        Self { start: self.start + distance, end: self.end + distance }
    }
}

impl AsRef<Span> for Span {
    fn as_ref(&self) -> &Span {
        self
    }
}

/// Whether one of `spans`, which are sorted and disjoint, holds `offset`.
pub fn any_holds<T: AsRef<Span>>(spans: &[T], offset: u32) -> bool {
    find_holding(spans, offset).is_some()
}

/// The one of `spans`, which are sorted and disjoint, that holds `offset`.
pub fn find_holding<T: AsRef<Span>>(spans: &[T], offset: u32) -> Option<&T> {
    let next = spans.partition_point(|span| span.as_ref().end <= offset);
    spans.get(next).filter(|span| span.as_ref().holds(offset))
}

/// Makes `spans` sorted and disjoint. Of two that overlap, the earlier one stays.
pub(crate) fn sort_and_drop_overlaps<T: AsRef<Span>>(spans: &mut Vec<T>) {
    spans.sort_unstable_by_key(|span| *span.as_ref());
    spans.dedup_by(|later, earlier| later.as_ref().start < earlier.as_ref().end);
}
