using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Symbridge.CSharp.Checking;

/// <summary>
/// A namespace without types is in a project's source, but not in its assembly. Roslyn's projects see each other's
/// source, so they accept a <c>using</c> of one, which the build refuses.
/// </summary>
internal static class EmptyNamespaces
{
    private static readonly DiagnosticDescriptor NotFound = new(
        "CS0246", "", "The namespace '{0}' could not be found, since it has no types", "Compiler", DiagnosticSeverity.Error, isEnabledByDefault: true);

    public static bool IsEmpty(INamespaceSymbol space) => space.GetTypeMembers().IsEmpty && space.GetNamespaceMembers().All(IsEmpty);

    public static IEnumerable<Diagnostic> In(SemanticModel model)
    {
        IEnumerable<SyntaxNode> outer = model.SyntaxTree.GetRoot().DescendantNodes(it => it is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax);
        foreach (UsingDirectiveSyntax directive in outer.OfType<UsingDirectiveSyntax>())
        {
            if (directive.Name is { } name
                && model.GetSymbolInfo(name).Symbol is INamespaceSymbol space
                && IsEmpty(space)
                && !space.ConstituentNamespaces.Any(part => SymbolEqualityComparer.Default.Equals(part.ContainingAssembly, model.Compilation.Assembly)))
            {
                yield return Diagnostic.Create(NotFound, name.GetLocation(), space.ToDisplayString());
            }
        }
    }
}
