//! Decides what child processes inherit, and where their programs are looked for.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use tokio::process::Command;

use crate::disk;

/// Where tools install themselves below the home folder. Some clients start us with a bare `PATH`. The last two hold the
/// servers that Serena.DotNet has installed, for users who come from that program (see `docs/migrating.md`).
const FOLDERS_IN_HOME: [&str; 9] = [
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
/// Where tools install themselves for all users.
const SYSTEM_FOLDERS: [&str; 4] =
    ["/usr/local/bin", "/opt/homebrew/bin", "/usr/local/share/dotnet", "/usr/local/go/bin"];
/// Where installers and package managers put .NET.
const DOTNET_FOLDERS: [&str; 10] = [
    "/usr/share/dotnet",
    "/usr/lib/dotnet",
    "/usr/lib64/dotnet",
    "/usr/local/share/dotnet/x64",
    "/opt/dotnet",
    "/opt/homebrew/opt/dotnet/libexec",
    "/usr/local/opt/dotnet/libexec",
    "/home/linuxbrew/.linuxbrew/opt/dotnet/libexec",
    "/run/current-system/sw/bin",
    "/snap/bin",
];
/// Where .NET is installed for one user, besides `.dotnet`.
const DOTNET_FOLDERS_IN_HOME: [&str; 3] =
    ["AppData/Local/Microsoft/dotnet", ".local/share/mise/dotnet-root", "scoop/apps/dotnet-sdk/current"];

/// These keep `dotnet` from leaving MSBuild's worker processes behind, which would hold our pipes open. They also keep
/// its messages in English, and switch off its telemetry and banner.
const DOTNET_DEFAULTS: [(&str, &str); 4] = [
    ("MSBUILDDISABLENODEREUSE", "1"),
    ("DOTNET_CLI_UI_LANGUAGE", "en-US"),
    ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
    ("DOTNET_NOLOGO", "1"),
];

type Variables = BTreeMap<OsString, OsString>;

/// The variables and the search path that child processes get. It is built from what a client passed in, never from
/// our own process's environment.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    variables: Variables,
    /// The inherited `PATH`, followed by the folders where tools are known to install themselves.
    search_path: OsString,
}

impl Environment {
    /// Builds the environment from `inherited` variables. Without a `home`, nothing but `PATH` is searched.
    pub fn new(inherited: impl IntoIterator<Item = (OsString, OsString)>, home: Option<&Path>) -> Self {
        let mut variables = Variables::new();
        for (name, value) in DOTNET_DEFAULTS {
            variables.insert(name.into(), value.into());
        }
        for (mut name, value) in inherited {
            // Windows ignores the case of names.
            if cfg!(windows) {
                name.make_ascii_uppercase();
            }
            variables.insert(name, value);
        }

        let mut folders = Vec::new();
        if let Some(path) = variables.get(OsStr::new("PATH")) {
            folders.extend(std::env::split_paths(path));
        }
        if let Some(home) = home {
            folders.extend(known_folders(&variables, home));
        }
        // A relative entry would run a program from the repository. An entry that holds the separator of `PATH` would
        // make joining fail for all of them.
        folders.retain(|folder| folder.is_absolute() && std::env::join_paths([folder]).is_ok());

        Self { variables, search_path: std::env::join_paths(folders).unwrap_or_default() }
    }

    /// A command that runs `program` in `folder`. It gets exactly this environment, plus those of `defaults` that the
    /// environment lacks, and `DOTNET_ROOT`.
    pub fn command(&self, program: &Path, folder: &Path, defaults: &BTreeMap<String, String>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(folder);
        command.env_clear().envs(defaults).envs(&self.variables);
        command.env("PATH", &self.search_path);
        // A .NET tool looks for its runtime in `DOTNET_ROOT` and in the system's own place, but never on `PATH`.
        if let Some(root) = self.dotnet_root() {
            command.env("DOTNET_ROOT", root);
        }
        command
    }

    /// Finds a bare name on the search path, or checks that an absolute path can be run.
    pub fn find(&self, program: impl AsRef<OsStr>) -> Option<PathBuf> {
        which::which_in(program, Some(&self.search_path), std::path::MAIN_SEPARATOR_STR).ok()
    }

    /// Finds `name` as a shell would, without looking in the known folders.
    pub fn find_on_path(&self, name: &str) -> Option<PathBuf> {
        let path = self.variables.get(OsStr::new("PATH"));
        which::which_in_global(name, path).ok()?.next()
    }

    /// Every program of this name on the search path, in order.
    pub fn find_all(&self, name: &str) -> Vec<PathBuf> {
        match which::which_in_global(name, Some(&self.search_path)) {
            Ok(programs) => programs.collect(),
            Err(_) => Vec::new(),
        }
    }

    /// The value of `variable`, as a path.
    pub fn folder(&self, variable: &str) -> Option<PathBuf> {
        self.variables.get(OsStr::new(variable)).map(PathBuf::from)
    }

    /// The variables whose names begin with one of `prefixes`, in order.
    pub(crate) fn variables_beginning(&self, prefixes: &[String]) -> Vec<(&OsString, &OsString)> {
        let is_wanted = |name: &OsStr| prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix));
        self.variables.iter().filter(|(name, _)| is_wanted(name)).collect()
    }

    /// The user's home folder, as the variables give it.
    pub(crate) fn home(&self) -> Option<PathBuf> {
        self.folder("HOME").or_else(|| self.folder("USERPROFILE"))
    }

    /// The first `dotnet` that may have an SDK. An install with only a runtime is passed over, since it cannot build.
    pub fn dotnet(&self) -> Option<PathBuf> {
        let mut candidates = which::which_in_global("dotnet", Some(&self.search_path)).ok()?;
        candidates.find(|dotnet| may_have_sdk(dotnet))
    }

    /// The user's `DOTNET_ROOT`, or else what it should be, if files alone tell.
    pub(crate) fn dotnet_root(&self) -> Option<PathBuf> {
        if let Some(chosen) = self.folder("DOTNET_ROOT")
            && !chosen.as_os_str().is_empty()
        {
            return Some(chosen);
        }
        install_root(&self.dotnet()?)
    }
}

/// The folders to search after `PATH`, in order.
fn known_folders(variables: &Variables, home: &Path) -> Vec<PathBuf> {
    let folder_in = |name: &str| variables.get(OsStr::new(name)).map(Path::new);

    let mut folders = Vec::new();
    if let Some(dotnet_root) = folder_in("DOTNET_ROOT") {
        folders.push(dotnet_root.to_owned());
    }
    if let Some(dotnet_home) = folder_in("DOTNET_CLI_HOME") {
        folders.push(dotnet_home.join(".dotnet/tools"));
    }
    folders.extend(FOLDERS_IN_HOME.map(|folder| home.join(folder)));
    folders.extend(SYSTEM_FOLDERS.map(PathBuf::from));
    folders.extend(DOTNET_FOLDERS_IN_HOME.map(|folder| home.join(folder)));
    folders.extend(registered_dotnet_folders(Path::new("/etc/dotnet")));
    folders.extend(DOTNET_FOLDERS.map(PathBuf::from));
    if cfg!(windows) {
        let programs = folder_in("PROGRAMFILES").unwrap_or(Path::new(r"C:\Program Files"));
        folders.push(programs.join("dotnet"));
    }
    folders
}

/// The folders that .NET's installers have noted in `registry`, the one for this processor first.
fn registered_dotnet_folders(registry: &Path) -> Vec<PathBuf> {
    let architecture = match std::env::consts::ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    let mut folders = Vec::new();
    for name in [&format!("install_location_{architecture}"), "install_location"] {
        if let Ok(text) = std::fs::read_to_string(registry.join(name))
            && let Some(line) = text.lines().next()
        {
            folders.push(PathBuf::from(line.trim()));
        }
    }
    folders
}

/// The root folder of the .NET install that the executable `dotnet`, or the target of that link, belongs to.
///
/// A real install has a folder `host` beside the executable. Without it, `dotnet` is a shim that passes commands on to
/// an install elsewhere, and the result is `None`.
fn install_root(dotnet: &Path) -> Option<PathBuf> {
    // Links are resolved only if there is one: on Windows that gives a `\\?\` path, which not every tool takes.
    let host = if dotnet.is_symlink() { dotnet.canonicalize().ok()? } else { dotnet.to_owned() };
    let root = host.parent()?;
    if !root.join("host").is_dir() {
        return None;
    }
    Some(root.to_owned())
}

fn may_have_sdk(dotnet: &Path) -> bool {
    let Some(root) = install_root(dotnet) else {
        // It is a shim or wrapper script, and only running it would tell.
        return true;
    };
    // Removing an SDK can leave its folder behind.
    disk::entries(&root.join("sdk")).any(|version| version.path().join("dotnet.dll").is_file())
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn write_program(program: &Path) {
        std::fs::create_dir_all(program.parent().unwrap()).unwrap();
        std::fs::write(program, "").unwrap();
        std::fs::set_permissions(program, std::fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Makes the folders `runtime`, `full`, `shim` and `link`, each with a `dotnet` of that kind.
    fn installs() -> tempfile::TempDir {
        let installs = tempfile::tempdir_in(std::env::temp_dir().canonicalize().unwrap()).unwrap();
        let path = |relative: &str| installs.path().join(relative);
        for folder in ["runtime/host", "runtime/sdk/8.0.100", "full/host", "link"] {
            std::fs::create_dir_all(path(folder)).unwrap();
        }
        for file in ["runtime/dotnet", "full/dotnet", "full/sdk/10.0.100/dotnet.dll", "shim/dotnet"] {
            write_program(&path(file));
        }
        std::os::unix::fs::symlink(path("full/dotnet"), path("link/dotnet")).unwrap();
        installs
    }

    fn searching(installs: &Path, folders: &[&str], dotnet_root: &str) -> Environment {
        let path = std::env::join_paths(folders.iter().map(|folder| installs.join(folder))).unwrap();
        Environment::new([("PATH".into(), path), ("DOTNET_ROOT".into(), dotnet_root.into())], None)
    }

    #[test]
    fn a_dotnet_with_only_a_runtime_is_passed_over() {
        let installs = installs();
        let dotnet = |folders| searching(installs.path(), folders, "").dotnet();
        assert_eq!(dotnet(&["runtime", "full"]), Some(installs.path().join("full/dotnet")));
        assert_eq!(dotnet(&["runtime", "shim", "full"]), Some(installs.path().join("shim/dotnet")));
        assert_eq!(dotnet(&["runtime"]), None);
    }

    #[test]
    fn children_get_dotnet_root_unless_the_user_has_set_it_or_a_shim_hides_it() {
        let installs = installs();
        let passed = |folders, own| {
            let environment = searching(installs.path(), folders, own);
            let command = environment.command(Path::new("child"), installs.path(), &BTreeMap::new());
            let (_, value) = command.as_std().get_envs().find(|(name, _)| *name == "DOTNET_ROOT").unwrap();
            PathBuf::from(value.unwrap())
        };
        assert_eq!(passed(&["runtime", "link"], ""), installs.path().join("full"));
        assert_eq!(passed(&["full"], "/chosen"), Path::new("/chosen"));
        assert_eq!(passed(&["shim", "full"], ""), Path::new(""));
    }

    #[test]
    fn a_registered_install_is_searched() {
        let registry = tempfile::tempdir().unwrap();
        assert!(registered_dotnet_folders(registry.path()).is_empty());
        std::fs::write(registry.path().join("install_location"), "/srv/my dotnet\n").unwrap();
        assert_eq!(registered_dotnet_folders(registry.path()), [Path::new("/srv/my dotnet")]);
    }

    #[test]
    fn a_program_is_found_where_it_installs_itself_though_path_is_bare() {
        let home = tempfile::tempdir().unwrap();
        let program = home.path().join(".dotnet/tools/some-server");
        write_program(&program);
        let find = |home| Environment::new([("PATH".into(), "/usr/bin".into())], home).find("some-server");
        assert_eq!((find(Some(home.path())), find(None)), (Some(program), None));
    }
}
