//! The folder through which a test steers the scripted language server and reads what it received.
//!
//! It lies beside the link by which the server is started, so it outlasts the server's restarts.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::eventually;

/// Stands in for a method, for faults that strike before the first message.
pub const START: &str = "start";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Fault {
    /// Never answers this request, but does acknowledge its cancellation.
    AwaitCancellation,
    /// Never answers this request or its cancellation.
    Ignore,
    /// Reads and writes nothing more.
    Hang,
    /// Reads nothing more, and keeps logging.
    HangNoisily,
    Crash,
    CrashMidReply,
    /// Text and frames that are no messages come before the reply.
    Junk,
    NullResult,
    EmptyResult,
    WrongShape,
    Error,
    ContentModified,
    LengthTooShort,
    LengthTooLong,
    LengthAbsurd,
    HugeFrame,
    FloodStderr,
    /// Answers only when the next request comes, just before answering that.
    LateReply,
    /// A second reply, which says something else, follows the first.
    DuplicateReply,
}

#[derive(Serialize, Deserialize)]
struct Rule {
    method: String,
    fault: Fault,
    repeats: bool,
}

pub struct Script {
    pub program: PathBuf,
    folder: PathBuf,
}

impl Script {
    /// Makes `program` a link to `server`, which behaves as the real server of that name does.
    pub fn install(server: &Path, program: PathBuf) -> Self {
        let script = Self::of(program);
        fs::create_dir_all(script.folder.join("faults")).unwrap();
        #[cfg(unix)]
        std::os::unix::fs::symlink(server, &script.program).unwrap();
        #[cfg(not(unix))]
        fs::copy(server, &script.program).unwrap();
        script
    }

    pub fn of(program: PathBuf) -> Self {
        Self {
            folder: program.with_extension("script"),
            program: program.with_extension(std::env::consts::EXE_EXTENSION),
        }
    }

    pub fn is(&self, server: &str) -> bool {
        self.program.file_stem().is_some_and(|name| name == server)
    }

    pub fn set(&self, option: &str, value: impl ToString) {
        self.write_whole(&self.folder.join(option), &value.to_string());
    }

    pub fn unset(&self, option: &str) {
        fs::remove_file(self.folder.join(option)).unwrap();
    }

    pub fn option(&self, option: &str) -> Option<String> {
        fs::read_to_string(self.folder.join(option)).ok()
    }

    /// No load or reload ends until [`Script::finish_loading`].
    pub fn hold_loading(&self) {
        self.set("held", "");
    }

    pub fn finish_loading(&self) {
        self.unset("held");
    }

    pub fn is_loading_held(&self) -> bool {
        self.option("held").is_some()
    }

    pub fn once(&self, method: &str, fault: Fault) {
        self.add(Rule { method: method.into(), fault, repeats: false });
    }

    pub fn always(&self, method: &str, fault: Fault) {
        self.add(Rule { method: method.into(), fault, repeats: true });
    }

    pub fn has_faults(&self) -> bool {
        !self.rule_files().is_empty()
    }

    pub fn clear_faults(&self) {
        // The server may have used one up meanwhile.
        self.rule_files().iter().for_each(|file| drop(fs::remove_file(file)));
    }

    /// The fault that `method` is to meet now, if any.
    pub fn take_fault(&self, method: &str) -> Option<Fault> {
        self.rule_files().iter().find_map(|file| {
            let rule: Rule = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
            (rule.method == method && (rule.repeats || fs::remove_file(file).is_ok())).then_some(rule.fault)
        })
    }

    /// Adds to the journal a message that was received, or an event in the same form.
    pub fn record(&self, entry: &Value) {
        let journal = fs::File::options().create(true).append(true).open(self.folder.join("journal"));
        // The test has ended if the folder is gone.
        let _ = journal.and_then(|mut journal| journal.write_all(format!("{entry}\n").as_bytes()));
    }

    pub fn record_event(&self, event: &str, params: Value) {
        self.record(&json!({ "method": event, "params": params }));
    }

    pub fn journal(&self) -> Vec<Value> {
        let text = fs::read_to_string(self.folder.join("journal")).unwrap_or_default();
        text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    pub fn received(&self, method: &str) -> Vec<Value> {
        self.journal().into_iter().filter(|entry| entry["method"] == method).collect()
    }

    #[track_caller]
    pub fn await_received(&self, method: &str) -> Value {
        eventually(&format!("the server received {method}"), || !self.received(method).is_empty());
        self.received(method).remove(0)
    }

    pub fn starts(&self) -> usize {
        self.received(START).len()
    }

    /// The id of every server that has run, and of each one's child.
    pub fn processes(&self) -> Vec<u32> {
        let ids = |start: Value| serde_json::from_value::<Vec<u32>>(start["params"]["processes"].clone()).unwrap();
        self.received(START).into_iter().flat_map(ids).collect()
    }

    /// What it was sent that would have ended the real server.
    pub fn violations(&self) -> Vec<String> {
        self.received("violation").iter().map(|entry| entry["params"].as_str().unwrap().to_owned()).collect()
    }

    fn add(&self, rule: Rule) {
        let last = self.rule_files().pop().and_then(|file| file.file_name()?.to_str()?.parse::<u32>().ok());
        let file = self.folder.join(format!("faults/{:06}", last.unwrap_or(0) + 1));
        self.write_whole(&file, &serde_json::to_string(&rule).unwrap());
    }

    fn rule_files(&self) -> Vec<PathBuf> {
        let entries = self.folder.join("faults").read_dir().into_iter().flatten().flatten();
        let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        files.sort();
        files
    }

    fn write_whole(&self, file: &Path, text: &str) {
        let draft = self.folder.join("draft");
        fs::write(&draft, text).unwrap();
        fs::rename(draft, file).unwrap();
    }
}
