//! `serve --http`.

use serde_json::{Value, json};
use symbridge_tests::assert_holds;
use symbridge_tests::http::HttpServer;

use crate::sandbox;

const TOKEN: (&str, &str) = ("Authorization", "Bearer sesame");

fn initialize() -> Value {
    let params = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "test", "version": "0" } });
    json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params })
}

#[test]
fn only_the_token_from_our_own_host_and_an_allowed_origin_gets_in() {
    let sandbox = sandbox(&[]).with_env("SYMBRIDGE_HTTP_TOKEN", "sesame");
    let server = HttpServer::start(sandbox.command(&["serve", "--allowed-origin", "HTTP://localhost:6274/"]));
    assert!(server.address.starts_with("127.0.0.1:"));
    let cases: [(&[(&str, &str)], u16); 9] = [
        (&[TOKEN], 200),
        (&[TOKEN, ("Origin", "http://localhost:6274")], 200),
        (&[], 401),
        (&[("Authorization", "Bearer sesam")], 401),
        (&[("Origin", "http://localhost:6274")], 401),
        (&[TOKEN, ("Host", "rebound.example")], 403),
        (&[TOKEN, ("Host", "localhost.rebound.example")], 403),
        (&[TOKEN, ("Origin", "http://localhost:6275")], 403),
        (&[TOKEN, ("Origin", "null")], 403),
    ];
    for (headers, status) in cases {
        assert_eq!(server.send("POST", headers, &initialize()).status, status, "{headers:?}");
    }
    let preflight = server.send("OPTIONS", &[("Origin", "http://localhost:6274")], &json!({}));
    assert_eq!(preflight.header("access-control-allow-origin"), Some("http://localhost:6274"));
}

#[test]
fn a_token_is_made_once_and_kept_private() {
    let sandbox = sandbox(&[]);
    let file = sandbox.home().join("config/http-token");
    drop(HttpServer::start(sandbox.command(&["serve"])));
    let bearer = format!("Bearer {}", std::fs::read_to_string(&file).unwrap());
    let server = HttpServer::start(sandbox.command(&["serve"]));
    assert_eq!(server.send("POST", &[("Authorization", &bearer)], &initialize()).status, 200);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o077, 0);

    let taken = sandbox.run(&["serve", "--http", server.address.split_once(':').unwrap().1]);
    assert_holds(&taken.stderr, "cannot be opened");
}

#[test]
fn each_session_has_its_own_active_project() {
    let files = [("Order.cs", "class Order { }"), ("../other/invoice.py", "class Invoice: pass")];
    let sandbox = sandbox(&files).with_env("SYMBRIDGE_HTTP_TOKEN", "sesame");
    sandbox.run(&["register", "../other"]);
    let server = HttpServer::start(sandbox.command(&["serve", "--project", "."]));
    let post = |session: &str, body: Value| server.send("POST", &[TOKEN, ("Mcp-Session-Id", session)], &body).text;
    let [first, second] = [(); 2].map(|()| {
        let session = server.send("POST", &[TOKEN], &initialize()).header("mcp-session-id").unwrap().to_owned();
        post(&session, json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        session
    });
    let call = |session: &str, name: &str, arguments: Value| {
        let params = json!({ "name": name, "arguments": arguments });
        post(session, json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params }))
    };
    call(&first, "activate_project", json!({ "project": "../other" }));
    assert_holds(&call(&first, "find_symbol", json!({ "name_path": "Invoice" })), "1 match");
    assert_holds(&call(&second, "find_symbol", json!({ "name_path": "Order" })), "1 match");
}
