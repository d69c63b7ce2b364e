//! The links, which no tool of this module prints.

use symbridge_cache::index::Document;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{RelPath, Source};

use super::read::Facts;
use super::{Coverage, Program, Wiring};

/// `Owner/name`, and `!` for one that is kept alive.
fn linked(text: &str) -> Vec<String> {
    let path = RelPath::parse("App.cs");
    let document = Document::unsaved(path.clone(), Grammar::for_path(&path).unwrap(), Source::new(text.into()).into());
    let program = Program::new(vec![Facts::of(&document).unwrap().into()], Default::default(), Default::default());
    let links = Wiring::of(&program, &[], &[], Coverage::syntax()).links;
    let is_alive = |name: &str| links.iter().any(|it| it.name == name && it.keeps_alive);
    let shown = links.iter().map(|it| {
        let owner = it.owner.as_ref().map(|it| format!("{it}/")).unwrap_or_default();
        format!("{owner}{}{}", it.name, if is_alive(&it.name) { "!" } else { "" })
    });
    Vec::from_iter(shown.collect::<std::collections::BTreeSet<_>>())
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
