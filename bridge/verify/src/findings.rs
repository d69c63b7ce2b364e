//! This module reads what the built-in C# server reports: findings become problems, and what projects lack becomes
//! gaps.
//!
//! A *finding* is a diagnostic as that server sends it. A *target* is one project for one of its frameworks. A
//! *shortfall* is something that a target lacks on this machine, such as its packages.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem::discriminant;
use std::path::{Path, PathBuf};

use symbridge_base::gap::Gap;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::words::words;
use symbridge_cache::text::{RelPath, Source, Span};
use symbridge_servers::{Finding, Session, Shortfall, TargetState};
use symbridge_workspace::Query;

use crate::hints::marked_name;
use crate::problem::{Hint, Problem};

/// With these codes the compiler says that an analyzer or generator did not load, or crashed.
const ANALYZER_FAILURES: &[&str] = &["AD0001", "CS8032", "CS8033", "CS8034", "CS8784", "CS8785", "CS9057"];

/// Sound code gets these errors when an assembly or a generator is missing: unknown types, members and components,
/// overrides of unknown bases, and partial methods that nothing completes.
const SOMETHING_IS_MISSING: &[&str] = &[
    "CS0012", "CS0103", "CS0115", "CS0117", "CS0118", "CS0234", "CS0246", "CS0400", "CS0426", "CS0518", "CS0534",
    "CS0538", "CS0539", "CS0616", "CS1061", "CS1069", "CS1929", "CS8795", "CS9248", "RZ10012", "BC30002", "BC30451",
    "BC30456", "BC31519",
];

/// The code for a type or namespace that could not be found.
const UNKNOWN_TYPE: &str = "CS0246";

/// One of the server's findings, placed in its file.
pub(crate) struct Reported {
    pub(crate) problem: Problem,
    /// The name in the code that the finding underlines. It is empty if there is none.
    pub(crate) name: String,
    pub(crate) is_generated: bool,
    project: PathBuf,
}

impl Reported {
    /// Whether it may be no fault of the code, but of what its project lacks on this machine. That includes an error
    /// such as "cannot convert to INotification", if that type is among the `unknown_types`.
    pub(crate) fn may_be_false(&self, targets: &[TargetState], unknown_types: &HashSet<String>) -> bool {
        let names_unknown_type = words(&self.problem.message).any(|word| unknown_types.contains(word));
        if !self.says_something_is_missing() && !names_unknown_type {
            return false;
        }
        targets.iter().any(|target| target.project == self.project && !target.shortfalls().is_empty())
    }

    pub(crate) fn says_something_is_missing(&self) -> bool {
        SOMETHING_IS_MISSING.contains(&self.problem.code.as_str())
    }

    fn new(document: &Document, span: Span, finding: &Finding) -> Self {
        let message = finding.message.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut problem = Problem::error(document, span, &finding.code, &message);
        problem.severity = finding.severity();
        // A finding without a place of its own is put at the very start of its project or Razor file.
        if span == Span::default() {
            problem.text.clear();
        }
        if let Some(file) = &finding.generated_file {
            problem.hints.push(Hint::InGeneratedFile { file: file.clone() });
        } else if let Some(frameworks) = &finding.frameworks {
            problem.hints.push(Hint::OnlyForFrameworks { frameworks: frameworks.clone() });
        }

        let (name, _) = marked_name(document, &problem).unwrap_or_default();
        let is_generated = finding.generated_file.is_some() || document.is_generated();
        Self { problem, name: name.to_owned(), is_generated, project: finding.project.clone() }
    }
}

/// Places `findings` in their files, and sorts them by place. `documents` stand in for the files on disk. Blocks.
pub(crate) fn locate(query: &Query, session: &Session, findings: &[Finding], documents: &[Document]) -> Vec<Reported> {
    let mut by_file: HashMap<RelPath, Vec<&Finding>> = HashMap::new();
    for finding in findings {
        by_file.entry(session.path_of(&finding.file)).or_default().push(finding);
    }

    let mut reported = Vec::new();
    for (path, findings) in by_file {
        let document = document_at(query, path, documents);
        let locations: Vec<_> = findings.iter().map(|finding| finding.location()).collect();
        for (finding, span) in findings.iter().zip(session.spans(&document.source, &locations)) {
            reported.push(Reported::new(&document, span.unwrap_or_default(), finding));
        }
    }
    reported.sort_by(|Reported { problem: a, .. }, Reported { problem: b, .. }| {
        (&a.path, a.span, &a.code).cmp(&(&b.path, b.span, &b.code))
    });
    reported
}

/// Returns the file at `path` from among `documents`, or else from the disk. One that cannot be read is empty.
fn document_at(query: &Query, path: RelPath, documents: &[Document]) -> Document {
    if let Some(document) = documents.iter().find(|document| document.path == path) {
        return document.clone();
    }
    match query.workspace.index.read(&path) {
        Ok(document) => document,
        Err(_) => Document::unsaved(path, Grammar::PLAIN, Source::new(String::new()).into()),
    }
}

/// Returns the names that the compiler could not find as types or namespaces.
pub(crate) fn unknown_types(reported: &[Reported]) -> HashSet<String> {
    let errors = reported.iter().filter(|reported| reported.problem.code == UNKNOWN_TYPE);
    errors.map(|reported| reported.name.clone()).collect()
}

pub(crate) fn is_analyzer_failure(code: &str) -> bool {
    ANALYZER_FAILURES.contains(&code)
}

/// Returns a gap for the first analyzer or generator that failed, if any did.
pub(crate) fn crashed_analyzer(reported: &[Reported]) -> Option<Gap> {
    let failure = reported.iter().find(|reported| is_analyzer_failure(&reported.problem.code))?;
    Some(Gap::AnalyzerOrGeneratorFailed { message: failure.problem.message.clone() })
}

/// Returns a gap for the projects that did not load, if there are any.
pub(crate) fn failed_projects(session: &Session) -> Option<Gap> {
    let projects: Vec<String> = session.failed_projects().iter().map(|project| file_name(project)).collect();
    if projects.is_empty() { None } else { Some(Gap::ProjectsFailedToLoad { projects }) }
}

/// Returns one gap for each kind of shortfall. It names the first project that has it, and counts the others.
pub(crate) fn shortfall_gaps(by_project: BTreeMap<&PathBuf, Vec<Shortfall>>) -> Vec<Gap> {
    struct FirstOfKind {
        project: String,
        shortfall: Shortfall,
        others: usize,
    }

    let mut kinds: Vec<FirstOfKind> = Vec::new();
    for (project, shortfalls) in by_project {
        for shortfall in shortfalls {
            match kinds.iter_mut().find(|first| discriminant(&first.shortfall) == discriminant(&shortfall)) {
                Some(first) => first.others += 1,
                None => kinds.push(FirstOfKind { project: file_name(project), shortfall, others: 0 }),
            }
        }
    }

    let mut gaps = Vec::new();
    for FirstOfKind { project, shortfall, others } in kinds {
        gaps.push(Gap::ProjectShortfall { project, others, shortfall });
    }
    gaps
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
