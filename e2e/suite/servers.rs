//! The real servers, and a fixture for each.

use serde_json::json;
use symbridge_tests::{Mcp, Sandbox};

use crate::support::fixture;

pub(crate) const SETTINGS: &str = ".symbridge/project.yml";

/// A test for each server, which calls `$check` with its name and the caller's constant for its language.
macro_rules! on_every_server {
    ($check:ident) => {
        on_every_server! { $check,
            built_in: "built-in" on CSHARP, ignored if (lacks = "dotnet"), "needs dotnet";
            omnisharp: "OmniSharp" on CSHARP, ignored if (lacks = "OmniSharp"), "needs OmniSharp";
            typescript_language_server: "typescript-language-server" on TYPESCRIPT,
                ignored if (lacks = "typescript-language-server"), "needs typescript-language-server";
            typescript_7: "tsc" on TYPESCRIPT, ignored if (lacks = "tsc"), "needs tsc";
            pyright: "pyright" on PYTHON, ignored if (lacks = "pyright"), "needs pyright";
            ty: "ty" on PYTHON, ignored if (lacks = "python-checkers"), "needs ty";
            pyrefly: "pyrefly" on PYTHON,
                ignored if (lacks = "--slow", lacks = "python-checkers"), "needs --slow and pyrefly";
            rust_analyzer: "rust-analyzer" on RUST, ignored if (lacks = "rust-analyzer"), "needs rust-analyzer";
            gopls: "gopls" on GO, ignored if (lacks = "gopls"), "needs gopls";
            clangd: "clangd" on CPP, ignored if (lacks = "clangd"), "needs clangd";
            bash_language_server: "bash-language-server" on BASH,
                ignored if (lacks = "bash-language-server"), "needs bash-language-server";
            lua_language_server: "lua-language-server" on LUA,
                ignored if (lacks = "lua-language-server"), "needs lua-language-server";
            jdtls: "jdtls" on JAVA, ignored if (lacks = "--slow", lacks = "jdtls"), "needs --slow and jdtls";
            kotlin_language_server: "kotlin-language-server" on KOTLIN,
                ignored if (lacks = "--slow", lacks = "kotlin-language-server"), "needs --slow and kotlin-language-server";
            dart: "dart" on DART, ignored if (lacks = "--slow", lacks = "dart"), "needs --slow and dart";
        }
    };
    ($check:ident, $($test:ident: $server:literal on $project:ident, ignored if $lacks:tt, $why:literal;)*) => {$(
        #[test]
        #[cfg_attr(any $lacks, ignore = $why)]
        fn $test() {
            $check($server, &$project);
        }
    )*};
}
pub(crate) use on_every_server;

/// Two tests in a module named after `$check`, which call it with the name of each real C# server. OmniSharp is slow.
macro_rules! on_csharp_servers {
    ($check:ident) => {
        mod $check {
            #[test]
            #[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
            fn built_in() {
                super::$check("built-in");
            }

            #[test]
            #[cfg_attr(any(lacks = "--slow", lacks = "OmniSharp"), ignore = "needs --slow and OmniSharp")]
            fn omnisharp() {
                super::$check("OmniSharp");
            }
        }
    };
}
pub(crate) use on_csharp_servers;

/// Chosen by name, so that no other server can stand in for it.
pub(crate) fn with_csharp_server(sandbox: Sandbox, server: &str) -> Sandbox {
    sandbox.write(SETTINGS, format!("ls_specific_settings:\n  csharp:\n    server: {server}\n"));
    sandbox
}

pub(crate) fn served_by(server: &str, language: &str) -> Sandbox {
    let sandbox = offline(language);
    sandbox.write(SETTINGS, format!("ls_specific_settings:\n  {language}:\n    server: {server}\n"));
    if language == "cpp" {
        write_compile_commands(&sandbox);
    }
    sandbox
}

/// A copy of a fixture, in which no server's tools download anything.
pub(crate) fn offline(name: &str) -> Sandbox {
    let switches = [("CARGO_NET_OFFLINE", "true"), ("GOPROXY", "off"), ("GOSUMDB", "off"), ("GOTOOLCHAIN", "local")];
    switches.into_iter().fold(fixture(name), |sandbox, (name, value)| sandbox.with_env(name, value))
}

/// The database holds absolute paths, so it cannot be part of the fixture.
pub(crate) fn write_compile_commands(sandbox: &Sandbox) {
    let entry =
        |file| json!({ "directory": sandbox.root, "file": file, "arguments": ["c++", "-Iinclude", "-c", file] });
    let entries = ["src/checkout.cpp", "src/main.cpp", "src/pricing.cpp"].map(entry);
    sandbox.write("compile_commands.json", json!(entries).to_string());
}

/// Lets the servers exit before their folders are removed.
pub(crate) fn stop(mut mcp: Mcp) {
    mcp.hang_up();
    assert!(mcp.exit_status().success());
}
