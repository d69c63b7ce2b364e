//! This module says who is asked what names mean: a running server, or what one has said before.

use std::sync::Arc;

use symbridge_bindings::{KeptAnswers, Sought, StoredBindings};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Kind;
use symbridge_servers::{Launch, Location, Relation, Relative, Session, Siblings};
use symbridge_workspace::{Query, RequestError};

use crate::aliases::own_names;
use crate::resolve::Target;

/// A source of the compiler's answers. All kinds give the same ones.
#[derive(Clone)]
pub enum Semantics {
    Server(Arc<Session>, Siblings),
    /// A question that these cannot answer in full fails with `RequestError::NotStored`. They leave siblings out.
    Stored(Arc<StoredBindings>),
    /// A server whose answers are written down, or the answers that were. Those can fail in the same way.
    Kept(Arc<KeptAnswers>),
}

impl Semantics {
    /// Asks `session` for all that a change has to take along.
    pub fn of_server(session: &Arc<Session>) -> Self {
        Self::Server(session.clone(), Siblings::Included)
    }

    /// The server, for the questions that only a running one can answer.
    pub(crate) fn session(&self) -> Option<&Arc<Session>> {
        match self {
            Self::Server(session, _) => Some(session),
            Self::Stored(_) => None,
            Self::Kept(kept) => kept.session(),
        }
    }

    pub(crate) fn launch(&self) -> &Launch {
        match self {
            Self::Server(session, _) => session.launch(),
            Self::Stored(stored) => stored.launch(),
            Self::Kept(kept) => kept.launch(),
        }
    }

    /// As [`Session::references`]. Stored bindings have a search of their own.
    pub(crate) async fn references(
        &self,
        query: &Query,
        document: &Document,
        offset: u32,
    ) -> Result<Vec<Location>, RequestError> {
        match self {
            Self::Server(session, siblings) => {
                Ok(query.in_time(session.references(document, offset, *siblings)).await?)
            }
            Self::Stored(_) => Err(RequestError::NotStored),
            Self::Kept(kept) => query.in_time(async { Ok(kept.references(document, offset).await) }).await?,
        }
    }

    /// As [`Session::implementations`]. Stored bindings have a search of their own.
    pub(crate) async fn implementations(
        &self,
        query: &Query,
        document: &Document,
        offset: u32,
    ) -> Result<Option<Vec<Location>>, RequestError> {
        match self {
            Self::Server(session, _) => Ok(query.in_time(session.implementations(document, offset)).await?),
            Self::Stored(_) => Err(RequestError::NotStored),
            Self::Kept(kept) => query.in_time(async { Ok(kept.implementations(document, offset).await) }).await?,
        }
    }

    /// As [`Session::relatives`]. Stored bindings have no hierarchies, like the server that has made them.
    pub(crate) async fn relatives(
        &self,
        query: &Query,
        relation: Relation,
        document: &Document,
        offset: u32,
    ) -> Result<Option<Vec<Relative>>, RequestError> {
        match self {
            Self::Server(session, _) => Ok(query.in_time(session.relatives(relation, document, offset)).await?),
            Self::Stored(_) => Ok(None),
            Self::Kept(kept) => query.in_time(async { Ok(kept.relatives(relation, document, offset).await) }).await?,
        }
    }

    /// Whether the server has had trouble with loading. Stored bindings give no answer to which that could matter.
    pub(crate) fn has_load_warnings(&self) -> bool {
        self.session().is_some_and(|session| !session.warnings().is_empty())
    }
}

/// Describes `target` for a search of the stored bindings.
pub(crate) fn sought(target: &Target) -> Sought {
    let mut declarations = Vec::new();
    for (document, id) in &target.declarations {
        let symbols = &document.outline.symbols;
        declarations.push((document.clone(), symbols[*id].name_span.start));
        // `[Audit]` is bound to the attribute's constructor alone.
        let constructors = document.outline.children(Some(*id)).filter(|&it| symbols[it].kind == Kind::Constructor);
        declarations.extend(constructors.map(|it| (document.clone(), symbols[it].name_span.start)));
    }
    Sought { symbol: target.symbol().clone(), declarations, names: own_names(target) }
}
