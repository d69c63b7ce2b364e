//! Library symbols by name, from the framework and from a real package.

use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks};

use super::{assert_breaks, assert_clean, project, repository, try_edit};
use crate::servers::stop;
use crate::support::dotnet;

const PACKAGE: &str = "namespace Acme.Units;
/// <summary>A length on a road.</summary>
public sealed class Distance
{
    /// <summary>Reads one such as <c>3 km</c>.</summary>
    /// <param name=\"text\">A number and a unit.</param>
    public static Distance Parse(string text) => new();
    public double Metres => 0;
    internal int Hidden => 0;
}
";

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn a_package_from_a_feed_is_restored_compiled_against_and_described() {
    let sandbox = repository(&[
        (
            "nuget.config",
            r#"<configuration><packageSources><clear /><add key="feed" value="../feed" /></packageSources></configuration>"#,
        ),
        ("Acme.Units/Acme.Units.csproj", &project("<GenerateDocumentationFile>true</GenerateDocumentationFile>", "")),
        ("Acme.Units/Distance.cs", PACKAGE),
    ]);
    let cache = sandbox.outside().join("packages");
    let sandbox = sandbox.with_env("NUGET_PACKAGES", cache);
    std::fs::create_dir(sandbox.outside().join("feed")).unwrap();
    dotnet(&sandbox, &["pack", "Acme.Units", "-o", "../feed"]);
    std::fs::remove_dir_all(sandbox.root.join("Acme.Units")).unwrap();
    sandbox.write("App.csproj", project("", r#"<PackageReference Include="Acme.Units" Version="1.0.0" />"#));
    sandbox.write("Trip.cs", "class Trip { double Length => 0; }\n");

    let mut mcp = sandbox.serve();
    assert_clean(&try_edit(&mut mcp, "Trip.cs", "0", "Acme.Units.Distance.Parse(\"3 km\").Metres"));
    assert_breaks(&try_edit(&mut mcp, "Trip.cs", "0", "Acme.Units.Distance.Parse(\"\").Miles"), "Trip.cs", "CS1061");
    assert_holds(&try_edit(&mut mcp, "Trip.cs", "0", "Distance.Parse(\"\").Metres"), "add `using Acme.Units;`");

    // The project uses none of these.
    let mut info = |name_path: &str| mcp.call("get_symbol_info", json!({ "name_path": name_path }));
    let of_type = info("Distance");
    assert_holds(&of_type, "Acme.Units, in Acme.Units.dll\n  sealed class Distance\n    doc: A length on a road.");
    assert_holds(&of_type, "\n    static Distance Parse(string text)\n    Distance()\n    double Metres { get; }");
    assert_lacks(&of_type, "Hidden");
    assert_holds(&info("Units.Distance/Parse"), "doc: Reads one such as 3 km.\n    text: A number and a unit.");

    let overloads = info("System.Text.Json.JsonSerializer/Deserialize");
    assert_holds(&overloads, "static TValue? Deserialize<TValue>(string json, JsonSerializerOptions? options = null)");
    assert_holds(&overloads, "doc: ");
    assert!(overloads.len() <= 8000, "{}", overloads.len());
    assert!(info("string/Split(char, StringSplitOptions)").starts_with("1 match"));
    assert_holds(&info("List/Distinct"), "System.Linq.Enumerable, in System.Linq.dll");

    let cut = mcp.call("get_symbol_info", json!({ "name_path": "System.String", "max_answer_chars": 1000 }));
    assert!(cut.len() <= 1000 && cut.ends_with("raise max_answer_chars"), "{cut}");
    assert!(mcp.error("get_symbol_info", json!({ "name_path": "Distance/Hidden" })).starts_with("not_found"));
    stop(mcp);
}
