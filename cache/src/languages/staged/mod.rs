//! The values of each language's feature rules, by group.

pub(super) mod checking;
pub(super) mod editing;
pub(super) mod linking;
pub(super) mod navigation;
pub(super) mod projects;
pub(super) mod review;
pub(super) mod testing;
