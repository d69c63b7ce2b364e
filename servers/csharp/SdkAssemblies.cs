using System.IO;
using System.Runtime.Loader;

namespace Symbridge.CSharp;

/// <summary>Loads Roslyn and MSBuild from the SDK's folder, since no copy of them lies beside this program.</summary>
internal static class SdkAssemblies
{
    public static void ResolveRoslyn(string sdkFolder)
    {
        // dotnet-format has all of Roslyn. The compiler's folder has only the core, but precompiled, so it goes first.
        ResolveFrom(
            Path.Combine(sdkFolder, "Roslyn", "bincore"),
            Path.Combine(sdkFolder, "DotnetTools", "dotnet-format"),
            sdkFolder);
    }

    public static void ResolveMSBuild(string sdkFolder)
    {
        ResolveFrom(sdkFolder);
    }

    private static void ResolveFrom(params string[] folders)
    {
        AssemblyLoadContext.Default.Resolving += (context, name) =>
        {
            foreach (var folder in folders)
            {
                var file = Path.Combine(folder, name.Name + ".dll");
                if (File.Exists(file))
                {
                    return context.LoadFromAssemblyPath(file);
                }
            }

            return null;
        };
    }
}
