use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::Row;
use symbridge_navigate::find::{KindFilter, find};
use symbridge_navigate::name_path::NamePath;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::{Place, Query};

use super::common::OneSymbol;
use super::writing::check_writable;
use super::{Call, Effect, Set, Tool};
use crate::notes::annotations;
use crate::notes::annotations::{Note, Notes};
use crate::render::page::{LIST_BUDGET, Paging};

/// A note is printed with its symbol every time.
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

impl Tool for Annotate {
    const NAME: &str = "annotate";
    const SET: Set = Set::Memory;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = &[("name_path_pattern", "name_path"), ("note", "text")];
    const DESCRIPTION: &str = "Add, list or retract notes on a symbol, such as a trap that its code does not show. find_symbol \
        and get_symbol_info print them with it. They are files in .symbridge/annotations, which can be committed.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(
        call: Call,
        Arguments { action, name_path, relative_path, text, id, paging }: Arguments,
    ) -> Result<String> {
        let (query, symbol) = (call.query().await?, OneSymbol { name_path, relative_path });
        let (text, id) = (text.trim().to_owned(), id.trim().to_owned());
        let required = |value: &str, name: &str| match value.trim() {
            "" => Err(Code::InvalidArgument.error(format!("{name} is missing. This action needs it"))),
            _ => check_writable(&query.workspace.settings()),
        };
        match action {
            Action::List => {
                let target =
                    if symbol.name_path.trim().is_empty() { None } else { Some(symbol.resolve(&query).await?) };
                query.blocking(move |query| list(query, target, &symbol.relative_path, &paging)).await
            }
            Action::Add => {
                required(&symbol.name_path, "name_path").and_then(|()| required(&text, "text"))?;
                if text.chars().count() > MAX_NOTE_CHARS || text.contains('\0') {
                    let problem =
                        format!("a note is text of at most {MAX_NOTE_CHARS} characters. Put more in a memory");
                    return Err(Code::InvalidArgument.error(problem));
                }
                let (document, at) = symbol.resolve(&query).await?.declarations.swap_remove(0);
                call.require_consent(|| format!("Add this note to {}?\n\n{text}", symbol.name_path))?;
                let id = query.blocking(move |query| annotations::add(&query.workspace, &document, at, &text)).await?;
                Ok(format!("added note {id} to {}", symbol.name_path.trim()))
            }
            Action::Retract => {
                required(&id, "id")?;
                call.require_consent(|| format!("Retract the note {id}?"))?;
                let note = query.blocking(move |query| annotations::retract(&query.workspace, &id)).await?;
                Ok(format!("retracted note {} on {}, which said: {}", note.id, note.symbol, note.text))
            }
        }
    }
}

fn list(query: &Query, target: Option<Target>, relative_path: &str, paging: &Paging) -> Result<String> {
    let (Notes { mut all, unread }, root) = (Notes::load(&query.workspace), query.workspace.root());
    let place = query.workspace.place(relative_path)?;
    all.retain(|note| match &target {
        Some(target) => target.declarations.iter().any(|(document, id)| note.is_on(root, document, *id)),
        None => place.path.holds(&note.path),
    });
    let lack =
        if unread.is_empty() { String::new() } else { format!(" (partial: {} cannot be read)", listed(&unread, 5)) };
    let row = |at: usize| {
        let note = &all[at];
        let state = state(query, note)?;
        Ok(Row::under(&note.path, format!("  {} {}{state}: {}", note.id, note.symbol, note.indented_text())))
    };
    Ok(paging.page(&(plural(all.len(), "note") + &lack), all.len(), paging.budget(LIST_BUDGET), row)?.text)
}

/// Empty if its symbol is as it was.
fn state(query: &Query, note: &Note) -> Result<String> {
    let mut state = " (no such symbol now)".to_owned();
    let Ok(pattern) = NamePath::read(&note.symbol) else { return Ok(state) };
    let place = query.workspace.place(note.path.as_str()).unwrap_or_else(|_| Place::everywhere());
    for found in find(query, &pattern, &place, &KindFilter::default())?.matches {
        let document = query.workspace.document(&found.file)?;
        if !note.is_on(query.workspace.root(), &document, found.id) {
            continue;
        } else if note.origin(&document, found.id).is_empty() {
            return Ok(String::new());
        }
        state = format!(" (now shown on `{}` in {})", document.outline.symbols[found.id].signature, document.path);
    }
    Ok(state)
}
