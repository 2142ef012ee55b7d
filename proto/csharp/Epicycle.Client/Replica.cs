using System;
using System.Numerics;
using Epicycle.Protocol;

namespace Epicycle;

/// <summary>
/// What a binary watch has shown. It holds still between polls. Only <see cref="Facts"/> allocates, once the names in
/// view have been met and the lists have grown.
/// </summary>
public sealed unsafe class Replica
{
    private const int NameSize = 256;

    private readonly ReplicaHandle handle;
    private readonly NameCache names = new();
    private ulong[] ids = Array.Empty<ulong>();
    private Native.Shot[] nativeShots = Array.Empty<Native.Shot>();
    private ShotSighting[] shots = Array.Empty<ShotSighting>();

    internal Replica(ReplicaHandle handle) => this.handle = handle;

    /// <summary>The world time that poses are given for: a tenth of a second behind the newest snapshot.</summary>
    public double Time => Native.ep_replica_time(handle);

    /// <summary>Seconds, as the server measures it.</summary>
    public double RoundTrip => Native.ep_replica_round_trip(handle);

    /// <summary>Metres by which the last reconciliation moved what is predicted.</summary>
    public double Correction => Native.ep_replica_correction(handle);

    /// <summary>The ids of the entities in view. The span lasts until this is next called.</summary>
    public ReadOnlySpan<ulong> Entities()
    {
        while (true)
        {
            fixed (ulong* first = ids)
            {
                int count = (int)Native.ep_replica_entities(handle, first, (nuint)ids.Length);
                if (count <= ids.Length)
                {
                    return ids.AsSpan(0, count);
                }
                ids = new ulong[2 * count];
            }
        }
    }

    /// <summary>The shots in flight, and the beams of the last tenth of a second. The span lasts until this is next called.</summary>
    public ReadOnlySpan<ShotSighting> Shots()
    {
        fixed (Native.Shot* first = nativeShots)
        {
            int count = (int)Native.ep_replica_shots(handle, first, (nuint)shots.Length);
            if (count > shots.Length)
            {
                nativeShots = new Native.Shot[2 * count];
                shots = new ShotSighting[2 * count];
                return Shots();
            }
            for (int i = 0; i < count; i++)
            {
                Native.Shot* shot = first + i;
                Vec3? end = shot->IsBeam ? shot->End : null;
                shots[i] = new ShotSighting(shot->Id, shot->Shooter, names.Get(shot->Weapon), ToManaged(&shot->Where), end);
            }
            GC.KeepAlive(handle);
            return shots.AsSpan(0, count);
        }
    }

    /// <summary>An entity's record without its motion, or null if it is not in view.</summary>
    public EntityFacts? Facts(ulong entity)
    {
        byte* json = Native.ep_replica_facts(handle, entity);
        EntityFacts? facts = json == null ? null : new EntityFacts(JsonValue.Parse(Native.Decode(json)));
        GC.KeepAlive(handle);
        return facts;
    }

    /// <summary>An entity in its own frame, or in the known frame with that id. False if either is unknown.</summary>
    public bool TryGet(ulong entity, out Sighting sighting, string? frame = null)
    {
        Native.Sighting seen;
        byte* id = stackalloc byte[Native.FrameIdSize];
        bool isKnown = (frame == null || Native.TryEncode(frame, id, Native.FrameIdSize)) &&
            Native.ep_replica_get(handle, entity, frame == null ? null : id, &seen) != 0;
        sighting = isKnown ? ToManaged(&seen) : default;
        return isKnown;
    }

    /// <summary>
    /// Where the watched entity, or a ship that it is aboard, will be when an input that is given now takes effect. It
    /// needs a watch with <c>Predict</c>.
    /// </summary>
    public bool TryPredict(ulong entity, out Sighting sighting)
    {
        Native.Sighting seen;
        bool isKnown = Native.ep_replica_predict(handle, entity, &seen) != 0;
        sighting = isKnown ? ToManaged(&seen) : default;
        return isKnown;
    }

    /// <summary>The pose of one of a hull's moving parts, in the hull's own axes. False if either is unknown.</summary>
    public bool TryGetPart(ulong hull, string part, out FramePose pose)
    {
        FramePose found = default;
        byte* name = stackalloc byte[NameSize];
        bool isKnown = Native.TryEncode(part, name, NameSize) && Native.ep_replica_part(handle, hull, name, &found) != 0;
        pose = found;
        return isKnown;
    }

    /// <summary>
    /// The transform from the axes of a pose in any known frame to those of a camera, in Epicycle's handedness. It is
    /// worked out in doubles, so the floats are precise near the camera.
    /// </summary>
    public bool TryGetMatrix(in Sighting seen, in Sighting camera, out Matrix4x4 matrix)
    {
        var from = new Native.Sighting { Pose = seen.Pose };
        var to = new Native.Sighting { Pose = camera.Pose };
        // Column-major for column vectors is the same memory as System.Numerics' row-major for row vectors.
        Matrix4x4 found = default;
        bool isKnown = Native.TryEncode(seen.Frame ?? "", from.Frame, Native.FrameIdSize) &&
            Native.TryEncode(camera.Frame ?? "", to.Frame, Native.FrameIdSize) &&
            Native.ep_replica_matrix(handle, &from, &to, (float*)&found) != 0;
        matrix = found;
        return isKnown;
    }

    /// <summary>Sets a character's controls, which hold until the next input. Give one only when they change.</summary>
    public void Send(ulong entity, in CharacterInput input)
    {
        var native = new Native.Input
        {
            Entity = entity,
            Walks = true,
            Move = input.Move,
            Run = input.Run,
            Jump = input.Jump,
            Turns = input.YawDeg.HasValue,
            YawDeg = input.YawDeg ?? 0,
            PitchDeg = input.PitchDeg,
            Triggers = input.Triggers,
            Aim = Rounded(input.Aim),
        };
        Native.ep_replica_input(handle, &native);
    }

    /// <summary>The same for a hull or a jetpack.</summary>
    public void Send(ulong entity, in HullInput input)
    {
        var native = new Native.Input
        {
            Entity = entity,
            Move = input.Thrust,
            Torque = input.Torque,
            Triggers = input.Triggers,
            Aim = Rounded(input.Aim),
        };
        Native.ep_replica_input(handle, &native);
    }

    private static Vector3 Rounded(Vec3 vector) => new((float)vector.X, (float)vector.Y, (float)vector.Z);

    private Sighting ToManaged(Native.Sighting* seen) => new(names.Get(seen->Frame), seen->Pose, seen->Motion);
}
