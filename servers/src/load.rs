//! Tracks how far a server has loaded, from the notifications that it sends.
//!
//! Each server process has one [`LoadState`], which lives in a `watch` channel. The server's notifications update it,
//! as do the loads and [barriers](crate::catalog::Barrier) that we set off. Every request waits on the channel until
//! [`LoadState::is_done`]. A *signal* is a notification that the catalogue gives a [`Meaning`], such as `ready`.
//!
//! A server can begin to load again at any time, and an answer that it gives meanwhile may be incomplete. So
//! `loads_begun` counts the loads: an answer holds only if the count is the same after the request as before it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;

use crate::catalog::{Meaning, ServerSpec};

const MAX_WARNINGS: usize = 20;
pub(crate) const MAX_MESSAGE_CHARS: usize = 400;
const PROGRESS: &str = "$/progress";

/// What is known about one server process's loading.
#[derive(Clone, Debug, Default)]
pub(crate) struct LoadState {
    /// The handshake is over.
    pub(crate) is_initialized: bool,
    /// A load is under way that will end with a `ready` signal.
    awaits_ready_signal: bool,
    /// The tokens of the unfinished progress reports that count as loading.
    loading_tokens: BTreeSet<String>,
    /// The number of barrier requests that have not been answered yet.
    pub(crate) barriers_pending: usize,
    /// How many loads have begun. It also grows when the built-in server gets further projects, or a changed file that
    /// the index does not see.
    pub(crate) loads_begun: u64,
    /// What the server last said it was doing.
    pub(crate) activity: Option<String>,
    /// The projects that have loaded, for a server that names them.
    pub(crate) projects: BTreeSet<String>,
    /// The projects that Roslyn could not load. It acts on no event for these.
    pub(crate) failed_projects: BTreeSet<PathBuf>,
    pub(crate) warnings: Vec<String>,
    /// The server's own account of why it cannot go on.
    pub(crate) failure: Option<String>,
    pub(crate) reload: Reload,
    /// The server has loaded what the first question needs, and is loading the other projects.
    pub(crate) has_more_projects: bool,
}

/// The state of a reload that we set off. Only Roslyn is made to reload, and only its log tells when that has ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Reload {
    /// The server has not logged the end of any load: its log is off, or is not in English.
    #[default]
    NeverLogged,
    /// The last load has ended.
    Settled,
    /// A reload is under way.
    Awaited,
    /// A reload is needed, but its end would not be logged.
    Impossible,
}

impl LoadState {
    pub(crate) fn new(spec: &ServerSpec) -> Self {
        let awaits_ready_signal = spec.signals.iter().any(|signal| signal.means == Meaning::Ready);
        Self { awaits_ready_signal, ..Self::default() }
    }

    /// Whether the server can answer now, at least about the projects that it has loaded.
    pub(crate) fn is_done(&self) -> bool {
        let is_busy = self.awaits_ready_signal
            || !self.loading_tokens.is_empty()
            || self.barriers_pending > 0
            || self.reload == Reload::Awaited;
        self.is_initialized && !is_busy && self.failure.is_none()
    }

    /// Whether the server can answer now, and has no projects left to load.
    pub(crate) fn is_done_with_all_projects(&self) -> bool {
        self.is_done() && !self.has_more_projects
    }

    /// Records a warning, unless it is known already or there are too many.
    pub(crate) fn warn(&mut self, warning: &str) {
        let warning = one_short_line(warning);
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Takes in a notification from the server, by the signals of its `spec`.
    pub(crate) fn observe(&mut self, spec: &ServerSpec, method: &str, params: &Value) {
        // A progress report has a title at its beginning, such as "Indexing", and the same token there as at its end.
        if method == PROGRESS && params["value"]["kind"] == "end" {
            self.loading_tokens.remove(&params["token"].to_string());
        } else if let Some(title) = params["value"]["title"].as_str()
            && !title.is_empty()
        {
            self.activity = Some(one_short_line(title));
        }

        // Most notifications are no signal, and need not be written out as JSON.
        if !spec.signals.iter().any(|signal| signal.method == method) {
            return;
        }
        let json = params.to_string();
        let message = params["message"].as_str().or(params["value"]["message"].as_str()).unwrap_or(&json);
        for signal in &spec.signals {
            if signal.method != method || !signal.holds.iter().all(|text| json.contains(text)) {
                continue;
            }
            match signal.means {
                Meaning::Ready => self.awaits_ready_signal = false,
                Meaning::Loading => self.begin_load(method, params),
                Meaning::Failed => {
                    self.failure.get_or_insert_with(|| one_short_line(message));
                }
                Meaning::Warning => self.warn(without_log_tags(message)),
                Meaning::ProjectLoaded => {
                    if let Some(project) = project_named_in(without_log_tags(message)) {
                        self.projects.insert(project);
                    }
                }
            }
        }
    }

    /// Counts the server as loading, from the notification `method` until the one that ends it.
    fn begin_load(&mut self, method: &str, params: &Value) {
        self.loads_begun += 1;
        // A progress report has an end of its own. Any other load ends with a `ready` signal.
        if method == PROGRESS {
            self.loading_tokens.insert(params["token"].to_string());
        } else {
            self.awaits_ready_signal = true;
        }
    }
}

/// Joins `text` into one line of at most [`MAX_MESSAGE_CHARS`].
fn one_short_line(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().take(MAX_MESSAGE_CHARS).collect();
    words.join(" ").chars().take(MAX_MESSAGE_CHARS).collect()
}

/// Strips the tags with which Roslyn starts a log line, such as `[solution/open] [LanguageServerProjectSystem]`.
fn without_log_tags(mut message: &str) -> &str {
    while let Some(tagged) = message.strip_prefix('[')
        && let Some((_, rest)) = tagged.split_once("] ")
    {
        message = rest;
    }
    message
}

/// The path of the project that a log line names, from its first slash up to its extension: `/src/Shop/Shop` for
/// `Successfully completed load of /src/Shop/Shop.csproj`. It only serves to count each project once.
fn project_named_in(message: &str) -> Option<String> {
    let (before_extension, _) = message.split_once(".csproj")?;
    let start = before_extension.find(['/', '\\']).unwrap_or(0);
    Some(before_extension[start..].to_owned())
}
