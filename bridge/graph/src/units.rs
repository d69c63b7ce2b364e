//! Divides a file's text among its declarations. Locals count as part of what they are in.

use symbridge_cache::index::Document;
use symbridge_cache::syntax::SymbolId;
use symbridge_cache::text::Span;

/// The first unit is the file itself, and has whatever no declaration does.
pub struct NodeLayout {
    pub symbols: Vec<Option<SymbolId>>,
    /// For each, the unit that it is a member of.
    pub owners: Vec<Option<usize>>,
    /// Where each stretch of text begins, in order, and whose it is.
    stretches: Vec<(u32, usize)>,
}

impl NodeLayout {
    pub fn of(document: &Document) -> Self {
        let outline = &document.outline;
        let mut units = Self { symbols: vec![None], owners: vec![None], stretches: vec![(0, 0)] };
        // Markup and its framework use a component's members in ways that no rule here follows, so
        // a component is used, and changes, as a whole.
        if document.grammar.implied_type(&document.path).is_some() {
            return units;
        }
        let mut open: Vec<(Span, usize)> = Vec::new();
        for (id, symbol) in outline.symbols.iter().enumerate() {
            if symbol.kind.is_namespace() || outline.ancestors(id).any(|it| !outline.symbols[it].kind.has_members()) {
                continue;
            }
            let unit = units.symbols.len();
            let owner = outline.ancestors(id).find_map(|it| units.symbols.binary_search(&Some(it)).ok());
            units.symbols.push(Some(id));
            units.owners.push(owner);
            units.close(&mut open, symbol.extent.start);
            // A field that a constructor declares leaves the text to that constructor.
            let is_in_code = |(extent, unit): &(Span, usize)| {
                *extent != symbol.extent
                    && units.symbols[*unit].is_some_and(|it| !outline.symbols[it].kind.has_members())
            };
            if !open.last().is_some_and(is_in_code) {
                open.push((symbol.extent, unit));
                units.stretches.push((symbol.extent.start, unit));
            }
        }
        units.close(&mut open, u32::MAX);
        units
    }

    fn close(&mut self, open: &mut Vec<(Span, usize)>, until: u32) {
        while let Some((extent, _)) = open.pop_if(|(extent, _)| extent.end <= until) {
            let start = self.stretches.last().map_or(0, |(start, _)| *start).max(extent.end);
            self.stretches.push((start, open.last().map_or(0, |(_, unit)| *unit)));
        }
    }

    pub fn at(&self, offset: u32) -> usize {
        self.stretches[self.stretches.partition_point(|(start, _)| *start <= offset) - 1].1
    }
}
