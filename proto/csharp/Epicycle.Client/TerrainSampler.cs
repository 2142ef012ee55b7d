using System;
using System.Runtime.InteropServices;
using Epicycle.Protocol;

namespace Epicycle;

/// <summary>What <c>terrain.get</c> returns. The vectors are in the body's fixed frame.</summary>
[StructLayout(LayoutKind.Sequential)]
public readonly struct TerrainPoint
{
    /// <summary>Of the ground or the sea, over the body's radius.</summary>
    public double Height { get; }
    /// <summary>Of the sea, or 0 on land.</summary>
    public double Depth { get; }
    public Vec3 Normal { get; }
    public Vec3 Position { get; }
}

/// <summary>The server's height function for every body. Samplers share nothing, so each thread can have its own.</summary>
public sealed unsafe class TerrainSampler : IDisposable
{
    private const int NameSize = 256;

    private readonly SamplerHandle handle;

    /// <summary>Takes the result of <see cref="Client.WorldDefinitionAsync"/>.</summary>
    public TerrainSampler(ProtocolRecord definition)
    {
        Native.RequireSupport();
        Native.Error error;
        fixed (byte* json = Native.Encode(definition.Json.ToString()))
        {
            handle = Native.ep_terrain_sampler_create(json, &error);
        }
        if (handle.IsInvalid)
        {
            throw Native.ToException(&error);
        }
    }

    /// <summary>The ground in each direction, of any length, from the centre of a body. That is a name or a frame id.</summary>
    public void Sample(string body, ReadOnlySpan<Vec3> directions, Span<TerrainPoint> points)
    {
        byte* name = stackalloc byte[NameSize];
        if (!Native.TryEncode(body, name, NameSize))
        {
            throw new ArgumentException("no body has so long a name", nameof(body));
        }
        if (points.Length < directions.Length)
        {
            throw new ArgumentException("it must have room for a point in each direction", nameof(points));
        }
        Native.Error error;
        fixed (Vec3* from = directions)
        fixed (TerrainPoint* to = points)
        {
            if (Native.ep_terrain_sampler_get(handle, name, from, to, (nuint)directions.Length, &error) == 0)
            {
                throw Native.ToException(&error);
            }
        }
    }

    public void Dispose() => handle.Dispose();
}
