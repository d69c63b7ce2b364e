//! The questions that features ask of a language, in one struct for each group of features.

pub mod checking;
pub mod editing;
pub mod linking;
mod name_scope;
pub mod navigation;
pub mod projects;
pub mod refactoring;
pub mod review;
pub mod testing;

pub use name_scope::NameScope;
