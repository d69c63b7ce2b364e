//! Tests of what can happen between the threads that share an index.

use std::sync::Once;
use std::time::Duration;

use super::*;

#[test]
fn a_file_that_another_call_finds_changed_during_a_lookup_is_not_left_out() {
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
    let index = Index::new(root.clone(), Arc::new(Store::new(&folder.path().join("cache"), u64::MAX)), options);
    index.refresh();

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
