//! Finds the places in the repository that name what an upgrade breaks.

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

use super::difference::Difference;
use crate::csharp::LANGUAGE;

pub struct Uses {
    /// The server says that these name something in a type with a breaking change.
    pub confirmed: Vec<Site>,
    /// These have the name, and no server has said what it means there.
    pub unverified: Vec<Site>,
    pub coverage: Coverage,
}

/// For each name to look for, the outermost types in which something of that name is broken.
type TypesByName = BTreeMap<String, BTreeSet<String>>;

/// A place that holds the name of something broken. It is a use only if the name there belongs to one of
/// `broken_types`.
struct Mention {
    site: Site,
    broken_types: BTreeSet<String>,
}

/// Finds the uses of what `breaking` lists. A server is started only if some file has one of the names.
///
/// Without `asks_server`, which is for `mode=syntax`, every place that has one of the names is listed as unverified.
pub async fn uses(query: &Query, breaking: &[Difference], asks_server: bool) -> Result<Uses> {
    let names = names_to_find(breaking);
    let mut coverage = if asks_server { Coverage::complete() } else { Coverage::syntax() };
    let find = move |query: &Query| Ok((find_mentions(query, names, &mut coverage), coverage));
    let (mentions, mut coverage) = query.blocking(find).await?;

    let sites: Vec<Site> = mentions.iter().map(|mention| mention.site.clone()).collect();
    if !asks_server || sites.is_empty() {
        return Ok(Uses { confirmed: Vec::new(), unverified: sites, coverage });
    }

    match ask_definitions(query, &sites).await {
        Ok(meanings) => Ok(classify(mentions, meanings, coverage)),
        Err(error) => {
            coverage.add(Gap::NoServerAnswer { error });
            Ok(Uses { confirmed: Vec::new(), unverified: sites, coverage })
        }
    }
}

fn names_to_find(breaking: &[Difference]) -> TypesByName {
    let mut names = TypesByName::new();
    for difference in breaking {
        let name = difference.name_in_code.as_str();
        // `[Route]` names the type `RouteAttribute`.
        let short_name = name.strip_suffix("Attribute").unwrap_or_default();
        for spelling in [name, short_name] {
            if !spelling.is_empty() {
                names.entry(spelling.to_owned()).or_default().insert(difference.outermost_type.clone());
            }
        }
    }
    names
}

/// The places in C# files that hold one of `names`, in order. Blocks.
fn find_mentions(query: &Query, names: TypesByName, coverage: &mut Coverage) -> Vec<Mention> {
    let is_csharp = |path: &RelPath| query.workspace.language_of(path).is_some_and(|language| language == LANGUAGE);
    let mut mentions = Vec::new();
    for (name, broken_types) in names {
        for site in occurrences(query, &name, is_csharp, coverage) {
            mentions.push(Mention { site, broken_types: broken_types.clone() });
        }
    }
    mentions.sort_by_cached_key(|mention| mention.site.key());
    mentions
}

async fn ask_definitions(query: &Query, sites: &[Site]) -> Result<Vec<Option<Endpoint>>> {
    query.with_server(LANGUAGE, |session| async move { definitions(query, &session, sites).await }).await?
}

/// Sorts the mentions by what the server says they mean: a broken declaration (confirmed), something else (dropped), or
/// nothing (unverified).
fn classify(mentions: Vec<Mention>, meanings: Vec<Option<Endpoint>>, coverage: Coverage) -> Uses {
    let mut uses = Uses { confirmed: Vec::new(), unverified: Vec::new(), coverage };
    for (mention, meaning) in mentions.into_iter().zip(meanings) {
        match meaning {
            Some(Endpoint::External(place)) if is_in_any(&place, &mention.broken_types) => {
                uses.confirmed.push(mention.site)
            }
            Some(_) => {}
            None => uses.unverified.push(mention.site),
        }
    }
    if !uses.unverified.is_empty() {
        uses.coverage.add(Gap::UnresolvedPackageUses { count: uses.unverified.len() });
    }
    uses
}

/// Whether `place` is in the decompiled source of one of `types`. Such a file is named after its outermost type, so a
/// place in `Cart` or in `Cart.Line` reads like `…/Cart.cs:120`.
fn is_in_any(place: &str, types: &BTreeSet<String>) -> bool {
    let file_name = place.rsplit(['/', '\\']).next().unwrap_or_default();
    words(file_name).any(|word| types.contains(word))
}
