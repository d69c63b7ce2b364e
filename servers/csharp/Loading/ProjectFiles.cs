using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;

namespace Symbridge.CSharp.Loading;

/// <summary>Which files a project has: those of its saved command line, brought up to date by its wildcards.</summary>
internal static class ProjectFiles
{
    public static ProjectInfo AddTo(ProjectInfo info, Target target)
    {
        CommandLineArguments arguments = target.Arguments;
        List<string> sources = Present(target, target.SavedSources, isSource: true);
        List<string> additional = Present(target, target.SavedAdditionalFiles, isSource: false);
        List<DocumentInfo> configs = [.. arguments.AnalyzerConfigPaths.Distinct().Select(path => OnDisk(target, path))];
        configs.AddRange(additional.Except(target.SavedAdditionalFiles).Where(RazorFiles.Is).Select(path => RazorConfig(target, path)));
        return info
            .WithDocuments(sources.Select(path => OnDisk(target, path)))
            .WithAdditionalDocuments(additional.Select(path => OnDisk(target, path)))
            .WithAnalyzerConfigDocuments(configs);
    }

    /// <summary>Gives a file this text in every project that has it, or that a new file there would join.</summary>
    public static Solution Put(Solution solution, IEnumerable<Target> targets, string path, SourceText text)
    {
        var having = new HashSet<ProjectId>();
        foreach (DocumentId id in solution.GetDocumentIdsWithFilePath(path))
        {
            having.Add(id.ProjectId);
            if (solution.ContainsDocument(id))
            {
                solution = solution.WithDocumentText(id, text);
            }
            else if (solution.ContainsAdditionalDocument(id))
            {
                solution = solution.WithAdditionalDocumentText(id, text);
            }
        }
        foreach (Target target in targets.Where(target => !having.Contains(target.Id)))
        {
            FileRole role = target.RoleOf(path);
            if (role == FileRole.Source)
            {
                solution = solution.AddDocument(InMemory(target, path, text));
            }
            else if (role == FileRole.Additional)
            {
                solution = solution.AddAdditionalDocument(InMemory(target, path, text));
                bool isConfigured = target.SavedAdditionalFiles.Contains(path)
                    || solution.GetDocumentIdsWithFilePath(RazorConfigPath(path)).Any(id => id.ProjectId == target.Id);
                if (RazorFiles.Is(path) && !isConfigured)
                {
                    solution = solution.AddAnalyzerConfigDocuments([RazorConfig(target, path)]);
                }
            }
        }
        return solution;
    }

    public static Solution Remove(Solution solution, string path)
    {
        foreach (DocumentId id in solution.GetDocumentIdsWithFilePath(path))
        {
            if (solution.ContainsDocument(id))
            {
                solution = solution.RemoveDocument(id);
            }
            else if (solution.ContainsAdditionalDocument(id))
            {
                solution = solution.RemoveAdditionalDocument(id);
            }
        }
        return solution;
    }

    /// <summary>Sources that the project file names one by one and that it no longer has. The build fails on those.</summary>
    public static IEnumerable<string> Lost(Project project, Target target) =>
        target.SavedSources.Except(project.Documents.Select(it => it.FilePath!)).Where(path => target.WildcardFor(path) is null);

    /// <summary>The file's text, or null if it is gone.</summary>
    public static async Task<SourceText?> Read(Target target, string path)
    {
        try
        {
            TextLoader loader = SourceFile.For(target, path);
            return (await loader.LoadTextAndVersionAsync(new LoadTextOptions(SourceHashAlgorithm.Sha256), default)).Text;
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException or InvalidDataException)
        {
            return null;
        }
    }

    private static List<string> Present(Target target, IEnumerable<string> saved, bool isSource)
    {
        IEnumerable<string> matching = target.Description.Wildcards
            .Where(wildcard => wildcard.IsSource == isSource)
            .SelectMany(wildcard => wildcard.Expand())
            .Except(target.Description.LeftOut);
        return [.. saved.Where(File.Exists).Union(matching)];
    }

    private static DocumentInfo OnDisk(Target target, string path)
    {
        // `dotnet clean` deletes what MSBuild generated, so that is read while it is there.
        if (target.Description.GeneratedFiles.Contains(path) && File.Exists(path))
        {
            return InMemory(target, path, SourceText.From(File.ReadAllText(path)));
        }
        return Document(target, path, SourceFile.For(target, path));
    }

    private static DocumentInfo InMemory(Target target, string path, SourceText text) =>
        Document(target, path, TextLoader.From(TextAndVersion.Create(text, VersionStamp.Create(), path)));

    private static DocumentInfo Document(Target target, string path, TextLoader loader) =>
        DocumentInfo.Create(DocumentId.CreateNewId(target.Id), Path.GetFileName(path), loader: loader, filePath: path);

    /// <summary>What MSBuild would tell Razor's generator about a new file: its path in the project, which names its class.</summary>
    private static DocumentInfo RazorConfig(Target target, string path)
    {
        string section = string.Concat(path.Replace('\\', '/').Select(c => "*?{}[],\\".Contains(c) ? $"\\{c}" : $"{c}"));
        string targetPath = Convert.ToBase64String(Encoding.UTF8.GetBytes(Path.GetRelativePath(target.Folder, path)));
        string text = $"is_global = true\n[{section}]\nbuild_metadata.AdditionalFiles.TargetPath = {targetPath}\n";
        return InMemory(target, RazorConfigPath(path), SourceText.From(text));
    }

    private static string RazorConfigPath(string path) => path + ".globalconfig";
}
