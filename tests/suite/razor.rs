//! The members of Razor files, from the index alone.

use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds, assert_lacks, places};

const CART: &str = r#"@using Shop
<button @onclick="Increment">@count</button>
@* Increment was Add. *@

@code {
    private int count;

    protected override void OnInitialized() => count = Limits.First();

    void Increment()
    {
        count++;
    }
}
"#;
const CART_BEHIND: &str = "namespace Shop.Pages;\npublic partial class Cart { void Empty() { } }\n";
const COUNTER: &str = "<Cart />\n@code\n{\n    void Increment() { }\n    void Reset() { }\n}\n";
const LIMITS: &str =
    "namespace Shop;\nstatic class Limits { internal static int First() => 1; static int Idle() => 2; }";

fn shop() -> Sandbox {
    crate::sandbox(&[
        ("Pages/Cart.razor", CART),
        ("Pages/Cart.razor.cs", CART_BEHIND),
        ("Pages/Counter.razor", COUNTER),
        ("Pages/Index.cshtml", "<p>@Greet()</p>\n@functions { string Greet() => \"Hello\"; }\n"),
        ("Limits.cs", LIMITS),
    ])
}

fn find(sandbox: &Sandbox, pattern: &str) -> String {
    sandbox.call("find_symbol", json!({ "name_path_pattern": pattern, "include_body": true }))
}

#[test]
fn members_are_in_the_overview() {
    let sandbox = shop();
    let overview = sandbox.call("get_symbols_overview", json!({ "relative_path": "Pages/Cart.razor" }));
    assert_holds(&overview, "3 symbols in 14 lines");
    assert_holds(&overview, "(syntax)");
    assert_holds(&overview, "10-13 void Increment()");
    let folder = sandbox.call("get_symbols_overview", json!({ "relative_path": "Pages" }));
    assert_holds(&folder, "(syntax)");
    assert_holds(&folder, "string Greet()");
}

#[test]
fn a_file_name_stands_for_its_component() {
    let sandbox = shop();
    let answer = find(&sandbox, "Cart/Increment");
    assert_holds(&answer, "count++;");
    assert_lacks(&answer, "Counter.razor");
    assert_holds(&find(&sandbox, "Index/Greet"), "\"Hello\"");
    let members = find(&sandbox, "Cart/*");
    assert_holds(&members, "OnInitialized");
    assert_holds(&members, "void Empty()");
    assert_lacks(&members, "Reset");
}

#[test]
fn a_class_of_the_same_name_does_not_hide_a_component() {
    let sandbox = shop();
    sandbox.write("Model.cs", "class Cart { void Increment() { } }");
    let arguments = json!({ "name_path": "Cart/Increment", "body": "void Increment() { }" });
    assert_holds(&sandbox.serve().error("replace_symbol_body", arguments), "names 2 declarations");
}

#[test]
fn uses_are_in_markup_and_code_but_not_in_comments() {
    let answer = shop().call("find_referencing_symbols", json!({ "name_path": "Cart/Increment" }));
    assert_eq!(places(&answer).1, ["Pages/Cart.razor:2"], "{answer}");
}

#[test]
fn edits_keep_the_byte_order_mark_and_line_ends() {
    let sandbox = shop();
    let as_saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    sandbox.write("Pages/Cart.razor", as_saved(CART));
    let mut mcp = sandbox.serve();
    let body = "void Increment()\n{\n    count += 2;\n}";
    mcp.call("replace_symbol_body", json!({ "name_path": "Cart/Increment", "body": body }));
    let body = "RenderFragment Note => @<p>it's empty</p>;";
    mcp.call("insert_after_symbol", json!({ "name_path": "Cart/Increment", "body": body }));
    let expected = CART.replace("count++;\n    }", &format!("count += 2;\n    }}\n\n    {body}"));
    assert_eq!(sandbox.read("Pages/Cart.razor"), as_saved(&expected));
}

#[test]
fn deleting_needs_consent_while_no_server_has_ruled_out_uses() {
    let sandbox = shop();
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.error("safe_delete_symbol", json!({ "name_path": "Counter/Reset" })), "may still be used");
    mcp.call("apply_change", json!({ "allow_errors": true }));
    assert_eq!(sandbox.read("Pages/Counter.razor"), COUNTER.replace("    void Reset() { }\n", ""));
}

#[test]
fn a_new_name_clashes_only_within_its_component() {
    let sandbox = shop();
    let mut mcp = sandbox.serve();
    let mut rename = |old: &str, new: &str| mcp.error("rename_symbol", json!({ "name_path": old, "new_name": new }));
    assert_holds(&rename("Cart/Increment", "count"), "count is in use");
    assert_holds(&rename("Cart/Increment", "Empty"), "Empty is in use");
    assert_holds(&rename("Cart/Empty", "count"), "count is in use");
    // It gets as far as needing a server.
    assert_lacks(&rename("Cart/Increment", "Reset"), "is in use");
}

#[test]
fn a_block_that_cannot_be_parsed_is_admitted() {
    let sandbox = shop();
    sandbox.write("Pages/Half.razor", "@code {\n    void ) Hidden ( = ;\n}\n");
    assert_holds(&find(&sandbox, "Hidden"), "syntax errors may hide a match in Pages/Half.razor");
}

#[test]
fn no_member_is_dead_and_neither_is_what_it_uses() {
    let answer = shop().call("find_dead_code", json!({}));
    assert_holds(&answer, "Limits/Idle");
    assert_lacks(&answer, ".razor\n");
    assert_lacks(&answer, ".cshtml\n");
    assert_lacks(answer.split("uncertain:").next().unwrap(), "Limits/First");
}

#[test]
fn impact_takes_a_component_as_a_whole() {
    let sandbox = shop();
    assert_holds(&sandbox.call("get_impact", json!({ "name_path": "Limits/First" })), "Pages/Cart.razor");
    let answer = sandbox.call("get_impact", json!({ "name_path": "Cart/Increment" }));
    assert_holds(&answer, "this is for Pages/Cart.razor as a whole");
    assert_holds(&answer, "Pages/Counter.razor");
}
