//! symbridge installing servers.

use std::path::Path;

use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds, places};

use crate::servers::with_csharp_server;
use crate::support::{dotnet, fixture};

/// A machine that has Node and npm, and no language server.
fn with_only_node(language: &str) -> Sandbox {
    let sandbox = fixture(language).with_programs(&["node", "npm", "sh", "env"]);
    let bin = sandbox.bin();
    sandbox.with_env("PATH", bin).with_env("SYMBRIDGE_AUTO_INSTALL", "1")
}

#[test]
#[cfg_attr(lacks = "npm", ignore = "needs npm")]
fn a_missing_server_is_installed_when_it_is_first_needed() {
    let sandbox = with_only_node("python");
    let mut mcp = sandbox.serve();
    mcp.call("find_symbol", json!({ "name_path": "total" }));
    assert_holds(&mcp.status(), "will be installed when it is first needed");
    assert!(!sandbox.home().join("servers").exists());
    let racing = ["OrderService/find", "UserService/find"]
        .map(|name| mcp.start_call("find_referencing_symbols", json!({ "name_path": name })));
    assert_eq!(places(&mcp.answer(racing[0]).text).0, ["main.py:3", "shop/checkout.py:7"]);
    assert_holds(&mcp.answer(racing[1]).text, "(complete)");
    assert_eq!(sandbox.home().join("servers").read_dir().unwrap().count(), 1);
}

#[test]
#[cfg_attr(lacks = "npm", ignore = "needs npm")]
fn doctor_installs_what_the_project_needs() {
    let sandbox = with_only_node("typescript");
    assert_eq!(sandbox.run(&["doctor", "--project", "."]).code, Some(1));
    let output = sandbox.run(&["doctor", "--project", ".", "--install"]);
    assert_eq!(output.code, Some(0), "{output:?}");
    assert_holds(
        &output.stdout,
        &format!("typescript-language-server 5.3.0 at {}", sandbox.home().join("servers").display()),
    );
    assert_eq!(sandbox.home().join("servers").read_dir().unwrap().count(), 1);
}

#[test]
#[cfg_attr(lacks = "npm", ignore = "needs npm")]
fn offline_the_install_fails_with_the_manual_command_and_leaves_nothing() {
    let sandbox = with_only_node("python");
    let empty_cache = sandbox.outside().join("npm-cache");
    let sandbox = sandbox.with_env("npm_config_offline", "true").with_env("npm_config_cache", empty_cache);
    let answer = sandbox.call("find_referencing_symbols", json!({ "name_path": "total" }));
    assert_holds(&answer, "(partial: pyright could not be installed: npm");
    assert_holds(&answer, "Install it yourself: npm install --global pyright@");
    assert_eq!(sandbox.home().join("servers").read_dir().unwrap().count(), 0);
}

/// A tool for this platform alone, as roslyn-language-server is, and under its name and pinned version.
const STAND_IN_TOOL: &str = r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
    <TargetFramework>net10.0</TargetFramework><OutputType>Exe</OutputType><Version>5.12.0-1.26426.8</Version>
    <PackAsTool>true</PackAsTool><RuntimeIdentifiers>$(NETCoreSdkRuntimeIdentifier)</RuntimeIdentifiers>
    <DisableTransitiveFrameworkReferenceDownloads>true</DisableTransitiveFrameworkReferenceDownloads>
    <EnableRuntimePackDownload>false</EnableRuntimePackDownload>
</PropertyGroup></Project>"#;

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn a_dotnet_tool_is_installed_at_a_short_path_and_starts_there() {
    let sandbox = with_csharp_server(fixture("csharp"), "roslyn-language-server").with_files(&[
        ("../nuget.config", r#"<configuration><packageSources><clear /><add key="feed" value="feed" /></packageSources></configuration>"#),
        ("../feed/empty", ""),
        ("../tool/roslyn-language-server.csproj", STAND_IN_TOOL),
        ("../tool/Program.cs", r#"System.Console.Error.WriteLine("started as " + System.Environment.ProcessPath);"#),
    ]);
    let outside = sandbox.outside();
    let sandbox = sandbox.with_env("DOTNET_CLI_HOME", &outside).with_env("SYMBRIDGE_AUTO_INSTALL", "1");
    dotnet(&sandbox, &["pack", "../tool", "-o", "../feed"]);

    let doctor = sandbox.run(&["doctor", "--project", ".", "--install", "--json"]);
    let report: serde_json::Value = serde_json::from_str(&doctor.stdout).unwrap();
    let csharp = &report["languages"][0];
    let program = Path::new(csharp["path"].as_str().expect(&doctor.stdout));
    assert_eq!(csharp["version"], "5.12.0-1.26426.8");
    // No link to a deeper place was followed.
    assert_holds(csharp["detail"].as_str().unwrap(), &format!("started as {}", program.display()));
}
