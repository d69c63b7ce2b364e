using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection.Metadata;
using Microsoft.CodeAnalysis;

namespace Symbridge.CSharp.Packages;

/// <summary>An assembly on disk, with what its tables say and Roslyn's symbols do not.</summary>
internal sealed class AssemblyFile
{
    private const int MaxMegabytes = 256;

    // A damaged file can nest a type in itself.
    private const int MaxNesting = 40;

    private readonly MetadataReader _tables;

    private AssemblyFile(string path, AssemblyMetadata metadata)
    {
        _tables = metadata.GetModules()[0].GetMetadataReader();
        Path = path;
        Name = _tables.GetString(_tables.GetAssemblyDefinition().Name);
        Reference = metadata.GetReference(filePath: path);
    }

    public string Path { get; }

    public string Name { get; }

    public MetadataReference Reference { get; }

    /// <summary>Throws if the file is no assembly, or a damaged one.</summary>
    public static AssemblyFile Open(string path)
    {
        if (new FileInfo(path).Length > MaxMegabytes << 20)
        {
            throw new IOException($"it is larger than {MaxMegabytes} MB");
        }

        var assembly = new AssemblyFile(path, AssemblyMetadata.CreateFromFile(path));
        assembly.CheckTables();
        return assembly;
    }

    /// <summary>The exact names of the types that it says are in another assembly, nested ones included.</summary>
    public List<string> ForwardedTypes()
    {
        var names = new List<string>();
        foreach (var handle in _tables.ExportedTypes)
        {
            names.Add(NameOf(handle, depth: 0));
        }

        return names;
    }

    private string NameOf(ExportedTypeHandle handle, int depth)
    {
        CheckNesting(depth);
        var type = _tables.GetExportedType(handle);
        var container = type.Implementation.Kind == HandleKind.ExportedType
            ? NameOf((ExportedTypeHandle)type.Implementation, depth + 1)
            : _tables.GetString(type.Namespace);
        var name = _tables.GetString(type.Name);
        return container.Length == 0 ? name : $"{container}.{name}";
    }

    // Roslyn silently leaves out the types and members that it cannot read, which would look like a smaller API.
    // Reading them here first throws instead.
    private void CheckTables()
    {
        foreach (var handle in _tables.TypeDefinitions)
        {
            var type = _tables.GetTypeDefinition(handle);
            _tables.GetString(type.Namespace);
            _tables.GetString(type.Name);

            var depth = 0;
            var outer = type.GetDeclaringType();
            while (!outer.IsNil)
            {
                CheckNesting(++depth);
                outer = _tables.GetTypeDefinition(outer).GetDeclaringType();
            }

            foreach (var methodHandle in type.GetMethods())
            {
                var method = _tables.GetMethodDefinition(methodHandle);
                _tables.GetString(method.Name);
                _tables.GetBlobReader(method.Signature);
            }

            foreach (var fieldHandle in type.GetFields())
            {
                var field = _tables.GetFieldDefinition(fieldHandle);
                _tables.GetString(field.Name);
                _tables.GetBlobReader(field.Signature);
            }
        }
    }

    private static void CheckNesting(int depth)
    {
        if (depth > MaxNesting)
        {
            throw new BadImageFormatException("a type is nested in itself");
        }
    }
}
