//! This file keeps the wiring until a file that it rests on changes, and what each file says until its content does.

use std::sync::Arc;

use symbridge_base::cancellation::Cancellation;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::{FileLine, Gap};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Skip;
use symbridge_cache::text::RelPath;
use symbridge_workspace::Query;
use symbridge_workspace::caches::{ByIdentity, Derived, FileCache, FileSet};
use symbridge_workspace::projects::Projects;
use tokio::time::Instant;

use super::frameworks;
use super::model::Wiring;
use super::program::Program;
use super::read::{Facts, RazorFile, SettingsFile, is_razor_file, is_settings_file};

/// The share of a call's time that [`whole`] may spend on reading files.
const READING_SHARE: f64 = 0.8;

/// Returns the wiring of the project. C# files that have changed are read until `deadline` at most. Blocks.
pub fn wiring(query: &Query, deadline: Instant) -> Result<Arc<Wiring>> {
    let cache = query.workspace.slot::<WiringCache>();
    let paths = |includes: fn(&RelPath) -> bool| Ok(query.workspace.index.paths(&RelPath::root(), includes));
    let read_page = |document: &Document| Ok(RazorFile::read(document));
    // Settings that are not JSON count among the skipped files.
    let read_settings = |document: &Document| SettingsFile::read(document).ok_or(Skip::Unreadable);

    let projects = query.workspace.dotnet_projects();
    let sources = cache.sources.update(query, Some(deadline), || paths(is_csharp_file), Facts::of)?;
    let settings = cache.settings.update(query, None, || paths(is_settings_file), read_settings)?;
    let pages = cache.pages.update(query, None, || paths(is_razor_file), read_page)?;

    let inputs = Inputs {
        projects: ByIdentity(projects.clone()),
        sources: ByIdentity(sources.clone()),
        settings: ByIdentity(settings.clone()),
        pages: ByIdentity(pages.clone()),
    };
    cache.wiring.get_or_build(inputs, |_| {
        let program = Program::new(sources.facts().cloned().collect(), projects, query.cancelled.clone());
        let findings = frameworks::find_all(&program, &settings, &pages);
        // A program that is cancelled leaves things out, so its wiring must not be kept.
        query.cancelled.check()?;
        Ok(findings.into_wiring(coverage(&sources, &settings), sources.is_finished()))
    })
}

/// Returns the wiring, and fails rather than leave out a file that there was no time to read. Blocks.
pub fn whole(query: &Query) -> Result<Arc<Wiring>> {
    let wiring = wiring(query, query.share_of_time(READING_SHARE))?;
    if !wiring.is_whole {
        return Err(Code::Loading.error("the C# files are still being read. Ask again"));
    }
    Ok(wiring)
}

#[derive(Default)]
struct WiringCache {
    sources: FileCache<Facts>,
    settings: FileCache<SettingsFile>,
    pages: FileCache<RazorFile>,
    wiring: Derived<Inputs, Wiring>,
}

/// All that the wiring is derived from.
#[derive(PartialEq)]
struct Inputs {
    projects: ByIdentity<Projects>,
    sources: ByIdentity<FileSet<Facts>>,
    settings: ByIdentity<FileSet<SettingsFile>>,
    pages: ByIdentity<FileSet<RazorFile>>,
}

fn is_csharp_file(path: &RelPath) -> bool {
    path.has_extension(&["cs"])
}

fn coverage(sources: &FileSet<Facts>, settings: &FileSet<SettingsFile>) -> Coverage {
    let mut coverage = Coverage::syntax();
    coverage.note_unseen(&sources.gaps);

    let mut places = Vec::new();
    for facts in sources.facts() {
        if let Some(&line) = facts.code.unread_lines.first() {
            places.push(FileLine { path: facts.path.clone(), line });
        }
    }
    if !places.is_empty() {
        coverage.add(Gap::WiringUnread { places });
    }

    let paths: Vec<RelPath> = settings.gaps.skipped.iter().map(|(path, _)| path.clone()).collect();
    if !paths.is_empty() {
        coverage.add(Gap::InvalidJson { paths });
    }
    coverage
}
