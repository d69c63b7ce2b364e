using System.Collections.Generic;
using System.Collections.Immutable;
using System.Composition.Hosting;
using System.Linq;
using System.Reflection;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Host.Mef;
using Microsoft.CodeAnalysis.Text;
using Symbridge.CSharp.Describing;

namespace Symbridge.CSharp.Loading;

/// <summary>
/// The projects as they are on disk, and the texts that the client has open. Only the thread that reads messages
/// calls it. Each change is queued behind the last, so a request sees exactly the changes that came before it.
/// </summary>
internal sealed class WorkspaceState
{
    private readonly Toolbox toolbox;
    private readonly ProjectLoader loader;
    private readonly List<ProjectDescription> projects = [];
    private ImmutableDictionary<string, SourceText?> open = ImmutableDictionary<string, SourceText?>.Empty;
    private Services services = new(HasVisualBasic: false, HasFixes: false);
    private Task<Snapshot> disk;
    private Task<Snapshot>? current;

    public WorkspaceState(Toolbox toolbox)
    {
        this.toolbox = toolbox;
        loader = new ProjectLoader(toolbox.Analyzers);
        // This takes a while, during which the client finds out what to load.
        disk = Task.Run(() => Empty(new Services(HasVisualBasic: false, HasFixes: false)));
    }

    /// <summary>The parts of Roslyn that a workspace is made with. Each slows a start, so they come when needed.</summary>
    private sealed record Services(bool HasVisualBasic, bool HasFixes);

    public Forks Forks { get; } = new();

    public Task<Snapshot> Disk => disk;

    /// <summary>The projects of <see cref="Disk"/>, with those that have no target because they failed to load.</summary>
    public ProjectDescription[] Projects => [.. projects];

    /// <summary>The disk's snapshot with the open texts in it.</summary>
    public Task<Snapshot> Current => current ??= WithOpenTexts(disk, open);

    public void Load(ProjectDescription[] added)
    {
        projects.AddRange(added);
        bool hasVisualBasic = projects.Any(project => Target.LanguageOf(project.Path) == LanguageNames.VisualBasic);
        if (!Use(services with { HasVisualBasic = hasVisualBasic }))
        {
            SetDisk(Add(disk, added));
        }
    }

    public void EnableFixes() => Use(services with { HasFixes = true });

    public void Open(string path, string text)
    {
        open = open.SetItem(path, SourceText.From(text));
        current = null;
    }

    public void Close(string path)
    {
        open = open.Remove(path);
        current = null;
    }

    public void ReadAgain(string[] paths) => SetDisk(ReadAgain(disk, paths));

    /// <summary>Loads all projects anew if the services differ, and returns whether they did.</summary>
    private bool Use(Services wanted)
    {
        if (wanted == services)
        {
            return false;
        }
        services = wanted;
        SetDisk(Add(disk.ContinueWith(_ => Empty(wanted), TaskScheduler.Default), [.. projects]));
        return true;
    }

    private void SetDisk(Task<Snapshot> next)
    {
        disk = next;
        current = null;
    }

    private Snapshot Empty(Services wanted)
    {
        List<string> languages = wanted.HasVisualBasic ? ["", "CSharp.", "VisualBasic."] : ["", "CSharp."];
        List<string> names = [.. languages.Select(language => $"Microsoft.CodeAnalysis.{language}Workspaces")];
        if (wanted.HasFixes)
        {
            names.AddRange(["Microsoft.CodeAnalysis.Features", "Microsoft.CodeAnalysis.CSharp.Features"]);
        }
        CompositionHost parts = new ContainerConfiguration().WithParts(names.Select(Assembly.Load).SelectMany(LoadableTypes.In)).CreateContainer();
        var workspace = new AdhocWorkspace(MefHostServices.Create(parts));
        return new Snapshot(workspace.CurrentSolution, ImmutableDictionary<ProjectId, Target>.Empty, toolbox);
    }

    private async Task<Snapshot> Add(Task<Snapshot> previous, ProjectDescription[] added)
    {
        Snapshot snapshot = await previous.ConfigureAwait(ConfigureAwaitOptions.ForceYielding);
        List<Target> targets = [.. snapshot.Targets.Values];
        Solution solution = await toolbox.Builder.Refresh(loader.Add(snapshot.Solution, added, targets), targets);
        return new Snapshot(solution, targets.ToImmutableDictionary(target => target.Id), toolbox);
    }

    private async Task<Snapshot> ReadAgain(Task<Snapshot> previous, string[] paths)
    {
        Snapshot snapshot = await previous.ConfigureAwait(ConfigureAwaitOptions.ForceYielding);
        var texts = new Dictionary<string, SourceText?>();
        foreach (string path in paths)
        {
            // The client reports every file, and most that are not sources belong to no project.
            Target? owner = snapshot.Targets.Values.FirstOrDefault(target => target.RoleOf(path) != FileRole.None);
            if (owner is not null)
            {
                texts[path] = await ProjectFiles.Read(owner, path);
            }
        }
        return await Forks.Apply(snapshot, texts);
    }

    private async Task<Snapshot> WithOpenTexts(Task<Snapshot> onDisk, ImmutableDictionary<string, SourceText?> texts) =>
        await Forks.Apply(await onDisk.ConfigureAwait(ConfigureAwaitOptions.ForceYielding), texts);
}
