//! This module finds the members that have to be renamed together with a member, where the server renames it alone:
//! those that it overrides, and all that override any of them.

use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_navigate::family::{family, symbol_at};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::references;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::clashes::check_declarations;
use super::places::EditedPlaces;

/// What a rename has to know of the target's overriding and overridden members.
#[derive(Default)]
pub(super) struct Related {
    /// Their declarations and uses that the server has not edited.
    pub(super) left_behind: Vec<Site>,
    /// Whether one of them is a library's, which cannot be renamed.
    pub(super) has_library_member: bool,
}

/// Fails if `new_name` is in use beside any of the related members.
pub(super) async fn related(
    query: &Query,
    target: &Target,
    new_name: &str,
    edited: &EditedPlaces,
    coverage: &mut Coverage,
) -> Result<Related> {
    if !may_have_members_left_behind(target) {
        return Ok(Related::default());
    }
    let family = family(query, target).await?;
    coverage.extend(family.coverage);

    let mut left_behind = Vec::new();
    for site in family.members {
        if edited.has(&site) || target.is_declared_at(&site) {
            continue;
        }
        let member = symbol_at(query, site.clone()).await?;
        check_declarations(query, &member, new_name).await?;

        let (found, its_coverage) = references(query, &member).await?;
        left_behind.extend(found.confirmed);
        left_behind.push(site);
        coverage.extend(its_coverage);
    }
    Ok(Related { left_behind, has_library_member: family.has_library_member })
}

/// Whether the target is a member of a type, in a language whose server renames a member alone.
fn may_have_members_left_behind(target: &Target) -> bool {
    let symbol = target.symbol();
    let is_member = target.owner().is_some_and(|owner| owner.kind.is_type()) && !symbol.kind.has_members();
    // In Python, `__total` is private to its class, and `__eq__` is the language's own.
    let is_private = symbol.name.starts_with("__");
    target.language().editing.rename_leaves_overrides && is_member && !is_private
}
