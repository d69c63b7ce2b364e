using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Text;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Navigation;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Checking;

/// <summary><c>symbridge/check</c>: the errors and warnings before and after a change, wherever they can differ.</summary>
internal sealed class ChangeCheck(Snapshot before, Snapshot after)
{
    /// <param name="Milliseconds">After this long, it answers with what it has.</param>
    public sealed record Params(FileChange[] Changes, int Milliseconds);

    /// <summary>A text is null where there is no file.</summary>
    public sealed record FileChange(string Uri, string? Before, string? After);

    /// <param name="CheckedFiles">How many files that a person edits were checked.</param>
    /// <param name="IsFinished">False if the time ran out.</param>
    /// <param name="RanAnalyzers">False also if it stopped at the compiler, having found more errors than before.</param>
    /// <param name="NotCompiled">The changed files that no project has.</param>
    /// <param name="Inactive">The changed files that differ in code which <c>#if</c> hides from every target.</param>
    /// <param name="ChangedNames">The names of the declarations that differ.</param>
    /// <param name="ReachedNames">The names by which other code can depend on those.</param>
    /// <param name="ReachesAll">Whether other code can depend on the change without any name.</param>
    /// <param name="Targets">Those that the change reaches.</param>
    private sealed record Answer(
        List<Finding> Before,
        List<Finding> After,
        int CheckedFiles,
        bool IsFinished,
        bool RanAnalyzers,
        List<string> NotCompiled,
        List<string> Inactive,
        HashSet<string> ChangedNames,
        IEnumerable<string> ReachedNames,
        bool ReachesAll,
        List<Unresolved> Unresolved,
        List<TargetState> Targets);

    /// <summary>Code that the change touches, and whose types the compiler cannot find.</summary>
    private sealed record Unresolved(string Uri, string Project, string[] Types);

    private readonly List<TargetCheck> checks = [];
    private bool ranAnalyzers;

    public static async Task<object?> Run(Snapshot disk, Forks forks, Params request, CancellationToken cancel)
    {
        Snapshot before = await forks.Apply(disk, request.Changes.Select(change => Text(change.Uri, change.Before)));
        Snapshot after = await forks.Apply(disk, request.Changes.Select(change => Text(change.Uri, change.After)));
        var check = new ChangeCheck(before, after);
        using var timer = CancellationTokenSource.CreateLinkedTokenSource(cancel);
        timer.CancelAfter(request.Milliseconds);
        bool isFinished = true;
        try
        {
            await check.CheckTargets(timer.Token);
        }
        catch (OperationCanceledException) when (!cancel.IsCancellationRequested)
        {
            isFinished = false;
        }
        return await check.Report([.. request.Changes.Select(change => FileUri.ToPath(change.Uri))], isFinished, cancel);
    }

    private static KeyValuePair<string, SourceText?> Text(string uri, string? text) =>
        new(FileUri.ToPath(uri), text is null ? null : SourceText.From(text));

    /// <summary>Each target waits only to learn the impact on those that it refers to, so all cores are kept busy.</summary>
    private async Task CheckTargets(CancellationToken cancel)
    {
        HashSet<ProjectId> edited = [.. after.Solution.GetChanges(before.Solution).GetProjectChanges().Select(it => it.ProjectId)];
        var begun = new Dictionary<ProjectId, Task<TargetCheck?>>();
        foreach (ProjectId id in after.Solution.GetProjectDependencyGraph().GetTopologicallySortedProjects(cancel))
        {
            Task<TargetCheck?>[] referenced = [.. after.Solution.GetProject(id)!.ProjectReferences.Select(it => begun[it.ProjectId])];
            begun[id] = Task.Run(() => Begin(id, edited.Contains(id), referenced, cancel), cancel);
        }
        await Task.WhenAll(begun.Values.Select(async beginning =>
        {
            if (await beginning is { } check)
            {
                lock (checks)
                {
                    checks.Add(check);
                }
                await Task.Run(() => check.RunCompiler(cancel), cancel);
            }
        }));
        // The rest is slower, and a change that has more errors than before is broken whatever it finds.
        if (!checks.Any(check => check.HasMoreErrors))
        {
            await Task.WhenAll(checks.Select(check => Task.Run(() => check.RunTheRest(cancel), cancel)));
            ranAnalyzers = true;
        }
    }

    /// <summary>Null if the change does not reach the target.</summary>
    private async Task<TargetCheck?> Begin(ProjectId id, bool isEdited, Task<TargetCheck?>[] referenced, CancellationToken cancel)
    {
        var inherited = new Impact();
        foreach (TargetCheck earlier in (await Task.WhenAll(referenced)).OfType<TargetCheck>())
        {
            inherited.Add(earlier.Change.Impact);
        }
        if (!isEdited && inherited.IsEmpty)
        {
            return null;
        }
        return new TargetCheck(await Diagnoser.Of(before, id, cancel), await Diagnoser.Of(after, id, cancel), inherited, cancel);
    }

    private async Task<Answer> Report(List<string> paths, bool isFinished, CancellationToken cancel)
    {
        var old = new Findings(before);
        var now = new Findings(after);
        var impact = new Impact();
        var files = new HashSet<string>();
        var unresolved = new List<Unresolved>();
        var states = new List<TargetState>();
        foreach (TargetCheck check in checks.OrderBy(it => after.Solution.GetProject(it.Id)!.Name, StringComparer.Ordinal))
        {
            await old.Add(check.Id, check.Before);
            await now.Add(check.Id, check.After);
            impact.Add(check.Change.Impact);
            files.UnionWith(check.Checked.Select(tree => RazorMap.SourceOf(tree) ?? tree.FilePath));
            states.Add(await TargetState.Of(after, check.Id));
            Target target = after.Targets[check.Id];
            foreach ((SyntaxTree tree, string[] types) in isFinished ? check.UnresolvedTypes(target.LacksReferences) : [])
            {
                unresolved.Add(new Unresolved(FileUri.Of(RazorMap.SourceOf(tree) ?? tree.FilePath), target.ProjectPath, types));
            }
        }
        var notCompiled = new List<string>();
        var inactive = new List<string>();
        foreach (string path in paths)
        {
            if (!await IsCompiled(after, path, cancel) && (after.Documents(path).Count > 0 || before.Documents(path).Count == 0))
            {
                notCompiled.Add(FileUri.Of(path));
            }
            else if (after.Documents(path).Count > 0 && !(await InactiveLines(before, path)).SequenceEqual(await InactiveLines(after, path)))
            {
                inactive.Add(FileUri.Of(path));
            }
        }
        int count = files.Count(path => after.Documents(path).Count > 0);
        IEnumerable<string> reached = impact.AllNames.Union(impact.Bases);
        return new Answer(old.ToList(), now.ToList(), count, isFinished, ranAnalyzers, notCompiled, inactive, impact.Changed, reached, impact.ReachesAll, unresolved, states);
    }

    /// <summary>A Razor file counts only if its generator has made something of it.</summary>
    private static async Task<bool> IsCompiled(Snapshot snapshot, string path, CancellationToken cancel) =>
        RazorFiles.Is(path) ? (await RazorMap.GeneratedFrom(snapshot, path, cancel)).Count > 0 : snapshot.Documents(path).Count > 0;

    /// <summary>The lines of the file that no target compiles.</summary>
    private static async Task<List<string>> InactiveLines(Snapshot snapshot, string path)
    {
        HashSet<int>? inactive = null;
        SourceText text = await snapshot.Text(path) ?? SourceText.From("");
        foreach (Document document in snapshot.Documents(path).OfType<Document>())
        {
            SyntaxNode root = (await document.GetSyntaxRootAsync())!;
            IEnumerable<SyntaxTrivia> hidden = root.DescendantTrivia(node => node.ContainsDirectives).Where(it => it.IsKind(SyntaxKind.DisabledTextTrivia));
            IEnumerable<int> lines = hidden
                .Select(trivia => text.Lines.GetLinePositionSpan(trivia.Span))
                .SelectMany(span => Enumerable.Range(span.Start.Line, span.End.Line - span.Start.Line));
            inactive ??= [.. lines];
            inactive.IntersectWith(lines);
        }
        return [.. (inactive ?? []).Order().Select(line => text.Lines[line].ToString().Trim()).Where(line => line != "")];
    }
}
