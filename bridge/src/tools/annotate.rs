//! `annotate` adds, lists and retracts notes on symbols.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::Gap;
use symbridge_navigate::find::{KindFilter, find};
use symbridge_navigate::name_path::NamePath;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::{Place, Query};

use super::common::OneSymbol;
use super::excerpts::redact_beside;
use super::paging::{LIST_BUDGET, Paging};
use super::writing::check_writable;
use super::{Call, Effect, Set, Tool};
use crate::notes::annotations::{self, Note, Notes};
use crate::results::notes::{Annotated, NoteChange, NoteCount, NoteRow, SignatureInFile, SymbolState};
use crate::results::page::Listing;

/// A note has to be short, since it is printed with its symbol every time.
const MAX_NOTE_CHARS: usize = 2000;

pub(super) struct Annotate;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// What to do.
    action: Action,
    /// The symbol. Required by add; for list, only its notes.
    #[serde(default)]
    name_path: String,
    /// The file or folder that declares it; for list, only the notes in there.
    #[serde(default)]
    relative_path: String,
    /// add: the note.
    #[serde(default)]
    text: String,
    /// retract: the note's id.
    #[serde(default)]
    id: String,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Add,
    List,
    Retract,
}

impl Arguments {
    fn symbol(&self) -> OneSymbol {
        OneSymbol { name_path: self.name_path.clone(), relative_path: self.relative_path.clone() }
    }
}

impl Tool for Annotate {
    const NAME: &str = "annotate";
    const SET: Set = Set::Memory;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = &[("name_path_pattern", "name_path"), ("note", "text")];
    const DESCRIPTION: &str = "Add, list or retract notes on a symbol, such as a trap that its code does not show. find_symbol \
        and get_symbol_info print them with it. They are files in .symbridge/annotations, which can be committed.";

    type Arguments = Arguments;
    type Output = Annotated;

    async fn call(call: Call, arguments: Arguments) -> Result<Annotated> {
        let query = call.query().await?;
        match arguments.action {
            Action::Add => add(&call, &query, &arguments).await.map(Annotated::Change),
            Action::List => list(&query, arguments).await.map(Annotated::List),
            Action::Retract => retract(&call, &query, &arguments).await.map(Annotated::Change),
        }
    }
}

async fn add(call: &Call, query: &Query, arguments: &Arguments) -> Result<NoteChange> {
    let name_path = required("name_path", &arguments.name_path)?;
    check_writable(&query.workspace.settings())?;
    let text = required("text", &arguments.text)?;
    if text.chars().count() > MAX_NOTE_CHARS || text.contains('\0') {
        let message = format!("a note is text of at most {MAX_NOTE_CHARS} characters. Put more in a memory");
        return Err(Code::InvalidArgument.error(message));
    }

    // Of a symbol with several declarations, such as a partial class, the first one gets the note.
    let (document, symbol) = arguments.symbol().resolve(query).await?.declarations.swap_remove(0);
    call.require_consent(|| format!("Add this note to {}?\n\n{text}", arguments.name_path))?;
    let id = query.blocking(move |query| annotations::add(&query.workspace, &document, symbol, &text)).await?;
    Ok(NoteChange::Added { id, name_path })
}

async fn retract(call: &Call, query: &Query, arguments: &Arguments) -> Result<NoteChange> {
    let id = required("id", &arguments.id)?;
    check_writable(&query.workspace.settings())?;
    call.require_consent(|| format!("Retract the note {id}?"))?;
    let note = query.blocking(move |query| annotations::retract(&query.workspace, &id)).await?;
    Ok(NoteChange::Retracted { id: note.id, name_path: note.name_path, text: note.text })
}

/// The trimmed value of an argument that the action cannot do without.
fn required(name: &str, value: &str) -> Result<String> {
    match value.trim() {
        "" => Err(Code::InvalidArgument.error(format!("{name} is missing. This action needs it"))),
        value => Ok(value.to_owned()),
    }
}

async fn list(query: &Query, arguments: Arguments) -> Result<Listing<NoteCount, NoteRow>> {
    let mut target = None;
    if !arguments.name_path.trim().is_empty() {
        target = Some(arguments.symbol().resolve(query).await?);
    }
    query.blocking(move |query| list_notes(query, target.as_ref(), &arguments)).await
}

/// Lists the notes on `target`, or without one all those in the place that the arguments name.
fn list_notes(query: &Query, target: Option<&Target>, arguments: &Arguments) -> Result<Listing<NoteCount, NoteRow>> {
    let root = query.workspace.root();
    let place = query.workspace.place(&arguments.relative_path)?;
    let Notes { all: mut notes, unreadable } = Notes::load(&query.workspace);
    notes.retain(|note| match target {
        Some(target) => target.declarations.iter().any(|(document, id)| note.is_on(root, document, *id)),
        None => place.path.holds(&note.path),
    });

    let mut coverage = Coverage::complete();
    if !unreadable.is_empty() {
        coverage.add(Gap::UnreadableNotes { paths: unreadable });
    }
    let summary = NoteCount { notes: notes.len(), coverage };
    arguments.paging.request(LIST_BUDGET).list(summary, notes.len(), |position| note_row(query, &notes[position]))
}

fn note_row(query: &Query, note: &Note) -> Result<NoteRow> {
    let mut text = note.text.clone();
    redact_beside(&note.name_path, &mut text);
    Ok(NoteRow {
        id: note.id.clone(),
        path: note.path.clone(),
        name_path: note.name_path.clone(),
        text,
        symbol: symbol_state(query, note)?,
    })
}

/// Looks for the symbol that `note` was written for, and says whether it is unchanged, changed or gone.
fn symbol_state(query: &Query, note: &Note) -> Result<SymbolState> {
    let Ok(pattern) = NamePath::read(&note.name_path) else { return Ok(SymbolState::Missing) };
    // If its file is gone, the symbol may have moved anywhere.
    let place = query.workspace.place(note.path.as_str()).unwrap_or_else(|_| Place::everywhere());

    // A note may be shown on several declarations. One that it was written for wins over any that has changed.
    let mut state = SymbolState::Missing;
    for found in find(query, &pattern, &place, &KindFilter::default())?.matches {
        let document = query.workspace.document(&found.file)?;
        if !note.is_on(query.workspace.root(), &document, found.id) {
            continue;
        }
        if note.was_written_for(&document, found.id) {
            return Ok(SymbolState::Unchanged);
        }
        let signature = document.outline.symbols[found.id].signature.to_string();
        state = SymbolState::Changed(SignatureInFile { path: document.path.clone(), signature });
    }
    Ok(state)
}
