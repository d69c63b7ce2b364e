//! Which C# tests a change reaches, from the index alone.

use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds, assert_lacks};

use super::{LIBRARY, affected_by, chosen, dry_run, test_project};
use crate::repository;

const SHOP: &str = "namespace Shop;
public interface ITax { int On(int price); }
public class Vat : ITax { public int On(int price) => price / 5; }
public class Duty : ITax { public int On(int price) => price / 9; }
public class Cart(ITax tax)
{
    private readonly int _fee = Fees.Flat();
    public int Total(int price) => price + tax.On(price) + _fee;
    public int Total(int price, int count) => price * count;
    public virtual string Label() => \"cart\";
}
public class Basket() : Cart(new Duty()) { public override string Label() => \"basket\"; }
public static class Fees
{
    public static int Flat() => 11;
    public static int[] Steps() => [12];
    public static int Seed() => 13;
    public static int Unused() => 14;
}
";
const TESTS: &str = "namespace Shop.Tests;
public class CartTests
{
    [Fact] public void WithVat() => new Cart(new Vat()).Total(1);
    [Test] public void InBulk() => new Cart(null).Total(1, 2);
    [TestMethod] public void Labels() { Cart cart = new Basket(); cart.Label(); }
}
public class FeeTests
{
    public static int[] Rows => Fees.Steps();
    [Theory, MemberData(nameof(Rows))] public void ByRow(int step) { }
    [Fact] public void Alone() { }
}
public class Seeded { public Seeded() => Fees.Seed(); }
public class FixtureTests : IClassFixture<Seeded> { [Fact] public void Shares() { } }
";
const ALL_OF_SHOP: &str = "WithVat InBulk Labels ByRow Alone Shares";
const VERSIONS: &str = "<Project><ItemGroup>
<PackageVersion Include=\"xunit\" Version=\"1\" />
<PackageVersion Include=\"NUnit\" Version=\"2\" />
</ItemGroup></Project>";

fn shop() -> Sandbox {
    let projects =
        ["Shop", "Shop.Tests", "Mail", "Mail.Tests"].map(|it| format!("<Project Path=\"{it}/{it}.csproj\"/>"));
    repository(&[
        ("All.slnx", &format!("<Solution>{}</Solution>", projects.concat())),
        ("Directory.Build.props", "<Project></Project>"),
        ("Directory.Packages.props", VERSIONS),
        ("README.md", "Shop"),
        ("Shop/Shop.csproj", LIBRARY),
        ("Shop/Shop.cs", SHOP),
        ("Shop/Old.cs", "namespace Shop; class Old { }"),
        ("Shop/Page.razor", "<p>Shop</p>"),
        ("Shop/appsettings.json", "{ \"Shop\": 1 }"),
        ("Shop.Tests/Shop.Tests.csproj", &test_project("Shop", &["xunit"])),
        ("Shop.Tests/Tests.cs", TESTS),
        ("Mail/Mail.csproj", LIBRARY),
        ("Mail/Mail.cs", "public class Mailer { public int Total(int letters) => 21; }"),
        ("Mail.Tests/Mail.Tests.csproj", &test_project("Mail", &["NUnit"])),
        ("Mail.Tests/Tests.cs", "public class MailTests { [Test] public void Sends() => new Mailer().Total(1); }"),
    ])
}

#[test]
fn a_change_selects_the_tests_that_can_run_it() {
    let shop = shop();
    for (why, old, new, tests) in [
        ("an interface", "price / 5", "price / 6", "WithVat"),
        ("an implementation that no test calls", "price / 9", "price / 8", ""),
        ("one overload", "price * count", "count * price", "InBulk"),
        ("an override", "\"basket\"", "\"hamper\"", "Labels"),
        ("an initializer", "11", "1", "WithVat InBulk Labels"),
        ("a data member", "[12]", "[1]", "ByRow"),
        ("a fixture", "13", "1", "Shares"),
        ("layout", "public static int Flat() => 11;", "// Flat.\n public static int Flat()\n => 11;", ""),
    ] {
        let answer = affected_by(&shop, "Shop/Shop.cs", old, new);
        assert_eq!(chosen(&answer), tests, "{why}: {answer}");
    }
}

#[test]
fn the_answer_gives_each_path_and_what_no_test_reaches() {
    let shop = shop();
    assert_eq!(
        affected_by(&shop, "Shop/Shop.cs", "price / 5", "price / 6"),
        "1 of 7 tests affected by 1 changed declaration since HEAD (syntax)\n\
         command: dotnet test Shop.Tests/Shop.Tests.csproj --filter '(FullyQualifiedName=Shop.Tests.CartTests.WithVat)'\n\
         Shop.Tests/Tests.cs\n  4 CartTests/WithVat > Cart/Total[0] > Vat/On"
    );
    assert_holds(&affected_by(&shop, "Shop/Shop.cs", "14", "1"), "no test is known to reach Fees/Unused");
    let shallow = dry_run(&shop, json!({ "name_path": "Vat/On", "max_depth": 1 }));
    assert_holds(&shallow, "(partial: left out 1 test over 1 calls away; max_depth=2 takes them in)");
}

#[test]
fn what_cannot_be_traced_runs_the_dependent_projects_and_says_so() {
    let shop = shop();
    let everything = format!("Sends {ALL_OF_SHOP}");
    for (path, old, new, tests) in [
        ("Shop/Shop.csproj", "/>", "></Project>", ALL_OF_SHOP),
        ("Shop/Page.razor", "Shop", "Store", ALL_OF_SHOP),
        ("Shop/appsettings.json", "1", "2", ALL_OF_SHOP),
        ("Directory.Packages.props", "\"2\"", "\"3\"", "Sends"),
        ("Directory.Build.props", "><", "><PropertyGroup/><", &everything),
    ] {
        let answer = affected_by(&shop, path, old, new);
        assert_holds(&answer, &format!("\nnot narrowed: {path} "));
        assert_eq!(chosen(&answer), tests, "{answer}");
    }
    assert_holds(&affected_by(&shop, "README.md", "Shop", "Store"), "taken to affect no test: README.md");
    std::fs::remove_file(shop.root.join("Shop/Old.cs")).unwrap();
    let deleted = dry_run(&shop, json!({ "affected": true }));
    assert_holds(&deleted, "not narrowed: Shop/Old.cs was deleted, so all tests run in Shop.Tests");
}

#[test]
fn changes_are_counted_from_where_the_branch_left_its_base() {
    let shop = shop();
    shop.git(&["switch", "--create", "others"]);
    shop.replace("Mail/Mail.cs", "21", "22");
    shop.commit_all();
    shop.git(&["switch", "main"]);
    shop.replace("Shop/Shop.cs", "13", "1");
    shop.commit_all();
    assert_holds(&dry_run(&shop, json!({ "affected": true })), "0 tests affected by no change to code since HEAD");
    assert_eq!(chosen(&dry_run(&shop, json!({ "git_base": "others" }))), "Shares");
    assert_eq!(chosen(&dry_run(&shop, json!({ "changed_files": ["Mail/Mail.cs"] }))), "Sends");
    assert_holds(&dry_run(&shop, json!({ "git_base": "nowhere" })), "not_found:");
    assert_holds(&dry_run(&shop, json!({ "git_base": "--output=x" })), "invalid_argument:");
}

#[test]
fn tests_are_listed_by_place_and_by_filter() {
    let shop = shop();
    assert_eq!(chosen(&dry_run(&shop, json!({ "relative_path": "Shop.Tests" }))), ALL_OF_SHOP);
    assert_eq!(chosen(&dry_run(&shop, json!({ "filter": "Name=Alone|MailTests" }))), "Sends Alone");
    assert_holds(&dry_run(&shop, json!({ "filter": "Category=Slow" })), "the list is from before the filter");
    assert_holds(&dry_run(&shop, json!({ "filter": "a)|(b" })), "invalid_argument:");
}

#[test]
fn a_filter_too_long_for_a_command_line_names_classes() {
    let shop = shop();
    let tests: String = (0..600).map(|it| format!("[Fact] public void Case{it}() => Fees.Unused();\n")).collect();
    shop.write("Shop.Tests/Many.cs", format!("namespace Shop.Tests; public class Many {{\n{tests}}}"));
    let answer = dry_run(&shop, json!({ "name_path": "Fees/Unused" }));
    assert_holds(&answer, "600 of 607 tests");
    assert_holds(&answer, "--filter '(FullyQualifiedName~Shop.Tests.Many)'");
    assert_lacks(&answer, "CartTests");
}
