//! The same questions put to every real server.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::json;
use symbridge_tests::{Mcp, assert_holds, assert_lacks, places};

use crate::servers::{SETTINGS, offline, on_every_server, served_by, stop, write_compile_commands};
use crate::support::folder;

/// A fixture, and what is true of it. Places are `path:line`, in the order of an answer.
struct Project {
    language: &'static str,
    /// Written on top of the fixture.
    extra_files: &'static [(&'static str, &'static str)],
    /// The file that declares `symbol`, and parts of its outline.
    file: &'static str,
    outline: &'static [&'static str],
    /// Another symbol has the same name, and is used too.
    symbol: &'static str,
    uses: &'static [&'static str],
    /// A file, a text in it and its replacement, which moves one use and adds another.
    change: (&'static str, &'static str, &'static str),
    /// A new file with a use.
    addition: (&'static str, &'static str),
    uses_afterwards: &'static [&'static str],
    /// An interface and its method, each with its one implementation. `Menu` has such a method too.
    implemented: &'static [(&'static str, &'static str)],
}

const CSHARP: Project = Project {
    language: "csharp",
    extra_files: &[(
        "src/Core/Menu.cs",
        "namespace Shop.Core;\nclass Menu { public decimal Price(Order order) => 2; }\n",
    )],
    file: "src/Core/OrderService.cs",
    outline: &["IPricing", "OrderService", "Find(string name)"],
    symbol: "OrderService/Find(string)",
    uses: &["shared/Audit.cs:5", "src/Api/Program.cs:4", "src/Core/Checkout.cs:8", "tests/Core.Tests/OrderTests.cs:7"],
    change: ("src/Core/Checkout.cs", "// Find by", "orders.Find(\"again\");\n        // Find by"),
    addition: (
        "src/Core/Refund.cs",
        "namespace Shop.Core;\nclass Refund { object? It => new OrderService().Find(\"x\"); }\n",
    ),
    uses_afterwards: &[
        "shared/Audit.cs:5",
        "src/Api/Program.cs:4",
        "src/Core/Checkout.cs:7",
        "src/Core/Checkout.cs:9",
        "src/Core/Refund.cs:2",
        "tests/Core.Tests/OrderTests.cs:7",
    ],
    implemented: &[("IPricing", "src/Core/OrderService.cs:11-26"), ("IPricing/Price", "src/Core/OrderService.cs:23")],
};

const TYPESCRIPT: Project = Project {
    language: "typescript",
    extra_files: &[
        ("src/pricing.ts", "export interface Pricing { price(): number }\n"),
        (
            "src/flat.ts",
            "import { Pricing } from \"./pricing.js\";\nclass Flat implements Pricing { price() { return 1; } }\n",
        ),
        ("src/menu.ts", "export class Menu { price(dish: string) { return dish; } }\n"),
    ],
    file: "src/orders.ts",
    outline: &["OrderService", "UserService", "find(name: string)"],
    symbol: "OrderService/find",
    uses: &["src/checkout.ts:5", "src/main.ts:3"],
    change: ("src/checkout.ts", "// find", "orders.find(\"again\");\n  // find"),
    addition: ("src/refund.ts", "import { OrderService } from \"./orders.js\";\nnew OrderService().find(\"x\");\n"),
    uses_afterwards: &["src/checkout.ts:4", "src/checkout.ts:6", "src/main.ts:3", "src/refund.ts:2"],
    implemented: &[("Pricing", "src/flat.ts:2"), ("Pricing/price", "src/flat.ts:2")],
};

const PYTHON: Project = Project {
    language: "python",
    extra_files: &[
        ("shop/pricing.py", "class Pricing:\n    def price(self): ...\n"),
        ("shop/flat.py", "from shop.pricing import Pricing\nclass Flat(Pricing):\n    def price(self): return 1\n"),
        ("shop/menu.py", "class Menu:\n    def price(self): return 2\n"),
    ],
    file: "shop/orders.py",
    outline: &["OrderService", "UserService", "find(self, name: str)"],
    symbol: "OrderService/find",
    uses: &["main.py:3", "shop/checkout.py:7"],
    change: ("shop/checkout.py", "# find", "orders.find(\"again\")\n    # find"),
    addition: ("shop/refund.py", "from shop.orders import OrderService\nOrderService().find(\"x\")\n"),
    uses_afterwards: &["main.py:3", "shop/checkout.py:6", "shop/checkout.py:8", "shop/refund.py:2"],
    implemented: &[("Pricing", "shop/flat.py:2-3"), ("Pricing/price", "shop/flat.py:3")],
};

const RUST: Project = Project {
    language: "rust",
    extra_files: &[],
    file: "src/orders.rs",
    outline: &["OrderService", "Pricing", "find(&self, name: &str)"],
    symbol: "OrderService/find",
    uses: &["src/checkout.rs:6", "src/lib.rs:6"],
    change: ("src/checkout.rs", "pub fn", "mod refund;\nfn again() { OrderService.find(\"again\"); }\npub fn"),
    addition: ("src/checkout/refund.rs", "fn refund() { crate::orders::OrderService.find(\"x\"); }\n"),
    uses_afterwards: &["src/checkout.rs:4", "src/checkout.rs:8", "src/checkout/refund.rs:1", "src/lib.rs:6"],
    implemented: &[("Pricing", "src/pricing.rs:5-9"), ("Pricing/price", "src/pricing.rs:6-8")],
};

const GO: Project = Project {
    language: "go",
    extra_files: &[],
    file: "orders/orders.go",
    outline: &["OrderService", "Pricing", "Find(name string) int"],
    symbol: "OrderService/Find",
    uses: &["checkout.go:8", "main.go:6"],
    change: ("checkout.go", "// Find", "service.Find(\"again\")\n\t// Find"),
    addition: ("orders/refund.go", "package orders\n\nvar refund = OrderService{}.Find(\"x\")\n"),
    uses_afterwards: &["checkout.go:6", "checkout.go:9", "main.go:6", "orders/refund.go:3"],
    implemented: &[("Pricing", "pricing.go:3"), ("Pricing/Price", "pricing.go:5")],
};

const JAVA: Project = Project {
    language: "java",
    extra_files: &[],
    file: "src/shop/OrderService.java",
    outline: &["OrderService", "UserService", "find(String name)"],
    symbol: "OrderService/find",
    uses: &["src/shop/Checkout.java:7", "src/shop/app/Main.java:6"],
    change: ("src/shop/Checkout.java", "// find", "orders.find(\"again\");\n        // find"),
    addition: ("src/shop/Refund.java", "package shop;\nclass Refund { int it = new OrderService().find(\"x\"); }\n"),
    uses_afterwards: &[
        "src/shop/Checkout.java:5",
        "src/shop/Checkout.java:8",
        "src/shop/Refund.java:2",
        "src/shop/app/Main.java:6",
    ],
    implemented: &[("Pricing", "src/shop/Flat.java:3-5"), ("Pricing/price", "src/shop/Flat.java:4")],
};

const KOTLIN: Project = Project {
    language: "kotlin",
    extra_files: &[],
    file: "src/Orders.kt",
    outline: &["OrderService", "Pricing", "find(name: String): Int"],
    symbol: "OrderService/find",
    uses: &["src/Checkout.kt:6", "src/Main.kt:3"],
    change: ("src/Checkout.kt", "// find", "orders.find(\"again\")\n    // find"),
    addition: ("src/Refund.kt", "package shop\nval refund = OrderService().find(\"x\")\n"),
    uses_afterwards: &["src/Checkout.kt:4", "src/Checkout.kt:7", "src/Main.kt:3", "src/Refund.kt:2"],
    implemented: &[("Pricing", "src/Flat.kt:3-5"), ("Pricing/price", "src/Flat.kt:4")],
};

const CPP: Project = Project {
    language: "cpp",
    extra_files: &[],
    file: "include/orders.h",
    outline: &["OrderService", "Pricing", "find(const char *name)"],
    symbol: "OrderService/find",
    uses: &["src/checkout.cpp:6", "src/main.cpp:4"],
    change: ("src/checkout.cpp", "// find", "orders.find(\"again\");\n    // find"),
    addition: ("src/refund.cpp", "#include \"orders.h\"\nint refund = OrderService().find(\"x\");\n"),
    uses_afterwards: &["src/checkout.cpp:4", "src/checkout.cpp:7", "src/main.cpp:4", "src/refund.cpp:2"],
    implemented: &[("Pricing", "src/pricing.cpp:3-5"), ("Pricing/price", "src/pricing.cpp:4")],
};

const BASH: Project = Project {
    language: "bash",
    extra_files: &[],
    file: "orders.sh",
    outline: &["find_order"],
    symbol: "find_order",
    uses: &["checkout.sh:6", "main.sh:4"],
    change: ("checkout.sh", "# find", "find_order again\n  # find"),
    addition: ("refund.sh", "source ./orders.sh\nfind_order x\n"),
    uses_afterwards: &["checkout.sh:5", "checkout.sh:7", "main.sh:4", "refund.sh:2"],
    implemented: &[],
};

const DART: Project = Project {
    language: "dart",
    extra_files: &[],
    file: "lib/orders.dart",
    outline: &["OrderService", "Pricing", "find(String name)"],
    symbol: "OrderService/find",
    uses: &["lib/checkout.dart:6", "lib/main.dart:3"],
    change: ("lib/checkout.dart", "// find", "orders.find('again');\n  // find"),
    addition: ("lib/refund.dart", "import 'orders.dart';\nfinal refund = OrderService().find('x');\n"),
    uses_afterwards: &["lib/checkout.dart:4", "lib/checkout.dart:7", "lib/main.dart:3", "lib/refund.dart:2"],
    implemented: &[("Pricing", "lib/pricing.dart:3-6"), ("Pricing/price", "lib/pricing.dart:4-5")],
};

const LUA: Project = Project {
    language: "lua",
    extra_files: &[],
    file: "shop/orders.lua",
    outline: &["OrderService", "UserService", "find(name)"],
    symbol: "OrderService/find",
    uses: &["main.lua:3", "shop/checkout.lua:7"],
    change: ("shop/checkout.lua", "-- find", "orders.OrderService:find(\"again\")\n  -- find"),
    addition: ("shop/refund.lua", "local orders = require(\"shop.orders\")\norders.OrderService:find(\"x\")\n"),
    uses_afterwards: &["main.lua:3", "shop/checkout.lua:5", "shop/checkout.lua:8", "shop/refund.lua:2"],
    implemented: &[],
};

on_every_server!(check);

fn check(server: &str, project: &Project) {
    let sandbox = served_by(server, project.language).with_files(project.extra_files);
    let files_before = files_below(&sandbox.root);
    let mut mcp = sandbox.serve();
    let outline = mcp.call("get_symbols_overview", json!({ "relative_path": project.file, "depth": 2 }));
    project.outline.iter().for_each(|part| assert_holds(&outline, part));

    assert_complete(&references(&mut mcp, project), project.uses);
    assert_complete(&references(&mut mcp, project), project.uses);
    assert_holds(&mcp.status(), server);
    for (symbol, implementation) in project.implemented {
        assert_complete(&mcp.call("find_implementations", json!({ "name_path": symbol })), &[implementation]);
    }

    let (changed, old, new) = project.change;
    sandbox.write(changed, sandbox.read(changed).replacen(old, new, 1));
    sandbox.write(project.addition.0, project.addition.1);
    assert_complete(&references(&mut mcp, project), project.uses_afterwards);

    // The files that use the symbol have not changed, but what the server knows of them has to.
    sandbox.write(project.file, format!("\n\n{}", sandbox.read(project.file)));
    assert_complete(&references(&mut mcp, project), project.uses_afterwards);

    std::fs::remove_file(sandbox.root.join(project.addition.0)).unwrap();
    let remaining = project.uses_afterwards.iter().filter(|place| !place.starts_with(project.addition.0));
    assert_complete(&references(&mut mcp, project), &remaining.copied().collect::<Vec<_>>());
    stop(mcp);
    assert_eq!(files_below(&sandbox.root), files_before, "the server has left files in the project");
}

/// Without `obj` and `bin`, which MSBuild makes for a restore and a build alike.
fn files_below(folder: &Path) -> BTreeSet<PathBuf> {
    let mut files = BTreeSet::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            files.insert(path);
        } else if !path.ends_with("obj") && !path.ends_with("bin") {
            files.extend(files_below(&path));
        }
    }
    files
}

#[test]
#[cfg_attr(lacks = "clangd", ignore = "needs clangd")]
fn clangd_gets_each_files_own_command_and_leaves_no_index_in_the_project() {
    let guarded =
        |name: &str| format!("#include \"orders.h\"\n#ifdef {name}\nint a = OrderService().find(\"x\");\n#endif\n");
    let sandbox = offline("cpp").with_files(&[
        (".gitignore", "build/\nout/\n"),
        ("nested/use.cpp", &guarded("NESTED")),
        ("chosen/use.cpp", &guarded("CHOSEN")),
        ("chosen/.clangd", "CompileFlags:\n  CompilationDatabase: out/debug\n"),
        ("flagged/use.cpp", &guarded("FLAGGED")),
        ("flagged/compile_flags.txt", "-I../include\n-DFLAGGED\n"),
    ]);
    let write_database = |folder: &str, flag: &str, files: &[&str]| {
        let command = |file| json!({ "directory": sandbox.root, "file": file, "arguments": ["c++", "-Iinclude", flag, "-c", file] });
        let commands: Vec<_> = files.iter().map(command).collect();
        sandbox.write(&format!("{folder}/compile_commands.json"), json!(commands).to_string());
    };
    // The outermost also lists a file that has a nearer one.
    write_database("build", "-DOUTER", &["src/checkout.cpp", "src/main.cpp", "src/pricing.cpp", "nested/use.cpp"]);
    write_database("nested", "-DNESTED", &["nested/use.cpp"]);
    write_database("chosen/out/debug", "-DOTHER", &["chosen/use.cpp"]);
    let files_before = files_below(&sandbox.root);
    let uses = ["chosen/use.cpp:3", "flagged/use.cpp:3", "nested/use.cpp:3", "src/checkout.cpp:6", "src/main.cpp:4"];

    let mut mcp = sandbox.serve();
    let answer = references(&mut mcp, &CPP);
    let (confirmed, unverified) = places(&answer);
    assert_eq!(confirmed, uses[1..], "{answer}");
    assert_eq!(unverified, uses[..1], "{answer}");

    // The index does not see this file.
    write_database("chosen/out/debug", "-DCHOSEN", &["chosen/use.cpp"]);
    assert_complete(&references(&mut mcp, &CPP), &uses);
    stop(mcp);
    assert_eq!(files_below(&sandbox.root), files_before);
}

#[test]
#[cfg_attr(lacks = "clangd", ignore = "needs clangd")]
fn cpp_without_a_compilation_database_is_not_wrongly_complete() {
    // Without the database's flags, only this file finds the header.
    let beside_header = ("include/refund.cpp", CPP.addition.1);
    let sandbox = offline("cpp").with_files(&[beside_header]);
    let mut mcp = sandbox.serve();
    let answer = references(&mut mcp, &CPP);
    assert_holds(&answer, "(partial");
    let (confirmed, unverified) = places(&answer);
    assert_eq!(confirmed, ["include/refund.cpp:2"], "{answer}");
    assert_eq!(unverified, ["src/checkout.cpp:5", "src/checkout.cpp:6", "src/main.cpp:4"], "{answer}");

    write_compile_commands(&sandbox);
    assert_complete(&references(&mut mcp, &CPP), &["include/refund.cpp:2", "src/checkout.cpp:6", "src/main.cpp:4"]);
    stop(mcp);
}

#[test]
#[cfg_attr(lacks = "rust-analyzer", ignore = "needs rust-analyzer")]
fn rust_without_a_manifest_is_partial_and_not_left_loading() {
    let sandbox = offline("rust");
    std::fs::remove_file(sandbox.root.join("Cargo.toml")).unwrap();
    let mut mcp = sandbox.serve();
    let answer = references(&mut mcp, &RUST);
    assert_holds(&answer, "(partial");
    assert_eq!(places(&answer).1, ["src/checkout.rs:5", "src/checkout.rs:6", "src/lib.rs:6"], "{answer}");
    assert_holds(&mcp.status(), "Partial");
    stop(mcp);
}

#[test]
#[cfg_attr(
    any(lacks = "typescript-language-server", lacks = "pyright", lacks = "gopls"),
    ignore = "needs typescript-language-server, pyright and gopls"
)]
fn each_language_of_one_repository_gets_its_own_server() {
    let fixtures = folder("fixtures");
    let sandbox = offline("go").with_copy_of(&fixtures.join("python")).with_copy_of(&fixtures.join("typescript"));
    let mut mcp = sandbox.serve();
    for project in [TYPESCRIPT, PYTHON, GO] {
        assert_complete(&references(&mut mcp, &project), project.uses);
    }
    let status = mcp.status();
    assert_eq!(status.matches("Ready").count(), 3, "{status}");
    stop(mcp);
}

#[test]
#[cfg_attr(lacks = "pyright", ignore = "needs pyright")]
fn a_server_is_added_by_configuration_alone() {
    let settings = "{ server_path: pyright-langserver, args: [--stdio], extensions: [recipe] }";
    let tea = "def brew(): ...\nbrew()\n";
    check_recipes(settings, &[("tea.recipe", tea), ("beer.recipe", tea)], &["tea.recipe:2"]);
}

#[test]
#[cfg_attr(lacks = "bash-language-server", ignore = "needs bash-language-server")]
fn an_added_server_is_waited_for_by_its_configured_signal() {
    // Until then this server outlines every file as empty.
    let signal = "{ method: window/logMessage, holds: ['BackgroundAnalysis: Completed'], means: ready }";
    let settings =
        format!("{{ server_path: bash-language-server, args: [start], extensions: [recipe], signals: [{signal}] }}");
    let files = [
        ("tea.recipe", "#!/bin/bash\nbrew() { :; }\nbrew\n"),
        ("party.recipe", "#!/bin/bash\nsource ./tea.recipe\nbrew\n"),
    ];
    check_recipes(&settings, &files, &["party.recipe:3", "tea.recipe:3"]);
}

/// Asks about `brew` in `tea.recipe`, of a language that only `settings` know.
fn check_recipes(settings: &str, files: &[(&str, &str)], uses: &[&str]) {
    let sandbox = offline("bash").with_files(files);
    sandbox.write(SETTINGS, format!("ls_specific_settings:\n  recipe: {settings}\n"));
    let mut mcp = sandbox.serve();
    assert_holds(&mcp.call("get_symbols_overview", json!({ "relative_path": "tea.recipe" })), "brew");
    let answer = mcp.call("find_referencing_symbols", json!({ "name_path": "brew", "relative_path": "tea.recipe" }));
    assert_complete(&answer, uses);
    stop(mcp);
}

fn references(mcp: &mut Mcp, project: &Project) -> String {
    mcp.call("find_referencing_symbols", json!({ "name_path": project.symbol, "relative_path": project.file }))
}

#[track_caller]
fn assert_complete(answer: &str, expected: &[&str]) {
    assert_holds(answer, "(complete)");
    assert_lacks(answer, "unverified");
    assert_eq!(places(answer).0, expected, "{answer}");
}
