//! Gathers the facts of a file: its nodes, the names that each of them mentions, and its imports.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use symbridge_cache::index::{Document, IndexedFile};
use symbridge_cache::languages::LinkingRules;
use symbridge_cache::syntax::{Kind, Outline, Symbol};
use symbridge_cache::text::Span;
use symbridge_cache::text::words::Word;
use symbridge_navigate::name_path::Printer;

use super::imports::Imports;
use super::layout::NodeLayout;
use super::loading::runs_on_load;
use super::mentions::{self, MentionKind};
use super::node::NodeFacts;

/// All that the graph needs to know about one version of one file.
pub struct FileFacts {
    pub file: IndexedFile,
    pub outline: Arc<Outline>,
    /// Prints the name paths of its declarations.
    pub(crate) printer: Printer,
    /// The first stands for the file itself, and the others for its declarations.
    pub nodes: Vec<NodeFacts>,
    pub is_generated: bool,
    /// Every word of its imports.
    pub imported: FxHashSet<Word>,
    /// It may use names that it does not import: it has a wildcard import or no imports at all, or is markup.
    pub(crate) sees_all: bool,
    /// Each pair is a new name that an import gives, and a name that it stands for.
    pub(crate) aliases: Vec<(Word, Word)>,
    /// The types whose members its imports make usable without a receiver.
    pub(crate) opened_types: Vec<Word>,
    /// It may compile sources of another Cargo package, through `#[path]` or `include!`.
    pub(crate) includes_sources: bool,
}

impl FileFacts {
    pub(crate) fn of(document: &Document, rules: &LinkingRules) -> Self {
        let layout = NodeLayout::of(document);
        let mut nodes = describe_nodes(document, rules, &layout);
        add_mentions(document, rules, &layout, &mut nodes);

        let imports = Imports::of(document, rules);
        // It is the file's own node that loads the imported files.
        nodes[0].mentions.extend(imports.modules);
        find_reflection(rules, &mut nodes);

        Self {
            file: document.file(),
            outline: document.outline.clone(),
            printer: Printer::new(document),
            is_generated: document.is_generated(),
            imported: imports.words,
            sees_all: imports.sees_all,
            aliases: imports.aliases,
            opened_types: imports.opened_types,
            includes_sources: rules.uses_cargo_packages && includes_sources(&nodes),
            nodes,
        }
    }

    /// The name of each of its mentions.
    pub fn mentioned(&self) -> impl Iterator<Item = Word> {
        self.nodes.iter().flat_map(NodeFacts::mentioned)
    }

    /// Every name that it declares or mentions.
    pub fn words(&self) -> impl Iterator<Item = Word> {
        let declared = self.nodes.iter().flat_map(|node| &node.names).copied();
        self.mentioned().chain(declared)
    }

    /// The symbol of the node at `position` in [`Self::nodes`]. The file's own node has none.
    pub(crate) fn symbol(&self, position: usize) -> Option<&Symbol> {
        self.nodes[position].symbol.map(|id| &self.outline.symbols[id])
    }

    /// Whether two versions of a file look the same to all other files, as they do after an edit of a body.
    pub(crate) fn has_same_declarations(&self, other: &Self) -> bool {
        let is_same_node = |position: usize| {
            self.nodes[position].owner == other.nodes[position].owner && self.declares_same(position, other, position)
        };
        self.aliases == other.aliases
            && self.opened_types == other.opened_types
            && self.includes_sources == other.includes_sources
            && self.nodes.len() == other.nodes.len()
            && (0..self.nodes.len()).all(is_same_node)
    }

    /// Whether the node at `position` and that of `other` at `other_position` look the same to all other code.
    ///
    /// An updated graph relies on this. It must compare all that the `build` module reads of a declaration, other than
    /// its owner and the uses that it makes itself.
    pub(crate) fn declares_same(&self, position: usize, other: &Self, other_position: usize) -> bool {
        let node = &self.nodes[position];
        let other_node = &other.nodes[other_position];
        if !node.has_same_interface(other_node) {
            return false;
        }
        match (self.symbol(position), other.symbol(other_position)) {
            (Some(symbol), Some(other_symbol)) => {
                // `impl From<Order> for String` also goes by the names in its header, which are its mentions.
                let has_same_header = symbol.kind != Kind::Extension || node.mentioned().eq(other_node.mentioned());
                has_same_header && is_same_symbol(symbol, other_symbol)
            }
            (None, None) => true,
            _ => false,
        }
    }
}

/// Whether two declarations agree in all the fields of their outlines that linking reads.
fn is_same_symbol(symbol: &Symbol, other: &Symbol) -> bool {
    symbol.name == other.name
        && symbol.qualifiers == other.qualifiers
        && symbol.kind == other.kind
        && symbol.visibility == other.visibility
        && symbol.modifiers == other.modifiers
        && symbol.type_parameters == other.type_parameters
        && symbol.bases == other.bases
        && symbol.is_partial == other.is_partial
}

/// Describes each node of `layout`, as yet without its mentions.
fn describe_nodes(document: &Document, rules: &LinkingRules, layout: &NodeLayout) -> Vec<NodeFacts> {
    let mut nodes: Vec<NodeFacts> = Vec::with_capacity(layout.symbols.len());
    for (&id, &owner) in layout.symbols.iter().zip(&layout.owners) {
        let Some(id) = id else {
            nodes.push(NodeFacts::of_file(document, rules));
            continue;
        };
        nodes.push(NodeFacts::of_symbol(document, rules, id, owner));

        let symbol = &document.outline.symbols[id];
        if let Some(owner) = owner
            && symbol.kind == Kind::Constructor
            && symbol.has_parameters()
        {
            nodes[owner].is_built_with_arguments = true;
        }
    }
    nodes
}

/// Gives each node the distinct mentions in its own text.
fn add_mentions(document: &Document, rules: &LinkingRules, layout: &NodeLayout, nodes: &mut [NodeFacts]) {
    let mut seen = FxHashSet::default();
    mentions::scan(document, rules, |span, mention| {
        let position = layout.at(span.start);
        let symbol = layout.symbols[position].map(|id| &document.outline.symbols[id]);
        if symbol.is_some_and(|symbol| is_declared_name(symbol, span)) {
            return;
        }
        if seen.insert((position, mention)) {
            nodes[position].mentions.push((mention, span.start));
        }

        // Whatever loads the file runs this code too, so the mention also belongs to the file's own node.
        let is_run_by_file = symbol.is_some_and(|symbol| runs_on_load(document, rules, symbol, span, &mention));
        if is_run_by_file && seen.insert((0, mention)) {
            nodes[0].mentions.push((mention, span.start));
        }
    });
}

/// Whether `span` only declares `symbol`, and so is no mention.
///
/// The name in `partial class Cart` or `impl Cart` is a mention as well, since it refers to the type's other parts.
fn is_declared_name(symbol: &Symbol, span: Span) -> bool {
    symbol.name_span.holds(span.start) && !symbol.is_partial && symbol.kind != Kind::Extension
}

/// Notes where each node first calls a method that finds types by reflection, such as `GetTypes`, and where it first
/// calls a serializer. Both can use declarations that no code names.
fn find_reflection(rules: &LinkingRules, nodes: &mut [NodeFacts]) {
    let scanners: FxHashSet<Word> = rules.type_scanners.iter().map(|name| Word::of(name)).collect();
    let serializers: FxHashSet<Word> = rules.serializers.iter().map(|name| Word::of(name)).collect();
    for node in nodes {
        node.scanner_call = first_use_of(&scanners, node);
        node.serializer_call = first_use_of(&serializers, node);
    }
}

/// The offset of the first mention in the code of `node`, strings aside, that has one of `names`.
fn first_use_of(names: &FxHashSet<Word>, node: &NodeFacts) -> Option<u32> {
    let mut in_code = node.mentions.iter().filter(|(mention, _)| mention.kind != MentionKind::Text);
    in_code.find(|(mention, _)| names.contains(&mention.name)).map(|&(_, offset)| offset)
}

/// Whether a Rust file has `#[path = "..."]` or `include!(...)`, by which it can compile a file from anywhere.
fn includes_sources(nodes: &[NodeFacts]) -> bool {
    let include = Word::of("include");
    let mut mentions = nodes.iter().flat_map(|node| &node.mentions);
    nodes.iter().any(|node| node.has_attribute(&["path"]))
        || mentions.any(|(mention, _)| mention.name == include && mention.kind == MentionKind::Bare)
}
