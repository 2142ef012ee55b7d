using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Epicycle;

/// <summary>
/// Any JSON value. .NET Standard has no JSON of its own, and Unity does not restore a package's dependencies. A new one is
/// an empty object, so <c>new JsonValue { ["score"] = 3 }</c> works.
/// </summary>
public sealed class JsonValue
{
    /// <summary>Null, a bool, a double, a string, a list of values, or a dictionary of them.</summary>
    private readonly object? value;

    public JsonValue() => value = new Dictionary<string, JsonValue>();

    private JsonValue(object? value) => this.value = value;

    public static JsonValue Null { get; } = new(null);

    public bool IsNull => value == null;

    /// <summary>Empty unless it is a list.</summary>
    public IReadOnlyList<JsonValue> Items => value as IReadOnlyList<JsonValue> ?? Array.Empty<JsonValue>();

    /// <summary>Empty unless it is an object.</summary>
    public IEnumerable<string> Keys => (value as Dictionary<string, JsonValue>)?.Keys ?? Enumerable.Empty<string>();

    /// <summary>What is missing reads as <see cref="Null"/>. Setting C#'s null leaves the key out.</summary>
    [System.Diagnostics.CodeAnalysis.AllowNull]
    public JsonValue this[string key]
    {
        get => value is Dictionary<string, JsonValue> members && members.TryGetValue(key, out JsonValue? member) ? member : Null;
        set
        {
            var members = this.value as Dictionary<string, JsonValue> ?? throw new InvalidOperationException("only an object has keys");
            if (value == null)
            {
                members.Remove(key);
            }
            else
            {
                members[key] = value;
            }
        }
    }

    public static implicit operator JsonValue(bool truth) => new(truth);
    public static implicit operator JsonValue(string text) => new(text);
    public static implicit operator JsonValue(Vec3 vector) => List(new JsonValue[] { vector.X, vector.Y, vector.Z });
    public static implicit operator JsonValue(Quat turn) => new() { ["w"] = turn.W, ["x"] = turn.X, ["y"] = turn.Y, ["z"] = turn.Z };

    public static implicit operator JsonValue(double number) =>
        double.IsFinite(number) ? new JsonValue(number) : throw new ArgumentException("JSON has no infinity or NaN", nameof(number));

    public static JsonValue List(IEnumerable<JsonValue> items) => new(items.ToList());

    /// <exception cref="FormatException">If it is not JSON.</exception>
    public static JsonValue Parse(string text) => new JsonReader(text).ReadAll();

    // Each of these is null for a value of another kind.
    public bool? AsBool() => value as bool?;
    public double? AsDouble() => value as double?;
    public string? AsString() => value as string;
    public Vec3? AsVec3() => Items.Count == 3 ? new Vec3(Items[0].Number, Items[1].Number, Items[2].Number) : null;
    public Quat? AsQuat() => value is IDictionary ? new Quat(this["w"].Number, this["x"].Number, this["y"].Number, this["z"].Number) : null;

    public override string ToString() => WriteTo(new StringBuilder()).ToString();

    private double Number => AsDouble() ?? 0;

    private static StringBuilder Quote(StringBuilder output, string text)
    {
        output.Append('"');
        foreach (char letter in text)
        {
            if (letter is < ' ' or '"' or '\\')
            {
                output.Append("\\u").Append(((int)letter).ToString("x4", CultureInfo.InvariantCulture));
            }
            else
            {
                output.Append(letter);
            }
        }
        return output.Append('"');
    }

    private StringBuilder WriteTo(StringBuilder output)
    {
        string separator = "";
        switch (value)
        {
            case bool truth:
                return output.Append(truth ? "true" : "false");
            case double number:
                // "R" does not always read back to the same double on Mono and .NET Framework.
                return output.Append(number.ToString("G17", CultureInfo.InvariantCulture));
            case string text:
                return Quote(output, text);
            case List<JsonValue> items:
                output.Append('[');
                foreach (JsonValue item in items)
                {
                    item.WriteTo(output.Append(separator));
                    separator = ",";
                }
                return output.Append(']');
            case Dictionary<string, JsonValue> members:
                output.Append('{');
                foreach ((string key, JsonValue member) in members)
                {
                    member.WriteTo(Quote(output.Append(separator), key).Append(':'));
                    separator = ",";
                }
                return output.Append('}');
            default:
                return output.Append("null");
        }
    }
}
