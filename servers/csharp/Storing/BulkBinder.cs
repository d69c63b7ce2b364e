using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Navigation;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Storing;

/// <summary><c>symbridge/bindFiles</c>: what every name in some files of one project means, for symbridge to store.</summary>
internal sealed class BulkBinder(Snapshot snapshot, string project, Meanings meanings, CancellationToken cancel)
{
    /// <param name="IsBackground">Whether to leave all cores but one to the user.</param>
    public sealed record Params(string Project, string[] Files, bool IsBackground);

    /// <summary>Each list has an offset, then a meaning, then the next offset. The offsets rise.</summary>
    /// <param name="Names">What <c>symbridge/bind</c> says of each word, but for those that it cannot bind.</param>
    /// <param name="Unnamed">The uses at which the code does not hold the symbol's name.</param>
    public sealed record BoundFile(List<int> Names, List<int> Unnamed);

    public static async Task<object?> Bind(Snapshot snapshot, Params request, CancellationToken cancel)
    {
        await snapshot.ExpectPresentTools();
        var meanings = new Meanings(snapshot);
        var binder = new BulkBinder(snapshot, request.Project, meanings, cancel);
        var files = new BoundFile[request.Files.Length];
        var options = new ParallelOptions
        {
            CancellationToken = cancel,
            MaxDegreeOfParallelism = request.IsBackground ? 1 : Environment.ProcessorCount,
        };
        await Parallel.ForAsync(0, files.Length, options, async (index, _) => files[index] = await binder.BindFile(FileUri.ToPath(request.Files[index])));
        return new { table = meanings.Table, files };
    }

    private async Task<BoundFile> BindFile(string path)
    {
        // A name can mean something else in each target framework.
        var names = new SortedDictionary<int, List<ISymbol>>();
        var unnamed = new SortedDictionary<int, List<ISymbol>>();
        if (RazorFiles.Is(path))
        {
            await AddRazorWords(path, names);
        }
        foreach (Document document in snapshot.Documents(path).OfType<Document>().Where(it => it.Project.FilePath == project))
        {
            SemanticModel model = (await document.GetSemanticModelAsync(cancel))!;
            foreach (Use use in Uses.In(document.Project, model, cancel))
            {
                if (use.IsWord)
                {
                    Add(names, use.Span.Start, use.Symbols);
                }
                if (use.Kind == UseKind.Unnamed)
                {
                    Add(unnamed, use.Span.Start, Uses.WithCreatedType(use.Symbols));
                }
            }
        }
        return new BoundFile(await Flatten(names), await Flatten(unnamed));
    }

    /// <summary>The uses that a Razor file makes without a name are found in the code that is generated from it.</summary>
    private async Task AddRazorWords(string path, SortedDictionary<int, List<ISymbol>> names)
    {
        SourceText text = await snapshot.Text(path) ?? SourceText.From("");
        var binder = new Binder(snapshot, cancel);
        foreach (Match word in Regex.Matches(text.ToString(), @"\w+"))
        {
            cancel.ThrowIfCancellationRequested();
            Position position = TextRange.Of(text, new TextSpan(word.Index, 0)).Start;
            if (await binder.TokensAt(path, position) is not { } tokens)
            {
                continue;
            }
            // Markup has no tokens, and is recorded as meaning nothing.
            List<ISymbol> symbols = [.. tokens.SelectMany(token => token.SymbolsAndConstructor(cancel))];
            if (tokens.Count == 0 || symbols.Count > 0)
            {
                Add(names, word.Index, symbols);
            }
        }
    }

    private static void Add(SortedDictionary<int, List<ISymbol>> byOffset, int offset, List<ISymbol> symbols)
    {
        if (!byOffset.TryAdd(offset, [.. symbols]))
        {
            byOffset[offset].AddRange(symbols);
        }
    }

    private async Task<List<int>> Flatten(SortedDictionary<int, List<ISymbol>> byOffset)
    {
        var flat = new List<int>();
        foreach ((int offset, List<ISymbol> symbols) in byOffset)
        {
            if (await meanings.Of(symbols) is int meaning)
            {
                flat.AddRange([offset, meaning]);
            }
        }
        return flat;
    }
}
