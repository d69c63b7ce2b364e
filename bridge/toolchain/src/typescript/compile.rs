//! This module runs `tsc` on one project, and reads its errors and the files that it has checked.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use regex::Regex;
use symbridge_base::gap::{Gap, WhyNotCompiled};
use symbridge_cache::text::RelPath;
use symbridge_servers::process::Command;
use walkdir::WalkDir;

use super::JAVASCRIPT_EXTENSIONS;
use super::program::Tsc;
use super::projects::Project;
use crate::context::{ColumnUnit, Context, Position, Step};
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

/// Checks one of the project's own `tsconfig.json` files.
pub(super) struct Compile {
    project: Arc<Project>,
    /// Whether its declarations are put where a build would write them.
    is_built: bool,
    loaded_files: Arc<Mutex<BTreeMap<RelPath, bool>>>,
}

/// What one run of `tsc` has printed.
pub(super) struct Outcome {
    pub(super) tsc: Tsc,
    pub(super) findings: Vec<Finding>,
    /// Every file that it has loaded, libraries included.
    pub(super) files: Vec<PathBuf>,
}

impl Compile {
    pub(super) fn new(project: Arc<Project>, is_built: bool) -> Self {
        Self { project, is_built, loaded_files: Arc::default() }
    }

    /// Returns where a run leaves the project's files that it has loaded. Each says whether it was the copy's.
    pub(super) fn loaded_files(&self) -> Arc<Mutex<BTreeMap<RelPath, bool>>> {
        self.loaded_files.clone()
    }

    /// Puts the declarations that have been written to the folder `emitted` where the project's build has them.
    fn put_declarations(&self, cx: &mut Context, emitted: &Path) -> Result<(), Gap> {
        let Some(output) = &self.project.output else { return Ok(()) };
        let loaded = self.loaded_files.lock();
        for entry in WalkDir::new(emitted).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
            let Some(within) = RelPath::between(emitted, entry.path()) else { continue };
            let Some(stem) = within.stem().strip_suffix(".d") else { continue };
            // The compiler does not remove the declarations of a source that is gone.
            let source_name = within.parent().child(stem);
            let has_source = loaded.keys().any(|path| path.parent().child(path.stem()).ends_with(&source_name));
            let content = if has_source { std::fs::read(entry.path()).ok() } else { None };

            let path = output.resolve(within.as_str());
            let written = cx.copy.put(&path, content.as_deref());
            written.map_err(|error| Gap::ProjectNotCopied { message: error.to_string() })?;
            cx.outputs.insert(path);
        }
        Ok(())
    }
}

impl Step for Compile {
    fn run(&self, cx: &mut Context) -> Result<Report, Gap> {
        let config = &self.project.config;
        // A run that writes declarations and one that does not cannot share what they keep for the next.
        let cache = cx.cache_for(&format!("{config} {}", self.is_built));
        let emitted = cache.join("declarations");
        let outcome = run_tsc(cx, config, &cache, |_, _, command| {
            if self.is_built {
                command.args([
                    "--noEmit",
                    "false",
                    "--noEmitOnError",
                    "false",
                    "--declaration",
                    "--emitDeclarationOnly",
                ]);
                command.arg("--declarationDir").arg(&emitted);
            } else {
                command.arg("--noEmit");
            }
            Ok(())
        })?;

        *self.loaded_files.lock() = outcome.project_files(cx);
        if self.is_built {
            self.put_declarations(cx, &emitted)?;
        }
        let mut report = outcome.into_report(cx, self.project.checks_javascript);
        if !report.gaps.is_empty() {
            report.skipped.extend(self.project.files.iter().map(|path| (path.clone(), WhyNotCompiled::EarlierErrors)));
        }
        Ok(report)
    }

    fn has_outputs(&self) -> bool {
        self.is_built
    }
}

/// Runs `tsc` on the project file at `config`. `cache` is a folder for this run alone, and `prepare` adds to the command.
pub(super) fn run_tsc(
    cx: &mut Context,
    config: &RelPath,
    cache: &Path,
    prepare: impl Fn(&mut Context, &Tsc, &mut Command) -> Result<(), Gap>,
) -> Result<Outcome, Gap> {
    let mut result = Err(cx.failure("tsc", &format!("it is not installed for {config}")));
    for tsc in Tsc::candidates(&cx.query, cx.language, &config.parent()) {
        let mut command = tsc.command(cx, config);
        command.args(["--pretty", "false", "--listFiles"]);
        // The compiler keeps the types that each file exports, and checks its importers again only if those change.
        command.args(["--incremental", "--assumeChangesOnlyAffectDirectDependencies", "false"]);
        command.arg("--tsBuildInfoFile").arg(cache.join(format!("{}.tsbuildinfo", tsc.version.0)));
        if tsc.version.0 == 6 {
            command.args(["--ignoreDeprecations", "6.0"]);
        }
        prepare(cx, &tsc, &mut command)?;

        let output = cx.run(&tsc.name, command)?;
        let outcome = Outcome::read(cx, tsc, config, &output.stdout);
        if outcome.findings.is_empty() && (output.exit_code != 0 || outcome.files.is_empty()) {
            return Err(cx.failure(&outcome.tsc.name, output.complaint()));
        }
        // A compiler that is not the project's own may be too new for its options. The next one is older.
        if !outcome.findings.iter().any(is_about_options) {
            return Ok(outcome);
        }
        result = Ok(outcome);
    }
    result
}

impl Outcome {
    fn read(cx: &mut Context, tsc: Tsc, config: &RelPath, printed: &str) -> Self {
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
        Self { tsc, findings, files: listed.map(PathBuf::from).collect() }
    }

    /// Returns those of its files that belong to the project. Each says whether it is the copy's or the user's own.
    fn project_files(&self, cx: &Context) -> BTreeMap<RelPath, bool> {
        let mut files = BTreeMap::new();
        for file in &self.files {
            let in_copy = cx.path_of(file);
            let is_in_copy = in_copy.is_some();
            let path = in_copy.or_else(|| RelPath::between(cx.query.workspace.root(), file)).unwrap_or_default();
            if !path.is_outside() && !path.ancestors().any(|part| part.file_name() == "node_modules") {
                *files.entry(path).or_insert(true) &= is_in_copy;
            }
        }
        files
    }

    /// Says which files have been checked. JavaScript is only loaded, unless the project or the file asks for more.
    pub(super) fn into_report(self, cx: &Context, checks_javascript: bool) -> Report {
        let mut report = Report::default();
        // The compiler checks types only if it has found nothing wrong with the syntax or with its options.
        if let Some(first) = self.findings.first()
            && !self.findings.iter().any(is_type_error)
        {
            report
                .gaps
                .push(Gap::BuildAlreadyFails { code: format!("TS{}", first.code), message: first.message.clone() });
            report.findings = self.findings;
            return report;
        }

        for path in self.files.iter().filter_map(|file| cx.path_of(file)) {
            let is_javascript = path.has_extension(JAVASCRIPT_EXTENSIONS);
            if !is_javascript || checks_javascript || cx.read(&path).text().contains("@ts-check") {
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

pub(super) fn number_of(finding: &Finding) -> u32 {
    finding.code.parse().unwrap_or_default()
}

pub(super) fn is_unresolved_import(finding: &Finding) -> bool {
    UNRESOLVED_IMPORT.contains(&number_of(finding))
}

fn is_about_options(finding: &Finding) -> bool {
    finding.document.path.extension() == "json" && (5000..7000).contains(&number_of(finding))
}

/// Whether only the checking of types reports this error. The codes are mostly grouped by the phase that reports them.
fn is_type_error(finding: &Finding) -> bool {
    const FROM_PARSER: &[u32] = &[2657, 2809];
    const FROM_CHECKER: &[u32] = &[1192, 1202, 1205, 1259, 1287, 1295, 1308, 1343, 1361, 1378, 1470, 1479, 1484, 6305];

    let number = number_of(finding);
    let is_in_checkers_range = matches!(number, 2000..5000 | 6133..6200 | 7000..8000 | 18046..19000);
    let is_in_source = finding.document.path.extension() != "json";
    is_in_source && (FROM_CHECKER.contains(&number) || (is_in_checkers_range && !FROM_PARSER.contains(&number)))
}
