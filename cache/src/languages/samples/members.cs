using System;
using Alias = Shop.needle;

namespace Shop.Core;

/// <summary>Finds a needle.</summary>
[Serializable]
public sealed partial class Repo<T> : Base<T>, IRepo where T : class
{
    public const int Max = 10; // needle
    private int a = 1, b;
    public event EventHandler Changed;
    public event EventHandler Moved { add { } remove { } }

    public Repo(int size) : base(size) { }
    ~Repo() { }

    public string Name { get; private set; } = "needle";
    internal int Count => needle;
    public T this[int index] => default;

    /// <summary>By id.</summary>
    [Obsolete("needle")]
    public T Find(int id /* key */) => default;

    protected T Find(
        string name,
        out bool found,
        params object[] rest)
    {
        int Local(int x) => x;
        return $"needle {needle} {Local(1):needle}";
    }

    void IDisposable.Dispose() { }
    public static Repo<T> operator /(Repo<T> x, int y) => x;
    public static implicit operator int(Repo<T> x) => 0;
    partial void @event();
}

public record Person([Key] string Name, int Age) : Entity(Name);

readonly record struct Point(int X);

interface IRepo { void Save(); }

enum Color { Red, Green = 2 }

public delegate void Handler(object sender);

public static class Extensions
{
    extension(string text)
    {
        public bool IsBlank => text.Length == 0;
    }
}
