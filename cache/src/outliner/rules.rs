//! What a language tells the outliner about its syntax tree.
//!
//! Rules are plain functions over the nodes that one cursor pass reaches. That pass is needed
//! anyway to find comments and strings, and unlike a tree-sitter query it has nothing to compile
//! before the first answer.

use tree_sitter::Node;

use super::collector::Collector;
use super::node::NodeExt;
use crate::outline::{Import, Outline};

/// Names of kinds of node, as a grammar's `node-types.json` lists them.
type Kinds = &'static [&'static str];

/// The kinds of node by the part that they play, and the functions that read them.
pub(crate) struct SyntaxRules {
    /// Lets the walk skip nodes, which saves time. Any node that has a declaration, an import, a comment or a string
    /// inside it must hold one of these pieces of text, such as `{` or `"`.
    ///
    /// The children of a node that holds none are not visited, unless it is the root or a declaration. An empty list is
    /// always safe: every node is then visited.
    pub(crate) markers: &'static [&'static str],
    pub(crate) comments: Kinds,
    /// Strings and other text that is not code.
    pub(crate) literals: Kinds,
    /// Code inside a literal, such as `{total}` in `f"{total} items"`.
    pub(crate) interpolations: Kinds,
    /// The nodes that `read_import` is called with. Where an import is an ordinary call, as `require` is, leave this
    /// empty and call `Collector::add_import` from `declare`.
    pub(crate) imports: Kinds,
    /// Takes an import statement apart.
    pub(crate) read_import: for<'t> fn(&Collector<'t>, Node<'t>) -> Import,
    /// Attributes that the grammar puts beside their declaration rather than in it.
    pub(crate) attributes: Kinds,
    /// The nodes that `declare` is called with.
    pub(crate) declarations: Kinds,
    /// Adds what a node declares, if anything, to the collector. The result is ignored: it lets the
    /// function give up with `?` on a node that lacks a part, as half-written code does.
    pub(crate) declare: for<'t> fn(&mut Collector<'t>, Node<'t>) -> Option<()>,
    /// How the comments that document the declaration below them begin.
    pub(crate) doc_prefixes: &'static [&'static str],
    /// What names may hold besides letters, digits and underscores.
    pub(crate) name_characters: &'static [char],
    /// Whether `#if` and `#endif` choose which code is compiled.
    pub(crate) has_preprocessor: bool,
    /// The kind of token in which the grammar hides `#else` branches, if it does. C#'s parses only the first branch of
    /// an `#if`, and makes one token of all the others.
    pub(crate) opaque_branch: Option<&'static str>,
    /// Overwrites what would mislead the grammar, without moving a byte: in C#, `async` as a name becomes `_sync`. It
    /// may add a line end after the text. The other rules see the real text.
    pub(crate) mask: Option<fn(&str) -> Vec<u8>>,
    /// Corrects symbols by what stands elsewhere in the text, once all of it has been read. In TypeScript, a later
    /// `export { a }` makes `a` public.
    pub(crate) post_process: fn(&str, &mut Outline),
}

/// What the outliner does on reaching a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Code,
    Comment,
    Literal,
    Interpolation,
    Import,
    Attribute,
    Declaration,
}

impl SyntaxRules {
    /// Rules that find nothing.
    pub(crate) const DEFAULT: Self = Self {
        markers: &[],
        comments: &[],
        literals: &[],
        interpolations: &[],
        imports: &[],
        read_import: |_, node| Import::at(node.span()),
        attributes: &[],
        declarations: &[],
        declare: |_, _| None,
        doc_prefixes: &[],
        name_characters: &[],
        has_preprocessor: false,
        opaque_branch: None,
        mask: None,
        post_process: |_, _| {},
    };

    pub(crate) fn kinds_by_role(&self) -> [(Role, Kinds); 6] {
        [
            (Role::Comment, self.comments),
            (Role::Literal, self.literals),
            (Role::Interpolation, self.interpolations),
            (Role::Import, self.imports),
            (Role::Attribute, self.attributes),
            (Role::Declaration, self.declarations),
        ]
    }

    /// The role of the named nodes of this kind.
    pub(super) fn role_of(&self, kind: &str) -> Role {
        for (role, kinds) in self.kinds_by_role() {
            if kinds.contains(&kind) {
                return role;
            }
        }
        Role::Code
    }
}
