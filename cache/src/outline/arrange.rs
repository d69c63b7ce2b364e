//! Turns a loose list of symbols into a tree, by their extents alone.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Kind, Outline, Skip, Symbol, SymbolId};
use crate::text::Source;

/// Declarations nested deeper than this are machine-made, and their paths cost quadratic time.
pub(crate) const MAX_NESTING: usize = 100;

impl Outline {
    /// Derives the symbols' order, parents, lines and overload numbers from their extents.
    pub(crate) fn arrange(&mut self, source: &Source) -> Result<(), Skip> {
        let lines = source.lines();
        self.line_count = lines.count(source.text());
        self.damage.sort_unstable();
        self.symbols.sort_by_key(|symbol| (symbol.extent.start, Reverse(symbol.extent.end)));

        for symbol in &mut self.symbols {
            let last_byte = symbol.extent.end.saturating_sub(1).max(symbol.extent.start);
            symbol.lines = (lines.line_of(symbol.extent.start) + 1, lines.line_of(last_byte) + 1);
        }
        self.assign_parents()?;
        self.number_overloads();
        Ok(())
    }

    /// Gives each symbol the innermost symbol around it as its parent. The symbols must be sorted by their extents.
    fn assign_parents(&mut self) -> Result<(), Skip> {
        // The symbols around the current one, outermost first.
        let mut open: Vec<SymbolId> = Vec::new();
        for id in 0..self.symbols.len() {
            while open.last().is_some_and(|&outer| !nests(&self.symbols[outer], &self.symbols[id])) {
                open.pop();
            }
            if open.len() >= MAX_NESTING {
                return Err(Skip::TooDeep);
            }
            // `self.size = 1` stands in a method, but its parent is the class around that.
            let parent = if self.symbols[id].is_hoisted {
                open.iter().rfind(|&&outer| self.symbols[outer].kind.has_members())
            } else {
                open.last()
            };
            self.symbols[id].parent = parent.map(|&parent| parent as u32);
            open.push(id);
        }
        Ok(())
    }

    /// Numbers the symbols that share a name path, as in `Cart/Add[0]` and `Cart/Add[1]`.
    ///
    /// It goes by path rather than by parent, so that a path and a number name one symbol even where a type's members
    /// are spread over several blocks.
    fn number_overloads(&mut self) {
        let mut by_path = self.symbols_by_path();
        by_path.sort_unstable();
        for namesakes in by_path.chunk_by(|(one, _), (other, _)| one == other) {
            // Blocks of one namespace are one symbol. A namespace and an enum or function of its name are not.
            let are_several =
                namesakes.len() > 1 && namesakes.iter().any(|&(_, id)| !self.symbols[id].kind.is_container());
            for (number, &(_, id)) in (0..).zip(namesakes) {
                self.symbols[id].overload = if are_several { Some(number) } else { None };
            }
        }
    }

    /// Each symbol that can be an overload, with its path.
    fn symbols_by_path(&self) -> Vec<(PathId, SymbolId)> {
        let mut paths = Paths::default();
        // For each symbol, the path that its children's paths continue.
        let mut path_of_children: Vec<PathId> = Vec::with_capacity(self.symbols.len());
        let mut by_path = Vec::new();
        for (id, symbol) in self.symbols.iter().enumerate() {
            let outer = self.parent(id).map_or(Paths::ROOT, |parent| path_of_children[parent]);
            let path = paths.of_symbol(outer, symbol);
            path_of_children.push(if symbol.is_transparent { outer } else { path });

            // Two `impl Cart` blocks, or two parts of a partial class, are not overloads of each other.
            let is_block = matches!(symbol.kind, Kind::Package | Kind::Extension);
            let is_part_of_type = symbol.is_partial && symbol.kind.is_type();
            if !is_block && !is_part_of_type {
                by_path.push((path, id));
            }
        }
        by_path
    }
}

/// Whether `inner` is declared inside `outer`, which comes before it.
fn nests(outer: &Symbol, inner: &Symbol) -> bool {
    // `#if A`, `class Cart : X`, `#else`, `class Cart : Y`, `#endif`, `{ ... }` gives two symbols that end with the
    // same body. The first covers the second, but they are siblings. That holds too if one says `class` and the other
    // `struct`.
    let are_alike = inner.kind == outer.kind || (inner.kind.is_type() && outer.kind.is_type());
    let is_rival_header =
        (inner.is_alternative || outer.is_alternative) && inner.extent.end == outer.extent.end && are_alike;
    // Symbols with one extent are siblings too, unless the outer one only groups, as C#'s top-level statements do.
    let is_sibling_with_same_extent = outer.extent == inner.extent && !outer.is_transparent;
    outer.extent.covers(inner.extent) && !is_sibling_with_same_extent && !is_rival_header
}

type PathId = usize;

/// Gives each distinct path a number, so that paths are compared without being spelled out.
#[derive(Default)]
struct Paths<'a>(FxHashMap<Segment<'a>, PathId>);

/// The last step of a path.
#[derive(PartialEq, Eq, Hash)]
struct Segment<'a> {
    outer: PathId,
    name: &'a str,
    type_parameter_count: usize,
}

impl<'a> Paths<'a> {
    const ROOT: PathId = 0;

    /// The path of `symbol`, which is declared in the path `outer`.
    fn of_symbol(&mut self, mut outer: PathId, symbol: &'a Symbol) -> PathId {
        for qualifier in &symbol.qualifiers {
            outer = self.intern(Segment { outer, name: qualifier, type_parameter_count: 0 });
        }
        // `Repo` and `Repo<T>` are different types, but `Get` and `Get<T>` are overloads.
        let type_parameter_count = if symbol.kind.is_type() { symbol.type_parameters.len() } else { 0 };
        self.intern(Segment { outer, name: &symbol.name, type_parameter_count })
    }

    fn intern(&mut self, segment: Segment<'a>) -> PathId {
        // The numbers begin after `ROOT`.
        let fresh = self.0.len() + 1;
        *self.0.entry(segment).or_insert(fresh)
    }
}
