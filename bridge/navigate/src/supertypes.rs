//! Turns the bases that declarations write down into a hierarchy of types, without asking a server.
//!
//! That takes three steps. [`WrittenType`] reads a base such as `Shop.Repo<Order>`. [`TypeArity`] says which
//! declarations of that name it can mean. [`lineage`] and [`condense`] then follow the bases, and both end even if the
//! types inherit in a circle, as they can in code that does not compile or where a name has several meanings.

use symbridge_cache::languages::Language;
use symbridge_cache::syntax::Symbol;
use symbridge_cache::text::words::is_word_char;

/// A type as a base list writes it, such as `Shop.Repo<Order>`, `Generic[T]` or `Base(1)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrittenType<'a> {
    /// The namespaces and types before its name, without their type arguments: `Shop`.
    pub qualifiers: Vec<&'a str>,
    /// Its own name: `Repo`.
    pub name: &'a str,
    /// The text of each type argument: `Order`. Those of `Repo<,>` are both empty.
    pub arguments: Vec<&'a str>,
}

impl<'a> WrittenType<'a> {
    /// Reads `written`. Keywords before the type and a constructor's arguments after it are left out.
    pub fn parse(written: &'a str) -> Self {
        let mut qualifiers = Vec::new();
        // The whole base may be in brackets, as in JavaScript's `class A extends (Base)`.
        let mut rest = written.trim_start_matches(|c: char| is_opening(c) || c.is_whitespace());
        rest = rest.strip_prefix("global::").unwrap_or(rest);
        loop {
            let (path, bracketed) = rest.split_at(rest.find(is_opening).unwrap_or(rest.len()));
            qualifiers.extend(last_path(path).split(|c| !is_name_char(c)).filter(|name| !name.is_empty()));
            let (inside, after) = split_after_brackets(bracketed);

            // In `Outer<T>.Inner`, all that has been read so far only qualifies the name, which is still to come.
            if bracketed.starts_with('<') && after.starts_with(['.', ':']) {
                rest = after;
                continue;
            }
            let name = qualifiers.pop().unwrap_or(written);
            let mut arguments = Vec::new();
            // Python writes type arguments in square brackets. Parentheses hold a constructor's arguments.
            if bracketed.starts_with(['<', '[']) {
                arguments.extend(split_outside_brackets(inside, ',').into_iter().map(str::trim));
            }
            return Self { qualifiers, name, arguments };
        }
    }
}

/// The name of the type that a base list writes: `Repo` in `Shop.Repo<T>`, `Repo[T]` or `Repo(1)`.
pub fn base_name(written: &str) -> &str {
    WrittenType::parse(written).name
}

/// How many type parameters a declaration must have for a written type to mean it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeArity {
    /// The name alone decides. Use this for an alias too, which stands for a type together with its arguments.
    Any,
    Exactly(usize),
}

impl TypeArity {
    /// What `written` asks for in `language`.
    pub fn of(written: &WrittenType<'_>, language: &Language) -> Self {
        if language.linking.overloads_types_by_arity { Self::Exactly(written.arguments.len()) } else { Self::Any }
    }

    /// Whether `declaration`, which has the written name, can be the type that is meant.
    pub fn admits(self, declaration: &Symbol) -> bool {
        match self {
            Self::Any => true,
            Self::Exactly(count) => declaration.type_parameters.len() == count,
        }
    }
}

/// Lists `start` and all that it derives from, nearest first and each once.
///
/// `bases_of` is asked about at most `limit` types. Without a limit, `class A<T> : A<List<T>>` would never end.
pub fn lineage<T: PartialEq>(start: T, limit: usize, mut bases_of: impl FnMut(&T) -> Vec<T>) -> Vec<T> {
    let mut found = vec![start];
    let mut next = 0;
    while next < found.len().min(limit) {
        for base in bases_of(&found[next]) {
            if !found.contains(&base) {
                found.push(base);
            }
        }
        next += 1;
    }
    found
}

/// A group of types that are all each other's ancestors: a strongly connected component of the hierarchy. Mostly that
/// is one type, and otherwise the parts of one type or a cycle.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Component {
    pub types: Vec<usize>,
    /// The components that it directly derives from, by their places in the list of components.
    pub bases: Vec<usize>,
    /// The components that directly derive from it.
    pub derived: Vec<usize>,
}

/// Merges the cycles of a whole hierarchy, so that one pass over the result visits each type after all its bases.
///
/// Types are numbered from 0, and `bases[n]` lists the direct bases of type `n`.
pub fn condense(bases: &[Vec<usize>]) -> Vec<Component> {
    let mut component_of = vec![0; bases.len()];
    let mut components: Vec<Component> = Vec::new();
    for (number, types) in strongly_connected(bases).into_iter().enumerate() {
        for &member in &types {
            component_of[member] = number;
        }
        // The component of each base is this one or an earlier one, so its number is known by now.
        let mut own_bases = Vec::new();
        for &base in types.iter().flat_map(|&member| &bases[member]) {
            let base = component_of[base];
            if base != number {
                own_bases.push(base);
                components[base].derived.push(number);
            }
        }
        components.push(Component { types, bases: own_bases, derived: Vec::new() });
    }
    components
}

/// Splits `text` at each `separator` that is in no brackets: `A<B, C>, D` at its second comma.
pub fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    for (at, c) in text.char_indices() {
        if is_opening(c) {
            depth += 1;
        } else if is_closing(c) {
            depth = depth.saturating_sub(1);
        } else if c == separator && depth == 0 {
            pieces.push(&text[start..at]);
            start = at + c.len_utf8();
        }
    }
    pieces.push(&text[start..]);
    pieces
}

/// The last qualified name in `text`: `ns::Base` in `public ns::Base`.
fn last_path(text: &str) -> &str {
    let text = text.trim_end_matches(|c| !is_name_char(c));
    // `\` parts the names in PHP's `Shop\Base`, and `@` lets a keyword be a name in C#'s `Shop.@event`.
    let before = text.trim_end_matches(|c| is_name_char(c) || matches!(c, '.' | ':' | '\\' | '@'));
    &text[before.len()..]
}

/// JavaScript and Java allow `$` in a name, and no language has it elsewhere in a base list.
fn is_name_char(character: char) -> bool {
    is_word_char(character) || character == '$'
}

/// For a text that begins with a bracket, returns what is inside that bracket and what follows it.
fn split_after_brackets(text: &str) -> (&str, &str) {
    let mut depth = 0_usize;
    for (at, c) in text.char_indices() {
        if is_opening(c) {
            depth += 1;
        } else if is_closing(c) {
            if depth == 1 {
                return (&text[1..at], text[at + 1..].trim_start());
            }
            depth = depth.saturating_sub(1);
        }
    }
    (text.get(1..).unwrap_or_default(), "")
}

fn is_opening(c: char) -> bool {
    matches!(c, '<' | '[' | '(')
}

fn is_closing(c: char) -> bool {
    matches!(c, '>' | ']' | ')')
}

/// Finds the strongly connected components by Kosaraju's algorithm. Each comes after all that it has an edge to.
fn strongly_connected(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for (from, targets) in edges.iter().enumerate() {
        for &to in targets {
            reversed[to].push(from);
        }
    }

    let mut is_seen = vec![false; edges.len()];
    let mut finished = Vec::with_capacity(edges.len());
    for vertex in 0..edges.len() {
        visit(&reversed, vertex, &mut is_seen, &mut finished);
    }

    // Taken in reverse order of finishing, each search reaches only its own component and those found before it.
    is_seen.fill(false);
    let mut components = Vec::new();
    for &vertex in finished.iter().rev() {
        let mut component = Vec::new();
        visit(edges, vertex, &mut is_seen, &mut component);
        if !component.is_empty() {
            components.push(component);
        }
    }
    components
}

/// Searches depth first from `start`, and adds each unseen vertex to `finished` once all its edges are followed.
fn visit(edges: &[Vec<usize>], start: usize, is_seen: &mut [bool], finished: &mut Vec<usize>) {
    if is_seen[start] {
        return;
    }
    is_seen[start] = true;

    // It keeps its own stack, since a path can be as long as the project is large.
    let mut stack = vec![(start, edges[start].iter())];
    while let Some((vertex, targets)) = stack.last_mut() {
        if let Some(&next) = targets.find(|&&target| !is_seen[target]) {
            is_seen[next] = true;
            stack.push((next, edges[next].iter()));
        } else {
            finished.push(*vertex);
            stack.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(written: &str, qualifiers: &[&str], name: &str, arguments: &[&str]) {
        let expected = WrittenType { qualifiers: qualifiers.to_vec(), name, arguments: arguments.to_vec() };
        assert_eq!(WrittenType::parse(written), expected);
    }

    #[test]
    fn a_written_base_has_qualifiers_a_name_and_arguments() {
        check("Repo", &[], "Repo", &[]);
        check("global::Shop.Repo<Map<K, V>, (int, int)>", &["Shop"], "Repo", &["Map<K, V>", "(int, int)"]);
        check("Repo<,>", &[], "Repo", &["", ""]);
        check("typing.Generic[T]", &["typing"], "Generic", &["T"]);
        check("public ns::Base", &["ns"], "Base", &[]);
        check("Base(a < b, 2)", &[], "Base", &[]);
        check("Repo<Größe", &[], "Repo", &["Größe"]);
    }

    #[test]
    fn a_type_nested_in_a_generic_one_goes_by_its_own_name() {
        check("Outer<T>.Inner", &["Outer"], "Inner", &[]);
    }

    #[test]
    fn walks_end_when_types_inherit_in_a_circle() {
        let bases = [vec![1], vec![2], vec![1, 3], vec![]];
        assert_eq!(lineage(0, 64, |&derived| bases[derived].clone()), [0, 1, 2, 3]);
        assert_eq!(lineage(0, 2, |&derived| vec![derived + 1]), [0, 1, 2]);

        let sizes: Vec<usize> = condense(&bases).iter().map(|component| component.types.len()).collect();
        assert_eq!(sizes, [1, 2, 1]);
    }
}
