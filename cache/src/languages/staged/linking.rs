//! Each language's rules for how the uses of names are linked to their declarations.

use crate::languages::rules::linking::*;

pub(in crate::languages) mod csharp {
    use super::*;
    use crate::outline::{Kind, Modifiers};

    pub(in crate::languages) const LINKING: LinkingRules = LinkingRules {
        bare_names: BareNames::OwnMembers,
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
            ImplicitMembers::new(
                ImplicitCaller::Await,
                &["GetResult", "IsCompleted", "OnCompleted", "UnsafeOnCompleted"],
            ),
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
                    "Invoke",
                    "InvokeAsync",
                    "BindAsync",
                    "TryParse",
                    "Configure",
                    "ConfigureServices",
                    "ConfigureContainer",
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
            "BeEquivalentTo",
            "ShouldBeEquivalentTo",
            "Equivalent",
            "Verify",
            "Bind",
            "BindConfiguration",
            "GetSection",
            "TryValidateObject",
            "ValidateObject",
            "Map",
            "ProjectTo",
            "DbContext",
            "WebApplication",
            "WebApplicationFactory",
        ],
        ..LinkingRules::DEFAULT
    };

    /// A field's initializer runs when its type is used, and a record prints and compares all its data.
    fn is_used_with_owner(declaration: &OwnedDeclaration<'_>) -> bool {
        if declaration.is_computed && declaration.symbol.kind != Kind::Constant {
            return true;
        }
        declaration.is_data_member() && declaration.owner.is_some_and(|owner| owner.has(Modifiers::RECORD))
    }
}

pub(in crate::languages) mod typescript {
    use super::*;

    pub(in crate::languages) const LINKING: LinkingRules = LinkingRules {
        bare_names: BareNames::Imported,
        methods_are_values: true,
        private_name_prefix: Some('#'),
        has_default_exports: true,
        imports_by_destructuring: true,
        implicit_members: &[ImplicitMembers::new(
            ImplicitCaller::Library,
            &[
                "default",
                "toString",
                "toJSON",
                "valueOf",
                "then",
                "next",
                "return",
                "throw",
                "iterator",
                "asyncIterator",
                "dispose",
                "asyncDispose",
                "toPrimitive",
                "hasInstance",
                "handleEvent",
            ],
        )],
        inert_bases: &["Error", "TypeError", "RangeError"],
        ..LinkingRules::SCRIPT
    };
}

pub(in crate::languages) mod python {
    use super::*;
    use crate::outline::Kind;

    pub(in crate::languages) const LINKING: LinkingRules = LinkingRules {
        bare_names: BareNames::Imported,
        package_file: Some("__init__.py"),
        computes_defaults_on_load: true,
        is_used_with_owner,
        implicit_members: &[ImplicitMembers::new(
            ImplicitCaller::Library,
            &[
                "read",
                "readline",
                "readlines",
                "readinto",
                "readable",
                "write",
                "writelines",
                "writable",
                "flush",
                "close",
                "closed",
                "seek",
                "seekable",
                "tell",
                "fileno",
                "isatty",
                "keys",
                "values",
                "items",
                "send",
                "throw",
                "_missing_",
                "_generate_next_value_",
                "setUp",
                "tearDown",
                "setUpClass",
                "tearDownClass",
                "asyncSetUp",
                "asyncTearDown",
                "setUpModule",
                "tearDownModule",
                "setUpTestData",
                "setup",
                "teardown",
                "setup_method",
                "teardown_method",
                "setup_class",
                "teardown_class",
                "setup_module",
                "teardown_module",
                "setup_function",
                "teardown_function",
                "pytestmark",
                "pytest_plugins",
            ],
        )],
        inert_bases: &[
            "object",
            "ABC",
            "Generic",
            "Protocol",
            "Exception",
            "BaseException",
            "ValueError",
            "TypeError",
            "KeyError",
            "RuntimeError",
            "AttributeError",
            "LookupError",
            "Warning",
            "UserWarning",
            "DeprecationWarning",
            "NamedTuple",
            "TypedDict",
            "Enum",
            "IntEnum",
            "StrEnum",
            "Flag",
            "IntFlag",
            "TestCase",
            "IsolatedAsyncioTestCase",
        ],
        inert_attributes: &[
            "property",
            "setter",
            "getter",
            "deleter",
            "cached_property",
            "staticmethod",
            "classmethod",
            "abstractmethod",
            "overload",
            "override",
            "final",
            "dataclass",
            "total_ordering",
            "contextmanager",
            "asynccontextmanager",
            "lru_cache",
            "cache",
            "wraps",
            "deprecated",
            "runtime_checkable",
            "no_type_check",
            "fixture",
        ],
        ..LinkingRules::SCRIPT
    };

    /// Decorators and metaclasses read a class's fields and inner classes.
    fn is_used_with_owner(declaration: &OwnedDeclaration<'_>) -> bool {
        let kind = declaration.symbol.kind;
        declaration.owner.is_some() && !kind.is_callable() && kind != Kind::Property
    }
}

pub(in crate::languages) mod rust {
    use super::*;

    pub(in crate::languages) const LINKING: LinkingRules = LinkingRules {
        uses_cargo_packages: true,
        bare_names: BareNames::NoMembers,
        has_nominal_types: true,
        // A struct's fields name the types that it is made of.
        is_used_with_owner: |declaration| declaration.is_data_member(),
        inert_attributes: &[
            "inline",
            "cold",
            "must_use",
            "cfg",
            "cfg_attr",
            "allow",
            "expect",
            "deny",
            "warn",
            "doc",
            "deprecated",
            "derive",
            "repr",
            "track_caller",
            "non_exhaustive",
            "macro_export",
            "serde",
        ],
        ..LinkingRules::DEFAULT
    };
}

pub(in crate::languages) mod go {
    use super::*;

    pub(in crate::languages) const LINKING: LinkingRules = LinkingRules {
        bare_names: BareNames::OfFolder,
        has_structural_interfaces: true,
        // A struct's fields name the types that it is made of.
        is_used_with_owner: |declaration| declaration.is_data_member() || declaration.is_computed,
        export_comments: &["//export ", "//go:linkname "],
        implicit_members: &[ImplicitMembers::new(ImplicitCaller::Library, &["init"])],
        ..LinkingRules::DEFAULT
    };
}

pub(in crate::languages) mod java {
    use super::*;

    pub(in crate::languages) const LINKING: LinkingRules = LinkingRules {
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
}

pub(in crate::languages) mod kotlin {
    use super::*;

    pub(in crate::languages) const LINKING: LinkingRules =
        LinkingRules { shares_graph_with: Some(&crate::languages::java::LANGUAGE), ..super::java::LINKING };
}

pub(in crate::languages) mod cpp {
    use super::*;

    pub(in crate::languages) const LINKING: LinkingRules = LinkingRules {
        // A struct's fields name the types that it is made of.
        is_used_with_owner: |declaration| declaration.is_data_member() || declaration.is_computed,
        implicit_members: &[ImplicitMembers::new(
            ImplicitCaller::Library,
            &["begin", "end", "what", "swap", "size", "get"],
        )],
        ..LinkingRules::DEFAULT
    };
}

pub(in crate::languages) mod ruby {
    use super::*;

    pub(in crate::languages) const LINKING: LinkingRules = LinkingRules {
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
                "eql",
                "call",
                "coerce",
                "included",
                "extended",
                "inherited",
                "prepended",
                "method_missing",
                "respond_to_missing",
                "initialize_copy",
            ],
        )],
        inert_bases: &["StandardError", "RuntimeError", "Comparable", "Enumerable"],
        ..LinkingRules::SCRIPT
    };
}

pub(in crate::languages) mod php {
    use super::*;

    pub(in crate::languages) const LINKING: LinkingRules = LinkingRules {
        bare_names: BareNames::NoMembers,
        inert_bases: &["Exception", "RuntimeException"],
        ..LinkingRules::SCRIPT
    };
}

pub(in crate::languages) mod bash {
    use super::*;

    pub(in crate::languages) const LINKING: LinkingRules = LinkingRules::SCRIPT;
}

pub(in crate::languages) mod dart {
    use super::*;

    pub(in crate::languages) const LINKING: LinkingRules = LinkingRules {
        implicit_members: &[ImplicitMembers::new(
            ImplicitCaller::Library,
            &["toString", "hashCode", "noSuchMethod", "call", "toJson"],
        )],
        inert_attributes: &["override", "deprecated", "Deprecated", "protected", "visibleForTesting", "immutable"],
        ..LinkingRules::DEFAULT
    };
}

pub(in crate::languages) mod elixir {
    use super::*;

    pub(in crate::languages) const LINKING: LinkingRules =
        LinkingRules { inert_attributes: &["doc", "spec"], ..LinkingRules::DEFAULT };
}
