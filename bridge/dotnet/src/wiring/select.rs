//! The entries that a query asks for.

use super::type_name::TypeName;
use super::url::Request;
use super::{Entry, Kind, Role, Wiring};

pub struct Selection<'w> {
    pub entries: Vec<&'w Entry>,
    pub basis: Basis,
    /// How many other entries of the kind the text does not decide. Any of them may be what was asked for.
    pub undecided: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    All,
    Name,
    /// The route that the framework would prefer is first.
    Url,
    PartOfName,
}

pub fn select<'w>(wiring: &'w Wiring, kind: Kind, query: &str) -> Selection<'w> {
    let all = || wiring.entries.iter().filter(move |it| it.kind == kind);
    let (query, mut basis) = (query.trim(), Basis::All);
    let mut entries: Vec<&Entry> = Vec::new();
    if query.is_empty() {
        entries.extend(all().filter(|it| it.role != Role::Uses));
    } else if let Some(request) = Request::parse(query).filter(|_| kind == Kind::Route) {
        let mut fitting: Vec<_> = all().filter_map(|it| Some((it.route.as_ref()?.fit(&request)?, it))).collect();
        fitting.sort_by(|a, b| a.0.cmp(&b.0));
        (entries, basis) = (fitting.into_iter().map(|it| it.1).collect(), Basis::Url);
    }
    // `Class/Method` also reads as a URL, which a route that takes anything fits.
    if !query.is_empty() && (entries.is_empty() || !query.starts_with('/')) {
        let names = spellings(query);
        let named = with_subject(wiring, kind, |it| names.iter().any(|name| name.eq_ignore_ascii_case(it)));
        if !named.is_empty() {
            (entries, basis) = (named, Basis::Name);
        } else if entries.is_empty() {
            let part = query.to_lowercase();
            entries = with_subject(wiring, kind, |it| it.to_lowercase().contains(&part));
            basis = Basis::PartOfName;
        }
    }
    if basis != Basis::Url {
        entries.sort_by_key(|it| (it.role == Role::Uses, it.is_in_test));
    }
    let open = |it: &&Entry| it.role == Role::Undecided;
    let undecided = all().filter(open).count() - entries.iter().copied().filter(open).count();
    Selection { entries, basis, undecided }
}

fn with_subject(wiring: &Wiring, kind: Kind, is_wanted: impl Fn(&String) -> bool) -> Vec<&Entry> {
    let by_providers: Vec<bool> = wiring.providers.iter().map(|it| it.spellings.iter().any(&is_wanted)).collect();
    let has =
        |entry: &&Entry| entry.subjects.iter().any(&is_wanted) || entry.providers.is_some_and(|it| by_providers[it]);
    wiring.entries.iter().filter(|it| it.kind == kind).filter(has).collect()
}

/// As typed, without namespaces, as a name path, and as the open generic type that would serve it.
fn spellings(query: &str) -> Vec<String> {
    let written = TypeName::parse(query);
    let open = written.arguments.len().checked_sub(1).map(|commas| format!("{}<{}>", written.name, ",".repeat(commas)));
    let as_path = query.replace('.', "/");
    [query.to_owned(), written.to_string(), as_path].into_iter().chain(open).collect()
}
