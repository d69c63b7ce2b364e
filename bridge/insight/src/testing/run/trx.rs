//! Reads TRX reports, and the sequence files of VSTest's blame collector.

use std::collections::HashMap;
use std::path::Path;

use roxmltree::Node;
use symbridge_base::xml;
use symbridge_cache::text::RelPath;

use super::outcome::{Failure, Frame, Outcome};

/// Reads a TRX report. An error is a phrase that can follow "its report".
pub(super) fn read(text: &str, root: &Path) -> Result<Outcome, String> {
    let document = xml::parse(text)?;
    // A result does not name its class. Its `testId` is the key of a `UnitTest` element, which does.
    let mut ids_by_key = HashMap::new();
    for test in named(document.root(), "UnitTest") {
        if let Some(method) = named(test, "TestMethod").next() {
            ids_by_key.insert(test.attribute("id"), test_id(method));
        }
    }

    let mut outcome = Outcome::default();
    for result in named(document.root(), "UnitTestResult") {
        // MSTest puts the rows of a data test inside a result that only sums them up.
        // `named` yields the result itself first.
        let has_inner_results = named(result, "UnitTestResult").nth(1).is_some();
        if has_inner_results {
            continue;
        }
        // Every outcome that is not listed here, such as `Failed` or `Timeout`, is a failure.
        match result.attribute("outcome").unwrap_or_default() {
            "Passed" | "Completed" | "Warning" | "PassedButRunAborted" => outcome.passed += 1,
            "NotExecuted" | "Inconclusive" | "NotRunnable" | "Pending" | "None" => outcome.skipped += 1,
            verdict => {
                let name = result.attribute("testName").unwrap_or_default();
                let stack = text_in(result, "StackTrace").unwrap_or_default();
                outcome.failures.push(Failure {
                    name: name.to_owned(),
                    id: ids_by_key.get(&result.attribute("testId")).map_or(name, String::as_str).to_owned(),
                    message: text_in(result, "Message").unwrap_or(verdict).trim().to_owned(),
                    frames: stack.lines().filter_map(|line| frame(line, root)).collect(),
                    test: None,
                });
            }
        }
    }
    Ok(outcome)
}

/// The tests of a sequence file that had begun and not ended.
pub(super) fn unfinished(sequence: &str) -> Vec<String> {
    let Ok(document) = xml::parse(sequence) else { return Vec::new() };
    let mut names = Vec::new();
    for test in named(document.root(), "Test") {
        if test.attribute("Completed").is_some_and(|completed| completed.eq_ignore_ascii_case("false"))
            && let Some(name) = test.attribute("Name")
        {
            names.push(name.to_owned());
        }
    }
    names
}

/// The id `Namespace.Class.Method` of a `TestMethod` element.
///
/// NUnit writes the class as `Cart(1)` and MSTest as `Cart, Shop.Tests`. xUnit repeats the class in the method's name.
fn test_id(method: Node<'_, '_>) -> String {
    let class = method.attribute("className").unwrap_or_default().split([',', '(']).next().unwrap_or_default();
    let name = method.attribute("name").unwrap_or_default().split('(').next().unwrap_or_default().trim();
    // The dot matters: the method `CartIsEmpty` of the class `Cart` is not `IsEmpty`.
    let name = name.strip_prefix(class).and_then(|rest| rest.strip_prefix('.')).unwrap_or(name);
    format!("{class}.{name}")
}

/// Those of `node` and its descendants that are called `name`, in any namespace.
fn named<'a, 'input>(node: Node<'a, 'input>, name: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
    node.descendants().filter(move |descendant| descendant.tag_name().name() == name)
}

fn text_in<'a>(node: Node<'a, '_>, name: &'static str) -> Option<&'a str> {
    named(node, name).next()?.text()
}

/// Reads `at Shop.Cart.Add(Int32 n) in /src/Cart.cs:line 12`, if that is a file of the project.
/// The words `at`, `in` and `line` depend on the user's language.
fn frame(text: &str, root: &Path) -> Option<Frame> {
    let (call_and_file, line) = text.trim().rsplit_once(':')?;
    let (call, in_file) = call_and_file.split_once(") ")?;
    let (_, file) = in_file.split_once(' ')?;
    // A deterministic build calls the root `/_`.
    let path = match file.strip_prefix("/_/") {
        Some(relative) => RelPath::parse(relative),
        None => RelPath::between(root, Path::new(file))?,
    };
    if path.is_outside() || !path.under(root).is_file() {
        return None;
    }

    let method = call.split('(').next()?.rsplit(' ').next()?;
    // Of `Shop.Cart.Add`, what follows the last dot but one is kept.
    let class_and_method = method.rmatch_indices('.').nth(1).map_or(method, |(dot, _)| &method[dot + 1..]);
    let line = line.rsplit(' ').next()?.trim_end_matches('.').parse().ok()?;
    Some(Frame { path, line, function: class_and_method.to_owned() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shapes_of_xunit_nunit_and_mstest_give_the_same_ids() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let report = format!(
            r#"<TestRun xmlns="x"><Results>
              <UnitTestResult testId="1" testName="Ns.X.Adds(n: 1)" outcome="Failed"><Output><ErrorInfo><Message>no</Message>
                <StackTrace>at Xunit.Assert.True(Boolean b) in /_/src/Assert.cs:line 3
                  bei Ns.X.Adds(Int32 n) in {}:Zeile 7.</StackTrace></ErrorInfo></Output></UnitTestResult>
              <UnitTestResult testId="2" testName="Adds(1.5)" outcome="Timeout"/>
              <UnitTestResult testId="3" testName="Adds" outcome="Failed"><InnerResults>
                <UnitTestResult testId="3" testName="Adds (1)" outcome="Passed"/>
                <UnitTestResult testId="3" testName="Adds (2)" outcome="Failed"/></InnerResults></UnitTestResult>
              <UnitTestResult testId="4" testName="Later" outcome="NotExecuted"/>
            </Results><TestDefinitions>
              <UnitTest id="1"><TestMethod className="Ns.X" name="Ns.X.Adds(n: 1)"/></UnitTest>
              <UnitTest id="2"><TestMethod className="Ns.N(2)" name="Adds(1.5)"/></UnitTest>
              <UnitTest id="3"><TestMethod className="Ns.M, Tests, Version=1.0" name="Adds"/></UnitTest>
            </TestDefinitions></TestRun>"#,
            root.join("Cargo.toml").display()
        );
        let outcome = read(&report, root).unwrap();
        assert_eq!((outcome.passed, outcome.skipped), (1, 1));
        assert_eq!(
            outcome.failures.iter().map(|failure| &failure.id).collect::<Vec<_>>(),
            ["Ns.X.Adds", "Ns.N.Adds", "Ns.M.Adds"]
        );
        assert_eq!(
            outcome.failures[0].frames,
            [Frame { path: RelPath::parse("Cargo.toml"), line: 7, function: "X.Adds".into() }]
        );
    }

    #[test]
    fn fuzzed_reports_are_read_or_refused() {
        let trx = r#"<TestRun><Results><UnitTestResult testId="1" testName="A.B(n: 1)" outcome="Failed"><Message>no</Message><StackTrace>at A.B(Int32 n) in /_/Cargo.toml:line 3</StackTrace></UnitTestResult></Results><UnitTest id="1"><TestMethod className="A, T" name="A.B(1)"/></UnitTest><Test Name="B" Completed="False"/></TestRun>"#;
        let junit = "<s><testcase classname='a.b' name='c[1]'><failure message='no'>Cargo.toml:4: in c\n  x\nE   no</failure></testcase></s>";
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        crate::fuzzer::fuzz(&[trx, junit], |text| {
            let outcomes = [read(text, root), crate::testing::run::junit::read(text, root, &RelPath::root())];
            let mut frames =
                outcomes.iter().flatten().flat_map(|outcome| &outcome.failures).flat_map(|failure| &failure.frames);
            assert!(frames.all(|frame| !frame.path.is_outside()));
            unfinished(text);
        });
    }

    #[test]
    fn a_method_that_begins_with_the_name_of_its_class_keeps_its_whole_name() {
        let report = r#"<TestRun><UnitTestResult testId="1" outcome="Failed"/>
            <UnitTest id="1"><TestMethod className="Cart" name="CartIsEmpty"/></UnitTest></TestRun>"#;
        assert_eq!(read(report, Path::new(".")).unwrap().failures[0].id, "Cart.CartIsEmpty");
    }
}
