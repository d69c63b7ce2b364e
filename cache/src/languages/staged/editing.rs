//! Each language's rules for how declarations are laid out, edited and renamed.

use crate::languages::rules::editing::*;

pub(in crate::languages) mod csharp {
    use super::*;

    pub(in crate::languages) const EDITING: EditingRules = EditingRules {
        brace_has_own_line: true,
        has_preprocessor: true,
        name_scope: NameScope::Project,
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
}

pub(in crate::languages) mod typescript {
    use super::*;

    pub(in crate::languages) const EDITING: EditingRules = EditingRules {
        indentation: "  ",
        has_object_literals: true,
        has_destructuring: true,
        name_prefixes: &['#'],
        harmless_attributes: &["deprecated"],
        ..EditingRules::DEFAULT
    };
}

pub(in crate::languages) mod python {
    use super::*;

    pub(in crate::languages) const EDITING: EditingRules = EditingRules {
        blocks: Blocks::Indented { placeholder: "pass" },
        top_level_blank_lines: 2,
        has_docstrings: true,
        comma_separated: &[],
        values_follow_all_names: true,
        // pyright renames the member alone and no checker minds, but calls would no longer reach the others.
        rename_leaves_overrides: true,
        harmless_attributes: &[
            "cache",
            "cached_property",
            "classmethod",
            "dataclass",
            "deprecated",
            "lru_cache",
            "property",
            "staticmethod",
        ],
        ..EditingRules::DEFAULT
    };
}

pub(in crate::languages) mod rust {
    use super::*;
    use crate::outline::Kind;

    pub(in crate::languages) const EDITING: EditingRules = EditingRules {
        comma_separated: &[Kind::EnumMember, Kind::Field],
        methods: MethodPlace::InImplBlock { keyword: "fn", types: &[Kind::Struct, Kind::Enum] },
        arguments_choose_overload: false,
        keyword_escape: Some("r#"),
        entry_points: &["main"],
        harmless_attributes: &["allow", "cfg", "deprecated", "derive", "doc", "inline", "must_use"],
        ..EditingRules::DEFAULT
    };
}

pub(in crate::languages) mod go {
    use super::*;
    use crate::outline::Kind;

    pub(in crate::languages) const EDITING: EditingRules = EditingRules {
        indentation: "\t",
        comma_separated: &[],
        has_declaration_groups: true,
        values_follow_all_names: true,
        methods: MethodPlace::AfterType { keyword: "func", types: &[Kind::Struct, Kind::Type] },
        name_scope: NameScope::Folder,
        entry_points: &["main", "init"],
        silent_overrides: SilentOverrides::PublicMethods,
        ..EditingRules::DEFAULT
    };
}

pub(in crate::languages) mod java {
    use super::*;

    pub(in crate::languages) const EDITING: EditingRules = EditingRules {
        semicolon_ends_constants: true,
        name_scope: NameScope::Folder,
        entry_points: &["main"],
        harmless_attributes: &["Deprecated", "NotNull", "Pure", "SuppressWarnings"],
        ..EditingRules::DEFAULT
    };
}

pub(in crate::languages) mod kotlin {
    use super::*;

    pub(in crate::languages) const EDITING: EditingRules = EditingRules {
        semicolon_ends_constants: true,
        name_scope: NameScope::Folder,
        entry_points: &["main"],
        silent_overrides: SilentOverrides::None,
        harmless_attributes: &["Deprecated", "NotNull", "SuppressWarnings"],
        ..EditingRules::DEFAULT
    };
}

pub(in crate::languages) mod cpp {
    use super::*;

    pub(in crate::languages) const EDITING: EditingRules = EditingRules {
        has_preprocessor: true,
        name_scope: NameScope::Project,
        entry_points: &["main"],
        harmless_attributes: &["deprecated"],
        ..EditingRules::DEFAULT
    };
}

pub(in crate::languages) mod ruby {
    use super::*;

    pub(in crate::languages) const EDITING: EditingRules = EditingRules {
        indentation: "  ",
        blocks: Blocks::ClosedBy("end"),
        has_heredocs: true,
        values_follow_all_names: true,
        name_scope: NameScope::Project,
        name_suffixes: &['?', '!'],
        ..EditingRules::DEFAULT
    };
}

pub(in crate::languages) mod php {
    use super::*;

    pub(in crate::languages) const EDITING: EditingRules = EditingRules {
        has_heredocs: true,
        comma_separated: &[],
        name_scope: NameScope::Project,
        reserves_double_underscore: true,
        harmless_attributes: &["Deprecated", "Pure"],
        ..EditingRules::DEFAULT
    };
}

pub(in crate::languages) mod bash {
    use super::*;

    pub(in crate::languages) const EDITING: EditingRules = EditingRules { has_heredocs: true, ..EditingRules::DEFAULT };
}

pub(in crate::languages) mod dart {
    use super::*;

    pub(in crate::languages) const EDITING: EditingRules = EditingRules {
        indentation: "  ",
        semicolon_ends_constants: true,
        header_field_is_required: true,
        entry_points: &["main"],
        harmless_attributes: &["Deprecated", "deprecated"],
        ..EditingRules::DEFAULT
    };
}

pub(in crate::languages) mod elixir {
    use super::*;

    pub(in crate::languages) const EDITING: EditingRules = EditingRules {
        indentation: "  ",
        blocks: Blocks::ClosedBy("end"),
        name_scope: NameScope::Project,
        name_suffixes: &['?', '!'],
        harmless_attributes: &["deprecated", "doc", "spec"],
        ..EditingRules::DEFAULT
    };
}
