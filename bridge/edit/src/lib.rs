//! This crate is the one way in which a user's files are written: plan a change in a draft, check it, keep it in the
//! history, and replace the files under a journal.
//!
//! Only `write::step` touches a source file. The write lock is held from before planning until after the write, and
//! recovery from a crash never undoes later work.
//!
//! | Module | Job |
//! |---|---|
//! | `operations` | Plans the edits that need no server: by name path, by text and by line |
//! | `rename`, `safe_delete`, `fixes` | Plan the edits that need one |
//! | `declarations` | Turns an edit to one declaration into replacements in its file's text |
//! | `imports` | Reads, adds and removes the imports of a file |
//! | `parsed`, `lists`, `splices` | Hold a syntax tree, edit its lists, and collect the edits to one text |
//! | `implicit` | Says why a symbol may matter although no code names it |
//! | `draft`, `line_ends` | Hold the files as a planned change would leave them |
//! | `change`, `remarks` | Define a finished plan, with its notes and objections |
//! | `history` | Keeps changes, so that they can be written later or undone |
//! | `write` | Locks, checks, writes and recovers |

mod change;
pub mod declarations;
mod draft;
pub mod fixes;
mod history;
pub mod implicit;
pub mod imports;
mod line_ends;
pub mod lists;
pub mod operations;
mod parsed;
mod remarks;
pub mod rename;
pub mod safe_delete;
mod splices;
mod write;

pub use change::{Change, Direction, FileChange};
pub use draft::Draft;
pub use history::History;
pub use parsed::{Parsed, leads_to_member};
pub use remarks::{
    AppliedFix, ImplicitUse, Note, Objection, Obstacle, Obstacles, ReboundCaller, SiteLine, SiteLines, WhyUsingsStay,
    WidenedMember, Wording,
};
pub use splices::Splices;
pub use write::load::load_change;
pub use write::lock::WriteLock;
pub use write::recovery::recover;
pub use write::{WriteOutcome, WriteRequest, WriteStatus, begin_write, write_change};
