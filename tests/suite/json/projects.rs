//! The results of the tools that show a project, its settings and its servers.

use serde_json::json;

use super::result;
use crate::sandbox;

#[test]
fn an_activated_project_counts_its_files() {
    let sandbox = sandbox(&[("a.py", ""), ("b.py", ""), ("c.go", "")]);
    let expected = json!({
        "root": sandbox.root,
        "languages": [{ "language": "python", "files": 2 }, { "language": "go", "files": 1 }],
        "solution": null, "memories": [], "warnings": [],
    });
    assert_eq!(result(&sandbox, "activate_project", json!({ "project": sandbox.root })), expected);
}

#[test]
fn a_language_without_a_server_says_so() {
    let status = result(&sandbox(&[("a.py", "")]), "get_language_server_status", json!({}));
    assert_eq!(status["index"]["source_files"], 1);
    assert_eq!(status["languages"][0]["language"], "python");
    assert_eq!(status["languages"][0]["server"]["kind"], "unavailable");
}

#[test]
fn the_config_says_where_calls_run() {
    let sandbox = sandbox(&[]);
    let config = result(&sandbox, "get_current_config", json!({}));
    assert_eq!(config["project"]["root"], json!(sandbox.root));
    assert_eq!(config["calls_run_in"], json!({ "kind": "standalone", "cause": null }));
    assert_eq!(config["limits"]["may_install"], false);
}
