using System;
using System.IO;
using System.Text;
using System.Text.Unicode;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;

namespace Symbridge.CSharp.Loading;

/// <summary>
/// Decodes a file as symbridge does, so that both count the same columns: by its byte order mark, else as UTF-8 if
/// it is valid, else by <paramref name="codePage"/>.
/// </summary>
internal sealed class SourceFile(string path, Encoding codePage) : TextLoader
{
    /// <summary>symbridge's <c>encoding</c> setting.</summary>
    private static readonly Encoding? Configured = Find(Environment.GetEnvironmentVariable("SYMBRIDGE_SOURCE_ENCODING"));

    /// <summary>Without the setting, the project's <c>CodePage</c> decides, and without that the compiler's own rule.</summary>
    public static TextLoader For(Target target, string path) =>
        (Configured ?? target.Arguments.Encoding) is { } codePage ? new SourceFile(path, codePage) : new FileTextLoader(path, null);

    public override async Task<TextAndVersion> LoadTextAndVersionAsync(LoadTextOptions options, CancellationToken cancel)
    {
        byte[] bytes = await File.ReadAllBytesAsync(path, cancel).ConfigureAwait(false);
        // The zero bytes of UTF-16 are valid in UTF-8.
        bool isUtf16 = codePage is UnicodeEncoding && Array.IndexOf(bytes, (byte)0) >= 0;
        Encoding encoding = Utf8.IsValid(bytes) && !isUtf16 ? Encoding.UTF8 : codePage;
        return TextAndVersion.Create(SourceText.From(bytes, bytes.Length, encoding, options.ChecksumAlgorithm), VersionStamp.Create(), path);
    }

    private static Encoding? Find(string? name)
    {
        try
        {
            return name is null ? null : Encoding.GetEncoding(name);
        }
        catch (ArgumentException)
        {
            // .NET lacks a few that symbridge knows.
            return null;
        }
    }
}
