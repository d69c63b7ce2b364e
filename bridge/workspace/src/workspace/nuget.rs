//! This module finds packages in the folder into which NuGet unpacks what it restores. It downloads nothing.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use symbridge_base::error::{Code, Error, Result};
use symbridge_base::phrases::listed;
use symbridge_base::settings::ClientEnv;
use symbridge_base::xml;
use symbridge_cache::text::{Encoding, RelPath, Source};

use super::Workspace;

/// The folders of a package that hold assemblies. `ref` comes first, since a compiler is given the reference assemblies
/// in it if there are any, and those in `lib` only otherwise.
const ASSEMBLY_FOLDERS: [&str; 2] = ["ref", "lib"];
const MAX_LISTED_VERSIONS: usize = 30;
/// NuGet accepts each of these spellings, which differ where file names are case-sensitive.
const CONFIG_FILES: [&str; 3] = ["nuget.config", "NuGet.config", "NuGet.Config"];

/// One version of a package in the cache.
pub struct Package {
    /// The version as the cache spells it.
    pub version: String,
    folder: PathBuf,
}

impl Package {
    /// Finds a package in the cache. The error says how to get it there.
    pub fn find(workspace: &Workspace, client_env: &ClientEnv, name: &str, version: &str) -> Result<Self> {
        // Both become part of a path, and of a command that is suggested.
        if !is_plain(name) {
            let message = format!("package is {name:?}. Give its id, such as Newtonsoft.Json");
            return Err(Code::InvalidArgument.error(message));
        }
        if !is_plain(version) || !version.starts_with(|c: char| c.is_ascii_digit()) {
            return Err(Code::InvalidArgument.error(format!("{version:?} is not one version. Give one such as 13.0.3")));
        }

        let cache = cache_folder(workspace, client_env)?;
        let version = normalized(version);
        let folder = cache.join(name.to_lowercase()).join(&version);
        if !folder.is_dir() {
            return Err(not_in_cache(&cache, name, &version));
        }
        Ok(Self { version, folder })
    }

    /// Returns the target frameworks that it has assemblies for, newest first.
    pub fn frameworks(&self) -> Vec<String> {
        let mut named = BTreeSet::new();
        for kind in ASSEMBLY_FOLDERS {
            named.extend(entries(&self.folder.join(kind)).iter().map(|framework| framework.to_lowercase()));
        }
        let mut frameworks = Vec::from_iter(named);
        frameworks.retain(|framework| !self.assemblies(framework).is_empty());
        frameworks.sort_by_cached_key(|framework| Reverse(recency(framework)));
        frameworks
    }

    /// Returns the assemblies that a compiler sees for `framework`.
    pub fn assemblies(&self, framework: &str) -> Vec<PathBuf> {
        for kind in ASSEMBLY_FOLDERS {
            let parent = self.folder.join(kind);
            let Some(name) = entries(&parent).into_iter().find(|name| name.eq_ignore_ascii_case(framework)) else {
                continue;
            };
            let folder = parent.join(name);
            let mut files = entries(&folder);
            files.retain(|file| RelPath::parse(file).has_extension(&["dll", "exe"]));
            if !files.is_empty() {
                return files.iter().map(|file| folder.join(file)).collect();
            }
        }
        Vec::new()
    }
}

/// Returns where a package is unpacked. An empty `version` is the newest that the cache has.
pub(super) fn folder_of(workspace: &Workspace, client_env: &ClientEnv, name: &str, version: &str) -> Result<PathBuf> {
    if !version.is_empty() {
        return Ok(Package::find(workspace, client_env, name, version)?.folder);
    }
    let versions = entries(&cache_folder(workspace, client_env)?.join(name.to_lowercase()));
    let Some(newest) = versions.iter().max_by_key(|version| version_order(version)) else {
        let message = format!("{name} is not in the NuGet cache. Add it to any project, and restore that");
        return Err(Code::NotFound.error(message));
    };
    Ok(Package::find(workspace, client_env, name, newest)?.folder)
}

/// Whether `text` has only the characters of a package's id or version, and so is safe in a path and in a command.
fn is_plain(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric) && text.chars().all(|c| c.is_alphanumeric() || "._-+".contains(c))
}

/// The error for a missing version, which lists the versions that the cache has and says how to get this one.
fn not_in_cache(cache: &Path, name: &str, version: &str) -> Error {
    let present = match entries(&cache.join(name.to_lowercase())).as_slice() {
        [] => "no version of it".into(),
        versions => format!("only {}", listed(versions, MAX_LISTED_VERSIONS)),
    };
    Code::NotFound.error(format!(
        "{name} {version} is not in the NuGet cache {}, which has {present}. Get it with \
         `dotnet new classlib -o scratch && dotnet add scratch package {name} --version {version}`, \
         delete scratch, and ask again",
        cache.display()
    ))
}

/// Returns the names in `folder`, sorted. A folder that cannot be read has none.
fn entries(folder: &Path) -> Vec<String> {
    let Ok(listing) = folder.read_dir() else { return Vec::new() };
    let mut names: Vec<String> = listing.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort_unstable();
    names
}

/// Orders versions by their numbers, with a release after its previews, and `-preview.10` after `-preview.2`.
///
/// The key holds the numbers, whether it is a release, and the parts of the label after the `-`.
fn version_order(version: &str) -> (Vec<u64>, bool, Vec<Result<u64, String>>) {
    let (release, label) = version.split_once('-').unwrap_or((version, ""));
    let numbers = release.split('.').map_while(|part| part.parse().ok()).collect();
    // `Ok` sorts before `Err`, as a number does before a word in a label.
    let label_parts = label.split('.').map(|part| part.parse().map_err(|_| part.to_owned())).collect();
    (numbers, label.is_empty(), label_parts)
}

/// Spells a version as NuGet names its folders: `1.02` and `1.2.0.0+abc` are `1.2.0`.
fn normalized(version: &str) -> String {
    let version = version.split('+').next().unwrap_or_default().to_lowercase();
    let (numbers, label) = version.split_at(version.find('-').unwrap_or(version.len()));
    let mut parts = Vec::new();
    for part in numbers.split('.') {
        parts.push(match part.parse::<u64>() {
            Ok(number) => number.to_string(),
            Err(_) => part.to_owned(),
        });
    }
    // There are always three numbers, and a fourth only if it is not zero.
    while parts.len() < 3 {
        parts.push("0".to_owned());
    }
    if parts.len() == 4 && parts[3] == "0" {
        parts.pop();
    }
    parts.join(".") + label
}

/// Orders target frameworks from old to new, by its fields in turn.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Recency {
    family: Family,
    /// A framework for every system is preferred to one for a single system, such as `net8.0-windows`.
    is_for_every_system: bool,
    version: Vec<u32>,
}

/// The lines of .NET, from the least preferred to the most.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Family {
    Other,
    NetFramework,
    NetStandard,
    NetCore,
    Net,
}

/// Reads the name of a target framework, such as `net462`, `netstandard2.0` or `net8.0-windows`.
fn recency(framework: &str) -> Recency {
    let (base, system) = framework.split_once('-').unwrap_or((framework, ""));
    let (name, digits) = base.split_at(base.find(|c: char| c.is_ascii_digit()).unwrap_or(base.len()));
    let family = match name {
        "net" if digits.contains('.') => Family::Net,
        "net" => Family::NetFramework,
        "netcoreapp" => Family::NetCore,
        "netstandard" => Family::NetStandard,
        _ => Family::Other,
    };
    // .NET Framework writes its versions without dots: `net462` is 4.6.2.
    let version = if family == Family::NetFramework {
        digits.chars().filter_map(|digit| digit.to_digit(10)).collect()
    } else {
        digits.split('.').filter_map(|number| number.parse().ok()).collect()
    };
    Recency { family, is_for_every_system: system.is_empty(), version }
}

/// Finds the cache as NuGet does: by a variable, else by the nearest `nuget.config` or the user's, else in the home
/// folder.
fn cache_folder(workspace: &Workspace, client_env: &ClientEnv) -> Result<PathBuf> {
    if let Some(folder) = client_env.path_variable("NUGET_PACKAGES") {
        return Ok(folder);
    }

    let home = client_env.path_variable("DOTNET_CLI_HOME").or_else(|| workspace.machine.folders.user_home.clone());
    let dot_nuget = home.map(|home| home.join(".nuget"));
    // The user's own `nuget.config` is in `%APPDATA%\NuGet` on Windows, and in `~/.nuget/NuGet` elsewhere.
    let user_config = client_env.path_variable("APPDATA").or_else(|| dot_nuget.clone()).map(|base| base.join("NuGet"));
    if let Some(folder) = workspace.root().ancestors().chain(user_config.as_deref()).find_map(configured_in) {
        return Ok(folder);
    }

    match dot_nuget {
        Some(dot_nuget) => Ok(dot_nuget.join("packages")),
        None => Err(Code::Unavailable.error("there is no home folder to find the NuGet cache in. Set NUGET_PACKAGES")),
    }
}

/// Returns the `globalPackagesFolder` that a `nuget.config` in `folder` sets.
fn configured_in(folder: &Path) -> Option<PathBuf> {
    let source = CONFIG_FILES.iter().find_map(|name| Source::read(&folder.join(name), Encoding::default()).ok())?;
    let document = xml::parse(source.text()).ok()?;
    let setting = document
        .descendants()
        .find(|node| node.attribute("key").is_some_and(|key| key.eq_ignore_ascii_case("globalPackagesFolder")))?;
    Some(folder.join(setting.attribute("value")?.replace('\\', "/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn previews_come_before_their_release_and_in_the_order_of_their_numbers() {
        let oldest_first =
            ["1.0.0-1", "1.0.0-preview.2", "1.0.0-preview.10", "1.0.0-rc.1", "1.0.0", "1.0.0.1", "1.10.0"];
        assert!(oldest_first.map(version_order).is_sorted());
    }

    #[test]
    fn versions_and_frameworks_are_read_as_nuget_does() {
        assert_eq!(
            ["1", "1.02", "1.2.3.0+abc", "1.2.3.4", "2.0-RC.1"].map(normalized),
            ["1.0.0", "1.2.0", "1.2.3", "1.2.3.4", "2.0.0-rc.1"]
        );
        let oldest_first =
            ["portable-net45", "net462", "net48", "netstandard2.0", "netcoreapp3.1", "net8.0", "net10.0"];
        assert!(oldest_first.map(recency).is_sorted());
    }
}
