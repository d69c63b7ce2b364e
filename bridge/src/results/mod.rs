//! What the tools return, as plain data.
//!
//! `symbridge call --json` prints these values as they are, so their field names are public. `render` makes the text
//! of an answer from the same values. Lines count from 1 here, as they do in the text.

pub(crate) mod code;
pub(crate) mod consent;
pub(crate) mod internal;
pub(crate) mod page;
