//! Each language's rules for how code and its changes are measured and reviewed.

#![allow(clippy::needless_update)]

use crate::languages::rules::review::*;

pub(in crate::languages) mod csharp {
    use super::*;

    pub(in crate::languages) const REVIEW: ReviewRules = ReviewRules {
        directives: &["#if", "#el", "#endif", "#define", "#undef"],
        has_only_declarations_in_outer_braces: true,
        name_scope: NameScope::Project,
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
}

pub(in crate::languages) mod typescript {
    use super::*;

    pub(in crate::languages) const REVIEW: ReviewRules = ReviewRules {
        // The import of `export { a } from './a'` is its part from the brace on.
        is_reexport: |_, statement| statement.starts_with('{'),
        reexport_all: Some("export *"),
        hidden_use,
        ..ReviewRules::DEFAULT
    };

    fn hidden_use(unused: &UnusedSymbol<'_>) -> Option<HiddenUse> {
        if unused.symbol.kind.is_type() && (unused.file_mentions)("declare") {
            return Some(HiddenUse::MergedDeclaration);
        }
        None
    }
}

pub(in crate::languages) mod python {
    use super::*;
    use crate::text::RelPath;

    pub(in crate::languages) const REVIEW: ReviewRules = ReviewRules {
        layout: Layout::Indentation,
        body_openers: &[':'],
        is_reexport,
        attributes_seen_by_callers: &["staticmethod", "classmethod"],
        reflection_calls: &["eval", "getmembers", "globals"],
        hidden_use: hidden_use_by_metaprogramming,
        ..ReviewRules::DEFAULT
    };

    /// A package passes on what its `__init__.py` imports by name.
    fn is_reexport(path: &RelPath, statement: &str) -> bool {
        path.stem() == "__init__" && statement.starts_with("from ") && !statement.contains("__future__")
    }
}

pub(in crate::languages) mod rust {
    use super::*;

    pub(in crate::languages) const REVIEW: ReviewRules = ReviewRules {
        is_reexport: |_, statement| statement.starts_with("pub use"),
        non_exhaustive_attribute: Some("non_exhaustive"),
        derive_attribute: Some("derive"),
        ..ReviewRules::DEFAULT
    };
}

pub(in crate::languages) mod go {
    use super::*;
    use crate::outline::Kind;

    pub(in crate::languages) const REVIEW: ReviewRules = ReviewRules {
        directives: &["//go:", "//export "],
        name_scope: NameScope::Folder,
        reflection_calls: &["MethodByName"],
        hidden_use,
        ..ReviewRules::DEFAULT
    };

    fn hidden_use(unused: &UnusedSymbol<'_>) -> Option<HiddenUse> {
        if unused.symbol.kind == Kind::Constant && (unused.file_mentions)("iota") {
            return Some(HiddenUse::NumbersOtherConstants);
        }
        if unused.has_namesake {
            return Some(HiddenUse::EmbeddedOrStructural);
        }
        None
    }
}

pub(in crate::languages) mod java {
    use super::*;

    pub(in crate::languages) const REVIEW: ReviewRules = ReviewRules {
        name_scope: NameScope::Project,
        reflection_calls: &["eval", "getDeclaredMethods", "getDeclaredMethod", "getDeclaredFields", "getDeclaredField"],
        ..ReviewRules::DEFAULT
    };
}

pub(in crate::languages) mod kotlin {
    use super::*;

    pub(in crate::languages) const REVIEW: ReviewRules =
        ReviewRules { name_scope: NameScope::Project, ..ReviewRules::DEFAULT };
}

pub(in crate::languages) mod cpp {
    use super::*;

    pub(in crate::languages) const REVIEW: ReviewRules = ReviewRules {
        name_scope: NameScope::Project,
        hidden_use: |_| Some(HiddenUse::MacroOrLinker),
        ..ReviewRules::DEFAULT
    };
}

pub(in crate::languages) mod ruby {
    use super::*;

    pub(in crate::languages) const REVIEW: ReviewRules = ReviewRules {
        layout: Layout::LineEnds,
        name_scope: NameScope::Project,
        reflection_calls: &["eval", "instance_methods"],
        hidden_use: hidden_use_by_metaprogramming,
        ..ReviewRules::DEFAULT
    };
}

pub(in crate::languages) mod php {
    use super::*;

    pub(in crate::languages) const REVIEW: ReviewRules = ReviewRules {
        name_scope: NameScope::Project,
        reflection_calls: &["eval", "get_class_methods"],
        hidden_use,
        ..ReviewRules::DEFAULT
    };

    /// PHP finds functions whatever the case of their names.
    fn hidden_use(unused: &UnusedSymbol<'_>) -> Option<HiddenUse> {
        if unused.symbol.kind.is_callable() && (unused.file_mentions)(&unused.symbol.name.to_lowercase()) {
            return Some(HiddenUse::NamedInOtherCase);
        }
        None
    }
}

pub(in crate::languages) mod bash {
    use super::*;

    pub(in crate::languages) const REVIEW: ReviewRules = ReviewRules {
        layout: Layout::LineEndsAndSpaces,
        // In this grammar `case_statement` is the whole statement, and not an arm.
        arm_kinds: &["case_item"],
        ..ReviewRules::DEFAULT
    };
}

pub(in crate::languages) mod dart {
    use super::*;

    pub(in crate::languages) const REVIEW: ReviewRules = ReviewRules { ..ReviewRules::DEFAULT };
}

pub(in crate::languages) mod elixir {
    use super::*;

    pub(in crate::languages) const REVIEW: ReviewRules = ReviewRules {
        layout: Layout::LineEnds,
        name_scope: NameScope::Project,
        branching_calls: &["if", "unless", "for", "with"],
        ..ReviewRules::DEFAULT
    };
}
