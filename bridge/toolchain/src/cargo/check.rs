//! This module runs `cargo check`, and reads its errors and what it has compiled.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use cargo_platform::Cfg;
use parking_lot::Mutex;
use regex::Regex;
use serde::Deserialize;
use symbridge_base::gap::Gap;
use symbridge_cache::text::RelPath;
use symbridge_servers::process::Command;

use super::conditional::Region;
use super::{PROGRAM, command};
use crate::context::{ColumnUnit, Context, Position, Step};
use crate::report::{Finding, Report, Weight};

const NAME: &str = "cargo check";

/// Matches `--cfg name`, also where it is two strings of a TOML array.
static CFG_FLAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"--cfg["',=\s]+(\w+)"#).expect("the pattern is valid"));

/// Checks one workspace in one configuration.
pub(super) struct Check {
    pub(super) root: PathBuf,
    pub(super) configuration: Configuration,
    /// What has been compiled is added to this.
    pub(super) units: Units,
}

/// One way of compiling. The default is that of `cargo check --workspace`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Configuration {
    /// The id of the one package to check.
    pub(super) package: Option<String>,
    pub(super) target: Option<String>,
    pub(super) features: BTreeSet<String>,
    pub(super) lacks_default_features: bool,
    /// Whether tests, examples and benchmarks are left out.
    pub(super) lacks_tests: bool,
}

/// The libraries, programs and tests that have been compiled without an error. Clones share one list.
#[derive(Clone, Default)]
pub(super) struct Units(Arc<Mutex<Vec<Unit>>>);

struct Unit {
    files: BTreeSet<RelPath>,
    features: Vec<String>,
    /// All that was set for `#[cfg]`, the features included.
    options: Vec<Cfg>,
}

/// One line of Cargo's output.
#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum Event {
    CompilerMessage { target: Target, message: Diagnostic },
    CompilerArtifact(Artifact),
    BuildScriptExecuted { package_id: String, cfgs: Vec<String> },
}

#[derive(Deserialize)]
struct Artifact {
    package_id: String,
    target: Target,
    profile: Profile,
    features: Vec<String>,
    filenames: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    kind: Vec<String>,
    src_path: PathBuf,
}

#[derive(Deserialize)]
struct Profile {
    test: bool,
}

#[derive(Deserialize)]
struct Diagnostic {
    level: String,
    code: Option<Code>,
    message: String,
    spans: Vec<DiagnosticSpan>,
    children: Vec<Diagnostic>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct DiagnosticSpan {
    file_name: PathBuf,
    line_start: u32,
    column_start: u32,
    is_primary: bool,
    label: Option<String>,
    suggested_replacement: Option<String>,
    /// The call of the macro that this code comes from.
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: DiagnosticSpan,
}

impl Step for Check {
    fn run(&self, cx: &mut Context) -> Result<Report, Gap> {
        let target_options = options_of_target(cx, &self.root, self.configuration.target.as_deref())?;
        cx.note_configuration(&(&self.root, &self.configuration));
        let output = cx.run(NAME, self.command(cx))?;

        let mut report = Report::default();
        let mut script_options: HashMap<String, Vec<Cfg>> = HashMap::new();
        for message in output.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()) {
            match message {
                Event::CompilerMessage { target, message } => {
                    report.findings.extend(self.finding_of(cx, &target, &message));
                }
                Event::BuildScriptExecuted { package_id, cfgs } => {
                    script_options.insert(package_id, cfgs.iter().filter_map(|option| option.parse().ok()).collect());
                }
                // Only the project's own code matters here, and not that of its dependencies. Cargo reports a package's
                // build script before its code, so the options that the script sets are known by now.
                Event::CompilerArtifact(artifact) if cx.path_of(&artifact.target.src_path).is_some() => {
                    let mut options = target_options.clone();
                    options.extend(script_options.get(&artifact.package_id).into_iter().flatten().cloned());
                    let unit = self.unit_of(cx, artifact, options);
                    for path in &unit.files {
                        report.add_checked(NAME, path.clone());
                    }
                    self.units.0.lock().push(unit);
                }
                Event::CompilerArtifact(_) => {}
            }
        }

        // A build script that fails, or a dependency that cannot be had, is reported only in words.
        if output.exit_code != 0 && !report.has_errors() {
            let from_error = output.stderr.find("error").map_or(&*output.stderr, |start| &output.stderr[start..]);
            report.gaps.push(cx.failure(NAME, from_error));
        }
        Ok(report)
    }
}

impl Check {
    fn command(&self, cx: &Context) -> Command {
        let Configuration { package, target, features, lacks_default_features, lacks_tests } = &self.configuration;
        let mut command = command(cx, PROGRAM, &self.root);
        command.args(["check", "--keep-going", "--message-format=json", "--quiet", "--color=never"]);
        // These outrank the user's settings, which could otherwise send the output to the folder of their own builds.
        let target_folder = cx.caches.join("target");
        command.env("CARGO_TARGET_DIR", &target_folder).env("CARGO_BUILD_BUILD_DIR", &target_folder);

        match package {
            Some(id) => command.arg(format!("--package={id}")),
            None => command.arg("--workspace"),
        };
        if let Some(target) = target {
            command.arg(format!("--target={target}"));
        }
        for feature in features {
            command.arg(format!("--features={feature}"));
        }
        if !lacks_tests {
            command.arg("--all-targets");
        }
        if *lacks_default_features {
            command.arg("--no-default-features");
        }
        command
    }

    fn unit_of(&self, cx: &Context, artifact: Artifact, mut options: Vec<Cfg>) -> Unit {
        options.extend(artifact.features.iter().filter_map(|feature| feature_option(feature)));
        if artifact.profile.test {
            options.extend("test".parse().ok());
        }

        let mut files = BTreeSet::new();
        for listing in dependency_listings(&artifact) {
            // A listing is in Make's syntax. Besides its rules, it has a line `path:` for each file that the compiler
            // has read, with a backslash before each space in the path.
            let text = std::fs::read_to_string(listing).unwrap_or_default();
            for path in text.lines().filter_map(|line| line.strip_suffix(':')) {
                files.extend(cx.path_of(&self.root.join(path.replace("\\ ", " "))));
            }
        }
        Unit { files, features: artifact.features, options }
    }

    fn finding_of(&self, cx: &mut Context, target: &Target, diagnostic: &Diagnostic) -> Option<Finding> {
        let primary = diagnostic.spans.iter().find(|span| span.is_primary);
        // rustc ends with totals, such as "2 warnings emitted" and "aborting due to 1 previous error", which have no
        // place and are left out. An error's level can be longer than the word, as in "error: internal compiler error".
        let weight = match diagnostic.level.as_str() {
            "warning" if primary.is_some() => Weight::Warning,
            level if level.starts_with("error") && !diagnostic.message.starts_with("aborting due to") => Weight::Error,
            _ => return None,
        };

        let mut message = diagnostic.message.clone();
        if let Some(label) = primary.and_then(|span| span.label.as_ref())
            && !message.contains(label)
        {
            message = format!("{message}: {label}");
        }
        if let Some(name) = similar_name(diagnostic) {
            message = format!("{message}. Did you mean `{name}`?");
        }

        let position = primary.and_then(|span| self.position_in_project(cx, span));
        let position = position.unwrap_or_else(|| Position::start_of(target.src_path.clone()));
        let code = diagnostic.code.as_ref().map_or("", |code| &code.code);
        Some(Finding { weight, ..cx.error_at(&position, code, &message) })
    }

    /// Returns where `span` is or, if that is in a library's macro, where the project calls the macro.
    fn position_in_project(&self, cx: &Context, span: &DiagnosticSpan) -> Option<Position> {
        let mut calls = std::iter::successors(Some(span), |span| span.expansion.as_ref().map(|call| &call.span));
        let span = calls.find(|span| cx.path_of(&self.root.join(&span.file_name)).is_some())?;
        let file = self.root.join(&span.file_name);
        Some(Position { file, line: span.line_start, column: span.column_start, unit: ColumnUnit::Char })
    }
}

impl Units {
    /// Whether `region` of the file at `path` has been compiled.
    pub(super) fn have_compiled(&self, path: &RelPath, region: &Region) -> bool {
        self.0.lock().iter().any(|unit| unit.files.contains(path) && region.is_compiled_with(&unit.options))
    }

    /// Returns all the Rust files that have been compiled.
    pub(super) fn files(&self) -> BTreeSet<RelPath> {
        let units = self.0.lock();
        units.iter().flat_map(|unit| &unit.files).filter(|path| path.extension() == "rs").cloned().collect()
    }

    /// Returns the features with which the file at `path` was first compiled. The default configuration is checked
    /// first, so these are the usual ones for a file that it compiles.
    pub(super) fn first_features_of(&self, path: &RelPath) -> Vec<String> {
        let units = self.0.lock();
        units.iter().find(|unit| unit.files.contains(path)).map(|unit| unit.features.clone()).unwrap_or_default()
    }
}

/// Returns the name that the compiler suggests in place of an unknown one.
fn similar_name(diagnostic: &Diagnostic) -> Option<&str> {
    let help = diagnostic.children.iter().find(|child| child.message.contains("similar name"))?;
    help.spans.first()?.suggested_replacement.as_deref()
}

/// Returns the `.d` files in which rustc has listed what it read for `artifact`.
fn dependency_listings(artifact: &Artifact) -> Vec<PathBuf> {
    let Some(output) = artifact.filenames.first() else { return Vec::new() };
    if artifact.target.kind.iter().any(|kind| kind == "custom-build") {
        // A build script has a folder of its own, in which the listing has another name than the program.
        let entries = output.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        return entries.map(|entry| entry.path()).filter(|file| file.extension().is_some_and(|it| it == "d")).collect();
    }
    // The listing of `libshop-1a2b.rmeta` is `shop-1a2b.d`. On Windows the library of a macro has no `lib` in front.
    let stem = output.file_stem().unwrap_or_default().to_string_lossy();
    let stems = [stem.strip_prefix("lib").unwrap_or(&stem), &stem];
    stems.map(|stem| output.with_file_name(format!("{stem}.d"))).to_vec()
}

pub(super) fn feature_option(feature: &str) -> Option<Cfg> {
    format!("feature = \"{feature}\"").parse().ok()
}

/// Returns what is set for `#[cfg]` in all code that is compiled for `target`, or for the host.
pub(super) fn options_of_target(cx: &Context, root: &Path, target: Option<&str>) -> Result<Vec<Cfg>, Gap> {
    let mut command = command(cx, "rustc", root);
    command.args(["--print", "cfg"]);
    if let Some(target) = target {
        command.arg(format!("--target={target}"));
    }
    let output = cx.run("rustc", command)?;
    if output.exit_code != 0 {
        return Err(cx.failure("rustc", output.complaint()));
    }
    let mut options: Vec<Cfg> = output.stdout.lines().filter_map(|line| line.parse().ok()).collect();

    // The project can set more with flags that Cargo passes on, and that rustc alone knows nothing of.
    let flags_variable = cx.environment().folder("RUSTFLAGS").unwrap_or_default();
    let flags_file = std::fs::read_to_string(root.join(".cargo/config.toml")).unwrap_or_default();
    let flags_in_use = flags_file.lines().filter(|line| !line.trim_start().starts_with('#'));
    for flags in flags_in_use.chain([&*flags_variable.to_string_lossy()]) {
        options.extend(CFG_FLAG.captures_iter(flags).filter_map(|flag| flag[1].parse().ok()));
    }
    Ok(options)
}
