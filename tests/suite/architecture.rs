//! The rules of `docs/architecture.md` that the compiler does not enforce, checked on the source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The folders whose code may know which language it has before it.
const KNOW_LANGUAGES: [&str; 2] = ["cache/src/languages", "bridge/dotnet"];

/// Files with a string that is spelt like a language's name and is something else.
const LOOKALIKES: &[(&str, &str)] = &[
    // A key of the settings file.
    ("bridge/base/src/settings/choices.rs", "csharp"),
    ("bridge/base/src/settings/project.rs", "csharp"),
    // The interpreter's executable.
    ("servers/src/python.rs", "python"),
    // The compiler's executable, the extension of its sources, and a directive of `go.mod`.
    ("bridge/insight/src/testing/run/go.rs", "go"),
    ("bridge/toolchain/src/go/list.rs", "go"),
    ("bridge/toolchain/src/go/mod.rs", "go"),
    ("servers/src/dialect/gopls.rs", "go"),
    // The compiler's npm package.
    ("bridge/toolchain/src/typescript/program.rs", "typescript"),
    // The `source` of a diagnostic from tsserver.
    ("servers/src/dialect/formats.rs", "typescript"),
];

/// For each top-level module of a crate, the others that it uses.
type Imports = BTreeMap<String, BTreeSet<String>>;

#[test]
fn the_top_level_modules_of_a_crate_form_no_cycle() {
    for source_folder in source_folders() {
        let imports = imports_in(&source_folder);
        assert_eq!(modules_in_cycles(&imports), [""; 0], "in {}: {imports:#?}", source_folder.display());
    }
}

#[test]
fn a_cycle_through_several_modules_is_found() {
    let uses =
        [("a", "use crate::b::Thing;"), ("b", "fn f() { crate::c::g() }"), ("c", "use crate::{d::X, a};"), ("d", "")];
    let imports: Imports =
        uses.into_iter().map(|(module, code)| (module.to_owned(), names_after("crate::", code))).collect();
    assert_eq!(modules_in_cycles(&imports), ["a", "b", "c"]);
}

#[test]
fn only_the_language_rules_and_the_dotnet_crate_name_a_language() {
    let catalog = checkout().join("servers/catalog");
    let languages: Vec<String> = entries(&catalog).iter().map(|file| stem(file)).collect();
    assert!(languages.contains(&"csharp".to_owned()));

    let mut found = Vec::new();
    for file in source_folders().iter().flat_map(|folder| product_files(folder)) {
        let path = file.strip_prefix(checkout()).unwrap();
        if KNOW_LANGUAGES.iter().any(|folder| path.starts_with(folder)) {
            continue;
        }
        let code = product_code(&file);
        for language in &languages {
            let is_lookalike = LOOKALIKES.iter().any(|(known, word)| path == Path::new(known) && word == language);
            if code.contains(&format!("\"{language}\"")) && !is_lookalike {
                found.push(format!("{} names {language}", path.display()));
            }
        }
    }
    assert_eq!(found, [""; 0], "give `Language` a rule for what differs");
}

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The `src` folder of each crate of the product.
fn source_folders() -> Vec<PathBuf> {
    let mut crates = vec![checkout().join("cache"), checkout().join("servers"), checkout().join("bridge")];
    crates.extend(entries(&checkout().join("bridge")));
    crates.retain(|folder| folder.join("Cargo.toml").is_file());
    crates.iter().map(|folder| folder.join("src")).collect()
}

fn imports_in(source_folder: &Path) -> Imports {
    let mut imports = Imports::new();
    for file in product_files(source_folder) {
        let path = file.strip_prefix(source_folder).unwrap();
        let module = stem(Path::new(path.iter().next().unwrap()));
        // This many `super`s lead from the file to the crate's root.
        let depth = path.iter().count() - usize::from(stem(path) == "mod");

        let code = product_code(&file);
        let mut used = names_after("crate::", &code);
        used.extend(names_after(&"super::".repeat(depth), &code));
        used.remove(&module);
        imports.entry(module).or_default().extend(used);
    }

    // A name that is no module is one that `lib.rs` defines or passes on, and `lib.rs` uses every module.
    let modules: BTreeSet<String> = imports.keys().cloned().collect();
    for (module, used) in &mut imports {
        if module == "lib" {
            *used = modules.iter().filter(|other| *other != "lib" && *other != "main").cloned().collect();
        } else if !used.is_subset(&modules) {
            used.insert("lib".to_owned());
        }
    }
    imports
}

/// The first name of each path that follows `prefix`. Of `crate::{a::B, c}` those are `a` and `c`.
fn names_after(prefix: &str, code: &str) -> BTreeSet<String> {
    let first_name = |path: &str| path.trim_start().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let mut names = BTreeSet::new();
    for rest in code.split(prefix).skip(1) {
        match rest.strip_prefix('{') {
            Some(group) => names.extend(group.split('}').next().unwrap().split(',').map(first_name)),
            None => names.extend([first_name(rest)]),
        }
    }
    names.remove("");
    names
}

fn modules_in_cycles(imports: &Imports) -> Vec<&str> {
    let mut in_cycles = Vec::new();
    for (module, used) in imports {
        let mut reached = BTreeSet::new();
        let mut pending = Vec::from_iter(used);
        while let Some(next) = pending.pop() {
            if reached.insert(next) {
                pending.extend(imports.get(next).into_iter().flatten());
            }
        }
        if reached.contains(module) {
            in_cycles.push(module.as_str());
        }
    }
    in_cycles
}

/// The Rust files at or below `path`, without tests and samples.
fn product_files(path: &Path) -> Vec<PathBuf> {
    if stem(path) == "tests" || stem(path) == "samples" {
        return Vec::new();
    }
    if path.is_dir() {
        return entries(path).iter().flat_map(|entry| product_files(entry)).collect();
    }
    if path.extension().is_some_and(|extension| extension == "rs") { vec![path.to_owned()] } else { Vec::new() }
}

/// A file's text without its comment lines and the tests at its end.
fn product_code(file: &Path) -> String {
    let text = std::fs::read_to_string(file).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    let code: Vec<&str> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
    code.join("\n")
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_string_lossy().into_owned()
}
