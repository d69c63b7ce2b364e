//! No encoding is guessed, so no text is misread or corrupted.

use symbridge_tests::assert_lacks;

use super::*;

const SETTINGS: &str = ".symbridge/project.yml";
const NAMES_THE_SETTING: &str = "in an unknown encoding, which `encoding` in .symbridge/project.yml can name";

/// An encoding, a word, and its bytes there.
const WORDS: [(&str, &str, &[u8]); 4] = [
    ("windows-1251", "Дом", b"\xc4\xee\xec"),
    ("shift_jis", "表示", b"\x95\x5c\x8e\xa6"),
    ("gbk", "订单", b"\xb6\xa9\xb5\xa5"),
    ("windows-1252", "Größe", b"Gr\xf6\xdfe"),
];

fn bytes_of(sandbox: &Sandbox, path: &str) -> Vec<u8> {
    std::fs::read(sandbox.root.join(path)).unwrap()
}

fn replace(sandbox: &Sandbox, path: &str, old: &str, new: &str) -> String {
    sandbox.call("apply_edits", json!({ "edits": [replace_text(path, old, new)], "verify": "none" }))
}

#[test]
fn a_file_in_an_unknown_encoding_is_indexed_and_edited_as_far_as_ascii_goes() {
    for (_, word, bytes) in WORDS {
        let sandbox = sandbox(&[]);
        let file =
            |size: &str| [b"class Plain { int Size = ", size.as_bytes(), b"; }\nclass ", bytes, b" { }\n"].concat();
        sandbox.write("A.cs", file("1"));
        assert_holds(&sandbox.call("search_for_pattern", json!({ "substring_pattern": "Size" })), "1 file (complete)");
        assert_holds(&sandbox.call("find_symbol", json!({ "name_path": "Plain/Size" })), "1 match");
        for (tool, arguments) in [
            ("search_for_pattern", json!({ "substring_pattern": word })),
            ("find_symbol", json!({ "name_path": word })),
            ("find_referencing_symbols", json!({ "name_path": word, "mode": "syntax" })),
            ("read_file", json!({ "relative_path": "A.cs" })),
        ] {
            assert_holds(&sandbox.call(tool, arguments), NAMES_THE_SETTING);
        }
        assert_holds(&replace(&sandbox, "A.cs", "1", "'×'"), NAMES_THE_SETTING);
        assert_holds(&replace(&sandbox, "A.cs", "1", "2"), "wrote change");
        assert_eq!(bytes_of(&sandbox, "A.cs"), file("2"));
    }
}

#[test]
fn the_setting_or_a_coding_line_makes_it_known() {
    for (label, word, bytes) in WORDS {
        let declared = format!("# -*- coding: {label} -*-\n");
        for (settings, head) in [(format!("encoding: {label}"), ""), ("version: 1".into(), &declared)] {
            let sandbox = sandbox(&[(SETTINGS, &settings)]);
            let file = |value: &[u8]| [head.as_bytes(), b"class ", bytes, b":\n    name = '", value, b"'\n"].concat();
            sandbox.write("a.py", file(b"?"));
            assert_holds(
                &sandbox.call("find_symbol", json!({ "name_path": word })),
                &format!("1 match for {word} (syntax)"),
            );
            assert_holds(&replace(&sandbox, "a.py", "?", "😀"), "cannot hold '😀'");
            assert_holds(&replace(&sandbox, "a.py", "?", word), "wrote change");
            assert_eq!(bytes_of(&sandbox, "a.py"), file(bytes));
        }
    }
}

#[test]
fn the_setting_does_not_change_how_ascii_and_utf8_are_written() {
    let sandbox = sandbox(&[(SETTINGS, "encoding: windows-1251"), ("ascii.txt", "?"), ("utf8.txt", "é ?")]);
    replace(&sandbox, "ascii.txt", "?", "ж");
    replace(&sandbox, "utf8.txt", "?", "ж");
    assert_eq!([sandbox.read("ascii.txt"), sandbox.read("utf8.txt")], ["ж", "é ж"]);
}

#[test]
fn a_stray_byte_stays_and_the_rest_is_utf8() {
    let file = |name: &str| [format!("class Größe {{ int {name}; }}\n// ").as_bytes(), b"\xa9 2009\n"].concat();
    // Serena writes that line for every project, so it says nothing.
    let sandbox = sandbox(&[(".serena/project.yml", "encoding: utf-8")]);
    sandbox.write("A.cs", file("Door"));
    assert_holds(&sandbox.call("find_symbol", json!({ "name_path": "Größe" })), "1 match");
    assert_holds(&replace(&sandbox, "A.cs", "Door", "Tür"), NAMES_THE_SETTING);
    sandbox.write(SETTINGS, "encoding: utf-8");
    assert_holds(&replace(&sandbox, "A.cs", "Door", "Tür"), "wrote change");
    assert_eq!(bytes_of(&sandbox, "A.cs"), file("Tür"));
}

#[test]
fn settings_solutions_and_memories_say_so_too() {
    let sandbox = sandbox(&[("Büro/A.csproj", "<Project />")]);
    sandbox.write("All.slnx", b"<Solution><Project Path='B\xfcro/A.csproj'/></Solution>");
    sandbox.write(".symbridge/memories/style.md", b"B\xfcro");
    let graph = || sandbox.call("get_project_graph", json!({}));
    let memory = || sandbox.call("read_memory", json!({ "memory_name": "style" }));
    assert_holds(&graph(), NAMES_THE_SETTING);
    assert_holds(&memory(), NAMES_THE_SETTING);
    sandbox.write(SETTINGS, b"# B\xfcro\nencoding: cp1252\n");
    assert_lacks(&graph(), "partial");
    assert_eq!(memory(), "Büro");
    sandbox.write(SETTINGS, b"ignored_paths: B\xfcro\n");
    assert_holds(&graph(), "line 1: ignored_paths has bytes that are not UTF-8");
}

#[test]
fn undecoded_text_is_not_carried_into_another_file() {
    let sandbox = sandbox(&[("b.txt", "here")]);
    sandbox.write("a.txt", b"caf\xe9\nrest\n");
    let edits = [replace_text("a.txt", "caf\u{fffd}\n", ""), replace_text("b.txt", "here", "caf\u{fffd}")];
    assert_holds(&sandbox.call("apply_edits", json!({ "edits": edits })), "b.txt would get U+FFFD");
    assert_eq!(sandbox.read("b.txt"), "here");
}

#[test]
fn utf16_without_a_mark_is_named_where_it_matters_until_the_setting_names_it() {
    let sandbox = sandbox(&[("Other.cs", "class Other { }")]);
    sandbox.write("A.cs", "class Wide { }".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    let find = |name: &str| sandbox.call("find_symbol", json!({ "name_path": name }));
    assert_holds(&find("Wide"), NAMES_THE_SETTING);
    assert_holds(&sandbox.call("search_for_pattern", json!({ "substring_pattern": "Wi.e" })), NAMES_THE_SETTING);
    assert_lacks(&find("Other"), "partial");
    sandbox.write(SETTINGS, "encoding: utf-16le");
    assert_holds(&find("Wide"), "1 match for Wide (syntax)");
    assert_holds(&find("Other"), "1 match for Other (syntax)");
}
