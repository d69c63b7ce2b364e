using System.Collections.Generic;

namespace Symbridge.CSharp.Packages;

// What `surface` prints. `bridge/dotnet/src/packages/metadata.rs` reads it, and says what each field means.

internal sealed record AssemblyFacts(
    string File,
    string? Error,
    IReadOnlyList<TypeFacts> Types,
    IReadOnlyList<string> Forwarded);

internal sealed record TypeFacts
{
    public required string Name { get; init; }
    public required TypeName FullName { get; init; }
    public required string Namespace { get; init; }
    public required string Outermost { get; init; }
    public required string Kind { get; init; }
    public required IReadOnlyList<string> Modifiers { get; init; }
    public required string? Obsolete { get; init; }
    public required IReadOnlyList<TypeParameterFacts> TypeParameters { get; init; }
    public required IReadOnlyList<BaseFacts> Bases { get; init; }
    public required IReadOnlyList<MemberFacts> Members { get; init; }
}

internal sealed record MemberFacts
{
    public required string Name { get; init; }
    public required string Kind { get; init; }
    public required TypeName Type { get; init; }
    public required IReadOnlyList<string> Modifiers { get; init; }
    public required string? Obsolete { get; init; }
    public IReadOnlyList<TypeParameterFacts> TypeParameters { get; init; } = [];
    public IReadOnlyList<ParameterFacts> Parameters { get; init; } = [];
    public string? Value { get; init; }
    public AccessorFacts? Getter { get; init; }
    public AccessorFacts? Setter { get; init; }
}

internal sealed record TypeName(string Exact, string Shown);

internal sealed record BaseFacts(TypeName Name, string Definition);

internal sealed record TypeParameterFacts(string Name, string? Variance, IReadOnlyList<TypeName> Constraints);

internal sealed record ParameterFacts(string Name, TypeName Type, string? Passing, bool IsParams, string? Default);

internal sealed record AccessorFacts(bool IsPublic, bool IsInit);
