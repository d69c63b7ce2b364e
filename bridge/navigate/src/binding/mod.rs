//! To bind a name is to find the declarations that it means at one place. This module asks a server to do that.
//!
//! The answers are kept until a file changes.

mod definition;
mod requests;

pub use definition::{Binding, Definition, external_path};
pub(crate) use definition::{DefinitionReader, offset_of};
pub use requests::{Bindings, bind, bind_in};
