use std::sync::OnceLock;

use super::languages::{ALL, Language, Rules};
use super::{Outline, Skip, outliner};
use crate::text::RelPath;

/// A way of reading source files: one row of the language table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Grammar(u8);

/// What the outliner does on reaching a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Code,
    Comment,
    Literal,
    Interpolation,
    Import,
    Attribute,
    Declaration,
}

/// A language's rules, looked up by the numbers that tree-sitter gives to kinds of node.
pub(super) struct Compiled {
    pub(super) language: tree_sitter::Language,
    pub(super) rules: &'static Rules,
    roles: Vec<Role>,
}

impl Grammar {
    /// For files that are searched for names but not parsed.
    pub const PLAIN: Grammar = Grammar(0);
    pub(super) const CSHARP: Grammar = Grammar(1);

    pub fn all() -> impl Iterator<Item = Grammar> {
        (0..ALL.len() as u8).map(Grammar)
    }

    pub fn for_path(path: &RelPath) -> Option<Grammar> {
        let extension = path.extension();
        let name = path.file_name();
        Self::all().find(|grammar| {
            let row = grammar.row();
            row.extensions.iter().any(|it| it.eq_ignore_ascii_case(extension)) || row.file_names.contains(&name)
        })
    }

    /// The grammar's own name, such as `tsx`.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The language whose server answers for these files, such as `typescript`; empty if none.
    pub fn language(self) -> &'static str {
        self.row().language
    }

    /// Whether all of a file is read as code. In any other file, every word may be a use of a name.
    pub fn can_parse(self) -> bool {
        self.row().rules.is_some()
    }

    /// Whether its files' declarations are known. A Razor file's are, although its markup is not parsed.
    pub fn has_outline(self) -> bool {
        self.can_parse() || self.row().members.is_some()
    }

    /// The type that the outermost symbols of the file at `path` are members of, if the file's name
    /// declares one: `Cart` for `Cart.razor`.
    pub fn implied_type(self, path: &RelPath) -> Option<&str> {
        self.row().members.is_some().then(|| path.stem())
    }

    /// The outline of `text`, not yet arranged.
    pub(super) fn extract(self, text: &str) -> Result<Outline, Skip> {
        match self.row().members {
            Some(members) => members(text),
            None => outliner::extract(self, text),
        }
    }

    /// What names may hold besides letters, digits and underscores.
    pub fn name_characters(self) -> &'static [char] {
        self.row().rules.map_or(&[], |rules| rules.name_characters)
    }

    fn row(self) -> &'static Language {
        &ALL[usize::from(self.0)]
    }

    pub(super) fn compiled(self) -> Option<&'static Compiled> {
        static COMPILED: [OnceLock<Compiled>; ALL.len()] = [const { OnceLock::new() }; ALL.len()];
        let (rules, parser) = (self.row().rules?, self.row().parser?);
        Some(COMPILED[usize::from(self.0)].get_or_init(|| Compiled::new(parser(), rules)))
    }
}

impl Compiled {
    fn new(language: tree_sitter::Language, rules: &'static Rules) -> Self {
        let role_of = |id: u16| {
            let kind = language.node_kind_for_id(id).filter(|_| language.node_kind_is_named(id))?;
            rules.kinds_by_role().into_iter().find(|(_, kinds)| kinds.contains(&kind)).map(|(role, _)| role)
        };
        let roles = (0..language.node_kind_count() as u16).map(|id| role_of(id).unwrap_or(Role::Code)).collect();
        Self { language, rules, roles }
    }

    pub(super) fn role(&self, node: tree_sitter::Node<'_>) -> Role {
        self.roles.get(usize::from(node.kind_id())).copied().unwrap_or(Role::Code)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A misspelt kind, or one that a grammar's next release renames, would silently match nothing.
    #[test]
    fn every_kind_that_rules_name_exists_in_a_grammar_that_uses_them() {
        let compiled: Vec<_> = Grammar::all().filter_map(|grammar| Some((grammar, grammar.compiled()?))).collect();
        for (grammar, own) in &compiled {
            for kind in own.rules.kinds_by_role().into_iter().flat_map(|(_, kinds)| kinds) {
                let mut sharing = compiled.iter().filter(|(other, _)| other.language() == grammar.language());
                let exists = sharing.any(|(_, other)| other.language.id_for_node_kind(kind, true) != 0);
                assert!(exists, "{} has no node kind {kind}", grammar.name());
            }
        }
    }
}
