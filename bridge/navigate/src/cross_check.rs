//! The cross-check holds a server's answer against the index.
//!
//! A server answers for what it has loaded and understood, and says nothing of the rest. So a place
//! that has the name counts as ruled out only if the server resolves it to another symbol.

use std::collections::BTreeMap;

use symbridge_base::coverage::Coverage;
use symbridge_base::gap::{Gap, UnverifiedReason};
use symbridge_cache::index::Index;
use symbridge_cache::languages::rules::navigation::BuiltForm;
use symbridge_cache::syntax;
use symbridge_servers::{Location, Target as LocationTarget};
use symbridge_workspace::{Query, RequestError};

use crate::binding::{Binding, Definition, bind, bind_kept, bind_stored, external_path};
use crate::occurrences::Site;
use crate::resolve::Target;
use crate::semantics::Semantics;

/// The places that mean the target, and those that may.
pub(crate) struct CrossCheck {
    pub(crate) confirmed: Vec<Site>,
    pub(crate) unverified: Vec<(Site, UnverifiedReason)>,
    /// The places that mean something else, with what they mean.
    pub(crate) others: Vec<(Site, Binding)>,
    /// Whether the server had to be asked, because the answer for some place was not cached.
    pub(crate) has_asked: bool,
}

/// Sorts out which of `sites` mean `target`, and which another symbol.
///
/// The sites must be in file order. Without `semantics`, all of them are unverified.
pub(crate) async fn cross_check(
    query: &Query,
    semantics: Option<&Semantics>,
    target: &Target,
    sites: Vec<Site>,
) -> Result<CrossCheck, RequestError> {
    let sites = query.blocking(move |query| Ok(without_built_in_words(query, sites))).await?;
    let CheckedBindings { bindings, has_asked } = checked_bindings(query, semantics, &sites).await?;
    let index = &query.workspace.index;
    let scope = query.workspace.dotnet_scope();
    // A server other than the built-in one may answer for a file outside its projects, by compiling that file alone.
    let compiles_stray_files = semantics.is_some_and(|semantics| !semantics.launch().is_built_in());

    let mut confirmed = Vec::new();
    let mut unverified = Vec::new();
    let mut others = Vec::new();
    for (site, binding) in sites.into_iter().zip(bindings) {
        let binding = match binding {
            Ok(binding) => binding,
            Err(reason) => {
                unverified.push((site, reason));
                continue;
            }
        };
        if binding.iter().any(|definition| is_target(definition, target)) {
            confirmed.push(site);
        } else if compiles_stray_files && !scope.loads(&site.file) {
            // A file in no project is compiled alone, so what it resolves to says little.
            unverified.push((site, UnverifiedReason::NotLoaded));
        } else if binding.iter().any(|definition| is_built_copy(index, definition, target)) {
            unverified.push((site, UnverifiedReason::BuiltCopy));
        } else {
            others.push((site, binding));
        }
    }
    Ok(CrossCheck { confirmed, unverified, others, has_asked })
}

/// Leaves out the places where the word is the language's own, which no server could resolve. Blocks.
fn without_built_in_words(query: &Query, sites: Vec<Site>) -> Vec<Site> {
    let mut kept = Vec::new();
    for in_one_file in sites.chunk_by(|a, b| a.file.path == b.file.path) {
        let file = &in_one_file[0].file;
        let grammar = query.workspace.index.grammar_of(&file.path).filter(|grammar| grammar.can_parse());
        let rule = grammar.and_then(|grammar| grammar.language().navigation.is_built_in_word);
        let document = rule.and_then(|_| query.workspace.document(file).ok());
        let tree = document.as_ref().and_then(|it| syntax::tree(it.grammar, it.source.text()).ok());

        let is_built_in = |site: &Site| {
            let offset = site.offset as usize;
            let token = tree.as_ref()?.root_node().descendant_for_byte_range(offset, offset + 1)?;
            Some(rule?(token, document.as_ref()?.source.text().get(token.byte_range())?))
        };
        kept.extend(in_one_file.iter().filter(|site| is_built_in(site) != Some(true)).cloned());
    }
    kept
}

/// The result of [`checked_bindings`].
pub(crate) struct CheckedBindings {
    /// For each site, a binding that is not empty, or why there is none.
    pub(crate) bindings: Vec<Result<Binding, UnverifiedReason>>,
    /// Whether the server had to be asked, because the answer for some site was not cached.
    has_asked: bool,
}

/// Binds the names at `sites`, and gives a reason in place of each binding that is missing or cannot be trusted.
pub(crate) async fn checked_bindings(
    query: &Query,
    semantics: Option<&Semantics>,
    sites: &[Site],
) -> Result<CheckedBindings, RequestError> {
    let Some(semantics) = semantics else {
        return Ok(CheckedBindings { bindings: vec![Err(UnverifiedReason::NoServer); sites.len()], has_asked: false });
    };
    let answers = match semantics {
        Semantics::Server(session, _) => bind(query, session, sites, query.cross_check_deadline()).await?,
        Semantics::Stored(stored) => bind_stored(query, stored, sites).await?,
        Semantics::Kept(kept) => bind_kept(query, kept, sites).await?,
    };
    let scope = query.workspace.dotnet_scope();

    let mut bindings = Vec::with_capacity(sites.len());
    for (site, binding) in sites.iter().zip(answers.found) {
        // `None` means that no answer came, and an empty binding that the server could not resolve the name.
        bindings.push(match binding {
            None if !semantics.launch().reads(&site.file.path) => Err(UnverifiedReason::NotRead),
            None => Err(UnverifiedReason::OutOfTime),
            Some(_) if answers.compiled_alone.contains(&site.file.path) => Err(UnverifiedReason::NotLoaded),
            Some(binding) if !binding.is_empty() => Ok(binding),
            Some(_) if !scope.loads(&site.file) => Err(UnverifiedReason::NotLoaded),
            Some(_) => Err(UnverifiedReason::Unresolved),
        });
    }
    Ok(CheckedBindings { bindings, has_asked: answers.has_asked })
}

/// Adds one gap to `coverage` for each kind of reason, with the number of places that have it.
pub(crate) fn note_unverified(reasons: impl IntoIterator<Item = UnverifiedReason>, coverage: &mut Coverage) {
    let mut counts = BTreeMap::<UnverifiedReason, usize>::new();
    for reason in reasons {
        *counts.entry(reason).or_default() += 1;
    }
    for (reason, count) in counts {
        // The answer has a gap of its own where there was no server, which says why.
        if reason != UnverifiedReason::NoServer {
            coverage.add(Gap::UnconfirmedPlaces { count, reason });
        }
    }
}

fn is_target(definition: &Definition, target: &Target) -> bool {
    matches!(definition, Definition::Project(site) if target.is_declared_at(site))
}

/// Whether `definition` is in the project's own code as another project sees it: through an
/// assembly, a declaration file or an installed package.
fn is_built_copy(index: &Index, definition: &Definition, target: &Target) -> bool {
    let location = match definition {
        Definition::External(location) => location,
        Definition::Project(site) => {
            let stubs = target.language().navigation.stubs_of(&target.document().path);
            return site.is_declaration && stubs.contains(&site.file.path);
        }
        Definition::NotCode => return false,
    };
    let path = external_path(index, &location.target).replace('\\', "/");
    match target.language().navigation.built_form {
        BuiltForm::Sources => is_installed_copy(&path, target),
        BuiltForm::DeclarationFiles { suffix, packages_folder } => {
            // The project's own build wrote `dist/cart.d.ts`, but not a `.d.ts` file in `node_modules`.
            let is_in_project = !path.starts_with('/') && !path.contains(packages_folder);
            is_installed_copy(&path, target) || (is_in_project && path.ends_with(suffix))
        }
        BuiltForm::Decompiled { extension } => is_decompiled_copy(index, location, &path, extension, target),
    }
}

/// Whether the file at `path` has the name of the target's file, and is in a folder of the same name too, as
/// `site-packages/shop/cart.py` is for `src/shop/cart.py`.
fn is_installed_copy(path: &str, target: &Target) -> bool {
    let own = &target.document().path;
    path.ends_with(&format!("/{}/{}", own.parent().file_name(), own.file_name()))
}

/// Whether the decompiled file at `path` holds the outermost type around `target`.
fn is_decompiled_copy(index: &Index, location: &Location, path: &str, extension: &str, target: &Target) -> bool {
    let Some((namespace, type_name)) = outermost_type(target) else { return false };
    // Decompiled files are named after their outermost type, and some servers add its namespace. A type without a
    // namespace is never matched, since the test below could not tell it from a library's.
    let dotted_path = path.replace('/', ".");
    if namespace.is_empty() || !dotted_path.ends_with(&format!(".{type_name}.{extension}")) {
        return false;
    }

    // A library may have a type of the same name, so the namespace has to agree too. It is looked for in the file's
    // text, or else in its path.
    let header = format!("namespace {namespace}");
    if let LocationTarget::File(file) = &location.target {
        return index.read_source(file).is_ok_and(|source| source.text().contains(&header));
    }
    match location.target.distant_file() {
        Some(file) => std::fs::read_to_string(file).is_ok_and(|text| text.contains(&header)),
        None => dotted_path.contains(&format!(".{namespace}.")),
    }
}

/// Returns the dotted namespace and the name of the outermost type that `target` is in, or is.
fn outermost_type(target: &Target) -> Option<(String, &str)> {
    let outline = &target.document().outline;
    let mut namespace: Vec<&str> = Vec::new();
    for id in outline.path(target.id()) {
        let symbol = &outline.symbols[id];
        if !symbol.kind.is_namespace() {
            return Some((namespace.join("."), &symbol.name));
        }
        namespace.extend(symbol.qualifiers.iter().map(|qualifier| &**qualifier));
        namespace.push(&symbol.name);
    }
    None
}
