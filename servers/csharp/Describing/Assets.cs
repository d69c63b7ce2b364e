using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Text.Json.Nodes;

namespace Symbridge.CSharp.Describing;

/// <summary><c>project.assets.json</c>, in which a restore lists what it got and what it did not.</summary>
internal static class Assets
{
    /// <summary>Those of <paramref name="referenced"/>, and of their dependencies, that were not restored.</summary>
    public static string[] MissingPackages(string assetsFile, IEnumerable<string> referenced)
    {
        JsonNode? assets = Read(assetsFile);
        IEnumerable<string> restored = (assets?["libraries"] as JsonObject ?? []).Select(it => it.Key.Split('/')[0]);
        IEnumerable<string> failed = (assets?["logs"] as JsonArray ?? [])
            .Where(entry => (string?)entry?["level"] == "Error")
            .Select(entry => (string?)entry?["libraryId"])
            .OfType<string>();
        return [.. referenced.Concat(failed).Except(restored, StringComparer.OrdinalIgnoreCase)];
    }

    /// <summary>The folders that its packages are unpacked in.</summary>
    public static IEnumerable<string> PackageFolders(string assetsFile) =>
        (Read(assetsFile)?["packageFolders"] as JsonObject ?? []).Select(it => it.Key);

    private static JsonObject? Read(string file)
    {
        try
        {
            return File.Exists(file) ? JsonNode.Parse(File.ReadAllText(file)) as JsonObject : null;
        }
        catch (JsonException)
        {
            // A restore was cut short, so nothing counts as restored.
            return null;
        }
    }
}
