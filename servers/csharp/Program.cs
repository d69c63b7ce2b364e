using System;
using System.Runtime.CompilerServices;
using System.Text;
using Symbridge.CSharp.Describing;
using Symbridge.CSharp.Packages;

namespace Symbridge.CSharp;

/// <summary>
/// symbridge compiles this program with the user's SDK, and runs it as
/// <c>dotnet exec symbridge-csharp.dll SDK_FOLDER VERB [ARGUMENT]...</c>
/// </summary>
internal static class Program
{
    private const int UsageError = 2;

    private static int Main(string[] args)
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

        // .NET knows only Unicode and Latin-1 without it.
        Encoding.RegisterProvider(CodePagesEncodingProvider.Instance);
        return Run(sdkFolder, verb, arguments);
    }

    // The runtime loads the assemblies that a method names before it runs the method. Inlined into Main, this would
    // need the SDK's assemblies before they can be found.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Run(string sdkFolder, string verb, string[] arguments)
    {
        switch (verb, arguments)
        {
            case ("serve", [var stateFolder, .. var analyzerPaths]):
                return Server.Run(sdkFolder, stateFolder, analyzerPaths);
            case ("describe", [var orderFile]):
                return DescribeCommand.Run(sdkFolder, orderFile);
            case ("surface", _):
                return SurfaceCommand.Run(arguments);
            default:
                Console.Error.WriteLine($"there is no verb {verb} with such arguments");
                return UsageError;
        }
    }
}
