//! Reads TRX reports, and the sequence files of VSTest's blame collector.

use std::collections::HashMap;
use std::path::Path;

use roxmltree::Node;
use symbridge_base::xml;
use symbridge_cache::text::RelPath;

use super::{Failure, Frame, Outcome};

/// Fails with a phrase.
pub(super) fn read(text: &str, root: &Path) -> Result<Outcome, String> {
    let document = xml::parse(text)?;
    let mut ids = HashMap::new();
    for (test, method) in
        named(document.root(), "UnitTest").filter_map(|it| Some((it, named(it, "TestMethod").next()?)))
    {
        let class = method.attribute("className").unwrap_or_default().split([',', '(']).next().unwrap_or_default();
        let name = method.attribute("name").unwrap_or_default().split('(').next().unwrap_or_default().trim();
        ids.insert(
            test.attribute("id"),
            format!("{class}.{}", name.strip_prefix(class).map_or(name, |it| it.trim_start_matches('.'))),
        );
    }
    let mut outcome = Outcome::default();
    // MSTest puts the rows of a data test inside a result that only sums them up.
    for result in named(document.root(), "UnitTestResult").filter(|it| named(*it, "UnitTestResult").nth(1).is_none()) {
        let (name, text) = (result.attribute("testName").unwrap_or_default(), |tag| {
            named(result, tag).next().and_then(|it| it.text())
        });
        match result.attribute("outcome").unwrap_or_default() {
            "Passed" | "Completed" | "Warning" | "PassedButRunAborted" => outcome.passed += 1,
            "NotExecuted" | "Inconclusive" | "NotRunnable" | "Pending" | "None" => outcome.skipped += 1,
            other => outcome.failures.push(Failure {
                name: name.to_owned(),
                id: ids.get(&result.attribute("testId")).map_or(name, String::as_str).to_owned(),
                message: text("Message").unwrap_or(other).trim().to_owned(),
                frames: text("StackTrace").unwrap_or_default().lines().filter_map(|line| frame(line, root)).collect(),
                test: None,
            }),
        }
    }
    Ok(outcome)
}

/// The tests that had begun and not ended.
pub(super) fn unfinished(sequence: &str) -> Vec<String> {
    let Ok(document) = xml::parse(sequence) else { return Vec::new() };
    let running = named(document.root(), "Test")
        .filter(|it| it.attribute("Completed").is_some_and(|it| it.eq_ignore_ascii_case("false")));
    running.filter_map(|it| it.attribute("Name").map(str::to_owned)).collect()
}

/// `node` and all below it with that name, in any namespace.
fn named<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.descendants().filter(move |it| it.tag_name().name() == name)
}

/// Reads `at Shop.Cart.Add(Int32 n) in /src/Cart.cs:line 12`, whose words depend on the user's language.
fn frame(line: &str, root: &Path) -> Option<Frame> {
    let (rest, number) = line.trim().rsplit_once(':')?;
    let (call, place) = rest.split_once(") ")?;
    let file = place.split_once(' ')?.1;
    // A deterministic build calls the root `/_`.
    let path = file.strip_prefix("/_/").map(RelPath::parse).or_else(|| RelPath::between(root, Path::new(file)))?;
    let method = call.split('(').next()?.rsplit(' ').next()?;
    let function = method.rmatch_indices('.').nth(1).map_or(method, |(at, _)| &method[at + 1..]);
    let line = number.rsplit(' ').next()?.trim_end_matches('.').parse().ok()?;
    (!path.is_outside() && path.under(root).is_file()).then(|| Frame { path, line, function: function.to_owned() })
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
            outcome.failures.iter().map(|it| &it.id).collect::<Vec<_>>(),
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
            let mut frames = outcomes.iter().flatten().flat_map(|it| &it.failures).flat_map(|it| &it.frames);
            assert!(frames.all(|it| !it.path.is_outside()));
            unfinished(text);
        });
    }
}
