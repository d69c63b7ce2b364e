using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Symbridge.CSharp.Packages;

/// <summary>Turns Roslyn's symbols into the records that <c>surface</c> prints.</summary>
internal static class SymbolFacts
{
    /// <summary>Whether it is public or protected, and has a name that C# can say.</summary>
    public static bool IsVisible(ISymbol symbol)
    {
        var isOpen = symbol.DeclaredAccessibility
            is Accessibility.Public or Accessibility.Protected or Accessibility.ProtectedOrInternal;
        return isOpen && symbol.Name.Length > 0 && !symbol.MetadataName.Contains('<');
    }

    public static TypeFacts OfType(INamedTypeSymbol type)
    {
        var outermost = type;
        while (outermost.ContainingType is { } outer)
        {
            outermost = outer;
        }

        var members = new List<MemberFacts>();
        foreach (var member in type.GetMembers())
        {
            if (IsVisible(member) && OfMember(member) is { } facts)
            {
                members.Add(facts);
            }
        }

        return new TypeFacts
        {
            Name = type.Name,
            FullName = new TypeName(TypeNames.OfDefinition(type), TypeNames.Shown(type)),
            Namespace = TypeNames.NamespaceOf(type),
            Outermost = outermost.Name,
            Kind = KindOf(type),
            Modifiers = ModifiersOf(type),
            Obsolete = ObsolescenceOf(type),
            TypeParameters = type.TypeParameters.Select(OfTypeParameter).ToList(),
            Bases = BasesOf(type),
            Members = members,
        };
    }

    private static string KindOf(INamedTypeSymbol type) => type.TypeKind switch
    {
        TypeKind.Interface => "interface",
        TypeKind.Enum => "enum",
        TypeKind.Delegate => "delegate",
        TypeKind.Struct => type.IsRefLikeType ? "ref struct" : "struct",
        _ => "class",
    };

    private static List<BaseFacts> BasesOf(INamedTypeSymbol type)
    {
        var bases = new List<BaseFacts>();
        foreach (var candidate in type.Interfaces.Prepend(type.BaseType))
        {
            // An unresolved type is from another package, and so it is public.
            if (candidate is not null && (candidate.TypeKind == TypeKind.Error || IsVisible(candidate)))
            {
                bases.Add(new BaseFacts(TypeNames.Of(candidate), TypeNames.OfDefinition(candidate)));
            }
        }

        return bases;
    }

    private static MemberFacts? OfMember(ISymbol member)
    {
        switch (member)
        {
            case IFieldSymbol field:
                return Common(field, "field", TypeNames.Of(field.Type)) with
                {
                    Value = field.HasConstantValue ? Literal(field.ConstantValue) : null,
                };
            case IEventSymbol @event:
                return Common(@event, "event", TypeNames.Of(@event.Type));
            case IPropertySymbol property:
                var kind = property.Parameters.IsEmpty ? "property" : "indexer";
                return Common(property, kind, TypeNames.Of(property.Type, property.RefKind)) with
                {
                    Parameters = property.Parameters.Select(OfParameter).ToList(),
                    Getter = OfAccessor(property.GetMethod),
                    Setter = OfAccessor(property.SetMethod),
                };
            // An accessor is part of its property or event.
            case IMethodSymbol { AssociatedSymbol: null } method:
                return Common(method, KindOf(method), TypeNames.Of(method.ReturnType, method.RefKind)) with
                {
                    TypeParameters = method.TypeParameters.Select(OfTypeParameter).ToList(),
                    Parameters = method.Parameters.Select(OfParameter).ToList(),
                };
            default:
                return null;
        }
    }

    private static MemberFacts Common(ISymbol member, string kind, TypeName type) => new()
    {
        Name = member.MetadataName,
        Kind = kind,
        Type = type,
        Modifiers = ModifiersOf(member),
        Obsolete = ObsolescenceOf(member),
    };

    private static string KindOf(IMethodSymbol method) => method.MethodKind switch
    {
        MethodKind.Constructor => "constructor",
        MethodKind.UserDefinedOperator or MethodKind.Conversion => "operator",
        _ => "method",
    };

    private static List<string> ModifiersOf(ISymbol symbol)
    {
        (string Word, bool Applies)[] modifiers =
        [
            ("public", symbol.DeclaredAccessibility == Accessibility.Public),
            ("static", symbol.IsStatic),
            ("abstract", symbol.IsAbstract),
            ("virtual", symbol.IsVirtual),
            ("override", symbol.IsOverride || symbol is IMethodSymbol { MethodKind: MethodKind.Destructor }),
            ("sealed", symbol.IsSealed),
            ("const", symbol is IFieldSymbol { IsConst: true }),
            ("readonly", symbol is IFieldSymbol { IsReadOnly: true }),
            ("required", symbol is IFieldSymbol { IsRequired: true } or IPropertySymbol { IsRequired: true }),
            ("extension", symbol is IMethodSymbol { IsExtensionMethod: true }),
            ("implicit", symbol is IMethodSymbol { IsImplicitlyDeclared: true }),
        ];
        return modifiers.Where(modifier => modifier.Applies).Select(modifier => modifier.Word).ToList();
    }

    private static string? ObsolescenceOf(ISymbol symbol)
    {
        var attributes = symbol.GetAttributes();
        var obsolete = attributes.FirstOrDefault(it => it.AttributeClass?.Name == "ObsoleteAttribute");

        // Compilers add both attributes to hide a newer feature from older compilers.
        if (obsolete is null || attributes.Any(it => it.AttributeClass?.Name == "CompilerFeatureRequiredAttribute"))
        {
            return null;
        }

        return obsolete.ConstructorArguments is [_, { Value: true }] ? "error" : "warning";
    }

    private static AccessorFacts? OfAccessor(IMethodSymbol? accessor)
    {
        if (accessor is null || !IsVisible(accessor))
        {
            return null;
        }

        return new AccessorFacts(accessor.DeclaredAccessibility == Accessibility.Public, accessor.IsInitOnly);
    }

    private static ParameterFacts OfParameter(IParameterSymbol parameter)
    {
        var passing = parameter.RefKind switch
        {
            RefKind.None => null,
            RefKind.Out => "out",
            RefKind.In => "in",
            _ => "ref",
        };

        string? defaultValue = null;
        if (parameter.IsOptional)
        {
            defaultValue = Literal(parameter.HasExplicitDefaultValue ? parameter.ExplicitDefaultValue : null);
        }

        return new ParameterFacts(parameter.Name, TypeNames.Of(parameter.Type), passing, parameter.IsParams, defaultValue);
    }

    private static TypeParameterFacts OfTypeParameter(ITypeParameterSymbol parameter)
    {
        (string Word, bool Applies)[] keywords =
        [
            ("class", parameter.HasReferenceTypeConstraint),
            ("struct", parameter.HasValueTypeConstraint),
            ("unmanaged", parameter.HasUnmanagedTypeConstraint),
            // Every struct has such a constructor.
            ("new()", parameter.HasConstructorConstraint || parameter.HasValueTypeConstraint),
        ];
        var constraints = keywords.Where(it => it.Applies).Select(it => new TypeName(it.Word, it.Word)).ToList();
        constraints.AddRange(parameter.ConstraintTypes.Select(type => TypeNames.Of(type)));

        var variance = parameter.Variance switch
        {
            VarianceKind.Out => "out",
            VarianceKind.In => "in",
            _ => null,
        };
        return new TypeParameterFacts(parameter.Name, variance, constraints);
    }

    private static string Literal(object? value)
    {
        if (value is null)
        {
            return "default";
        }

        // C# has no literal for a date, which Visual Basic allows as a constant.
        return SymbolDisplay.FormatPrimitive(value, quoteStrings: true, useHexadecimalNumbers: false)
            ?? Convert.ToString(value, CultureInfo.InvariantCulture)
            ?? "";
    }
}
