//! Shorter forms of a file, for reading. Secrets are hidden before anything is cut.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::error::Result;
use symbridge_base::gap::{Gap, Sought};
use symbridge_base::secrets::redact_file;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Outline, Skip, SymbolId, TOP_LEVEL_NAME, Visibility};
use symbridge_cache::text::{RelPath, Source, Span, any_holds};
use symbridge_navigate::listing::tree_row;
use symbridge_workspace::{Place, Query};

use crate::scan::{Scan, scan};

/// By language, the comments that change what the code means.
const DIRECTIVES: [(&str, &[&str]); 2] =
    [("csharp", &["#if", "#el", "#endif", "#define", "#undef"]), ("go", &["//go:", "//export "])];

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    None,
    #[default]
    Standard,
    Skeleton,
    PublicApi,
}

pub struct Reduced {
    pub path: RelPath,
    pub text: String,
    pub characters_before: usize,
    pub is_damaged: bool,
}

impl Level {
    pub fn needs_outline(self) -> bool {
        matches!(self, Self::Skeleton | Self::PublicApi)
    }
}

/// Blocks.
pub fn reduce_place(query: &Query, place: &Place, level: Level) -> Result<Scan<Reduced>> {
    Ok(scan(query, place, false, |document| reduce(document, level))?.noting_damage())
}

impl Scan<Reduced> {
    pub fn noting_damage(mut self) -> Self {
        let damaged: Vec<RelPath> =
            self.files.iter().filter(|it| it.is_damaged).map(|file| file.path.clone()).collect();
        if !damaged.is_empty() {
            self.coverage.add(Gap::SyntaxErrors { sought: Sought::Declarations, paths: damaged });
        }
        self
    }
}

pub fn reduce(original: &Document, level: Level) -> Result<Reduced, Skip> {
    original.outline.skip.filter(|_| level.needs_outline()).map_or(Ok(()), Err)?;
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

/// Comments, and doc strings. They are sorted by their starts.
pub(crate) fn remarks(document: &Document) -> Vec<Span> {
    let (text, outline) = (document.source.text(), &document.outline);
    let own = DIRECTIVES.iter().filter(|it| it.0 == document.grammar.language_name()).flat_map(|it| it.1);
    let is_directive = |span: &Span| own.clone().chain(&["#!"]).any(|it| span.of(text).trim_start().starts_with(it));
    let docs = outline.symbols.iter().filter_map(|it| it.doc);
    // In Go a doc comment can hold a directive, and is among the comments anyway.
    let docs = docs.filter(|it| outline.comments.binary_search_by_key(&it.start, |it| it.start).is_err());
    let mut all: Vec<Span> = outline.comments.iter().copied().filter(|it| !is_directive(it)).chain(docs).collect();
    all.sort_unstable();
    all
}

/// `text` with only the line ends of `spans`, which are sorted by their starts.
pub(crate) fn without(text: &str, spans: &[Span]) -> String {
    let (mut rest, mut done) = (String::with_capacity(text.len()), 0);
    for span in spans {
        let (start, end) = ((span.start as usize).max(done), (span.end as usize).max(done));
        rest.push_str(text.get(done..start).unwrap_or_default());
        let removed = text.get(start..end).unwrap_or_default();
        // A comment can be all that parts two words.
        if !removed.is_empty() && rest.ends_with(|c: char| !c.is_whitespace()) {
            rest.push(' ');
        }
        rest.extend(removed.matches('\n'));
        done = end;
    }
    rest + text.get(done..).unwrap_or_default()
}

fn code_only(document: &Document) -> String {
    let (text, outline) = (document.source.text(), &document.outline);
    // What a file passes on to others is not an import to its readers.
    let imports = outline
        .imports
        .iter()
        .filter(|it| !["pub", "export", "{"].iter().any(|start| it.span.of(text).starts_with(start)));
    let mut removed: Vec<Span> = remarks(document).into_iter().chain(imports.map(|import| import.span)).collect();
    removed.sort_unstable();
    // An import can hold comments.
    removed.dedup_by(|inner, outer| outer.covers(*inner));
    let (mut kept, mut end) = (String::new(), 0);
    for (before, line) in text.split('\n').zip(without(text, &removed).split('\n')) {
        end += before.len() as u32 + 1;
        // White space that belongs to a string stays.
        let is_in_string = any_holds(&outline.prose, end - 1)
            && !any_holds(&removed, end - 1)
            && !any_holds(&outline.comments, end - 1);
        let line = if is_in_string { line.trim_end_matches('\r') } else { line.trim_end() };
        if is_in_string || !line.is_empty() {
            kept.extend([line, "\n"]);
        }
    }
    kept
}

fn signatures(outline: &Outline, is_shown: impl Fn(SymbolId) -> bool) -> String {
    let is_local = |id: SymbolId| {
        outline.ancestors(id).any(|it| !outline.symbols[it].kind.has_members() && !outline.symbols[it].is_transparent)
    };
    let shown: Vec<SymbolId> = (0..outline.symbols.len()).filter(|&id| !is_local(id) && is_shown(id)).collect();
    let is_block = |id: &SymbolId| outline.symbols[*id].kind.is_namespace();
    if shown.iter().all(is_block) {
        return String::new();
    }
    shown.into_iter().map(|id| tree_row(outline, id, outline.ancestors(id).count(), false) + "\n").collect()
}

fn is_public(outline: &Outline, id: SymbolId) -> bool {
    let mut symbols = std::iter::once(id).chain(outline.ancestors(id)).map(|it| &outline.symbols[it]);
    symbols.all(|it| it.visibility <= Visibility::Protected && *it.name != *TOP_LEVEL_NAME)
}
