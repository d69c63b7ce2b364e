use tree_sitter::Node;

use super::common::{add_with_hash_doc, is_long, items_of, siblings_after, texts, visibility_keyword};
use super::{FileType, Language, SyntaxRules, staged};
use crate::syntax::declaration::{Declaration, NodeExt};
use crate::syntax::outliner::Outliner;
use crate::syntax::{Kind, Visibility};

pub(super) static LANGUAGE: Language = Language {
    name: "ruby",
    file_types: &[
        FileType::parsed("ruby", &["rb", "rake", "gemspec", "ru"], || tree_sitter_ruby::LANGUAGE.into())
            .with_file_names(&["Rakefile", "Gemfile", "Guardfile", "Podfile", "Vagrantfile", "Brewfile", "Fastfile"]),
        FileType::unparsed("ruby-template", &["erb", "haml", "slim", "jbuilder"]),
    ],
    syntax: SYNTAX,
    projects: staged::projects::ruby::PROJECTS,
    navigation: staged::navigation::ruby::NAVIGATION,
    editing: staged::editing::ruby::EDITING,
    checking: staged::checking::ruby::CHECKING,
    linking: staged::linking::ruby::LINKING,
    testing: staged::testing::ruby::TESTING,
    review: staged::review::ruby::REVIEW,
};

const SYNTAX: SyntaxRules = SyntaxRules {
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

fn declare<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        "identifier" => section(cx, node),
        "call" => call(cx, node),
        "assignment" => constant(cx, node),
        "alias" => {
            let alias = member(cx, Kind::Method, node, node.field("name")?);
            add_with_hash_doc(cx, alias);
            Some(())
        }
        "method" | "singleton_method" => method(cx, node),
        _ => class(cx, node),
    }
}

/// A bare `private` holds for the methods after it.
fn section(cx: &mut Outliner<'_>, word: Node<'_>) -> Option<()> {
    let visibility = access(cx.text(word)).filter(|_| cx.ancestor_kind(0) == "body_statement" && !cx.is_in_body())?;
    cx.members()?.section = visibility;
    Some(())
}

fn access(word: &str) -> Option<Visibility> {
    match word {
        "private_class_method" | "private_constant" => Some(Visibility::Private),
        "module_function" => Some(Visibility::Public),
        "internal" => None,
        _ => visibility_keyword(word),
    }
}

/// The method and arguments of a call that has no receiver.
fn command<'t>(cx: &Outliner<'t>, node: Node<'t>) -> Option<(&'t str, Option<Node<'t>>)> {
    let method = node.field("method").filter(|_| node.field("receiver").is_none())?;
    Some((cx.text(method), node.field("arguments")))
}

fn class<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let superclass = node.field("superclass").and_then(|clause| clause.named_child(0));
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

/// Reads ahead for mixins, and for calls such as `private :load`, which follow what they name.
fn add_with_body<'t>(cx: &mut Outliner<'t>, mut class: Declaration, base: Option<Node<'t>>, body: Option<Node<'t>>) {
    let mut bases = texts(cx, base);
    for (method, arguments) in items_of(body).into_iter().filter_map(|statement| command(cx, statement)) {
        let arguments = texts(cx, items_of(arguments));
        if matches!(method, "include" | "extend" | "prepend") {
            bases.extend(arguments.into_iter().filter(|it| *it != "self"));
        } else if let Some(visibility) = access(method) {
            let owner = if method == "private_class_method" { "self." } else { "" };
            let names = arguments.into_iter().filter_map(|it| it.strip_prefix(':'));
            class.members.known.extend(names.map(|name| (format!("{owner}{name}").into(), visibility)));
        }
    }
    let visibility = stated_visibility(cx, &class.symbol.name).unwrap_or_default();
    add_with_hash_doc(cx, class.bases(bases).visibility(visibility));
}

fn stated_visibility(cx: &mut Outliner<'_>, name: &str) -> Option<Visibility> {
    cx.members()?.known.get(name).copied()
}

/// Takes in the `private` of `private def load`, or else the section's.
fn member<'t>(cx: &mut Outliner<'t>, kind: Kind, node: Node<'t>, name: Node<'t>) -> Declaration {
    let is_sole_argument = |_: &Node<'_>| cx.ancestor(0).is_some_and(|list| list.named_child_count() == 1);
    let wrapper = cx.ancestor(1).filter(|_| cx.ancestor_kind(0) == "argument_list").filter(is_sole_argument);
    let inline = wrapper.and_then(|call| Some((call, access(command(cx, call)?.0)?)));
    let kind = if kind == Kind::Method && cx.scope_kind().is_none() { Kind::Function } else { kind };
    let declaration = cx.declaration(kind, inline.map_or(node, |(call, _)| call), name).trim_name(":", "");
    let by_place = if node.kind() == "singleton_method" {
        stated_visibility(cx, &format!("self.{}", declaration.symbol.name))
    } else {
        stated_visibility(cx, &declaration.symbol.name).or_else(|| Some(cx.members()?.section))
    };
    declaration.visibility(inline.map(|(_, visibility)| visibility).or(by_place).unwrap_or_default())
}

fn method<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let (name, list) = (node.field("name")?, node.field("parameters"));
    let kind = match name.kind() {
        "operator" => Kind::Operator,
        _ if cx.text(name) == "initialize" => Kind::Constructor,
        _ => Kind::Method,
    };
    let parameters = items_of(list).into_iter().map(|parameter| match parameter.kind() {
        "optional_parameter" | "keyword_parameter" => parameter.field("name").unwrap_or(parameter),
        _ => parameter,
    });
    let owner = node.field("object").filter(|object| object.kind() == "constant");
    let declaration = member(cx, kind, node, name).header_through(list.unwrap_or(name));
    add_with_hash_doc(cx, declaration.parameters(texts(cx, parameters)).qualifiers(texts(cx, owner)));
    Some(())
}

fn call<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let (method, list) = command(cx, node)?;
    let kind = match method {
        "require" | "require_relative" => {
            cx.add_import(node);
            return Some(());
        }
        "attr" | "attr_accessor" | "attr_reader" | "attr_writer" | "cattr_accessor" | "class_attribute"
        | "mattr_accessor" => Kind::Property,
        "alias_method" | "define_method" => Kind::Method,
        _ => return None,
    };
    let mut names = list?.items();
    if kind == Kind::Method {
        names.truncate(1);
    }
    names.retain(|name| name.kind() == "simple_symbol");
    for &name in &names {
        let declaration = member(cx, kind, node, name).one_of(&names, name).body(node.field("block"));
        add_with_hash_doc(cx, declaration);
    }
    Some(())
}

fn constant<'t>(cx: &mut Outliner<'t>, node: Node<'t>) -> Option<()> {
    let (left, value) = (node.field("left")?, node.field("right")?);
    if left.kind() == "left_assignment_list" {
        for name in left.parts_of_kind("constant") {
            add_with_hash_doc(cx, cx.declaration(Kind::Constant, name, name));
        }
    }
    if !matches!(left.kind(), "constant" | "scope_resolution") {
        return None;
    }
    let mut declaration = cx.declaration(Kind::Constant, node, left).split_name("::");
    if ["Struct.new", "Class.new", "Data.define"].iter().any(|maker| cx.text(value).starts_with(maker)) {
        declaration.symbol.kind = Kind::Class;
        let block = value.field("block");
        let base = items_of(value.field("arguments")).into_iter().find(|_| cx.text(value).starts_with("Class"));
        add_with_body(cx, declaration.body(block), base, block.and_then(|block| block.field("body")));
        return Some(());
    }
    // The text of a heredoc follows the statement that opens it.
    if let Some(text) = siblings_after(cx.ancestor(0)?, node).next().filter(|it| it.kind() == "heredoc_body") {
        declaration = declaration.header_through(node);
        declaration.symbol.extent.end = text.span().end;
    }
    let visibility = stated_visibility(cx, &declaration.symbol.name).unwrap_or_default();
    add_with_hash_doc(cx, declaration.body(Some(value).filter(|value| is_long(cx, *value))).visibility(visibility));
    Some(())
}
