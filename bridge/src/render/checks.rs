//! Words the answers of `check_compilation`, `list_diagnostics` and `symbridge guard`.

use symbridge_base::gap::sentences;
use symbridge_base::phrases::{listed, plural};
use symbridge_verify::Status;

use super::files::within;
use super::listing::Header;
use super::problems::{diagnostic_list, lesser_problems};
use super::{Answer, verdict_notes};
use crate::results::checks::{
    CandidateCheck, CompilationResult, DiagnosticCount, DiagnosticSummary, GuardResult, SavedCheck,
};

/// How many diagnostic ids a summary gives a count for.
const COUNTED_IDS: usize = 40;

impl Answer for CompilationResult {
    fn text(&self) -> String {
        match self {
            Self::Saved(listing) => listing.text(),
            Self::Unsaved { candidates } => candidates_text(candidates),
        }
    }

    fn reports_failure(&self) -> bool {
        match self {
            Self::Saved(listing) => listing.summary.verdict.status == Status::Broken,
            // The candidates are alternatives, so the check has failed only if all are broken.
            Self::Unsaved { candidates } => candidates.iter().all(|check| check.verdict.status == Status::Broken),
        }
    }
}

impl Header for SavedCheck {
    fn header(&self) -> String {
        let status = status_word(self.verdict.status);
        let place = if self.place.path.is_root() { " in the project".to_owned() } else { within(&self.place) };
        let mut lines = vec![format!("{status}: {}{place} {}", error_counts(self), self.coverage)];
        lines.extend(verdict_notes::report_notes(&self.notes));
        if self.marked_baseline {
            lines.push("this is now the baseline".to_owned());
        }
        lines.join("\n")
    }
}

/// Gives `2 errors`, or `1 new error since the baseline, 3 fixed, 1 from before,`. The last comma sets the counts off
/// from the place that follows them, such as ` in the project`.
fn error_counts(check: &SavedCheck) -> String {
    let Some(baseline) = &check.since_baseline else { return plural(check.error_count, "error") };
    let mut text = format!("{} since the baseline", plural(check.error_count, "new error"));
    if let Some(fixed) = baseline.fixed {
        text += &format!(", {fixed} fixed");
    }
    format!("{text}, {} from before,", baseline.remaining)
}

/// Words the check of each candidate, which is an unsaved text for a file. They are numbered if there are several.
fn candidates_text(candidates: &[CandidateCheck]) -> String {
    if let [only] = candidates {
        return candidate_text(only);
    }
    let mut texts = Vec::new();
    for (position, candidate) in candidates.iter().enumerate() {
        texts.push(format!("candidate {}: {}", position + 1, candidate_text(candidate)));
    }
    texts.join("\n")
}

fn candidate_text(candidate: &CandidateCheck) -> String {
    let CandidateCheck { path, verdict, errors_in_saved_file } = candidate;
    let status = status_word(verdict.status);
    let errors = plural(verdict.errors.total_rows, "error");
    let coverage =
        if verdict.gaps.is_empty() { "complete".to_owned() } else { format!("partial: {}", sentences(&verdict.gaps)) };

    let mut header = vec![format!("{status}: {errors} with that text as {path} ({coverage})")];
    header.extend(verdict_notes::checks(&verdict.checks));
    if *errors_in_saved_file > 0 {
        header.push(format!("{errors_in_saved_file} of them are in the saved file too"));
    }

    let mut sections = vec![diagnostic_list(&header.join("\n"), &verdict.errors)];
    sections.extend(lesser_problems(verdict));
    sections.join("\n")
}

fn status_word(status: Status) -> &'static str {
    match status {
        Status::Clean => "clean",
        Status::Broken => "broken",
        Status::Unknown => "unknown",
    }
}

impl Header for DiagnosticSummary {
    fn header(&self) -> String {
        let total = self.counts.iter().map(|of_id| of_id.count).sum();
        let mut lines = vec![format!("{}{} {}", plural(total, "diagnostic"), within(&self.place), self.coverage)];
        if !self.notes.is_empty() {
            lines.push(verdict_notes::report_notes(&self.notes).join("; "));
        }
        if !self.counts.is_empty() {
            let counts: Vec<String> = self.counts.iter().map(count_text).collect();
            lines.push(listed(&counts, COUNTED_IDS));
        }
        lines.join("\n")
    }
}

/// Gives `CS0168 warning ×3 (fixable)`.
fn count_text(DiagnosticCount { id, severity, count, is_fixable }: &DiagnosticCount) -> String {
    let fixable = if *is_fixable { " (fixable)" } else { "" };
    // Some compilers give no id. The text then begins with a space, which is trimmed off.
    format!("{id} {severity} ×{count}{fixable}").trim_start().to_owned()
}

/// The text is empty unless the file has new errors.
impl Answer for GuardResult {
    fn text(&self) -> String {
        let verdict = match &self.verdict {
            Some(verdict) if verdict.status == Status::Broken => verdict,
            _ => return String::new(),
        };
        let errors = plural(verdict.errors.total_rows, "new compile error");
        let mut header = format!("symbridge: {errors} since {} of {}", self.since, self.path);
        if !verdict.gaps.is_empty() {
            header += " (partial: there may be more; check_compilation lists all)";
        }
        diagnostic_list(&header, &verdict.errors)
    }
}
