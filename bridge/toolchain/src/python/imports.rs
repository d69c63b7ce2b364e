//! This module finds which Python files can depend on which.
//!
//! Where a package is found depends on the search path, so a module goes by its last name alone. `shop/cart.py` is the
//! module `cart`, and is also part of `shop.*`, which stands for all that can be reached through the name `shop`.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::words;

use super::NOTEBOOK_EXTENSION;
use crate::context::Context;
use crate::imports::{ImportGraph, Target, scan_all};

/// Matches `import a.b, c` and `from .a.b import c, d`. The names may go on in parentheses or after a backslash.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)(?:^|[;:])[ \t]*(?:lazy[ \t]+)?(?:from[ \t]*([\w. \t]+?)[ \t]*)?\bimport\b[ \t]*(\([^)]*\)|(?:\\\r?\n|[^\r\n#;])*)")
        .expect("the pattern is valid")
});

pub(super) fn graph(cx: &Context, sources: &[RelPath]) -> ImportGraph {
    let mut graph = ImportGraph::new(module_names);
    for (path, imports) in scan_all(cx, sources, scan) {
        for name in imports.iter() {
            // Each dot of a relative import stands for one of the packages around the file.
            let name = match name.strip_prefix('.') {
                Some(dots) => path.ancestors().nth(dots.len() + 1).unwrap_or_default().file_name().to_owned(),
                None => name.clone(),
            };
            graph.add(&path, Target::Module(name));
        }
    }
    graph
}

/// Returns the names by which an import can reach the file: `cart`, `cart.*` and `shop.*` for `shop/cart.py`.
fn module_names(path: &RelPath) -> Vec<String> {
    let folder = path.parent();
    let own_name = if path.stem() == "__init__" { folder.file_name() } else { path.stem() };
    let mut names = vec![own_name.to_owned(), all_below(own_name)];
    names.extend(folder.ancestors().map(|package| all_below(package.file_name())));
    names
}

fn all_below(name: &str) -> String {
    format!("{name}.*")
}

/// Returns the names that a file imports. `from ..shop import cart` gives `..`, `shop` and `cart.*`.
///
/// The dots stay as they are written, since the result is cached by the text alone. [`graph`] turns them into a
/// package.
fn scan(path: &RelPath, text: &str) -> Vec<String> {
    let code = if path.extension() == NOTEBOOK_EXTENSION { code_of_notebook(text) } else { text.to_owned() };
    let mut imports = Vec::new();
    for statement in IMPORT.captures_iter(&code) {
        let from = statement.get(1).map_or("", |from| from.as_str().trim());
        let dots = &from[..from.len() - from.trim_start_matches('.').len()];
        if !dots.is_empty() {
            imports.push(dots.to_owned());
        }
        imports.extend(words(from).map(str::to_owned));
        // An imported name may be a package, through which all of its modules can be reached.
        imports.extend(words(&statement[2]).map(all_below));
    }
    imports
}

/// Returns the text of all cells, one after another.
fn code_of_notebook(json: &str) -> String {
    let notebook: Value = serde_json::from_str(json).unwrap_or_default();
    let mut code = String::new();
    for cell in notebook["cells"].as_array().into_iter().flatten() {
        // A cell's source is one string, or a list of lines.
        let lines = cell["source"].as_array().map_or(std::slice::from_ref(&cell["source"]), Vec::as_slice);
        code.extend(lines.iter().filter_map(Value::as_str));
        code.push('\n');
    }
    code
}

#[cfg(test)]
mod tests {
    use symbridge_fixture::Fixture;

    use super::*;

    /// Asserts which files besides `edited` can depend on it.
    #[track_caller]
    fn check(fixture: &str, edited: &str, expected: &[&str]) {
        let fixture = Fixture::new(fixture);
        let cx = Context::of(&fixture);
        let reached = graph(&cx, &cx.files_with(&["py", "ipynb"])).with_dependents([RelPath::parse(edited)].into());
        assert_eq!(reached.iter().map(RelPath::as_str).filter(|path| *path != edited).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn every_form_of_import_is_followed() {
        let project = r#"
//- src/shop/cart.py
//- src/shop/till.py
from . import (
    tax,  # first
    cart,
)
//- a.py
from shop.cart import total
//- b.py
def load():
    if True: import os, a as first
//- c.py
import shop
//- d.ipynb
{"cells": [{"cell_type": "code", "source": ["x = 1\n", "from b import load"]}]}
//- unrelated.py
from shop.tax import rate
cart = 1
"#;
        check(project, "src/shop/cart.py", &["a.py", "b.py", "c.py", "d.ipynb", "src/shop/till.py"]);
    }

    #[test]
    fn a_relative_import_can_mean_a_package_around_the_file() {
        let project =
            "//- shop/__init__.py\n//- shop/web/page.py\nfrom .. import RATE\n//- shop/web/own.py\nfrom . import a\n";
        check(project, "shop/__init__.py", &["shop/web/page.py"]);
    }
}
