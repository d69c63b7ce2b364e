//! Deletes a symbol that the compiler has shown to be unused.

use std::cmp::Reverse;

use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::plural;
use symbridge_navigate::listing::site_list;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::references;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use crate::{Draft, Objection, SiteLines, declarations, implicit};

/// All of its declarations go: the parts of a partial type, a function's prototype and body.
pub async fn plan(query: &Query, target: Target) -> Result<Draft> {
    let (found, coverage) = references(query, &target).await?;
    query
        .blocking(move |query| {
            let is_outside = |site: &Site| {
                let mut own = target.declarations.iter().filter(|(document, _)| document.path == site.file.path);
                !site.is_prose && !own.any(|(document, id)| document.outline.symbols[*id].extent.holds(site.offset))
            };
            let name = target.name_path();
            let uses: Vec<Site> = found.confirmed.into_iter().filter(is_outside).collect();
            let doubted: Vec<Site> = found.unverified.iter().map(|(site, _)| site.clone()).collect();
            let count = uses.len() + found.elsewhere.len();
            if count > 0 {
                let header = format!("{name} has {}, so it was not deleted", plural(count, "use"));
                let generated = found.elsewhere.iter().take(5).map(|(place, line)| format!("\n{place}\n  {line}"));
                let listed = site_list(&query.workspace, &header, &uses) + &generated.collect::<String>();
                return Err(
                    Code::Refused.error(format!("{listed}\nRemove them first, or together with it in one apply_edits"))
                );
            }
            let mut draft = Draft::new(query.workspace.clone(), format!("delete {name}"));
            if coverage.is_partial() {
                let unverified = SiteLines::of(&query.workspace, &doubted);
                draft.objections.push(Objection::MayStillBeUsed { name_path: name.clone(), coverage, unverified });
            }
            let unseen =
                [implicit::by_language, implicit::called_unseen, implicit::by_attribute, implicit::numbers_the_next]
                    .iter()
                    .find_map(|why| why(&target));
            draft.objections.extend(unseen.map(|reason| Objection::UsedImplicitly { name_path: name.clone(), reason }));
            let mut declarations = target.declarations.clone();
            declarations.sort_by_key(|(document, id)| (document.path.clone(), Reverse(*id)));
            // From the end of each file, so that the places of those to come stay as they are.
            for (document, id) in declarations {
                let (path, name_span) =
                    (query.workspace.destination(&document.path)?, document.outline.symbols[id].name_span);
                let current = draft.document(&path)?;
                let id = current.outline.symbols.iter().position(|it| it.name_span == name_span).ok_or_else(|| {
                    Code::Refused
                        .error(format!("the grammar does not show {name} in {path}. Use apply_edits with replace_text"))
                })?;
                draft.replace(&path, &declarations::delete(&current, id)?)?;
            }
            Ok(draft)
        })
        .await
}
