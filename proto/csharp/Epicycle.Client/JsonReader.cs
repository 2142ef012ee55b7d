using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Epicycle;

/// <summary>Parses one JSON text.</summary>
internal sealed class JsonReader
{
    /// <summary>Far more than the server allows. It keeps bad text from overflowing the stack.</summary>
    private const int MostDepth = 256;
    private const string Escapes = "\"\\/bfnrt";
    private const string Escaped = "\"\\/\b\f\n\r\t";

    private readonly string text;
    private int next;

    public JsonReader(string text) => this.text = text;

    public JsonValue ReadAll()
    {
        JsonValue value = Read(0);
        SkipSpace();
        return next == text.Length ? value : throw Expected("the end");
    }

    private JsonValue Read(int depth)
    {
        if (depth > MostDepth)
        {
            throw Expected("less nesting");
        }
        return Take("{") ? ReadObject(depth)
            : Take("[") ? ReadList(depth)
            : Take("\"") ? ReadString()
            : Take("true") ? true
            : Take("false") ? false
            : Take("null") ? JsonValue.Null
            : ReadNumber();
    }

    private JsonValue ReadObject(int depth)
    {
        var members = new JsonValue();
        for (bool isFirst = true; !Take("}"); isFirst = false)
        {
            Require(isFirst ? "" : ",");
            Require("\"");
            string key = ReadString();
            Require(":");
            members[key] = Read(depth + 1);
        }
        return members;
    }

    private JsonValue ReadList(int depth)
    {
        var items = new List<JsonValue>();
        while (!Take("]"))
        {
            Require(items.Count == 0 ? "" : ",");
            items.Add(Read(depth + 1));
        }
        return JsonValue.List(items);
    }

    private string ReadString()
    {
        var letters = new StringBuilder();
        for (char letter; (letter = ReadLetter()) != '"';)
        {
            letters.Append(letter == '\\' ? ReadEscape() : letter);
        }
        return letters.ToString();
    }

    private char ReadLetter() => next < text.Length ? text[next++] : throw Expected("a closing quote");

    private char ReadEscape()
    {
        const int HexDigits = 4;
        char letter = ReadLetter();
        if (letter == 'u' && next + HexDigits <= text.Length)
        {
            next += HexDigits;
            return (char)ushort.Parse(text.AsSpan(next - HexDigits, HexDigits), NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture);
        }
        int index = Escapes.IndexOf(letter);
        return index >= 0 ? Escaped[index] : throw Expected("an escape");
    }

    private JsonValue ReadNumber()
    {
        int start = next;
        while (next < text.Length && "+-.0123456789eE".Contains(text[next]))
        {
            next++;
        }
        bool isNumber = double.TryParse(text.AsSpan(start, next - start), NumberStyles.Float, CultureInfo.InvariantCulture, out double number);
        return isNumber && double.IsFinite(number) ? number : throw Expected("a value");
    }

    private void SkipSpace()
    {
        while (next < text.Length && text[next] is ' ' or '\t' or '\r' or '\n')
        {
            next++;
        }
    }

    private bool Take(string token)
    {
        SkipSpace();
        bool isThere = text.AsSpan(next).StartsWith(token, StringComparison.Ordinal);
        next += isThere ? token.Length : 0;
        return isThere;
    }

    private void Require(string token)
    {
        if (!Take(token))
        {
            throw Expected(token);
        }
    }

    private FormatException Expected(string what) => new($"this is not JSON: expected {what} at character {next + 1}");
}
