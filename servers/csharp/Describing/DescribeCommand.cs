using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Text.Json;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Describing;

/// <summary>
/// The verb <c>describe</c>: runs MSBuild on some projects, writes a description of each, and exits. It is a
/// process of its own so that the server does not keep MSBuild's memory, or the locks of its tasks.
/// </summary>
internal static class DescribeCommand
{
    private sealed record Order(string? Solution, Item[] Projects);

    private sealed record Item(string Project, string Output);

    public static int Run(string sdkFolder, string orderFile)
    {
        // MSBuild reads these when it is first touched. The `dotnet` command sets the same.
        Environment.SetEnvironmentVariable("MSBUILD_EXE_PATH", Path.Combine(sdkFolder, "MSBuild.dll"));
        Environment.SetEnvironmentVariable("MSBuildExtensionsPath", sdkFolder + Path.DirectorySeparatorChar);
        Environment.SetEnvironmentVariable("MSBuildSDKsPath", Path.Combine(sdkFolder, "Sdks"));
        DescribeAll(sdkFolder, JsonSerializer.Deserialize<Order>(File.ReadAllText(orderFile), Json.Options)!);
        return 0;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void DescribeAll(string sdkFolder, Order order)
    {
        using var build = new DesignTimeBuild(order.Solution);
        var describer = new ProjectDescriber(build, sdkFolder);
        foreach (Item item in order.Projects)
        {
            File.WriteAllText(item.Output, JsonSerializer.Serialize(describer.Describe(item.Project), Json.Options));
        }
    }
}
