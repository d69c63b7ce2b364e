//! Tells a server at its start who we are and what it is to load.

use serde_json::{Value, json};

use super::Session;
use super::responder::workspace_folders;
use crate::dialect;
use crate::error::ServerError;
use crate::launch::Launch;
use crate::location::file_uri;

/// The protocol numbers its kinds of symbol from 1 to this.
const LAST_SYMBOL_KIND: u8 = 26;

impl Session {
    /// Goes through the protocol's handshake, and sets off the first load. That load may go on after this returns.
    pub(crate) async fn initialize(&self) -> Result<(), ServerError> {
        let spec = self.launch.spec();
        let limits = self.launch.limits;

        let limit = if spec.loads_in_initialize { limits.load } else { limits.request };
        let mut answer = self.connection.request("initialize", initialize_params(&self.launch), limit).await?;
        self.capabilities.get_or_init(|| answer.get_mut("capabilities").map(Value::take).unwrap_or_default());
        self.connection.notify("initialized", json!({}));

        if spec.pushes_settings {
            self.connection.notify("workspace/didChangeConfiguration", json!({ "settings": spec.settings }));
        }
        if spec.loads_on_open {
            self.open_first_source();
        }
        // Only the built-in C# server has a loader.
        match &self.loader {
            Some(loader) => loader.load_first(self.link()).await?,
            None => dialect::start_loading(self.link()).await?,
        }

        self.load.send_modify(|load| load.is_initialized = true);
        Ok(())
    }
}

fn initialize_params(launch: &Launch) -> Value {
    let mut params = json!({
        "processId": std::process::id(),
        "clientInfo": { "name": "symbridge", "version": env!("CARGO_PKG_VERSION") },
        "locale": "en-US",
        "rootUri": file_uri(launch.root()),
        "rootPath": launch.root().to_string_lossy(),
        "workspaceFolders": workspace_folders(launch),
        "capabilities": client_capabilities(),
    });
    let options = &launch.spec().initialization_options;
    if !options.is_null() {
        params["initializationOptions"] = options.clone();
    }
    params
}

/// What we tell a server that we can do.
///
/// Only file events and diagnostics are registered dynamically, because some servers leave a feature out of their
/// capabilities once the client offers to register it later.
fn client_capabilities() -> Value {
    json!({
        "general": { "positionEncodings": ["utf-16"] },
        // Without progress, pyright answers references before it has seen every file.
        "window": { "workDoneProgress": true },
        // With this, rust-analyzer says when it is loading and when it is ready.
        "experimental": { "serverStatusNotification": true },
        "workspace": {
            "configuration": true,
            "applyEdit": true,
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
                "symbolKind": { "valueSet": (1..=LAST_SYMBOL_KIND).collect::<Vec<_>>() },
            },
            "definition": {},
            "references": {},
            "implementation": {},
            "hover": { "contentFormat": ["markdown", "plaintext"] },
            "callHierarchy": {},
            "typeHierarchy": {},
            "rename": {},
            "completion": {},
            "formatting": {},
            "publishDiagnostics": { "versionSupport": true, "dataSupport": true },
            // Without this, pyright only pushes.
            "diagnostic": { "dynamicRegistration": true },
            "codeAction": {
                "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix", "refactor", "source"] } },
                "isPreferredSupport": true,
                "dataSupport": true,
                "resolveSupport": { "properties": ["edit"] },
            },
        },
    })
}
