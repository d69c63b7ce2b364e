//! A changed member reaches only the files that have its name and can get at its type. Each case here gets at the
//! type in another way, without naming it.

use serde_json::json;
use symbridge_tests::{Mcp, assert_holds};

use super::{assert_breaks, project, repository, try_edit};
use crate::servers::stop;
use crate::support::dotnet;

/// A name, more code for the library, and the code that uses `Size`. `#` stands for the name.
const CASES: [(&str, &str, &str); 10] = [
    (
        "Result",
        "public static class #Source { public static List<#Box> All() => []; }",
        "int F() => #Source.All()[0].Size;",
    ),
    ("Heir", "public class #Mid : #Box { } public class #Low : #Mid { }", "class Own : #Low { int F() => Size; }"),
    ("Generic", "public class #Shelf : List<#Box> { }", "int F(#Shelf shelf) => shelf[0].Size;"),
    (
        "Constraint",
        "public class #Pen<T> where T : #Box { public T? Held; }",
        "int F(#Pen<#Kept> pen) => pen.Held!.Size;",
    ),
    (
        "Lambda",
        "public delegate int #Reader(#Box box); public static class #Run { public static void With(#Reader it) { } }",
        "void F() => #Run.With(it => it.Size);",
    ),
    ("Constructor", "public class #Cart(#Box box) { }", "object F() => new #Cart(new() { Size = 1 });"),
    (
        "Indexer",
        "public class #Grid { public #Box this[int at] => new(); } public static class #World { public static #Grid Map => new(); }",
        "int F() => #World.Map[0].Size;",
    ),
    (
        "Tuple",
        "public static class #Job { public static Task<(#Box, int)> Run() => null!; }",
        "async Task<int> F() { var (it, _) = await #Job.Run(); return it.Size; }",
    ),
    (
        "Extension",
        "public static class #Text { public static #Box Packed(this string it) => new(); }",
        "int F() => \"\".Packed().Size;",
    ),
    ("Record", "public record #Pair(#Box First);", "bool F(object it) => it is #Pair({ Size: 1 });"),
];

fn remove_size(mcp: &mut Mcp, name: &str) -> String {
    try_edit(mcp, &format!("Lib/{name}.cs"), "public int Size { get; set; }", "")
}

fn class_with_size(name: &str) -> String {
    format!("public class {name}Box {{ public int Size {{ get; set; }} }}\n")
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn a_member_reaches_the_files_that_can_get_at_its_type_and_no_others() {
    let sandbox = repository(&[
        ("Lib/Lib.csproj", &project("", "")),
        ("App/App.csproj", &project("", r#"<ProjectReference Include="../Lib/Lib.csproj" />"#)),
        ("App/Field.cs", "partial class Halves { private readonly PartBox kept = new(); }\n"),
        ("App/PartUser.cs", "partial class Halves { int F() => kept.Size; }\n"),
        ("App/Usings.cs", "global using Crate = AliasBox;\n"),
        ("App/AliasUser.cs", "class AliasUser { int F(Crate it) => it.Size; }\n"),
    ]);
    for name in ["Part", "Alias", "Unused"] {
        sandbox.write(&format!("Lib/{name}.cs"), class_with_size(name));
    }
    for (name, between, user) in CASES {
        sandbox.write(&format!("Lib/{name}.cs"), class_with_size(name));
        sandbox.write(
            &format!("Lib/{name}Between.cs"),
            format!("{between} public class #Kept : #Box {{ }}").replace('#', name),
        );
        sandbox.write(&format!("App/{name}User.cs"), format!("class #User {{ {user} }}").replace('#', name));
    }
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("check_compilation", json!({})), "clean: 0 errors");
    for name in CASES.iter().map(|case| case.0).chain(["Part", "Alias"]) {
        assert_holds(&remove_size(&mut mcp, name), &format!("\nApp/{name}User.cs\n"));
    }
    assert_holds(&remove_size(&mut mcp, "Unused"), "clean (built-in checked 1 file)");
    stop(mcp);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn a_library_that_was_built_against_the_project_can_lead_to_its_types() {
    let items = r#"<ProjectReference Include="../Lib/Lib.csproj" />"#;
    let sandbox = repository(&[
        ("Lib/Lib.csproj", &project("", "")),
        ("Lib/Far.cs", &class_with_size("Far")),
        ("Plugin/Plugin.csproj", &project("", items)),
        ("Plugin/Plugin.cs", "public static class Plugin { public static FarBox Make() => new(); }\n"),
        ("App/App.csproj", &project("", &format!(r#"{items}<Reference Include="../bin/Plugin.dll" />"#))),
        ("App/User.cs", "class User { int F() => Plugin.Make().Size; }\n"),
    ]);
    dotnet(&sandbox, &["build", "Plugin", "--output", "bin", "--disable-build-servers"]);
    std::fs::remove_dir_all(sandbox.root.join("Plugin")).unwrap();
    let mut mcp = sandbox.serve();
    assert_breaks(&remove_size(&mut mcp, "Far"), "App/User.cs", "CS1061");
    stop(mcp);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn a_private_member_reaches_the_links_to_it() {
    let strict =
        "<GenerateDocumentationFile>true</GenerateDocumentationFile><WarningsAsErrors>CS1574</WarningsAsErrors>";
    let sandbox = repository(&[
        ("Lib.csproj", &project(strict, "")),
        ("Clock.cs", "class Clock { void Tick() { } }\n"),
        ("Manual.cs", "/// <summary>See <see cref=\"Clock.Tick\"/>.</summary>\nclass Manual { }\n"),
    ]);
    let mut mcp = sandbox.serve();
    assert_breaks(&try_edit(&mut mcp, "Clock.cs", "Tick", "Tock"), "Manual.cs", "CS1574");
    stop(mcp);
}
