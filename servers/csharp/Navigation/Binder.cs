using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Navigation;

/// <summary>A token that the compiler reads, in one target.</summary>
internal sealed record CodeToken(Project Project, SemanticModel Model, SyntaxToken Token)
{
    /// <summary>What it declares or refers to. Several where overload resolution failed, none where it is unknown.</summary>
    public List<ISymbol> Symbols(CancellationToken cancel)
    {
        SyntaxNode node = Token.Parent!;
        // The name of a conversion operator is a type, and that of a namespace is a name like any other.
        SyntaxNode declaration = node.Parent is ConversionOperatorDeclarationSyntax conversion && node is PredefinedTypeSyntax && conversion.Type == node ? conversion : node;
        if (Model.GetDeclaredSymbol(declaration, cancel) is { } declared)
        {
            return [declared];
        }
        SymbolInfo info = Model.GetSymbolInfo(node, cancel);
        IEnumerable<ISymbol> found = info.Symbol is null ? info.CandidateSymbols : [info.Symbol];
        return [.. found.Where(it => it.Kind != SymbolKind.ErrorType).Select(Definition)];
    }

    /// <summary>Its <see cref="Symbols"/>, and the <see cref="Constructor"/> if that is declared anywhere.</summary>
    public List<ISymbol> SymbolsAndConstructor(CancellationToken cancel)
    {
        List<ISymbol> symbols = Symbols(cancel);
        if (Constructor(cancel) is { IsImplicitlyDeclared: false } constructor)
        {
            symbols.Add(constructor);
        }
        return symbols;
    }

    /// <summary>For the type's name in <c>new Order(1)</c>, the constructor that is called.</summary>
    public ISymbol? Constructor(CancellationToken cancel)
    {
        SyntaxNode? node = Token.Parent;
        while (node?.Parent is QualifiedNameSyntax qualified && qualified.Right == node)
        {
            node = qualified;
        }
        return node?.Parent is ObjectCreationExpressionSyntax creation ? Model.GetSymbolInfo(creation, cancel).Symbol?.OriginalDefinition : null;
    }

    /// <summary>The symbol as it is declared: without type arguments, and an extension method with its receiver.</summary>
    public static ISymbol Definition(ISymbol symbol) => ((symbol as IMethodSymbol)?.ReducedFrom ?? symbol).OriginalDefinition;
}

/// <summary>Finds the compiler's tokens for a position in a file: one for each target that compiles it.</summary>
internal sealed class Binder(Snapshot snapshot, CancellationToken cancel)
{
    // A semantic model keeps the method bodies that it has bound, which makes further names in them cheap.
    private readonly Dictionary<DocumentId, SemanticModel> models = [];
    private readonly Dictionary<string, List<Document>> generatedFrom = [];
    private readonly Dictionary<SyntaxTree, string> inactiveTexts = [];

    /// <summary>What the name at a position stands for, in all targets.</summary>
    public async Task<List<(Project Project, ISymbol Symbol)>> SymbolsAt(string path, Position position)
    {
        List<CodeToken> tokens = await TokensAt(path, position) ?? [];
        return [.. tokens.SelectMany(token => token.Symbols(cancel).Select(symbol => (token.Project, symbol)))];
    }

    /// <summary>Empty for text that is not code, such as markup. Null where that is not known, as in an inactive <c>#if</c>.</summary>
    public async Task<List<CodeToken>?> TokensAt(string path, Position position)
    {
        if (await snapshot.Text(path) is not { } text || position.OffsetIn(text) is not int offset)
        {
            return null;
        }
        return RazorFiles.Is(path) ? await InRazor(path, text, offset) : await InSource(path, offset);
    }

    private async Task<List<CodeToken>?> InSource(string path, int offset)
    {
        var tokens = new List<CodeToken>();
        bool isText = false;
        foreach (Document document in snapshot.Documents(path).OfType<Document>())
        {
            SyntaxNode root = (await document.GetSyntaxRootAsync(cancel))!;
            SyntaxToken token = root.FindToken(offset, findInsideTrivia: true);
            if (token.Span.Contains(offset) && token.Value is string value && token.Text.StartsWith('"') && value != token.Text)
            {
                isText = true;
            }
            else if (token.Span.Contains(offset))
            {
                tokens.Add(new CodeToken(document.Project, await Model(document), token));
            }
            else
            {
                // Visual Basic's comments reach us, since the client cannot tell them from its code.
                isText |= root.FindTrivia(offset).ToString().StartsWith('\'');
            }
        }
        return tokens.Count > 0 || isText ? tokens : null;
    }

    private async Task<List<CodeToken>?> InRazor(string path, SourceText text, int offset)
    {
        TextSpan word = WordAt(text, offset);
        string name = text.ToString(word);
        if (!generatedFrom.TryGetValue(path, out List<Document>? generated))
        {
            generated = generatedFrom[path] = await RazorMap.GeneratedFrom(snapshot, path, cancel);
        }
        var mapped = new List<CodeToken>();
        var unmapped = new List<CodeToken>();
        foreach (Document document in generated)
        {
            SemanticModel model = await Model(document);
            foreach (SyntaxToken token in RazorMap.Identifiers(model.SyntaxTree, name))
            {
                string? origin = RazorMap.MappedPath(model.SyntaxTree, token.Span);
                TextSpan? span = origin == path ? RazorMap.MappedSpan(model.SyntaxTree, token.Span, text) : null;
                if (span?.Contains(offset) == true)
                {
                    mapped.Add(new CodeToken(document.Project, model, token));
                }
                else if (span is null && (origin ?? RazorMap.SourceOf(model.SyntaxTree)) == path)
                {
                    unmapped.Add(new CodeToken(document.Project, model, token));
                }
            }
        }
        if (mapped.Count > 0 || generated.Count == 0)
        {
            return generated.Count == 0 ? null : mapped;
        }
        return InMarkup(text, word, unmapped, generated);
    }

    /// <summary>For a word that no generated token is mapped to. <paramref name="unmapped"/> are spelt like it.</summary>
    private List<CodeToken>? InMarkup(SourceText text, TextSpan word, List<CodeToken> unmapped, List<Document> generated)
    {
        string name = text.ToString(word);
        bool isTag = RazorMap.MarkupUses(text, name, isTag: true).Contains(word);
        bool isAttribute = RazorMap.MarkupUses(text, name, isTag: false).Contains(word);
        if (isTag || isAttribute)
        {
            List<CodeToken> fitting = [.. unmapped.Where(it => it.Symbols(cancel).Any(symbol => isTag ? symbol is ITypeSymbol : symbol is IPropertySymbol))];
            int meanings = fitting.SelectMany(it => it.Symbols(cancel)).Select(symbol => symbol.ToDisplayString()).Distinct().Count();
            if (meanings == 1)
            {
                return fitting;
            }
            // A child-content tag, and on older SDKs any parameter, is set by its name in a string.
            bool isSetByName = generated.Any(document => SetsParameter(models[document.Id].SyntaxTree, name));
            return meanings > 1 || isSetByName ? null : [];
        }
        // A directive such as `@inherits` may be carried over with no mapping, and code under `#if` with no tokens.
        bool isInDirective = text.Lines.GetLineFromPosition(word.Start).ToString().TrimStart().StartsWith('@');
        bool mayBeInactive = generated.Any(document => IsInactiveIn(models[document.Id].SyntaxTree, name));
        return (isInDirective && unmapped.Count > 0 && !HasMappedTwin(generated, text, word)) || mayBeInactive ? null : [];
    }

    /// <summary>Whether the line has mapped code of this name, in which case Razor does map that line.</summary>
    private bool HasMappedTwin(List<Document> generated, SourceText text, TextSpan word)
    {
        TextSpan line = text.Lines.GetLineFromPosition(word.Start).Span;
        return generated.Select(document => models[document.Id].SyntaxTree).Any(tree => RazorMap.Identifiers(tree, text.ToString(word))
            .Any(token => RazorMap.MappedPath(tree, token.Span) is not null && RazorMap.MappedSpan(tree, token.Span, text) is { } span && line.Contains(span)));
    }

    private static bool SetsParameter(SyntaxTree tree, string name) => tree.GetRoot()
        .DescendantNodes()
        .OfType<LiteralExpressionSyntax>()
        .Any(literal => literal.Parent is ArgumentSyntax && literal.Token.ValueText.Equals(name, StringComparison.OrdinalIgnoreCase)
            && literal.Parent.Parent?.Parent is InvocationExpressionSyntax { Expression: MemberAccessExpressionSyntax call }
            && call.Name.Identifier.ValueText is "AddComponentParameter" or "AddAttribute");

    private bool IsInactiveIn(SyntaxTree tree, string name)
    {
        if (!inactiveTexts.TryGetValue(tree, out string? inactive))
        {
            IEnumerable<SyntaxTrivia> parts = tree.GetRoot().DescendantTrivia().Where(trivia => trivia.IsKind(SyntaxKind.DisabledTextTrivia));
            inactive = inactiveTexts[tree] = string.Join('\n', parts);
        }
        return inactive.Contains(name, StringComparison.Ordinal);
    }

    private static TextSpan WordAt(SourceText text, int offset)
    {
        int start = offset;
        while (start > 0 && SyntaxFacts.IsIdentifierPartCharacter(text[start - 1]))
        {
            start--;
        }
        int end = offset;
        while (end < text.Length && SyntaxFacts.IsIdentifierPartCharacter(text[end]))
        {
            end++;
        }
        return TextSpan.FromBounds(start, end);
    }

    private async Task<SemanticModel> Model(Document document)
    {
        if (!models.TryGetValue(document.Id, out SemanticModel? model))
        {
            model = (await document.GetSemanticModelAsync(cancel))!;
            models.Add(document.Id, model);
        }
        return model;
    }
}
