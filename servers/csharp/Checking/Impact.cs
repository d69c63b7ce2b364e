using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Symbridge.CSharp.Checking;

/// <summary>
/// How far changed declarations reach. Code can depend on a member in three ways: it names the member, it derives
/// from the member's type, or the language calls the member for it on a value of that type. And it can get such a
/// value only by naming the type, or something that has the type in its signature.
/// </summary>
/// <param name="owners">Null in the impact that itself stands for <see cref="Owners"/>.</param>
internal sealed class Impact(Impact? owners)
{
    /// <summary>The members that the language calls by their shape, in <c>foreach</c>, <c>await</c>, queries and the like.</summary>
    private static readonly HashSet<string> CalledByShape =
    [
        "Add", "AppendFormatted", "AppendLiteral", "Cast", "Count", "Current", "Deconstruct", "Dispose", "DisposeAsync",
        "GetAsyncEnumerator", "GetAwaiter", "GetEnumerator", "GetPinnableReference", "GetResult", "GroupBy", "GroupJoin",
        "Invoke", "IsCompleted", "Join", "Length", "MoveNext", "MoveNextAsync", "OnCompleted", "OrderBy",
        "OrderByDescending", "Select", "SelectMany", "Slice", "ThenBy", "ThenByDescending", "Where",
        "AwaitOnCompleted", "AwaitUnsafeOnCompleted", "SetException", "SetResult", "SetStateMachine",
    ];

    public Impact()
        : this(new Impact(owners: null))
    {
    }

    /// <summary>A file that has one of these identifiers is affected.</summary>
    public HashSet<string> Names { get; } = [];

    /// <summary>A file that has one of these is affected if it can also get at one of their <see cref="Owners"/>.</summary>
    public HashSet<string> Members { get; } = [];

    /// <summary>The types of <see cref="Members"/>. Its names are all that leads to one, or to a value of one.</summary>
    public Impact Owners => owners ?? this;

    /// <summary>The types that behave differently even where none of their members is named.</summary>
    public HashSet<string> Types { get; } = [];

    /// <summary>The types with changed members, and their heirs. A file that declares a part or an heir of one is affected.</summary>
    public HashSet<string> Bases { get; } = [];

    /// <summary>The names of the declarations that differ themselves.</summary>
    public HashSet<string> Changed { get; } = [];

    public bool ReachesAll { get; set; }

    public bool IsEmpty => Size == 0;

    /// <summary>Grows with every addition.</summary>
    public int Size => Names.Count + Members.Count + Types.Count + Bases.Count + (ReachesAll ? 1 : 0) + (owners?.Size ?? 0);

    public IEnumerable<string> AllNames => Names.Union(Members);

    public void Add(Impact other)
    {
        Names.UnionWith(other.Names);
        Members.UnionWith(other.Members);
        owners?.Add(other.Owners);
        Types.UnionWith(other.Types);
        Bases.UnionWith(other.Bases);
        Changed.UnionWith(other.Changed);
        ReachesAll |= other.ReachesAll;
    }

    /// <summary>Whether a file with these identifiers can name something that has changed.</summary>
    public bool IsNamedBy(HashSet<string> identifiers) =>
        identifiers.Overlaps(Names) || (identifiers.Overlaps(Members) && (Owners.ReachesAll || identifiers.Overlaps(Owners.Names)));

    /// <summary>For a declaration that only one of the two versions has.</summary>
    public void AddChanged(ISymbol symbol)
    {
        Changed.Add(symbol.Name);
        if (symbol is INamedTypeSymbol type)
        {
            // The compiler looks some types up by their full name, such as System.Index, which projects may declare.
            string space = type.ContainingNamespace.ToDisplayString() + ".";
            ReachesAll |= space.StartsWith("System.", StringComparison.Ordinal) || space == "Microsoft.CodeAnalysis.";
        }
        else if (!IsPrivate(symbol))
        {
            Bases.Add(symbol.ContainingType.Name);
        }
        AddUsersOf(symbol);
    }

    /// <summary>For a declaration that is the same in both versions, but may pass a change on.</summary>
    public void Follow(Declaration declaration)
    {
        if (declaration.Mentions.Overlaps(Types))
        {
            AddUsersOf(declaration.Symbol);
        }
        if (declaration.Symbol is INamedTypeSymbol type && IsHeir(type))
        {
            Bases.Add(type.Name);
        }
    }

    public bool IsHeir(INamedTypeSymbol type) =>
        Bases.Contains(type.Name) || Bases.Contains(type.BaseType?.Name ?? "") || type.Interfaces.Any(it => Bases.Contains(it.Name));

    private void AddUsersOf(ISymbol symbol)
    {
        if (symbol is INamedTypeSymbol type)
        {
            AddType(type);
        }
        else if (IsPrivate(symbol) && (owners is not null || symbol.ContainingType.DeclaringSyntaxReferences.Length == 1))
        {
            // Only the other parts of its type can use it, and where it has changed those are checked together.
        }
        else if (!IsUsedUnnamed(symbol) && (owners is null || IsExtension(symbol)))
        {
            Names.Add(symbol.Name);
        }
        else if (!IsUsedUnnamed(symbol))
        {
            Members.Add(symbol.Name);
            Owners.AddType(symbol.ContainingType);
        }
        else if (IsExtension(symbol))
        {
            // It applies to values of some other type, which can come from anywhere.
            ReachesAll = true;
        }
        else
        {
            AddType(symbol.ContainingType);
            // With `using static`, a static member is used without its type's name.
            if (symbol.IsStatic || symbol.ContainingType.TypeKind == TypeKind.Enum)
            {
                Names.Add(symbol.Name);
            }
        }
    }

    private void AddType(INamedTypeSymbol type)
    {
        Types.Add(type.Name);
        Names.Add(type.Name);
        if (type.Name.EndsWith("Attribute", StringComparison.Ordinal))
        {
            Names.Add(type.Name[..^"Attribute".Length]);
        }
    }

    private static bool IsExtension(ISymbol member) =>
        member is IMethodSymbol { IsExtensionMethod: true } || !member.ContainingType.CanBeReferencedByName;

    private static bool IsPrivate(ISymbol member) =>
        member.DeclaredAccessibility == Accessibility.Private && !IsLayout(member) && !IsExplicitImplementation(member);

    private static bool IsUsedUnnamed(ISymbol member) =>
        !member.CanBeReferencedByName || CalledByShape.Contains(member.Name) || IsLayout(member)
        || member is IPropertySymbol { IsRequired: true } or IFieldSymbol { IsRequired: true };

    /// <summary>A struct's fields decide where it may be used, and an enum's whether a <c>switch</c> covers it.</summary>
    private static bool IsLayout(ISymbol member) =>
        member is IFieldSymbol field && (field.ContainingType.TypeKind == TypeKind.Enum || (field.ContainingType.IsValueType && !field.IsStatic));

    private static bool IsExplicitImplementation(ISymbol member) =>
        member is IMethodSymbol { ExplicitInterfaceImplementations.IsEmpty: false }
            or IPropertySymbol { ExplicitInterfaceImplementations.IsEmpty: false }
            or IEventSymbol { ExplicitInterfaceImplementations.IsEmpty: false };
}
