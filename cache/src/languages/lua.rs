//! The rules for Lua.
//!
//! Lua has no types or modules of its own, only tables. So a table is a variable, and `function M.f()` is the function
//! `f` with the qualifier `M`.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::common::{if_long, items_of};
use super::imports::{alias, implied_alias};
use super::rules::checking::{CheckingRules, SyntaxError};
use super::rules::editing::EditingRules;
use super::rules::linking::{ImplicitCaller, ImplicitMembers, LinkingRules};
use super::rules::navigation::{Modules, NavigationRules, UnnamedCalls, has_special_name};
use super::rules::review::{HiddenUse, ReviewRules, UnusedSymbol, hidden_use_by_metaprogramming};
use super::rules::testing::{Setup, SetupScope, TestCommand, TestFiles, TestRunner, TestingRules};
use super::{FileType, Language, SyntaxRules};
use crate::outline::{Alias, Import, Kind, Modifiers, Outline, Symbol, Visibility};
use crate::outliner::{Collector, Declaration, NodeExt, Parameters, Takes};
use crate::text::words::is_word_char;
use crate::text::{RelPath, Source, any_holds};

pub(super) static LANGUAGE: Language = Language {
    name: "lua",
    file_types: &[FileType::parsed("lua", &["lua"], || tree_sitter_lua::LANGUAGE.into())],
    syntax: SYNTAX,
    navigation: NAVIGATION,
    editing: EDITING,
    checking: CHECKING,
    linking: LINKING,
    testing: TESTING,
    review: REVIEW,
    ..Language::DEFAULT
};

/// `goto` is left out, since it is a name in Lua 5.1.
const KEYWORDS: &[&str] = &[
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in", "local", "nil", "not", "or",
    "repeat", "return", "then", "true", "until", "while",
];

const NAVIGATION: NavigationRules = NavigationRules {
    interpreters: &["lua", "luajit"],
    unnamed_calls: UnnamedCalls::Members(has_special_name),
    modules: Modules::Files { folder_stems: &["init"] },
    // A string or a table can be passed without them: `log "done"`.
    has_calls_without_parentheses: true,
    keywords_before_parentheses: KEYWORDS,
    ..NavigationRules::DEFAULT
};

const EDITING: EditingRules = EditingRules {
    indentation: "  ",
    comma_separated: &[Kind::Field],
    has_object_literals: true,
    values_follow_all_names: true,
    reserves_double_underscore: true,
    ..EditingRules::DEFAULT
};

const CHECKING: CheckingRules = CheckingRules { find_syntax_error: keyword_as_name, ..CheckingRules::DEFAULT };

/// The grammar reads a keyword as a name wherever only a name can stand, as in `function M.end()`.
fn keyword_as_name(_: &Source, outline: &Outline) -> Option<SyntaxError> {
    // In quotes a keyword is allowed: `{ ["end"] = 1 }`.
    let is_quoted = |symbol: &Symbol| any_holds(&outline.prose, symbol.name_span.start);
    let symbol = outline.symbols.iter().find(|symbol| KEYWORDS.contains(&&*symbol.name) && !is_quoted(symbol))?;
    Some(SyntaxError { span: symbol.name_span, message: "a keyword cannot be a name" })
}

#[rustfmt::skip]
const METAMETHODS: &[&str] = &[
    "__add", "__band", "__bnot", "__bor", "__bxor", "__call", "__close", "__concat", "__div", "__eq", "__gc", "__idiv",
    "__index", "__ipairs", "__le", "__len", "__lt", "__metatable", "__mod", "__mode", "__mul", "__name", "__newindex",
    "__pairs", "__pow", "__shl", "__shr", "__sub", "__tostring", "__unm",
];

const LINKING: LinkingRules = LinkingRules {
    // `self` can be any table, since inheritance is set up while the program runs.
    self_receivers: &[],
    access_operators: &[".", ":"],
    methods_are_values: true,
    computes_defaults_on_load: true,
    implicit_members: &[ImplicitMembers::new(ImplicitCaller::Library, METAMETHODS)],
    ..LinkingRules::SCRIPT
};

const TEST_FILES: TestFiles = TestFiles { extensions: &["lua"], stem_endings: &["_spec"], ..TestFiles::NONE };

const TESTING: TestingRules = TestingRules {
    process_starters: &["io.popen", "os.execute"],
    test_files: TEST_FILES,
    setup: Setup { by_name: setup_scope, ..Setup::DEFAULT },
    manifests: &[".busted"],
    suite_markers: &[".busted"],
    runner: TestRunner::Command(|_, tests| TestCommand::with_files("busted", "busted", tests)),
    ..TestingRules::DEFAULT
};

/// The graph of uses does not know that `require "shop.cart"` loads `shop/cart.lua` or `shop/cart/init.lua`. So any
/// test may run the top-level code of a module in a folder. It does know that `require "cart"` loads `cart.lua`.
fn setup_scope(path: &RelPath, name: Option<&str>) -> Option<SetupScope> {
    if name.is_none() && path.as_str().contains('/') && !TEST_FILES.matches(path) {
        return Some(SetupScope::AllTests);
    }
    (Setup::DEFAULT.by_name)(path, name)
}

const REVIEW: ReviewRules = ReviewRules {
    // No sign opens a body.
    body_openers: &[' ', '\t', '\r', '\n'],
    // The usual kinds have `do_statement`, which is no loop here.
    branch_kinds: &["elseif_statement", "for_statement", "if_statement", "repeat_statement", "while_statement"],
    reflection_calls: &["load", "loadstring", "_G", "_ENV"],
    hidden_use,
    ..ReviewRules::DEFAULT
};

fn hidden_use(unused: &UnusedSymbol<'_>) -> Option<HiddenUse> {
    // The table may be the host program's, as in `vim.o.number = true` and `function love.draw()`.
    if !unused.symbol.qualifiers.is_empty() {
        return Some(HiddenUse::MergedDeclaration);
    }
    hidden_use_by_metaprogramming(unused)
}

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["comment", "hash_bang_line"],
    literals: &["string"],
    declarations: &["assignment_statement", "field", "function_call", "function_declaration", "variable_declaration"],
    declare,
    // LDoc goes on with `--` after a first line with `---`.
    doc_prefixes: &["--"],
    post_process,
    ..SyntaxRules::DEFAULT
};

fn declare<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        "function_declaration" => {
            let name = node.field("name")?;
            let kind = if name.kind() == "method_index_expression" { Kind::Method } else { Kind::Function };
            let declaration = with_parameters(cx, named(cx, kind, node, name)?, node)?;
            cx.add(declaration);
            Some(())
        }
        "variable_declaration" => add_assigned(cx, node, node.part_of_kind("assignment_statement").unwrap_or(node)),
        "assignment_statement" if cx.ancestor_kind(0) != "variable_declaration" => add_assigned(cx, node, node),
        "field" if is_in_declared_table(cx) => add_field(cx, node),
        "function_call" => {
            let module = required_module(cx, node)?;
            cx.add_import(Import { target: module.into(), ..Import::at(node.span()) });
            Some(())
        }
        _ => None,
    }
}

/// Begins the declaration of `target`, which is `f`, `M.sub.f` or `M:f`. A target such as `list[1].f` declares nothing.
fn named<'t>(cx: &Collector<'t>, kind: Kind, statement: Node<'t>, target: Node<'t>) -> Option<Declaration> {
    let mut path = Vec::new();
    let mut rest = target;
    while matches!(rest.kind(), "dot_index_expression" | "method_index_expression") {
        path.push(rest.field("field").or(rest.field("method"))?);
        rest = rest.field("table")?;
    }
    if rest.kind() != "identifier" {
        return None;
    }
    path.push(rest);
    path.reverse();

    let name = path.pop()?;
    let visibility = if statement.has_part("local") { Visibility::Private } else { Visibility::Public };
    Some(cx.declaration(kind, statement, name).qualifiers(cx.texts(path)).visibility(visibility))
}

/// Gives `declaration` the parameters of `function`, and ends its signature with them.
fn with_parameters<'t>(cx: &Collector<'t>, declaration: Declaration, function: Node<'t>) -> Option<Declaration> {
    let list = function.field("parameters")?;
    let mut parameters = Parameters::default();
    for parameter in list.items() {
        if parameter.kind() == "vararg_expression" {
            parameters.add("...", Takes::Many);
            // In Lua 5.5 a name can follow, which is no further parameter.
            break;
        }
        parameters.add(cx.text(parameter), Takes::One);
    }
    Some(declaration.parameters(Some(parameters)).header_through(list))
}

/// Adds what `statement` imports or declares. `assignment` is its part that has the names and any values.
fn add_assigned<'t>(cx: &mut Collector<'t>, statement: Node<'t>, assignment: Node<'t>) -> Option<()> {
    let list = assignment.part_of_kind("variable_list")?;
    let targets = list.fields("name");
    let values = items_of(assignment.part_of_kind("expression_list"));
    let is_local = statement.has_part("local");

    if targets.len() == 1 && values.len() == 1 {
        let target = targets[0];
        let value = values[0];
        if is_local && let Some(import) = named_import(cx, statement, target, value) {
            cx.add_import(import);
            return Some(());
        }
        if value.kind() == "function_definition" {
            // Inside a function, `callback = function() end` mostly sets a parameter or a local.
            if is_local || target.kind() != "identifier" || is_at_top_level(cx) {
                let declaration = with_parameters(cx, named(cx, Kind::Function, statement, target)?, value)?;
                cx.add(declaration);
            }
            return Some(());
        }
    }
    if !is_at_top_level(cx) {
        return None;
    }

    // The attribute is `<const>` or `<close>`. In `local a <const>, b` it is for only one of the names.
    let is_constant = targets.len() == 1 && list.has_part("attribute");
    let (kind, modifiers) =
        if is_constant { (Kind::Constant, Modifiers::CONST) } else { (Kind::Variable, Modifiers::NONE) };
    for &target in &targets {
        if cx.text(target) != "_"
            && let Some(declaration) = named(cx, kind, statement, target)
        {
            let long_value = if_long(cx, assignment.part_of_kind("expression_list"));
            cx.add(declaration.one_of(&targets, target).body(long_value).modifiers(modifiers));
        }
    }
    Some(())
}

/// Whether the current statement is outside all functions and loops.
fn is_at_top_level(cx: &Collector<'_>) -> bool {
    // A statement inside these still runs once at most, when the file is loaded.
    const TRANSPARENT: &[&str] = &["block", "do_statement", "else_statement", "elseif_statement", "if_statement"];

    let mut level = 0;
    while TRANSPARENT.contains(&cx.ancestor_kind(level)) {
        level += 1;
    }
    cx.ancestor_kind(level) == "chunk"
}

/// Whether the table around the current field is the value of a symbol in the outline, or is what the file returns. The
/// fields of any other table, such as an argument, are only data.
fn is_in_declared_table(cx: &Collector<'_>) -> bool {
    let table = cx.ancestor(0);
    let arguments = cx.ancestor(1);
    let call = cx.ancestor(2);
    // `setmetatable({ ... }, Base)` gives back its first argument, so the whole call stands for the table.
    let is_given_metatable = call.and_then(|call| cx.field_text(call, "name")) == Some("setmetatable")
        && arguments.and_then(|arguments| arguments.named_child(0)) == table;

    // The holder is the node that has the table, or that call, as its value.
    let level = if is_given_metatable { 3 } else { 1 };
    let Some(holder) = cx.ancestor(level) else { return false };
    // The scope is the innermost symbol so far. It is the one that gets the table, or else a function around it.
    let scope = cx.scope();

    match holder.kind() {
        // `sizes = { small = 1 }` in another table. The scope is that field if the two have the same text.
        "field" => scope.is_some_and(|scope| scope.extent == holder.span()),
        // `return { add = add }`, unless that is in a function.
        "expression_list" if cx.ancestor_kind(level + 1) == "return_statement" => {
            cx.ancestor_kind(level + 2) == "chunk"
        }
        // `local M = { size = 1 }`. The scope is that assignment if the two end at the same place.
        "expression_list" => scope.is_some_and(|scope| scope.extent.end == holder.span().end),
        _ => false,
    }
}

/// Adds `name = value` or `["name"] = value` in a table. Any other key is data, and no name.
fn add_field<'t>(cx: &mut Collector<'t>, field: Node<'t>) -> Option<()> {
    let key = field.field("name")?;
    let name = if field.has_part("[") { key.field("content")? } else { key };
    if !cx.text(name).chars().all(is_word_char) {
        return None;
    }

    let value = field.field("value")?;
    let declaration = if value.kind() == "function_definition" {
        with_parameters(cx, cx.declaration(Kind::Method, field, name), value)?
    } else {
        cx.declaration(Kind::Field, field, name).body(if_long(cx, Some(value)))
    };
    cx.add(declaration);
    Some(())
}

/// `shop.cart`, if `call` is `require("shop.cart")` or `require "shop.cart"`.
fn required_module<'t>(cx: &Collector<'t>, call: Node<'t>) -> Option<&'t str> {
    if call.kind() != "function_call" || cx.field_text(call, "name")? != "require" {
        return None;
    }
    let argument = *call.field("arguments")?.items().first()?;
    cx.field_text(argument, "content")
}

/// Reads `local cart = require("shop.cart")`, or `local put = require("shop.cart").add`.
fn named_import<'t>(cx: &Collector<'t>, statement: Node<'t>, name: Node<'t>, value: Node<'t>) -> Option<Import> {
    let mut import = Import::at(statement.span());
    if value.kind() == "dot_index_expression" {
        let module = required_module(cx, value.field("table")?)?;
        let member = value.field("field")?;
        import.target = format!("{module}.{}", cx.text(member)).into();
        import.aliases.push(alias(cx, name, member));
    } else {
        import.target = required_module(cx, value)?.into();
        import.aliases.push(implied_alias(cx, name, Alias::WHOLE_MODULE));
    }
    Some(import)
}

/// Tells declarations from later assignments, which look the same, and sets the visibility that is written elsewhere.
fn post_process(text: &str, outline: &mut Outline) {
    let mut locals = FxHashSet::default();
    let mut declared = FxHashSet::default();
    let mut end_of_top_level = 0;
    let mut symbols = std::mem::take(&mut outline.symbols).into_iter().peekable();
    while let Some(mut symbol) = symbols.next() {
        let is_top_level = symbol.extent.start >= end_of_top_level;
        end_of_top_level = end_of_top_level.max(symbol.extent.end);
        // In `return { add = add }` the field is an export, and no assignment to the local of its name.
        let is_returned_field = symbol.qualifiers.is_empty() && matches!(symbol.kind, Kind::Field | Kind::Method);

        if is_top_level && !is_returned_field {
            let path = (symbol.qualifiers.clone(), symbol.name.clone());
            let is_reassignment = !declared.insert(path.clone()) && symbol.kind == Kind::Variable;
            // `x = { a = 1 }` stays, since its fields need an owner. So does the `x` of `x, y = 1, 2`, so that an edit
            // to `y` knows that the statement has another name.
            let is_needed =
                symbols.peek().is_some_and(|next| symbol.extent.covers(next.extent)) || symbol.statement.is_some();
            // At this point, only a declaration with `local` is private. It makes a new variable even if its name
            // is taken, so it is never dropped.
            if symbol.visibility == Visibility::Private {
                locals.insert(path);
            } else if is_reassignment && !is_needed {
                // A second `x = 1` declares nothing, and is dropped.
                continue;
            } else if locals.contains(&path) {
                // After `local f`, `function f()` sets that local.
                symbol.visibility = Visibility::Private;
            }
        }
        if let Some(visibility) = symbol.doc.and_then(|doc| annotated_visibility(doc.of(text))) {
            // The greater visibility is the narrower one, so a comment cannot widen that of a `local`.
            symbol.visibility = symbol.visibility.max(visibility);
        }
        outline.symbols.push(symbol);
    }
}

/// The visibility that a LuaCATS comment such as `---@private` gives.
fn annotated_visibility(doc: &str) -> Option<Visibility> {
    doc.split(['\r', '\n']).find_map(|line| match line.trim().strip_prefix("---")?.trim_start() {
        "@private" => Some(Visibility::Private),
        "@protected" => Some(Visibility::Protected),
        "@package" => Some(Visibility::Internal),
        _ => None,
    })
}
