//! This module holds one client's environment variables, and what follows from them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::sync::Arc;

use symbridge_servers::Environment;

use super::env_options::EnvOptions;
use super::folders::Folders;
use super::user::UserSettings;

pub type Variables = Vec<(OsString, OsString)>;

/// The variable that holds the secret of the HTTP transport. No child process is given it.
pub const TOKEN_VARIABLE: &str = "SYMBRIDGE_HTTP_TOKEN";
/// A shell changes these from one command to the next, and they would be wrong for a child.
const VOLATILE: [&str; 4] = ["_", "OLDPWD", "PWD", "SHLVL"];

/// The environment that a client was started in. A host serves several clients, so it never uses its own.
pub struct ClientEnv {
    pub options: EnvOptions,
    /// What child processes inherit, and where their programs are looked for.
    pub environment: Arc<Environment>,
    variables: BTreeMap<OsString, OsString>,
}

impl ClientEnv {
    /// Reads a client's `variables`. If one has a wrong value, the error is a sentence that names it.
    pub fn new(variables: Variables, folders: &Folders) -> Result<Arc<Self>, String> {
        let mut variables = BTreeMap::from_iter(variables);
        variables.retain(|name, _| name != TOKEN_VARIABLE && !VOLATILE.iter().any(|volatile| name == volatile));

        // A fault in the user's settings is reported by whatever needs them.
        let tool_timeout = UserSettings::load(folders).ok().and_then(|settings| settings.tool_timeout);
        let text_of = |name: &str| Some(variables.get(OsStr::new(name))?.to_str()?.to_owned());
        let options = EnvOptions::read(text_of, tool_timeout)?;

        // An `Environment` without a home folder searches nothing but `PATH`, which is how the option is turned off.
        let home = if options.searches_known_folders { folders.user_home.as_deref() } else { None };
        let environment = Arc::new(Environment::new(variables.clone(), home));
        Ok(Arc::new(Self { options, environment, variables }))
    }

    pub fn variables(&self) -> Variables {
        self.variables.clone().into_iter().collect()
    }

    /// Returns the path that a variable holds, unless it is unset or empty.
    pub fn path_variable(&self, name: &str) -> Option<PathBuf> {
        let value = self.variables.get(OsStr::new(name))?;
        if value.is_empty() { None } else { Some(value.into()) }
    }

    /// Whether a child process would start the same way for both clients.
    pub fn is_same(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.variables == other.variables
    }
}
