//! Tests that an updated graph is the one that a fresh build gives, and that few files are linked to make it.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use symbridge_fixture::Fixture;
use tokio_util::sync::CancellationToken;

use super::{facts_of, graph_of, inputs_of};
use crate::build::{Manifests, build};
use crate::facts::FileFacts;
use crate::model::Graph;

const SHOP: &str = "//- Cart.cs
class Cart { public int Total() => 1; }
//- Checkout.cs
class Checkout { int Pay(Cart cart) => cart.Total(); }
//- Report.cs
class Report { int Print(dynamic cart) => cart.Discount(); }
//- Stock.cs
class Stock { int Count() => 2; }";

/// Checks how many files of [`SHOP`] are linked after `path` is given this `text`.
#[track_caller]
fn check_linked_files(path: &str, text: &str, expected: usize) {
    let fixture = Fixture::new(SHOP);
    assert_eq!(graph_of(&fixture).linked_files, 4);
    fixture.write(path, text);
    assert_eq!(graph_of(&fixture).linked_files, expected);
}

#[test]
fn an_edit_of_a_body_links_only_its_file() {
    check_linked_files("Cart.cs", "// Sums.\nclass Cart { public int Total() { return new Stock().Count(); } }", 1);
}

#[test]
fn a_new_member_also_links_the_files_that_mention_its_name() {
    check_linked_files("Cart.cs", "class Cart { public int Discount() => 0; public int Total() => 1; }", 2);
}

#[test]
fn a_new_file_that_nothing_mentions_links_only_itself() {
    check_linked_files("Basket.cs", "class Basket : Cart { }", 1);
}

#[test]
fn an_edit_of_another_kind_of_file_links_none() {
    check_linked_files("notes.txt", "Cart", 0);
}

#[test]
fn an_update_shares_the_declarations_and_leaves_the_earlier_graph_as_it_was() {
    let fixture = Fixture::new(SHOP);
    let before = graph_of(&fixture);
    fixture.write("Checkout.cs", "class Checkout { int Pay(Cart cart) => 0; }");
    let after = graph_of(&fixture);

    assert!(Arc::ptr_eq(&before.hierarchy, &after.hierarchy));
    assert_same(&before, &graph_of(&Fixture::new(SHOP)), "the earlier graph");
}

/// The pieces from which random files of one language are made.
///
/// In each, `$T` becomes the name of a type, `$m` that of a member, `$f` that of a file, and `$s` a statement.
struct Syntax {
    extension: &'static str,
    imports: &'static [&'static str],
    /// The lines that open a type.
    headers: &'static [&'static str],
    members: &'static [&'static str],
    /// The lines that close the type, with what may follow it.
    footers: &'static [&'static str],
    statements: &'static [&'static str],
}

const CSHARP: Syntax = Syntax {
    extension: "cs",
    imports: &["", "", "using static $T;", "using $T = $T;"],
    headers: &["class $T {", "class $T : $T {", "partial class $T : $T, $T {", "interface $T<X> {", "class $T : Hub {"],
    members: &[
        "public void $m() { $s; $s; }",
        "void $m(int a) { $s; }",
        "public static void $m(this int a) { $s; }",
        "public override void $m() { $s; }",
        "[Fact] public void $m() { $s; }",
        "public int $m = $s;",
        "public int $T { get; }",
        "class $T : $T { public void $m() { $s; } }",
    ],
    footers: &["}"],
    statements: &[
        "$m()",
        "$m(1)",
        "x.$m()",
        "$T.$m()",
        "base.$m()",
        "new $T { $m = 1 }",
        "F(\"$m\")",
        "GetTypes()",
        "1",
    ],
};

const PYTHON: Syntax = Syntax {
    extension: "py",
    imports: &["import $f", "from $f import $m, $T", "from $f import *", "from $f import $m as $m, $T as $T"],
    headers: &["class $T:", "class $T($T):", "class $T($T, Model):"],
    members: &["  def $m(self): $s; $s", "  $m = $s", "  def __init__(self): self.$m = $s", "  class $T($T): pass"],
    footers: &["", "def $m(): $s", "@fixture\ndef $m(): $s", "$s"],
    statements: &["$m()", "self.$m()", "x.$m()", "$T.$m()", "$T($m=1)", "getattr(self, x)", "'$m'", "1"],
};

const TYPESCRIPT: Syntax = Syntax {
    extension: "ts",
    imports: &["", "import $T from './$f';", "import { $m, $T as $T } from './$f';"],
    headers: &["class $T {", "export default class $T extends $T {", "export class $T implements $T {"],
    members: &["$m() { $s; $s; }", "#$m() { $s; }", "$m = $s;"],
    footers: &["}", "}\nexport function $m() { $s; }"],
    statements: &["$m()", "this.$m()", "this.#$m()", "x.$m()", "new $T({ $m: 1 })", "this[x]()", "1"],
};

const RUST: Syntax = Syntax {
    extension: "rs",
    imports: &["", "use $T::$m;", "use $f::$T as $T;"],
    headers: &["impl $T {", "impl $T for $T {", "impl From<$T> for String {", "trait $T: $T {", "mod $f {"],
    members: &["fn $m() { $s; $s; }", "#[test] fn $m() { $s; }", "const $T: u8 = $s;"],
    footers: &["}", "}\nstruct $T { $m: $T }", "}\nfn $m() { $s; }"],
    statements: &["$m()", "x.$m()", "$T::$m()", "$T { $m: 1 }", "1"],
};

const GO: Syntax = Syntax {
    extension: "go",
    imports: &["package p", "package p\nimport \"fmt\""],
    headers: &["", "type $T struct { $T }", "type $T interface { $m() }"],
    members: &["func (r $T) $m() { $s; $s }", "func $m() { $s }", "var $m = $s"],
    footers: &[""],
    statements: &["$m()", "r.$m()", "$T.$m(r)", "f($T{$m: 1})"],
};

/// `a` uses `b`, and `c` stands apart.
const PROJECTS: &str = r#"//- a/a.csproj
<Project Sdk="Microsoft.NET.Sdk"><ItemGroup><ProjectReference Include="../b/b.csproj" /></ItemGroup></Project>
//- b/b.csproj
<Project Sdk="Microsoft.NET.Sdk" />
//- c/c.csproj
<Project Sdk="Microsoft.NET.Sdk" />"#;

/// Random files of one language, which are edited at random.
struct RandomProject {
    syntax: &'static Syntax,
    random: Rng,
    /// How many names there are for files, and for types. Members have twice as many.
    size: usize,
    /// The lines of each file: an import, a header, at least one member, and a footer.
    lines: BTreeMap<String, Vec<String>>,
    facts: BTreeMap<String, Arc<FileFacts>>,
}

impl RandomProject {
    fn new(syntax: &'static Syntax, seed: u64, size: usize) -> Self {
        let random = Rng::with_seed(seed);
        let mut project = Self { syntax, random, size, lines: BTreeMap::new(), facts: BTreeMap::new() };
        for number in 0..size {
            let lines = project.new_file();
            project.write(project.path(number), lines);
        }
        project
    }

    /// Changes one line of one file, or adds or removes a member or a file.
    fn edit(&mut self) {
        let syntax = self.syntax;
        let number = self.random.usize(..self.size);
        let path = self.path(number);
        let Some(mut lines) = self.lines.remove(&path) else {
            let lines = self.new_file();
            return self.write(path, lines);
        };
        let footer = lines.len() - 1;
        let member = self.random.usize(2..footer);
        match self.random.u8(..10) {
            0 if self.facts.len() > 1 => {
                self.facts.remove(&path);
                return;
            }
            1 => lines[0] = self.fill(syntax.imports),
            2 => lines[1] = self.fill(syntax.headers),
            3 => lines[footer] = self.fill(syntax.footers),
            4 => lines.insert(member, self.fill(syntax.members)),
            5 if footer > 3 => drop(lines.remove(member)),
            6 => lines[member] = self.fill(syntax.members),
            // This mostly changes only a body.
            _ => {
                if let Some(start) = lines[member].rfind("m_") {
                    let name = self.fill(&["$m"]);
                    lines[member].replace_range(start..start + name.len(), &name);
                }
            }
        }
        self.write(path, lines);
    }

    fn path(&self, number: usize) -> String {
        format!("{}/f{number}.{}", ["a", "b", "c"][number % 3], self.syntax.extension)
    }

    fn new_file(&mut self) -> Vec<String> {
        let Syntax { imports, headers, members, footers, .. } = *self.syntax;
        [imports, headers, members, members, members, footers].map(|choices| self.fill(choices)).into()
    }

    fn write(&mut self, path: String, lines: Vec<String>) {
        self.facts.insert(path.clone(), facts_of(&path, lines.join("\n") + "\n"));
        self.lines.insert(path, lines);
    }

    /// Picks one of `choices`, and fills in its placeholders.
    fn fill(&mut self, choices: &[&str]) -> String {
        let mut text = choices[self.random.usize(..choices.len())].to_owned();
        while let Some(start) = text.find('$') {
            let value = match text.as_bytes()[start + 1] {
                b'T' => format!("T{}", self.random.usize(..self.size)),
                b'f' => format!("f{}", self.random.usize(..self.size)),
                // One name is so common that, in a large project, its declarations become a shared part.
                b'm' if self.random.u8(..3) == 0 => "m_000".to_owned(),
                b'm' => format!("m_{:03}", self.random.usize(..2 * self.size)),
                _ => self.fill(self.syntax.statements),
            };
            text.replace_range(start..start + 2, &value);
        }
        text
    }
}

/// Updates one graph through many random edits, and compares it with a fresh one after each.
fn check_random_edits(syntax: &'static Syntax, project_files: &str) {
    let fixture = Fixture::new(project_files);
    let index = &fixture.workspace.index;
    let projects = fixture.workspace.dotnet_projects();
    let build_from = |project: &RandomProject, earlier: Option<&Graph>| {
        let mut inputs = inputs_of(project.facts.values().cloned().collect(), Manifests::default());
        inputs.manifests = Manifests::read(index, inputs.language, projects.clone());
        build(inputs, earlier, &CancellationToken::new()).unwrap()
    };

    // In a small project most edits matter to other files, and in a large one sets have shared parts.
    for (size, edits) in [(5, 200), (12, 100), (60, 20)] {
        let mut project = RandomProject::new(syntax, size as u64, size);
        let mut updated = build_from(&project, None);
        let mut copied_files = 0;
        for step in 0..edits {
            project.edit();
            updated = build_from(&project, Some(&updated));
            copied_files += updated.files.len() - updated.linked_files;

            let fresh = build_from(&project, None);
            assert_same(&updated, &fresh, &format!("edit {step} of size {size}"));
            assert!(updated.links.groups.size() <= 2 * fresh.links.groups.size(), "the groups grow with the edits");
        }
        assert!(copied_files > edits, "only {copied_files} files were copied in {edits} edits");
    }
}

/// Checks that two graphs have the same uses, and that their groups have the same numbers and targets.
#[track_caller]
fn assert_same(graph: &Graph, expected: &Graph, context: &str) {
    assert_eq!(graph.nodes.len(), expected.nodes.len(), "{context}");
    for node in 0..graph.nodes.len() {
        assert_eq!(graph.links.uses[node], expected.links.uses[node], "{} after {context}", graph.title(node));
        assert_eq!(graph.nodes[node].required_type, expected.nodes[node].required_type, "{context}");
    }
    let groups = &graph.links.groups;
    assert_eq!(groups.set_count(), expected.links.groups.set_count(), "{context}");
    for group in 0..groups.set_count() {
        assert_eq!(groups.nodes(group), expected.links.groups.nodes(group), "{context}");
    }
}

#[test]
fn an_updated_csharp_graph_is_the_same_as_a_fresh_one() {
    check_random_edits(&CSHARP, "");
}

#[test]
fn an_updated_graph_of_several_projects_is_the_same_as_a_fresh_one() {
    check_random_edits(&CSHARP, PROJECTS);
}

#[test]
fn an_updated_python_graph_is_the_same_as_a_fresh_one() {
    check_random_edits(&PYTHON, "");
}

#[test]
fn an_updated_typescript_graph_is_the_same_as_a_fresh_one() {
    check_random_edits(&TYPESCRIPT, "");
}

#[test]
fn an_updated_rust_graph_is_the_same_as_a_fresh_one() {
    check_random_edits(&RUST, "");
}

#[test]
fn an_updated_go_graph_is_the_same_as_a_fresh_one() {
    check_random_edits(&GO, "");
}
