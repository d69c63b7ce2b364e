using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Symbridge.CSharp.Checking;

/// <summary>
/// The compiler warns of a field that is never read or never written only when it has seen the whole project.
/// That is slow, and needless for a field of which one read and one write can be shown.
/// </summary>
internal static class UnusedFields
{
    private static readonly string[] Warnings = ["CS0067", "CS0169", "CS0414", "CS0649"];

    /// <summary>Whether the project makes any of those warnings an error.</summary>
    public static bool FailTheBuild(Project project, Compilation compilation, SyntaxTree tree) =>
        Warnings.Any(id => Severities.Of(project, compilation, tree, id, "Compiler", DiagnosticSeverity.Warning, isEnabled: true) == DiagnosticSeverity.Error);

    /// <summary>The fields and events that the code declares or uses, and that the compiler keeps watch on.</summary>
    public static IEnumerable<ISymbol> In(EditedCode code)
    {
        foreach (SyntaxNode node in code.Members.SelectMany(member => member.DescendantNodes()))
        {
            ISymbol? symbol = node switch
            {
                VariableDeclaratorSyntax { Parent.Parent: BaseFieldDeclarationSyntax } => code.Model.GetDeclaredSymbol(node),
                IdentifierNameSyntax => code.Model.GetSymbolInfo(node).Symbol?.OriginalDefinition,
                _ => null,
            };
            if (symbol is IFieldSymbol { IsConst: false } or IEventSymbol { IsAbstract: false } && IsWatched(symbol, code.Model.Compilation))
            {
                yield return symbol;
            }
        }
    }

    /// <param name="field">From either version of the project.</param>
    /// <param name="trees">Where to look first, besides the field's own type.</param>
    public static bool IsReadAndWritten(ISymbol field, Compilation compilation, IEnumerable<SyntaxTree> trees)
    {
        if (DocumentationCommentId.GetFirstSymbolForDeclarationId(field.GetDocumentationCommentId() ?? "", compilation) is not { } present)
        {
            // It is gone, so nothing can be said about it.
            return true;
        }
        bool isRead = false;
        // An event counts as used once it is raised.
        bool isWritten = present is IEventSymbol
            || present.DeclaringSyntaxReferences.Any(it => it.GetSyntax() is VariableDeclaratorSyntax { Initializer: not null });
        foreach (SyntaxTree tree in present.ContainingType.DeclaringSyntaxReferences.Select(it => it.SyntaxTree).Union(trees))
        {
            SemanticModel model = compilation.GetSemanticModel(tree);
            foreach (IdentifierNameSyntax name in tree.GetRoot().DescendantNodes().OfType<IdentifierNameSyntax>().Where(it => it.Identifier.ValueText == present.Name))
            {
                (bool reads, bool writes) = Access(name, present);
                bool isNews = (reads && !isRead) || (writes && !isWritten);
                if (isNews && SymbolEqualityComparer.Default.Equals(model.GetSymbolInfo(name).Symbol?.OriginalDefinition, present))
                {
                    isRead |= reads;
                    isWritten |= writes;
                }
                if (isRead && isWritten)
                {
                    return true;
                }
            }
        }
        return false;
    }

    private static (bool Reads, bool Writes) Access(IdentifierNameSyntax name, ISymbol field)
    {
        ExpressionSyntax use = name.Parent is MemberAccessExpressionSyntax access && access.Name == name ? access : name;
        return use.Parent switch
        {
            AssignmentExpressionSyntax assignment when assignment.Left == use => (field is IFieldSymbol && !assignment.IsKind(SyntaxKind.SimpleAssignmentExpression), true),
            ArgumentSyntax { Parent.Parent: InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.ValueText: "nameof" } } } => (false, false),
            ArgumentSyntax { Parent: TupleExpressionSyntax { Parent: AssignmentExpressionSyntax set } tuple } when set.Left == tuple => (false, true),
            ArgumentSyntax argument when argument.RefKindKeyword.Kind() is SyntaxKind.RefKeyword or SyntaxKind.OutKeyword => (true, true),
            { } step when step.Kind() is SyntaxKind.PreIncrementExpression or SyntaxKind.PostIncrementExpression
                or SyntaxKind.PreDecrementExpression or SyntaxKind.PostDecrementExpression => (true, true),
            _ => (true, false),
        };
    }

    /// <summary>Of what another assembly can reach, the compiler assumes that it is used.</summary>
    private static bool IsWatched(ISymbol field, Compilation compilation)
    {
        if (!SymbolEqualityComparer.Default.Equals(field.ContainingAssembly, compilation.Assembly) || field.ContainingType.IsTupleType)
        {
            return false;
        }
        if (field is IEventSymbol)
        {
            return field.DeclaringSyntaxReferences.Any(it => it.GetSyntax() is VariableDeclaratorSyntax);
        }
        bool hasFriends = compilation.Assembly.GetAttributes().Any(it => it.AttributeClass?.Name == "InternalsVisibleToAttribute");
        for (ISymbol? around = field; around is not null; around = around.ContainingType)
        {
            if (around.DeclaredAccessibility == Accessibility.Private
                || (!hasFriends && around.DeclaredAccessibility is Accessibility.Internal or Accessibility.ProtectedAndInternal))
            {
                return true;
            }
        }
        return false;
    }
}
