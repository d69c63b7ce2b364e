using System;
using System.Collections.Concurrent;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Threading;
using System.Threading.Tasks;
using Symbridge.CSharp.Checking;
using Symbridge.CSharp.Describing;
using Symbridge.CSharp.Fixing;
using Symbridge.CSharp.Loading;
using Symbridge.CSharp.Navigation;
using Symbridge.CSharp.Protocol;
using Symbridge.CSharp.Storing;

namespace Symbridge.CSharp;

/// <summary>
/// The verb <c>serve</c>: reads messages in order. A notification changes the workspace, and a request is answered
/// on another thread from the snapshot of that moment. <c>docs/csharp.md</c> describes the requests of our own.
/// </summary>
internal sealed class Server(Connection connection, WorkspaceState workspace, StartupProfile profile)
{
    private sealed record LoadParams(ProjectDescription[] Projects);

    private sealed record FileEvents(TextDocumentItem[] Changes);

    private sealed record CancelParams(int Id);

    private readonly ConcurrentDictionary<int, CancellationTokenSource> running = new();
    private readonly CodeFixes fixes = new();
    private int hasAnswered;

    /// <param name="stateFolder">Private to this run.</param>
    public static int Run(string sdkFolder, string stateFolder, string[] analyzerPaths)
    {
        var profile = new StartupProfile(stateFolder);
        var connection = new Connection(new BufferedStream(Console.OpenStandardInput()), Console.OpenStandardOutput());
        // Analyzers and generators run in this process, and some of them print.
        Console.SetOut(Console.Error);
        var analyzers = new AnalyzerLoader(sdkFolder);
        string[] extraAnalyzers = [.. analyzerPaths.SelectMany(AnalyzerPackages.Assemblies)];
        Array.ForEach(extraAnalyzers, analyzers.AddDependencyLocation);
        var toolbox = new Toolbox(sdkFolder, analyzers, new ToolBuilder(analyzers, Path.Combine(stateFolder, "tools")), extraAnalyzers);
        var server = new Server(connection, new WorkspaceState(toolbox), profile);
        while (connection.Read() is { Method: not "exit" } message)
        {
            if (message.Id is int id)
            {
                server.Begin(id, message);
            }
            else
            {
                server.Notice(message);
            }
        }
        return 0;
    }

    /// <summary>Null for a request that is not known.</summary>
    private Task<object?>? Answer(Message message, CancellationToken cancel)
    {
        async Task<object?> From<T>(Task<Snapshot> snapshot, Func<Snapshot, T, CancellationToken, Task<object?>> handler) =>
            await handler(await snapshot.WaitAsync(cancel).ConfigureAwait(ConfigureAwaitOptions.ForceYielding), Read<T>(message), cancel);

        switch (message.Method)
        {
            case "symbridge/load":
                workspace.Load(Read<LoadParams>(message).Projects);
                return From<object?>(workspace.Disk, TargetState.List);
            case "textDocument/codeAction":
                workspace.EnableFixes();
                return From<CodeFixes.Params>(workspace.Current, fixes.List);
            case "textDocument/formatting":
                workspace.EnableFixes();
                return From<DocumentParams>(workspace.Current, Refactorings.Format);
            case "symbridge/inputs":
                ProjectDescription[] loaded = workspace.Projects;
                return From<object?>(workspace.Disk, (disk, _, _) => Task.FromResult<object?>(ProjectInputs.List(disk, loaded)));
        }
        return message.Method switch
        {
            "initialize" => Task.FromResult<object?>(new { capabilities = Capabilities, serverInfo = new { name = "built-in" } }),
            "shutdown" => Task.FromResult<object?>(null),
            "textDocument/definition" => From<PositionParams>(workspace.Current, Definitions.Definition),
            "textDocument/hover" => From<PositionParams>(workspace.Current, Definitions.Hover),
            "textDocument/references" => From<References.Params>(workspace.Current, References.Find),
            "textDocument/implementation" => From<PositionParams>(workspace.Current, Implementations.Find),
            "textDocument/rename" => From<Renames.Params>(workspace.Current, Renames.Rename),
            "textDocument/documentSymbol" => From<DocumentParams>(workspace.Current, DocumentSymbols.List),
            "textDocument/diagnostic" => From<Diagnostics.PullParams>(workspace.Current, Diagnostics.Pull),
            "codeAction/resolve" or "codeAction/resolveFixAll" => From<CodeFixes.ResolveParams>(workspace.Current, fixes.Resolve),
            "workspace/textDocumentContent" => Task.FromResult<object?>(new { text = VirtualDocuments.Text(Read<TextDocumentItem>(message).Uri) }),
            "symbridge/projects" => From<object?>(workspace.Disk, TargetState.List),
            "symbridge/bind" => From<Definitions.BindParams>(workspace.Current, Definitions.Bind),
            "symbridge/bindFiles" => From<BulkBinder.Params>(workspace.Disk, BulkBinder.Bind),
            "symbridge/bindProject" => From<ProjectBinder.Params>(workspace.Disk, ProjectBinder.Bind),
            "symbridge/alternatives" => From<PositionParams>(workspace.Current, Alternatives.Find),
            "symbridge/librarySymbols" => From<LibrarySymbols.Params>(workspace.Disk, LibrarySymbols.Find),
            "symbridge/diagnostics" => From<Diagnostics.Params>(workspace.Current, Diagnostics.Find),
            "symbridge/check" => From<ChangeCheck.Params>(workspace.Disk, (disk, request, _) => ChangeCheck.Run(disk, workspace.Forks, request, cancel)),
            _ => null,
        };
    }

    private static object Capabilities => new
    {
        textDocumentSync = new { openClose = true },
        definitionProvider = true,
        hoverProvider = true,
        referencesProvider = true,
        implementationProvider = true,
        renameProvider = true,
        documentSymbolProvider = true,
        documentFormattingProvider = true,
        codeActionProvider = new { resolveProvider = true },
        diagnosticProvider = new { interFileDependencies = true, workspaceDiagnostics = false },
    };

    private void Notice(Message message)
    {
        switch (message.Method)
        {
            case "textDocument/didOpen":
                TextDocumentItem opened = Read<DocumentParams>(message).TextDocument;
                workspace.Open(opened.Path, opened.Text ?? "");
                break;
            case "textDocument/didClose":
                workspace.Close(Read<DocumentParams>(message).TextDocument.Path);
                break;
            case "workspace/didChangeWatchedFiles":
                workspace.ReadAgain([.. Read<FileEvents>(message).Changes.Select(change => change.Path)]);
                break;
            case "$/cancelRequest" when running.TryGetValue(Read<CancelParams>(message).Id, out CancellationTokenSource? source):
                _ = source.CancelAsync();
                break;
        }
    }

    private async void Begin(int id, Message message)
    {
        var source = new CancellationTokenSource();
        running[id] = source;
        try
        {
            if (Answer(message, source.Token) is { } answer)
            {
                object? result = await answer;
                // Before the reply, after which a client that has one question may end us at once.
                if (message.Method is "textDocument/references" or "symbridge/check" && Interlocked.Exchange(ref hasAnswered, 1) == 0)
                {
                    profile.Publish();
                }
                connection.Reply(id, result);
            }
            else
            {
                connection.Fail(id, Connection.MethodNotFound, $"{message.Method} is not known");
            }
        }
        catch (OperationCanceledException)
        {
            connection.Fail(id, Connection.RequestCancelled, "it was cancelled");
        }
        catch (Exception error)
        {
            if (error is not RequestFailedException)
            {
                await Console.Error.WriteLineAsync(error.ToString());
            }
            connection.Fail(id, Connection.RequestFailed, error.Message);
        }
        running.TryRemove(id, out _);
    }

    private static T Read<T>(Message message) => message.Params.Deserialize<T>(Json.Options)!;
}
