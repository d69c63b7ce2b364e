using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Navigation;

/// <summary>What names stand for: <c>textDocument/definition</c>, <c>textDocument/hover</c> and <c>symbridge/bind</c>.</summary>
internal static class Definitions
{
    public sealed record BindParams(FilePositions[] Files);

    public sealed record FilePositions(string Uri, Position[] Positions);

    /// <param name="Meanings">For each position its declarations: empty for text that is not code, null if unknown.</param>
    public sealed record FileMeanings(bool IsCompiled, List<Place[]?> Meanings);

    public static async Task<object?> Definition(Snapshot snapshot, PositionParams at, CancellationToken cancel) =>
        await Meaning(snapshot, new Binder(snapshot, cancel), at.TextDocument.Path, at.Position, cancel) ?? [];

    public static async Task<object?> Bind(Snapshot snapshot, BindParams request, CancellationToken cancel)
    {
        var answers = new FileMeanings[request.Files.Length];
        await Parallel.ForAsync(0, answers.Length, cancel, async (index, _) =>
        {
            string path = FileUri.ToPath(request.Files[index].Uri);
            var binder = new Binder(snapshot, cancel);
            var meanings = new List<Place[]?>();
            foreach (Position position in request.Files[index].Positions)
            {
                meanings.Add(await Meaning(snapshot, binder, path, position, cancel));
            }
            answers[index] = new FileMeanings(snapshot.Documents(path).Count > 0, meanings);
        });
        return answers;
    }

    public static async Task<object?> Hover(Snapshot snapshot, PositionParams at, CancellationToken cancel)
    {
        List<(Project, ISymbol Symbol)> found = await new Binder(snapshot, cancel).SymbolsAt(at.TextDocument.Path, at.Position);
        if (found.Count == 0)
        {
            return null;
        }
        ISymbol symbol = found[0].Symbol;
        string value = $"```csharp\n{Signatures.Of(symbol)}\n```\n{Documentation.Of(symbol).Summary}";
        return new { contents = new { kind = "markdown", value } };
    }

    private static async Task<Place[]?> Meaning(Snapshot snapshot, Binder binder, string path, Position position, CancellationToken cancel)
    {
        List<CodeToken>? tokens = await binder.TokensAt(path, position);
        if (tokens is null || tokens.Count == 0)
        {
            return tokens is null ? null : [];
        }
        var places = new List<Place>();
        foreach (ISymbol symbol in tokens.SelectMany(token => token.SymbolsAndConstructor(cancel)))
        {
            places.AddRange(await Places.OfDeclarations(snapshot, symbol));
        }
        return places.Count == 0 ? null : [.. places.Distinct()];
    }
}
