using System.Collections.Generic;
using System.Collections.Immutable;
using System.IO;
using System.Linq;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Loading;

/// <summary>The loaded projects with one text for each file. It never changes.</summary>
internal sealed record Snapshot(Solution Solution, ImmutableDictionary<ProjectId, Target> Targets, Toolbox Toolbox)
{
    /// <summary>The file in each project and target framework that compiles it, or gives it to generators.</summary>
    public List<TextDocument> Documents(string path)
    {
        IEnumerable<TextDocument?> found = Solution.GetDocumentIdsWithFilePath(path)
            .Select(id => Solution.GetDocument(id) ?? Solution.GetAdditionalDocument(id));
        return [.. found.OfType<TextDocument>()];
    }

    public async Task<SourceText?> Text(string path) =>
        Documents(path).FirstOrDefault() is { } document ? await document.GetTextAsync() : null;

    /// <summary>Those of <paramref name="texts"/> that would change anything. Null stands for no file.</summary>
    public async Task<Dictionary<string, SourceText?>> Differing(IEnumerable<KeyValuePair<string, SourceText?>> texts)
    {
        var differing = new Dictionary<string, SourceText?>();
        foreach ((string path, SourceText? text) in texts)
        {
            if (!await Has(path, text))
            {
                differing[path] = text;
            }
        }
        return differing;
    }

    /// <summary>A fork with these texts. It shares all that Roslyn has worked out about the rest.</summary>
    public async Task<Snapshot> With(Dictionary<string, SourceText?> texts)
    {
        Solution solution = Solution;
        foreach ((string path, SourceText? text) in texts)
        {
            solution = text is null ? ProjectFiles.Remove(solution, path) : ProjectFiles.Put(solution, Targets.Values, path, text);
        }
        return solution == Solution ? this : this with { Solution = await Toolbox.Builder.Refresh(solution, Targets.Values) };
    }

    /// <summary>Fails if the last build of a generator stands in for one that does not compile, since no file accounts for that.</summary>
    public async Task ExpectPresentTools()
    {
        foreach (Target target in Targets.Values)
        {
            if (await Toolbox.Builder.Outdated(Solution, target) is { } tool)
            {
                throw new RequestFailedException($"{Path.GetFileName(tool)} does not compile");
            }
        }
    }

    private async Task<bool> Has(string path, SourceText? text)
    {
        List<TextDocument> documents = Documents(path);
        if (text is null || documents.Count == 0)
        {
            return text is null && documents.Count == 0;
        }
        // Each target reads the file when it first needs it, so they may have read different versions.
        foreach (TextDocument document in documents)
        {
            if (!text.ContentEquals(await document.GetTextAsync()))
            {
                return false;
            }
        }
        return true;
    }
}

/// <summary>What all snapshots share.</summary>
/// <param name="ExtraAnalyzers">The assemblies that the user's settings add to each project's own.</param>
internal sealed record Toolbox(string SdkFolder, AnalyzerLoader Analyzers, ToolBuilder Builder, string[] ExtraAnalyzers);
