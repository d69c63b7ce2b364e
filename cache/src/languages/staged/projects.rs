//! Each language's rules for how source files are grouped into projects.

#![allow(clippy::needless_update)]

use crate::languages::rules::projects::*;

pub(in crate::languages) mod csharp {
    use super::*;

    pub(in crate::languages) const PROJECTS: ProjectRules =
        ProjectRules { uses_msbuild: true, ..ProjectRules::DEFAULT };
}

pub(in crate::languages) mod typescript {
    use super::*;

    pub(in crate::languages) const PROJECTS: ProjectRules = ProjectRules { ..ProjectRules::DEFAULT };
}

pub(in crate::languages) mod python {
    use super::*;

    pub(in crate::languages) const PROJECTS: ProjectRules = ProjectRules { ..ProjectRules::DEFAULT };
}

pub(in crate::languages) mod rust {
    use super::*;

    pub(in crate::languages) const PROJECTS: ProjectRules = ProjectRules { ..ProjectRules::DEFAULT };
}

pub(in crate::languages) mod go {
    use super::*;

    pub(in crate::languages) const PROJECTS: ProjectRules = ProjectRules { ..ProjectRules::DEFAULT };
}

pub(in crate::languages) mod java {
    use super::*;

    pub(in crate::languages) const PROJECTS: ProjectRules = ProjectRules { ..ProjectRules::DEFAULT };
}

pub(in crate::languages) mod kotlin {
    use super::*;

    pub(in crate::languages) const PROJECTS: ProjectRules = ProjectRules { ..ProjectRules::DEFAULT };
}

pub(in crate::languages) mod cpp {
    use super::*;

    pub(in crate::languages) const PROJECTS: ProjectRules = ProjectRules { ..ProjectRules::DEFAULT };
}

pub(in crate::languages) mod ruby {
    use super::*;

    pub(in crate::languages) const PROJECTS: ProjectRules = ProjectRules { ..ProjectRules::DEFAULT };
}

pub(in crate::languages) mod php {
    use super::*;

    pub(in crate::languages) const PROJECTS: ProjectRules = ProjectRules { ..ProjectRules::DEFAULT };
}

pub(in crate::languages) mod bash {
    use super::*;

    pub(in crate::languages) const PROJECTS: ProjectRules =
        ProjectRules { assigns_unquoted_text: true, ..ProjectRules::DEFAULT };
}

pub(in crate::languages) mod dart {
    use super::*;

    pub(in crate::languages) const PROJECTS: ProjectRules = ProjectRules { ..ProjectRules::DEFAULT };
}

pub(in crate::languages) mod elixir {
    use super::*;

    pub(in crate::languages) const PROJECTS: ProjectRules = ProjectRules { ..ProjectRules::DEFAULT };
}
