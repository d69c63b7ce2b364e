//! Words the differences between two versions of a package, and the lines that they may affect.

use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::{Row, UNVERIFIED};
use symbridge_dotnet::packages::{Aspect, Change, Detail, Difference, Property, Release, Variance};

use super::listing::{Header, ToRow};
use crate::results::packages::{UpgradeRow, UpgradeSummary};

/// How many dropped frameworks are named. The rest are only counted.
const NAMED_FRAMEWORKS: usize = 10;

impl Header for UpgradeSummary {
    fn header(&self) -> String {
        // Such as `2 breaking changes and 5 additive in Acme 1.0.0 (net8.0) to 2.0.0 (net8.0); 3 lines here may be
        // affected`, and the coverage.
        let mut lines = vec![format!(
            "{} and {} additive in {} {} to {}; {} here may be affected {}",
            plural(self.breaking_changes, "breaking change"),
            self.additive_changes,
            self.package,
            release(&self.from),
            release(&self.to),
            plural(self.affected_lines, "line"),
            self.coverage,
        )];
        if !self.dropped_frameworks.is_empty() {
            let frameworks = listed(&self.dropped_frameworks, NAMED_FRAMEWORKS);
            lines.push(format!("{} is no longer built for {frameworks}", self.to.version));
        }
        lines.push("Changes of behaviour and of nullability, and uses by reflection, do not show here".to_owned());
        lines.join("\n")
    }
}

impl ToRow for UpgradeRow {
    fn to_row(&self) -> Row {
        let (section, mut row) = match self {
            Self::Breaking(difference) => ("breaking:", difference_row(difference)),
            Self::Use(line) => ("named here:", line.to_row()),
            Self::UnverifiedUse(line) => (UNVERIFIED, line.to_row()),
            Self::Additive(difference) => ("additive:", difference_row(difference)),
        };
        row.headings.insert(0, section.to_owned());
        row
    }
}

/// Gives `1.0.0 (net8.0)`.
fn release(release: &Release) -> String {
    format!("{} ({})", release.version, release.framework)
}

fn difference_row(difference: &Difference) -> Row {
    Row::under(&difference.owner, format!("  {}", change(&difference.change)))
}

fn change(change: &Change) -> String {
    match change {
        Change::Added { declaration } => format!("added {declaration}"),
        Change::AddedAbstract { declaration } => format!("added {declaration}, which derived types must implement"),
        Change::Removed { declaration, namesake: None } => format!("removed {declaration}"),
        Change::Removed { declaration, namesake: Some(namesake) } => {
            format!("removed {declaration}; {namesake} is new")
        }
        Change::Replaced { old, new, calls_still_compile: false } => format!("changed {old} to {new}"),
        Change::Replaced { old, new, calls_still_compile: true } => {
            format!("changed {old} to {new}; calls still compile, but built code needs a rebuild")
        }
        Change::Modified { declaration, details } => {
            let details: Vec<String> = details.iter().map(detail).collect();
            format!("changed {declaration}: {}", details.join("; "))
        }
    }
}

fn detail(detail: &Detail) -> String {
    match detail {
        Detail::Changed { aspect, old, new } => format!("{} was {old}, and is {new}", subject(*aspect)),
        Detail::Gained { property } => format!("now {}", adjective(property)),
        Detail::Lost { property } => format!("no longer {}", adjective(property)),
    }
}

/// Names the part of a declaration that has changed.
fn subject(aspect: Aspect) -> String {
    match aspect {
        Aspect::Kind => "its kind".into(),
        Aspect::Type => "its type".into(),
        Aspect::Value => "its value".into(),
        Aspect::ParameterDefault { number } => format!("the default of parameter {number}"),
        Aspect::ParameterName { number } => format!("the name of parameter {number}"),
    }
}

/// Gives the words that follow "now" or "no longer".
fn adjective(property: &Property) -> String {
    match property {
        Property::Variant { parameter, variance: Variance::Out } => format!("covariant in {}", parameter.name),
        Property::Variant { parameter, variance: Variance::In } => format!("contravariant in {}", parameter.name),
        Property::Constrained { parameter, constraint } => {
            format!("constrained by {} : {}", parameter.name, constraint.shown)
        }
        Property::Abstract => "abstract".into(),
        Property::ExtensionMethod => "an extension method".into(),
        Property::DerivedFrom { base } => format!("derived from {}", base.shown),
        Property::ImpliesInterface { base } => format!("only implemented together with {}", base.shown),
        Property::OptionalParameter { number } => format!("callable without parameter {number}"),
        Property::Constant => "constant".into(),
        Property::Obsolete => "obsolete".into(),
        Property::ObsoleteAsError => "obsolete as an error".into(),
        Property::Overridable => "overridable".into(),
        Property::Public => "public".into(),
        Property::Readable => "readable".into(),
        Property::Required => "required".into(),
        Property::Sealed => "sealed".into(),
        Property::SettableInInitializer => "settable in an initializer".into(),
        Property::Static => "static".into(),
        Property::Writable => "writable".into(),
    }
}
