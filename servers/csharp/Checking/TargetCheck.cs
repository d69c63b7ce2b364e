using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;

namespace Symbridge.CSharp.Checking;

/// <summary>Checks what a change can affect in one target.</summary>
internal sealed class TargetCheck(Diagnoser old, Diagnoser now, Impact inherited, CancellationToken cancelSpread)
{
    /// <summary>Analyzers start anew for each file, so past this many files one run over the project is quicker.</summary>
    private const int FilesAnalyzedSingly = 24;

    public ProjectId Id => now.Project.Id;

    public ProjectChange Change { get; } = new(old.Compilation, now.Compilation, inherited, cancelSpread);

    /// <summary>Errors and warnings. Those from before are known wherever there are any after.</summary>
    public List<Diagnostic> Before { get; } = [];

    public List<Diagnostic> After { get; } = [];

    public HashSet<SyntaxTree> Checked { get; } = [];

    public bool HasMoreErrors => After.Count(IsError) > Before.Count(IsError);

    private List<SyntaxTree> AffectedTrees => [.. Change.Affected.Select(Change.New).OfType<SyntaxTree>()];

    private List<SyntaxTree> EditedTrees => [.. Change.Edited.Select(Change.New).OfType<SyntaxTree>()];

    /// <summary>The compiler and the generators, on the affected files.</summary>
    public async Task RunCompiler(CancellationToken cancel)
    {
        await Compare(async (diagnoser, _) => await diagnoser.OfProjectItself(cancel), []);
        // The edited files come first, so that their errors are known even if the time runs out.
        await Compare(async (diagnoser, trees) => await diagnoser.OfCompiler(trees, cancel), EditedTrees);
        await Compare(async (diagnoser, trees) => await diagnoser.OfCompiler(trees, cancel), [.. AffectedTrees.Except(EditedTrees)]);
    }

    /// <summary>Analyzers, and what the compiler reports only for a whole project.</summary>
    public async Task RunTheRest(CancellationToken cancel)
    {
        bool areAnalyzersChanged = !old.Project.AnalyzerReferences.SequenceEqual(now.Project.AnalyzerReferences);
        bool areTheirFilesChanged = now.Project.GetChanges(old.Project).GetChangedAdditionalDocuments().Any(id => !RazorFiles.Is(now.Project.GetAdditionalDocument(id)!.Name));
        if (Change.Affected.Count == 0 && !areAnalyzersChanged && !areTheirFilesChanged)
        {
            return;
        }
        List<SyntaxTree> others = [.. AffectedTrees.Except(EditedTrees)];
        bool isWhole = Change.NeedsWholeCheck || areAnalyzersChanged || areTheirFilesChanged || others.Count > FilesAnalyzedSingly
            || MayLeaveFieldUnused() || await now.HasAnalyzerOfWholeProject(AnalyzerChoice.Errors, AffectedTrees, cancel);

        await Compare(async (diagnoser, trees) => await diagnoser.OfAnalyzers(AnalyzerChoice.Warnings, trees, cancel), EditedTrees);
        if (isWhole)
        {
            await Compare(async (diagnoser, _) => await diagnoser.OfWholeProject(AnalyzerChoice.Errors, cancel), [.. now.Compilation.SyntaxTrees]);
        }
        else
        {
            await Compare(async (diagnoser, trees) => await diagnoser.OfAnalyzers(AnalyzerChoice.Errors, trees, cancel), others);
        }
        if (!After.Any(IsError) && AffectedTrees.Any(MayFailInEmit))
        {
            await Compare(async (diagnoser, _) => await diagnoser.OfEmit(cancel), [.. now.Compilation.SyntaxTrees]);
        }
    }

    /// <summary>
    /// The types that the compiler cannot find in the edited members, and in the members that name a changed
    /// declaration. The latter take time, and are looked at only where something is known to be missing.
    /// </summary>
    public IEnumerable<(SyntaxTree Tree, string[] Types)> UnresolvedTypes(bool lacksReferences)
    {
        if (now.Project.Language != LanguageNames.CSharp || (HasMoreErrors && !lacksReferences))
        {
            yield break;
        }
        foreach (SyntaxTree tree in AffectedTrees)
        {
            bool hasErrors = After.Any(it => IsError(it) && it.Location.SourceTree == tree);
            List<string> types = Change.Edited.Contains(tree.FilePath) ? [.. EditedAfter(tree).UnresolvedTypes(hasErrors)] : [];
            if (lacksReferences || hasErrors)
            {
                types.AddRange(EditedCode.Where(now.Compilation, tree, UsesWhatChanged).UnresolvedTypes(hasErrors));
            }
            if (types.Count > 0)
            {
                yield return (tree, [.. types.Distinct()]);
            }
        }
    }

    /// <summary>A changed signature can turn a <c>var</c> in any affected file into a ref struct.</summary>
    private bool MayFailInEmit(SyntaxTree tree)
    {
        bool hasOnlyNewBodies = Change.Impact.Changed.Count == 0 && Change.Edited.Contains(tree.FilePath);
        return (hasOnlyNewBodies ? EditedAfter(tree) : EditedCode.Where(now.Compilation, tree, _ => true)).MayFailInEmit();
    }

    private bool UsesWhatChanged(SyntaxNode member) => Change.Impact.ReachesAll || ProjectChange.IdentifiersIn(member).Overlaps(Change.Impact.AllNames);

    private EditedCode EditedAfter(SyntaxTree tree) => EditedCode.Between(now.Compilation, tree, Change.Old(tree.FilePath));

    /// <summary>Whether the edit declares a field, or takes away a use of one, that may now fail the build as unused.</summary>
    private bool MayLeaveFieldUnused()
    {
        var fields = new List<ISymbol>();
        foreach (string path in Change.Edited)
        {
            if (Change.Old(path) is { } oldTree && UnusedFields.FailTheBuild(old.Project, old.Compilation, oldTree))
            {
                fields.AddRange(UnusedFields.In(EditedCode.Between(old.Compilation, oldTree, Change.New(path))));
            }
            if (Change.New(path) is { } newTree && UnusedFields.FailTheBuild(now.Project, now.Compilation, newTree))
            {
                fields.AddRange(UnusedFields.In(EditedAfter(newTree)));
            }
        }
        return fields.DistinctBy(field => field.ToDisplayString()).Any(field => !UnusedFields.IsReadAndWritten(field, now.Compilation, EditedTrees));
    }

    /// <summary>Runs one kind of check after the change, and before it only for the files that have a finding.</summary>
    private async Task Compare(Func<Diagnoser, IEnumerable<SyntaxTree>, Task<IEnumerable<Diagnostic>>> diagnose, List<SyntaxTree> trees)
    {
        List<Diagnostic> found = [.. (await diagnose(now, trees)).Where(IsReported)];
        if (found.Count > 0)
        {
            IEnumerable<string> paths = found.Select(it => it.Location.SourceTree?.FilePath).OfType<string>();
            // An error can move, with its code, out of a file that no longer has any.
            bool hasEdits = trees.Any(tree => Change.Edited.Contains(tree.FilePath));
            IEnumerable<SyntaxTree> earlier = paths.Union(hasEdits ? Change.Edited : []).Select(Change.Old).OfType<SyntaxTree>();
            Before.AddRange((await diagnose(old, earlier)).Where(IsReported));
        }
        After.AddRange(found);
        Checked.UnionWith(trees);
    }

    private static bool IsReported(Diagnostic diagnostic) => diagnostic.Severity >= DiagnosticSeverity.Warning && !diagnostic.IsSuppressed;

    private static bool IsError(Diagnostic diagnostic) => diagnostic.Severity == DiagnosticSeverity.Error;
}
