//! These tests make copies of small projects, and look at what is on disk.

use std::fs;

use symbridge_fixture::Fixture;

use super::*;

const EVERYTHING: Contents = Contents { extensions: &[], outputs: &["Cargo.lock"], uses_node_modules: true };

fn update(fixture: &Fixture, known: &mut KnownFiles) -> ProjectCopy {
    let folder = fixture.workspace.machine.folders.cache.join("copy");
    ProjectCopy::update(&folder, &fixture.workspace.index, EVERYTHING, known).unwrap()
}

fn text_in(copy: &ProjectCopy, path: &str) -> Option<String> {
    fs::read_to_string(copy.root().join(path)).ok()
}

fn put(copy: &mut ProjectCopy, path: &str, text: &str) {
    copy.put(&RelPath::parse(path), Some(text.as_bytes())).unwrap();
}

#[test]
fn an_update_follows_the_project_and_takes_back_what_was_put() {
    let fixture = Fixture::new("//- a.rs\na\n//- b.rs\nb\n//- old/c.rs\nc\n//- d.rs\nd\n");
    let known = &mut KnownFiles::default();
    let mut copy = update(&fixture, known);
    put(&mut copy, "a.rs", "tried");
    put(&mut copy, "new/e.rs", "tried");
    copy.put(&RelPath::parse("d.rs"), None).unwrap();
    fixture.write("b.rs", "B\n");
    fixture.remove("old/c.rs");

    let copy = update(&fixture, known);
    let texts = ["a.rs", "b.rs", "old/c.rs", "d.rs", "new/e.rs"].map(|path| text_in(&copy, path));
    assert_eq!(texts, [Some("a\n".into()), Some("B\n".into()), None, Some("d\n".into()), None]);
    assert_eq!(fixture.text("a.rs"), "a\n");
}

#[test]
fn a_file_whose_content_stays_keeps_its_time() {
    let fixture = Fixture::new("//- a.rs\na\n");
    let file = update(&fixture, &mut KnownFiles::default()).root().join("a.rs");
    fs::File::options().write(true).open(&file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();

    fixture.write("a.rs", "a\n");
    put(&mut update(&fixture, &mut KnownFiles::default()), "a.rs", "a\n");
    assert_eq!(file.metadata().unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);
}

#[test]
fn ignored_code_is_copied_but_not_caches_repositories_or_secrets() {
    let fixture = Fixture::new(
        "//- .gitignore\ngen\n.env\n//- gen/a.rs\n//- .env\nKEY=1\n//- target/CACHEDIR.TAG\n//- .git/HEAD\n",
    );
    let copy = update(&fixture, &mut KnownFiles::default());
    assert_eq!(copy.paths().map(RelPath::as_str).collect::<Vec<_>>(), [".gitignore", "gen/a.rs"]);
    assert!(copy.root().join(".env").is_symlink());
    assert!(!copy.root().join("target").exists() && !copy.root().join(".git").exists());
}

#[test]
fn the_state_depends_on_the_files_alone() {
    let fixture = Fixture::new("//- a.rs\na\n");
    let known = &mut KnownFiles::default();
    let copy = update(&fixture, known);
    let foreseen = copy.state_with(&[(RelPath::parse("a.rs"), Some(b"b\n"[..].into()))]);
    assert_ne!(foreseen, copy.state_with(&[]));

    fixture.write("a.rs", "b\n");
    assert_eq!(update(&fixture, known).state_with(&[]), foreseen);
}

#[test]
#[cfg(unix)]
fn a_package_of_the_workspace_is_found_with_the_edit() {
    let fixture = Fixture::new("//- ui/a.ts\nold\n//- node_modules/pad/index.js\npad\n//- node_modules/@shop/.keep\n");
    std::os::unix::fs::symlink("../../ui", fixture.root().join("node_modules/@shop/ui")).unwrap();
    let mut copy = update(&fixture, &mut KnownFiles::default());
    put(&mut copy, "ui/a.ts", "new");

    assert_eq!(text_in(&copy, "node_modules/@shop/ui/a.ts").unwrap(), "new");
    assert_eq!(text_in(&copy, "node_modules/pad/index.js").unwrap(), "pad\n");
}

#[test]
fn nothing_is_written_through_a_link() {
    let fixture = Fixture::new("//- node_modules/pad/lib/a.js\na\n//- node_modules/pad/lib/b.js\nb\n");
    let known = &mut KnownFiles::default();
    let mut copy = update(&fixture, known);
    put(&mut copy, "node_modules/pad/lib/a.js", "tried");
    copy.put(&RelPath::parse("node_modules/pad/lib/b.js"), None).unwrap();
    assert!(copy.put(&RelPath::parse("../beside.js"), Some(b"")).is_err());

    assert_eq!(text_in(&copy, "node_modules/pad/lib/a.js").unwrap(), "tried");
    assert_eq!(text_in(&update(&fixture, known), "node_modules/pad/lib/a.js").unwrap(), "a\n");
    assert_eq!([fixture.text("node_modules/pad/lib/a.js"), fixture.text("node_modules/pad/lib/b.js")], ["a\n", "b\n"]);
}

#[test]
fn a_path_that_leaves_the_project_still_leads_there() {
    let fixture = Fixture::new("//- a.rs\n//- ../shared/b.rs\nb\n//- ../Cargo.lock\nlock\n");
    let copy = update(&fixture, &mut KnownFiles::default());
    assert_eq!(text_in(&copy, "../shared/b.rs").unwrap(), "b\n");
    // Cargo writes to its lock file, so that must be no link.
    assert_eq!(text_in(&copy, "../Cargo.lock").unwrap(), "lock\n");
    assert!(!copy.root().join("../Cargo.lock").is_symlink());
}
