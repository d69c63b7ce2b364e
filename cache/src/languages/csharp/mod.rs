//! The rules for C#, and for the other files of a .NET project that can use its names.
//!
//! Those that read the syntax tree are in `syntax`.

mod syntax;

use self::syntax::SYNTAX;
use crate::languages::rules::NameScope;
use crate::languages::rules::checking::{BuildInputs, CheckingRules};
use crate::languages::rules::editing::{EditingRules, SilentOverrides};
use crate::languages::rules::linking::{
    BareNames, ImplicitCaller, ImplicitMembers, LinkingRules, MemberImports, OwnedDeclaration, TypeParts,
};
use crate::languages::rules::navigation::{BuiltForm, NavigationRules, UnnamedCalls, private_is_of_file};
use crate::languages::rules::projects::ProjectRules;
use crate::languages::rules::refactoring::RefactoringRules;
use crate::languages::rules::review::ReviewRules;
use crate::languages::rules::testing::{
    ImportEffect, Setup, TestAttributes, TestFunctions, TestIds, TestRunner, TestingRules,
};
use crate::languages::{FileType, Language};
use crate::outline::{Kind, Modifiers, Symbol, TOP_LEVEL_NAME};
use crate::text::words::find_whole;

pub(super) static LANGUAGE: Language = Language {
    name: "csharp",
    file_types: &[
        FileType::parsed("csharp", &["cs", "csx"], || tree_sitter_c_sharp::LANGUAGE.into()),
        FileType::template("razor", &["razor", "cshtml"], super::razor::extract),
        FileType::unparsed("dotnet-other", &["xaml", "axaml", "aspx", "ascx", "vb", "fs"]),
    ],
    syntax: SYNTAX,
    projects: PROJECTS,
    navigation: NAVIGATION,
    editing: EDITING,
    refactoring: REFACTORING,
    checking: CHECKING,
    linking: LINKING,
    testing: TESTING,
    review: REVIEW,
};

const PROJECTS: ProjectRules = ProjectRules { uses_msbuild: true, ..ProjectRules::DEFAULT };

const NAVIGATION: NavigationRules = NavigationRules {
    visible_in: private_is_of_file,
    unnamed_calls: UnnamedCalls::Reported,
    ignores_layout: true,
    may_use_unnamed,
    placeholder_names: &["this", "extension"],
    optional_class_suffix: Some("Attribute"),
    has_inferred_type: |symbol| symbol.kind == Kind::Variable && symbol.written_type.is_none(),
    built_form: BuiltForm::Decompiled { extension: "cs" },
    ..NavigationRules::OVERLOADING
};

fn may_use_unnamed(symbol: &Symbol, text: &str) -> bool {
    // A comment can stand between a keyword and its parenthesis.
    let is_called = |keyword: &str| {
        find_whole(text, keyword, &[]).any(|at| text[at + keyword.len()..].trim_start().starts_with(['(', '/']))
    };
    match symbol.kind {
        Kind::Interface => false,
        kind if kind.is_type() || kind == Kind::Constructor => ["new", "base", "this"].into_iter().any(is_called),
        Kind::Operator => true,
        Kind::Property if &*symbol.name == "this" => text.contains('['),
        _ => {
            let mut by_syntax = LINKING.implicit_members.iter().filter(|it| it.caller != ImplicitCaller::Library);
            by_syntax.any(|members| members.names.contains(&&*symbol.name))
        }
    }
}

const EDITING: EditingRules = EditingRules {
    brace_has_own_line: true,
    has_preprocessor: true,
    clash_scope: NameScope::Project,
    keyword_escape: Some("@"),
    entry_points: &["Main"],
    silent_overrides: SilentOverrides::None,
    harmless_attributes: &[
        "CLSCompliant",
        "Conditional",
        "DebuggerHidden",
        "DebuggerStepThrough",
        "DoesNotReturn",
        "EditorBrowsable",
        "ExcludeFromCodeCoverage",
        "MaybeNull",
        "MemberNotNull",
        "MemberNotNullWhen",
        "MethodImpl",
        "NotNull",
        "NotNullIfNotNull",
        "Obsolete",
        "Pure",
        "RequiresDynamicCode",
        "RequiresUnreferencedCode",
        "SecurityCritical",
        "SecuritySafeCritical",
        "StackTraceHidden",
        "SuppressMessage",
        "UnconditionalSuppressMessage",
    ],
    ..EditingRules::DEFAULT
};

const REFACTORING: RefactoringRules =
    RefactoringRules { attribute_marks: Some(("[", "]")), ..RefactoringRules::DEFAULT };

const CHECKING: CheckingRules = CheckingRules {
    has_build_configurations: true,
    program_entry_points: &["Main", TOP_LEVEL_NAME],
    build_inputs: BuildInputs {
        sources: &["cs"],
        other_sources: &["razor", "cshtml", "vb"],
        project_files: &["csproj", "vbproj", "props", "targets"],
    },
    // These codes, and those below, are the C# compiler's.
    unknown_name_codes: &["CS0103", "CS0117", "CS0234", "CS0246", "CS0426", "CS1061"],
    misfit_call_codes: &[
        "CS0121", "CS0305", "CS0411", "CS1501", "CS1503", "CS1615", "CS1620", "CS1729", "CS1739", "CS1929", "CS7036",
    ],
    header_states_type: |_| true,
    all_headers_state_types: true,
    members_are_used_by_name: true,
    indexer_name: Some("this"),
    optional_name_suffix: Some("Attribute"),
    far_reaching_marks: &["global using", "[assembly", "[module", "#define", "#undef"],
    imports_are_private: true,
    ..CheckingRules::DEFAULT
};

const LINKING: LinkingRules = LinkingRules {
    bare_names: BareNames::OwnMembers,
    // `this` is not listed, so `this.Run()` is linked as if its receiver could be of any type. That keeps its link to
    // an extension method `Run`, which lies in an unrelated class. `base.Run()` can never mean one.
    self_receivers: &["base"],
    type_parts: TypeParts::Partial,
    has_nominal_types: true,
    has_strict_lookup: true,
    overloads_types_by_arity: true,
    has_extension_methods: true,
    directives_are_comments: true,
    member_imports: MemberImports::Static,
    is_used_with_owner,
    implicit_members: &[
        ImplicitMembers::or_extensions(ImplicitCaller::Loop, &["GetEnumerator", "GetAsyncEnumerator"]),
        ImplicitMembers::new(ImplicitCaller::Loop, &["MoveNext", "MoveNextAsync", "Current"]),
        ImplicitMembers::or_extensions(ImplicitCaller::Await, &["GetAwaiter"]),
        ImplicitMembers::new(ImplicitCaller::Await, &["GetResult", "IsCompleted", "OnCompleted", "UnsafeOnCompleted"]),
        ImplicitMembers::new(ImplicitCaller::Disposal, &["Dispose", "DisposeAsync"]),
        ImplicitMembers::or_extensions(ImplicitCaller::Deconstruction, &["Deconstruct"]),
        ImplicitMembers::or_extensions(ImplicitCaller::CollectionInitializer, &["Add"]),
        ImplicitMembers::or_extensions(
            ImplicitCaller::Query,
            &[
                "Select",
                "SelectMany",
                "Where",
                "Join",
                "GroupJoin",
                "GroupBy",
                "OrderBy",
                "OrderByDescending",
                "ThenBy",
                "ThenByDescending",
                "Cast",
            ],
        ),
        ImplicitMembers::new(ImplicitCaller::Indexing, &["Count", "Length", "Slice"]),
        ImplicitMembers::or_extensions(ImplicitCaller::Pinning, &["GetPinnableReference"]),
        ImplicitMembers::new(ImplicitCaller::Interpolation, &["AppendLiteral", "AppendFormatted"]),
        ImplicitMembers::new(
            ImplicitCaller::Library,
            &[
                "Main",
                "ToString",
                "TryFormat",
                "Equals",
                "GetHashCode",
                "CompareTo",
                "Compare",
                "Clone",
                "Reset",
                "PrintMembers",
                "GetObjectData",
                // ASP.NET Core finds these by name: on middleware, on the types of handlers' parameters, and on a
                // `Startup` class.
                "Invoke",
                "InvokeAsync",
                "BindAsync",
                "TryParse",
                "Configure",
                "ConfigureServices",
                "ConfigureContainer",
                // xUnit calls this through `IAsyncLifetime`.
                "InitializeAsync",
            ],
        ),
    ],
    inert_bases: &[
        "object",
        "Object",
        "IDisposable",
        "IAsyncDisposable",
        "IEquatable",
        "IComparable",
        "IComparer",
        "IEqualityComparer",
        "EqualityComparer",
        "Comparer",
        "ICloneable",
        "IFormattable",
        "IEnumerable",
        "IEnumerator",
        "IAsyncEnumerable",
        "IAsyncEnumerator",
        "IReadOnlyCollection",
        "ISerializable",
        "Exception",
        "ArgumentException",
        "InvalidOperationException",
        "Attribute",
        "EventArgs",
        "List",
        "Dictionary",
        "Collection",
        // These three are xUnit's.
        "IClassFixture",
        "ICollectionFixture",
        "IAsyncLifetime",
    ],
    inert_attributes: &[
        "Obsolete",
        "MethodImpl",
        "SuppressMessage",
        "UnconditionalSuppressMessage",
        "ExcludeFromCodeCoverage",
        "Pure",
        "DebuggerStepThrough",
        "DebuggerHidden",
        "DebuggerDisableUserUnhandledExceptions",
        "DebuggerBrowsable",
        "StackTraceHidden",
        "EditorBrowsable",
        "Conditional",
        "DoesNotReturn",
        "MemberNotNull",
        "MemberNotNullWhen",
        "NotNull",
        "NotNullIfNotNull",
        "MaybeNull",
        "AllowNull",
        "DisallowNull",
        "RequiresUnreferencedCode",
        "RequiresDynamicCode",
        "DynamicDependency",
        "CLSCompliant",
        "SupportedOSPlatform",
        "UnsupportedOSPlatform",
        "Experimental",
        "MustUseReturnValue",
        "ThreadStatic",
        "Flags",
        "SecuritySafeCritical",
        "SecurityCritical",
        "SuppressUnmanagedCodeSecurity",
        "AttributeUsage",
    ],
    type_scanners: &[
        "GetTypes",
        "GetExportedTypes",
        "DefinedTypes",
        "ExportedTypes",
        // From here on, these are calls with which a framework searches assemblies for its controllers, handlers,
        // mappings and the like. `Scan` is Scrutor's.
        "Scan",
        "AddControllers",
        "AddControllersWithViews",
        "AddMvc",
        "AddMvcCore",
        "AddRazorPages",
        "AddRazorComponents",
        "MapControllers",
        "AddMediatR",
        "AddMediator",
        "AddAutoMapper",
        "AddCarter",
        "AddFastEndpoints",
        "AddConsumers",
        "AddMaps",
        "RegisterAssemblyTypes",
        "RegisterAssemblyModules",
        // Entity Framework finds the classes of migrations in this way.
        "Migrate",
        "MigrateAsync",
    ],
    serializers: &[
        "Serialize",
        "SerializeAsync",
        "SerializeObject",
        "SerializeToUtf8Bytes",
        "SerializeToElement",
        "SerializeToNode",
        "Deserialize",
        "DeserializeAsync",
        "DeserializeObject",
        "PopulateObject",
        "FromObject",
        "ToObject",
        "WriteObject",
        "ReadObject",
        "ReadFromJsonAsync",
        "GetFromJsonAsync",
        "PostAsJsonAsync",
        "PutAsJsonAsync",
        "WriteAsJsonAsync",
        "GetProperties",
        "GetFields",
        "GetMembers",
        // Assertions that compare objects property by property, or with a snapshot.
        "BeEquivalentTo",
        "ShouldBeEquivalentTo",
        "Equivalent",
        "Verify",
        // Configuration that is bound to an object's properties.
        "Bind",
        "BindConfiguration",
        "GetSection",
        "TryValidateObject",
        "ValidateObject",
        // Mappers such as AutoMapper, which copy properties by their names.
        "Map",
        "ProjectTo",
        // These are types, and any mention of one counts as a call does. Entity Framework reads and sets the properties
        // of entities, and a web application those of its requests and responses.
        "DbContext",
        "WebApplication",
        "WebApplicationFactory",
    ],
    ..LinkingRules::DEFAULT
};

/// A field's initializer runs when its type is used, and a record prints and compares all its data. A constant is
/// worked out by the compiler, so its value runs nothing.
fn is_used_with_owner(declaration: &OwnedDeclaration<'_>) -> bool {
    if declaration.is_computed && declaration.symbol.kind != Kind::Constant {
        return true;
    }
    declaration.is_data_member() && declaration.owner.is_some_and(|owner| owner.has(Modifiers::RECORD))
}

const TESTING: TestingRules = TestingRules {
    process_starters: &["Process.Start", "ProcessStartInfo", "Cli.Wrap"],
    test_functions: TestFunctions::Marked(TestAttributes {
        // `Property` marks a test of FsCheck. The others are NUnit's and MSTest's, and the last words are xUnit's.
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

const REVIEW: ReviewRules = ReviewRules {
    // `#el` covers both `#elif` and `#else`.
    directives: &["#if", "#el", "#endif", "#define", "#undef"],
    has_only_declarations_in_outer_braces: true,
    move_scope: NameScope::Project,
    modifiers_hidden_from_callers: &["async"],
    optional_parameters_are_compatible: false,
    constants_can_run_code: false,
    reflection_calls: REFLECTION_CALLS,
    ..ReviewRules::DEFAULT
};

const REFLECTION_CALLS: &[&str] = &[
    "GetMethods",
    "GetMethod",
    "GetMembers",
    "GetMember",
    "GetFields",
    "GetField",
    "GetProperties",
    "GetProperty",
    "GetEvents",
    "GetNestedTypes",
    "GetRuntimeMethods",
    "GetRuntimeFields",
    "GetRuntimeProperties",
    "DeclaredMethods",
    "DeclaredMembers",
    "DeclaredFields",
    "DeclaredProperties",
    "DeclaredNestedTypes",
    "InvokeMember",
];
