//! What only Windows has.

use std::os::windows::fs::OpenOptionsExt;

use super::*;

#[test]
fn a_server_is_started_through_its_cmd_shim_and_its_tree_ends_with_us() {
    let sandbox = crate::sandbox(&PYTHON);
    let script = install_at(&sandbox.outside().join("my tools").join("pyright-langserver"));
    sandbox.write("../bin/pyright-langserver.cmd", format!("@\"{}\" %*\r\n", script.program.display()));
    let mut mcp = sandbox.serve();
    assert_complete(&references(&mut mcp), &USES_OF_FIND);
    processes::signal(mcp.id(), "KILL");
    await_end_of(&script.processes());
}

#[test]
fn a_path_in_any_case_means_the_file_as_it_is_spelt_on_disk() {
    let (sandbox, _) = python(&[]);
    let mut mcp = sandbox.serve();
    for path in ["ORDERS.py".to_owned(), sandbox.root.join("Orders.PY").to_str().unwrap().to_lowercase()] {
        assert_complete(
            &mcp.call(FIND_REFERENCES, json!({ "name_path": "find", "relative_path": path })),
            &USES_OF_FIND,
        );
    }
    mcp.call("replace_content", json!({ "relative_path": "APP.PY", "needle": "(1)", "repl": "(2)" }));
    assert_holds(&mcp.call("list_dir", json!({})), "\napp.py");
}

#[test]
fn a_file_that_another_program_holds_stops_the_whole_change() {
    const SHARE_READ_ONLY: u32 = 1;
    let (sandbox, _) = python(&[]);
    let edit = |file: &str| json!({ "op": "replace_text", "relative_path": file, "needle": "def ", "repl": "def x" });
    let (mut mcp, edits) = (sandbox.serve(), json!({ "edits": [edit("app.py"), edit("orders.py")] }));
    let held = std::fs::File::options().read(true).share_mode(SHARE_READ_ONLY).open(sandbox.root.join("orders.py"));
    assert_holds(&mcp.error("apply_edits", edits.clone()), "orders.py");
    assert_eq!((&*sandbox.read("app.py"), sandbox.root.read_dir().unwrap().count()), (PYTHON[0].1, PYTHON.len()));
    drop(held.unwrap());
    assert_holds(&mcp.call("apply_edits", edits), "wrote change");
}
