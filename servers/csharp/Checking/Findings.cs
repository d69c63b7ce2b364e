using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Navigation;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Checking;

/// <summary>The protocol's <c>Diagnostic</c>, with the file that it is in.</summary>
/// <param name="Uri">The project's own for what belongs to no file, or to generated code.</param>
/// <param name="Project">The path of a project that reports it.</param>
/// <param name="Frameworks">Those of the targets that report it, if the file has others that do not.</param>
/// <param name="GeneratedFile">The name of the generated file that it is really in.</param>
internal sealed record Finding(
    string Uri,
    TextRange Range,
    int Severity,
    string Code,
    string Message,
    Finding.Link? CodeDescription,
    string Project,
    string[]? Frameworks,
    string? GeneratedFile,
    bool HasFix = false)
{
    public sealed record Link(string Href);
}

/// <summary>Collects diagnostics from several targets, each once, at the place that a person would edit.</summary>
internal sealed class Findings(Snapshot snapshot)
{
    private readonly Dictionary<(string, TextRange, string, string), (Finding Finding, HashSet<Target> Targets)> all = [];

    public async Task Add(ProjectId project, IEnumerable<Diagnostic> diagnostics)
    {
        Target target = snapshot.Targets[project];
        foreach (Diagnostic diagnostic in diagnostics.Where(it => !it.IsSuppressed))
        {
            Finding finding = await Describe(target, diagnostic);
            var key = (finding.Uri, finding.Range, finding.Code, finding.Message);
            all.TryAdd(key, (finding, []));
            all[key].Targets.Add(target);
        }
    }

    public List<Finding> ToList()
    {
        var list = new List<Finding>();
        foreach ((Finding finding, HashSet<Target> targets) in all.Values)
        {
            int compiling = snapshot.Documents(FileUri.ToPath(finding.Uri)).Count(it => it.Project.FilePath == finding.Project);
            string[] frameworks = [.. targets.Where(it => it.ProjectPath == finding.Project).Select(it => it.Description.Framework).Order()];
            if (frameworks.Length >= compiling)
            {
                list.Add(finding);
            }
            // A using that one target does not need is not needless.
            else if (finding.Code is not ("CS8019" or "IDE0005"))
            {
                list.Add(finding with { Frameworks = frameworks });
            }
        }
        return list;
    }

    private async Task<Finding> Describe(Target target, Diagnostic diagnostic)
    {
        Location location = diagnostic.Location;
        Place? place = location.IsInSource ? await Places.InFile(snapshot, location) : null;
        FileLinePositionSpan mapped = location.GetMappedLineSpan();
        // Generators give a path and lines, and an error can cover more than Razor spells out.
        if (place is null && mapped.IsValid && mapped.Path != "" && snapshot.Documents(target.FullPath(mapped.Path)).Count > 0)
        {
            place = new Place(FileUri.Of(target.FullPath(mapped.Path)), TextRange.Of(mapped.Span));
        }
        string? generated = place is null && location.IsInSource ? Path.GetFileName(location.SourceTree.FilePath) : null;
        string owner = (location.IsInSource ? RazorMap.SourceOf(location.SourceTree) : null) ?? target.ProjectPath;
        place ??= new Place(FileUri.Of(owner), TextRange.Empty);
        string help = diagnostic.Descriptor.HelpLinkUri;
        return new Finding(
            place.Uri,
            place.Range,
            // The protocol counts from 1 for an error, and Roslyn from 3 downwards.
            4 - (int)diagnostic.Severity,
            diagnostic.Id,
            diagnostic.GetMessage(CultureInfo.InvariantCulture),
            help == "" ? null : new Finding.Link(help),
            target.ProjectPath,
            null,
            generated);
    }
}
