using System;

namespace Epicycle;

/// <summary>A vector in Epicycle's axes: right-handed, with +Y up and -Z forward.</summary>
public readonly record struct Vec3
{
    public Vec3(double x, double y, double z) => (X, Y, Z) = (x, y, z);

    public double X { get; }
    public double Y { get; }
    public double Z { get; }
    public double Length => Math.Sqrt(X * X + Y * Y + Z * Z);

    public static Vec3 operator +(Vec3 a, Vec3 b) => new(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
    public static Vec3 operator -(Vec3 a, Vec3 b) => new(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
    public static Vec3 operator *(Vec3 a, double by) => new(a.X * by, a.Y * by, a.Z * by);

    public static Vec3 Cross(Vec3 a, Vec3 b) => new(a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X);

    public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
}

/// <summary>A Hamilton quaternion. Engines put W last.</summary>
public readonly record struct Quat
{
    public Quat(double w, double x, double y, double z) => (W, X, Y, Z) = (w, x, y, z);

    public static Quat Identity => new(1, 0, 0, 0);

    public double W { get; }
    public double X { get; }
    public double Y { get; }
    public double Z { get; }

    public Vec3 Rotate(Vec3 vector)
    {
        var axis = new Vec3(X, Y, Z);
        Vec3 twice = Vec3.Cross(axis, vector) * 2;
        return vector + twice * W + Vec3.Cross(axis, twice);
    }

    public override string ToString() => FormattableString.Invariant($"({W}; {X}, {Y}, {Z})");
}

/// <summary>Where something is and how it moves. All four are in the axes of one frame.</summary>
public readonly struct FramePose
{
    public FramePose(Vec3 position, Quat orientation, Vec3 velocity = default, Vec3 angularVelocity = default) =>
        (Position, Velocity, Orientation, AngularVelocity) = (position, velocity, orientation, angularVelocity);

    public Vec3 Position { get; }
    public Vec3 Velocity { get; }
    public Quat Orientation { get; }
    public Vec3 AngularVelocity { get; }
}
