//! Finds out which compiler would answer for a project, mostly without starting a process.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use parking_lot::Mutex;
use symbridge_base::error::Result;
use symbridge_cache::text::ContentHash;
use symbridge_servers::{Launch, Program, Sdk};
use symbridge_workspace::Query;

use crate::model::VERSION;

/// The built-in server on one SDK.
#[derive(Clone, PartialEq)]
pub(crate) struct Compiler {
    pub(crate) sdk_version: String,
    /// It differs between two compilers that could bind a name differently.
    pub(crate) hash: ContentHash,
}

/// What decides which SDK `dotnet` selects.
struct Choice {
    global_json: String,
    /// The names in the `sdk` folder beside `dotnet`. There are none if that is a shim for an install elsewhere.
    installed: Vec<String>,
}

/// The versions that `dotnet` has selected in this process, where no [`Choice`] accounts for them in full.
#[derive(Default)]
struct SelectedByShim(Mutex<HashMap<String, String>>);

/// The compiler that `launch` would start. It is `None` if there is no usable SDK.
pub(crate) async fn of(query: &Query, launch: &Launch) -> Result<Option<Compiler>> {
    let dotnet = launch.installed.program.clone();
    let folder = launch.dotnet_folder().to_owned();
    let choice = query.blocking(move |_| Ok(Choice::read(&dotnet, &folder))).await?;

    let store = &query.workspace.machine.store;
    let by_shim = query.workspace.slot::<SelectedByShim>();
    let key = format!("SDK for {}", ContentHash::of_value(&(&choice.global_json, &choice.installed)).short());
    let known = if choice.is_all_that_counts() { store.memo(&key) } else { by_shim.0.lock().get(&key).cloned() };
    let sdk_version = match known {
        Some(version) => version,
        None => {
            let selected = Sdk::select(&launch.environment, &launch.installed.program, launch.dotnet_folder()).await;
            let Ok(Sdk { version, .. }) = selected else { return Ok(None) };
            if choice.is_all_that_counts() {
                store.set_memo(&key, &version);
            } else {
                by_shim.0.lock().insert(key, version.clone());
            }
            version
        }
    };
    // `global.json` also chooses the versions of MSBuild's own SDKs.
    let hash = ContentHash::of_value(&(VERSION, Program::hash_of_source(), &sdk_version, &choice.global_json));
    Ok(Some(Compiler { sdk_version, hash }))
}

impl Choice {
    fn read(dotnet: &Path, folder: &Path) -> Self {
        let global_json = folder.ancestors().find_map(|above| fs::read(above.join("global.json")).ok());
        let sdks = dotnet.canonicalize().and_then(|real| real.with_file_name("sdk").read_dir());
        let entries = sdks.into_iter().flatten().flatten();
        let mut installed: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        installed.sort_unstable();
        Self { global_json: String::from_utf8_lossy(&global_json.unwrap_or_default()).into_owned(), installed }
    }

    /// Whether the same choice always selects the same version. With `paths`, `global.json` names further installs.
    fn is_all_that_counts(&self) -> bool {
        !self.installed.is_empty() && !self.global_json.contains("\"paths\"")
    }
}
