//! The kinds of file that a language has, and how each kind is read.

use crate::outline::{Outline, Skip};
use crate::outliner::Parser;

/// One kind of file of a language, such as TypeScript's `.tsx` files.
pub(crate) struct FileType {
    /// Unique among all languages. It is part of the key of stored entries, so it must not change.
    pub(crate) name: &'static str,
    extensions: &'static [&'static str],
    /// Whole names of files that have no telling extension, such as `Gemfile`.
    file_names: &'static [&'static str],
    pub(crate) reader: Reader,
}

/// How the files of one type are read.
#[derive(Clone, Copy)]
pub(crate) enum Reader {
    /// The whole file is parsed with this tree-sitter grammar.
    Grammar(fn() -> tree_sitter::Language),
    /// The file is a template that is compiled to a type named after it. The function outlines that
    /// type's members, given the parser of the language's first file type.
    Template(OutlineTemplate),
    /// The file can use the language's names, but no grammar here can read it. Only its words are known.
    Words,
}

type OutlineTemplate = fn(&Parser, &str) -> Result<Outline, Skip>;

impl FileType {
    /// Files that a tree-sitter grammar parses.
    pub(super) const fn parsed(
        name: &'static str,
        extensions: &'static [&'static str],
        grammar: fn() -> tree_sitter::Language,
    ) -> Self {
        Self { name, extensions, file_names: &[], reader: Reader::Grammar(grammar) }
    }

    /// Templates whose embedded code is outlined by `outline`.
    pub(super) const fn template(
        name: &'static str,
        extensions: &'static [&'static str],
        outline: OutlineTemplate,
    ) -> Self {
        Self { name, extensions, file_names: &[], reader: Reader::Template(outline) }
    }

    /// Files that are only searched for words.
    pub(super) const fn unparsed(name: &'static str, extensions: &'static [&'static str]) -> Self {
        Self { name, extensions, file_names: &[], reader: Reader::Words }
    }

    /// Also claims the files that have exactly one of these names.
    pub(super) const fn with_file_names(self, file_names: &'static [&'static str]) -> Self {
        Self { file_names, ..self }
    }

    /// Whether a file with this name and extension is of this type.
    pub(crate) fn claims(&self, file_name: &str, extension: &str) -> bool {
        self.extensions.iter().any(|own| own.eq_ignore_ascii_case(extension)) || self.file_names.contains(&file_name)
    }
}
