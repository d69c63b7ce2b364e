//! Tests of what can happen between the threads that share an index.

use std::sync::Once;
use std::time::Duration;

use super::*;

fn index_of_one_file() -> (tempfile::TempDir, Index) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("project");
    std::fs::create_dir(&root).unwrap();
    std::fs::write(root.join("a.py"), "class Cart: pass").unwrap();
    let options = Options {
        ignored_paths: Vec::new(),
        encoding: Encoding::default(),
        plain_extensions: Vec::new(),
        freshness: Freshness::Stamps("this is a test"),
    };
    let index = Index::new(root, Arc::new(Store::new(&folder.path().join("cache"), u64::MAX)), options);
    index.refresh();
    (folder, index)
}

#[test]
fn a_file_that_another_call_finds_changed_during_a_lookup_is_not_left_out() {
    let (_folder, index) = index_of_one_file();
    let root = index.root();

    // The lookup asks this while it has let go of the table, which is when another call can get in.
    let once = Once::new();
    let other_call = || {
        once.call_once(|| {
            std::fs::write(root.join("a.py"), "class Cart:\n    size = 0").unwrap();
            index.refresh();
        });
        false
    };
    let budget = ParseBudget { parsing: Duration::from_secs(60), is_cancelled: &other_call };
    let found = index.declaring(&NameQuery::Exact("Cart"), &[], &RelPath::root(), budget);
    assert!(once.is_completed());
    assert_eq!(found.files.iter().map(|file| file.path.as_str()).collect::<Vec<_>>(), ["a.py"]);
}

#[test]
fn the_files_can_be_listed_and_read_while_a_refresh_is_under_way() {
    let (_folder, index) = index_of_one_file();
    let revision = index.revision();
    let path = RelPath::parse("a.py");

    // This is the one lock that a refresh holds while it walks the disk. A reader that took it would hang here.
    let _refreshing = index.scanner.lock();
    assert!(index.contains(&path));
    assert_eq!(index.paths(&RelPath::root(), |_| true), std::slice::from_ref(&path));
    assert_eq!(index.changes_since(revision).0, revision);
    assert_eq!(index.read(&path).unwrap().outline.symbols.len(), 1);
    assert_eq!(index.status().files.len(), 1);
}
