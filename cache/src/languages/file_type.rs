//! The kinds of file that a language has, and how each kind is read.

use crate::outline::{Outline, Skip};
use crate::outliner::Parser;
use crate::text::Span;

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
    /// The file has code of the language among other text. The function finds it, for the language's first file type.
    ///
    /// Code that `is_escaped` is encoded, as a notebook's is in JSON strings. It is only roughly restored, so what the
    /// grammar cannot read is not taken for an error, and its declarations cannot be edited.
    Embedded { find_code: fn(&str) -> EmbeddedCode, is_escaped: bool },
    /// The file can use the language's names, but no grammar here can read it. Only its words are known.
    Words,
}

type OutlineTemplate = fn(&Parser, &str) -> Result<Outline, Skip>;

/// The code in a file of another form.
pub(crate) struct EmbeddedCode {
    /// The file's bytes with everything else blanked out, so that the code keeps its offsets.
    pub(crate) code: Vec<u8>,
    /// The parts of the file whose words cannot be names.
    pub(crate) prose: Vec<Span>,
}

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

    /// Files that hold code among other text. See [`Reader::Embedded`].
    pub(super) const fn embedding(
        name: &'static str,
        extensions: &'static [&'static str],
        find_code: fn(&str) -> EmbeddedCode,
        is_escaped: bool,
    ) -> Self {
        Self { name, extensions, file_names: &[], reader: Reader::Embedded { find_code, is_escaped } }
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
