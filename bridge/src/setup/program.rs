//! How this program is named in a client's configuration.

use std::path::{Path, PathBuf};

use symbridge_servers::Environment;

/// The name of the program, and of its entry among a client's servers.
pub(super) const SERVER_NAME: &str = "symbridge";

/// The running program.
pub(crate) struct Program {
    pub(crate) path: PathBuf,
    /// Whether its bare name starts it.
    pub(crate) is_on_path: bool,
}

impl Program {
    pub(crate) fn at(path: PathBuf, environment: &Environment) -> Self {
        let real = |path: &Path| dunce::canonicalize(path).ok();
        let is_on_path = environment.find_on_path(SERVER_NAME).is_some_and(|found| real(&found) == real(&path));
        Self { path, is_on_path }
    }

    /// The command that starts it. That is its bare name if possible, which also works on a teammate's machine.
    pub(crate) fn command(&self) -> String {
        if self.is_on_path { SERVER_NAME.into() } else { self.path.to_string_lossy().into_owned() }
    }
}
