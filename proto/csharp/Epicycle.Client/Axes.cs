using System.Numerics;

namespace Epicycle;

/// <summary>To and from Unity's axes: left-handed, with +Y up and +Z forward. Subtract a near origin first.</summary>
public static class UnityAxes
{
    /// <summary>Also for a velocity, a thrust or a move.</summary>
    public static Vector3 Position(Vec3 value) => new((float)value.X, (float)value.Y, (float)-value.Z);
    /// <summary>Also for a torque.</summary>
    public static Vector3 AngularVelocity(Vec3 value) => new((float)-value.X, (float)-value.Y, (float)value.Z);
    public static Quaternion Rotation(Quat value) => new((float)-value.X, (float)-value.Y, (float)value.Z, (float)value.W);

    public static Vec3 FromPosition(float x, float y, float z) => new(x, y, -z);
    public static Vec3 FromAngularVelocity(float x, float y, float z) => new(-x, -y, z);
    public static Quat FromRotation(float x, float y, float z, float w) => new(w, -x, -y, z);
}

/// <summary>To and from Godot's axes, which are Epicycle's. Subtract a near origin first.</summary>
public static class GodotAxes
{
    /// <summary>Also for a velocity, a thrust or a move.</summary>
    public static Vector3 Position(Vec3 value) => new((float)value.X, (float)value.Y, (float)value.Z);
    /// <summary>Also for a torque.</summary>
    public static Vector3 AngularVelocity(Vec3 value) => Position(value);
    public static Quaternion Rotation(Quat value) => new((float)value.X, (float)value.Y, (float)value.Z, (float)value.W);

    public static Vec3 FromPosition(float x, float y, float z) => new(x, y, z);
    public static Vec3 FromAngularVelocity(float x, float y, float z) => new(x, y, z);
    public static Quat FromRotation(float x, float y, float z, float w) => new(w, x, y, z);
}
