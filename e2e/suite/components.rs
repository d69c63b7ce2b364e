//! Vue and Svelte components, through the plugins that their makers have for TypeScript's server.
#![cfg(unix)]

use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds};

use crate::completeness::references;
use crate::support::{TSCONFIG, link_npm_package, project};

/// Returns a project of `framework` in which `component` uses the function `label`.
fn with_component(framework: &str, component: &str) -> Sandbox {
    let sandbox = project("\n//- src/label.ts\nexport function label(n: number): string { return `${n}`; }");
    sandbox.write(&format!("src/Tag.{framework}"), component);
    sandbox.write("tsconfig.json", TSCONFIG);
    sandbox.write("package.json", json!({ "name": "shop", "dependencies": { framework: "*" } }).to_string());
    sandbox.write(".gitignore", "node_modules\n");
    sandbox.write(".symbridge/project.yml", "languages: [typescript]\n");
    link_npm_package(&sandbox, framework);
    sandbox
}

#[test]
#[cfg_attr(lacks = "mcp-sdk", ignore = "needs the packages from npm")]
fn vue_is_searched_and_renamed_in_its_script_and_its_template() {
    let component = r#"<script setup lang="ts">
import { label } from "./label";
const row = { label: 1 };
</script>
<template><label>{{ label(row.label) }}</label></template>
"#;
    let sandbox = with_component("vue", component);
    let mut mcp = sandbox.serve();
    assert_holds(&references(&mut mcp, "row"), "1 reference to row in 1 file (complete)");
    let asked = json!({ "name_path": "/label", "relative_path": "src/label.ts" });
    assert_holds(&mcp.call("find_referencing_symbols", asked.clone()), "2 references to label in 1 file (complete)");

    sandbox.replace("src/Tag.vue", "const row", "label(0);\nconst row");
    assert_holds(&mcp.call("find_referencing_symbols", asked), "3 references to label in 1 file (complete)");
    mcp.call("rename_symbol", json!({ "name_path": "/label", "relative_path": "src/label.ts", "new_name": "caption" }));
    assert_holds(&sandbox.read("src/Tag.vue"), "<label>{{ caption(row.label) }}</label>");
}

#[test]
#[cfg_attr(lacks = "mcp-sdk", ignore = "needs the packages from npm")]
fn svelte_has_its_uses_confirmed_and_renamed_and_its_other_places_named() {
    let component = "<script lang=\"ts\">\nimport { label } from './label';\n</script>\n<p>{label(1)}</p>\n";
    let sandbox = with_component("svelte", component);
    let mut mcp = sandbox.serve();
    assert_holds(&references(&mut mcp, "label"), "2 references to label in 1 file (complete)");
    mcp.call("rename_symbol", json!({ "name_path": "label", "new_name": "caption" }));
    assert_holds(&sandbox.read("src/Tag.svelte"), "<p>{caption(1)}</p>");

    sandbox.write("src/Table.svelte", "<caption>a</caption>\n");
    assert_holds(&references(&mut mcp, "caption"), "partial");
}

#[test]
#[cfg_attr(lacks = "mcp-sdk", ignore = "needs the packages from npm")]
fn markup_that_a_rename_would_break_stops_it() {
    let component = r#"<script setup lang="ts">
const vFocus = { mounted: (field: HTMLElement) => field.focus() };
const title = "shop";
</script>
<template><input v-focus :title /></template>
"#;
    let sandbox = with_component("vue", component);
    let mut mcp = sandbox.serve();
    for name in ["vFocus", "title"] {
        let refusal = mcp.error("rename_symbol", json!({ "name_path": name, "new_name": "vOther" }));
        assert_holds(&refusal, "hyphenated or in a shorthand");
    }
    assert_eq!(sandbox.read("src/Tag.vue"), component);
}
