//! Moves the member `M` of `Old.cs` to the class `New` of `New.cs`.
//!
//! In place of a server, each name is taken to mean the first declaration that has it.

use symbridge_base::error::Result;
use symbridge_cache::index::Document;
use symbridge_cache::text::words::words;
use symbridge_edit::{Draft, Objection};
use symbridge_navigate::links::Endpoint;
use symbridge_navigate::occurrences::Site;

use super::model::{Move, Name};
use super::plan::{identifiers_in, write_edits};
use super::preconditions;
use crate::refactor::fixtures::{changed_files, project, target};

#[track_caller]
fn check(fixture: &str, expected: &str) {
    let draft = plan(fixture).unwrap();
    assert!(draft.objections.is_empty(), "{:?}", draft.objections);
    assert_eq!(changed_files(draft), expected);
}

/// Checks the first line of the error.
#[track_caller]
fn check_refused(fixture: &str, expected: &str) {
    let Err(error) = plan(fixture) else { panic!("the move was planned") };
    assert_eq!(error.message.lines().next(), Some(expected));
}

fn plan(files: &str) -> Result<Draft> {
    let fixture = project(files);
    let query = fixture.query();
    let member = target(&fixture, "Old.cs", "M");
    let destination = target(&fixture, "New.cs", "New");
    preconditions::check(&query, &member, &destination)?;

    let paths = files.lines().filter_map(|line| line.strip_prefix("//- "));
    let documents: Vec<Document> = paths.map(|path| fixture.document(path)).collect();
    let mut names = Vec::new();
    for site in identifiers_in(&member)? {
        let name = words(&member.document().source.text()[site.offset as usize..]).next().unwrap();
        let declaration = occurrences(&documents, name).into_iter().find(|site| site.is_declaration);
        names.push(Name { site, meaning: declaration.map(Endpoint::At) });
    }
    let mut uses = occurrences(&documents, "M");
    uses.retain(|site| !site.is_declaration);
    for document in &documents {
        for (dot, _) in document.source.text().match_indices(".M\"/>") {
            uses.push(Site { is_prose: true, ..Site::at(document, dot as u32 + 1) });
        }
    }
    Ok(write_edits(&query, &Move { member, destination, uses, names }, Vec::new())?.draft)
}

fn occurrences(documents: &[Document], name: &str) -> Vec<Site> {
    let mut sites = Vec::new();
    for document in documents {
        let spans = document.outline.occurrences(document.grammar, document.source.text(), name);
        sites.extend(spans.into_iter().map(|span| Site::at(document, span.start)));
    }
    sites
}

#[test]
fn a_static_member_and_what_it_uses_get_their_types_and_the_access_they_need() {
    check(
        "//- New.cs\nclass New\n{\n}\n\
         //- Old.cs\nclass Old\n{\n    const int Most = 9;\n    /// <see cref=\"Most\"/>\n    static int M() => Most + Most;\n    int Use() => M() + Old.M();\n}\n",
        "//- New.cs\nclass New\n{\n    /// <see cref=\"Old.Most\"/>\n    internal static int M() => Old.Most + Old.Most;\n}\n\
         //- Old.cs\nclass Old\n{\n    internal const int Most = 9;\n    int Use() => New.M() + New.M();\n}\n",
    );
}

#[test]
fn a_link_that_begins_at_the_global_namespace_gets_the_whole_name() {
    check(
        "//- New.cs\nnamespace Shop;\nclass New\n{\n}\n\
         //- Old.cs\nnamespace Shop;\n/// <see cref=\"global::Shop.Old.M\"/> <see cref=\"Shop.Old.M\"/>\nclass Old\n{\n    public static int M() => 0;\n    int other;\n}\n",
        "//- New.cs\nnamespace Shop;\nclass New\n{\n    public static int M() => 0;\n}\n\
         //- Old.cs\nnamespace Shop;\n/// <see cref=\"global::Shop.New.M\"/> <see cref=\"New.M\"/>\nclass Old\n{\n    int other;\n}\n",
    );
}

#[test]
fn the_callers_of_an_extension_method_import_its_new_namespace() {
    check(
        "//- New.cs\nnamespace B;\nstatic class New\n{\n}\n\
         //- Old.cs\nnamespace A;\nstatic class Old\n{\n    public static int M(this int a) => 0;\n    static int Use() => 1.M();\n}\n",
        "//- New.cs\nusing A;\n\nnamespace B;\nstatic class New\n{\n    public static int M(this int a) => 0;\n}\n\
         //- Old.cs\nusing B;\n\nnamespace A;\nstatic class Old\n{\n    static int Use() => 1.M();\n}\n",
    );
}

#[test]
fn a_private_instance_member_becomes_protected_in_the_base_class() {
    check(
        "//- New.cs\nclass New\n{\n}\n//- Old.cs\nclass Old : New\n{\n    private int M() => 0;\n    int Use() => M();\n}\n",
        "//- New.cs\nclass New\n{\n    protected int M() => 0;\n}\n//- Old.cs\nclass Old : New\n{\n    int Use() => M();\n}\n",
    );
}

#[test]
fn an_instance_member_cannot_leave_behind_what_it_uses() {
    let draft =
        plan("//- New.cs\nclass New { }\n//- Old.cs\nclass Old : New\n{\n    int total;\n    int M() => total;\n}\n");
    assert!(matches!(draft.unwrap().objections[..], [Objection::UsesMembersLeftBehind { .. }]));
}

#[test]
fn a_type_that_the_destination_has_a_namesake_for_is_an_objection() {
    let draft = plan(
        "//- Old.cs\nnamespace A;\nclass Item { }\nclass Old\n{\n    static Item M() => null;\n}\n\
         //- New.cs\nnamespace B;\nclass Item { }\nclass New { }\n",
    );
    assert!(matches!(draft.unwrap().objections[..], [Objection::NamesChangeMeaning { .. }]));
}

#[test]
fn a_move_that_cannot_work_is_refused() {
    check_refused(
        "//- New.cs\nclass New { }\n//- Old.cs\nclass Old { int M() => 0; }\n",
        "Old/M needs an instance of Old, so it can move only to a base class, which New is not",
    );
    check_refused(
        "//- New.cs\nclass New { }\n//- Old.cs\nclass Old : New, I { int I.M() => 0; }\n",
        "Old/M overrides or implements another member",
    );
    check_refused(
        "//- New.cs\n#if X\nclass New { }\n#endif\n//- Old.cs\nclass Old { static int M() => 0; }\n",
        "New is compiled only under #if X, and Old/M also without",
    );
}
