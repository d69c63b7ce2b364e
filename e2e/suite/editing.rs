//! The same edits made with every real server.

use serde_json::json;
use symbridge_tests::{Mcp, Sandbox, assert_holds, assert_lacks};

use crate::servers::{on_csharp_servers, on_every_server, served_by, stop};
use crate::support::fixture;

/// A fixture's `OrderService/find`, or what stands for it, and new code for it.
struct Project {
    language: &'static str,
    file: &'static str,
    symbol: &'static str,
    harmless: &'static str,
    /// It has another parameter, so that these other files break; none if the compiler cannot tell.
    incompatible: &'static str,
    callers: &'static [&'static str],
    /// It uses `nmae` for `name`.
    misspelt: Option<&'static str>,
    /// It is called `spare`.
    unused: &'static str,
    /// The verdict on code without errors.
    at_best: &'static str,
}

const CSHARP: Project = Project {
    language: "csharp",
    file: "src/Core/OrderService.cs",
    symbol: "OrderService/Find(string)",
    harmless: "public Order? Find(string name)\n{\n    return null;\n}",
    incompatible: "public Order? Find(string name, int limit) => null;",
    callers: &["shared/Audit.cs", "src/Api/Program.cs", "src/Core/Checkout.cs", "tests/Core.Tests/OrderTests.cs"],
    misspelt: Some("public Order? Find(string name) => new(1, nmae);"),
    unused: "public void spare() { }",
    at_best: "clean",
};

const TYPESCRIPT: Project = Project {
    language: "typescript",
    file: "src/orders.ts",
    symbol: "OrderService/find",
    harmless: "find(name: string): Order | undefined {\n  return { name };\n}",
    incompatible: "find(name: string, limit: number): Order | undefined { return undefined; }",
    callers: &["src/checkout.ts", "src/main.ts"],
    misspelt: Some("find(name: string): Order | undefined { return { name: nmae }; }"),
    unused: "spare() {}",
    at_best: "clean",
};

const PYTHON: Project = Project {
    language: "python",
    file: "shop/orders.py",
    symbol: "OrderService/find",
    harmless: "def find(self, name: str) -> int:\n    return len(name)",
    incompatible: "def find(self, name: str, limit: int) -> int:\n    return limit",
    callers: &["main.py", "shop/checkout.py"],
    misspelt: Some("def find(self, name: str) -> int:\n    return len(nmae)"),
    unused: "def spare(self): ...",
    at_best: "clean",
};

const RUST: Project = Project {
    language: "rust",
    file: "src/orders.rs",
    symbol: "OrderService/find",
    harmless: "pub fn find(&self, name: &str) -> usize {\n    name.len() + 1\n}",
    incompatible: "pub fn find(&self, name: &str, limit: usize) -> usize { limit }",
    callers: &["src/checkout.rs", "src/lib.rs"],
    misspelt: None,
    unused: "pub fn spare() {}",
    at_best: "clean",
};

const GO: Project = Project {
    language: "go",
    file: "orders/orders.go",
    symbol: "OrderService/Find",
    harmless: "func (OrderService) Find(name string) int {\n    return len(name) + 1\n}",
    incompatible: "func (OrderService) Find(name string, limit int) int { return limit }",
    callers: &["checkout.go", "main.go"],
    misspelt: Some("func (OrderService) Find(name string) int { return len(nmae) }"),
    unused: "func spare() {}",
    at_best: "clean",
};

const CPP: Project = Project {
    language: "cpp",
    file: "include/orders.h",
    symbol: "OrderService/find",
    harmless: "int find(const char *name) const { return name[1]; }",
    incompatible: "int find(const char *name, int limit) const { return limit; }",
    callers: &["src/checkout.cpp", "src/main.cpp"],
    misspelt: Some("int find(const char *name) const { return nmae[0]; }"),
    unused: "void spare() {}",
    at_best: "clean",
};

const BASH: Project = Project {
    language: "bash",
    file: "orders.sh",
    symbol: "find_order",
    harmless: "find_order() {\n  echo \"$1\"\n}",
    incompatible: "",
    callers: &[],
    misspelt: None,
    unused: "spare() { :; }",
    at_best: "unverified",
};

const JAVA: Project = Project {
    language: "java",
    file: "src/shop/OrderService.java",
    symbol: "OrderService/find",
    harmless: "public int find(String name) {\n    return 1;\n}",
    incompatible: "public int find(String name, int limit) { return limit; }",
    callers: &["src/shop/Checkout.java", "src/shop/app/Main.java"],
    misspelt: Some("public int find(String name) { return nmae.length(); }"),
    unused: "public void spare() {}",
    at_best: "clean",
};

const KOTLIN: Project = Project {
    language: "kotlin",
    file: "src/Orders.kt",
    symbol: "OrderService/find",
    harmless: "fun find(name: String): Int = name.length + 1",
    incompatible: "fun find(name: String, limit: Int): Int = limit",
    callers: &["src/Checkout.kt", "src/Main.kt"],
    misspelt: Some("fun find(name: String): Int = nmae.length"),
    unused: "fun spare() {}",
    at_best: "clean",
};

const DART: Project = Project {
    language: "dart",
    file: "lib/orders.dart",
    symbol: "OrderService/find",
    harmless: "int find(String name) => name.length + 1;",
    incompatible: "int find(String name, int limit) => limit;",
    callers: &["lib/checkout.dart", "lib/main.dart"],
    misspelt: Some("int find(String name) => nmae.length;"),
    unused: "void spare() {}",
    at_best: "clean",
};

const LUA: Project = Project {
    language: "lua",
    file: "shop/orders.lua",
    symbol: "OrderService/find",
    harmless: "function OrderService:find(name)\n  return #name + 1\nend",
    incompatible: "",
    callers: &[],
    misspelt: None,
    unused: "local function spare() end",
    at_best: "unverified",
};

on_every_server!(check);

fn check(server: &str, project: &Project) {
    let sandbox = served_by(server, project.language);
    let mut mcp = sandbox.serve();
    gate(&sandbox, &mut mcp, project);
    outside_edits(&sandbox, &mut mcp, project);
    rename_and_back(&sandbox, &mut mcp, project);
    deletion(&sandbox, &mut mcp, project);
    stop(mcp);
}

fn with(project: &Project, name: &str, value: &str) -> serde_json::Value {
    json!({ "name_path": project.symbol, "relative_path": project.file, name: value, "verify": "compile" })
}

fn gate(sandbox: &Sandbox, mcp: &mut Mcp, project: &Project) {
    let original = sandbox.read(project.file);
    // A server that has checked the callers once may think that it need not again.
    assert_holds(&mcp.call("check_compilation", json!({})), ": 0 errors");
    for _ in (0..3).filter(|_| !project.callers.is_empty()) {
        let refusal = mcp.error("replace_symbol_body", with(project, "body", project.incompatible));
        assert_holds(&refusal, ": introduces ");
        project.callers.iter().for_each(|caller| assert_holds(&refusal, &format!("\n{caller}\n")));
    }
    if let Some(misspelt) = project.misspelt {
        let refusal = mcp.error("replace_symbol_body", with(project, "body", misspelt));
        assert!(refusal.contains(": introduces 1 error") && refusal.contains("nmae"), "{refusal}");
    }
    assert_eq!(sandbox.read(project.file), original);
    // The server must have forgotten the refused texts. A new file makes symbridge ask it anew.
    sandbox.write("notes.txt", "");
    assert_holds(&mcp.call("check_compilation", json!({})), ": 0 errors");
    let written = mcp.call("replace_symbol_body", with(project, "body", project.harmless));
    assert_holds(&written, &format!(": {}", project.at_best));
    assert_ne!(sandbox.read(project.file), original);
    mcp.call("apply_change", json!({ "undo": true }));
    assert_eq!(sandbox.read(project.file), original);
}

/// Errors in other files follow a change at once, and never block a write that leaves them.
fn outside_edits(sandbox: &Sandbox, mcp: &mut Mcp, project: &Project) {
    let Some(caller) = project.callers.first() else { return };
    let (original, mut forced) = (sandbox.read(project.file), with(project, "body", project.incompatible));
    forced["verify"] = "none".into();
    mcp.call("replace_symbol_body", forced);
    let mut broken = mcp.call("check_compilation", json!({}));
    // On a busy machine clangd is still indexing the change, and the answer says to ask again.
    for _ in 0..5 {
        if broken.contains("is still loading") {
            broken = mcp.call("check_compilation", json!({}));
        }
    }
    assert!(broken.starts_with("broken") && broken.contains(caller), "{broken}");
    let shifted =
        json!({ "op": "replace_text", "relative_path": caller, "needle": "\\A", "repl": "\n\n", "mode": "regex" });
    let written = mcp.call("apply_edits", json!({ "edits": [shifted] }));
    // A server is asked about the edited file alone, while a project's own compiler also reports the other callers.
    let counts = ["1 error from before".to_owned(), format!("{} errors from before", project.callers.len())];
    assert!(counts.iter().any(|count| written.contains(count)), "{written}");
    sandbox.write(project.file, original);
    assert_holds(&mcp.call("check_compilation", json!({})), ": 0 errors");
}

fn rename_and_back(sandbox: &Sandbox, mcp: &mut Mcp, project: &Project) {
    let texts = || project.callers.iter().chain([&project.file]).map(|file| sandbox.read(file)).collect::<Vec<_>>();
    let (before, old) = (texts(), project.symbol.rsplit('/').next().unwrap().split('(').next().unwrap());
    // In TypeScript a keyword may name a method, but not a function.
    let mut keyword = with(project, "new_name", "while");
    if project.language == "typescript" {
        keyword["name_path"] = "total".into();
    }
    for bad_rename in [with(project, "new_name", "1 bad-name"), keyword] {
        assert_holds(&mcp.error("rename_symbol", bad_rename), "refused:");
    }
    let answer = mcp.call("rename_symbol", with(project, "new_name", "Lookup"));
    assert_holds(&answer, &format!(": {}", project.at_best));
    texts().iter().for_each(|text| assert_holds(text, "Lookup"));
    mcp.call("rename_symbol", json!({ "name_path": "Lookup", "new_name": old }));
    assert_eq!(texts(), before);
}

fn deletion(sandbox: &Sandbox, mcp: &mut Mcp, project: &Project) {
    let original = sandbox.read(project.file);
    let refusal =
        mcp.error("safe_delete_symbol", json!({ "name_path": project.symbol, "relative_path": project.file }));
    assert_holds(&refusal, "uses, so it was not deleted");
    mcp.call("insert_after_symbol", with(project, "body", project.unused));
    assert_holds(&sandbox.read(project.file), "spare");
    assert_lacks(&mcp.call("safe_delete_symbol", json!({ "name_path": "spare" })), "introduces");
    assert_eq!(sandbox.read(project.file), original);
}

#[test]
#[cfg_attr(lacks = "rust-analyzer", ignore = "needs rust-analyzer")]
fn a_name_that_only_the_server_understands_edits_nothing_else() {
    let unstable = "pub const trait Same: [const] Other {\n    fn is(&self) -> u8 { 1 }\n}\n\
        impl<A> const Same for &A where A: [const] Same {\n    #[inline]\n    fn is(&self) -> u8 { 2 }\n}\n";
    let sandbox = fixture("rust").with_files(&[("src/odd.rs", unstable)]);
    let mut mcp = sandbox.serve();
    mcp.call("check_compilation", json!({}));
    let listed = mcp.call("find_symbol", json!({ "name_path": "is", "relative_path": "src/odd.rs" }));
    assert_holds(&listed, "Same/is: fn is(&self)");
    let edit = json!({ "name_path": "Same/is", "relative_path": "src/odd.rs", "body": "fn is() {}", "verify": "none" });
    assert_holds(&mcp.error("replace_symbol_body", edit), "refused: the grammar cannot read all of src/odd.rs");
}

on_csharp_servers!(csharp_overrides_are_renamed_with_their_base);

fn csharp_overrides_are_renamed_with_their_base(server: &str) {
    let base = "class Shape { public virtual int Area() => 0; }\n";
    let derived = "class Square : Shape { public override int Area() => base.Area() + 1; }\n";
    let files = [("src/Core/Shape.cs", base), ("src/Core/Square.cs", derived)];
    rename_overrides_and_back(served_by(server, "csharp"), &files);
}

#[test]
#[cfg_attr(lacks = "pyright", ignore = "needs pyright")]
fn python_overrides_are_renamed_with_their_base() {
    let base = "class Shape:\n    def Area(self): ...\n";
    let derived = "from shape import Shape\n\nclass Square(Shape):\n    def Area(self): ...\n\nSquare().Area()\n";
    rename_overrides_and_back(fixture("python"), &[("shape.py", base), ("square.py", derived)]);
}

fn rename_overrides_and_back(sandbox: Sandbox, files: &[(&str, &str)]) {
    let sandbox = sandbox.with_files(files);
    let answer = sandbox.call("rename_symbol", json!({ "name_path": "Shape/Area", "new_name": "Size" }));
    files.iter().for_each(|(path, text)| assert_eq!(sandbox.read(path), text.replace("Area", "Size"), "{answer}"));
    let answer = sandbox.call("rename_symbol", json!({ "name_path": "Square/Size", "new_name": "Area" }));
    files.iter().for_each(|(path, text)| assert_eq!(sandbox.read(path), *text, "{answer}"));
}

#[test]
#[cfg_attr(lacks = "pyright", ignore = "needs pyright")]
fn a_use_that_the_server_confirms_but_does_not_rename_is_renamed() {
    let files = [
        ("kit/__init__.py", "from .text import wrap_it as wrap_it\n"),
        ("kit/text.py", "def wrap_it():\n    pass\n\n\nwrap_it()\n"),
        ("through_package.py", "import kit\n\nkit.text.wrap_it()\n"),
        ("aliased.py", "from kit.text import wrap_it as wrap_it_too\n\nwrap_it_too()\n"),
    ];
    let sandbox = fixture("python").with_files(&files);
    let answer = sandbox.call("rename_symbol", json!({ "name_path": "kit.text.wrap_it", "new_name": "fill" }));
    assert_eq!(sandbox.read("through_package.py"), "import kit\n\nkit.text.fill()\n", "{answer}");
    assert_eq!(sandbox.read("aliased.py"), "from kit.text import fill as wrap_it_too\n\nwrap_it_too()\n");
}
