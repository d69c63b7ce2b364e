//! Answers what a server asks of us, and takes in what it tells us unasked.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::pushes::Pushes;
use crate::dialect;
use crate::json::list_of;
use crate::launch::Launch;
use crate::load::LoadState;
use crate::location::file_uri;
use crate::rpc::Handler;

/// Handles a server's own requests and notifications. It runs on the connection's task, so it must not wait.
pub(super) struct Responder {
    pub(super) launch: Arc<Launch>,
    pub(super) load: watch::Sender<LoadState>,
    pub(super) pushes: Pushes,
    pub(super) proposed_edit: Arc<Mutex<Option<Value>>>,
}

impl Handler for Responder {
    fn notification(&mut self, method: &str, params: &Value) {
        if method == "textDocument/publishDiagnostics" {
            self.pushes.deliver(self.launch.root(), params);
            return;
        }

        let spec = self.launch.spec();
        if method == "window/logMessage" {
            tracing::debug!("{}: {}", spec.name, params["message"].as_str().unwrap_or_default());
        }
        self.load.send_modify(|load| {
            load.observe(spec, method, params);
            dialect::observe(spec.dialect, method, params, load);
        });
    }

    /// Every request gets a successful reply. Roslyn stalls without one, and an error ends it.
    fn request(&mut self, method: &str, params: &Value) -> Value {
        match method {
            "workspace/configuration" => {
                let settings = &self.launch.spec().settings;
                list_of(&params["items"]).iter().map(|item| section_of(settings, &item["section"]).clone()).collect()
            }
            "workspace/workspaceFolders" => workspace_folders(&self.launch),
            // Servers never write. Only our own write path does.
            "workspace/applyEdit" => {
                *self.proposed_edit.lock() = Some(params["edit"].clone());
                json!({ "applied": false })
            }
            _ => Value::Null,
        }
    }
}

/// The protocol's list of workspace folders, which holds only the project's root.
pub(super) fn workspace_folders(launch: &Launch) -> Value {
    let root = launch.root();
    json!([{ "uri": file_uri(root), "name": root.file_name().unwrap_or_default().to_string_lossy() }])
}

/// The part of `settings` that a server asks for, or all of them if it names no section.
///
/// A dotted section is one key if the settings have that key, and a path into them otherwise.
fn section_of<'a>(settings: &'a Value, section: &Value) -> &'a Value {
    let section = section.as_str().unwrap_or_default();
    if section.is_empty() {
        return settings;
    }
    if let Some(value) = settings.get(section) {
        return value;
    }

    let mut value = settings;
    for key in section.split('.') {
        value = &value[key];
    }
    value
}
