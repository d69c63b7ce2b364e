//! This module runs the worker, which checks single files of a project with the project's own TypeScript.
//!
//! The worker is the Node program in this crate's `worker` folder, and `main.cjs` there documents these messages. If it
//! fails in any way, `tsc` does the check.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use symbridge_cache::text::RelPath;
use symbridge_servers::process::LineServer;

use super::outcome::Outcome;
use super::program::Tsc;
use crate::context::{Context, RUN_LIMIT};

const MAIN_SCRIPT: &str = "main.cjs";
const SCRIPTS: &[(&str, &str)] = &[
    (MAIN_SCRIPT, include_str!("../../worker/main.cjs")),
    ("affected.cjs", include_str!("../../worker/affected.cjs")),
    ("comments.cjs", include_str!("../../worker/comments.cjs")),
    ("compiler.cjs", include_str!("../../worker/compiler.cjs")),
    ("meanings.cjs", include_str!("../../worker/meanings.cjs")),
    ("programs.cjs", include_str!("../../worker/programs.cjs")),
    ("results.cjs", include_str!("../../worker/results.cjs")),
    ("statements.cjs", include_str!("../../worker/statements.cjs")),
    ("surface.cjs", include_str!("../../worker/surface.cjs")),
    ("users.cjs", include_str!("../../worker/users.cjs")),
];

/// The running workers, by the folder and the version of the TypeScript that each has loaded.
#[derive(Default)]
struct Workers(Mutex<HashMap<(PathBuf, String), LineServer>>);

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Request {
    pub(super) config: String,
    pub(super) files: Vec<String>,
    pub(super) before: Vec<(String, Option<String>)>,
    pub(super) rebuilt: Vec<String>,
    pub(super) millis_after_error: u128,
    pub(super) is_broken: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Reply {
    printed: String,
    pub(super) printed_before: String,
    loaded: Vec<PathBuf>,
    checked: Vec<PathBuf>,
    has_stopped_early: bool,
    pub(super) skipped: Vec<PathBuf>,
    pub(super) with_unresolved_imports: Vec<PathBuf>,
    pub(super) keeps_declarations: bool,
    pub(super) keeps_code: bool,
    pub(super) has_new_errors: bool,
}

/// Returns the compiler for the project file at `config`, if the worker can use it.
pub(super) fn compiler_for(cx: &Context, config: &RelPath) -> Option<Tsc> {
    let candidates = Tsc::candidates(&cx.query, cx.language, &config.parent());
    candidates.into_iter().next().filter(|tsc| tsc.library.is_some())
}

/// Returns where `path` is in the copy, written as the compiler writes it.
pub(super) fn name_of(cx: &Context, path: &RelPath) -> String {
    cx.in_copy(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Checks only `files`, as part of the project at `config`.
pub(super) fn check_files<'a>(
    cx: &mut Context,
    tsc: &Tsc,
    config: &RelPath,
    files: impl IntoIterator<Item = &'a RelPath>,
) -> Option<Outcome> {
    let files = files.into_iter().map(|path| name_of(cx, path)).collect();
    let request = Request { config: name_of(cx, config), files, ..Request::default() };
    let reply = ask(cx, tsc, &request)?;
    reply.outcome(cx, tsc, config)
}

/// Sends `request` to the worker for `tsc`, and starts that if need be.
pub(super) fn ask(cx: &Context, tsc: &Tsc, request: &Request) -> Option<Reply> {
    let library = tsc.library.as_ref()?;
    let slot = cx.query.workspace.slot::<Workers>();
    // Only the holder of the copy comes here, so nobody waits for this lock.
    let mut workers = slot.0.lock();
    workers.retain(|_, worker| !worker.has_ended());
    let key = (library.clone(), tsc.name.clone());
    if !workers.contains_key(&key) {
        workers.insert(key.clone(), start(cx, tsc, library).ok()?);
    }

    let asking = workers[&key].ask(serde_json::to_string(request).ok()?);
    let answer = cx.runtime.block_on(async { tokio::time::timeout(RUN_LIMIT, asking).await }).ok()??;
    serde_json::from_str(&answer).ok()
}

fn start(cx: &Context, tsc: &Tsc, library: &Path) -> std::io::Result<LineServer> {
    cx.note_loading();
    let folder = cx.caches.join("worker");
    std::fs::create_dir_all(&folder)?;
    for (name, text) in SCRIPTS {
        std::fs::write(folder.join(name), text)?;
    }
    let mut command = cx.command(&tsc.node, &RelPath::root());
    command.arg("--expose-gc").arg(folder.join(MAIN_SCRIPT)).arg(library);
    LineServer::start(command)
}

impl Reply {
    /// Returns what has been found, or `None` if the compiler rejects the project's options and another may accept them.
    pub(super) fn outcome(&self, cx: &mut Context, tsc: &Tsc, config: &RelPath) -> Option<Outcome> {
        let mut outcome = Outcome::read(cx, tsc.clone(), config, &self.printed);
        outcome.loaded.clone_from(&self.loaded);
        outcome.checked.clone_from(&self.checked);
        outcome.has_stopped_early = self.has_stopped_early;
        let has_other = || Tsc::candidates(&cx.query, cx.language, &config.parent()).len() > 1;
        if outcome.rejects_options() && has_other() { None } else { Some(outcome) }
    }
}
