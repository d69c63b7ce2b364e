using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.FindSymbols;
using Microsoft.CodeAnalysis.Text;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Navigation;

/// <summary>The declarations and uses of some symbols, in every project and target. Each place is there once.</summary>
internal sealed class References(Snapshot snapshot, CancellationToken cancel)
{
    public sealed record Params(TextDocumentItem TextDocument, Position Position, Context Context);

    /// <param name="ExcludeSiblings">Whether to leave out the members that only share a base with the one asked about.</param>
    public sealed record Context(bool IncludeDeclaration, bool ExcludeSiblings);

    /// <summary>Those asked about, and the members that they override or implement, or that do so to them.</summary>
    public HashSet<ISymbol> Symbols { get; } = new(SymbolEqualityComparer.Default);

    public HashSet<Place> Declarations { get; } = [];

    public HashSet<Place> Uses { get; } = [];

    /// <summary><c>textDocument/references</c>.</summary>
    public static async Task<object?> Find(Snapshot snapshot, Params request, CancellationToken cancel)
    {
        Prefetch.Begin(snapshot, request.TextDocument.Path, cancel);
        var references = new References(snapshot, cancel);
        foreach ((_, ISymbol symbol) in await new Binder(snapshot, cancel).SymbolsAt(request.TextDocument.Path, request.Position))
        {
            await references.Add(symbol, request.Context.ExcludeSiblings);
        }
        await references.AddOverlookedUses(request.TextDocument.Path);
        return request.Context.IncludeDeclaration ? references.Uses.Union(references.Declarations).ToList() : references.Uses;
    }

    /// <summary>Searches for <paramref name="symbol"/>, unless an earlier search has covered it.</summary>
    public async Task Add(ISymbol symbol, bool excludeSiblings = false)
    {
        if (Symbols.Contains(symbol) || (symbol.Locations.Length > 0 && await IsDeclaredAtKnownPlace(symbol)))
        {
            return;
        }
        Symbols.Add(symbol);
        List<ReferencedSymbol> all = [.. await SymbolFinder.FindReferencesAsync(symbol, snapshot.Solution, cancel)];
        if (excludeSiblings && symbol is not ITypeSymbol && all.Any(found => OwnerOf(found.Definition) != OwnerOf(symbol)))
        {
            IEnumerable<ISymbol> above = await Inheritance.Above(symbol, snapshot.Solution, cancel);
            IEnumerable<ISymbol> below = await Inheritance.Below(symbol, snapshot.Solution, cancel);
            HashSet<string?> owners = [OwnerOf(symbol), .. above.Concat(below).Select(OwnerOf)];
            all.RemoveAll(found => !owners.Contains(OwnerOf(found.Definition)));
        }
        foreach (ReferencedSymbol found in all)
        {
            Symbols.Add(found.Definition);
            if (found.Definition.Locations.Any(location => location.IsInSource) && !found.Definition.IsImplicitlyDeclared)
            {
                Declarations.UnionWith(await Places.OfDeclarations(snapshot, found.Definition));
            }
            foreach (ReferenceLocation use in found.Locations.Where(it => it.Location.IsInSource))
            {
                Uses.UnionWith(await PlacesOfUse(use.Location, found.Definition));
            }
        }
    }

    /// <summary>Adds the uses that Roslyn's search does not find, such as implicit conversions and the clauses of a query.</summary>
    private async Task AddOverlookedUses(string declaringFile)
    {
        if (Symbols.Select(UnnamedUses.OverlookedAt).OfType<Func<SyntaxNode, bool>>().FirstOrDefault() is not { } isCandidate)
        {
            return;
        }
        HashSet<string?> sought = [.. Symbols.Select(symbol => symbol.OriginalDefinition.GetDocumentationCommentId())];
        ProjectDependencyGraph graph = snapshot.Solution.GetProjectDependencyGraph();
        List<ProjectId> owners = [.. snapshot.Documents(declaringFile).Select(document => document.Project.Id)];
        // A use of a member that it overrides or implements can be anywhere.
        bool hasRelatives = Symbols.Select(OwnerOf).Distinct().Count() > 1;
        IEnumerable<ProjectId> users = hasRelatives ? snapshot.Solution.ProjectIds : owners.Union(owners.SelectMany(graph.GetProjectsThatTransitivelyDependOnThisProject));

        foreach (Project project in users.Select(id => snapshot.Solution.GetProject(id)!).Where(it => it.Language == LanguageNames.CSharp))
        {
            foreach (Document document in project.Documents.Concat(await project.GetSourceGeneratedDocumentsAsync(cancel)))
            {
                SemanticModel? model = null;
                foreach (SyntaxNode node in (await document.GetSyntaxRootAsync(cancel))!.DescendantNodes().Where(isCandidate))
                {
                    model ??= (await document.GetSemanticModelAsync(cancel))!;
                    foreach ((SyntaxToken token, ISymbol used) in UnnamedUses.At(node, model, cancel))
                    {
                        if (sought.Contains(used.GetDocumentationCommentId()) && await Places.OfUse(snapshot, token.GetLocation()) is { } place)
                        {
                            Uses.Add(place);
                        }
                    }
                }
            }
        }
    }

    /// <summary>The full name of a member's type, which is the same in all targets.</summary>
    private static string? OwnerOf(ISymbol member) => member.ContainingType?.OriginalDefinition.GetDocumentationCommentId();

    /// <summary>Roslyn's search takes in the same declaration in other targets by itself.</summary>
    private async Task<bool> IsDeclaredAtKnownPlace(ISymbol symbol) =>
        symbol.Locations[0].IsInSource && Declarations.Contains(await Places.Of(snapshot, symbol.Locations[0]));

    private async Task<IEnumerable<Place>> PlacesOfUse(Location location, ISymbol symbol)
    {
        if (await Places.OfUse(snapshot, location) is { } place)
        {
            return [place];
        }
        string path = RazorMap.SourceOf(location.SourceTree!)!;
        SourceText razor = (await snapshot.Text(path))!;
        string name = location.SourceTree!.GetText(cancel).ToString(location.SourceSpan);
        var binder = new Binder(snapshot, cancel);
        var places = new List<Place>();
        foreach (TextSpan span in RazorMap.MarkupUses(razor, name, isTag: symbol is ITypeSymbol))
        {
            TextRange range = TextRange.Of(razor, span);
            if ((await binder.SymbolsAt(path, range.Start)).Any(it => it.Symbol.ToDisplayString() == symbol.ToDisplayString()))
            {
                places.Add(new Place(FileUri.Of(path), range));
            }
        }
        return places;
    }
}
