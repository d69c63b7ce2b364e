//! Makes shorter forms of a file, for reading. Secrets are hidden before anything is cut.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::error::Result;
use symbridge_base::gap::{Gap, Sought};
use symbridge_base::secrets::redact_file;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Outline, Skip, SymbolId, TOP_LEVEL_NAME};
use symbridge_cache::text::{RelPath, Source, Span, any_holds};
use symbridge_navigate::tree::{OutlineEntry, TreeNode};
use symbridge_workspace::{Place, Query};

use crate::comments::{comments, without};
use crate::public_api::is_exposed;
use crate::scan::{GeneratedFiles, Scan, scan};

// How much is taken out of a file. A doc comment here would become part of the tool's schema.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    // Only secrets.
    None,
    // Comments, imports and blank lines.
    #[default]
    Standard,
    // All but signatures.
    Skeleton,
    // All but public signatures.
    PublicApi,
}

impl Level {
    /// Whether this level works only on a file whose declarations are known.
    pub fn needs_outline(self) -> bool {
        matches!(self, Self::Skeleton | Self::PublicApi)
    }
}

/// The shorter form of one file.
#[derive(Serialize)]
pub struct Reduced {
    pub path: RelPath,
    pub text: String,
    pub characters_before: usize,
    /// Whether a syntax error may have hidden declarations that `text` should show.
    pub is_damaged: bool,
}

/// Reduces the file `place`, or the source files below it that are not generated. This blocks.
pub fn reduce_place(query: &Query, place: &Place, level: Level) -> Result<Scan<Reduced>> {
    let reduced = scan(query, place, GeneratedFiles::LeftOut, |document| reduce(document, level))?;
    Ok(reduced.noting_damage())
}

impl Scan<Reduced> {
    /// Adds a gap for the files that have syntax errors.
    pub fn noting_damage(mut self) -> Self {
        let paths: Vec<RelPath> =
            self.files.iter().filter(|file| file.is_damaged).map(|file| file.path.clone()).collect();
        if !paths.is_empty() {
            self.coverage.add(Gap::SyntaxErrors { sought: Sought::Declarations, paths });
        }
        self
    }
}

/// Reduces one file. It fails if `level` needs an outline and the file was not parsed.
pub fn reduce(original: &Document, level: Level) -> Result<Reduced, Skip> {
    if level.needs_outline()
        && let Some(skip) = original.outline.skip
    {
        return Err(skip);
    }
    let document = match redact_file(&original.path, original.source.text()) {
        Cow::Borrowed(_) => original.clone(),
        Cow::Owned(text) => Document::unsaved(original.path.clone(), original.grammar, Source::new(text).into()),
    };
    let text = match level {
        Level::None => document.source.text().to_owned(),
        Level::Standard => code_only(&document),
        Level::Skeleton => signatures(&document.outline, |_| true),
        Level::PublicApi => signatures(&document.outline, |id| is_public(&document.outline, id)),
    };
    Ok(Reduced {
        path: original.path.clone(),
        text,
        characters_before: original.source.text().chars().count(),
        is_damaged: level.needs_outline() && !document.outline.damage.is_empty(),
    })
}

/// The text without comments, imports, blank lines and spaces at the ends of lines.
fn code_only(document: &Document) -> String {
    let text = document.source.text();
    let outline = &document.outline;
    let mut removed: Vec<Span> = comments(document);
    // What a file passes on to others is not an import to its readers.
    removed.extend(outline.imports.iter().filter(|import| !import.is_export).map(|import| import.span));
    removed.sort_unstable();
    // An import can hold comments.
    removed.dedup_by(|inner, outer| outer.covers(*inner));

    let mut kept = String::new();
    let mut next_line = 0;
    for (original, line) in text.split('\n').zip(without(text, &removed).split('\n')) {
        let line_end = next_line + original.len() as u32;
        next_line = line_end + 1;
        // White space inside a string of several lines stays. `prose` also holds comments, and the docstrings that have
        // been removed, so both are ruled out.
        let ends_in_string = any_holds(&outline.prose, line_end)
            && !any_holds(&removed, line_end)
            && !any_holds(&outline.comments, line_end);
        let line = if ends_in_string { line.trim_end_matches('\r') } else { line.trim_end() };
        if ends_in_string || !line.is_empty() {
            kept.push_str(line);
            kept.push('\n');
        }
    }
    kept
}

/// An indented line for each declaration that `is_shown` accepts and that is not local to a function.
fn signatures(outline: &Outline, is_shown: impl Fn(SymbolId) -> bool) -> String {
    let shown: Vec<SymbolId> =
        (0..outline.symbols.len()).filter(|&id| !is_local(outline, id) && is_shown(id)).collect();
    // A namespace with nothing to show in it is not worth a line.
    if shown.iter().all(|&id| outline.symbols[id].kind.is_namespace()) {
        return String::new();
    }
    let mut text = String::new();
    for id in shown {
        let node = TreeNode { id, level: outline.ancestors(id).count(), hides_members: false };
        text += &format!("{}\n", OutlineEntry::new(outline, node));
    }
    text
}

/// Whether `id` is declared inside a function or a value. C#'s top-level statements are outlined as a transparent
/// function, and what they declare is not taken for local.
fn is_local(outline: &Outline, id: SymbolId) -> bool {
    let mut owners = outline.ancestors(id).map(|owner| &outline.symbols[owner]);
    owners.any(|owner| !owner.kind.has_members() && !owner.is_transparent)
}

/// Whether `id` and all around it are public or protected. No other code can call C#'s top-level statements.
fn is_public(outline: &Outline, id: SymbolId) -> bool {
    let mut symbols = std::iter::once(id).chain(outline.ancestors(id)).map(|id| &outline.symbols[id]);
    symbols.all(|symbol| is_exposed(symbol) && *symbol.name != *TOP_LEVEL_NAME)
}
