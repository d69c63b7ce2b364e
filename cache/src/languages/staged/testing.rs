//! Each language's rules for how tests are recognized.

#![allow(clippy::needless_update)]

use crate::languages::rules::testing::*;

pub(in crate::languages) mod csharp {
    use super::*;

    pub(in crate::languages) const TESTING: TestingRules = TestingRules {
        test_functions: TestFunctions::Marked(TestAttributes {
            names: &["Test", "TestCase", "TestCaseSource", "TestMethod", "DataTestMethod", "Property"],
            last_words: &["Fact", "Theory"],
        }),
        setup: Setup {
            attributes: &[
                "ModuleInitializer",
                "AssemblyInitialize",
                "AssemblyCleanup",
                "SetUpFixture",
                "GlobalTestInitialize",
                "GlobalTestCleanup",
            ],
            file_keywords: &["assembly"],
            by_name: |_, _| None,
        },
        import_effect: ImportEffect::ExtensionMethods,
        test_ids: TestIds::Qualified { nested_class_separator: "+" },
        runner: TestRunner::DotnetTest,
        ..TestingRules::DEFAULT
    };
}

pub(in crate::languages) mod typescript {
    use super::*;

    pub(in crate::languages) const TESTING: TestingRules = TestingRules {
        test_files: TestFiles {
            extensions: &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"],
            stem_endings: &[".test", ".spec", "_test", "-test", "-spec"],
            anywhere_below: &["__tests__"],
            directly_in: &["test"],
            ..TestFiles::NONE
        },
        manifests: &[
            "package.json",
            "package-lock.json",
            "yarn.lock",
            "pnpm-",
            "tsconfig",
            "jsconfig",
            ".babelrc",
            ".mocharc",
        ],
        suite_markers: &["package.json"],
        runner: TestRunner::Command(test_command),
        ..TestingRules::DEFAULT
    };

    /// Runs the test framework that `package.json` names, or else Node's own.
    fn test_command(folder: &dyn SuiteFolder, tests: &[TestName<'_>]) -> TestCommand {
        let manifest = folder.read("package.json");
        let program = if manifest.contains("\"vitest\"") {
            "npx vitest run"
        } else if manifest.contains("\"jest\"") {
            "npx jest --runTestsByPath"
        } else if manifest.contains("\"mocha\"") {
            "npx mocha"
        } else {
            "node --test"
        };
        TestCommand::with_files("npm test", program, tests)
    }
}

pub(in crate::languages) mod python {
    use super::*;
    use crate::text::RelPath;

    pub(in crate::languages) const TESTING: TestingRules = TestingRules {
        test_functions: TestFunctions::Collected(Collection {
            settings_files: PYTEST_SETTINGS,
            files: PatternSetting { key: "python_files", default: &["test_*.py", "*_test.py"] },
            classes: PatternSetting { key: "python_classes", default: &["Test"] },
            functions: PatternSetting { key: "python_functions", default: &["test"] },
            folders_key: "testpaths",
            file_ending: ".py",
            base_class_ending: "TestCase",
            excluding_attributes: &["fixture"],
        }),
        support_files: &["conftest.py"],
        setup: Setup { by_name: setup_scope, ..Setup::DEFAULT },
        manifests: &[
            "pyproject.toml",
            "setup.cfg",
            "tox.ini",
            "pytest.ini",
            "pytest.toml",
            "requirements",
            "poetry.lock",
            "uv.lock",
            "Pipfile",
        ],
        suite_markers: PYTEST_SETTINGS,
        test_ids: TestIds::InFile { separator: "::" },
        runner: TestRunner::Pytest,
        ..TestingRules::DEFAULT
    };

    const PYTEST_SETTINGS: &[&str] = &["pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];

    /// pytest loads a `conftest.py`, and calls its hooks, for all the tests below its folder.
    fn setup_scope(path: &RelPath, name: Option<&str>) -> Option<SetupScope> {
        let runs_unasked = name.is_none_or(|name| name.starts_with("pytest_"));
        if runs_unasked && path.file_name() == "conftest.py" { Some(SetupScope::Folder) } else { None }
    }
}

pub(in crate::languages) mod rust {
    use super::*;

    pub(in crate::languages) const TESTING: TestingRules = TestingRules {
        test_functions: TestFunctions::Marked(TestAttributes {
            names: &["test", "rstest", "test_case"],
            last_words: &[],
        }),
        test_macros: &["proptest", "quickcheck"],
        import_effect: ImportEffect::ItsNamesAndMethods,
        manifests: &["Cargo.toml", "Cargo.lock", "rust-toolchain"],
        suite_markers: &["Cargo.toml"],
        runner: TestRunner::Command(test_command),
        ..TestingRules::DEFAULT
    };

    fn test_command(_: &dyn SuiteFolder, tests: &[TestName<'_>]) -> TestCommand {
        // The tests that a macro declares in a file have no known names.
        if tests.iter().any(|test| test.id.ends_with(".rs")) {
            return TestCommand::without_selection("cargo test");
        }
        let names = distinct(tests, |test| test.id.to_owned());
        TestCommand { whole_suite: Some("cargo test"), program: "cargo test --", selections: vec![names] }
    }
}

pub(in crate::languages) mod go {
    use super::*;
    use crate::text::RelPath;

    pub(in crate::languages) const TESTING: TestingRules = TestingRules {
        test_functions: TestFunctions::Named(is_test_function),
        setup: Setup { by_name: setup_scope, ..Setup::DEFAULT },
        manifests: &["go.mod", "go.sum", "go.work"],
        suite_markers: &["go.mod"],
        runner: TestRunner::Command(test_command),
        ..TestingRules::DEFAULT
    };

    /// `go test` runs `TestAdd` and `Test_add`, but not `Testify`.
    fn is_test_function(path: &RelPath, name: &str) -> bool {
        let rest = ["Test", "Fuzz", "Example"].iter().find_map(|word| name.strip_prefix(word));
        let has_test_name = rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase)) && name != "TestMain";
        has_test_name && path.stem().ends_with("_test")
    }

    fn setup_scope(_: &RelPath, name: Option<&str>) -> Option<SetupScope> {
        match name {
            Some("init") => Some(SetupScope::AllTests),
            Some("TestMain") | None => Some(SetupScope::Folder),
            Some(_) => None,
        }
    }

    /// Names the tests, or failing that their packages.
    fn test_command(_: &dyn SuiteFolder, tests: &[TestName<'_>]) -> TestCommand {
        let packages = distinct(tests, |test| format!("./{}", RelPath::parse(test.group).parent().as_str()));
        let names = distinct(tests, |test| test.id.to_owned());
        let mut by_name = packages.clone();
        by_name.push("-run".to_owned());
        by_name.push(format!("^({})$", names.join("|")));
        TestCommand { whole_suite: Some("go test ./..."), program: "go test", selections: vec![by_name, packages] }
    }
}

pub(in crate::languages) mod java {
    use super::*;
    use crate::text::RelPath;

    pub(in crate::languages) const TESTING: TestingRules = TestingRules {
        test_functions: TestFunctions::Marked(TestAttributes {
            names: &["Test", "Property", "ParameterizedTest", "RepeatedTest", "TestFactory"],
            last_words: &["Theory"],
        }),
        import_effect: ImportEffect::ItsNames,
        manifests: &["pom.xml", "build.gradle", "settings.gradle", "gradle.properties"],
        suite_markers: &["pom.xml", "settings.gradle", "settings.gradle.kts"],
        test_ids: TestIds::Qualified { nested_class_separator: "$" },
        runner: TestRunner::Command(test_command),
        ..TestingRules::DEFAULT
    };

    /// Names the tests' classes to Maven, or else to Gradle.
    fn test_command(folder: &dyn SuiteFolder, tests: &[TestName<'_>]) -> TestCommand {
        let classes = distinct(tests, test_class);
        if folder.has("pom.xml") {
            let selection = vec![format!("-Dtest={}", classes.join(","))];
            return TestCommand { whole_suite: Some("mvn test"), program: "mvn test", selections: vec![selection] };
        }
        let program = if folder.has("gradlew") { "./gradlew test" } else { "gradle test" };
        let selection = classes.into_iter().flat_map(|class| ["--tests".to_owned(), class]).collect();
        TestCommand { whole_suite: Some(program), program, selections: vec![selection] }
    }

    /// A test that is a whole file, as a Kotlin spec is, is taken to be the class that the file is named after.
    fn test_class(test: &TestName<'_>) -> String {
        if test.group.contains('/') { RelPath::parse(test.group).stem().to_owned() } else { test.group.to_owned() }
    }
}

pub(in crate::languages) mod kotlin {
    use super::*;

    pub(in crate::languages) const TESTING: TestingRules = TestingRules {
        test_files: TestFiles { extensions: &["kt"], stem_endings: &["Test", "Tests", "Spec"], ..TestFiles::NONE },
        // Kotlin's files are in Java's graph, so Java's rules find and run its test functions.
        ..TestingRules::DEFAULT
    };
}

pub(in crate::languages) mod cpp {
    use super::*;

    pub(in crate::languages) const TESTING: TestingRules = TestingRules {
        test_files: TestFiles {
            extensions: &["c", "cc", "cpp", "cxx"],
            stem_beginnings: &["test_"],
            stem_endings: &["_test", "_tests", "-test", "_unittest", "Test", "Tests"],
            ..TestFiles::NONE
        },
        manifests: &["CMakeLists.txt", "meson.build"],
        runner: TestRunner::Command(|_, _| TestCommand::without_selection("ctest --test-dir build")),
        ..TestingRules::DEFAULT
    };
}

pub(in crate::languages) mod ruby {
    use super::*;

    pub(in crate::languages) const TESTING: TestingRules = TestingRules {
        test_files: TestFiles::in_snake_case(&["rb"]),
        manifests: &["Gemfile", ".rspec"],
        suite_markers: &["Gemfile"],
        runner: TestRunner::Command(test_command),
        ..TestingRules::DEFAULT
    };

    fn test_command(folder: &dyn SuiteFolder, tests: &[TestName<'_>]) -> TestCommand {
        if folder.has("spec") {
            return TestCommand::with_files("bundle exec rspec", "bundle exec rspec", tests);
        }
        let load_files = "ruby -Ilib -Itest -e 'ARGV.shift(ARGV.size).each { |file| require file }'";
        TestCommand::with_files("bundle exec rake test", load_files, tests)
    }
}

pub(in crate::languages) mod php {
    use super::*;

    pub(in crate::languages) const TESTING: TestingRules = TestingRules {
        test_files: TestFiles { extensions: &["php"], stem_endings: &["Test"], ..TestFiles::NONE },
        manifests: &["composer.", "phpunit.xml"],
        suite_markers: &["composer.json"],
        runner: TestRunner::Command(|_, tests| {
            TestCommand::with_files("vendor/bin/phpunit", "vendor/bin/phpunit", tests)
        }),
        ..TestingRules::DEFAULT
    };
}

pub(in crate::languages) mod bash {
    use super::*;

    pub(in crate::languages) const TESTING: TestingRules = TestingRules {
        test_files: TestFiles::in_snake_case(&["sh", "bash"]),
        runner: TestRunner::Command(test_command),
        ..TestingRules::DEFAULT
    };

    /// Shell tests have no runner that finds them, so each script is always named.
    fn test_command(_: &dyn SuiteFolder, tests: &[TestName<'_>]) -> TestCommand {
        let program = "sh -c 'for test; do bash \"$test\" || exit; done' sh";
        TestCommand { whole_suite: None, program, selections: vec![file_arguments(tests)] }
    }
}

pub(in crate::languages) mod dart {
    use super::*;

    pub(in crate::languages) const TESTING: TestingRules = TestingRules {
        test_files: TestFiles::in_snake_case(&["dart"]),
        manifests: &["pubspec."],
        suite_markers: &["pubspec.yaml"],
        runner: TestRunner::Command(test_command),
        ..TestingRules::DEFAULT
    };

    fn test_command(folder: &dyn SuiteFolder, tests: &[TestName<'_>]) -> TestCommand {
        // Packages such as `flutter_test` count too.
        let uses_flutter = folder.read("pubspec.yaml").contains("flutter");
        let program = if uses_flutter { "flutter test" } else { "dart test" };
        TestCommand::with_files(program, program, tests)
    }
}

pub(in crate::languages) mod elixir {
    use super::*;

    pub(in crate::languages) const TESTING: TestingRules = TestingRules {
        test_files: TestFiles::in_snake_case(&["exs"]),
        manifests: &["mix.lock"],
        suite_markers: &["mix.exs"],
        runner: TestRunner::Command(|_, tests| TestCommand::with_files("mix test", "mix test", tests)),
        ..TestingRules::DEFAULT
    };
}
