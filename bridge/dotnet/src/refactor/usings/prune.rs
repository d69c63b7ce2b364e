//! Asks the compiler which `using` directives are needless, and takes them out.

use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Span};
use symbridge_edit::{Draft, WhyUsingsStay};
use symbridge_servers::catalog::Channel;
use symbridge_servers::{Diagnostic, ExclusiveLease, Extent, Severity};
use symbridge_workspace::{Query, RequestError};

use super::directive::{Using, all};
use super::edit::remove;
use crate::csharp::LANGUAGE;

/// The compiler's and the analyzer's id for a needless directive.
const NEEDLESS_CODES: [&str; 2] = ["CS8019", "IDE0005"];

/// The directives of one file that may be taken out, if the compiler does not need them.
///
/// The compiler sees one side of each `#if`. So the caller has to leave out the directives that code under one may need.
pub(crate) struct Prunable {
    pub(crate) path: RelPath,
    pub(crate) usings: Vec<Using>,
}

/// Takes out those of `prunable` that the compiler does not need.
pub(crate) async fn prune(query: &Query, draft: Draft, files: Vec<Prunable>) -> Result<Draft> {
    // Each file must come once, since taking directives out of it moves those that the compiler has reported.
    let mut prunable: Vec<Prunable> = Vec::new();
    for file in files.into_iter().filter(|file| !file.usings.is_empty()) {
        match prunable.iter_mut().find(|known| known.path == file.path) {
            Some(known) => known.usings.extend(file.usings),
            None => prunable.push(file),
        }
    }
    if prunable.is_empty() {
        return Ok(draft);
    }
    query.with_exclusive_lease(LANGUAGE, |lease| prune_in(query, lease, draft.clone(), &prunable)).await?
}

async fn prune_in(
    query: &Query,
    lease: ExclusiveLease,
    mut draft: Draft,
    prunable: &[Prunable],
) -> Result<Draft, RequestError> {
    draft.open_in(&lease)?;
    let documents = prunable.iter().map(|file| draft.document(&file.path)).collect::<Result<Vec<_>>>()?;
    let reports = find_needless(query, &lease, &documents).await?;

    for (file, report) in prunable.iter().zip(reports) {
        // A file whose report cannot be trusted keeps all its directives.
        let needless = report.unwrap_or_default();
        let mut spans = Vec::new();
        for placed in all(&draft.document(&file.path)?) {
            if file.usings.contains(&placed.using) && is_reported(placed.span, &needless) {
                spans.push(placed.span);
            }
        }
        remove(&mut draft, &file.path, &spans)?;
    }
    Ok(draft)
}

/// For each of `documents`, the diagnostics about needless directives, or why there are none to trust.
pub(crate) async fn find_needless(
    query: &Query,
    lease: &ExclusiveLease,
    documents: &[Document],
) -> Result<Vec<Result<Vec<Diagnostic>, WhyUsingsStay>>, RequestError> {
    // The compiler's CS8019 is hidden, which means that no build shows it. The built-in server (which holds the whole
    // solution) and OmniSharp (which answers `codecheck`) pass it on. The others report only an analyzer's IDE0005.
    let reports_hidden = lease.holds_whole_solution() || lease.diagnostics().by == Channel::Codecheck;
    let extent = if reports_hidden { Extent::Compiler } else { Extent::WithAnalyzers };

    let mut reports = Vec::new();
    for answer in query.in_time(lease.diagnose(documents, extent)).await? {
        reports.push(match answer {
            Ok(diagnostics) => needless_among(diagnostics),
            Err(why) => Err(WhyUsingsStay::NotChecked { why }),
        });
    }
    Ok(reports)
}

fn needless_among(diagnostics: Vec<Diagnostic>) -> Result<Vec<Diagnostic>, WhyUsingsStay> {
    let mut needless = Vec::new();
    for diagnostic in diagnostics {
        if NEEDLESS_CODES.contains(&&*diagnostic.code) {
            needless.push(diagnostic);
        } else if diagnostic.severity == Severity::Error && diagnostic.code.starts_with("CS") {
            // A name that does not resolve counts as a use of no directive. So in a file with errors, a directive
            // that is needed may be reported as needless.
            return Err(WhyUsingsStay::HasErrors);
        }
    }
    Ok(needless)
}

/// Whether one of the `needless` diagnostics touches `directive`.
pub(crate) fn is_reported(directive: Span, needless: &[Diagnostic]) -> bool {
    needless.iter().any(|diagnostic| diagnostic.span.start < directive.end && directive.start < diagnostic.span.end)
}
