//! This module finds a library's symbol by its name although the project does not use it.
//!
//! No request does that. So the server is shown a *probe*, a few lines that import the symbol, in the place of one of
//! the project's files, and is asked where the name in them is declared.

use std::collections::BTreeMap;
use std::sync::Arc;

use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::languages::Language;
use symbridge_cache::languages::rules::testing::is_test_path;
use symbridge_cache::text::{RelPath, Source};
use symbridge_servers::{ExclusiveLease, Target as LocationTarget};
use symbridge_workspace::{Place, Query, RequestError};
use tokio::time::Instant;

use crate::info::{NameInfo, external_subject};
use crate::resolve::Target;

/// For a name without its package, the packages that the project imports most are tried, up to this many.
const MAX_PACKAGES: usize = 25;
/// How many files are read to learn those packages.
const MAX_FILES_READ: usize = 400;
const SHARE_OF_TIME: f64 = 0.5;

/// Looks for `name_path`, such as `httpx/Client/get`, `net/http.Get` or `serde::Serialize`, in the installed packages of
/// the languages at `place`. The inner error is for a server that gave no answer.
pub async fn find_by_probe(query: &Query, name_path: &str, place: &Place) -> Result<Result<Option<NameInfo>>> {
    let mut failure = None;
    for language in query.workspace.needed_languages().iter().filter_map(|name| Language::named(name)) {
        let place = place.clone();
        let name_path = name_path.to_owned();
        let probes = query.blocking(move |query| Ok(probes_for(query, language, &name_path, &place))).await?;
        if probes.is_empty() {
            continue;
        }
        match query.with_exclusive_lease(language.name, |lease| ask(query, lease, &probes)).await? {
            Ok(None) => {}
            Ok(found) => return Ok(Ok(found)),
            Err(error) => failure = Some(error),
        }
    }
    Ok(failure.map_or(Ok(None), Err))
}

/// Whether a base of the type that has `member` takes a member of that name from a library. The probe is the member's own
/// file, followed by `Base.member`.
pub(crate) async fn is_in_library_base(query: &Query, member: &Target) -> Result<bool> {
    let document = member.document();
    let name = &member.symbol().name;
    let mut probes = Vec::new();
    for base in member.owner().map_or(&[][..], |owner| &owner.bases) {
        let text = format!("{}\n{base}.{name}\n", document.source.text());
        let offset = (text.len() - name.len() - 1) as u32;
        probes.push((Document::unsaved(document.path.clone(), document.grammar, Arc::new(Source::new(text))), offset));
    }
    let found = query.with_exclusive_lease(member.language().name, |lease| ask(query, lease, &probes)).await??;
    Ok(found.is_some())
}

/// Returns each probe with the offset of the wanted name in it, likeliest first. Blocks.
fn probes_for(query: &Query, language: &'static Language, name_path: &str, place: &Place) -> Vec<(Document, u32)> {
    let Some(write_probes) = language.refactoring.library_probes else { return Vec::new() };
    let index = &query.workspace.index;
    let is_source =
        |path: &RelPath| index.grammar_of(path).is_some_and(|it| it.language() == language && it.can_parse());
    let mut paths = index.paths(&place.path, is_source);
    // A file of the main code has the project's dependencies, and its first file type can hold every probe.
    paths.sort_by_key(|path| {
        (
            is_test_path(path),
            index.grammar_of(path).is_some_and(|it| it.name() != language.name),
            !path.as_str().contains("src/"),
        )
    });
    let documents: Vec<Document> = paths.iter().take(MAX_FILES_READ).filter_map(|path| index.read(path).ok()).collect();

    let mut probes = Vec::new();
    for (module, names) in readings(name_path, &documents) {
        // A package is found from a file that imports it, which matters where a repository has several projects.
        let importer = documents.iter().find(|document| packages_of(document).any(|package| package == module));
        let (Some(host), Some(leaf)) = (importer.or(documents.first()), names.last()) else { continue };
        let module: Vec<&str> = module.split('/').collect();
        for text in write_probes(host.source.text(), &module, &names) {
            let offset = text.rfind(leaf).unwrap_or_default() as u32;
            probes.push((Document::unsaved(host.path.clone(), host.grammar, Arc::new(Source::new(text))), offset));
        }
    }
    probes
}

/// Returns the ways to read `name_path` as a module and the names in it. Modules have slashes between their parts.
fn readings<'a>(name_path: &'a str, documents: &[Document]) -> Vec<(String, Vec<&'a str>)> {
    let is_allowed = |c: char| c.is_alphanumeric() || "_$@-./:".contains(c);
    let name_path = name_path.trim().trim_start_matches('/');
    if !name_path.chars().all(is_allowed) {
        return Vec::new();
    }
    let split = |text: &'a str| text.split(['/', '.', ':']).filter(|name| !name.is_empty()).collect::<Vec<_>>();

    let mut readings = Vec::new();
    for (end, _) in name_path.rmatch_indices(['/', '.', ':']).filter(|(end, _)| !name_path[..*end].ends_with(':')) {
        readings.push((name_path[..end].replace("::", "/"), split(&name_path[end..])));
    }

    let mut counts = BTreeMap::<String, usize>::new();
    for package in documents.iter().flat_map(packages_of) {
        *counts.entry(package).or_default() += 1;
    }
    let mut packages: Vec<(String, usize)> = counts.into_iter().collect();
    packages.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let names = split(name_path);
    for (position, (package, _)) in packages.into_iter().enumerate() {
        // Go's `http.Get` begins with the last part of `net/http`.
        if names.len() > 1 && package.rsplit('/').next() == names.first().copied() {
            readings.insert(0, (package, names[1..].to_vec()));
        } else if position < MAX_PACKAGES {
            readings.push((package, names.clone()));
        }
    }
    readings
}

/// Returns the modules that `document` imports by other than a relative path.
fn packages_of(document: &Document) -> impl Iterator<Item = String> {
    let mut packages = Vec::new();
    for import in &document.outline.imports {
        let statement = import.span.of(document.source.text());
        let quoted: Vec<&str> = statement.split(['"', '\'']).skip(1).step_by(2).collect();
        // Without quotes it is `import shop.cart`, `from shop import cart` or `use shop::cart`.
        let unquoted = statement.split_whitespace().nth(1).and_then(|path| path.split("::").next());
        packages.extend(if quoted.is_empty() { Vec::from_iter(unquoted) } else { quoted });
    }
    let is_own = |package: &&str| package.starts_with('.') || ["crate", "self", "super", "use"].contains(package);
    packages
        .into_iter()
        .filter(move |package| !is_own(package))
        .map(|package| package.trim_end_matches([';', ',']).to_owned())
}

async fn ask(
    query: &Query,
    lease: ExclusiveLease,
    probes: &[(Document, u32)],
) -> Result<Option<NameInfo>, RequestError> {
    let deadline = query.share_of_time(SHARE_OF_TIME);
    for (probe, offset) in probes {
        if Instant::now() > deadline {
            break;
        }
        lease.offer(probe);
        let locations = match query.in_time(lease.definition(probe, *offset)).await {
            Err(error) if error.is_declined() => continue,
            locations => locations?,
        };
        let is_own = |target: &LocationTarget| matches!(target, LocationTarget::File(path) if query.workspace.index.contains(path));
        let Some(location) = locations.into_iter().find(|location| !is_own(&location.target)) else { continue };

        let hover = query.in_time(lease.hover(probe, *offset)).await?;
        let subject = external_subject(query, &lease, probe.grammar, location).await?;
        return Ok(Some(NameInfo { subject, hover }));
    }
    Ok(None)
}
