//! Reads the JUnit report of pytest, with its short tracebacks.

use std::path::Path;

use symbridge_cache::text::RelPath;

use super::{Failure, Frame, Outcome};

/// `folder` is where it ran. Fails with a phrase.
pub(super) fn read(text: &str, root: &Path, folder: &RelPath) -> Result<Outcome, String> {
    let document = symbridge_base::xml::parse(text)?;
    let mut outcome = Outcome::default();
    for case in document.descendants().filter(|it| it.has_tag_name("testcase")) {
        let (class, name) =
            (case.attribute("classname").unwrap_or_default(), case.attribute("name").unwrap_or_default());
        let child = |tag: &str| case.children().find(|it| it.has_tag_name(tag));
        match child("failure").or_else(|| child("error")) {
            None if child("skipped").is_some() => outcome.skipped += 1,
            None => outcome.passed += 1,
            Some(problem) => {
                let lines = problem.text().unwrap_or_default().lines();
                let explained: Vec<&str> =
                    lines.clone().filter_map(|line| line.strip_prefix("E ")).map(str::trim).collect();
                let qualified = |name: &str| format!("{class}.{name}").trim_start_matches('.').to_owned();
                outcome.failures.push(Failure {
                    name: qualified(name),
                    id: qualified(name.split('[').next().unwrap_or_default()),
                    message: if explained.is_empty() {
                        problem.attribute("message").unwrap_or_default().to_owned()
                    } else {
                        explained.join("\n")
                    },
                    frames: lines.rev().filter_map(|line| frame(line, root, folder)).collect(),
                    test: None,
                });
            }
        }
    }
    Ok(outcome)
}

/// What the report makes of a node id.
pub(super) fn dotted(id: &str) -> String {
    id.replacen(".py::", ".", 1).replace("::", ".").replace('/', ".")
}

/// Reads `shop/cart.py:12: in add`.
fn frame(line: &str, root: &Path, folder: &RelPath) -> Option<Frame> {
    let (place, function) = line.split_once(": in ")?;
    let (file, number) = place.rsplit_once(':')?;
    let path = RelPath::between(root, &folder.under(root).join(file))?;
    let is_own = !path.is_outside() && !file.contains("site-packages") && path.under(root).is_file();
    Some(Frame { path, line: number.parse().ok()?, function: function.trim().to_owned() }).filter(|_| is_own)
}
