//! These tests work out the wiring of small projects, and pin the entries that a query lists.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;
use symbridge_fixture::Fixture;

use super::{Connection, Kind, Role, select, whole};

/// A text that names no files is the one file `App.cs`.
fn project(files: &str) -> Fixture {
    if files.starts_with("//- ") { Fixture::new(files) } else { Fixture::new(&format!("//- App.cs\n{files}")) }
}

/// `expected` has the [`facts`] of each entry that `query` lists, with `undecided: ` before those of that role.
#[track_caller]
fn check(files: &str, kind: Kind, query: &str, expected: &[&str]) {
    let fixture = project(files);
    let wiring = whole(&fixture.query()).unwrap();
    let mut texts = Vec::new();
    for entry in select(&wiring, kind, query, Connection::clone).entries {
        let mark = if entry.role == Role::Undecided { "undecided: " } else { "" };
        let connection = serde_json::to_value(&entry.connection).unwrap();
        texts.push(format!("{mark}{}", facts(&connection).join(" ")));
    }
    assert_eq!(texts, expected);
}

/// Lists the strings in `value` in their order, with the name of each flag that is set.
fn facts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(facts).collect(),
        Value::Object(fields) => {
            let mut all = Vec::new();
            for (name, field) in fields {
                if *field == true {
                    all.push(name.as_str());
                }
                all.extend(facts(field));
            }
            all
        }
        _ => Vec::new(),
    }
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
        "registration scoped IMail Mail constructor",
        "registration singleton IRepo<> Repo<> constructor unless_registered",
        "registration transient IMail Fast value \"fast\" factory",
        "registration singleton Clock Clock is_self instance",
        "registration singleton IClock Clock forwarded",
        "registration singleton IHostedService Worker constructor hosted conditional",
        "registration scoped IMail Fake constructor replaces_first",
        "undecided: registration scoped constructor arguments service, found",
    ];
    check(code, Kind::Service, "", &expected);
}

#[test]
fn only_a_registration_inside_a_directive_is_conditional() {
    let code = "#if DEBUG\ns.AddScoped<A>();\n#endif\ns.AddScoped<B>();";
    check(
        code,
        Kind::Service,
        "",
        &["registration scoped A A is_self constructor conditional", "registration scoped B B is_self constructor"],
    );
}

#[test]
fn a_generic_helper_registers_at_each_of_its_calls() {
    let code = "s.AddJob<Backup>();
        static class Jobs { public static void AddJob<T>(this IServiceCollection s) => s.AddScoped<IJob, T>(); }";
    check(code, Kind::Service, "", &["registration scoped IJob Backup constructor by_helper AddJob"]);
}

#[test]
fn an_implementation_finds_the_consumers_of_its_service_and_key() {
    let code = r#"s.AddScoped<IMail, Smtp>(); s.AddKeyedScoped<IMail, Fast>(Keys.Fast); s.AddScoped<Shop>();
        class Shop(Lazy<IMail> mail);
        class Alarm([FromKeyedServicesAttribute("fast")] IMail mail);
        class Keys { public const string Fast = "fast"; }"#;
    check(
        code,
        Kind::Service,
        "Smtp",
        &["registration scoped IMail Smtp constructor", "injection Lazy<IMail> injected symbol Shop"],
    );
    let keyed = [
        "registration scoped IMail Fast value \"fast\" constructor",
        "injection IMail injected symbol Alarm value \"fast\"",
    ];
    check(code, Kind::Service, "Fast", &keyed);
}

#[test]
fn a_name_means_the_type_that_its_usings_import() {
    let files = "//- Mail.cs\nnamespace A { interface IMail; } namespace B { interface IMail; }
//- Program.cs\nusing Mail = A.IMail;\ns.AddScoped<Mail, Smtp>();
//- Users.cs\nusing A;\nclass Shop(IMail mail); class Other(B.IMail mail);";
    check(
        files,
        Kind::Service,
        "Smtp",
        &["registration scoped IMail Smtp constructor", "injection IMail constructor_parameter symbol Shop"],
    );
}

#[test]
fn a_request_has_its_handler_its_stages_and_its_senders() {
    let code = "class Pay : IRequest;
        class Lost : IRequest;
        class Cashier : Base<Pay>;
        abstract class Base<T> : IRequestHandler<T>;
        class Log<T, R> : IPipelineBehavior<T, R>;
        class Shop { void Buy() { mediator.Send(new Pay()); socket.Send(new Shop()); } }";
    let stage = "stage behavior Log<,>";
    check(code, Kind::Request, "Pay", &["handler request Pay Cashier", stage, "send Pay Shop/Buy"]);
    check(code, Kind::Request, "Lost", &["undecided: unhandled_request Lost"]);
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
    check(
        code,
        Kind::Route,
        "",
        &["undecided: route POST … lambda", "route GET /api/v1/orders/{id:int} method Paths/Find"],
    );
}

#[test]
fn a_url_lists_the_routes_that_it_fits_with_the_best_first() {
    let code = r#"var app = builder.Build();
        app.MapGet("/a/{*rest}", Rest); app.MapGet("/a/{name}", Name); app.MapGet("/a/{id:int:min(5)}", Id);
        app.MapPost("/a/7", Post); app.MapGet("/a/{file}.{type}", File);"#;
    let rest = "route GET /a/{*rest} delegate Rest";
    let name = "route GET /a/{name} delegate Name";
    check(code, Kind::Route, "GET /a/7?x=1", &["route GET /a/{id:int:min(5)} delegate Id", name, rest]);
    check(code, Kind::Route, "https://shop/a/b.txt", &["route GET /a/{file}.{type} delegate File", name, rest]);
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
        "route GET /api/Orders/{id} method OrdersController/Find",
        "route POST /Place method OrdersController/PlaceAsync",
        "route DELETE /api/Orders method Base/Clear inherited OrdersController",
    ];
    check(code, Kind::Route, "", &expected);
}

#[test]
fn an_action_without_attributes_is_reached_by_convention_or_not_known() {
    let controller = "public class HomeController : Controller { public void Index() {} }";
    check(controller, Kind::Route, "", &["undecided: route … method HomeController/Index"]);
    let mounted = format!("builder.Build().MapDefaultControllerRoute(); {controller}");
    check(&mounted, Kind::Route, "/", &["route /Home/Index/{id?} method HomeController/Index by_convention"]);
}

#[test]
fn the_parameters_of_a_convention_may_be_written_in_any_case() {
    let code = r#"builder.Build().MapControllerRoute("all", "{Area}/{Controller}/{Action}");
        [Area("Admin")] public class UsersController : Controller { public void List() {} }"#;
    check(code, Kind::Route, "", &["route /Admin/Users/List method UsersController/List by_convention"]);
}

#[test]
fn an_override_takes_the_place_and_the_attributes_of_the_base_method() {
    let code = r#"[Route("orders")] public class OrdersController : Crud<Order> {
            public override void Find(int number) {}
            public override void Add(List<Order> orders) {}
        }
        public abstract class Crud<T> : ControllerBase {
            [HttpGet("{id}")] public virtual void Find([FromRoute] int id) {}
            [HttpPost] public virtual void Add([FromBody] List<T> items) {}
        }"#;
    let expected =
        ["route GET /orders/{id} method OrdersController/Find", "route POST /orders method OrdersController/Add"];
    check(code, Kind::Route, "", &expected);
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
        "options Pay section Shop:Pay",
        "options Pay code test",
        "setting shop:pay Pay",
        "options_read Pay symbol Till IOptions",
    ];
    check(files, Kind::Config, "Pay", &expected);
    check(files, Kind::Config, "shop:pay:key", &["setting shop:pay:key"]);
}

#[test]
fn an_entity_has_its_set_and_its_configurations() {
    let code = "class Db { public DbSet<Order> Orders => Set<Order>();
            void OnModelCreating(ModelBuilder model) { model.Entity<Order>(); } }
        class Setup : IEntityTypeConfiguration<Order>;
        class Repo<T> { DbSet<T> All { get; } }";
    let expected = [
        "entity Order set Db/Orders",
        "entity Order builder_call Db/OnModelCreating",
        "entity Order configuration_class Setup",
    ];
    check(code, Kind::Entity, "", &expected);
}

#[test]
fn a_razor_component_has_routes_and_services_but_not_in_comments() {
    let files = "//- App.cs\ns.AddScoped<IMail, Smtp>();
//- Cart.razor\n@page \"/cart\"\n@inject Shop.IMail Mail\n@*\n@page \"/old\"\n*@";
    check(files, Kind::Route, "", &["route GET POST /cart component Cart"]);
    check(
        files,
        Kind::Service,
        "Smtp",
        &["registration scoped IMail Smtp constructor", "injection IMail injected symbol Cart"],
    );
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
