//! Starts each server when it is first needed, once, and again after it fails.

mod run;
mod server;

pub use server::{Lease, Server, State, Status};

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;

use crate::catalog::Language;
use crate::{DotnetProjects, Environment, Installed};

/// Everything that starting one server for one project takes.
#[derive(Clone)]
pub struct Launch {
    pub language: Language,
    /// Its sources' extensions, for a language that has no grammar.
    pub extensions: Vec<String>,
    pub installed: Installed,
    pub dotnet: DotnetProjects,
    pub index: Arc<Index>,
    pub environment: Arc<Environment>,
    /// symbridge's cache folder.
    pub cache: PathBuf,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub request: Duration,
    /// For restoring, and for loading.
    pub load: Duration,
    /// Between asking a server to exit and killing it.
    pub shutdown: Duration,
    pub idle: Duration,
}

impl Launch {
    pub fn is_source(&self, path: &RelPath) -> bool {
        let grammar = self.index.grammar_of(path);
        grammar.is_some_and(|it| it.can_parse() && it.language_name() == self.language.name)
            || path.has_extension(&self.extensions)
    }
}

/// One project's servers, by language.
#[derive(Default)]
pub struct Supervisor {
    servers: Mutex<BTreeMap<String, Arc<Server>>>,
}

impl Supervisor {
    /// The server for `launch`, which is not started yet if it is new. One that was launched
    /// otherwise is retired.
    pub fn server(&self, launch: Launch) -> Arc<Server> {
        let mut servers = self.servers.lock();
        if let Some(server) = servers.get(&launch.language.name) {
            if (&server.launch().installed, &server.launch().dotnet) == (&launch.installed, &launch.dotnet) {
                return server.clone();
            }
            server.retire();
        }
        let server = Arc::new(Server::new(launch));
        servers.insert(server.launch().language.name.clone(), server.clone());
        server
    }

    pub fn existing(&self, language: &str) -> Option<Arc<Server>> {
        self.servers.lock().get(language).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Server>> {
        self.servers.lock().values().cloned().collect()
    }

    /// Ends the server of `language` for good; the next need makes a new one.
    pub fn retire(&self, language: &str) {
        self.servers.lock().remove(language).into_iter().for_each(|server| server.retire());
    }

    /// Asks every server to exit, and returns when they have, or after `patience`.
    pub async fn shut_down(&self, patience: Duration) {
        let servers = std::mem::take(&mut *self.servers.lock());
        servers.values().for_each(|server| server.retire());
        let ended = futures::future::join_all(servers.values().map(|server| server.ended()));
        let _ = tokio::time::timeout(patience, ended).await;
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.servers.get_mut().values().for_each(|server| server.retire());
    }
}
