//! Workarounds for valid code that a grammar misreads.
//!
//! A mask is a copy of the text in which such code is overwritten with something that the grammar
//! accepts. No byte moves, so the tree that is parsed from the mask fits the real text.

pub(super) mod cpp;
pub(super) mod csharp;
pub(super) mod kotlin;
