//! Helpers for the unit tests of this crate.

use symbridge_edit::Draft;
use symbridge_fixture::Fixture;
use symbridge_navigate::resolve::Target;

/// Returns the first declaration called `name` in the file at `path`.
pub(crate) fn target(fixture: &Fixture, path: &str, name: &str) -> Target {
    let document = fixture.document(path);
    let id = document.outline.symbols.iter().position(|symbol| &*symbol.name == name).unwrap();
    Target { declarations: vec![(document, id)] }
}

/// Asserts that `draft` has no objection, and leaves the files that it changes as the fixture `expected` has them.
#[track_caller]
pub(crate) fn assert_changes(mut draft: Draft, expected: &str) {
    assert!(draft.objections.is_empty(), "{:?}", draft.objections);
    let mut changed = String::from("\n");
    for path in draft.changed() {
        if draft.exists(&path).unwrap() {
            changed += &format!("//- {path}\n{}", draft.document(&path).unwrap().source.text());
        }
    }
    assert!(changed == expected, "the changed files are:{changed}");
}

/// Asserts that `draft` has an objection of the kind that is called `kind`.
#[track_caller]
pub(crate) fn assert_objects(draft: &Draft, kind: &str) {
    let objections = format!("{:?}", draft.objections);
    assert!(objections.contains(kind), "{objections}");
}
