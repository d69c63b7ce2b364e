//! Source in bulk: how much of it there is, how it branches, and shorter forms of it.

use rayon::prelude::*;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::Gap;
use symbridge_base::phrases::plural;
use symbridge_cache::index::{Document, LookupGaps};
use symbridge_cache::syntax::Skip;
use symbridge_cache::text::RelPath;
use symbridge_workspace::{Place, Query, in_place, skip_of, unreadable};
use tokio::time::Instant;

/// The rest of a call's time is for the answer.
const SHARE_OF_TIME: f64 = 0.6;

pub struct Scan<T> {
    /// In path order.
    pub files: Vec<T>,
    pub coverage: Coverage,
    /// How many generated files were left out.
    pub generated: usize,
}

enum Outcome<T> {
    Read(T),
    Generated,
    Skipped(Skip),
    Late,
}

/// Applies `work` to the file `place`, or to each file below it that a grammar reads. Blocks.
pub(crate) fn scan<T: Send>(
    query: &Query,
    place: &Place,
    includes_generated: bool,
    work: impl Fn(&Document) -> Result<T, Skip> + Sync,
) -> Result<Scan<T>> {
    let index = &query.workspace.index;
    let (mut scan, mut gaps) =
        (Scan { files: Vec::new(), coverage: Coverage::syntax(), generated: 0 }, LookupGaps::default());
    if place.is_file {
        let document = index.read(&place.path).map_err(|error| unreadable(&place.path, &error))?;
        let why = |skip| Code::Unavailable.error(format!("{} is {skip}. Use read_file", place.path));
        return Ok(Scan { files: vec![work(&document).map_err(why)?], ..scan });
    }
    let sources = index.source_sizes(&place.path).into_iter().filter(|(_, grammar, _)| grammar.can_parse());
    let paths: Vec<RelPath> = sources.map(|it| it.0).collect();
    if paths.is_empty() {
        return Err(Code::NotFound
            .error(format!("there is no source code{}. Name a source file or its folder", in_place(place))));
    }
    let deadline = query.share_of_time(SHARE_OF_TIME);
    let outcome = |path: &RelPath| {
        if query.cancelled.is_cancelled() || Instant::now() > deadline {
            return Outcome::Late;
        }
        match index.read(path) {
            Ok(document) if !includes_generated && document.is_generated() => Outcome::Generated,
            Ok(document) => work(&document).map_or_else(Outcome::Skipped, Outcome::Read),
            Err(error) => Outcome::Skipped(skip_of(&error)),
        }
    };
    let mut late = 0;
    for (path, outcome) in paths.iter().zip(paths.par_iter().map(outcome).collect::<Vec<_>>()) {
        match outcome {
            Outcome::Read(file) => scan.files.push(file),
            Outcome::Generated => scan.generated += 1,
            Outcome::Skipped(skip) => gaps.skipped.push((path.clone(), skip)),
            Outcome::Late => late += 1,
        }
    }
    scan.coverage.note_unseen(&gaps);
    if late > 0 {
        scan.coverage.add(Gap::ScanOutOfTime { count: late });
    }
    Ok(scan)
}

impl<T> Scan<T> {
    /// The end of an answer's first line, and a line for what was left out on purpose.
    pub fn trust(&self) -> String {
        match self.generated {
            0 => self.coverage.to_string(),
            count => format!("{}\nleft out: {}", self.coverage, plural(count, "generated file")),
        }
    }
}
