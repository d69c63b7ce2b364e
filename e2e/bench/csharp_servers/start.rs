//! One start of symbridge, and the references that it gives.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;

use super::memory::{self, PeakWatch};
use crate::mcp::Session;
use crate::run::product::Home;

/// Keeps a server that says "Ask again" at once from being asked in a busy loop.
const PAUSE: Duration = Duration::from_millis(50);

pub(super) struct Start {
    /// One for each name path.
    pub(super) replies: Vec<Reply>,
    pub(super) peak_megabytes: f64,
    /// What symbridge says of the server afterwards. It shows if another has stood in for it.
    pub(super) status: String,
}

/// The last answer to one question.
pub(super) struct Reply {
    /// `None` if no answer was complete.
    pub(super) references: Option<usize>,
    pub(super) seconds: f64,
    pub(super) calls: usize,
    /// The language server's, just after the answer.
    pub(super) megabytes: f64,
    header: String,
}

impl Start {
    pub(super) fn measure(home: &Home<'_>, name_paths: &[String], patience: Duration) -> Result<Self> {
        let mut since = Instant::now();
        let mut session = home.serve_alone_and_patiently()?;
        let watch = PeakWatch::start(session.process_id());
        let mut replies = Vec::new();
        for name_path in name_paths {
            replies.push(ask(&mut session, name_path, since, patience)?);
            since = Instant::now();
        }
        let peak_megabytes = watch.finish();
        let status = session.call("get_language_server_status", &json!({}))?.text;
        let status = status.lines().find(|line| line.starts_with("csharp")).unwrap_or(&status).to_owned();
        Ok(Self { replies, peak_megabytes, status })
    }
}

fn ask(session: &mut Session, question: &str, since: Instant, patience: Duration) -> Result<Reply> {
    let (name_path, file) = question.split_once('@').unwrap_or((question, ""));
    let arguments = json!({ "name_path": name_path, "relative_path": file });
    let mut calls = 0;
    loop {
        let answer = session.call("find_referencing_symbols", &arguments)?;
        let elapsed = since.elapsed();
        calls += 1;
        // The rows below it are code, which could hold any words.
        let header = answer.text.lines().next().unwrap_or_default().to_owned();
        let is_complete = !answer.is_error && header.contains("(complete)");
        let may_improve = header.contains("Ask again") || header.contains("loading");
        if is_complete || !may_improve || elapsed > patience {
            let references = if is_complete { header.split(' ').next().and_then(|it| it.parse().ok()) } else { None };
            let megabytes = memory::of_descendants(session.process_id());
            return Ok(Reply { references, seconds: elapsed.as_secs_f64(), calls, megabytes, header });
        }
        std::thread::sleep(PAUSE);
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = if self.references.is_some() { "complete" } else { "never complete" };
        write!(f, "{outcome} after {:.1} s: {}", self.seconds, self.header)
    }
}
