using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.Loader;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Symbridge.CSharp.Loading;

/// <summary>
/// Loads analyzers and generators as the compiler does: each folder apart from the others, so that two can
/// depend on different versions of one library.
/// </summary>
internal sealed class AnalyzerLoader : IAnalyzerAssemblyLoader
{
    private readonly string sdkFolder;
    private readonly HashSet<string> sharedNames;
    private readonly ConcurrentDictionary<string, FolderContext> contexts = new();
    private readonly ConcurrentDictionary<string, string> pathsByName = new(StringComparer.OrdinalIgnoreCase);
    private readonly ConcurrentDictionary<string, AnalyzerFileReference> references = new();
    private readonly ConcurrentDictionary<string, string> failures = new();

    public AnalyzerLoader(string sdkFolder)
    {
        this.sdkFolder = sdkFolder;
        string roslyn = Path.Combine(sdkFolder, "DotnetTools", "dotnet-format");
        string[] shared =
        [
            .. ((string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")!).Split(Path.PathSeparator),
            .. Directory.GetFiles(roslyn, "Microsoft.CodeAnalysis*.dll"),
            .. Directory.GetFiles(roslyn, "System.Composition*.dll"),
        ];
        sharedNames = shared.Select(file => Path.GetFileNameWithoutExtension(file)).ToHashSet(StringComparer.OrdinalIgnoreCase);
    }

    /// <summary>All projects share one reference to a file, so that its analyzers are made once.</summary>
    public AnalyzerFileReference Reference(string path) => references.GetOrAdd(path, _ =>
    {
        var reference = new AnalyzerFileReference(path, this);
        reference.AnalyzerLoadFailed += (_, failure) =>
        {
            if (failure.ErrorCode != AnalyzerLoadFailureEventArgs.FailureErrorCode.NoAnalyzers)
            {
                failures.TryAdd(path, $"{Path.GetFileName(path)}: {failure.ErrorCode} {failure.Message}".Trim());
            }
        };
        return reference;
    });

    /// <summary>Why some of these analyzers or generators did not load, among those tried so far.</summary>
    public IEnumerable<string> Failures(IEnumerable<AnalyzerReference> assemblies) =>
        assemblies.Select(it => failures.GetValueOrDefault(it.FullPath ?? "")).OfType<string>();

    public void AddDependencyLocation(string fullPath) => pathsByName[Path.GetFileNameWithoutExtension(fullPath)] = fullPath;

    public Assembly LoadFromPath(string fullPath)
    {
        FolderContext context = contexts.GetOrAdd(Path.GetDirectoryName(fullPath)!, folder => new FolderContext(this, folder));
        return context.LoadFile(fullPath);
    }

    private sealed class FolderContext(AnalyzerLoader loader, string folder) : AssemblyLoadContext
    {
        private readonly Dictionary<string, Assembly> loaded = [];

        public Assembly LoadFile(string path)
        {
            string name = Path.GetFileNameWithoutExtension(path);
            if (loader.sharedNames.Contains(name))
            {
                return Default.LoadFromAssemblyName(new AssemblyName(name));
            }
            lock (loaded)
            {
                if (!loaded.TryGetValue(path, out Assembly? assembly))
                {
                    // Loading by path locks the file on Windows, and the user's own build must be able to replace it.
                    bool isNeverRebuilt = path.StartsWith(loader.sdkFolder, StringComparison.Ordinal);
                    assembly = isNeverRebuilt ? LoadFromAssemblyPath(path) : LoadFromStream(new MemoryStream(File.ReadAllBytes(path)));
                    loaded.Add(path, assembly);
                }
                return assembly;
            }
        }

        protected override Assembly? Load(AssemblyName assemblyName)
        {
            string name = assemblyName.Name ?? "";
            // An analyzer must see the same Roslyn and runtime as we do, whatever its package brings along.
            if (loader.sharedNames.Contains(name))
            {
                return null;
            }
            string beside = Path.Combine(folder, name + ".dll");
            string? path = File.Exists(beside) ? beside : loader.pathsByName.GetValueOrDefault(name);
            return path is null ? null : LoadFile(path);
        }
    }
}
