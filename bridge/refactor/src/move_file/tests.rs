use symbridge_fixture::Fixture;

use super::*;
use crate::test_support::{assert_changes, assert_objects};

fn moved(files: &str, from: &str, to: &str) -> (Fixture, Result<Draft>) {
    let fixture = Fixture::new(files);
    let query = fixture.query();
    let mut draft = Draft::new(query.workspace.clone(), String::new());
    let result = move_path(&query, &mut draft, from, to).map(|_| draft);
    (fixture, result)
}

#[track_caller]
fn check(files: &str, from: &str, to: &str, expected: &str) {
    let (_fixture, draft) = moved(files, from, to);
    assert_changes(draft.unwrap(), expected);
}

#[test]
fn a_script_is_followed_by_aliases_mocks_and_its_manifest() {
    check(
        r#"
//- package.json
{ "exports": { "./cart": "./src/cart.ts" } }
//- tsconfig.json
{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } } // The aliases.
//- src/cart.ts
import rates from "./rates.json";
//- src/rates.json
{}
//- src/main.ts
import "@/cart";
export * from './cart.js';
vi.mock("./cart");
"#,
        "src/cart.ts",
        "src/shop/index.ts",
        r#"
//- package.json
{ "exports": { "./cart": "./src/shop/index.ts" } }
//- src/main.ts
import "@/shop";
export * from './shop/index.js';
vi.mock("./shop");
//- src/shop/index.ts
import rates from "../rates.json";
"#,
    );
}

#[test]
fn a_project_keeps_the_name_that_its_folder_had() {
    check(
        r#"
//- Shop.sln
Project("{FAE0}") = "Shop.Api", "Shop.Api\Shop.Api.csproj", "{1234}"
//- Directory.Build.props
<InternalsVisibleTo Include="Shop.Api" />
//- Shop.Api/Shop.Api.csproj
<Project />
"#,
        "Shop.Api",
        "src/Shop.Api",
        r#"
//- Shop.sln
Project("{FAE0}") = "Shop.Api", "src\Shop.Api\Shop.Api.csproj", "{1234}"
//- src/Shop.Api/Shop.Api.csproj
<Project />
"#,
    );
}

#[test]
fn a_package_keeps_the_name_that_its_file_had() {
    check(
        "//- package.json\n{ \"name\": \"chart.js\", \"main\": \"chart.js\", \"start\": \"node chart.js\" }\n//- chart.js\n",
        "chart.js",
        "lib/",
        r#"
//- lib/chart.js
//- package.json
{ "name": "chart.js", "main": "lib/chart.js", "start": "node lib/chart.js" }
"#,
    );
}

#[test]
fn a_command_is_not_taken_for_one_path() {
    check(
        r#"
//- apps/a/package.json
{ "build": "tsc -p ../../tools/b.json", "lint": "src/*.ts ../../tools/*.json" }
//- apps/a/src/main.ts
//- apps/a/tools/b.json
//- tools/b.json
"#,
        "tools",
        "setup",
        r#"
//- apps/a/package.json
{ "build": "tsc -p ../../setup/b.json", "lint": "src/*.ts ../../setup/*.json" }
//- setup/b.json
"#,
    );
}

#[test]
fn a_path_with_spaces_and_brackets_is_followed_whole() {
    check(
        r#"
//- Shop.csproj
<None Include="keys\b.snk;Old keys (2)\a.snk" /><Key>Old keys (2)/a.snk</Key><None Include="My keys\b.snk" />
//- Old keys (2)/a.snk
//- My keys/b.snk
//- keys/b.snk
"#,
        "Old keys (2)/a.snk",
        "New keys/",
        r#"
//- New keys/a.snk
//- Shop.csproj
<None Include="keys\b.snk;New keys\a.snk" /><Key>New keys/a.snk</Key><None Include="My keys\b.snk" />
"#,
    );
}

#[test]
fn a_python_module_is_followed_by_dotted_names_patches_and_entry_points() {
    check(
        r#"
//- pyproject.toml
scripts = { shop = "shop.cart:main" }
//- src/shop/__init__.py
from . import cart
//- src/shop/cart.py
from .tax import RATE
//- src/shop/tax.py
RATE = 1
//- tests/test_cart.py
import shop.cart
patch("shop.cart.RATE", shop.cart.RATE)
"#,
        "src/shop/cart.py",
        "src/shop/sales/basket.py",
        r#"
//- pyproject.toml
scripts = { shop = "shop.sales.basket:main" }
//- src/shop/__init__.py
from .sales import basket as cart
//- src/shop/sales/__init__.py
//- src/shop/sales/basket.py
from ..tax import RATE
//- tests/test_cart.py
import shop.sales.basket
patch("shop.sales.basket.RATE", shop.sales.basket.RATE)
"#,
    );
}

#[test]
fn the_file_of_a_python_package_moves_alone_only_if_it_is_alone() {
    let refused = moved("//- shop/__init__.py\n//- shop/cart.py\n", "shop/__init__.py", "shop/core.py").1;
    assert_eq!(refused.err().unwrap().code, Code::Refused);
    check(
        "//- shop/__init__.py\nRATE = 1\n//- main.py\nfrom shop import RATE\n",
        "shop/__init__.py",
        "store.py",
        "\n//- main.py\nfrom store import RATE\n//- store.py\nRATE = 1\n",
    );
}

#[test]
fn a_go_file_cannot_leave_the_private_names_that_it_uses() {
    let files = "//- go.mod\nmodule m\n//- a/a.go\npackage a\nvar A = b\n//- a/b.go\npackage a\nvar b = 1\n";
    let (_fixture, draft) = moved(files, "a/a.go", "c/");
    assert_objects(&draft.unwrap(), "NotExported");
}

#[test]
fn a_rust_module_takes_its_submodules_and_its_condition_along() {
    check(
        r#"
//- Cargo.toml
[package]
name = "shop-core"
//- src/lib.rs
#[cfg(unix)]
pub mod cart;
mod tax;
//- src/cart.rs
mod line;
use super::tax::RATE;
//- src/cart/line.rs
pub struct Line;
//- src/tax.rs
use crate::{cart::Cart, other};
//- tests/cart.rs
use shop_core::cart::Cart;
"#,
        "src/cart.rs",
        "src/basket.rs",
        r#"
//- src/basket.rs
mod line;
use super::tax::RATE;
//- src/basket/line.rs
pub struct Line;
//- src/lib.rs
#[cfg(unix)]
pub mod basket;
mod tax;
//- src/tax.rs
use crate::{basket::Cart, other};
//- tests/cart.rs
use shop_core::basket::Cart;
"#,
    );
}

#[test]
fn a_rust_function_keeps_the_name_that_it_shared_with_its_module() {
    check(
        r#"
//- Cargo.toml
[package]
name = "shop"
//- src/lib.rs
mod work;
fn run() { work::job(); work::job::other(); }
//- src/work/mod.rs
pub mod job;

pub use self::job::job;
//- src/work/job.rs
pub fn job() {}
"#,
        "src/work/job.rs",
        "src/work/task.rs",
        r#"
//- src/lib.rs
mod work;
fn run() { work::job(); work::task::other(); }
//- src/work/mod.rs
pub mod task;

pub use self::task::job;
//- src/work/task.rs
pub fn job() {}
"#,
    );
}

#[test]
fn nothing_moves_onto_a_file_into_itself_or_out_of_the_project() {
    let code = |from, to| moved("//- a/x.py\n//- b.py\n", from, to).1.err().unwrap().code;
    assert_eq!(code("a/x.py", "b.py"), Code::Conflict);
    assert_eq!(code("a", "a/inner"), Code::InvalidArgument);
    assert_eq!(code("a/y.py", "c.py"), Code::NotFound);
    assert!(moved("//- b.py\n", "b.py", "../b.py").1.is_err());
}
