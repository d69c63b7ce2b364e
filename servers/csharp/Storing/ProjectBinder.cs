using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Navigation;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Storing;

/// <summary><c>symbridge/bindProject</c>: what is true of a project as a whole, and belongs to none of the files that symbridge indexes.</summary>
internal sealed class ProjectBinder(Snapshot snapshot, CancellationToken cancel)
{
    /// <param name="Indexed">The URIs of the files whose uses <c>symbridge/bindFiles</c> is asked for.</param>
    public sealed record Params(string Project, string[] Indexed);

    /// <param name="Bases">Each pair has the meanings of a symbol, and of one that it derives from, overrides or implements.</param>
    /// <param name="Uses">Each pair has a place in generated or unindexed code, and the meaning that is used there.</param>
    /// <param name="DependsOnBodies">Whether code is generated for calls, and so can change with any edit.</param>
    public sealed record BoundProject(MeaningTable Table, List<int[]> Bases, List<int[]> Uses, bool DependsOnBodies);

    private readonly Meanings meanings = new(snapshot);
    private readonly HashSet<(int Symbol, int Base)> bases = [];
    private readonly HashSet<(int Place, int Meaning)> uses = [];
    private bool hasInterceptors;

    public static async Task<object?> Bind(Snapshot snapshot, Params request, CancellationToken cancel)
    {
        await snapshot.ExpectPresentTools();
        var binder = new ProjectBinder(snapshot, cancel);
        HashSet<string> indexed = [.. request.Indexed.Select(FileUri.ToPath)];
        foreach (Project target in snapshot.Solution.Projects.Where(it => it.FilePath == request.Project))
        {
            await binder.AddTarget(target, indexed);
        }
        return new BoundProject(
            binder.meanings.Table,
            [.. binder.bases.Select(pair => new[] { pair.Symbol, pair.Base })],
            [.. binder.uses.Select(pair => new[] { pair.Place, pair.Meaning })],
            binder.hasInterceptors);
    }

    private async Task AddTarget(Project target, HashSet<string> indexed)
    {
        if (target.Documents.FirstOrDefault()?.FilePath is { } first)
        {
            Prefetch.Begin(snapshot, first, cancel);
        }
        Compilation compilation = (await target.GetCompilationAsync(cancel))!;
        foreach (INamedTypeSymbol type in TypesIn(compilation.Assembly.GlobalNamespace))
        {
            cancel.ThrowIfCancellationRequested();
            foreach ((ISymbol symbol, ISymbol inherited) in BasesIn(type))
            {
                if (await meanings.Of([symbol.OriginalDefinition]) is int own && await meanings.Of([inherited.OriginalDefinition]) is int other)
                {
                    bases.Add((own, other));
                }
            }
        }

        // These are there only if the project has turned them on, and any edit can give them their first call.
        hasInterceptors |= target.AnalyzerReferences.Any(it => it.Display is "Microsoft.Extensions.Configuration.Binder.SourceGeneration" or "Microsoft.AspNetCore.Http.RequestDelegateGenerator");
        foreach (Document document in target.Documents.Where(it => !indexed.Contains(it.FilePath!)))
        {
            await AddUses(document);
        }
        foreach (Document generated in await target.GetSourceGeneratedDocumentsAsync(cancel))
        {
            hasInterceptors |= (await generated.GetTextAsync(cancel)).ToString().Contains("InterceptsLocation", StringComparison.Ordinal);
            await AddUses(generated);
        }
    }

    private async Task AddUses(Document document)
    {
        SemanticModel model = (await document.GetSemanticModelAsync(cancel))!;
        foreach (Use use in Uses.In(document.Project, model, cancel).Where(it => it.Kind != UseKind.None))
        {
            // Most of what generated code uses is its own.
            if (use.Symbols.Any(symbol => IsKnownBeyond(symbol, model.SyntaxTree))
                && await Places.OfUse(snapshot, model.SyntaxTree.GetLocation(use.Span)) is { } place
                && await meanings.Of(Uses.WithCreatedType(use.Symbols)) is int meaning)
            {
                uses.Add((await meanings.Of(place), meaning));
            }
        }
    }

    private static bool IsKnownBeyond(ISymbol symbol, SyntaxTree tree) =>
        symbol.IsOverride || RazorMap.SourceOf(tree) is not null || symbol.Locations.Any(location => location.SourceTree != tree);

    private static IEnumerable<INamedTypeSymbol> TypesIn(INamespaceOrTypeSymbol container)
    {
        IEnumerable<INamespaceOrTypeSymbol> inner = container is INamespaceSymbol space ? space.GetMembers() : container.GetTypeMembers();
        IEnumerable<INamedTypeSymbol> below = inner.SelectMany(TypesIn);
        return container is INamedTypeSymbol type ? below.Prepend(type) : below;
    }

    /// <summary>
    /// The pairs that <paramref name="type"/> brings about. It need not declare either symbol: with
    /// <c>class Job : Runner, IJob</c>, it is a member of <c>Runner</c> that implements one of <c>IJob</c>.
    /// </summary>
    private static IEnumerable<(ISymbol Symbol, ISymbol Base)> BasesIn(INamedTypeSymbol type)
    {
        foreach (INamedTypeSymbol? inherited in type.Interfaces.Append(type.BaseType))
        {
            if (inherited is not null && IsWritten(inherited))
            {
                yield return (type, inherited);
            }
        }

        var overridden = new HashSet<ISymbol>(SymbolEqualityComparer.Default);
        foreach (ISymbol member in type.GetMembers().Where(it => IsMember(it) && IsWritten(it)))
        {
            for (ISymbol current = member; Inheritance.Overridden(current) is { } next; current = next)
            {
                overridden.Add(next);
                yield return (current, next);
            }
        }

        foreach (ISymbol required in type.AllInterfaces.SelectMany(it => it.GetMembers()).Where(IsMember))
        {
            if (type.FindImplementationForInterfaceMember(required) is { IsImplicitlyDeclared: false } implementation
                && (IsWritten(implementation) || IsWritten(required) || overridden.Contains(implementation)))
            {
                yield return (implementation, required);
            }
        }
    }

    /// <summary>An accessor goes with its property or event.</summary>
    private static bool IsMember(ISymbol symbol) => symbol is IMethodSymbol { AssociatedSymbol: null } or IPropertySymbol or IEventSymbol;

    private static bool IsWritten(ISymbol symbol) => !symbol.IsImplicitlyDeclared && symbol.Locations.Any(location => location.IsInSource);
}
