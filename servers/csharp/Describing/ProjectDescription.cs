namespace Symbridge.CSharp.Describing;

/// <summary>What MSBuild says about one project. symbridge saves it, so that later starts need no MSBuild.</summary>
/// <param name="Inputs">The files whose content, or absence, it follows from.</param>
/// <param name="References">Every project that it refers to, for whatever purpose.</param>
/// <param name="Errors">Why it, or one of its target frameworks, could not be evaluated.</param>
internal sealed record ProjectDescription(
    string Path,
    string[] Inputs,
    string[] References,
    string[] Errors,
    TargetDescription[] Targets);

/// <summary>One run of the compiler: a project for one target framework.</summary>
/// <param name="Arguments">The compiler's command line.</param>
/// <param name="Outputs">The assemblies by which other command lines name it.</param>
/// <param name="Libraries">The projects whose assemblies it compiles against.</param>
/// <param name="GeneratedFiles">The files on its command line that MSBuild wrote.</param>
/// <param name="LeftOut">Files that match a wildcard, but that a build step took off the command line.</param>
internal sealed record TargetDescription(
    string Framework,
    string[] Arguments,
    string[] Outputs,
    string[] Libraries,
    string[] GeneratedFiles,
    Wildcard[] Wildcards,
    string[] LeftOut,
    bool IsUnrestored,
    string[] MissingPackages,
    string[] Errors);
