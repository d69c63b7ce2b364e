//! The one write path: plan a change in a draft, verify it, journal it, and replace the files.

mod change;
pub mod declarations;
mod draft;
pub mod fixes;
mod hard_links;
mod history;
pub mod implicit;
mod journal;
mod line_ends;
mod locate;
mod lock;
pub mod operations;
mod placeholders;
mod recovery;
mod remarks;
pub mod rename;
pub mod safe_delete;
mod step;
mod text;
mod write;

pub use change::{Change, Direction, FileChange};
pub use draft::Draft;
pub use history::History;
pub use lock::WriteLock;
pub use recovery::recover;
pub use remarks::{
    AppliedFix, ImplicitUse, Note, Objection, Obstacle, ReboundCaller, SiteLine, SiteLines, WhyUsingsStay,
    WidenedMember, Wording,
};
pub use write::{WriteOutcome, WriteRequest, WriteStatus, begin_write, load_change, write_change};
