//! Diagnostics, hints and fixes from real servers, and `dotnet build` where there is none.

use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks};

use crate::servers::{SETTINGS, on_csharp_servers, served_by, with_csharp_server};
use crate::support::fixture;

on_csharp_servers!(csharp_errors_are_found_wherever_they_are_and_come_with_real_names);

fn csharp_errors_are_found_wherever_they_are_and_come_with_real_names(server: &str) {
    let sandbox = with_csharp_server(fixture("csharp"), server);
    let mut mcp = sandbox.serve();
    let mut check =
        |file: &str, text: &str| mcp.call("check_compilation", json!({ "relative_path": file, "content": text }));
    let top_level = check("src/Api/Program.cs", "Console.WritLine(new OrderService());");
    assert!(top_level.starts_with("broken"), "{top_level}");
    assert_holds(&top_level, "/Shop/Core/OrderService is in src/Core/OrderService.cs");
    assert_holds(&top_level, "nearest: WriteLine");
    for cut_off in ["class A {", "class A { } public", "class A { } /* open"] {
        let answer = check("src/Core/Checkout.cs", cut_off);
        assert!(answer.starts_with("broken"), "{answer}");
    }
    assert!(check("Stray.cs", "class Stray { int a = \"\"; }").starts_with("unknown"));

    // A class that moves to a new file joins its project.
    let service = sandbox.read("src/Core/OrderService.cs");
    let record = "public record Order(int Id, string Name);";
    sandbox.write("src/Core/OrderService.cs", service.replace(record, ""));
    sandbox.write("src/Core/Order.cs", format!("namespace Shop.Core;\n{record}"));
    assert_holds(&mcp.call("check_compilation", json!({})), "clean: 0 errors");
}

on_csharp_servers!(csharp_analyzers_are_listed_and_fixed_and_a_missing_one_is_named);

fn csharp_analyzers_are_listed_and_fixed_and_a_missing_one_is_named(server: &str) {
    let noisy = "namespace Shop.Core;\r\n\r\npublic class Noisy\r\n{\r\n    public void Run()\r\n    {\r\n        int a;\r\n        int b;\r\n    }\r\n}\r\n";
    let sandbox = served_by(server, "csharp").with_files(&[("src/Core/Noisy.cs", noisy)]);
    let mut mcp = sandbox.serve();
    let listed = mcp.call("list_diagnostics", json!({ "project": "Core", "severity": "info" }));
    ["analyzers ran", "CS0168 warning ×2 (fixable)", "CA1822 info"].iter().for_each(|part| assert_holds(&listed, part));
    assert_lacks(&listed, "Symbridge");
    assert_holds(
        &mcp.call("apply_fixes", json!({ "ids": ["CS0168", "CA1822"], "relative_path": "src/Core/Noisy.cs" })),
        ": clean",
    );
    assert_eq!(
        sandbox.read("src/Core/Noisy.cs"),
        noisy.replace("        int a;\r\n        int b;\r\n", "").replace("void", "static void")
    );

    sandbox.write(
        "src/Core/Core.csproj",
        r#"<Project Sdk="Microsoft.NET.Sdk"><ItemGroup><Analyzer Include="Gone.dll" /></ItemGroup></Project>"#,
    );
    let listed = mcp.call("list_diagnostics", json!({}));
    assert_holds(listed.split_once("(partial: ").unwrap().1.lines().next().unwrap(), "Gone.dll");
}

#[test]
#[cfg_attr(lacks = "typescript-language-server", ignore = "needs typescript-language-server")]
fn typescript_gets_its_missing_import() {
    let sandbox = served_by("typescript-language-server", "typescript")
        .with_files(&[("src/sum.ts", "export const sum = total([]);\n")]);
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("check_compilation", json!({})), "total is in src/orders.ts");
    assert_holds(&mcp.call("list_diagnostics", json!({})), "2304 error ×1 (fixable)");
    assert_holds(&mcp.call("apply_fixes", json!({ "ids": "TS2304" })), ": clean");
    assert_holds(&sandbox.read("src/sum.ts"), "import { total } from \"./orders");
}

#[test]
#[cfg_attr(lacks = "pyright", ignore = "needs pyright")]
fn a_new_module_and_its_first_use_are_not_refused() {
    let sandbox = served_by("pyright", "python");
    let edits = json!([
        { "op": "create_file", "relative_path": "shop/tax.py", "content": "RATE = 2\n" },
        { "op": "insert_before", "name_path": "TEA", "body": "from shop.tax import RATE" },
    ]);
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("apply_edits", json!({ "edits": edits })), ": clean");
    assert_holds(&mcp.call("check_compilation", json!({})), "clean: 0 errors");
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn without_a_server_dotnet_builds_a_copy() {
    let sandbox =
        fixture("csharp").with_files(&[(SETTINGS, "ls_specific_settings:\n  csharp:\n    server_path: absent\n")]);
    let replace = |body: &str| {
        sandbox.call("replace_symbol_body", json!({ "name_path": "Find(int)", "body": body, "verify": "compile" }))
    };
    let refusal = replace("internal Order? Find(int id) => null;");
    ["refused:", "`dotnet build` ran on a copy", "\nsrc/Api/Program.cs\n  5:"]
        .iter()
        .for_each(|part| assert_holds(&refusal, part));
    assert_holds(&replace("public Order? Find(int id) => null;"), ": clean (`dotnet build` ran on a copy");
    assert!(!sandbox.root.join("src/Core/obj").exists());
}
