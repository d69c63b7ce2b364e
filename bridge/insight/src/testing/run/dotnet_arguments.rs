//! Writes the arguments of `dotnet test`, for VSTest and for Microsoft.Testing.Platform.

use std::collections::BTreeSet;
use std::path::Path;

use symbridge_base::error::{Code, Result};
use symbridge_dotnet::cli::escaped;

use super::options::Run;
use super::outcome::suite_name;
use super::selection::Selection;
use crate::testing::filter::NameFilter;
use crate::testing::plan::{CaseNames, Framework, Mode, Platform, Suite, Test};

/// How many characters a filter adds to each name: the property before it, and the `|` that parts it from the next.
pub(super) const NAME_OVERHEAD: usize = "FullyQualifiedName=|".len();

/// All the arguments. `dotnet_options` are for `dotnet` itself, and `runner_options` for the test platform.
pub(super) fn arguments(
    run: &Run<'_>,
    project: &str,
    platform: Platform,
    dotnet_options: &[&str],
    runner_options: Vec<String>,
) -> Vec<String> {
    let mut words = vec!["test"];
    if platform.mode == Mode::Native {
        words.push("--project");
    }
    words.push(project);
    if let Some(framework) = run.framework {
        words.extend(["--framework", framework]);
    }
    words.extend(dotnet_options);
    if platform.mode == Mode::Bridged {
        // In this mode, only what follows `--` is passed on to the test program.
        words.push("--");
    }

    let mut arguments = owned(&words);
    for option in runner_options {
        // The bridge to Microsoft.Testing.Platform joins the runner's arguments with spaces, and quotes none of them.
        let needs_quotes = platform.mode == Mode::Bridged && option.contains(char::is_whitespace);
        arguments.push(if needs_quotes { format!("\"{option}\"") } else { option });
    }
    arguments
}

/// The options that have the runner write its results into `folder`, and give up on a test that hangs.
pub(super) fn report_options(run: &Run<'_>, platform: Platform, folder: &Path) -> Vec<String> {
    // Only the runner can name the test that hangs, so it has to give up before we do.
    let hang_timeout = format!("{}s", (run.time_left().as_secs() / 2).max(1));
    let mut options = vec!["--results-directory", folder.to_str().unwrap_or(".")];
    if platform.mode == Mode::VsTest {
        options.extend(["--logger", "trx", "--blame-hang-timeout", &hang_timeout, "--blame-hang-dump-type", "none"]);
        return owned(&options);
    }

    if platform.has_trx {
        options.push("--report-trx");
    } else if platform.framework == Framework::XunitV3 {
        options.push("--report-xunit-trx");
    }
    if platform.has_hang_dump {
        options.extend(["--hangdump", "--hangdump-timeout", &hang_timeout, "--hangdump-type", "Mini"]);
    }
    owned(&options)
}

/// The options that run the chosen tests which the caller's filter takes. It is `None` if no test would run.
pub(super) fn filter_options(run: &Run<'_>, suite: &Suite, platform: Platform) -> Result<Option<Vec<String>>> {
    if platform.mode == Mode::VsTest || platform.framework == Framework::Other {
        return expression_options(run, suite, platform.mode).map(Some);
    }

    // xUnit v3 and TUnit take no filter expressions, so the caller's is applied to the tests that the index knows.
    let mut tests = suite.tests.clone();
    if let Some(filter) = run.filter {
        let Some(filter) = NameFilter::parse(filter) else {
            let name = suite_name(suite);
            let message = format!("{name} takes no filter expressions. Give parts of test names, with | between them");
            return Err(Code::InvalidArgument.error(message));
        };
        tests.retain(|test| filter.accepts(test));
    } else if suite.is_whole {
        return Ok(Some(Vec::new()));
    }

    let words = match (Selection::of_tests(&tests, NAME_OVERHEAD), platform.framework) {
        (Selection::All, _) => Vec::new(),
        (Selection::Tests([]), _) => return Ok(None),
        (Selection::Tests(tests), Framework::XunitV3) => {
            option_with_values("--filter-method", tests.iter().map(|test| test.id.as_str()).collect())
        }
        (Selection::Groups(classes), Framework::XunitV3) => option_with_values("--filter-class", classes),
        // Only TUnit is left.
        _ => vec!["--treenode-filter".to_owned(), tunit_filter(&tests)],
    };
    Ok(Some(words))
}

/// A `--filter` in VSTest's language that demands both the plan's choice and the caller's filter.
fn expression_options(run: &Run<'_>, suite: &Suite, mode: Mode) -> Result<Vec<String>> {
    // Such text would not stay one argument on its way through MSBuild to the test program.
    if mode != Mode::VsTest && run.filter.is_some_and(|filter| filter.contains(['"', ';', '%', '\n'])) {
        return Err(Code::InvalidArgument.error(
            "filter holds a quote, semicolon or percent sign, which Microsoft.Testing.Platform cannot be given. \
             Leave it out",
        ));
    }

    let mut conditions = Vec::new();
    if let Some(chosen) = expression(&Selection::of(suite, NAME_OVERHEAD)) {
        conditions.push(format!("({chosen})"));
    }
    if let Some(filter) = run.filter {
        conditions.push(format!("({filter})"));
    }
    if conditions.is_empty() {
        return Ok(Vec::new());
    }
    let expression = conditions.join("&");
    // For VSTest, `dotnet test` passes the filter on as an MSBuild property, so it needs MSBuild's escapes.
    Ok(vec!["--filter".to_owned(), if mode == Mode::VsTest { escaped(&expression) } else { expression }])
}

/// `selection` in VSTest's filter language, where `=` is "equals" and `~` is "contains". It is `None` for all tests.
/// Names need no escaping, since they hold none of its operators.
fn expression(selection: &Selection<'_>) -> Option<String> {
    let condition = |test: &Test| match test.case_names {
        CaseNames::Exact => format!("FullyQualifiedName={}", test.id),
        CaseNames::WithArguments => format!("FullyQualifiedName~{}", test.id),
        CaseNames::Free => format!("FullyQualifiedName~{}", test.group),
    };
    let conditions: BTreeSet<String> = match selection {
        Selection::Tests(tests) => tests.iter().map(condition).collect(),
        Selection::Groups(classes) => classes.iter().map(|class| format!("FullyQualifiedName~{class}")).collect(),
        Selection::All => return None,
    };
    Some(Vec::from_iter(conditions).join("|"))
}

/// Chooses the classes of `tests`, in the path `/assembly/namespace/class/method`.
///
/// The filter is one such path, which cannot pair each class with its own methods. So whole classes run, also their
/// tests that were not chosen.
fn tunit_filter(tests: &[Test]) -> String {
    let mut classes = BTreeSet::new();
    for test in tests {
        let class = test.group.rsplit('.').next().unwrap_or_default();
        // TUnit adds to the name of a generic class, so the filter has to end in a wildcard.
        let rest = if test.case_names == CaseNames::Free { "*" } else { "" };
        classes.insert(format!("({class}{rest})"));
        // TUnit calls a nested class `Outer+Inner`. Its older versions call it `Inner`.
        if let Some((_, inner)) = class.rsplit_once('+') {
            classes.insert(format!("({inner}{rest})"));
        }
    }
    format!("/*/*/{}/*", Vec::from_iter(classes).join("|"))
}

fn option_with_values(option: &str, values: BTreeSet<&str>) -> Vec<String> {
    std::iter::once(option).chain(values).map(str::to_owned).collect()
}

fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}
