//! Prints memories, notes on symbols, and the advice on onboarding.

use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::Row;

use super::Answer;
use super::files::{gaps_if_any, window_text};
use super::listing::{Header, ToRow};
use super::overview::language_counts;
use crate::results::notes::{
    Annotated, AttachedNote, Instructions, MemoryChange, MemoryCount, MemoryName, MemoryText, NoteChange, NoteCount,
    NoteRow, OnboardingFacts, OnboardingState, SignatureInFile, SymbolState,
};

/// How many memories are named. The rest are only counted.
const NAMED_MEMORIES: usize = 50;

const ONBOARDING_ADVICE: &str = "\
Begin with get_symbols_overview of \".\", the README, and the build and CI files. Then save with write_memory, \
briefly, and only what the index cannot tell:
- project_overview: what it is for, and which folder does what
- suggested_commands: how to build, test, lint and run it; try them if you can
- conventions: naming, errors, tests, and what must be done before a change is finished
Write no secrets, since memories are often committed.";

impl Answer for MemoryText {
    fn text(&self) -> String {
        let text = window_text(&self.window);
        if self.coverage.is_partial() { format!("{}\n{text}", self.coverage) } else { text }
    }
}

impl Header for MemoryCount {
    fn header(&self) -> String {
        let noun = if self.memories == 1 { "memory" } else { "memories" };
        format!("{} {noun}", self.memories)
    }
}

impl ToRow for MemoryName {
    fn to_row(&self) -> Row {
        Row::plain(self.name.clone())
    }
}

impl Answer for MemoryChange {
    fn text(&self) -> String {
        match self {
            Self::Written { name, backup: None } => format!("wrote the memory {name}"),
            Self::Written { name, backup: Some(backup) } => {
                format!("wrote the memory {name}; its earlier text is kept in {backup}")
            }
            Self::Edited { name } => format!("edited the memory {name}"),
            Self::Deleted { name, backup } => {
                format!("deleted the memory {name}; its earlier text is kept in {backup}")
            }
            Self::Renamed { old_name, name } => format!("renamed the memory {old_name} to {name}"),
        }
    }
}

impl Answer for OnboardingState {
    fn text(&self) -> String {
        if self.is_done {
            format!("Onboarding is done. Memories for read_memory: {}", listed(&self.memories, NAMED_MEMORIES))
        } else {
            "Onboarding has not been done: this project has no memories. The tool onboarding says what to write".into()
        }
    }
}

impl Answer for OnboardingFacts {
    fn text(&self) -> String {
        let languages = if self.languages.is_empty() { "none".into() } else { language_counts(&self.languages) };
        format!("Source files: {languages}. System: {}.\n{ONBOARDING_ADVICE}", self.system)
    }
}

impl Answer for Instructions {
    fn text(&self) -> String {
        self.instructions.clone()
    }
}

impl Answer for Annotated {
    fn text(&self) -> String {
        match self {
            Self::Change(NoteChange::Added { id, name_path }) => format!("added note {id} to {name_path}"),
            Self::Change(NoteChange::Retracted { id, name_path, text }) => {
                format!("retracted note {id} on {name_path}, which said: {text}")
            }
            Self::List(listing) => listing.text(),
        }
    }
}

impl Header for NoteCount {
    fn header(&self) -> String {
        plural(self.notes, "note") + &gaps_if_any(&self.coverage)
    }
}

impl ToRow for NoteRow {
    fn to_row(&self) -> Row {
        let state = match &self.symbol {
            SymbolState::Unchanged => String::new(),
            SymbolState::Changed(SignatureInFile { path, signature }) => {
                format!(" (now shown on `{signature}` in {path})")
            }
            SymbolState::Missing => " (no such symbol now)".into(),
        };
        Row::under(&self.path, format!("  {} {}{state}: {}", self.id, self.name_path, indented(&self.text)))
    }
}

/// The lines that go below the row of the declaration that `notes` are on, each after a line end.
pub(super) fn attached_notes(notes: &[AttachedNote]) -> String {
    let mut text = String::new();
    for note in notes {
        text += &format!("\n    note {}", note.id);
        if let Some(SignatureInFile { path, signature }) = &note.written_for {
            text += &format!(" (written for `{signature}` in {path})");
        }
        text += &format!(": {}", indented(&note.text));
    }
    text
}

/// Indents all lines but the first, so that none of them reads as a row.
fn indented(text: &str) -> String {
    text.lines().collect::<Vec<_>>().join("\n      ")
}
