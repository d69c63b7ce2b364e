//! To bind a name is to find the declarations that it means at one place. This module asks a server to do that,
//! and keeps its answers until a file changes. It also reads the bindings that are stored.

mod definition;
mod kept;
mod requests;
mod stored;

pub use definition::{Binding, Definition, external_path};
pub(crate) use definition::{DefinitionReader, offset_of};
pub(crate) use kept::bind_kept;
pub use requests::{Bindings, bind, bind_in};
pub use stored::binding_of;
pub(crate) use stored::{bind_stored, definition_of};
