//! Chooses how a file is read, by its path.

use std::sync::{LazyLock, OnceLock};

use crate::languages::{EmbeddedCode, FileType, LANGUAGES, Language, Reader};
use crate::outline::{Outline, Skip};
use crate::outliner::{self, Parser};
use crate::text::{RelPath, sort_and_drop_overlaps};

/// A way of reading source files: one file type of one language.
///
/// It holds positions in the table of languages, which are never stored. The store uses [`Grammar::name`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Grammar {
    language: u8,
    file_type: u8,
}

impl Grammar {
    /// For files that are searched for names but not parsed. Their language comes first in the table.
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
            Reader::Grammar(_) | Reader::Embedded { .. } | Reader::Words => None,
        }
    }

    /// Whether its files have their code in another form than it is typed in, as a notebook has it in JSON strings.
    pub fn has_escaped_code(self) -> bool {
        matches!(self.file_type().reader, Reader::Embedded { is_escaped: true, .. })
    }

    /// What names may hold besides letters, digits and underscores.
    pub fn name_characters(self) -> &'static [char] {
        if self.can_parse() { self.language().syntax.name_characters } else { &[] }
    }

    /// The outline of `text`. Its symbols have no order, parents or lines until [`Outline::arrange`] is called.
    pub(super) fn extract(self, text: &str) -> Result<Outline, Skip> {
        // The code in another form of file is parsed as the language's first file type: C# for Razor.
        let code_parser = || Grammar { file_type: 0, ..self }.parser().ok_or(Skip::Unreadable);
        match self.file_type().reader {
            Reader::Grammar(_) => outliner::extract(self.parser().ok_or(Skip::Unreadable)?, text),
            Reader::Template(outline_template) => outline_template(code_parser()?, text),
            Reader::Embedded { find_code, is_escaped } => {
                let EmbeddedCode { code, prose } = find_code(text);
                let mut outline =
                    outliner::extract(code_parser()?, str::from_utf8(&code).map_err(|_| Skip::Unreadable)?)?;
                outline.prose.extend(prose);
                sort_and_drop_overlaps(&mut outline.prose);
                // Escaped code is only roughly restored, so what the grammar cannot read need be no error.
                if is_escaped {
                    outline.unread = std::mem::take(&mut outline.damage);
                }
                Ok(outline)
            }
            Reader::Words => Ok(Outline::default()),
        }
    }

    /// The parser for these files, which is prepared when it is first needed.
    pub(super) fn parser(self) -> Option<&'static Parser> {
        static PARSERS: LazyLock<Vec<Vec<OnceLock<Parser>>>> = LazyLock::new(|| {
            let slots = |language: &&Language| language.file_types.iter().map(|_| OnceLock::new()).collect();
            LANGUAGES.iter().map(slots).collect()
        });
        let Reader::Grammar(load) = self.file_type().reader else { return None };
        let slot = &PARSERS[usize::from(self.language)][usize::from(self.file_type)];
        Some(slot.get_or_init(|| Parser::new(load(), &self.language().syntax)))
    }

    fn file_type(self) -> &'static FileType {
        &self.language().file_types[usize::from(self.file_type)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A misspelt kind, or one that a grammar's next release renames, would silently match nothing.
    #[test]
    fn every_kind_that_rules_name_exists_in_a_grammar_that_uses_them() {
        for language in Language::all() {
            let own = Grammar::all().filter(|grammar| grammar.language() == language);
            let parsers: Vec<_> = own.filter_map(Grammar::parser).collect();
            for (_, kinds) in language.syntax.kinds_by_role() {
                for kind in kinds {
                    let exists = parsers.iter().any(|parser| parser.kind_id(kind) != 0);
                    assert!(exists, "{language} has no node kind {kind}");
                }
            }
        }
    }

    #[test]
    fn each_language_and_each_grammar_is_found_by_its_name() {
        for language in Language::all() {
            assert_eq!(Language::named(language.name), Some(language));
        }
        for grammar in Grammar::all() {
            assert_eq!(Grammar::all().find(|other| other.name() == grammar.name()), Some(grammar));
        }
        assert!(Grammar::PLAIN.language().is_plain());
        assert_eq!(Language::named(""), None);
    }
}
