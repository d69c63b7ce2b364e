//! Paths, decoded text and positions in it, which every other module builds on.

mod encoding;
mod lines;
mod path;
mod saved;
mod source;
mod span;
mod word_filter;
pub mod words;

pub use encoding::Encoding;
pub use lines::LineIndex;
pub use path::RelPath;
pub use saved::{EditError, Replacement, Saved};
pub use source::{ContentHash, MAX_SOURCE_BYTES, ReadError, Source, UNKNOWN_ENCODING, without_zeros};
pub(crate) use span::sort_and_drop_overlaps;
pub use span::{Span, any_holds, find_holding};
pub(crate) use word_filter::{WordFilter, WordProbe, WordSet};
