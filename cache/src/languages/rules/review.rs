//! The rules for how code and its changes are measured and reviewed.

use serde::Serialize;

use super::NameScope;
use crate::outline::Symbol;
use crate::text::RelPath;

/// How a language's changes are compared, its complexity is counted, and its dead code is told from live code.
pub struct ReviewRules {
    /// Which white space carries meaning. A change to any other is no change.
    pub layout: Layout,
    /// How the comments that the compiler acts on begin, such as `//go:`. They count as code.
    pub directives: &'static [&'static str],
    /// Whether braces outside all declarations only group declarations, as those of a C# namespace do. Adding or
    /// removing such braces then does not count as a change to the file's own code.
    pub has_only_declarations_in_outer_braces: bool,
    /// The characters with which a function's body can begin after its parameters, such as `{`, or the `=` of `=>`. For
    /// a language whose bodies begin with no sign, list the characters of white space.
    pub body_openers: &'static [char],

    /// How far a public declaration can move before other code has to name it differently.
    pub move_scope: NameScope,
    /// Whether the import `statement` in the file at `path` passes its names on to other files, as `pub use` does.
    pub is_reexport: fn(path: &RelPath, statement: &str) -> bool,
    /// How a line begins that passes on all of another file's names, such as `export *`.
    pub reexport_all: Option<&'static str>,
    /// Modifiers that can come and go without callers noticing, beside the usual ones such as `override`.
    pub modifiers_hidden_from_callers: &'static [&'static str],
    /// Attributes whose loss breaks callers, such as `staticmethod`.
    pub attributes_seen_by_callers: &'static [&'static str],
    /// The attribute that lists what a type implements, such as `derive`. Losing an entry breaks callers.
    pub derive_attribute: Option<&'static str>,
    /// The attribute that forbids other code to list all of a type's variants or fields, such as Rust's
    /// `non_exhaustive`. In a language that has one, adding a variant or field to a type without it can break callers.
    pub non_exhaustive_attribute: Option<&'static str>,
    /// Whether a member of an interface can have a default implementation. Where it cannot, braces and arrows in a
    /// member belong to its type, as in TypeScript's `onClick: () => void`.
    pub interfaces_have_default_bodies: bool,
    /// Whether a function can gain optional parameters and stay compatible. In C# that breaks compiled callers.
    pub optional_parameters_are_compatible: bool,

    /// The kinds of syntax node that add one to a function's complexity: conditions, loops and exception handlers.
    /// Check the default against the grammar: it takes `do_statement` for a loop, and lacks `elseif_statement`.
    pub branch_kinds: &'static [&'static str],
    /// The kinds of syntax node that are arms of a `switch`. Each adds one, except the default arm.
    pub arm_kinds: &'static [&'static str],
    /// How the default arm begins, which takes whatever the other arms have left.
    pub default_arms: &'static [&'static str],
    /// Where the grammar reads `if` as a `call` node with a `target`, the names of the calls that branch.
    pub branching_calls: &'static [&'static str],

    /// Calls with which code goes through members that it does not name, such as `getmembers`.
    pub reflection_calls: &'static [&'static str],
    /// Whether working out a constant's value can have effects, so that an unused one may be needed.
    pub constants_can_run_code: bool,
    /// Says how the language may use a declaration that no code names. That keeps it from being called dead.
    pub hidden_use: fn(&UnusedSymbol<'_>) -> Option<HiddenUse>,
}

impl ReviewRules {
    /// The rules of a language that says nothing else.
    pub(crate) const DEFAULT: Self = Self {
        layout: Layout::Free,
        directives: &[],
        has_only_declarations_in_outer_braces: false,
        body_openers: &['{', '='],
        move_scope: NameScope::File,
        is_reexport: |_, _| false,
        reexport_all: None,
        modifiers_hidden_from_callers: &[],
        attributes_seen_by_callers: &[],
        derive_attribute: None,
        non_exhaustive_attribute: None,
        interfaces_have_default_bodies: true,
        optional_parameters_are_compatible: true,
        branch_kinds: USUAL_BRANCH_KINDS,
        arm_kinds: USUAL_ARM_KINDS,
        default_arms: &["default", "else", "_ =>", "case _:"],
        branching_calls: &[],
        reflection_calls: &["eval"],
        constants_can_run_code: true,
        hidden_use: |_| None,
    };

    /// Whether the compiler acts on `comment`.
    pub fn is_directive(&self, comment: &str) -> bool {
        self.directives.iter().any(|start| comment.starts_with(start))
    }
}

/// Which white space carries meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// None does.
    Free,
    /// A line end outside brackets ends a statement, as in Ruby.
    LineEnds,
    /// As `LineEnds`, and a space parts a command's arguments, as in a shell.
    LineEndsAndSpaces,
    /// As `LineEnds`, and indentation makes blocks, as in Python. Braces are then brackets like any other.
    Indentation,
}

/// A declaration that no code names.
pub struct UnusedSymbol<'a> {
    pub symbol: &'a Symbol,
    /// Whether another declaration in the project has its name.
    pub has_namesake: bool,
    /// Says whether the code of its file holds a word.
    pub file_mentions: &'a dyn Fn(&str) -> bool,
}

/// A way in which a language may use a declaration that no code names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HiddenUse {
    /// A macro, a template or the linker may use it.
    MacroOrLinker,
    /// Its position gives the constants after it their values.
    NumbersOtherConstants,
    /// It may be embedded, or fulfil an interface that it does not name.
    EmbeddedOrStructural,
    /// It may add to a type, or in Lua to a table, that is declared elsewhere.
    MergedDeclaration,
    /// Code names it with other capitals.
    NamedInOtherCase,
    /// Its base class may register it when it is declared.
    RegisteredByBase,
    /// A library may call it by a name such as `_repr_html_`.
    ConventionalName,
    /// One statement declares it together with others.
    SharedStatement,
}

/// The [`ReviewRules::hidden_use`] of a language in which declaring a class or a variable runs code.
pub(in crate::languages) fn hidden_use_by_metaprogramming(unused: &UnusedSymbol<'_>) -> Option<HiddenUse> {
    let symbol = unused.symbol;
    if !symbol.bases.is_empty() {
        Some(HiddenUse::RegisteredByBase)
    } else if symbol.name.starts_with('_') && symbol.name.ends_with('_') {
        Some(HiddenUse::ConventionalName)
    } else if symbol.statement.is_some() {
        Some(HiddenUse::SharedStatement)
    } else {
        None
    }
}

/// What tree-sitter's grammars usually call a condition, a loop or an exception handler.
///
/// The list joins the names from all the grammars here. Ruby's has the bare words, such as `if` and `conditional`, and
/// the `_modifier` of `run if ready`. Dart's `_element` and Python's `if_clause` and `for_in_clause` are the `if` and
/// `for` inside a collection's brackets. `seh_except_clause` is the `__except` of Microsoft's C.
const USUAL_BRANCH_KINDS: &[&str] = &[
    "c_style_for_statement",
    "catch_block",
    "catch_clause",
    "conditional",
    "conditional_expression",
    "do_statement",
    "do_while_statement",
    "elif_clause",
    "else_if_clause",
    "elsif",
    "enhanced_for_statement",
    "except_clause",
    "for",
    "for_element",
    "for_expression",
    "for_in_clause",
    "for_in_statement",
    "for_range_loop",
    "for_statement",
    "foreach_statement",
    "if",
    "if_clause",
    "if_element",
    "if_expression",
    "if_modifier",
    "if_statement",
    "loop_expression",
    "rescue",
    "rescue_modifier",
    "seh_except_clause",
    "ternary_expression",
    "unless",
    "unless_modifier",
    "until",
    "until_modifier",
    "while",
    "while_expression",
    "while_modifier",
    "while_statement",
];

/// What tree-sitter's grammars usually call an arm of a `switch` or a `match`.
///
/// Go's `communication_case` is an arm of a `select`, Ruby's `in_clause` is one of `case ... in`, and Elixir's
/// `stab_clause` is `pattern -> result`.
const USUAL_ARM_KINDS: &[&str] = &[
    "case_clause",
    "case_item",
    "case_statement",
    "communication_case",
    "expression_case",
    "in_clause",
    "match_arm",
    "match_conditional_expression",
    "stab_clause",
    "switch_case",
    "switch_expression_arm",
    "switch_expression_case",
    "switch_label",
    "switch_section",
    "switch_statement_case",
    "type_case",
    "when",
    "when_entry",
];
