using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;
using Microsoft.CodeAnalysis.Text;

namespace Symbridge.CSharp.Checking;

/// <summary>Some members of one file, such as those that an edit touches, and what the compiler makes of them.</summary>
internal sealed record EditedCode(SemanticModel Model, List<SyntaxNode> Members)
{
    /// <summary>The members of <paramref name="tree"/> from its first to its last difference with <paramref name="other"/>.</summary>
    public static EditedCode Between(Compilation compilation, SyntaxTree tree, SyntaxTree? other)
    {
        TextSpan span = other is null ? new TextSpan(0, tree.Length) : Difference(tree.GetText(), other.GetText());
        return Where(compilation, tree, member => member.FullSpan.IntersectsWith(span));
    }

    public static EditedCode Where(Compilation compilation, SyntaxTree tree, Func<SyntaxNode, bool> isWanted)
    {
        IEnumerable<SyntaxNode> members = tree.GetRoot()
            .DescendantNodes(node => node is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax or BaseTypeDeclarationSyntax)
            .Where(node => node is BaseListSyntax or ParameterListSyntax or (MemberDeclarationSyntax and not (BaseNamespaceDeclarationSyntax or BaseTypeDeclarationSyntax)));
        return new EditedCode(compilation.GetSemanticModel(tree), [.. members.Where(isWanted)]);
    }

    /// <summary>The types here that the compiler cannot find. It reports no error about what is done with their values.</summary>
    /// <param name="hasErrors">Whether the file has any. If not, a name without a symbol is a word such as <c>nameof</c>.</param>
    public IEnumerable<string> UnresolvedTypes(bool hasErrors)
    {
        var types = new List<ITypeSymbol?>();
        foreach (SyntaxNode node in Members.SelectMany(member => member.DescendantNodes()))
        {
            // A constructor is called without a name of its own.
            if (node is not (SimpleNameSyntax or BaseObjectCreationExpressionSyntax or ConstructorInitializerSyntax))
            {
                continue;
            }
            SymbolInfo info = Model.GetSymbolInfo(node);
            ISymbol? symbol = info.Symbol ?? info.CandidateSymbols.FirstOrDefault();
            if (symbol is null && (!hasErrors || node is SimpleNameSyntax { Identifier.ValueText: "nameof" or "var" or "_" }))
            {
                continue;
            }
            types.Add(symbol as ITypeSymbol ?? Model.GetTypeInfo(node).Type);
            if (symbol is IMethodSymbol method)
            {
                types.Add(method.ReturnType);
                types.AddRange(method.Parameters.Select(parameter => parameter.Type));
            }
        }
        IEnumerable<ITypeSymbol> unresolved = types.SelectMany(TypeParts.Of).Where(type => type.TypeKind == TypeKind.Error);
        return unresolved.Select(type => type.Name).Distinct();
    }

    /// <summary>
    /// Whether an async or iterator body here holds a reference or a ref struct. Whether that lives across an
    /// <c>await</c> or a <c>yield</c> is an error that the compiler finds only when it writes the assembly.
    /// </summary>
    public bool MayFailInEmit()
    {
        foreach (SyntaxNode member in Members)
        {
            if (!member.DescendantTokens().Any(token => token.Kind() is SyntaxKind.AwaitKeyword or SyntaxKind.YieldKeyword))
            {
                continue;
            }
            foreach (SyntaxNode node in member.DescendantNodes())
            {
                bool declaresReference = node is VariableDeclaratorSyntax or SingleVariableDesignationSyntax or ForEachStatementSyntax
                    && Model.GetDeclaredSymbol(node) is ILocalSymbol local && (local.IsRef || local.Type.IsRefLikeType);
                if (declaresReference || (node is AwaitExpressionSyntax or ForEachStatementSyntax && HoldsReferenceAround(node)))
                {
                    return true;
                }
            }
        }
        return false;
    }

    private bool HoldsReferenceAround(SyntaxNode node)
    {
        if (node is ForEachStatementSyntax loop)
        {
            return Model.GetTypeInfo(loop.Expression).Type?.IsRefLikeType == true;
        }
        // Operands before an `await` are evaluated first, and wait with it.
        for (IOperation? inner = Model.GetOperation(node); inner?.Parent is { } outer and not IBlockOperation; inner = outer)
        {
            foreach (IOperation earlier in outer.ChildOperations.TakeWhile(it => it != inner))
            {
                IOperation operand = (earlier as IArgumentOperation)?.Value ?? earlier;
                if (operand.Type?.IsRefLikeType == true || operand is IInvocationOperation { TargetMethod.ReturnsByRef: true })
                {
                    return true;
                }
            }
        }
        return false;
    }

    private static TextSpan Difference(SourceText text, SourceText other)
    {
        int shorter = Math.Min(text.Length, other.Length);
        int start = 0;
        while (start < shorter && text[start] == other[start])
        {
            start++;
        }
        int tail = 0;
        while (tail < shorter - start && text[text.Length - 1 - tail] == other[other.Length - 1 - tail])
        {
            tail++;
        }
        return TextSpan.FromBounds(start, text.Length - tail);
    }
}
