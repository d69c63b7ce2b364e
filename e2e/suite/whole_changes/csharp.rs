use serde_json::json;
use symbridge_tests::assert_holds;

use super::Workbench;
use crate::support::project;

const SHOP: &str = r#"
//- Shop.csproj
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net10.0</TargetFramework>
    <UseAppHost>false</UseAppHost>
  </PropertyGroup>
  <ItemGroup>
    <None Update="Carts/rates.txt" CopyToOutputDirectory="Always" />
  </ItemGroup>
</Project>
//- .editorconfig
[*.cs]
indent_size = 2
//- Carts/rates.txt
0.2
//- Carts/Item.cs
using System;

namespace Shop.Carts;

public class Item
{
    [Obsolete("Use Price")]
    public double Cost() => Fee.Flat;

    public double Price(int count)
    {
        var net = count * 2.5;
        return net + 1;
    }

    public override string ToString()
    {
        return Environment.NewLine + "item";
    }
}

/// <summary>Adds the tax.</summary>
public static class Tax
{
    public static double Add(double amount, double rate) => Math.Round(amount * (1 + rate), 2);
}
//- Carts/Fee.cs
namespace Shop.Carts;

static class Fee { public const double Flat = 1; }
//- Carts/Spare.cs
namespace Shop.Carts;

class Spare { }
//- Program.cs
using Shop.Carts;

System.Console.WriteLine(Tax.Add(new Item().Price(2), rate: 0.2));
"#;

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn moves_actions_locals_attributes_and_formatting() {
    let command = "dotnet build --disable-build-servers >&2 && dotnet bin/Debug/net10.0/Shop.dll";
    let mut shop = Workbench::new(project(SHOP), command);
    shop.refactor("move_symbol", json!({ "name_path": "Tax", "target_path": "Carts/Rules/Tax.cs" }));
    shop.assert_holds("Carts/Rules/Tax.cs", "using System;\n\nnamespace Shop.Carts.Rules;\n\n/// <summary>");
    shop.change("rename_symbol", json!({ "name_path": "Tax/Add/rate", "new_name": "share" }));
    shop.assert_holds("Program.cs", "share: 0.2");

    let line = shop.line_of("Carts/Item.cs", "var net");
    let offered =
        shop.mcp.call("refactor", json!({ "operation": "action", "relative_path": "Carts/Item.cs", "line": line }));
    assert_holds(&offered, "Inline temporary variable");
    assert_holds(&offered, "Introduce parameter for 'count * 2.5' and update call sites directly");
    let line_in_override = shop.line_of("Carts/Item.cs", "ToString");
    let offered_there = shop.mcp.call(
        "refactor",
        json!({ "operation": "action", "relative_path": "Carts/Item.cs", "line": line_in_override + 2 }),
    );
    assert!(
        offered_there.contains("Extract method") && !offered_there.contains("Introduce parameter"),
        "{offered_there}"
    );
    shop.refactor(
        "action",
        json!({ "relative_path": "Carts/Item.cs", "line": line, "title": "Extract method", "new_name": "NetOf" }),
    );
    shop.assert_holds("Carts/Item.cs", "NetOf(count)");

    // Its old file goes, and its user has seen it without a `using`.
    shop.refactor("move_symbol", json!({ "name_path": "Fee", "target_path": "Carts/Rules/Fee.cs" }));
    shop.assert_holds("Carts/Item.cs", "using Shop.Carts.Rules;");

    shop.refactor("remove_attribute", json!({ "name_path": "Item/Cost", "attribute": "Obsolete" }));
    shop.refactor("add_attribute", json!({ "name_path": "Item", "attribute": "[Serializable]" }));
    shop.refactor("format", json!({ "relative_path": "Carts/Item.cs" }));
    shop.assert_holds("Carts/Item.cs", "[Serializable]\npublic class Item\n{\n  public double Cost()");

    shop.delete_file("Carts/Spare.cs");
    shop.move_file("Carts/Rules", "Rules");
    let edit = json!({ "op": "move_file", "relative_path": "Carts", "target_path": "Baskets" });
    let preview = shop.mcp.call("apply_edits", json!({ "edits": [edit], "preview": true }));
    assert_holds(&preview, "+    <None Update=\"Baskets/rates.txt\"");
    shop.undo_all();
}
