//! This file finds the place of a new import statement, as the usual sorters would: in its group, and by the alphabet.

use symbridge_cache::languages::rules::refactoring::Refactorer;
use symbridge_cache::text::Replacement;

use super::model::{ImportedName, Placed};
use super::{end_of_line, python};
use crate::declarations::start_with_comments_at;
use crate::parsed::Parsed;

/// Where a module comes from. Imports are grouped in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Language,
    Package,
    Project,
}

/// Returns the edit that puts the statement `text`, which imports `name`, among the imports `present`, if there are any.
pub(super) fn insertion_among(
    file: &Parsed,
    present: &[&Placed],
    name: &ImportedName,
    text: &str,
) -> Option<Replacement> {
    let own_origin = origin(file.refactorer, &name.module);
    let origin_of = |placed: &Placed| origin(file.refactorer, &placed.name.module);
    let below = |placed: &Placed, gap: &str| {
        Replacement::insertion(end_of_line(file.source(), placed.statement.end), format!("{gap}{text}"))
    };
    let above = |placed: &Placed, gap: &str| {
        Replacement::insertion(start_with_comments_at(&file.document, placed.statement.start), format!("{text}{gap}"))
    };

    let mut group = present.to_vec();
    group.retain(|placed| origin_of(placed) == own_origin && placed.name.is_export() == name.is_export());
    // Python's own library, other packages and the project's are all written alike, but stand in groups of their own.
    let top_of = |module: &str| module.split('.').next().unwrap_or_default().to_owned();
    let is_of_same_package = |placed: &&Placed| top_of(&placed.name.module) == top_of(&name.module);
    if file.refactorer == Refactorer::Python && group.iter().any(is_of_same_package) {
        group.retain(is_of_same_package);
    }
    if let Some(previous) = group.iter().rfind(|placed| placed.name.module <= name.module) {
        return Some(below(previous, "\n"));
    }
    if let Some(next) = group.first() {
        return Some(above(next, "\n"));
    }

    // It begins a group. Scripts seldom set their groups apart.
    let gap = if file.refactorer == Refactorer::TypeScript { "\n" } else { "\n\n" };
    match present.iter().rfind(|placed| origin_of(placed) <= own_origin) {
        Some(previous) => Some(below(previous, gap)),
        None => Some(above(present.first()?, gap)),
    }
}

fn origin(refactorer: Refactorer, module: &str) -> Origin {
    let first = module.split(':').next().unwrap_or_default();
    match refactorer {
        Refactorer::Rust if matches!(first, "std" | "core" | "alloc") => Origin::Language,
        Refactorer::Rust if matches!(first, "crate" | "self" | "super") => Origin::Project,
        Refactorer::Python if module == python::FUTURE => Origin::Language,
        _ if module.starts_with('.') => Origin::Project,
        _ => Origin::Package,
    }
}
