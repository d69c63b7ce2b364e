//! What we tell a server at its start, and how we answer what it asks of us.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::watch;

use super::{Load, Pushes, Session, file_uri};
use crate::rpc::Handler;
use crate::{Launch, ServerError, dialect};

impl Session {
    pub(crate) async fn initialize(&self) -> Result<(), ServerError> {
        let (launch, spec) = (&self.launch, &self.launch.installed.spec);
        let mut params = json!({
            "processId": std::process::id(),
            "clientInfo": { "name": "symbridge", "version": env!("CARGO_PKG_VERSION") },
            "locale": "en-US",
            "rootUri": file_uri(launch.index.root()),
            "rootPath": launch.index.root().to_string_lossy(),
            "workspaceFolders": workspace_folders(launch),
            "capabilities": client_capabilities(),
        });
        if !spec.initialization_options.is_null() {
            params["initializationOptions"] = spec.initialization_options.clone();
        }
        let limit = if spec.loads_in_initialize { launch.limits.load } else { launch.limits.request };
        let mut answer = self.connection.request("initialize", params, limit).await?;
        self.capabilities.get_or_init(|| answer.get_mut("capabilities").map(Value::take).unwrap_or_default());
        self.connection.notify("initialized", json!({}));
        if spec.pushes_settings {
            self.connection.notify("workspace/didChangeConfiguration", json!({ "settings": spec.settings }));
        }
        self.open_first_source();
        dialect::start_loading(self).await?;
        self.load.send_modify(|load| load.is_initialized = true);
        Ok(())
    }
}

/// Only file events and diagnostics are registered dynamically: some servers leave a feature out of their
/// capabilities once the client offers to register it later.
fn client_capabilities() -> Value {
    json!({
        "general": { "positionEncodings": ["utf-16"] },
        // Without progress, pyright answers references before it has seen every file.
        "window": { "workDoneProgress": true },
        "experimental": { "serverStatusNotification": true },
        "workspace": {
            "configuration": true,
            "workspaceFolders": true,
            "textDocumentContent": {},
            "workspaceEdit": { "documentChanges": true, "resourceOperations": ["create", "rename", "delete"] },
            // Without this, servers watch for themselves and can use up the system's watches.
            "didChangeWatchedFiles": { "dynamicRegistration": true, "relativePatternSupport": true },
        },
        "textDocument": {
            "synchronization": {},
            "documentSymbol": {
                "hierarchicalDocumentSymbolSupport": true,
                "symbolKind": { "valueSet": (1..=26).collect::<Vec<_>>() },
            },
            "definition": {},
            "references": {},
            "implementation": {},
            "hover": { "contentFormat": ["markdown", "plaintext"] },
            "callHierarchy": {},
            "typeHierarchy": {},
            "rename": {},
            "completion": {},
            "publishDiagnostics": { "versionSupport": true, "dataSupport": true },
            // Without this, pyright only pushes.
            "diagnostic": { "dynamicRegistration": true },
            "codeAction": {
                "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } },
                "isPreferredSupport": true,
                "dataSupport": true,
                "resolveSupport": { "properties": ["edit"] },
            },
        },
    })
}

pub(super) fn workspace_folders(launch: &Launch) -> Value {
    let root = launch.index.root();
    json!([{ "uri": file_uri(root), "name": root.file_name().unwrap_or_default().to_string_lossy() }])
}

pub(crate) struct Responder {
    pub(crate) launch: Arc<Launch>,
    pub(crate) load: watch::Sender<Load>,
    pub(crate) pushes: Pushes,
}

impl Handler for Responder {
    fn notification(&mut self, method: &str, params: &Value) {
        let spec = &self.launch.installed.spec;
        if method == "textDocument/publishDiagnostics" {
            return self.pushes.deliver(self.launch.index.root(), params);
        }
        if method == "window/logMessage" {
            tracing::debug!("{}: {}", spec.name, params["message"].as_str().unwrap_or_default());
        }
        self.load.send_modify(|load| {
            load.observe(spec, method, params);
            dialect::observe(spec.dialect, method, params, load);
        });
    }

    /// Everything gets a successful reply: Roslyn stalls without one, and an error ends it.
    fn request(&mut self, method: &str, params: &Value) -> Value {
        match method {
            "workspace/configuration" => {
                let items = params["items"].as_array().into_iter().flatten();
                items.map(|item| setting(&self.launch.installed.spec.settings, item["section"].as_str())).collect()
            }
            "workspace/workspaceFolders" => workspace_folders(&self.launch),
            // Servers never write; only our own write path does.
            "workspace/applyEdit" => json!({ "applied": false }),
            _ => Value::Null,
        }
    }
}

/// A dotted section is one key if the settings have it, and a path into them otherwise.
fn setting(settings: &Value, section: Option<&str>) -> Value {
    let Some(section) = section.filter(|section| !section.is_empty()) else { return settings.clone() };
    settings.get(section).unwrap_or_else(|| section.split('.').fold(settings, |value, key| &value[key])).clone()
}
