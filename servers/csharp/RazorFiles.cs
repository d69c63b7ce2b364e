using System;

namespace Symbridge.CSharp;

internal static class RazorFiles
{
    public static bool Is(string path) =>
        path.EndsWith(".razor", StringComparison.OrdinalIgnoreCase) || path.EndsWith(".cshtml", StringComparison.OrdinalIgnoreCase);
}
