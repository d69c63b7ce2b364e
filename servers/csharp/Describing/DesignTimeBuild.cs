using System;
using System.Collections.Generic;
using System.IO;
using Microsoft.Build.Definition;
using Microsoft.Build.Evaluation;
using Microsoft.Build.Evaluation.Context;
using Microsoft.Build.Execution;
using Microsoft.Build.Framework;

namespace Symbridge.CSharp.Describing;

/// <summary>MSBuild, run up to the point at which it would start the compiler.</summary>
internal sealed class DesignTimeBuild : IDisposable, ILogger
{
    private readonly ProjectCollection collection = new();
    private readonly EvaluationContext context = EvaluationContext.Create(EvaluationContext.SharingPolicy.Shared);
    private readonly List<string> errors = [];

    private readonly Dictionary<string, string> properties = new()
    {
        ["DesignTimeBuild"] = "true",
        ["BuildProjectReferences"] = "false",
        ["SkipCompilerExecution"] = "true",
        ["ProvideCommandLineArgs"] = "true",
        // A missing package or reference must not keep the rest of the command line from us.
        ["ContinueOnError"] = "ErrorAndContinue",
        // An output that never exists keeps the compiler's step from being skipped as up to date.
        ["NonExistentFile"] = Path.Combine("never", "there"),
    };

    public DesignTimeBuild(string? solution)
    {
        if (solution is not null)
        {
            properties["SolutionDir"] = ProjectCollection.Escape(Path.GetDirectoryName(solution) + Path.DirectorySeparatorChar);
        }
        BuildManager.DefaultBuildManager.BeginBuild(new BuildParameters(collection)
        {
            Loggers = [this],
            MaxNodeCount = 1,
            EnableNodeReuse = false,
            // So that a project's errors have been logged by the time its build returns.
            UseSynchronousLogging = true,
        });
    }

    public LoggerVerbosity Verbosity { get; set; } = LoggerVerbosity.Quiet;

    public string? Parameters { get; set; }

    /// <summary>Throws <c>InvalidProjectFileException</c> for a project that MSBuild cannot read.</summary>
    public Project Evaluate(string path, string? framework)
    {
        var globalProperties = new Dictionary<string, string>(properties);
        if (framework is not null)
        {
            globalProperties["TargetFramework"] = framework;
        }
        var options = new ProjectOptions
        {
            GlobalProperties = globalProperties,
            ProjectCollection = collection,
            EvaluationContext = context,
        };
        return Project.FromFile(path, options);
    }

    /// <summary>The project's items and properties after the build, and the errors on the way.</summary>
    public (ProjectInstance Built, string[] Errors) Run(Project project)
    {
        errors.Clear();
        ProjectInstance instance = project.CreateProjectInstance();
        // Resources come first because a project can have classes generated from them.
        string[] targets = ["ResolveReferences", "PrepareResources", "Compile"];
        var request = new BuildRequestData(instance, targets, null, BuildRequestDataFlags.ReplaceExistingProjectInstance);
        BuildManager.DefaultBuildManager.PendBuildRequest(request).Execute();
        return (instance, [.. errors]);
    }

    public void Initialize(IEventSource eventSource) =>
        eventSource.ErrorRaised += (_, error) => errors.Add($"{error.Code}: {error.Message}".TrimStart(':', ' '));

    public void Shutdown()
    {
    }

    public void Dispose()
    {
        BuildManager.DefaultBuildManager.EndBuild();
        collection.Dispose();
    }
}
