//! Each language's rules for how symbols are named, found and followed.

#![allow(clippy::needless_update)]

use crate::languages::rules::navigation::*;

pub(in crate::languages) mod csharp {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules =
        NavigationRules { has_overloads: true, ..NavigationRules::DEFAULT };
}

pub(in crate::languages) mod typescript {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules = NavigationRules { ..NavigationRules::DEFAULT };
}

pub(in crate::languages) mod python {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules = NavigationRules { ..NavigationRules::DEFAULT };
}

pub(in crate::languages) mod rust {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules =
        NavigationRules { has_overloads: true, ..NavigationRules::DEFAULT };
}

pub(in crate::languages) mod go {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules = NavigationRules { ..NavigationRules::DEFAULT };
}

pub(in crate::languages) mod java {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules =
        NavigationRules { has_overloads: true, ..NavigationRules::DEFAULT };
}

pub(in crate::languages) mod kotlin {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules =
        NavigationRules { has_overloads: true, ..NavigationRules::DEFAULT };
}

pub(in crate::languages) mod cpp {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules =
        NavigationRules { has_overloads: true, ..NavigationRules::DEFAULT };
}

pub(in crate::languages) mod ruby {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules = NavigationRules { ..NavigationRules::DEFAULT };
}

pub(in crate::languages) mod php {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules = NavigationRules { ..NavigationRules::DEFAULT };
}

pub(in crate::languages) mod bash {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules = NavigationRules { ..NavigationRules::DEFAULT };
}

pub(in crate::languages) mod dart {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules = NavigationRules { ..NavigationRules::DEFAULT };
}

pub(in crate::languages) mod elixir {
    use super::*;

    pub(in crate::languages) const NAVIGATION: NavigationRules =
        NavigationRules { has_overloads: true, ..NavigationRules::DEFAULT };
}
