//! Finds the names in a member to which the namespaces around its destination would give another meaning.
//!
//! `Item` may mean `A.Item` where the member is, and `B.Item` in the namespace `B` that it moves to. `B.Item` is then a
//! "rival" that captures the name.

use symbridge_base::error::Result;
use symbridge_cache::syntax::{Kind, Modifiers};
use symbridge_navigate::find::declarations_named;
use symbridge_navigate::links::Endpoint;
use symbridge_navigate::occurrences::Site;
use symbridge_workspace::Query;

use super::model::{Move, Name};
use crate::csharp::ParsedFile;
use crate::refactor::names::is_unqualified;
use crate::refactor::namespaces::{is_within, namespace_at};
use crate::refactor::usings::{self, Using};

/// The names that another of the project's types or extension methods could take over. Blocks.
///
/// `old_file` is the member's file.
pub(super) fn captured_names(query: &Query, the_move: &Move, old_file: &ParsedFile) -> Result<Vec<Site>> {
    let old = Scope::at(old_file, the_move.member.symbol().name_span.start);
    let new = Scope::at(&ParsedFile::of(the_move.destination.document().clone())?, the_move.destination_offset());

    let mut captured = Vec::new();
    for Name { site, meaning } in &the_move.names {
        let Some(name) = old_file.token_at(site.offset) else { continue };
        let lookup = if is_unqualified(name) { Lookup::Type } else { Lookup::ExtensionMethod };
        let own_namespace = match meaning {
            Some(Endpoint::At(declaration)) => {
                let Some(namespace) = providing_namespace(query, declaration, lookup) else { continue };
                Some(namespace)
            }
            Some(Endpoint::External(_)) => None,
            None => continue,
        };

        let is_rival_kind = |kind: Kind| kind.is_type() || kind == Kind::Method;
        let rivals = declarations_named(query, old_file.text(name), the_move.member.language(), is_rival_kind)?;
        let mut rival_namespaces = rivals.iter().filter_map(|rival| providing_namespace(query, rival, lookup));
        if rival_namespaces.any(|rival| may_take_over(&rival, own_namespace.as_deref(), &old, &new)) {
            captured.push(site.clone());
        }
    }
    Ok(captured)
}

/// Whether a name that comes from the namespace `own` in the `old` scope may come from `rival` in the `new` one.
///
/// `own` is `None` for a name from a library.
fn may_take_over(rival: &str, own: Option<&str>, old: &Scope, new: &Scope) -> bool {
    if own == Some(rival) {
        return false;
    }
    // The rival can win in two ways. The new place may see it better than the old one did. Or it is in a namespace
    // around the new place, and used to lose to a nearer one: on a move from `Shop.Core` to `Shop`, `Shop.Core.Item`
    // gives way to `Shop.Item`.
    let rival_comes_closer = new.nearness(rival) > old.nearness(rival);
    let own_recedes = own.is_some_and(|own| new.nearness(own) < old.nearness(own));
    rival_comes_closer || (own_recedes && new.nearness(rival) == Nearness::Enclosing)
}

/// The namespaces that code at one place sees.
struct Scope {
    namespace: String,
    usings: Vec<Using>,
}

/// How a scope sees a namespace. The compiler prefers a later variant to an earlier one.
#[derive(PartialEq, PartialOrd)]
enum Nearness {
    Unseen,
    Imported,
    Enclosing,
}

impl Scope {
    fn at(file: &ParsedFile, offset: u32) -> Self {
        Self { namespace: namespace_at(&file.document, offset), usings: usings::in_force(file, offset) }
    }

    fn nearness(&self, namespace: &str) -> Nearness {
        if is_within(&self.namespace, namespace) {
            Nearness::Enclosing
        } else if self.usings.contains(&Using::of_namespace(namespace)) {
            Nearness::Imported
        } else {
            Nearness::Unseen
        }
    }
}

/// What a namespace can provide for a name: a type if it stands alone, and an extension method if it follows a dot.
#[derive(Clone, Copy)]
enum Lookup {
    Type,
    ExtensionMethod,
}

/// The namespace through which `lookup` finds `declaration`, if it finds it through a namespace at all.
fn providing_namespace(query: &Query, declaration: &Site, lookup: Lookup) -> Option<String> {
    if !declaration.is_declaration {
        return None;
    }
    let document = query.workspace.document(&declaration.file).ok()?;
    let outline = &document.outline;
    let mut id = declaration.symbol()?;
    // `new Cart()` means a constructor, and names its type.
    if outline.symbols.get(id)?.kind == Kind::Constructor {
        id = outline.parent(id)?;
    }

    let is_provided = match lookup {
        Lookup::Type => outline.ancestors(id).all(|outer| outline.symbols[outer].kind.is_namespace()),
        Lookup::ExtensionMethod => outline.symbols[id].has(Modifiers::EXTENSION),
    };
    if is_provided { Some(namespace_at(&document, declaration.offset)) } else { None }
}
