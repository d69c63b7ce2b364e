use symbridge_fixture::Fixture;

use super::*;

/// Returns the offers for the lines of `text` that end in ` #|`, with that text without those marks.
fn offers_for(fixture: &Fixture, text: &str) -> (Vec<Offer>, Document) {
    let start = text[..text.find(" #|").unwrap()].rfind('\n').map_or(0, |end| end + 1);
    let start = text.len() - text[start..].trim_start().len();
    let end = text[..text.rfind(" #|").unwrap()].replace(" #|", "").len();
    fixture.write("shop/cart.py", text.replace(" #|", ""));
    let document = fixture.document("shop/cart.py");
    let faulty = free_names(&Parsed::of(document.clone()).unwrap());
    (offers(&fixture.query(), document.clone(), Span::new(start, end), &faulty), document)
}

/// Takes the action `title`, with a server that knows the `types` of some names wherever they stand.
fn take(text: &str, title: &str, types: &[(&str, &str)]) -> Result<String> {
    let fixture = Fixture::new(
        "//- shop/__init__.py\n//- shop/cart.py\n//- shop/tax.py\nfrom pathlib import Path\n\ndef with_tax(): pass\n",
    );
    let (offers, document) = offers_for(&fixture, text);
    let mut hovers = Hovers::new();
    for (name, shown) in types {
        for (offset, _) in document.source.text().match_indices(name) {
            hovers.insert(offset as u32, format!("```python\n(variable) {name}: {shown}\n```"));
        }
    }
    let titles: Vec<&String> = offers.iter().map(|offer| &offer.title).collect();
    let offer = offers.iter().find(|offer| offer.title.starts_with(title));
    let mut draft = Draft::new(fixture.workspace.clone(), String::new());
    offer.ok_or_else(|| Code::NotFound.error(format!("{titles:?}")))?.write(&mut draft, &document, &hovers)?;
    Ok(draft.document(&document.path)?.source.text().to_owned())
}

#[track_caller]
fn check(title: &str, text: &str, expected: &str) {
    assert_eq!(take(text, title, &[]).unwrap(), expected);
}

#[track_caller]
fn check_refused(title: &str, text: &str, reason: &str) {
    let error = take(text, title, &[]).unwrap_err().to_string();
    assert!(error.contains(reason), "{error}");
}

#[test]
fn a_function_takes_what_the_lines_read_and_returns_what_later_lines_read() {
    check(
        "Extract function",
        "G = 1\n\n\n# Sums.\n@cache\ndef f(a, b):\n    c = a + G #|\n    d = [c for a in b] #|\n    e = d  # last #|\n    return d, e\n",
        "G = 1\n\n\ndef _extracted(a, b):\n    c = a + G\n    d = [c for a in b]\n    e = d  # last\n    return d, e\n\n\n\
         # Sums.\n@cache\ndef f(a, b):\n    d, e = _extracted(a, b)\n    return d, e\n",
    );
}

#[test]
fn a_variable_that_is_set_only_sometimes_or_for_the_next_round_goes_in_and_out() {
    check(
        "Extract function",
        "def f(a):\n    b = 0\n    if a: #|\n        b = 1\n    return b\n",
        "def _extracted(a, b):\n    if a:\n        b = 1\n    return b\n\n\ndef f(a):\n    b = 0\n    b = _extracted(a, b)\n    return b\n",
    );
    check(
        "Extract function",
        "def f(n):\n\twhile n:\n\t\tn -= 1 #|\n",
        "def _extracted(n):\n\tn -= 1\n\treturn n\n\n\ndef f(n):\n\twhile n:\n\t\tn = _extracted(n)\n",
    );
}

#[test]
fn what_goes_in_and_out_follows_loops_swallowed_errors_and_inner_scopes() {
    let check_call = |body: &str, call: &str| {
        let result = take(&format!("def f(a):\n{body}\n"), "Extract function", &[]).unwrap();
        assert!(result.contains(&format!("  {call}\n")), "{result}");
    };
    check_call("  for r in a:\n    p = None\n    for c in r:\n      g(p)\n      p = c #|", "p = _extracted(c)");
    check_call("  for r in a:\n    p = None\n    g(p)\n    p = r #|", "_extracted(r)");
    check_call("  x = None\n  with suppress(E): #|\n    x = a[0]\n  return x", "x = _extracted(x, a)");
    check_call("  class A: #|\n    def a(self): return a\n  return A", "A = _extracted(a)");
    check_call("  b = 0\n  if a: #|\n    b = 1\n  def g(): return b #|\n  return g", "g = _extracted(a, b)");
}

#[test]
fn a_method_is_extracted_as_a_method_of_its_kind_after_all_its_namesakes() {
    check(
        "Extract function",
        "class A:\n  @property\n  def p(self):\n    return self.__q #|\n  @p.setter\n  def p(self, v): pass\n",
        "class A:\n  @property\n  def p(self):\n    return self.__extracted()\n  @p.setter\n  def p(self, v): pass\n\n  \
         def __extracted(self):\n    return self.__q\n",
    );
    check(
        "Extract function",
        "class A:\r\n  @classmethod\r\n  async def p(cls, a):\r\n    await cls.q(a) #|\r\n",
        "class A:\r\n  @classmethod\r\n  async def p(cls, a):\r\n    await cls.__extracted(a)\r\n\r\n  @classmethod\r\n  \
         async def __extracted(cls, a):\r\n    await cls.q(a)\r\n",
    );
}

#[test]
fn the_lines_of_a_string_keep_their_spaces() {
    check(
        "Extract function",
        "def f(a):\n  if a:\n    g(\"\"\"x #|\n      y\"\"\",\n      a)\n",
        "def _extracted(a):\n  g(\"\"\"x\n      y\"\"\",\n    a)\n\n\ndef f(a):\n  if a:\n    _extracted(a)\n",
    );
}

#[test]
fn annotations_are_copied_or_written_with_the_names_that_the_file_has() {
    let text = "import re\n\nclass Cart:\n  def f(self, size: Size, rule: re.Pattern) -> None:\n    \
        other = me()\n    word = g(size, other) #|\n    found = rule.all() #|\n    odd = 1 #|\n    print(word, found, odd)\n";
    let types = [
        ("size", "int"),
        ("other", "Cart"),
        ("word", "Literal['a', 'b']"),
        ("found", "Iterator[Pattern[Unknown]]"),
        ("odd", "Foreign"),
    ];
    let result = take(text, "Extract function", &types).unwrap();
    let header = "(self, size: Size, other: \"Cart\", rule: re.Pattern) -> tuple[str, Iterator[re.Pattern[Any]], Any]:";
    assert!(result.contains(header) && result.contains("from typing import Any, Iterator\n"), "{result}");
}

#[test]
fn lines_that_would_behave_differently_in_a_function_are_refused() {
    let refused = |body: &str, reason: &str| check_refused("Extract function", &format!("def f(a):\n{body}\n"), reason);
    refused("  if a: #|\n    return 1\n  return 2", "return only sometimes");
    refused("  yield a #|", "yield");
    refused("  for b in a:\n    if b: #|\n      break", "leave a loop");
    refused("  if a:\n    b = 1\n  if a: #|\n    print(b)", "b may have no value");
    refused("  if a: #|\n    b = 1\n  return a and b", "b may have no value");
    refused("  g = lambda: a #|\n  a = 2\n  return g", "shares a");
    refused("  def g(): return a\n  a = 2 #|\n  return g", "shares a");
    refused("  b = 1 #|\n  return g(locals())", "all of its variables");
    refused("  global n\n  n = a #|", "global");
    refused("  def g():\n    nonlocal a\n    a = 1\n  print(g(), a) #|", "nonlocal");
    refused("  try:\n    a = 1 #|\n    g() #|\n  finally:\n    print(a)", "after an error");
    refused("  if a:\n    g() #|\n  h() #|", "[]");
}

#[test]
fn a_value_or_an_argument_becomes_a_variable() {
    check("Extract variable", "def f(a):\n  return a + 1 #|\n", "def f(a):\n  extracted = a + 1\n  return extracted\n");
    check("Extract argument 2", "g(a, k=a #|\n  + 1)\n", "extracted = (a\n  + 1)\ng(a, k=extracted)\n");
    check_refused("Extract argument 2", "g(a.size, a.pop()) #|\n", "argument 1");
    check_refused("Extract argument 1", "import a\na.all[-1].add(a.all.pop()) #|\n", "[]");
    check_refused("Extract variable", "import a\nwhile a.b: #|\n  pass\n", "[]");
}

#[test]
fn a_variable_is_inlined_where_its_value_cannot_change() {
    check("Inline", "def f(a):\n  b = a + 1 #|\n  return b * 2\n", "def f(a):\n  return (a + 1) * 2\n");
    check("Inline", "def f(a):\n  b = 7 #|\n  g(b)\n  return b.real\n", "def f(a):\n  g(7)\n  return (7).real\n");

    let refused = |body: &str, reason: &str| check_refused("Inline", &format!("def f(a):\n{body}\n"), reason);
    refused("  b = a.x #|\n  a.x = 1\n  return b", "another time");
    refused("  b = g() #|\n  return h(), b", "another time");
    refused("  b = g() #|\n  return a and b", "another time");
    refused("  b = Folder() #|\n  run(b.name)", "live");
    refused("  b = 1 #|\n  return b, locals()", "all of its variables");
    refused("  b = [] #|\n  return b, b", "more than once");
    refused("  b = 1 #|\n  b += 1\n  return b", "another value");
}

#[test]
fn a_missing_name_is_imported_from_the_project_or_as_other_files_import_it() {
    check("Add import", "x = with_tax() #|\n", "from shop.tax import with_tax\n\nx = with_tax()\n");
    check("Add import", "x = uuid.uuid4() #|\n", "import uuid\n\nx = uuid.uuid4()\n");
    check_refused("No such action", "while uuid.a or uuid.b: #|\n  pass\n", r#"["Add import: import uuid"]"#);
    check("Add import", "import os\n\nx = Path() #|\n", "import os\nfrom pathlib import Path\n\nx = Path()\n");
}
