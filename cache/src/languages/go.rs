//! The rules for Go.

use tree_sitter::Node;

use super::common::{if_long, items_of};
use super::imports::{descendants, implied_alias, import_of};
use super::rules::NameScope;
use super::rules::checking::{CheckingRules, Toolchain};
use super::rules::editing::{EditingRules, MethodPlace, SilentOverrides, TwinPlace};
use super::rules::linking::{BareNames, ImplicitCaller, ImplicitMembers, LinkingRules};
use super::rules::navigation::{Modules, NavigationRules, UnnamedCalls, VisibleIn};
use super::rules::projects::ProjectRules;
use super::rules::refactoring::{Refactorer, RefactoringRules};
use super::rules::review::{HiddenUse, ReviewRules, UnusedSymbol};
use super::rules::testing::{Setup, SetupScope, TestFunctions, TestRunner, TestingRules};
use super::{FileType, Language, SyntaxRules};
use crate::outline::{Alias, Import, Kind, Modifiers, Visibility, one_line};
use crate::outliner::{Collector, Declaration, NodeExt, Parameters, Takes};
use crate::text::RelPath;
use crate::text::words::words;

pub(super) static LANGUAGE: Language = Language {
    name: "go",
    file_types: &[
        FileType::parsed("go", &["go"], || tree_sitter_go::LANGUAGE.into()),
        FileType::unparsed("go-template", &["gohtml", "gotmpl", "templ"]),
    ],
    syntax: SYNTAX,
    navigation: NAVIGATION,
    editing: EDITING,
    refactoring: REFACTORING,
    checking: CHECKING,
    linking: LINKING,
    testing: TESTING,
    review: REVIEW,
    projects: ProjectRules { compiles_whole_folders: true, ..ProjectRules::DEFAULT },
};

const NAVIGATION: NavigationRules = NavigationRules {
    unnamed_calls: UnnamedCalls::LibraryInterfaces,
    modules: Modules::Folders,
    example_prefix: Some("Example"),
    visible_in: |_, outline, id| match outline.symbols[id].visibility {
        Visibility::Public => VisibleIn::Project,
        _ => VisibleIn::Folder,
    },
    ..NavigationRules::DEFAULT
};

const EDITING: EditingRules = EditingRules {
    twins: TwinPlace::FilesOfPackage,
    indentation: "\t",
    // Go has no enums. The constants of a group and the fields of a struct are separated by line ends.
    comma_separated: &[],
    has_declaration_groups: true,
    values_follow_all_names: true,
    methods: MethodPlace::AfterType { keyword: "func", types: &[Kind::Struct, Kind::Type] },
    clash_scope: NameScope::Folder,
    entry_points: &["main", "init"],
    silent_overrides: SilentOverrides::PublicMethods,
    ..EditingRules::DEFAULT
};

const REFACTORING: RefactoringRules = RefactoringRules {
    refactorer: Some(Refactorer::Go),
    attribute_marks: Some(("//", "")),
    unused_import_marks: &[" and not used"],
    library_probes: Some(library_probes),
    ..RefactoringRules::DEFAULT
};

fn library_probes(host: &str, module: &[&str], names: &[&str]) -> Vec<String> {
    let clause = host.lines().find(|line| line.starts_with("package ")).unwrap_or_default();
    let code = match names {
        [owner, member] => format!("new(library.{owner}).{member}"),
        _ => format!("library.{}", names.join(".")),
    };
    vec![format!("{clause}\nimport library {:?}\nvar _ = {code}\n", module.join("/"))]
}

const CHECKING: CheckingRules = CheckingRules {
    toolchain: Some(Toolchain::Go),
    unknown_name_codes: &["UndeclaredName", "UndeclaredImportedName", "MissingFieldOrMethod"],
    header_states_type: |_| true,
    ..CheckingRules::DEFAULT
};

const LINKING: LinkingRules = LinkingRules {
    bare_names: BareNames::OfFolder,
    has_structural_interfaces: true,
    // A struct's fields name the types that it is made of.
    is_used_with_owner: |declaration| declaration.is_data_member() || declaration.is_computed,
    export_comments: &["//export ", "//go:linkname "],
    implicit_members: &[ImplicitMembers::new(ImplicitCaller::Library, &["init"])],
    ..LinkingRules::DEFAULT
};

const TESTING: TestingRules = TestingRules {
    process_starters: &["os/exec", "testscript."],
    test_functions: TestFunctions::Named(is_test_function),
    setup: Setup { by_name: setup_scope, ..Setup::DEFAULT },
    manifests: &["go.mod", "go.sum", "go.work"],
    suite_markers: &["go.mod"],
    runner: TestRunner::GoTest,
    ..TestingRules::DEFAULT
};

/// `go test` runs `TestAdd` and `Test_add`, but not `Testify`. `TestMain` is no test, but the code that runs them.
fn is_test_function(path: &RelPath, name: &str) -> bool {
    let rest = ["Test", "Fuzz", "Example"].iter().find_map(|word| name.strip_prefix(word));
    let has_test_name = rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase)) && name != "TestMain";
    has_test_name && path.stem().ends_with("_test")
}

/// Go runs every `init` unasked. `TestMain`, and a file's code outside declarations, apply to the tests of
/// their package.
fn setup_scope(_: &RelPath, name: Option<&str>) -> Option<SetupScope> {
    match name {
        Some("init") => Some(SetupScope::AllTests),
        Some("TestMain") | None => Some(SetupScope::Folder),
        Some(_) => None,
    }
}

const REVIEW: ReviewRules = ReviewRules {
    directives: &["//go:", "//export "],
    move_scope: NameScope::Folder,
    reflection_calls: &["MethodByName"],
    hidden_use,
    interfaces_have_default_bodies: false,
    ..ReviewRules::DEFAULT
};

/// Removing a constant renumbers those after it if `iota` counts them. A name that is declared elsewhere too may be an
/// embedded field, or a method that an interface asks for.
fn hidden_use(unused: &UnusedSymbol<'_>) -> Option<HiddenUse> {
    if unused.symbol.kind == Kind::Constant && (unused.file_mentions)("iota") {
        return Some(HiddenUse::NumbersOtherConstants);
    }
    if unused.has_namesake {
        return Some(HiddenUse::EmbeddedOrStructural);
    }
    None
}

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["comment"],
    literals: &["interpreted_string_literal", "raw_string_literal", "rune_literal"],
    imports: &["import_declaration"],
    read_import,
    declarations: &[
        "const_spec",
        "field_declaration",
        "function_declaration",
        "method_declaration",
        "method_elem",
        "type_alias",
        "type_spec",
        "var_spec",
    ],
    declare,
    doc_prefixes: &["//", "/*"],
    ..SyntaxRules::DEFAULT
};

fn declare<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        "type_spec" | "type_alias" => add_type(cx, node),
        "const_spec" if is_at_top_level(cx) => add_values(cx, node, Kind::Constant),
        "var_spec" if is_at_top_level(cx) => add_values(cx, node, Kind::Variable),
        // A field is listed if its struct has a name, or is the type of a listed field, as in `Size struct { X int }`.
        // The ancestors of a field are its list, its struct, and then what names the struct.
        "field_declaration" if is_type_declaration(cx.ancestor_kind(2)) || cx.scope_kind() == Some(Kind::Field) => {
            add_values(cx, node, Kind::Field)
        }
        "method_elem" if is_type_declaration(cx.ancestor_kind(1)) => add_function(cx, node, Kind::Method),
        "method_declaration" => add_function(cx, node, Kind::Method),
        "function_declaration" => add_function(cx, node, Kind::Function),
        _ => None,
    }
}

/// Whether the current line of a `const` or `var` is outside any function. A group adds a level to the tree.
fn is_at_top_level(cx: &Collector<'_>) -> bool {
    cx.ancestor_kind(1) == "source_file" || cx.ancestor_kind(2) == "source_file"
}

fn is_type_declaration(kind: &str) -> bool {
    matches!(kind, "type_spec" | "type_alias")
}

/// Begins a declaration, which is public if its name begins with a capital.
fn named(cx: &Collector<'_>, kind: Kind, node: Node<'_>, name: Node<'_>) -> Declaration {
    let is_exported = cx.text(name).starts_with(char::is_uppercase);
    cx.declaration(kind, node, name).visibility(if is_exported { Visibility::Public } else { Visibility::Internal })
}

/// The whole of `var a = 1` for the current node `a = 1`. A line of a group, as in `var ( ... )`, stays as it is.
fn with_keyword<'t>(cx: &Collector<'t>, node: Node<'t>) -> Node<'t> {
    match cx.ancestor(0) {
        Some(parent) if parent.kind().ends_with("_declaration") && parent.end_byte() == node.end_byte() => parent,
        _ => node,
    }
}

/// Adds a named type. The types that it embeds are its bases.
fn add_type<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    let written = node.field("type")?;
    let name = node.field("name")?;
    let whole = with_keyword(cx, node);
    let declaration = match written.kind() {
        "struct_type" => {
            let body = written.part_of_kind("field_declaration_list");
            let embedded = items_of(body).into_iter().filter(|field| field.field("name").is_none());
            let bases = embedded.filter_map(|field| cx.field_text(field, "type"));
            named(cx, Kind::Struct, whole, name).body(body).bases(bases)
        }
        "interface_type" => {
            let mut bases = cx.texts(written.parts_of_kind("type_elem"));
            // `int | ~string` constrains a type parameter, and embeds nothing.
            bases.retain(|element| !element.contains(['|', '~']));
            named(cx, Kind::Interface, whole, name).body(written.part_of_kind("{")).bases(bases)
        }
        _ => named(cx, Kind::Type, whole, name),
    };
    cx.add(declaration);
    Some(())
}

/// Adds the constants, variables or fields of one line. An embedded field is named after its type.
fn add_values<'t>(cx: &mut Collector<'t>, node: Node<'t>, kind: Kind) -> Option<()> {
    let written = node.field("type");
    let mut names = node.fields("name");
    // An embedded field has only a type.
    if names.is_empty() {
        names.push(type_name(written?)?);
    }
    let whole = with_keyword(cx, node);
    let long_type = if_long(cx, written);
    // The signature ends before the first of these that there is.
    let left_out = long_type.or(node.field("tag")).or(if_long(cx, node.field("value")));

    let mut modifiers = Modifiers::NONE;
    if kind == Kind::Constant {
        modifiers |= Modifiers::CONST;
        // In a group, a constant without a value repeats the expression above it, which usually counts with `iota`.
        let is_in_group = whole == node;
        if is_in_group && cx.field_text(node, "value").is_none_or(|value| words(value).any(|word| word == "iota")) {
            modifiers |= Modifiers::AUTO_NUMBERED;
        }
    }

    for &name in &names {
        if cx.text(name) == "_" {
            continue;
        }
        let mut declaration = named(cx, kind, whole, name)
            .one_of(&names, name)
            .body(left_out)
            .modifiers(modifiers)
            .written_type(cx.field_text(node, "type"));
        // In `a, b int`, the type comes after the last name and belongs to each.
        if names.len() > 1
            && long_type.is_none()
            && let Some(written) = written
        {
            declaration.header_suffix = format!(" {}", one_line(cx.text(written)));
        }
        cx.add(declaration);
    }
    Some(())
}

/// Adds a function or a method. A method is qualified by the type of its receiver.
fn add_function<'t>(cx: &mut Collector<'t>, node: Node<'t>, kind: Kind) -> Option<()> {
    if let Some(body) = node.field("body") {
        // A type that a body declares can implement any package's interface.
        cx.add_body_without(body, &["interface", "struct", "type"]);
    }
    let receivers = items_of(node.field("receiver"));
    let owner = receivers.first().and_then(|receiver| type_name(receiver.field("type")?));
    let declaration = named(cx, kind, node, node.field("name")?)
        .body(node.field("body"))
        .qualifiers(cx.texts(owner))
        .parameters(Some(parameters(cx, node.field("parameters")?)))
        .written_type(cx.field_text(node, "result"));
    cx.add(declaration);
    Some(())
}

fn parameters<'t>(cx: &Collector<'t>, list: Node<'t>) -> Parameters {
    let mut parameters = Parameters::default();
    for group in list.items() {
        let Some(written) = cx.field_text(group, "type") else { continue };
        if group.kind() == "variadic_parameter_declaration" {
            parameters.add(&format!("...{written}"), Takes::Many);
            continue;
        }
        // `a, b int` is two parameters, and a lone `int` is one.
        for _ in 0..group.fields("name").len().max(1) {
            parameters.add(written, Takes::One);
        }
    }
    parameters
}

/// `Cart` in `*shop.Cart[T]`.
fn type_name(mut written: Node<'_>) -> Option<Node<'_>> {
    while written.kind() != "type_identifier" {
        written = written.field("name").or_else(|| written.named_child(0))?;
    }
    Some(written)
}

/// Reads an `import` statement. A group of several packages has no one target.
fn read_import<'t>(cx: &Collector<'t>, statement: Node<'t>) -> Import {
    let mut lines = descendants(statement);
    lines.retain(|node| node.kind() == "import_spec");
    let target = if let [only] = lines[..] { only.field("path") } else { None };

    let mut import = import_of(cx, statement, target);
    for name in lines.into_iter().filter_map(|line| line.field("name")) {
        match name.kind() {
            "dot" => import.is_wildcard = true,
            "package_identifier" => import.aliases.push(implied_alias(cx, name, Alias::WHOLE_MODULE)),
            // `import _ "a/b"` gives no name.
            _ => {}
        }
    }
    import
}
