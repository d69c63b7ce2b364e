//! From a planned change to its fate. Every tool that writes ends here.

use symbridge_base::error::{Code, Result};
use symbridge_base::gap::Gap;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{RelPath, Saved, Source};
use symbridge_verify as verify;
use symbridge_verify::{Edited, Level, Verdict};
use symbridge_workspace::{Query, Workspace};

use crate::change::{Change, Content, Direction, FileChange, Standing};
use crate::lock::WriteLock;
use crate::placeholders::{check_no_marker_added, check_no_undecoded_text_copied};
use crate::{History, hard_links, journal, recovery};

#[derive(Clone, Copy, Debug)]
pub struct Intent {
    pub direction: Direction,
    pub is_preview: bool,
    pub allows_errors: bool,
}

pub struct Outcome {
    /// Going in the intent's direction.
    pub change: Change,
    pub verdict: Verdict,
    pub fate: Fate,
    /// Whether it would be refused without `allow_errors`.
    pub is_objectionable: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Written,
    Previewed,
    Refused,
}

/// Takes the lock, and then a view of the files, which no other write can outdate.
pub async fn begin(query: Query) -> Result<(WriteLock, Query)> {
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
pub fn recall(workspace: &Workspace, id: Option<String>, direction: Direction) -> Result<(Change, Direction)> {
    const LISTED: usize = 5;
    let (history, root) = (History::of(workspace), workspace.root());
    let none = || Code::NotFound.error("this project has no kept change. Make an edit first");
    let change = history.load(&id.or_else(|| history.recent().into_iter().next()).ok_or_else(none)?)?;
    let problem = match (change.going(direction).standing(root), direction) {
        (Standing::Before, _) => return Ok((change, direction)),
        (Standing::After, Direction::Apply) => "is written already".into(),
        (Standing::After, Direction::Undo) => "is not written, so there is nothing to undo".into(),
        (Standing::Neither, _) if history.is_set_aside(&change.id) => {
            return Ok((recovery::rest_of(root, &change, direction)?, Direction::Apply));
        }
        (Standing::Neither, _) => {
            let files = journal::moved_on(root, &change.going(direction)).unwrap_or_default();
            format!("would overwrite later work in {files}, so nothing was written")
        }
    };
    let describe = |it: Change| {
        let state = match it.standing(root) {
            Standing::Before => "not written",
            Standing::After => "written",
            Standing::Neither => "its files have changed since",
        };
        format!("\n  {} {} ({state})", it.id, it.about.title)
    };
    let recent: String =
        history.recent().iter().take(LISTED).filter_map(|id| history.load(id).ok()).map(describe).collect();
    let next = "Undo later changes first, give another id, or make the edit anew";
    Err(Code::Conflict.error(format!("change {} {problem}. The latest changes:{recent}\n{next}", change.id)))
}

/// Verifies `change`, keeps it if it is new, and writes it if that is wanted and allowed.
pub async fn write(query: &Query, lock: WriteLock, change: Change, intent: Intent) -> Result<Outcome> {
    let prepare = move |query: &Query| {
        let workspace = &query.workspace;
        let mut change = change.going(intent.direction);
        if change.id.is_empty() {
            hard_links::add_other_names(workspace, &mut change)?;
        }
        journal::check_writable(workspace, &change)?;
        journal::check_unchanged(workspace.root(), &change)?;
        let edited = change.edited(workspace);
        if intent.direction == Direction::Apply {
            check_no_marker_added(&edited)?;
            check_no_undecoded_text_copied(&change, workspace.settings().encoding)?;
        }
        Ok((change, edited))
    };
    let (mut change, edited) = query.blocking(prepare).await?;
    // Some time is left for the write itself, so that its answer is never a timeout.
    let mut verdict =
        verify::verify(&query.shortened(0.9), &edited, change.about.verify, change.about.renamed.as_ref()).await?;
    if !change.about.objections.is_empty() {
        verdict.gaps.push(Gap::Objections);
    }
    // What a compiler has refused must not slip through later, when no server happens to be running.
    if verdict.was_compiled && !verdict.introduced.is_empty() {
        change.about.verify = Level::Compile;
    }
    // An undo brings back its own files' old errors, and should.
    let is_restored =
        |path: &RelPath| intent.direction == Direction::Undo && change.files.iter().any(|it| it.path == *path);
    let is_objectionable =
        !change.about.objections.is_empty() || verdict.introduced.iter().any(|error| !is_restored(&error.path));
    let fate = match (intent.is_preview, is_objectionable && !intent.allows_errors) {
        (true, _) => Fate::Previewed,
        (false, true) => Fate::Refused,
        (false, false) => Fate::Written,
    };
    // This goes on to its end even if the call is cancelled meanwhile.
    let finish = move |query: &Query| {
        if change.id.is_empty() {
            History::of(&query.workspace).keep(&mut change)?;
        }
        if fate == Fate::Written {
            journal::commit(&query.workspace, &lock, &change, intent.direction)?;
        }
        Ok(Outcome { change, verdict, fate, is_objectionable })
    };
    query.blocking(finish).await
}

impl Change {
    /// Its files as documents, for checking. Blocks.
    pub fn edited(&self, workspace: &Workspace) -> Vec<Edited> {
        let edited = |FileChange { path, before, after, .. }: &FileChange| {
            let document = |content: &Content| {
                let saved = Saved::decode(path.file_name(), content.clone()?, workspace.settings().encoding);
                let source = saved.map_or_else(|_| Source::new(String::new()).into(), |saved| saved.source);
                Some(Document::unsaved(
                    path.clone(),
                    workspace.index.grammar_of(path).unwrap_or(Grammar::PLAIN),
                    source,
                ))
            };
            Edited { path: path.clone(), before: document(before), after: document(after), bytes: after.clone() }
        };
        self.files.iter().map(edited).collect()
    }
}
