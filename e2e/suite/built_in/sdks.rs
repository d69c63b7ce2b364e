//! The server on each SDK that users have. `e2e/setup/sdks.sh` installs them.

use std::path::PathBuf;

use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks, places};

use super::{
    OWN_FRAMEWORK, WEB_SDK, assert_breaks, assert_uses, project, project_on, references, repository, try_edit,
};
use crate::servers::stop;
use crate::support::dotnet;

const TO_LIB: &str = r#"<ProjectReference Include="../Lib/Lib.csproj" />"#;
const LIBRARY: &str = "namespace Lib;

public class Basket
{
    public int Count() => 1;
    public static int Width() => 2;
    public static int Worth() => 3;
    public static void Noisy() { int spare; }
}
";

fn check(name: &str, version: &str) {
    let root = PathBuf::from(std::env::var_os(format!("E2E_DOTNET_{name}")).expect("that SDK is not installed"));
    let two_targets = format!("<TargetFrameworks>{OWN_FRAMEWORK};{OWN_FRAMEWORK}-windows</TargetFrameworks>");
    let listed = ["Lib/Lib.csproj", "Desk/Desk.csproj", "Web/Web.csproj", "Report/Report.vbproj"];
    let solution: String = listed.iter().map(|path| format!("<Project Path=\"{path}\" />")).collect();
    let sandbox = repository(&[
        ("All.slnx", &format!("<Solution>{solution}</Solution>")),
        ("Lib/Lib.csproj", &project("", "")),
        ("Lib/Basket.cs", LIBRARY),
        ("Desk/Desk.csproj", &project(&two_targets, TO_LIB)),
        ("Desk/Window.cs", "class Window\n{\n#if WINDOWS\n    int A => Lib.Basket.Width();\n#endif\n}\n"),
        ("Report/Report.vbproj", &project("", TO_LIB)),
        ("Report/Sum.vb", "Module Sum\n    Dim Total As Integer = [Lib].Basket.Worth()\nEnd Module\n"),
        ("Web/Web.csproj", &project_on(WEB_SDK, "", TO_LIB)),
        ("Web/Program.cs", "WebApplication.Create().Run();\n"),
        ("Web/Cart.razor", "@inject Lib.Basket Mine\n<p>Count: @Mine.Count()</p>\n<Row Size=\"1\" />\n"),
        ("Web/Row.razor", "<i>@Size</i>\n@code { [Parameter] public int Size { get; set; } }\n"),
        (
            "Web/Log.cs",
            "static partial class Log\n{\n    [LoggerMessage(Level = LogLevel.Debug, Message = \"Sent {To}\")]\n    public static partial void Sent(ILogger logger, string to);\n}\n",
        ),
    ]);
    let path = std::env::join_paths([root.clone(), "/usr/bin".into(), "/bin".into()]).unwrap();
    let sandbox = sandbox.with_env("PATH", path).with_env("DOTNET_ROOT", root);
    assert!(dotnet(&sandbox, &["--version"]).starts_with(version));

    let mut mcp = sandbox.serve();
    let server = &mut mcp;
    let whole = server.call("check_compilation", json!({}));
    let worth = references(server, "Basket/Worth");
    let without_worth = try_edit(server, "Lib/Basket.cs", "Worth", "Value");
    // The workspaces of SDK 9 cannot show a C# project to a Visual Basic one.
    let verdict = if version == "9.0." {
        let gap = "Report.vbproj uses projects that this SDK's Roslyn cannot show it: Lib.csproj";
        assert!(whole.starts_with("unknown: 0 errors") && whole.contains(gap), "{whole}");
        assert_eq!(places(&worth), (vec![], vec!["Report/Sum.vb:2".into()]));
        assert!(without_worth.contains(": unverified") && without_worth.contains(gap), "{without_worth}");
        ": unverified"
    } else {
        assert_holds(&whole, "clean: 0 errors in the project (complete)");
        assert_uses(server, "Basket/Worth", &["Report/Sum.vb:2"]);
        assert_breaks(&without_worth, "Report/Sum.vb", "BC30456");
        ": clean"
    };
    assert_uses(server, "Basket/Width", &["Desk/Window.cs:4"]);
    assert_uses(server, "Basket/Count", &["Web/Cart.razor:2"]);

    // Older Razor compilers do not say where some names come from. Such a use must be listed one way or the other.
    for (name, place) in [("Row/Size", "Web/Cart.razor:3"), ("/Lib/Basket", "Web/Cart.razor:1")] {
        let answer = references(server, name);
        let (confirmed, unverified) = places(&answer);
        let is_admitted = unverified.contains(&place.to_owned()) && answer.contains("(partial");
        assert!(confirmed.contains(&place.to_owned()) || is_admitted, "{answer}");
    }

    assert_breaks(&try_edit(server, "Lib/Basket.cs", "Width", "Breadth"), "Desk/Window.cs", "CS0117");
    assert_breaks(&try_edit(server, "Lib/Basket.cs", "Count()", "Count(int of)"), "Web/Cart.razor", "CS7036");
    assert_breaks(&try_edit(server, "Web/Log.cs", "{To}", "{Whom}"), "Web/Log.cs", "SYSLIB1014");
    assert_holds(&server.call("rename_symbol", json!({ "name_path": "Basket/Count", "new_name": "Tally" })), verdict);
    assert_holds(&sandbox.read("Web/Cart.razor"), "Count: @Mine.Tally()");

    assert_holds(&server.call("get_symbol_info", json!({ "name_path": "WebApplication/RunAsync" })), "Task RunAsync(");
    assert_holds(&server.call("list_diagnostics", json!({ "severity": "info" })), "CA1822 info");
    assert_holds(&server.call("apply_fixes", json!({ "ids": ["CS0168"] })), ": clean");
    assert_lacks(&sandbox.read("Lib/Basket.cs"), "spare");
    stop(mcp);
}

#[test]
#[cfg_attr(any(lacks = "--slow", lacks = "more-sdks"), ignore = "needs --slow and more-sdks")]
fn sdk_8() {
    check("8", "8.0.");
}

#[test]
#[cfg_attr(any(lacks = "--slow", lacks = "more-sdks"), ignore = "needs --slow and more-sdks")]
fn sdk_9() {
    check("9", "9.0.");
}

#[test]
#[cfg_attr(any(lacks = "--slow", lacks = "more-sdks"), ignore = "needs --slow and more-sdks")]
fn the_newest_sdk_10() {
    check("10", "10.0.4");
}
