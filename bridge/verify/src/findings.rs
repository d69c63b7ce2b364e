//! What the built-in C# server reports, as problems in files, and what its projects lack, as gaps.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use symbridge_base::gap::Gap;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::words::words;
use symbridge_cache::text::{RelPath, Source, Span};
use symbridge_servers::{Finding, Session, Shortfall, TargetState};
use symbridge_workspace::Query;

use crate::{Hint, Problem};

/// With these the C# compiler says that an analyzer or generator did not load, or crashed.
const ANALYZER_FAILURES: [&str; 7] = ["AD0001", "CS8032", "CS8033", "CS8034", "CS8784", "CS8785", "CS9057"];

/// The errors that sound code gets when an assembly or a generator is missing: unknown types, members and
/// components, overrides of unknown bases, and partial methods that nothing completes.
const ERRORS_OF_ABSENCE: [&str; 24] = [
    "CS0012", "CS0103", "CS0115", "CS0117", "CS0118", "CS0234", "CS0246", "CS0400", "CS0426", "CS0518", "CS0534",
    "CS0538", "CS0539", "CS0616", "CS1061", "CS1069", "CS1929", "CS8795", "CS9248", "RZ10012", "BC30002", "BC30451",
    "BC30456", "BC31519",
];

pub(crate) struct Reported {
    pub(crate) problem: Problem,
    /// The name that it is about, if it marks one.
    pub(crate) name: String,
    pub(crate) is_generated: bool,
    project: PathBuf,
}

impl Reported {
    /// Whether it may be no fault of the code, but of what its project lacks here. That includes an error such as
    /// "cannot convert to INotification", if that is among the `unknown_types`.
    pub(crate) fn may_be_false(&self, targets: &[TargetState], unknown_types: &HashSet<String>) -> bool {
        let lacks_something = |target: &TargetState| target.project == self.project && !target.shortfalls().is_empty();
        let names_unknown_type = words(&self.problem.message).any(|word| unknown_types.contains(word));
        (self.is_of_absence() || names_unknown_type) && targets.iter().any(lacks_something)
    }

    /// Whether it says that something does not exist.
    pub(crate) fn is_of_absence(&self) -> bool {
        ERRORS_OF_ABSENCE.contains(&self.problem.code.as_str())
    }
}

/// The names that the compiler could not find as types or namespaces.
pub(crate) fn unknown_types(reported: &[Reported]) -> HashSet<String> {
    reported.iter().filter(|it| it.problem.code == "CS0246").map(|it| it.name.clone()).collect()
}

pub(crate) fn is_analyzer_failure(code: &str) -> bool {
    ANALYZER_FAILURES.contains(&code)
}

/// In the order of their places. `documents` stand in for the files on disk. Blocks.
pub(crate) fn locate(query: &Query, session: &Session, findings: &[Finding], documents: &[Document]) -> Vec<Reported> {
    let mut by_file: HashMap<RelPath, Vec<&Finding>> = HashMap::new();
    for finding in findings {
        by_file.entry(session.path_of(&finding.file)).or_default().push(finding);
    }
    let mut all = Vec::new();
    for (path, findings) in by_file {
        let given = documents.iter().find(|it| it.path == path).cloned();
        let document = given.or_else(|| query.workspace.index.read(&path).ok());
        let unreadable = || Document::unsaved(path.clone(), Grammar::PLAIN, Source::new(String::new()).into());
        let document = document.unwrap_or_else(unreadable);
        let locations: Vec<_> = findings.iter().map(|finding| finding.location()).collect();
        for (finding, span) in findings.iter().zip(session.spans(&document.source, &locations)) {
            all.push(report(&document, span.unwrap_or_default(), finding));
        }
    }
    all.sort_by(|a, b| {
        (&a.problem.path, a.problem.span, &a.problem.code).cmp(&(&b.problem.path, b.problem.span, &b.problem.code))
    });
    all
}

fn report(document: &Document, span: Span, finding: &Finding) -> Reported {
    let message = finding.message.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut problem = Problem::error(document, span, &finding.code, &message);
    problem.severity = finding.severity();
    // What has no place of its own is put at the very start of its project or Razor file.
    if span == Span::default() {
        problem.text.clear();
    }
    if let Some(generated) = &finding.generated_file {
        problem.hints.push(Hint::InGeneratedFile { file: generated.clone() });
    } else if let Some(frameworks) = &finding.frameworks {
        problem.hints.push(Hint::OnlyForFrameworks { frameworks: frameworks.clone() });
    }
    let marked = span.of(document.source.text()).split(['<', '(']).next().unwrap_or_default();
    let name = words(marked).last().unwrap_or_default().to_owned();
    let is_generated = finding.generated_file.is_some() || document.is_generated();
    Reported { problem, name, is_generated, project: finding.project.clone() }
}

pub(crate) fn crashed_analyzer(reported: &[Reported]) -> Option<Gap> {
    let failure = reported.iter().find(|it| is_analyzer_failure(&it.problem.code))?;
    Some(Gap::AnalyzerOrGeneratorFailed { message: failure.problem.message.clone() })
}

pub(crate) fn failed_projects(session: &Session) -> Option<Gap> {
    let names: Vec<String> = session.failed_projects().iter().map(|project| file_name(project)).collect();
    if names.is_empty() {
        return None;
    }
    Some(Gap::ProjectsFailedToLoad { projects: names })
}

/// One gap for each kind of shortfall. It names the first project that has it, and counts the others.
pub(crate) fn shortfall_gaps(by_project: BTreeMap<&PathBuf, Vec<Shortfall>>) -> Vec<Gap> {
    let mut kinds: Vec<(&PathBuf, Shortfall, usize)> = Vec::new();
    for (project, shortfalls) in by_project {
        for shortfall in shortfalls {
            let kind = std::mem::discriminant(&shortfall);
            match kinds.iter_mut().find(|(_, first, _)| std::mem::discriminant(first) == kind) {
                Some((.., others)) => *others += 1,
                None => kinds.push((project, shortfall, 0)),
            }
        }
    }
    let mut gaps = Vec::new();
    for (project, shortfall, others) in kinds {
        gaps.push(Gap::ProjectShortfall { project: file_name(project), others, shortfall });
    }
    gaps
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
