//! Finds out what this machine lacks, so that a test which needs it is reported as ignored.
//!
//! Rust's test runner cannot ignore a test that has begun, so this has to be known when the tests are compiled. A test
//! says what it needs with `#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]`.

use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    let usual = [
        ("dotnet", is_installed("dotnet")),
        ("OmniSharp", is_installed("dotnet") && is_installed("OmniSharp")),
        ("typescript-language-server", is_installed("typescript-language-server")),
        ("tsc", prints_version("tsc", "Version 7.")),
        ("pyright", is_installed("pyright") && is_installed("pyright-langserver")),
        // rustup's proxy is on `PATH` even without the component.
        ("rust-analyzer", prints_version("rust-analyzer", "rust-analyzer ")),
        ("cargo", is_installed("cargo")),
        ("go", is_installed("go")),
        ("gopls", is_installed("gopls")),
        ("python-checkers", ["python3", "ty", "pyrefly", "mypy"].into_iter().all(is_installed)),
        ("poetry", is_installed("poetry")),
        ("clangd", is_installed("clangd")),
        ("bash-language-server", is_installed("bash-language-server")),
        ("lua-language-server", is_installed("lua-language-server")),
        ("pytest", is_installed("pytest")),
        ("project-tools", is_set("E2E_PROJECT_TOOLS")),
        ("npm", is_installed("npm")),
        ("pwsh", is_installed("pwsh")),
        ("mcp-sdk", is_installed("node") && is_set("E2E_NODE_PACKAGES")),
        ("mcp-tools", is_set("E2E_MCP_TOOLS")),
        ("git-checkout", Path::new("../.git").exists()),
        ("user-namespaces", can_limit_watches()),
    ];
    let slow = [
        ("--slow", is_set("E2E_SLOW")),
        ("jdtls", is_installed("jdtls")),
        ("kotlin-language-server", is_installed("kotlin-language-server")),
        ("dart", is_installed("dart")),
        ("intelephense", is_installed("intelephense")),
        ("maven-repository", is_set("E2E_MAVEN_REPOSITORY")),
        ("more-sdks", is_set("E2E_DOTNET_8")),
    ];

    let forbids_skips = is_set("E2E_NO_SKIPS");
    for (need, is_met) in usual {
        declare(need, is_met, forbids_skips);
    }
    for (need, is_met) in slow {
        declare(need, is_met, forbids_skips && is_set("E2E_SLOW"));
    }
}

/// The tests of a need that `is_required` run even if it is not met, and fail.
fn declare(need: &str, is_met: bool, is_required: bool) {
    println!("cargo::rustc-check-cfg=cfg(lacks, values(\"{need}\"))");
    if is_met {
        return;
    }
    if is_required {
        println!("cargo::warning=this machine lacks {need}, so with --no-skips the tests that need it will fail");
    } else {
        println!("cargo::rustc-cfg=lacks=\"{need}\"");
    }
}

fn is_set(variable: &str) -> bool {
    println!("cargo::rerun-if-env-changed={variable}");
    std::env::var_os(variable).is_some()
}

fn is_installed(program: &str) -> bool {
    !find_all(program).is_empty()
}

/// Whether any `program` on `PATH` gives a version that begins with `start`.
fn prints_version(program: &str, start: &str) -> bool {
    find_all(program).iter().any(|file| {
        let output = Command::new(file).arg("--version").output();
        output.is_ok_and(|output| output.stdout.starts_with(start.as_bytes()))
    })
}

fn find_all(program: &str) -> Vec<PathBuf> {
    println!("cargo::rerun-if-env-changed=PATH");
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).map(|folder| folder.join(program)).filter(|file| file.is_file()).collect()
}

/// Whether a new user namespace can be made, and has a limit of file watches that can be set.
fn can_limit_watches() -> bool {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "test", "-w", "/proc/sys/user/max_inotify_watches"]);
    command.output().is_ok_and(|output| output.status.success())
}
