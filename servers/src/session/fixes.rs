//! A server's own fix for a diagnostic.

use serde_json::{Value, json};
use symbridge_cache::index::Document;

use super::questions::unless_declined;
use super::{Diagnostic, FileEdit, Trial};
use crate::catalog::Dialect;
use crate::{ServerError, dialect};

/// Actions that hide a diagnostic and leave its cause.
const EVASIONS: [&str; 7] = ["suppress", "configure", "ignore", "disable", "#pragma", "pyright: ignore", "@ts-"];

#[derive(Debug)]
pub struct Fix {
    pub title: String,
    /// It covers every diagnostic with that code in the file.
    pub is_for_all: bool,
    pub edits: Vec<FileEdit>,
}

impl Trial {
    pub async fn has_fix(&self, document: &Document, diagnostic: &Diagnostic) -> Result<bool, ServerError> {
        if self.launch.installed.spec.dialect != Dialect::Omnisharp {
            return Ok(!self.actions(document, diagnostic).await?.is_empty());
        }
        // Its actions do not say which diagnostic they are for.
        let fixable = self.request("o#/getfixall", self.whole_file(document)).await?;
        Ok(fixable["Items"].as_array().is_some_and(|items| items.iter().any(|it| it["Id"] == diagnostic.code)))
    }

    /// The fix that the server prefers, for the whole file where it can do that.
    pub async fn fix(&self, document: &Document, diagnostic: &Diagnostic) -> Result<Option<Fix>, ServerError> {
        if self.launch.installed.spec.dialect == Dialect::Omnisharp {
            if !self.has_fix(document, diagnostic).await? {
                return Ok(None);
            } else if let Some(fix) = self.omnisharp_fix_all(document, &diagnostic.code).await? {
                return Ok(Some(fix));
            }
        }
        self.fix_here(document, diagnostic).await
    }

    /// The first action that the server offers at the diagnostic's place. OmniSharp's may be for something else.
    pub async fn fix_here(&self, document: &Document, diagnostic: &Diagnostic) -> Result<Option<Fix>, ServerError> {
        let actions = self.actions(document, diagnostic).await?;
        let Some(best) = actions.iter().find(|it| !is_fix_all(it)) else { return Ok(None) };
        let title = best["title"].as_str().unwrap_or_default().to_owned();
        let for_all =
            actions.iter().find(|it| is_fix_all(it) && it["title"].as_str().is_some_and(|it| it.ends_with(&title)));
        let (method, params) = match for_all {
            Some(all) => {
                ("codeAction/resolveFixAll", json!({ "title": all["title"], "data": all["data"], "scope": "Document" }))
            }
            None => ("codeAction/resolve", best.clone()),
        };
        let edit = match edit_in(best).filter(|_| for_all.is_none()) {
            Some(edit) => edit.clone(),
            None => {
                let resolved = unless_declined(self.request(method, params).await.map(Some))?.unwrap_or_default();
                edit_in(&resolved).cloned().unwrap_or_default()
            }
        };
        let edits = self.read_edit(&edit, method)?;
        Ok((!edits.is_empty()).then_some(Fix { title, is_for_all: for_all.is_some(), edits }))
    }

    /// Best first, with groups laid out flat.
    async fn actions(&self, document: &Document, diagnostic: &Diagnostic) -> Result<Vec<Value>, ServerError> {
        self.offer(document);
        let params = json!({
            "textDocument": { "uri": self.uri(&document.path) },
            "range": diagnostic.wire["range"],
            "context": { "diagnostics": [diagnostic.wire], "only": ["quickfix"], "triggerKind": 1 },
        });
        let answer =
            unless_declined(self.request("textDocument/codeAction", params).await.map(Some))?.unwrap_or_default();
        let mut actions = Vec::new();
        let mut grouped = Vec::new();
        for action in answer.as_array().into_iter().flatten().filter(|action| is_real_fix(action)) {
            let nested = action["data"]["NestedCodeActions"].as_array().filter(|nested| !nested.is_empty());
            let leaves = nested.map_or(std::slice::from_ref(action), Vec::as_slice);
            let named = action["diagnostics"].as_array().map(Vec::as_slice).unwrap_or_default();
            // Roslyn finds actions by range, and names the diagnostic only on those that fix it.
            let is_roslyn = self.launch.installed.spec.dialect == Dialect::Roslyn;
            if named.iter().any(|it| it["code"] == diagnostic.wire["code"]) || named.is_empty() && !is_roslyn {
                actions.extend_from_slice(leaves);
            } else if nested.is_some() && action["diagnostics"].is_null() {
                // It names none on a group, which may be for another diagnostic at this place, and so comes last.
                grouped.extend_from_slice(leaves);
            }
        }
        actions.sort_by_key(|action| action["isPreferred"] != true);
        actions.append(&mut grouped);
        Ok(actions)
    }

    async fn omnisharp_fix_all(&self, document: &Document, code: &str) -> Result<Option<Fix>, ServerError> {
        let (method, mut params) = ("o#/runfixall", self.whole_file(document));
        params["FixAllFilter"] = json!([{ "Id": code }]);
        params["Timeout"] = (self.launch.limits.request.as_millis().min(i32::MAX as u128) as u64).into();
        (params["ApplyChanges"], params["WantsTextChanges"]) = (false.into(), true.into());
        let answer = unless_declined(self.request(method, params).await.map(Some))?.unwrap_or_default();
        let edits = self.read_edit(&dialect::omnisharp_edit(&answer), method)?;
        Ok((!edits.is_empty()).then(|| Fix { title: "Fix all".into(), is_for_all: true, edits }))
    }

    fn whole_file(&self, document: &Document) -> Value {
        self.offer(document);
        json!({ "FileName": document.path.under(self.launch.index.root()), "Scope": 0 })
    }
}

/// Whether it is a quick fix that can be applied, and does more than hide its diagnostic.
fn is_real_fix(action: &Value) -> bool {
    let title = action["title"].as_str().unwrap_or_default().to_lowercase();
    let is_evasion =
        EVASIONS.iter().any(|word| title.starts_with(word) || word.contains(['#', '@', ':']) && title.contains(word));
    action["kind"].as_str().is_some_and(|kind| kind.starts_with("quickfix"))
        && action["disabled"].is_null()
        && !is_evasion
}

fn is_fix_all(action: &Value) -> bool {
    action["data"]["FixAllFlavors"].as_array().is_some_and(|scopes| !scopes.is_empty())
}

/// Older servers wrap the edit in a command for the client.
fn edit_in(action: &Value) -> Option<&Value> {
    let is_edit = |edit: &&Value| edit["changes"].is_object() || edit["documentChanges"].is_array();
    [&action["edit"], &action["command"]["arguments"][0]].into_iter().find(is_edit)
}
