//! The folder into which NuGet unpacks what it restores.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use symbridge_base::error::{Code, Result};
use symbridge_base::phrases::listed;
use symbridge_base::settings::ClientEnv;
use symbridge_base::xml;
use symbridge_cache::text::{RelPath, Source};

use super::Workspace;

pub struct Package {
    pub version: String,
    folder: PathBuf,
}

/// Where a package is unpacked. An empty `version` is the newest that the cache has.
pub fn folder_of(workspace: &Workspace, client_env: &ClientEnv, name: &str, version: &str) -> Result<PathBuf> {
    if !version.is_empty() {
        return Ok(Package::find(workspace, client_env, name, version)?.folder);
    }
    let numbers = |version: &String| version.split(['.', '-']).map_while(|it| it.parse().ok()).collect::<Vec<u64>>();
    let versions = entries(&cache_folder(workspace, client_env)?.join(name.to_lowercase()));
    let newest = versions.into_iter().max_by_key(|version| (numbers(version), !version.contains('-')));
    let absent =
        || Code::NotFound.error(format!("{name} is not in the NuGet cache. Add it to any project, and restore that"));
    Ok(Package::find(workspace, client_env, name, &newest.ok_or_else(absent)?)?.folder)
}

impl Package {
    pub fn find(workspace: &Workspace, client_env: &ClientEnv, name: &str, version: &str) -> Result<Self> {
        // Both become part of a path, and of a command that is suggested.
        let is_plain = |text: &str| {
            text.starts_with(char::is_alphanumeric) && text.chars().all(|c| c.is_alphanumeric() || "._-+".contains(c))
        };
        if !is_plain(name) {
            return Err(
                Code::InvalidArgument.error(format!("package is {name:?}. Give its id, such as Newtonsoft.Json"))
            );
        } else if !is_plain(version) || !version.starts_with(|c: char| c.is_ascii_digit()) {
            return Err(Code::InvalidArgument.error(format!("{version:?} is not one version. Give one such as 13.0.3")));
        }
        let cache = cache_folder(workspace, client_env)?;
        let version = normalized(version);
        let versions = cache.join(name.to_lowercase());
        if versions.join(&version).is_dir() {
            return Ok(Self { folder: versions.join(&version), version });
        }
        let present = match entries(&versions).as_slice() {
            [] => "no version of it".into(),
            all => format!("only {}", listed(all, 30)),
        };
        Err(Code::NotFound.error(format!(
            "{name} {version} is not in the NuGet cache {}, which has {present}. Get it with \
             `dotnet new classlib -o scratch && dotnet add scratch package {name} --version {version}`, \
             delete scratch, and ask again",
            cache.display()
        )))
    }

    /// Those that have assemblies, newest first.
    pub fn frameworks(&self) -> Vec<String> {
        let named =
            ["ref", "lib"].into_iter().flat_map(|it| entries(&self.folder.join(it))).map(|it| it.to_lowercase());
        let mut all = Vec::from_iter(named.filter(|it| !self.assemblies(it).is_empty()).collect::<BTreeSet<_>>());
        all.sort_by_cached_key(|it| Reverse(recency(it)));
        all
    }

    /// Compilers see the reference assemblies, if there are any.
    pub fn assemblies(&self, framework: &str) -> Vec<PathBuf> {
        let under = |kind: &str| {
            let folder = self.folder.join(kind);
            let folder = folder.join(entries(&folder).into_iter().find(|it| it.eq_ignore_ascii_case(framework))?);
            let files = entries(&folder).into_iter().filter(|it| RelPath::parse(it).has_extension(&["dll", "exe"]));
            Some(files.map(|it| folder.join(it)).collect::<Vec<_>>()).filter(|it| !it.is_empty())
        };
        under("ref").or_else(|| under("lib")).unwrap_or_default()
    }
}

fn entries(folder: &Path) -> Vec<String> {
    let names = folder.read_dir().into_iter().flatten().flatten().filter_map(|it| it.file_name().into_string().ok());
    Vec::from_iter(names.collect::<BTreeSet<_>>())
}

/// As NuGet names its folders: `1.02` and `1.2.0.0+abc` are `1.2.0`.
fn normalized(version: &str) -> String {
    let version = version.split('+').next().unwrap_or_default().to_lowercase();
    let (numbers, label) = version.split_at(version.find('-').unwrap_or(version.len()));
    let mut parts: Vec<String> =
        numbers.split('.').map(|it| it.parse::<u64>().map_or(it.into(), |it| it.to_string())).collect();
    parts.resize(parts.len().max(3), "0".into());
    parts.truncate(if parts.len() == 4 && parts[3] == "0" { 3 } else { parts.len() });
    parts.join(".") + label
}

/// One for every system comes before one for a single system.
fn recency(framework: &str) -> (u8, bool, Vec<u32>) {
    let (base, system) = framework.split_once('-').unwrap_or((framework, ""));
    let (family, version) = base.split_at(base.find(|c: char| c.is_ascii_digit()).unwrap_or(base.len()));
    let rank = match family {
        "net" if version.contains('.') => 4,
        "netcoreapp" => 3,
        "netstandard" => 2,
        _ => u8::from(family == "net"),
    };
    let numbers = if rank == 1 {
        version.chars().filter_map(|it| it.to_digit(10)).collect()
    } else {
        version.split('.').filter_map(|it| it.parse().ok()).collect()
    };
    (rank, system.is_empty(), numbers)
}

fn cache_folder(workspace: &Workspace, client_env: &ClientEnv) -> Result<PathBuf> {
    let variables = client_env.variables();
    let variable = |name: &str| {
        variables.iter().find(|(key, value)| key == name && !value.is_empty()).map(|(_, it)| PathBuf::from(it))
    };
    let root = workspace.root();
    let home = workspace.machine.folders.user_home.as_deref();
    let home = variable("DOTNET_CLI_HOME").or(home.map(Path::to_owned));
    let users = variable("APPDATA").or(home.as_ref().map(|it| it.join(".nuget"))).map(|it| it.join("NuGet"));
    let configured = || root.ancestors().chain(users.as_deref()).find_map(configured_in);
    let found = variable("NUGET_PACKAGES").or_else(configured).or(home.map(|it| it.join(".nuget").join("packages")));
    found.ok_or_else(|| {
        Code::Unavailable.error("there is no home folder to find the NuGet cache in. Set NUGET_PACKAGES")
    })
}

fn configured_in(folder: &Path) -> Option<PathBuf> {
    let read = |name: &str| Source::read(&folder.join(name), Default::default()).ok();
    let source = ["nuget.config", "NuGet.config", "NuGet.Config"].into_iter().find_map(read)?;
    let document = xml::parse(source.text()).ok()?;
    let is_it =
        |it: &roxmltree::Node| it.attribute("key").is_some_and(|key| key.eq_ignore_ascii_case("globalPackagesFolder"));
    Some(folder.join(document.descendants().find(is_it)?.attribute("value")?.replace('\\', "/")))
}

#[cfg(test)]
mod tests {
    use super::*;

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
