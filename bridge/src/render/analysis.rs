//! Prints the summary of a folder or a remote repository.

use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::list;

use super::Answer;
use super::listing::{Header, ToRow};
use super::verdict_notes::report_notes;
use super::wiring::entry_noun;
use crate::results::analysis::{Analysis, Diagnostics, Overview};

/// How many projects are named. The rest are only counted.
const NAMED_PROJECTS: usize = 30;
const NOT_COMPILED: &str =
    "not compiled: compile=true lists diagnostics, and runs the repository's build logic for that";

impl Answer for Analysis {
    fn text(&self) -> String {
        let title = match &self.commit {
            Some(commit) => format!("{} at {commit:.10}", self.source),
            None => self.source.clone(),
        };
        let mut sections = vec![format!("{title}: {}", overview(&self.overview))];
        sections.push(match &self.diagnostics {
            Some(found) => diagnostics(found),
            None => NOT_COMPILED.to_owned(),
        });
        if let Some(clone) = &self.leftover_clone {
            sections.push(format!("the clone in {} could not be removed: {}", clone.path, clone.message));
        }
        sections.join("\n")
    }
}

/// Gives the totals, and below them the projects, their cycles, the wiring and the most complex functions, where there
/// are any.
fn overview(overview: &Overview) -> String {
    let Overview { metrics, projects, cycles, wiring, most_complex } = overview;
    let mut lines = vec![metrics.header()];
    if !projects.is_empty() {
        lines.push(format!("{}: {}", plural(projects.len(), ".NET project"), listed(projects, NAMED_PROJECTS)));
    }
    for cycle in cycles {
        // The first project is repeated at the end: `A -> B -> A`.
        let round_trip: Vec<&str> = cycle.iter().chain(cycle.first()).map(String::as_str).collect();
        lines.push(format!("cycle: {}", round_trip.join(" -> ")));
    }
    if !wiring.is_empty() {
        let counts: Vec<String> = wiring.iter().map(|entry| plural(entry.count, entry_noun(entry.kind))).collect();
        lines.push(format!("wiring: {}", counts.join(", ")));
    }
    if !most_complex.is_empty() {
        lines.push(list("most complex:", most_complex.iter().map(ToRow::to_row).collect(), most_complex.len()));
    }
    lines.join("\n")
}

fn diagnostics(found: &Diagnostics) -> String {
    let mut header = format!("{} {}", plural(found.total_rows, "diagnostic"), found.coverage);
    for note in report_notes(&found.notes) {
        header += &format!("\n{note}");
    }
    list(&header, found.rows.iter().map(ToRow::to_row).collect(), found.total_rows)
}
