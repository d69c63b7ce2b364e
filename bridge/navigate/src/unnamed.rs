//! This module finds the uses of a symbol that a server does not report, because they do not refer to it by its name.
//!
//! Where they can be found they are listed. Where they cannot, the answer says that there may be some. Uses that hold the name in
//! text which no server reads as code are found here too: in an attribute's string, a doc example or a script without an extension.
//!
//! A *provider* is a function whose result a framework passes to each parameter with its name. The pytest fixture `db` is one for
//! `def test_save(db)`. [`Injection`] describes such a framework.

use symbridge_base::coverage::Coverage;
use symbridge_base::error::Result;
use symbridge_base::gap::{Gap, UnverifiedReason};
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::navigation::{Injection, UnnamedCalls};
use symbridge_cache::syntax::{Kind, Symbol, Visibility};
use symbridge_cache::text::words::{find_whole, words};
use symbridge_cache::text::{Span, any_holds};
use symbridge_servers::{Location, Target as LocationTarget};
use symbridge_workspace::{Query, RequestError};

use crate::binding::{Binding, Definition};
use crate::find::declarations_named;
use crate::loose_ties;
use crate::occurrences::Site;
use crate::resolve::Target;
use crate::semantics::Semantics;
use crate::strings::{holders_of, scripts_holding};
use crate::supertypes::base_name;

/// The uses that have been found here.
pub(crate) struct UnnamedUses {
    pub(crate) confirmed: Vec<Site>,
    pub(crate) unverified: Vec<(Site, UnverifiedReason)>,
}

/// Finds the uses of `target` that do not refer to it by its name, and adds a gap if there can be more.
///
/// `others` are the places with its name that the server has bound to something else.
pub(crate) async fn find(
    query: &Query,
    semantics: &Semantics,
    target: &Target,
    others: &[(Site, Binding)],
    coverage: &mut Coverage,
) -> Result<UnnamedUses, RequestError> {
    if is_called_unnamed(query, semantics, target).await? {
        coverage.add(Gap::CalledUnnamed);
    }

    let rules = &target.language().navigation;
    let symbol = target.symbol();
    let text = target.document().source.text();
    let injection = rules.injection.as_ref().filter(|injection| injection.marks(text, symbol));
    if injection.is_some_and(|injection| injection.hides_uses(text, symbol)) {
        coverage.add(Gap::CalledUnnamed);
    }
    let is_named_in_attributes =
        rules.attributes_name_code && (symbol.kind.is_callable() || symbol.kind.is_namespace());
    // An example is compiled as a crate of its own, and so can use only what is public.
    let is_named_in_examples = rules.compiles_doc_examples && symbol.visibility == Visibility::Public;

    let target = target.clone();
    let others = others.to_vec();
    let search = move |query: &Query| {
        let mut uses = UnnamedUses { confirmed: Vec::new(), unverified: loose_ties::find(query, &target, &others)? };
        uses.confirmed.extend(own_name_in_call(&target));
        if let Some(injection) = injection {
            add_injected(query, &target, injection, others, &mut uses)?;
        }
        let name = &*target.symbol().name;
        if is_named_in_attributes || is_named_in_examples {
            let extension = target.document().path.extension();
            for document in holders_of(query, name, |path| path.extension() == extension)? {
                if is_named_in_attributes {
                    add_in_attributes(&document, name, &mut uses);
                }
                if is_named_in_examples {
                    add_in_examples(&document, &target, &mut uses);
                }
            }
        }
        for script in scripts_holding(query, target.language(), name)? {
            for offset in find_whole(script.source.text(), name, &[]) {
                uses.unverified.push((Site::at(&script, offset as u32), UnverifiedReason::NotRead));
            }
        }
        Ok(uses)
    };
    Ok(query.blocking(search).await?)
}

/// Whether the language or its library calls `target` for code that does not name it, as `print(a)` calls `__str__`.
async fn is_called_unnamed(query: &Query, semantics: &Semantics, target: &Target) -> Result<bool, RequestError> {
    let symbol = target.symbol();
    match target.language().navigation.unnamed_calls {
        UnnamedCalls::Reported => Ok(false),
        UnnamedCalls::Members(is_special) => Ok(symbol.kind == Kind::Operator || is_special(symbol)),
        UnnamedCalls::LibraryTraits => {
            // The trait of `impl Display for Order` is the block's base. It counts as a library's if no trait of the project has its name.
            let traits = target.owner().filter(|owner| owner.kind == Kind::Extension).map(|block| block.bases.clone());
            let Some(written) = traits.unwrap_or_default().into_iter().next() else { return Ok(false) };
            if ["std::", "core::", "alloc::"].iter().any(|library| written.trim_start_matches(':').starts_with(library))
            {
                return Ok(true);
            }
            let language = target.language();
            let is_trait = |kind| kind == Kind::Interface;
            let find_own = move |query: &Query| declarations_named(query, base_name(&written), language, is_trait);
            Ok(query.blocking(find_own).await?.is_empty())
        }
        // In Go, a method's qualifier is the type of its receiver. A method that an interface declares has none.
        UnnamedCalls::LibraryInterfaces if symbol.kind == Kind::Method && !symbol.qualifiers.is_empty() => {
            // Asked about a type's method, the server answers with the interfaces' methods that it implements.
            let (document, offset) = target.loaded_name(&query.workspace);
            let implemented = semantics.implementations(query, document, offset).await?.unwrap_or_default();
            let is_in_project = |location: &Location| match &location.target {
                LocationTarget::File(path) => query.workspace.index.contains(path),
                LocationTarget::Virtual(_) => false,
            };
            Ok(!implemented.iter().all(is_in_project))
        }
        UnnamedCalls::LibraryInterfaces => Ok(false),
    }
}

/// Returns the string in a declaration such as `T = TypeVar("T")`, which has to be renamed with it.
fn own_name_in_call(target: &Target) -> Option<Site> {
    let symbol = target.symbol();
    let value = Span { start: symbol.name_span.end, end: symbol.extent.end }.of(target.document().source.text());
    let (called, arguments) = value.trim_start().strip_prefix('=')?.split_once('(')?;
    let from_name = arguments.trim_start().strip_prefix(['"', '\''])?;
    let is_self_naming = target.language().navigation.self_naming_calls.contains(&words(called).last()?);
    if is_self_naming && words(from_name).next() == Some(&*symbol.name) {
        return Some(Site::at(target.document(), symbol.extent.end - from_name.len() as u32));
    }
    None
}

/// Adds the parameters through which a framework passes the value of `target`, with their uses. Blocks.
fn add_injected(
    query: &Query,
    target: &Target,
    injection: &Injection,
    others: Vec<(Site, Binding)>,
    uses: &mut UnnamedUses,
) -> Result<()> {
    let name = &*target.symbol().name;
    let own_path = &target.document().path;
    // With another provider of the same name, the framework chooses by rules that are not followed here.
    let mut has_rival = false;
    for site in declarations_named(query, name, target.language(), Kind::is_callable)? {
        let rival = Target::around(query, &site)?;
        has_rival |= !target.is_declared_at(&site) && injection.marks(rival.document().source.text(), rival.symbol());
    }

    for (site, binding) in others {
        // The server binds `db` in `def test_save(db)`, and in that function's body, to the parameter and not to the provider.
        let [Definition::Project(parameter)] = &binding[..] else { continue };
        let document = query.workspace.document(&parameter.file)?;
        if !is_injected_parameter(&document, parameter, injection) {
            continue;
        }
        let is_shared_with_file =
            injection.shared_file == own_path.file_name() && own_path.parent().holds(&site.file.path);
        if !has_rival && (site.file.path == *own_path || is_shared_with_file) {
            uses.confirmed.push(site);
        } else if !has_rival || own_path.parent().holds(&site.file.path) {
            // A file can also get a provider by importing it, or as a plugin.
            uses.unverified.push((site, UnverifiedReason::ByShape));
        }
    }

    // `@pytest.mark.usefixtures("db")` asks for it by a string.
    for document in
        holders_of(query, name, |path| own_path.parent().holds(path) && path.extension() == own_path.extension())?
    {
        let text = document.source.text();
        for offset in find_whole(text, name, &[]) {
            let line = document.source.line(document.source.lines().line_of(offset as u32)).unwrap_or_default();
            if any_holds(&document.outline.prose, offset as u32)
                && words(line).any(|it| injection.requests.contains(&it))
            {
                uses.unverified.push((Site::at(&document, offset as u32), UnverifiedReason::InString));
            }
        }
    }
    Ok(())
}

/// Whether `site` is a parameter of a function that the framework calls.
fn is_injected_parameter(document: &Document, site: &Site, injection: &Injection) -> bool {
    let Some(function) = site.symbol().and_then(|id| document.outline.symbols.get(id)) else { return false };
    let is_called =
        function.name.starts_with(injection.caller_prefix) || injection.marks(document.source.text(), function);
    is_called && !site.is_declaration && header_span(document, function).holds(site.offset)
}

/// Returns the text of a function from its name to the end of its header.
fn header_span(document: &Document, function: &Symbol) -> Span {
    // The outline has the header on one line, so its end is found by counting what is not white space.
    let from_name = function.header().find(&*function.name).map_or("", |start| &function.header()[start..]);
    let length = from_name.chars().filter(|character| !character.is_whitespace()).count();
    let start = function.name_span.start;
    let rest = Span { start, end: function.extent.end }.of(document.source.text());
    let is_code = |&(offset, character): &(usize, char)| {
        !character.is_whitespace() && !any_holds(&document.outline.comments, start + offset as u32)
    };
    let end = rest.char_indices().filter(is_code).nth(length).map_or(rest.len(), |(offset, _)| offset);
    Span { start, end: start + end as u32 }
}

/// Adds the strings in the attributes of `document` that mean `name`, as in `#[serde(default = "default_port")]`.
fn add_in_attributes(document: &Document, name: &str, uses: &mut UnnamedUses) {
    let text = document.source.text();
    for attribute in document.outline.symbols.iter().flat_map(|symbol| &symbol.attributes) {
        for offset in find_whole(attribute.of(text), name, &[]).map(|at| attribute.start as usize + at) {
            if is_path_in_attribute(text, offset, name) {
                uses.unverified.push((Site::at(document, offset as u32), UnverifiedReason::InString));
            }
        }
    }
}

/// Whether the `name` at `offset` is the end of a path in a string, as `port` is in `default = "defaults::port"`.
///
/// Any key is taken to name code, except those whose value is known to be plain text, as that of `rename = "port"` is.
fn is_path_in_attribute(text: &str, offset: usize, name: &str) -> bool {
    const KEYS_OF_TEXT: &[&str] =
        &["alias", "doc", "env", "feature", "help", "id", "long", "name", "rename", "tag", "content", "value_name"];

    let before_path = text[..offset].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_' || c == ':');
    let Some(before_string) = before_path.strip_suffix('"') else { return false };
    let Some(before_value) = before_string.trim_end().strip_suffix('=') else { return false };
    let key = before_value.trim_end().rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    text[offset + name.len()..].starts_with('"') && !KEYS_OF_TEXT.contains(&key)
}

/// Adds the places where an example in the docs of `document` holds the name of `target`.
///
/// For a member, an example counts only if it names the member's type too: `new` can mean `Cart::new` only beside `Cart`.
fn add_in_examples(document: &Document, target: &Target, uses: &mut UnnamedUses) {
    let text = document.source.text();
    let owner = target.owner().filter(|owner| !owner.kind.is_namespace());
    for example in doc_examples(text, target.language().name) {
        if owner.is_none_or(|owner| words(example.of(text)).any(|word| word == &*owner.name)) {
            for offset in find_whole(example.of(text), &target.symbol().name, &[]) {
                let site = Site::at(document, example.start + offset as u32);
                uses.unverified.push((site, UnverifiedReason::InExample));
            }
        }
    }
}

/// Returns the fenced blocks in the `///` and `//!` comments of `text`, but for those marked as not to be compiled.
fn doc_examples(text: &str, language_name: &str) -> Vec<Span> {
    const COMPILED_MARKS: &[&str] = &["no_run", "should_panic", "edition2018", "edition2021", "edition2024"];
    let is_compiled = |mark: &str| mark == language_name || COMPILED_MARKS.contains(&mark);

    let mut examples = Vec::new();
    // The start of the block that is open, and whether it is compiled.
    let mut open: Option<(usize, bool)> = None;
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let doc = ["///", "//!"].iter().find_map(|prefix| line.trim_start().strip_prefix(prefix));
        if let Some(marks) = doc.and_then(|doc| doc.trim_start().strip_prefix("```")) {
            match open.take() {
                Some((start, true)) => examples.push(Span::new(start, offset)),
                Some((_, false)) => {}
                None => open = Some((offset, words(marks).all(is_compiled))),
            }
        }
        offset += line.len();
    }
    examples
}
