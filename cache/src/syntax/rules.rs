//! What a language tells the outliner about its syntax tree.
//!
//! Rules are plain functions over the nodes that one cursor pass reaches. That pass is needed
//! anyway to find comments and strings, and unlike a tree-sitter query it has nothing to compile
//! before the first answer.

use tree_sitter::Node;

use super::Outline;
use super::grammar::Role;
use super::outliner::Outliner;

/// Kinds of node by the part they play, and the function that reads declarations.
pub(crate) struct SyntaxRules {
    /// A node whose text has none of these has nothing of interest below it, and is not entered
    /// unless it is the root or a declaration. Without any, every node is entered.
    pub(crate) markers: &'static [&'static str],
    pub(crate) comments: &'static [&'static str],
    /// Strings and other text that is not code.
    pub(crate) literals: &'static [&'static str],
    /// Code inside a literal.
    pub(crate) interpolations: &'static [&'static str],
    pub(crate) imports: &'static [&'static str],
    /// Attributes that the grammar puts beside their declaration rather than in it.
    pub(crate) attributes: &'static [&'static str],
    /// The nodes that `declare` is called with. It returns early for those that declare nothing.
    pub(crate) declarations: &'static [&'static str],
    pub(crate) declare: for<'t> fn(&mut Outliner<'t>, Node<'t>) -> Option<()>,
    /// How comments that document the declaration below them begin.
    pub(crate) doc_prefixes: &'static [&'static str],
    pub(crate) name_characters: &'static [char],
    /// The token in which the grammar hides `#else` branches, if it does.
    pub(crate) opaque_branch: Option<&'static str>,
    /// Overwrites what would mislead the grammar, without moving a byte. SyntaxRules see the real text.
    pub(crate) mask: Option<fn(&str) -> Vec<u8>>,
    /// Corrects symbols by what stands elsewhere in the text.
    pub(crate) settle: fn(&str, &mut Outline),
}

impl SyntaxRules {
    pub(crate) const DEFAULT: SyntaxRules = SyntaxRules {
        markers: &[],
        comments: &[],
        literals: &[],
        interpolations: &[],
        imports: &[],
        attributes: &[],
        declarations: &[],
        declare: |_, _| None,
        doc_prefixes: &[],
        name_characters: &[],
        opaque_branch: None,
        mask: None,
        settle: |_, _| {},
    };

    pub(crate) fn kinds_by_role(&self) -> [(Role, &'static [&'static str]); 6] {
        [
            (Role::Comment, self.comments),
            (Role::Literal, self.literals),
            (Role::Interpolation, self.interpolations),
            (Role::Import, self.imports),
            (Role::Attribute, self.attributes),
            (Role::Declaration, self.declarations),
        ]
    }
}
