//! This module finds the parts of a Rust file that stand under a `#[cfg(...)]`.

use cargo_platform::{Cfg, CfgExpr};
use symbridge_cache::syntax::{Grammar, Node, NodeExt, tree};
use symbridge_cache::text::words::words;
use symbridge_cache::text::{RelPath, Span};

/// A longer condition is not read, which also limits how deep its parentheses can go.
const MAX_CONDITION_BYTES: usize = 2000;

/// Some code that is compiled only under a condition.
#[derive(Clone, Debug)]
pub(super) struct Region {
    /// Its own condition and those of the regions around it. `None` stands for one that cannot be read.
    conditions: Vec<Option<CfgExpr>>,
    span: Span,
    /// The code that decides what the region's names mean. For a statement that is its whole function, whose variables
    /// it can use. For anything else it is the region itself.
    pub(super) context: Span,
    /// The name of the module, if the region is a line such as `mod windows;`.
    pub(super) module: Option<String>,
    /// The names by which other code can use what the region declares or imports.
    pub(super) names: Vec<String>,
}

impl Region {
    /// Whether the region is compiled when exactly `options` are set.
    pub(super) fn is_compiled_with(&self, options: &[Cfg]) -> bool {
        self.conditions.iter().all(|condition| condition.as_ref().is_some_and(|condition| condition.matches(options)))
    }

    /// Returns the features that its conditions ask to have.
    pub(super) fn wanted_features(&self) -> Vec<&str> {
        let mut features = Vec::new();
        let mut pending: Vec<&CfgExpr> = self.conditions.iter().flatten().collect();
        while let Some(condition) = pending.pop() {
            match condition {
                CfgExpr::All(parts) | CfgExpr::Any(parts) => pending.extend(parts),
                CfgExpr::Value(Cfg::KeyPair(key, value)) if key.as_str() == "feature" => features.push(value.as_str()),
                _ => {}
            }
        }
        features
    }
}

/// Returns the regions of the file at `path`, in order.
pub(super) fn regions(path: &RelPath, text: &str) -> Vec<Region> {
    let mut regions: Vec<Region> = Vec::new();
    if !text.contains("cfg") {
        return regions;
    }
    // If the file cannot be parsed, any of it may be conditional. It is then one region that never counts as compiled.
    let Some(Ok(tree)) = Grammar::for_path(path).map(|grammar| tree(grammar, text)) else {
        let whole = Span::new(0, text.len());
        return vec![Region { conditions: vec![None], span: whole, context: whole, module: None, names: Vec::new() }];
    };

    // These are the positions in `regions` of those that the search is inside of, outermost first.
    let mut open: Vec<usize> = Vec::new();
    for (offset, _) in text.match_indices("cfg") {
        let Some(word) = tree.root_node().descendant_for_byte_range(offset, offset + "cfg".len()) else { continue };
        let Some(mut region) = region_at(word, text) else { continue };
        open.retain(|&outer| regions[outer].span.holds(offset as u32));
        if let Some(&innermost) = open.last() {
            region.conditions.extend(regions[innermost].conditions.clone());
        }
        open.push(regions.len());
        regions.push(region);
    }
    regions
}

/// Returns the region that begins with `word`, if that is the `cfg` of an attribute.
fn region_at(word: Node<'_>, text: &str) -> Option<Region> {
    let before = text[..word.start_byte()].trim_end();
    let is_attribute = before.ends_with("#[") || before.ends_with("#![");
    if word.kind() != "identifier" || word.span().of(text) != "cfg" || !is_attribute {
        return None;
    }
    let arguments = word.next_sibling()?.span().of(text);
    let mut conditions = vec![parse_condition(arguments)];

    let attribute = word.parent()?;
    let (span, item) = if attribute.kind() == "token_tree" {
        // A macro's arguments are not parsed, so the region is taken to run to their end. If they hold an `else`, as in
        // `cfg_if!`, no configuration compiles both branches. The unreadable condition keeps the region from ever
        // counting as compiled.
        let arguments = attribute.parent()?;
        if arguments.span().of(text).contains("else") {
            conditions.push(None);
        }
        (Span::new(attribute.start_byte(), arguments.end_byte()), arguments)
    } else {
        let attribute_item = attribute.parent()?;
        let item = item_under(attribute_item)?;
        (Span::new(attribute_item.start_byte().min(item.start_byte()), item.end_byte()), item)
    };

    let is_module_line = item.kind() == "mod_item" && item.field("body").is_none();
    let module = if is_module_line { item.field("name").map(|name| name.span().of(text).to_owned()) } else { None };
    let context = function_around(item).map_or(span, |function| function.span());
    Some(Region { conditions, span, context, module, names: names_given_by(item, text) })
}

fn names_given_by(item: Node<'_>, text: &str) -> Vec<String> {
    if item.kind() == "use_declaration"
        && let Some(imported) = item.field("argument")
    {
        return words(imported.span().of(text)).map(str::to_owned).collect();
    }
    let declarations = match item.field("body") {
        Some(body) if item.kind() == "impl_item" => body.parts(),
        _ => vec![item],
    };
    let names = declarations.into_iter().filter_map(|named| named.field("name"));
    names.map(|name| name.span().of(text).to_owned()).collect()
}

/// Reads `(all(unix, feature = "a"))`.
fn parse_condition(arguments: &str) -> Option<CfgExpr> {
    if arguments.len() > MAX_CONDITION_BYTES {
        return None;
    }
    // Cargo's parser takes spaces, but no line ends. Nor does it take the outer parentheses, so `(unix)` is read as
    // `all(unix)`, which means the same.
    let on_one_line = arguments.split_whitespace().collect::<Vec<_>>().join(" ");
    format!("all{on_one_line}").parse().ok()
}

/// Returns what an attribute applies to.
fn item_under(attribute_item: Node<'_>) -> Option<Node<'_>> {
    let parent = attribute_item.parent()?;
    // The grammar makes some attributes part of what they apply to, and `#![...]` applies to what it is in.
    let is_part_of_item = matches!(parent.kind(), "match_arm" | "field_initializer" | "shorthand_field_initializer");
    if attribute_item.kind() == "inner_attribute_item" || is_part_of_item {
        return Some(parent);
    }
    let mut item = attribute_item.next_named_sibling()?;
    while item.kind() == "attribute_item" || item.is_extra() {
        item = item.next_named_sibling()?;
    }
    Some(item)
}

fn function_around(node: Node<'_>) -> Option<Node<'_>> {
    std::iter::successors(node.parent(), Node::parent).find(|outer| outer.kind() == "function_item")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asserts the code of each region that is not compiled on Unix with the feature `a`.
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let options: Vec<Cfg> = ["unix", r#"feature = "a""#].iter().map(|option| option.parse().unwrap()).collect();
        let mut regions = regions(&RelPath::parse("a.rs"), text);
        regions.retain(|region| !region.is_compiled_with(&options));
        assert_eq!(regions.iter().map(|region| region.context.of(text)).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn an_item_is_a_region_with_its_other_attributes() {
        check(
            "#[cfg(unix)] fn a() {}\n#[cfg(windows)]\n// why\n#[inline] fn b() {}\nfn c() {}",
            &["#[cfg(windows)]\n// why\n#[inline] fn b() {}"],
        );
        check("#[cfg(all(\n  unix,\n  feature = \"a\",\n))] fn a() {}", &[]);
        check("#![cfg(windows)]\nfn a() {}", &["#![cfg(windows)]\nfn a() {}"]);
    }

    #[test]
    fn a_statement_or_an_arm_comes_with_its_function() {
        let statement = "fn a() { let x = b(); #[cfg(windows)] c(x); }";
        check(statement, &[statement]);
        let arm = "fn a() { match 1 { #[cfg(windows)] 1 => {} _ => {} } }";
        check(arm, &[arm]);
    }

    #[test]
    fn a_region_inside_another_needs_both_conditions() {
        let inner = "#[cfg(unix)] fn a() {}";
        let outer = format!("#[cfg(test)] mod tests {{ {inner} }}");
        check(&format!("{outer} #[cfg(unix)] fn b() {{}}"), &[&outer, inner]);
    }

    #[test]
    fn a_macro_with_another_branch_is_never_wholly_compiled() {
        check("m! { #[cfg(unix)] fn a() {} }", &[]);
        check("cfg_if! { if #[cfg(unix)] { a } else { b } }", &["[cfg(unix)] { a } else { b } }"]);
    }

    #[test]
    fn other_uses_of_the_word_are_no_conditions() {
        check("// #[cfg(windows)]\n#[cfg_attr(windows, inline)] fn a(cfg: u8) { cfg!(windows); \"#[cfg(x)]\"; }", &[]);
    }

    #[test]
    fn a_region_knows_its_module_and_its_features() {
        let text = r#"#[cfg(all(feature = "b", not(feature = "c")))] mod extra;"#;
        let regions = regions(&RelPath::parse("a.rs"), text);
        assert_eq!(regions[0].module.as_deref(), Some("extra"));
        assert_eq!(regions[0].wanted_features(), ["b"]);
    }
}
