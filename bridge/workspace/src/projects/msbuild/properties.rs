//! This module holds a project's MSBuild properties, expands them in texts, and decides conditions with them.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

/// The most that a text grows to by expansion. Repeating `<X>$(X)$(X)</X>` would otherwise fill the memory.
const MAX_VALUE_BYTES: usize = 64 << 10;
/// The command line or the SDK sets these. So if no file sets one, its value is unknown, and is never taken as empty.
const SET_ELSEWHERE: [&str; 5] = ["configuration", "platform", "targetframework", "os", "runtimeidentifier"];
/// This property's value depends on the file in which it is written, so it comes from the [`Context`].
const THIS_FILES_FOLDER: &str = "msbuildthisfiledirectory";

/// The properties that a project's files set. All names are in lower case.
#[derive(Default)]
pub(in crate::projects) struct Properties {
    values: HashMap<String, String>,
    /// These are set under a condition that cannot be decided.
    conditional: BTreeSet<String>,
    /// A build may give these another value: they are conditional, or made from a property whose value is not known.
    uncertain: BTreeSet<String>,
}

/// Where a text is written, which decides how the properties in it are expanded.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    /// The absolute path of the folder of the file that holds the text.
    pub(super) folder: &'a Path,
    pub(super) unset: Unset,
}

/// What becomes of a property that no file has set.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unset {
    /// It is empty, which is what `Condition="'$(X)' == ''"` and `<X>$(X);more</X>` count on.
    IsEmpty,
    /// It stays as it is written, so that the reader can see that only a build knows it.
    IsUnknown,
}

impl Properties {
    /// Returns the value, which is empty if the property is not set.
    pub(in crate::projects) fn get(&self, name: &str) -> &str {
        self.values.get(name).map_or("", String::as_str)
    }

    /// Returns the value of the first of `names` that is not empty.
    pub(in crate::projects) fn first_set(&self, names: &[&str]) -> Option<&str> {
        names.iter().map(|name| self.get(name)).find(|value| !value.is_empty())
    }

    pub(in crate::projects) fn is_true(&self, name: &str) -> bool {
        self.get(name).eq_ignore_ascii_case("true")
    }

    /// Whether a condition that cannot be decided would change the property.
    pub(in crate::projects) fn is_conditional(&self, name: &str) -> bool {
        self.conditional.contains(name)
    }

    /// Returns the value only if every build would see the same.
    pub(in crate::projects) fn get_certain(&self, name: &str) -> Option<&str> {
        if self.uncertain.contains(name) { None } else { self.values.get(name).map(String::as_str) }
    }

    /// Sets one of the properties that MSBuild itself defines.
    pub(super) fn define(&mut self, name: &str, value: String) {
        self.values.insert(name.to_owned(), value);
    }

    /// Sets a property to the expansion of `written`.
    ///
    /// Under a condition that cannot be decided, it only gives a value to a property that has none.
    pub(super) fn assign(&mut self, name: &str, written: &str, context: Context<'_>, is_conditional: bool) {
        let name = name.to_ascii_lowercase();
        // A property's use of itself does not count: `<X>$(X);more</X>` leaves `X` as certain as it was.
        let uses_unknown_property = references(written).any(|other| other != name && !self.is_known(&other));
        if is_conditional || uses_unknown_property {
            self.uncertain.insert(name.clone());
        }
        if is_conditional {
            self.conditional.insert(name.clone());
            if self.values.contains_key(&name) {
                return;
            }
        }
        let value = self.expand(written, context);
        self.values.insert(name, value);
    }

    /// Whether every property in `written` has a value that is certain.
    pub(super) fn knows_all_in(&self, written: &str) -> bool {
        references(written).all(|name| self.is_known(&name))
    }

    fn is_known(&self, name: &str) -> bool {
        name == THIS_FILES_FOLDER || self.get_certain(name).is_some()
    }

    /// Replaces each `$(Name)` with its value. What cannot be worked out stays as it is written.
    pub(super) fn expand(&self, text: &str, context: Context<'_>) -> String {
        let mut parts = text.split("$(");
        let mut expanded = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            if let Some((name, rest)) = part.split_once(')')
                && let Some(value) = self.value_of(&name.trim().to_ascii_lowercase(), context)
                && value.len() + expanded.len() <= MAX_VALUE_BYTES
            {
                expanded.extend([&value, rest]);
            } else {
                expanded.extend(["$(", part]);
            }
        }
        expanded
    }

    /// Returns what `$(name)` expands to, or `None` if only a build can tell.
    fn value_of(&self, name: &str, context: Context<'_>) -> Option<String> {
        if name == THIS_FILES_FOLDER {
            return Some(format!("{}/", context.folder.display()));
        }
        if let Some(value) = self.values.get(name) {
            return Some(value.clone());
        }
        // MSBuild itself defines the properties that begin with its name, such as `MSBuildExtensionsPath`.
        let is_set_elsewhere = SET_ELSEWHERE.contains(&name) || name.starts_with("msbuild");
        // A property function, such as `$(Name.ToLower())`, is not evaluated.
        let is_function = !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if is_set_elsewhere || is_function || context.unset == Unset::IsUnknown { None } else { Some(String::new()) }
    }

    /// Whether all of `conditions` hold. `None` means that only a build can tell.
    pub(super) fn decide_all(&self, conditions: &[String], context: Context<'_>) -> Option<bool> {
        let mut verdict = Some(true);
        for condition in conditions {
            match self.decide(condition, context) {
                Some(true) => {}
                Some(false) => return Some(false),
                None => verdict = None,
            }
        }
        verdict
    }

    /// Decides a condition that compares two texts with `==` or `!=`.
    fn decide(&self, condition: &str, context: Context<'_>) -> Option<bool> {
        let lower_case = condition.to_ascii_lowercase();
        // The stored value of a conditional property is only one of those that it may have.
        if self.conditional.iter().any(|name| lower_case.contains(&format!("$({name})"))) {
            return None;
        }
        let text = self.expand(condition, context);
        let wants_equal = text.contains("==");
        let (left, right) = text.split_once(if wants_equal { "==" } else { "!=" })?;
        let is_equal = plain_operand(left)?.eq_ignore_ascii_case(plain_operand(right)?);
        Some(is_equal == wants_equal)
    }
}

/// Returns one side of a comparison without its quotes, unless it is more than a text: a call, an unknown property or
/// a further comparison.
fn plain_operand(side: &str) -> Option<&str> {
    let value = side.trim().trim_matches('\'');
    if value.contains(['\'', '(', '=']) { None } else { Some(value) }
}

/// Returns the lower-case name in each `$(Name)` of `text`.
fn references(text: &str) -> impl Iterator<Item = String> {
    text.split("$(").skip(1).map(|part| part.split(')').next().unwrap_or(part).trim().to_ascii_lowercase())
}
