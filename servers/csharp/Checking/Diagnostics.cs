using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Symbridge.CSharp.Fixing;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Navigation;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Checking;

/// <summary>The diagnostics of a file or a project as it is: <c>textDocument/diagnostic</c> and <c>symbridge/diagnostics</c>.</summary>
internal static class Diagnostics
{
    /// <param name="Identifier"><c>compiler</c> to run no analyzer.</param>
    public sealed record PullParams(TextDocumentItem TextDocument, string? Identifier);

    /// <param name="Uri">Of a file or of a project.</param>
    /// <param name="Severity">The least severe that is wanted, by the protocol's numbers.</param>
    /// <param name="Ids">If there are any, only these are wanted, at any severity.</param>
    public sealed record Params(string Uri, int Severity, string[] Ids, bool IsBeyondBuild);

    private sealed record Answer(List<Finding> Items, List<TargetState> Targets);

    public static async Task<object?> Pull(Snapshot snapshot, PullParams request, CancellationToken cancel)
    {
        string path = request.TextDocument.Path;
        if (snapshot.Documents(path).Count == 0)
        {
            throw new RequestFailedException("the file is in no loaded project");
        }
        var findings = new Findings(snapshot);
        foreach (ProjectId id in snapshot.Documents(path).Select(document => document.Project.Id))
        {
            AnalyzerChoice? choice = request.Identifier == "compiler" ? null : AnalyzerChoice.All;
            await findings.Add(id, await OfFile(await Diagnoser.Of(snapshot, id, cancel), path, choice, cancel));
        }
        return new { kind = "full", items = findings.ToList().Where(it => it.Uri == FileUri.Of(path)) };
    }

    public static async Task<object?> Find(Snapshot snapshot, Params request, CancellationToken cancel)
    {
        string path = FileUri.ToPath(request.Uri);
        var choice = new AnalyzerChoice((DiagnosticSeverity)(4 - request.Severity), string.Join(',', request.Ids), request.IsBeyondBuild);
        List<ProjectId> ofProject = [.. snapshot.Solution.Projects.Where(project => project.FilePath == path).Select(project => project.Id)];
        var findings = new Findings(snapshot);
        var states = new List<TargetState>();
        List<ProjectId> ids = [.. ofProject, .. snapshot.Documents(path).Select(document => document.Project.Id)];
        foreach (ProjectId id in ids)
        {
            Diagnoser diagnoser = await Diagnoser.Of(snapshot, id, cancel);
            bool isWhole = ofProject.Count > 0 || await NeedsWholeProject(diagnoser, path, choice, cancel);
            IEnumerable<Diagnostic> found = isWhole
                ? await OfProject(diagnoser, choice).WaitAsync(cancel)
                : await OfFile(diagnoser, path, choice, cancel);
            await findings.Add(id, found.Where(choice.Wants));
            states.Add(await TargetState.Of(snapshot, id));
        }
        List<Finding> items = findings.ToList();
        // What says that an analyzer crashed belongs to no file, but matters for each.
        items.RemoveAll(it => ofProject.Count == 0 && it.Uri != FileUri.Of(path) && !AnalyzerChoice.IsFailure(it.Code));
        if (request.IsBeyondBuild && items.Count > 0)
        {
            HashSet<string> fixable = [.. ids.SelectMany(id => FixProviders.All(snapshot.Solution.GetProject(id)!, snapshot.Toolbox)).SelectMany(it => it.FixableDiagnosticIds)];
            items = items.ConvertAll(it => it with { HasFix = fixable.Contains(it.Code) && it.Uri.EndsWith(".cs", StringComparison.OrdinalIgnoreCase) });
        }
        return new Answer(items, states);
    }

    /// <summary>The file itself, or what is generated from it.</summary>
    public static List<SyntaxTree> TreesOf(Compilation compilation, string path) =>
        [.. compilation.SyntaxTrees.Where(tree => tree.FilePath == path || (RazorFiles.Is(path) && RazorMap.SourceOf(tree) == path))];

    public static async Task<List<Diagnostic>> OfFile(Diagnoser diagnoser, string path, AnalyzerChoice? choice, CancellationToken cancel)
    {
        List<SyntaxTree> trees = TreesOf(diagnoser.Compilation, path);
        List<Diagnostic> found = [.. await diagnoser.OfProjectItself(cancel), .. await diagnoser.OfCompiler(trees, cancel)];
        if (choice is not null)
        {
            found.AddRange(await diagnoser.OfAnalyzers(choice, trees, cancel));
        }
        return found;
    }

    /// <summary>It goes on after the client has stopped waiting, so that asking again gets the answer.</summary>
    private static Task<List<Diagnostic>> OfProject(Diagnoser diagnoser, AnalyzerChoice choice) => Task.Run(async () =>
    {
        List<Diagnostic> found = [.. await diagnoser.OfProjectItself(default), .. await diagnoser.OfWholeProject(choice, default)];
        if (!choice.IsBeyondBuild && !found.Any(it => it.Severity == DiagnosticSeverity.Error))
        {
            found.AddRange(await diagnoser.OfEmit(default));
        }
        return found;
    });

    /// <summary>Whether the file can have a diagnostic that only a check of its whole project reports.</summary>
    private static async Task<bool> NeedsWholeProject(Diagnoser diagnoser, string path, AnalyzerChoice choice, CancellationToken cancel)
    {
        Compilation compilation = diagnoser.Compilation;
        List<SyntaxTree> trees = TreesOf(compilation, path);
        foreach (SyntaxTree tree in trees)
        {
            EditedCode code = EditedCode.Between(compilation, tree, null);
            bool wantsUnusedFields = choice.Severity < DiagnosticSeverity.Error || UnusedFields.FailTheBuild(diagnoser.Project, compilation, tree);
            if (code.MayFailInEmit() || (wantsUnusedFields && UnusedFields.In(code).Distinct(SymbolEqualityComparer.Default).Any(it => !UnusedFields.IsReadAndWritten(it, compilation, [tree]))))
            {
                return true;
            }
        }
        return await diagnoser.HasAnalyzerOfWholeProject(choice, trees, cancel);
    }
}
