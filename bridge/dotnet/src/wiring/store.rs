//! Keeps the wiring until a file that it rests on changes, and what each file says until its content does.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_base::gap::{FileLine, Gap};
use symbridge_cache::files::Revision;
use symbridge_cache::index::{Index, LookupGaps};
use symbridge_cache::syntax::Skip;
use symbridge_cache::text::RelPath;
use symbridge_workspace::projects::Projects;
use symbridge_workspace::{Query, skip_of};
use tokio::time::Instant;

use super::Wiring;
use super::program::Program;
use super::razor::{RazorFile, is_razor_file};
use super::read::Facts;
use super::settings_files::{SettingsFile, is_settings_file};

#[derive(Default)]
pub(super) struct Wirings(Mutex<Known>);

#[derive(Default)]
struct Known {
    revision: Option<Revision>,
    files: FxHashMap<RelPath, Result<Arc<Facts>, Skip>>,
    /// With the projects that it was worked out for.
    wiring: Option<(Arc<Wiring>, Arc<Projects>)>,
}

/// Reads the C# files that have changed since the last call, until `deadline` at most. Blocks.
pub fn wiring(query: &Query, deadline: Instant) -> Result<Arc<Wiring>> {
    let (index, projects) = (&query.workspace.index, query.workspace.dotnet_projects());
    // Held throughout, so that racing calls work it out once.
    let wirings = query.workspace.slot::<Wirings>();
    let known = &mut *wirings.0.lock();
    let (revision, changes) =
        known.revision.map_or_else(|| (index.revision(), Vec::new()), |it| index.changes_since(it));
    known.revision = Some(revision);
    let mut former = FxHashMap::default();
    for change in
        changes.into_iter().filter(|it| is_csharp(&it.path) || is_settings_file(&it.path) || is_razor_file(&it.path))
    {
        former.extend(known.files.remove_entry(&change.path));
        known.wiring = None;
    }
    if let Some((wiring, _)) = known.wiring.as_ref().filter(|(_, used)| Arc::ptr_eq(used, &projects)) {
        return Ok(wiring.clone());
    }
    let paths = index.paths(&RelPath::root(), is_csharp);
    let goes_on = || !query.cancelled.is_cancelled() && Instant::now() < deadline;
    let wanted = paths.par_iter().filter(|path| !known.files.contains_key(*path) && goes_on());
    let read: Vec<_> = wanted.map(|path| (path.clone(), facts(index, path, former.get(path)))).collect();
    known.files.extend(read);
    query.cancelled.check()?;
    let (mut files, mut gaps, mut coverage) = (Vec::new(), LookupGaps::default(), Coverage::syntax());
    for path in &paths {
        match known.files.get(path) {
            Some(Ok(facts)) => files.push(facts.clone()),
            Some(Err(skip)) => gaps.skipped.push((path.clone(), *skip)),
            None => gaps.unparsed += 1,
        }
    }
    coverage.note_unseen(&gaps);
    let unread: Vec<_> = files
        .iter()
        .filter_map(|it| Some(FileLine { path: it.path.clone(), line: *it.code.unread.first()? }))
        .collect();
    if !unread.is_empty() {
        coverage.add(Gap::WiringUnread { places: unread });
    }
    let settings = settings_files(index, &mut coverage);
    let pages = index.paths(&RelPath::root(), is_razor_file);
    let pages: Vec<_> = pages.iter().filter_map(|it| Some(RazorFile::read(it, &index.read_source(it).ok()?))).collect();
    let program = Program::new(files, projects.clone(), query.cancelled.clone());
    let wiring = Wiring::of(&program, &settings, &pages, coverage);
    // A program that is stopped leaves things out, so its wiring must not be kept.
    query.cancelled.check()?;
    let wiring = Arc::new(Wiring { is_whole: gaps.unparsed == 0, ..wiring });
    known.wiring = wiring.is_whole.then(|| (wiring.clone(), projects));
    Ok(wiring)
}

fn is_csharp(path: &RelPath) -> bool {
    path.has_extension(&["cs"])
}

fn facts(index: &Index, path: &RelPath, former: Option<&Result<Arc<Facts>, Skip>>) -> Result<Arc<Facts>, Skip> {
    let document = index.read(path).map_err(|error| skip_of(&error))?;
    match former {
        Some(Ok(facts)) if facts.hash == document.source.hash() => Ok(facts.clone()),
        _ => Facts::of(&document).map(Arc::new),
    }
}

fn settings_files(index: &Index, coverage: &mut Coverage) -> Vec<SettingsFile> {
    let (mut files, mut unread) = (Vec::new(), Vec::new());
    for path in index.paths(&RelPath::root(), is_settings_file) {
        match index.read_source(&path).ok().and_then(|it| SettingsFile::read(&path, &it)) {
            Some(file) => files.push(file),
            None => unread.push(path),
        }
    }
    if !unread.is_empty() {
        coverage.add(Gap::InvalidJson { paths: unread });
    }
    files
}
