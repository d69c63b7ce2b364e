//! Tests of adding, replacing and removing imports, on the text of one file.

use symbridge_fixture::Fixture;

use super::*;

#[track_caller]
fn check(path: &str, text: &str, edit: impl Fn(&mut Draft, &RelPath) -> Result<()>, expected: &str) {
    let fixture = Fixture::new(&format!("//- {path}\n{text}"));
    let mut draft = Draft::new(fixture.workspace.clone(), String::new());
    let path = RelPath::parse(path);
    edit(&mut draft, &path).unwrap();
    assert_eq!(draft.document(&path).unwrap().source.text(), expected);
}

#[track_caller]
fn check_add(path: &str, text: &str, name: &ImportedName, expected: &str) {
    check(path, text, |draft, path| add(draft, path, name, ""), expected);
}

/// Removes the imports whose text has `gone` in it.
#[track_caller]
fn check_remove(path: &str, text: &str, expected: &str) {
    let is_gone = |placed: &Placed| placed.item.of(text).contains("gone");
    check(path, text, |draft, path| remove(draft, path, is_gone).map(drop), expected);
}

#[test]
fn a_name_joins_the_list_of_its_module_or_gets_a_statement_in_the_style_of_the_file() {
    let total = ImportedName::named("./cart", "total");
    check_add("a.ts", "import { add } from './cart'\n", &total, "import { add, total } from './cart'\n");
    check_add(
        "a.ts",
        "import type { Row } from './cart'\nrun()\n",
        &total,
        "import type { Row } from './cart'\nimport { total } from './cart'\nrun()\n",
    );
    check_add("a.rs", "use a::{b, d};\n", &ImportedName::named("a", "c"), "use a::{b, c, d};\n");
}

#[test]
fn a_new_statement_goes_into_its_group_by_the_alphabet() {
    let python = "import os\n\nfrom .a import A\nfrom .z import Z\n";
    check_add(
        "a.py",
        python,
        &ImportedName::named(".m", "M"),
        "import os\n\nfrom .a import A\nfrom .m import M\nfrom .z import Z\n",
    );
    check_add("a.rs", "use std::io;\n", &ImportedName::named("crate::a", "B"), "use std::io;\n\nuse crate::a::B;\n");
    check_add("a.rs", "use crate::a::C;\n", &ImportedName::named("crate::a", "B"), "use crate::a::{B, C};\n");
    check_add(
        "a.ts",
        "import b from './b';\n",
        &ImportedName::named("a", "x"),
        "import { x } from 'a';\nimport b from './b';\n",
    );
}

#[test]
fn a_first_import_goes_below_what_must_head_the_file_and_above_the_comment_of_the_code() {
    let total = ImportedName::named("cart", "total");
    check_add(
        "a.py",
        "\"\"\"Till.\"\"\"\n\n# Why.\nrun()\n",
        &total,
        "\"\"\"Till.\"\"\"\n\nfrom cart import total\n\n# Why.\nrun()\n",
    );
    check_add("a.go", "package a\n", &ImportedName::new("os", Imported::Module), "package a\n\nimport \"os\"\n");
}

#[test]
fn go_keeps_the_standard_library_in_a_sorted_group_of_its_own() {
    let os = ImportedName::new("os", Imported::Module);
    check_add("a.go", "package a\nimport \"x.org/b\"\n", &os, "package a\nimport (\n\t\"os\"\n\n\t\"x.org/b\"\n)\n");
    check_add(
        "a.go",
        "package a\nimport (\n\t\"fmt\"\n\n\t\"x.org/b\"\n)\n",
        &os,
        "package a\nimport (\n\t\"fmt\"\n\t\"os\"\n\n\t\"x.org/b\"\n)\n",
    );
}

#[test]
fn a_list_or_a_statement_goes_with_its_last_name() {
    check_remove(
        "a.ts",
        "import a, { gone } from 'a';\nimport gone2 from 'b';\nrun();\n",
        "import a from 'a';\nrun();\n",
    );
    check_remove(
        "a.py",
        "from a import (\n    gone,\n    b,\n)\nimport gone2, c\n",
        "from a import (\n    b,\n)\nimport c\n",
    );
    check_remove("a.rs", "#[cfg(unix)]\nuse gone;\nuse a::{b::{gone1, gone2}, c, d};\n", "use a::{c, d};\n");
    check_remove("a.go", "package a\n\nimport (\n\t\"gone\"\n)\n\nvar b int\n", "package a\n\nvar b int\n");
}

#[test]
fn a_replaced_import_stays_under_its_condition() {
    let old = ImportedName::named("cart", "total");
    let new = ImportedName::named("sums", "total");
    check(
        "a.py",
        "if a:\n    from cart import add, total\n",
        |draft, path| replace(draft, path, &old, &new),
        "if a:\n    from cart import add\n    from sums import total\n",
    );
}
