//! This file defines [`NamePath`], and the ways to loosen one or to ask what it needs of a name.

use symbridge_base::wildcard::Wildcard;

use super::segment::{Segment, is_operator};

/// A pattern for symbols, such as `Cart/Add`, `/Shop/Cart<T>` or `Add*(int, string)`.
#[derive(Clone, Debug)]
pub struct NamePath {
    /// Whether it begins with a separator, and so must match from the top of the file.
    pub(super) is_absolute: bool,
    /// The segments before the last, outermost first.
    pub(super) outer: Vec<Segment>,
    /// The last segment, which names the symbol itself.
    pub(super) leaf: Segment,
}

impl NamePath {
    /// Lets the last name match anywhere inside a name, in any case.
    pub fn as_substring(&self) -> Self {
        let mut leaf = self.leaf.clone();
        if leaf.wildcard.is_some() {
            leaf.wildcard = Some(Wildcard::new(&format!("*{}*", leaf.name)));
        } else {
            leaf.substring = Some(leaf.name.to_lowercase());
        }
        Self { leaf, ..self.clone() }
    }

    /// Returns a path for every symbol that has the last name, wherever it is and whichever overload.
    pub fn leaf_only(&self) -> Self {
        let leaf = Segment { type_arguments: None, overload: None, parameters: None, ..self.leaf.clone() };
        Self { is_absolute: false, outer: Vec::new(), leaf }
    }

    /// Returns the same path with the plain `name` as its last segment.
    pub(crate) fn with_leaf(&self, name: &str) -> Self {
        let leaf = Segment { name: name.to_owned(), ..Segment::default() };
        Self { leaf, ..self.clone() }
    }

    /// The last name as it was typed, with any wildcards.
    pub fn leaf_name(&self) -> &str {
        &self.leaf.name
    }

    /// The one name that the last segment matches, if there is only one.
    pub(crate) fn exact_leaf(&self) -> Option<&str> {
        let leaf = &self.leaf;
        // An operator matches however it is spaced.
        if leaf.wildcard.is_some() || leaf.substring.is_some() || is_operator(&leaf.name) {
            return None;
        }
        Some(&leaf.name)
    }

    /// Whether the last segment matches `name`.
    pub fn matches_leaf(&self, name: &str) -> bool {
        self.leaf.match_name(name).is_some()
    }

    /// The longest part of the last name that has no wildcard: `Order` for `*Order?d`. Every matching name holds its words, in
    /// some case, so the index need not parse a file that lacks them.
    pub(crate) fn leaf_fragment(&self) -> &str {
        self.leaf.name.split(['*', '?']).max_by_key(|part| part.len()).unwrap_or_default()
    }

    /// The outer names that have no wildcards: `Cart` for `Sh*/Cart/Add`.
    ///
    /// A search tries the files that hold these words first. It cannot rule out the others, since an outer name may be that of
    /// the file itself, as `lines` is in `lines/count` for `lines.rs`.
    pub fn context(&self) -> Vec<&str> {
        let spelt_out = self.outer.iter().filter(|segment| segment.wildcard.is_none());
        spelt_out.map(|segment| segment.name.as_str()).collect()
    }

    /// Whether the last segment fits a symbol with this many `type_parameters` and with these `parameters`. What the
    /// segment leaves out fits anything.
    pub(crate) fn accepts_shape(&self, type_parameters: usize, parameters: Option<&[String]>) -> bool {
        self.leaf.accepts_type_parameters(type_parameters) && self.leaf.accepts_parameters(parameters)
    }
}
