//! This module keeps a rename from changing the keys that shorthands make.
//!
//! In `const tools = { twice }; tools.twice()`, a server counts `tools.twice` among the uses of the function. But when
//! the function is renamed, the object keeps its key: `{ twice: double }`.

use std::collections::HashSet;
use std::sync::Arc;

use symbridge_base::error::Result;
use symbridge_navigate::binding::{Definition, bind};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_servers::Session;
use symbridge_workspace::Query;

use super::places::EditedPlaces;

/// Takes out of `uses` those that the server has not `edited`, and that mean a key which another of them declares.
pub(super) async fn drop_uses_of_keys(
    query: &Query,
    target: &Target,
    uses: &mut Vec<Site>,
    edited: &EditedPlaces,
) -> Result<()> {
    let missed: Vec<Site> = uses.iter().filter(|site| !edited.has(site)).cloned().collect();
    if target.language().editing.shorthands.is_none() || missed.is_empty() {
        return Ok(());
    }
    let sites = &missed;
    let ask = |session: Arc<Session>| async move { bind(query, &session, sites, query.cross_check_deadline()).await };
    let bindings = query.with_server(target.language().name, ask).await??.found;

    let in_code: HashSet<_> = uses.iter().filter(|site| !site.is_import).map(Site::key).collect();
    let mut of_keys = HashSet::new();
    for (site, binding) in missed.iter().zip(bindings) {
        for definition in binding.unwrap_or_default() {
            if let Definition::Project(key) = definition
                && key.key() != site.key()
                && in_code.contains(&key.key())
            {
                of_keys.insert(site.key());
            }
        }
    }
    uses.retain(|site| !of_keys.contains(&site.key()));
    Ok(())
}
