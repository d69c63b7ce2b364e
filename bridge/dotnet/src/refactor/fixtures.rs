//! Helps the unit tests of the refactorings, which plan on a fixture and run no server.

use symbridge_edit::Draft;
use symbridge_fixture::Fixture;
use symbridge_navigate::resolve::Target;

/// A project that compiles all of `files`, which are written as [`Fixture::new`] takes them.
pub(super) fn project(files: &str) -> Fixture {
    Fixture::new(&format!("//- Shop.csproj\n<Project Sdk=\"Microsoft.NET.Sdk\" />\n{files}"))
}

/// The first symbol called `name` in the file `path`.
pub(super) fn target(fixture: &Fixture, path: &str, name: &str) -> Target {
    let document = fixture.document(path);
    let id = document.outline.symbols.iter().position(|symbol| &*symbol.name == name).unwrap();
    Target { declarations: vec![(document, id)] }
}

/// The new text of each file that `draft` changes and does not delete, in the format of a fixture.
pub(super) fn changed_files(mut draft: Draft) -> String {
    let mut paths = draft.changed();
    paths.sort();
    let mut text = String::new();
    for path in paths {
        if draft.exists(&path).unwrap() {
            text += &format!("//- {path}\n{}", draft.document(&path).unwrap().source.text());
        }
    }
    text
}
