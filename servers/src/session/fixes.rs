//! Gets a server's own fix for a diagnostic.
//!
//! An *action* is the protocol's `CodeAction`. Roslyn adds two kinds of its own: a *group*, which holds several
//! alternative actions, and a *fix-all*, which applies one fix to every diagnostic with the same code.

use serde_json::{Value, json};
use symbridge_cache::index::Document;

use super::diagnostics::Diagnostic;
use super::edits::FileEdit;
use super::exclusive::ExclusiveLease;
use crate::catalog::Dialect;
use crate::dialect;
use crate::error::ServerError;
use crate::json::list_of;

/// An action whose title begins with one of these hides a diagnostic and leaves its cause.
const SUPPRESSING_VERBS: [&str; 4] = ["suppress", "configure", "ignore", "disable"];
/// So does an action whose title holds one of these anywhere.
const SUPPRESSING_DIRECTIVES: [&str; 3] = ["#pragma", "pyright: ignore", "@ts-"];

/// The edits with which a server proposes to cure a diagnostic.
#[derive(Debug)]
pub struct Fix {
    pub title: String,
    /// The fix covers every diagnostic with that code in the file.
    pub is_for_all: bool,
    pub edits: Vec<FileEdit>,
}

impl ExclusiveLease {
    /// Whether the server has a fix for `diagnostic`.
    pub async fn has_fix(&self, document: &Document, diagnostic: &Diagnostic) -> Result<bool, ServerError> {
        if self.launch.dialect() != Dialect::Omnisharp {
            return Ok(!self.quick_fixes(document, diagnostic).await?.is_empty());
        }
        // OmniSharp's actions do not say which diagnostic they are for.
        self.offer(document);
        let fixable = self.request("o#/getfixall", self.omnisharp_file_params(document)).await?;
        Ok(list_of(&fixable["Items"]).iter().any(|item| item["Id"] == diagnostic.code))
    }

    /// The fix that the server prefers, for the whole file where it can do that.
    pub async fn fix(&self, document: &Document, diagnostic: &Diagnostic) -> Result<Option<Fix>, ServerError> {
        // OmniSharp's actions at a place may be for another diagnostic, so it is first asked about this one's code.
        if self.launch.dialect() == Dialect::Omnisharp {
            if !self.has_fix(document, diagnostic).await? {
                return Ok(None);
            }
            if let Some(fix) = self.omnisharp_fix_all(document, &diagnostic.code).await? {
                return Ok(Some(fix));
            }
        }
        self.fix_here(document, diagnostic).await
    }

    /// The first action that the server offers at the diagnostic's place. OmniSharp's may be for something else.
    pub async fn fix_here(&self, document: &Document, diagnostic: &Diagnostic) -> Result<Option<Fix>, ServerError> {
        let actions = self.quick_fixes(document, diagnostic).await?;
        let Some(best) = actions.iter().find(|action| !is_fix_all(action)) else { return Ok(None) };
        let title = best["title"].as_str().unwrap_or_default();

        let for_all = actions.iter().find(|action| is_fix_all_for(action, title));
        let edits = match for_all {
            Some(action) => {
                let params = json!({ "title": action["title"], "data": action["data"], "scope": "Document" });
                self.resolve_edits("codeAction/resolveFixAll", params).await?
            }
            None => self.edits_of(best).await?,
        };
        if edits.is_empty() {
            return Ok(None);
        }
        Ok(Some(Fix { title: title.to_owned(), is_for_all: for_all.is_some(), edits }))
    }

    /// The server's quick fixes for `diagnostic`, best first, with groups laid out flat.
    async fn quick_fixes(&self, document: &Document, diagnostic: &Diagnostic) -> Result<Vec<Value>, ServerError> {
        self.offer(document);
        let params = json!({
            "textDocument": { "uri": self.launch.uri(&document.path) },
            "range": diagnostic.wire["range"],
            // Trigger kind 1 says that a user has asked for the actions.
            "context": { "diagnostics": [diagnostic.wire], "only": ["quickfix"], "triggerKind": 1 },
        });
        let answer = self.request_or_null("textDocument/codeAction", params).await?;

        let mut fixes = Vec::new();
        let mut uncertain = Vec::new();
        for action in list_of(&answer).iter().filter(|action| is_real_fix(action)) {
            let nested = list_of(&action["data"]["NestedCodeActions"]);
            let is_group = !nested.is_empty();
            let members = if is_group { nested } else { std::slice::from_ref(action) };
            if self.is_action_for(action, diagnostic) {
                fixes.extend_from_slice(members);
            } else if is_group && action["diagnostics"].is_null() {
                // Roslyn names no diagnostic on a group, which may be for another at this place, and so comes last.
                uncertain.extend_from_slice(members);
            }
        }
        // `false` sorts first, so the preferred fixes lead. The others keep the server's order.
        fixes.sort_by_key(|action| action["isPreferred"] != true);
        fixes.append(&mut uncertain);
        Ok(fixes)
    }

    /// Whether `action` is meant to fix `diagnostic`, and not something else at the same place.
    fn is_action_for(&self, action: &Value, diagnostic: &Diagnostic) -> bool {
        let named = list_of(&action["diagnostics"]);
        if named.is_empty() {
            // Roslyn finds actions by range, and names the diagnostic only on those that fix it.
            return self.launch.dialect() != Dialect::Roslyn;
        }
        named.iter().any(|other| other["code"] == diagnostic.wire["code"])
    }

    /// The edits that `action` holds, or else those that the server gives when it is asked to resolve the action.
    async fn edits_of(&self, action: &Value) -> Result<Vec<FileEdit>, ServerError> {
        let method = "codeAction/resolve";
        match edit_in(action) {
            Some(edit) => self.read_edit(edit, method),
            None => self.resolve_edits(method, action.clone()).await,
        }
    }

    /// Sends a request that is answered with an action, and returns that action's edits.
    async fn resolve_edits(&self, method: &str, params: Value) -> Result<Vec<FileEdit>, ServerError> {
        let resolved = self.request_or_null(method, params).await?;
        match edit_in(&resolved) {
            Some(edit) => self.read_edit(edit, method),
            None => Ok(Vec::new()),
        }
    }

    /// OmniSharp's fix for every diagnostic with `code` in `document`.
    async fn omnisharp_fix_all(&self, document: &Document, code: &str) -> Result<Option<Fix>, ServerError> {
        self.offer(document);
        let method = "o#/runfixall";
        let mut params = self.omnisharp_file_params(document);
        params["FixAllFilter"] = json!([{ "Id": code }]);
        params["Timeout"] = i32::try_from(self.launch.limits.request.as_millis()).unwrap_or(i32::MAX).into();
        params["ApplyChanges"] = false.into();
        params["WantsTextChanges"] = true.into();

        let answer = self.request_or_null(method, params).await?;
        let edits = self.read_edit(&dialect::omnisharp_edit(&answer), method)?;
        if edits.is_empty() {
            return Ok(None);
        }
        Ok(Some(Fix { title: "Fix all".into(), is_for_all: true, edits }))
    }

    /// The parameters with which OmniSharp's requests for fixes cover all of `document`.
    fn omnisharp_file_params(&self, document: &Document) -> Value {
        // Scope 0 is the document, as opposed to its project or the solution.
        json!({ "FileName": document.path.under(self.launch.root()), "Scope": 0 })
    }
}

/// Whether `action` is a quick fix that can be applied, and does more than hide its diagnostic.
fn is_real_fix(action: &Value) -> bool {
    let is_quick_fix = action["kind"].as_str().is_some_and(|kind| kind.starts_with("quickfix"));
    is_quick_fix && action["disabled"].is_null() && !only_suppresses(action)
}

/// Whether `action` hides a diagnostic and leaves its cause.
pub(super) fn only_suppresses(action: &Value) -> bool {
    let title = action["title"].as_str().unwrap_or_default().to_lowercase();
    SUPPRESSING_VERBS.iter().any(|verb| title.starts_with(verb))
        || SUPPRESSING_DIRECTIVES.iter().any(|directive| title.contains(directive))
}

/// Whether `action` is one with which Roslyn applies a fix to a whole file, project or solution.
fn is_fix_all(action: &Value) -> bool {
    !list_of(&action["data"]["FixAllFlavors"]).is_empty()
}

/// Whether `action` is the fix-all of the fix that is called `title`. Its own title is that one with a prefix.
fn is_fix_all_for(action: &Value, title: &str) -> bool {
    is_fix_all(action) && action["title"].as_str().is_some_and(|own_title| own_title.ends_with(title))
}

/// The `WorkspaceEdit` of `action`. Older servers wrap it in a command for the client.
pub(super) fn edit_in(action: &Value) -> Option<&Value> {
    let candidates = [&action["edit"], &action["command"]["arguments"][0]];
    candidates.into_iter().find(|edit| edit["changes"].is_object() || edit["documentChanges"].is_array())
}
