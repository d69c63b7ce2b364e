//! Lists the C# source below `csharp/`, for `built_in` to embed.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=csharp");

    let mut names = Vec::new();
    collect(Path::new("csharp"), "", &mut names)?;
    // The order of a folder's entries differs between machines, and the source's hash must not.
    names.sort();

    // This is the expression that `built_in/compiler.rs` includes: a slice of each file's path and text.
    let mut list = String::from("&[\n");
    for name in names {
        writeln!(list, r#"({name:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/csharp/", {name:?}))),"#)?;
    }
    list.push(']');

    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo did not set OUT_DIR")?);
    fs::write(out.join("csharp_source.rs"), list)?;
    Ok(())
}

/// Adds the path of every C# file below `folder`, with `/` between its parts on every system.
fn collect(folder: &Path, prefix: &str, names: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // Editors and `dotnet build` leave their own files in these.
        if name.starts_with('.') || name == "bin" || name == "obj" {
            continue;
        }
        if entry.file_type()?.is_dir() {
            collect(&entry.path(), &format!("{prefix}{name}/"), names)?;
        } else if name.ends_with(".cs") {
            names.push(format!("{prefix}{name}"));
        }
    }
    Ok(())
}
