//! The rules for Kotlin.
//!
//! The grammar misreads annotations outside a class, so `masks::kotlin` shows it the modifier `open` in their place.
//! Such *masked annotations* are an `inheritance_modifier` in the tree, and are read again from the real text.

use tree_sitter::Node;

use super::common::{Keywords, if_long, items_of, modifiers_among, package, visibility_keyword};
use super::imports::{alias, import_of};
use super::lexer::add_prose_within;
use super::masks::kotlin::{leading_annotations, mask};
use super::rules::NameScope;
use super::rules::checking::{CheckingRules, has_written_type};
use super::rules::editing::{EditingRules, SilentOverrides};
use super::rules::linking::LinkingRules;
use super::rules::navigation::{NavigationRules, UnnamedCalls, is_member_among, private_is_of_file};
use super::rules::projects::ProjectRules;
use super::rules::review::ReviewRules;
use super::rules::testing::{TestFiles, TestingRules};
use super::{FileType, Language, SyntaxRules};
use crate::outline::{Import, Kind, Modifiers};
use crate::outliner::{Collector, Declaration, NodeExt, Parameters, Takes};
use crate::text::Span;
use crate::text::words::is_word_char;

pub(super) static LANGUAGE: Language = Language {
    name: "kotlin",
    file_types: &[FileType::parsed("kotlin", &["kt", "kts"], || tree_sitter_kotlin_ng::LANGUAGE.into())],
    syntax: SYNTAX,
    navigation: NAVIGATION,
    editing: EDITING,
    checking: CHECKING,
    linking: LINKING,
    testing: TESTING,
    review: REVIEW,
    projects: ProjectRules { compiles_whole_folders: true, ..ProjectRules::DEFAULT },
    ..Language::DEFAULT
};

const NAVIGATION: NavigationRules = NavigationRules {
    visible_in: private_is_of_file,
    unnamed_calls: UnnamedCalls::Members(|member| {
        let is_operator = member.header().split_whitespace().any(|word| word == "operator");
        is_operator || is_member_among(member, &["equals", "hashCode", "toString"])
    }),
    ..NavigationRules::OVERLOADING
};

const EDITING: EditingRules = EditingRules {
    semicolon_ends_constants: true,
    clash_scope: NameScope::Folder,
    entry_points: &["main"],
    silent_overrides: SilentOverrides::None,
    harmless_attributes: &["Deprecated", "NotNull", "SuppressWarnings"],
    ..EditingRules::DEFAULT
};

const CHECKING: CheckingRules = CheckingRules { header_states_type: has_written_type, ..CheckingRules::DEFAULT };

const LINKING: LinkingRules = LinkingRules { shares_graph_with: Some(&super::java::LANGUAGE), ..super::java::LINKING };

const TESTING: TestingRules = TestingRules {
    process_starters: &["ProcessBuilder", "getRuntime().exec"],
    test_files: TestFiles { extensions: &["kt"], stem_endings: &["Test", "Tests", "Spec"], ..TestFiles::NONE },
    // Kotlin's files are in Java's graph, so Java's rules find and run its test functions.
    ..TestingRules::DEFAULT
};

const REVIEW: ReviewRules = ReviewRules { move_scope: NameScope::Project, ..ReviewRules::DEFAULT };

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["block_comment", "line_comment", "shebang"],
    // Strings are not listed, since the grammar has no node for the code in `"$size kg"`. `declare` marks their pieces
    // of text as prose instead.
    literals: &["character_literal", "escape_sequence"],
    imports: &["import"],
    read_import,
    declarations: &[
        "class_declaration",
        "class_parameter",
        "companion_object",
        "enum_entry",
        "function_declaration",
        "inheritance_modifier",
        "object_declaration",
        "package_header",
        "property_declaration",
        "secondary_constructor",
        "string_content",
        "type_alias",
    ],
    declare,
    doc_prefixes: &["/**"],
    mask: Some(mask),
    ..SyntaxRules::DEFAULT
};

const KEYWORDS: Keywords = &[
    ("abstract", Modifiers::ABSTRACT),
    ("const", Modifiers::CONST),
    ("data", Modifiers::RECORD),
    ("external", Modifiers::EXTERN),
    ("final", Modifiers::SEALED),
    ("open", Modifiers::VIRTUAL),
    ("override", Modifiers::OVERRIDE),
    ("sealed", Modifiers::SEALED),
    ("suspend", Modifiers::ASYNC),
];

fn declare<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        "string_content" => cx.add_prose(without_leading_name(cx, node)),
        // The grammar was not shown the strings and comments in masked annotations.
        "inheritance_modifier" => {
            for annotation in masked_annotations(cx, node) {
                add_prose_within(cx, annotation);
            }
        }
        _ => cx.add(read_declaration(cx, node)?),
    }
    Some(())
}

fn read_declaration<'t>(cx: &Collector<'t>, node: Node<'t>) -> Option<Declaration> {
    // The grandparent of a member of `object : Runnable { ... }` is that literal. Outside a function or property, as in
    // an `init` block, such a member would pass for one of the class around it.
    if cx.ancestor_kind(1) == "object_literal" && !cx.is_in_body() {
        return None;
    }
    let is_member = matches!(cx.ancestor_kind(0), "class_body" | "enum_class_body");
    match node.kind() {
        "package_header" => Some(package(cx, node, node.part_of_kind("qualified_identifier")?)),
        "class_declaration" | "object_declaration" | "companion_object" => class(cx, node),
        // The grammar keeps the new name of a `typealias` in the field `type`.
        "type_alias" => Some(named(cx, Kind::Type, node, node.field("type")?)),
        "enum_entry" => {
            let body = if_long(cx, node.part_of_kind("value_arguments")).or(node.part_of_kind("class_body"));
            Some(named(cx, Kind::EnumMember, node, node.part_of_kind("identifier")?).body(body))
        }
        // `class Cart(val size: Int)` declares a property.
        "class_parameter" if node.has_part("val") || node.has_part("var") => {
            let property = named(cx, Kind::Property, node, node.part_of_kind("identifier")?);
            Some(property.body(long_value(cx, node)).written_type(type_after_colon(cx, node)))
        }
        "property_declaration" if is_member => property(cx, node, Kind::Property),
        "property_declaration" if cx.ancestor_kind(0) == "source_file" => property(cx, node, Kind::Variable),
        "secondary_constructor" => {
            let list = node.part_of_kind("function_value_parameters")?;
            let constructor = named(cx, Kind::Constructor, node, node.part_of_kind("constructor")?);
            Some(constructor.parameters(Some(parameters(cx, list))).header_through(list))
        }
        "function_declaration" => function(cx, node, if is_member { Kind::Method } else { Kind::Function }),
        _ => None,
    }
}

/// Begins a declaration with its annotations and modifiers. Its name may be in backticks.
fn named<'t>(cx: &Collector<'t>, kind: Kind, node: Node<'t>, name: Node<'t>) -> Declaration {
    let modifiers = items_of(node.part_of_kind("modifiers"));
    let visibility = modifiers.iter().find_map(|modifier| visibility_keyword(cx.text(*modifier)));
    let mut declaration = cx.declaration(kind, node, name).trim_name("`", "`");
    for &modifier in &modifiers {
        declaration.symbol.attributes.extend(masked_annotations(cx, modifier));
    }
    // The dot follows a receiver type, as in `fun String.shout()`.
    if node.has_part(".") {
        declaration = declaration.modifiers(Modifiers::EXTENSION);
    }
    declaration
        .visibility(visibility.unwrap_or_default())
        .modifiers(modifiers_among(cx, &modifiers, KEYWORDS))
        .attributes(modifiers.into_iter().filter(|modifier| modifier.kind() == "annotation"))
}

/// The annotations that `modifier` stands in for. There are none if it is a real modifier.
fn masked_annotations(cx: &Collector<'_>, modifier: Node<'_>) -> Vec<Span> {
    if modifier.kind() != "inheritance_modifier" || !cx.text(modifier).starts_with('@') {
        return Vec::new();
    }
    leading_annotations(cx.source(), modifier.start_byte()).unwrap_or_default()
}

fn has_modifier(cx: &Collector<'_>, node: Node<'_>, word: &str) -> bool {
    items_of(node.part_of_kind("modifiers")).into_iter().any(|modifier| cx.text(modifier) == word)
}

/// Reads a class, an interface, an enum or an object.
fn class<'t>(cx: &Collector<'t>, node: Node<'t>) -> Option<Declaration> {
    let kind = if node.has_part("interface") {
        Kind::Interface
    } else if has_modifier(cx, node, "enum") {
        Kind::Enum
    } else {
        Kind::Class
    };
    let declaration = match node.field("name") {
        Some(name) => named(cx, kind, node, name),
        // The members of a companion without a name are used as members of the class around it.
        None => named(cx, kind, node, node.part_of_kind("companion")?).transparent(),
    };

    let bases = items_of(node.part_of_kind("delegation_specifiers")).into_iter().filter_map(base_type);
    let constructor = node.part_of_kind("primary_constructor");
    let list = constructor.and_then(|constructor| constructor.part_of_kind("class_parameters"));
    let body = node.part_of_kind("class_body").or_else(|| node.part_of_kind("enum_class_body"));
    Some(declaration.body(body).bases(cx.texts(bases)).parameters(list.map(|list| parameters(cx, list))))
}

/// `Base` in `Base(1)` and in `Base by other`.
fn base_type(specifier: Node<'_>) -> Option<Node<'_>> {
    let base = specifier.items().pop()?;
    match base.kind() {
        "constructor_invocation" | "explicit_delegation" => base.named_child(0),
        _ => Some(base),
    }
}

fn function<'t>(cx: &Collector<'t>, node: Node<'t>, kind: Kind) -> Option<Declaration> {
    let list = node.part_of_kind("function_value_parameters")?;
    let declaration = named(cx, kind, node, node.field("name")?)
        .parameters(Some(parameters(cx, list)))
        .written_type(type_after_colon(cx, node))
        .body(node.part_of_kind("function_body"));
    Some(declaration)
}

/// Reads the parameters of a function or of a primary constructor.
fn parameters<'t>(cx: &Collector<'t>, list: Node<'t>) -> Parameters {
    let mut parts = list.parts();
    parts.retain(|part| !part.is_extra());
    let mut parameters = Parameters::default();
    let mut follows_vararg = false;
    for (position, &part) in parts.iter().enumerate() {
        // A function's parameter has its modifiers and default beside it, and a class's has them inside.
        match part.kind() {
            "parameter_modifiers" => follows_vararg = cx.texts(part.items()).contains(&"vararg"),
            "parameter" | "class_parameter" => {
                let has_default = part.has_part("=") || parts.get(position + 1).is_some_and(|next| next.kind() == "=");
                let takes = if follows_vararg || has_modifier(cx, part, "vararg") {
                    Takes::Many
                } else if has_default {
                    Takes::Optional
                } else {
                    Takes::One
                };
                follows_vararg = false;
                if let Some(written) = type_after_colon(cx, part) {
                    parameters.add(written, takes);
                }
            }
            _ => {}
        }
    }
    parameters
}

/// The type that follows the `:` of a parameter, a variable or a function.
fn type_after_colon<'t>(cx: &Collector<'t>, node: Node<'t>) -> Option<&'t str> {
    let after_colon = node.parts().into_iter().skip_while(|part| part.kind() != ":");
    let before_rest = after_colon.take_while(|part| !matches!(part.kind(), "=" | "function_body" | "type_constraints"));
    let written = before_rest.filter(|part| !part.is_extra()).last()?;
    Some(cx.text(written))
}

fn property<'t>(cx: &Collector<'t>, node: Node<'t>, kind: Kind) -> Option<Declaration> {
    let kind = if has_modifier(cx, node, "const") { Kind::Constant } else { kind };
    let variable = node.part_of_kind("variable_declaration")?;
    // The signature ends before a long value, a long `by` clause, or an accessor.
    let is_left_out = |part: &Node<'_>| match part.kind() {
        "property_delegate" => if_long(cx, Some(*part)).is_some(),
        "getter" | "setter" => true,
        _ => false,
    };
    let left_out = long_value(cx, node).or_else(|| node.parts().into_iter().find(is_left_out));
    let declaration = named(cx, kind, node, variable.part_of_kind("identifier")?);
    Some(declaration.body(left_out).written_type(type_after_colon(cx, variable)))
}

/// The value after the `=` of `node`, if it is too long for a signature.
fn long_value<'t>(cx: &Collector<'t>, node: Node<'t>) -> Option<Node<'t>> {
    let mut after_equals = node.parts().into_iter().skip_while(|part| part.kind() != "=").skip(1);
    if_long(cx, after_equals.find(|part| !part.is_extra()))
}

/// The span of a piece of a string, without the interpolated name that it may begin with.
///
/// The grammar reads `"$size kg"` as the pieces `$` and `size kg`, although `size` is code.
fn without_leading_name(cx: &Collector<'_>, piece: Node<'_>) -> Span {
    let before = Span { start: 0, end: piece.span().start }.of(cx.source());
    let Some(before_dollar) = before.strip_suffix('$') else { return piece.span() };
    let backslashes = before_dollar.len() - before_dollar.trim_end_matches('\\').len();
    let is_escaped = backslashes % 2 == 1;
    if is_escaped {
        return piece.span();
    }
    let prose = cx.text(piece).trim_start_matches(is_word_char);
    Span::new(piece.end_byte() - prose.len(), piece.end_byte())
}

fn read_import<'t>(cx: &Collector<'t>, statement: Node<'t>) -> Import {
    let items = statement.items();
    let mut import = import_of(cx, statement, items.first().copied());
    import.is_wildcard = statement.has_part("*");
    // Only `import shop.Cart as Basket` has a second item.
    if let [original, name] = items[..] {
        import.aliases.push(alias(cx, name, original));
    }
    import
}
