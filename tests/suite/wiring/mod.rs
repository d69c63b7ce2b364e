//! `find_wiring`. `e2e` holds the common forms against a running application.

mod frameworks;
mod routes;
mod services;

use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks};

use crate::sandbox;

fn answer(files: &[(&str, &str)], kind: &str, query: &str) -> String {
    sandbox(files).call("find_wiring", json!({ "kind": kind, "query": query }))
}

/// Without their files and lines.
fn rows_of(answer: &str) -> Vec<&str> {
    answer.lines().filter_map(|it| Some(it.strip_prefix("  ")?.split_once(' ')?.1)).collect()
}

#[track_caller]
fn check(code: &str, kind: &str, query: &str, expected: &[&str]) {
    assert_eq!(rows_of(&answer(&[("App.cs", code)], kind, query)), expected);
}

#[test]
fn an_answer_follows_changes_to_code_and_settings() {
    let sandbox = sandbox(&[("App.cs", "s.Configure<Mail>(c.GetSection(Keys.Mail));"), ("appsettings.json", "{}")]);
    let mut client = sandbox.serve();
    let mut ask = || client.call("find_wiring", json!({ "kind": "config" }));
    assert_holds(&ask(), "options Mail <- section …");
    sandbox.write("Keys.cs", "class Keys { public const string Mail = \"Smtp\"; }");
    assert_holds(&ask(), "options Mail <- section Smtp");
    sandbox.write("appsettings.json", "{ \"Smtp\": {} }");
    assert_holds(&ask(), "section Smtp -> Mail");
    std::fs::remove_file(sandbox.root.join("App.cs")).unwrap();
    assert_eq!(ask(), "0 bindings (syntax)");
}

#[test]
fn what_could_not_be_read_makes_the_answer_partial() {
    let branches = "#if DEBUG\ns.AddScoped<IA, Fake>();\n#else\ns.AddScoped<IA, Real>();\n#endif\n";
    let found = answer(&[("App.cs", branches), ("appsettings.json", "{ \"a\": ")], "service", "IA");
    assert_holds(
        &found,
        "(partial: an #else branch or a syntax error may hide wiring at App.cs:3; not JSON: appsettings.json)",
    );
    assert_holds(&found, "scoped IA -> Fake (conditional)");
}

#[test]
fn code_that_runs_in_circles_gets_an_answer() {
    let circles = r#"
        class K { public const string A = B + B, B = A + A; }
        class G<T> : G<G<T>>; public class LoopController : LoopController { [HttpGet(K.A)] public void Get() {} }
        static class R {
            static RouteGroupBuilder Deep(this RouteGroupBuilder g) => g.MapGroup("a").Deep();
            static void Add(this RouteGroupBuilder g) { g.Deep().MapGet(K.A, () => 0); g.Add(); }
            static void Again<T>(this IServiceCollection s) { s.AddScoped<T>(); s.Again<G<T>>(); }
        }"#;
    let chain = format!("app{}.MapGet(\"/x\", () => 0);", ".MapGroup(\"g\")".repeat(3000));
    let deep = "[".repeat(100_000);
    let found = answer(&[("A.cs", circles), ("B.cs", &chain), ("appsettings.json", &deep)], "route", "");
    assert_holds(&found, "GET … -> LoopController/Get");
    assert_lacks(&found, "GET /");
}
