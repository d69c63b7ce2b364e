//! MediatR, options and Entity Framework.

use symbridge_tests::assert_lacks;

use super::{answer, check, rows_of};

const MEDIATOR: &str = "c.AddOpenBehavior(typeof(Logging<,>));
record Pay : IRequest<bool>;
record Paid : INotification;
record Lost : IRequest;
abstract class Base<T> : IRequestHandler<T, bool>;
class Payer : Base<Pay>;
class Mailer : INotificationHandler<Paid>;
class Logging<T, R> : IPipelineBehavior<T, R>;
class Till { void Run(IMediator m, Socket socket) {
  var pay = new Pay(); m.Send(pay);
  m.Publish(new Paid()); socket.Send(new Bytes()); } }";

#[test]
fn a_request_leads_to_its_handler_behaviors_and_senders() {
    let logging = "behavior Logging<,> for any request that its constraints allow";
    check(MEDIATOR, "request", "Pay", &["request Pay -> Payer", logging, "Pay sent in Till/Run"]);
    check(MEDIATOR, "request", "Paid", &["notification Paid -> Mailer", "Paid published in Till/Run"]);
    check(MEDIATOR, "request", "Logging", &["Logging<,> is added to the pipeline", logging]);
    check(MEDIATOR, "request", "Lost", &["request Lost -> ? (no handler was found)"]);
    check(MEDIATOR, "request", "Bytes", &[]);
}

#[test]
fn each_way_to_bind_options_gives_its_section() {
    let code = r#"var shop = builder.Configuration.GetSection("Shop");
s.Configure<A>(shop.GetSection(nameof(A)));
s.Configure<B>("eu", builder.Configuration.GetRequiredSection("Eu"));
s.AddOptions<C>().Bind(shop).ValidateOnStart();
s.AddOptions<D>().ValidateDataAnnotations().BindConfiguration(D.Key);
s.Configure<E>(it => it.Size = 1);
var f = shop.Get<F>();
shop.Bind("G", new G());
cache.Get<F>(); socket.Bind(new G());
class D { public const string Key = "Dee"; } class F;"#;
    let expected = [
        "options A <- section Shop:A",
        "options B <- section Eu (named \"eu\")",
        "options C <- section Shop",
        "options D <- section Dee",
        "options E <- code",
        "options F <- section Shop",
        "options G <- section Shop:G",
    ];
    check(code, "config", "", &expected);
}

#[test]
fn a_section_leads_to_its_settings_and_readers_but_not_to_its_values() {
    let code =
        "s.Configure<Mail>(c.GetSection(\"Shop:Mail\"));\nclass Sender(IOptionsMonitor<Mail> mail);\nclass Mail;";
    let settings = "{\n  // Comments are allowed.\n  \"shop\": {\n    \"mail\": { \"Login\": \"hidden\" },\n  }\n}";
    let files = [("App.cs", code), ("appsettings.Test.json", settings)];
    let rows = "App.cs
  1 options Mail <- section Shop:Mail
appsettings.Test.json
  4 section shop:mail -> Mail
App.cs
  2 Mail read by Sender (IOptionsMonitor)";
    for query in ["Mail", "Shop:Mail"] {
        assert_eq!(answer(&files, "config", query), format!("2 bindings and 1 use for {query} (syntax)\n{rows}"));
    }
    let key = answer(&files, "config", "Login");
    assert_eq!(rows_of(&key), ["key shop:mail:Login"]);
    assert_lacks(&key, "hidden");
}

#[test]
fn an_entity_leads_to_its_set_and_what_configures_it() {
    let code = "class Db : DbContext {
  public DbSet<Order> Orders => Set<Order>();
  void OnModelCreating(ModelBuilder b) => b.Entity<Order>().HasKey(it => it.Id); }
class Mapping : IEntityTypeConfiguration<Order>;";
    let expected = [
        "entity Order in Db/Orders",
        "entity Order configured in Db/OnModelCreating",
        "entity Order configured by Mapping",
    ];
    check(code, "entity", "Order", &expected);
}
