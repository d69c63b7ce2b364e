//! Finds what differs between two texts of one file, by declaration.
//!
//! A text is divided as the graph divides it. Node 0 is the code outside all declarations, and each other node
//! is a declaration without its members. Each node gets a digest of its tokens.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use rayon::prelude::*;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Import, Symbol, SymbolId};
use symbridge_cache::text::any_holds;
use symbridge_graph::NodeLayout;
use symbridge_navigate::name_path::print_whole;
use tokio_util::sync::CancellationToken;

use super::header::{has_same_header, without_layout};
use super::tokens::{Token, tokens};
use super::versions::FileVersions;

/// The node for the code outside all declarations.
const FILE_NODE: usize = 0;

/// What differs between two texts of one file.
#[derive(Default)]
pub(crate) struct FileDiff {
    pub(crate) edits: Vec<SymbolEdit>,
    /// Whether the code outside all declarations and imports differs.
    pub(crate) is_loose_code_changed: bool,
    pub(crate) removed_imports: Vec<ImportStatement>,
    pub(crate) added_imports: Vec<ImportStatement>,
    /// The digest of each old declaration's own tokens, without its members'.
    pub(super) old_digests: HashMap<SymbolId, u64>,
    /// The same for each new declaration.
    pub(super) new_digests: HashMap<SymbolId, u64>,
}

/// What has happened to one declaration. `old` is its id in the old outline, and `new` in the new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SymbolEdit {
    Added {
        new: SymbolId,
    },
    Removed {
        old: SymbolId,
    },
    /// Its header differs, which includes its attributes.
    Signature {
        old: SymbolId,
        new: SymbolId,
    },
    /// Only its body differs. A type's body is its text outside its members, and the order of its data.
    Body {
        old: SymbolId,
        new: SymbolId,
    },
}

/// An import that only one of the two texts has.
pub(crate) struct ImportStatement {
    /// Its text, with single spaces.
    pub(crate) text: String,
    pub(crate) import: Import,
}

/// Compares the two versions of each of `files`, in parallel. This blocks.
pub(crate) fn diff_files(files: &[FileVersions], cancelled: &CancellationToken) -> Result<Vec<FileDiff>> {
    let compare = |file: &FileVersions| {
        cancelled.check()?;
        Ok(diff_file(file.before.document(), file.after.document()))
    };
    files.par_iter().map(compare).collect()
}

/// Compares two versions of a file. If one is absent, all declarations of the other are added or removed.
fn diff_file(before: Option<&Document>, after: Option<&Document>) -> FileDiff {
    if let (Some(before), Some(after)) = (before, after) {
        return compare(&Side::of(before), &Side::of(after));
    }
    let mut diff = FileDiff { is_loose_code_changed: true, ..FileDiff::default() };
    if let Some(side) = before.map(Side::of) {
        diff.edits.extend(side.declarations().map(|(_, old)| SymbolEdit::Removed { old }));
        diff.old_digests = side.digests_by_symbol();
    }
    if let Some(side) = after.map(Side::of) {
        diff.edits.extend(side.declarations().map(|(_, new)| SymbolEdit::Added { new }));
        diff.new_digests = side.digests_by_symbol();
    }
    diff
}

/// Pairs the declarations of two texts, and lists those that differ or have no partner.
fn compare(before: &Side<'_>, after: &Side<'_>) -> FileDiff {
    let old_nodes = match_nodes(before, after);
    let reordered = owners_of_reordered_data(after, &old_nodes);

    let mut edits = Vec::new();
    for (node, new) in after.declarations() {
        let Some(old_node) = old_nodes[node] else {
            edits.push(SymbolEdit::Added { new });
            continue;
        };
        let Some(old) = before.layout.symbols[old_node] else { continue };
        if !has_same_header(before.document, old, after.document, new) {
            edits.push(SymbolEdit::Signature { old, new });
        } else if before.digests[old_node] != after.digests[node] || reordered.contains(&node) {
            edits.push(SymbolEdit::Body { old, new });
        }
    }
    let kept: BTreeSet<usize> = old_nodes.iter().flatten().copied().collect();
    for (node, old) in before.declarations() {
        if !kept.contains(&node) {
            edits.push(SymbolEdit::Removed { old });
        }
    }

    FileDiff {
        edits,
        is_loose_code_changed: before.digests[FILE_NODE] != after.digests[FILE_NODE] || reordered.contains(&FILE_NODE),
        removed_imports: before.imports_missing_from(after),
        added_imports: after.imports_missing_from(before),
        old_digests: before.digests_by_symbol(),
        new_digests: after.digests_by_symbol(),
    }
}

/// How much two declarations must share, beside their name path, to be taken for one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    ParametersAndTokens,
    Parameters,
    PathAlone,
}

/// For each new node, the old node that it is. The closest matches are made first, so that overloads
/// keep their identity when one of them is added, removed or changed.
fn match_nodes(before: &Side<'_>, after: &Side<'_>) -> Vec<Option<usize>> {
    let old_paths = before.paths();
    let new_paths = after.paths();
    let mut old_nodes = vec![None; after.digests.len()];
    let mut is_taken = vec![false; before.digests.len()];
    for likeness in [Likeness::ParametersAndTokens, Likeness::Parameters, Likeness::PathAlone] {
        let mut unmatched = BTreeMap::<_, VecDeque<usize>>::new();
        for (node, _) in before.declarations() {
            if !is_taken[node] {
                unmatched.entry((&old_paths[node], before.match_key(node, likeness))).or_default().push_back(node);
            }
        }
        for (node, _) in after.declarations() {
            if old_nodes[node].is_none()
                && let Some(candidates) = unmatched.get_mut(&(&new_paths[node], after.match_key(node, likeness)))
                && let Some(old_node) = candidates.pop_front()
            {
                old_nodes[node] = Some(old_node);
                is_taken[old_node] = true;
            }
        }
    }
    old_nodes
}

/// The new nodes whose fields, variables or enum members stand in another order than before.
///
/// That is a change, since order decides an enum member's number, a struct's layout, and which initializer runs first.
fn owners_of_reordered_data(after: &Side<'_>, old_nodes: &[Option<usize>]) -> BTreeSet<usize> {
    let mut reordered = BTreeSet::new();
    let mut last_old_node_by_owner = BTreeMap::new();
    for (node, &old_node) in old_nodes.iter().enumerate() {
        let Some(old_node) = old_node else { continue };
        if after.symbol(node).is_none_or(|symbol| symbol.kind.is_callable() || symbol.kind.has_members()) {
            continue;
        }
        let owner = after.layout.owners[node].unwrap_or(FILE_NODE);
        // Nodes are numbered in the order of their text, so the old numbers rise unless the order has changed.
        let previous_old_node = last_old_node_by_owner.insert(owner, old_node);
        if previous_old_node.is_some_and(|previous| previous > old_node) {
            reordered.insert(owner);
        }
    }
    reordered
}

/// One of the two texts.
struct Side<'a> {
    document: &'a Document,
    layout: NodeLayout,
    /// By node, the digest of its tokens.
    digests: Vec<u64>,
    /// The imports, by their text with single spaces.
    imports: BTreeMap<String, &'a Import>,
}

impl<'a> Side<'a> {
    fn of(document: &'a Document) -> Self {
        let layout = NodeLayout::of(document);
        let mut imports = BTreeMap::new();
        for import in &document.outline.imports {
            let words: Vec<&str> = import.span.of(document.source.text()).split_whitespace().collect();
            imports.insert(words.join(" "), import);
        }
        Self { document, digests: digests(document, &layout), layout, imports }
    }

    /// Each node that is a declaration, with its symbol.
    fn declarations(&self) -> impl Iterator<Item = (usize, SymbolId)> {
        self.layout.symbols.iter().enumerate().filter_map(|(node, &id)| Some((node, id?)))
    }

    fn symbol(&self, node: usize) -> Option<&Symbol> {
        self.layout.symbols[node].map(|id| &self.document.outline.symbols[id])
    }

    /// By node, its name path.
    fn paths(&self) -> Vec<String> {
        let path = |id: &Option<SymbolId>| id.map(|id| unnumbered_path(self.document, id)).unwrap_or_default();
        self.layout.symbols.iter().map(path).collect()
    }

    /// The parameters and the digest of `node`, each only if `likeness` asks for it.
    fn match_key(&self, node: usize, likeness: Likeness) -> (Option<String>, Option<u64>) {
        if likeness == Likeness::PathAlone {
            return (None, None);
        }
        let parameters = self.symbol(node).and_then(|symbol| symbol.parameters.as_ref());
        let parameters = parameters.map(|parameters| without_layout(&parameters.join(",")));
        let digest = if likeness == Likeness::ParametersAndTokens { Some(self.digests[node]) } else { None };
        (parameters, digest)
    }

    fn digests_by_symbol(&self) -> HashMap<SymbolId, u64> {
        self.declarations().map(|(node, id)| (id, self.digests[node])).collect()
    }

    fn imports_missing_from(&self, other: &Side<'_>) -> Vec<ImportStatement> {
        let missing = self.imports.iter().filter(|(text, _)| !other.imports.contains_key(*text));
        missing.map(|(text, &import)| ImportStatement { text: text.clone(), import: import.clone() }).collect()
    }
}

/// By node, a digest of its tokens. Imports are left out.
fn digests(document: &Document, layout: &NodeLayout) -> Vec<u64> {
    let outline = &document.outline;
    let rules = &document.grammar.language().review;
    let mut hashers = vec![DefaultHasher::new(); layout.symbols.len()];
    for (offset, token) in tokens(document) {
        if any_holds(&outline.imports, offset) {
            continue;
        }
        let node = layout.at(offset);
        let holds_members = layout.symbols[node].is_none_or(|id| outline.symbols[id].kind.has_members());
        let is_separator = match token {
            Token::Text("," | ";" | "\n") => true,
            // Outside all declarations, braces may enclose statements, as in `if (a) { b(); }`, and then they matter.
            Token::Text("{" | "}") => node != FILE_NODE || rules.has_only_declarations_in_outer_braces,
            _ => false,
        };
        // Adding a member also adds its `,` or `;` to the text of its owner. That must not make the owner changed.
        if !(holds_members && is_separator) {
            token.hash(&mut hashers[node]);
        }
    }
    hashers.iter().map(Hasher::finish).collect()
}

/// The whole name path without an overload's number, which shifts when another overload is added.
pub(super) fn unnumbered_path(document: &Document, id: SymbolId) -> String {
    let mut path = print_whole(&document.outline, id);
    if document.outline.symbols[id].overload.is_some()
        && let Some(bracket) = path.rfind('[')
    {
        path.truncate(bracket);
    }
    path
}
