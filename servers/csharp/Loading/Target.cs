using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Symbridge.CSharp.Describing;

namespace Symbridge.CSharp.Loading;

internal enum FileRole
{
    None,
    Source,

    /// <summary>Generators and analyzers read it, as they do a Razor file.</summary>
    Additional,
}

/// <summary>A project for one target framework, with what Roslyn's own <see cref="Project"/> does not keep.</summary>
internal sealed class Target
{
    public Target(string projectPath, TargetDescription description)
    {
        ProjectPath = projectPath;
        Description = description;
        Language = LanguageOf(projectPath);
        Arguments = Parser().Parse(description.Arguments, Folder, sdkDirectory: null, additionalReferenceDirectories: null);
        SavedSources = [.. Arguments.SourceFiles.Select(file => FullPath(file.Path))];
        SavedAdditionalFiles = [.. Arguments.AdditionalFiles.Select(file => FullPath(file.Path))];
        MissingPackages = [.. description.MissingPackages];
    }

    public ProjectId Id { get; } = ProjectId.CreateNewId();

    public string ProjectPath { get; }

    public string Folder => Path.GetDirectoryName(ProjectPath)!;

    public string Language { get; }

    public TargetDescription Description { get; }

    public CommandLineArguments Arguments { get; }

    /// <summary>The sources that it had when MSBuild ran.</summary>
    public HashSet<string> SavedSources { get; }

    /// <summary>The files that it then gave to generators and analyzers.</summary>
    public HashSet<string> SavedAdditionalFiles { get; }

    /// <summary>Its own, and those of the projects that it compiles against.</summary>
    public SortedSet<string> MissingPackages { get; }

    /// <summary>Assemblies on the command line that neither exist nor come from a loaded project.</summary>
    public List<string> MissingFiles { get; } = [];

    /// <summary>The project's target frameworks whose reference assemblies are not on this machine.</summary>
    public List<string> MissingFrameworks { get; } = [];

    /// <summary>The solution's own projects that it runs as analyzers or generators.</summary>
    public List<Target> Tools { get; } = [];

    /// <summary>False if the reference assemblies of its framework are not on this machine.</summary>
    public bool HasFramework => Arguments.MetadataReferences.Any(reference =>
        Path.GetFileName(reference.Reference) is "System.Runtime.dll" or "mscorlib.dll" or "netstandard.dll"
        && File.Exists(FullPath(reference.Reference)));

    public bool LacksReferences => MissingPackages.Count > 0 || MissingFiles.Count > 0 || Description.Errors.Length > 0;

    public static string LanguageOf(string projectPath) =>
        projectPath.EndsWith(".vbproj", StringComparison.OrdinalIgnoreCase) ? LanguageNames.VisualBasic : LanguageNames.CSharp;

    public string FullPath(string written) => Path.GetFullPath(written, Folder);

    /// <summary>What a file at <paramref name="path"/> is to this target, whether or not it exists.</summary>
    public FileRole RoleOf(string path)
    {
        Wildcard? wildcard = WildcardFor(path);
        if (SavedSources.Contains(path) || wildcard?.IsSource == true)
        {
            return FileRole.Source;
        }
        return SavedAdditionalFiles.Contains(path) || wildcard is not null ? FileRole.Additional : FileRole.None;
    }

    public Wildcard? WildcardFor(string path) =>
        Description.LeftOut.Contains(path) ? null : Description.Wildcards.FirstOrDefault(wildcard => wildcard.Matches(path));

    private CommandLineParser Parser()
    {
        if (Language == LanguageNames.CSharp)
        {
            return CSharpCommandLineParser.Default;
        }
        // By name, so that solutions without Visual Basic never load its compiler.
        const string Compiler = "Microsoft.CodeAnalysis.VisualBasic";
        PropertyInfo parser = Assembly.Load(Compiler).GetType($"{Compiler}.VisualBasicCommandLineParser")!.GetProperty("Default")!;
        return (CommandLineParser)parser.GetValue(null)!;
    }
}
