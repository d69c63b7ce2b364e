using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;
using Symbridge.CSharp.Navigation;

namespace Symbridge.CSharp.Storing;

internal enum UseKind
{
    /// <summary>The word has a meaning but uses nothing, as <c>var</c> and the name of a declaration.</summary>
    None,

    /// <summary>The code holds the symbol's name there.</summary>
    Named,

    /// <summary>A search of the code for the name would miss it. It is an alias, in a doc comment, or has no name at all.</summary>
    Unnamed,
}

/// <param name="IsWord">Whether <c>symbridge/bind</c> gives these symbols for the place.</param>
internal readonly record struct Use(TextSpan Span, List<ISymbol> Symbols, UseKind Kind, bool IsWord);

/// <summary>Binds all of one C# file.</summary>
internal static class Uses
{
    public static IEnumerable<Use> In(Project project, SemanticModel model, CancellationToken cancel)
    {
        foreach (SyntaxNodeOrToken item in model.SyntaxTree.GetRoot(cancel).DescendantNodesAndTokens(descendIntoTrivia: true))
        {
            if (item.AsNode() is { } node)
            {
                foreach ((SyntaxToken token, ISymbol symbol) in UnnamedUses.At(node, model, cancel).Where(it => CanBeSought(it.Symbol)))
                {
                    yield return new Use(token.Span, [symbol], UseKind.Unnamed, IsWord: false);
                }
            }
            else if (IsWorthBinding(item.AsToken()) && OfWord(new CodeToken(project, model, item.AsToken()), cancel) is { } use)
            {
                yield return use;
            }
        }
    }

    /// <summary>Whether a search for references can be about it: it is the solution's own, or one of those can override it.</summary>
    public static bool CanBeSought(ISymbol symbol) =>
        symbol is (INamedTypeSymbol or IMethodSymbol or IPropertySymbol or IFieldSymbol or IEventSymbol or IParameterSymbol)
        // What the compiler adds to a record or a delegate has the place of that type.
        && (!symbol.IsImplicitlyDeclared || symbol is IMethodSymbol { MethodKind: MethodKind.Constructor })
        && (symbol.Locations.Any(location => location.IsInSource) || (symbol is not ITypeSymbol && (symbol.IsVirtual || symbol.IsAbstract || symbol.IsOverride)));

    /// <summary>A call graph asks about every word before a parenthesis, such as the keyword in <c>new string(' ', 4)</c>.</summary>
    private static bool IsWorthBinding(SyntaxToken token) =>
        !token.IsMissing && (token.IsKind(SyntaxKind.IdentifierToken) || (token.IsKeyword() && token.GetNextToken().IsKind(SyntaxKind.OpenParenToken)));

    private static Use? OfWord(CodeToken word, CancellationToken cancel)
    {
        List<ISymbol> symbols = word.SymbolsAndConstructor(cancel);
        if (symbols.Count == 0)
        {
            return null;
        }
        SyntaxToken token = word.Token;
        // The `@` of `@class` is no part of the name.
        TextSpan span = token.Text.StartsWith('@') ? TextSpan.FromBounds(token.SpanStart + 1, token.Span.End) : token.Span;
        string written = token.Text.TrimStart('@');
        bool isOwnName = symbols.All(symbol => NameOf(symbol) == written);

        UseKind kind = UseKind.Named;
        if (token.Parent is not SimpleNameSyntax || (written == "var" && !isOwnName) || !symbols.Any(CanBeSought))
        {
            kind = UseKind.None;
        }
        else if (!isOwnName || token.IsPartOfStructuredTrivia())
        {
            kind = UseKind.Unnamed;
        }
        return new Use(span, symbols, kind, IsWord: true);
    }

    private static string NameOf(ISymbol symbol) =>
        symbol is IMethodSymbol { MethodKind: MethodKind.Constructor } ? symbol.ContainingType.Name : symbol.Name;

    /// <summary>A use of a constructor is one of its type too.</summary>
    public static List<ISymbol> WithCreatedType(List<ISymbol> symbols) =>
        [.. symbols, .. symbols.Where(it => it is IMethodSymbol { MethodKind: MethodKind.Constructor }).Select(it => it.ContainingType)];
}
