using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Runtime.CompilerServices;
using System.Text;
using Microsoft.CodeAnalysis;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Navigation;

/// <summary>Text that is in no file: what generators wrote, and the declarations of library types.</summary>
internal static class VirtualDocuments
{
    private sealed record Listing(string Text, Dictionary<ISymbol, TextRange> Names);

    private static readonly ConcurrentDictionary<string, string> Texts = new();
    private static readonly ConditionalWeakTable<INamedTypeSymbol, Listing> Listings = [];

    /// <summary>The text behind a place that was handed out earlier.</summary>
    public static string? Text(string uri) => Texts.GetValueOrDefault(uri);

    /// <summary>For a location in generated code.</summary>
    public static Place PlaceOf(Location location)
    {
        SyntaxTree tree = location.SourceTree!;
        string generator = Path.GetFileName(Path.GetDirectoryName(tree.FilePath)) ?? "";
        string uri = "generated:" + FileUri.Escape($"{generator}/{Path.GetFileName(tree.FilePath)}");
        Texts[uri] = tree.GetText().ToString();
        return new Place(uri, TextRange.Of(location.GetLineSpan().Span));
    }

    /// <summary>For a symbol of a library. Its document is named after the outermost type around it.</summary>
    public static Place PlaceOf(ISymbol symbol)
    {
        INamedTypeSymbol? type = symbol as INamedTypeSymbol ?? symbol.ContainingType;
        while (type?.ContainingType is not null)
        {
            type = type.ContainingType;
        }
        if (type is null)
        {
            return new Place("metadata:" + FileUri.Escape(symbol.ToDisplayString()), TextRange.Empty);
        }
        Listing listing = Listings.GetValue(type.OriginalDefinition, List);
        string prefix = type.ContainingNamespace.IsGlobalNamespace ? "" : $"{type.ContainingNamespace}.";
        string uri = "metadata:" + FileUri.Escape($"{type.ContainingAssembly?.Name}/{prefix}{type.Name}.cs");
        // Types of one name and different arity must not share a document.
        uri += type.Arity == 0 ? "" : $"?arity={type.Arity}";
        Texts[uri] = listing.Text;
        ISymbol declared = symbol is IParameterSymbol or ITypeParameterSymbol ? symbol.ContainingSymbol : symbol;
        return new Place(uri, listing.Names.GetValueOrDefault(declared.OriginalDefinition) ?? listing.Names[type.OriginalDefinition]);
    }

    private static Listing List(INamedTypeSymbol outermost)
    {
        var text = new StringBuilder();
        var names = new Dictionary<ISymbol, TextRange>(SymbolEqualityComparer.Default);
        int line = 0;

        void AddLine(string code)
        {
            text.Append(code).Append('\n');
            line++;
        }

        void Add(ISymbol symbol, string indent)
        {
            (string signature, int nameStart) = Signatures.WithName(symbol);
            var start = new Position(line, indent.Length + nameStart);
            names[symbol] = new TextRange(start, start);
            if (symbol is not INamedTypeSymbol { TypeKind: not TypeKind.Delegate } type)
            {
                string end = symbol is IPropertySymbol ? "" : ";";
                AddLine(indent + signature + (Signatures.IsEnumMember(symbol) ? "," : end));
                return;
            }
            AddLine($"{indent}{signature} {{");
            foreach (ISymbol member in Signatures.VisibleMembers(type))
            {
                Add(member, indent + "    ");
            }
            AddLine(indent + "}");
        }

        if (!outermost.ContainingNamespace.IsGlobalNamespace)
        {
            AddLine($"namespace {outermost.ContainingNamespace};");
        }
        Add(outermost, "");
        return new Listing(text.ToString(), names);
    }
}
