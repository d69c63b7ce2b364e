use std::io::Write;
use std::path::{Path, PathBuf};

use symbridge_tests::Sandbox;

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_symbridge-end-to-end");

pub(crate) fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// A copy of a fixture, with this machine's servers in reach.
pub(crate) fn fixture(name: &str) -> Sandbox {
    fixture_for(Path::new(PROGRAM), name)
}

/// The ledger in `language` with its tests, as a repository.
pub(crate) fn tested_ledger(language: &str) -> Sandbox {
    let sandbox =
        fixture(&format!("ledger-{language}")).with_copy_of(&folder(&format!("fixtures/ledger-{language}-tests")));
    sandbox.write(".gitignore", "bin/\nobj/\n");
    sandbox.commit_all();
    sandbox
}

pub(crate) fn fixture_for(program: &Path, name: &str) -> Sandbox {
    patient(Sandbox::new(program).with_real_servers().with_copy_of(&folder("fixtures").join(name)))
}

pub(crate) fn without_fixture() -> Sandbox {
    patient(Sandbox::new(PROGRAM).with_real_servers())
}

fn patient(sandbox: Sandbox) -> Sandbox {
    // A slow machine must not turn an answer into "still loading".
    sandbox.with_env("SYMBRIDGE_LOAD_WAIT_SECONDS", "240").with_env("SYMBRIDGE_TOOL_TIMEOUT_SECONDS", "280")
}

/// Whether one of `programs` is installed. If not, the calling test must return: it has been
/// named as skipped, or has failed if skips are forbidden.
pub(crate) fn has_any(programs: &[&str]) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_found =
        std::env::split_paths(&path).any(|folder| programs.iter().any(|program| folder.join(program).is_file()));
    is_found || skip(&format!("{} is not installed", programs.join(" or ")))
}

/// Always `false`.
pub(crate) fn skip(why: &str) -> bool {
    let line = format!("SKIPPED {}: {why}\n", std::thread::current().name().unwrap_or_default());
    assert!(std::env::var_os("E2E_NO_SKIPS").is_none(), "{line}");
    announce(&line);
    false
}

/// Whether slow tests were asked for. If not, the calling test must return: it has been named as not run.
pub(crate) fn wants_slow() -> bool {
    let is_wanted = std::env::var_os("E2E_SLOW").is_some();
    if !is_wanted {
        announce(&format!("NOT RUN {}: it needs --slow\n", std::thread::current().name().unwrap_or_default()));
    }
    is_wanted
}

fn announce(line: &str) {
    // Written past the harness, which shows nothing of a test that passes.
    std::io::stderr().write_all(line.as_bytes()).unwrap();
    if let Some(list) = std::env::var_os("E2E_SKIP_LIST") {
        std::fs::OpenOptions::new().append(true).open(list).unwrap().write_all(line.as_bytes()).unwrap();
    }
}

/// What it prints. It must succeed.
pub(crate) fn dotnet(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let output = sandbox.other_command("dotnet").args(arguments).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}
