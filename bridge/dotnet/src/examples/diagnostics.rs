//! Finds the occurrence of a diagnostic that a search starts from, and its help page.

use symbridge_base::error::{Code, Error, Result};
use symbridge_base::phrases::listed;
use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;
use symbridge_servers::{Diagnostic, Extent, Session, Severity};
use symbridge_verify::Selection;
use symbridge_verify::diagnose_in_turns;
use symbridge_workspace::{Query, in_place};

use super::types::Wanted;
use crate::csharp::LANGUAGE;

/// The share of a call's time that finding the diagnostic may take. The rest is for finding examples.
const FINDING_SHARE: f64 = 0.5;
/// How many other lines with the diagnostic an error offers.
const MAX_OTHER_LINES: usize = 20;

/// The first occurrence of the wanted diagnostic in `paths`, or the one on the wanted line. Other calls can use
/// the server meanwhile.
pub(super) async fn find_occurrence(
    query: &Query,
    wanted: &Wanted,
    paths: &[RelPath],
) -> Result<(Document, Diagnostic)> {
    let session = query.with_server(LANGUAGE, |session| async { Ok(session) }).await??;
    let id = &wanted.id;
    let extent = extent_for(id);
    let deadline = query.share_of_time(FINDING_SHARE);
    let selection = Selection {
        place: wanted.place.clone(),
        extent,
        severity: Severity::Hint,
        ids: vec![id.clone()],
        includes_generated: false,
    };

    let mut other_lines = Vec::new();
    // One occurrence is enough, so the files are checked a batch at a time, and those after it are never checked.
    for chunk in paths.chunks(session.files_at_once()) {
        let report = diagnose_in_turns(query, LANGUAGE, chunk, extent, deadline).await??;
        if report.out_of_time > 0 {
            let message = format!("no {id} has been found yet. Ask again to go on, or give its file as relative_path");
            return Err(Code::Timeout.error(message));
        }
        for (document, diagnostics) in report.found {
            for diagnostic in diagnostics {
                if !selection.keeps(&document, &diagnostic) {
                    continue;
                }
                let line = document.source.lines().line_of(diagnostic.span.start) + 1;
                if wanted.line.is_none_or(|wanted_line| wanted_line == line) {
                    return Ok((document, diagnostic));
                }
                other_lines.push(line);
            }
        }
    }
    Err(not_found(&session, wanted, &other_lines))
}

fn not_found(session: &Session, wanted: &Wanted, other_lines: &[u32]) -> Error {
    let id = &wanted.id;
    let place = in_place(&wanted.place);
    if !other_lines.is_empty() {
        let lines = listed(other_lines, MAX_OTHER_LINES);
        return Code::NotFound.error(format!("{id} is not on that line{place}. Give one of these: {lines}"));
    }
    let server = session.name();
    let help = usual_link(id).map(|link| format!(" Its help page is {link}.")).unwrap_or_default();
    Code::NotFound.error(format!("{server} reports no {id}{place}.{help} list_diagnostics shows the ids that it does"))
}

/// What the server has to run to report `id`. The compiler's own diagnostics need no analyzers, which are slow.
pub(super) fn extent_for(id: &str) -> Extent {
    // An analyzer's id can begin with `CS` too, as `CSE001` does.
    let is_compilers = id.to_uppercase().strip_prefix("CS").is_some_and(|rest| rest.starts_with(char::is_numeric));
    if is_compilers { Extent::Compiler } else { Extent::WithAnalyzers }
}

/// The help page that the server names, or else the usual one for the diagnostic's id.
pub(super) fn help_link(diagnostic: &Diagnostic) -> Option<String> {
    diagnostic.help_link().map(str::to_owned).or_else(|| usual_link(&diagnostic.code))
}

/// The page that the compiler or the SDK's analyzers give for `id`.
fn usual_link(id: &str) -> Option<String> {
    const RULES: &str = "https://learn.microsoft.com/dotnet/fundamentals/code-analysis";
    let upper = id.to_uppercase();
    let lower = id.to_lowercase();
    let (family, number) = upper.split_at(upper.find(|c: char| c.is_ascii_digit())?);
    if number.parse::<u32>().is_err() {
        return None;
    }
    match family {
        "CS" => Some(format!("https://msdn.microsoft.com/query/roslyn.query?appId=roslyn&k=k({upper})")),
        "CA" => Some(format!("{RULES}/quality-rules/{lower}")),
        "IDE" => Some(format!("{RULES}/style-rules/{lower}")),
        "SYSLIB" => Some(format!("https://aka.ms/dotnet-warnings/{upper}")),
        _ => None,
    }
}
