//! The tables of one assembly, and its types as C# writes them.

use std::collections::HashMap;

use dotscope::metadata::signatures::{TypeSignature, parse_type_spec_signature};
use dotscope::metadata::tables::{
    ConstantRaw, CustomAttributeRaw, ExportedTypeRaw, FieldRaw, GenericParamConstraintRaw, GenericParamRaw,
    InterfaceImplRaw, MemberRefRaw, MethodDefRaw, MethodSemanticsRaw, NestedClassRaw, ParamRaw, TableId, TypeDefRaw,
    TypeRefRaw, TypeSpecRaw,
};
use dotscope::metadata::token::Token;
use dotscope::{CilAssemblyView, ValidationConfig};

/// A damaged file can nest a type in itself.
pub(super) const MAX_DEPTH: usize = 40;

pub(super) struct Assembly {
    view: CilAssemblyView,
    pub(super) types: Vec<TypeDefRaw>,
    pub(super) fields: Vec<FieldRaw>,
    pub(super) methods: Vec<MethodDefRaw>,
    pub(super) parameters: Vec<ParamRaw>,
    pub(super) exported: Vec<ExportedTypeRaw>,
    references: Vec<TypeRefRaw>,
    specifications: Vec<TypeSpecRaw>,
    /// The maps are by the row or token of what their entries belong to.
    pub(super) enclosing: HashMap<u32, u32>,
    pub(super) interfaces: HashMap<u32, Vec<Token>>,
    pub(super) constraints: HashMap<u32, Vec<Token>>,
    pub(super) generics: HashMap<Token, Vec<GenericParamRaw>>,
    constants: HashMap<Token, ConstantRaw>,
    accessed: HashMap<u32, Token>,
    /// The name and the arguments of each.
    attributes: HashMap<Token, Vec<(String, u32)>>,
}

/// How types are written: for a reader, or so that two versions can be compared.
#[derive(Clone, Copy)]
pub(super) enum Manner<'a> {
    /// With the names of the type's and the method's type parameters.
    Short(&'a [String], &'a [String]),
    Exact,
}

fn grouped<K: std::hash::Hash + Eq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> HashMap<K, Vec<V>> {
    let mut groups: HashMap<K, Vec<V>> = HashMap::new();
    pairs.into_iter().for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

/// Rows count from 1.
pub(super) fn row<T>(table: &[T], number: u32) -> Option<&T> {
    table.get((number as usize).checked_sub(1)?)
}

/// The rows of `table` from `first` to those of the next owner.
pub(super) fn run<T>(table: &[T], first: u32, next: Option<u32>) -> &[T] {
    let end = next.map_or(table.len(), |it| (it as usize).saturating_sub(1).min(table.len()));
    table.get((first as usize).saturating_sub(1)..end).unwrap_or_default()
}

impl Assembly {
    pub(super) fn read(bytes: Vec<u8>) -> dotscope::Result<Self> {
        let view = CilAssemblyView::from_mem_with_validation(bytes, ValidationConfig::disabled())?;
        macro_rules! rows {
            ($row:ty) => {
                view.tables()
                    .and_then(|it| it.table::<$row>())
                    .into_iter()
                    .flat_map(|it| it.iter())
                    .collect::<dotscope::Result<Vec<$row>>>()?
            };
        }
        let (applied, members) = (rows!(CustomAttributeRaw), rows!(MemberRefRaw));
        let mut assembly = Self {
            types: rows!(TypeDefRaw),
            fields: rows!(FieldRaw),
            methods: rows!(MethodDefRaw),
            parameters: rows!(ParamRaw),
            exported: rows!(ExportedTypeRaw),
            references: rows!(TypeRefRaw),
            specifications: rows!(TypeSpecRaw),
            enclosing: rows!(NestedClassRaw).iter().map(|it| (it.nested_class, it.enclosing_class)).collect(),
            interfaces: grouped(rows!(InterfaceImplRaw).iter().map(|it| (it.class, it.interface.token))),
            constraints: grouped(rows!(GenericParamConstraintRaw).iter().map(|it| (it.owner, it.constraint.token))),
            generics: grouped(rows!(GenericParamRaw).into_iter().map(|it| (it.owner.token, it))),
            constants: rows!(ConstantRaw).into_iter().map(|it| (it.parent.token, it)).collect(),
            accessed: rows!(MethodSemanticsRaw).iter().map(|it| (it.method, it.association.token)).collect(),
            attributes: HashMap::new(),
            view,
        };
        let named = |it: &CustomAttributeRaw| {
            let class = match it.constructor.tag {
                TableId::MemberRef => row(&members, it.constructor.row)?.class.token,
                _ => {
                    row(
                        &assembly.types,
                        assembly.types.partition_point(|owner| owner.method_list <= it.constructor.row) as u32,
                    )?
                    .token
                }
            };
            Some((it.parent.token, (assembly.path_of(class).pop()?.1.to_owned(), it.value)))
        };
        assembly.attributes = grouped(applied.iter().filter_map(named));
        Ok(assembly)
    }

    pub(super) fn string(&self, index: u32) -> &str {
        self.view.strings().and_then(|it| it.get(index as usize).ok()).unwrap_or_default()
    }

    pub(super) fn blob(&self, index: u32) -> &[u8] {
        self.view.blobs().and_then(|it| it.get(index as usize).ok()).unwrap_or_default()
    }

    /// The arguments of the attribute `name`, if `holder` has it.
    pub(super) fn attribute(&self, holder: Token, name: &str) -> Option<&[u8]> {
        let found = self.attributes.get(&holder)?.iter().find(|(it, _)| it.strip_suffix("Attribute") == Some(name));
        found.map(|(_, arguments)| self.blob(*arguments))
    }

    /// The property or event that `method` is an accessor of, or else `method`.
    pub(super) fn declared_by(&self, method: Token) -> Token {
        self.accessed.get(&method.row()).copied().unwrap_or(method)
    }

    pub(super) fn constant(&self, holder: Token) -> Option<String> {
        let constant = self.constants.get(&holder)?;
        let bytes = self.blob(constant.value);
        let unsigned = bytes.iter().take(8).rev().fold(0u64, |sum, byte| sum << 8 | u64::from(*byte));
        let spare_bits = 64 - 8 * bytes.len().clamp(1, 8);
        // The codes are those of ECMA-335, II.23.1.16.
        Some(match constant.base {
            0x02 => (unsigned != 0).to_string(),
            0x04 | 0x06 | 0x08 | 0x0A => ((unsigned << spare_bits) as i64 >> spare_bits).to_string(),
            0x0C => f32::from_bits(unsigned as u32).to_string(),
            0x0D => f64::from_bits(unsigned).to_string(),
            0x0E => format!(
                "{:?}",
                String::from_utf16_lossy(
                    &bytes.as_chunks().0.iter().map(|it| u16::from_le_bytes(*it)).collect::<Vec<_>>()
                )
            ),
            0x12 => "default".into(),
            _ => unsigned.to_string(),
        })
    }

    pub(super) fn generic_names(&self, holder: Token) -> Vec<String> {
        self.generics.get(&holder).into_iter().flatten().map(|it| self.string(it.name).to_owned()).collect()
    }

    /// The namespace and name of a defined or referenced type and of those around it, outermost first.
    pub(super) fn path_of(&self, token: Token) -> Vec<(&str, &str)> {
        let step = |token: Token| match token.is_table(TableId::TypeDef) {
            true => row(&self.types, token.row()).map(|it| {
                (
                    it.type_namespace,
                    it.type_name,
                    self.enclosing.get(&it.rid).map(|&it| Token::from_parts(TableId::TypeDef, it)),
                )
            }),
            false => row(&self.references, token.row()).filter(|_| token.is_table(TableId::TypeRef)).map(|it| {
                (
                    it.type_namespace,
                    it.type_name,
                    Some(it.resolution_scope.token).filter(|it| it.is_table(TableId::TypeRef)),
                )
            }),
        };
        let steps = std::iter::successors(step(token), |(.., outer)| step((*outer)?)).take(MAX_DEPTH);
        let mut path: Vec<_> = steps.map(|(namespace, name, _)| (self.string(namespace), self.string(name))).collect();
        path.reverse();
        path
    }

    pub(super) fn name_of(&self, token: Token, manner: Manner<'_>) -> String {
        match self.specification(token) {
            Some(signature) => self.written(&signature, manner),
            None => self.plain_name(token, manner),
        }
    }

    /// The generic type that `token` gives arguments to, or else `token`.
    pub(super) fn definition_of(&self, token: Token) -> Token {
        match &self.specification(token) {
            Some(TypeSignature::GenericInst(generic, _))
                if let TypeSignature::Class(it) | TypeSignature::ValueType(it) = **generic =>
            {
                it
            }
            _ => token,
        }
    }

    fn specification(&self, token: Token) -> Option<TypeSignature> {
        let found = row(&self.specifications, token.row()).filter(|_| token.is_table(TableId::TypeSpec))?;
        Some(parse_type_spec_signature(self.blob(found.signature)).ok()?.base)
    }

    fn plain_name(&self, token: Token, manner: Manner<'_>) -> String {
        let path = self.path_of(token).into_iter();
        let parts: Vec<&str> = match manner {
            Manner::Exact => path.flat_map(|(namespace, name)| [namespace, name]).filter(|it| !it.is_empty()).collect(),
            Manner::Short(..) => path.map(|(_, name)| without_arity(name)).collect(),
        };
        parts.join(".")
    }

    pub(super) fn written(&self, signature: &TypeSignature, manner: Manner<'_>) -> String {
        use TypeSignature as Type;
        let inner = |it: &Type| self.written(it, manner);
        let parameter = |names: &[String], mark: &str, index: u32| {
            names.get(index as usize).cloned().unwrap_or(format!("{mark}{index}"))
        };
        let (of_type, of_method) = if let Manner::Short(a, b) = manner { (a, b) } else { Default::default() };
        match signature {
            Type::Class(token) | Type::ValueType(token) => self.plain_name(*token, manner),
            Type::GenericInst(generic, arguments) => {
                match (inner(generic), arguments.iter().map(inner).collect::<Vec<_>>().join(", ")) {
                    (name, argument) if name == "Nullable" => format!("{argument}?"),
                    (name, arguments) => format!("{name}<{arguments}>"),
                }
            }
            Type::GenericParamType(index) => parameter(of_type, "!", *index),
            Type::GenericParamMethod(index) => parameter(of_method, "!!", *index),
            Type::SzArray(array) => format!("{}[]", inner(&array.base)),
            Type::Array(array) => {
                format!("{}[{}]", inner(&array.base), ",".repeat(array.rank.clamp(1, 32) as usize - 1))
            }
            Type::Ptr(pointer) => format!("{}*", inner(&pointer.base)),
            Type::ByRef(referent) => format!("ref {}", inner(referent)),
            Type::FnPtr(method) => {
                let types: Vec<String> =
                    method.params.iter().chain([&method.return_type]).map(|it| inner(&it.base)).collect();
                format!("delegate*<{}>", types.join(", "))
            }
            other => keyword(other).into(),
        }
    }
}

pub(super) fn without_arity(name: &str) -> &str {
    name.split('`').next().unwrap_or(name)
}

fn keyword(signature: &TypeSignature) -> &'static str {
    use TypeSignature as Type;
    match signature {
        Type::Void => "void",
        Type::Boolean => "bool",
        Type::Char => "char",
        Type::I1 => "sbyte",
        Type::U1 => "byte",
        Type::I2 => "short",
        Type::U2 => "ushort",
        Type::I4 => "int",
        Type::U4 => "uint",
        Type::I8 => "long",
        Type::U8 => "ulong",
        Type::R4 => "float",
        Type::R8 => "double",
        Type::I => "nint",
        Type::U => "nuint",
        Type::String => "string",
        Type::Object => "object",
        Type::TypedByRef => "TypedReference",
        _ => "?",
    }
}
