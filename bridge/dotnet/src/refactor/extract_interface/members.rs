//! Chooses the members of a type that its interface declares.

use symbridge_base::error::{Code, Result, did_you_mean};
use symbridge_base::phrases::listed;
use symbridge_cache::syntax::{Kind, Modifiers, Symbol, SymbolId, Visibility};

use crate::csharp::ParsedFile;
use crate::refusal::refusal;

/// Every object has these, so an interface need not declare them.
const OBJECT_METHODS: [&str; 3] = ["ToString", "Equals", "GetHashCode"];
/// How many members an error offers to choose from.
const MAX_CHOICES: usize = 40;

/// One declaration of the type. A partial type has several.
pub(super) struct Part {
    pub(super) file: ParsedFile,
    pub(super) id: SymbolId,
}

#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub(super) file: &'a ParsedFile,
    pub(super) id: SymbolId,
}

impl Part {
    pub(super) fn symbol(&self) -> &Symbol {
        self.file.symbol(self.id)
    }
}

impl<'a> Member<'a> {
    pub(super) fn symbol(self) -> &'a Symbol {
        self.file.symbol(self.id)
    }

    fn can_be_in_interface(self) -> bool {
        let symbol = self.symbol();
        let is_public_instance_member = matches!(symbol.kind, Kind::Method | Kind::Property | Kind::Event)
            && symbol.visibility == Visibility::Public
            && !symbol.has(Modifiers::STATIC);
        // The `X` of `record Point(int X)` is a property too.
        is_public_instance_member || self.file.declaration(self.id).is_ok_and(|node| node.kind() == "parameter")
    }
}

/// Returns the members with the `chosen` names. If no name is chosen, it returns all that an interface can declare.
///
/// `owner` is the name path of the type, for errors.
pub(super) fn choose_members<'a>(parts: &'a [Part], chosen: &[String], owner: &str) -> Result<Vec<Member<'a>>> {
    let mut eligible = Vec::new();
    for Part { file, id } in parts {
        let children = file.document.outline.children(Some(*id)).map(|id| Member { file, id });
        eligible.extend(children.filter(|member| member.can_be_in_interface()));
    }
    expect_known(&eligible, chosen, owner)?;

    let mut members = Vec::new();
    for (index, &member) in eligible.iter().enumerate() {
        if is_wanted(member.symbol(), chosen) && !is_second_half(member.symbol(), &eligible[..index]) {
            members.push(member);
        }
    }
    if members.is_empty() {
        return Err(refusal(format!("{owner} has no public instance method, property or event")));
    }
    Ok(members)
}

/// Fails if one of the `chosen` names is that of no `eligible` member.
fn expect_known(eligible: &[Member<'_>], chosen: &[String], owner: &str) -> Result<()> {
    let names: Vec<&str> = eligible.iter().map(|member| &*member.symbol().name).collect();
    let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.trim())) else { return Ok(()) };
    let guess = did_you_mean(unknown, names.iter().copied());
    let known = listed(&names, MAX_CHOICES);
    Err(Code::NotFound.error(format!("{owner} has no public instance member {unknown}.{guess} Choose from: {known}")))
}

fn is_wanted(member: &Symbol, chosen: &[String]) -> bool {
    if chosen.is_empty() {
        let overrides_object = OBJECT_METHODS.contains(&&*member.name) && member.has(Modifiers::OVERRIDE);
        return !overrides_object;
    }
    chosen.iter().any(|name| name.trim() == &*member.name)
}

/// Whether `member` is a partial method or property whose other declaration is among the `earlier` members. The
/// interface declares it once.
fn is_second_half(member: &Symbol, earlier: &[Member<'_>]) -> bool {
    let mut earlier = earlier.iter().map(|other| other.symbol());
    member.is_partial && earlier.any(|other| other.name == member.name && other.parameters == member.parameters)
}
