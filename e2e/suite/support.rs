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
    sandbox
        .with_env("SYMBRIDGE_CHECK_WAIT_SECONDS", "240")
        .with_env("SYMBRIDGE_LOAD_WAIT_SECONDS", "240")
        .with_env("SYMBRIDGE_TOOL_TIMEOUT_SECONDS", "280")
}

/// What it prints. It must succeed.
pub(crate) fn dotnet(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let output = sandbox.other_command("dotnet").args(arguments).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}

/// A project from a text in which each line such as `//- src/a.ts` begins a file.
pub(crate) fn project(files: &str) -> Sandbox {
    let sandbox = without_fixture().with_env("GOPROXY", "off").with_env("CARGO_NET_OFFLINE", "true");
    for file in files.split("\n//- ").skip(1) {
        let (path, text) = file.split_once('\n').unwrap_or((file, ""));
        sandbox.write(path, format!("{}\n", text.trim_end()));
    }
    sandbox
}

/// A `tsconfig.json` for the scripts in the `src` folder beside it.
pub(crate) const TSCONFIG: &str = r#"{ "include": ["src"], "compilerOptions":
    { "strict": true, "noEmit": true, "target": "es2022", "module": "esnext", "moduleResolution": "bundler" } }"#;

/// The `Cargo.toml` of a package called `name`.
pub(crate) fn cargo_manifest(name: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n")
}

/// Makes it look as if the project had installed the npm package `name`, which must be among those of the tests.
#[cfg(unix)]
pub(crate) fn link_npm_package(sandbox: &Sandbox, name: &str) {
    let installed = Path::new(&std::env::var_os("E2E_NODE_PACKAGES").unwrap()).join("node_modules").join(name);
    std::fs::create_dir_all(sandbox.root.join("node_modules")).unwrap();
    std::os::unix::fs::symlink(installed, sandbox.root.join("node_modules").join(name)).unwrap();
}

/// Makes it look as if the project had installed the test runners and the formatter that come from npm.
#[cfg(unix)]
pub(crate) fn link_project_tools(sandbox: &Sandbox) {
    let installed = Path::new(&std::env::var_os("E2E_PROJECT_TOOLS").unwrap()).join("node_modules");
    std::fs::create_dir_all(sandbox.root.join("node_modules/.bin")).unwrap();
    for name in ["vitest", "jest", "prettier"] {
        for path in [name.to_owned(), format!(".bin/{name}")] {
            std::os::unix::fs::symlink(installed.join(&path), sandbox.root.join("node_modules").join(&path)).unwrap();
        }
    }
}
