//! This module finds which Go files can depend on which. A package goes by the path of its folder.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use symbridge_cache::text::RelPath;

use super::MODULE_FILE;
use super::constraints::Constraint;
use crate::context::Context;
use crate::imports::{ImportGraph, Target, scan_all};

/// Stands among a file's imports for the package that it is part of.
const OWN_PACKAGE: &str = ".";

/// Matches `import "fmt"` and a whole `import ( ... )`, which ends at a `)` that begins its line or follows a path.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\bimport\s*(\((?s:.*?)(\n\s*\)|["`]\s*\))|[\w.]*\s*["`][^"`\n]+["`])"#).expect("the pattern is valid")
});
static QUOTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"["`]([^"`\s]+)["`]"#).expect("the pattern is valid"));

/// Builds the graph of `sources`, which belong to the `modules` in these folders.
pub(super) fn graph(cx: &Context, modules: &BTreeSet<RelPath>, sources: &[RelPath]) -> ImportGraph {
    let mut module_paths = Vec::new();
    for folder in modules {
        if let Some(module_path) = module_path(cx.read(&folder.child(MODULE_FILE)).text()) {
            module_paths.push((module_path.to_owned(), folder));
        }
    }

    // A file can be imported by the path of its folder. With the module `example.org/shop` in `lib`, an import of
    // `example.org/shop/cart` leads to the files in `lib/cart`.
    let mut graph = ImportGraph::new(|path| vec![path.parent().as_str().to_owned()]);
    for (path, imports) in scan_all(cx, sources, scan) {
        for import in imports.iter() {
            if import == OWN_PACKAGE {
                graph.add(&path, Target::Module(path.parent().as_str().to_owned()));
            }
            for (module_path, folder) in &module_paths {
                if let Some(rest) = import.strip_prefix(module_path) {
                    graph.add(&path, Target::Module(folder.resolve(rest).as_str().to_owned()));
                }
            }
        }
    }
    graph
}

/// Returns `example.org/shop` for a `go.mod` with the line `module example.org/shop`.
fn module_path(text: &str) -> Option<&str> {
    let rest = text.lines().find_map(|line| line.trim_start().strip_prefix("module"))?;
    Some(rest.split_whitespace().next()?.trim_matches('"'))
}

/// Returns the paths that a file imports. The files of a package see each other's names without an import, so
/// [`OWN_PACKAGE`] is added, unless the file is a program of its own and no part of the package beside it.
fn scan(path: &RelPath, text: &str) -> Vec<String> {
    let mut imports = Vec::new();
    if !Constraint::of(path, text).is_program_of_its_own() {
        imports.push(OWN_PACKAGE.to_owned());
    }
    for statement in IMPORT.find_iter(text) {
        imports.extend(QUOTED.captures_iter(statement.as_str()).map(|quoted| quoted[1].to_owned()));
    }
    imports
}

#[cfg(test)]
mod tests {
    use symbridge_fixture::Fixture;

    use super::*;

    #[test]
    fn a_change_reaches_its_package_and_the_importers_in_any_module() {
        let fixture = Fixture::new(
            r#"
//- lib/go.mod
module "example.test/lib" // the library
//- lib/cart/cart.go
package cart
//- lib/cart/cart_windows.go
package cart
//- lib/cart/gen.go
//go:build ignore

package main
//- lib/other/other.go
package other
//- app/go.mod
module example.test/app
//- app/till/till.go
package till
import (
    "fmt" // (formatting)
    basket "example.test/lib/cart"
)
//- app/main.go
package main
import _ "example.test/app/till"
"#,
        );
        let cx = Context::of(&fixture);
        let graph = graph(&cx, &cx.folders_with(MODULE_FILE), &cx.files_with(&["go"]));
        let reached = graph.with_dependents([RelPath::parse("lib/cart/cart.go")].into());
        let expected = ["app/main.go", "app/till/till.go", "lib/cart/cart.go", "lib/cart/cart_windows.go"];
        assert_eq!(reached.iter().map(RelPath::as_str).collect::<Vec<_>>(), expected);
    }
}
