//! The results of `find_symbol` and `get_symbol_info`.

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_cache::text::RelPath;
use symbridge_navigate::listing::Shortlist;
use symbridge_navigate::tree::OutlineEntry;

use super::code::{CodeLine, Declaration, LineRange};
use super::files::SearchedPlace;
use super::library::LibraryMatches;
use super::notes::AttachedNote;
use super::page::Listing;

/// The declarations that match a name path, best first.
#[derive(Serialize)]
pub(crate) struct FoundSymbols {
    #[serde(flatten)]
    pub(crate) listing: Listing<SymbolSearch, SymbolMatch>,
    /// One for each row, if they were asked for.
    pub(crate) bodies: Vec<Body>,
    /// What may have been meant, if nothing matches.
    pub(crate) nearest: Option<Shortlist>,
}

#[derive(Serialize)]
pub(crate) struct SymbolSearch {
    pub(crate) pattern: String,
    #[serde(flatten)]
    pub(crate) place: SearchedPlace,
    pub(crate) matches: usize,
    pub(crate) coverage: Coverage,
}

/// A declaration, with whatever else was asked about it.
#[derive(Serialize)]
pub(crate) struct SymbolMatch {
    #[serde(flatten)]
    pub(crate) declaration: Declaration,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) info: Option<Details>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) notes: Vec<AttachedNote>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) members: Option<Members>,
}

/// As many of a declaration's members as fit. Its own members have level 1, theirs have level 2, and so on.
#[derive(Default, Serialize)]
pub(crate) struct Members {
    pub(crate) rows: Vec<OutlineEntry>,
    pub(crate) total_rows: usize,
}

/// What a signature may leave out. Long attributes and doc comments are cut.
#[derive(Serialize)]
pub(crate) struct Details {
    /// The name path from the top of the file, if the declaration is in a namespace.
    pub(crate) full_name_path: Option<String>,
    pub(crate) visibility: &'static str,
    pub(crate) bases: Vec<String>,
    pub(crate) attributes: Option<String>,
    pub(crate) doc: Option<String>,
}

/// The source of a declaration.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Body {
    Shown(ShownBody),
    /// It does not fit in the answer.
    Omitted(OmittedBody),
}

#[derive(Serialize)]
pub(crate) struct ShownBody {
    pub(crate) path: String,
    #[serde(flatten)]
    pub(crate) lines: LineRange,
    pub(crate) name_path: String,
    /// Identifies this version of the file to the tools that edit.
    pub(crate) hash: String,
    pub(crate) code: String,
}

#[derive(Serialize)]
pub(crate) struct OmittedBody {
    pub(crate) path: String,
    pub(crate) name_path: String,
    pub(crate) chars: usize,
    /// The `max_answer_chars` that a call needs to show it. It is `None` if the default is enough for a call that asks
    /// for this declaration alone.
    pub(crate) max_answer_chars: Option<usize>,
}

/// What `get_symbol_info` has learned about a name.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum SymbolInfo {
    Definition(Box<Definition>),
    Library(LibraryMatches),
    /// No server could say what the name means, so these are the declarations that have it.
    Candidates {
        name_use: NameUse,
        coverage: Coverage,
        #[serde(flatten)]
        declarations: Shortlist,
    },
}

/// What a name means.
#[derive(Serialize)]
pub(crate) struct Definition {
    /// The use that a server was asked about. It is absent if the declaration itself was named.
    pub(crate) name_use: Option<NameUse>,
    pub(crate) subject: Subject,
    pub(crate) coverage: Coverage,
    /// A partial type has several.
    pub(crate) declarations: Vec<DetailedDeclaration>,
    /// The type as the server gives it. It is there only if a signature may lack the type, or there is no signature, as
    /// for a local variable.
    pub(crate) inferred_type: Option<String>,
    /// The server's documentation, where no declaration has a doc comment.
    pub(crate) doc: Option<String>,
    pub(crate) notes: Vec<AttachedNote>,
    /// One for each declaration, if they were asked for.
    pub(crate) bodies: Vec<Body>,
}

/// A place where a name is used.
#[derive(Serialize)]
pub(crate) struct NameUse {
    pub(crate) name: String,
    pub(crate) path: RelPath,
    pub(crate) line: u32,
    /// Whether symbridge picked this place, because the call gave only the name.
    pub(crate) is_example: bool,
}

/// The sort of thing that a name means.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Subject {
    /// A symbol of the project. It is in `declarations`.
    Symbol,
    /// A symbol outside the project. It is in `declarations`.
    ExternalSymbol,
    /// Something outside the project of which only the place is known.
    ExternalLine { path: String, line: u32 },
    /// A local variable or a parameter, with the line that declares it.
    Local(CodeLine),
    /// The server gives no declaration for it.
    NoLocation,
}

/// A declaration inside or outside the project, with its details.
#[derive(Serialize)]
pub(crate) struct DetailedDeclaration {
    pub(crate) path: String,
    #[serde(flatten)]
    pub(crate) lines: LineRange,
    pub(crate) kind: &'static str,
    pub(crate) name_path: String,
    pub(crate) signature: String,
    pub(crate) info: Details,
}
