using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;
using Symbridge.CSharp.Loading;

namespace Symbridge.CSharp.Navigation;

/// <summary>Leads between a Razor file and the C# that is generated from it.</summary>
internal static class RazorMap
{
    private static readonly ConditionalWeakTable<SyntaxTree, ILookup<string, SyntaxToken>> Names = [];

    /// <summary>The Razor file that <paramref name="tree"/> was generated from, if any.</summary>
    public static string? SourceOf(SyntaxTree tree)
    {
        if (!tree.FilePath.EndsWith("_razor.g.cs", StringComparison.OrdinalIgnoreCase) && !tree.FilePath.EndsWith("_cshtml.g.cs", StringComparison.OrdinalIgnoreCase))
        {
            return null;
        }
        IEnumerable<SyntaxNode?> directives = tree.GetRoot().GetLeadingTrivia().Select(trivia => trivia.GetStructure());
        string? path = directives.OfType<PragmaChecksumDirectiveTriviaSyntax>().FirstOrDefault()?.File.ValueText;
        return path is null ? null : Path.GetFullPath(path);
    }

    /// <summary>The generated documents that hold code of the Razor file. That of <c>_Imports.razor</c> is in many.</summary>
    public static async Task<List<Document>> GeneratedFrom(Snapshot snapshot, string path, CancellationToken cancel)
    {
        bool isImported = Path.GetFileName(path).StartsWith('_');
        var found = new List<Document>();
        foreach (TextDocument razor in snapshot.Documents(path))
        {
            foreach (Document generated in await razor.Project.GetSourceGeneratedDocumentsAsync(cancel))
            {
                string? source = SourceOf((await generated.GetSyntaxTreeAsync(cancel))!);
                if (source == path || (isImported && source is not null))
                {
                    found.Add(generated);
                }
            }
        }
        return found;
    }

    /// <summary>The identifiers in generated code that are spelt <paramref name="name"/>.</summary>
    public static IEnumerable<SyntaxToken> Identifiers(SyntaxTree tree, string name)
    {
        ILookup<string, SyntaxToken> names = Names.GetValue(tree, _ => tree.GetRoot()
            .DescendantTokens(descendIntoTrivia: true)
            .Where(token => token.IsKind(SyntaxKind.IdentifierToken))
            .ToLookup(token => token.ValueText));
        return names[name];
    }

    /// <summary>The Razor file that <c>#line</c> directives assign to generated code, or null for Razor's own scaffolding.</summary>
    public static string? MappedPath(SyntaxTree tree, TextSpan span)
    {
        FileLinePositionSpan mapped = tree.GetMappedLineSpan(span);
        bool isMapped = mapped.HasMappedPath && tree.GetLineVisibility(span.Start) != LineVisibility.Hidden && RazorFiles.Is(mapped.Path);
        return isMapped ? Path.GetFullPath(mapped.Path) : null;
    }

    /// <summary>Where in <paramref name="razor"/> the generated code at <paramref name="span"/> stands, if it is spelt out there.</summary>
    public static TextSpan? MappedSpan(SyntaxTree tree, TextSpan span, SourceText razor)
    {
        LinePosition start = tree.GetMappedLineSpan(span).StartLinePosition;
        if (start.Line >= razor.Lines.Count)
        {
            return null;
        }
        TextLine line = razor.Lines[start.Line];
        string code = tree.GetText().ToString(span);
        string text = line.ToString();
        if (start.Character <= text.Length && text.AsSpan(start.Character).StartsWith(code, StringComparison.Ordinal))
        {
            return new TextSpan(line.Start + start.Character, code.Length);
        }
        // Older SDKs map some directives by line alone.
        MatchCollection onLine = Regex.Matches(text, $@"(?<!\w){Regex.Escape(code)}(?!\w)");
        return onLine.Count == 1 ? new TextSpan(line.Start + onLine[0].Index, code.Length) : null;
    }

    /// <summary>
    /// The places where markup itself names a component or one of its parameters: as a tag, or as an attribute.
    /// The generated code uses those names without saying where they are from.
    /// </summary>
    public static IEnumerable<TextSpan> MarkupUses(SourceText razor, string name, bool isTag)
    {
        string escaped = Regex.Escape(name);
        string pattern = isTag ? $@"(?<=(?<![\w>])</?(\w+\.)*|</(\w+\.)*|(?<=>)<(\w+\.)*){escaped}(?=[\s/>])" : $@"(?<=\s(@bind-)?){escaped}(?=(:\w+)?\s*=\s*[""'@\w])";
        return Regex.Matches(razor.ToString(), pattern).Select(match => new TextSpan(match.Index, match.Length));
    }
}
