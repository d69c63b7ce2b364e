//! Keeps what the compiler has said of each name, and knows when that still holds.
//!
//! A *binding* is the declaration that a name at one place means. The built-in C# server gives all of a file's at once.
//! They are stored under the file's content and its project's *context*, which is a hash of everything else that can
//! change them: the compiler, the project files and packages, and the skeletons of all the sources that the project sees.
//! Nothing is ever marked as outdated. After a change the hashes are different, and so lead to other entries or to none.
//!
//! A *part* is one entry: the bindings of one file in one project, or what is true of a project as a whole.
//!
//! | Module | Job |
//! |---|---|
//! | `model` | The values that are stored |
//! | `compiler`, `disk`, `records` | What a project depends on besides its sources, checked without MSBuild |
//! | `snapshot` | The context of each project as the files are now, and which parts the store has for it |
//! | `texts` | Leads between places in files and the [`Place`]s that are stored |
//! | [`fill`], `background` | Ask the server for parts, and store them |
//! | `reader`, `search` | Answer one call's questions |
//! | `kept` | Keeps other languages' answers one question at a time, since their servers cannot bind whole files |

mod background;
mod compiler;
mod disk;
pub mod fill;
mod kept;
mod model;
mod reader;
mod records;
mod search;
mod snapshot;
mod texts;

pub use background::fill_in_background;
pub use kept::KeptAnswers;
pub use model::Place;
pub use reader::{Meaning, StoredBindings};
pub use search::Sought;
pub use texts::Located;
