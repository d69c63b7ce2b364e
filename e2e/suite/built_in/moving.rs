//! A refactoring that would compile, and change what other code does.

use serde_json::json;
use symbridge_tests::assert_holds;

use super::{project, repository};
use crate::servers::stop;

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn a_move_whose_using_would_redirect_a_call_is_refused() {
    let sandbox = repository(&[
        ("Lib.csproj", &project("", "")),
        ("Plain.cs", "namespace Plain;\npublic static class Any { public static int Rank(this object it) => 0; }\n"),
        (
            "Fancy.cs",
            "namespace Fancy;\npublic class Hat { }\npublic static class Text { public static int Rank(this string it) => 1; }\n",
        ),
        ("Home.cs", "using Fancy;\n\nstatic class Home\n{\n    internal static Hat Make() => new();\n}\n"),
        ("There.cs", "using Plain;\n\nstatic class There\n{\n    internal static int Of(string it) => it.Rank();\n}\n"),
        ("Quiet.cs", "using Plain;\n\nstatic class Quiet\n{\n    internal static int Of(Uri it) => it.Rank();\n}\n"),
    ]);
    let mut mcp = sandbox.serve();
    let move_to = |target: &str| json!({ "operation": "move_member", "name_path": "Home/Make", "target_type": target });
    assert_holds(&mcp.error("refactor", move_to("There")), "would go to another extension method");
    assert_holds(&mcp.call("refactor", move_to("Quiet")), "wrote change");
    stop(mcp);
}
