//! A segment is one name of a name path, with what follows it in brackets.

use symbridge_base::wildcard::Wildcard;
use symbridge_cache::languages::Language;
use symbridge_cache::syntax::Symbol;

/// One name of a path, such as `Repo<T>`, `Find[1]` or `F*d(int)`.
#[derive(Clone, Debug, Default)]
pub(super) struct Segment {
    pub(super) name: String,
    /// The name as a pattern, if it holds `*` or `?`.
    pub(super) wildcard: Option<Wildcard>,
    /// The name in lower case. It is set only for a search by substring, in which `cart` matches `ShoppingCart`.
    pub(super) substring: Option<String>,
    /// How many type arguments are written: 2 for `Map<K, V>`.
    pub(super) type_arguments: Option<usize>,
    /// The number in `Find[1]`.
    pub(super) overload: Option<u32>,
    /// The parameters as they were typed.
    pub(super) parameters: Option<Vec<String>>,
}

/// How closely a name matches what was typed, from the closest to the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameMatch {
    Exact,
    /// It differs only in case.
    OtherCase,
    /// It begins with what was typed.
    Prefix,
    /// It holds what was typed, or fits its wildcards.
    Loose,
}

impl Segment {
    /// Says how closely `name` matches, or `None` if it does not.
    pub(super) fn match_name(&self, name: &str) -> Option<NameMatch> {
        // `operator+` and `operator +` are one name.
        let is_same_operator = || is_operator(&self.name) && without_spaces(name) == without_spaces(&self.name);
        if name == self.name || is_same_operator() {
            return Some(NameMatch::Exact);
        }
        if let Some(wildcard) = &self.wildcard {
            return if wildcard.matches(name) { Some(NameMatch::Loose) } else { None };
        }

        let wanted = self.substring.as_ref()?;
        Some(match find_in_any_case(name, wanted)? {
            0 if name.len() == wanted.len() => NameMatch::OtherCase,
            0 => NameMatch::Prefix,
            _ => NameMatch::Loose,
        })
    }

    /// Whether `symbol` fits what the segment has in brackets. Its name is not looked at.
    pub(super) fn accepts(&self, language: &Language, symbol: &Symbol) -> bool {
        // Type arguments count only where `Repo<T>` and `Repo<K, V>` can be two types, as in C#.
        if language.linking.overloads_types_by_arity && !self.accepts_type_parameters(symbol.type_parameters.len()) {
            return false;
        }
        // A symbol without overloads has no number, and `Find[0]` means it too.
        self.overload.is_none_or(|number| symbol.overload.unwrap_or(0) == number)
            && self.accepts_parameters(symbol.parameters.as_deref())
    }

    /// Whether a symbol with `count` type parameters fits. Any does if the segment has no `<...>`.
    pub(super) fn accepts_type_parameters(&self, count: usize) -> bool {
        self.type_arguments.is_none_or(|written| written == count)
    }

    /// Whether a symbol with the `declared` parameter types fits. Any does if the segment has no `(...)`.
    pub(super) fn accepts_parameters(&self, declared: Option<&[impl AsRef<str>]>) -> bool {
        let Some(typed) = &self.parameters else { return true };
        let Some(declared) = declared else { return false };
        typed.len() == declared.len()
            && typed.iter().zip(declared).all(|(typed, declared)| is_same_type(typed, declared.as_ref()))
    }
}

/// Whether `name` is an operator's, such as `operator +` or `operator bool`.
pub(super) fn is_operator(name: &str) -> bool {
    name.strip_prefix("operator").is_some_and(|rest| rest.starts_with(|c| !is_name_char(c)))
}

pub(super) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Where `name` holds `wanted`, which is in lower case.
fn find_in_any_case(name: &str, wanted: &str) -> Option<usize> {
    // This runs for every name of the project, so the usual case does not allocate.
    if wanted.is_ascii() {
        return name.as_bytes().windows(wanted.len()).position(|window| window.eq_ignore_ascii_case(wanted.as_bytes()));
    }
    name.to_lowercase().find(wanted)
}

/// Whether a typed parameter stands for the declared type. `*` stands for any.
///
/// People paste parameters with their names and defaults, and leave out namespaces and `?`. So `String`,
/// `this String text` and `String text = ""` all stand for `System.String?`.
fn is_same_type(typed: &str, declared: &str) -> bool {
    let without_default = typed.split(" = ").next().unwrap_or(typed);
    let typed = without_default.trim_start_matches("this ").trim_start_matches("params ");
    if typed == "*" {
        return true;
    }

    let declared = without_namespaces(declared);
    let is_declared = |text: &str| {
        let text = without_namespaces(text);
        text == declared || declared.strip_suffix('?') == Some(&text)
    };
    // The name follows the type in `int id`, and comes before it in `id: int`.
    is_declared(typed)
        || typed.rsplit_once(' ').is_some_and(|(written_type, _name)| is_declared(written_type))
        || typed.split_once(':').is_some_and(|(_name, written_type)| is_declared(written_type))
}

/// Makes `List<String,Int32>` of `List<System.String, System.Int32>`.
fn without_namespaces(written_type: &str) -> String {
    let pieces = written_type.split_inclusive(|c| !is_name_char(c));
    let unqualified: String = pieces.filter(|piece| !piece.ends_with('.')).collect();
    without_spaces(&unqualified)
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}
