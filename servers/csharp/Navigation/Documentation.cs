using System;
using System.Linq;
using System.Xml;
using System.Xml.Linq;
using Microsoft.CodeAnalysis;

namespace Symbridge.CSharp.Navigation;

/// <summary>A symbol's XML documentation as plain text.</summary>
/// <param name="Details">A line for each parameter, the result and each exception.</param>
internal sealed record Documentation(string Summary, string[] Details)
{
    public static Documentation Of(ISymbol symbol)
    {
        XElement root;
        try
        {
            root = XElement.Parse($"<all>{symbol.OriginalDefinition.GetDocumentationCommentXml()}</all>", LoadOptions.PreserveWhitespace);
        }
        catch (XmlException)
        {
            return new Documentation("", []);
        }
        string[] details =
        [
            .. root.Descendants("param").Select(it => $"{it.Attribute("name")?.Value}: {Plain(it)}"),
            .. root.Descendants("returns").Select(it => $"returns: {Plain(it)}"),
            .. root.Descendants("exception").Select(it => $"throws {Named(it)}: {Plain(it)}"),
        ];
        return new Documentation(string.Join(' ', root.Descendants("summary").Select(Plain)), details);
    }

    private static string Plain(XElement element)
    {
        string text = string.Concat(element.Nodes().Select(node => node switch
        {
            XText words => words.Value,
            XElement { IsEmpty: true } reference => Named(reference),
            XElement { Name.LocalName: "para" } paragraph => $" {Plain(paragraph)} ",
            XElement inner => Plain(inner),
            _ => "",
        }));
        return string.Join(' ', text.Split((char[]?)null, StringSplitOptions.RemoveEmptyEntries));
    }

    /// <summary><c>Parse</c> for a reference such as <c>M:System.Int32.Parse(System.String)</c>.</summary>
    private static string Named(XElement reference) =>
        reference.Attributes().FirstOrDefault()?.Value.Split('(', '`')[0].Split('.', ':')[^1] ?? "";
}
