//! The results of the tools for memories, notes on symbols and onboarding.

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_cache::text::RelPath;

use super::files::TextWindow;
use super::overview::LanguageFiles;
use super::page::Listing;

/// Some or all of a memory's text.
#[derive(Serialize)]
pub(crate) struct MemoryText {
    pub(crate) coverage: Coverage,
    #[serde(flatten)]
    pub(crate) window: TextWindow,
}

#[derive(Serialize)]
pub(crate) struct MemoryCount {
    pub(crate) memories: usize,
}

#[derive(Clone, Serialize)]
pub(crate) struct MemoryName {
    pub(crate) name: String,
}

/// What was done to a memory. `backup` is the file that keeps the text that it had before.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum MemoryChange {
    Written { name: String, backup: Option<String> },
    Edited { name: String },
    Deleted { name: String, backup: String },
    Renamed { old_name: String, name: String },
}

/// Whether anything has been written down about the project.
#[derive(Serialize)]
pub(crate) struct OnboardingState {
    pub(crate) is_done: bool,
    /// The names of all memories, or none if onboarding is not done.
    pub(crate) memories: Vec<String>,
}

/// The facts that go with the advice on what to write down about a project.
#[derive(Serialize)]
pub(crate) struct OnboardingFacts {
    pub(crate) languages: Vec<LanguageFiles>,
    /// The operating system, such as `linux`.
    pub(crate) system: &'static str,
}

/// What the server tells an agent when it connects.
#[derive(Serialize)]
pub(crate) struct Instructions {
    pub(crate) instructions: String,
}

/// What was done to a note on a symbol.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum NoteChange {
    Added { id: String, name_path: String },
    Retracted { id: String, name_path: String, text: String },
}

#[derive(Serialize)]
pub(crate) struct NoteCount {
    pub(crate) notes: usize,
    pub(crate) coverage: Coverage,
}

/// A note, and the symbol that it was written for.
#[derive(Serialize)]
pub(crate) struct NoteRow {
    pub(crate) id: String,
    pub(crate) path: RelPath,
    pub(crate) name_path: String,
    pub(crate) text: String,
    pub(crate) symbol: SymbolState,
}

/// What has become of the symbol that a note was written for.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum SymbolState {
    Unchanged,
    /// The note is shown on a declaration in another file, or with another signature.
    Changed(SignatureInFile),
    Missing,
}

/// A note as it is shown with a declaration.
#[derive(Serialize)]
pub(crate) struct AttachedNote {
    pub(crate) id: String,
    pub(crate) text: String,
    /// The declaration that it was written for, if that was in another file or had another signature.
    pub(crate) written_for: Option<SignatureInFile>,
}

#[derive(Serialize)]
pub(crate) struct SignatureInFile {
    pub(crate) path: RelPath,
    pub(crate) signature: String,
}

/// The result of `annotate`, which depends on its action.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Annotated {
    Change(NoteChange),
    List(Listing<NoteCount, NoteRow>),
}
