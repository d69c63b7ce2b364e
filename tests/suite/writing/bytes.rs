//! Seeded files in every encoding and with every line end: an edit changes its own bytes only.

use fastrand::Rng;

use super::*;

const CASES: u64 = 240;
const ENDINGS: [&str; 3] = ["\n", "\r\n", "\r"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Saving {
    Utf8,
    Utf8Marked,
    Utf16Le,
    Utf16Be,
    Latin1,
}

impl Saving {
    const ALL: [Self; 5] = [Self::Utf8, Self::Utf8Marked, Self::Utf16Le, Self::Utf16Be, Self::Latin1];

    fn bytes(self, text: &str) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8Marked => marked.into(),
            Self::Utf16Le => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Latin1 => text.chars().map(|c| c as u8).collect(),
        }
    }

    fn noise(self, random: &mut Rng) -> String {
        let pieces: &[&str] = if self == Self::Latin1 {
            &["é", "ß ", "a", "$1"]
        } else {
            &["😀", "𝒳", "é", "中", "e\u{301}", "a", "$1", "\\\\n"]
        };
        (0..random.usize(1..5)).map(|_| *random.choice(pieces).unwrap()).collect()
    }
}

/// A file, an edit to it, and the file as it must be afterwards.
struct Case {
    file: String,
    before: Vec<u8>,
    edit: Value,
    after: Vec<u8>,
}

fn case(seed: u64) -> Case {
    let random = &mut Rng::with_seed(seed);
    let (saving, is_mixed, usual) = (*random.choice(&Saving::ALL).unwrap(), random.bool(), random.usize(..3));
    let (extension, head, indent, tail) = *random
        .choice(&[
            ("cs", "class É {", "    ", "}"),
            ("ts", "class É {", "\t", "}"),
            ("py", "class É:", "  ", "end = 0"),
        ])
        .unwrap();
    let field = |name: &str, value: &str| match extension {
        "cs" => format!("string {name} = \"{value}\";"),
        "ts" => format!("{name} = \"{value}\";"),
        _ => format!("{name} = \"{value}\""),
    };
    let fields: Vec<String> = (0..4).map(|n| field(&format!("f{n}"), &saving.noise(random))).collect();
    let lines =
        [head.to_owned()].into_iter().chain(fields.iter().map(|it| format!("{indent}{it}"))).chain([tail.to_owned()]);
    let mut lines: Vec<(String, &str)> =
        lines.map(|line| (line, ENDINGS[if is_mixed { random.usize(..3) } else { usual }])).collect();
    lines[5].1 = if random.bool() { "" } else { lines[5].1 };
    let text =
        |lines: &[(String, &str)]| saving.bytes(&lines.iter().flat_map(|(line, end)| [line, *end]).collect::<String>());
    let (before, at, new) = (text(&lines), random.usize(..4), field("g", &saving.noise(random)));
    let (file, new_line) = (format!("s{seed}.{extension}"), (format!("{indent}{new}"), lines[at + 1].1));
    let by_symbol = |op: &str| json!({ "op": op, "name_path": format!("f{at}"), "relative_path": file, "body": new });
    let (edit, replaced, new_lines) = match random.usize(..5) {
        0 => (by_symbol("replace_symbol"), 1..2, vec![new_line]),
        1 => (by_symbol("insert_before"), 1..1, vec![new_line]),
        2 => (by_symbol("insert_after"), 2..2, vec![new_line]),
        3 => (with(by_symbol("delete_symbol"), "body", Value::Null), 1..2, vec![]),
        _ => (replace_text(&file, &fields[at], &new), 1..2, vec![new_line]),
    };
    lines.splice(at + replaced.start..at + replaced.end, new_lines);
    Case { file, before, edit, after: text(&lines) }
}

#[test]
fn bytes_outside_an_edit_never_change_its_patch_applies_and_undo_restores() {
    let sandbox = sandbox(&[(".symbridge/project.yml", "encoding: windows-1252")]);
    let (mut mcp, patch_file) = (sandbox.serve(), sandbox.outside().join("answer.patch"));
    for seed in 0..CASES {
        let Case { file, before, edit, after } = case(seed);
        let on_disk = || std::fs::read(sandbox.root.join(&file)).unwrap();
        sandbox.write(&file, &before);
        let answer = mcp.call("apply_edits", json!({ "edits": [edit] }));
        assert_eq!(on_disk(), after, "seed {seed}: {answer}");
        mcp.call("apply_change", json!({ "undo": true }));
        assert_eq!(on_disk(), before, "seed {seed}");

        std::fs::write(&patch_file, &answer).unwrap();
        let saved = answer.split_once("the exact patch is ").map(|(_, rest)| rest.lines().next().unwrap());
        sandbox.git(&["apply", "--whitespace=nowarn", saved.unwrap_or(patch_file.to_str().unwrap())]);
        assert_eq!(on_disk(), after, "seed {seed}: {answer}");
    }
}

#[test]
#[cfg(unix)]
fn a_patch_of_many_files_with_odd_names_applies() {
    let long: String = (0..40).map(|n| format!("line {n}\n")).collect();
    let sandbox = sandbox(&[("a b#%20é.txt", &long), ("q\"uote.txt", "no end")]);
    let edits = [
        replace_text("a b#%20é.txt", "line 0\n", "first\nsecond\nline 0\n"),
        replace_text("a b#%20é.txt", "line 20\nline 21\n", ""),
        replace_text("a b#%20é.txt", "line 39\n", "line 39\nlast"),
        replace_text("q\"uote.txt", "end", "end\n"),
        create_file("empty.txt", ""),
        create_file("new/n.txt", "n\n"),
    ];
    let preview = sandbox.serve().call("apply_edits", json!({ "edits": edits, "preview": true }));
    let (before, patch) = (snapshot(&sandbox.root), sandbox.outside().join("answer.patch"));
    std::fs::write(&patch, preview).unwrap();
    sandbox.call("apply_change", json!({}));
    let written = snapshot(&sandbox.root);
    sandbox.git(&["apply", "--reverse", patch.to_str().unwrap()]);
    assert_eq!(snapshot(&sandbox.root), before);
    sandbox.git(&["apply", patch.to_str().unwrap()]);
    assert_eq!(snapshot(&sandbox.root), written);
}
