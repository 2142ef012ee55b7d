namespace Epicycle.Protocol;

/// <summary>Something that the server said. Each property reads its key of <see cref="Json"/> when it is asked.</summary>
public abstract class ProtocolRecord
{
    protected ProtocolRecord(JsonValue json) => Json = json;

    /// <summary>All of it, with any keys that are newer than this package.</summary>
    public JsonValue Json { get; }

    public override string ToString() => Json.ToString();
}
