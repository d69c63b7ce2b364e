//! The names in a member that the namespaces around its destination would give another meaning.

use symbridge_base::error::Result;
use symbridge_cache::syntax::{Kind, Symbol};
use symbridge_navigate::find::declarations_named;
use symbridge_navigate::links::Endpoint;
use symbridge_navigate::occurrences::Site;
use symbridge_workspace::Query;

use super::Move;
use crate::refactor::code::Code;
use crate::refactor::names::{is_unqualified, is_within, namespace_at};
use crate::refactor::usings;

/// A lookup prefers the later.
#[derive(PartialEq, PartialOrd)]
enum Reach {
    Unseen,
    Imported,
    Enclosing,
}

struct Scope {
    namespace: String,
    directives: Vec<String>,
}

impl Scope {
    fn at(code: &Code, symbol: &Symbol) -> Self {
        let offset = symbol.name_span.start;
        Self { namespace: namespace_at(&code.document, offset), directives: usings::in_force(code, offset) }
    }

    fn reach(&self, namespace: &str) -> Reach {
        if is_within(&self.namespace, namespace) {
            Reach::Enclosing
        } else if self.directives.contains(&usings::of_namespace(namespace)) {
            Reach::Imported
        } else {
            Reach::Unseen
        }
    }
}

/// Those that another of the project's types or extension methods could take over. Blocks.
pub(super) fn captured_names(query: &Query, moving: &Move) -> Result<Vec<Site>> {
    let (home, there) = (Code::of(moving.member.document().clone())?, Code::of(moving.destination.document().clone())?);
    let (old, new) = (Scope::at(&home, moving.member.symbol()), Scope::at(&there, moving.destination.symbol()));
    let mut captured = Vec::new();
    for (site, meaning) in &moving.names {
        let Some(name) = home.token_at(site.offset) else { continue };
        let is_bare = is_unqualified(name);
        let own = match meaning {
            Some(Endpoint::At(at)) => match providing_namespace(query, at, is_bare) {
                None => continue,
                namespace => namespace,
            },
            Some(Endpoint::External(_)) => None,
            None => continue,
        };
        let recedes = own.as_ref().is_some_and(|it| new.reach(it) < old.reach(it));
        let wins = |rival: String| {
            own.as_ref() != Some(&rival)
                && (new.reach(&rival) > old.reach(&rival) || recedes && new.reach(&rival) == Reach::Enclosing)
        };
        let rivals = declarations_named(query, home.text(name), moving.member.language(), |it| {
            it.is_type() || it == Kind::Method
        })?;
        let is_captured = rivals.iter().filter_map(|it| providing_namespace(query, it, is_bare)).any(wins);
        captured.extend(is_captured.then(|| site.clone()));
    }
    Ok(captured)
}

/// A namespace provides its types to bare names, and its extension methods to names after a dot.
fn providing_namespace(query: &Query, declaration: &Site, is_bare: bool) -> Option<String> {
    let document = query.workspace.document(&declaration.file).ok()?;
    let (outline, id) = (&document.outline, declaration.symbol().filter(|_| declaration.is_declaration)?);
    let id = if outline.symbols.get(id)?.kind == Kind::Constructor { outline.parent(id)? } else { id };
    let is_provided = match is_bare {
        true => outline.ancestors(id).all(|it| outline.symbols[it].kind.is_namespace()),
        false => outline.symbols[id].signature.contains("(this "),
    };
    is_provided.then(|| namespace_at(&document, declaration.offset))
}
