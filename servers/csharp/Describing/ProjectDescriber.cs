using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.Build.Evaluation;
using Microsoft.Build.Exceptions;
using Microsoft.Build.Execution;

namespace Symbridge.CSharp.Describing;

/// <summary>Reads a <see cref="ProjectDescription"/> off a design-time build of each target framework.</summary>
internal sealed class ProjectDescriber(DesignTimeBuild build, string sdkFolder)
{
    /// <summary>MSBuild and NuGet look for these in every folder above a project.</summary>
    private static readonly string[] InheritedFiles =
    [
        "Directory.Build.props", "Directory.Build.targets", "Directory.Packages.props", ".editorconfig",
        ".globalconfig", "nuget.config", "NuGet.config", "NuGet.Config",
    ];

    /// <summary>The kinds of item whose content no build step turns into code before the compiler runs.</summary>
    private static readonly string[] PassiveItems = ["Compile", "None", "Content", "AdditionalFiles", "EmbeddedResource"];

    public ProjectDescription Describe(string path)
    {
        var inputs = new SortedSet<string>(StringComparer.Ordinal) { path, path + ".user" };
        for (string? folder = Path.GetDirectoryName(path); folder is not null; folder = Path.GetDirectoryName(folder))
        {
            inputs.UnionWith(InheritedFiles.Select(name => Path.Combine(folder, name)));
        }
        var references = new SortedSet<string>(StringComparer.Ordinal);
        var targets = new List<TargetDescription>();
        var errors = new List<string>();

        Project? outer = TryEvaluate(path, null, errors);
        foreach (Project project in outer is null ? [] : ForEachFramework(outer, errors))
        {
            (ProjectInstance built, string[] buildErrors) = build.Run(project);
            targets.Add(DescribeTarget(project, built, buildErrors));
            inputs.UnionWith(InputsOf(project));
            inputs.UnionWith(OwnAssemblies(built));
            references.UnionWith(built.GetItems("ProjectReference").Select(FullPath));
        }
        // What another project's file says decides the path and the framework of its assembly.
        inputs.UnionWith(references);
        return new ProjectDescription(path, [.. inputs], [.. references], [.. errors], [.. targets]);
    }

    private List<Project> ForEachFramework(Project outer, List<string> errors)
    {
        const StringSplitOptions Tidy = StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries;
        string[] frameworks = outer.GetPropertyValue("TargetFrameworks").Split(';', Tidy);
        if (frameworks.Length == 0 || outer.GetPropertyValue("TargetFramework") != "")
        {
            return [outer];
        }
        return frameworks.Distinct().Select(it => TryEvaluate(outer.FullPath, it, errors)).OfType<Project>().ToList();
    }

    private Project? TryEvaluate(string path, string? framework, List<string> errors)
    {
        try
        {
            return build.Evaluate(path, framework);
        }
        catch (InvalidProjectFileException error)
        {
            errors.Add($"{error.ErrorCode}: {error.BaseMessage}");
            return null;
        }
    }

    private static TargetDescription DescribeTarget(Project project, ProjectInstance built, string[] errors)
    {
        string[] arguments = [.. Includes(built, "CscCommandLineArgs"), .. Includes(built, "VbcCommandLineArgs").Select(WithEscapedQuotes)];
        if (arguments.Length == 0)
        {
            arguments = ArgumentsWithoutBuild(built);
            errors = errors.Length > 0 ? errors : ["the build did not reach the compiler"];
        }
        // A design-time build passes over this without a word.
        if (built.GetItems("MissingWorkloadPack").Count > 0)
        {
            errors = ["it needs a workload, which `dotnet workload restore` installs", .. errors];
        }
        string assets = built.GetPropertyValue("ProjectAssetsFile");
        string[] given = [.. built.GetItems("Compile").Concat(built.GetItems("AdditionalFiles")).Select(FullPath)];
        string intermediate = FullPath(built, built.GetPropertyValue("IntermediateOutputPath"));
        IEnumerable<string> generated = given
            .Concat(built.GetItems("EditorConfigFiles").Select(FullPath))
            .Where(file => file.StartsWith(intermediate, StringComparison.Ordinal) && File.Exists(file));
        IEnumerable<string> libraries = built.GetItems("ProjectReference")
            .Where(item => !item.GetMetadataValue("ReferenceOutputAssembly").Equals("false", StringComparison.OrdinalIgnoreCase))
            .Select(FullPath);
        string[] outputs = [built.GetPropertyValue("TargetPath"), built.GetPropertyValue("TargetRefPath")];
        Wildcard[] wildcards = [.. WildcardsOf(project, built)];
        string framework = built.GetPropertyValue("TargetFramework");
        return new TargetDescription(
            framework != "" ? framework : built.GetPropertyValue("TargetFrameworkVersion"),
            arguments,
            [.. outputs.Where(it => it != "").Select(it => FullPath(built, it))],
            [.. libraries.Distinct()],
            [.. generated],
            wildcards,
            [.. wildcards.SelectMany(wildcard => wildcard.Expand()).Except(given)],
            built.GetPropertyValue("UsingMicrosoftNETSdk") == "true" && !File.Exists(assets),
            Assets.MissingPackages(assets, Includes(built, "PackageReference")),
            [.. errors.Distinct()]);
    }

    /// <summary>Outside Windows, MSBuild turns each backslash into a slash, also in Visual Basic's <c>CONFIG=\"Debug\"</c>.</summary>
    private static string WithEscapedQuotes(string argument) =>
        argument.StartsWith("/define:", StringComparison.Ordinal) ? argument.Replace("/\"", "\\\"", StringComparison.Ordinal) : argument;

    /// <summary>Enough to navigate a project whose build stops early, as it does without its workload.</summary>
    private static string[] ArgumentsWithoutBuild(ProjectInstance built) =>
    [
        $"/out:\"{built.GetPropertyValue("AssemblyName")}.dll\"",
        $"/define:{built.GetPropertyValue("DefineConstants")}",
        "/target:library",
        .. built.GetItems("Compile").Select(item => $"\"{FullPath(item)}\""),
    ];

    private static IEnumerable<Wildcard> WildcardsOf(Project project, ProjectInstance built)
    {
        bool hasRazor = built.GetItems("_RazorAnalyzer").Count > 0;
        foreach (GlobResult glob in project.GetAllGlobs())
        {
            string kind = glob.ItemElement.ItemType;
            foreach (string include in glob.IncludeGlobs)
            {
                bool isRazor = hasRazor && kind == "Content" && RazorFiles.Is(include);
                if (kind is "Compile" or "AdditionalFiles" || isRazor)
                {
                    IEnumerable<string> excludes = glob.Excludes.Concat(glob.Removes).Select(it => FullPath(built, it));
                    yield return new Wildcard(kind == "Compile", FullPath(built, include), [.. excludes.Distinct()]);
                }
            }
        }
    }

    private IEnumerable<string> InputsOf(Project project)
    {
        // The SDK's own files change only with its version.
        string dotnetRoot = Path.GetFullPath(Path.Combine(sdkFolder, "..", "..")) + Path.DirectorySeparatorChar;
        IEnumerable<string> imports = project.Imports.Select(import => import.ImportedProject.FullPath);
        // SDKs list sources and content again for other purposes, such as `dotnet watch`.
        HashSet<string> passive = [.. project.GetItems("Compile").Concat(project.GetItems("Content")).Select(item => item.EvaluatedInclude)];
        IEnumerable<string> turnedIntoCode = project.Items
            .Where(item => item.EvaluatedInclude.EndsWith(".resx", StringComparison.OrdinalIgnoreCase)
                || !(PassiveItems.Contains(item.ItemType) || item.ItemType.StartsWith('_') || passive.Contains(item.EvaluatedInclude)))
            .Select(item => Path.GetFullPath(item.EvaluatedInclude.Replace('\\', '/'), project.DirectoryPath))
            .Where(File.Exists);
        // What a build writes for itself is no input.
        string intermediate = Path.GetFullPath(project.GetPropertyValue("IntermediateOutputPath").Replace('\\', '/'), project.DirectoryPath);
        return imports.Concat(turnedIntoCode.Where(file => !file.StartsWith(intermediate, StringComparison.Ordinal)))
            .Append(project.GetPropertyValue("ProjectAssetsFile"))
            .Where(file => file != "" && !file.StartsWith(dotnetRoot, StringComparison.Ordinal));
    }

    /// <summary>The assemblies that the project names by their paths, and those of its F# projects. They can change at any time.</summary>
    private static IEnumerable<string> OwnAssemblies(ProjectInstance built)
    {
        IEnumerable<string> hinted = built.GetItems("Reference")
            .Where(item => !item.HasMetadata("NuGetPackageId") && !item.HasMetadata("FrameworkReferenceName"))
            .Select(item => item.GetMetadataValue("HintPath"));
        IEnumerable<string> ofOtherLanguages = built.GetItems("ReferencePath")
            .Where(item => item.GetMetadataValue("MSBuildSourceProjectFile").EndsWith(".fsproj", StringComparison.OrdinalIgnoreCase))
            .Select(item => item.EvaluatedInclude);
        return hinted.Concat(ofOtherLanguages).Where(file => file != "").Select(file => FullPath(built, file));
    }

    private static IEnumerable<string> Includes(ProjectInstance built, string kind) =>
        built.GetItems(kind).Select(item => item.EvaluatedInclude);

    private static string FullPath(ProjectItemInstance item) => FullPath(item.Project, item.EvaluatedInclude);

    private static string FullPath(ProjectInstance built, string written) =>
        Path.GetFullPath(written.Replace('\\', '/'), built.Directory);
}
