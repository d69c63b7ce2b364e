//! The contract with roslyn-language-server and csharp-ls: libraries, generated code and hierarchies.

use serde_json::json;

use super::csharp::{CSHARP_LS, ROSLYN, SERVERS, with_each};
use super::*;

const STORES: &str = "namespace Shop.Core;

public interface IStore
{
    public void Save();
}

public class Store : IStore
{
    public void Save() { Flush(); }
    public void Flush() { }
}

public class Cache : Store
{
}
";
const POSTING: &str = "public class Posting
{
    public void Run(Ledger ledger, Wiring wiring) { ledger.Post(); wiring.Wire(); }
}
";
/// Also multi-targeted, so that Roslyn repeats itself.
const PROJECT: &str = r#"<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFrameworks>net8.0;net10.0</TargetFrameworks></PropertyGroup>
  <ItemGroup><PackageReference Include="Wiring.Generator" /></ItemGroup>
</Project>"#;

fn serve(sandbox: &Sandbox) -> Mcp {
    sandbox.write("Core/Core.csproj", PROJECT);
    sandbox.write("Core/Stores.cs", STORES);
    sandbox.write("Core/Posting.cs", POSTING);
    sandbox.serve()
}

fn has_hierarchies(script: &Script) -> bool {
    script.is(CSHARP_LS.0) || script.option("build") == Some(ROSLYN.1.to_string())
}

/// The answer is complete, and has each of `rows` exactly once below its first line.
#[track_caller]
fn assert_rows(answer: &str, rows: &[&str]) {
    let (header, rest) = answer.split_once('\n').unwrap_or((answer, ""));
    assert_holds(header, "(complete)");
    rows.iter().for_each(|row| assert_eq!(rest.matches(row).count(), 1, "{row} in:\n{answer}"));
}

#[test]
fn a_library_symbol_is_described_from_its_decompiled_text() {
    with_each(&SERVERS, |sandbox, script| {
        let answer = serve(sandbox).call("get_symbol_info", json!({ "name_path": "Post", "include_body": true }));
        assert_rows(&answer, &["public void Post() { }", "doc: All about Post."]);
        assert_eq!(!script.received("csharp/metadata").is_empty(), script.is(CSHARP_LS.0));
    });
}

#[test]
fn generated_text_is_read_by_whichever_method_the_server_has() {
    with_each(&SERVERS, |sandbox, script| {
        let answer = serve(sandbox).call("get_symbol_info", json!({ "name_path": "Wire", "include_body": true }));
        assert_rows(&answer, &["public void Wire() { new Orders().Find(9); }"]);
        let used_old_method = !script.received("sourceGeneratedDocument/_roslyn_getText").is_empty();
        assert_eq!(used_old_method, !has_hierarchies(script));
    });
}

#[test]
fn a_use_in_generated_code_is_counted_once() {
    with_each(&SERVERS, |sandbox, _| {
        let answer = serve(sandbox).call(FIND_REFERENCES, json!({ "name_path": "Orders/Find" }));
        assert!(answer.starts_with("3 references"), "{answer}");
        assert_rows(&answer, &["Wiring.g.cs\n  5"]);
    });
}

#[test]
fn implementations_are_listed_once() {
    with_each(&SERVERS, |sandbox, _| {
        let mut mcp = serve(sandbox);
        let mut of = |name| mcp.call("find_implementations", json!({ "name_path": name }));
        assert_rows(&of("IStore/Save"), &["Store/Save"]);
        assert_rows(&of("IStore"), &["class Store:", "class Cache:"]);
    });
}

#[test]
fn the_call_graph_is_the_same_with_and_without_the_servers_hierarchy() {
    let answers = std::cell::RefCell::new(Vec::new());
    with_each(&SERVERS, |sandbox, script| {
        let mut mcp = serve(sandbox);
        let callees = mcp.call("get_call_graph", json!({ "name_path": "Store/Save", "direction": "callees" }));
        let callers = mcp.call("get_call_graph", json!({ "name_path": "Store/Flush" }));
        assert_rows(&callees, &["Store/Flush"]);
        assert_rows(&callers, &["Store/Save"]);
        let both = mcp.call("get_call_graph", json!({ "name_path": "Store/Save", "direction": "both" }));
        ["callers", "callees", "Store/Flush"].iter().for_each(|it| assert_holds(&both, it));
        assert_eq!(!script.received("callHierarchy/outgoingCalls").is_empty(), has_hierarchies(script));
        answers.borrow_mut().push(callees + &callers);
    });
    assert!(answers.borrow().windows(2).all(|pair| pair[0] == pair[1]), "{answers:#?}");
}

#[test]
fn the_type_hierarchy_is_the_same_with_and_without_the_servers() {
    let answers = std::cell::RefCell::new(Vec::new());
    with_each(&SERVERS, |sandbox, script| {
        let answer = serve(sandbox).call("get_type_hierarchy", json!({ "name_path": "Store" }));
        assert_rows(&answer, &["interface IStore:", "class Cache:"]);
        assert_eq!(!script.received("typeHierarchy/subtypes").is_empty(), has_hierarchies(script));
        answers.borrow_mut().push(answer);
    });
    assert!(answers.borrow().windows(2).all(|pair| pair[0] == pair[1]), "{answers:#?}");
}
