use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::Mcp;

/// A project folder, a `SYMBRIDGE_HOME`, and an environment in which no language server is found
/// but those put into [`Sandbox::bin`].
pub struct Sandbox {
    folder: tempfile::TempDir,
    program: PathBuf,
    variables: BTreeMap<OsString, OsString>,
    pub root: PathBuf,
}

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new(program: impl Into<PathBuf>) -> Self {
        let folder = tempfile::Builder::new().prefix("symbridge-test").tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap().join("project");
        // Windows programs cannot do without these.
        let system = ["SystemRoot", "ComSpec", "PATHEXT", "TEMP"]
            .iter()
            .filter_map(|it| Some((it.into(), std::env::var_os(it)?)));
        let sandbox = Self { folder, program: program.into(), variables: system.collect(), root };
        [&sandbox.root, &sandbox.bin()].iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
        let (home, bin, serena) = (sandbox.home(), sandbox.bin(), sandbox.outside().join("serena"));
        sandbox
            .with_env("SERENA_HOME", serena)
            .with_env("SYMBRIDGE_STANDALONE", "1")
            .with_env("SYMBRIDGE_HOME", home)
            .with_env("PATH", bin)
            .with_env("SYMBRIDGE_SEARCH_KNOWN_FOLDERS", "0")
            .with_env("SYMBRIDGE_AUTO_INSTALL", "0")
    }

    pub fn with_env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    /// Calls run in a shared host, as they do for users. Without it, each process has its own servers.
    pub fn with_hosts(self) -> Self {
        self.with_env("SYMBRIDGE_STANDALONE", "0")
    }

    /// Lets the program see this machine's language servers.
    pub fn with_real_servers(mut self) -> Self {
        let is_ours =
            |name: &OsString| ["SYMBRIDGE_", "SERENA_"].iter().any(|it| name.to_string_lossy().starts_with(it));
        self.variables.extend(std::env::vars_os().filter(|(name, _)| !is_ours(name)));
        self
    }

    pub fn with_files(self, files: &[(&str, &str)]) -> Self {
        files.iter().for_each(|(path, text)| self.write(path, text));
        self
    }

    pub fn with_copy_of(self, folder: &Path) -> Self {
        copy(folder, &self.root);
        self
    }

    /// The folder that holds the project, the home and `bin`.
    pub fn outside(&self) -> PathBuf {
        dunce::canonicalize(self.folder.path()).unwrap()
    }

    pub fn home(&self) -> PathBuf {
        self.outside().join("home")
    }

    pub fn bin(&self) -> PathBuf {
        self.outside().join("bin")
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let file = self.root.join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// The program with these arguments, in the project's folder.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.other_command(&self.program);
        command.args(arguments);
        command
    }

    /// Another program, in the same folder and environment.
    pub fn other_command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().envs(&self.variables);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        let output = self.command(arguments).stdin(Stdio::null()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// The text of one `symbridge call`, whether it is an answer or an error.
    pub fn call(&self, tool: &str, arguments: Value) -> String {
        let output = self.run(&["call", tool, "--project", ".", "--args", &arguments.to_string()]);
        assert!(!output.stdout.is_empty(), "{output:?}");
        output.stdout.trim_end().to_owned()
    }

    /// `symbridge serve` on the project with every tool, after the handshake.
    pub fn serve(&self) -> Mcp {
        Mcp::connect(self.command(&["serve", "--project", ".", "--tools", "all"]))
    }

    /// What `symbridge status --json` says of each.
    pub fn hosts(&self) -> Vec<Value> {
        let mut status: Value = serde_json::from_str(&self.run(&["status", "--json"]).stdout).unwrap();
        serde_json::from_value(status["hosts"].take()).unwrap()
    }

    /// The process of the only host.
    #[track_caller]
    pub fn host(&self) -> u32 {
        let hosts = self.hosts();
        assert_eq!(hosts.len(), 1, "{hosts:?}");
        hosts[0]["pid"].as_u64().unwrap() as u32
    }

    /// What `symbridge guard` tells the agent when it is given `event`. It must always succeed.
    #[track_caller]
    pub fn guard(&self, event: &str) -> Option<String> {
        let mut guard = self.command(&["guard"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        guard.stdin.take().unwrap().write_all(event.as_bytes()).unwrap();
        let output = guard.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let told: Value = serde_json::from_slice(Some(&output.stdout).filter(|it| !it.is_empty())?).unwrap();
        assert_eq!(told["hookSpecificOutput"]["hookEventName"], "PostToolUse");
        Some(told["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned())
    }

    /// Edits a file and runs the hook, as Claude Code's Edit tool does.
    #[track_caller]
    pub fn edit_as_agent(&self, path: &str, old: &str, new: &str) -> Option<String> {
        let before = self.read(path);
        self.replace(path, old, new);
        let input = json!({ "file_path": self.root.join(path), "old_string": old, "new_string": new });
        let event = json!({
            "hook_event_name": "PostToolUse", "tool_name": "Edit", "cwd": self.root,
            "tool_input": input, "tool_response": { "originalFile": before },
        });
        self.guard(&event.to_string())
    }

    /// Runs the machine's git in the project, with none of the user's settings.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) {
        let mut git = self.other_command("git");
        git.env("PATH", std::env::var_os("PATH").unwrap()).args(["-c", "user.name=Test", "-c", "user.email=test@test"]);
        let output = git.args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// Commits every file, in a new repository if there is none.
    #[track_caller]
    pub fn commit_all(&self) {
        self.git(&["init", "--initial-branch=main"]);
        self.git(&["add", "."]);
        self.git(&["commit", "--message=Next"]);
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let before = self.read(path);
        assert!(before.contains(old), "{old:?} is not in {path}");
        self.write(path, before.replacen(old, new, 1));
    }

    /// Puts this machine's `programs` within the program's reach.
    #[cfg(unix)]
    pub fn with_programs(self, programs: &[&str]) -> Self {
        let path = std::env::var_os("PATH").unwrap();
        for program in programs {
            let found = std::env::split_paths(&path).map(|folder| folder.join(program)).find(|it| it.is_file());
            std::os::unix::fs::symlink(found.unwrap(), self.bin().join(program)).unwrap();
        }
        self
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        if self.home().join("hosts").exists() {
            // A host that this misses ends by itself once its record is deleted.
            let _ = self.command(&["stop"]).current_dir(self.outside()).output();
        }
    }
}

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &target);
        } else {
            std::fs::copy(entry.path(), target).unwrap();
        }
    }
}
