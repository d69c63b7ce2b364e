//! Adds to an outline what a language server saw and the grammar missed.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::outliner::one_line;
use super::{Kind, Outline, Symbol};
use crate::text::{Source, Span, any_holds, words};

/// One entry of a language server's `documentSymbol` answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportedSymbol {
    /// As the server spells it, which may include a parameter list or a type.
    pub label: String,
    pub kind: Kind,
    pub extent: Span,
    /// Where the name is; some servers give the whole extent.
    pub selection: Span,
}

impl Outline {
    /// This outline plus the reported declarations that it lacks; `None` if it lacks none.
    ///
    /// Servers also report locals, imports, callbacks and repeated assignments. Those stay out, so
    /// that no name path changes its meaning once a server has run.
    pub(crate) fn merged_with(&self, reported: &[ReportedSymbol], source: &Source) -> Option<Outline> {
        let mut reported: Vec<_> = reported.iter().collect();
        reported.sort_by_key(|it| (it.extent.start, std::cmp::Reverse(it.extent.end)));
        let known: FxHashSet<&str> = self.symbols.iter().map(|symbol| &*symbol.name).collect();
        let mut additions = Vec::new();
        let mut body = Span::default();
        for entry in reported {
            if body.covers(entry.extent) {
                continue;
            }
            if !entry.kind.has_members() {
                body = entry.extent;
            }
            additions.extend(self.missed(entry, &known, source.text()));
        }
        if additions.is_empty() {
            return None;
        }
        let mut merged = self.clone();
        merged.symbols.append(&mut additions);
        merged.arrange(source).ok()?;
        Some(merged)
    }

    fn missed(&self, entry: &ReportedSymbol, known: &FxHashSet<&str>, text: &str) -> Option<Symbol> {
        let name_span = name_span(entry, text)?;
        let (name, at) = (name_span.of(text), name_span.start);
        if self.declared_at(at).is_some() || any_holds(&self.imports, at) || any_holds(&self.prose, at) {
            return None;
        }
        let overlaps = |damage: &Span| damage.start <= entry.extent.end && entry.extent.start <= damage.end;
        if !self.damage.iter().any(overlaps) {
            let is_local = self.enclosing(at).is_some_and(|outer| !self.symbols[outer].kind.has_members());
            // Without a grammar nothing is known, so overloads are all kept.
            if is_local || known.contains(name) || self.would_adopt_symbols(entry.extent) {
                return None;
            }
        }
        let extent = Span { start: entry.extent.start.min(at), end: entry.extent.end.max(name_span.end) };
        let header = extent.of(text).split(['\n', '\r', '{']).next().unwrap_or_default();
        Some(Symbol { signature: one_line(header).into(), ..Symbol::new(name, entry.kind, extent, name_span) })
    }

    fn would_adopt_symbols(&self, extent: Span) -> bool {
        let next = self.symbols.partition_point(|symbol| symbol.extent.start < extent.start);
        self.symbols.get(next).is_some_and(|symbol| extent.covers(symbol.extent))
    }
}

/// Finds the label's name in the text. Labels made up by the server, such as `map() callback` or
/// `<function>`, have none.
fn name_span(entry: &ReportedSymbol, text: &str) -> Option<Span> {
    let joins = |c: char| words::is_word_char(c) || c == '$';
    let selected = entry.selection.of(text);
    if !selected.is_empty() && selected.chars().all(|c| joins(c) || c == '-') && entry.label.contains(selected) {
        return Some(entry.selection);
    }
    let bare = entry.label.split(['(', '<', ':']).next()?.trim();
    if bare.is_empty() || !bare.chars().all(|c| joins(c) || c == '-') || entry.label.ends_with("callback") {
        return None;
    }
    let start = entry.selection.start as usize + words::find_whole(selected, bare, &[]).next()?;
    Some(Span::new(start, start + bare.len()))
}
