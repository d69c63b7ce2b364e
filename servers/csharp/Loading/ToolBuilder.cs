using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Symbridge.CSharp.Loading;

/// <summary>
/// Compiles the solution's own analyzers and generators from their present source, into a private folder. So
/// they need no earlier build, are never out of date, and are never in the way of the user's own build.
/// </summary>
internal sealed class ToolBuilder(AnalyzerLoader analyzers, string folder)
{
    private readonly ConditionalWeakTable<Compilation, Task<AnalyzerFileReference?>> builds = [];
    private int count;

    /// <summary>The solution with each project running the present build of its tools.</summary>
    public async Task<Solution> Refresh(Solution solution, IEnumerable<Target> targets)
    {
        foreach (Target target in targets.Where(it => it.Tools.Count > 0))
        {
            Project project = solution.GetProject(target.Id)!;
            List<AnalyzerReference> references = [.. project.AnalyzerReferences];
            foreach (Target tool in target.Tools)
            {
                // One that does not compile keeps its last build, since without a generator much else would seem broken.
                if (await Build(solution, tool) is { } built && !references.Contains(built))
                {
                    references.RemoveAll(it => IsBuildOf(tool, it));
                    references.Add(built);
                }
            }
            // Roslyn would take even the same list for a change, and compile the project and its dependents anew.
            if (!references.SequenceEqual(project.AnalyzerReferences))
            {
                solution = solution.WithProjectAnalyzerReferences(target.Id, references);
            }
        }
        return solution;
    }

    /// <summary>The projects among the target's tools that do not compile.</summary>
    public async Task<string[]> Unbuilt(Solution solution, Target target)
    {
        var unbuilt = new List<string>();
        foreach (Target tool in target.Tools)
        {
            if (await Build(solution, tool) is null)
            {
                unbuilt.Add(tool.ProjectPath);
            }
        }
        return [.. unbuilt];
    }

    /// <summary>The project of a tool that no longer compiles, and whose last build the target still runs.</summary>
    public async Task<string?> Outdated(Solution solution, Target target)
    {
        IReadOnlyList<AnalyzerReference> references = solution.GetProject(target.Id)!.AnalyzerReferences;
        foreach (Target tool in target.Tools)
        {
            if (references.Any(it => IsBuildOf(tool, it)) && await Build(solution, tool) is null)
            {
                return tool.ProjectPath;
            }
        }
        return null;
    }

    private bool IsBuildOf(Target tool, AnalyzerReference reference) =>
        reference.FullPath?.StartsWith(Path.Combine(folder, tool.Id.Id.ToString()), StringComparison.Ordinal) == true;

    private async Task<AnalyzerFileReference?> Build(Solution solution, Target tool)
    {
        if (tool.MissingPackages.Count > 0 || !tool.HasFramework)
        {
            return null;
        }
        Project project = solution.GetProject(tool.Id)!;
        Compilation compilation = (await project.GetCompilationAsync())!;
        return await builds.GetValue(compilation, _ => Task.Run(() => Emit(project, tool)));
    }

    private async Task<AnalyzerFileReference?> Emit(Project project, Target tool)
    {
        // The runtime cannot replace an assembly, so each build gets a folder, and with it a load context, of its own.
        string output = Path.Combine(folder, $"{tool.Id.Id}-{Interlocked.Increment(ref count)}");
        Directory.CreateDirectory(output);
        Solution solution = project.Solution;
        foreach (ProjectId id in solution.GetProjectDependencyGraph().GetProjectsThatThisProjectTransitivelyDependsOn(project.Id))
        {
            if (await EmitOne(solution.GetProject(id)!, output, []) is null)
            {
                return null;
            }
        }
        string? path = await EmitOne(project, output, tool.Arguments.ManifestResources);
        return path is null ? null : analyzers.Reference(path);
    }

    private static async Task<string?> EmitOne(Project project, string output, IEnumerable<ResourceDescription> resources)
    {
        string path = Path.Combine(output, project.AssemblyName + ".dll");
        Compilation compilation = (await project.GetCompilationAsync())!;
        using FileStream file = File.Create(path);
        return compilation.Emit(file, manifestResources: resources).Success ? path : null;
    }
}
