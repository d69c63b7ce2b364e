//! `find_wiring` against what a running ASP.NET Core application says of itself.

use serde_json::json;

use crate::support::fixture;

const REQUESTS: [&str; 20] = [
    "GET /",
    "GET /ping?loud=1",
    "PUT /files/a/b.txt",
    "GET /api/v1/baskets/7",
    "GET /api/v2/baskets/seven",
    "GET /API/v1/baskets/mine",
    "DELETE /api/v2/baskets/7/lines/99",
    "DELETE /api/v2/baskets/7/lines/100",
    "PUT /api/v1/admin/payments/3f2504e0-4f89-11d3-9a0c-0305e82c3301",
    "PUT /api/v1/admin/payments/3",
    "GET /api/orders/7",
    "GET /api/orders/count",
    "POST /api/orders/7",
    "POST /api/orders/submit",
    "GET /invoices/7.pdf",
    "GET /invoices/7",
    "PATCH /office/reports/close",
    "GET /site",
    "POST /site/home/contact/3",
    "GET /nowhere",
];

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn services_routes_and_urls_agree_with_the_running_application() {
    let sandbox = fixture("wiring");
    let dotnet = |arguments: &[&str]| {
        let output = sandbox.other_command("dotnet").args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let mut client = sandbox.serve();
    let mut rows = |kind: &str, query: &str| -> Vec<String> {
        let answer = client.call("find_wiring", json!({ "kind": kind, "query": query }));
        answer.lines().filter_map(|it| Some(it.strip_prefix("  ")?.split_once(' ')?.1.to_owned())).collect()
    };
    let (services, routes) = (rows("service", ""), rows("route", ""));
    let reached = REQUESTS.map(|it| rows("route", it).first().map_or("none".into(), |it| as_route(it)));

    dotnet(&["build", "Web", "--output", "out", "-p:RunAnalyzers=false"]);
    let report = dotnet(&[&["out/Web.dll"], &REQUESTS[..]].concat());
    let reported =
        |prefix: &str| Vec::from_iter(report.lines().filter_map(|it| Some(it.strip_prefix(prefix)?.to_owned())));
    let sorted = |mut all: Vec<String>| {
        all.sort();
        all
    };
    // Which `TryAdd` comes too late is known only at run time, and the row says so.
    let (too_late, services): (Vec<_>, Vec<_>) = services.iter().partition(|it| it.contains("FrozenClock"));
    assert_eq!(too_late, ["singleton IClock -> FrozenClock (unless registered)"]);
    assert_eq!(sorted(services.into_iter().map(|it| as_service(it)).collect()), sorted(reported("service ")));
    assert_eq!(sorted(routes.iter().map(|it| as_route(it)).collect()), sorted(reported("route ")));
    assert_eq!(reached.to_vec(), reported("url "));
    assert_eq!((reported("service ").len(), reported("route ").len()), (18, 36));
}

/// With its implementation, and of its notes only the key.
fn as_service(row: &str) -> String {
    let (edge, notes) = row.trim_end_matches(')').split_once(" (").unwrap_or((row, ""));
    let key = notes.split(", ").find(|it| it.starts_with("key ")).map(|it| format!(" {it}")).unwrap_or_default();
    if edge.contains(" -> ") {
        format!("{edge}{key}")
    } else {
        format!("{edge} -> {}{key}", edge.split_once(' ').unwrap().1)
    }
}

/// With its target only if that is a method of a class.
fn as_route(row: &str) -> String {
    let (route, target) = row.split_once(" -> ").unwrap();
    let target = target.split(' ').next().unwrap();
    if target.contains('/') { format!("{route} -> {target}") } else { route.to_owned() }
}
