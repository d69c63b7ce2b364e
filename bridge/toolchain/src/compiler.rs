//! This module gives one caller at a time a language's copy of the project, and picks the toolchain that checks it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use symbridge_base::gap::Gap;
use symbridge_cache::languages::Language;
use symbridge_cache::languages::rules::checking::Toolchain;
use symbridge_cache::text::{ContentHash, RelPath};
use symbridge_workspace::Query;

use crate::context::{Context, Step};
use crate::copy::{Contents, FileText, KnownFiles, ProjectCopy, State};
use crate::report::Report;
use crate::scope::Scope;
use crate::{cargo, go, python, typescript};

/// A copy that has not been used for this long is removed, with the compiler's caches.
const COPY_LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);
/// The file whose lock gives the right to use a copy. Its modification time is that of the last use.
const LOCK_FILE: &str = "lock";

/// What each toolchain's module provides.
struct Driver {
    contents: Contents,
    /// Whether its programs are installed, and the project is of a kind that they can check.
    is_available: fn(&Query, &'static Language) -> bool,
    /// Whether a file says how sources are compiled, as `Cargo.toml` does.
    is_project_file: fn(&RelPath) -> bool,
    check: fn(&mut Context, &Scope) -> Report,
}

/// A toolchain, with an up-to-date copy of the project. Nobody else can use that copy until this is dropped.
pub struct Compiler {
    cx: Context,
    driver: Driver,
    _lock: File,
}

fn driver_of(language: &Language) -> Option<Driver> {
    macro_rules! driver {
        ($module:ident) => {
            Driver {
                contents: $module::CONTENTS,
                is_available: $module::is_available,
                is_project_file: $module::is_project_file,
                check: $module::check,
            }
        };
    }
    Some(match language.checking.toolchain? {
        Toolchain::Tsc => driver!(typescript),
        Toolchain::PythonCheckers => driver!(python),
        Toolchain::Go => driver!(go),
        Toolchain::Cargo => driver!(cargo),
    })
}

/// Whether `language` can be checked here. If not, that is left to its language server.
pub fn is_available(query: &Query, language: &'static Language) -> bool {
    let settings = query.workspace.settings();
    // A user who has set `server_path` for the language wants that server's verdicts, and not the toolchain's.
    let has_own_server = settings.servers.get(language.name).is_some_and(|server| server.server_path.is_some());
    if has_own_server || !settings.enables(language.name) {
        return false;
    }
    driver_of(language).is_some_and(|driver| (driver.is_available)(query, language))
}

/// Whether the file at `path` says how the sources of `language` are compiled, so that an edit to it can be checked.
pub fn is_project_file(language: &Language, path: &RelPath) -> bool {
    driver_of(language).is_some_and(|driver| (driver.is_project_file)(path))
}

/// Whether a check can make use of [`crate::Reach::Names`], which takes time to work out. Only Cargo's does. It goes by
/// the names to tell whether code that was not compiled, such as that under `#[cfg(windows)]`, can be broken by the
/// edit.
pub fn needs_changed_names(language: &Language) -> bool {
    language.checking.toolchain == Some(Toolchain::Cargo)
}

/// Whether the toolchain also has the warnings, and knows more of them and of the errors than a language server does.
pub fn lists_all_diagnostics(language: &Language) -> bool {
    language.checking.toolchain == Some(Toolchain::Cargo)
}

impl Compiler {
    /// Waits until the copy is free, also from other processes, and brings it up to date.
    ///
    /// It returns `None` if `is_wanted` says after the wait that nobody needs the check any more.
    pub fn open(query: &Query, language: &'static Language, is_wanted: impl Fn() -> bool) -> Result<Option<Self>, Gap> {
        let failed = |error: io::Error| Gap::ProjectNotCopied { message: error.to_string() };
        let driver = driver_of(language).ok_or_else(|| failed(io::ErrorKind::Unsupported.into()))?;
        let folder = folder_of_copy(query, language).map_err(failed)?;
        // Creating the file anew also sets its modification time, which marks the copy as used.
        let lock = File::create(folder.join(LOCK_FILE)).map_err(failed)?;
        lock.lock().map_err(failed)?;
        if !is_wanted() {
            return Ok(None);
        }

        // The wait may have been long, and the index says which folders are ignored.
        query.workspace.refresh();
        let known = query.workspace.language_slot::<Mutex<KnownFiles>>(language);
        let index = &query.workspace.index;
        let copy = ProjectCopy::update(&folder.join("files"), index, driver.contents, &mut known.lock());

        let caches = folder.join("caches");
        fs::create_dir_all(&caches).map_err(failed)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        let cx = Context::new(query.clone(), language, copy.map_err(failed)?, caches, runtime);
        Ok(Some(Self { cx, driver, _lock: lock }))
    }

    /// Has `flag` set as soon as a run begins that has no caches yet, and so takes as long as a server's load.
    pub fn report_loading_to(&mut self, flag: Arc<AtomicBool>) {
        self.cx.has_loaded = flag;
    }

    /// Writes `texts` into the copy.
    pub fn put(&mut self, texts: &[FileText]) -> Result<(), Gap> {
        for (path, content) in texts {
            let written = self.cx.copy.put(path, content.as_deref());
            written.map_err(|error| Gap::ProjectNotCopied { message: error.to_string() })?;
        }
        Ok(())
    }

    /// Returns the state that the copy would be in with `texts`. It has to be asked before any check, which can leave
    /// files of its own in the copy.
    pub fn state_with(&self, texts: &[FileText]) -> State {
        self.cx.copy.state_with(texts)
    }

    /// Checks the copy as it is. If that holds an edit, `texts_before` has the edited files as they were.
    pub fn check(&mut self, scope: &Scope, texts_before: &[FileText]) -> Checked {
        self.cx.texts_before = texts_before.to_vec();
        let report = (self.driver.check)(&mut self.cx, scope);
        Checked { report, steps: std::mem::take(&mut self.cx.steps) }
    }

    /// Repeats those runs of an earlier check that have found errors, or have built files that later runs read, on the
    /// copy as it is now. With the edit taken back, this shows which errors were there before it.
    pub fn repeat(&mut self, earlier: &Checked) -> Report {
        let mut report = Report::default();
        for step in &earlier.steps {
            report.extend(self.cx.run_step(&**step));
        }
        report
    }
}

/// A finished check, which can be repeated.
#[derive(Clone)]
pub struct Checked {
    pub report: Report,
    steps: Vec<Arc<dyn Step>>,
}

/// Returns the folder for this project's copy, and removes the copies that are no longer used.
fn folder_of_copy(query: &Query, language: &Language) -> io::Result<PathBuf> {
    let copies = query.workspace.machine.folders.cache.join("copies");
    make_private_folder(&copies)?;
    let project = ContentHash::of(query.workspace.root().as_os_str().as_encoded_bytes()).short();
    let folder = copies.join(format!("{}-{project}", language.name));

    for other in copies.read_dir()?.flatten() {
        if other.path() != folder && is_unused(&other.path()) {
            let _ = fs::remove_dir_all(other.path());
        }
    }
    fs::create_dir_all(&folder)?;
    // Compilers print paths without links, and those have to be recognised as the copy's.
    dunce::canonicalize(folder)
}

fn is_unused(folder: &Path) -> bool {
    let last_use = folder.join(LOCK_FILE).metadata().and_then(|metadata| metadata.modified());
    last_use.is_ok_and(|time| time + COPY_LIFETIME < SystemTime::now())
}

/// Makes a folder that only the user can enter, since a copy must not show others what the project's folder hides.
fn make_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
