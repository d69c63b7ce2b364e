//! The refactorings and fix examples, with a real C# server.

use serde_json::{Value, json};
use symbridge_tests::{Mcp, Sandbox, assert_holds, assert_lacks};

use crate::servers::{on_csharp_servers, stop, with_csharp_server};
use crate::support::{dotnet, fixture};

on_csharp_servers!(refactorings_keep_what_a_program_prints_or_abstain);

/// One server serves all parts, since its start takes longer than they do.
fn refactorings_keep_what_a_program_prints_or_abstain(server: &str) {
    let sandbox = with_csharp_server(fixture("post-csharp"), server);
    sandbox.write("Core/Depot.cs", format!("\u{feff}{}", sandbox.read("Core/Depot.cs").replace('\n', "\r\n")));
    sandbox.write(".gitignore", "bin/\nobj/\n");
    sandbox.commit_all();
    let run = || dotnet(&sandbox, &["run", "--project", "App", "--property:WarningLevel=0"]);
    let printed = run();
    assert_holds(&printed, "cold van Rome 7 True");
    let mut mcp = sandbox.serve();
    abstentions(&sandbox, &mut mcp);
    options(&mut mcp);
    fix_examples(&mut mcp);
    signatures(&sandbox, &mut mcp);
    moves(&sandbox, &mut mcp);
    stop(mcp);
    assert_eq!(run(), printed);
}

fn request(operation: &str, name_path: &str, mut rest: Value) -> Value {
    (rest["operation"], rest["name_path"]) = (operation.into(), name_path.into());
    rest
}

fn add_tries(method: &str) -> Value {
    request("add_parameter", method, json!({ "parameter_name": "tries", "parameter_type": "int", "argument": "3" }))
}

fn remove(method: &str, parameter: &str) -> Value {
    request("remove_parameter", method, json!({ "parameter_name": parameter }))
}

fn move_to(member: &str, target_type: &str) -> Value {
    request("move_member", member, json!({ "target_type": target_type }))
}

#[track_caller]
fn write(mcp: &mut Mcp, arguments: Value) -> String {
    let answer = mcp.call("refactor", arguments);
    assert!(answer.starts_with("wrote"), "{answer}");
    assert_holds(&answer, ": clean");
    answer
}

/// Most of these would compile, and do something else.
fn abstentions(sandbox: &Sandbox, mcp: &mut Mcp) {
    let cases = [
        (add_tries("Twice"), "used as a delegate", "Select(Labels.Twice)"),
        (add_tries("Legacy"), "not all of its uses are known", "Labels.Legacy(2)"),
        (add_tries("Rope/Dispose"), "a library's member", "void IDisposable.Dispose()"),
        (remove("Labels/First", "unused"), "may have a side effect", "Next())"),
        (remove("Kind[0]", "unit"), "a call of another overload would reach it", "Program/Main"),
        // One call is lost and another gained, so their number stays.
        (remove("Size[0]", "unused"), "a call would no longer reach it", "Labels/Sizes"),
        (remove("ICarrier/Ship", "grams"), "the parameter is still used", "pigeon"),
        (remove("Bell/Peal", "times"), "the parameter is still used", "override int Peal"),
        (move_to("Town/Noon", "Village"), "would mean something else", "Noon() => Clock.Hour"),
        (move_to("OldBell/Echo", "TowerBell"), "would mean something else", "base.Strokes()"),
        (move_to("Depot/Spare", "Building"), "which the base class lacks", "_stock.Capacity"),
        (move_to("Depot/Gates", "Receipt"), "only to a base class", "Receipt"),
    ];
    for (arguments, why, place) in cases {
        let answer = mcp.error("refactor", arguments);
        assert!(answer.starts_with("refused:"), "{answer}");
        assert_holds(&answer, why);
        assert_holds(&answer, place);
    }
    sandbox.git(&["diff", "--exit-code"]);
}

fn options(mcp: &mut Mcp) {
    let mut preview = |operation, name_path, mut rest: Value| {
        rest["preview"] = true.into();
        let answer = mcp.call("refactor", request(operation, name_path, rest));
        assert_holds(&answer, ": clean");
        answer
    };
    let first = json!({ "parameter_name": "tries", "parameter_type": "int", "argument": "3", "position": 1 });
    let answer = preview("add_parameter", "ICarrier/Ship", first);
    ["Ship(int tries, string to, int grams", "=> Ship(3, to, 1)"].iter().for_each(|it| assert_holds(&answer, it));

    let optional = json!({ "parameter_name": "floor", "parameter_type": "int", "default_value": "0" });
    assert_holds(&preview("add_parameter", "Depot/Keep", optional), "int shelf = 1, int floor = 0)");

    let narrow = json!({ "members": ["Gates"], "new_name": "IGated", "target_path": "Core/Ports/Gated.cs" });
    let answer = preview("extract_interface", "Depot", narrow);
    ["Core/Ports/Gated.cs", "interface IGated", "int Gates();"].iter().for_each(|it| assert_holds(&answer, it));
    assert_lacks(&answer, "int Count { get; }");
}

fn fix_examples(mcp: &mut Mcp) {
    let answer = mcp.call("suggest_fix_examples", json!({ "id": "CS8602" }));
    assert!(answer.starts_with("1 example without CS8602"), "{answer}");
    assert_holds(&answer, "Help: https://");
    assert_holds(&answer, "if (text is null) return 0;");
    // One only hides the warning, and the other is an array's.
    ["other.Length", "int[]"].iter().for_each(|it| assert_lacks(&answer, it));
    assert_holds(&mcp.error("suggest_fix_examples", json!({ "id": "CS0168" })), "reports no CS0168");
}

fn signatures(sandbox: &Sandbox, mcp: &mut Mcp) {
    assert_holds(&write(mcp, add_tries("ICarrier/Ship")), "4 declarations and 5 calls");
    let answer = write(mcp, request("add_cancellation_token", "ColdVan/Ship", json!({})));
    assert_holds(&answer, "so they cannot be cancelled\nApp/Program.cs\n  13 ");
    let (program, carriers) = (sandbox.read("App/Program.cs"), sandbox.read("Core/Carriers.cs"));
    assert_holds(&program, r#"Ship("Rome", grams: 7, express: true, tries: 3)"#);
    assert_holds(&program, r#"van.Ship("Riga", 9, 3, cancellationToken: stop)"#);
    assert_holds(&program, r#"new Van().Ship("Bern")"#);
    assert_holds(&carriers, "base.Ship(town, grams, tries, express, cancellationToken)");

    let answer = write(mcp, request("add_cancellation_token", "Legacy", json!({})));
    assert_holds(&answer, "as they stand\nunverified, by name only:\nApp/Program.cs\n  22 ");

    assert_holds(&mcp.call("refactor", add_tries("Bell/Peal")), "changed by their syntax alone");
    assert_holds(&sandbox.read("Core/Clocks.cs"), "override int Peal(int times, int tries)");

    write(mcp, remove("Van/Ship[0]", "tries"));
    assert_lacks(&(sandbox.read("App/Program.cs") + &sandbox.read("Core/Carriers.cs")), "tries");
    write(mcp, request("reorder_parameters", "Stamp", json!({ "new_order": ["text", "filler", "copies"] })));
    let expected = r#""a".Stamp('-', 2) + Labels.Stamp("b", copies: Next(), filler: Letter())"#;
    assert_holds(&sandbox.read("App/Program.cs"), expected);
}

fn moves(sandbox: &Sandbox, mcp: &mut Mcp) {
    write(mcp, request("extract_interface", "Depot", json!({})));
    let interface = sandbox.read("Core/IDepot.cs");
    assert_holds(&interface, "    public interface IDepot<T> where T : notnull\r\n");
    assert_holds(&interface, "int Count { get; }");
    ["Spare", "System.Text"].iter().for_each(|it| assert_lacks(&interface, it));

    write(mcp, request("move_type", "Receipt", json!({})));
    let expected = "\u{feff}// The depot and its stock.\n\nusing System.Text;\n\nnamespace Post.Core\n{\n    \
        /// <summary>What a sender keeps.</summary>\n    public class Receipt\n    {\n        \
        public StringBuilder Text { get; } = new();\n    }\n}\n";
    assert_eq!(sandbox.read("Core/Receipt.cs"), expected.replace('\n', "\r\n"));
    assert_lacks(&sandbox.read("Core/Depot.cs"), "System.Text");
    let clocks = sandbox.read("Core/Clocks.cs");
    mcp.call("refactor", request("move_type", "Bell", json!({})));
    assert!(sandbox.read("Core/Bell.cs").starts_with("#region Terms\n// Free to use.\n#endregion\n"));
    mcp.call("apply_change", json!({ "undo": true }));
    assert!(!sandbox.root.join("Core/Bell.cs").exists());
    assert_eq!(sandbox.read("Core/Clocks.cs"), clocks);

    assert_holds(&write(mcp, move_to("Labels/Join", "Printer")), "made more visible: Mark (internal)");
    assert_holds(&sandbox.read("App/Program.cs"), "Post.Printing.Printer.Join(");
    mcp.call("refactor", move_to("Town/Guess", "Printer"));
    assert_lacks(&sandbox.read("Core/Printer.cs"), "#if");
    mcp.call("refactor", move_to("Town/Latest", "Printer"));
    assert_holds(&sandbox.read("Core/Printer.cs"), "#if OLD\nusing Post.Queries;\n#else\nusing System.Linq;\n#endif\n");
    write(mcp, move_to("Depot/Gates", "Building"));
    assert_holds(&sandbox.read("Core/Depot.cs"), "Doors => 2;\r\n\r\n        public int Gates()");

    write(mcp, json!({ "operation": "organize_usings", "relative_path": "Core" }));
    let labels = sandbox.read("Core/Labels.cs");
    let expected = "using System.Collections.Generic;\nusing System.Linq;\nusing System.Threading;\n\nnamespace";
    assert!(labels.starts_with(expected), "{labels}");
}
