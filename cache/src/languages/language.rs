//! The type that holds all the rules of one language.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use super::file_type::FileType;
use super::rules::checking::CheckingRules;
use super::rules::editing::EditingRules;
use super::rules::linking::LinkingRules;
use super::rules::navigation::NavigationRules;
use super::rules::projects::ProjectRules;
use super::rules::refactoring::RefactoringRules;
use super::rules::review::ReviewRules;
use super::rules::testing::TestingRules;
use crate::outliner::SyntaxRules;

/// Everything that differs between languages. Features read these rules, and never compare names.
///
/// Each language is one `static`, so two values are equal only if they are the same value.
pub struct Language {
    /// The name that settings and the server catalogue use, such as `csharp`.
    pub name: &'static str,
    /// The kinds of file that can use the language's names. The first one parses the code in templates.
    pub(crate) file_types: &'static [FileType],
    /// How declarations are read from a syntax tree.
    pub(crate) syntax: SyntaxRules,
    /// How source files are grouped into projects.
    pub projects: ProjectRules,
    /// How symbols are named, found and followed.
    pub navigation: NavigationRules,
    /// How declarations are laid out, edited and renamed.
    pub editing: EditingRules,
    /// What refactorings can do, and with which programs.
    pub refactoring: RefactoringRules,
    /// How an edit is checked for new errors.
    pub checking: CheckingRules,
    /// How the uses of names are linked to their declarations.
    pub linking: LinkingRules,
    /// How tests are recognized.
    pub testing: TestingRules,
    /// How code and its changes are measured and reviewed.
    pub review: ReviewRules,
}

impl Language {
    /// A language with no name, no files and the default rules, for others to build on.
    pub(super) const DEFAULT: Self = Self {
        name: "",
        file_types: &[],
        syntax: SyntaxRules::DEFAULT,
        projects: ProjectRules::DEFAULT,
        navigation: NavigationRules::DEFAULT,
        editing: EditingRules::DEFAULT,
        refactoring: RefactoringRules::DEFAULT,
        checking: CheckingRules::DEFAULT,
        linking: LinkingRules::DEFAULT,
        testing: TestingRules::DEFAULT,
        review: ReviewRules::DEFAULT,
    };
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Language {}

// No two languages share a name, so hashing and ordering by name agree with equality.
impl Hash for Language {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl Ord for Language {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name.cmp(other.name)
    }
}

impl PartialOrd for Language {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
