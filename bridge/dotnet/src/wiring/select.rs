//! This file picks the entries that a query asks for.

use serde::Serialize;

use super::connection::Connection;
use super::model::{Entry, Kind, Role, Wiring};
use super::read::TypeName;
use super::url::Request;

/// The result of [`select`].
pub struct Selection<'w> {
    pub entries: Vec<&'w Entry>,
    pub basis: Basis,
    /// How many other entries of the kind the text does not decide. Any of them may be what was asked for.
    pub undecided: usize,
}

/// How a query was understood.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// It was empty, which lists all that wires something.
    All,
    Name,
    /// It is a URL. The route that the framework would prefer comes first.
    Url,
    /// It is no whole name, so it was looked for inside names.
    PartOfName,
}

/// Picks the entries of `kind` that `query` finds. That is a type, a name path, a key of the settings or a URL.
///
/// Entries of one line that fit the query equally well are sorted by `order_in_line`.
pub fn select<'w, K: Ord>(
    wiring: &'w Wiring,
    kind: Kind,
    query: &str,
    order_in_line: impl Fn(&Connection) -> K,
) -> Selection<'w> {
    let mut of_kind: Vec<&Entry> = wiring.entries.iter().filter(|entry| entry.kind == kind).collect();
    for of_line in of_kind.chunk_by_mut(|a, b| a.line == b.line && a.path == b.path) {
        of_line.sort_by_cached_key(|entry| order_in_line(&entry.connection));
    }

    let (mut entries, basis) = find(wiring, &of_kind, query.trim());
    if basis != Basis::Url {
        // What wires comes before what uses, and within each, test code comes last.
        entries.sort_by_key(|entry| (entry.role == Role::Uses, entry.is_in_test));
    }
    let undecided = count_undecided(&of_kind) - count_undecided(&entries);
    Selection { entries, basis, undecided }
}

/// Tries the ways to understand `query` in turn: as a URL with a leading slash, a whole name, any other URL, and a part
/// of a name.
fn find<'w>(wiring: &Wiring, entries: &[&'w Entry], query: &str) -> (Vec<&'w Entry>, Basis) {
    if query.is_empty() {
        return (entries.iter().copied().filter(|entry| entry.role != Role::Uses).collect(), Basis::All);
    }

    let by_url = match Request::parse(query) {
        Some(request) => routes_for(entries, &request),
        None => Vec::new(),
    };
    // `Class/Method` also parses as a URL, and a catch-all route would match it. So a URL wins over a name only if it
    // begins with a slash.
    if !by_url.is_empty() && query.starts_with('/') {
        return (by_url, Basis::Url);
    }

    let names = spellings(query);
    let by_name = with_subject(wiring, entries, |subject| names.iter().any(|name| name.eq_ignore_ascii_case(subject)));
    if !by_name.is_empty() {
        return (by_name, Basis::Name);
    }
    if !by_url.is_empty() {
        return (by_url, Basis::Url);
    }

    let part = query.to_lowercase();
    (with_subject(wiring, entries, |subject| subject.to_lowercase().contains(&part)), Basis::PartOfName)
}

/// Lists the routes that `request` fits, best first.
fn routes_for<'w>(entries: &[&'w Entry], request: &Request) -> Vec<&'w Entry> {
    let mut fitting = Vec::new();
    for &entry in entries {
        if let Some(route) = &entry.route
            && let Some(fit) = request.fit(route)
        {
            fitting.push((fit, entry));
        }
    }
    fitting.sort_by(|(a, _), (b, _)| a.cmp(b));
    fitting.into_iter().map(|(_, entry)| entry).collect()
}

/// Lists the entries that have a wanted subject, which is a name that finds them. If the implementation of a service is
/// wanted, the consumers of that service are listed too.
fn with_subject<'w>(wiring: &Wiring, entries: &[&'w Entry], is_wanted: impl Fn(&String) -> bool) -> Vec<&'w Entry> {
    let has_wanted = |subjects: &[String]| subjects.iter().any(&is_wanted);
    let is_wanted_provider: Vec<bool> =
        wiring.providers.iter().map(|providers| has_wanted(&providers.subjects)).collect();
    let is_found =
        |entry: &&Entry| has_wanted(&entry.subjects) || entry.providers.is_some_and(|at| is_wanted_provider[at]);
    entries.iter().copied().filter(is_found).collect()
}

/// The query as it was typed, without namespaces, as a name path (`Cart/Add` for `Cart.Add`), and as the open generic
/// type that would serve it (`IRepo<>` for `IRepo<Order>`).
fn spellings(query: &str) -> Vec<String> {
    let written = TypeName::parse(query);
    let mut spellings = vec![query.to_owned(), written.to_string(), query.replace('.', "/")];
    if !written.arguments.is_empty() {
        let commas = ",".repeat(written.arguments.len() - 1);
        spellings.push(format!("{}<{commas}>", written.name));
    }
    spellings
}

fn count_undecided(entries: &[&Entry]) -> usize {
    entries.iter().filter(|entry| entry.role == Role::Undecided).count()
}
