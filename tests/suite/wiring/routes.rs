use symbridge_tests::assert_holds;

use super::{answer, check, rows_of};

const SHOP: &str = r#"var app = WebApplication.Create();
var orders = app.MapGroup("/api").MapGroup("orders");
orders.MapGet("{name}", Api.ByName);
orders.MapGet("{id:int}", Api.ById);
orders.MapDelete("{id:int}", Api.Remove);
app.Map("{**all}", () => 0);
mapper.Map(source, it => it.UserName);
static class Api { public static void ByName() {} public static void ById() {} public static void Remove() {} }"#;

#[test]
fn a_url_finds_its_templates_best_first() {
    let by_id = "GET /api/orders/{id:int} -> Api/ById";
    let (by_name, any) = ("GET /api/orders/{name} -> Api/ByName", "ANY /{**all} -> lambda");
    check(SHOP, "route", "get https://shop.test/API/orders/7?full=1", &[by_id, by_name, any]);
    check(SHOP, "route", "/api/orders/x", &[by_name, any]);
    check(SHOP, "route", "Api/ById", &[by_id]);
    assert_holds(&answer(&[("App.cs", SHOP)], "route", ""), "4 routes (syntax)");
}

#[test]
fn a_prefix_that_the_text_does_not_give_is_shown_as_unknown() {
    let code =
        r#"class Module { public void AddRoutes(IEndpointRouteBuilder app) => app.MapGet("/stock/{id}", () => 0); }"#;
    check(code, "route", "/v2/stock/1", &["GET …/stock/{id} -> lambda"]);
    check(code, "route", "/v2/other/1", &[]);
}

#[test]
fn a_prefix_is_followed_through_an_interface() {
    let code = r#"var app = WebApplication.Create();
foreach (IModule module in modules) module.Add(app.MapGroup("v2"));
interface IModule { void Add(IEndpointRouteBuilder app); }
class Stock : IModule { public void Add(IEndpointRouteBuilder app) => app.MapGet("stock", () => 0); }"#;
    check(code, "route", "", &["GET /v2/stock -> lambda"]);
}

#[test]
fn a_class_that_is_only_called_a_controller_has_no_routes() {
    check(
        "app.MapDefaultControllerRoute(); public class SessionController { public void Send() {} }",
        "route",
        "Send",
        &[],
    );
}

#[test]
fn a_component_has_the_routes_of_its_directives() {
    let found = answer(&[("Item.razor", "@page \"/item/{id:int}\"\n<h1>Item</h1>")], "route", "/item/3");
    assert_eq!(rows_of(&found), ["GET,POST /item/{id:int} -> Item (component)"]);
}

#[test]
fn a_branch_adds_its_path_if_that_is_a_constant() {
    let code = r#"app.Map("/admin", admin => admin.UseEndpoints(it => it.MapGet("users", () => 0)));
app.Map(settings.BaseUrl, main => { main.UseEndpoints(it => it.MapGet("items", () => 0)); });"#;
    let below = "the routes of this branch lie below settings.BaseUrl, which they are shown without";
    check(code, "route", "", &["GET /admin/users -> lambda", "GET /items -> lambda", below]);
}
