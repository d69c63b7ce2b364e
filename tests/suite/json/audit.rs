//! The results of the tools of the set `audit`.

use serde_json::json;
use symbridge_tests::{Sandbox, assert_lacks};

use super::{printed, result};
use crate::sandbox;

const CART: &str = "public class Cart
{
    // Nothing calls this.
    private int Sign(int total) => total < 0 ? -1 : 1;
}
";

fn cart() -> Sandbox {
    sandbox(&[("Cart.cs", CART)])
}

#[test]
fn dead_code_has_a_status_for_each_row() {
    let dead_code = result(&cart(), "find_dead_code", json!({}));
    assert_eq!(dead_code["dead"], 1);
    assert_eq!(
        dead_code["rows"],
        json!([{
            "status": "dead", "path": "Cart.cs", "start_line": 4, "end_line": 4, "name_path": "Cart/Sign",
            "kind": "method", "keep_reason": null, "dead_user": null,
        }])
    );
}

#[test]
fn metrics_are_numbers_and_an_analysis_has_the_same() {
    let cart = cart();
    let metrics = result(&cart, "get_metrics", json!({}));
    assert_eq!(
        metrics["languages"],
        json!([{
            "language": "csharp", "files": 1, "code_lines": 4, "functions": 1, "types": 1,
            "comment_lines": 1, "blank_lines": 0, "complexity": { "mean": 2.0, "max": 2 },
        }])
    );
    assert_eq!(
        metrics["rows"],
        json!([{
            "path": "Cart.cs", "start_line": 4, "end_line": 4, "name_path": "Cart/Sign",
            "complexity": 2, "length": 1, "parameters": 1,
        }])
    );

    let analysis = result(&cart, "analyze_solution", json!({ "path_or_git": "." }));
    assert_eq!(analysis["languages"], metrics["languages"]);
    assert_eq!(analysis["most_complex"], metrics["rows"]);
    assert_eq!(analysis["diagnostics"], json!(null));
}

#[test]
fn an_analysis_hides_secrets_although_it_runs_programs() {
    let key = format!("AKIA{}", "MADEUPMADEUP1234");
    let sandbox = sandbox(&[("login.py", &format!("def {key}():\n    pass\n"))]);
    let all = printed(&sandbox, "analyze_solution", json!({ "path_or_git": "." }));
    assert_eq!(all["result"]["most_complex"][0]["name_path"], "[REDACTED:aws-access-key]");
    assert_lacks(&all.to_string(), &key);
}

#[test]
fn reduced_settings_hide_what_only_their_kind_of_file_makes_a_secret() {
    let sandbox = sandbox(&[("app.ini", "password = madeupword\n")]);
    let reduced = result(&sandbox, "reduce_source", json!({ "relative_path": "app.ini", "level": "none" }));
    assert_eq!(reduced["redacted"], 1);
    assert_eq!(reduced["rows"], json!([{ "path": "app.ini", "code": "password = [REDACTED:secret]" }]));
}

#[test]
fn each_action_on_a_snapshot_has_a_kind_of_result() {
    let cart = cart();
    let snapshot = |action: &str| result(&cart, "snapshot", json!({ "action": action, "name": "start" }));
    assert_eq!(snapshot("save"), json!({ "kind": "saved", "name": "start", "files": 1 }));
    assert_eq!(snapshot("list")["rows"][0]["name"], "start");

    cart.replace("Cart.cs", "-1", "-2");
    let diff = snapshot("diff");
    assert_eq!(diff["kind"], "review");
    assert_eq!(diff["base"], "start");
    assert_eq!(diff["rows"][0]["change"], "body");
    assert_eq!(snapshot("delete"), json!({ "kind": "deleted", "name": "start" }));
}
