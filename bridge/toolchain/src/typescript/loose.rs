//! This module checks the scripts that no `tsconfig.json` checks, such as a tool's settings or plain JavaScript.
//!
//! Their options have to be guessed, from the nearest project file if there is one. So an error that a wrong guess
//! could well have caused counts only as doubtful.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::{Value, json};
use symbridge_base::gap::Gap;
use symbridge_cache::text::RelPath;

use super::compile::run_tsc;
use super::outcome::{Outcome, is_unresolved_import, number_of};
use super::packages::{Packages, is_built_into_node, package_name};
use super::program::Tsc;
use super::{JAVASCRIPT_EXTENSIONS, worker};
use crate::context::{Context, Step};
use crate::report::{Finding, Report, Weight};

/// The name of the project file that is made for the scripts, in the copy.
const CONFIG: &str = "tsconfig.loose-files.json";
/// The codes for an import of a name that the module does not export.
const MISSING_EXPORT: &[u32] = &[2305, 2459, 2460, 2614, 2724];
const UNKNOWN_NAME: &[u32] = &[2304, 2552, 2584];
/// The codes of the common syntax errors. The later ones are mostly about what a target or a kind of module allows.
const SYNTAX_ERRORS: Range<u32> = 1000..1200;
/// This code lies among those, but the type checker reports it, and only under some options.
const NO_DEFAULT_EXPORT: u32 = 1192;
/// The codes of the common type errors. The later ones are mostly for options such as `noImplicitAny`.
const TYPE_ERRORS: Range<u32> = 2000..3000;

/// Checks some scripts together.
pub(super) struct CompileLoose {
    /// The folder of the nearest project file above them, or else that of their package.
    folder: RelPath,
    /// That project file. It is the best guess at how their imports are resolved.
    base: Option<RelPath>,
    files: Vec<RelPath>,
}

/// Returns the steps that check `files`.
pub(super) fn steps_for(cx: &Context, packages: &Packages, files: Vec<RelPath>) -> Vec<CompileLoose> {
    let mut steps: BTreeMap<RelPath, CompileLoose> = BTreeMap::new();
    for path in files {
        let mut configs =
            path.ancestors().flat_map(|folder| ["tsconfig.json", "jsconfig.json"].map(|it| folder.child(it)));
        let base = configs.find(|config| cx.copy.has(config));
        let folder = base.as_ref().map(RelPath::parent).or(packages.folder_of(&path).cloned()).unwrap_or_default();
        let step = steps.entry(folder.clone()).or_insert(CompileLoose { folder, base, files: Vec::new() });
        step.files.push(path);
    }
    steps.into_values().collect()
}

impl Step for CompileLoose {
    fn run(&self, cx: &mut Context) -> Result<Report, Gap> {
        let files: BTreeSet<RelPath> = self.files.iter().filter(|path| cx.in_copy(path).exists()).cloned().collect();
        if files.is_empty() {
            return Ok(Report::default());
        }
        let mut outcome = self.compile(cx, &files)?;

        // Node's own modules are there at run time, whether or not their types are installed.
        outcome.findings.retain(|finding| !is_unresolved_import(finding) || !imports_from_node(finding));
        let checks_javascript = true;
        let mut report = outcome.into_report(cx, checks_javascript);
        // The files that these import have options of their own, and their projects have the word on them.
        report.findings.retain(|finding| files.contains(&finding.document.path));
        report.doubts.retain(|path, _| files.contains(path));
        for checked in report.checked.values_mut() {
            checked.retain(|path| files.contains(path));
        }
        for finding in &mut report.findings {
            finding.weight = weight_of(finding);
        }
        Ok(report)
    }
}

impl CompileLoose {
    /// Checks `files`. The worker is tried first, since `tsc` would also check all that they import.
    fn compile(&self, cx: &mut Context, files: &BTreeSet<RelPath>) -> Result<Outcome, Gap> {
        let config = self.folder.child(CONFIG);
        let write_config = |cx: &mut Context, tsc: &Tsc| {
            let written = cx.copy.put(&config, Some(self.config(cx, tsc, files).to_string().as_bytes()));
            written.map_err(|error| Gap::ProjectNotCopied { message: error.to_string() })
        };
        if let Some(tsc) = worker::compiler_for(cx, &config) {
            write_config(cx, &tsc)?;
            if let Some(outcome) = worker::check_files(cx, &tsc, &config, files) {
                return Ok(outcome);
            }
        }
        let cache = cx.cache_for(config.as_str());
        run_tsc(cx, &config, &cache, |cx, tsc, _| write_config(cx, tsc))
    }

    /// Returns a project file that lists `files`, and allows every kind of import. It is no stricter than `base`.
    fn config(&self, cx: &Context, tsc: &Tsc, files: &BTreeSet<RelPath>) -> Value {
        let mut options = json!({
            "allowJs": true, "checkJs": true, "noEmit": true, "skipLibCheck": true, "resolveJsonModule": true,
            "target": "esnext", "lib": ["esnext", "dom", "dom.iterable"], "jsx": "preserve", "esModuleInterop": true,
            "module": "esnext", "moduleResolution": "node", "noImplicitAny": false, "noUnusedLocals": false,
            "noUnusedParameters": false, "composite": false, "declaration": false, "declarationMap": false,
            "emitDeclarationOnly": false, "declarationDir": null, "rootDir": cx.copy.root(), "outDir": null,
        });
        if tsc.version >= (5, 0) {
            options["moduleResolution"] = "bundler".into();
            options["allowImportingTsExtensions"] = true.into();
            options["verbatimModuleSyntax"] = false.into();
            // Two scripts that are run apart may declare the same name.
            options["moduleDetection"] = "force".into();
        }
        if tsc.version >= (5, 4) {
            options["module"] = "preserve".into();
        }
        if self.base.is_none() {
            options["strict"] = false.into();
            // Older compilers take in all installed types without being asked.
            if tsc.version >= (6, 0) {
                options["types"] = json!(["*"]);
            }
        }

        let files: Vec<_> = files.iter().map(|path| cx.in_copy(path)).collect();
        // Without the empty `include`, that of `base` would be inherited, and its files compiled too.
        let mut config = json!({ "compilerOptions": options, "files": files, "include": [] });
        if let Some(base) = &self.base {
            config["extends"] = json!(cx.in_copy(base));
        }
        config
    }
}

/// Whether the module that an error names between quotes is one of Node's own.
fn imports_from_node(finding: &Finding) -> bool {
    finding.message.split('\'').nth(1).is_some_and(|specifier| is_built_into_node(package_name(specifier)))
}

/// Says how much `finding` counts, given that the options were guessed.
///
/// Syntax errors and missing exports are there under any options. A common type error in TypeScript counts too, since
/// its types are written out, and are only as strict as those of the project around it.
fn weight_of(finding: &Finding) -> Weight {
    let number = number_of(finding);
    let is_syntax_error = SYNTAX_ERRORS.contains(&number) && number != NO_DEFAULT_EXPORT;
    if is_syntax_error || MISSING_EXPORT.contains(&number) {
        return Weight::Error;
    }
    if is_unresolved_import(finding) {
        return Weight::NotFound;
    }
    // The types of JavaScript are guesses too, and it may use globals that a browser or a test runner provides.
    if finding.document.path.has_extension(JAVASCRIPT_EXTENSIONS) || !TYPE_ERRORS.contains(&number) {
        return Weight::Doubtful;
    }
    if UNKNOWN_NAME.contains(&number) { Weight::NotFound } else { finding.weight }
}
