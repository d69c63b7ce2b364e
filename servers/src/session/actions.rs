//! Lists a server's code actions for some code, gets the edits of one, and has a server format a file.
//!
//! Some actions hold no edits, but a command. Running it makes the server ask us to apply them, which we only record.

use serde_json::{Value, json};
use symbridge_cache::index::Document;
use symbridge_cache::text::Span;

use super::Session;
use super::diagnostics::Diagnostic;
use super::edits::FileEdit;
use super::exclusive::ExclusiveLease;
use super::fixes::{edit_in, only_suppresses};
use crate::error::ServerError;
use crate::json::list_of;

/// Something that a server can do to the code.
pub struct Action {
    pub title: String,
    wire: Value,
}

impl ExclusiveLease {
    /// The actions for the code at `span`. `diagnostics` are the file's, of which those at `span` may have fixes.
    pub async fn actions(
        &self,
        document: &Document,
        span: Span,
        diagnostics: &[Diagnostic],
    ) -> Result<Vec<Action>, ServerError> {
        let touching = diagnostics.iter().filter(|it| it.span.start <= span.end && span.start <= it.span.end);
        let context = json!({ "diagnostics": touching.map(|it| &it.wire).collect::<Vec<_>>(), "triggerKind": 1 });
        self.request_actions(document, span, context).await
    }

    /// The kinds of the actions with which the server removes and sorts imports, in the order in which to take them.
    pub fn kinds_that_organize_imports(&self) -> &[String] {
        &self.launch.spec().import_actions
    }

    /// The action at `span` whose kind begins with `kind`, or which has that title.
    pub async fn action_of_kind(
        &self,
        document: &Document,
        span: Span,
        kind: &str,
    ) -> Result<Option<Action>, ServerError> {
        let is_title = kind.contains(' ');
        let only = if is_title { Value::Null } else { json!([kind]) };
        let actions =
            self.request_actions(document, span, json!({ "diagnostics": [], "only": only, "triggerKind": 1 })).await?;
        let has_kind = |action: &Action| action.wire["kind"].as_str().is_some_and(|own| own.starts_with(kind));
        Ok(actions.into_iter().find(|action| action.title == kind || has_kind(action)))
    }

    async fn request_actions(
        &self,
        document: &Document,
        span: Span,
        context: Value,
    ) -> Result<Vec<Action>, ServerError> {
        self.offer(document);
        let positions = self.positions(&document.source);
        let mut params = self.document_params(&document.path);
        params["range"] = json!({ "start": positions.position(span.start), "end": positions.position(span.end) });
        params["context"] = context;
        let answer = self.request_or_null("textDocument/codeAction", params).await?;

        let mut actions = Vec::new();
        for action in list_of(&answer) {
            // Roslyn puts alternatives into a group.
            let nested = list_of(&action["data"]["NestedCodeActions"]);
            for wire in if nested.is_empty() { std::slice::from_ref(action) } else { nested } {
                if self.gives_edits(wire) && !only_suppresses(wire) {
                    actions.push(Action {
                        title: wire["title"].as_str().unwrap_or_default().to_owned(),
                        wire: wire.clone(),
                    });
                }
            }
        }
        Ok(actions)
    }

    /// Whether `action` yields edits and does nothing else. Other commands open a browser, run tests or write files.
    fn gives_edits(&self, action: &Value) -> bool {
        let spec = self.launch.spec();
        let kind = action["kind"].as_str().unwrap_or_default();
        let is_excluded = !action["disabled"].is_null() || spec.excluded_actions.iter().any(|it| kind.starts_with(it));
        let can_be_resolved = !action["data"].is_null() && list_of(&action["data"]["FixAllFlavors"]).is_empty();
        !is_excluded && (edit_in(action).is_some() || can_be_resolved || self.editing_command(action).is_some())
    }

    fn editing_command<'a>(&self, action: &'a Value) -> Option<&'a Value> {
        let command = &action["command"];
        if self.launch.spec().editing_commands.iter().any(|name| command["command"] == **name) {
            Some(command)
        } else {
            None
        }
    }

    /// The edits that `action` makes. It must be among those that the server was asked for last.
    pub async fn edits_for(&self, action: &Action) -> Result<Vec<FileEdit>, ServerError> {
        let method = "codeAction/resolve";
        let mut wire = action.wire.clone();
        if edit_in(&wire).is_none() && !wire["data"].is_null() {
            wire = self.request(method, wire).await?;
        }
        if let Some(edit) = edit_in(&wire) {
            return self.read_edit(edit, method);
        }
        let Some(command) = self.editing_command(&wire) else { return Ok(Vec::new()) };

        let method = "workspace/executeCommand";
        self.proposed_edit.lock().take();
        let outcome =
            self.request(method, json!({ "command": command["command"], "arguments": command["arguments"] })).await;
        // The server is told that its edit was not applied, for which the command may fail.
        let proposed = self.proposed_edit.lock().take();
        match proposed {
            Some(edit) => self.read_edit(&edit, method),
            None => outcome.map(|_| Vec::new()),
        }
    }
}

impl Session {
    /// The edits that format `document`, or `None` if the server does not format.
    pub async fn format(&self, document: &Document) -> Result<Option<FileEdit>, ServerError> {
        if !self.has_capability("documentFormattingProvider") {
            return Ok(None);
        }
        self.show(document);
        let method = "textDocument/formatting";
        let uses_tabs = document.source.text().contains("\n\t");
        let mut params = self.document_params(&document.path);
        // The project's own settings overrule these.
        params["options"] = json!({ "tabSize": 4, "insertSpaces": !uses_tabs });
        let answer = self.request(method, params).await?;
        let edit = json!({ "changes": { self.launch.uri(&document.path): list_of(&answer) } });
        Ok(self.read_edit(&edit, method)?.pop())
    }
}
