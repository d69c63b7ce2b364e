using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Symbridge.CSharp.Loading;

internal static class LoadableTypes
{
    /// <summary>
    /// Leaves out the types that were built for another version of Roslyn. Packages have those, and so does SDK 8,
    /// whose workspaces are older than its compiler.
    /// </summary>
    public static IEnumerable<Type> In(Assembly assembly)
    {
        try
        {
            return assembly.GetTypes();
        }
        catch (ReflectionTypeLoadException partly)
        {
            return partly.Types.OfType<Type>();
        }
    }
}
