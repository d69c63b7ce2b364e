//! These tests work out the wiring of small projects, and pin the entries that a query lists.

use std::collections::BTreeSet;
use std::sync::Arc;

use symbridge_fixture::Fixture;

use super::{Kind, Role, select, whole};

/// A text that names no files is the one file `App.cs`.
fn project(files: &str) -> Fixture {
    if files.starts_with("//- ") { Fixture::new(files) } else { Fixture::new(&format!("//- App.cs\n{files}")) }
}

/// `expected` has the text of each entry that `query` lists, with `undecided: ` before those of that role.
#[track_caller]
fn check(files: &str, kind: Kind, query: &str, expected: &[&str]) {
    let fixture = project(files);
    let wiring = whole(&fixture.query()).unwrap();
    let mut texts = Vec::new();
    for entry in select(&wiring, kind, query).entries {
        let mark = if entry.role == Role::Undecided { "undecided: " } else { "" };
        texts.push(format!("{mark}{}", entry.text));
    }
    assert_eq!(texts, expected);
}

/// Lists what is linked as `Owner/name`, with `!` after one that is kept alive.
fn linked(text: &str) -> Vec<String> {
    let fixture = project(text);
    let wiring = whole(&fixture.query()).unwrap();
    let mut shown = BTreeSet::new();
    for link in &wiring.links {
        let owner = link.owner.as_ref().map(|owner| format!("{owner}/")).unwrap_or_default();
        let is_alive = wiring.links_keeping_alive().any(|alive| alive.name == link.name);
        shown.insert(format!("{owner}{}{}", link.name, if is_alive { "!" } else { "" }));
    }
    shown.into_iter().collect()
}

#[test]
fn what_a_framework_creates_or_calls_is_kept_alive() {
    let cases: [(&str, &[&str]); 7] = [
        ("s.AddScoped<IMail, Mail>(); class Mail(IClock clock) : IMail; class Unused;", &["IClock", "IMail!", "Mail!"]),
        (
            "app.UseMiddleware<Gate>(); class Gate { public void Invoke() {} public void Other() {} }",
            &["Gate!", "Gate/Invoke!"],
        ),
        ("checks.AddCheck<Disk>(\"disk\"); class Disk;", &["Disk!"]),
        ("public class A : ControllerBase { public void Get() {} void Help() {} }", &["A!", "A/Get!"]),
        ("app.MapHub<Chat>(\"/chat\"); class Chat { public void Say() {} }", &["Chat!", "Chat/Say!"]),
        ("class H : IRequestHandler<Ask> { public void Handle() {} } class Ask;", &["Ask", "H!", "H/Handle!"]),
        (
            "class Db { public DbSet<Order> Orders { get; } } class Order { public List<Line> Lines { get; } } class Line;",
            &["Db/Orders!", "Line!", "Order!"],
        ),
    ];
    for (text, expected) in cases {
        assert_eq!(linked(text), expected, "{text}");
    }
}

#[test]
fn a_registration_says_its_lifetime_and_how_the_object_is_made() {
    let code = r#"
        s.AddScoped<IMail, Mail>();
        s.TryAddSingleton(typeof(IRepo<>), typeof(Repo<>));
        s.AddKeyedTransient<IMail>("fast", (p, k) => new Fast());
        s.AddSingleton(new Clock());
        s.AddSingleton<IClock>(p => p.GetRequiredService<Clock>());
        if (on) s.AddHostedService<Worker>();
        s.Replace(new ServiceDescriptor(typeof(IMail), typeof(Fake), ServiceLifetime.Scoped));
        s.AddScoped(service, found);"#;
    let expected = [
        "scoped IMail -> Mail",
        "singleton IRepo<> -> Repo<> (unless registered)",
        "transient IMail -> Fast (key \"fast\", factory)",
        "singleton Clock (instance)",
        "singleton IClock -> Clock (forwarded)",
        "singleton IHostedService -> Worker (hosted, conditional)",
        "scoped IMail -> Fake (replaces the first)",
        "undecided: scoped ? (given service, found)",
    ];
    check(code, Kind::Service, "", &expected);
}

#[test]
fn only_a_registration_inside_a_directive_is_conditional() {
    let code = "#if DEBUG\ns.AddScoped<A>();\n#endif\ns.AddScoped<B>();";
    check(code, Kind::Service, "", &["scoped A (conditional)", "scoped B"]);
}

#[test]
fn a_generic_helper_registers_at_each_of_its_calls() {
    let code = "s.AddJob<Backup>();
        static class Jobs { public static void AddJob<T>(this IServiceCollection s) => s.AddScoped<IJob, T>(); }";
    check(code, Kind::Service, "", &["scoped IJob -> Backup (by AddJob)"]);
}

#[test]
fn an_implementation_finds_the_consumers_of_its_service_and_key() {
    let code = r#"s.AddScoped<IMail, Smtp>(); s.AddKeyedScoped<IMail, Fast>(Keys.Fast); s.AddScoped<Shop>();
        class Shop(Lazy<IMail> mail);
        class Alarm([FromKeyedServicesAttribute("fast")] IMail mail);
        class Keys { public const string Fast = "fast"; }"#;
    check(code, Kind::Service, "Smtp", &["scoped IMail -> Smtp", "Lazy<IMail> injected into Shop"]);
    let keyed = ["scoped IMail -> Fast (key \"fast\")", "IMail injected into Alarm (key \"fast\")"];
    check(code, Kind::Service, "Fast", &keyed);
}

#[test]
fn a_name_means_the_type_that_its_usings_import() {
    let files = "//- Mail.cs\nnamespace A { interface IMail; } namespace B { interface IMail; }
//- Program.cs\nusing Mail = A.IMail;\ns.AddScoped<Mail, Smtp>();
//- Users.cs\nusing A;\nclass Shop(IMail mail); class Other(B.IMail mail);";
    check(files, Kind::Service, "Smtp", &["scoped IMail -> Smtp", "IMail taken by the constructor of Shop"]);
}

#[test]
fn a_request_has_its_handler_its_stages_and_its_senders() {
    let code = "class Pay : IRequest;
        class Lost : IRequest;
        class Cashier : Base<Pay>;
        abstract class Base<T> : IRequestHandler<T>;
        class Log<T, R> : IPipelineBehavior<T, R>;
        class Shop { void Buy() { mediator.Send(new Pay()); socket.Send(new Shop()); } }";
    let stage = "behavior Log<,> for any request that its constraints allow";
    check(code, Kind::Request, "Pay", &["request Pay -> Cashier", stage, "Pay sent in Shop/Buy"]);
    check(code, Kind::Request, "Lost", &["undecided: request Lost -> ? (no handler was found)"]);
}

#[test]
fn a_group_is_followed_through_variables_constants_and_helpers() {
    let code = r#"var app = builder.Build();
        var api = app.MapGroup(Paths.Api).RequireAuthorization();
        api.MapGroup("orders").MapOrders();
        app.MapPost(settings.Path, () => 1);
        static class Paths {
            public const string Api = "/api" + "/v1";
            public static void MapOrders(this RouteGroupBuilder group) { group.MapGet("{id:int}", Find); }
            static int Find(int id) => id;
        }"#;
    check(code, Kind::Route, "", &["undecided: POST … -> lambda", "GET /api/v1/orders/{id:int} -> Paths/Find"]);
}

#[test]
fn a_url_lists_the_routes_that_it_fits_with_the_best_first() {
    let code = r#"var app = builder.Build();
        app.MapGet("/a/{*rest}", Rest); app.MapGet("/a/{name}", Name); app.MapGet("/a/{id:int:min(5)}", Id);
        app.MapPost("/a/7", Post); app.MapGet("/a/{file}.{type}", File);"#;
    let rest = "GET /a/{*rest} -> Rest";
    let name = "GET /a/{name} -> Name";
    check(code, Kind::Route, "GET /a/7?x=1", &["GET /a/{id:int:min(5)} -> Id", name, rest]);
    check(code, Kind::Route, "https://shop/a/b.txt", &["GET /a/{file}.{type} -> File", name, rest]);
    check(code, Kind::Route, "/a/3/4", &[rest]);
}

#[test]
fn an_action_combines_its_attributes_with_those_of_its_controller() {
    let code = r#"[Route("api/[Controller]")] public class OrdersController : Base {
            [HttpGet("{id}")] public void Find(int id) {}
            [HttpPost, Route("~/[action]")] public void PlaceAsync() {}
            [NonAction] public void Help() {}
        }
        public abstract class Base : ControllerBase { [HttpDelete] public void Clear() {} }"#;
    let expected = [
        "GET /api/Orders/{id} -> OrdersController/Find",
        "POST /Place -> OrdersController/PlaceAsync",
        "DELETE /api/Orders -> Base/Clear (inherited by OrdersController)",
    ];
    check(code, Kind::Route, "", &expected);
}

#[test]
fn an_action_without_attributes_is_reached_by_convention_or_not_known() {
    let controller = "public class HomeController : Controller { public void Index() {} }";
    check(controller, Kind::Route, "", &["undecided: ANY … -> HomeController/Index"]);
    let mounted = format!("builder.Build().MapDefaultControllerRoute(); {controller}");
    check(&mounted, Kind::Route, "/", &["ANY /Home/Index/{id?} -> HomeController/Index (by convention)"]);
}

#[test]
fn options_have_their_section_its_keys_and_their_readers() {
    let files = r#"//- App.cs
s.Configure<Pay>(builder.Configuration.GetSection("Shop").GetSection("Pay"));
s.AddOptions<Pay>("test").Configure(pay => {});
class Pay; class Till(IOptions<Pay> pay);
//- appsettings.json
{ "shop": { "pay": { "key": "secret" } } }"#;
    let expected = [
        "options Pay <- section Shop:Pay",
        "options Pay <- code (named \"test\")",
        "section shop:pay -> Pay",
        "Pay read by Till (IOptions)",
    ];
    check(files, Kind::Config, "Pay", &expected);
    check(files, Kind::Config, "shop:pay:key", &["key shop:pay:key"]);
}

#[test]
fn an_entity_has_its_set_and_its_configurations() {
    let code = "class Db { public DbSet<Order> Orders => Set<Order>();
            void OnModelCreating(ModelBuilder model) { model.Entity<Order>(); } }
        class Setup : IEntityTypeConfiguration<Order>;
        class Repo<T> { DbSet<T> All { get; } }";
    let expected = [
        "entity Order in Db/Orders",
        "entity Order configured in Db/OnModelCreating",
        "entity Order configured by Setup",
    ];
    check(code, Kind::Entity, "", &expected);
}

#[test]
fn a_razor_component_has_routes_and_services_but_not_in_comments() {
    let files = "//- App.cs\ns.AddScoped<IMail, Smtp>();
//- Cart.razor\n@page \"/cart\"\n@inject Shop.IMail Mail\n@*\n@page \"/old\"\n*@";
    check(files, Kind::Route, "", &["GET,POST /cart -> Cart (component)"]);
    check(files, Kind::Service, "Smtp", &["scoped IMail -> Smtp", "IMail injected into Cart"]);
}

#[test]
fn the_wiring_is_kept_until_a_file_that_it_rests_on_changes() {
    let fixture = project("s.AddScoped<A>();");
    let first = whole(&fixture.query()).unwrap();
    fixture.write("notes.md", "text");
    assert!(Arc::ptr_eq(&first, &whole(&fixture.query()).unwrap()));

    fixture.write("appsettings.json", "{ broken");
    assert!(whole(&fixture.query()).unwrap().coverage.is_partial());
}
