//! The rules for Java.

use tree_sitter::Node;

use super::common::{Keywords, if_long, items_of, modifiers_among, package, visibility_keyword};
use super::imports::import_of;
use super::rules::NameScope;
use super::rules::checking::CheckingRules;
use super::rules::editing::EditingRules;
use super::rules::linking::{ImplicitCaller, ImplicitMembers, LinkingRules};
use super::rules::navigation::{NavigationRules, UnnamedCalls, is_member_among, private_is_of_file};
use super::rules::projects::ProjectRules;
use super::rules::review::ReviewRules;
use super::rules::testing::{
    ImportEffect, SuiteFolder, TestAttributes, TestCommand, TestFunctions, TestIds, TestName, TestRunner, TestingRules,
    distinct,
};
use super::{FileType, Language, SyntaxRules};
use crate::outline::{Import, Kind, Modifiers, Visibility};
use crate::outliner::{Collector, Declaration, NodeExt, Parameters, Takes};
use crate::text::RelPath;

pub(super) static LANGUAGE: Language = Language {
    name: "java",
    file_types: &[
        FileType::parsed("java", &["java"], || tree_sitter_java::LANGUAGE.into()),
        FileType::unparsed("java-template", &["jsp", "jspx", "jspf"]),
    ],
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
    // `try (...)` calls `close`, a loop `iterator`, `+` `toString`, and collections call the others.
    unnamed_calls: UnnamedCalls::Members(|member| {
        is_member_among(member, &["close", "equals", "hashCode", "iterator", "toString"])
    }),
    has_inferred_type: |_| false,
    ..NavigationRules::OVERLOADING
};

const EDITING: EditingRules = EditingRules {
    semicolon_ends_constants: true,
    clash_scope: NameScope::Folder,
    entry_points: &["main"],
    harmless_attributes: &["Deprecated", "NotNull", "Pure", "SuppressWarnings"],
    ..EditingRules::DEFAULT
};

const CHECKING: CheckingRules = CheckingRules { header_states_type: |_| true, ..CheckingRules::DEFAULT };

/// Kotlin's files are in Java's graph, so these rules cover both languages.
pub(super) const LINKING: LinkingRules = LinkingRules {
    has_nominal_types: true,
    implicit_members: &[
        ImplicitMembers::new(
            ImplicitCaller::Library,
            &[
                "main",
                "toString",
                "equals",
                "hashCode",
                "compareTo",
                "close",
                "iterator",
                "finalize",
                "readObject",
                "writeObject",
                "readResolve",
            ],
        ),
        // Kotlin shares these rules, and calls these for its operators and delegated properties.
        ImplicitMembers::new(
            ImplicitCaller::Operator,
            &[
                "invoke",
                "get",
                "set",
                "contains",
                "plus",
                "minus",
                "times",
                "div",
                "rem",
                "not",
                "unaryMinus",
                "inc",
                "dec",
                "rangeTo",
                "getValue",
                "setValue",
            ],
        ),
    ],
    inert_bases: &[
        "Object",
        "Serializable",
        "Cloneable",
        "Comparable",
        "AutoCloseable",
        "Closeable",
        "Exception",
        "RuntimeException",
    ],
    inert_attributes: &[
        "Override",
        "Deprecated",
        "SuppressWarnings",
        "Suppress",
        "SafeVarargs",
        "Nullable",
        "NonNull",
        "Nonnull",
        "NotNull",
        "JvmStatic",
        "JvmOverloads",
        "JvmField",
        "JvmName",
        "Throws",
        "VisibleForTesting",
    ],
    type_scanners: &[
        "SpringBootTest",
        "SpringBootApplication",
        "ComponentScan",
        "WebMvcTest",
        "DataJpaTest",
        "QuarkusTest",
        "MicronautTest",
        "ServiceLoader",
    ],
    ..LinkingRules::DEFAULT
};

const TESTING: TestingRules = TestingRules {
    process_starters: &["ProcessBuilder", "getRuntime().exec"],
    test_functions: TestFunctions::Marked(TestAttributes {
        // `Property` marks a test of jqwik. The others are JUnit's.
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

/// The class to name to the runner. For a test that is a whole file, as a Kotlin spec is, `group` is a path. Its class
/// is then taken to be the one that the file is named after.
fn test_class(test: &TestName<'_>) -> String {
    if test.group.contains('/') { RelPath::parse(test.group).stem().to_owned() } else { test.group.to_owned() }
}

const REVIEW: ReviewRules = ReviewRules {
    move_scope: NameScope::Project,
    reflection_calls: &["eval", "getDeclaredMethods", "getDeclaredMethod", "getDeclaredFields", "getDeclaredField"],
    ..ReviewRules::DEFAULT
};

const SYNTAX: SyntaxRules = SyntaxRules {
    comments: &["block_comment", "line_comment"],
    literals: &["character_literal", "string_literal"],
    interpolations: &["string_interpolation"],
    imports: &["import_declaration"],
    read_import,
    declarations: &[
        "annotation_type_declaration",
        "annotation_type_element_declaration",
        "class_declaration",
        "compact_constructor_declaration",
        "constant_declaration",
        "constructor_declaration",
        "enum_constant",
        "enum_declaration",
        "field_declaration",
        "interface_declaration",
        "method_declaration",
        "module_declaration",
        "package_declaration",
        "record_declaration",
    ],
    declare,
    // `///` begins a doc comment in Markdown, which Java has since version 23.
    doc_prefixes: &["/**", "///"],
    name_characters: &['$'],
    ..SyntaxRules::DEFAULT
};

/// The keywords of types and methods.
const KEYWORDS: Keywords = &[
    ("abstract", Modifiers::ABSTRACT),
    ("final", Modifiers::SEALED),
    ("native", Modifiers::EXTERN),
    ("sealed", Modifiers::SEALED),
    ("static", Modifiers::STATIC),
];

const FIELD_KEYWORDS: Keywords = &[("final", Modifiers::READONLY), ("static", Modifiers::STATIC)];

fn declare<'t>(cx: &mut Collector<'t>, node: Node<'t>) -> Option<()> {
    // The grandparent of an anonymous class's member is its `new`. An initializer block is no scope, so in
    // `static { new Runnable() { void run() {} }; }`, `run` would pass for a member of the class around the block.
    if cx.ancestor_kind(1) == "object_creation_expression" && cx.is_in_type() {
        return None;
    }
    let kind = match node.kind() {
        "package_declaration" => {
            cx.add(package(cx, node, *node.items().last()?).attributes(annotations(node)));
            return Some(());
        }
        "module_declaration" => {
            let module = cx.declaration(Kind::Module, node, node.field("name")?).split_name(".");
            cx.add(module.body(node.field("body")).attributes(annotations(node)));
            return Some(());
        }
        "field_declaration" | "constant_declaration" => return add_fields(cx, node),
        "class_declaration" | "record_declaration" => Kind::Class,
        "interface_declaration" | "annotation_type_declaration" => Kind::Interface,
        "enum_declaration" => Kind::Enum,
        "enum_constant" => Kind::EnumMember,
        "constructor_declaration" | "compact_constructor_declaration" => Kind::Constructor,
        _ => Kind::Method,
    };
    add_type_or_method(cx, node, kind)
}

/// Adds a type, a method, a constructor or an enum constant. A record's components are added as its fields.
fn add_type_or_method<'t>(cx: &mut Collector<'t>, node: Node<'t>, kind: Kind) -> Option<()> {
    let declaration = ModifierList::of(cx, node, KEYWORDS)
        .apply(cx, cx.declaration(kind, node, node.field("name")?))
        // The `arguments` are those of an enum constant, as in `RED(255, 0, 0)`.
        .body(if_long(cx, node.field("arguments")).or(node.field("body")))
        .bases(cx.texts(bases(node)))
        .parameters(node.field("parameters").map(|list| parameters(cx, list)))
        .written_type(cx.field_text(node, "type"));
    if node.kind() != "record_declaration" {
        cx.add(declaration);
        return Some(());
    }

    cx.add(declaration.modifiers(Modifiers::RECORD));
    for component in node.field("parameters")?.items() {
        // A component such as `int... sizes` has its name in a declarator.
        let holder = component.part_of_kind("variable_declarator").unwrap_or(component);
        let field = cx
            .declaration(Kind::Field, component, holder.field("name")?)
            .attributes(ModifierList::of(cx, component, FIELD_KEYWORDS).annotations)
            .written_type(cx.field_text(component, "type"));
        cx.add(field);
    }
    Some(())
}

/// Adds each name of a statement such as `private int a, b;`.
fn add_fields<'t>(cx: &mut Collector<'t>, statement: Node<'t>) -> Option<()> {
    let list = ModifierList::of(cx, statement, FIELD_KEYWORDS);
    // A `constant_declaration` is a field of an interface, which is constant without saying so.
    let is_constant =
        list.modifiers.contains(Modifiers::STATIC | Modifiers::READONLY) || statement.kind() == "constant_declaration";
    let kind = if is_constant { Kind::Constant } else { Kind::Field };

    // Adding a field makes it the innermost scope, and the default visibility depends on the scope being the type. So
    // all fields are read before any is added.
    let declarators = statement.fields("declarator");
    let mut fields = Vec::new();
    for &declarator in &declarators {
        let Some(name) = declarator.field("name") else { continue };
        // Only a constant shows its value in its signature.
        let value = declarator.field("value");
        let field = cx
            .declaration(kind, statement, name)
            .one_of(&declarators, declarator)
            .body(if is_constant { if_long(cx, value) } else { value })
            .written_type(cx.field_text(statement, "type"));
        fields.push(list.apply(cx, field));
    }
    for field in fields {
        cx.add(field);
    }
    Some(())
}

/// The annotations and keywords before a declaration.
#[derive(Default)]
struct ModifierList<'t> {
    annotations: Vec<Node<'t>>,
    visibility: Option<Visibility>,
    modifiers: Modifiers,
}

impl<'t> ModifierList<'t> {
    fn of(cx: &Collector<'t>, node: Node<'t>, keywords: Keywords) -> Self {
        let Some(list) = node.part_of_kind("modifiers") else { return Self::default() };
        let parts = list.parts();
        Self {
            annotations: annotations(list),
            visibility: parts.iter().find_map(|part| visibility_keyword(part.kind())),
            modifiers: modifiers_among(cx, &parts, keywords),
        }
    }

    /// Gives these to `declaration`. Without a keyword for its visibility, it gets Java's default for its place.
    fn apply(&self, cx: &Collector<'_>, declaration: Declaration) -> Declaration {
        let default_visibility = match (cx.scope_kind(), declaration.symbol.kind) {
            (Some(Kind::Interface), _) | (_, Kind::EnumMember) => Visibility::Public,
            (Some(Kind::Enum), Kind::Constructor) => Visibility::Private,
            _ => Visibility::Internal,
        };
        declaration
            .attributes(self.annotations.iter().copied())
            .visibility(self.visibility.unwrap_or(default_visibility))
            .modifiers(self.modifiers)
    }
}

fn annotations(holder: Node<'_>) -> Vec<Node<'_>> {
    holder.items().into_iter().filter(|item| item.kind().ends_with("annotation")).collect()
}

fn bases(node: Node<'_>) -> Vec<Node<'_>> {
    let interfaces = node.field("interfaces").or_else(|| node.part_of_kind("extends_interfaces"));
    let mut bases = items_of(node.field("superclass"));
    bases.extend(items_of(interfaces.and_then(|clause| clause.part_of_kind("type_list"))));
    bases
}

fn parameters<'t>(cx: &Collector<'t>, list: Node<'t>) -> Parameters {
    let mut parameters = Parameters::default();
    for parameter in list.items() {
        if parameter.kind() == "spread_parameter" {
            let Some(written) = parameter.items().into_iter().find(|item| item.kind() != "modifiers") else { continue };
            parameters.add(&format!("{}...", cx.text(written)), Takes::Many);
        } else if let Some(written) = cx.field_text(parameter, "type") {
            // In `int sizes[]`, part of the type follows the name.
            let dimensions = cx.field_text(parameter, "dimensions").unwrap_or_default();
            parameters.add(&format!("{written}{dimensions}"), Takes::One);
        }
    }
    parameters
}

fn read_import<'t>(cx: &Collector<'t>, statement: Node<'t>) -> Import {
    let mut import = import_of(cx, statement, statement.items().first().copied());
    import.is_static = statement.has_part("static");
    import.is_wildcard = statement.has_part("asterisk");
    import
}
