//! Compiles and runs the C# program beside this file, with the .NET SDK alone.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use symbridge_cache::syntax::Kind;

use crate::corpus::Corpus;

const SOURCES: [(&str, &str); 3] = [
    ("Program.cs", include_str!("Program.cs")),
    ("Declarations.cs", include_str!("Declarations.cs")),
    ("Configurations.cs", include_str!("Configurations.cs")),
];
const LIBRARIES: [&str; 2] = ["Microsoft.CodeAnalysis.dll", "Microsoft.CodeAnalysis.CSharp.dll"];
const RUNTIME_CONFIG: &str = r#"{"runtimeOptions": {
    "framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"},
    "rollForward": "Major",
    "configProperties": {"System.GC.Concurrent": false, "System.GC.Gen0Size": 268435456}
}}"#;

#[derive(Default)]
pub(super) struct FileReport {
    /// Whether some set of preprocessor symbols gave no syntax error.
    pub(super) is_valid: bool,
    pub(super) declarations: Vec<Declaration>,
}

pub(super) struct Declaration {
    pub(super) kind: Kind,
    pub(super) name: String,
    pub(super) line: u32,
    /// Whether a parse without syntax errors found it, and not only error recovery.
    pub(super) is_valid: bool,
    /// First and last line. Preprocessor symbols can move them, so there may be several pairs.
    pub(super) extents: Vec<(u32, u32)>,
}

/// Writes Roslyn's answers for the corpus to `answers`.
pub(super) fn run(corpus: &Corpus, answers: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let program = compile(folder.path())?;
    let list = folder.path().join("files");
    let mut paths = File::create(&list)?;
    corpus.files.iter().try_for_each(|file| writeln!(paths, "{}", file.relative.as_str()))?;

    let output = tempfile::NamedTempFile::new_in(answers.parent().context("the answers need a folder")?)?;
    let status =
        dotnet().arg(program).current_dir(&corpus.root).stdin(File::open(list)?).stdout(output.reopen()?).status()?;
    ensure!(status.success(), "the oracle ended with {status}");
    output.persist(answers)?;
    Ok(())
}

/// The reports in `answers`, by relative path.
pub(super) fn read(answers: &Path) -> Result<HashMap<String, FileReport>> {
    let mut reports: Vec<(String, FileReport)> = Vec::new();
    for row in fs::read_to_string(answers)?.lines() {
        let fields: Vec<_> = row.split('\t').collect();
        if let ["file", path, is_valid] = fields[..] {
            reports.push((path.into(), FileReport { is_valid: is_valid == "True", ..FileReport::default() }));
        } else {
            let (declaration, (_, report)) =
                declaration(&fields).zip(reports.last_mut()).with_context(|| format!("the oracle printed {row:?}"))?;
            report.declarations.push(declaration);
        }
    }
    Ok(reports.into_iter().collect())
}

fn declaration(fields: &[&str]) -> Option<Declaration> {
    let [kind, name, line, is_valid, extents] = *fields else { return None };
    let extent = |text: &str| {
        let (first, last) = text.split_once('-')?;
        first.parse().ok().zip(last.parse().ok())
    };
    Some(Declaration {
        kind: Kind::all().find(|it| it.name() == kind)?,
        name: name.into(),
        line: line.parse().ok()?,
        is_valid: is_valid == "True",
        extents: extents.split(',').map(extent).collect::<Option<_>>()?,
    })
}

/// Calls the compiler directly, since `dotnet build` would want a NuGet feed.
fn compile(folder: &Path) -> Result<PathBuf> {
    let sdk = newest_sdk()?;
    let roslyn = sdk.join("Roslyn/bincore");
    let packs = sdk.join("../../packs/Microsoft.NETCore.App.Ref");
    let framework = newest_in(&newest_in(&packs)?.join("ref"))?;

    let mut compiler = dotnet();
    compiler.current_dir(folder).arg(roslyn.join("csc.dll"));
    // CS1701 and CS1702 note that Roslyn was built for an older framework.
    compiler.args(["-nologo", "-optimize", "-nowarn:1701,1702", "-out:oracle.dll"]);
    for library in entries(&framework)?.iter().filter(|path| path.extension().is_some_and(|it| it == "dll")) {
        compiler.arg(format!("-r:{}", library.display()));
    }
    for library in LIBRARIES {
        fs::copy(roslyn.join(library), folder.join(library))?;
        compiler.arg(format!("-r:{library}"));
    }
    for (name, text) in SOURCES {
        fs::write(folder.join(name), text)?;
        compiler.arg(name);
    }
    let output = compiler.output()?;
    ensure!(output.status.success(), "the oracle does not compile:\n{}", String::from_utf8_lossy(&output.stdout));
    fs::write(folder.join("oracle.runtimeconfig.json"), RUNTIME_CONFIG)?;
    Ok(folder.join("oracle.dll"))
}

fn newest_sdk() -> Result<PathBuf> {
    let output = dotnet().arg("--list-sdks").output().context("the oracle needs `dotnet` on the PATH")?;
    let listing = String::from_utf8(output.stdout)?;
    let (version, folder) =
        listing.lines().last().and_then(|row| row.split_once(" [")).context("the oracle needs the .NET 10 SDK")?;
    Ok(Path::new(folder.trim_end_matches(']')).join(version))
}

fn newest_in(folder: &Path) -> Result<PathBuf> {
    let version = |path: &PathBuf| -> Vec<u32> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
    };
    entries(folder)?.into_iter().max_by_key(version).with_context(|| format!("{} is empty", folder.display()))
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))?;
    entries.map(|entry| Ok(entry?.path())).collect()
}

fn dotnet() -> Command {
    let mut command = Command::new("dotnet");
    command.env("DOTNET_CLI_TELEMETRY_OPTOUT", "1").env("DOTNET_NOLOGO", "1");
    command
}
