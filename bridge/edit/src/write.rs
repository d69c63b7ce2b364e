//! From a planned change to its fate. Every tool that writes ends here.

use symbridge_base::error::{Code, Result};
use symbridge_base::gap::Gap;
use symbridge_cache::text::RelPath;
use symbridge_verify as verify;
use symbridge_verify::{Level, Verdict};
use symbridge_workspace::{Query, Workspace};

use crate::change::{Change, Direction, DiskState};
use crate::lock::WriteLock;
use crate::placeholders::{check_no_marker_added, check_no_undecoded_text_copied};
use crate::{History, hard_links, journal, recovery};

#[derive(Clone, Copy, Debug)]
pub struct WriteRequest {
    pub direction: Direction,
    pub is_preview: bool,
    pub allows_errors: bool,
}

pub struct WriteOutcome {
    /// Going in the intent's direction.
    pub change: Change,
    pub verdict: Verdict,
    pub status: WriteStatus,
    /// Whether it would be refused without `allow_errors`.
    pub needs_allow_errors: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WriteStatus {
    Written,
    Previewed,
    Refused,
}

/// Takes the lock, and then a view of the files, which no other write can outdate.
pub async fn begin_write(query: Query) -> Result<(WriteLock, Query)> {
    let waiting = WriteLock::acquire(&query.workspace, query.share_of_time(0.5));
    let lock = query.reporting(waiting, || "waiting for another write".into()).await?;
    let catch_up = move |query: &Query| {
        recovery::recover_locked(&query.workspace, &lock)?;
        query.workspace.refresh();
        Ok(lock)
    };
    Ok((query.blocking(catch_up).await?, query))
}

/// The kept change `id`, or the newest, if its files allow it to go in `direction`. For one that a crash has left
/// half written, it is a new change, which goes forward. Blocks.
pub fn load_change(workspace: &Workspace, id: Option<String>, direction: Direction) -> Result<(Change, Direction)> {
    const LISTED: usize = 5;
    let (history, root) = (History::of(workspace), workspace.root());
    let none = || Code::NotFound.error("this project has no kept change. Make an edit first");
    let change = history.load(&id.or_else(|| history.recent().into_iter().next()).ok_or_else(none)?)?;
    let problem = match (change.directed(direction).disk_state(root), direction) {
        (DiskState::Before, _) => return Ok((change, direction)),
        (DiskState::After, Direction::Apply) => "is written already".into(),
        (DiskState::After, Direction::Undo) => "is not written, so there is nothing to undo".into(),
        (DiskState::Neither, _) if history.is_set_aside(&change.id) => {
            return Ok((recovery::rest_of(root, &change, direction)?, Direction::Apply));
        }
        (DiskState::Neither, _) => {
            let files = journal::moved_on(root, &change.directed(direction)).unwrap_or_default();
            format!("would overwrite later work in {files}, so nothing was written")
        }
    };
    let describe = |it: Change| {
        let state = match it.disk_state(root) {
            DiskState::Before => "not written",
            DiskState::After => "written",
            DiskState::Neither => "its files have changed since",
        };
        format!("\n  {} {} ({state})", it.id, it.title)
    };
    let recent: String =
        history.recent().iter().take(LISTED).filter_map(|id| history.load(id).ok()).map(describe).collect();
    let next = "Undo later changes first, give another id, or make the edit anew";
    Err(Code::Conflict.error(format!("change {} {problem}. The latest changes:{recent}\n{next}", change.id)))
}

/// Verifies `change`, keeps it if it is new, and writes it if that is wanted and allowed.
pub async fn write_change(
    query: &Query,
    lock: WriteLock,
    change: Change,
    intent: WriteRequest,
    wording: crate::Wording,
) -> Result<WriteOutcome> {
    let prepare = move |query: &Query| {
        let workspace = &query.workspace;
        let mut change = change.directed(intent.direction);
        if change.id.is_empty() {
            hard_links::add_other_names(workspace, &mut change)?;
        }
        journal::check_writable(workspace, &change)?;
        journal::check_unchanged(workspace.root(), &change)?;
        let edited = change.edited_files(workspace);
        if intent.direction == Direction::Apply {
            check_no_marker_added(&edited)?;
            check_no_undecoded_text_copied(&change, workspace.settings().encoding)?;
        }
        Ok((change, edited))
    };
    let (mut change, edited) = query.blocking(prepare).await?;
    // Some time is left for the write itself, so that its answer is never a timeout.
    let mut verdict =
        verify::check_edit(&query.shortened(0.9), &edited, change.check_level, change.renamed.as_ref()).await?;
    if !change.objections.is_empty() {
        verdict.gaps.push(Gap::Objections);
    }
    // What a compiler has refused must not slip through later, when no server happens to be running.
    if verdict.was_compiled && !verdict.introduced.is_empty() {
        change.check_level = Level::Compile;
    }
    // An undo brings back its own files' old errors, and should.
    let is_restored =
        |path: &RelPath| intent.direction == Direction::Undo && change.files.iter().any(|it| it.path == *path);
    let needs_allow_errors =
        !change.objections.is_empty() || verdict.introduced.iter().any(|error| !is_restored(&error.path));
    let fate = match (intent.is_preview, needs_allow_errors && !intent.allows_errors) {
        (true, _) => WriteStatus::Previewed,
        (false, true) => WriteStatus::Refused,
        (false, false) => WriteStatus::Written,
    };
    // This goes on to its end even if the call is cancelled meanwhile.
    let finish = move |query: &Query| {
        if change.id.is_empty() {
            History::of(&query.workspace).keep(&mut change, wording)?;
        }
        if fate == WriteStatus::Written {
            journal::commit(&query.workspace, &lock, &change, intent.direction)?;
        }
        Ok(WriteOutcome { change, verdict, status: fate, needs_allow_errors })
    };
    query.blocking(finish).await
}
