//! Name paths: reading them, matching symbols against them, and writing ones that read back.

mod parse;
mod print;
#[cfg(test)]
mod tests;

pub use print::{Printer, print, print_whole, quoted_if_needed};

use symbridge_base::wildcard::Wildcard;
use symbridge_cache::syntax::{Grammar, Outline, Symbol, SymbolId};
use symbridge_cache::text::RelPath;

#[derive(Clone, Debug)]
pub struct NamePath {
    is_absolute: bool,
    outer: Vec<Segment>,
    leaf: Segment,
}

#[derive(Clone, Debug, Default)]
struct Segment {
    name: String,
    wildcard: Option<Wildcard>,
    /// In lower case, if any name that holds it matches.
    substring: Option<String>,
    type_arguments: Option<usize>,
    overload: Option<u32>,
    parameters: Option<Vec<String>>,
}

/// How closely a symbol answers a name path; less is closer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    pub name_match: NameMatch,
    /// Its first names are those of the file or its folders.
    pub is_by_module: bool,
    /// A type on its path has type parameters that were not written, as `Repo<T>` for `Repo`.
    pub skips_type_parameters: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameMatch {
    Exact,
    OtherCase,
    Prefix,
    Loose,
}

impl NamePath {
    /// As [`Self::parse`], for a call's argument.
    pub fn read(text: &str) -> symbridge_base::error::Result<Self> {
        Self::parse(text).map_err(|problem| {
            symbridge_base::error::Code::InvalidArgument.error(format!(
                "the name path cannot be read: {problem}. Write it like Method, Class/Method[1] or Method(int, string)"
            ))
        })
    }

    /// Lets the last name match anywhere inside a name, in any case.
    pub fn as_substring(&self) -> Self {
        let mut leaf = self.leaf.clone();
        match &mut leaf.wildcard {
            Some(wildcard) => *wildcard = Wildcard::new(&format!("*{}*", leaf.name)),
            None => leaf.substring = Some(leaf.name.to_lowercase()),
        }
        Self { leaf, ..self.clone() }
    }

    /// Every symbol that has the last name, wherever it is and whichever overload.
    pub fn leaf_only(&self) -> Self {
        let leaf = Segment { type_arguments: None, overload: None, parameters: None, ..self.leaf.clone() };
        Self { is_absolute: false, outer: Vec::new(), leaf }
    }

    /// The same path with `name` as its last name.
    pub fn with_leaf(&self, name: &str) -> Self {
        Self { leaf: Segment { name: name.to_owned(), ..Segment::default() }, ..self.clone() }
    }

    pub fn leaf_name(&self) -> &str {
        &self.leaf.name
    }

    /// The one name that the last segment matches, if there is only one.
    pub fn exact_leaf(&self) -> Option<&str> {
        let is_loose = self.leaf.wildcard.is_some() || self.leaf.substring.is_some() || is_operator(&self.leaf.name);
        (!is_loose).then_some(&self.leaf.name)
    }

    pub fn matches_leaf(&self, name: &str) -> bool {
        self.leaf.spelling(name).is_some()
    }

    /// The longest text that every matching name holds.
    pub fn leaf_fragment(&self) -> &str {
        self.leaf.name.split(['*', '?']).max_by_key(|part| part.len()).unwrap_or_default()
    }

    /// The outer names that are spelt out, and that a file with a match must therefore hold.
    pub fn context(&self) -> Vec<&str> {
        self.outer.iter().filter(|segment| segment.wildcard.is_none()).map(|segment| segment.name.as_str()).collect()
    }

    /// Whether the last segment's type arguments and parameters, if it gives any, fit a symbol that has these.
    pub fn accepts_shape(&self, arity: usize, parameters: Option<&[String]>) -> bool {
        let has_parameters = |typed: &Vec<String>| {
            parameters
                .is_some_and(|it| it.len() == typed.len() && typed.iter().zip(it).all(|(a, b)| is_same_type(a, b)))
        };
        self.leaf.type_arguments.is_none_or(|count| count == arity)
            && self.leaf.parameters.as_ref().is_none_or(has_parameters)
    }

    pub fn fit(&self, grammar: Grammar, outline: &Outline, id: SymbolId) -> Option<Fit> {
        self.fit_below(None, grammar, outline, id)
    }

    /// `owner` is a type around the whole outline.
    fn fit_below(&self, owner: Option<&str>, grammar: Grammar, outline: &Outline, id: SymbolId) -> Option<Fit> {
        let spelling = self.leaf.spelling(&outline.symbols[id].name)?;
        let written = outline.path(id).into_iter().flat_map(|id| parts(&outline.symbols[id]));
        let parts: Vec<Part<'_>> = owner.map(|name| (name, None)).into_iter().chain(written).collect();
        let skipped =
            parts.len().checked_sub(self.outer.len() + 1).filter(|&skipped| skipped == 0 || !self.is_absolute)?;
        let mut skips_type_parameters = false;
        for (segment, (name, symbol)) in self.outer.iter().chain([&self.leaf]).zip(&parts[skipped..]) {
            segment.spelling(name)?;
            if let Some(symbol) = symbol {
                segment.accepts(grammar, symbol).then_some(())?;
                skips_type_parameters |= segment.type_arguments.is_none() && is_generic_type(symbol);
            }
        }
        Some(Fit { name_match: spelling, is_by_module: false, skips_type_parameters })
    }

    /// As [`Self::fit`], and where files are modules, the path may begin with theirs: `lines::count`.
    /// Where a file's name declares a type, it may begin with that: `Cart/Increment` in `Cart.razor`.
    pub fn fit_in(&self, file: &RelPath, grammar: Grammar, outline: &Outline, id: SymbolId) -> Option<Fit> {
        let by_module = || {
            self.leaf.spelling(&outline.symbols[id].name).filter(|_| !self.outer.is_empty())?;
            let module = module_path(file, grammar);
            let after = |count: usize| {
                let (own, rest) = self.outer.split_at(count);
                let names = own.iter().map(|it| it.name.clone()).filter(|it| it != "crate").collect::<Vec<_>>();
                let inner = Self { is_absolute: true, outer: rest.to_vec(), leaf: self.leaf.clone() };
                inner.fit(grammar, outline, id).filter(|_| !names.is_empty() && module.ends_with(&names))
            };
            Some(Fit { is_by_module: true, ..(1..=self.outer.len().min(module.len() + 1)).find_map(after)? })
        };
        // An absolute path begins at the top of the file's text, as it is printed.
        let owner = if self.is_absolute { None } else { grammar.implied_type(file) };
        self.fit_below(owner, grammar, outline, id).or_else(by_module)
    }
}

/// The names that code reaches the file by, outermost first.
fn module_path(file: &RelPath, grammar: Grammar) -> Vec<String> {
    let folder = file.parent();
    let stem = match grammar.language_name() {
        "python" | "rust" | "typescript" => Some(file.stem()),
        "go" => None,
        _ => return Vec::new(),
    };
    let stem = stem.filter(|it| !["__init__", "index", "lib", "mod"].contains(it));
    folder.as_str().split('/').filter(|it| *it != "src").chain(stem).map(str::to_owned).collect()
}

/// One name on a symbol's path, and the symbol unless the name is only a qualifier.
type Part<'a> = (&'a str, Option<&'a Symbol>);

fn parts(symbol: &Symbol) -> impl Iterator<Item = Part<'_>> {
    symbol.qualifiers.iter().map(|name| (&**name, None)).chain([(&*symbol.name, Some(symbol))])
}

fn is_generic_type(symbol: &Symbol) -> bool {
    symbol.kind.is_type() && !symbol.type_parameters.is_empty()
}

fn is_operator(name: &str) -> bool {
    name.strip_prefix("operator").is_some_and(|rest| rest.starts_with(|c: char| !c.is_alphanumeric() && c != '_'))
}

impl Segment {
    fn spelling(&self, name: &str) -> Option<NameMatch> {
        if name == self.name || is_operator(&self.name) && squeezed(name) == squeezed(&self.name) {
            return Some(NameMatch::Exact);
        }
        if let Some(wildcard) = &self.wildcard {
            return wildcard.matches(name).then_some(NameMatch::Loose);
        }
        let wanted = self.substring.as_ref().filter(|wanted| wanted.len() <= name.len() || !wanted.is_ascii())?;
        let at = if wanted.is_ascii() {
            name.as_bytes().windows(wanted.len()).position(|window| window.eq_ignore_ascii_case(wanted.as_bytes()))?
        } else {
            name.to_lowercase().find(wanted)?
        };
        Some(match at {
            0 if name.len() == wanted.len() => NameMatch::OtherCase,
            0 => NameMatch::Prefix,
            _ => NameMatch::Loose,
        })
    }

    fn accepts(&self, grammar: Grammar, symbol: &Symbol) -> bool {
        // Only C# has types that differ by nothing but their number of type parameters.
        let has_arity = |count| grammar.language_name() != "csharp" || symbol.type_parameters.len() == count;
        let has_parameters = |typed: &Vec<String>| {
            let declared = symbol.parameters.as_deref();
            declared.is_some_and(|it| it.len() == typed.len() && typed.iter().zip(it).all(|(a, b)| is_same_type(a, b)))
        };
        self.type_arguments.is_none_or(has_arity)
            && self.overload.is_none_or(|number| symbol.overload.unwrap_or(0) == number)
            && self.parameters.as_ref().is_none_or(has_parameters)
    }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// People paste parameters with their names and defaults, and leave out namespaces and `?`.
fn is_same_type(typed: &str, declared: &str) -> bool {
    let plain = |text: &str| {
        let unqualified =
            text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').filter(|part| !part.ends_with('.'));
        squeezed(&unqualified.collect::<String>())
    };
    let typed = typed.split(" = ").next().unwrap_or(typed).trim_start_matches("this ").trim_start_matches("params ");
    let readings = [Some(typed), typed.rsplit_once(' ').map(|it| it.0), typed.split_once(':').map(|it| it.1)];
    let declared = plain(declared);
    typed == "*" || readings.into_iter().flatten().map(plain).any(|it| it == declared || it + "?" == declared)
}
