//! Tests the rewriting alone. In place of a server, every `M` is taken for a use of the first one declared.

use symbridge_cache::text::Span;
use symbridge_cache::text::words::find_whole;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;

use super::change::SignatureChange;
use super::parameters::Parameter;
use super::rewrite::{Findings, edits_in};
use super::unresolved::may_be_use;
use crate::csharp::ParsedFile;
use symbridge_refactor::signature::{Alteration, NewParameter};

/// Returns what becomes of the `members` of a class, or else the list of obstacles or the error's message.
fn changed(members: &str, alteration: Alteration) -> String {
    let text = format!("static class C {{\n{members}\n}}");
    let file = ParsedFile::of_text(&text).unwrap();
    let document = &file.document;
    let id = document.outline.symbols.iter().position(|symbol| &*symbol.name == "M" && !symbol.kind.is_type()).unwrap();
    let change = match SignatureChange::new(vec![Parameter::all(&file, id).unwrap()], alteration) {
        Ok(change) => change,
        Err(error) => return error.message,
    };

    let sites = find_whole(&text, "M", &[]).map(|offset| Site::at(document, offset as u32));
    let uses = sites.filter(|site| !site.is_declaration).collect();
    let family = Target { declarations: vec![(document.clone(), id)] };
    let mut findings = Findings::default();
    let mut edits = edits_in(&file, uses, &family, &change, &mut findings).unwrap();
    if !findings.obstacles.is_empty() {
        return format!("{:?}", findings.obstacles.keys());
    }
    edits.take(Span::new(text.find('\n').unwrap() + 1, text.len() - 2), &text)
}

/// Returns what becomes of `calls` to a method with `parameters`.
fn calls(parameters: &str, calls: &str, alteration: Alteration) -> String {
    let text = changed(&format!("int M({parameters}) => 0;\nvoid U() {{ {calls} }}"), alteration);
    text.split_once("void U() { ").map_or(&*text, |(_, calls)| calls.strip_suffix(" }").unwrap()).to_owned()
}

fn order(names: &str) -> Alteration {
    Alteration::Reorder(names.split(' ').map(str::to_owned).collect())
}

fn new(argument: Option<&str>, default_value: Option<&str>, position: Option<usize>) -> NewParameter {
    let argument = argument.map(str::to_owned);
    let default_value = default_value.map(str::to_owned);
    NewParameter { name: "n".into(), written_type: "int".into(), argument, default_value, position }
}

fn add() -> Alteration {
    Alteration::Add(new(Some("9"), None, None))
}

fn remove(name: &str) -> Alteration {
    Alteration::Remove(name.into())
}

#[test]
fn a_new_argument_finds_its_place_among_named_optional_and_spread_ones() {
    assert_eq!(calls("", "M(); x?.M(); x.y?.z.M<int>();", add()), "M(9); x?.M(9); x.y?.z.M<int>(9);");
    assert_eq!(
        calls("int a, int b = 0", "M(1); M(1, 2); M(1, b: 2); M(b: 2, a: 1);", add()),
        "M(1, 9); M(1, 9, 2); M(1, 9, b: 2); M(b: 2, a: 1, n: 9);"
    );
    assert_eq!(calls("int a, params int[] r", "M(1); M(1, 2, 3);", add()), "M(1, 9); M(1, 9, 2, 3);");
    assert_eq!(calls("int a = 0", "M(); M(1);", Alteration::Add(new(Some("9"), Some("0"), None))), "M(n: 9); M(1, 9);");
    assert_eq!(
        calls("int a = 0", "M(); M(1); M(a: 1);", Alteration::Add(new(None, Some("7"), Some(1)))),
        "M(); M(7, 1); M(a: 1);"
    );
}

#[test]
fn an_extension_method_is_called_in_both_ways() {
    assert_eq!(
        calls("this int a, int b, int c", "x.M(1, 2); C.M(x, 1, 2); M(x, 1, 2);", order("a c b")),
        "x.M(2, 1); C.M(x, 2, 1); M(x, 2, 1);"
    );
    assert!(calls("this int a, int b", "", remove("a")).starts_with("the `this` parameter"));
}

#[test]
fn side_effects_keep_their_order() {
    let reordered = |text| calls("int a, int b", text, order("b a"));
    assert_eq!(reordered("M(x, y.Z); M(F(), 1); M(1, b: 2);"), "M(y.Z, x); M(1, F()); M(a: 1, b: 2);");
    assert_eq!(
        reordered("M(F(), G()); M(i++, i); M(M(x, y), z);"),
        "M(a: F(), b: G()); M(a: i++, b: i); M(a: M(y, x), b: z);"
    );
    assert_eq!(calls("int a, int b, params int[] r", "M(F(), G(), 1);", order("b a r")), "[NeedsNamedArguments]");
    assert_eq!(calls("int a, int b", "M(F(), 1);", remove("a")), "[DropsSideEffect]");
}

#[test]
fn layout_and_comments_stay() {
    let call = "M(\n  x, // first\n  /* second */ y);";
    assert_eq!(calls("int a, int b", call, order("b a")), "M(\n  /* second */ y,\n  x // first\n  );");
    assert_eq!(calls("int a, int b", call, add()), "M(\n  x, // first\n  /* second */ y,\n  9);");
    assert_eq!(
        calls("int a, int b", "M( x, y ); M(\n#if A\n1\n#else\nM(2, 3)\n#endif\n, 4);", add()),
        "[UnreadableArguments]"
    );
    assert_eq!(
        calls("int a, int b", "\n#if A\nM( 1, 2 );\n#else\nM(3, 4);\n#endif\n", remove("a")),
        "\n#if A\nM( 2 );\n#else\nM(4);\n#endif\n"
    );
}

#[test]
fn what_cannot_be_rewritten_is_an_obstacle() {
    assert_eq!(calls("int a", "Run(M);", add()), "[UsedAsDelegate]");
    assert_eq!(calls("int a", "Log(nameof(M), nameof(C.M));", add()), "Log(nameof(M), nameof(C.M));");
    assert_eq!(changed("int M(int a) => a;", remove("a")), "[StillUsed]");
    assert_eq!(changed("int M(int a) => this.a + M(a) + F(a: 1);", remove("a")), "int M() => this.a + M() + F(a: 1);");
    assert_eq!(changed("int n; int M() => n;", add()), "[NameInUse]");
    assert!(calls("int a, int b = 0", "", order("b a")).starts_with("an optional parameter"));
    for text in ["1, 2", "1); Run(2", "1 //", "n: 1"] {
        assert!(calls("", "", Alteration::Add(new(Some(text), None, None))).starts_with("argument is"), "{text}");
    }
}

#[test]
fn an_unresolved_name_is_ruled_out_by_its_syntax() {
    let text =
        "class C { public static int M(int a) => 0; void U() { M(1); Run(M); M(1, 2); M.X(1); S.M.X(); F().M(1); } }";
    let file = ParsedFile::of_text(text).unwrap();
    let family = Target { declarations: vec![(file.document.clone(), 1)] };
    let change = SignatureChange::new(vec![Parameter::all(&file, 1).unwrap()], add()).unwrap();
    let uses = find_whole(text, "M", &[]).skip(1);
    let verdicts: Vec<bool> = uses.map(|at| may_be_use(&file, at as u32, &family, &change)).collect();
    assert_eq!(verdicts, [true, true, false, false, false, false]);
}

#[test]
fn a_call_gets_the_nearest_token_that_it_can_see() {
    let token = Alteration::AddToken(NewParameter { name: "t".into(), ..NewParameter::default() });
    let before = "void M() => M();\nvoid A(CancellationToken a) { M(); var b = cts.Token; Run(() => M()); Run(static () => M()); Run(ct => M()); }\n\
        void B(CancellationToken? c) { var d = parser.Token; M(); }";
    let after = "void M(CancellationToken t = default) => M(t);\nvoid A(CancellationToken a) { M(a); var b = cts.Token; Run(() => M(b)); Run(static () => M()); Run(ct => M(ct)); }\n\
        void B(CancellationToken? c) { var d = parser.Token; M(); }";
    assert_eq!(changed(before, token), after);
}

#[test]
fn doc_comments_follow() {
    let before = "/// <paramref name=\"a\"/>\n/// <param name=\"a\">A,\n/// long</param>\n/// <param name=\"b\">As <see cref=\"M(int, Map{K, V})\"/></param>\nvoid M(int a, Map<K, V> b) { }";
    assert_eq!(
        changed(before, remove("a")),
        "/// <c>a</c>\n/// <param name=\"b\">As <see cref=\"M(Map{K, V})\"/></param>\nvoid M(Map<K, V> b) { }"
    );
    assert!(
        changed(before, order("b a"))
            .contains("\"M(Map{K, V}, int)\"/></param>\n/// <param name=\"a\">A,\n/// long</param>\nvoid")
    );
    assert!(changed(before, add()).contains("Map{K, V}, int)\"/></param>\n/// <param name=\"n\"></param>\nvoid"));
}

#[test]
fn a_constructor_is_called_with_or_without_parentheses() {
    let before = "class M { public M(int a = 0) { } }\n[M(1, Order = 2)] void U() { new M(1); new M { }; }";
    let after =
        "class M { public M(int n, int a = 0) { } }\n[M(9, 1, Order = 2)] void U() { new M(9, 1); new M(9) { }; }";
    assert_eq!(changed(before, add()), after);
}

#[test]
fn an_explicit_implementation_gets_no_default_value() {
    assert_eq!(changed("void I.M() { }", Alteration::Add(new(None, Some("0"), None))), "void I.M(int n) { }");
}
