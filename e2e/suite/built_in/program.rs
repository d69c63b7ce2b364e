//! The built-in C# program: how the real SDK compiles it, and how it reads assemblies for `diff_package_api`.

use std::path::{Path, PathBuf};

use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds, assert_lacks};

use crate::support::{PROGRAM, dotnet};

/// Has no project. The packages go into its folder `store`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new(PROGRAM).with_real_servers();
    let store = sandbox.root.join("store");
    sandbox.with_env("NUGET_PACKAGES", store)
}

fn compare(sandbox: &Sandbox) -> String {
    let arguments = json!({ "package": "Acme", "from_version": "1", "to_version": "2", "mode": "syntax" });
    sandbox.call("diff_package_api", arguments)
}

fn compiled_programs(cache: &Path) -> Vec<PathBuf> {
    cache.join("csharp-server").read_dir().unwrap().map(|it| it.unwrap().path()).collect()
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn the_program_is_compiled_once_and_again_if_it_is_damaged() {
    let sandbox = sandbox().with_files(&[
        ("store/acme/1.0.0/lib/net8.0/Acme.dll", "MZ and no more"),
        ("store/acme/2.0.0/lib/net8.0/Acme.dll", ""),
    ]);
    let home = sandbox.outside().join("my home, too");
    let sandbox = sandbox.with_env("SYMBRIDGE_HOME", &home);
    let check = || {
        // A damaged assembly is no empty API.
        let answer = compare(&sandbox);
        assert!(answer.starts_with("unavailable:"), "{answer}");
        assert_holds(&answer, "Acme.dll is no readable assembly");
    };

    std::thread::scope(|scope| {
        scope.spawn(check);
        scope.spawn(check);
    });
    let programs = compiled_programs(&home.join("cache"));
    assert_eq!(programs.len(), 1, "{programs:?}");

    let assembly = programs[0].join("symbridge-csharp.dll");
    let written = || assembly.metadata().unwrap().modified().unwrap();
    let first = written();
    check();
    assert_eq!(written(), first);

    std::fs::remove_file(&assembly).unwrap();
    check();
}

const PARTS: &str = "
namespace Parts { public class Part<T> { public virtual void Fit() { } } public enum Size { Small, Large } }
#if SECOND
namespace Acme { public class Moved { public class Inner { } } }
#endif
";

const ACME: &str = "
using Parts;
#if SECOND
[assembly: System.Runtime.CompilerServices.TypeForwardedTo(typeof(Acme.Moved))]
#endif
namespace Acme;
#if !SECOND
public class Moved { public class Inner { } }
public class Gear : Part<int> { public override void Fit() { } public void Cut(Size size = Size.Small) { } }
public class Box<T> { public class Lid<U> { public (T a, U b) Open(dynamic key) => default; } }
public struct Point { public int X { get; set; } public void Move() { } }
#else
public class Gear : Part<long> { public void Cut(Size size = Size.Large) { } }
public class Box<A> { public class Lid<B> { public (A x, B y) Open(object key) => default; } }
public struct Point { public required int X { get; init; } [System.Obsolete(\"no\", true)] public void Move() { } }
#endif
";

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn forwarded_types_and_those_of_other_packages_are_understood() {
    let project = |items: &str| {
        let framework = "<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>";
        format!(r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>{framework}</PropertyGroup>{items}</Project>"#)
    };
    let sandbox = sandbox().with_files(&[
        ("nuget.config", "<configuration><packageSources><clear /></packageSources></configuration>"),
        ("Parts/Parts.csproj", &project("")),
        ("Parts/Parts.cs", PARTS),
        (
            "Acme/Acme.csproj",
            &project(r#"<ItemGroup><ProjectReference Include="../Parts/Parts.csproj" /></ItemGroup>"#),
        ),
        ("Acme/Acme.cs", ACME),
    ]);
    for (version, constant) in [("1.0.0", "FIRST"), ("2.0.0", "SECOND")] {
        let folder = format!("store/acme/{version}/lib/net8.0");
        dotnet(&sandbox, &["build", "Acme", &format!("-p:DefineConstants={constant}"), "-o", &folder]);
        std::fs::remove_file(sandbox.root.join(folder).join("Parts.dll")).unwrap();
    }
    sandbox.write("store/acme/2.0.0/lib/net8.0/Native.dll", "not an assembly");
    // Reading does not depend on the SDK that the repository pins.
    sandbox.write("global.json", r#"{ "sdk": { "version": "7.0.999", "rollForward": "disable" } }"#);

    let answer = compare(&sandbox);
    assert!(answer.starts_with("4 breaking changes and 0 additive"), "{answer}");
    assert_holds(&answer, "Native.dll is no readable assembly");
    assert_holds(&answer, "their members were not compared: Acme.Moved, Acme.Moved.Inner");
    assert_holds(&answer, "changed class Gear: no longer derived from Part<int>");
    assert_holds(&answer, "the default of parameter 1 was 0, and is 1");
    assert_holds(&answer, "changed int X: no longer writable; now required");
    assert_holds(&answer, "changed void Move(): now obsolete as an error");
    // Names of type parameters and tuple elements, and `dynamic`, are nothing to built code.
    assert_lacks(&answer, "Lid<");
}
