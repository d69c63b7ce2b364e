//! Reads the JUnit report of pytest, with its short tracebacks.

use std::path::Path;

use roxmltree::Node;
use symbridge_base::xml;
use symbridge_cache::text::RelPath;

use super::outcome::{Failure, Frame, Outcome};

/// Reads the report of a run in `folder`. An error is a phrase that can follow "its report".
pub(super) fn read(text: &str, root: &Path, folder: &RelPath) -> Result<Outcome, String> {
    let document = xml::parse(text)?;
    let mut outcome = Outcome::default();
    for case in document.descendants().filter(|node| node.has_tag_name("testcase")) {
        let child = |tag: &str| case.children().find(|child| child.has_tag_name(tag));
        if let Some(problem) = child("failure").or_else(|| child("error")) {
            outcome.failures.push(failure(case, problem, root, folder));
        } else if child("skipped").is_some() {
            outcome.skipped += 1;
        } else {
            outcome.passed += 1;
        }
    }
    Ok(outcome)
}

/// What the report calls the test `tests/test_cart.py::TestCart::test_add`: `tests.test_cart.TestCart.test_add`.
pub(super) fn reported_id(id: &str) -> String {
    id.replacen(".py::", ".", 1).replace("::", ".").replace('/', ".")
}

fn failure(case: Node<'_, '_>, problem: Node<'_, '_>, root: &Path, folder: &RelPath) -> Failure {
    let class = case.attribute("classname").unwrap_or_default();
    // If the report gives no class, the name stands alone, with no dot before it.
    let qualified = |name: &str| format!("{class}.{name}").trim_start_matches('.').to_owned();
    let name = case.attribute("name").unwrap_or_default();
    let name_without_arguments = name.split('[').next().unwrap_or_default();

    // In a traceback, the lines that explain the failure begin with `E`.
    let traceback = problem.text().unwrap_or_default();
    let explanation: Vec<&str> = traceback.lines().filter_map(|line| line.strip_prefix("E ")).map(str::trim).collect();
    let message = if explanation.is_empty() {
        problem.attribute("message").unwrap_or_default().to_owned()
    } else {
        explanation.join("\n")
    };

    let frames = traceback.lines().rev().filter_map(|line| frame(line, root, folder)).collect();
    Failure { name: qualified(name), id: qualified(name_without_arguments), message, frames, test: None }
}

/// Reads `shop/cart.py:12: in add`, if that is a file of the project.
fn frame(line: &str, root: &Path, folder: &RelPath) -> Option<Frame> {
    let (place, function) = line.split_once(": in ")?;
    let (file, line_number) = place.rsplit_once(':')?;
    let path = RelPath::between(root, &folder.under(root).join(file))?;
    // A virtual environment may lie inside the project, but the libraries in its `site-packages` are not the project's
    // code.
    if path.is_outside() || file.contains("site-packages") || !path.under(root).is_file() {
        return None;
    }
    Some(Frame { path, line: line_number.parse().ok()?, function: function.trim().to_owned() })
}
