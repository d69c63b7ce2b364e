//! What child processes inherit, and where their programs are looked for.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use tokio::process::Command;

/// Where tools install themselves below the home folder. Some clients start us with a bare `PATH`.
const HOME_FOLDERS: [&str; 9] = [
    ".dotnet/tools",
    ".dotnet",
    ".cargo/bin",
    "go/bin",
    ".local/bin",
    ".npm-global/bin",
    "AppData/Roaming/npm",
    ".serena-dotnet/language-servers/typescript/node_modules/.bin",
    ".serena-dotnet/language-servers/python/node_modules/.bin",
];
const SYSTEM_FOLDERS: [&str; 4] =
    ["/usr/local/bin", "/opt/homebrew/bin", "/usr/local/share/dotnet", "/usr/local/go/bin"];

/// Keeps `dotnet` from leaving nodes that hold our pipes open, and its messages in English.
const DOTNET_DEFAULTS: [(&str, &str); 4] = [
    ("MSBUILDDISABLENODEREUSE", "1"),
    ("DOTNET_CLI_UI_LANGUAGE", "en-US"),
    ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
    ("DOTNET_NOLOGO", "1"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    variables: BTreeMap<OsString, OsString>,
    search_path: OsString,
}

impl Environment {
    /// Without a `home`, nothing but `PATH` is searched.
    pub fn new(inherited: impl IntoIterator<Item = (OsString, OsString)>, home: Option<&Path>) -> Self {
        let normalized =
            |(name, value): (OsString, _)| (if cfg!(windows) { name.to_ascii_uppercase() } else { name }, value);
        let mut variables: BTreeMap<_, _> = DOTNET_DEFAULTS.map(|(name, value)| (name.into(), value.into())).into();
        variables.extend(inherited.into_iter().map(normalized));
        let variable = |name: &str| variables.get(OsStr::new(name));
        let mut folders: Vec<PathBuf> = variable("PATH").into_iter().flat_map(std::env::split_paths).collect();
        if let Some(home) = home {
            folders.extend(variable("DOTNET_ROOT").map(PathBuf::from));
            folders.extend(variable("DOTNET_CLI_HOME").map(|it| Path::new(it).join(".dotnet/tools")));
            folders.extend(HOME_FOLDERS.map(|folder| home.join(folder)));
            folders.extend(SYSTEM_FOLDERS.map(PathBuf::from));
        }
        // A relative entry would run a program from the repository.
        folders.retain(|folder| folder.is_absolute() && std::env::join_paths([folder]).is_ok());
        Self { search_path: std::env::join_paths(folders).unwrap_or_default(), variables }
    }

    /// Finds a bare name on the search path, or checks that an absolute path can be run.
    pub fn find(&self, program: impl AsRef<OsStr>) -> Option<PathBuf> {
        which::which_in(program, Some(&self.search_path), std::path::MAIN_SEPARATOR_STR).ok()
    }

    /// As a shell would, without looking in the known folders.
    pub fn find_on_path(&self, name: &str) -> Option<PathBuf> {
        which::which_in_global(name, self.variables.get(OsStr::new("PATH"))).ok()?.next()
    }

    /// Every program of this name on the search path, in order.
    pub(crate) fn find_all(&self, name: &str) -> Vec<PathBuf> {
        which::which_in_global(name, Some(&self.search_path)).into_iter().flatten().collect()
    }

    /// The folder that a variable names.
    pub fn folder(&self, variable: &str) -> Option<PathBuf> {
        self.variables.get(OsStr::new(variable)).map(PathBuf::from)
    }

    /// A command with exactly this environment, plus those of `defaults` that it lacks.
    pub fn command(&self, program: &Path, folder: &Path, defaults: &BTreeMap<String, String>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(folder).env_clear().envs(defaults).envs(&self.variables).env("PATH", &self.search_path);
        command
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_program_is_found_where_it_installs_itself_though_path_is_bare() {
        let home = tempfile::tempdir().unwrap();
        let program = home.path().join(".dotnet/tools/some-server");
        std::fs::create_dir_all(program.parent().unwrap()).unwrap();
        std::fs::write(&program, "").unwrap();
        std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755)).unwrap();
        let find = |home| Environment::new([("PATH".into(), "/usr/bin".into())], home).find("some-server");
        assert_eq!((find(Some(home.path())), find(None)), (Some(program), None));
    }
}
