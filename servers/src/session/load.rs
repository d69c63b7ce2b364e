//! How far a server has loaded, by its own word.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;

use crate::catalog::{Meaning, ServerSpec};
use crate::dialect::Reload;

const MAX_WARNINGS: usize = 20;
const MAX_WARNING_CHARS: usize = 400;

#[derive(Clone, Debug, Default)]
pub(crate) struct Load {
    pub(crate) is_initialized: bool,
    awaits_signal: bool,
    /// The tokens of progress reports that count as loading.
    busy_with: BTreeSet<String>,
    pub(super) barriers_pending: usize,
    pub(crate) loads_begun: u64,
    /// What the server last said it was doing.
    pub(crate) activity: Option<String>,
    pub(crate) projects: BTreeSet<String>,
    /// The projects that Roslyn could not load. It acts on no event for these.
    pub(crate) failed_projects: BTreeSet<PathBuf>,
    pub(crate) warnings: Vec<String>,
    pub(crate) failure: Option<String>,
    pub(crate) reload: Reload,
    /// It has loaded what the first question needs, and is loading the other projects.
    pub(crate) has_more_projects: bool,
}

impl Load {
    pub(crate) fn new(spec: &ServerSpec) -> Self {
        Self { awaits_signal: spec.signals.iter().any(|signal| signal.means == Meaning::Ready), ..Self::default() }
    }

    pub(crate) fn is_done(&self) -> bool {
        let is_busy = self.awaits_signal || !self.busy_with.is_empty() || self.barriers_pending > 0;
        self.is_initialized && !is_busy && self.failure.is_none() && self.reload != Reload::Awaited
    }

    pub(crate) fn warn(&mut self, warning: &str) {
        let warning = brief(warning);
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub(super) fn observe(&mut self, spec: &ServerSpec, method: &str, params: &Value) {
        let is_progress = method == "$/progress";
        let token = || params["token"].to_string();
        if is_progress && params["value"]["kind"] == "end" {
            self.busy_with.remove(&token());
        } else if let Some(title) = params["value"]["title"].as_str().filter(|title| !title.is_empty()) {
            self.activity = Some(brief(title));
        }
        let mut signals = spec.signals.iter().filter(|signal| signal.method == method).peekable();
        let json = if signals.peek().is_some() { params.to_string() } else { return };
        let message = params["message"].as_str().or(params["value"]["message"].as_str()).unwrap_or(&json);
        for signal in signals.filter(|signal| signal.holds.iter().all(|text| json.contains(text))) {
            match signal.means {
                Meaning::Ready => self.awaits_signal = false,
                Meaning::Loading => {
                    self.loads_begun += 1;
                    // Progress ends by itself; any other load ends with a `ready` signal.
                    if is_progress {
                        self.busy_with.insert(token());
                    } else {
                        self.awaits_signal = true;
                    }
                }
                Meaning::Failed => self.failure = self.failure.take().or_else(|| Some(brief(message))),
                Meaning::Warning => self.warn(without_log_tags(message)),
                Meaning::ProjectLoaded => self.projects.extend(project_named_in(without_log_tags(message))),
            }
        }
    }
}

fn brief(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().take(MAX_WARNING_CHARS).collect();
    words.join(" ").chars().take(MAX_WARNING_CHARS).collect()
}

/// Roslyn starts its lines with tags such as `[solution/open] [LanguageServerProjectSystem]`.
fn without_log_tags(mut message: &str) -> &str {
    while let Some((_, rest)) = message.strip_prefix('[').and_then(|rest| rest.split_once("] ")) {
        message = rest;
    }
    message
}

fn project_named_in(message: &str) -> Option<String> {
    let (before, _) = message.split_once(".csproj")?;
    Some(before[before.find(['/', '\\']).unwrap_or(0)..].to_owned())
}
