using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Symbridge.CSharp.Loading;

namespace Symbridge.CSharp.Checking;

/// <summary>What keeps a target's diagnostics from being those of its build. All lists are empty if nothing does.</summary>
/// <param name="BuildErrors">What MSBuild reported on the way to the compiler.</param>
/// <param name="UnreadProjects">Projects in another language that Roslyn failed to show it, as SDK 9's does outside Windows.</param>
/// <param name="UnbuiltTools">The solution's own analyzers and generators that do not compile.</param>
/// <param name="AnalyzerFailures">Why analyzers or generators did not load, among those that were needed so far.</param>
internal sealed record TargetState(
    string Project,
    string Framework,
    bool TreatsWarningsAsErrors,
    string[] MissingPackages,
    string[] MissingFrameworks,
    string[] MissingFiles,
    string[] BuildErrors,
    string[] UnreadProjects,
    string[] UnbuiltTools,
    string[] AnalyzerFailures)
{
    public static async Task<TargetState> Of(Snapshot snapshot, ProjectId id)
    {
        Target target = snapshot.Targets[id];
        Project project = snapshot.Solution.GetProject(id)!;
        return new TargetState(
            target.ProjectPath,
            target.Description.Framework,
            project.CompilationOptions!.GeneralDiagnosticOption == ReportDiagnostic.Error,
            [.. target.MissingPackages],
            [.. target.MissingFrameworks],
            [.. target.MissingFiles],
            target.Description.Errors,
            Unread(project),
            await snapshot.Toolbox.Builder.Unbuilt(snapshot.Solution, target),
            [.. snapshot.Toolbox.Analyzers.Failures(AnalyzerChoice.AllReferences(project, snapshot.Toolbox))]);
    }

    private static string[] Unread(Project project)
    {
        if (!project.TryGetCompilation(out Compilation? compilation))
        {
            return [];
        }
        IEnumerable<Project> referenced = project.ProjectReferences.Select(it => project.Solution.GetProject(it.ProjectId)!);
        return [.. referenced
            .Where(other => other.Language != project.Language && compilation.SourceModule.ReferencedAssemblySymbols.All(it => it.Name != other.AssemblyName))
            .Select(other => other.FilePath!)];
    }

    /// <summary><c>symbridge/projects</c>: each loaded target, with the files that it compiles or gives to generators.</summary>
    public static async Task<object?> List(Snapshot snapshot, object? _, CancellationToken cancel)
    {
        var all = new List<object>();
        foreach (ProjectId id in snapshot.Solution.GetProjectDependencyGraph().GetTopologicallySortedProjects(cancel))
        {
            Project project = snapshot.Solution.GetProject(id)!;
            string?[] files = [.. project.Documents.Concat(project.AdditionalDocuments).Select(document => document.FilePath)];
            all.Add(new { state = await Of(snapshot, id), files });
        }
        return all;
    }
}
