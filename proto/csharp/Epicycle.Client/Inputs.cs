namespace Epicycle;

/// <summary>The whole of a character's controls.</summary>
public record struct CharacterInput
{
    /// <summary>In its own axes, each from -1 to 1. Forward is -Z.</summary>
    public Vec3 Move { get; set; }
    public bool Run { get; set; }
    public bool Jump { get; set; }
    /// <summary>Positive turns left. Without it, the character looks where it did.</summary>
    public double? YawDeg { get; set; }
    public double PitchDeg { get; set; }
    /// <summary>A bit for each weapon, or each turret of its seat, which fires for as long as it is set.</summary>
    public uint Triggers { get; set; }
    /// <summary>In its own axes, or zero for the way that each weapon points.</summary>
    public Vec3 Aim { get; set; }
}

/// <summary>The whole of the sticks of a hull or a jetpack.</summary>
public record struct HullInput
{
    /// <summary>In its own axes, each from -1 to 1. Forward is -Z.</summary>
    public Vec3 Thrust { get; set; }
    public Vec3 Torque { get; set; }
    /// <summary>A bit for each weapon, which fires for as long as it is set.</summary>
    public uint Triggers { get; set; }
    /// <summary>In its own axes, or zero for the way that each weapon points.</summary>
    public Vec3 Aim { get; set; }
}
