using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace Symbridge.CSharp.Navigation;

/// <summary>Finds the members that C# calls for a piece of syntax that does not name them.</summary>
internal static class UnnamedUses
{
    /// <summary>Those of <paramref name="node"/> itself, each with the token at which Roslyn's search for references places it.</summary>
    public static IEnumerable<(SyntaxToken Token, ISymbol Symbol)> At(SyntaxNode node, SemanticModel model, CancellationToken cancel)
    {
        foreach ((SyntaxToken token, ISymbol? symbol) in Called(node, model, cancel))
        {
            // The operators of `int` and the like are declared nowhere, and `Done += handler` names its event.
            if (symbol is not (null or IMethodSymbol { MethodKind: MethodKind.BuiltinOperator or MethodKind.EventAdd or MethodKind.EventRemove }))
            {
                yield return (token, CodeToken.Definition(symbol));
            }
        }
        if (CanBeConverted(node) && model.GetConversion(node, cancel) is { IsUserDefined: true, IsImplicit: true, MethodSymbol: { } conversion })
        {
            yield return (node.GetFirstToken(), conversion.OriginalDefinition);
        }
    }

    /// <summary>Tells the nodes at which Roslyn's search would overlook a use of <paramref name="member"/>. Null if there can be none.</summary>
    public static Func<SyntaxNode, bool>? OverlookedAt(ISymbol member) => member is not (IMethodSymbol or IPropertySymbol) ? null : member.Name switch
    {
        WellKnownMemberNames.ImplicitConversionName => node => node is ExpressionSyntax,
        "Dispose" or "DisposeAsync" => node => node is CommonForEachStatementSyntax or UsingStatementSyntax or LocalDeclarationStatementSyntax { UsingKeyword.RawKind: not 0 },
        "GetAsyncEnumerator" or "MoveNextAsync" => node => node is CommonForEachStatementSyntax,
        "GetResult" or "IsCompleted" => node => node is AwaitExpressionSyntax,
        "Deconstruct" => node => node is RecursivePatternSyntax,
        "Cast" or "GroupBy" or "GroupJoin" or "Join" or "OrderBy" or "OrderByDescending" or "Select" or "SelectMany" or "ThenBy" or "ThenByDescending" or "Where" =>
            node => node is QueryClauseSyntax or SelectOrGroupClauseSyntax or OrderingSyntax,
        _ => null,
    };

    /// <summary>Whether it is a whole value. The parts of <c>a.b()</c> and of a type are not, and parentheses share the conversion of what they hold.</summary>
    private static bool CanBeConverted(SyntaxNode node) =>
        node is ExpressionSyntax and not (PredefinedTypeSyntax or ParenthesizedExpressionSyntax)
        && node.Parent is not (MemberAccessExpressionSyntax or MemberBindingExpressionSyntax or InvocationExpressionSyntax or TypeSyntax or TypeArgumentListSyntax);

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
                // Nearly every loop disposes of some `IEnumerator`, which says nothing about any one class.
                ISymbol? disposal = Disposal(steps.GetEnumeratorMethod?.ReturnType, loop.AwaitKeyword, model);
                disposal = disposal?.ContainingType.TypeKind == TypeKind.Interface ? null : disposal;
                var called = By(loop.GetFirstToken(), steps.GetEnumeratorMethod, steps.MoveNextMethod, steps.CurrentProperty, disposal);
                return loop is ForEachVariableStatementSyntax parts
                    ? called.Concat(By(parts.Variable.GetFirstToken(), Deconstructors(model.GetDeconstructionInfo(parts))))
                    : called;
            case AssignmentExpressionSyntax { Left: TupleExpressionSyntax or DeclarationExpressionSyntax } assignment:
                return By(assignment.Left.GetFirstToken(), Deconstructors(model.GetDeconstructionInfo(assignment)));
            case AwaitExpressionSyntax awaited:
                AwaitExpressionInfo waiting = model.GetAwaitExpressionInfo(awaited);
                return By(awaited.AwaitKeyword, waiting.GetAwaiterMethod, waiting.IsCompletedProperty, waiting.GetResultMethod);
            case UsingStatementSyntax statement:
                ExpressionSyntax? resource = statement.Declaration?.Type ?? statement.Expression;
                return By(node.GetFirstToken(), resource is null ? null : Disposal(model.GetTypeInfo(resource, cancel).Type, statement.AwaitKeyword, model));
            case LocalDeclarationStatementSyntax { UsingKeyword.RawKind: not 0 } declaration:
                return By(node.GetFirstToken(), Disposal(model.GetTypeInfo(declaration.Declaration.Type, cancel).Type, declaration.AwaitKeyword, model));
            case RecursivePatternSyntax { PositionalPatternClause: { } positions }:
                return By(positions.OpenParenToken, (model.GetOperation(node, cancel) as IRecursivePatternOperation)?.DeconstructSymbol as IMethodSymbol);
            case QueryClauseSyntax clause and not OrderByClauseSyntax:
                QueryClauseInfo translation = model.GetQueryClauseInfo(clause, cancel);
                return By(clause.GetFirstToken(), translation.CastInfo.Symbol, translation.OperationInfo.Symbol);
            case InitializerExpressionSyntax list when list.IsKind(SyntaxKind.CollectionInitializerExpression):
                return list.Expressions.Select(item => (item.GetFirstToken(), model.GetCollectionInitializerSymbolInfo(item, cancel).Symbol));
            default:
                return [];
        }
    }

    /// <summary>For a node that calls one member, the token that stands where a name would.</summary>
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
        SelectOrGroupClauseSyntax or OrderingSyntax => node.GetFirstToken(),
        _ => null,
    };

    /// <summary>The method that disposes of a value of <paramref name="type"/>, as far as that type tells.</summary>
    private static ISymbol? Disposal(ITypeSymbol? type, SyntaxToken awaitKeyword, SemanticModel model)
    {
        bool isAsync = awaitKeyword.IsKind(SyntaxKind.AwaitKeyword);
        string name = isAsync ? "DisposeAsync" : "Dispose";
        INamedTypeSymbol? contract = model.Compilation.GetTypeByMetadataName(isAsync ? "System.IAsyncDisposable" : "System.IDisposable");
        if (type is null || contract?.GetMembers(name).FirstOrDefault() is not { } required)
        {
            return null;
        }
        if (type.TypeKind is TypeKind.Interface or TypeKind.TypeParameter)
        {
            return required;
        }
        // A ref struct needs no interface, and neither does `await using`.
        ISymbol? byShape = isAsync || type.IsRefLikeType ? type.GetMembers(name).FirstOrDefault(it => it is IMethodSymbol { Parameters: [] }) : null;
        return type.FindImplementationForInterfaceMember(required) ?? byShape;
    }

    /// <summary>The <c>Deconstruct</c> methods of <c>var (a, (b, c)) = value</c>, at all levels.</summary>
    private static ISymbol?[] Deconstructors(DeconstructionInfo info) => [info.Method, .. info.Nested.SelectMany(Deconstructors)];

    private static IEnumerable<(SyntaxToken, ISymbol?)> By(SyntaxToken token, params ISymbol?[] symbols) => symbols.Select(symbol => (token, symbol));
}
