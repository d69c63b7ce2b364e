using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Symbridge.CSharp.Packages;

/// <summary>Writes a type twice: so that two versions of a package can be compared, and for a reader.</summary>
internal static class TypeNames
{
    private static readonly SymbolDisplayFormat ShortFormat = new(
        typeQualificationStyle: SymbolDisplayTypeQualificationStyle.NameAndContainingTypes,
        genericsOptions: SymbolDisplayGenericsOptions.IncludeTypeParameters,
        miscellaneousOptions: SymbolDisplayMiscellaneousOptions.UseSpecialTypes);

    public static TypeName Of(ITypeSymbol type, RefKind passing = RefKind.None)
    {
        var prefix = passing == RefKind.None ? "" : "ref ";
        return new TypeName(prefix + Exact(type), prefix + Shown(type));
    }

    public static string Shown(ITypeSymbol type) => type.ToDisplayString(ShortFormat);

    /// <summary>Without type arguments, such as <c>System.Collections.Generic.List`1.Enumerator</c>.</summary>
    public static string OfDefinition(INamedTypeSymbol type)
    {
        var container = type.ContainingType is { } outer ? OfDefinition(outer) : NamespaceOf(type);
        return container.Length == 0 ? type.MetadataName : $"{container}.{type.MetadataName}";
    }

    public static string NamespaceOf(INamedTypeSymbol type)
    {
        return type.ContainingNamespace is { IsGlobalNamespace: false } container ? container.ToDisplayString() : "";
    }

    // This leaves out what built code does not depend on: the assembly that a type is in and whether it was found,
    // nullability, and the names of type parameters and tuple elements.
    private static string Exact(ITypeSymbol type)
    {
        switch (type)
        {
            case IArrayTypeSymbol array:
                return $"{Exact(array.ElementType)}[{new string(',', array.Rank - 1)}]";
            case IPointerTypeSymbol pointer:
                return $"{Exact(pointer.PointedAtType)}*";
            case IFunctionPointerTypeSymbol { Signature: var signature }:
                var types = signature.Parameters.Select(parameter => parameter.Type).Append(signature.ReturnType);
                return $"delegate*<{ExactList(types)}>";
            case ITypeParameterSymbol { DeclaringType: { } owner } parameter:
                return $"!{TypeArguments(owner.ContainingType).Count + parameter.Ordinal}";
            case ITypeParameterSymbol parameter:
                return $"!!{parameter.Ordinal}";
            case INamedTypeSymbol named:
                var arguments = TypeArguments(named);
                return arguments.Count == 0 ? OfDefinition(named) : $"{OfDefinition(named)}<{ExactList(arguments)}>";
            default:
                // Only `dynamic` is left.
                return "System.Object";
        }
    }

    private static string ExactList(IEnumerable<ITypeSymbol> types) => string.Join(", ", types.Select(Exact));

    /// <summary>Those of the types around it, then its own.</summary>
    private static List<ITypeSymbol> TypeArguments(INamedTypeSymbol? type)
    {
        return type is null ? [] : [.. TypeArguments(type.ContainingType), .. type.TypeArguments];
    }
}
