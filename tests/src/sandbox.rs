use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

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
        let root = folder.path().canonicalize().unwrap().join("project");
        let sandbox = Self { folder, program: program.into(), variables: BTreeMap::new(), root };
        [&sandbox.root, &sandbox.bin()].iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
        let (home, bin) = (sandbox.home(), sandbox.bin());
        sandbox
            .with_env("SYMBRIDGE_HOME", home)
            .with_env("PATH", bin)
            .with_env("SYMBRIDGE_SEARCH_KNOWN_FOLDERS", "0")
            .with_env("SYMBRIDGE_AUTO_INSTALL", "0")
    }

    pub fn with_env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.insert(name.into(), value.into());
        self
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
        self.folder.path().canonicalize().unwrap()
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
