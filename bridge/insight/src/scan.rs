//! Works on each source file of a folder in parallel, within the time that a call has.

use rayon::prelude::*;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::Gap;
use symbridge_cache::index::{Document, LookupGaps};
use symbridge_cache::syntax::Skip;
use symbridge_cache::text::RelPath;
use symbridge_workspace::{Place, Query, in_place, skip_of, unreadable};
use tokio::time::Instant;

/// The share of a call's time that reading may take. The rest is for the answer.
const SHARE_OF_TIME: f64 = 0.6;

/// What was worked out for each of some files.
pub struct Scan<T> {
    /// The results, in path order.
    pub files: Vec<T>,
    pub coverage: Coverage,
    /// How many generated files were left out.
    pub generated: usize,
}

/// Whether a scan of a folder reads its generated files. A file that is named is always read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum GeneratedFiles {
    Read,
    LeftOut,
}

/// What became of one file.
enum Outcome<T> {
    Read(T),
    Generated,
    Skipped(Skip),
    OutOfTime,
}

/// Applies `work` to the file `place`, or to each file below it that a grammar reads. This blocks.
pub(crate) fn scan<T: Send>(
    query: &Query,
    place: &Place,
    generated: GeneratedFiles,
    work: impl Fn(&Document) -> Result<T, Skip> + Sync,
) -> Result<Scan<T>> {
    let index = &query.workspace.index;
    if place.is_file {
        let document = index.read(&place.path).map_err(|error| unreadable(&place.path, &error))?;
        let skipped = |skip| Code::Unavailable.error(format!("{} is {skip}. Use read_file", place.path));
        let result = work(&document).map_err(skipped)?;
        return Ok(Scan { files: vec![result], coverage: Coverage::syntax(), generated: 0 });
    }

    let sources = index.source_sizes(&place.path).into_iter().filter(|(_, grammar, _)| grammar.can_parse());
    let paths: Vec<RelPath> = sources.map(|(path, ..)| path).collect();
    if paths.is_empty() {
        let message = format!("there is no source code{}. Name a source file or its folder", in_place(place));
        return Err(Code::NotFound.error(message));
    }

    let deadline = query.share_of_time(SHARE_OF_TIME);
    let read = |path: &RelPath| {
        if query.cancelled.is_cancelled() || Instant::now() > deadline {
            return Outcome::OutOfTime;
        }
        match index.read(path) {
            Ok(document) if generated == GeneratedFiles::LeftOut && document.is_generated() => Outcome::Generated,
            Ok(document) => match work(&document) {
                Ok(result) => Outcome::Read(result),
                Err(skip) => Outcome::Skipped(skip),
            },
            Err(error) => Outcome::Skipped(skip_of(&error)),
        }
    };
    let outcomes = paths.par_iter().map(read).collect();
    Ok(sum_up(paths, outcomes))
}

fn sum_up<T>(paths: Vec<RelPath>, outcomes: Vec<Outcome<T>>) -> Scan<T> {
    let mut scan = Scan { files: Vec::new(), coverage: Coverage::syntax(), generated: 0 };
    let mut gaps = LookupGaps::default();
    let mut out_of_time = 0;
    for (path, outcome) in paths.into_iter().zip(outcomes) {
        match outcome {
            Outcome::Read(result) => scan.files.push(result),
            Outcome::Generated => scan.generated += 1,
            Outcome::Skipped(skip) => gaps.skipped.push((path, skip)),
            Outcome::OutOfTime => out_of_time += 1,
        }
    }
    scan.coverage.note_unseen(&gaps);
    if out_of_time > 0 {
        scan.coverage.add(Gap::ScanOutOfTime { count: out_of_time });
    }
    scan
}
