using System;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Symbridge.CSharp.Packages;

namespace Symbridge.CSharp;

/// <summary>
/// symbridge compiles this program with the user's SDK, and runs it as
/// <c>dotnet exec symbridge-csharp.dll SDK_FOLDER VERB [ARGUMENT]...</c>
/// </summary>
internal static class Program
{
    private const int UsageError = 2;

    private static async Task<int> Main(string[] args)
    {
        if (args is not [var sdkFolder, var verb, .. var arguments])
        {
            Console.Error.WriteLine("usage: symbridge-csharp SDK_FOLDER VERB [ARGUMENT]...");
            return UsageError;
        }

        // `describe` runs MSBuild, which needs the versions of shared libraries that lie beside it.
        if (verb == "describe")
        {
            SdkAssemblies.ResolveMSBuild(sdkFolder);
        }
        else
        {
            SdkAssemblies.ResolveRoslyn(sdkFolder);
        }

        return await Run(verb, arguments);
    }

    // The runtime loads the assemblies that a method names before it runs the method. Inlined into Main, this would
    // need the SDK's assemblies before they can be found.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Task<int> Run(string verb, string[] arguments)
    {
        switch (verb)
        {
            case "surface":
                return Task.FromResult(SurfaceCommand.Run(arguments));
            default:
                Console.Error.WriteLine($"there is no verb {verb}");
                return Task.FromResult(UsageError);
        }
    }
}
