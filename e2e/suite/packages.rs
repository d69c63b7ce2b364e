//! `diff_package_api` on packages that the real `dotnet` packs and restores.

use serde_json::json;
use symbridge_tests::{assert_holds, assert_lacks};

use crate::servers::{on_csharp_servers, stop, with_csharp_server};
use crate::support::{dotnet, fixture};

const DIFFERENCES: &str = "\
breaking:
Acme.IDial
  added void Zero(), which derived types must implement
Acme.Scale
  changed List<int> History(): its type was List<int>, and is List<long>
  changed void Label(string text): the name of parameter 1 was text, and is caption
  changed int Limit: no longer settable in an initializer; no longer writable
  changed T Pick<T>(T one): now constrained by T : class
  changed protected void Settle(): no longer overridable
  changed void Stack(int height) to void Stack(int height, bool neatly = true); \
    calls still compile, but built code needs a rebuild
  removed void Tare()
  changed int Weigh(string item) to long Weigh(string item, Unit unit)
Acme.Spring
  removed class Spring
Acme.Tray
  changed class Tray: now sealed
Acme.Unit
  changed static Unit Pound: its value was 1, and is 2
Acme.Weights
  removed class Weights
  removed static int Heft(string item)
named here:
Shop/Till.cs
  7 scale.Tare();
  10 return \"plums\".Heft();
additive:
Acme.Device
  added void Reset()
Acme.Reading
  added class Reading
Acme.Scale
  changed void Old(): now obsolete
  added event Action<int> Weighed
Acme.Unit
  added static Unit Ounce";

on_csharp_servers!(an_upgrade_shows_what_it_breaks_and_where);

fn an_upgrade_shows_what_it_breaks_and_where(server: &str) {
    let sandbox = with_csharp_server(fixture("scales-csharp"), server);
    let cache = sandbox.outside().join("packages");
    let sandbox = sandbox.with_env("NUGET_PACKAGES", cache);
    std::fs::create_dir(sandbox.outside().join("feed")).unwrap();
    for version in ["-p:Version=1.0.0", "-p:Version=2.0.0"] {
        dotnet(&sandbox, &["pack", "Package", version, "-o", "../feed"]);
    }
    std::fs::remove_dir_all(sandbox.root.join("Package")).unwrap();
    dotnet(&sandbox, &["restore"]);

    let mut mcp = sandbox.serve();
    let answer = mcp.call("diff_package_api", json!({ "package": "Acme.Scales", "to_version": "2.0" }));
    assert!(
        answer.starts_with("14 breaking changes and 5 additive in Acme.Scales 1.0.0 (net10.0) to 2.0.0"),
        "{answer}"
    );
    assert_holds(&answer, "2 lines here may be affected (complete)");
    assert_holds(&answer, DIFFERENCES);

    let by_name = json!({ "package": "acme.scales", "to_version": "2.0", "mode": "syntax" });
    let answer = mcp.call("diff_package_api", by_name);
    assert_lacks(&answer, "named here");
    assert_holds(&answer, "\n  9 Tare();");
    let answer = mcp.error("diff_package_api", json!({ "package": "Acme.Scales", "to_version": "3.0" }));
    assert_holds(&answer, "which has only 1.0.0, 2.0.0");
    stop(mcp);
}
