//! Tests of how a Razor file's blocks are found.

use crate::syntax::{Grammar, Outline, outline};
use crate::text::{RelPath, Source};

fn outline_of(text: &str) -> Outline {
    let grammar = Grammar::for_path(&RelPath::parse("Cart.razor")).unwrap();
    outline(grammar, &Source::new(text.to_owned()))
}

fn names(text: &str) -> String {
    outline_of(text).symbols.iter().map(|symbol| &*symbol.name).collect::<Vec<_>>().join(" ")
}

#[test]
fn braces_and_quotes_that_are_not_code_do_not_end_a_block() {
    let members = [
        r#"string a = "}\"}";"#,
        r#"string a = @"}""\";"#,
        r#"string a = $"{{{(true ? "}" : "{")}";"#,
        r#"string a = $@"{1}""}}";"#,
        r#"string a = $$"""}"{{1}}""";"#,
        r"char[] a = ['}', '\'', '\\', '}'];",
        "int a; /* } */ // it's }\n",
        "int a;\n#region it's }\n#endregion\n",
        "int a; @* it's } *@",
        "object a = @<p>it's } é</p>;",
        "object a = @<div><div>\"</div> @* </div> *@ }</div>;",
        r#"object a = @<Row Click="() => Add()" Text="@("\"/>")" />;"#,
        "object a = @<br>;",
        "void a() { <p>it's</p> <hr> <!-- it's } --> @if (true) { <text>}</text> } }",
        "void a() { @: it's }\n }",
        "bool a(int x, int p) { return x <p; }",
    ];
    for member in members {
        let text = format!("@code {{ {member} int b; }}\n<p>int c;</p>");
        assert_eq!(names(&text), "a b", "{member}");
        assert_eq!(outline_of(&text).unread, [], "{member}");
    }
}

#[test]
fn only_a_directive_opens_a_block() {
    for text in ["@@code { int a; }", "@* @code { int a; } *@", "me@code { int a; }", "@coder { int a; }", "@code"] {
        assert_eq!(names(text), "", "{text}");
    }
    assert_eq!(names("@{ var any = \"@*\"; } @functions{int a;} @* *@"), "a");
}

#[test]
fn an_error_is_no_damage_and_stays_in_its_block() {
    let text = "@code { int a; void Broken( { } }\n@code { int b; }";
    let outline = outline_of(text);
    assert_eq!(outline.damage, []);
    assert_ne!(outline.unread, []);
    assert!(outline.symbols.iter().any(|symbol| symbol.extent.of(text) == "int b;"));
}

/// Quadratic time would take minutes.
#[test]
fn what_is_never_closed_is_read_once() {
    let count = 200_000;
    assert_eq!(names(&" @* ".repeat(count)), "");
    assert_eq!(names(&format!("@code {{ void a() {{\n{} }} }}", "<p>\n".repeat(count))), "a");
    // Strings in each other's holes must not use up the stack.
    outline_of(&format!("@code {{ string a = {}", "$\"{".repeat(1000)));
}
