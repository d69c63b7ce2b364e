use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks};

use super::{PRICES, shop};

const REVIEW: &str = "review_changes";

#[test]
fn a_change_comes_with_its_users_and_tests_and_layout_is_no_change() {
    let shop = shop();
    assert_eq!(shop.call(REVIEW, json!({})), "no file has changed since HEAD (complete)");
    shop.replace("src/Prices.cs", "- 7", "- 8");
    shop.replace("src/Checkout.cs", "return orders", "// Any will do.\n return\n orders");
    assert_eq!(
        shop.call(REVIEW, json!({})),
        "1 changed declaration in 2 files since HEAD, 1 only in layout and comments; public API unchanged (syntax)\n\
         other changes:\nsrc/Prices.cs\n  5-8 Prices/Discounted body changed\n\
         used by code that has not changed:\nsrc/Prices.cs\n  5-8 Prices/Discounted, 1 by name: Orders/Find\n\
         tests: 1 of 1 test affected by 1 changed declaration (syntax)\n\
         tests/Tests.cs\n  1 Tests/Buys > Checkout/Run > Orders/Find > Prices/Discounted"
    );
}

#[test]
fn a_removed_function_names_the_only_new_one_that_has_its_body() {
    let shop = shop();
    shop.replace("src/Prices.cs", "Discounted", "Reduced");
    assert_holds(&shop.call(REVIEW, json!({})), ", and Prices/Reduced has its body");
    shop.replace("src/Prices.cs", "- 7", "- 8");
    let review = shop.call(REVIEW, json!({}));
    assert_holds(&review, "Prices/Discounted removed");
    assert_lacks(&review, "has its body");
}

#[test]
fn each_change_to_the_public_api_is_marked() {
    let cases = [
        ("cs", "public class A { public void M() {} }", "public class A { }", "1 breaking, 0 additive"),
        (
            "cs",
            "public class A { public void M() {} }",
            "public class A { internal void M() {} }",
            "1 breaking, 0 additive",
        ),
        (
            "cs",
            "public class A { public void M() {} }",
            "public class A { public void M(int a = 1) {} }",
            "1 breaking, 0 additive",
        ),
        ("cs", "public class A { }", "public sealed class A { }", "1 breaking, 0 additive"),
        ("cs", "public interface I { }", "public interface I { void M(); }", "1 breaking, 0 additive"),
        ("cs", "namespace N; public class A { }", "namespace O; public class A { }", "1 breaking, 0 additive"),
        (
            "cs",
            "public class A { public int P { get; set; } }",
            "public class A { public int P { get; private set; } }",
            "1 breaking, 0 additive",
        ),
        ("cs", "public interface I { }", "public interface I { int M() => 1; }", "0 breaking, 1 additive"),
        ("cs", "public class A { }", "public class A : IDisposable { }", "0 breaking, 1 additive"),
        (
            "cs",
            "public class A { protected void M() {} }",
            "public class A { public void M() {} }",
            "0 breaking, 1 additive",
        ),
        (
            "cs",
            "public class A { public int P { get; } }",
            "public class A { public int P { get; set; } }",
            "0 breaking, 1 additive",
        ),
        (
            "cs",
            "public class A { public int P { get; } }",
            "public class A { public int P { get; private set; } }",
            "unchanged",
        ),
        (
            "cs",
            "public class A { public Task M() => null; }",
            "public class A { [Pure] public async Task M() { } }",
            "unchanged",
        ),
        ("cs", "public class A { public override string ToString() => null; }", "public class A { }", "unchanged"),
        ("cs", "class A { public void M() {} }", "class A { }", "unchanged"),
        ("py", "def f(a): pass\n", "def f(a, b=1, *more): pass\n", "0 breaking, 1 additive"),
        ("cs", "public class A { }", "public class A { public A(int a) {} }", "1 breaking, 0 additive"),
        ("rs", "pub enum E { A }", "pub enum E { A, B }", "1 breaking, 0 additive"),
        ("rs", "#[non_exhaustive] pub enum E { A }", "#[non_exhaustive] pub enum E { A, B }", "0 breaking, 1 additive"),
        ("rs", "pub trait T { fn a() {} }", "pub trait T { fn a(); }", "1 breaking, 0 additive"),
        ("rs", "#[derive(Clone, Debug)] pub struct S;", "#[derive(Debug)] pub struct S;", "1 breaking, 0 additive"),
        ("rs", "pub use a::{B, C};", "pub use a::{B, D};", "1 breaking, 1 additive"),
        (
            "ts",
            "export { a, b } from './c';\nexport * from './d';",
            "export { a } from './c';",
            "2 breaking, 0 additive",
        ),
        (
            "py",
            "class A:\n  @property\n  def p(self): pass\n",
            "class A:\n  def p(self): pass\n",
            "1 breaking, 0 additive",
        ),
        ("py", "def f(a): pass\n", "def f(a, b): pass\n", "1 breaking, 0 additive"),
        ("py", "def _f(a): pass\nK = 1\n", "K = 2\n", "unchanged"),
        ("ts", "export function f(): void {}", "export function f(a?: number): void {}", "0 breaking, 1 additive"),
        ("ts", "function f() {}\nexport { f };", "function f() {}", "1 breaking, 0 additive"),
        ("rs", "struct S; impl S { pub fn f() {} }", "struct S; impl S { }", "unchanged"),
        ("rs", "pub struct S; impl S { pub fn f() {} }", "pub struct S;", "1 breaking, 0 additive"),
        ("go", "package a\nfunc F() {}\nfunc g() {}\n", "package a\nfunc F(a int) {}\n", "1 breaking, 0 additive"),
    ];
    let sandbox = crate::repository(&[("keep.txt", "")]);
    let mut mcp = sandbox.serve();
    for (at, (extension, before, after, verdict)) in cases.into_iter().enumerate() {
        let path = format!("case{at}.{extension}");
        sandbox.write(&path, before);
        sandbox.commit_all();
        sandbox.write(&path, after);
        let answer = mcp.call(REVIEW, json!({}));
        assert!(answer.lines().next().unwrap().contains(verdict), "{before} -> {after}: {answer}");
    }
}

#[test]
fn a_move_is_one_change_and_what_still_names_a_removal_is_listed() {
    let shop = shop();
    std::fs::remove_file(shop.root.join("src/Prices.cs")).unwrap();
    shop.write("src/Money/Rules.cs", PRICES);
    let moved = shop.call(REVIEW, json!({}));
    assert_holds(&moved, "1 changed declaration in 2 files since HEAD; public API unchanged");
    assert_holds(&moved, "  2-9 Prices moved from src/Prices.cs\n");
    shop.replace("src/Money/Rules.cs", "Discounted", "Reduced");
    let renamed = shop.call(REVIEW, json!({}));
    assert_holds(&renamed, "breaking:\nsrc/Prices.cs\n  5-8 Prices/Discounted removed");
    assert_holds(&renamed, "additive:\nsrc/Money/Rules.cs\n  5-8 Prices/Reduced added");
    assert_holds(&renamed, "removed, and still named:\n  Discounted, by name: Orders/Find (src/Orders.cs:6)\n");
}

#[test]
fn two_commits_are_compared_as_they_were_without_a_checkout() {
    let shop = shop();
    shop.replace("src/Prices.cs", "- 7", "- 8");
    shop.commit_all();
    let then = shop.call(REVIEW, json!({ "git_base": "HEAD^", "git_head": "HEAD" }));
    std::fs::remove_file(shop.root.join("src/Orders.cs")).unwrap();
    shop.write("src/Prices.cs", "class Other { int New() => new Prices().Discounted(1); }");
    assert_eq!(shop.call(REVIEW, json!({ "git_base": "HEAD^", "git_head": "HEAD" })), then);
    assert_holds(&then, "1 by name: Orders/Find");
    assert_holds(&shop.call(REVIEW, json!({ "git_base": "HEAD", "git_head": "HEAD^" })), "Discounted body changed");
    assert_holds(&shop.call(REVIEW, json!({ "git_head": "--output=x" })), "invalid_argument:");
    let listing = shop.call(REVIEW, json!({ "max_changed_files": 1 }));
    assert_holds(&listing, "2 files changed since HEAD (partial: too many to review;");
    assert_lacks(&listing, "Discounted");
}

#[test]
fn a_handoff_is_refused_for_new_errors_and_says_what_was_not_checked() {
    let shop = shop();
    shop.replace("src/Prices.cs", "int price)", "long price)");
    let body = shop.call(REVIEW, json!({ "handoff": true }));
    assert_holds(&body, "## Breaking changes\n\n- `src/Prices.cs`: ");
    assert_holds(&body, "- Compiler: unverified: ");
    shop.replace("src/Prices.cs", "- 7;", "- ;");
    assert_holds(&shop.call(REVIEW, json!({ "handoff": true })), "refused: the change introduces 1 error");
}

#[test]
fn a_lost_export_breaks_and_a_new_header_hides_no_new_body() {
    let sandbox =
        crate::repository(&[("p/__init__.py", "from .a import one as one\n"), ("p/a.py", "def one(): return 1\n")]);
    sandbox.write("p/__init__.py", "");
    sandbox.write("p/a.py", "@cache\ndef one(): return 2\n");
    let answer = sandbox.call(REVIEW, json!({}));
    assert_holds(&answer, "breaking:\np/__init__.py\n  one is no longer exported\n");
    assert_holds(&answer, "one attributes, parameters or visibility changed, and body changed");
}
