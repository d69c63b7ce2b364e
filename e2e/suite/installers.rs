//! Installing symbridge.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use symbridge_tests::{Sandbox, assert_holds};

use crate::main_job::{USES_OF_FIND_BY_NAME, main_job};
use crate::support::{PROGRAM, fixture_for, folder};

/// The tests that build take turns, since they share a folder.
static BUILD_FOLDER: Mutex<()> = Mutex::new(());

#[derive(Clone, Copy, Debug)]
enum Installer {
    Shell,
    PowerShell,
}

fn checkout() -> PathBuf {
    folder("..").canonicalize().unwrap()
}

/// Builds there reuse the tests' dependencies, to take a minute, not ten.
fn machine() -> Sandbox {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    Sandbox::new(PROGRAM).with_real_servers().with_env("CARGO_TARGET_DIR", target)
}

impl Installer {
    /// `options` are spelt as for the shell script. Returns what it printed, whether it succeeded or not.
    fn run(self, machine: &Sandbox, options: &[&str]) -> Result<String, String> {
        let options = options.iter().chain(&["--debug", "--prefix", "my [tools]"]);
        let output = match self {
            Self::Shell => machine.other_command(checkout().join("install.sh")).args(options).output(),
            Self::PowerShell => {
                let options = options.map(|it| it.replace("--debug", "-DebugBuild").replacen("--", "-", 1));
                machine
                    .other_command("pwsh")
                    .args(["-NoProfile", "-File"])
                    .arg(checkout().join("install.ps1"))
                    .args(options)
                    .output()
            }
        };
        let output = output.unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() { Ok(text) } else { Err(text) }
    }
}

fn does_the_main_job(program: &Path) {
    let sandbox = fixture_for(program, "csharp");
    assert_holds(&sandbox.run(&["index", "."]).stdout, "outlined 5 files");
    main_job(&sandbox, program.to_str().unwrap(), "legacy", "OrderService/Find[1]", &USES_OF_FIND_BY_NAME);
}

#[test]
#[cfg_attr(any(lacks = "mcp-sdk", lacks = "dotnet", lacks = "pwsh"), ignore = "needs mcp-sdk, dotnet and pwsh")]
fn it_installs_from_a_checkout_and_an_archive() {
    let _turn = BUILD_FOLDER.lock();
    let machine = machine();
    let program = machine.root.join("my [tools]/bin/symbridge");
    Installer::Shell.run(&machine, &[]).unwrap();
    does_the_main_job(&program);

    for (packer, installer) in [(Installer::Shell, Installer::PowerShell), (Installer::PowerShell, Installer::Shell)] {
        let packed = packer.run(&machine, &["--package", "my dist"]).unwrap();
        let archive = packed.split_once("Wrote ").unwrap().1.split_once(" and its checksum").unwrap().0;
        let listing = machine.other_command("tar").args(["-tzf", archive]).output().unwrap().stdout;
        let listing = String::from_utf8(listing).unwrap();
        let has = |start: &str, end: &str| listing.lines().any(|it| it.starts_with(start) && it.ends_with(end));
        assert!(has("licenses/CRATES.txt", "") && has("licenses/moka-", "/NOTICE"), "{packer:?}: {listing}");
        assert!(has("licenses/tokio-1", "/LICENSE") && !has("licenses/insta-", ""), "{packer:?}: {listing}");
        let sandbox = fixture_for(&program, "python").with_hosts();
        let mut running = sandbox.serve();
        running.status();
        assert_holds(&installer.run(&machine, &["--archive", archive]).unwrap(), "Installed symbridge");
        assert_holds(&running.status(), "source files");
    }
}

/// The script runs `cargo install --locked --git URL symbridge`, which compiles all our crates once more.
#[test]
#[cfg_attr(
    any(lacks = "--slow", lacks = "git-checkout", lacks = "mcp-sdk", lacks = "dotnet"),
    ignore = "needs --slow, git-checkout, mcp-sdk and dotnet"
)]
fn it_installs_from_a_git_url() {
    let _turn = BUILD_FOLDER.lock();
    let machine = machine();
    Installer::Shell.run(&machine, &["--git", &format!("file://{}", checkout().display())]).unwrap();
    does_the_main_job(&machine.root.join("my [tools]/bin/symbridge"));
}

#[test]
#[cfg_attr(lacks = "pwsh", ignore = "needs pwsh")]
fn a_bad_archive_leaves_the_installed_program_and_uninstalling_removes_only_that() {
    for installer in [Installer::Shell, Installer::PowerShell] {
        let machine = machine().with_files(&[("my [tools]/bin/other", "")]);
        let pack = |script: &str| {
            machine.write("symbridge", format!("#!/bin/sh\n{script}\n"));
            let commands = "chmod +x symbridge && tar czf a.tgz symbridge && sha256sum a.tgz >a.tgz.sha256";
            assert!(machine.other_command("sh").args(["-c", commands]).status().unwrap().success());
        };
        let install = || installer.run(&machine, &["--archive", "a.tgz"]);
        pack("echo first");
        assert_holds(&install().unwrap(), "Installed first");
        pack("exit 1");
        assert_holds(&install().unwrap_err(), "does not run on this system");
        machine.write("a.tgz", "cut short");
        assert_holds(&install().unwrap_err(), "does not match its checksum");
        std::fs::remove_file(machine.root.join("a.tgz.sha256")).unwrap();
        assert_holds(&install().unwrap_err(), "is missing");
        assert_holds(&machine.read("my [tools]/bin/symbridge"), "first");

        installer.run(&machine, &["--uninstall"]).unwrap();
        assert_eq!(machine.root.join("my [tools]/bin").read_dir().unwrap().count(), 1, "{installer:?}");
        assert_holds(&installer.run(&machine, &["--uninstall"]).unwrap_err(), "there is no symbridge");
    }
}
