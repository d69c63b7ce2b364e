using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Symbridge.CSharp.Navigation;

/// <summary>Symbols as C# declares them, on one line and with short type names.</summary>
internal static class Signatures
{
    private static readonly SymbolDisplayFormat Format = new(
        typeQualificationStyle: SymbolDisplayTypeQualificationStyle.NameOnly,
        genericsOptions: SymbolDisplayGenericsOptions.IncludeTypeParameters | SymbolDisplayGenericsOptions.IncludeTypeConstraints | SymbolDisplayGenericsOptions.IncludeVariance,
        memberOptions: SymbolDisplayMemberOptions.IncludeAccessibility | SymbolDisplayMemberOptions.IncludeModifiers | SymbolDisplayMemberOptions.IncludeType
            | SymbolDisplayMemberOptions.IncludeParameters | SymbolDisplayMemberOptions.IncludeConstantValue | SymbolDisplayMemberOptions.IncludeRef,
        delegateStyle: SymbolDisplayDelegateStyle.NameAndSignature,
        extensionMethodStyle: SymbolDisplayExtensionMethodStyle.StaticMethod,
        parameterOptions: SymbolDisplayParameterOptions.IncludeExtensionThis | SymbolDisplayParameterOptions.IncludeModifiers | SymbolDisplayParameterOptions.IncludeType
            | SymbolDisplayParameterOptions.IncludeName | SymbolDisplayParameterOptions.IncludeDefaultValue,
        propertyStyle: SymbolDisplayPropertyStyle.ShowReadWriteDescriptor,
        localOptions: SymbolDisplayLocalOptions.IncludeType | SymbolDisplayLocalOptions.IncludeRef,
        kindOptions: SymbolDisplayKindOptions.IncludeMemberKeyword | SymbolDisplayKindOptions.IncludeTypeKeyword | SymbolDisplayKindOptions.IncludeNamespaceKeyword,
        miscellaneousOptions: SymbolDisplayMiscellaneousOptions.UseSpecialTypes | SymbolDisplayMiscellaneousOptions.EscapeKeywordIdentifiers
            | SymbolDisplayMiscellaneousOptions.IncludeNullableReferenceTypeModifier | SymbolDisplayMiscellaneousOptions.AllowDefaultLiteral);

    public static string Of(ISymbol symbol) => WithName(symbol).Signature;

    /// <summary>Also gives the index at which the symbol's own name begins.</summary>
    public static (string Signature, int NameStart) WithName(ISymbol symbol)
    {
        string signature = symbol is INamedTypeSymbol type ? Modifiers(type) : "";
        int? nameStart = null;
        foreach (SymbolDisplayPart part in SymbolDisplay.ToDisplayParts(symbol, Format))
        {
            if (SymbolEqualityComparer.Default.Equals(part.Symbol, symbol))
            {
                nameStart ??= signature.Length;
            }
            signature += part.ToString();
        }
        if (symbol is INamedTypeSymbol { TypeKind: TypeKind.Class or TypeKind.Struct or TypeKind.Interface } derived)
        {
            signature = WithBases(signature, derived);
        }
        return (signature, nameStart ?? 0);
    }

    /// <summary>The members that code in another assembly can write out, so without accessors.</summary>
    public static IEnumerable<ISymbol> VisibleMembers(INamedTypeSymbol type) =>
        type.GetMembers().Where(member => IsVisible(member) && IsSpeakable(member));

    public static bool IsVisible(ISymbol symbol) =>
        symbol.DeclaredAccessibility is Accessibility.Public or Accessibility.Protected or Accessibility.ProtectedOrInternal;

    public static bool IsEnumMember(ISymbol symbol) => symbol is IFieldSymbol && symbol.ContainingType.TypeKind == TypeKind.Enum;

    private static bool IsSpeakable(ISymbol member) => member switch
    {
        IMethodSymbol { MethodKind: MethodKind.Constructor } => !member.IsImplicitlyDeclared,
        IMethodSymbol { MethodKind: MethodKind.UserDefinedOperator or MethodKind.Conversion } or IPropertySymbol { IsIndexer: true } => true,
        _ => member.CanBeReferencedByName,
    };

    private static string Modifiers(INamedTypeSymbol type)
    {
        string access = SyntaxFacts.GetText(type.DeclaredAccessibility) + " ";
        return type switch
        {
            { TypeKind: TypeKind.Class, IsStatic: true } => access + "static ",
            { TypeKind: TypeKind.Class, IsAbstract: true } => access + "abstract ",
            { TypeKind: TypeKind.Class, IsSealed: true } => access + "sealed ",
            _ => access.TrimStart(),
        };
    }

    private static string WithBases(string signature, INamedTypeSymbol type)
    {
        List<INamedTypeSymbol> bases = [.. type.Interfaces.Where(IsVisible)];
        if (type.BaseType is { SpecialType: not (SpecialType.System_Object or SpecialType.System_ValueType) } baseType)
        {
            bases.Insert(0, baseType);
        }
        if (bases.Count == 0)
        {
            return signature;
        }
        string list = " : " + string.Join(", ", bases.Select(it => it.ToDisplayString(SymbolDisplayFormat.MinimallyQualifiedFormat)));
        int constraints = signature.IndexOf(" where ", StringComparison.Ordinal);
        return signature.Insert(constraints < 0 ? signature.Length : constraints, list);
    }
}
