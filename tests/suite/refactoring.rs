//! The refactor set and `diff_package_api`, as far as they need no server and no `dotnet`.

use serde_json::{Value, json};
use symbridge_tests::{Sandbox, assert_holds};

use crate::sandbox;

const CART: (&str, &str) = ("Cart.cs", "class Cart\n{\n    public int Add(int item) => item;\n}\n");

fn shop() -> Sandbox {
    let project = r#"<Project Sdk="Microsoft.NET.Sdk"><ItemGroup>
        <PackageReference Include="Acme.Scales" Version="1.0" /><PackageReference Include="Floating" Version="2.*" />
        </ItemGroup></Project>"#;
    sandbox(&[CART, ("Shop.csproj", project), ("cart.py", "def total(): pass\n")])
}

#[test]
fn git_applies_a_created_patch() {
    let cases = [
        ("a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n", "A\nb\nc\nd\ne\nf\ng\nh\ni\nJ\nk\n", "3 lines added, 2 removed"),
        ("a\r\nb\r\n", "a\r\né\r\n", "1 line added, 1 removed"),
        ("a\nb", "a\nb\n", "1 line added, 1 removed"),
        ("", "++ a\n", "1 line added, 0 removed"),
        ("-- a\n", "", "0 lines added, 1 removed"),
    ];
    let sandbox = sandbox(&[]);
    let mut mcp = sandbox.serve();
    for (before, after, counts) in cases {
        let path = "my notes/é.txt";
        let answer = mcp.call("create_patch", json!({ "before": before, "after": after, "relative_path": path }));
        assert_eq!(answer.lines().next(), Some(counts));
        sandbox.write(path, before);
        sandbox.write("change.patch", answer);
        sandbox.git(&["apply", "change.patch"]);
        assert_eq!(sandbox.read(path), after);
    }
}

#[test]
fn a_patch_can_ignore_white_space_and_case_and_is_never_cut() {
    let sandbox = sandbox(&[]);
    let mut mcp = sandbox.serve();
    let mut patch =
        |after: &str, flag: &str| mcp.call("create_patch", json!({ "before": "a b\nc\n", "after": after, flag: true }));
    assert_eq!(patch("a b\nc\n", "ignore_case"), "no changes");
    assert_eq!(patch("A B\nc\n", "ignore_case"), "no changes but those that are ignored");
    assert_eq!(patch("  ab\r\nc", "ignore_whitespace"), "no changes but those that are ignored");
    assert_holds(&patch("  ab\nC\n", "ignore_whitespace"), "@@ -1,2 +1,2 @@\n a b\n-c\n+C\n");
    let long = json!({ "before": "", "after": "line\n".repeat(10_000) });
    assert_holds(&mcp.error("create_patch", long), "Repeat the call with max_answer_chars=");
}

#[test]
fn each_operation_takes_its_own_arguments() {
    let sandbox = shop();
    let mut mcp = sandbox.serve();
    let cases = [
        (
            json!({ "operation": "add_parameter", "name_path": "Add", "parameter_name": "n" }),
            "parameter_type is missing",
        ),
        (json!({ "operation": "reorder_parameters", "name_path": "Add" }), "new_order is missing"),
        (json!({ "operation": "move_type", "name_path": "Cart", "new_name": "Bag" }), "new_name does not apply"),
        (json!({ "operation": "organize_usings", "name_path": "Cart" }), "name_path does not apply"),
        (json!({ "operation": "move_type", "name_path": "total" }), "this operation is for C#, and cart.py is not"),
        (json!({ "operation": "inline" }), "extract_interface"),
    ];
    for (arguments, expected) in cases {
        let answer = mcp.error("refactor", arguments);
        assert!(answer.starts_with("invalid_argument:"), "{answer}");
        assert_holds(&answer, expected);
    }
}

#[test]
fn without_a_compiler_nothing_is_refactored() {
    let sandbox = shop();
    let mut mcp = sandbox.serve();
    let calls = [
        ("refactor", json!({ "operation": "add_cancellation_token", "name_path": "Cart/Add", "verify": "none" })),
        ("refactor", json!({ "operation": "extract_interface", "name_path": "Cart" })),
        ("refactor", json!({ "operation": "organize_usings" })),
        ("suggest_fix_examples", json!({ "id": "CS8602" })),
    ];
    for (tool, arguments) in calls {
        assert_holds(&mcp.error(tool, arguments), "unavailable: no C# language server is installed");
    }
    assert_eq!(sandbox.read(CART.0), CART.1);
}

fn upgrade(package: &str, to: &str) -> Value {
    json!({ "package": package, "to_version": to })
}

#[test]
fn a_version_that_is_not_in_the_cache_comes_with_the_command_that_gets_it() {
    let configuration =
        r#"<configuration><config><add key="globalPackagesFolder" value="store" /></config></configuration>"#;
    let sandbox = shop().with_files(&[("nuget.config", configuration), ("store/acme.scales/1.0.0/lib/net8.0/_._", "")]);
    let answer = sandbox.call("diff_package_api", upgrade("Acme.Scales", "2.0"));
    assert_holds(&answer, "not_found: Acme.Scales 2.0.0 is not in the NuGet cache");
    assert_holds(&answer, "store, which has only 1.0.0");
    assert_holds(&answer, "package Acme.Scales --version 2.0.0`");
    assert_holds(
        &sandbox.call("diff_package_api", upgrade("Acme.Scales", "1.0")),
        "has no assembly to compile against",
    );
}

#[test]
fn a_package_and_its_versions_are_names_and_never_paths() {
    let sandbox = shop();
    let mut mcp = sandbox.serve();
    let cases = [
        (json!({ "package": "../x", "from_version": "1", "to_version": "2" }), "invalid_argument: package is"),
        (json!({ "package": "a; b", "from_version": "1", "to_version": "2" }), "invalid_argument: package is"),
        (json!({ "package": "a", "from_version": "1/../2", "to_version": "2" }), "is not one version"),
        (upgrade("Floating", "3.0"), "ambiguous: the project files have Floating as 2.*. Give from_version"),
        (upgrade("Unused", "3.0"), "no project file gives a version of Unused"),
    ];
    cases
        .into_iter()
        .for_each(|(arguments, expected)| assert_holds(&mcp.error("diff_package_api", arguments), expected));
}

#[test]
fn without_an_sdk_comparing_packages_says_what_to_install() {
    let sandbox = shop();
    let store = sandbox.root.join("store");
    let sandbox = sandbox.with_env("NUGET_PACKAGES", store).with_files(&[
        ("store/acme.scales/1.0.0/lib/net8.0/Scales.dll", "MZ and no more"),
        ("store/acme.scales/2.0.0/lib/net8.0/Scales.dll", ""),
    ]);
    let answer = sandbox.call("diff_package_api", upgrade("Acme.Scales", "2.0"));
    assert!(answer.starts_with("unavailable:"), "{answer}");
    assert_holds(&answer, "no .NET SDK is installed. Install version 8 or newer");
}
