//! Finds out which .NET SDK a folder uses, and where that SDK is.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::environment::Environment;
use crate::process::{self, Reply};

/// Older SDKs have neither C# 12 nor the parts of Roslyn that the built-in server uses.
const OLDEST_MAJOR_VERSION: u32 = 8;
const TIME_LIMIT: Duration = Duration::from_secs(60);
const MAX_OUTPUT_BYTES: usize = 1 << 20;

/// One installed version of the .NET SDK.
#[derive(Clone, Debug, PartialEq)]
pub struct Sdk {
    /// The full version, such as `10.0.100`.
    pub version: String,
    /// The folder `sdk/VERSION` in `root`.
    pub folder: PathBuf,
    /// The value for `DOTNET_ROOT`.
    pub root: PathBuf,
    /// The real `dotnet` executable in `root`. The one on `PATH` may be a shim, which is a script or a version
    /// manager's program that passes commands on to it.
    pub dotnet: PathBuf,
}

/// Why no SDK could be selected.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SdkError {
    /// There is no SDK at all, so no C# server can load the projects.
    #[error("no .NET SDK is installed. Install version {OLDEST_MAJOR_VERSION} or newer from https://dot.net/download")]
    NotInstalled,
    /// A `global.json` pins an SDK that is not installed, so no C# server can load the projects.
    #[error("{0}")]
    PinnedIsMissing(String),
    /// The SDK is too old, or `dotnet` gave no usable answer. Another C# server may still work.
    #[error("{0}")]
    Unusable(String),
}

/// The folder of each installed SDK, by its version.
type SdkFolders = BTreeMap<String, PathBuf>;

impl Sdk {
    /// The SDK that `global.json` selects from `folder`.
    ///
    /// `dotnet` itself is asked, since it knows the rules of `global.json`, and may be a shim for an install elsewhere.
    pub async fn select(environment: &Environment, dotnet: &Path, folder: &Path) -> Result<Self, SdkError> {
        let listed = ask_dotnet(environment, dotnet, folder, "--list-sdks").await?;
        let installed = installed_sdks(&listed);
        // Listing takes milliseconds, and `--version` a quarter of a second, which is needless where there is no
        // choice.
        if let Some(sdk) = Self::only_choice(&installed, folder) {
            return Ok(sdk);
        }

        let selected = ask_dotnet(environment, dotnet, folder, "--version").await?;
        if !selected.succeeded {
            let complaints: Vec<&str> = selected.stderr.lines().collect();
            if let Some(sentence) = explain_missing_sdk(&complaints) {
                return Err(SdkError::PinnedIsMissing(sentence));
            }
            if listed.succeeded && installed.is_empty() {
                return Err(SdkError::NotInstalled);
            }
            let cause = complaints.first().map_or("it did not say why", |line| line.trim());
            return Err(SdkError::Unusable(format!("`{} --version` failed: {cause}", dotnet.display())));
        }
        let version = usable_version(&selected, dotnet)?;

        let sdk_folder = match installed.get(&version) {
            Some(sdk_folder) => Some(sdk_folder.clone()),
            // The list lacks an SDK that was found through `paths` in global.json. `--info` has it, but is slower.
            None => base_path(&ask_dotnet(environment, dotnet, folder, "--info").await?),
        };
        let sdk = sdk_folder.and_then(|sdk_folder| Self::in_folder(&version, sdk_folder));
        sdk.ok_or_else(|| SdkError::Unusable(format!("{} does not say where SDK {version} is", dotnet.display())))
    }

    /// The SDK with the highest major version, whatever any `global.json` selects.
    pub(crate) async fn newest(environment: &Environment, folder: &Path) -> Option<Self> {
        let dotnet = environment.dotnet()?;
        let listed = ask_dotnet(environment, &dotnet, folder, "--list-sdks").await.ok()?;
        let (version, sdk_folder) = installed_sdks(&listed).into_iter().max_by_key(|(version, _)| major_of(version))?;
        Self::in_folder(&version, sdk_folder)
    }

    /// The first number of the version, such as 10.
    pub(crate) fn major_version(&self) -> u32 {
        major_of(&self.version)
    }

    /// The one installed SDK, if it is new enough and no `global.json` above `folder` could ask for another.
    fn only_choice(installed: &SdkFolders, folder: &Path) -> Option<Self> {
        let (version, sdk_folder) = installed.first_key_value()?;
        if installed.len() > 1 || major_of(version) < OLDEST_MAJOR_VERSION {
            return None;
        }
        if folder.ancestors().any(|ancestor| ancestor.join("global.json").exists()) {
            return None;
        }
        Self::in_folder(version, sdk_folder.clone())
    }

    /// The SDK whose files are in `folder`, which is `ROOT/sdk/VERSION`.
    fn in_folder(version: &str, folder: PathBuf) -> Option<Self> {
        if !folder.is_absolute() || !folder.is_dir() {
            return None;
        }
        let root = folder.parent()?.parent()?.to_owned();
        let dotnet = root.join(format!("dotnet{EXE_SUFFIX}"));
        Some(Self { version: version.to_owned(), folder, root, dotnet })
    }
}

/// The cause in plain words, if these lines from .NET's host say that it lacks the SDK which a project pins.
pub(crate) fn explain_missing_sdk(stderr: &[impl AsRef<str>]) -> Option<String> {
    let value_of = |label: &str| stderr.iter().find_map(|line| line.as_ref().trim().strip_prefix(label));
    let version = value_of("Requested SDK version: ")?;
    let file = value_of("global.json file: ")?;
    Some(format!("{file} asks for .NET SDK {version}, which is not installed. Install it, or change that file"))
}

/// The first number of `version`, or zero if it is no version.
pub(crate) fn major_of(version: &str) -> u32 {
    version.split_once('.').and_then(|(major, _)| major.parse().ok()).unwrap_or(0)
}

/// Runs `dotnet OPTION` in `folder`.
async fn ask_dotnet(environment: &Environment, dotnet: &Path, folder: &Path, option: &str) -> Result<Reply, SdkError> {
    let mut command = environment.command(dotnet, folder, &BTreeMap::new());
    // The answer is read by its English labels, whatever language the user has chosen.
    command.arg(option).env("DOTNET_CLI_UI_LANGUAGE", "en-US");
    let cause = match tokio::time::timeout(TIME_LIMIT, process::exchange(command, &[], MAX_OUTPUT_BYTES)).await {
        Ok(Ok(reply)) => return Ok(reply),
        Ok(Err(error)) => error,
        Err(_) => process::timed_out(TIME_LIMIT),
    };
    Err(SdkError::Unusable(format!("`{} {option}` failed: {cause}", dotnet.display())))
}

/// Reads the reply to `--list-sdks`, whose lines are like `10.0.100 [/usr/share/dotnet/sdk]`.
fn installed_sdks(reply: &Reply) -> SdkFolders {
    let mut installed = SdkFolders::new();
    for line in String::from_utf8_lossy(&reply.stdout).lines() {
        if let Some((version, rest)) = line.trim().split_once(" [")
            && let Some(parent) = rest.strip_suffix(']')
            && is_version(version)
        {
            installed.insert(version.to_owned(), Path::new(parent).join(version));
        }
    }
    installed
}

/// Reads the reply to `--version`, and refuses a version that is too old.
fn usable_version(reply: &Reply, dotnet: &Path) -> Result<String, SdkError> {
    // A wrapper script may print lines of its own.
    let printed = String::from_utf8_lossy(&reply.stdout);
    let Some(version) = printed.lines().map(str::trim).rfind(|line| is_version(line)) else {
        return Err(SdkError::Unusable(format!("`{} --version` printed no version", dotnet.display())));
    };
    if major_of(version) < OLDEST_MAJOR_VERSION {
        return Err(SdkError::Unusable(format!(
            ".NET SDK {version} is too old. Install version {OLDEST_MAJOR_VERSION} or newer, \
             and let global.json select it if there is one"
        )));
    }
    Ok(version.to_owned())
}

/// Reads the selected SDK's folder from the reply to `--info`.
fn base_path(reply: &Reply) -> Option<PathBuf> {
    let info = String::from_utf8_lossy(&reply.stdout);
    let path = info.lines().find_map(|line| line.trim().strip_prefix("Base Path:"))?;
    Some(PathBuf::from(path.trim().trim_end_matches(['/', '\\'])))
}

/// Whether `text` is a version such as `10.0.100-rc.1`. It becomes part of a path, so it must have no slash.
fn is_version(text: &str) -> bool {
    major_of(text) > 0 && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-+".contains(c))
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    /// Selects with a `dotnet` that runs these shell commands, beside an install whose root is `$ROOT`.
    async fn select(on_version: &str, on_list: &str) -> Result<Sdk, SdkError> {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("real [dotnet]");
        std::fs::create_dir_all(root.join("sdk/9.0.203")).unwrap();
        let script = format!(
            r#"case $1 in
                --version) {on_version};;
                --list-sdks) {on_list};;
                --info) echo " Base Path:   $ROOT/sdk/9.0.203/";;
            esac"#
        );
        // A shell writes it: a file that this process has open for writing cannot be run, and other tests' children
        // would inherit it.
        let shim = folder.path().join("dotnet");
        let write = r#"printf '#!/bin/sh\n%s\n' "$1" >"$2" && chmod +x "$2""#;
        assert!(
            std::process::Command::new("sh").args(["-c", write, "sh", &script]).arg(&shim).status().unwrap().success()
        );

        let environment = Environment::new([("ROOT".into(), root.into())], None);
        Sdk::select(&environment, &shim, folder.path()).await
    }

    const LIST: &str = r#"echo "6.0.428 [$ROOT/sdk]"; echo "9.0.203 [$ROOT/sdk]"; echo "10.0.100 [$ROOT/sdk]""#;

    #[tokio::test]
    async fn a_shim_leads_to_the_real_install() {
        let sdk = select("echo 'shim: using 9'; echo 9.0.203", LIST).await.unwrap();
        assert_eq!(sdk.version, "9.0.203");
        assert!(sdk.root.ends_with("real [dotnet]"));
        assert_eq!(sdk.folder, sdk.root.join("sdk/9.0.203"));
        assert_eq!(sdk.dotnet, sdk.root.join("dotnet"));
    }

    #[tokio::test]
    async fn an_sdk_that_is_selected_but_not_listed_is_found() {
        let sdk = select("echo 9.0.203", "true").await.unwrap();
        assert!(sdk.folder.ends_with("real [dotnet]/sdk/9.0.203"));
    }

    #[tokio::test]
    async fn a_missing_pin_is_told_from_no_sdk_at_all() {
        let refusal = "echo 'Requested SDK version: 7.0.100' >&2; echo 'global.json file: /a/global.json' >&2; exit 1";
        let error = select(refusal, LIST).await.unwrap_err();
        assert!(
            matches!(&error, SdkError::PinnedIsMissing(text) if text.contains("asks for .NET SDK 7.0.100")),
            "{error}"
        );
        assert_eq!(select("exit 1", "true").await, Err(SdkError::NotInstalled));
    }

    #[tokio::test]
    async fn an_old_or_broken_sdk_is_unusable() {
        let cases = [
            ("echo 6.0.428", "6.0.428 is too old"),
            ("echo 'no ICU' >&2; exit 1", "failed: no ICU"),
            ("echo 9.0/../..", "printed no version"),
        ];
        for (on_version, expected) in cases {
            let error = select(on_version, LIST).await.unwrap_err();
            assert!(matches!(&error, SdkError::Unusable(text) if text.contains(expected)), "{error}");
        }
    }
}
