//! This file binds names by what is stored, with no server.

use std::collections::HashSet;
use std::sync::Arc;

use symbridge_base::error::Result;
use symbridge_bindings::{Located, Meaning, StoredBindings};
use symbridge_workspace::{Query, RequestError};

use super::definition::{Binding, Definition, definition_at, is_misplaced, word_at};
use super::requests::Bindings;
use crate::occurrences::Site;

/// As [`bind`](super::bind). The sites must be grouped by file.
pub(crate) async fn bind_stored(
    query: &Query,
    stored: &Arc<StoredBindings>,
    sites: &[Site],
) -> Result<Bindings, RequestError> {
    let mut files: Vec<_> = sites.iter().map(|site| site.file.path.clone()).collect();
    files.dedup();
    files.retain(|path| stored.launch().reads(path));
    stored.require(query, files).await?;

    let stored = stored.clone();
    let sites = sites.to_vec();
    let read = move |query: &Query| {
        let mut bindings = Bindings { found: Vec::new(), compiled_alone: HashSet::new(), has_asked: false };
        for site in &sites {
            if !stored.launch().reads(&site.file.path) {
                bindings.found.push(None);
                continue;
            }
            let Some(meaning) = stored.meaning(query, &site.file, site.offset) else { return Ok(None) };
            if matches!(meaning, Meaning::NotCompiled) {
                bindings.compiled_alone.insert(site.file.path.clone());
            }
            let binding = binding_of(query, &stored, site, &meaning)?;
            // What a project lacked may be why. A server would try to get it again, and could say what it is.
            if binding.is_empty() && !stored.is_whole() {
                return Ok(None);
            }
            bindings.found.push(Some(binding));
        }
        Ok(Some(bindings))
    };
    query.blocking(read).await?.ok_or(RequestError::NotStored)
}

/// Turns the stored `meaning` of the name at `site` into definitions. Blocks.
pub fn binding_of(query: &Query, stored: &StoredBindings, site: &Site, meaning: &Meaning) -> Result<Binding> {
    let places = match meaning {
        Meaning::Symbols(places) => places,
        Meaning::NotCode => return Ok(vec![Definition::NotCode]),
        Meaning::Unknown | Meaning::NotCompiled => return Ok(Binding::new()),
    };
    let asked = stored.document(query, &site.file.path)?;
    let mut binding = Binding::new();
    for place in places {
        match stored.locate(query, place)? {
            Located::InSource(document, offset) => {
                let definition = definition_at(&document, offset);
                binding.extend(definition.filter(|it| !is_misplaced(it, &document, word_at(&asked, site.offset))));
            }
            Located::Elsewhere(location) => binding.push(Definition::External(location)),
        }
    }
    Ok(binding)
}

/// The definition at a place that the stored bindings have given.
pub(crate) fn definition_of(located: Located) -> Option<Definition> {
    match located {
        Located::InSource(document, offset) => definition_at(&document, offset),
        Located::Elsewhere(location) => Some(Definition::External(location)),
    }
}
