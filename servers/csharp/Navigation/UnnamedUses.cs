using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Symbridge.CSharp.Navigation;

/// <summary>Finds the members that C# calls for a piece of syntax that does not name them.</summary>
internal static class UnnamedUses
{
    /// <summary>Those of <paramref name="node"/> itself, each with the token at which Roslyn's search for references places it.</summary>
    public static IEnumerable<(SyntaxToken Token, ISymbol Symbol)> At(SyntaxNode node, SemanticModel model, CancellationToken cancel)
    {
        foreach ((SyntaxToken token, ISymbol? symbol) in Called(node, model, cancel))
        {
            // The operators of `int` and the like are declared nowhere.
            if (symbol is not (null or IMethodSymbol { MethodKind: MethodKind.BuiltinOperator }))
            {
                yield return (token, CodeToken.Definition(symbol));
            }
        }
    }

    private static IEnumerable<(SyntaxToken, ISymbol?)> Called(SyntaxNode node, SemanticModel model, CancellationToken cancel)
    {
        if (TokenThatStandsFor(node) is { } token)
        {
            SymbolInfo info = model.GetSymbolInfo(node, cancel);
            return info.Symbol is null ? By(token, [.. info.CandidateSymbols]) : By(token, info.Symbol);
        }
        switch (node)
        {
            case CommonForEachStatementSyntax loop:
                ForEachStatementInfo steps = model.GetForEachStatementInfo(loop);
                var called = By(loop.GetFirstToken(), steps.GetEnumeratorMethod, steps.MoveNextMethod, steps.CurrentProperty, steps.DisposeMethod);
                return loop is ForEachVariableStatementSyntax parts
                    ? called.Concat(By(parts.Variable.GetFirstToken(), Deconstructors(model.GetDeconstructionInfo(parts))))
                    : called;
            case AssignmentExpressionSyntax { Left: TupleExpressionSyntax or DeclarationExpressionSyntax } assignment:
                return By(assignment.Left.GetFirstToken(), Deconstructors(model.GetDeconstructionInfo(assignment)));
            case AwaitExpressionSyntax awaited:
                return By(awaited.AwaitKeyword, model.GetAwaitExpressionInfo(awaited).GetAwaiterMethod);
            case InitializerExpressionSyntax list when list.IsKind(SyntaxKind.CollectionInitializerExpression):
                return list.Expressions.Select(item => (item.GetFirstToken(), model.GetCollectionInitializerSymbolInfo(item, cancel).Symbol));
            default:
                return [];
        }
    }

    /// <summary>For a node that calls one operator, indexer or constructor, the token that stands where a name would.</summary>
    private static SyntaxToken? TokenThatStandsFor(SyntaxNode node) => node switch
    {
        BinaryExpressionSyntax binary => binary.OperatorToken,
        PrefixUnaryExpressionSyntax prefix => prefix.OperatorToken,
        PostfixUnaryExpressionSyntax postfix when !postfix.IsKind(SyntaxKind.SuppressNullableWarningExpression) => postfix.OperatorToken,
        AssignmentExpressionSyntax assignment when !assignment.IsKind(SyntaxKind.SimpleAssignmentExpression) => assignment.OperatorToken,
        CastExpressionSyntax cast => cast.OpenParenToken,
        ElementAccessExpressionSyntax access => access.ArgumentList.OpenBracketToken,
        ElementBindingExpressionSyntax binding => binding.ArgumentList.OpenBracketToken,
        ImplicitElementAccessSyntax access => access.ArgumentList.OpenBracketToken,
        ImplicitObjectCreationExpressionSyntax creation => creation.NewKeyword,
        ConstructorInitializerSyntax initializer => initializer.ThisOrBaseKeyword,
        PrimaryConstructorBaseTypeSyntax baseType => baseType.Type.GetFirstToken(),
        IndexerMemberCrefSyntax link => link.ThisKeyword,
        OperatorMemberCrefSyntax link => link.OperatorToken,
        _ => null,
    };

    /// <summary>The <c>Deconstruct</c> methods of <c>var (a, (b, c)) = value</c>, at all levels.</summary>
    private static ISymbol?[] Deconstructors(DeconstructionInfo info) => [info.Method, .. info.Nested.SelectMany(Deconstructors)];

    private static IEnumerable<(SyntaxToken, ISymbol?)> By(SyntaxToken token, params ISymbol?[] symbols) => symbols.Select(symbol => (token, symbol));
}
