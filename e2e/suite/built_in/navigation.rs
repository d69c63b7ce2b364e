//! References and renames in every target framework, in Razor and in Visual Basic.

use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks};

use super::{assert_clean, assert_uses, depot};
use crate::servers::stop;
use crate::support::dotnet;

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn uses_are_found_once_in_the_file_that_a_person_edits() {
    let sandbox = depot();
    let mut mcp = sandbox.serve();
    let server = &mut mcp;
    assert_uses(server, "Labels/ForSpooler", &["Devices/LabelPrinter.cs:12"]);
    assert_uses(server, "Labels/ForBadge", &["Web/Components/ItemRow.razor:16"]);
    assert_uses(server, "Labels/ForPage", &["Web/Pages/Deliveries.cshtml:6"]);
    assert_uses(server, "Stock/Value", &["Reports/Valuation.vb:5"]);
    assert_uses(server, "DeliveriesModel", &["Web/Pages/Deliveries.cshtml:4"]);
    assert_uses(server, "ItemRow/Quantity", &["Web/Components/Cart.razor:11", "Web/Components/ItemRow.razor:2"]);
    assert_uses(server, "Cart/IsEmpty", &["Web/Components/Cart.razor:14"]);

    // A component is used by its tag, and the same word in prose or in another element is not a use.
    sandbox.write("Web/Components/Shop.razor", "<p title=\"Cart\">Your Cart</p>\n<Cart>\n</Cart>\n");
    assert_uses(
        server,
        "/Depot/Web/Components/Cart",
        &["Web/Components/Shop.razor:2", "Web/Components/Shop.razor:3", "Web/Program.cs:9"],
    );

    let generated = server.call("get_symbol_info", json!({ "name_path": "Item/Describe", "include_body": true }));
    assert_holds(&generated, "public string Describe() => \"Item \" + Name;");
    stop(mcp);
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn renames_reach_all_of_them_and_the_result_builds() {
    let sandbox = depot();
    sandbox.write(
        "Web/Components/Field.razor",
        "<p>Quantity: <ItemRow Item=\"null!\" Quantity=\"@Amount\" /></p>\r\n@code { int Amount = 1; }\r\n",
    );
    let mut mcp = sandbox.serve();
    let mut rename = |name_path: &str, new_name: &str| {
        let answer = mcp.call("rename_symbol", json!({ "name_path": name_path, "new_name": new_name }));
        assert_clean(&answer);
    };

    rename("ItemRow/Quantity", "Pieces");
    assert_holds(
        &sandbox.read("Web/Components/Field.razor"),
        "<p>Quantity: <ItemRow Item=\"null!\" Pieces=\"@Amount\" /></p>\r\n",
    );
    // The markup has the word "More" already.
    rename("Cart/Increment", "More");
    assert_holds(&sandbox.read("Web/Components/Cart.razor"), "@onclick=\"More\">More than");
    rename("IStock/Count", "OnShelf");
    assert_holds(&sandbox.read("Reports/Valuation.vb"), "shelves.OnShelf(");
    rename("IStock", "IShelves");
    assert_holds(&sandbox.read("Web/Components/Cart.razor"), "@inject IShelves Stock");
    rename("AuditedAttribute", "LoggedAttribute");
    assert_holds(&sandbox.read("Operations/Stocktake.cs"), "[Logged]");
    // Each branch of an #if declares it, and one call means both.
    rename("Scanner/Clean[1]", "Tidy");
    assert_lacks(&sandbox.read("Devices/Scanner.cs"), "Clean");

    let component = json!({ "name_path": "/Depot/Web/Components/Cart", "new_name": "Basket" });
    assert_holds(&mcp.error("rename_symbol", component), "it takes its name from the file Cart.razor");

    // The server has loaded the solution's own generator and analyzer, and the build writes them all the same.
    dotnet(&sandbox, &["build", "--disable-build-servers"]);
    assert_holds(&mcp.call("check_compilation", json!({})), "clean: 0 errors");
    assert_lacks(&mcp.status(), "restart");
    stop(mcp);
}
