//! This file writes a server's bindings into a question's transcript, and reads them from there.

use std::collections::HashSet;
use std::sync::Arc;

use symbridge_base::error::Result;
use symbridge_bindings::{KeptAnswers, Place};
use symbridge_workspace::{Query, RequestError};

use super::definition::{Binding, Definition};
use super::requests::{Bindings, bind};
use crate::occurrences::Site;

/// As [`bind`]. The sites must be grouped by file.
pub(crate) async fn bind_kept(
    query: &Query,
    kept: &Arc<KeptAnswers>,
    sites: &[Site],
) -> Result<Bindings, RequestError> {
    let Some(session) = kept.session() else {
        let kept = kept.clone();
        let sites = sites.to_vec();
        return query.blocking(move |query| read(query, &kept, &sites)).await?.ok_or(RequestError::NotStored);
    };
    let bindings = bind(query, session, sites, query.cross_check_deadline()).await?;
    for (site, binding) in sites.iter().zip(&bindings.found) {
        kept.note_definition(&site.file.path, site.offset, binding.iter().flatten().filter_map(place_of).collect());
    }
    Ok(bindings)
}

fn place_of(definition: &Definition) -> Option<Place> {
    match definition {
        Definition::Project(site) => Some(Place::AtOffset { path: site.file.path.clone(), offset: site.offset }),
        Definition::External(location) => Some(Place::Elsewhere(location.clone())),
        Definition::NotCode => None,
    }
}

/// It is `None` if the transcript lacks one of the sites. Blocks.
fn read(query: &Query, kept: &KeptAnswers, sites: &[Site]) -> Result<Option<Bindings>> {
    let mut found = Vec::new();
    for site in sites {
        let Some(places) = kept.definition(&site.file.path, site.offset) else { return Ok(None) };
        let mut binding = Binding::new();
        for place in places {
            binding.push(match place {
                Place::AtOffset { path, offset } => {
                    Definition::Project(Site::at(&query.workspace.read(&path)?, offset))
                }
                Place::Elsewhere(location) => Definition::External(location),
                Place::InSkeleton { .. } => return Ok(None),
            });
        }
        found.push(Some(binding));
    }
    Ok(Some(Bindings { found, compiled_alone: HashSet::new(), has_asked: false }))
}
