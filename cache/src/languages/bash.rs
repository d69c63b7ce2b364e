//! The rules for Bash and POSIX shell scripts.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::common::{add_with_hash_doc, if_long};
use super::imports::import_of;
use super::rules::editing::EditingRules;
use super::rules::linking::LinkingRules;
use super::rules::navigation::NavigationRules;
use super::rules::projects::ProjectRules;
use super::rules::review::{Layout, ReviewRules};
use super::rules::testing::{SuiteFolder, TestCommand, TestFiles, TestName, TestRunner, TestingRules, file_arguments};
use super::{FileType, Language, SyntaxRules};
use crate::outline::{Kind, Modifiers};
use crate::outliner::{Collector, NodeExt};

pub(super) static LANGUAGE: Language = Language {
    name: "bash",
    file_types: &[
        FileType::parsed("bash", &["sh", "bash"], || tree_sitter_bash::LANGUAGE.into()).with_file_names(FILE_NAMES)
    ],
    syntax: SYNTAX,
    projects: PROJECTS,
    navigation: NAVIGATION,
    editing: EDITING,
    linking: LINKING,
    testing: TESTING,
    review: REVIEW,
    ..Language::DEFAULT
};

/// The shell scripts that have no extension to tell them by.
const FILE_NAMES: &[&str] = &[".bashrc", ".bash_profile", ".bash_aliases", ".bash_logout", ".profile", "PKGBUILD"];

const PROJECTS: ProjectRules = ProjectRules { assigns_unquoted_text: true, ..ProjectRules::DEFAULT };

const NAVIGATION: NavigationRules = NavigationRules { has_calls_without_parentheses: true, ..NavigationRules::DEFAULT };

const EDITING: EditingRules = EditingRules { has_heredocs: true, ..EditingRules::DEFAULT };

const LINKING: LinkingRules = LinkingRules::SCRIPT;

const TESTING: TestingRules = TestingRules {
    test_files: TestFiles::in_snake_case(&["sh", "bash"]),
    runner: TestRunner::Command(test_command),
    ..TestingRules::DEFAULT
};

/// Shell tests have no runner that finds them, so each script is always named.
fn test_command(_: &dyn SuiteFolder, tests: &[TestName<'_>]) -> TestCommand {
    // This runs each file that follows it, and stops at the first that fails. The last `sh` fills `$0`.
    let program = "sh -c 'for test; do bash \"$test\" || exit; done' sh";
    TestCommand { whole_suite: None, program, selections: vec![file_arguments(tests)] }
}

const REVIEW: ReviewRules = ReviewRules {
    layout: Layout::LineEndsAndSpaces,
    // In this grammar `case_statement` is the whole statement, and not an arm.
    arm_kinds: &["case_item"],
    default_arms: &["*)"],
    ..ReviewRules::DEFAULT
};

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["comment"],
    literals: &["ansi_c_string", "heredoc_body", "raw_string", "string"],
    interpolations: &["arithmetic_expansion", "command_substitution", "expansion", "simple_expansion"],
    declarations: &["command", "function_definition", "program"],
    declare,
    ..SyntaxRules::DEFAULT
};

fn declare<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        "program" => add_globals(cx, node),
        "function_definition" => {
            let function = cx.declaration(Kind::Function, node, node.field("name")?).body(node.field("body"));
            add_with_hash_doc(cx, function);
        }
        // What is left is a command. `source lib.sh` and `. lib.sh` are imports.
        _ if matches!(cx.field_text(node, "name")?, "source" | ".") => {
            cx.add_import(import_of(cx, node, node.field("argument")));
        }
        _ => {}
    }
    Some(())
}

/// The nodes that are searched for global variables. Their assignments are made in the shell that runs the script, and
/// once at most, which leaves out functions, loops and subshells.
const GLOBAL_CONTEXTS: &[&str] = &[
    "program",
    "case_item",
    "case_statement",
    "compound_statement",
    "elif_clause",
    "else_clause",
    "if_statement",
    // Commands that are joined by `&&` or `||`.
    "list",
    "redirected_statement",
    "variable_assignments",
    // Text that the grammar could not parse, which may still hold whole assignments.
    "ERROR",
];

/// Adds each variable at its first assignment outside any function, loop or subshell.
fn add_globals<'t>(cx: &mut Collector<'t>, program: Node<'t>) {
    let mut seen = FxHashSet::default();
    let mut pending = vec![program];
    while let Some(node) = pending.pop() {
        let assignments = match node.kind() {
            "variable_assignment" => vec![node],
            "declaration_command" => node.parts_of_kind("variable_assignment"),
            kind if GLOBAL_CONTEXTS.contains(&kind) => {
                // The stack is filled in reverse, so that the first assignment in the file is met first.
                pending.extend(node.items().into_iter().rev());
                continue;
            }
            _ => continue,
        };
        let is_constant = node.kind() == "declaration_command" && makes_read_only(cx, node);
        let kind = if is_constant { Kind::Constant } else { Kind::Variable };

        for &assignment in &assignments {
            let Some(name) = assignment.field("name") else { continue };
            // An assignment to an element, as in `sizes[0]=1`, declares nothing.
            if name.kind() != "variable_name" || !seen.insert(cx.text(name)) {
                continue;
            }
            let declaration = cx
                .declaration(kind, node, name)
                .one_of(&assignments, assignment)
                .modifiers(if is_constant { Modifiers::READONLY } else { Modifiers::NONE })
                .body(if_long(cx, assignment.field("value")));
            add_with_hash_doc(cx, declaration);
        }
    }
}

/// Whether `command` is `readonly`, or has an option with `r` as `declare -r` does.
fn makes_read_only<'t>(cx: &Collector<'t>, command: Node<'t>) -> bool {
    let words = cx.texts(command.parts());
    words.iter().any(|word| *word == "readonly" || (word.starts_with('-') && word.contains('r')))
}
