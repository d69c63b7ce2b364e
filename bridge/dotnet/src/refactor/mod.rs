//! Plans C# refactorings as drafts. The server says what each name means, and the syntax tree gives the edits.
//!
//! A place that cannot be rewritten with certainty becomes an objection, so the change is refused.
//!
//! The refactorings are `signature`, `extract_interface`, `move_type`, `move_symbol`, `move_member` and
//! `organize_usings`. The other modules are what they share.
//!
//! To "prune" is to take out the `using` directives that the compiler calls needless. A refactoring adds all that its
//! code might need, and returns them as `Prunable`.

mod extract_interface;
#[cfg(test)]
mod fixtures;
mod move_member;
mod move_symbol;
mod move_type;
mod names;
mod namespaces;
mod new_file;
mod organize_usings;
mod planning;
mod signature;
mod usings;

pub use extract_interface::plan as extract_interface;
pub use move_member::plan as move_member;
pub use move_symbol::plan as move_symbol;
pub use move_type::plan as move_type;
pub use organize_usings::plan as organize_usings;
pub use planning::expect_compiled;
pub use signature::plan as change_signature;
