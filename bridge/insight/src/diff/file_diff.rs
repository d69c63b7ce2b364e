//! What differs between two texts of one file, by declaration. Layout and comments are no difference.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Kind, Symbol, SymbolId};
use symbridge_cache::text::{Span, any_holds};
use symbridge_graph::NodeLayout;
use symbridge_navigate::name_path::print_whole;

use crate::diff::tokens::{Token, tokens};

#[derive(Default)]
pub struct FileDiff {
    pub changes: Vec<Change>,
    /// Whether the code outside all declarations and imports differs.
    pub is_loose_code_changed: bool,
    pub removed_imports: Vec<String>,
    pub added_imports: Vec<String>,
    /// Of each declaration's own tokens, without its members'.
    pub(crate) old_digests: HashMap<SymbolId, u64>,
    pub(crate) new_digests: HashMap<SymbolId, u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Added(SymbolId),
    Removed(SymbolId),
    /// From the first to the second. Attributes count as signature.
    Signature(SymbolId, SymbolId),
    /// For a type: its own text, or the order of its data.
    Body(SymbolId, SymbolId),
}

/// One text, with a digest of each unit's tokens.
struct Side<'a> {
    document: &'a Document,
    units: NodeLayout,
    digests: Vec<u64>,
    imports: BTreeSet<String>,
}

/// Where a file is absent, it declares nothing.
pub fn delta(before: Option<&Document>, after: Option<&Document>) -> FileDiff {
    let (old, new) = match (before.map(Side::of), after.map(Side::of)) {
        (Some(old), Some(new)) => (old, new),
        (old, new) => {
            let ids = |side: &Option<Side<'_>>| {
                side.iter().flat_map(|it| it.units.symbols.clone()).flatten().collect::<Vec<_>>()
            };
            let changes = ids(&old).into_iter().map(Change::Removed).chain(ids(&new).into_iter().map(Change::Added));
            let [old_digests, new_digests] =
                [&old, &new].map(|it| it.as_ref().map(Side::by_symbol).unwrap_or_default());
            return FileDiff {
                changes: changes.collect(),
                is_loose_code_changed: true,
                old_digests,
                new_digests,
                ..FileDiff::default()
            };
        }
    };
    let earlier = pair(&old, &new);
    let kept: BTreeSet<usize> = earlier.iter().flatten().copied().collect();
    // Values take their numbers, their layout and their turn to be worked out from their order.
    let (mut reordered, mut last) = (BTreeSet::new(), BTreeMap::new());
    for (unit, former) in earlier.iter().enumerate().filter_map(|(unit, it)| Some((unit, (*it)?))) {
        let is_data = new.symbol(unit).is_some_and(|it| !it.kind.is_callable() && !it.kind.has_members());
        let owner = new.units.owners[unit].unwrap_or(0);
        reordered.extend((is_data && last.insert(owner, former) > Some(former)).then_some(owner));
    }
    let mut changes = Vec::new();
    for (unit, id) in new.units.symbols.iter().enumerate().filter_map(|(unit, id)| Some((unit, (*id)?))) {
        changes.extend(match earlier[unit].and_then(|former| Some((former, old.units.symbols[former]?))) {
            None => Some(Change::Added(id)),
            Some((_, old_id)) if !has_same_header((old.document, old_id), (new.document, id)) => {
                Some(Change::Signature(old_id, id))
            }
            Some((former, old_id)) => (old.digests[former] != new.digests[unit] || reordered.contains(&unit))
                .then_some(Change::Body(old_id, id)),
        });
    }
    let gone = old.units.symbols.iter().enumerate().filter(|(unit, _)| !kept.contains(unit));
    changes.extend(gone.filter_map(|(_, id)| id.map(Change::Removed)));
    FileDiff {
        changes,
        is_loose_code_changed: old.digests[0] != new.digests[0] || reordered.contains(&0),
        removed_imports: old.imports.difference(&new.imports).cloned().collect(),
        added_imports: new.imports.difference(&old.imports).cloned().collect(),
        old_digests: old.by_symbol(),
        new_digests: new.by_symbol(),
    }
}

/// For each new unit, the old one that it is: by path and parameters, else by path alone.
fn pair(old: &Side<'_>, new: &Side<'_>) -> Vec<Option<usize>> {
    let (mut earlier, mut is_taken) = (vec![None; new.digests.len()], vec![false; old.digests.len()]);
    let (old_paths, new_paths) = (old.paths(), new.paths());
    for strictness in (0..3).rev() {
        let key = |side: &Side<'_>, path: &String, unit: usize| {
            let parameters = side.symbol(unit).and_then(|it| it.parameters.as_ref()).map(|it| squeezed(&it.join(",")));
            (path.clone(), parameters.filter(|_| strictness > 0), (strictness > 1).then(|| side.digests[unit]))
        };
        let mut free = BTreeMap::<_, VecDeque<usize>>::new();
        for unit in (1..is_taken.len()).filter(|&unit| !is_taken[unit]) {
            free.entry(key(old, &old_paths[unit], unit)).or_default().push_back(unit);
        }
        for (unit, former) in earlier.iter_mut().enumerate().skip(1).filter(|(_, former)| former.is_none()) {
            *former = free.get_mut(&key(new, &new_paths[unit], unit)).and_then(VecDeque::pop_front);
            former.inspect(|&former| is_taken[former] = true);
        }
    }
    earlier
}

pub(crate) fn has_same_header(one: (&Document, SymbolId), other: (&Document, SymbolId)) -> bool {
    let visibility = |(document, id): (&Document, SymbolId)| document.outline.symbols[id].visibility;
    header(one) == header(other) && visibility(one) == visibility(other)
}

fn header((document, id): (&Document, SymbolId)) -> (Kind, String) {
    let symbol = &document.outline.symbols[id];
    let attributes = symbol.attributes.iter().map(|it| it.of(document.source.text()));
    // A long signature is cut short, and at a place that depends on its layout.
    let signature = Some(&*symbol.signature).filter(|it| !it.contains('…'));
    let parameters = symbol.parameters.iter().flatten().map(|it| &**it);
    (symbol.kind, attributes.chain(signature).chain(parameters).map(squeezed).collect())
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<String>().replace(",)", ")").replace(",]", "]").replace(",}", "}")
}

impl<'a> Side<'a> {
    fn of(document: &'a Document) -> Self {
        let outline = &document.outline;
        let units = NodeLayout::of(document);
        let mut hashers = vec![DefaultHasher::new(); units.symbols.len()];
        for (offset, token) in tokens(document).into_iter().filter(|(offset, _)| !any_holds(&outline.imports, *offset))
        {
            let unit = units.at(offset);
            // What only parts members comes and goes with them.
            let holds_members = units.symbols[unit].is_none_or(|id| outline.symbols[id].kind.has_members());
            let is_brace =
                matches!(token, Token::Text("{" | "}")) && (unit > 0 || document.grammar.language_name() == "csharp");
            if !(holds_members && (is_brace || matches!(token, Token::Text("," | ";" | "\n")))) {
                token.hash(&mut hashers[unit]);
            }
        }
        let statement = |span: &Span| span.of(document.source.text()).split_whitespace().collect::<Vec<_>>().join(" ");
        let imports = outline.imports.iter().map(|import| statement(&import.span)).collect();
        Self { document, digests: hashers.iter().map(Hasher::finish).collect(), units, imports }
    }

    fn by_symbol(&self) -> HashMap<SymbolId, u64> {
        self.units.symbols.iter().zip(&self.digests).filter_map(|(id, digest)| Some(((*id)?, *digest))).collect()
    }

    fn symbol(&self, unit: usize) -> Option<&Symbol> {
        self.units.symbols[unit].map(|id| &self.document.outline.symbols[id])
    }

    fn paths(&self) -> Vec<String> {
        self.units
            .symbols
            .iter()
            .map(|id| id.map(|id| unnumbered_path(self.document, id)).unwrap_or_default())
            .collect()
    }
}

/// The whole name path, without an overload's number, which shifts when another is added.
pub fn unnumbered_path(document: &Document, id: SymbolId) -> String {
    let mut path = print_whole(&document.outline, id);
    path.truncate(document.outline.symbols[id].overload.and(path.rfind('[')).unwrap_or(path.len()));
    path
}
