//! Previews, refusals, undo, and several edits as one.

use super::*;

#[test]
fn a_write_answers_with_its_id_root_verdict_hash_and_diff() {
    let sandbox = sandbox(&[LIMITS]);
    let answer = sandbox.call("replace_symbol_body", raise_limit());
    assert_holds(
        &answer,
        &format!("wrote change {} to 1 file of {}: unverified: ", id_in(&answer), sandbox.root.display()),
    );
    assert_holds(&answer, "\n-LIMIT = 10\n+LIMIT = 20");
    let read = sandbox.call("find_symbol", json!({ "name_path": "LIMIT", "include_body": true }));
    assert_holds(&answer, &read[read.find("hash=").unwrap()..][..17]);
    assert_holds(&sandbox.call("replace_symbol_body", raise_limit()), "nothing to write");
}

#[test]
fn a_preview_is_written_later_by_its_id_and_undone_in_another_process() {
    let sandbox = sandbox(&[LIMITS]);
    let id = id_in(&sandbox.call("replace_symbol_body", with(raise_limit(), "preview", true)));
    assert_eq!(sandbox.read(LIMITS.0), LIMITS.1);
    assert_holds(&sandbox.call("apply_change", json!({ "undo": true })), "there is nothing to undo");
    assert_holds(&sandbox.call("apply_change", json!({ "id": id })), "wrote change");
    assert_holds(&sandbox.read(LIMITS.0), "LIMIT = 20\n");
    assert_holds(&sandbox.call("apply_change", json!({ "id": id })), "is written already");
    assert_holds(&sandbox.call("apply_change", json!({ "undo": true })), "undid change");
    assert_eq!(sandbox.read(LIMITS.0), LIMITS.1);
    assert_holds(&sandbox.call("apply_change", json!({ "id": "../../x" })), "not_found:");
}

#[test]
fn neither_undo_nor_a_kept_change_overwrites_later_work() {
    let sandbox = sandbox(&[LIMITS]);
    let mut mcp = sandbox.serve();
    let written = id_in(&mcp.call("replace_symbol_body", raise_limit()));
    let kept =
        id_in(&mcp.call("insert_after_symbol", json!({ "name_path": "LIMIT", "body": "A = 1", "preview": true })));
    let later = sandbox.read(LIMITS.0) + "# mine\n";
    sandbox.write(LIMITS.0, &later);
    for arguments in [json!({ "id": written, "undo": true }), json!({ "id": kept })] {
        assert_holds(&mcp.error("apply_change", arguments), "would overwrite later work in limits.py");
    }
    assert_eq!(sandbox.read(LIMITS.0), later);
}

#[test]
fn broken_syntax_is_refused_unless_allowed_and_old_damage_never_blocks() {
    let sandbox = sandbox(&[LIMITS]);
    let mut mcp = sandbox.serve();
    let refusal =
        mcp.error("replace_symbol_body", json!({ "name_path": "check", "body": "def check(size:\n    return 1" }));
    assert!(refusal.starts_with("refused:") && refusal.contains("limits.py\n  4:"), "{refusal}");
    assert_eq!(sandbox.read(LIMITS.0), LIMITS.1);
    mcp.error("apply_change", json!({}));
    mcp.call("apply_change", json!({ "allow_errors": true }));
    mcp.call("insert_before_symbol", json!({ "name_path": "LIMIT", "body": "A = 1" }));
    mcp.call("apply_edits", json!({ "edits": [replace_text(LIMITS.0, "size:", "size):")] }));
    // An undo may bring an error back.
    mcp.call("apply_change", json!({ "undo": true }));
}

#[test]
fn a_stale_hash_writes_nothing() {
    let sandbox = sandbox(&[LIMITS]);
    let read = sandbox.call("find_symbol", json!({ "name_path": "LIMIT", "include_body": true }));
    let edit = with(raise_limit(), "expected_hash", &read[read.find("hash=").unwrap() + 5..][..12]);
    assert_holds(&sandbox.call("replace_symbol_body", with(edit.clone(), "preview", true)), "preview");
    sandbox.write(LIMITS.0, "LIMIT = 11\n");
    assert_holds(&sandbox.call("replace_symbol_body", edit), "conflict:");
    assert_eq!(sandbox.read(LIMITS.0), "LIMIT = 11\n");
}

#[test]
fn a_name_must_mean_exactly_one_declaration() {
    let text = "class A:\n    @property\n    def size(self): ...\n    @size.setter\n    def size(self, value): ...\n";
    let sandbox = sandbox(&[("a.py", text)]);
    let mut mcp = sandbox.serve();
    let edit = |name: &str| json!({ "name_path": name, "body": "def size(self, new): ..." });
    assert_holds(&mcp.error("replace_symbol_body", edit("size")), "ambiguous: size names 2 declarations");
    assert_holds(&mcp.error("replace_symbol_body", edit("si*[1]")), "not_found:");
    mcp.call("replace_symbol_body", edit("A/size[1]"));
    assert_eq!(sandbox.read("a.py"), text.replace("value", "new"));
}

#[test]
fn overloads_and_definitions_in_branches_are_each_addressed() {
    let text = "@overload\ndef read(a: int): ...\n@overload\ndef read(a: str): ...\ndef read(a): ...\n\n\
        if WINDOWS:\n    def home(): return 1\nelse:\n    def home(): return 2\n";
    let sandbox = sandbox(&[("a.py", text)]);
    let mut mcp = sandbox.serve();
    for (name, count, body) in [("read", 3, "def read(a: bytes): ..."), ("home", 2, "def home(): return 3")] {
        let refusal = mcp.error("replace_symbol_body", json!({ "name_path": name, "body": body }));
        assert_holds(&refusal, &format!("ambiguous: {name} names {count} declarations"));
        mcp.call("replace_symbol_body", json!({ "name_path": format!("{name}[1]"), "body": body }));
    }
    assert_eq!(sandbox.read("a.py"), text.replace("str", "bytes").replace('2', "3"));
}

#[test]
fn lines_added_from_outside_do_not_misplace_an_edit() {
    let sandbox = sandbox(&[LIMITS]);
    let mut mcp = sandbox.serve();
    mcp.call("find_symbol", json!({ "name_path": "LIMIT" }));
    sandbox.write(LIMITS.0, format!("import os\n\n{}", LIMITS.1));
    mcp.call("replace_symbol_body", raise_limit());
    assert_eq!(sandbox.read(LIMITS.0), format!("import os\n\n{}", LIMITS.1.replace("10", "20")));
}

#[test]
fn each_edit_of_a_list_sees_the_ones_before() {
    let sandbox = sandbox(&[LIMITS]);
    let before = snapshot(&sandbox.root);
    let edits = json!([
        create_file("new/deep/cart.py", "class Cart:\n    size = 0\n"),
        { "op": "add_member", "name_path": "Cart", "body": "def add(self): ..." },
        { "op": "replace_symbol", "name_path": "add", "relative_path": "new/deep/cart.py", "body": "def put(self): ..." },
        { "op": "delete_symbol", "name_path": "check" },
        with(replace_text(LIMITS.0, r"(\w+) = 10", r"$!1 = '$1\n'"), "mode", "regex"),
    ]);
    assert_holds(&sandbox.call("apply_edits", json!({ "edits": edits })), "to 2 files");
    assert_eq!(sandbox.read("new/deep/cart.py"), "class Cart:\n    size = 0\n\n    def put(self): ...\n");
    assert_eq!(sandbox.read(LIMITS.0), "LIMIT = '$1\\n'\n");
    sandbox.call("apply_change", json!({ "undo": true }));
    assert_eq!(snapshot(&sandbox.root), before);
}

#[test]
fn one_bad_edit_is_named_and_stops_them_all() {
    let sandbox = sandbox(&[LIMITS, ("a.cs", "class A { void F() { } void F(int a) { } void F(long a) { } }")]);
    let (mut mcp, before) = (sandbox.serve(), snapshot(&sandbox.root));
    let delete = |name: &str| json!({ "op": "delete_symbol", "name_path": name });
    let cases = [
        (replace_text(LIMITS.0, "absent", ""), "not_found: edits[1]: needle is not in"),
        (replace_text(LIMITS.0, "LIMIT", "MAX"), "ambiguous: edits[1]: needle is 2 times in limits.py, on lines 1, 5"),
        (with(replace_text(LIMITS.0, "(", ""), "mode", "regex"), "not a valid regular expression"),
        (create_file(LIMITS.0, ""), "conflict: edits[1]: limits.py exists already"),
        (json!({ "op": "add_member", "name_path": "A" }), "edits[1]: body is missing"),
        (with(delete("LIMIT"), "body", "x"), "this op takes no body"),
        (with(delete("LIMIT"), "bdy", "x"), "Did you mean body? edits[1] takes"),
        (delete("F[1]"), "an earlier edit renumbers the overloads"),
    ];
    for (edit, problem) in cases {
        assert_holds(&mcp.error("apply_edits", json!({ "edits": [delete("F[0]"), edit] })), problem);
        assert_eq!(snapshot(&sandbox.root), before);
    }
}

#[test]
fn processes_that_edit_one_file_at_once_lose_nothing() {
    let sandbox = sandbox(&[LIMITS]);
    let insert = |writer: usize| {
        let mut command = sandbox.command(&["serve", "--project", "."]);
        // Windows cannot lock a folder, so there the lock is in the home.
        let home = if cfg!(windows) { 0 } else { writer % 2 };
        command.env("SYMBRIDGE_HOME", sandbox.outside().join(format!("home{home}")));
        let mut mcp = symbridge_tests::Mcp::connect(command);
        let calls: Vec<u64> = (0..8)
            .map(|n| {
                mcp.start_call(
                    "insert_after_symbol",
                    json!({ "name_path": "LIMIT", "body": format!("V{writer}_{n} = 1") }),
                )
            })
            .collect();
        calls.into_iter().for_each(|call| assert_holds(&mcp.answer(call).text, "wrote change"));
    };
    std::thread::scope(|scope| (0..4).for_each(|writer| drop(scope.spawn(move || insert(writer)))));
    assert_eq!(sandbox.read(LIMITS.0).matches(" = 1\n").count(), 32);
}

#[test]
fn deleting_or_renaming_without_a_server_writes_nothing() {
    let sandbox = sandbox(&[LIMITS]);
    assert_holds(
        &sandbox.call("safe_delete_symbol", json!({ "name_path": "check" })),
        "no Python language server is installed",
    );
    assert_holds(&sandbox.call("rename_symbol", json!({ "name_path": "check", "new_name": "fits" })), "unavailable:");
    assert_holds(&sandbox.call("check_compilation", json!({})), "unknown: 0 errors");
    assert_eq!(sandbox.read(LIMITS.0), LIMITS.1);
}

/// As the first release wrote them. They must open in every later one.
#[test]
fn a_change_and_a_journal_of_format_1_are_read() {
    let sandbox = sandbox(&[LIMITS, ("a.txt", "new")]);
    sandbox.call("replace_symbol_body", with(raise_limit(), "preview", true));
    let project = sandbox.home().join("state").read_dir().unwrap().next().unwrap().unwrap().path();
    let header = r#"{"version":1,"title":"2 edits","verify":"auto","objections":[],"notes":[],"renamed":null,"new_folders":[],"files":[{"path":"a.txt","before":3,"after":3,"mode":33188},{"path":"b.txt","before":null,"after":2,"mode":null}]}"#;
    std::fs::write(project.join("changes/0123abcd.change"), format!("{header}\noldnewhi")).unwrap();
    std::fs::write(project.join("changes/pending.json"), r#"{"version":1,"id":"0123abcd","direction":"apply"}"#)
        .unwrap();
    assert_holds(&sandbox.call("get_language_server_status", json!({})), "change 0123abcd was interrupted");
    assert_eq!(sandbox.read("a.txt"), "old");
    sandbox.call("apply_change", json!({ "id": "0123abcd" }));
    assert_eq!([sandbox.read("a.txt"), sandbox.read("b.txt")], ["new", "hi"]);
}

#[test]
fn a_namespace_and_its_namesake_can_each_be_edited() {
    for (file, text, name, body) in [
        ("a.ts", "enum Order { A }\nnamespace Order { }\n", "Order[0]", "enum Order { B }"),
        ("a.rs", "mod parse {}\nfn parse() {}\n", "parse[1]", "fn parse(a: u8) {}"),
    ] {
        let sandbox = sandbox(&[(file, text)]);
        assert_holds(&sandbox.call("replace_symbol_body", json!({ "name_path": name, "body": body })), "wrote change");
        assert_eq!((sandbox.read(file).contains(body), sandbox.read(file).lines().count()), (true, 2));
    }
}

#[test]
fn text_that_stands_twice_is_replaced_only_when_all_of_it_is_asked_for() {
    for tool in ["replace_content", "apply_edits"] {
        let sandbox = crate::sandbox(&[("a.txt", "a.b a.b axb\n")]);
        let mut mcp = sandbox.serve();
        let arguments = |allows_all: bool| {
            let mut edit = json!({
                "relative_path": "a.txt", "needle": "a.b", "repl": "$!1", "allow_multiple_occurrences": allows_all
            });
            if tool == "apply_edits" {
                edit["op"] = "replace_text".into();
                edit = json!({ "edits": [edit] });
            }
            edit
        };
        assert_holds(&mcp.error(tool, arguments(false)), "ambiguous:");
        assert_eq!(sandbox.read("a.txt"), "a.b a.b axb\n");
        mcp.call(tool, arguments(true));
        assert_eq!(sandbox.read("a.txt"), "$!1 $!1 axb\n");
    }
}
