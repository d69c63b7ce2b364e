//! Chooses how a file is read, by its path.

use std::sync::{LazyLock, OnceLock};

use super::rules::SyntaxRules;
use super::{Outline, Skip, outliner};
use crate::languages::{FileType, LANGUAGES, Language, Reader};
use crate::text::RelPath;

/// A way of reading source files: one file type of one language.
///
/// It holds positions in the table of languages, which are never stored. The store uses [`Grammar::name`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Grammar {
    language: u8,
    file_type: u8,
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

/// A language's rules, looked up by the numbers that tree-sitter gives to kinds of node.
pub(crate) struct Compiled {
    pub(crate) language: tree_sitter::Language,
    pub(crate) rules: &'static SyntaxRules,
    roles: Vec<Role>,
}

impl Grammar {
    /// For files that are searched for names but not parsed.
    pub const PLAIN: Grammar = Grammar { language: 0, file_type: 0 };

    /// Every file type of every language.
    pub fn all() -> impl Iterator<Item = Grammar> {
        (0..LANGUAGES.len() as u8).flat_map(|language| {
            let count = LANGUAGES[usize::from(language)].file_types.len() as u8;
            (0..count).map(move |file_type| Grammar { language, file_type })
        })
    }

    /// The grammar that claims a file, by its extension or its whole name.
    pub fn for_path(path: &RelPath) -> Option<Grammar> {
        let file_name = path.file_name();
        let extension = path.extension();
        Self::all().find(|grammar| grammar.file_type().claims(file_name, extension))
    }

    /// The grammar's own name, such as `tsx`.
    pub fn name(self) -> &'static str {
        self.file_type().name
    }

    /// The language whose rules apply to these files, and whose server answers for them.
    pub fn language(self) -> &'static Language {
        LANGUAGES[usize::from(self.language)]
    }

    /// The name of [`Grammar::language`], such as `typescript`. It is empty for plain files.
    pub fn language_name(self) -> &'static str {
        self.language().name
    }

    /// Whether all of a file is read as code. In any other file, every word may be a use of a name.
    pub fn can_parse(self) -> bool {
        matches!(self.file_type().reader, Reader::Grammar(_))
    }

    /// Whether its files' declarations are known. A Razor file's are, although its markup is not parsed.
    pub fn has_outline(self) -> bool {
        !matches!(self.file_type().reader, Reader::Words)
    }

    /// The type that the outermost symbols of the file at `path` are members of, if the file's name
    /// declares one: `Cart` for `Cart.razor`.
    pub fn implied_type(self, path: &RelPath) -> Option<&str> {
        match self.file_type().reader {
            Reader::Template(_) => Some(path.stem()),
            Reader::Grammar(_) | Reader::Words => None,
        }
    }

    /// What names may hold besides letters, digits and underscores.
    pub fn name_characters(self) -> &'static [char] {
        if self.can_parse() { self.language().syntax.name_characters } else { &[] }
    }

    /// The outline of `text`, not yet arranged.
    pub(super) fn extract(self, text: &str) -> Result<Outline, Skip> {
        if let Reader::Template(outline_template) = self.file_type().reader {
            let code = Grammar { file_type: 0, ..self };
            return outline_template(code.compiled().ok_or(Skip::Unreadable)?, text);
        }
        match self.compiled() {
            Some(compiled) => outliner::extract(compiled, text),
            None => Ok(Outline::default()),
        }
    }

    /// The parser for these files, which is prepared when it is first needed.
    pub(super) fn compiled(self) -> Option<&'static Compiled> {
        static COMPILED: LazyLock<Vec<Vec<OnceLock<Compiled>>>> = LazyLock::new(|| {
            let slots = |language: &&Language| language.file_types.iter().map(|_| OnceLock::new()).collect();
            LANGUAGES.iter().map(slots).collect()
        });
        let Reader::Grammar(load) = self.file_type().reader else { return None };
        let slot = &COMPILED[usize::from(self.language)][usize::from(self.file_type)];
        Some(slot.get_or_init(|| Compiled::new(load(), &self.language().syntax)))
    }

    fn file_type(self) -> &'static FileType {
        &self.language().file_types[usize::from(self.file_type)]
    }
}

impl Compiled {
    fn new(language: tree_sitter::Language, rules: &'static SyntaxRules) -> Self {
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
                let mut sharing = compiled.iter().filter(|(other, _)| other.language_name() == grammar.language_name());
                let exists = sharing.any(|(_, other)| other.language.id_for_node_kind(kind, true) != 0);
                assert!(exists, "{} has no node kind {kind}", grammar.name());
            }
        }
    }
}
