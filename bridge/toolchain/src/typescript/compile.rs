//! This module runs `tsc` on all of one project.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use symbridge_base::gap::Gap;
use symbridge_cache::text::RelPath;
use symbridge_servers::process::Command;
use walkdir::WalkDir;

use super::outcome::Outcome;
use super::program::Tsc;
use super::projects::Project;
use crate::context::{Context, Step};
use crate::report::Report;

/// Checks one of the project's own `tsconfig.json` files.
pub(super) struct Compile {
    project: Arc<Project>,
    /// Whether its declarations are put where a build would write them.
    is_built: bool,
    /// Each run leaves [`ProjectResult::loaded`] here. It is shared, since [`Context::take`] consumes the step.
    loaded_files: Arc<Mutex<BTreeMap<RelPath, bool>>>,
}

/// What the check of one project has found.
pub(super) struct ProjectResult {
    pub(super) report: Report,
    /// The project's files that the compiler has loaded. The value is `true` if the file was read from the copy, and
    /// `false` if from the user's own folder.
    pub(super) loaded: BTreeMap<RelPath, bool>,
    /// Whether the compiler has shown that the edit changes nothing that importers can see.
    pub(super) keeps_declarations: bool,
    /// The files that were passed over as unaffected, although the compiler has no types for one of their imports.
    pub(super) unread_with_unresolved_imports: Vec<RelPath>,
}

/// Checks all of `project`. If it `is_built`, its declarations are put into the copy for the projects that follow.
pub(super) fn check_whole(cx: &mut Context, project: &Arc<Project>, is_built: bool) -> ProjectResult {
    let step = Compile { is_built, ..Compile::checking(project.clone()) };
    let loaded_files = step.loaded_files.clone();
    let report = cx.take(step);
    let loaded = loaded_files.lock().clone();
    ProjectResult { report, loaded, keeps_declarations: false, unread_with_unresolved_imports: Vec::new() }
}

impl Compile {
    /// Returns the step that checks `project` and writes nothing.
    pub(super) fn checking(project: Arc<Project>) -> Self {
        Self { project, is_built: false, loaded_files: Arc::default() }
    }

    /// Puts the declarations that have been written to the folder `emitted` where the project's build has them. The run
    /// must have filled `loaded_files`, which tells which sources still exist.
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
        Ok(outcome.into_report_on(cx, &self.project))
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
        // The compiler keeps the types that each file exports, and checks its importers again only if those change. The
        // long option is turned off, since a project that sets it would have indirect importers left out.
        command.args(["--incremental", "--assumeChangesOnlyAffectDirectDependencies", "false"]);
        command.arg("--tsBuildInfoFile").arg(cache.join(format!("{}.tsbuildinfo", tsc.version.0)));
        // Version 6 reports deprecated options as errors, and an error about options keeps it from checking types.
        if tsc.version.0 == 6 {
            command.args(["--ignoreDeprecations", "6.0"]);
        }
        prepare(cx, &tsc, &mut command)?;

        let output = cx.run(&tsc.name, command)?;
        let outcome = Outcome::read(cx, tsc, config, &output.stdout);
        if outcome.findings.is_empty() && (output.exit_code != 0 || outcome.loaded.is_empty()) {
            return Err(cx.failure(&outcome.tsc.name, output.complaint()));
        }
        // A compiler that is not the project's own may be too new for its options. The next one is older.
        if !outcome.rejects_options() {
            return Ok(outcome);
        }
        result = Ok(outcome);
    }
    result
}
