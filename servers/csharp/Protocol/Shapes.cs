using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis.Text;

namespace Symbridge.CSharp.Protocol;

// The protocol's own structures, with only the fields that are used.

internal sealed record Position(int Line, int Character)
{
    /// <summary>Null if the text has no such line.</summary>
    public int? OffsetIn(SourceText text) =>
        Line < text.Lines.Count ? Math.Min(text.Lines[Line].Start + Character, text.Lines[Line].End) : null;
}

internal sealed record TextRange(Position Start, Position End)
{
    public static readonly TextRange Empty = Of(default);

    public static TextRange Of(LinePositionSpan span) =>
        new(new Position(span.Start.Line, span.Start.Character), new Position(span.End.Line, span.End.Character));

    public static TextRange Of(SourceText text, TextSpan span) => Of(text.Lines.GetLinePositionSpan(span));
}

/// <summary>The protocol's <c>Location</c>, a name that Roslyn has taken.</summary>
internal sealed record Place(string Uri, TextRange Range);

internal sealed record TextDocumentItem(string Uri, string? Text)
{
    public string Path => FileUri.ToPath(Uri);
}

internal sealed record DocumentParams(TextDocumentItem TextDocument);

internal sealed record PositionParams(TextDocumentItem TextDocument, Position Position);

internal sealed record TextEdit(TextRange Range, string NewText);

internal sealed record WorkspaceEdit(Dictionary<string, TextEdit[]> Changes);

internal static class FileUri
{
    public static string ToPath(string uri) => new Uri(uri).LocalPath;

    public static string Of(string path)
    {
        string slashed = OperatingSystem.IsWindows() ? path.Replace('\\', '/') : path;
        string escaped = Escape(slashed).Replace("%3A", ":", StringComparison.Ordinal);
        // A network path brings its own host.
        return escaped.StartsWith("//", StringComparison.Ordinal) ? $"file:{escaped}" : $"file:///{escaped.TrimStart('/')}";
    }

    public static string Escape(string path) => string.Join('/', path.Split('/').Select(Uri.EscapeDataString));
}
