//! Asks all there is to ask about a project, to set stored answers against a server's.

use std::path::Path;

use serde_json::{Value, json};
use symbridge_cache::index::Document;
use symbridge_cache::syntax::{Grammar, Kind};
use symbridge_cache::text::{RelPath, Source};
use symbridge_tests::{Mcp, Sandbox};

/// A process that puts every question to a server of its own.
pub(crate) fn without_store(sandbox: &Sandbox) -> Mcp {
    let mut command = sandbox.command(&["serve", "--project", ".", "--tools", "all"]);
    command.env("SYMBRIDGE_STORE_BINDINGS", "0");
    Mcp::connect(command)
}

/// Asks every question that fits each declaration in the project, and returns the answers.
pub(crate) fn all_answers(sandbox: &Sandbox, mcp: &mut Mcp) -> Vec<String> {
    let mut answers = Vec::new();
    for document in sources(&sandbox.root) {
        let symbols = &document.outline.symbols;
        for (id, symbol) in symbols.iter().enumerate().filter(|(_, symbol)| !symbol.kind.is_namespace()) {
            let names: Vec<&str> = document.outline.path(id).into_iter().map(|it| &*symbols[it].name).collect();
            let overload = symbol.overload.map(|number| format!("[{number}]")).unwrap_or_default();
            let about = json!({ "name_path": names.join("/") + &overload, "relative_path": document.path });
            let mut ask = |tool: &str, arguments: &Value| answers.push(mcp.try_call(tool, arguments.clone()).text);

            ask("find_referencing_symbols", &about);
            ask("find_implementations", &about);
            if symbol.kind.is_type() {
                ask("get_type_hierarchy", &about);
            } else if symbol.kind.is_callable() || symbol.kind == Kind::Property {
                let mut both_ways = about.clone();
                both_ways["direction"] = "both".into();
                ask("get_call_graph", &both_ways);
            }
        }
    }
    answers
}

fn sources(root: &Path) -> Vec<Document> {
    let mut documents = Vec::new();
    let walk = ignore::WalkBuilder::new(root).require_git(false).sort_by_file_name(Ord::cmp).build();
    for entry in walk.flatten() {
        let path = RelPath::between(root, entry.path()).unwrap();
        if let Some(grammar) = Grammar::for_path(&path) {
            let source = Source::read(entry.path(), Default::default()).unwrap();
            documents.push(Document::unsaved(path, grammar, source.into()));
        }
    }
    documents
}

#[track_caller]
pub(crate) fn assert_same(answers: &[String], expected: &[String], after: &str) {
    assert_eq!(answers.len(), expected.len());
    let different = answers.iter().zip(expected).filter(|(answer, expected)| answer != expected);
    let shown: Vec<String> =
        different.map(|(answer, expected)| format!("{answer}\n-- a server:\n{expected}")).collect();
    assert!(shown.is_empty(), "after {after}:\n{}", shown.join("\n\n"));
}

#[track_caller]
pub(crate) fn assert_no_server(mcp: &mut Mcp) {
    assert_eq!(mcp.server_process(), None, "a server was started");
}
