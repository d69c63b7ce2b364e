using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Symbridge.CSharp.Checking;

/// <summary>One target before and after a change, and the files whose diagnostics can differ between the two.</summary>
internal sealed class ProjectChange
{
    /// <summary>A type that more files name is at hand almost everywhere, and tracing it would cost more than it saves.</summary>
    private const int MostFilesTraced = 32;

    private static readonly ConditionalWeakTable<SyntaxTree, HashSet<string>> Identifiers = [];
    private static readonly ConditionalWeakTable<SyntaxTree, HashSet<string>> LinkedNames = [];

    private readonly Dictionary<string, SyntaxTree> oldTrees;
    private readonly Dictionary<string, SyntaxTree> newTrees;
    private readonly List<Declaration> declarations = [];
    private readonly Queue<string> pending = [];

    /// <summary>The declarations of the files that name one of the impact's owners.</summary>
    private readonly Dictionary<SyntaxTree, List<Declaration>> traced = [];

    /// <param name="inherited">What has changed in the projects that it refers to.</param>
    public ProjectChange(Compilation before, Compilation after, Impact inherited, CancellationToken cancel)
    {
        Before = before;
        After = after;
        Impact.Add(inherited);
        oldTrees = ByPath(before);
        newTrees = ByPath(after);
        Edited = [.. oldTrees.Keys.Union(newTrees.Keys).Where(IsEdited)];
        if (after.Language != LanguageNames.CSharp)
        {
            // The rules below are C#'s.
            NeedsWholeCheck = true;
            Impact.ReachesAll = true;
            Affected.UnionWith(newTrees.Keys);
            return;
        }
        Edited.ForEach(Affect);
        CompareWhatAllFilesSee();
        Spread(cancel);
    }

    public Compilation Before { get; }

    public Compilation After { get; }

    /// <summary>The paths of the files whose text differs, generated ones included.</summary>
    public List<string> Edited { get; }

    /// <summary>Those, and the files that can depend on a declaration that differs.</summary>
    public HashSet<string> Affected { get; } = [];

    /// <summary>What projects that refer to this one have to reckon with.</summary>
    public Impact Impact { get; } = new();

    /// <summary>Whether something can differ that only a check of the whole project reports.</summary>
    public bool NeedsWholeCheck { get; private set; }

    public SyntaxTree? Old(string path) => oldTrees.GetValueOrDefault(path);

    public SyntaxTree? New(string path) => newTrees.GetValueOrDefault(path);

    public static HashSet<string> IdentifiersIn(SyntaxTree tree) => Identifiers.GetValue(tree, _ => IdentifiersIn(tree.GetRoot()));

    public static HashSet<string> IdentifiersIn(SyntaxNode node) =>
        [.. node.DescendantTokens(descendIntoTrivia: true).Where(it => it.IsKind(SyntaxKind.IdentifierToken)).Select(it => it.ValueText)];

    private static Dictionary<string, SyntaxTree> ByPath(Compilation compilation) =>
        compilation.SyntaxTrees.DistinctBy(tree => tree.FilePath).ToDictionary(tree => tree.FilePath);

    private bool IsEdited(string path) =>
        Old(path) is not { } old || New(path) is not { } now || (old != now && !old.GetText().ContentEquals(now.GetText()));

    private void Affect(string path)
    {
        if (Affected.Add(path))
        {
            pending.Enqueue(path);
        }
    }

    private void AffectAll()
    {
        NeedsWholeCheck = true;
        foreach (string path in newTrees.Keys)
        {
            Affect(path);
        }
    }

    /// <summary>Global usings, namespaces, and the entry point.</summary>
    private void CompareWhatAllFilesSee()
    {
        List<CompilationUnitSyntax> oldRoots = [.. Edited.Select(Old).OfType<SyntaxTree>().Select(tree => tree.GetCompilationUnitRoot())];
        List<CompilationUnitSyntax> newRoots = [.. Edited.Select(New).OfType<SyntaxTree>().Select(tree => tree.GetCompilationUnitRoot())];
        if (!oldRoots.SelectMany(GlobalUsings).Select(it => it.ToString()).SequenceEqual(newRoots.SelectMany(GlobalUsings).Select(it => it.ToString())))
        {
            AffectAll();
        }
        NeedsWholeCheck |= oldRoots.Count(HasStatements) != newRoots.Count(HasStatements);

        foreach (CompilationUnitSyntax root in oldRoots.Concat(newRoots))
        {
            foreach (BaseNamespaceDeclarationSyntax declaration in root.DescendantNodes(it => it is not BaseTypeDeclarationSyntax).OfType<BaseNamespaceDeclarationSyntax>())
            {
                IEnumerable<BaseNamespaceDeclarationSyntax> nesting = declaration.AncestorsAndSelf().OfType<BaseNamespaceDeclarationSyntax>().Reverse();
                CompareNamespace([.. nesting.SelectMany(it => it.Name.DescendantTokens()).Where(it => it.IsKind(SyntaxKind.IdentifierToken)).Select(it => it.ValueText)]);
            }
        }
    }

    /// <summary>A namespace that comes, goes or is emptied changes what its name means.</summary>
    private void CompareNamespace(string[] names)
    {
        INamespaceSymbol? old = Before.Assembly.GlobalNamespace;
        INamespaceSymbol? now = After.Assembly.GlobalNamespace;
        foreach (string name in names)
        {
            old = old?.GetMembers(name).OfType<INamespaceSymbol>().FirstOrDefault();
            now = now?.GetMembers(name).OfType<INamespaceSymbol>().FirstOrDefault();
            if (old is null || now is null || EmptyNamespaces.IsEmpty(old) != EmptyNamespaces.IsEmpty(now))
            {
                Impact.Names.Add(name);
                Impact.Changed.Add(name);
            }
        }
    }

    /// <summary>Goes on until no affected file has a declaration that adds to the impact.</summary>
    private void Spread(CancellationToken cancel)
    {
        int size;
        do
        {
            size = Impact.Size;
            Impact.ReachesAll |= Impact.Types.Count > 0 && HasLibraryThatUsesProject();
            TraceOwners(cancel);
            AffectUsers(cancel);
            while (pending.TryDequeue(out string? path))
            {
                cancel.ThrowIfCancellationRequested();
                CompareDeclarations(path);
            }
            declarations.ForEach(Impact.Follow);
        }
        while (Impact.Size > size);
        NeedsWholeCheck |= Impact.Changed.Contains("Main");
    }

    /// <summary>Finds the names that lead to the types with changed members. Where it cannot tell, any name may.</summary>
    private void TraceOwners(CancellationToken cancel)
    {
        Owners owners = Impact.Owners;
        int size = 0;
        while (owners.Size > size && !owners.AreEverywhere)
        {
            size = owners.Size;
            List<SyntaxTree> naming = [.. newTrees.Values.Where(tree => IdentifiersIn(tree).Overlaps(owners.Types))];
            // A global using passes a type's members on to files that never name it.
            bool isGlobal = naming.Any(tree => GlobalUsings(tree.GetCompilationUnitRoot(cancel)).Any(it => IdentifiersIn(it).Overlaps(owners.Types)));
            if (isGlobal || naming.Count > MostFilesTraced || HasLibraryThatUsesProject())
            {
                owners.AreEverywhere = true;
                return;
            }
            foreach (SyntaxTree tree in naming.Where(it => !traced.ContainsKey(it)))
            {
                traced[tree] = Declaration.AllIn(After.GetSemanticModel(tree));
            }
            foreach (Declaration declaration in traced.Values.SelectMany(it => it))
            {
                owners.Follow(declaration);
            }
        }
    }

    /// <summary>Such a library's signatures can hold the solution's types, and no file shows them.</summary>
    private bool HasLibraryThatUsesProject()
    {
        ILookup<bool, IAssemblySymbol> byHavingSource = After.SourceModule.ReferencedAssemblySymbols.ToLookup(it => it.Locations[0].IsInSource);
        HashSet<string> projects = [.. byHavingSource[true].Select(it => it.Name), After.Assembly.Name];
        return byHavingSource[false].SelectMany(it => it.Modules).SelectMany(it => it.ReferencedAssemblies).Any(it => projects.Contains(it.Name));
    }

    private void AffectUsers(CancellationToken cancel)
    {
        if (Impact.IsEmpty)
        {
            return;
        }
        foreach ((string path, SyntaxTree tree) in newTrees)
        {
            cancel.ThrowIfCancellationRequested();
            HashSet<string> identifiers = IdentifiersIn(tree);
            bool namesAnything = Impact.IsNamedBy(identifiers);
            bool namesBase = identifiers.Overlaps(Impact.Bases);
            // A global alias passes a type on under another name.
            if (Impact.ReachesAll || ((namesAnything || namesBase) && GlobalUsings(tree.GetCompilationUnitRoot(cancel)).Any(ChangesMeaning)))
            {
                AffectAll();
                return;
            }
            // The language calls a builder's members wherever a collection or an async method needs it.
            Impact.ReachesAll |= (namesAnything || namesBase) && identifiers.Overlaps(Usage.BuilderAttributes);
            if (namesAnything || (namesBase && !Affected.Contains(path) && Declaration.TypesIn(After.GetSemanticModel(tree)).Any(Impact.IsHeir)))
            {
                Affect(path);
            }
        }
    }

    private bool ChangesMeaning(UsingDirectiveSyntax directive)
    {
        HashSet<string> identifiers = IdentifiersIn(directive);
        return Impact.IsNamedBy(identifiers) || (directive.Alias is not null && identifiers.Overlaps(Impact.Bases));
    }

    private void CompareDeclarations(string path)
    {
        List<Declaration> old = Old(path) is { } oldTree ? Declaration.AllIn(Before.GetSemanticModel(oldTree)) : [];
        List<Declaration> now = New(path) is { } newTree ? Declaration.AllIn(After.GetSemanticModel(newTree)) : [];
        foreach (IGrouping<string, Declaration> same in old.Concat(now).GroupBy(it => it.Description))
        {
            // Counting also finds a member that is now declared twice.
            int inOld = same.Count(it => SymbolEqualityComparer.Default.Equals(it.Symbol.ContainingAssembly, Before.Assembly));
            if (inOld * 2 != same.Count())
            {
                Impact.AddChanged(same.First().Symbol);
                AffectLinksTo(same.First().Symbol);
            }
        }
        declarations.AddRange(now);

        // Their arguments can be constants from other files, so their text does not tell.
        if (HasAssemblyAttributes(Old(path)) || HasAssemblyAttributes(New(path)))
        {
            Impact.ReachesAll |= !AssemblyAttributes(Before).SequenceEqual(AssemblyAttributes(After));
        }

        // An error about one part of a type can be reported in another, such as a field that no constructor sets.
        IEnumerable<ISymbol> types = old.Concat(now).Select(it => it.Symbol).OfType<INamedTypeSymbol>();
        foreach (SyntaxReference part in types.SelectMany(type => type.DeclaringSyntaxReferences))
        {
            Affect(part.SyntaxTree.FilePath);
        }
    }

    /// <summary>A <c>cref</c> can name a private member from anywhere in its project.</summary>
    private void AffectLinksTo(ISymbol symbol)
    {
        if (symbol is INamedTypeSymbol || !Usage.IsPrivate(symbol))
        {
            return;
        }
        string name = symbol.CanBeReferencedByName ? symbol.Name : symbol.ContainingType.Name;
        foreach ((string path, SyntaxTree tree) in newTrees)
        {
            if (IdentifiersIn(tree).Contains(name) && LinkedNames.GetValue(tree, NamesInLinks).Contains(name))
            {
                Affect(path);
            }
        }
    }

    private static HashSet<string> NamesInLinks(SyntaxTree tree)
    {
        IEnumerable<SyntaxNode> nodes = tree.GetRoot().DescendantNodes(descendIntoTrivia: true);
        return [.. nodes.OfType<XmlCrefAttributeSyntax>().SelectMany(IdentifiersIn)];
    }

    private static bool HasAssemblyAttributes(SyntaxTree? tree) => tree?.GetCompilationUnitRoot().AttributeLists.Count > 0;

    private static IEnumerable<string?> AssemblyAttributes(Compilation compilation) =>
        compilation.Assembly.GetAttributes().Concat(compilation.SourceModule.GetAttributes()).Select(it => it.ToString()).Order();

    private static IEnumerable<UsingDirectiveSyntax> GlobalUsings(CompilationUnitSyntax root) =>
        root.Usings.Where(directive => directive.GlobalKeyword.IsKind(SyntaxKind.GlobalKeyword));

    private static bool HasStatements(CompilationUnitSyntax root) => root.Members.Any(member => member is GlobalStatementSyntax);
}
