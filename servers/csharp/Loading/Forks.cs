using System.Collections.Generic;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis.Text;

namespace Symbridge.CSharp.Loading;

/// <summary>
/// Makes forks, and remembers the last. A change is usually checked, then asked about, then written, and
/// sometimes undone. Each of those steps finds the compilations that the one before it made.
/// </summary>
internal sealed class Forks
{
    private sealed record Fork(Snapshot From, Snapshot To, HashSet<string> Paths);

    private volatile Fork? last;

    public async Task<Snapshot> Apply(Snapshot from, IEnumerable<KeyValuePair<string, SourceText?>> texts)
    {
        Dictionary<string, SourceText?> changes = await from.Differing(texts);
        if (changes.Count == 0)
        {
            return from;
        }
        if (last is { } known && (ReferenceEquals(from, known.From) || ReferenceEquals(from, known.To)))
        {
            Snapshot other = ReferenceEquals(from, known.From) ? known.To : known.From;
            if (known.Paths.IsSubsetOf(changes.Keys) && await Holds(other, changes))
            {
                return other;
            }
        }
        Snapshot to = await from.With(changes);
        if (!ReferenceEquals(to, from))
        {
            last = new Fork(from, to, [.. changes.Keys]);
        }
        return to;
    }

    private static async Task<bool> Holds(Snapshot snapshot, Dictionary<string, SourceText?> texts) =>
        (await snapshot.Differing(texts)).Count == 0;
}
