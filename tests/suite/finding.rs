use serde_json::{Value, json};
use symbridge_tests::{Mcp, Sandbox, assert_holds, assert_lacks, places};

use crate::sandbox;

const SERVICE: &str = "namespace Shop.Core;

/// <summary>Keeps orders.</summary>
[Audited]
public partial class OrderService : IOrders
{
    private int _count;

    public Order Find(int id) => Load(id); // Find

    public Order Find(string name)
    {
        return Find(name.Length);
    }
}
";

fn shop() -> Sandbox {
    sandbox(&[
        ("src/OrderService.cs", SERVICE),
        (
            "src/OrderService.Loading.cs",
            "namespace Shop.Core;\npartial class OrderService\n{\n    Order Load(int id) => null;\n}\n",
        ),
        ("a.tests/FakeService.cs", "class Fake { void Find() { Log(\"Find\"); real.Find(1); } }"),
        ("web/finder.ts", "export function findAll(): void {}"),
    ])
}

/// Every page of an answer, following the cursors that it prints.
fn pages(mcp: &mut Mcp, tool: &str, mut arguments: Value) -> Vec<String> {
    let mut pages = vec![mcp.call(tool, arguments.clone())];
    while let Some((_, cursor)) = pages.last().unwrap().rsplit_once("cursor=") {
        arguments["cursor"] = cursor.trim_matches('"').into();
        pages.push(mcp.call(tool, arguments.clone()));
    }
    pages
}

#[test]
fn matches_are_grouped_by_file_with_tests_last() {
    let expected = "3 matches for Find (syntax)
src/OrderService.cs
  9 method OrderService/Find[0]: public Order Find(int id)
  11-14 method OrderService/Find[1]: public Order Find(string name)
a.tests/FakeService.cs
  1 method Fake/Find: void Find()";
    assert_eq!(shop().call("find_symbol", json!({ "name_path_pattern": "Find" })), expected);
}

#[test]
fn every_way_of_narrowing_works_cold_and_warm() {
    let cases = [
        (json!({ "name_path": "Shop.Core.OrderService.Find(string)" }), vec!["src/OrderService.cs:11-14"]),
        (json!({ "name_path": "Find", "relative_path": "a.tests\\" }), vec!["a.tests/FakeService.cs:1"]),
        (
            json!({ "name_path": "Fake/Find[1]", "match_overloads": true, "max_matches": 2 }),
            vec!["src/OrderService.cs:9", "src/OrderService.cs:11-14"],
        ),
        (json!({ "name_path": "Order*/L?ad" }), vec!["src/OrderService.Loading.cs:4"]),
        (json!({ "name_path": "FINDa", "substring_matching": true }), vec!["web/finder.ts:1"]),
        (json!({ "name_path": "OrderService/*", "exclude_kinds": "method" }), vec!["src/OrderService.cs:7"]),
        (json!({ "name_path": "OrderService" }), vec!["src/OrderService.cs:4-15", "src/OrderService.Loading.cs:2-5"]),
    ];
    let indexed = shop();
    indexed.run(&["index", ".", "--syntax-only"]);
    for (arguments, expected) in cases {
        assert_eq!(places(&shop().call("find_symbol", arguments.clone())).0, expected, "cold {arguments}");
        assert_eq!(places(&indexed.call("find_symbol", arguments.clone())).0, expected, "warm {arguments}");
    }
}

#[test]
fn a_large_file_answers_the_same_from_its_slices() {
    let class = |n: usize| {
        format!(
            "class C{n}<T> {{ class Inner {{ void Run() {{ }} }} void Run() {{ }} void Run(int a) {{ }} int F{n}; }}\n"
        )
    };
    let text = format!("namespace Big.Api {{\n{}}}", (0..200).map(class).collect::<String>());
    let (builder, sandbox) = (sandbox(&[("big.cs", &text)]), sandbox(&[("big.cs", &text)]));
    let export = builder.outside().join("export");
    builder.run(&["index", "--syntax-only", "--export", export.to_str().unwrap()]);
    sandbox.run(&["index", "--syntax-only", "--import", export.to_str().unwrap()]);
    let mut mcp = sandbox.serve();
    for name in ["C7", "Api/C199<T>/Run", "Inner/Run", "F1?", "C42/Run(int)", "Big/Api"] {
        let mut rows = |path: &str| {
            let answer = mcp.call(
                "find_symbol",
                json!({ "name_path": name, "relative_path": path, "limit": 9, "include_body": true }),
            );
            answer.split_once('\n').unwrap().1.to_owned()
        };
        assert_eq!(rows("."), rows("big.cs"), "{name}");
    }
}

#[test]
fn no_match_offers_the_nearest_names() {
    let sandbox = shop();
    let offered = |name: &str| places(&sandbox.call("find_symbol", json!({ "name_path": name }))).0;
    assert_eq!(offered("OrderService/Find[2]"), ["src/OrderService.cs:9", "src/OrderService.cs:11-14"]);
    assert_eq!(offered("OrderService/Laod"), ["src/OrderService.Loading.cs:4"]);
    assert_eq!(offered("Wrong/Load"), ["src/OrderService.Loading.cs:4"]);
    assert_eq!(offered("find_all"), ["web/finder.ts:1"]);
    assert_eq!(sandbox.call("find_symbol", json!({ "name_path": "Zebra" })), "0 matches for Zebra (syntax)");
}

#[test]
fn bodies_follow_the_outline_and_are_printed_as_they_are() {
    let answer = shop().call("find_symbol", json!({ "name_path": "OrderService/Find", "include_body": true }));
    let (outline, bodies) = answer.split_once("\n\n").unwrap();
    assert_eq!(places(outline).0.len(), 2);
    assert_holds(bodies, "src/OrderService.cs 11-14 OrderService/Find[1] hash=");
    assert!(bodies.ends_with("\n    public Order Find(string name)\n    {\n        return Find(name.Length);\n    }"));
}

#[test]
fn a_body_that_does_not_fit_says_how_to_get_it() {
    let big = format!("def big():\n{}", "    step()\n".repeat(4000));
    let sandbox = sandbox(&[("a.py", &big)]);
    let answer = sandbox.call("find_symbol", json!({ "name_path": "big", "include_body": true }));
    assert_holds(
        &answer,
        "find_symbol name_path_pattern=\"big\" relative_path=\"a.py\" include_body=true max_answer_chars=",
    );
    let chars = answer.rsplit_once('=').unwrap().1;
    let whole =
        sandbox.call("find_symbol", json!({ "name_path": "big", "include_body": true, "max_answer_chars": chars }));
    assert!(whole.ends_with(big.trim_end()));
}

#[test]
fn info_adds_what_the_signature_leaves_out() {
    let arguments = json!({ "name_path": "OrderService", "relative_path": "src/OrderService.cs", "include_info": true, "depth": 1 });
    let expected = "    path: /Shop/Core/OrderService\n    attributes: [Audited]\n    doc: Keeps orders.\n    7 private int _count\n";
    assert_holds(&shop().call("find_symbol", arguments), expected);
}

#[test]
fn a_file_overview_shows_types_and_their_members() {
    let sandbox = shop();
    let rows = |arguments: Value| {
        sandbox.call("get_symbols_overview", arguments).lines().skip(2).collect::<Vec<_>>().join("\n")
    };
    let expected = "  1-15 namespace Shop.Core
  4-15 public partial class OrderService : IOrders
    7 private int _count
    9 Find[0]: public Order Find(int id)
    11-14 Find[1]: public Order Find(string name)";
    assert_eq!(rows(json!({ "relative_path": sandbox.root.join("src/OrderService.cs") })), expected);
    assert!(rows(json!({ "relative_path": "src/OrderService.cs", "depth": 0 })).ends_with("IOrders (+3)"));
    let closed = json!({ "relative_path": "src/OrderService.cs", "depth": 0, "auto_descend_containers": false });
    assert_eq!(rows(closed), "  1-15 namespace Shop.Core (+1)");
}

#[test]
fn a_small_folder_is_outlined_and_a_large_one_is_mapped() {
    let sandbox = shop();
    let outlined = sandbox.call("get_symbols_overview", json!({ "relative_path": "src" }));
    assert_eq!(places(&outlined).0, ["src/OrderService.Loading.cs:2-5", "src/OrderService.cs:4-15"]);
    (0..60).for_each(|n| sandbox.write(&format!("lib/deep/part{}/file{n}.py", n % 2), "x = 1\n".repeat(n)));
    let map = sandbox.call("get_symbols_overview", json!({ "relative_path": "." }));
    assert!(map.starts_with("64 source files: 60 python, 3 csharp, 1 typescript (syntax)"), "{map}");
    assert_holds(&map, "\nlib/deep/part1/ 30 files: file59.py file57.py");
}

#[test]
fn a_name_with_thousands_of_uses_gives_the_total_and_then_pages() {
    let sandbox = sandbox(&[("lib.py", "def step(): pass")]);
    (0..10).for_each(|n| sandbox.write(&format!("user{n}.py"), "step()\n".repeat(500)));
    let pages =
        pages(&mut sandbox.serve(), "find_referencing_symbols", json!({ "name_path": "step", "mode": "syntax" }));
    assert!(
        pages
            .iter()
            .all(|page| page.starts_with("5000 uses of the name step in 10 files (syntax)") && page.len() <= 8000)
    );
    let rows: std::collections::BTreeSet<_> = pages.iter().flat_map(|page| places(page).1).collect();
    assert_eq!(rows.len(), 5000);
}

#[test]
fn a_cursor_notices_that_the_list_has_changed() {
    let sandbox = shop();
    let mut mcp = sandbox.serve();
    assert_eq!(pages(&mut mcp, "find_symbol", json!({ "name_path": "Find", "limit": 1 })).len(), 3);
    sandbox.write("more.py", "def Find(): pass");
    assert_holds(&mcp.call("find_symbol", json!({ "name_path": "Find", "cursor": "1/3" })), "The list has changed");
}

#[test]
fn uses_by_name_leave_out_declarations_comments_and_strings() {
    let arguments = json!({ "name_path": "Find", "mode": "syntax", "context_lines_before": 1 });
    let expected = "2 uses of the name Find in 2 files (syntax)
unverified, by name only:
a.tests/FakeService.cs
  1 Fake/Find: class Fake { void Find() { Log(\"Find\"); real.Find(1); } }
src/OrderService.cs
  12- {
  13 OrderService/Find[1]: return Find(name.Length);";
    assert_eq!(shop().call("find_referencing_symbols", arguments), expected);
}

#[test]
fn a_name_for_several_symbols_lists_them_and_each_reads_back() {
    let sandbox = shop();
    let mut mcp = sandbox.serve();
    let error = mcp.error("get_symbol_info", json!({ "name_path": "Find" }));
    assert!(error.starts_with("ambiguous: Find names 3 symbols"), "{error}");
    for row in error.lines().filter(|line| line.starts_with("  ")) {
        let name = row.split(' ').nth(4).unwrap().trim_end_matches(':');
        assert_holds(&mcp.call("get_symbol_info", json!({ "name_path": name })), &format!("method {name} (syntax)"));
    }
    assert_eq!(
        places(&mcp.call("get_symbol_info", json!({ "name_path": "OrderService" })))
            .0
            .iter()
            .filter(|it| it.contains('-'))
            .count(),
        2
    );
    assert!(mcp.error("find_referencing_symbols", json!({ "name_path": "Fnid" })).starts_with("not_found: "));
}

#[test]
#[cfg(unix)]
fn paths_stay_inside_the_project() {
    let sandbox = shop();
    sandbox.write("../secret/Key.cs", "class Key { }");
    std::os::unix::fs::symlink("../secret", sandbox.root.join("link")).unwrap();
    for path in ["../secret/Key.cs", "link/Key.cs", "src/../../secret", "/etc"] {
        let answer = sandbox.call("get_symbols_overview", json!({ "relative_path": path }));
        assert!(answer.starts_with("outside_project: "), "{answer}");
        assert_lacks(&answer, "class Key");
    }
    assert_holds(
        &sandbox.call("get_symbols_overview", json!({ "relative_path": "OrderService.cs" })),
        "Try src/OrderService.cs",
    );
}

#[test]
fn syntax_errors_are_admitted_where_they_could_hide_a_match() {
    let sandbox = sandbox(&[("a.py", "def good(): pass\n\n\n\n\ndef other(): pass\n) ] def ( Hidden class\n")]);
    assert_holds(
        &sandbox.call("find_symbol", json!({ "name_path": "Hidden" })),
        "(partial: syntax errors may hide a match in a.py)",
    );
    assert_holds(&sandbox.call("find_symbol", json!({ "name_path": "good" })), "(syntax)");
    assert_holds(
        &sandbox.call("get_symbols_overview", json!({ "relative_path": "a.py" })),
        "(partial: syntax errors may hide",
    );
}

#[test]
fn a_module_may_stand_before_a_name_where_no_type_does() {
    let sandbox = sandbox(&[
        ("src/lines.rs", "pub fn count() {}\n"),
        ("src/words/mod.rs", "pub fn count() {}\n"),
        ("shop/orders.py", "class Cart:\n    def count(self): ...\n"),
        ("one/utils.py", "def count(): ...  # utils\n"),
        ("two/utils.py", "def count(): ...\n"),
        ("Cart.py", "def count(): ...\n"),
    ]);
    let files = |name: &str| {
        let answer = sandbox.call("find_symbol", json!({ "name_path": name }));
        answer.lines().skip(1).filter(|it| !it.starts_with(' ')).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(files("lines::count"), "src/lines.rs");
    assert_eq!(files("crate::words::count"), "src/words/mod.rs");
    assert_eq!(files("shop.orders.Cart.count"), "shop/orders.py");
    assert_eq!(files("utils.count"), "one/utils.py two/utils.py");
    assert_eq!(files("Cart.count"), "shop/orders.py");
    let replace = |name| sandbox.call("replace_symbol_body", json!({ "name_path": name, "body": "def count(): pass" }));
    assert_holds(&replace("utils.count"), "ambiguous:");
    replace("two.utils.count");
    assert_eq!(sandbox.read("two/utils.py"), "def count(): pass\n");
}
