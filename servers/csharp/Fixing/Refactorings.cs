using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CodeActions;
using Microsoft.CodeAnalysis.CodeRefactorings;
using Microsoft.CodeAnalysis.Formatting;
using Microsoft.CodeAnalysis.Text;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Fixing;

/// <summary>Roslyn's own refactorings, such as extracting a method, and its formatter.</summary>
internal static class Refactorings
{
    private static readonly Lazy<CodeRefactoringProvider[]> Providers = new(CreateProviders);

    public static async Task<List<CodeAction>> At(Document document, TextRange range, CancellationToken cancel)
    {
        SourceText text = await document.GetTextAsync(cancel);
        var actions = new List<CodeAction>();
        if (range.Start.OffsetIn(text) is not int start || range.End.OffsetIn(text) is not int end)
        {
            return actions;
        }
        var context = new CodeRefactoringContext(document, TextSpan.FromBounds(start, end), actions.Add, cancel);
        bool sharesSignature = await IsInMethodThatSharesItsSignature(document, start, cancel);
        foreach (CodeRefactoringProvider provider in Providers.Value)
        {
            // This one changes a method without its overrides and interfaces, which cannot compile.
            if (sharesSignature && provider.GetType().Name.Contains("IntroduceParameter", StringComparison.Ordinal))
            {
                continue;
            }
            try
            {
                await provider.ComputeRefactoringsAsync(context);
            }
            catch (Exception error) when (error is not OperationCanceledException)
            {
                // Some providers need services that only an editor has.
                await Console.Error.WriteLineAsync($"{provider.GetType().Name} failed: {error.Message}");
            }
        }
        return actions;
    }

    /// <summary><c>textDocument/formatting</c>, by the project's <c>.editorconfig</c>.</summary>
    public static async Task<object?> Format(Snapshot snapshot, DocumentParams request, CancellationToken cancel)
    {
        Document document = snapshot.Documents(request.TextDocument.Path).OfType<Document>().FirstOrDefault()
            ?? throw new RequestFailedException("no loaded project compiles that file");
        SourceText text = await document.GetTextAsync(cancel);
        Document formatted = await Formatter.FormatAsync(document, cancellationToken: cancel);
        IEnumerable<TextChange> changes = await formatted.GetTextChangesAsync(document, cancel);
        return changes.Select(change => new TextEdit(TextRange.Of(text, change.Span), change.NewText ?? "")).ToArray();
    }

    private static async Task<bool> IsInMethodThatSharesItsSignature(Document document, int offset, CancellationToken cancel)
    {
        SemanticModel? model = await document.GetSemanticModelAsync(cancel);
        if (model?.GetEnclosingSymbol(offset, cancel) is not IMethodSymbol { ContainingType: { } type } method)
        {
            return false;
        }
        IEnumerable<ISymbol> required = type.AllInterfaces.SelectMany(contract => contract.GetMembers());
        return method.IsOverride || method.IsVirtual || required.Any(
            member => SymbolEqualityComparer.Default.Equals(type.FindImplementationForInterfaceMember(member), method));
    }

    private static CodeRefactoringProvider[] CreateProviders()
    {
        return [.. FixProviders.RoslynAssemblies.Select(Assembly.Load).SelectMany(LoadableTypes.In)
            .Where(type => type.IsSubclassOf(typeof(CodeRefactoringProvider)) && !type.IsAbstract && !type.ContainsGenericParameters)
            .Where(type => type.GetCustomAttribute<ExportCodeRefactoringProviderAttribute>()?.Languages.Contains(LanguageNames.CSharp) == true)
            // These rename or move files, which the client has refactorings of its own for.
            .Where(type => !type.Name.Contains("MoveType", StringComparison.Ordinal) && !type.Name.Contains("SyncNamespace", StringComparison.Ordinal))
            .Where(type => type.GetConstructor(Type.EmptyTypes) is not null)
            .Select(type => (CodeRefactoringProvider)Activator.CreateInstance(type)!)];
    }
}
