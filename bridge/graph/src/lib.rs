//! One graph of what may use what for each language, built from the index alone.
//!
//! The graph errs in one direction only: a name is linked to every declaration that it could mean. The compiler's
//! word can take links away, and nothing adds any. A graph never changes. After an edit, a new one is derived from
//! it, and only the files that the edit can affect are linked again.
//!
//! These words are used throughout:
//!
//! - A *node* is a declaration, or a file's code outside all declarations. Its *owner* is the type or module that it
//!   is a member of.
//! - A *mention* is a name in a node's text, such as `Add` in `cart.Add(item)`. There, `cart` is its *receiver*.
//! - A *use* leads from a node, the *user*, to all the declarations that a mention can mean, which are its *targets*.
//! - A *script* is a file whose top-level code runs when it is loaded, as in Python, JavaScript or Ruby.
//! - *Markup* is a file that can use the language's names but is not parsed as code, such as a Razor page.
//! - A *group* is the stored set of a use's targets. Uses with the same targets share one.
//! - A type's *family* is the types that one object can have together with it, which are the ancestors of its descendants.
//! - A *compilation* is the files that have the same .NET projects and the same Cargo package.
//! - A language has *strict lookup* if its scopes are modelled closely enough to rule a target out by its visibility or by
//!   the number of arguments. Only C# has.
//!
//! The modules, each of which uses only those above it:
//!
//! | Module | Job |
//! |---|---|
//! | `ids`, `rows`, `sets` | The numbers of nodes, flat tables, and sets of nodes that share their large parts |
//! | `languages`, `cargo` | Which graph holds a file, and which Cargo packages depend on which |
//! | `facts` | What one file declares and mentions, whatever the other files hold |
//! | `model` | The [`Graph`]: its nodes, its links and its hierarchy of types |
//! | [`implicit`], [`test_cases`] | What runs although no code names it, and which declarations are tests |
//! | `build` | Makes a graph from the facts of all files, or from an earlier graph |
//! | `store`, `overlay` | The graphs of the files on disk, and of another state such as a commit |
//! | `meant`, `proved`, [`confirm`] | Which of a use's targets the compiler has meant, by the stored bindings or a server |
//! | `likelihood`, [`neighbours`], [`usage`] | The users of a declaration, and how sure each one is |
//! | [`reach`] | The tests that can run a declaration |

mod build;
mod cargo;
pub mod confirm;
mod facts;
mod ids;
pub mod implicit;
mod languages;
mod likelihood;
mod meant;
mod model;
pub mod neighbours;
mod overlay;
mod proved;
pub mod reach;
mod rows;
mod sets;
mod store;
mod test_bodies;
pub mod test_cases;
mod test_patterns;
#[cfg(test)]
mod tests;
pub mod usage;

pub use facts::{FileFacts, Mention, MentionKind, NodeFacts, NodeLayout};
pub use ids::NodeId;
pub use languages::{graph_language, graph_languages};
pub use model::{File, Graph, Links, TypeRelation, Use, UseKind};
pub use overlay::{Graphs, Overlay};
pub use sets::{PartId, SetId};
pub use store::{all_graphs, graph, locate, locate_line};
