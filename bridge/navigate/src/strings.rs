//! This module finds a symbol's name where no compiler looks for it: in strings, in settings and in markup.

use rayon::prelude::*;
use symbridge_base::cancellation::Cancellation;
use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::languages::Language;
use symbridge_cache::text::words::{find_whole, words};
use symbridge_cache::text::{RelPath, any_holds, find_holding};
use symbridge_workspace::Query;

use crate::occurrences::Site;
use crate::resolve::Target;

/// The extensions of markup, settings and foreign code, in which a framework or another compiler may find a name.
#[rustfmt::skip]
pub const NAMING_EXTENSIONS: &[&str] = &[
    // .NET's markup: XAML, Razor, ASP.NET's pages and services, and T4 templates.
    "xaml", "axaml", "razor", "cshtml", "vbhtml", "aspx", "ascx", "asmx", "ashx", "asax", "master", "svc", "tt",
    // .NET's other languages, and its project files.
    "fs", "fsx", "vb", "csproj", "fsproj", "vbproj", "props", "targets", "manifest",
    // Settings and build scripts.
    "xml", "config", "json", "jsonc", "yml", "yaml", "toml", "ini", "cfg", "properties", "gradle",
    // Web pages and templates.
    "html", "htm", "vue", "svelte", "astro", "mdx", "erb", "haml", "slim", "heex", "eex", "twig", "jinja", "j2",
    "tmpl", "gotmpl", "ftl", "jsp",
    // The layouts of JavaFX and Qt, and the scenes of Unity and Godot.
    "fxml", "ui", "qml", "unity", "prefab", "tscn",
    // Assembly code, and the list of a Windows library's exports.
    "s", "asm", "def",
];

/// These list other people's packages, whose names have nothing to do with the project's symbols.
const LOCK_FILES: &[&str] = &["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json"];

/// Finds the strings, settings and markup that may mean `target`, in order. Blocks.
///
/// A string may if it has no spaces or slashes, like `"shop.cart.total"` and unlike a sentence. Files of the
/// target's own language that no grammar parses are left out, since the search for references has those.
pub fn naming(query: &Query, target: &Target) -> Result<Vec<Site>> {
    let name = &*target.symbol().name;
    let index = &query.workspace.index;
    let is_searched = |path: &RelPath| match index.grammar_of(path) {
        Some(grammar) if grammar.language() == target.language() => grammar.can_parse(),
        _ => path.has_extension(NAMING_EXTENSIONS) && !LOCK_FILES.contains(&path.file_name()),
    };

    let mut sites = Vec::new();
    for document in holders_of(query, name, is_searched)? {
        for offset in find_whole(document.source.text(), name, &[]).map(|offset| offset as u32) {
            if !document.grammar.can_parse() || is_in_naming_string(&document, offset) {
                sites.push(Site::at(&document, offset));
            }
        }
    }
    Ok(sites)
}

pub(crate) fn is_in_naming_string(document: &Document, offset: u32) -> bool {
    let outline = &document.outline;
    let Some(string) = find_holding(&outline.prose, offset) else { return false };
    let text = string.of(document.source.text());
    // An import's path names a file, as does any other string with a slash.
    let is_path = text.contains('/') || any_holds(&outline.imports, offset);
    !any_holds(&outline.comments, offset) && !is_path && !text.contains(char::is_whitespace)
}

/// Returns the scripts of `language` that hold `name` and have no extension, such as `bin/release`. No compiler or server
/// reads those. Blocks.
pub fn scripts_holding(query: &Query, language: &Language, name: &str) -> Result<Vec<Document>> {
    let interpreters = language.navigation.interpreters;
    if interpreters.is_empty() {
        return Ok(Vec::new());
    }
    let index = &query.workspace.index;
    let is_script = |document: &Document| {
        let first_line = document.source.line(0).unwrap_or_default();
        // A version can follow the program's name, as in `python3`.
        let mut programs = words(first_line).map(|word| word.trim_end_matches(char::is_numeric));
        first_line.starts_with("#!") && programs.any(|program| interpreters.contains(&program))
    };
    let mut scripts = holders_of(query, name, |path| path.extension().is_empty())?;
    scripts.retain(|document| index.grammar_of(&document.path).is_none() && is_script(document));
    scripts.retain(|document| find_whole(document.source.text(), name, &[]).next().is_some());
    Ok(scripts)
}

/// Returns those of the project's files that `includes` accepts and that hold `name` anywhere, in order. The index
/// cannot tell, since it knows no words in strings. Blocks.
pub(crate) fn holders_of(query: &Query, name: &str, includes: impl Fn(&RelPath) -> bool) -> Result<Vec<Document>> {
    let index = &query.workspace.index;
    let read_if_holder = |path: &RelPath| {
        query.cancelled.check().ok()?;
        // Reading the text first spares parsing the files that do not hold the name.
        let is_holder = index.read_source(path).ok()?.text().contains(name);
        if is_holder { index.read(path).ok() } else { None }
    };
    let documents = index.paths(&RelPath::root(), includes).par_iter().filter_map(read_if_holder).collect();
    query.cancelled.check()?;
    Ok(documents)
}

#[cfg(test)]
mod tests {
    use symbridge_fixture::Fixture;

    use super::*;

    #[test]
    fn a_name_counts_in_settings_and_in_a_string_that_is_no_sentence() {
        let fixture = Fixture::new(
            r#"
//- m.py
def launch(): pass
patch("m.launch")
print("ready to launch")  # launch
open("docs/launch")
//- pyproject.toml
m = "m:launch"
//- README.md
launch
//- package-lock.json
"launch"
"#,
        );
        let target = Target { declarations: vec![(fixture.document("m.py"), 0)] };
        let sites = naming(&fixture.query(), &target).unwrap();
        let places: Vec<String> = sites.iter().map(|site| format!("{}:{}", site.file.path, site.line + 1)).collect();
        assert_eq!(places, ["m.py:2", "pyproject.toml:1"]);
    }
}
