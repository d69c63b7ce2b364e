//! The languages that are understood, each as one [`Language`] value in a file of its own.
//!
//! To add a language, write its file, declare its module here, and add it to `LANGUAGES`.
//!
//! Each file has the same order. `LANGUAGE` comes first. Then comes a constant for each group of [`rules`] in which the
//! language differs from the defaults, each followed by its helpers. `SYNTAX` comes last, with the functions that read
//! the syntax tree. In a language that has a folder, those are in `syntax.rs`.
//!
//! The functions that read the tree share these words:
//!
//! - `cx` is the `Collector`, which knows where the walk is and takes what is found. The *current node* is the one that
//!   `declare` was called with, and `cx.ancestor(0)` is its parent.
//! - A node's *parts* are all its children. Its *items* are the named ones, without comments.
//! - *Prose* is text that is not code: comments, and the literal parts of strings.
//! - A declaration's signature ends where its `body` begins. So a long value is passed as the body, to leave it out.
//! - `declare` and many `add_` functions return `Option<()>` only so that `?` can give up on half-written code.

mod bash;
mod common;
mod cpp;
mod csharp;
mod dart;
mod elixir;
mod file_type;
mod go;
mod imports;
mod java;
mod kotlin;
mod language;
mod lexer;
mod lua;
mod masks;
mod php;
mod python;
mod razor;
mod ruby;
pub mod rules;
mod rust;
#[cfg(test)]
mod tests;
mod typescript;

pub(crate) use file_type::{EmbeddedCode, FileType, Reader};
pub use language::Language;
pub use rules::checking::CheckingRules;
pub use rules::editing::EditingRules;
pub use rules::linking::LinkingRules;
pub use rules::navigation::NavigationRules;
pub use rules::projects::ProjectRules;
pub use rules::refactoring::RefactoringRules;
pub use rules::review::ReviewRules;
pub use rules::testing::TestingRules;

use crate::outliner::SyntaxRules;

/// Every language. `PLAIN` comes first, which is how `Grammar::PLAIN` finds it.
pub(crate) static LANGUAGES: &[&Language] = &[
    &PLAIN,
    &csharp::LANGUAGE,
    &typescript::LANGUAGE,
    &python::LANGUAGE,
    &rust::LANGUAGE,
    &go::LANGUAGE,
    &java::LANGUAGE,
    &kotlin::LANGUAGE,
    &cpp::LANGUAGE,
    &ruby::LANGUAGE,
    &php::LANGUAGE,
    &bash::LANGUAGE,
    &dart::LANGUAGE,
    &elixir::LANGUAGE,
    &lua::LANGUAGE,
];

/// Stands for the files of no known language. They are searched for names, but not parsed.
static PLAIN: Language = Language { file_types: &[FileType::unparsed("plain", &[])], ..Language::DEFAULT };

impl Language {
    /// Every known language, which leaves out [`Language::plain`].
    pub fn all() -> impl Iterator<Item = &'static Language> {
        LANGUAGES.iter().copied().filter(|language| !language.is_plain())
    }

    /// The language whose [`Language::name`] is exactly `name`.
    pub fn named(name: &str) -> Option<&'static Language> {
        Self::all().find(|language| language.name == name)
    }

    /// The value for files of no known language. It has an empty name and the default rules.
    pub fn plain() -> &'static Language {
        &PLAIN
    }

    /// Whether this is [`Language::plain`].
    pub fn is_plain(&self) -> bool {
        self == &PLAIN
    }
}
