//! An edit keeps what a file has besides its bytes.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use super::*;

pub(crate) const ACCESS_LIST: &str = "system.posix_acl_access";

/// The kernel's form of the list that `chmod 600` and `setfacl -m u:1234:rw` leave.
pub(crate) fn private_but_for_one_user() -> Vec<u8> {
    const NOBODY: u32 = u32::MAX;
    let entries: [(u16, u16, u32); 5] =
        [(1, 6, NOBODY), (2, 6, 1234), (4, 0, NOBODY), (0x10, 6, NOBODY), (0x20, 0, NOBODY)];
    let mut list = 2_u32.to_le_bytes().to_vec();
    for (tag, permissions, id) in entries {
        list.extend(tag.to_le_bytes());
        list.extend(permissions.to_le_bytes());
        list.extend(id.to_le_bytes());
    }
    list
}

pub(crate) fn access(file: &Path) -> (u32, Option<Vec<u8>>) {
    (file.metadata().unwrap().mode(), xattr::get(file, ACCESS_LIST).unwrap())
}

#[test]
fn the_access_list_and_attributes_last_through_an_edit_and_its_undo() {
    let sandbox = sandbox(&[LIMITS]);
    let file = sandbox.root.join(LIMITS.0);
    xattr::set(&file, ACCESS_LIST, &private_but_for_one_user()).unwrap();
    xattr::set(&file, "user.origin", b"scanner").unwrap();
    let before = access(&file);
    for (tool, arguments) in [("replace_symbol_body", raise_limit()), ("apply_change", json!({ "undo": true }))] {
        assert_holds(&sandbox.call(tool, arguments), " 1 file of");
        assert_eq!(access(&file), before);
        assert_eq!(xattr::get(&file, "user.origin").unwrap().unwrap(), b"scanner");
    }
}

#[test]
fn a_file_does_not_gain_its_folders_default_list() {
    let sandbox = sandbox(&[LIMITS]);
    let file = sandbox.root.join(LIMITS.0);
    fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
    xattr::set(&sandbox.root, "system.posix_acl_default", &private_but_for_one_user()).unwrap();
    assert_holds(&sandbox.call("replace_symbol_body", raise_limit()), "wrote change");
    assert_eq!(access(&file), (0o100640, None));
}

#[test]
fn every_name_of_a_linked_file_gets_the_edit_and_is_indexed_anew() {
    let sandbox = sandbox(&[("a.py", "def old_name(): pass\n")]);
    for twin in ["twin.py", "../beyond.py"] {
        fs::hard_link(sandbox.root.join("a.py"), sandbox.root.join(twin)).unwrap();
    }
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "old_name" })), "2 matches");
    assert_holds(&mcp.call("apply_edits", json!({ "edits": [replace_text("a.py", "old_name", "new")] })), "to 2 files");
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "new" })), "2 matches");
    assert_eq!(sandbox.read("../beyond.py"), "def new(): pass\n");

    let apart = json!({ "edits": [replace_text("a.py", "new", "one"), replace_text("twin.py", "new", "two")] });
    assert_holds(&mcp.error("apply_edits", apart), "are hard links to one file");
    mcp.call("apply_change", json!({ "undo": true }));
    assert_eq!(sandbox.read("../beyond.py"), "def old_name(): pass\n");
}

#[test]
fn memories_and_clients_settings_keep_theirs_too() {
    let sandbox = sandbox(&[(".symbridge/memories/style.md", "tabs"), (".mcp.json", "{}")]);
    let settings = sandbox.root.join(".mcp.json");
    xattr::set(&settings, ACCESS_LIST, &private_but_for_one_user()).unwrap();
    let before = access(&settings);
    sandbox.run(&["setup", "--client", "claude-code"]);
    assert_holds(&sandbox.read(".mcp.json"), "symbridge");
    assert_eq!(access(&settings), before);

    fs::hard_link(sandbox.root.join(".symbridge/memories/style.md"), sandbox.root.join("STYLE.md")).unwrap();
    sandbox.call("write_memory", json!({ "memory_name": "style", "content": "4" }));
    assert_eq!(sandbox.read("STYLE.md"), "4");
}
