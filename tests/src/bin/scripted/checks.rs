//! Diagnostics, renames and fixes. A capitalised word that nothing declares is an error, and is
//! fixed by `First`. The option `rename` is `nothing` or `declaration` for a rename that falls short.

use serde_json::{Value, json};
use symbridge_tests::script::Script;

use crate::answers::Compilation;
use crate::declarations::{Form, Word};
use crate::files::document_of;

const FIX: &str = "Change to 'First'";

impl<'a> Compilation<'a> {
    /// `None` for a method of another sort.
    pub(crate) fn check(&self, script: &Script, method: &str, params: &Value) -> Option<Value> {
        Some(match method {
            "textDocument/diagnostic" if params["identifier"] == "DocumentAnalyzerSemantic" => {
                let in_file = self.words.iter().filter(|word| word.uri == document_of(params));
                json!({ "kind": "full", "items": in_file.filter_map(analyzer_diagnostic).collect::<Value>() })
            }
            "textDocument/diagnostic" => {
                // Any other identifier silently gives nothing.
                let is_semantic = params["identifier"].as_str().is_none_or(|it| it == "DocumentCompilerSemantic");
                let unknown = self.unknown(document_of(params)).into_iter().filter(|_| is_semantic);
                json!({ "kind": "full", "items": unknown.map(|word| diagnostic(&word)).collect::<Value>() })
            }
            "textDocument/rename" => self.rename(script, params).unwrap_or_default(),
            "textDocument/codeAction" => actions(params),
            "codeAction/resolveFixAll"
                if params["scope"] == "Document" && params["data"]["FixAllFlavors"].is_array() =>
            {
                let edit = |word: &Word<'_>| change(word, word.range(), "First");
                let changes: Value = self.unknown(document_of(&params["data"])).iter().map(edit).collect();
                json!({ "title": params["title"], "edit": { "documentChanges": merged(&changes) } })
            }
            // A group, or an action for all, resolves to no edit.
            "codeAction/resolve" => params.clone(),
            _ => return None,
        })
    }

    fn unknown(&self, uri: &str) -> Vec<Word<'a>> {
        let is_namespace = |word: &Word<'_>| {
            self.declarations.iter().any(|it| it.form == Form::Namespace && it.header.contains(word.text))
        };
        let is_unknown = |word: &&Word<'a>| {
            word.text.starts_with(char::is_uppercase) && self.meaning(word).is_none() && !is_namespace(word)
        };
        self.words.iter().filter(|word| word.uri == uri).filter(is_unknown).copied().collect()
    }

    fn rename(&self, script: &Script, params: &Value) -> Option<Value> {
        let (declaration, name) = (self.meaning(&self.word_at(params)?)?, params["newName"].as_str()?);
        let mut uses = match script.option("rename").as_deref() {
            Some("nothing") => return None,
            Some(_) => Vec::new(),
            None => self.uses(&declaration),
        };
        if script.is("csharp-ls") {
            let namesakes = self.declarations.iter().filter(|it| it.name.text == declaration.name.text);
            let overloads = namesakes.filter(|it| it.name.uri == declaration.name.uri && **it != declaration);
            uses.extend(overloads.map(|it| it.name));
        }
        // As Roslyn does, it sends only the letters that differ.
        let edit = |word: &Word<'_>| {
            let shared = word.text.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count();
            let mut range = word.range();
            range["start"]["character"] = (word.column + shared).into();
            change(word, range, &name[shared..])
        };
        let mut steps = merged(&uses.iter().chain([&declaration.name]).map(edit).collect());
        let (uri, file) = (declaration.name.uri, format!("/{}.cs", declaration.name.text));
        let moved = uri.strip_suffix(&file).map(|folder| format!("{folder}/{name}.cs"));
        steps.extend(moved.map(|new| json!({ "kind": "rename", "oldUri": uri, "newUri": new })));
        Some(json!({ "documentChanges": steps }))
    }
}

fn diagnostic(word: &Word<'_>) -> Value {
    let message = format!("The name '{}' does not exist in the current context", word.text);
    json!({ "range": word.range(), "severity": 1, "code": "CS0103", "message": message, "tags": [2147483642] })
}

/// Some words stand for what a generator, an analyzer and a rule of the editor object to.
fn analyzer_diagnostic(word: &Word<'_>) -> Option<Value> {
    let (code, severity) = match word.text {
        "bad_template" => ("SYSLIB1014", 1),
        "could_be_static" => ("CA1822", 2),
        "bad_style" => ("IDE1006", 1),
        _ => return None,
    };
    Some(json!({ "range": word.range(), "severity": severity, "code": code, "message": word.text }))
}

/// Roslyn lists the fix for another diagnostic, a way to suppress, and the fix inside a group. Neither a group nor
/// its members name a diagnostic.
fn actions(params: &Value) -> Value {
    let action = |title: &str, mut data: Value| {
        data["textDocument"] = params["textDocument"].clone();
        json!({ "title": title, "kind": "quickfix", "data": data })
    };
    let for_all = action(&format!("Fix All: {FIX}"), json!({ "FixAllFlavors": ["Document", "Project", "Solution"] }));
    json!([
        { "title": "Use block body", "kind": "quickfix", "diagnostics": [] },
        action("Suppress or configure issues", json!({ "NestedCodeActions": [action("in Source", json!({}))] })),
        action("Fix typo", json!({ "NestedCodeActions": [action(FIX, json!({})), for_all] })),
    ])
}

fn change(word: &Word<'_>, range: Value, text: &str) -> Value {
    json!({ "uri": word.uri, "range": range, "newText": text })
}

/// One step for each file.
fn merged(changes: &Value) -> Vec<Value> {
    let mut changes = changes.as_array().unwrap().clone();
    changes.sort_by_key(|change| change["uri"].to_string());
    let step = |edits: &[Value]| json!({ "textDocument": { "uri": edits[0]["uri"], "version": null }, "edits": edits });
    changes.chunk_by(|a, b| a["uri"] == b["uri"]).map(step).collect()
}
