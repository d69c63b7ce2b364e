using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

/// <summary>Chooses preprocessor symbols so that every branch that can be compiled is parsed.</summary>
static class Configurations
{
    /// <summary>Bounds the search for one branch's symbols at 65,536 tries.</summary>
    const int MaxSymbols = 16;

    record Requirement(ExpressionSyntax Condition, bool Value);

    /// <summary>Parses with no symbols, with all of them, then once for each branch not yet reached.</summary>
    public static IEnumerable<SyntaxTree> ParseEveryBranch(string text)
    {
        var reached = new HashSet<int>();
        SyntaxTree Parse(IEnumerable<string> symbols)
        {
            var options = new CSharpParseOptions(LanguageVersion.Preview, DocumentationMode.None, preprocessorSymbols: symbols);
            var tree = CSharpSyntaxTree.ParseText(text, options);
            var taken = Directives(tree).OfType<BranchingDirectiveTriviaSyntax>().Where(it => it.IsActive && it.BranchTaken);
            reached.UnionWith(taken.Select(it => it.SpanStart));
            return tree;
        }

        var plain = Parse([]);
        yield return plain;
        var branches = Branches(plain).ToList();
        if (branches.Count > 0)
        {
            yield return Parse(Symbols(branches.SelectMany(branch => branch.Requirements)));
        }
        foreach (var (start, requirements) in branches)
        {
            if (!reached.Contains(start) && Satisfy(requirements) is { } symbols)
            {
                yield return Parse(symbols);
            }
        }
    }

    static IEnumerable<DirectiveTriviaSyntax> Directives(SyntaxTree tree) =>
        tree.GetRoot().DescendantTrivia(node => node.ContainsDirectives)
            .Where(trivia => trivia.IsDirective)
            .Select(trivia => (DirectiveTriviaSyntax)trivia.GetStructure());

    static IEnumerable<(int Start, List<Requirement> Requirements)> Branches(SyntaxTree tree)
    {
        // For each open `#if`, its conditions so far. An `#else` has none, and is null here.
        var open = new Stack<List<ExpressionSyntax>>();
        foreach (var directive in Directives(tree))
        {
            if (directive is IfDirectiveTriviaSyntax)
            {
                open.Push([]);
            }
            else if (directive is EndIfDirectiveTriviaSyntax)
            {
                open.TryPop(out _);
            }
            if (directive is BranchingDirectiveTriviaSyntax && open.TryPeek(out var chain))
            {
                chain.Add((directive as ConditionalDirectiveTriviaSyntax)?.Condition);
                var requirements = open.SelectMany(it => it.Select((condition, n) => new Requirement(condition, n == it.Count - 1)));
                yield return (directive.SpanStart, requirements.Where(it => it.Condition != null).ToList());
            }
        }
    }

    static List<string> Symbols(IEnumerable<Requirement> requirements) =>
        requirements.SelectMany(it => it.Condition.DescendantTokens())
            .Where(token => token.IsKind(SyntaxKind.IdentifierToken) && !token.IsMissing)
            .Select(token => token.ValueText)
            .Distinct()
            .ToList();

    static HashSet<string> Satisfy(List<Requirement> requirements)
    {
        // Symbols of conditions that must hold come first, since the rest can mostly stay undefined.
        var symbols = Symbols(requirements.OrderByDescending(it => it.Value)).Take(MaxSymbols).ToList();
        return Enumerable.Range(0, 1 << symbols.Count)
            .Select(bits => symbols.Where((_, n) => (bits >> n & 1) == 1).ToHashSet())
            .FirstOrDefault(defined => requirements.All(it => Holds(it.Condition, defined) == it.Value));
    }

    static bool Holds(ExpressionSyntax condition, HashSet<string> defined) => condition switch
    {
        IdentifierNameSyntax it => defined.Contains(it.Identifier.ValueText),
        ParenthesizedExpressionSyntax it => Holds(it.Expression, defined),
        PrefixUnaryExpressionSyntax it => !Holds(it.Operand, defined),
        BinaryExpressionSyntax it => it.Kind() switch
        {
            SyntaxKind.LogicalAndExpression => Holds(it.Left, defined) && Holds(it.Right, defined),
            SyntaxKind.LogicalOrExpression => Holds(it.Left, defined) || Holds(it.Right, defined),
            SyntaxKind.EqualsExpression => Holds(it.Left, defined) == Holds(it.Right, defined),
            _ => Holds(it.Left, defined) != Holds(it.Right, defined),
        },
        _ => condition.IsKind(SyntaxKind.TrueLiteralExpression),
    };
}
