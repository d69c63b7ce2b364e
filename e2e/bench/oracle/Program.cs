// Reads paths of C# files from standard input and prints the declarations that Roslyn finds in each:
//
//   file <TAB> path <TAB> whether any parse was free of syntax errors
//   kind <TAB> name <TAB> line <TAB> whether an error-free parse found it <TAB> first-last[,first-last...]

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using Microsoft.CodeAnalysis;

using var output = new StreamWriter(Console.OpenStandardOutput(), new UTF8Encoding(false), 1 << 16);
using var input = new StreamReader(Console.OpenStandardInput(), Encoding.UTF8);
foreach (var report in input.ReadToEnd().Split('\n', StringSplitOptions.RemoveEmptyEntries).AsParallel().Select(Report))
{
    output.Write(report);
}

static string Report(string path)
{
    var text = Read(path);
    var found = new List<(Declaration Declaration, bool IsValid)>();
    var isEverValid = false;
    foreach (var tree in Configurations.ParseEveryBranch(text))
    {
        var isValid = !tree.GetDiagnostics().Any(IsSyntaxError);
        isEverValid |= isValid;
        found.AddRange(Declarations.In(tree.GetRoot()).Select(declaration => (declaration, isValid)));
    }

    var lineStarts = LineStarts(text);
    int Line(int offset) => lineStarts.BinarySearch(offset) is var index && index >= 0 ? index + 1 : ~index;

    var report = new StringBuilder($"file\t{path}\t{isEverValid}\n");
    foreach (var sightings in found.GroupBy(it => it.Declaration.NameStart))
    {
        var (best, isValid) = sightings.MaxBy(it => it.IsValid);
        var extents = sightings.Select(it => $"{Line(it.Declaration.Extent.Start)}-{Line(it.Declaration.Extent.End - 1)}");
        var name = string.Join(' ', best.Name.Split((char[])null, StringSplitOptions.RemoveEmptyEntries));
        report.Append($"{best.Kind}\t{name}\t{Line(best.NameStart)}\t{isValid}\t{string.Join(',', extents.Distinct())}\n");
    }
    return report.ToString();
}

// CS1029 is an `#error` line, which says nothing about the syntax around it.
static bool IsSyntaxError(Diagnostic diagnostic) =>
    diagnostic.Severity == DiagnosticSeverity.Error && diagnostic.Id != "CS1029";

static string Read(string path)
{
    try
    {
        return File.ReadAllText(path, new UTF8Encoding(false, throwOnInvalidBytes: true));
    }
    catch (DecoderFallbackException)
    {
        return File.ReadAllText(path, CodePagesEncodingProvider.Instance.GetEncoding(1252));
    }
}

// Roslyn also ends lines at U+0085, U+2028 and U+2029; editors and outlines do not.
static List<int> LineStarts(string text)
{
    List<int> starts = [0];
    for (var at = 0; at < text.Length; at++)
    {
        if (text[at] == '\n' || (text[at] == '\r' && (at + 1 == text.Length || text[at + 1] != '\n')))
        {
            starts.Add(at + 1);
        }
    }
    return starts;
}
