//! The rules for Ruby.

use tree_sitter::Node;

use super::common::{add_with_hash_doc, if_long, items_of, siblings_after, visibility_keyword};
use super::imports::import_of;
use super::rules::NameScope;
use super::rules::editing::{Blocks, EditingRules};
use super::rules::linking::{ImplicitCaller, ImplicitMembers, LinkingRules, TypeParts};
use super::rules::navigation::{NavigationRules, UnnamedCalls, is_member_among};
use super::rules::review::{Layout, ReviewRules, hidden_use_by_metaprogramming};
use super::rules::testing::{SuiteFolder, TestCommand, TestFiles, TestName, TestRunner, TestingRules};
use super::{FileType, Language, SyntaxRules};
use crate::outline::{Kind, Visibility};
use crate::outliner::{Collector, Declaration, NodeExt, Parameters, Takes};

pub(super) static LANGUAGE: Language = Language {
    name: "ruby",
    file_types: &[
        FileType::parsed("ruby", &["rb", "rake", "gemspec", "ru"], || tree_sitter_ruby::LANGUAGE.into())
            .with_file_names(&["Rakefile", "Gemfile", "Guardfile", "Podfile", "Vagrantfile", "Brewfile", "Fastfile"]),
        FileType::unparsed("ruby-template", &["erb", "haml", "slim", "jbuilder"]),
    ],
    syntax: SYNTAX,
    navigation: NAVIGATION,
    editing: EDITING,
    linking: LINKING,
    testing: TESTING,
    review: REVIEW,
    ..Language::DEFAULT
};

const NAVIGATION: NavigationRules = NavigationRules {
    interpreters: &["ruby"],
    unnamed_calls: UnnamedCalls::Members(|member| {
        const NAMES: &[&str] =
            &["coerce", "each", "eql?", "hash", "inspect", "method_missing", "respond_to_missing?", "to_proc", "to_s"];
        is_member_among(member, NAMES)
    }),
    allows_redeclaration: true,
    has_calls_without_parentheses: true,
    ..NavigationRules::DEFAULT
};

const EDITING: EditingRules = EditingRules {
    indentation: "  ",
    blocks: Blocks::ClosedBy("end"),
    has_heredocs: true,
    values_follow_all_names: true,
    clash_scope: NameScope::Project,
    name_suffixes: &['?', '!'],
    ..EditingRules::DEFAULT
};

const LINKING: LinkingRules = LinkingRules {
    type_parts: TypeParts::Reopened,
    implicit_members: &[ImplicitMembers::new(
        ImplicitCaller::Library,
        &[
            "each",
            "to_s",
            "to_str",
            "to_a",
            "to_ary",
            "to_h",
            "to_hash",
            "to_proc",
            "to_json",
            "as_json",
            "inspect",
            "hash",
            "eql?",
            "call",
            "coerce",
            "included",
            "extended",
            "inherited",
            "prepended",
            "method_missing",
            "respond_to_missing?",
            "initialize_copy",
        ],
    )],
    inert_bases: &["StandardError", "RuntimeError", "Comparable", "Enumerable"],
    ..LinkingRules::SCRIPT
};

const TESTING: TestingRules = TestingRules {
    process_starters: &["Open3", "IO.popen", "Process.spawn", "system("],
    test_files: TestFiles::in_snake_case(&["rb"]),
    manifests: &["Gemfile", ".rspec"],
    suite_markers: &["Gemfile"],
    runner: TestRunner::Command(test_command),
    ..TestingRules::DEFAULT
};

/// Runs RSpec if there is a `spec` folder. Otherwise Ruby loads the test files, which runs their tests.
fn test_command(folder: &dyn SuiteFolder, tests: &[TestName<'_>]) -> TestCommand {
    if folder.has("spec") {
        return TestCommand::with_files("bundle exec rspec", "bundle exec rspec", tests);
    }
    // `shift` empties `ARGV`, so that the test framework does not take the files for arguments of its own.
    let load_files = "ruby -Ilib -Itest -e 'ARGV.shift(ARGV.size).each { |file| require file }'";
    TestCommand::with_files("bundle exec rake test", load_files, tests)
}

const REVIEW: ReviewRules = ReviewRules {
    layout: Layout::LineEnds,
    move_scope: NameScope::Project,
    reflection_calls: &["eval", "instance_methods"],
    hidden_use: hidden_use_by_metaprogramming,
    ..ReviewRules::DEFAULT
};

const SYNTAX: SyntaxRules = SyntaxRules {
    // `uninterpreted` is the text after `__END__`.
    comments: &["comment", "uninterpreted"],
    // Symbols are left as code, since they name methods.
    literals: &["character", "heredoc_body", "regex", "string", "string_array", "subshell"],
    interpolations: &["interpolation"],
    declarations: &[
        "alias",
        "assignment",
        "call",
        "class",
        "identifier",
        "method",
        "module",
        "singleton_class",
        "singleton_method",
    ],
    declare,
    doc_prefixes: &["=begin"],
    ..SyntaxRules::DEFAULT
};

fn declare<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        "identifier" => begin_section(cx, node),
        "call" => add_from_call(cx, node),
        "assignment" => add_constant(cx, node),
        "alias" => {
            let alias = member(cx, Kind::Method, node, node.field("name")?);
            add_with_hash_doc(cx, alias);
            Some(())
        }
        "method" | "singleton_method" => add_method(cx, node),
        _ => add_class(cx, node),
    }
}

/// Notes a bare `private` or the like. It begins a section, and gives its visibility to the methods after it.
fn begin_section(cx: &mut Collector<'_>, word: Node<'_>) -> Option<()> {
    let visibility = visibility_set_by(cx.text(word))?;
    // The word must be a statement of its own, in the body of a class or module and not of a method.
    if cx.ancestor_kind(0) == "body_statement" && !cx.is_in_body() {
        cx.members()?.section = visibility;
    }
    Some(())
}

/// The visibility that a call of this method sets.
fn visibility_set_by(method: &str) -> Option<Visibility> {
    match method {
        "private_class_method" | "private_constant" => Some(Visibility::Private),
        // This makes the methods callable on the module itself, as in `Shop.load`, by any code.
        "module_function" => Some(Visibility::Public),
        // `visibility_keyword` would accept this word, which is a keyword in other languages but not in Ruby.
        "internal" => None,
        _ => visibility_keyword(method),
    }
}

/// The name of the method that `node` calls, if it is a call without a receiver.
fn called_method<'t>(cx: &Collector<'t>, node: Node<'t>) -> Option<&'t str> {
    if node.field("receiver").is_some() {
        return None;
    }
    cx.field_text(node, "method")
}

/// Adds a class, a module or a `class << self` block.
fn add_class<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    let superclass = node.field("superclass").and_then(|clause| clause.named_child(0));
    // `class << self` has no name, and goes by its `value`, which is the `self`.
    let name = node.field("name").or_else(|| node.field("value"))?;
    let declaration = match node.kind() {
        "singleton_class" => cx.declaration(Kind::Extension, node, name).transparent(),
        "module" => cx.declaration(Kind::Module, node, name),
        _ => cx.declaration(Kind::Class, node, name),
    };
    let declaration = declaration.split_name("::").header_through(superclass.unwrap_or(name));
    add_with_body(cx, declaration, superclass, node.field("body"));
    Some(())
}

/// Adds `class`, after reading ahead in its body for mixins and for calls such as `private :load`,
/// which follow what they name.
fn add_with_body<'t>(cx: &mut Collector<'t>, mut class: Declaration, base: Option<Node<'t>>, body: Option<Node<'t>>) {
    let mut bases = cx.texts(base);
    for statement in items_of(body) {
        let Some(method) = called_method(cx, statement) else { continue };
        let arguments = cx.texts(items_of(statement.field("arguments")));
        if matches!(method, "include" | "extend" | "prepend") {
            // `extend self` mixes a module into itself, and so names no base.
            bases.extend(arguments.into_iter().filter(|mixin| *mixin != "self"));
        } else if let Some(visibility) = visibility_set_by(method) {
            // A class method and an instance method may have the same name, so the former is noted as `self.name`.
            let owner = if method == "private_class_method" { "self." } else { "" };
            for name in arguments.into_iter().filter_map(|argument| argument.strip_prefix(':')) {
                class.members.known.insert(format!("{owner}{name}").into(), visibility);
            }
        }
    }
    let visibility = stated_visibility(cx, &class.symbol.name).unwrap_or_default();
    add_with_hash_doc(cx, class.bases(bases).visibility(visibility));
}

/// The visibility that a call such as `private :load` gives to `name` in the class around the current node.
fn stated_visibility(cx: &mut Collector<'_>, name: &str) -> Option<Visibility> {
    cx.members()?.known.get(name).copied()
}

/// Begins the declaration of a method or attribute, with its visibility.
fn member<'t>(cx: &mut Collector<'t>, kind: Kind, node: Node<'t>, name: Node<'t>) -> Declaration {
    // A `def` outside any class or module is a function.
    let kind = if kind == Kind::Method && cx.scope_kind().is_none() { Kind::Function } else { kind };
    if let Some((call, visibility)) = visibility_call_around(cx) {
        return cx.declaration(kind, call, name).trim_name(":", "").visibility(visibility);
    }

    let declaration = cx.declaration(kind, node, name).trim_name(":", "");
    let visibility = if node.kind() == "singleton_method" {
        // A bare `private` does not apply to `def self.build`.
        stated_visibility(cx, &format!("self.{}", declaration.symbol.name))
    } else {
        stated_visibility(cx, &declaration.symbol.name).or_else(|| Some(cx.members()?.section))
    };
    declaration.visibility(visibility.unwrap_or_default())
}

/// The call that has the current node as its only argument and sets its visibility, as in `private def load`.
fn visibility_call_around<'t>(cx: &Collector<'t>) -> Option<(Node<'t>, Visibility)> {
    if cx.parent_of_kind("argument_list")?.named_child_count() != 1 {
        return None;
    }
    let call = cx.ancestor(1)?;
    Some((call, visibility_set_by(called_method(cx, call)?)?))
}

fn add_method<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    let name = node.field("name")?;
    let list = node.field("parameters");
    let kind = match name.kind() {
        "operator" => Kind::Operator,
        _ if cx.text(name) == "initialize" => Kind::Constructor,
        _ => Kind::Method,
    };
    // `def Cart.build` is qualified by `Cart`, but `def self.build` needs no qualifier.
    let owner = node.field("object").filter(|object| object.kind() == "constant");
    let declaration = member(cx, kind, node, name)
        .header_through(list.unwrap_or(name))
        .parameters(Some(parameters(cx, list)))
        .qualifiers(cx.texts(owner));
    add_with_hash_doc(cx, declaration);
    Some(())
}

fn parameters<'t>(cx: &Collector<'t>, list: Option<Node<'t>>) -> Parameters {
    let mut parameters = Parameters::default();
    for parameter in items_of(list) {
        let whole = cx.text(parameter);
        match parameter.kind() {
            "optional_parameter" | "keyword_parameter" => {
                let takes = if parameter.field("value").is_some() { Takes::Optional } else { Takes::One };
                parameters.add(cx.field_text(parameter, "name").unwrap_or(whole), takes);
            }
            "splat_parameter" | "hash_splat_parameter" | "forward_parameter" => parameters.add(whole, Takes::Many),
            // These are `&block` and `**nil`.
            "block_parameter" | "hash_splat_nil" => parameters.add(whole, Takes::Nothing),
            _ => parameters.add(whole, Takes::One),
        }
    }
    parameters
}

/// Adds what a call such as `attr_reader :size` declares, or what `require` imports.
fn add_from_call<'t>(cx: &mut Collector<'t>, call: Node<'t>) -> Option<()> {
    let method = called_method(cx, call)?;
    let arguments = call.field("arguments");
    let kind = match method {
        "require" | "require_relative" => {
            cx.add_import(import_of(cx, call, arguments.and_then(|list| list.part_of_kind("string"))));
            return Some(());
        }
        // The last three are from Rails.
        "attr" | "attr_accessor" | "attr_reader" | "attr_writer" | "cattr_accessor" | "class_attribute"
        | "mattr_accessor" => Kind::Property,
        "alias_method" | "define_method" => Kind::Method,
        _ => return None,
    };

    let mut names = arguments?.items();
    // In `alias_method :new, :old`, only the first argument is declared.
    if kind == Kind::Method {
        names.truncate(1);
    }
    names.retain(|name| name.kind() == "simple_symbol");
    for &name in &names {
        let declaration = member(cx, kind, call, name).one_of(&names, name).body(call.field("block"));
        add_with_hash_doc(cx, declaration);
    }
    Some(())
}

/// Adds the constants that an assignment declares. One whose value makes a class is a class.
fn add_constant<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    let left = node.field("left")?;
    let value = node.field("right")?;
    // `A, B = 1, 2` declares each of its constants.
    if left.kind() == "left_assignment_list" {
        for name in left.parts_of_kind("constant") {
            add_with_hash_doc(cx, cx.declaration(Kind::Constant, name, name));
        }
    }
    if !matches!(left.kind(), "constant" | "scope_resolution") {
        return None;
    }

    if ["Struct.new", "Class.new", "Data.define"].iter().any(|maker| cx.text(value).starts_with(maker)) {
        let block = value.field("block");
        let class = cx.declaration(Kind::Class, node, left).split_name("::").body(block);
        // Only `Class.new` takes a superclass. The others take the names of fields.
        let has_base = cx.text(value).starts_with("Class");
        let base = if has_base { items_of(value.field("arguments")).first().copied() } else { None };
        add_with_body(cx, class, base, block.and_then(|block| block.field("body")));
        return Some(());
    }

    let mut declaration = cx.declaration(Kind::Constant, node, left).split_name("::");
    // The text of a heredoc follows the statement that opens it.
    if let Some(next) = siblings_after(cx.ancestor(0)?, node).next()
        && next.kind() == "heredoc_body"
    {
        declaration = declaration.header_through(node);
        declaration.symbol.extent.end = next.span().end;
    }
    let visibility = stated_visibility(cx, &declaration.symbol.name).unwrap_or_default();
    add_with_hash_doc(cx, declaration.body(if_long(cx, Some(value))).visibility(visibility));
    Some(())
}
