using System;
using System.Collections.Generic;
using System.IO;
using System.IO.Enumeration;
using System.Linq;

namespace Symbridge.CSharp.Describing;

/// <summary>
/// An MSBuild item such as <c>**/*.cs</c>, by which a new file joins its project without another run of MSBuild.
/// Patterns are absolute. MSBuild's own matcher compiles a regular expression for each, which would take
/// longer than the rest of a start.
/// </summary>
/// <param name="IsSource">Whether the files are compiled. Otherwise generators read them, as with Razor.</param>
internal sealed record Wildcard(bool IsSource, string Include, string[] Excludes)
{
    private static readonly char[] Separators = ['/', '\\'];

    private readonly string[] include = Split(Include);
    private readonly string[][] excludes = Excludes.Select(Split).ToArray();

    public bool Matches(string path)
    {
        string[] parts = Split(path);
        return Matches(include, parts) && !excludes.Any(exclude => Matches(exclude, parts));
    }

    /// <summary>The folder that holds all that it can match.</summary>
    public string? Folder() => Path.GetDirectoryName(Include[..(Include.IndexOfAny(['*', '?']) + 1)]);

    /// <summary>The files on disk that match.</summary>
    public IEnumerable<string> Expand()
    {
        string? folder = Folder();
        if (!Directory.Exists(folder))
        {
            return [];
        }
        var options = new EnumerationOptions { RecurseSubdirectories = true, AttributesToSkip = 0 };
        return new FileSystemEnumerable<string>(folder, (ref FileSystemEntry entry) => entry.ToFullPath(), options)
        {
            // A link to a folder can lead in a circle. What lies behind one is on the saved command line.
            ShouldRecursePredicate = (ref FileSystemEntry entry) =>
                !entry.Attributes.HasFlag(FileAttributes.ReparsePoint) && !ExcludesAllIn(entry.ToFullPath()),
            ShouldIncludePredicate = (ref FileSystemEntry entry) =>
                !entry.IsDirectory && MatchesName(include[^1], entry.FileName) && Matches(entry.ToFullPath()),
        };
    }

    private bool ExcludesAllIn(string folder)
    {
        string[] parts = Split(folder);
        return excludes.Any(exclude => exclude[^1] == "**" && Matches(exclude, parts));
    }

    private static bool Matches(ReadOnlySpan<string> pattern, ReadOnlySpan<string> parts)
    {
        if (pattern.IsEmpty)
        {
            return parts.IsEmpty;
        }
        if (pattern[0] == "**")
        {
            return Matches(pattern[1..], parts) || (!parts.IsEmpty && Matches(pattern, parts[1..]));
        }
        return !parts.IsEmpty && MatchesName(pattern[0], parts[0]) && Matches(pattern[1..], parts[1..]);
    }

    private static bool MatchesName(string pattern, ReadOnlySpan<char> name) =>
        pattern == "**" || FileSystemName.MatchesSimpleExpression(pattern, name, ignoreCase: true);

    private static string[] Split(string path) => path.Split(Separators, StringSplitOptions.RemoveEmptyEntries);
}
