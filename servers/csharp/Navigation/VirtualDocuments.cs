using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Runtime.CompilerServices;
using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Navigation;

/// <summary>Text that is in no file: what generators wrote, and the declarations of library types.</summary>
internal static class VirtualDocuments
{
    private sealed record Listing(SourceText Text, Dictionary<ISymbol, TextRange> Names);

    private static readonly ConcurrentDictionary<string, SourceText> Texts = new();
    private static readonly ConditionalWeakTable<INamedTypeSymbol, Listing> Listings = [];

    /// <summary>The text behind a place that was handed out earlier.</summary>
    public static string? Text(string uri) => Texts.GetValueOrDefault(uri)?.ToString();

    /// <summary>For a location in generated code.</summary>
    public static Place PlaceOf(Location location)
    {
        SyntaxTree tree = location.SourceTree!;
        string generator = Path.GetFileName(Path.GetDirectoryName(tree.FilePath)) ?? "";
        string uri = "generated:" + FileUri.Escape($"{generator}/{Path.GetFileName(tree.FilePath)}");
        Texts[uri] = tree.GetText();
        return new Place(uri, TextRange.Of(location.GetLineSpan().Span));
    }

    /// <summary>For a symbol of a library.</summary>
    public static Place PlaceOf(ISymbol symbol)
    {
        string uri = UriOf(symbol);
        if (OutermostType(symbol) is not { } type)
        {
            return new Place(uri, TextRange.Empty);
        }
        Listing listing = Listings.GetValue(type.OriginalDefinition, List);
        Texts[uri] = listing.Text;
        ISymbol declared = symbol is IParameterSymbol or ITypeParameterSymbol ? symbol.ContainingSymbol : symbol;
        return new Place(uri, listing.Names.GetValueOrDefault(declared.OriginalDefinition) ?? listing.Names[type.OriginalDefinition]);
    }

    /// <summary>The document of a library's symbol, which is named after the outermost type around it.</summary>
    public static string UriOf(ISymbol symbol)
    {
        if (OutermostType(symbol) is not { } type)
        {
            return "metadata:" + FileUri.Escape(symbol.ToDisplayString());
        }
        string prefix = type.ContainingNamespace.IsGlobalNamespace ? "" : $"{type.ContainingNamespace}.";
        string uri = "metadata:" + FileUri.Escape($"{type.ContainingAssembly?.Name}/{prefix}{type.Name}.cs");
        // Types of one name and different arity must not share a document.
        return type.Arity == 0 ? uri : $"{uri}?arity={type.Arity}";
    }

    private static INamedTypeSymbol? OutermostType(ISymbol symbol)
    {
        INamedTypeSymbol? type = symbol as INamedTypeSymbol ?? symbol.ContainingType;
        while (type?.ContainingType is not null)
        {
            type = type.ContainingType;
        }
        return type;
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
        return new Listing(SourceText.From(text.ToString()), names);
    }
}
