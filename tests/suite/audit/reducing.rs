use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks};

use crate::sandbox;

const CART: &str = r#"using System;

/// <summary>A cart.</summary>
public class Cart
{
    const string ApiKey = "FAKEFAKE1234"; // Not real.
#if DEBUG
    public string Help() { int/* a */b = 0; return @"// one

two"; }
#endif
    protected void Fill() { void Local() {} }
}
class Inner { public void Hidden() {} }
"#;

fn reduced(level: &str) -> String {
    let answer = sandbox(&[("Cart.cs", CART)]).call("reduce_source", json!({ "relative_path": ".", "level": level }));
    assert_lacks(&answer, "FAKE");
    answer.split_once("(syntax)\nCart.cs\n").unwrap().1.to_owned()
}

#[test]
fn none_hides_only_secrets() {
    assert_eq!(reduced("none"), CART.replace("FAKEFAKE1234", "[REDACTED:secret]").trim_end());
}

#[test]
fn standard_keeps_code_strings_and_conditions() {
    let expected = r#"public class Cart
{
    const string ApiKey = "[REDACTED:secret]";
#if DEBUG
    public string Help() { int b = 0; return @"// one

two"; }
#endif
    protected void Fill() { void Local() {} }
}
class Inner { public void Hidden() {} }"#;
    assert_eq!(reduced("standard"), expected);
}

#[test]
fn skeleton_and_public_api_keep_signatures() {
    let public = ["  4-13 public class Cart", "    8-10 public string Help()", "    12 protected void Fill()"];
    assert_eq!(Vec::from_iter(reduced("public_api").lines()), public);
    let constant = "    6 const string ApiKey = \"[REDACTED:secret]\"";
    let all = [public[0], constant, public[1], public[2], "  14 class Inner", "    14 public void Hidden()"];
    assert_eq!(Vec::from_iter(reduced("skeleton").lines()), all);
}

#[test]
fn content_is_read_by_the_ending_of_its_name() {
    let sandbox = sandbox(&[(".env", "API_TOKEN=FAKEFAKE1234\n")]);
    let mut client = sandbox.serve();
    let content = "import os\n\ndef run():\n    \"\"\"Doc.\"\"\"\n    return 1  # one\n";
    let answer = client.call("reduce_source", json!({ "relative_path": "new.py", "content": content }));
    assert_eq!(answer, "1 file, 24 of 57 characters (syntax)\nnew.py\ndef run():\n    return 1");
    let settings = client.call("reduce_source", json!({ "relative_path": ".env" }));
    assert_holds(&settings, "1 secret redacted (syntax)\n.env\nAPI_TOKEN=[REDACTED:secret]");
    let refused = client.error("reduce_source", json!({ "relative_path": ".env", "level": "skeleton" }));
    assert_holds(&refused, "invalid_argument: no grammar reads .env");
}

#[test]
fn pages_join_up_to_the_whole() {
    let text: String = (0..400).map(|it| format!("value_{it} = {it}\n\n")).collect();
    let sandbox = sandbox(&[("a.py", &text)]);
    let (mut client, mut cursor, mut joined) = (sandbox.serve(), String::new(), String::new());
    for page in 1.. {
        let arguments = json!({ "relative_path": "a.py", "level": "none", "max_answer_chars": 2500, "cursor": cursor });
        let answer = client.call("reduce_source", arguments);
        let body = answer.split_once("\na.py\n").unwrap().1;
        let Some((_, next)) = body.split_once("cursor=") else {
            assert_eq!((joined + body + "\n", page > 1), (text, true));
            break;
        };
        joined.extend([body.rsplit_once('\n').unwrap().0, "\n"]);
        cursor = next.to_owned();
    }
}
