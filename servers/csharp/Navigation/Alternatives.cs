using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Navigation;

/// <summary><c>symbridge/alternatives</c>: what could stand where the compiler has an error.</summary>
internal static class Alternatives
{
    /// <param name="Names">Those that are in scope there.</param>
    /// <param name="Namespaces">Those that a <c>using</c> could bring the name in from.</param>
    /// <param name="Overloads">Those of the call around the position, if none of them fits.</param>
    private sealed record Answer(string[] Names, string[] Namespaces, string[] Overloads);

    public static async Task<object?> Find(Snapshot snapshot, PositionParams at, CancellationToken cancel)
    {
        List<CodeToken> tokens = await new Binder(snapshot, cancel).TokensAt(at.TextDocument.Path, at.Position) ?? [];
        // The error may be in one target only.
        CodeToken? token = tokens.Find(it => it.Model.GetSymbolInfo(it.Token.Parent!, cancel).Symbol is null) ?? tokens.FirstOrDefault();
        if (token is null)
        {
            return new Answer([], [], []);
        }
        string[] overloads = Overloads(token, cancel);
        if (token.Token.Parent is not SimpleNameSyntax name || token.Symbols(cancel).Count > 0)
        {
            return new Answer([], [], overloads);
        }
        INamespaceOrTypeSymbol? container = ContainerOf(name, token.Model, cancel);
        IEnumerable<ISymbol> inScope = token.Model.LookupSymbols(name.SpanStart, container, includeReducedExtensionMethods: true);
        string[] names = [.. inScope.Where(it => it.CanBeReferencedByName).Select(it => it.Name).Distinct()];
        return new Answer(names, Namespaces(token.Model, name, container), overloads);
    }

    /// <summary>The namespace or type before the dot, or the type of the value there.</summary>
    private static INamespaceOrTypeSymbol? ContainerOf(SimpleNameSyntax name, SemanticModel model, CancellationToken cancel)
    {
        SyntaxNode? left = name.Parent switch
        {
            MemberAccessExpressionSyntax access when access.Name == name => access.Expression,
            QualifiedNameSyntax qualified when qualified.Right == name => qualified.Left,
            MemberBindingExpressionSyntax binding => binding.FirstAncestorOrSelf<ConditionalAccessExpressionSyntax>()?.Expression,
            AssignmentExpressionSyntax { Parent: InitializerExpressionSyntax initializer } set when set.Left == name => initializer.Parent,
            _ => null,
        };
        return left is null ? null : model.GetSymbolInfo(left, cancel).Symbol as INamespaceOrTypeSymbol ?? model.GetTypeInfo(left, cancel).Type;
    }

    private static string[] Namespaces(SemanticModel model, SimpleNameSyntax name, INamespaceOrTypeSymbol? container)
    {
        string text = name.Identifier.ValueText;
        IEnumerable<AssemblyIndex> assemblies = AssemblyIndex.VisibleFrom(model.Compilation);
        IEnumerable<ISymbol> candidates = container switch
        {
            null => assemblies.SelectMany(it => it.Types[text].Concat(it.Types[text + "Attribute"].Where(_ => name.Parent is AttributeSyntax)))
                .Where(type => type.Arity == name.Arity),
            ITypeSymbol receiver => assemblies.SelectMany(it => it.ExtensionMethods[text]).Where(method => method.ReduceExtensionMethod(receiver) is not null),
            _ => [],
        };
        return [.. candidates
            .Where(symbol => model.IsAccessible(name.SpanStart, symbol) && !symbol.ContainingNamespace.IsGlobalNamespace)
            .Select(symbol => symbol.ContainingNamespace.ToDisplayString())
            .Distinct()];
    }

    private static string[] Overloads(CodeToken token, CancellationToken cancel)
    {
        foreach (SyntaxNode node in token.Token.Parent!.AncestorsAndSelf().TakeWhile(it => it is not (StatementSyntax or MemberDeclarationSyntax)))
        {
            bool isCall = node is InvocationExpressionSyntax or BaseObjectCreationExpressionSyntax or ConstructorInitializerSyntax or AttributeSyntax;
            if (isCall && token.Model.GetSymbolInfo(node, cancel) is { Symbol: null, CandidateSymbols.IsEmpty: false } failed)
            {
                IEnumerable<ISymbol> group = node is InvocationExpressionSyntax call ? token.Model.GetMemberGroup(call.Expression, cancel) : [];
                IEnumerable<ISymbol> all = failed.CandidateSymbols.Concat(group).Select(it => it.OriginalDefinition);
                return [.. all.Where(it => token.Model.IsAccessible(node.SpanStart, it)).Select(Signatures.Of).Distinct()];
            }
        }
        return [];
    }
}
