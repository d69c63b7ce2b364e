using System.Collections.Generic;
using System.Linq;
using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Symbridge.CSharp.Checking;

/// <summary>A type or member as other code sees it: everything but its body, with all names resolved.</summary>
/// <param name="Description">Differs between two versions if any other code could tell them apart.</param>
/// <param name="Mentions">The names of the types in its signature, or in a type's bases and constraints.</param>
internal sealed record Declaration(ISymbol Symbol, string Description, HashSet<string> Mentions)
{
    private static readonly SymbolDisplayFormat Exact = new(
        SymbolDisplayGlobalNamespaceStyle.Omitted,
        SymbolDisplayTypeQualificationStyle.NameAndContainingTypesAndNamespaces,
        genericsOptions: ~SymbolDisplayGenericsOptions.None,
        memberOptions: ~SymbolDisplayMemberOptions.None,
        extensionMethodStyle: SymbolDisplayExtensionMethodStyle.StaticMethod,
        parameterOptions: ~SymbolDisplayParameterOptions.None,
        propertyStyle: SymbolDisplayPropertyStyle.ShowReadWriteDescriptor,
        kindOptions: ~SymbolDisplayKindOptions.None,
        miscellaneousOptions: SymbolDisplayMiscellaneousOptions.IncludeNullableReferenceTypeModifier | SymbolDisplayMiscellaneousOptions.IncludeNotNullableReferenceTypeModifier);

    /// <summary>The types that a file declares or has a part of.</summary>
    public static IEnumerable<INamedTypeSymbol> TypesIn(SemanticModel model) => model.SyntaxTree.GetRoot()
        .DescendantNodes(node => node is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax or TypeDeclarationSyntax)
        .Where(node => node is BaseTypeDeclarationSyntax or DelegateDeclarationSyntax)
        .Select(node => model.GetDeclaredSymbol(node))
        .OfType<INamedTypeSymbol>();

    /// <summary>Those types and all their members, also the ones that the compiler adds.</summary>
    public static List<Declaration> AllIn(SemanticModel model)
    {
        var all = new List<Declaration>();
        foreach (INamedTypeSymbol type in TypesIn(model))
        {
            all.Add(Of(type));
            // An accessor is described with its property or event, and a nested type by itself.
            all.AddRange(type.GetMembers().Where(it => it is not (INamedTypeSymbol or IMethodSymbol { AssociatedSymbol: not null })).Select(Of));
        }
        return all;
    }

    private static Declaration Of(ISymbol symbol)
    {
        var description = new StringBuilder();
        var mentions = new HashSet<string>();
        Describe(symbol, description, mentions);
        return new Declaration(symbol, description.ToString(), mentions);
    }

    private static void Describe(ISymbol symbol, StringBuilder text, HashSet<string> mentions)
    {
        foreach (SymbolDisplayPart part in symbol.ToDisplayParts(Exact))
        {
            text.Append(part.ToString());
        }
        text.Append($" {symbol.DeclaredAccessibility} {symbol.IsStatic} {symbol.IsAbstract} {symbol.IsSealed} ");
        text.AppendJoin(' ', symbol.GetAttributes());

        IEnumerable<ISymbol?> parts = [];
        IEnumerable<ITypeSymbol?> types = [];
        switch (symbol)
        {
            case INamedTypeSymbol type:
                text.Append($"{type.IsReadOnly} {type.IsRefLikeType} {type.IsFileLocal}");
                types = [type.BaseType, type.EnumUnderlyingType, .. type.Interfaces];
                parts = type.TypeParameters;
                break;
            case IMethodSymbol method:
                text.Append($"{method.IsAsync} {method.IsInitOnly} {method.IsReadOnly} {method.PartialImplementationPart is null}");
                text.AppendJoin(' ', method.GetReturnTypeAttributes());
                types = [method.ReturnType];
                parts = [.. method.Parameters, .. method.TypeParameters];
                break;
            case IPropertySymbol property:
                text.Append(property.IsRequired);
                types = [property.Type];
                parts = [property.GetMethod, property.SetMethod];
                break;
            case IFieldSymbol field:
                text.Append($"{field.IsRequired} {field.IsReadOnly} {field.ConstantValue}");
                types = [field.Type];
                break;
            case IEventSymbol @event:
                types = [@event.Type];
                parts = [@event.AddMethod];
                break;
            case IParameterSymbol parameter:
                text.Append($"{parameter.ScopedKind} {parameter.IsOptional}");
                types = [parameter.Type];
                break;
            case ITypeParameterSymbol parameter:
                types = parameter.ConstraintTypes;
                break;
        }
        foreach (ITypeSymbol type in types.OfType<ITypeSymbol>())
        {
            text.Append(' ').Append(type.ToDisplayString(Exact));
            foreach (ITypeSymbol named in TypeParts.Of(type))
            {
                // A name that stops resolving, or starts to, is spelt the same.
                text.Append(named.TypeKind);
                mentions.Add(named.Name);
            }
        }
        foreach (ISymbol part in parts.OfType<ISymbol>())
        {
            Describe(part, text, mentions);
        }
    }
}

internal static class TypeParts
{
    /// <summary>The named types that make up a type: <c>List</c> and <c>Order</c> for <c>List&lt;Order[]&gt;</c>.</summary>
    public static IEnumerable<ITypeSymbol> Of(ITypeSymbol? type) => type switch
    {
        IArrayTypeSymbol array => Of(array.ElementType),
        IPointerTypeSymbol pointer => Of(pointer.PointedAtType),
        IFunctionPointerTypeSymbol function => function.Signature.Parameters.Select(it => it.Type).Append(function.Signature.ReturnType).SelectMany(Of),
        INamedTypeSymbol { IsUnboundGenericType: true } unbound => [unbound],
        INamedTypeSymbol named => [named, .. named.TypeArguments.SelectMany(Of), .. Of(named.ContainingType)],
        _ => [],
    };
}
