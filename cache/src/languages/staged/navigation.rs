//! Each language's rules for how symbols are named, found and followed.

use crate::languages::rules::navigation::*;

pub(in crate::languages) mod csharp {
    use super::*;
    use crate::outline::Kind;

    pub(in crate::languages) const NAVIGATION: NavigationRules = NavigationRules {
        placeholder_names: &["this", "extension"],
        optional_class_suffix: Some("Attribute"),
        has_inferred_type: |symbol| symbol.kind == Kind::Variable && symbol.written_type.is_none(),
        built_form: BuiltForm::Decompiled { extension: "cs" },
        ..NavigationRules::OVERLOADING
    };
}

pub(in crate::languages) mod typescript {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules = NavigationRules {
        modules: Modules::Files { folder_stems: &["index"] },
        built_form: BuiltForm::DeclarationFiles { suffix: ".d.ts", packages_folder: "node_modules/" },
        ..NavigationRules::DEFAULT
    };
}

pub(in crate::languages) mod python {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules = NavigationRules {
        modules: Modules::Files { folder_stems: &["__init__"] },
        initializer_name: Some("__init__"),
        has_bases_in_parentheses: true,
        structural_base: Some("Protocol"),
        ..NavigationRules::DEFAULT
    };
}

pub(in crate::languages) mod rust {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules = NavigationRules {
        // Two `impl` blocks of one type can each have a method of the same name.
        has_overloads: true,
        modules: Modules::Files { folder_stems: &["lib", "mod"] },
        root_module_keyword: Some("crate"),
        has_inferred_type: |_| false,
        has_bases_in_extension_blocks: true,
        ..NavigationRules::DEFAULT
    };
}

pub(in crate::languages) mod go {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules =
        NavigationRules { modules: Modules::Folders, ..NavigationRules::DEFAULT };
}

pub(in crate::languages) mod java {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules =
        NavigationRules { has_inferred_type: |_| false, ..NavigationRules::OVERLOADING };
}

pub(in crate::languages) mod kotlin {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules = NavigationRules::OVERLOADING;
}

pub(in crate::languages) mod cpp {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules =
        NavigationRules { allows_redeclaration: true, has_inferred_type: |_| false, ..NavigationRules::OVERLOADING };
}

pub(in crate::languages) mod ruby {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules =
        NavigationRules { allows_redeclaration: true, has_calls_without_parentheses: true, ..NavigationRules::DEFAULT };
}

pub(in crate::languages) mod php {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules = NavigationRules::DEFAULT;
}

pub(in crate::languages) mod bash {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules =
        NavigationRules { has_calls_without_parentheses: true, ..NavigationRules::DEFAULT };
}

pub(in crate::languages) mod dart {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules = NavigationRules::DEFAULT;
}

pub(in crate::languages) mod elixir {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules = NavigationRules::OVERLOADING;
}
