//! Runs the search for examples: finds the diagnostic, gathers candidates, and has the compiler confirm them.

use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_navigate::occurrences::Site;
use symbridge_servers::{Diagnostic, ExclusiveLease};
use symbridge_verify::Problem;
use symbridge_verify::source_files;
use symbridge_workspace::{Query, RequestError, in_place};

use super::candidates::{self, Matching};
use super::confirm::confirm;
use super::diagnostics::{find_occurrence, help_link};
use super::types::{Example, Examples, Resemblance, Wanted};
use crate::csharp::LANGUAGE;

/// Finds examples for one occurrence of the diagnostic that `wanted` names.
pub async fn examples(query: &Query, wanted: &Wanted) -> Result<Examples> {
    let Some(paths) = source_files(query, &wanted.place).checked.remove(LANGUAGE) else {
        let place = in_place(&wanted.place);
        return Err(Code::NotFound.error(format!("there is no C#{place}. Name a C# file or its folder")));
    };
    let (document, diagnostic) = find_occurrence(query, wanted, &paths).await?;
    query.with_exclusive_lease(LANGUAGE, |lease| search(query, lease, wanted, &document, &diagnostic)).await?
}

/// Looks for examples that use the same name as the code with `diagnostic`, and failing that, for any of the same
/// syntax.
async fn search(
    query: &Query,
    lease: ExclusiveLease,
    wanted: &Wanted,
    document: &Document,
    diagnostic: &Diagnostic,
) -> Result<Examples, RequestError> {
    let has_fix = query.in_time(lease.has_fix(document, diagnostic)).await?;

    let mut pass = run_pass(query, &lease, document, diagnostic, wanted.limit, Matching::SyntaxAndName).await?;
    // Without an example that uses the same name, one of the same syntax may still show the way.
    if pass.examples.is_empty() && pass.resemblance.name.is_some() {
        pass = run_pass(query, &lease, document, diagnostic, wanted.limit, Matching::SyntaxOnly).await?;
    }

    Ok(Examples {
        problem: Problem::of(document, diagnostic),
        resemblance: pass.resemblance,
        help_link: help_link(diagnostic),
        has_fix,
        examples: pass.examples,
        candidates: pass.candidates,
        coverage: pass.coverage,
    })
}

/// What one way of matching has found.
struct Pass {
    resemblance: Resemblance,
    examples: Vec<Example>,
    candidates: usize,
    coverage: Coverage,
}

/// Gathers the candidates for one way of `matching`, and has the compiler confirm up to `limit` of them.
async fn run_pass(
    query: &Query,
    lease: &ExclusiveLease,
    document: &Document,
    diagnostic: &Diagnostic,
    limit: usize,
    matching: Matching,
) -> Result<Pass, RequestError> {
    let origin = document.clone();
    let span = diagnostic.span;
    let mut found = query.blocking(move |query| candidates::find(query, &origin, span, matching)).await?;

    let key = found.shape.key.as_ref().map(|key| Site::at(document, key.offset));
    let examples = confirm(query, lease, &diagnostic.code, key, &found.candidates, limit, &mut found.coverage).await?;
    Ok(Pass {
        resemblance: found.shape.resemblance(),
        examples,
        candidates: found.candidates.len(),
        coverage: found.coverage,
    })
}
