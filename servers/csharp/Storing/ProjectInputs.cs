using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;
using Symbridge.CSharp.Describing;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Storing;

/// <summary>All that decides what the names in one project mean, apart from the SDK.</summary>
/// <param name="Files">Its project files and assemblies, which need not exist. Those of packages are left out.</param>
/// <param name="Assets">The file in which a restore lists its packages.</param>
/// <param name="Sources">What it compiles or gives to generators, without what MSBuild writes or a package brings.</param>
/// <param name="Patterns">Where a new file would join it.</param>
/// <param name="References">The loaded projects that it refers to, for whatever purpose.</param>
/// <param name="Tools">Those of them that it runs as generators or analyzers.</param>
/// <param name="ReadsBodies">Whether it has a generator that may turn anything in its sources into declarations.</param>
/// <param name="IsWhole">Whether it has loaded without any lack.</param>
/// <param name="CanBeBound">Whether it is in C#.</param>
internal sealed record ProjectInputs(
    string Path,
    string[] Files,
    string? Assets,
    string[] Sources,
    FilePattern[] Patterns,
    string[] References,
    string[] Tools,
    bool ReadsBodies,
    bool IsWhole,
    bool CanBeBound)
{
    /// <summary><c>symbridge/inputs</c>.</summary>
    public static List<ProjectInputs> List(Snapshot snapshot, ProjectDescription[] loaded) =>
        [.. loaded.Select(description => Of(snapshot, description, loaded))];

    private static ProjectInputs Of(Snapshot snapshot, ProjectDescription description, ProjectDescription[] loaded)
    {
        List<Target> targets = [.. snapshot.Targets.Values.Where(target => target.ProjectPath == description.Path)];
        List<Project> projects = [.. targets.Select(target => snapshot.Solution.GetProject(target.Id)!)];
        string? assets = description.Inputs.FirstOrDefault(file => file.EndsWith("project.assets.json", StringComparison.Ordinal));
        string dotnetRoot = System.IO.Path.GetFullPath(System.IO.Path.Combine(snapshot.Toolbox.SdkFolder, "..", "..")) + System.IO.Path.DirectorySeparatorChar;
        string[] foreignFolders = [dotnetRoot, .. Describing.Assets.PackageFolders(assets ?? "")];
        HashSet<string> generated = [.. targets.SelectMany(target => target.Description.GeneratedFiles)];

        // A restore writes `App.csproj.nuget.g.props`, which follows from the assets and has absolute paths in it.
        bool IsOwn(string file) =>
            file != assets && !generated.Contains(file) && !file.Contains(".nuget.g.", StringComparison.Ordinal)
            && !foreignFolders.Any(folder => file.StartsWith(folder, StringComparison.Ordinal));

        IEnumerable<string> configs = targets.SelectMany(target => target.Arguments.AnalyzerConfigPaths.Select(target.FullPath));
        IEnumerable<string> sources = projects.SelectMany(it => it.Documents.Concat(it.AdditionalDocuments)).Select(it => it.FilePath!);
        // Nothing tells this process of a new file that symbridge's index does not see.
        IEnumerable<string> matching = targets.SelectMany(it => it.Description.Wildcards.SelectMany(wildcard => wildcard.Expand()).Except(it.Description.LeftOut));
        if (matching.Except(sources).FirstOrDefault() is { } unseen)
        {
            throw new RequestFailedException($"{unseen} is newer than the server");
        }
        // A file that is named one by one joins the project as soon as it exists.
        IEnumerable<string> absent = targets.SelectMany(target => target.SavedSources.Where(file => target.WildcardFor(file) is null && !File.Exists(file)));
        return new ProjectInputs(
            description.Path,
            [.. description.Inputs.Union(configs).Union(absent).Union(targets.SelectMany(target => target.MissingFiles)).Where(IsOwn)],
            assets,
            [.. sources.Distinct().Where(IsOwn)],
            [.. targets.SelectMany(target => target.Description.Wildcards).Where(it => IsOwn(it.Include)).Select(FilePattern.Of).Distinct()],
            [.. description.References.Where(path => loaded.Any(other => other.Path == path))],
            [.. targets.SelectMany(target => target.Tools).Select(tool => tool.ProjectPath).Distinct()],
            projects.Any(HasForeignGenerator),
            description.Errors.Length == 0 && targets.All(target => !target.LacksReferences && target.MissingFrameworks.Count == 0),
            Target.LanguageOf(description.Path) == LanguageNames.CSharp);
    }

    /// <summary>What the generators of .NET itself declare follows from declarations and Razor files alone.</summary>
    private static bool HasForeignGenerator(Project project) => project.AnalyzerReferences.Any(reference =>
    {
        string name = System.IO.Path.GetFileName(reference.FullPath) ?? "";
        bool isOfDotnet = name.StartsWith("System.", StringComparison.Ordinal) || name.StartsWith("Microsoft.", StringComparison.Ordinal);
        return !isOfDotnet && !reference.GetGenerators(project.Language).IsEmpty;
    });
}

/// <summary>The files at any depth below a folder whose names end alike. They include all that a <see cref="Wildcard"/> matches.</summary>
internal sealed record FilePattern(string Folder, string Ending)
{
    public static FilePattern Of(Wildcard wildcard)
    {
        string afterWildcards = wildcard.Include[(wildcard.Include.LastIndexOfAny(['*', '?']) + 1)..];
        return new FilePattern(wildcard.Folder() ?? "", Path.GetFileName(afterWildcards));
    }
}
