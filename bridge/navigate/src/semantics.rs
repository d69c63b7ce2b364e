//! This module says who is asked what names mean: a running server, or what one has said before.

use std::sync::Arc;

use symbridge_bindings::{Sought, StoredBindings};
use symbridge_cache::syntax::Kind;
use symbridge_servers::{Launch, Session, Siblings};

use crate::aliases::own_names;
use crate::resolve::Target;

/// A source of the compiler's answers. Both kinds give the same ones.
#[derive(Clone)]
pub enum Semantics {
    Server(Arc<Session>, Siblings),
    /// A question that these cannot answer in full fails with `RequestError::NotStored`. They leave siblings out.
    Stored(Arc<StoredBindings>),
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
        }
    }

    pub(crate) fn launch(&self) -> &Launch {
        match self {
            Self::Server(session, _) => session.launch(),
            Self::Stored(stored) => stored.launch(),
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
