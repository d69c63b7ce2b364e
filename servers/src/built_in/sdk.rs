//! Which .NET SDK a folder uses, and where it is.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::process::{self, Reply};
use crate::{Environment, dialect};

/// Older ones have neither C# 12 nor the parts of Roslyn that the program uses.
const OLDEST_MAJOR_VERSION: u32 = 8;
const TIME_LIMIT: Duration = Duration::from_secs(60);
const MAX_OUTPUT_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Sdk {
    /// Such as `10.0.100`.
    pub version: String,
    /// `sdk/VERSION` in `root`.
    pub folder: PathBuf,
    /// The value for `DOTNET_ROOT`.
    pub root: PathBuf,
    /// The host in `root`, which is no shim or wrapper script.
    pub dotnet: PathBuf,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SdkError {
    /// No C# server can load the projects.
    #[error("no .NET SDK is installed. Install version {OLDEST_MAJOR_VERSION} or newer from https://dot.net/download")]
    NotInstalled,
    /// A `global.json` pins one that is not installed. No C# server can load the projects.
    #[error("{0}")]
    PinnedIsMissing(String),
    /// It is too old, or `dotnet` gave no usable answer. Another C# server may still work.
    #[error("{0}")]
    Unusable(String),
}

impl Sdk {
    /// The SDK that `global.json` selects from `folder`.
    ///
    /// `dotnet` itself is asked, since it knows the rules of `global.json`, and may be a shim for an install elsewhere.
    pub async fn select(environment: &Environment, dotnet: &Path, folder: &Path) -> Result<Self, SdkError> {
        let ask = |option| ask(environment, dotnet, folder, option);
        let listed = ask("--list-sdks").await?;
        let installed = installed_sdks(&String::from_utf8_lossy(&listed.stdout));
        // Listing takes milliseconds, and `--version` a quarter of a second, which is needless where there is no choice.
        if let [(version, sdk_folder)] = Vec::from_iter(&installed)[..]
            && major_of(version) >= OLDEST_MAJOR_VERSION
            && !folder.ancestors().any(|it| it.join("global.json").exists())
            && let Some(sdk) = Self::in_folder(version, sdk_folder.clone())
        {
            return Ok(sdk);
        }

        let selected = ask("--version").await?;
        if !selected.succeeded {
            let complaints: Vec<String> = selected.stderr.lines().map(str::to_owned).collect();
            if let Some(sentence) = dialect::missing_sdk(&complaints) {
                return Err(SdkError::PinnedIsMissing(sentence));
            }
            if listed.succeeded && installed.is_empty() {
                return Err(SdkError::NotInstalled);
            }
            let cause = complaints.first().map_or("it did not say why", |line| line.trim());
            return Err(SdkError::Unusable(format!("`{} --version` failed: {cause}", dotnet.display())));
        }

        // A wrapper script may print lines of its own.
        let printed = String::from_utf8_lossy(&selected.stdout);
        let Some(version) = printed.lines().map(str::trim).rfind(|line| is_version(line)) else {
            return Err(SdkError::Unusable(format!("`{} --version` printed no version", dotnet.display())));
        };
        if major_of(version) < OLDEST_MAJOR_VERSION {
            return Err(SdkError::Unusable(format!(
                ".NET SDK {version} is too old. Install version {OLDEST_MAJOR_VERSION} or newer, \
                 and let global.json select it if there is one"
            )));
        }

        let sdk_folder = match installed.get(version) {
            Some(sdk_folder) => Some(sdk_folder.clone()),
            // The list lacks an SDK that was found through `paths` in global.json. `--info` has it, but is slower.
            None => base_path(&String::from_utf8_lossy(&ask("--info").await?.stdout)),
        };
        let sdk = sdk_folder.and_then(|sdk_folder| Self::in_folder(version, sdk_folder));
        sdk.ok_or_else(|| SdkError::Unusable(format!("{} does not say where SDK {version} is", dotnet.display())))
    }

    /// The SDK with the highest major version, whatever any `global.json` selects.
    pub(crate) async fn newest(environment: &Environment, folder: &Path) -> Option<Self> {
        let listed = ask(environment, &environment.dotnet()?, folder, "--list-sdks").await.ok()?;
        let installed = installed_sdks(&String::from_utf8_lossy(&listed.stdout));
        let (version, sdk_folder) = installed.into_iter().max_by_key(|(version, _)| major_of(version))?;
        Self::in_folder(&version, sdk_folder)
    }

    /// Such as 10.
    pub fn major_version(&self) -> u32 {
        major_of(&self.version)
    }

    fn in_folder(version: &str, folder: PathBuf) -> Option<Self> {
        if !folder.is_absolute() || !folder.is_dir() {
            return None;
        }
        let root = folder.parent()?.parent()?.to_owned();
        let dotnet = root.join(format!("dotnet{EXE_SUFFIX}"));
        Some(Self { version: version.to_owned(), folder, root, dotnet })
    }
}

async fn ask(environment: &Environment, dotnet: &Path, folder: &Path, option: &str) -> Result<Reply, SdkError> {
    let mut command = environment.command(dotnet, folder, &BTreeMap::new());
    // The answer is read by its English labels, whatever language the user has chosen.
    command.arg(option).env("DOTNET_CLI_UI_LANGUAGE", "en-US");
    let cause = match tokio::time::timeout(TIME_LIMIT, process::exchange(command, &[], MAX_OUTPUT_BYTES)).await {
        Ok(Ok(reply)) => return Ok(reply),
        Ok(Err(error)) => error.to_string(),
        Err(_) => format!("it ran for over {} s", TIME_LIMIT.as_secs()),
    };
    Err(SdkError::Unusable(format!("`{} {option}` failed: {cause}", dotnet.display())))
}

/// The folder of each version, from lines such as `10.0.100 [/usr/share/dotnet/sdk]`.
fn installed_sdks(list: &str) -> BTreeMap<String, PathBuf> {
    let mut installed = BTreeMap::new();
    for line in list.lines() {
        if let Some((version, rest)) = line.trim().split_once(" [")
            && let Some(parent) = rest.strip_suffix(']')
            && is_version(version)
        {
            installed.insert(version.to_owned(), Path::new(parent).join(version));
        }
    }
    installed
}

/// The selected SDK's folder, from what `dotnet --info` prints.
fn base_path(info: &str) -> Option<PathBuf> {
    let path = info.lines().find_map(|line| line.trim().strip_prefix("Base Path:"))?;
    Some(PathBuf::from(path.trim().trim_end_matches(['/', '\\'])))
}

/// A version becomes part of a folder's name, so nothing else may pass for one.
fn is_version(text: &str) -> bool {
    major_of(text) > 0 && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-+".contains(c))
}

/// Zero for what is no version.
pub(super) fn major_of(version: &str) -> u32 {
    version.split_once('.').and_then(|(major, _)| major.parse().ok()).unwrap_or(0)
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
        assert!(matches!(&error, SdkError::PinnedIsMissing(it) if it.contains("asks for .NET SDK 7.0.100")), "{error}");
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
            assert!(matches!(&error, SdkError::Unusable(it) if it.contains(expected)), "{error}");
        }
    }
}
