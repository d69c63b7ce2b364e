//! Reads the *event*: the JSON about a finished tool call, which Claude Code writes to a hook's standard input.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use symbridge_cache::text::{Encoding, MAX_SOURCE_BYTES, Source};
use symbridge_servers::Environment;
use symbridge_servers::process::{Ending, capture};

const GIT_TIMEOUT: Duration = Duration::from_secs(3);

/// The text that an edited file is compared with.
pub(super) struct Before {
    /// `None` if the edit has created the file.
    pub(super) text: Option<String>,
    /// When the file had that text, in words that follow "since".
    pub(super) since: &'static str,
}

/// The file that the event's tool has written, if it has written one.
pub(super) fn edited_file(event: &Value) -> Option<PathBuf> {
    let is_after_tool = event["hook_event_name"].as_str().is_none_or(|name| name == "PostToolUse");
    // `Read` has a `file_path` as the tools that edit do, but writes nothing.
    if !is_after_tool || event["tool_name"] == "Read" {
        return None;
    }
    let file = event["tool_input"]["file_path"].as_str()?;
    let working_folder = Path::new(event["cwd"].as_str().unwrap_or_default());
    dunce::canonicalize(working_folder.join(file)).ok()
}

/// What `file` held before the edit. If the event does not show that, it is what the last commit holds.
pub(super) async fn text_before(event: &Value, file: &Path, environment: &Environment) -> Option<Before> {
    let response = &event["tool_response"];
    if response["type"] == "create" {
        return Some(Before { text: None, since: "this edit" });
    }
    let original = response["originalFile"].as_str().map(str::to_owned);
    if let Some(text) = original.or_else(|| with_edits_undone(file, &event["tool_input"])) {
        return Some(Before { text: Some(text), since: "this edit" });
    }
    let text = committed_text(file, environment).await?;
    Some(Before { text: Some(text), since: "the last commit" })
}

/// The text of `file` with the replacements of `input` taken back. Returns `None` if it is not certain where one of
/// them was made.
fn with_edits_undone(file: &Path, input: &Value) -> Option<String> {
    // `MultiEdit` has a list of replacements, and the input of `Edit` is one.
    let edits = match input["edits"].as_array() {
        Some(edits) => edits.as_slice(),
        None => std::slice::from_ref(input),
    };
    let mut text = with_line_feeds(Source::read(file, Encoding::default()).ok()?.text());
    for edit in edits.iter().rev() {
        let old = with_line_feeds(edit["old_string"].as_str()?);
        let new = with_line_feeds(edit["new_string"].as_str()?);
        // The place of a replacement is known only if its new text is in the file exactly once.
        if new.is_empty() || text.matches(&new).count() != 1 {
            return None;
        }
        text = text.replacen(&new, &old, 1);
    }
    Some(text)
}

/// Turns CRLF into LF, since the event's line ends need not be the file's.
fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// Returns the text that `file` has in the last commit.
async fn committed_text(file: &Path, environment: &Environment) -> Option<String> {
    let mut git = environment.command(&environment.find("git")?, file.parent()?, &BTreeMap::new());
    git.args(["cat-file", "blob", &format!("HEAD:./{}", file.file_name()?.to_str()?)]);
    let max_bytes = MAX_SOURCE_BYTES as usize;
    let output = capture(git, GIT_TIMEOUT, max_bytes).await.ok()?;
    if !matches!(output.ending, Ending::Exited(0)) || output.stdout.len() > max_bytes {
        return None;
    }
    Some(output.stdout.ends(max_bytes))
}
