using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;

namespace Symbridge.CSharp.Loading;

/// <summary>
/// Roslyn builds the first compilations one project after another, mostly on one core. This has the others read and
/// parse ahead of it. Roslyn keeps the trees, so none of the work is done twice.
/// </summary>
internal static class Prefetch
{
    /// <summary>For the projects that have <paramref name="path"/>, those that they need, and those that use them.</summary>
    public static void Begin(Snapshot snapshot, string path, CancellationToken cancel)
    {
        ProjectDependencyGraph graph = snapshot.Solution.GetProjectDependencyGraph();
        var wanted = new HashSet<ProjectId>();
        foreach (ProjectId owner in snapshot.Documents(path).Select(document => document.Project.Id))
        {
            wanted.Add(owner);
            wanted.UnionWith(graph.GetProjectsThatThisProjectTransitivelyDependsOn(owner));
            wanted.UnionWith(graph.GetProjectsThatTransitivelyDependOnThisProject(owner));
        }
        List<Project> cold = [.. graph.GetTopologicallySortedProjects(cancel)
            .Where(wanted.Contains)
            .Select(id => snapshot.Solution.GetProject(id)!)
            .Where(project => !project.TryGetCompilation(out _))];
        _ = Task.Run(() => Run(cold, cancel), cancel);
    }

    private static async Task Run(List<Project> projects, CancellationToken cancel)
    {
        foreach (Project project in projects)
        {
            _ = project.AnalyzerReferences.SelectMany(reference => reference.GetGenerators(project.Language)).Count();
            // From the end, so as not to race Roslyn for the same file.
            await Parallel.ForEachAsync(project.Documents.Reverse(), cancel, async (document, _) => await document.GetSyntaxTreeAsync(cancel));
        }
    }
}
