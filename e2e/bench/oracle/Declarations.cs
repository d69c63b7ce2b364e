using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

/// <summary>Kinds and names are spelled as outlines spell them.</summary>
record Declaration(string Kind, string Name, int NameStart, TextSpan Extent);

static class Declarations
{
    public static IEnumerable<Declaration> In(SyntaxNode root) =>
        root.DescendantNodes().Select(Declared).Where(declaration => declaration != null);

    static Declaration Declared(SyntaxNode node)
    {
        // Error recovery invents declarations that have no name.
        Declaration Named(string kind, SyntaxToken token, string name = null, SyntaxNode whole = null) =>
            token.Span.IsEmpty ? null : new(kind, name ?? token.Text.TrimStart('@'), token.SpanStart, (whole ?? node).Span);

        Declaration Variable(VariableDeclaratorSyntax variable, VariableDeclarationSyntax list) =>
            VariableKind(list.Parent) is { } kind
                ? Named(kind, variable.Identifier, whole: list.Variables.Count == 1 ? list.Parent : variable)
                : null;

        return node switch
        {
            BaseNamespaceDeclarationSyntax it => Named("namespace", it.Name.GetLastToken()),
            ExtensionBlockDeclarationSyntax it => Named("extension", it.Keyword),
            BaseTypeDeclarationSyntax it => Named(TypeKind(it), it.Identifier),
            DelegateDeclarationSyntax it => Named("type", it.Identifier),
            EnumMemberDeclarationSyntax it => Named("enum_member", it.Identifier),
            MethodDeclarationSyntax it => Named("method", it.Identifier),
            LocalFunctionStatementSyntax it => Named("function", it.Identifier),
            ConstructorDeclarationSyntax it => Named("constructor", it.Identifier),
            DestructorDeclarationSyntax it => Named("method", it.Identifier, $"~{it.Identifier.Text.TrimStart('@')}"),
            PropertyDeclarationSyntax it => Named("property", it.Identifier),
            IndexerDeclarationSyntax it => Named("property", it.ThisKeyword),
            EventDeclarationSyntax it => Named("event", it.Identifier),
            OperatorDeclarationSyntax it =>
                Named("operator", it.OperatorToken, $"operator {it.CheckedKeyword} {it.OperatorToken}"),
            ConversionOperatorDeclarationSyntax it =>
                Named("operator", it.OperatorKeyword, $"operator {it.CheckedKeyword} {it.Type}"),
            ParameterSyntax { Parent.Parent: RecordDeclarationSyntax } it => Named("property", it.Identifier),
            VariableDeclaratorSyntax { Parent: VariableDeclarationSyntax list } it => Variable(it, list),
            _ => null,
        };
    }

    static string TypeKind(BaseTypeDeclarationSyntax type) => type.Kind() switch
    {
        SyntaxKind.StructDeclaration or SyntaxKind.RecordStructDeclaration => "struct",
        SyntaxKind.InterfaceDeclaration => "interface",
        SyntaxKind.EnumDeclaration => "enum",
        _ => "class",
    };

    static string VariableKind(SyntaxNode statement) => statement switch
    {
        EventFieldDeclarationSyntax => "event",
        FieldDeclarationSyntax it => it.Modifiers.Any(SyntaxKind.ConstKeyword) ? "constant" : "field",
        LocalDeclarationStatementSyntax { Parent: GlobalStatementSyntax } it => it.IsConst ? "constant" : "variable",
        _ => null,
    };
}
