//! Words the differences between two versions of a package.

use symbridge_base::phrases::listed;
use symbridge_dotnet::packages::{Aspect, Change, Detail, Property, Upgrade, Variance};

/// Says what was compared, such as `1.0.0 (net8.0) to 2.0.0 (net8.0)`.
pub(crate) fn versions(upgrade: &Upgrade) -> String {
    let Upgrade { from, to, .. } = upgrade;
    format!("{} ({}) to {} ({})", from.version, from.framework, to.version, to.framework)
}

/// A line about the frameworks that the new version has dropped, if there are any.
pub(crate) fn dropped_frameworks(upgrade: &Upgrade) -> Option<String> {
    if upgrade.dropped_frameworks.is_empty() {
        return None;
    }
    Some(format!("{} is no longer built for {}", upgrade.to.version, listed(&upgrade.dropped_frameworks, 10)))
}

pub(crate) fn change(change: &Change) -> String {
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

fn subject(aspect: Aspect) -> String {
    match aspect {
        Aspect::Kind => "its kind".into(),
        Aspect::Type => "its type".into(),
        Aspect::Value => "its value".into(),
        Aspect::ParameterDefault { number } => format!("the default of parameter {number}"),
        Aspect::ParameterName { number } => format!("the name of parameter {number}"),
    }
}

/// The words that follow "now" or "no longer".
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
