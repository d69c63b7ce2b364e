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

use crate::disk;
use crate::dotnet::{Sdk, major_of};
use crate::environment::Environment;
use crate::process::{self, Reply};

pub(super) const ASSEMBLY: &str = "symbridge-csharp.dll";
pub(super) const RUNTIME_CONFIG: &str = "symbridge-csharp.runtimeconfig.json";

/// The path and text of each C# file.
const SOURCE: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/csharp_source.rs"));

/// The assemblies that the source refers to besides the framework's, as paths below the SDK's folder. Roslyn is taken
/// from the folder of `dotnet format`, which has all of it. The compiler's own folder has only the core.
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

/// The compiler's options. Warnings are not errors here: an SDK newer than this source may have new ones.
const OPTIONS: [&str; 10] = [
    "-nologo",
    "-nostdlib",
    "-optimize",
    "-deterministic",
    "-nullable:enable",
    "-langversion:12",
    // These warn that a referenced assembly was built against another version of the framework.
    "-nowarn:1701,1702",
    // Nullable analysis only gives warnings, and takes about a quarter of the time.
    "-features:run-nullable-analysis=never",
    "-preferreduilang:en-US",
    "-utf8output",
];

/// These switch off the server garbage collector and profile-guided optimisation in the compiler's own process. They
/// suit long runs on many cores, and do not pay off in a run of seconds.
const COMPILER_VARIABLES: [(&str, &str); 2] = [("DOTNET_gcServer", "0"), ("DOTNET_TieredPGO", "0")];

const TIME_LIMIT: Duration = Duration::from_secs(300);
const MAX_OUTPUT_BYTES: usize = 16 << 20;

pub(super) fn hash_of_source() -> ContentHash {
    ContentHash::of_value(&SOURCE)
}

/// A hash of all that decides what [`compile`] writes, but for the SDK's own files.
pub(super) fn hash_of_inputs(sdk: &Sdk) -> String {
    let inputs = json!([SOURCE, SDK_REFERENCES, options(sdk), runtime_properties()]);
    ContentHash::of(inputs.to_string().as_bytes()).short()
}

/// Compiles the source, and leaves [`ASSEMBLY`] and [`RUNTIME_CONFIG`] in the empty folder `out`.
pub(super) async fn compile(sdk: &Sdk, environment: &Environment, out: &Path) -> Result<(), String> {
    let config = runtime_config(sdk)?;
    fs::write(out.join(RUNTIME_CONFIG), config.to_string()).map_err(|error| error.to_string())?;

    let inputs = out.join("inputs");
    write_inputs(&inputs, &arguments(sdk)?).map_err(|error| error.to_string())?;

    let mut command = environment.command(&sdk.dotnet, &inputs, &BTreeMap::new());
    command.arg("exec").arg(sdk.folder.join("Roslyn/bincore/csc.dll")).args(["-noconfig", "@arguments.rsp"]);
    command.env("DOTNET_ROOT", &sdk.root).envs(COMPILER_VARIABLES);
    let reply = match tokio::time::timeout(TIME_LIMIT, process::exchange(command, &[], MAX_OUTPUT_BYTES)).await {
        Ok(Ok(reply)) => reply,
        Ok(Err(error)) => return Err(format!("{} could not be run: {error}", sdk.dotnet.display())),
        Err(_) => return Err(format!("the compiler ran for over {} s", TIME_LIMIT.as_secs())),
    };
    if !reply.succeeded {
        return Err(first_error(&reply));
    }
    let _ = fs::remove_dir_all(inputs);
    Ok(())
}

/// All arguments for a compiler that runs in the folder of the inputs.
fn arguments(sdk: &Sdk) -> Result<Vec<String>, String> {
    let mut arguments = options(sdk);
    arguments.push(format!("-out:../{ASSEMBLY}"));
    for reference in references(sdk)? {
        arguments.push(format!("-reference:\"{}\"", reference.display()));
    }
    for (name, _) in SOURCE {
        arguments.push(format!("\"{name}\""));
    }
    Ok(arguments)
}

/// [`OPTIONS`], and the symbols by which the source's `#if` tells which SDK's Roslyn it is compiled against.
fn options(sdk: &Sdk) -> Vec<String> {
    let mut options = Vec::from(OPTIONS.map(str::to_owned));
    for major in [9, 10] {
        if sdk.major_version() >= major {
            options.push(format!("-define:SDK_{major}_OR_GREATER"));
        }
    }
    options
}

/// The assemblies to compile against: the framework's, and then the SDK's own.
fn references(sdk: &Sdk) -> Result<Vec<PathBuf>, String> {
    let mut references = Vec::new();
    for entry in disk::entries(&framework_assemblies_folder(sdk)?) {
        let file = entry.path();
        if file.extension().is_some_and(|extension| extension == "dll") {
            references.push(file);
        }
    }
    references.sort();
    references.extend(SDK_REFERENCES.map(|path| sdk.folder.join(path)));
    Ok(references)
}

/// The folder of reference assemblies in the best targeting pack for the SDK's major version.
fn framework_assemblies_folder(sdk: &Sdk) -> Result<PathBuf, String> {
    /// The fields are in the order in which they decide which pack is best.
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct Pack {
        is_release: bool,
        version: String,
        assemblies: PathBuf,
    }

    let major = sdk.major_version();
    let packs_folder = sdk.root.join("packs").join("Microsoft.NETCore.App.Ref");
    let mut packs = Vec::new();
    for entry in disk::entries(&packs_folder) {
        let version = entry.file_name().to_string_lossy().into_owned();
        let assemblies = entry.path().join("ref").join(format!("net{major}.0"));
        if major_of(&version) == major && assemblies.is_dir() {
            // Every patch of a major version has the same API, but its previews do not. A preview's name has a dash.
            packs.push(Pack { is_release: !version.contains('-'), version, assemblies });
        }
    }

    let Some(best) = packs.into_iter().max() else {
        return Err(format!(
            "{} has no version {major}. Install the .NET {major} targeting pack",
            packs_folder.display()
        ));
    };
    Ok(best.assemblies)
}

/// The content of [`RUNTIME_CONFIG`]. The program runs on the runtime that the SDK itself runs on, which is sure to be
/// installed.
fn runtime_config(sdk: &Sdk) -> Result<Value, String> {
    let file = sdk.folder.join("dotnet.runtimeconfig.json");
    let text = fs::read_to_string(&file).map_err(|error| format!("{}: {error}", file.display()))?;
    let sdk_config: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let Some(version) = sdk_config["runtimeOptions"]["framework"]["version"].as_str() else {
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

/// Writes the source and the file of arguments into `folder`.
fn write_inputs(folder: &Path, arguments: &[String]) -> io::Result<()> {
    for (name, text) in SOURCE {
        let file = folder.join(name);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(file, text)?;
    }
    // The arguments are too long for a command line on Windows.
    fs::write(folder.join("arguments.rsp"), arguments.join("\n"))
}

/// The line of a failed compiler's output that says best why it failed.
fn first_error(reply: &Reply) -> String {
    let printed = String::from_utf8_lossy(&reply.stdout);
    // The compiler prints its errors to stdout. If `dotnet` cannot even start the compiler, it says why on stderr.
    let line = printed.lines().find(|line| line.contains("error CS")).or(reply.stderr.lines().next());
    line.unwrap_or("the compiler did not say why").trim().to_owned()
}
