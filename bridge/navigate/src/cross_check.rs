//! Holds a server's answer against the index.
//!
//! A server answers for what it has loaded and understood, and says nothing of the rest. So a place
//! that has the name counts as ruled out only if the server resolves it to another symbol.

use std::collections::BTreeMap;
use std::sync::Arc;

use symbridge_base::coverage::Coverage;
use symbridge_base::gap::{Gap, Unconfirmed};
use symbridge_cache::syntax::Symbol;
use symbridge_servers::{Session, Target as Where};
use symbridge_workspace::{Query, RequestError};

use crate::binding::{Binding, Definition, bind, external_path};
use crate::occurrences::Site;
use crate::resolve::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    NotLoaded,
    NotSource,
    Unresolved,
    BuiltCopy,
    Unchecked,
    /// It has the right name and place, and the server cannot say more.
    ByShape,
    /// No server answered at all, which the answer says once.
    Unasked,
}

/// The places that mean the target, and those that may.
#[derive(Default)]
pub(crate) struct Audit {
    pub(crate) confirmed: Vec<Site>,
    pub(crate) doubted: Vec<(Site, Doubt)>,
    /// Whether any verdict took a request.
    pub(crate) has_asked: bool,
}

/// `sites` are in file order. Without a session, all of them are in doubt.
pub(crate) async fn audit(
    query: &Query,
    session: Option<&Arc<Session>>,
    target: &Target,
    sites: Vec<Site>,
) -> Result<Audit, RequestError> {
    let (verdicts, has_asked) = resolve_all(query, session, &sites).await?;
    let mut audit = Audit { has_asked, ..Audit::default() };
    let scope = query.workspace.dotnet_scope();
    let compiles_strays = session.is_some_and(|it| !it.holds_whole_solution());
    for (site, verdict) in sites.into_iter().zip(verdicts) {
        match verdict {
            Ok(meaning)
                if meaning.iter().any(|it| matches!(it, Definition::Project(at) if target.is_declared_at(at))) =>
            {
                audit.confirmed.push(site)
            }
            // A file in no project is compiled alone, so what it resolves says little.
            Ok(_) if compiles_strays && !scope.loads(&site.file) => audit.doubted.push((site, Doubt::NotLoaded)),
            Ok(meaning) if meaning.iter().any(|it| is_built_copy(query, it, target)) => {
                audit.doubted.push((site, Doubt::BuiltCopy))
            }
            Ok(_) => {}
            Err(doubt) => audit.doubted.push((site, doubt)),
        }
    }
    Ok(audit)
}

/// Whether `definition` is in the project's own code as another project sees it: through an
/// assembly, a declaration file or an installed package.
fn is_built_copy(query: &Query, definition: &Definition, target: &Target) -> bool {
    let Definition::External(location) = definition else { return false };
    let (index, (document, id)) = (&query.workspace.index, &target.declarations[0]);
    let place = external_path(index, &location.target).replace('\\', "/");
    if document.grammar.language_name() != "csharp" {
        let tail = format!("/{}/{}", document.path.parent().file_name(), document.path.file_name());
        let is_declaration_file =
            place.ends_with(".d.ts") && !place.starts_with('/') && !place.contains("node_modules/");
        return place.ends_with(&tail) || is_declaration_file;
    }
    // Decompiled files are named after their outermost type, and some servers add its namespace.
    let path: Vec<&Symbol> = document.outline.path(*id).into_iter().map(|id| &document.outline.symbols[id]).collect();
    let (namespaces, types) = path.split_at(path.iter().take_while(|it| it.kind.is_namespace()).count());
    let names: Vec<&str> =
        namespaces.iter().flat_map(|it| it.qualifiers.iter().chain([&it.name])).map(|it| &**it).collect();
    let (namespace, place) = (names.join("."), place.replace('/', "."));
    let declares_namespace = || match &location.target {
        Where::File(path) => {
            index.read_source(path).is_ok_and(|it| it.text().contains(&format!("namespace {namespace}")))
        }
        Where::Virtual(_) => match location.target.distant_file() {
            Some(file) => std::fs::read_to_string(file).is_ok_and(|it| it.contains(&format!("namespace {namespace}"))),
            None => place.contains(&format!(".{namespace}.")),
        },
    };
    types.first().is_some_and(|it| place.ends_with(&format!(".{}.cs", it.name)))
        && !namespace.is_empty()
        && declares_namespace()
}

/// For each of `sites` what it means, never empty, or why that is not known; and whether that
/// took a request.
pub(crate) async fn resolve_all(
    query: &Query,
    session: Option<&Arc<Session>>,
    sites: &[Site],
) -> Result<(Vec<Result<Binding, Doubt>>, bool), RequestError> {
    let Some(session) = session else { return Ok((vec![Err(Doubt::Unasked); sites.len()], false)) };
    let meanings = bind(query, session, sites, query.cross_check_deadline()).await?;
    let scope = query.workspace.dotnet_scope();
    let verdict = |(site, meaning): (&Site, Option<Binding>)| match meaning {
        Some(_) if meanings.compiled_alone.contains(&site.file.path) => Err(Doubt::NotLoaded),
        Some(meaning) if !meaning.is_empty() => Ok(meaning),
        None if !session.reads(&site.file.path) => Err(Doubt::NotSource),
        None => Err(Doubt::Unchecked),
        Some(_) if !scope.loads(&site.file) => Err(Doubt::NotLoaded),
        Some(_) => Err(Doubt::Unresolved),
    };
    Ok((sites.iter().zip(meanings.found).map(verdict).collect(), meanings.has_asked))
}

pub(crate) fn note_doubts(doubts: impl IntoIterator<Item = Doubt>, coverage: &mut Coverage) {
    let mut counts = BTreeMap::<Doubt, usize>::new();
    doubts.into_iter().for_each(|doubt| *counts.entry(doubt).or_default() += 1);
    for (doubt, count) in counts {
        let reason = match doubt {
            Doubt::NotLoaded => Unconfirmed::NotLoaded,
            Doubt::NotSource => Unconfirmed::NotRead,
            Doubt::Unresolved => Unconfirmed::Unresolved,
            Doubt::BuiltCopy => Unconfirmed::BuiltCopy,
            Doubt::Unchecked => Unconfirmed::OutOfTime,
            Doubt::ByShape => Unconfirmed::ByShape,
            Doubt::Unasked => continue,
        };
        coverage.add(Gap::UnconfirmedPlaces { count, reason });
    }
}
