using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Navigation;

/// <summary><c>textDocument/documentSymbol</c>, as a flat list, from syntax alone.</summary>
internal static class DocumentSymbols
{
    /// <summary>The protocol's numbers.</summary>
    private enum Kind
    {
        Namespace = 3,
        Class = 5,
        Method = 6,
        Property = 7,
        Field = 8,
        Constructor = 9,
        Enum = 10,
        Interface = 11,
        Constant = 14,
        EnumMember = 22,
        Struct = 23,
        Event = 24,
        Operator = 25,
    }

    private sealed record Entry(string Name, Kind Kind, TextRange Range, TextRange SelectionRange);

    public static async Task<object?> List(Snapshot snapshot, DocumentParams request, CancellationToken cancel)
    {
        if (snapshot.Documents(request.TextDocument.Path).OfType<Document>().FirstOrDefault() is not { } document)
        {
            return null;
        }
        SourceText text = await document.GetTextAsync(cancel);
        SyntaxNode root = (await document.GetSyntaxRootAsync(cancel))!;
        var entries = new List<Entry>();
        foreach (SyntaxNode node in root.DescendantNodes(it => it is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax or BaseTypeDeclarationSyntax))
        {
            foreach ((string name, Kind kind, TextSpan nameSpan) in Declared(node).Where(it => it.Name != ""))
            {
                entries.Add(new Entry(name, kind, TextRange.Of(text, node.Span), TextRange.Of(text, nameSpan)));
            }
        }
        return entries;
    }

    private static IEnumerable<(string Name, Kind Kind, TextSpan NameSpan)> Declared(SyntaxNode node) => node switch
    {
        BaseNamespaceDeclarationSyntax it => [(it.Name.ToString(), Kind.Namespace, it.Name.Span)],
        EnumDeclarationSyntax it => [Named(it.Identifier, Kind.Enum)],
        InterfaceDeclarationSyntax it => [Named(it.Identifier, Kind.Interface)],
        TypeDeclarationSyntax it when it.Kind() is SyntaxKind.StructDeclaration or SyntaxKind.RecordStructDeclaration => [Named(it.Identifier, Kind.Struct)],
        TypeDeclarationSyntax it => [Named(it.Identifier, Kind.Class)],
        DelegateDeclarationSyntax it => [Named(it.Identifier, Kind.Method)],
        MethodDeclarationSyntax it => [Named(it.Identifier, Kind.Method)],
        ConstructorDeclarationSyntax it => [Named(it.Identifier, Kind.Constructor)],
        OperatorDeclarationSyntax it => [($"operator {it.OperatorToken}", Kind.Operator, it.OperatorToken.Span)],
        PropertyDeclarationSyntax it => [Named(it.Identifier, Kind.Property)],
        IndexerDeclarationSyntax it => [Named(it.ThisKeyword, Kind.Property)],
        EventDeclarationSyntax it => [Named(it.Identifier, Kind.Event)],
        EnumMemberDeclarationSyntax it => [Named(it.Identifier, Kind.EnumMember)],
        EventFieldDeclarationSyntax it => Variables(it, Kind.Event),
        FieldDeclarationSyntax it => Variables(it, it.Modifiers.Any(SyntaxKind.ConstKeyword) ? Kind.Constant : Kind.Field),
        _ => [],
    };

    private static (string, Kind, TextSpan) Named(SyntaxToken name, Kind kind) => (name.ValueText, kind, name.Span);

    private static IEnumerable<(string, Kind, TextSpan)> Variables(BaseFieldDeclarationSyntax field, Kind kind) =>
        field.Declaration.Variables.Select(variable => Named(variable.Identifier, kind));
}
