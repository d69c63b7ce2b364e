//! The places in the repository that name what an upgrade breaks.

use std::collections::{BTreeMap, BTreeSet};

use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_base::gap::Gap;
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::words;
use symbridge_navigate::links::Endpoint;
use symbridge_navigate::occurrences::{Site, occurrences};
use symbridge_navigate::references::definitions;
use symbridge_workspace::Query;

use super::Difference;

pub struct Uses {
    pub confirmed: Vec<Site>,
    /// They have the name, and no server has said what it means there.
    pub unverified: Vec<Site>,
    pub coverage: Coverage,
}

/// A server is started only if some file has one of the names.
pub async fn uses(query: &Query, breaking: &[Difference], asks_server: bool) -> Result<Uses> {
    let mut owners: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (name, owner) in breaking.iter().map(|it| &it.named) {
        for name in
            [Some(name.as_str()), name.strip_suffix("Attribute")].into_iter().flatten().filter(|it| !it.is_empty())
        {
            owners.entry(name.to_owned()).or_default().insert(owner.clone());
        }
    }
    let find = move |query: &Query| {
        let mut coverage = if asks_server { Coverage::complete() } else { Coverage::syntax() };
        let is_csharp = |path: &RelPath| query.workspace.language_of(path).is_some_and(|it| it == "csharp");
        let mut named = Vec::new();
        for (name, owners) in owners {
            named.extend(
                occurrences(query, &name, is_csharp, &mut coverage).into_iter().map(|site| (site, owners.clone())),
            );
        }
        named.sort_by_cached_key(|(site, _)| site.key());
        Ok((named.into_iter().unzip(), coverage))
    };
    let ((sites, owners), mut coverage): ((Vec<Site>, Vec<BTreeSet<String>>), _) = query.blocking(find).await?;
    if !asks_server || sites.is_empty() {
        return Ok(Uses { confirmed: Vec::new(), unverified: sites, coverage });
    }
    let asked = &sites;
    let answer = query.with_server("csharp", |session| async move { definitions(query, &session, asked).await }).await;
    let meanings = match answer.and_then(|it| it) {
        Ok(meanings) => meanings,
        Err(why) => {
            coverage.add(Gap::NoServerAnswer { error: why });
            return Ok(Uses { confirmed: Vec::new(), unverified: sites, coverage });
        }
    };
    let (mut confirmed, mut unverified) = (Vec::new(), Vec::new());
    for ((site, owners), meaning) in sites.into_iter().zip(owners).zip(meanings) {
        match meaning {
            // Decompiled files are named after their outermost type.
            Some(Endpoint::External(place))
                if words(place.rsplit(['/', '\\']).next().unwrap_or_default()).any(|it| owners.contains(it)) =>
            {
                confirmed.push(site)
            }
            Some(_) => {}
            None => unverified.push(site),
        }
    }
    if !unverified.is_empty() {
        coverage.add(Gap::UnresolvedPackageUses { count: unverified.len() });
    }
    Ok(Uses { confirmed, unverified, coverage })
}
