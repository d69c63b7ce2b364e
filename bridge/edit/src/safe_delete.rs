//! This module plans the deletion of a symbol that the compiler has shown to be unused.

use std::cmp::Reverse;

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::plural;
use symbridge_navigate::dispatch::{SortedReferences, sorted_references};
use symbridge_navigate::listing::site_list;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::References;
use symbridge_navigate::resolve::Target;
use symbridge_navigate::strings;
use symbridge_workspace::Query;

use crate::draft::Draft;
use crate::remarks::{Objection, SiteLines};
use crate::{declarations, implicit};

const LISTED_GENERATED_USES: usize = 5;

/// Plans to delete all declarations of `target`, such as the parts of a partial type, or a function's prototype and its
/// body. It fails if the symbol has a use.
pub async fn plan(query: &Query, target: Target) -> Result<Draft> {
    declarations::check_editable(target.document())?;
    let (SortedReferences { references: mut found, indirect }, coverage) = sorted_references(query, &target).await?;
    // Calls through a base count as uses. After the deletion they would run another implementation, or none.
    found.confirmed.extend(indirect);
    found.confirmed.sort_by_cached_key(Site::key);
    query.blocking(move |query| plan_with_references(query, &target, &found, coverage)).await
}

fn plan_with_references(query: &Query, target: &Target, found: &References, coverage: Coverage) -> Result<Draft> {
    check_unused(query, target, found)?;

    let name_path = target.name_path();
    let mut draft = Draft::new(query.workspace.clone(), format!("delete {name_path}"));
    if coverage.is_partial() {
        let sites: Vec<Site> = found.unverified.iter().map(|(site, _)| site.clone()).collect();
        let unverified = SiteLines::of(&query.workspace, &sites);
        draft.objections.push(Objection::MayStillBeUsed { name_path: name_path.clone(), coverage, unverified });
    }
    let mut in_strings = strings::naming(query, target)?;
    in_strings.retain(|site| !is_within(target, site));
    if !in_strings.is_empty() {
        let sites = SiteLines::of(&query.workspace, &in_strings);
        draft.objections.push(Objection::NamedOutsideCode { name_path: name_path.clone(), sites });
    }
    if let Some(reason) = implicit::any(target) {
        draft.objections.push(Objection::UsedImplicitly { name_path, reason });
    }

    delete_declarations(query, target, &mut draft)?;
    Ok(draft)
}

/// Fails if any code uses the symbol, other than its own declarations.
fn check_unused(query: &Query, target: &Target, found: &References) -> Result<()> {
    // A name in a comment or a string does not forbid the deletion. For strings that may mean the symbol, the caller adds an
    // objection, which `allow_errors` can overrule.
    let uses: Vec<Site> =
        found.confirmed.iter().filter(|site| !site.is_prose && !is_within(target, site)).cloned().collect();
    // `elsewhere` has the uses that are in no file of the project, such as those in generated code.
    let count = uses.len() + found.elsewhere.len();
    if count == 0 {
        return Ok(());
    }

    let header = format!("{} has {}, so it was not deleted", target.name_path(), plural(count, "use"));
    let mut listed = site_list(&query.workspace, &header, &uses);
    for (place, line) in found.elsewhere.iter().take(LISTED_GENERATED_USES) {
        listed += &format!("\n{place}\n  {line}");
    }
    Err(Code::Refused.error(format!("{listed}\nRemove them first, or together with it in one apply_edits")))
}

/// Whether `site` is inside one of the target's declarations, as a recursive call is.
fn is_within(target: &Target, site: &Site) -> bool {
    let mut declarations = target.declarations.iter();
    declarations.any(|(document, id)| {
        document.path == site.file.path && document.outline.symbols[*id].extent.holds(site.offset)
    })
}

fn delete_declarations(query: &Query, target: &Target, draft: &mut Draft) -> Result<()> {
    // Each file's last declaration is deleted first, so that the offsets of the earlier ones stay right.
    let mut in_order = target.declarations.clone();
    in_order.sort_by_key(|(document, id)| (document.path.clone(), Reverse(*id)));

    for (document, id) in in_order {
        let path = query.workspace.destination(&document.path)?;
        // The draft's outline is the grammar's alone, so the symbol may have another id there, or be missing.
        let name_span = document.outline.symbols[id].name_span;
        let current = draft.document(&path)?;
        let Some(id) = current.outline.symbols.iter().position(|symbol| symbol.name_span == name_span) else {
            let problem = format!("the grammar does not show {} in {path}", target.name_path());
            return Err(Code::Refused.error(format!("{problem}. Use apply_edits with replace_text")));
        };
        draft.replace(&path, &declarations::delete(&current, id)?)?;
    }
    Ok(())
}
