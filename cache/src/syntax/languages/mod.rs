//! The language table, and one file of rules for each language.
//!
//! Rules are plain functions over the nodes that one cursor pass reaches. That pass is needed
//! anyway to find comments and strings, and unlike a tree-sitter query it has nothing to compile
//! before the first answer.

mod bash;
mod common;
mod cpp;
mod cpp_mask;
mod csharp;
mod dart;
mod elixir;
mod go;
mod java;
mod kotlin;
mod kotlin_mask;
mod php;
mod python;
mod ruby;
mod rust;
#[cfg(test)]
mod tests;
mod tokens;
mod typescript;

use tree_sitter::Node;

use super::grammar::Role;
use super::outliner::Outliner;
use super::{Outline, Skip, razor};

pub(super) struct Language {
    /// Part of the key of stored entries.
    pub(super) name: &'static str,
    /// The name that settings and the server catalogue use.
    pub(super) language: &'static str,
    pub(super) extensions: &'static [&'static str],
    pub(super) file_names: &'static [&'static str],
    pub(super) parser: Option<fn() -> tree_sitter::Language>,
    pub(super) rules: Option<&'static Rules>,
    /// For a template that is compiled to a type named after its file: outlines that type's members.
    pub(super) members: Option<Extractor>,
}

type Extractor = fn(&str) -> Result<Outline, Skip>;

/// Kinds of node by the part they play, and the function that reads declarations.
pub(super) struct Rules {
    /// A node whose text has none of these has nothing of interest below it, and is not entered
    /// unless it is the root or a declaration. Without any, every node is entered.
    pub(super) markers: &'static [&'static str],
    pub(super) comments: &'static [&'static str],
    /// Strings and other text that is not code.
    pub(super) literals: &'static [&'static str],
    /// Code inside a literal.
    pub(super) interpolations: &'static [&'static str],
    pub(super) imports: &'static [&'static str],
    /// Attributes that the grammar puts beside their declaration rather than in it.
    pub(super) attributes: &'static [&'static str],
    /// The nodes that `declare` is called with. It returns early for those that declare nothing.
    pub(super) declarations: &'static [&'static str],
    pub(super) declare: for<'t> fn(&mut Outliner<'t>, Node<'t>) -> Option<()>,
    /// How comments that document the declaration below them begin.
    pub(super) doc_prefixes: &'static [&'static str],
    pub(super) name_characters: &'static [char],
    /// The token in which the grammar hides `#else` branches, if it does.
    pub(super) opaque_branch: Option<&'static str>,
    /// Overwrites what would mislead the grammar, without moving a byte. Rules see the real text.
    pub(super) mask: Option<fn(&str) -> Vec<u8>>,
    /// Corrects symbols by what stands elsewhere in the text.
    pub(super) settle: fn(&str, &mut Outline),
}

impl Rules {
    const NONE: Rules = Rules {
        markers: &[],
        comments: &[],
        literals: &[],
        interpolations: &[],
        imports: &[],
        attributes: &[],
        declarations: &[],
        declare: |_, _| None,
        doc_prefixes: &[],
        name_characters: &[],
        opaque_branch: None,
        mask: None,
        settle: |_, _| {},
    };

    pub(super) fn kinds_by_role(&self) -> [(Role, &'static [&'static str]); 6] {
        [
            (Role::Comment, self.comments),
            (Role::Literal, self.literals),
            (Role::Interpolation, self.interpolations),
            (Role::Import, self.imports),
            (Role::Attribute, self.attributes),
            (Role::Declaration, self.declarations),
        ]
    }
}

impl Language {
    /// Files that can use the language's names, but that no grammar here can read.
    const fn unparsed(name: &'static str, language: &'static str, extensions: &'static [&'static str]) -> Self {
        Self { name, language, extensions, file_names: &[], parser: None, rules: None, members: None }
    }

    const fn parsed(
        name: &'static str,
        extensions: &'static [&'static str],
        parser: fn() -> tree_sitter::Language,
        rules: &'static Rules,
    ) -> Self {
        Self {
            name,
            language: name,
            extensions,
            file_names: &[],
            parser: Some(parser),
            rules: Some(rules),
            members: None,
        }
    }

    const fn with_members(self, members: Extractor) -> Self {
        Self { members: Some(members), ..self }
    }

    const fn served_as(self, language: &'static str) -> Self {
        Self { language, ..self }
    }

    const fn with_file_names(self, file_names: &'static [&'static str]) -> Self {
        Self { file_names, ..self }
    }
}

pub(super) const ALL: &[Language] =
    &[
        // These two come first, as `Grammar::PLAIN` and `Grammar::CSHARP`.
        Language::unparsed("plain", "", &[]),
        Language::parsed("csharp", &["cs", "csx"], || tree_sitter_c_sharp::LANGUAGE.into(), &csharp::RULES),
        Language::parsed(
            "typescript",
            &["ts", "mts", "cts"],
            || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
            &typescript::RULES,
        ),
        Language::parsed("tsx", &["tsx"], || tree_sitter_typescript::LANGUAGE_TSX.into(), &typescript::RULES)
            .served_as("typescript"),
        Language::parsed(
            "javascript",
            &["js", "jsx", "mjs", "cjs"],
            || tree_sitter_javascript::LANGUAGE.into(),
            &typescript::RULES,
        )
        .served_as("typescript"),
        Language::parsed("python", &["py", "pyi", "pyw"], || tree_sitter_python::LANGUAGE.into(), &python::RULES),
        Language::parsed("rust", &["rs"], || tree_sitter_rust::LANGUAGE.into(), &rust::RULES),
        Language::parsed("go", &["go"], || tree_sitter_go::LANGUAGE.into(), &go::RULES),
        Language::parsed("java", &["java"], || tree_sitter_java::LANGUAGE.into(), &java::RULES),
        Language::parsed("kotlin", &["kt", "kts"], || tree_sitter_kotlin_ng::LANGUAGE.into(), &kotlin::RULES),
        Language::parsed("c", &["c"], || tree_sitter_c::LANGUAGE.into(), &cpp::RULES).served_as("cpp"),
        Language::parsed(
            "cpp",
            &["cpp", "cc", "cxx", "c++", "h", "hpp", "hh", "hxx", "h++", "inl", "ipp", "tcc", "tpp"],
            || tree_sitter_cpp::LANGUAGE.into(),
            &cpp::RULES,
        ),
        Language::parsed("ruby", &["rb", "rake", "gemspec", "ru"], || tree_sitter_ruby::LANGUAGE.into(), &ruby::RULES)
            .with_file_names(&["Rakefile", "Gemfile", "Guardfile", "Podfile", "Vagrantfile", "Brewfile", "Fastfile"]),
        Language::parsed("php", &["php", "phtml"], || tree_sitter_php::LANGUAGE_PHP.into(), &php::RULES),
        Language::parsed("bash", &["sh", "bash"], || tree_sitter_bash::LANGUAGE.into(), &bash::RULES)
            .with_file_names(&[".bashrc", ".bash_profile", ".bash_aliases", ".bash_logout", ".profile", "PKGBUILD"]),
        Language::parsed("dart", &["dart"], || tree_sitter_dart::LANGUAGE.into(), &dart::RULES),
        Language::parsed("elixir", &["ex", "exs"], || tree_sitter_elixir::LANGUAGE.into(), &elixir::RULES),
        Language::unparsed("razor", "csharp", &["razor", "cshtml"]).with_members(razor::extract),
        Language::unparsed("dotnet-other", "csharp", &["xaml", "axaml", "aspx", "ascx", "vb", "fs"]),
        Language::unparsed("web-component", "typescript", &["vue", "svelte", "astro"]),
        Language::unparsed("go-template", "go", &["gohtml", "gotmpl", "templ"]),
        Language::unparsed("java-template", "java", &["jsp", "jspx", "jspf"]),
        Language::unparsed("ruby-template", "ruby", &["erb", "haml", "slim", "jbuilder"]),
        Language::unparsed("php-template", "php", &["twig", "latte"]),
        Language::unparsed("elixir-template", "elixir", &["heex", "eex", "leex"]),
    ];
