//! This module asks a server's own call hierarchy or type hierarchy for the relatives of a symbol.
//!
//! The *relatives* are its direct callers, callees, base types or derived types, as the [`Relation`] says.

use symbridge_servers::{Relation, Relative};
use symbridge_workspace::{Query, RequestError};

use crate::binding::DefinitionReader;
use crate::links::Endpoint;
use crate::resolve::Target;
use crate::semantics::Semantics;
use crate::supertypes::base_name;

/// Returns each relative with where it is declared. There are none without a server, or if it has no such request.
pub(crate) async fn relatives_from_server(
    query: &Query,
    semantics: Option<&Semantics>,
    target: &Target,
    relation: Relation,
) -> Result<Vec<(Endpoint, Relative)>, RequestError> {
    let Some(semantics) = semantics.cloned() else { return Ok(Vec::new()) };
    let (document, offset) = target.loaded_name(&query.workspace);
    let relatives = semantics.relatives(query, relation, document, offset).await?.unwrap_or_default();

    let locate = move |query: &Query| {
        let mut reader = DefinitionReader::new(&query.workspace.index, semantics.launch());
        let mut located = Vec::new();
        for relative in relatives {
            // A server's label may hold more than the name, as `Shop.Repo<T>` does. `base_name` takes `Repo` from it.
            if let Some(definition) = reader.definition(&relative.declaration)
                && let Some(end) = Endpoint::by_name(definition, base_name(&relative.label))
            {
                located.push((end, relative));
            }
        }
        Ok(located)
    };
    Ok(query.blocking(locate).await?)
}
