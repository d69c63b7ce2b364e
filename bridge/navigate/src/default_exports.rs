//! This module finds the uses of a file's default export, to which each importer gives a name of its own.
//!
//! `import draw from "./badge"` and `const draw = require("./badge")` hold no name that `badge.ts` declares. So the
//! importers are found by the path that they write.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use symbridge_base::coverage::Coverage;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Alias;
use symbridge_cache::text::words::{find_whole, words};
use symbridge_cache::text::{RelPath, Span, any_holds};
use symbridge_workspace::{Place, Query};

use crate::occurrences::Site;
use crate::resolve::Target;
use crate::search::Search;

/// Matches the code before the name or the declaration that a file exports as its default.
static EXPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(\bexport\s+default|\bexport\s*=|\bmodule\.exports\s*=)(\s*(async|function|abstract|class|interface)\b\*?)*\s*$",
    )
});
/// Matches an import up to the opening quote of its path. The groups are the name that it gives to the default export
/// or, for `require`, to the whole module.
static NAMED_IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:\bimport\s+(?:type\s+)?([\w$]+)\s*(?:,[^"';]*)?\bfrom|\bdefault\s+as\s+([\w$]+)[^"';]*\bfrom|([\w$]+)\s*=\s*require\s*\()\s*$"#,
    )
});
/// Matches the imports that can get the default export without giving it a name: `import("./badge")`,
/// `require("./badge")(1)` and `export { default } from "./badge"`.
static NAMELESS_IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:\b(?:import|require)\s*\(|[{,]\s*default\s*[,}][^"';]*\bfrom)\s*$"#));
/// Matches `import * as badge from` and `export * as badge from`, after which the default export is `badge.default`.
static WHOLE_MODULE_IMPORT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\*\s*as\s+[\w$]+\s+from\s*$"));
/// How much of the code before a name or a path is looked at.
const CONTEXT_BYTES: usize = 2000;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// The places that may use a default export.
#[derive(Default)]
pub(crate) struct DefaultUses {
    /// The names that importers have chosen, wherever they stand in those files. A server can say what they mean.
    pub(crate) named: Vec<Site>,
    /// The names under which files export it again. Any file can import those.
    pub(crate) exported_names: Vec<String>,
    /// The paths of the imports that give it no name.
    pub(crate) nameless: Vec<Site>,
}

/// Whether the name at `offset` is what `document` exports as its default, by a declaration or by a mention.
pub(crate) fn is_exported_at(document: &Document, offset: u32) -> bool {
    if !document.grammar.language().linking.has_default_exports {
        return false;
    }
    let text = document.source.text();
    let from_name = text.get(offset as usize..).unwrap_or_default();
    // The three words begin with the name itself, as in `export { cart as default }`. The outline calls an export
    // without a name, such as `export default () => 1`, by its keyword `default`.
    let following: Vec<&str> = words(from_name).take(3).collect();
    let is_anonymous = following.first() == Some(&"default");
    let is_listed_as_default = any_holds(&document.outline.imports, offset) && following.ends_with(&["as", "default"]);
    is_anonymous || is_listed_as_default || EXPORT.is_match(code_before(text, offset as usize))
}

/// Finds what may use the default export of the file at `exporter`, which is `target`. Blocks.
pub(crate) fn find(query: &Query, target: &Target, exporter: &RelPath, coverage: &mut Coverage) -> DefaultUses {
    let mut uses = DefaultUses::default();
    let endings = path_endings(query, target, exporter);
    let alternatives: Vec<String> = endings.iter().map(|ending| regex::escape(ending)).collect();
    // This matches a whole path in quotes, which may have an extension.
    let path_pattern = format!(r#"["'`]([^"'`\s]*/)?({})(\.\w+|/)?["'`]"#, alternatives.join("|"));
    // The arguments after the pattern say that no globs include or exclude files, and that only source code is
    // searched.
    let searched = Search::new(&path_pattern, "", "", true).and_then(|search| search.run(query, &Place::everywhere()));
    let (Ok((files, search_coverage)), Ok(path_pattern)) = (searched, Regex::new(&path_pattern)) else { return uses };
    coverage.extend(search_coverage);

    for file in files {
        let Ok(document) = query.workspace.index.read(&file.path) else { continue };
        if document.grammar.language() != target.language() {
            continue;
        }
        for quoted in path_pattern.find_iter(document.source.text()) {
            let path = quoted.as_str().trim_matches(['"', '\'', '`']);
            if !any_holds(&document.outline.comments, quoted.start() as u32) && may_mean(&document.path, path, exporter)
            {
                add_import(&document, quoted.start(), &mut uses);
            }
        }
    }
    uses
}

/// Returns the words that a path to the file at `exporter` can end with. Those are its name, and if it may be an entry
/// point, the names of its folder and its package. `.` and `..` are then among them too, since `require("..")` names a
/// folder without its name.
fn path_endings(query: &Query, target: &Target, exporter: &RelPath) -> BTreeSet<String> {
    let mut endings = BTreeSet::from([exporter.stem().to_owned()]);
    let stands_for_folder = target.language().navigation.modules.stands_for_folder(exporter.stem());
    if stands_for_folder {
        endings.insert(exporter.parent().file_name().to_owned());
    }

    let index = &query.workspace.index;
    let read_manifest = |folder: RelPath| Some((index.read_source(&folder.child("package.json")).ok()?, folder));
    let mut may_be_entry_point = stands_for_folder;
    if let Some((manifest, package)) = exporter.ancestors().find_map(read_manifest) {
        // The manifest may name a built file, and a bundler can give that any name. Its source is then near the top.
        let is_near_top = exporter.parent() == package || exporter.parent().parent() == package;
        may_be_entry_point |= is_near_top || manifest.text().contains(&format!("/{}.", exporter.stem()));
        let fields: serde_json::Value = serde_json::from_str(manifest.text()).unwrap_or_default();
        if may_be_entry_point {
            endings.extend(fields["name"].as_str().map(str::to_owned));
        }
    }
    if may_be_entry_point {
        endings.extend([".".to_owned(), "..".to_owned()]);
    }
    endings.retain(|ending| !ending.is_empty());
    endings
}

/// Whether `path`, written in the file at `importer`, may lead to the file at `exporter`. Only a relative one can be
/// ruled out here.
fn may_mean(importer: &RelPath, path: &str, exporter: &RelPath) -> bool {
    if !path.starts_with('.') {
        return true;
    }
    let imported = importer.parent().resolve(path);
    let module = exporter.parent().child(exporter.stem());
    // `./badge` and `./badge.js` can both mean `badge.ts`. A path to a folder may mean any file below it, since that
    // file may be the folder's entry point.
    imported == module || imported.parent().child(imported.stem()) == module || imported.holds(exporter)
}

/// Adds the uses that come from the import whose path has its opening quote at `quote`.
fn add_import(document: &Document, quote: usize, uses: &mut DefaultUses) {
    let text = document.source.text();
    let before = code_before(text, quote);
    let is_whole_module = WHOLE_MODULE_IMPORT.is_match(before);
    // Any file can get at a whole module that is exported again, so that counts as an import without a name.
    let is_passed_on = document.outline.import_at(quote as u32).is_some_and(|import| import.is_export);
    if is_whole_module {
        let places = document.outline.occurrences(document.grammar, text, Alias::DEFAULT_EXPORT);
        let members = places.into_iter().filter(|place| text[..place.start as usize].ends_with('.'));
        uses.named.extend(members.map(|place| Site::at(document, place.start)));
    }

    let Some(found) = NAMED_IMPORT.captures(before) else {
        if NAMELESS_IMPORT.is_match(before) || (is_whole_module && is_passed_on) {
            uses.nameless.push(Site::at(document, quote as u32));
        }
        return;
    };
    let Some(name) = found.iter().skip(1).flatten().next() else { return };

    for offset in find_whole(text, name.as_str(), &['$']) {
        let site = Site::at(document, offset as u32);
        let is_exported = document.outline.import_at(site.offset).is_some_and(|import| import.is_export);
        if is_exported && !uses.exported_names.iter().any(|known| known == name.as_str()) {
            uses.exported_names.push(name.as_str().to_owned());
        }
        if !site.is_prose {
            uses.named.push(site);
        }
    }
}

fn code_before(text: &str, offset: usize) -> &str {
    Span::new(text.floor_char_boundary(offset.saturating_sub(CONTEXT_BYTES)), offset).of(text)
}
