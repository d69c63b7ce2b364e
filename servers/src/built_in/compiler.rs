//! Compiles the embedded source with an SDK's own compiler, against that SDK's own Roslyn.
//!
//! The compiler is run directly, since `dotnet build` would be seconds slower. `Symbridge.CSharp.csproj` has the same
//! references and options, for editors.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use serde_json::{Value, json};
use symbridge_cache::text::ContentHash;

use super::sdk::{Sdk, major_of};
use crate::Environment;
use crate::process::{self, Reply};

pub(super) const ASSEMBLY: &str = "symbridge-csharp.dll";
pub(super) const RUNTIME_CONFIG: &str = "symbridge-csharp.runtimeconfig.json";

/// The path and text of each C# file.
const SOURCE: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/csharp_source.rs"));

/// Below the SDK's folder.
const SDK_REFERENCES: [&str; 10] = [
    "DotnetTools/dotnet-format/Microsoft.CodeAnalysis.dll",
    "DotnetTools/dotnet-format/Microsoft.CodeAnalysis.CSharp.dll",
    "DotnetTools/dotnet-format/Microsoft.CodeAnalysis.Workspaces.dll",
    "DotnetTools/dotnet-format/Microsoft.CodeAnalysis.CSharp.Workspaces.dll",
    "DotnetTools/dotnet-format/System.Composition.AttributedModel.dll",
    "DotnetTools/dotnet-format/System.Composition.Hosting.dll",
    "DotnetTools/dotnet-format/System.Composition.Runtime.dll",
    "DotnetTools/dotnet-format/System.Composition.TypedParts.dll",
    "Microsoft.Build.dll",
    "Microsoft.Build.Framework.dll",
];

/// Warnings are not errors here: an SDK newer than this source may have new ones.
const OPTIONS: [&str; 10] = [
    "-nologo",
    "-nostdlib",
    "-optimize",
    "-deterministic",
    "-nullable:enable",
    "-langversion:12",
    "-nowarn:1701,1702",
    // That analysis only gives warnings, and takes about a quarter of the time.
    "-features:run-nullable-analysis=never",
    "-preferreduilang:en-US",
    "-utf8output",
];

/// The compiler is set up for long runs on many cores. Neither of these pays off in a run of seconds.
const COMPILER_VARIABLES: [(&str, &str); 2] = [("DOTNET_gcServer", "0"), ("DOTNET_TieredPGO", "0")];

const TIME_LIMIT: Duration = Duration::from_secs(300);
const MAX_OUTPUT_BYTES: usize = 16 << 20;

/// Covers all that decides what [`compile`] writes, but for the SDK's own files.
pub(super) fn hash_of_inputs(sdk: &Sdk) -> String {
    let inputs = json!([SOURCE, SDK_REFERENCES, options(sdk), runtime_properties()]);
    ContentHash::of(inputs.to_string().as_bytes()).short()
}

/// Leaves [`ASSEMBLY`] and [`RUNTIME_CONFIG`] in the empty folder `out`.
pub(super) async fn compile(sdk: &Sdk, environment: &Environment, out: &Path) -> Result<(), String> {
    let config = runtime_config(sdk)?;
    fs::write(out.join(RUNTIME_CONFIG), config.to_string()).map_err(|error| error.to_string())?;

    // A file holds the arguments, since they are too long for a command line on Windows.
    let mut arguments = options(sdk);
    arguments.push(format!("-out:../{ASSEMBLY}"));
    for reference in references(sdk)? {
        arguments.push(format!("-reference:\"{}\"", reference.display()));
    }
    for (name, _) in SOURCE {
        arguments.push(format!("\"{name}\""));
    }
    let inputs = out.join("inputs");
    write_inputs(&inputs, &arguments).map_err(|error| error.to_string())?;

    let mut command = environment.command(&sdk.dotnet, &inputs, &BTreeMap::new());
    command.arg("exec").arg(sdk.folder.join("Roslyn/bincore/csc.dll")).args(["-noconfig", "@arguments.rsp"]);
    command.env("DOTNET_ROOT", &sdk.root).envs(COMPILER_VARIABLES);
    let reply = tokio::time::timeout(TIME_LIMIT, process::exchange(command, &[], MAX_OUTPUT_BYTES))
        .await
        .map_err(|_| format!("the compiler ran for over {} s", TIME_LIMIT.as_secs()))?
        .map_err(|error| format!("{} could not be run: {error}", sdk.dotnet.display()))?;
    if !reply.succeeded {
        return Err(first_error(&reply));
    }
    let _ = fs::remove_dir_all(inputs);
    Ok(())
}

fn options(sdk: &Sdk) -> Vec<String> {
    let mut options = Vec::from(OPTIONS.map(str::to_owned));
    for major in [9, 10] {
        if sdk.major_version() >= major {
            options.push(format!("-define:SDK_{major}_OR_GREATER"));
        }
    }
    options
}

fn references(sdk: &Sdk) -> Result<Vec<PathBuf>, String> {
    let major = sdk.major_version();
    let packs = sdk.root.join("packs").join("Microsoft.NETCore.App.Ref");

    // Every patch of a major version has the same API, but its previews do not. A preview's name has a dash.
    let mut candidates = Vec::new();
    for pack in packs.read_dir().into_iter().flatten().flatten() {
        let version = pack.file_name().to_string_lossy().into_owned();
        let assemblies = pack.path().join("ref").join(format!("net{major}.0"));
        if major_of(&version) == major && assemblies.is_dir() {
            let is_release = !version.contains('-');
            candidates.push((is_release, version, assemblies));
        }
    }
    let Some((_, _, assemblies)) = candidates.into_iter().max() else {
        return Err(format!("{} has no version {major}. Install the .NET {major} targeting pack", packs.display()));
    };

    let mut references = Vec::new();
    for entry in assemblies.read_dir().into_iter().flatten().flatten() {
        if entry.path().extension().is_some_and(|it| it == "dll") {
            references.push(entry.path());
        }
    }
    references.sort();
    references.extend(SDK_REFERENCES.map(|path| sdk.folder.join(path)));
    Ok(references)
}

/// The program runs on the runtime that the SDK itself runs on, which is sure to be installed.
fn runtime_config(sdk: &Sdk) -> Result<Value, String> {
    let file = sdk.folder.join("dotnet.runtimeconfig.json");
    let text = fs::read_to_string(&file).map_err(|error| format!("{}: {error}", file.display()))?;
    let own: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let Some(version) = own["runtimeOptions"]["framework"]["version"].as_str() else {
        return Err(format!("{} names no runtime", file.display()));
    };
    Ok(json!({
        "runtimeOptions": {
            "framework": { "name": "Microsoft.NETCore.App", "version": version },
            "configProperties": runtime_properties(),
        }
    }))
}

/// These favour a quick start and little memory over peak speed.
fn runtime_properties() -> Value {
    json!({ "System.GC.Concurrent": false, "System.GC.Server": false, "System.Runtime.TieredPGO": false })
}

fn write_inputs(folder: &Path, arguments: &[String]) -> io::Result<()> {
    for (name, text) in SOURCE {
        let file = folder.join(name);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(file, text)?;
    }
    fs::write(folder.join("arguments.rsp"), arguments.join("\n"))
}

fn first_error(reply: &Reply) -> String {
    let printed = String::from_utf8_lossy(&reply.stdout);
    // The compiler reports on its standard output, and the host, if it cannot start the compiler, on the other.
    let line = printed.lines().find(|line| line.contains("error CS")).or(reply.stderr.lines().next());
    line.unwrap_or("the compiler did not say why").trim().to_owned()
}
