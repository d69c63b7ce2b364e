//! Sources in a code page: the server and symbridge must read the same text.

use serde_json::json;
use symbridge_tests::{Sandbox, assert_holds};

use super::{project, repository};
use crate::servers::stop;

/// こんにちは and 表 in Shift-JIS. The latter ends in the byte of a backslash.
const GREETING: &[u8] = b"\x82\xb1\x82\xf1\x82\xc9\x82\xbf\x82\xcd";
const TABLE: &[u8] = b"\x95\x5c";

fn user(word: &[u8], name: &str) -> Vec<u8> {
    let use_of = |before: &str| format!("{before}Lib.{name}").into_bytes();
    let comment = [b"/// <summary>", word, &use_of(" <see cref=\""), b"\"/></summary>\n"].concat();
    [&comment, &b"class User { string F() => \""[..], word, &use_of("\" + "), b"(); }\n"].concat()
}

fn japanese(word: &[u8], has_setting: bool) -> Sandbox {
    let sandbox = repository(&[
        ("Lib.csproj", &project("<CodePage>932</CodePage>", "")),
        ("Lib.cs", "static class Lib { public static int Total() => 1; }\n"),
    ]);
    sandbox.write("User.cs", user(word, "Total"));
    if has_setting {
        sandbox.write(".symbridge/project.yml", "encoding: shift_jis\n");
    }
    sandbox
}

#[test]
#[cfg_attr(lacks = "dotnet", ignore = "needs dotnet")]
fn a_rename_hits_its_columns_or_is_refused_for_the_encoding() {
    for (word, has_setting) in [(GREETING, true), (TABLE, true), (GREETING, false), (TABLE, false)] {
        let sandbox = japanese(word, has_setting);
        let mut mcp = sandbox.serve();
        assert_holds(&mcp.call("check_compilation", json!({})), "clean: 0 errors");
        let answer = mcp.try_call("rename_symbol", json!({ "name_path": "Total", "new_name": "Grand" }));
        let expected = user(word, if answer.is_error { "Total" } else { "Grand" });
        assert_eq!(std::fs::read(sandbox.root.join("User.cs")).unwrap(), expected, "{}", answer.text);
        assert!(!answer.is_error || !has_setting && answer.text.contains("`encoding`"), "{}", answer.text);
        stop(mcp);
    }
}
