//! `run_tests` against the real runners of Go, Rust and JavaScript. Each project has a test of `add`, which an edit
//! breaks, and a test of `half` in another file, which that edit does not reach.

use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds, assert_lacks};

use crate::support::{cargo_manifest, link_project_tools, project};

/// Runs all tests, breaks `add` in the file at `path`, and returns the answer for the tests that are affected.
#[track_caller]
fn break_and_run(sandbox: &Sandbox, path: &str, expected_command: &str) -> String {
    sandbox.write(".gitignore", "node_modules\ntarget\nCargo.lock\n");
    sandbox.commit_all();
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("run_tests", json!({})), "2 passed");

    sandbox.replace(path, "a + b", "a - b");
    assert_holds(&mcp.call("run_tests", json!({ "affected": true, "dry_run": true })), expected_command);
    let answer = mcp.try_call("run_tests", json!({ "affected": true })).text;
    assert_holds(&answer, "1 failed");
    assert_lacks(&answer, "1 passed");
    answer
}

#[test]
#[cfg_attr(lacks = "go", ignore = "needs go")]
fn go_test_reports_a_failed_subtest_and_a_broken_build() {
    let sandbox = project(
        r#"
//- go.mod
module example.com/sums

go 1.21
//- sums/sums.go
package sums

func Add(a, b int) int { return a + b }

func Half(a int) int { return a / 2 }
//- sums/add_test.go
package sums

import "testing"

func TestAdd(t *testing.T) {
	t.Run("small", func(t *testing.T) {
		if got := Add(3, 2); got != 5 {
			t.Errorf("got %d", got)
		}
	})
}
//- sums/half_test.go
package sums

import "testing"

func TestHalf(t *testing.T) {
	if Half(4) != 2 {
		t.Fail()
	}
}
"#,
    );
    let answer = break_and_run(&sandbox, "sums/sums.go", "go test '-run=^(TestAdd)$' ./sums");
    assert_holds(&answer, "sums/add_test.go");
    assert_holds(&answer, "got 1");

    sandbox.replace("sums/sums.go", "a - b", "a - c");
    assert_holds(&sandbox.serve().try_call("run_tests", json!({})).text, "undefined: c");
}

fn crate_of_sums() -> Sandbox {
    let sandbox = project(
        r#"
//- src/lib.rs
pub fn add(a: i32, b: i32) -> i32 { a + b }

pub fn half(a: i32) -> i32 { a / 2 }

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(super::add(3, 2), 5);
    }
}
//- tests/half.rs
#[test]
fn halves() {
    assert_eq!(sums::half(4), 2);
}
"#,
    );
    sandbox.write("Cargo.toml", cargo_manifest("sums"));
    sandbox
}

#[test]
#[cfg_attr(lacks = "cargo", ignore = "needs cargo")]
fn cargo_test_reports_a_failure_and_a_broken_build() {
    let sandbox = crate_of_sums();
    let answer = break_and_run(&sandbox, "src/lib.rs", "cargo test --no-fail-fast -- ");
    assert_holds(&answer, "left: 1");

    sandbox.replace("src/lib.rs", "a - b", "a - c");
    assert_holds(&sandbox.serve().try_call("run_tests", json!({})).text, "cannot find value `c`");
}

#[test]
#[cfg_attr(any(lacks = "cargo", lacks = "project-tools"), ignore = "needs cargo and nextest")]
fn nextest_runs_where_the_project_has_settings_for_it() {
    let sandbox = crate_of_sums();
    sandbox.write(".config/nextest.toml", "[profile.default]\n");
    assert_holds(&break_and_run(&sandbox, "src/lib.rs", "cargo nextest run"), "left: 1");
}

/// Returns a package whose test files begin with `heading`, and which its script `test` runs.
fn package_of_sums(script: &str, heading: &str) -> Sandbox {
    let sandbox = project(&format!(
        r#"
//- package.json
{{ "name": "sums", "private": true, "scripts": {{ "test": "{script}" }} }}
//- src/add.js
exports.add = (a, b) => a + b;
//- src/half.js
exports.half = (a) => a / 2;
//- test/add.test.js
{heading}
const {{ add }} = require("../src/add.js");
test("adds two numbers", () => {{
  require("node:assert").strictEqual(add(3, 2), 5);
}});
//- test/half.test.js
{heading}
const {{ half }} = require("../src/half.js");
test("halves", () => require("node:assert").strictEqual(half(4), 2));
"#
    ));
    link_project_tools(&sandbox);
    sandbox
}

#[test]
#[cfg_attr(lacks = "project-tools", ignore = "needs vitest and jest")]
fn vitest_jest_and_node_report_a_failure_at_its_line() {
    let runners = [
        ("vitest --globals", "", "vitest run --globals ./test/add.test.js"),
        ("jest", "", "jest --ci --runTestsByPath ./test/add.test.js"),
        ("node --test", "const { test } = require(\"node:test\");", "node --test ./test/add.test.js"),
    ];
    for (script, heading, command) in runners {
        let answer = break_and_run(&package_of_sums(script, heading), "src/add.js", command);
        assert_holds(&answer, "test/add.test.js\n  4 adds two numbers");
    }
}

#[test]
#[cfg_attr(lacks = "project-tools", ignore = "needs vitest")]
fn vitest_is_started_where_its_projects_are_listed() {
    let sandbox = project(
        r#"
//- package.json
{ "private": true, "type": "module", "devDependencies": { "vitest": "*" } }
//- vitest.config.js
export default { test: { projects: ["packages/*"] } };
//- packages/sums/package.json
{ "name": "sums", "type": "module", "scripts": { "test": "vitest run" } }
//- packages/sums/add.js
export const add = (a, b) => a + b;
//- packages/sums/add.test.js
import { expect, test } from "vitest";
import { add } from "./add.js";
test("adds", () => expect(add(3, 2)).toBe(5));
//- packages/sums/half.test.js
import { expect, test } from "vitest";
test("halves", () => expect(4 / 2).toBe(2));
"#,
    );
    link_project_tools(&sandbox);
    let command = "\ncommand: npx --no-install vitest run ./packages/sums/add.test.js";
    assert_holds(&break_and_run(&sandbox, "packages/sums/add.js", command), "packages/sums/add.test.js\n  3 adds");
}

#[test]
#[cfg_attr(lacks = "pytest", ignore = "needs pytest")]
fn a_handoff_lists_the_runs_since_the_last_change_and_what_they_left_out() {
    let sandbox = project(
        "\n//- .gitignore\n__pycache__\n.pytest_cache\n//- README.md\nA shop.\n//- tax.py\ndef rate():\n    return 1\n\
         //- test_low.py\nfrom tax import rate\ndef test_low():\n    assert rate() < 5\n\
         //- test_high.py\nfrom tax import rate\ndef test_high():\n    assert rate() > 0",
    );
    sandbox.commit_all();
    let handoff = || sandbox.call("review_changes", json!({ "handoff": true }));
    sandbox.replace("tax.py", "1", "2");
    assert_holds(&handoff(), "- Not run since the last change: all 2 tests affected");

    sandbox.call("run_tests", json!({ "filter": "high" }));
    sandbox.call("run_tests", json!({ "relative_path": "test_low.py" }));
    let body = handoff();
    assert_holds(&body, "- Run since the last change: 0 failed, 1 passed, 0 skipped, of 1 test in test_low.py");
    assert_holds(&body, "with the filter \"high\"");
    assert_holds(&body, "- Not known to have passed since the last change: 1, among all 2 tests");

    sandbox.call("run_tests", json!({ "affected": true }));
    sandbox.write("README.md", "A small shop.\n");
    assert_holds(&handoff(), "- Runs without a failure include all 2 tests");

    let review = || sandbox.call("review_changes", json!({}));
    assert_holds(&review(), "run since the last change:\n");
    sandbox.replace("test_low.py", "5", "6");
    sandbox.replace("test_low.py", "6", "5");
    assert_lacks(&review(), "run since");

    sandbox.write("conftest.py", "");
    sandbox.call("run_tests", json!({}));
    assert_holds(&review(), "run since");
    std::fs::remove_file(sandbox.root.join("conftest.py")).unwrap();
    assert_lacks(&review(), "run since");
}
