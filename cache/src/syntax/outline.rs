use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Grammar, Kind, Skip};
use crate::text::{Source, Span, any_holds, words};

/// The name of the symbol that stands for C#'s top-level statements. It is in no file's text.
pub const TOP_LEVEL_NAME: &str = "top-level";

/// Declarations nested deeper than this are machine-made, and their paths cost quadratic time.
pub(super) const MAX_NESTING: usize = 100;

/// A position in [`Outline::symbols`].
pub type SymbolId = usize;

/// What a file declares, and which of its text is code.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// In file order, so each comes after its parent.
    pub symbols: Vec<Symbol>,
    /// Comments and the literal parts of strings; sorted and disjoint.
    pub prose: Vec<Span>,
    /// Those of `prose` that are comments or, in C#, directives.
    pub comments: Vec<Span>,
    /// Statements that only bring names in from other files; sorted and disjoint.
    pub imports: Vec<Span>,
    /// Where the grammar could not make sense of the text.
    pub damage: Vec<Span>,
    /// As `damage`, in code that is embedded in a template. The grammar does not know the template's
    /// own syntax, so this is no sign of an error.
    pub unread: Vec<Span>,
    pub line_count: u32,
    pub skip: Option<Skip>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Symbol {
    pub name: Box<str>,
    /// Path segments that the declaration itself puts before its name: `Shop` in
    /// `namespace Shop.Core`, the receiver of a Go method.
    pub qualifiers: Vec<Box<str>>,
    pub kind: Kind,
    pub visibility: Visibility,
    /// The header on one line, without attributes or comments.
    pub signature: Box<str>,
    /// The type of each parameter, or its name where no type is written.
    pub parameters: Option<Vec<Box<str>>>,
    /// The names of the type parameters, in languages where they tell types of one name apart.
    pub type_parameters: Vec<Box<str>>,
    pub bases: Vec<Box<str>>,
    /// The whole declaration with its attributes, without the doc comment above it. Where one
    /// statement declares several names, only this name's part.
    pub extent: Span,
    /// That statement, if it declares several.
    pub statement: Option<Span>,
    pub name_span: Span,
    pub attributes: Vec<Span>,
    pub doc: Option<Span>,
    /// The first and last line of `extent`, counted from 1.
    pub lines: (u32, u32),
    /// Its place among the symbols of this file that share its path, if there are several.
    pub overload: Option<u32>,
    /// One of several parts that together are one symbol, such as a C# partial class.
    pub is_partial: bool,
    /// Its name is left out of its children's paths.
    pub is_transparent: bool,
    /// Found in a later `#if` branch, where it may share its end with a rival header.
    pub(crate) is_alternative: bool,
    /// It belongs to the type around the method that it stands in.
    pub(crate) is_hoisted: bool,
    pub(crate) parent: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Visibility {
    #[default]
    Public,
    Protected,
    /// Visible in its assembly, package, crate or module.
    Internal,
    Private,
}

impl Visibility {
    pub fn name(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Protected => "protected",
            Self::Internal => "internal",
            Self::Private => "private",
        }
    }
}

impl Symbol {
    pub(super) fn new(name: &str, kind: Kind, extent: Span, name_span: Span) -> Self {
        Self {
            name: name.into(),
            qualifiers: Vec::new(),
            kind,
            visibility: Visibility::default(),
            signature: Box::default(),
            parameters: None,
            type_parameters: Vec::new(),
            bases: Vec::new(),
            extent,
            statement: None,
            name_span,
            attributes: Vec::new(),
            doc: None,
            lines: (0, 0),
            overload: None,
            is_partial: false,
            is_transparent: false,
            is_alternative: false,
            is_hoisted: false,
            parent: None,
        }
    }
}

impl Outline {
    /// The places where a declaration may have been missed, in order.
    pub fn misread(&self) -> Vec<Span> {
        let mut spans = [&self.damage[..], &self.unread[..]].concat();
        spans.sort_unstable();
        spans
    }

    pub fn parent(&self, id: SymbolId) -> Option<SymbolId> {
        // The bound keeps a forged store entry from making a cycle.
        self.symbols.get(id)?.parent.map(|parent| parent as usize).filter(|&parent| parent < id)
    }

    /// The symbols around `id`, innermost first.
    pub fn ancestors(&self, id: SymbolId) -> impl Iterator<Item = SymbolId> {
        std::iter::successors(self.parent(id), |&id| self.parent(id))
    }

    /// The symbols whose names make up the path of `id`, outermost first and ending with `id`.
    pub fn path(&self, id: SymbolId) -> Vec<SymbolId> {
        let named = self.ancestors(id).filter(|&ancestor| !self.symbols[ancestor].is_transparent);
        let mut path: Vec<_> = std::iter::once(id).chain(named).collect();
        path.reverse();
        path
    }

    /// The direct children of `parent`, or the file's outermost symbols.
    pub fn children(&self, parent: Option<SymbolId>) -> impl Iterator<Item = SymbolId> {
        let end = parent.map_or(u32::MAX, |parent| self.symbols[parent].extent.end);
        (parent.map_or(0, |parent| parent + 1)..self.symbols.len())
            .take_while(move |&id| self.symbols[id].extent.start < end)
            .filter(move |&id| self.parent(id) == parent)
    }

    /// The innermost symbol whose extent holds `offset`.
    pub fn enclosing(&self, offset: u32) -> Option<SymbolId> {
        let last = self.symbols.partition_point(|symbol| symbol.extent.start <= offset).checked_sub(1)?;
        // Around a hoisted member lies the method before it, which is not its parent.
        let before = |&id: &SymbolId| if self.symbols[id].is_hoisted { id.checked_sub(1) } else { self.parent(id) };
        std::iter::successors(Some(last), before).find(|&id| self.symbols[id].extent.holds(offset))
    }

    /// The symbol whose name stands at `offset`.
    pub fn declared_at(&self, offset: u32) -> Option<SymbolId> {
        let inner = self.enclosing(offset)?;
        std::iter::once(inner).chain(self.ancestors(inner)).find(|&id| self.symbols[id].name_span.holds(offset))
    }

    /// Where `name` stands as an identifier in `text`, which must be the text that was outlined.
    pub fn occurrences(&self, grammar: Grammar, text: &str, name: &str) -> Vec<Span> {
        self.occurrences_in(grammar, text, Span::new(0, text.len()), name)
    }

    pub fn occurrences_in(&self, grammar: Grammar, text: &str, within: Span, name: &str) -> Vec<Span> {
        words::find_whole(within.of(text), name, grammar.name_characters())
            .map(|at| within.start as usize + at)
            .filter(|&at| !any_holds(&self.prose, at as u32))
            .map(|at| Span::new(at, at + name.len()))
            .collect()
    }

    /// Roughly how many bytes of memory it holds.
    pub(crate) fn weight(&self) -> usize {
        let symbol = |it: &Symbol| size_of::<Symbol>() + it.name.len() + 2 * it.signature.len() + 64;
        size_of::<Self>() + self.symbols.iter().map(symbol).sum::<usize>() + 2 * size_of_val(&*self.prose)
    }

    /// Derives order, parents, lines and overload numbers from the symbols' extents.
    pub(super) fn arrange(&mut self, source: &Source) -> Result<(), Skip> {
        let lines = source.lines();
        self.line_count = lines.count(source.text());
        self.damage.sort_unstable();
        self.symbols.sort_by_key(|symbol| (symbol.extent.start, std::cmp::Reverse(symbol.extent.end)));
        let mut open: Vec<SymbolId> = Vec::new();
        for id in 0..self.symbols.len() {
            while open.last().is_some_and(|&outer| !nests(&self.symbols[outer], &self.symbols[id])) {
                open.pop();
            }
            if open.len() >= MAX_NESTING {
                return Err(Skip::TooDeep);
            }
            let is_hoisted = self.symbols[id].is_hoisted;
            let parent = open.iter().rfind(|&&outer| !is_hoisted || self.symbols[outer].kind.has_members());
            let symbol = &mut self.symbols[id];
            let last_byte = symbol.extent.end.saturating_sub(1).max(symbol.extent.start);
            symbol.lines = (lines.line_of(symbol.extent.start) + 1, lines.line_of(last_byte) + 1);
            symbol.parent = parent.map(|&parent| parent as u32);
            open.push(id);
        }
        self.number_overloads();
        Ok(())
    }

    /// Numbers by path rather than by parent, so that a path and a number name one symbol even
    /// where a type's members are spread over several blocks.
    fn number_overloads(&mut self) {
        let mut paths: FxHashMap<(usize, &str, usize), usize> = FxHashMap::default();
        let mut path_below: Vec<usize> = Vec::with_capacity(self.symbols.len());
        let mut members = Vec::new();
        for (id, symbol) in self.symbols.iter().enumerate() {
            let outer = self.parent(id).map_or(0, |parent| path_below[parent]);
            let arity = if symbol.kind.is_type() { symbol.type_parameters.len() } else { 0 };
            let segments = symbol.qualifiers.iter().map(|it| (&**it, 0)).chain([(&*symbol.name, arity)]);
            let path = segments.fold(outer, |path, (name, arity)| {
                let fresh = paths.len() + 1;
                *paths.entry((path, name, arity)).or_insert(fresh)
            });
            path_below.push(if symbol.is_transparent { outer } else { path });
            let is_block = matches!(symbol.kind, Kind::Package | Kind::Extension);
            if !(is_block || symbol.is_partial && symbol.kind.is_type()) {
                members.push((path, id));
            }
        }
        members.sort_unstable();
        for group in members.chunk_by(|a, b| a.0 == b.0) {
            // Blocks of one namespace are one symbol; a namespace and an enum or function of its name are not.
            let are_several = group.len() > 1 && group.iter().any(|&(_, id)| !self.symbols[id].kind.is_container());
            for (number, &(_, id)) in (0..).zip(group) {
                self.symbols[id].overload = are_several.then_some(number);
            }
        }
    }
}

fn nests(outer: &Symbol, inner: &Symbol) -> bool {
    let is_rival_header = (inner.is_alternative || outer.is_alternative)
        && inner.extent.end == outer.extent.end
        && (inner.kind == outer.kind || inner.kind.is_type() && outer.kind.is_type());
    let is_twin = outer.extent == inner.extent && !outer.is_transparent;
    outer.extent.covers(inner.extent) && !is_twin && !is_rival_header
}
