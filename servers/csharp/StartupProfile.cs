using System;
using System.IO;
using System.Runtime;

namespace Symbridge.CSharp;

/// <summary>
/// Much of a first answer is spent compiling Roslyn's own code. The runtime can note which methods that took, and on
/// the next start compile them ahead on another core. It writes its notes in place, and a torn file can crash it, so
/// each run works on a private copy.
/// </summary>
internal sealed class StartupProfile
{
    private const string Name = "startup.profile";

    private readonly string shared = Path.Combine(AppContext.BaseDirectory, Name);
    private readonly string own;

    public StartupProfile(string stateFolder)
    {
        own = Path.Combine(stateFolder, Name);
        IfPossible(() => File.Copy(shared, own));
        ProfileOptimization.SetProfileRoot(stateFolder);
        ProfileOptimization.StartProfile(Name);
    }

    /// <summary>Ends the notes, and leaves them for later starts.</summary>
    public void Publish()
    {
        ProfileOptimization.StartProfile(null);
        string draft = $"{shared}.{Guid.NewGuid()}";
        IfPossible(() =>
        {
            File.Copy(own, draft);
            File.Move(draft, shared, overwrite: true);
        });
    }

    private static void IfPossible(Action action)
    {
        try
        {
            action();
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            // Without a profile, a start is only slower.
        }
    }
}
