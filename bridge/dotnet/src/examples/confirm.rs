//! Asks the compiler which candidates are examples.

use std::collections::{HashMap, HashSet};

use symbridge_base::coverage::Coverage;
use symbridge_base::gap::{Gap, Unit};
use symbridge_cache::syntax::SymbolId;
use symbridge_cache::text::RelPath;
use symbridge_navigate::links::Endpoint;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::definitions;
use symbridge_servers::{Diagnostic, ExclusiveLease, Severity};
use symbridge_verify::diagnose_saved_files;
use symbridge_workspace::{Query, RequestError};
use tokio::time::Instant;

use super::candidates::{Candidate, overlap};
use super::diagnostics::extent_for;
use super::suppression::is_suppressed;
use super::types::Example;
use crate::csharp::ParsedFile;

/// The share of a call's remaining time that confirming candidates may take. If none is an example, a second search
/// with looser matching may follow in the same call.
const CONFIRMING_SHARE: f64 = 0.6;

/// Keeps up to `limit` candidates that are compiled, and have neither the diagnostic `code` nor an error.
///
/// `key` is the name that is used where the diagnostic is. A candidate's name must belong to the same type.
pub(super) async fn confirm(
    query: &Query,
    lease: &ExclusiveLease,
    code: &str,
    key: Option<Site>,
    candidates: &[Candidate],
    limit: usize,
    coverage: &mut Coverage,
) -> Result<Vec<Example>, RequestError> {
    let key_meaning = definitions(query, lease, key.as_slice()).await?.pop().flatten();
    let deadline = query.share_of_time(CONFIRMING_SHARE);
    let mut checker =
        Checker { query, lease, code, has_key: key.is_some(), key_meaning, deadline, diagnostics: HashMap::new() };

    let mut examples = Vec::new();
    let mut shown_texts = HashSet::new();
    for (tried, candidate) in candidates.iter().enumerate() {
        if examples.len() >= limit {
            break;
        }
        if Instant::now() >= deadline {
            coverage.add(Gap::OutOfTime { count: candidates.len() - tried, unit: Unit::Place });
            break;
        }

        let Candidate { document, matched } = candidate;
        let text = matched.shown.of(document.source.text()).trim();
        // Code that only hides the diagnostic is no model, and the same text twice teaches nothing.
        if is_suppressed(document, matched.offset, code) || shown_texts.contains(text) {
            continue;
        }
        if checker.is_comparable(candidate).await? && checker.is_clean(candidate).await? {
            shown_texts.insert(text);
            examples.push(example_of(candidate));
        } else if Instant::now() >= deadline {
            // This candidate may have been turned down only because its file could not be checked in time.
            coverage.add(Gap::OutOfTime { count: candidates.len() - tried, unit: Unit::Place });
            break;
        }
    }
    Ok(examples)
}

/// Asks the server about one candidate after another.
struct Checker<'a> {
    query: &'a Query,
    lease: &'a ExclusiveLease,
    code: &'a str,
    has_key: bool,
    /// What the name at the diagnostic refers to.
    key_meaning: Option<Endpoint>,
    deadline: Instant,
    /// The diagnostics of each file that was asked about, or `None` if the server did not check it.
    diagnostics: HashMap<RelPath, Option<Vec<Diagnostic>>>,
}

impl Checker<'_> {
    /// Whether the compiler reads the candidate, and its name belongs to the same type as the diagnostic's.
    async fn is_comparable(&self, candidate: &Candidate) -> Result<bool, RequestError> {
        let Candidate { document, matched } = candidate;
        let site = Site::at(document, matched.offset);
        let Some(meaning) = definitions(self.query, self.lease, &[site]).await?.pop().flatten() else {
            // The server resolves nothing here. The code may be in an inactive `#if` branch, where it would look clean
            // only because it is not compiled. A key that does not resolve rules the candidate out. Without a key, the
            // candidate has to be outside every `#if`.
            return Ok(!self.has_key && ParsedFile::of(document.clone())?.conditions(matched.offset).is_empty());
        };
        // There is no type to compare with if the diagnostic has no key, or if that does not resolve, as with a
        // misspelled member. It is then enough that the candidate is compiled.
        let Some(key_meaning) = &self.key_meaning else { return Ok(true) };
        // The member itself may differ, since another overload is often the fix.
        Ok(DeclaringType::of(self.query, key_meaning) == DeclaringType::of(self.query, &meaning))
    }

    /// Whether the server has checked the candidate's file, and reports neither the diagnostic nor an error on it.
    async fn is_clean(&mut self, candidate: &Candidate) -> Result<bool, RequestError> {
        let path = &candidate.document.path;
        if !self.diagnostics.contains_key(path) {
            let found = self.diagnose(path).await?;
            self.diagnostics.insert(path.clone(), found);
        }
        let Some(Some(diagnostics)) = self.diagnostics.get(path) else { return Ok(false) };
        let mut on_candidate = diagnostics.iter().filter(|found| overlap(found.span, candidate.matched.span));
        Ok(on_candidate.all(|found| found.code != self.code && found.severity != Severity::Error))
    }

    async fn diagnose(&self, path: &RelPath) -> Result<Option<Vec<Diagnostic>>, RequestError> {
        let paths = std::slice::from_ref(path);
        let mut report =
            diagnose_saved_files(self.query, self.lease, paths, extent_for(self.code), self.deadline).await?;
        if report.checked.is_empty() {
            return Ok(None);
        }
        Ok(Some(report.found.pop().map(|(_, diagnostics)| diagnostics).unwrap_or_default()))
    }
}

/// Identifies the type that declares a symbol.
#[derive(PartialEq)]
struct DeclaringType {
    /// The path of a source file, or the name of a decompiled one.
    file: String,
    /// The type's place in the outline of a source file.
    id: Option<SymbolId>,
}

impl DeclaringType {
    fn of(query: &Query, meaning: &Endpoint) -> Self {
        match meaning {
            Endpoint::External(place) => {
                // The place is such as `…/Int32.cs:120`, in a decompiled file that is named after its type.
                let name_and_line = place.rsplit(['/', '\\']).next().unwrap_or_default();
                Self { file: name_and_line.split(':').next().unwrap_or_default().to_owned(), id: None }
            }
            Endpoint::At(site) => Self { file: site.file.path.to_string(), id: owner_of(query, site) },
        }
    }
}

fn owner_of(query: &Query, declaration: &Site) -> Option<SymbolId> {
    let outline = query.workspace.outline(&declaration.file).ok()?;
    outline.parent(declaration.symbol()?)
}

fn example_of(candidate: &Candidate) -> Example {
    let Candidate { document, matched } = candidate;
    let source = &document.source;
    let end = matched.shown.start + matched.shown.of(source.text()).trim_end().len() as u32;
    let first_line = source.lines().line_of(matched.shown.start);
    let last_line = source.lines().line_of(end);
    let lines: Vec<&str> = (first_line..=last_line).filter_map(|number| source.line(number)).collect();
    Example {
        path: document.path.clone(),
        line: source.lines().line_of(matched.offset),
        first_line,
        lines: unindented(&lines),
    }
}

/// Takes off the indentation that all lines with code share.
fn unindented(lines: &[&str]) -> Vec<String> {
    let with_code = lines.iter().filter(|line| !line.trim().is_empty());
    let margin = with_code.map(|line| line.len() - line.trim_start_matches([' ', '\t']).len()).min().unwrap_or(0);
    lines.iter().map(|line| line.get(margin..).unwrap_or_default().to_owned()).collect()
}
