//! Reads what a client tells a hook about an edit.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use symbridge_cache::text::{Encoding, MAX_SOURCE_BYTES, Source};
use symbridge_servers::Environment;
use symbridge_servers::process::{Ending, capture};

const THIS_EDIT: &str = "this edit";

pub(super) fn edited_file(event: &Value) -> Option<PathBuf> {
    let is_edit =
        event["hook_event_name"].as_str().is_none_or(|it| it == "PostToolUse") && event["tool_name"] != "Read";
    let file = event["tool_input"]["file_path"].as_str().filter(|_| is_edit)?;
    dunce::canonicalize(Path::new(event["cwd"].as_str().unwrap_or_default()).join(file)).ok()
}

/// The file's text from before, which is `None` for a new one, and what to call that moment.
pub(super) async fn text_before(
    event: &Value,
    file: &Path,
    environment: &Environment,
) -> Option<(Option<String>, &'static str)> {
    let (input, response) = (&event["tool_input"], &event["tool_response"]);
    if response["type"] == "create" {
        return Some((None, THIS_EDIT));
    }
    let told = response["originalFile"].as_str().map(str::to_owned);
    match told.or_else(|| taken_back(Source::read(file, Encoding::default()).ok()?.text(), input)) {
        Some(text) => Some((Some(text), THIS_EDIT)),
        None => Some((Some(committed(file, environment).await?), "the last commit")),
    }
}

/// `None` where it is not certain which text an edit put there.
fn taken_back(text: &str, input: &Value) -> Option<String> {
    let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    let lf = |text: &str| text.replace("\r\n", "\n");
    edits.iter().rev().try_fold(lf(text), |text, edit| {
        let (old, new) = (lf(edit["old_string"].as_str()?), lf(edit["new_string"].as_str()?));
        (!new.is_empty() && text.matches(&new).count() == 1).then(|| text.replacen(&new, &old, 1))
    })
}

async fn committed(file: &Path, environment: &Environment) -> Option<String> {
    let mut git = environment.command(&environment.find("git")?, file.parent()?, &BTreeMap::new());
    git.args(["cat-file", "blob", &format!("HEAD:./{}", file.file_name()?.to_str()?)]);
    let most = MAX_SOURCE_BYTES as usize;
    let ran = capture(git, Duration::from_secs(3), most).await.ok()?;
    (matches!(ran.ending, Ending::Exited(0)) && ran.stdout.len() <= most).then(|| ran.stdout.ends(most))
}
