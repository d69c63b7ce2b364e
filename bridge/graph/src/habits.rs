//! What each language lets a name mean, and what it runs without naming. Lists are words with
//! spaces between them.

use symbridge_cache::syntax::Grammar;

pub struct Habits {
    pub language: &'static str,
    pub bare_names: BareNames,
    /// Loading a file runs its top-level code.
    pub is_script: bool,
    /// Calls are bound by the types that are written, so a server's word can rule a link out.
    pub is_nominal: bool,
    /// The number of arguments tells overloads apart, and `private` means one type.
    pub is_strict: bool,
    /// A type has an interface by having its methods, so a library may call any that is exported.
    pub(crate) is_structural: bool,
    /// Members that the language or its standard library calls.
    pub(crate) protocol: &'static str,
    /// Library types that call nothing of a derived type but `protocol` and overrides.
    pub(crate) quiet_bases: &'static str,
    /// Attributes for which nothing calls a declaration.
    pub(crate) quiet_attributes: &'static str,
    /// Calls that find types by reflection.
    pub scanners: &'static str,
    /// Calls that read or set properties by reflection.
    pub(crate) serializers: &'static str,
}

/// What a name with no receiver can mean, besides a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BareNames {
    /// A member of the types around it.
    OwnMembers,
    /// What its file declares or imports.
    Imported,
    /// What its folder declares.
    OfFolder,
    /// Anything but a member.
    NoMembers,
    Anything,
}

const ANY: Habits = Habits {
    language: "",
    bare_names: BareNames::Anything,
    is_script: false,
    is_nominal: false,
    is_strict: false,
    is_structural: false,
    protocol: "",
    quiet_bases: "",
    quiet_attributes: "",
    scanners: "",
    serializers: "",
};

const ALL: [Habits; 12] = [
    Habits {
        language: "csharp",
        bare_names: BareNames::OwnMembers,
        is_nominal: true,
        is_strict: true,
        protocol: "Main Dispose DisposeAsync ToString TryFormat Equals GetHashCode CompareTo Compare Clone GetEnumerator \
            GetAsyncEnumerator MoveNext MoveNextAsync Current Reset Count Length Slice Add Deconstruct PrintMembers \
            GetAwaiter GetResult IsCompleted OnCompleted UnsafeOnCompleted GetPinnableReference GetObjectData \
            AppendLiteral AppendFormatted Select SelectMany Where Invoke InvokeAsync BindAsync TryParse \
            Configure ConfigureServices ConfigureContainer InitializeAsync",
        quiet_bases: "object Object IDisposable IAsyncDisposable IEquatable IComparable IComparer IEqualityComparer \
            EqualityComparer Comparer ICloneable IFormattable IEnumerable IEnumerator IAsyncEnumerable IAsyncEnumerator \
            IReadOnlyCollection ISerializable Exception ArgumentException InvalidOperationException Attribute EventArgs \
            List Dictionary Collection IClassFixture ICollectionFixture IAsyncLifetime",
        quiet_attributes: "Obsolete MethodImpl SuppressMessage UnconditionalSuppressMessage ExcludeFromCodeCoverage Pure \
            DebuggerStepThrough DebuggerHidden DebuggerDisableUserUnhandledExceptions DebuggerBrowsable StackTraceHidden \
            EditorBrowsable Conditional DoesNotReturn MemberNotNull MemberNotNullWhen NotNull NotNullIfNotNull MaybeNull \
            AllowNull DisallowNull RequiresUnreferencedCode RequiresDynamicCode DynamicDependency CLSCompliant \
            SupportedOSPlatform UnsupportedOSPlatform Experimental MustUseReturnValue ThreadStatic Flags \
            SecuritySafeCritical SecurityCritical SuppressUnmanagedCodeSecurity AttributeUsage",
        scanners: "GetTypes GetExportedTypes DefinedTypes ExportedTypes Scan AddControllers AddControllersWithViews AddMvc \
            AddMvcCore AddRazorPages AddRazorComponents MapControllers AddMediatR AddMediator AddAutoMapper AddCarter \
            AddFastEndpoints AddConsumers AddMaps RegisterAssemblyTypes RegisterAssemblyModules Migrate MigrateAsync",
        serializers: "Serialize SerializeAsync SerializeObject SerializeToUtf8Bytes SerializeToElement SerializeToNode \
            Deserialize DeserializeAsync DeserializeObject PopulateObject FromObject ToObject WriteObject ReadObject \
            ReadFromJsonAsync GetFromJsonAsync PostAsJsonAsync PutAsJsonAsync WriteAsJsonAsync GetProperties GetFields \
            GetMembers BeEquivalentTo ShouldBeEquivalentTo Equivalent Verify Bind BindConfiguration GetSection \
            TryValidateObject ValidateObject Map ProjectTo DbContext WebApplication WebApplicationFactory",
        ..ANY
    },
    Habits {
        language: "python",
        bare_names: BareNames::Imported,
        is_script: true,
        protocol: "read readline readlines readinto readable write writelines writable flush close closed seek seekable \
            tell fileno isatty keys values items send throw _missing_ _generate_next_value_ setUp tearDown setUpClass \
            tearDownClass asyncSetUp asyncTearDown setUpModule tearDownModule setUpTestData setup teardown setup_method \
            teardown_method setup_class teardown_class setup_module teardown_module setup_function teardown_function \
            pytestmark pytest_plugins",
        quiet_bases: "object ABC Generic Protocol Exception BaseException ValueError TypeError KeyError RuntimeError \
            AttributeError LookupError Warning UserWarning DeprecationWarning NamedTuple TypedDict Enum IntEnum StrEnum \
            Flag IntFlag TestCase IsolatedAsyncioTestCase",
        quiet_attributes: "property setter getter deleter cached_property staticmethod classmethod abstractmethod overload \
            override final dataclass total_ordering contextmanager asynccontextmanager lru_cache cache wraps deprecated \
            runtime_checkable no_type_check fixture",
        ..ANY
    },
    Habits {
        language: "typescript",
        bare_names: BareNames::Imported,
        is_script: true,
        protocol: "default toString toJSON valueOf then next return throw iterator asyncIterator dispose asyncDispose \
            toPrimitive hasInstance handleEvent",
        quiet_bases: "Error TypeError RangeError",
        ..ANY
    },
    Habits {
        language: "rust",
        bare_names: BareNames::NoMembers,
        is_nominal: true,
        quiet_attributes: "inline cold must_use cfg cfg_attr allow expect deny warn doc deprecated derive repr track_caller \
            non_exhaustive macro_export serde",
        ..ANY
    },
    Habits { language: "go", bare_names: BareNames::OfFolder, is_structural: true, protocol: "init", ..ANY },
    Habits {
        language: "java",
        is_nominal: true,
        protocol: "main toString equals hashCode compareTo close iterator finalize readObject writeObject readResolve \
            invoke get set contains plus minus times div rem not unaryMinus inc dec rangeTo getValue setValue",
        quiet_bases: "Object Serializable Cloneable Comparable AutoCloseable Closeable Exception RuntimeException",
        quiet_attributes: "Override Deprecated SuppressWarnings Suppress SafeVarargs Nullable NonNull Nonnull NotNull \
            JvmStatic JvmOverloads JvmField JvmName Throws VisibleForTesting",
        scanners: "SpringBootTest SpringBootApplication ComponentScan WebMvcTest DataJpaTest QuarkusTest MicronautTest \
            ServiceLoader",
        ..ANY
    },
    Habits { language: "cpp", protocol: "begin end what swap size get", ..ANY },
    Habits {
        language: "ruby",
        is_script: true,
        protocol: "each to_s to_str to_a to_ary to_h to_hash to_proc to_json as_json inspect hash eql call coerce included \
            extended inherited prepended method_missing respond_to_missing initialize_copy",
        quiet_bases: "StandardError RuntimeError Comparable Enumerable",
        ..ANY
    },
    Habits {
        language: "php",
        bare_names: BareNames::NoMembers,
        is_script: true,
        quiet_bases: "Exception RuntimeException",
        ..ANY
    },
    Habits { language: "bash", is_script: true, ..ANY },
    Habits {
        language: "dart",
        protocol: "toString hashCode noSuchMethod call toJson",
        quiet_attributes: "override deprecated Deprecated protected visibleForTesting immutable",
        ..ANY
    },
    Habits { language: "elixir", quiet_attributes: "doc spec", ..ANY },
];

/// The name of the graph that holds such files. Java and Kotlin use each other's declarations.
pub fn family_of(grammar: Grammar) -> &'static str {
    match grammar.language_name() {
        "kotlin" => "java",
        language => language,
    }
}

impl Habits {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        ALL.iter()
    }

    pub fn of(grammar: Grammar) -> Option<&'static Self> {
        Self::all().find(|habits| habits.language == family_of(grammar))
    }

    pub fn is_csharp(&self) -> bool {
        self.language == "csharp"
    }
}
