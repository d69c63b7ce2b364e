//! This module reads what the compiler has printed: its errors, and the files that it has checked.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use symbridge_base::gap::{Gap, WhyNotCompiled};
use symbridge_cache::text::RelPath;

use super::JAVASCRIPT_EXTENSIONS;
use super::program::Tsc;
use super::projects::Project;
use crate::context::{ColumnUnit, Context, Position};
use crate::report::{Finding, Report, Weight};

/// The codes for an import that leads nowhere, or to code without types.
const UNRESOLVED_IMPORT: &[u32] = &[2307, 2792, 2834, 2835, 2882, 6305, 7016];
/// The codes for a global such as `require` or `describe`, whose types are in a package that may not be installed.
const UNKNOWN_GLOBAL: &[u32] = &[2580, 2581, 2582, 2591, 2592, 2593];

/// Matches `src/a.ts(3,7): error TS2304: message`, with the indented lines that continue the message. An error about
/// the whole project has no position.
static ERROR_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?:(\S.*?)\((\d+),(\d+)\): )?error TS(\d+): (.*(?:\n .*)*)").expect("the pattern is valid")
});

/// What one run of the compiler has found.
pub(super) struct Outcome {
    pub(super) tsc: Tsc,
    pub(super) findings: Vec<Finding>,
    /// Every file that it has loaded, libraries included.
    pub(super) loaded: Vec<PathBuf>,
    /// Those of them that it has looked for errors in.
    pub(super) checked: Vec<PathBuf>,
    /// Whether it has left the types unchecked, as it does if something is wrong with the syntax or with its options.
    pub(super) has_stopped_early: bool,
}

impl Outcome {
    /// Reads the output of `tsc --listFiles` for the project file at `config`.
    pub(super) fn read(cx: &mut Context, tsc: Tsc, config: &RelPath, printed: &str) -> Self {
        let mut findings = Vec::new();
        for found in ERROR_LINE.captures_iter(printed) {
            let number = |group: usize| found.get(group).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(1);
            let file = found.get(1).map_or(cx.in_copy(config), |path| cx.copy.root().join(path.as_str()));
            let position = Position { file, line: number(2), column: number(3), unit: ColumnUnit::Utf16 };
            let mut finding = cx.error_at(&position, &found[4], &found[5]);
            if is_unresolved_import(&finding) || UNKNOWN_GLOBAL.contains(&number(4)) {
                finding.weight = Weight::NotFound;
            }
            findings.push(finding);
        }

        let listed = printed.lines().filter(|line| Path::new(line).is_absolute() && !ERROR_LINE.is_match(line));
        let loaded: Vec<PathBuf> = listed.map(PathBuf::from).collect();
        // `tsc` does not say that it has stopped, but the kinds of its errors show it.
        let has_stopped_early = !findings.is_empty() && !findings.iter().any(is_type_error);
        Self { tsc, findings, checked: loaded.clone(), loaded, has_stopped_early }
    }

    /// Whether it has stopped at the project's options.
    pub(super) fn rejects_options(&self) -> bool {
        self.has_stopped_early && self.findings.iter().any(is_about_options)
    }

    /// Returns those of its files that belong to the project. The value is `true` if the file was read only from the
    /// copy, and `false` if a link has led the compiler to the user's own file.
    pub(super) fn project_files(&self, cx: &Context) -> BTreeMap<RelPath, bool> {
        let mut files = BTreeMap::new();
        for file in &self.loaded {
            let in_copy = cx.path_of(file);
            let is_in_copy = in_copy.is_some();
            let path = in_copy.or_else(|| RelPath::between(cx.query.workspace.root(), file)).unwrap_or_default();
            if !path.is_outside() && !path.ancestors().any(|part| part.file_name() == "node_modules") {
                *files.entry(path).or_insert(true) &= is_in_copy;
            }
        }
        files
    }

    /// As [`Self::into_report`], for a run on one of the repository's own projects.
    pub(super) fn into_report_on(self, cx: &Context, project: &Project) -> Report {
        let has_stopped_early = self.has_stopped_early;
        let mut report = self.into_report(cx, project.checks_javascript);
        if has_stopped_early {
            report.skipped.extend(project.files.iter().map(|path| (path.clone(), WhyNotCompiled::EarlierErrors)));
        }
        report
    }

    /// Says what has been found, and in which files the types have been checked.
    pub(super) fn into_report(self, cx: &Context, checks_javascript: bool) -> Report {
        let mut report = Report::default();
        if self.has_stopped_early
            && let Some(first) = self.findings.first()
        {
            report
                .gaps
                .push(Gap::BuildAlreadyFails { code: format!("TS{}", first.code), message: first.message.clone() });
            report.findings = self.findings;
            return report;
        }

        for path in self.checked.iter().filter_map(|file| cx.path_of(file)) {
            if checks_types_of(cx, &path, checks_javascript) {
                report.add_checked(&self.tsc.name, path);
            }
        }
        for finding in self.findings.iter().filter(|finding| is_unresolved_import(finding)) {
            report.doubts.insert(finding.document.path.clone(), WhyNotCompiled::UnresolvedImports);
        }
        report.findings = self.findings;
        report
    }
}

/// Whether the compiler checks the file at `path`. JavaScript is only loaded, unless the project or the file asks for more.
pub(super) fn checks_types_of(cx: &Context, path: &RelPath, checks_javascript: bool) -> bool {
    !path.has_extension(JAVASCRIPT_EXTENSIONS) || checks_javascript || cx.read(path).text().contains("@ts-check")
}

pub(super) fn number_of(finding: &Finding) -> u32 {
    finding.code.parse().unwrap_or_default()
}

pub(super) fn is_unresolved_import(finding: &Finding) -> bool {
    UNRESOLVED_IMPORT.contains(&number_of(finding))
}

/// Whether the error is about the compiler's options. Those errors lie in the project file, and have codes from 5000 to
/// 6999.
fn is_about_options(finding: &Finding) -> bool {
    finding.document.path.extension() == "json" && (5000..7000).contains(&number_of(finding))
}

/// Whether only the checking of types reports this error. The codes are mostly grouped by the phase that reports them.
fn is_type_error(finding: &Finding) -> bool {
    // These are the exceptions: codes within the ranges below that the parser reports, and codes outside them that the
    // type checker does.
    const FROM_PARSER: &[u32] = &[2657, 2809];
    const FROM_CHECKER: &[u32] = &[1192, 1202, 1205, 1259, 1287, 1295, 1308, 1343, 1361, 1378, 1470, 1479, 1484, 6305];

    let number = number_of(finding);
    let is_in_checkers_range = matches!(number, 2000..5000 | 6133..6200 | 7000..8000 | 18046..19000);
    let is_in_source = finding.document.path.extension() != "json";
    is_in_source && (FROM_CHECKER.contains(&number) || (is_in_checkers_range && !FROM_PARSER.contains(&number)))
}
