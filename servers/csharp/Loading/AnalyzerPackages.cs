using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Symbridge.CSharp.Loading;

/// <summary>Finds the analyzers in an unpacked NuGet package, as a restore would.</summary>
internal static class AnalyzerPackages
{
    /// <summary>The C# analyzer assemblies of the package in the folder <paramref name="path"/>, or the file itself.</summary>
    public static IEnumerable<string> Assemblies(string path)
    {
        if (!Directory.Exists(path))
        {
            return [path];
        }
        List<string[]> files = [.. Directory.GetFiles(path, "*.dll", SearchOption.AllDirectories)
            .Where(file => !file.EndsWith(".resources.dll", StringComparison.OrdinalIgnoreCase))
            .Select(file => Path.GetRelativePath(path, file).Split(Path.DirectorySeparatorChar))
            .Where(parts => parts[0] == "analyzers" && !parts.Contains("vb"))];
        // A package can have a build for each version of Roslyn, in folders such as `roslyn4.7`.
        Version own = typeof(Compilation).Assembly.GetName().Version!;
        Version? best = files.Select(RoslynVersion).Where(version => version is not null && version <= own).Max();
        return files.Where(parts => RoslynVersion(parts) is null || RoslynVersion(parts) == best).Select(parts => Path.Combine([path, .. parts]));
    }

    private static Version? RoslynVersion(string[] parts)
    {
        foreach (string part in parts.Where(it => it.StartsWith("roslyn", StringComparison.Ordinal)))
        {
            if (Version.TryParse(part["roslyn".Length..], out Version? version))
            {
                return version;
            }
        }
        return null;
    }
}
