//! The rules for how tests are recognized, chosen and run.
//!
//! [`is_test_path`] is the one rule for which files are test code. [`TestingRules`] says the rest for each language.

use std::collections::BTreeSet;

use crate::languages::Language;
use crate::text::RelPath;
use crate::text::words::pieces;

/// How a language's tests are recognized, chosen and run.
pub struct TestingRules {
    /// The files that each count as one test, for frameworks whose tests are calls such as `it("adds", ...)`.
    pub test_files: TestFiles,
    /// The functions that are tests.
    pub test_functions: TestFunctions,
    /// Library macros that declare tests, such as `proptest`. A module that uses one counts as one test.
    pub test_macros: &'static [&'static str],
    /// The names of files that only serve tests, wherever they lie, such as `conftest.py`.
    pub support_files: &'static [&'static str],
    /// The pieces of text which show that test code starts a program, such as `subprocess`. That program may be the
    /// project's own, whose code no call leads to.
    pub process_starters: &'static [&'static str],
    /// The code that runs before tests which do not ask for it.
    pub setup: Setup,
    /// Which code may behave differently when an import is added or removed.
    pub import_effect: ImportEffect,
    /// How the names of files that list dependencies or configure tests begin, such as `Gemfile` for
    /// `Gemfile` and `Gemfile.lock`. A change to one runs all of the language's tests.
    pub manifests: &'static [&'static str],
    /// The files that mark the folder from which a suite is run, such as `package.json`. A test belongs to
    /// the nearest such folder above it, or else to the project's root.
    pub suite_markers: &'static [&'static str],
    /// What the runner calls a test function.
    pub test_ids: TestIds,
    /// What runs the tests.
    pub runner: TestRunner,
}

impl TestingRules {
    /// The rules of a language that says nothing else. It has no known tests, so a change to its files
    /// runs the tests of every other language.
    pub(crate) const DEFAULT: Self = Self {
        test_files: TestFiles::NONE,
        test_functions: TestFunctions::None,
        test_macros: &[],
        support_files: &[],
        process_starters: &[],
        setup: Setup::DEFAULT,
        import_effect: ImportEffect::WholeFile,
        manifests: &[],
        suite_markers: &[],
        test_ids: TestIds::Name,
        runner: TestRunner::Unknown,
    };
}

/// Whether the file or folder at `path` is a test or serves tests, as far as its path shows.
///
/// It goes by whole words: `tests/a.py`, `Shop.UnitTests/A.cs` and `a.spec.ts` are test code, but
/// `latest/a.py` and `contest.rb` are not.
pub fn is_test_path(path: &RelPath) -> bool {
    let stem = path.stem();
    let is_named_as_test =
        stem == "tests" || stem.starts_with("test_") || stem.ends_with("_test") || stem.ends_with("Tests");
    if is_named_as_test || folders(path).any(is_test_folder) {
        return true;
    }
    Language::all().any(|language| {
        language.testing.test_files.matches(path) || language.testing.support_files.contains(&path.file_name())
    })
}

/// Whether a folder of this name holds tests or their data, such as `__tests__`, `Shop.Tests` or `test-data`.
pub fn is_test_folder(name: &str) -> bool {
    const LAST_WORDS: &[&str] = &["test", "tests", "spec", "specs", "testdata", "fixtures", "e2e", "unittests"];
    const SUPPORT_WORDS: &[&str] = &["data", "helpers", "support", "utils"];

    let mut words = name.trim_matches('_').rsplit(['.', '-', '_']);
    let last = words.next().unwrap_or_default();
    if is_one_of(last, LAST_WORDS) || last.ends_with("Tests") {
        return true;
    }
    // Gradle has source sets such as `androidTest`. A name such as `SpeedTest` is more often a product.
    if last.ends_with("Test") && last.starts_with(char::is_lowercase) {
        return true;
    }
    is_one_of(last, SUPPORT_WORDS) && words.next().is_some_and(|word| word.eq_ignore_ascii_case("test"))
}

/// Whether any word of `text`, or of a name in it, is about testing.
///
/// This is looser than [`is_test_path`]: it takes `TestRunner` and `testing`, but still not `latest`.
pub fn mentions_tests(text: &str) -> bool {
    const WORDS: &[&str] = &[
        "conftest",
        "doctest",
        "doctests",
        "gtest",
        "mstest",
        "pytest",
        "test",
        "testcase",
        "testcases",
        "testdata",
        "tested",
        "testfiles",
        "testing",
        "tests",
        "testsuite",
        "unittest",
        "unittests",
        "untested",
        "vitest",
    ];
    pieces(text).any(|word| is_one_of(word, WORDS))
}

fn is_one_of(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// The names of the folders above `path`, innermost first.
fn folders(path: &RelPath) -> impl Iterator<Item = &str> {
    path.as_str().rsplit('/').skip(1)
}

/// The names of the files that each count as one test.
///
/// For `cart_spec.lua`, give `extensions: &["lua"]` and `stem_endings: &["_spec"]`.
pub struct TestFiles {
    /// A test file has one of these extensions, and meets one of the conditions below.
    pub extensions: &'static [&'static str],
    /// How its name may begin, such as `test_`.
    pub stem_beginnings: &'static [&'static str],
    /// How its name may end before the extension, such as `.spec`.
    pub stem_endings: &'static [&'static str],
    /// Folders in which every such file is a test, at any depth.
    pub anywhere_below: &'static [&'static str],
    /// Folders in which every such file is a test, while their subfolders hold helpers.
    pub directly_in: &'static [&'static str],
    /// Names, without the extension, that meet a condition and still are no tests.
    pub except: &'static [&'static str],
}

impl TestFiles {
    /// Matches no file.
    pub const NONE: Self = Self {
        extensions: &[],
        stem_beginnings: &[],
        stem_endings: &[],
        anywhere_below: &[],
        directly_in: &[],
        except: &[],
    };

    /// The names that many frameworks share: `cart_test`, `cart_spec` and `test_cart`.
    pub(in crate::languages) const fn in_snake_case(extensions: &'static [&'static str]) -> Self {
        Self {
            extensions,
            stem_beginnings: &["test_"],
            stem_endings: &["_test", "_spec"],
            except: &["test_helper"],
            ..Self::NONE
        }
    }

    /// Whether the file at `path` is a test.
    pub fn matches(&self, path: &RelPath) -> bool {
        let stem = path.stem();
        if !self.extensions.contains(&path.extension()) || self.except.contains(&stem) {
            return false;
        }
        self.stem_beginnings.iter().any(|beginning| stem.starts_with(beginning))
            || self.stem_endings.iter().any(|ending| stem.ends_with(ending))
            || folders(path).any(|folder| self.anywhere_below.contains(&folder))
            || folders(path).next().is_some_and(|folder| self.directly_in.contains(&folder))
    }
}

/// How a function is known to be a test.
pub enum TestFunctions {
    /// Tests are not declarations. See [`TestingRules::test_files`].
    None,
    /// It has an attribute such as `[Fact]`. Every concrete class that inherits it runs it too.
    Marked(TestAttributes),
    /// It is a member of nothing, and this function accepts its file and its name.
    Named(fn(path: &RelPath, name: &str) -> bool),
    /// The runner collects it by patterns that the project's settings can change.
    Collected(Collection),
}

/// The attributes that mark a test, without a namespace or the ending `Attribute`.
pub struct TestAttributes {
    /// Whole names, such as `TestMethod`.
    pub names: &'static [&'static str],
    /// Last words, such as `Fact` for both `Fact` and `SkippableFact`.
    pub last_words: &'static [&'static str],
}

impl TestAttributes {
    /// Whether the attribute `name` marks a test.
    pub fn contains(&self, name: &str) -> bool {
        self.names.contains(&name) || self.last_words.iter().any(|word| name.ends_with(word))
    }
}

/// How a runner collects tests by the names of files, classes and functions.
pub struct Collection {
    /// The INI or TOML files at the project's root that may hold the settings below. The first with a key wins.
    pub settings_files: &'static [&'static str],
    /// The patterns for the files to look in.
    pub files: PatternSetting,
    /// The patterns for the classes to look in.
    pub classes: PatternSetting,
    /// The patterns for the names of tests.
    pub functions: PatternSetting,
    /// The key of the setting that limits the search to some folders.
    pub folders_key: &'static str,
    /// The ending of source files, such as `.py`. A pattern without wildcards is the start of a name, as `test` is,
    /// unless it has this ending: `tests.py` is a file's whole name.
    pub file_ending: &'static str,
    /// If a class derives from a library's class whose name has this ending, such as `TestCase`, it is searched for
    /// tests even if its own name fits no pattern.
    pub base_class_ending: &'static str,
    /// A function with one of these attributes is no test, whatever its name.
    pub excluding_attributes: &'static [&'static str],
}

/// A setting that lists patterns.
pub struct PatternSetting {
    pub key: &'static str,
    /// What applies if no file has the key.
    pub default: &'static [&'static str],
}

/// The code that runs before tests which do not ask for it.
pub struct Setup {
    /// A declaration with one of these attributes runs for all tests, such as `AssemblyInitialize`.
    pub attributes: &'static [&'static str],
    /// A file's own code applies to all tests if it holds one of these words, as `[assembly: ...]` does.
    pub file_keywords: &'static [&'static str],
    /// Finds setup by its name. `name` is a declaration's, or `None` for the file's code outside declarations.
    pub by_name: fn(path: &RelPath, name: Option<&str>) -> Option<SetupScope>,
}

impl Setup {
    /// Takes files with the usual names, such as `jest.setup.js` and `spec_helper.rb`, to run before all tests.
    pub(crate) const DEFAULT: Self = Self { attributes: &[], file_keywords: &[], by_name: usual_setup_file };
}

/// The tests before which some setup runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetupScope {
    AllTests,
    /// The tests in or below the folder of the setup's file.
    Folder,
}

/// The default [`Setup::by_name`]. It takes only a file's code outside declarations for setup, by the file's name.
fn usual_setup_file(path: &RelPath, name: Option<&str>) -> Option<SetupScope> {
    const ENDINGS: &[&str] = &["setup", "setuptests", "_helper", ".config", "bootstrap"];

    if name.is_some() {
        return None;
    }
    // Any ending counts, as in `testsetup`. A wrong match runs more tests, while a miss would skip some.
    let stem = path.stem().to_ascii_lowercase();
    if ENDINGS.iter().any(|ending| stem.ends_with(ending)) { Some(SetupScope::AllTests) } else { None }
}

/// Which code may behave differently when an import is added or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportEffect {
    /// All of the file may, as where an import runs code. This is always a safe choice.
    WholeFile,
    /// Only the code that holds one of its names may, unless it is a wildcard or an export.
    ItsNames,
    /// As `ItsNames`, but an import can also supply methods to code that never names it, as a Rust trait does.
    ItsNamesAndMethods,
    /// It opens a namespace, so only the calls that could bind to an extension method from there may.
    ExtensionMethods,
}

/// What a runner calls a test function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestIds {
    /// Its name alone, as in `TestAdd`.
    Name,
    /// Its namespace, classes and name, as in `Shop.CartTests+Empty.Adds` for the separator `+`.
    Qualified { nested_class_separator: &'static str },
    /// Its file, classes and name, as in `test_cart.py::TestCart::test_add` for the separator `::`.
    InFile { separator: &'static str },
}

/// What runs a language's tests.
#[derive(Clone, Copy)]
pub enum TestRunner {
    /// No command is known.
    Unknown,
    /// The agent runs the command that this function gives for some tests of the suite in a folder.
    Command(fn(folder: &dyn SuiteFolder, tests: &[TestName<'_>]) -> TestCommand),
    /// symbridge runs `dotnet test`. Each .NET test project is a suite.
    DotnetTest,
    /// symbridge runs pytest.
    Pytest,
    /// symbridge runs `go test`.
    GoTest,
    /// symbridge runs `cargo test`, or nextest where the project has settings for it.
    CargoTest,
    /// symbridge runs vitest, jest or `node --test`, whichever the package uses.
    Node,
}

/// The folder from which a suite is run.
pub trait SuiteFolder {
    /// Whether it holds a file or folder of this name.
    fn has(&self, name: &str) -> bool;

    /// The text of its file of this name, which is empty if that cannot be read.
    fn read(&self, name: &str) -> String;
}

/// A test as its runner knows it.
pub struct TestName<'a> {
    /// The test, as [`TestIds`] says. For a test that is a whole file, it is the same as `group`.
    pub id: &'a str,
    /// Its class for [`TestIds::Qualified`], and otherwise its file's path from the suite's folder.
    pub group: &'a str,
}

/// The ways to run some tests from a POSIX shell in their suite's folder.
pub struct TestCommand {
    /// The command that runs the whole suite, if there is one.
    pub whole_suite: Option<&'static str>,
    /// The start of a command that runs only some tests. It is not quoted.
    pub program: &'static str,
    /// Lists of arguments to `program`, narrowest first. The first that is short enough is quoted and used.
    pub selections: Vec<Vec<String>>,
}

impl TestCommand {
    /// A command that takes the tests' files, as in `TestCommand::with_files("busted", "busted", tests)`.
    pub fn with_files(whole_suite: &'static str, program: &'static str, tests: &[TestName<'_>]) -> Self {
        Self { whole_suite: Some(whole_suite), program, selections: vec![file_arguments(tests)] }
    }

    /// A command that cannot choose tests.
    pub(crate) fn without_selection(whole_suite: &'static str) -> Self {
        Self { whole_suite: Some(whole_suite), program: whole_suite, selections: Vec::new() }
    }
}

/// The files of `tests`. Each begins with `./`, so that none reads as an option.
pub(in crate::languages) fn file_arguments(tests: &[TestName<'_>]) -> Vec<String> {
    distinct(tests, |test| format!("./{}", test.group))
}

/// What `name` gives for `tests`, sorted and each once.
pub(in crate::languages) fn distinct(tests: &[TestName<'_>], name: impl Fn(&TestName<'_>) -> String) -> Vec<String> {
    let names: BTreeSet<String> = tests.iter().map(name).collect();
    names.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_and_their_support_are_known_by_their_paths() {
        let paths = [
            "tests/cart.py",
            "src/tests.rs",
            "Shop.Tests/Cart.cs",
            "Shop.UnitTests/Cart.cs",
            "src/CartTests.cs",
            "src/__tests__/cart.ts",
            "src/cart.spec.ts",
            "src/androidTest/Cart.kt",
            "cart_test.go",
            "conftest.py",
            "test-data/cart.json",
            "lib/cart_spec.rb",
        ];
        for path in paths {
            assert!(is_test_path(&RelPath::parse(path)), "{path}");
        }
    }

    #[test]
    fn a_word_that_only_contains_test_marks_no_test_code() {
        let paths = [
            "latest/cart.py",
            "src/contest.rb",
            "contests/Entry.cs",
            "src/Latest.kt",
            "inspector/cart.ts",
            "SpeedTest/Program.cs",
            "src/testing/plan.rs",
            "src/data/cart.json",
        ];
        for path in paths {
            assert!(!is_test_path(&RelPath::parse(path)), "{path}");
        }
    }

    #[test]
    fn a_text_mentions_tests_only_by_a_whole_word() {
        assert!(mentions_tests("mend the flaky CartTests"));
        assert!(mentions_tests("upgrade pytest"));
        assert!(!mentions_tests("show the latest contest's attestation"));
    }
}
