//! Starts each server when it is first needed, once however many calls race, and again after it fails.
//!
//! A [`Supervisor`] has one [`Server`] for each language of a project. A server outlives its processes. Each process is
//! one *run*, which has one [`Session`](crate::Session). `server` explains how callers share a run, `lifecycle` how
//! they agree on starting one, and `run` what happens in one.

mod lifecycle;
mod queue;
mod run;
mod serve;
mod server;
mod status;
mod tracker;

pub use server::{Lease, Server};
pub use status::{State, Status};

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::launch::Launch;

/// One project's servers, by language. Dropping it ends them.
#[derive(Default)]
pub struct Supervisor {
    servers: Mutex<BTreeMap<String, Arc<Server>>>,
}

impl Supervisor {
    /// The server for `launch`, which is not started yet if it is new. If the language has a server with another
    /// program, spec or set of projects, that one is retired.
    ///
    /// The environment is not compared, since a running server is shared whichever client started it.
    pub fn server(&self, launch: Launch) -> Arc<Server> {
        let mut servers = self.servers.lock();
        if let Some(existing) = servers.get(&launch.language.name) {
            if existing.launch().installed == launch.installed && existing.launch().dotnet == launch.dotnet {
                return existing.clone();
            }
            existing.retire();
        }

        let language = launch.language.name.clone();
        let server = Arc::new(Server::new(launch));
        servers.insert(language, server.clone());
        server
    }

    /// The server of `language`, if one has been asked for. It may not be running.
    pub fn existing(&self, language: &str) -> Option<Arc<Server>> {
        self.servers.lock().get(language).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Server>> {
        self.servers.lock().values().cloned().collect()
    }

    /// Ends the server of `language` for good. The next call of [`Self::server`] makes a new one.
    pub fn retire(&self, language: &str) {
        let mut servers = self.servers.lock();
        if let Some(server) = servers.remove(language) {
            server.retire();
        }
    }

    /// Asks every server to exit, and returns when they all have, or after `limit`.
    pub async fn shut_down(&self, limit: Duration) {
        let servers = std::mem::take(&mut *self.servers.lock());
        for server in servers.values() {
            server.retire();
        }
        let all_ended = futures::future::join_all(servers.values().map(|server| server.ended()));
        let _ = tokio::time::timeout(limit, all_ended).await;
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        for server in self.servers.get_mut().values() {
            server.retire();
        }
    }
}
