using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Diagnostics;
using Symbridge.CSharp.Loading;

namespace Symbridge.CSharp.Checking;

/// <summary>The diagnostics of one version of one target. Each is worked out once, and kept as long as that version.</summary>
internal sealed class Diagnoser
{
    private static readonly ConditionalWeakTable<Compilation, ConcurrentDictionary<object, Task<ImmutableArray<Diagnostic>>>> Known = [];

    /// <summary>Workspaces keep what generators report, but have no public way to ask for it.</summary>
    private static readonly MethodInfo GeneratorDiagnostics =
        typeof(Project).GetMethod("GetSourceGeneratorDiagnosticsAsync", BindingFlags.Instance | BindingFlags.NonPublic | BindingFlags.Public, [typeof(CancellationToken)])
        ?? throw new NotSupportedException("this SDK's Roslyn does not tell what source generators report");

    private readonly Snapshot snapshot;
    private readonly ConcurrentDictionary<object, Task<ImmutableArray<Diagnostic>>> known;

    private Diagnoser(Snapshot snapshot, Project project, Compilation compilation)
    {
        this.snapshot = snapshot;
        Project = project;
        Compilation = compilation;
        known = Known.GetOrCreateValue(compilation);
    }

    public Project Project { get; }

    public Compilation Compilation { get; }

    private Target Target => snapshot.Targets[Project.Id];

    public static async Task<Diagnoser> Of(Snapshot snapshot, ProjectId id, CancellationToken cancel)
    {
        Project project = snapshot.Solution.GetProject(id)!;
        return new Diagnoser(snapshot, project, (await project.GetCompilationAsync(cancel))!);
    }

    /// <summary>What belongs to no one source: generators' reports, Razor's among them, and sources that are gone.</summary>
    public async Task<IEnumerable<Diagnostic>> OfProjectItself(CancellationToken cancel)
    {
        ImmutableArray<Diagnostic> generators = await (ValueTask<ImmutableArray<Diagnostic>>)GeneratorDiagnostics.Invoke(Project, [cancel])!;
        IEnumerable<Diagnostic> lost = ProjectFiles.Lost(Project, Target).Select(path => Diagnostic.Create(
            "CS2001", "Compiler", $"Source file '{Path.GetRelativePath(Target.Folder, path)}' could not be found", DiagnosticSeverity.Error, DiagnosticSeverity.Error, true, 0));
        return generators.Concat(lost);
    }

    /// <summary>The compiler's, for some files.</summary>
    public Task<List<Diagnostic>> OfCompiler(IEnumerable<SyntaxTree> trees, CancellationToken cancel) =>
        ForEach(trees, cancel, tree => Remember(tree, async () =>
        {
            SemanticModel model = Compilation.GetSemanticModel(tree);
            ImmutableArray<Diagnostic> found = [.. model.GetDiagnostics(cancellationToken: cancel), .. EmptyNamespaces.In(model)];
            // Suppressors, such as Entity Framework's, see the compiler's warnings only if those come from an analyzer.
            return found.Any(CanBeSuppressed) ? await Analyze([CompilerAsAnalyzer()], tree, cancel) : found;
        }, cancel));

    /// <summary>The chosen analyzers', for some files.</summary>
    public Task<List<Diagnostic>> OfAnalyzers(AnalyzerChoice choice, IEnumerable<SyntaxTree> trees, CancellationToken cancel) =>
        ForEach(trees, cancel, tree => Remember((tree, Key(choice)), async () =>
        {
            ImmutableArray<Diagnostic> found = await Analyze(choice.For(snapshot, Project, Compilation, [tree]), tree, cancel);
            return found.RemoveAll(it => IsOnlyInEditors(it, choice));
        }, cancel));

    /// <summary>The compiler's and the chosen analyzers', for the whole project, as the build has them.</summary>
    public Task<ImmutableArray<Diagnostic>> OfWholeProject(AnalyzerChoice choice, CancellationToken cancel) => Remember(Key(choice), async () =>
    {
        ImmutableArray<DiagnosticAnalyzer> analyzers = [.. choice.For(snapshot, Project, Compilation, Compilation.SyntaxTrees), .. Suppressors()];
        List<Diagnostic> found = analyzers.IsEmpty
            ? [.. Compilation.GetDiagnostics(cancel)]
            : [.. await Compilation.WithAnalyzers(analyzers, Project.AnalyzerOptions).GetAllDiagnosticsAsync(cancel)];
        found.AddRange(Compilation.SyntaxTrees.SelectMany(tree => EmptyNamespaces.In(Compilation.GetSemanticModel(tree))));
        found.RemoveAll(it => it.IsSuppressed || IsOnlyInEditors(it, choice));
        return [.. found];
    }, cancel);

    /// <summary>The errors that show only when the assembly is written. Only a project without other errors gets that far.</summary>
    public Task<ImmutableArray<Diagnostic>> OfEmit(CancellationToken cancel) => Remember("emit", () =>
    {
        IEnumerable<Diagnostic> found = Compilation.Emit(Stream.Null, cancellationToken: cancel).Diagnostics;
        // Warnings that are errors have been reported already, unless a suppressor took them away.
        // CS7038 only says that a project which this one refers to has errors.
        return Task.FromResult(found.Where(it => it.DefaultSeverity == DiagnosticSeverity.Error && it.Id != "CS7038").ToImmutableArray());
    }, cancel);

    public async Task<bool> HasAnalyzerOfWholeProject(AnalyzerChoice choice, IEnumerable<SyntaxTree> trees, CancellationToken cancel)
    {
        foreach (DiagnosticAnalyzer analyzer in choice.For(snapshot, Project, Compilation, trees))
        {
            if (await AnalyzerChoice.NeedsWholeProject(analyzer, snapshot, Project, Compilation, cancel))
            {
                return true;
            }
        }
        return false;
    }

    private async Task<ImmutableArray<Diagnostic>> Analyze(ImmutableArray<DiagnosticAnalyzer> analyzers, SyntaxTree tree, CancellationToken cancel)
    {
        if (analyzers.IsEmpty)
        {
            return [];
        }
        CompilationWithAnalyzers analysis = Compilation.WithAnalyzers([.. analyzers, .. Suppressors()], Project.AnalyzerOptions);
        AnalysisResult[] results = await Task.WhenAll(
            Task.Run(() => analysis.GetAnalysisResultAsync(tree, cancel), cancel),
            Task.Run(() => analysis.GetAnalysisResultAsync(analysis.Compilation.GetSemanticModel(tree), null, cancel), cancel));
        return [.. results.SelectMany(result => result.GetAllDiagnostics()).Where(it => !it.IsSuppressed)];
    }

    /// <summary>The build finds needless usings only if it writes a documentation file. We always parse those comments.</summary>
    private bool IsOnlyInEditors(Diagnostic diagnostic, AnalyzerChoice choice) =>
        diagnostic.Id == "IDE0005" && !choice.IsBeyondBuild && Target.Arguments.ParseOptions.DocumentationMode == DocumentationMode.None;

    /// <summary>The analyzers, and the files that only they read, can change while the compilation stays as it is.</summary>
    private object Key(AnalyzerChoice choice) => (choice, Project.AnalyzerOptions, Project.AnalyzerReferences);

    private IEnumerable<DiagnosticSuppressor> Suppressors() =>
        Project.AnalyzerReferences.SelectMany(it => it.GetAnalyzers(Project.Language)).OfType<DiagnosticSuppressor>();

    private bool CanBeSuppressed(Diagnostic diagnostic) =>
        diagnostic.DefaultSeverity == DiagnosticSeverity.Warning && Project.Language == LanguageNames.CSharp
        && Suppressors().Any(it => it.SupportedSuppressions.Any(rule => rule.SuppressedDiagnosticId == diagnostic.Id));

    private DiagnosticAnalyzer CompilerAsAnalyzer() =>
        snapshot.Toolbox.Analyzers.Reference(typeof(CSharpCompilation).Assembly.Location).GetAnalyzers(LanguageNames.CSharp)[0];

    /// <summary>Joins work that is under way, and begins again if whoever began it has given up.</summary>
    private async Task<ImmutableArray<Diagnostic>> Remember(object key, Func<Task<ImmutableArray<Diagnostic>>> compute, CancellationToken cancel)
    {
        while (true)
        {
            Task<ImmutableArray<Diagnostic>> work = known.GetOrAdd(key, _ => Task.Run(compute, cancel));
            try
            {
                return await work.WaitAsync(cancel);
            }
            catch (OperationCanceledException) when (work.IsCanceled)
            {
                known.TryRemove(KeyValuePair.Create(key, work));
                cancel.ThrowIfCancellationRequested();
            }
        }
    }

    private static async Task<List<Diagnostic>> ForEach(
        IEnumerable<SyntaxTree> trees, CancellationToken cancel, Func<SyntaxTree, Task<ImmutableArray<Diagnostic>>> diagnose)
    {
        var found = new ConcurrentBag<ImmutableArray<Diagnostic>>();
        await Parallel.ForEachAsync(trees, cancel, async (tree, _) => found.Add(await diagnose(tree)));
        return [.. found.SelectMany(it => it)];
    }
}
