use symbridge_tests::assert_holds;

use super::{answer, check, rows_of};

#[test]
fn a_service_is_shown_with_all_who_are_given_it() {
    let code = r#"s.AddScoped<IMail, Smtp>().AddSingleton<Orders>();
class Orders(IMail mail, IEnumerable<IMail> all);
class Manual { public Manual(IMail mail) {} }
class Job { void Run(IServiceProvider p) => p.GetRequiredService<IMail>(); }
class Panel { [Inject] IMail Mail { get; set; } }"#;
    let page = "@*\n@inject IMail Old\n*@\n@inject Shop.IMail Mail\n";
    let expected = "1 registration and 6 uses for IMail (syntax)
App.cs
  1 scoped IMail -> Smtp
  2 IEnumerable<IMail> injected into Orders
  2 IMail injected into Orders
  3 IMail taken by the constructor of Manual
  4 IMail resolved in Job/Run
  5 IMail injected into Panel/Mail
Cart.razor
  4 IMail injected into Cart";
    let files = [("App.cs", code), ("Cart.razor", page)];
    assert_eq!(answer(&files, "service", "IMail"), expected);
    assert_eq!(rows_of(&answer(&files, "service", "Smtp")), rows_of(expected));
}

#[test]
fn a_key_leads_to_its_own_implementation() {
    let code = r#"s.AddKeyedScoped<IPay, Card>("card"); s.AddKeyedScoped<IPay, Cash>(K.Cash); s.AddScoped<Till>();
class K { public const string Cash = "cash"; }
class Till([FromKeyedServices(K.Cash)] IPay pay);"#;
    check(code, "service", "Card", &["scoped IPay -> Card (key \"card\")"]);
    check(code, "service", "Cash", &["scoped IPay -> Cash (key \"cash\")", "IPay injected into Till (key \"cash\")"]);
}

#[test]
fn an_open_generic_serves_a_closed_one() {
    let code = "s.AddScoped(typeof(IRepo<>), typeof(Repo<>));\nclass Orders(IRepo<Order> repo);";
    let expected = ["scoped IRepo<> -> Repo<>", "IRepo<Order> taken by the constructor of Orders"];
    check(code, "service", "Shop.IRepo<Shop.Order>", &expected);
}

#[test]
fn the_forms_of_libraries_are_read() {
    let code = "s.Decorate<IMail, Retrying>();
s.AddDbContext<Db>(o => o.Use(), ServiceLifetime.Transient);
s.AddPooledDbContextFactory<Db>(o => o.Use());
s.Replace(ServiceDescriptor.Singleton<IClock, Frozen>());
s.RemoveAll<IMail>();
list.Add(new Order());";
    let expected = [
        "decorator IMail -> Retrying",
        "transient Db",
        "singleton IDbContextFactory<Db>",
        "singleton IClock -> Frozen (replaces the first)",
        "removes every IMail",
    ];
    check(code, "service", "", &expected);
}

#[test]
fn what_only_the_running_program_knows_is_not_guessed() {
    let code = "foreach (var type in Find()) s.AddScoped(typeof(IRule), type);
s.AddSingleton<IMail>(p => { if (fast) return new Smtp(); return new Post(); });
services.Scan(x => x.FromCallingAssembly());";
    let expected = [
        "scoped IRule -> ? (given typeof(IRule), type)",
        "singleton IMail -> ? (factory)",
        "Scan registers what it finds in assemblies",
    ];
    check(code, "service", "", &expected);
    assert_holds(&answer(&[("App.cs", code)], "service", "Smtp"), "3 other registrations cannot be told from the text");
}

#[test]
fn a_namesake_in_another_namespace_is_not_the_service() {
    let files = [
        (
            "A.cs",
            "namespace A; interface IMail; class Smtp : IMail; class Start { void Add() => s.AddScoped<IMail, Smtp>(); }",
        ),
        ("B.cs", "namespace B; interface IMail; class Other(IMail mail);"),
        ("C.cs", "using A; namespace C; class User(IMail mail);"),
    ];
    assert_eq!(
        rows_of(&answer(&files, "service", "IMail")),
        ["scoped IMail -> Smtp", "IMail taken by the constructor of User"]
    );
}

#[test]
fn a_generic_helper_registers_what_each_caller_names() {
    let helper = "namespace Microsoft.Extensions.DependencyInjection;
        static class Bus { public static void AddListener<T, H>(this IServiceCollection s) => s.AddKeyedTransient<IListener, H>(typeof(T)); }";
    let found = answer(&[("App.cs", "s.AddListener<Paid, Shipper>();"), ("Bus.cs", helper)], "service", "Paid");
    assert_holds(&found, "App.cs\n  1 transient IListener -> Shipper (key typeof(Paid), by AddListener)");
}
