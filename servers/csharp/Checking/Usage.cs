using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Symbridge.CSharp.Checking;

/// <summary>The ways in which C# lets code use a declaration.</summary>
internal static class Usage
{
    /// <summary>The members that the language calls by their shape, in <c>foreach</c>, <c>await</c>, queries and the like.</summary>
    private static readonly HashSet<string> CalledByShape =
    [
        "Add", "AppendFormatted", "AppendLiteral", "Cast", "Count", "Current", "Deconstruct", "Dispose", "DisposeAsync",
        "GetAsyncEnumerator", "GetAwaiter", "GetEnumerator", "GetPinnableReference", "GetResult", "GroupBy", "GroupJoin",
        "Invoke", "IsCompleted", "Join", "Length", "MoveNext", "MoveNextAsync", "OnCompleted", "OrderBy",
        "OrderByDescending", "Select", "SelectMany", "Slice", "ThenBy", "ThenByDescending", "Where",
    ];

    /// <summary>The attributes that name a type whose members the language calls, for a collection or an async method.</summary>
    public static readonly HashSet<string> BuilderAttributes =
        ["CollectionBuilder", "CollectionBuilderAttribute", "AsyncMethodBuilder", "AsyncMethodBuilderAttribute"];

    /// <summary>The identifiers that stand for a type.</summary>
    public static string[] NamesOf(INamedTypeSymbol type) =>
        type.Name.EndsWith("Attribute", StringComparison.Ordinal) ? [type.Name, type.Name[..^"Attribute".Length]] : [type.Name];

    /// <summary>Whether only the parts of its own type can use it.</summary>
    public static bool IsPrivate(ISymbol member) =>
        member.DeclaredAccessibility == Accessibility.Private && !IsLayout(member) && !IsExplicitImplementation(member);

    public static bool IsUsedUnnamed(ISymbol member) =>
        !member.CanBeReferencedByName || CalledByShape.Contains(member.Name) || IsLayout(member)
        || member is IPropertySymbol { IsRequired: true } or IFieldSymbol { IsRequired: true };

    /// <summary>Whether it applies to the values of another type, so that its users never name its own.</summary>
    public static bool IsExtension(ISymbol member) =>
        member is IMethodSymbol { IsExtensionMethod: true } || !member.ContainingType.CanBeReferencedByName;

    /// <summary>Its extension methods, and the members of its <c>extension</c> blocks, which are types without a name.</summary>
    public static IEnumerable<ISymbol> ExtensionsIn(INamedTypeSymbol type)
    {
        IEnumerable<ISymbol> inBlocks = type.GetTypeMembers().Where(it => !it.CanBeReferencedByName).SelectMany(it => it.GetMembers());
        return type.GetMembers().Concat(inBlocks)
            .Where(it => it is not (INamedTypeSymbol or IMethodSymbol { AssociatedSymbol: not null }) && IsExtension(it));
    }

    /// <summary>A struct's fields decide where it may be used, and an enum's whether a <c>switch</c> covers it. An event has a hidden field.</summary>
    private static bool IsLayout(ISymbol member) =>
        member is IFieldSymbol or IEventSymbol
        && (member.ContainingType.TypeKind == TypeKind.Enum || (member.ContainingType.IsValueType && !member.IsStatic));

    private static bool IsExplicitImplementation(ISymbol member) =>
        member is IMethodSymbol { ExplicitInterfaceImplementations.IsEmpty: false }
            or IPropertySymbol { ExplicitInterfaceImplementations.IsEmpty: false }
            or IEventSymbol { ExplicitInterfaceImplementations.IsEmpty: false };
}
