using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.Json.Serialization;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CodeActions;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.Text;
using Symbridge.CSharp.Checking;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Protocol;

namespace Symbridge.CSharp.Fixing;

/// <summary><c>textDocument/codeAction</c> for quick fixes and refactorings, and the requests that turn one into edits.</summary>
internal sealed class CodeFixes
{
    public sealed record Params(TextDocumentItem TextDocument, TextRange Range, Context Context);

    /// <param name="Only">The kinds of action that are wanted. Without it, refactorings are too.</param>
    public sealed record Context(Reported[] Diagnostics, string[]? Only);

    public sealed record Reported(TextRange Range, string Code);

    public sealed record ResolveParams(Data Data);

    /// <param name="FixAllFlavors">Present on an action that fixes all of the file, as with Roslyn's own server.</param>
    public sealed record Data(int Number, [property: JsonPropertyName("FixAllFlavors")] string[]? FixAllFlavors);

    /// <param name="Provider">Null for a refactoring.</param>
    private sealed record Offer(CodeAction Action, CodeFixProvider? Provider, Document Document, string Id, List<Diagnostic> AllInFile);

    /// <summary>Public from SDK 9 on.</summary>
    private static readonly PropertyInfo NestedActions =
        typeof(CodeAction).GetProperty("NestedActions") ?? typeof(CodeAction).GetProperty("NestedCodeActions", BindingFlags.Instance | BindingFlags.NonPublic)!;

    /// <summary>Those of the last request. The client resolves one before it asks for others.</summary>
    private volatile List<Offer> offers = [];

    public async Task<object?> List(Snapshot snapshot, Params request, CancellationToken cancel)
    {
        var found = new List<Offer>();
        var actions = new List<object>();
        foreach (Reported reported in request.Context.Diagnostics)
        {
            foreach (Offer offer in await OffersFor(snapshot, request.TextDocument.Path, reported, cancel))
            {
                Reported[] diagnostics = [reported];
                actions.Add(new { title = offer.Action.Title, kind = "quickfix", diagnostics, data = new Data(found.Count, null) });
                if (offer.AllInFile.Count > 1 && offer.Provider?.GetFixAllProvider()?.GetSupportedFixAllScopes().Contains(FixAllScope.Document) == true)
                {
                    actions.Add(new { title = $"Fix all: {offer.Action.Title}", kind = "quickfix", diagnostics, data = new Data(found.Count, ["Document"]) });
                }
                found.Add(offer);
            }
        }
        if (request.Context.Only is null && snapshot.Documents(request.TextDocument.Path).OfType<Document>().FirstOrDefault() is { } document)
        {
            IEnumerable<CodeAction> refactorings = await Refactorings.At(document, request.Range, cancel);
            foreach ((CodeAction action, string title) in refactorings.SelectMany(it => Leaves(it, "")))
            {
                actions.Add(new { title, kind = "refactor", data = new Data(found.Count, null) });
                found.Add(new Offer(action, null, document, "", []));
            }
        }
        offers = found;
        return actions;
    }

    /// <summary><c>codeAction/resolve</c> and <c>codeAction/resolveFixAll</c>.</summary>
    public async Task<object?> Resolve(Snapshot _, ResolveParams request, CancellationToken cancel)
    {
        Offer offer = offers.ElementAtOrDefault(request.Data.Number) ?? throw new RequestFailedException("that action is no longer on offer");
        CodeAction action = offer.Action;
        if (request.Data.FixAllFlavors is not null && offer.Provider is not null)
        {
            var context = new FixAllContext(offer.Document, offer.Provider, FixAllScope.Document, action.EquivalenceKey, [offer.Id], new KnownDiagnostics(offer.AllInFile), cancel);
            action = await offer.Provider.GetFixAllProvider()!.GetFixAsync(context) ?? action;
        }
        Solution before = offer.Document.Project.Solution;
        Solution after = (await action.GetOperationsAsync(cancel)).OfType<ApplyChangesOperation>().FirstOrDefault()?.ChangedSolution ?? before;
        return new { edit = await Edits(before, after, cancel) };
    }

    private static async Task<List<Offer>> OffersFor(Snapshot snapshot, string path, Reported reported, CancellationToken cancel)
    {
        // The first target that has the diagnostic decides. A check of the result covers the others.
        foreach (Document document in snapshot.Documents(path).OfType<Document>().Where(it => it.Project.Language == LanguageNames.CSharp))
        {
            Diagnoser diagnoser = await Diagnoser.Of(snapshot, document.Project.Id, cancel);
            List<Diagnostic> all = await Diagnostics.OfFile(diagnoser, path, AnalyzerChoice.All with { Ids = reported.Code }, cancel);
            all.RemoveAll(it => it.Id != reported.Code || it.Location.SourceTree?.FilePath != path);
            if (all.Find(it => TextRange.Of(it.Location.GetLineSpan().Span).Start == reported.Range.Start) is not { } diagnostic)
            {
                continue;
            }
            var offers = new List<Offer>();
            foreach (CodeFixProvider provider in FixProviders.For(reported.Code, document.Project, snapshot.Toolbox))
            {
                IEnumerable<CodeAction> actions = (await ActionsOf(provider, document, diagnostic, cancel)).SelectMany(it => Leaves(it, "")).Select(leaf => leaf.Action);
                offers.AddRange(actions.Select(action => new Offer(action, provider, document, reported.Code, all)));
            }
            return offers;
        }
        return [];
    }

    private static async Task<List<CodeAction>> ActionsOf(CodeFixProvider provider, Document document, Diagnostic diagnostic, CancellationToken cancel)
    {
        var actions = new List<CodeAction>();
        try
        {
            await provider.RegisterCodeFixesAsync(new CodeFixContext(document, diagnostic, (action, _) => actions.Add(action), cancel));
        }
        catch (Exception error) when (error is not OperationCanceledException)
        {
            // One provider's fault must not take the other providers' fixes with it.
            await Console.Error.WriteLineAsync($"{provider.GetType().Name} failed: {error.Message}");
        }
        return actions;
    }

    /// <summary>The actions in a menu and its submenus, without those that would ask the user for options.</summary>
    private static IEnumerable<(CodeAction Action, string Title)> Leaves(CodeAction action, string menuTitle)
    {
        // A title such as "and update call sites directly" goes on from that of its menu.
        bool continuesMenu = menuTitle != "" && char.IsLower(action.Title.FirstOrDefault());
        string title = continuesMenu ? $"{menuTitle} {action.Title}" : action.Title;
        var nested = (IReadOnlyList<CodeAction>)NestedActions.GetValue(action)!;
        if (nested.Count > 0)
        {
            return nested.SelectMany(it => Leaves(it, title));
        }
        bool needsOptions = action is CodeActionWithOptions;
        return needsOptions ? [] : [(action, title)];
    }

    private static async Task<WorkspaceEdit> Edits(Solution before, Solution after, CancellationToken cancel)
    {
        var changes = new Dictionary<string, TextEdit[]>();
        foreach (ProjectChanges project in after.GetChanges(before).GetProjectChanges())
        {
            if (project.GetAddedDocuments().Any() || project.GetRemovedDocuments().Any())
            {
                throw new RequestFailedException("the action would add or remove a file");
            }
            foreach (DocumentId id in project.GetChangedDocuments(onlyGetDocumentsWithTextChanges: true))
            {
                Document old = before.GetDocument(id)!;
                SourceText text = await old.GetTextAsync(cancel);
                IEnumerable<TextChange> edits = await after.GetDocument(id)!.GetTextChangesAsync(old, cancel);
                changes.TryAdd(FileUri.Of(old.FilePath!), [.. edits.Select(edit => new TextEdit(TextRange.Of(text, edit.Span), edit.NewText ?? ""))]);
            }
        }
        return new WorkspaceEdit(changes);
    }

    private sealed class KnownDiagnostics(IEnumerable<Diagnostic> inFile) : FixAllContext.DiagnosticProvider
    {
        public override Task<IEnumerable<Diagnostic>> GetDocumentDiagnosticsAsync(Document document, CancellationToken cancel) => Task.FromResult(inFile);

        public override Task<IEnumerable<Diagnostic>> GetAllDiagnosticsAsync(Project project, CancellationToken cancel) => Task.FromResult(inFile);

        public override Task<IEnumerable<Diagnostic>> GetProjectDiagnosticsAsync(Project project, CancellationToken cancel) =>
            Task.FromResult(Enumerable.Empty<Diagnostic>());
    }
}
