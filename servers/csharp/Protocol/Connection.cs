using System;
using System.Globalization;
using System.IO;
using System.Text;
using System.Text.Json;

namespace Symbridge.CSharp.Protocol;

/// <summary>A request or, without an id, a notification.</summary>
internal sealed record Message(int? Id, string? Method, JsonElement Params);

/// <summary>An answer that says why a request cannot be done.</summary>
internal sealed class RequestFailedException(string message) : Exception(message);

/// <summary>JSON-RPC messages, each behind a <c>Content-Length</c> header.</summary>
internal sealed class Connection(Stream input, Stream output)
{
    public const int MethodNotFound = -32601;
    public const int RequestCancelled = -32800;
    public const int RequestFailed = -32803;

    private const string LengthHeader = "Content-Length:";

    /// <summary>Null at the end of the input.</summary>
    public Message? Read()
    {
        int length = 0;
        for (string? header = ReadLine(); header != ""; header = ReadLine())
        {
            if (header is null)
            {
                return null;
            }
            if (header.StartsWith(LengthHeader, StringComparison.OrdinalIgnoreCase))
            {
                length = int.Parse(header[LengthHeader.Length..], CultureInfo.InvariantCulture);
            }
        }
        byte[] body = new byte[length];
        input.ReadExactly(body);
        return JsonSerializer.Deserialize<Message>(body, Json.Options);
    }

    public void Reply(int id, object? result) =>
        Write(id, "result", JsonSerializer.Serialize(result, Json.Options));

    public void Fail(int id, int code, string message) =>
        Write(id, "error", JsonSerializer.Serialize(new { code, message }, Json.Options));

    private void Write(int id, string field, string json)
    {
        byte[] body = Encoding.UTF8.GetBytes($$"""{"jsonrpc":"2.0","id":{{id}},"{{field}}":{{json}}}""");
        lock (output)
        {
            output.Write(Encoding.ASCII.GetBytes($"{LengthHeader} {body.Length}\r\n\r\n"));
            output.Write(body);
            output.Flush();
        }
    }

    private string? ReadLine()
    {
        var line = new StringBuilder();
        for (int next = input.ReadByte(); next != '\n'; next = input.ReadByte())
        {
            if (next < 0)
            {
                return null;
            }
            line.Append((char)next);
        }
        return line.ToString().TrimEnd('\r');
    }
}
