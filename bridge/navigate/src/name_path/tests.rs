//! These tests read name paths, match them and print them.

use symbridge_cache::syntax::{Grammar, Outline, outline};
use symbridge_cache::text::{RelPath, Source};

use super::{NamePath, print};

const SHOP: &str = "namespace Shop.Core {
    class Repo { Repo() {} void Find() {} }
    class Repo<T> {
        void Find(int id) {}
        void Find(System.String? name, ref List<(int, T)> into) {}
        int this[int at] => 0;
        static int operator /(Repo<T> a, int b) => 0;
        static implicit operator List<int>(Repo<T> a) => null;
    }
}
namespace Other { class Repo { } }";

fn outlined(file: &str, text: &str) -> (Grammar, Outline) {
    let grammar = Grammar::for_path(&RelPath::parse(file)).unwrap();
    (grammar, outline(grammar, &Source::new(text.into())))
}

/// The lines of the symbols in `SHOP` that `pattern` matches.
fn lines(pattern: &NamePath) -> Vec<u32> {
    let (grammar, outline) = outlined("a.cs", SHOP);
    let ids = (0..outline.symbols.len()).filter(|&id| pattern.fit(grammar, &outline, id).is_some());
    ids.map(|id| outline.symbols[id].lines.0).collect()
}

#[test]
fn every_spelling_finds_its_symbols() {
    let cases: [(&str, &[u32]); 17] = [
        ("Find", &[2, 4, 5]),
        ("Repo<T>/Find", &[4, 5]),
        ("Shop.Core.Repo<>.Find[1]", &[5]),
        ("/Shop/Core/Repo/Find/", &[2, 4, 5]),
        ("/Core/Repo", &[]),
        ("Other::Repo", &[11]),
        ("Find()", &[2]),
        ("Find(int)", &[4]),
        ("Find (int id)", &[4]),
        ("Find(String, ref List<(int, T)> into)", &[5]),
        ("Find(*, *)", &[5]),
        ("F?n*", &[2, 4, 5]),
        ("O*/*", &[11]),
        ("this[int]", &[6]),
        ("Repo/operator/", &[7]),
        ("`operator List<int>`", &[8]),
        ("find", &[]),
    ];
    for (pattern, expected) in cases {
        assert_eq!(lines(&NamePath::parse(pattern).unwrap()), expected, "{pattern}");
    }
    assert_eq!(lines(&NamePath::parse("Repo<T>/IND").unwrap().as_substring()), [4, 5]);
}

#[test]
fn printed_paths_are_short_where_they_can_be() {
    let (grammar, outline) = outlined("a.cs", SHOP);
    let printed: Vec<_> = (0..outline.symbols.len()).map(|id| print(grammar, &outline, id)).collect();
    let expected = [
        "Shop/Core",
        "/Shop/Core/Repo",
        "Repo/Repo",
        "Repo/Find",
        "Repo<T>",
        "Repo<T>/Find[0]",
        "Repo<T>/Find[1]",
        "Repo<T>/this",
        "Repo<T>/operator /",
        "Repo<T>/`operator List<int>`",
        "Other",
        "/Other/Repo",
    ];
    assert_eq!(printed, expected);
}

#[test]
fn odd_names_read_back() {
    let files = [
        ("a.ts", "declare module 'a/b.c' { const x: 1 }\nclass A { 'x`y'() {} [Symbol.iterator]() {} }"),
        ("a.rb", "class A\n def [](i) end\n def ok?() end\n def <=>(o) end\n def /(o) end\nend"),
        ("a.cpp", "struct A { int operator()(int); int operator<<(int); operator bool(); ~A(); };"),
        ("a.sh", "lib::run.all() { :; }"),
    ];
    for (file, text) in files {
        let (grammar, outline) = outlined(file, text);
        assert!(!outline.symbols.is_empty());
        for id in 0..outline.symbols.len() {
            let printed = print(grammar, &outline, id);
            assert!(NamePath::parse(&printed).unwrap().fit(grammar, &outline, id).is_some(), "{printed}");
        }
    }
}

#[test]
fn malformed_paths_are_refused() {
    for text in ["", "/", "a//b", "Find(int", "`open", "Find[0]x", "<T>", &"a/".repeat(2000)] {
        assert!(NamePath::parse(text).is_err(), "{text}");
    }
}

#[test]
fn fuzzed_name_paths_are_matched_or_refused() {
    let (grammar, outline) = outlined("a.cs", SHOP);
    let seeds = [
        "/Shop/Core/Repo<T>/Find[1]",
        "Repo::Find(System.String? a, ref List<(int, *)>)",
        "R*.operator /",
        "`a``/b`/F?nd",
    ];
    crate::fuzzer::fuzz(&seeds, |text| {
        let Ok(read) = NamePath::read(text) else { return };
        for pattern in [read.as_substring(), read.leaf_only(), read.with_leaf("Find")] {
            for id in 0..outline.symbols.len() {
                pattern.fit(grammar, &outline, id);
            }
            pattern.leaf_fragment();
        }
    });
}
