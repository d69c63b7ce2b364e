using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;
using Symbridge.CSharp.Describing;

namespace Symbridge.CSharp.Loading;

/// <summary>Turns saved command lines into Roslyn projects. No source is read until something needs it.</summary>
internal sealed class ProjectLoader(AnalyzerLoader analyzers)
{
    private readonly Dictionary<string, PortableExecutableReference> assemblies = [];

    /// <summary>Returns the solution with the projects added, and adds their targets to <paramref name="targets"/>.</summary>
    public Solution Add(Solution solution, IEnumerable<ProjectDescription> projects, List<Target> targets)
    {
        List<Target> added = [.. projects.SelectMany(TargetsOf)];
        targets.AddRange(added);
        var byOutput = new Dictionary<string, Target>();
        foreach (Target target in targets)
        {
            foreach (string output in target.Description.Outputs)
            {
                byOutput.TryAdd(output, target);
            }
        }
        ILookup<string, Target> byProject = targets.ToLookup(target => target.ProjectPath);

        var links = new Dictionary<Target, List<ProjectReference>>();
        foreach (Target target in added)
        {
            links[target] = ProjectReferences(target, byOutput, byProject);
            solution = solution.AddProject(Describe(target, byOutput));
        }
        foreach ((Target target, List<ProjectReference> references) in links)
        {
            // A build refuses projects that refer to each other in a circle, and so does Roslyn.
            ProjectDependencyGraph graph = solution.GetProjectDependencyGraph();
            references.RemoveAll(it => it.ProjectId == target.Id || graph.GetProjectsThatThisProjectTransitivelyDependsOn(it.ProjectId).Contains(target.Id));
            solution = solution.AddProjectReferences(target.Id, references);
        }
        return solution;
    }

    /// <summary>A target without its framework is loaded only if the project has no better one.</summary>
    private static IEnumerable<Target> TargetsOf(ProjectDescription project)
    {
        List<Target> all = [.. project.Targets.Select(target => new Target(project.Path, target))];
        List<Target> sound = [.. all.Where(target => target.HasFramework)];
        List<Target> loaded = sound.Count > 0 ? sound : [.. all.Take(1)];
        foreach (Target target in loaded)
        {
            target.MissingFrameworks.AddRange(all.Except(sound).Select(it => it.Description.Framework));
        }
        return loaded;
    }

    private ProjectInfo Describe(Target target, Dictionary<string, Target> byOutput)
    {
        CommandLineArguments arguments = target.Arguments;
        string name = Path.GetFileNameWithoutExtension(target.ProjectPath);
        CompilationOptions options = arguments.CompilationOptions
            .WithAssemblyIdentityComparer(DesktopAssemblyIdentityComparer.Default)
            .WithStrongNameProvider(new DesktopStrongNameProvider(arguments.KeyFileSearchPaths))
            .WithXmlReferenceResolver(new XmlFileResolver(target.Folder))
            .WithSourceReferenceResolver(new SourceFileResolver([], target.Folder));
        // Names in documentation comments are references too. Only parsing the comments adds no diagnostic.
        ParseOptions parseOptions = arguments.ParseOptions.DocumentationMode == DocumentationMode.None
            ? arguments.ParseOptions.WithDocumentationMode(DocumentationMode.Parse)
            : arguments.ParseOptions;
        ProjectInfo info = ProjectInfo.Create(
            target.Id,
            VersionStamp.Create(),
            $"{name}({target.Description.Framework})",
            arguments.CompilationName ?? name,
            target.Language,
            target.ProjectPath,
            compilationOptions: options,
            parseOptions: parseOptions,
            metadataReferences: MetadataReferences(target, byOutput),
            analyzerReferences: AnalyzerReferences(target, byOutput));
        // Roslyn runs no generator for a project that has no output path.
        string output = Path.Combine(arguments.OutputDirectory, arguments.OutputFileName ?? $"{name}.dll");
        return ProjectFiles.AddTo(info, target).WithCompilationOutputInfo(info.CompilationOutputInfo.WithAssemblyPath(output));
    }

    private static List<ProjectReference> ProjectReferences(Target target, Dictionary<string, Target> byOutput, ILookup<string, Target> byProject)
    {
        var references = new Dictionary<string, ProjectReference>();
        foreach (CommandLineReference reference in target.Arguments.MetadataReferences)
        {
            if (byOutput.TryGetValue(target.FullPath(reference.Reference), out Target? other))
            {
                references[other.ProjectPath] = new ProjectReference(other.Id, reference.Properties.Aliases, reference.Properties.EmbedInteropTypes);
            }
        }

        // Without a sound restore and build, the command line lacks projects: above all the indirect ones.
        bool isCommandLineWhole = target.Description is { IsUnrestored: false, Errors: [], MissingPackages: [] };
        var pending = new Queue<string>(target.Description.Libraries);
        var seen = new HashSet<string>();
        while (pending.TryDequeue(out string? path))
        {
            if (!seen.Add(path) || byProject[path].FirstOrDefault() is not { } first)
            {
                continue;
            }
            references.TryAdd(path, new ProjectReference(first.Id));
            Target library = byProject[path].First(it => it.Id == references[path].ProjectId);
            target.MissingPackages.UnionWith(library.Description.MissingPackages);
            if (!isCommandLineWhole)
            {
                Array.ForEach(library.Description.Libraries, pending.Enqueue);
            }
        }
        return [.. references.Values];
    }

    private List<MetadataReference> MetadataReferences(Target target, Dictionary<string, Target> byOutput)
    {
        var references = new List<MetadataReference>();
        foreach (CommandLineReference reference in target.Arguments.MetadataReferences)
        {
            string path = target.FullPath(reference.Reference);
            if (byOutput.ContainsKey(path))
            {
                continue;
            }
            if (File.Exists(path))
            {
                references.Add(Assembly(path).WithProperties(reference.Properties));
            }
            else
            {
                target.MissingFiles.Add(path);
            }
        }
        if (!target.HasFramework)
        {
            // Without `object` and `int` nothing binds at all, so the runtime's own assemblies stand in.
            string[] runtime = Directory.GetFiles(RuntimeEnvironment.GetRuntimeDirectory(), "System.*.dll");
            references.AddRange(runtime.Where(file => !file.Contains(".Native.", StringComparison.Ordinal)).Select(Assembly));
        }
        return [.. references.Distinct()];
    }

    private List<AnalyzerReference> AnalyzerReferences(Target target, Dictionary<string, Target> byOutput)
    {
        var references = new List<AnalyzerReference>();
        foreach (string path in target.Arguments.AnalyzerReferences.Select(it => target.FullPath(it.FilePath)).Distinct())
        {
            if (byOutput.TryGetValue(path, out Target? tool))
            {
                target.Tools.Add(tool);
            }
            else if (File.Exists(path))
            {
                references.Add(analyzers.Reference(path));
            }
            else
            {
                target.MissingFiles.Add(path);
            }
        }
        return references;
    }

    /// <summary>All projects share one copy, which is in memory and so locks no file.</summary>
    private PortableExecutableReference Assembly(string path)
    {
        if (!assemblies.TryGetValue(path, out PortableExecutableReference? reference))
        {
            string documentation = Path.ChangeExtension(path, ".xml");
            reference = MetadataReference.CreateFromFile(path, documentation: XmlDocumentationProvider.CreateFromFile(documentation));
            assemblies.Add(path, reference);
        }
        return reference;
    }
}
