namespace Epicycle;

/// <summary>A later server may send values that are not here.</summary>
public enum MotionKind
{
    Coasting,
    Flying,
    Landed,
    Docked,
    Moving,
    Resting,
    Seated,
    Carried,
    Bolted,
}

/// <summary>A pose, and the id of the frame that it is in.</summary>
public readonly struct Sighting
{
    public Sighting(string frame, FramePose pose, MotionKind motion = MotionKind.Coasting) =>
        (Frame, Pose, Motion) = (frame, pose, motion);

    public string Frame { get; }
    public FramePose Pose { get; }
    public MotionKind Motion { get; }
}

/// <summary>A shot in flight, or a beam.</summary>
public readonly struct ShotSighting
{
    internal ShotSighting(ulong id, ulong shooter, string weapon, Sighting where, Vec3? end) =>
        (Id, Shooter, Weapon, Where, End) = (id, shooter, weapon, where, end);

    public ulong Id { get; }
    /// <summary>0 if it is hidden.</summary>
    public ulong Shooter { get; }
    public string Weapon { get; }
    /// <summary>The shot, or the start of a beam.</summary>
    public Sighting Where { get; }
    /// <summary>Only a beam has one, in the same frame.</summary>
    public Vec3? End { get; }
}
