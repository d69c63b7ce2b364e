//! The real servers, and a fixture for each.

use std::process::Command;

use serde_json::json;
use symbridge_tests::{Mcp, Sandbox};

use crate::support::{fixture, skip};

pub(crate) const SETTINGS: &str = ".symbridge/project.yml";

/// A test for each server, which calls `$check` with its name and the caller's constant for its language.
macro_rules! on_every_server {
    ($check:ident) => {
        use crate::support::{has_any as has, wants_slow};
        on_every_server! { $check,
            built_in: "built-in" on CSHARP if has(&["dotnet"]);
            omnisharp: "OmniSharp" on CSHARP if has(&["dotnet"]) && has(&["OmniSharp"]);
            typescript_language_server: "typescript-language-server" on TYPESCRIPT if has(&["typescript-language-server"]);
            typescript_7: "tsc" on TYPESCRIPT if crate::servers::has_typescript_7();
            pyright: "pyright" on PYTHON if has(&["pyright-langserver"]);
            rust_analyzer: "rust-analyzer" on RUST if crate::servers::has_rust_analyzer();
            gopls: "gopls" on GO if has(&["gopls"]);
            clangd: "clangd" on CPP if has(&["clangd"]);
            bash_language_server: "bash-language-server" on BASH if has(&["bash-language-server"]);
            jdtls: "jdtls" on JAVA if wants_slow() && has(&["jdtls"]);
            kotlin_language_server: "kotlin-language-server" on KOTLIN if wants_slow() && has(&["kotlin-language-server"]);
            dart: "dart" on DART if wants_slow() && has(&["dart"]);
        }
    };
    ($check:ident, $($test:ident: $server:literal on $project:ident if $can_run:expr;)*) => {$(
        #[test]
        fn $test() {
            if $can_run {
                $check($server, &$project);
            }
        }
    )*};
}
pub(crate) use on_every_server;

/// Two tests in a module named after `$check`, which call it with the name of each real C# server.
macro_rules! on_csharp_servers {
    ($check:ident) => {
        mod $check {
            use crate::support::has_any;

            #[test]
            fn built_in() {
                if has_any(&["dotnet"]) {
                    super::$check("built-in");
                }
            }

            #[test]
            fn omnisharp() {
                if has_any(&["dotnet"]) && has_any(&["OmniSharp"]) {
                    super::$check("OmniSharp");
                }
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

pub(crate) fn has_typescript_7() -> bool {
    prints("tsc", "Version 7.") || skip("TypeScript 7 is not installed")
}

/// rustup's proxy is on `PATH` even without the component.
pub(crate) fn has_rust_analyzer() -> bool {
    prints("rust-analyzer", "rust-analyzer ") || skip("rust-analyzer is not installed")
}

/// Whether any `program` on `PATH` gives a version that begins with `start`.
fn prints(program: &str, start: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| {
        let output = Command::new(folder.join(program)).arg("--version").output();
        output.is_ok_and(|output| output.stdout.starts_with(start.as_bytes()))
    })
}
