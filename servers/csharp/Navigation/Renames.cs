using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Text;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Navigation;

/// <summary>
/// <c>textDocument/rename</c>. Roslyn's own renamer leaves out Razor files and sees one target at a time, so
/// this one is built on references. The client looks for clashes, and has the result compiled.
/// </summary>
internal static class Renames
{
    public sealed record Params(TextDocumentItem TextDocument, Position Position, string NewName);

    private const string AttributeSuffix = "Attribute";

    public static async Task<object?> Rename(Snapshot snapshot, Params request, CancellationToken cancel)
    {
        var binder = new Binder(snapshot, cancel);
        List<ISymbol> asked = [.. (await binder.SymbolsAt(request.TextDocument.Path, request.Position)).Select(it => Renamed(it.Symbol))];
        if (asked.Count == 0)
        {
            throw new RequestFailedException("no target framework compiles a declaration there");
        }
        string oldName = asked[0].Name;
        References references = await Family(snapshot, binder, asked, cancel);
        foreach (ISymbol symbol in references.Symbols.Where(it => it.Name == oldName))
        {
            CheckCanBeRenamed(symbol);
        }

        string newName = SyntaxFacts.GetKeywordKind(request.NewName) == SyntaxKind.None ? request.NewName : "@" + request.NewName;
        var changes = new Dictionary<string, TextEdit[]>();
        foreach (IGrouping<string, Place> file in references.Uses.Union(references.Declarations).Where(Places.IsInFile).GroupBy(it => it.Uri))
        {
            string path = FileUri.ToPath(file.Key);
            SourceText text = (await snapshot.Text(path))!;
            TextEdit[] edits = [.. file.Select(place => Edit(text, path, place.Range, oldName, newName)).OfType<TextEdit>()];
            if (edits.Length > 0)
            {
                changes[file.Key] = edits;
            }
        }
        return new WorkspaceEdit(changes);
    }

    /// <summary>
    /// One call can mean a different declaration in each target, as when each branch of an <c>#if</c> has its own.
    /// The call can have only one name, so all of those declarations are renamed together.
    /// </summary>
    private static async Task<References> Family(Snapshot snapshot, Binder binder, List<ISymbol> asked, CancellationToken cancel)
    {
        var references = new References(snapshot, cancel);
        var pending = new Queue<ISymbol>(asked);
        var examined = new HashSet<Place>();
        while (pending.TryDequeue(out ISymbol? symbol))
        {
            await references.Add(symbol);
            foreach (Place use in references.Uses.Where(Places.IsInFile).Where(examined.Add))
            {
                string path = FileUri.ToPath(use.Uri);
                if (snapshot.Documents(path).Count < 2)
                {
                    continue;
                }
                foreach (CodeToken token in await binder.TokensAt(path, use.Range.Start) ?? [])
                {
                    if (token.Symbols(cancel) is [ISymbol twin] && twin.Name == asked[0].Name && twin.Locations.Any(it => it.IsInSource))
                    {
                        pending.Enqueue(twin);
                    }
                }
            }
        }
        return references;
    }

    private static ISymbol Renamed(ISymbol symbol) =>
        symbol is IMethodSymbol { MethodKind: MethodKind.Constructor or MethodKind.StaticConstructor or MethodKind.Destructor } ? symbol.ContainingType : symbol;

    private static void CheckCanBeRenamed(ISymbol symbol)
    {
        if (symbol is not INamespaceSymbol && symbol.Locations.Any(location => location.IsInMetadata))
        {
            throw new RequestFailedException($"it takes its name from {symbol.ToDisplayString()}, which is in a library");
        }
        foreach (Location location in symbol.Locations.Where(it => it.IsInSource))
        {
            if (symbol is INamedTypeSymbol && RazorMap.MappedPath(location.SourceTree!, location.SourceSpan) is null && RazorMap.SourceOf(location.SourceTree!) is { } razor)
            {
                throw new RequestFailedException($"it takes its name from the file {Path.GetFileName(razor)}");
            }
        }
    }

    /// <summary>Null for a use that does not spell the name: an alias, <c>new()</c>, <c>foreach</c>.</summary>
    private static TextEdit? Edit(SourceText text, string path, TextRange range, string oldName, string newName)
    {
        string written = text.ToString(TextSpan.FromBounds(range.Start.OffsetIn(text)!.Value, range.End.OffsetIn(text)!.Value)).TrimStart('@');
        bool ignoresCase = path.EndsWith(".vb", StringComparison.OrdinalIgnoreCase);
        StringComparison comparison = ignoresCase ? StringComparison.OrdinalIgnoreCase : StringComparison.Ordinal;
        if (written.Equals(oldName, comparison))
        {
            return new TextEdit(range, newName);
        }
        if (oldName.Equals(written + AttributeSuffix, comparison))
        {
            bool hasSuffix = newName.Length > AttributeSuffix.Length && newName.EndsWith(AttributeSuffix, StringComparison.Ordinal);
            return new TextEdit(range, hasSuffix ? newName[..^AttributeSuffix.Length] : newName);
        }
        return null;
    }
}
