//! This module compiles Go packages and their tests with `go list -export`, which links nothing, and reads the result.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use symbridge_base::gap::{Gap, WhyNotCompiled};
use symbridge_cache::text::RelPath;
use symbridge_servers::process::Command;

use super::constraints::Configuration;
use crate::context::{ColumnUnit, Context, Output, Position, Step};
use crate::report::{Finding, Report, Weight};

pub(super) const PROGRAM: &str = "go";
/// More packages than this are not named one by one, since a command line has a limit.
const MAX_NAMED_PACKAGES: usize = 200;
/// The errors of a package that merely has no file in this configuration.
const NO_FILES: &[&str] = &["build constraints exclude all Go files", "no Go files in"];

/// Matches `./cart.go:12:5: message`, with the indented lines that continue the message.
static ERROR_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(\S.*?\.\w+):(\d+)(?::(\d+))?: (.*(?:\n\t.*)*)").expect("the pattern is valid"));
static MAIN_FUNCTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bfunc\s+main\s*\(").expect("the pattern is valid"));

/// Compiles some of one module's packages in one configuration.
pub(super) struct Compile {
    pub(super) program: PathBuf,
    pub(super) module: RelPath,
    pub(super) configuration: Configuration,
    /// The folders of the packages, or else one file that is a program of its own.
    pub(super) targets: BTreeSet<RelPath>,
}

/// What `go list -json` prints for a package. The tests of a package are packages of their own.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Package {
    dir: PathBuf,
    name: String,
    /// The package that this one is a test of, if it is one.
    for_test: String,
    go_files: Vec<String>,
    cgo_files: Vec<String>,
    /// The compiled package. It is empty if there is none.
    export: String,
    error: Option<PackageError>,
    deps_errors: Vec<PackageError>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct PackageError {
    /// Such as `cart.go:3:8`. It is empty for the compiler's errors, whose positions are in `err`.
    pos: String,
    err: String,
}

/// Begins a `go` command in the folder of `module`.
pub(super) fn command(cx: &Context, program: &Path, module: &RelPath) -> Command {
    let mut command = cx.command(program, module);
    // Go's telemetry has no switch but a per-user file. With this value it neither counts nor starts its uploader.
    command.env("GO_TELEMETRY_CHILD", "2");
    if !cx.may_download() {
        command.env("GOPROXY", "off");
    }
    command
}

impl Step for Compile {
    fn run(&self, cx: &mut Context) -> Result<Report, Gap> {
        let patterns = self.patterns(cx);
        if patterns.is_empty() {
            return Ok(Report::default());
        }
        let mut output = self.list(cx, &patterns, true)?;
        // The first run uses `go.work`, if there is one. A module that it does not list can be built only without that
        // file, so if Go's output names the file, the run is repeated without it.
        if output.stderr.contains("go.work") || output.stdout.contains("go.work") {
            output = self.list(cx, &patterns, false)?;
        }

        let packages: Result<Vec<Package>, _> =
            serde_json::Deserializer::from_str(&output.stdout).into_iter().collect();
        let packages = packages.map_err(|error| cx.failure(PROGRAM, &error.to_string()))?;
        if output.exit_code != 0 && packages.is_empty() {
            return Err(cx.failure(PROGRAM, output.complaint()));
        }

        let mut report = Report::default();
        for package in &packages {
            self.read_package(cx, package, &mut report);
        }
        Ok(report)
    }
}

impl Compile {
    /// Returns the targets as `go` takes them, without those that are not there in this state of the copy.
    fn patterns(&self, cx: &Context) -> Vec<String> {
        if self.targets.len() > MAX_NAMED_PACKAGES {
            return vec!["./...".to_owned()];
        }
        let mut patterns = Vec::new();
        for target in &self.targets {
            if cx.in_copy(target).exists()
                && let Some(within_module) = target.below(&self.module)
            {
                patterns.push(format!("./{}", within_module.as_str()));
            }
        }
        patterns
    }

    fn list(&self, cx: &Context, patterns: &[String], uses_workspace: bool) -> Result<Output, Gap> {
        let Configuration { platform, allows_cgo, tags } = &self.configuration;
        let mut command = command(cx, &self.program, &self.module);
        command.env("GOOS", &platform.os).env("GOARCH", &platform.arch);
        if !allows_cgo {
            command.env("CGO_ENABLED", "0");
        }
        if !uses_workspace {
            command.env("GOWORK", "off");
        }

        // The first `-e` goes on after a package with errors. The compiler's own `-e` reports more than ten.
        command.args(["list", "-e", "-json", "-export", "-test", "-buildvcs=false", "-gcflags=-e"]);
        if !tags.is_empty() {
            command.arg(format!("-tags={}", Vec::from_iter(tags.iter().cloned()).join(",")));
        }
        command.args(patterns);
        cx.run(PROGRAM, command)
    }

    fn read_package(&self, cx: &mut Context, package: &Package, report: &mut Report) {
        let names = package.go_files.iter().chain(&package.cgo_files);
        let files: Vec<RelPath> = names.filter_map(|name| cx.path_of(&package.dir.join(name))).collect();

        for error in &package.deps_errors {
            report.findings.extend(self.findings_of(cx, error));
        }
        let mut has_only_type_errors = false;
        if let Some(error) = &package.error
            && !NO_FILES.iter().any(|text| error.err.contains(text))
        {
            let mut findings = self.findings_of(cx, error);
            // An error that begins with `# package` is the compiler's own output, so the compiler has run. It has then
            // checked all of the package's files, unless it met a syntax error, after which it checks no types.
            has_only_type_errors = error.err.starts_with('#') && !error.err.contains("syntax error");
            // An error such as an import cycle is about the whole package.
            if findings.is_empty() {
                let file = files.first().map_or(package.dir.clone(), |path| cx.in_copy(path));
                findings.push(cx.error_at(&Position::start_of(file), "", &error.err));
            }
            report.findings.extend(findings);
        }
        report.findings.extend(missing_main(cx, package, &files));

        for path in files {
            if !package.export.is_empty() || has_only_type_errors {
                report.add_checked(PROGRAM, path);
            } else {
                report.skipped.insert(path, WhyNotCompiled::EarlierErrors);
            }
        }
    }

    fn findings_of(&self, cx: &mut Context, error: &PackageError) -> Vec<Finding> {
        let text = if error.pos.is_empty() { error.err.clone() } else { format!("{}: {}", error.pos, error.err) };
        let mut findings = Vec::new();
        for found in ERROR_LINE.captures_iter(&text) {
            let position = Position {
                file: cx.in_copy(&self.module).join(&found[1]),
                line: found[2].parse().unwrap_or(1),
                column: found.get(3).and_then(|column| column.as_str().parse().ok()).unwrap_or(1),
                unit: ColumnUnit::Byte,
            };
            let message = &found[4];
            let mut finding = cx.error_at(&position, code_of(message), message);
            // Only an error about an import has its position apart from its message, and it counts as a package that is
            // not found.
            if !error.pos.is_empty() {
                finding.weight = Weight::NotFound;
            }
            findings.push(finding);
        }
        findings
    }
}

/// Returns a code for `message`, since the compiler prints none. The errors about an unknown name or member get the
/// codes that gopls has for them, by which an answer knows to suggest the nearest real names.
fn code_of(message: &str) -> &'static str {
    if message.starts_with("undefined: ") {
        "UndeclaredName"
    } else if message.contains("has no field or method") {
        "MissingFieldOrMethod"
    } else {
        ""
    }
}

/// Returns an error for a program without a function `main`. Only the linker would report that.
fn missing_main(cx: &mut Context, package: &Package, files: &[RelPath]) -> Option<Finding> {
    let is_program = package.name == "main" && package.for_test.is_empty();
    if !is_program || files.iter().any(|path| MAIN_FUNCTION.is_match(cx.read(path).text())) {
        return None;
    }
    let position = Position::start_of(cx.in_copy(files.first()?));
    Some(cx.error_at(&position, "", "function main is undeclared in the main package"))
}
