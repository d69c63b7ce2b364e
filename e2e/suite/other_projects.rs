//! Projects that the fixtures of every server do not cover: PHP with intelephense, and Java with Maven.

use std::path::Path;

use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks};

use crate::completeness::references;
use crate::servers::{SETTINGS, stop};
use crate::support::project;
use crate::verdicts::{assert_breaks, assert_clean, preview};

#[test]
#[cfg_attr(any(lacks = "--slow", lacks = "intelephense"), ignore = "needs --slow and intelephense")]
fn intelephense_is_used_if_it_is_installed() {
    let sandbox = project(
        r"
//- src/Cart.php
<?php
namespace Shop;
class Cart { public function total(): int { return 1; } }
class Bill { public function total(): int { return 2; } }
//- src/till.php
<?php
use Shop\{Bill, Cart as Basket};
echo (new Basket())->total();
echo (new Bill())->total();
",
    );
    let mut mcp = sandbox.serve();
    let found = references(&mut mcp, "Cart/total");
    assert_holds(&found, "1 reference to Cart/total in 1 file (complete)");
    assert_lacks(&found, "Bill");

    sandbox.write("src/more.php", "<?php\necho (new \\Shop\\Cart())->total();\n");
    assert_holds(&references(&mut mcp, "Cart/total"), "2 references to Cart/total in 2 files (complete)");
    let before = sandbox.read("src/Cart.php");
    let refusal = mcp.error("rename_symbol", json!({ "name_path": "Cart/total", "new_name": "sum" }));
    assert_holds(&refusal, "intelephense does not support renaming");
    assert_eq!(sandbox.read("src/Cart.php"), before);
}

/// Returns the `pom.xml` above the modules. It pins the plugins, since `repository` lacks Maven's default versions.
fn parent_pom(repository: &Path) -> String {
    let mut plugins = String::new();
    for plugin in ["maven-compiler-plugin", "maven-resources-plugin"] {
        // The folders of other versions only point to the one that has the plugin itself.
        let versions = std::fs::read_dir(repository.join("org/apache/maven/plugins").join(plugin)).unwrap();
        for entry in versions.flatten() {
            let version = entry.file_name().into_string().unwrap();
            if entry.path().join(format!("{plugin}-{version}.jar")).exists() {
                plugins += &format!("<plugin><artifactId>{plugin}</artifactId><version>{version}</version></plugin>");
                break;
            }
        }
    }
    format!(
        "<project><modelVersion>4.0.0</modelVersion>
           <groupId>shop</groupId><artifactId>all</artifactId><version>1</version><packaging>pom</packaging>
           <modules><module>core</module><module>app</module></modules>
           <properties><maven.compiler.release>17</maven.compiler.release></properties>
           <build><pluginManagement><plugins>{plugins}</plugins></pluginManagement></build>
         </project>"
    )
}

/// Returns the `pom.xml` of the module `name`, which depends on the library at `coordinates`.
fn module_pom(name: &str, [group, artifact, version]: [&str; 3]) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><artifactId>{name}</artifactId>
           <parent><groupId>shop</groupId><artifactId>all</artifactId><version>1</version></parent>
           <dependencies><dependency>
             <groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>
           </dependency></dependencies>
         </project>"
    )
}

#[test]
#[cfg_attr(
    any(lacks = "--slow", lacks = "jdtls", lacks = "maven-repository"),
    ignore = "needs --slow, jdtls and a Maven repository"
)]
fn a_maven_project_is_searched_and_checked_across_its_modules_with_its_libraries() {
    let sandbox = project(
        r#"
//- core/src/main/java/shop/Names.java
package shop;
import org.apache.commons.lang3.StringUtils;
public class Names {
    public static String title(String name) { return StringUtils.capitalize(name); }
}
//- app/src/main/java/shop/app/Main.java
package shop.app;
public class Main {
    public static void main(String[] words) { System.out.println(shop.Names.title("a")); }
}
"#,
    );
    let repository = std::env::var("E2E_MAVEN_REPOSITORY").unwrap();
    sandbox.write("pom.xml", parent_pom(Path::new(&repository)));
    sandbox.write("core/pom.xml", module_pom("core", ["org.apache.commons", "commons-lang3", "debian"]));
    sandbox.write("app/pom.xml", module_pom("app", ["shop", "core", "1"]));
    let offline =
        format!("<settings><offline>true</offline><localRepository>{repository}</localRepository></settings>");
    sandbox.write("settings.xml", offline);
    let maven = json!({
        "import": { "maven": { "offline": { "enabled": true } } },
        "configuration": { "maven": { "userSettings": sandbox.root.join("settings.xml") } },
    });
    let options = json!({ "initialization_options": { "settings": { "java": maven } } });
    sandbox.write(SETTINGS, json!({ "ls_specific_settings": { "java": options } }).to_string());

    let mut mcp = sandbox.serve();
    assert_holds(&references(&mut mcp, "Names/title"), "1 reference to Names/title in 1 file (complete)");
    let path = "core/src/main/java/shop/Names.java";
    assert_clean(&preview(&mut mcp, path, "capitalize", "uncapitalize"));
    assert_breaks(&preview(&mut mcp, path, "capitalize", "capitalise2"), path);
    assert_breaks(
        &preview(&mut mcp, path, "String name", "String name, int width"),
        "app/src/main/java/shop/app/Main.java",
    );
    stop(mcp);
}
