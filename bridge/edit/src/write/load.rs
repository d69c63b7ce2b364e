//! This module finds a kept change for `apply_change`, and makes sure that the files on disk still allow it.

use std::path::Path;

use symbridge_base::error::{Code, Result};
use symbridge_workspace::Workspace;

use super::{journal, recovery};
use crate::change::{Change, Direction, DiskState};
use crate::history::History;

const LISTED_CHANGES: usize = 5;

/// Returns the kept change `id`, or the newest one, and the direction in which to write it. Blocks.
///
/// The direction is the given one, with one exception. For a change that a crash has left half written, the result is a
/// new change that does the rest of the work, and that is applied even if the work is an undo.
pub fn load_change(workspace: &Workspace, id: Option<String>, direction: Direction) -> Result<(Change, Direction)> {
    let history = History::of(workspace);
    let root = workspace.root();
    let Some(id) = id.or_else(|| history.recent().into_iter().next()) else {
        return Err(Code::NotFound.error("this project has no kept change. Make an edit first"));
    };
    let change = history.load(&id)?;

    let directed = change.directed(direction);
    let problem = match directed.disk_state(root) {
        DiskState::Before => return Ok((change, direction)),
        DiskState::After if direction == Direction::Apply => "is written already".into(),
        DiskState::After => "is not written, so there is nothing to undo".into(),
        DiskState::Neither if history.is_set_aside(&change.id) => {
            return Ok((recovery::rest_of(root, &change, direction)?, Direction::Apply));
        }
        DiskState::Neither => {
            let files = journal::name_changed_files(root, &directed).unwrap_or_default();
            format!("would overwrite later work in {files}, so nothing was written")
        }
    };
    let latest = list_latest(&history, root);
    let next = "Undo later changes first, give another id, or make the edit anew";
    Err(Code::Conflict.error(format!("change {} {problem}. The latest changes:{latest}\n{next}", change.id)))
}

/// Returns a line for each of the latest changes, each after a line end.
fn list_latest(history: &History, root: &Path) -> String {
    let mut lines = String::new();
    for id in history.recent().iter().take(LISTED_CHANGES) {
        let Ok(change) = history.load(id) else { continue };
        let state = match change.disk_state(root) {
            DiskState::Before => "not written",
            DiskState::After => "written",
            DiskState::Neither => "its files have changed since",
        };
        lines += &format!("\n  {} {} ({state})", change.id, change.title);
    }
    lines
}
