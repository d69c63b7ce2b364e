//! One client's environment variables, and what follows from them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::sync::Arc;

use symbridge_servers::Environment;

use super::{EnvOptions, Folders, UserSettings};

pub type Variables = Vec<(OsString, OsString)>;

pub const TOKEN_VARIABLE: &str = "SYMBRIDGE_HTTP_TOKEN";
/// A shell changes these from one command to the next, and they would be wrong for a child.
const VOLATILE: [&str; 4] = ["_", "OLDPWD", "PWD", "SHLVL"];

pub struct ClientEnv {
    pub options: EnvOptions,
    pub environment: Arc<Environment>,
    variables: BTreeMap<OsString, OsString>,
}

impl ClientEnv {
    /// Fails with a sentence that names the variable at fault.
    pub fn new(variables: Variables, folders: &Folders) -> Result<Arc<Self>, String> {
        let mut variables = BTreeMap::from_iter(variables);
        variables.retain(|name, _| name != TOKEN_VARIABLE && !VOLATILE.iter().any(|it| name == it));
        // Whatever needs the user's settings reports a fault in them.
        let tool_timeout = UserSettings::load(folders).ok().and_then(|it| it.tool_timeout);
        let options =
            EnvOptions::read(|name| Some(variables.get(OsStr::new(name))?.to_str()?.to_owned()), tool_timeout)?;
        let home = folders.user_home.as_deref().filter(|_| options.searches_known_folders);
        Ok(Arc::new(Self { environment: Environment::new(variables.clone(), home).into(), options, variables }))
    }

    pub fn variables(&self) -> Variables {
        self.variables.clone().into_iter().collect()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.variables == other.variables
    }
}
