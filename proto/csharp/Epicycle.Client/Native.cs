using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Epicycle;

/// <summary>The C library, as its headers declare it. The layouts are those of a 64-bit process.</summary>
internal static unsafe class Native
{
    public const int FrameIdSize = 96;
    private const string Library = "epicycle-client";

    public enum MessageKind
    {
        None,
        Result,
        Error,
        Event,
        JsonSnapshot,
        BinarySnapshot,
        Notification,
        Closed,
        Connected,
        Disconnected,
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Error
    {
        public int Reason;
        public fixed byte Path[128];
        public fixed byte Message[384];
    }

    [StructLayout(LayoutKind.Explicit, Size = 104)]
    public struct Options
    {
        [FieldOffset(0)] public byte* Server;
        [FieldOffset(8)] public byte* Token;
        [FieldOffset(16)] public bool Udp;
        [FieldOffset(20)] public int TimeoutMs;
        [FieldOffset(24)] public bool Tls;
        [FieldOffset(32)] public byte* TlsTrust;
        [FieldOffset(40)] public bool Reconnect;
    }

    [StructLayout(LayoutKind.Explicit)]
    public struct Message
    {
        [FieldOffset(0)] public MessageKind Kind;
        [FieldOffset(8)] public ulong Request;
        [FieldOffset(16)] public byte* Json;
        [FieldOffset(24)] public Error Error;
        [FieldOffset(560)] public bool CameByUdp;
    }

    [StructLayout(LayoutKind.Explicit, Size = 240)]
    public struct Sighting
    {
        [FieldOffset(0)] public fixed byte Frame[FrameIdSize];
        [FieldOffset(96)] public MotionKind Motion;
        [FieldOffset(104)] public FramePose Pose;
    }

    [StructLayout(LayoutKind.Explicit, Size = 328)]
    public struct Shot
    {
        [FieldOffset(0)] public ulong Id;
        [FieldOffset(8)] public ulong Shooter;
        [FieldOffset(16)] public byte* Weapon;
        [FieldOffset(24)] public Sighting Where;
        [FieldOffset(264)] public bool IsBeam;
        [FieldOffset(272)] public Vec3 End;
    }

    [StructLayout(LayoutKind.Explicit, Size = 120)]
    public struct Input
    {
        [FieldOffset(0)] public ulong Entity;
        [FieldOffset(8)] public bool Walks;
        [FieldOffset(16)] public Vec3 Move;
        [FieldOffset(40)] public Vec3 Torque;
        [FieldOffset(64)] public bool Run;
        [FieldOffset(65)] public bool Jump;
        [FieldOffset(66)] public bool Turns;
        [FieldOffset(72)] public double YawDeg;
        [FieldOffset(80)] public double PitchDeg;
        [FieldOffset(88)] public uint Triggers;
        [FieldOffset(92)] public System.Numerics.Vector3 Aim;
    }

    [DllImport(Library)] public static extern byte* ep_reason_name(int reason);
    [DllImport(Library)] public static extern ClientHandle ep_client_open(Options* options, Error* error);
    [DllImport(Library)] public static extern void ep_client_close(IntPtr client);
    [DllImport(Library)] public static extern void ep_client_set_token(ClientHandle client, byte* token);
    [DllImport(Library)] public static extern ulong ep_client_send(ClientHandle client, byte* method, byte* json, Error* error);
    [DllImport(Library)] public static extern Message* ep_client_poll(ClientHandle client, int timeoutMs);
    [DllImport(Library)] public static extern IntPtr ep_client_replica(ClientHandle client);

    // A C bool is one byte, which is not the default for a .NET one.
    [DllImport(Library)] public static extern double ep_replica_time(ReplicaHandle replica);
    [DllImport(Library)] public static extern double ep_replica_round_trip(ReplicaHandle replica);
    [DllImport(Library)] public static extern double ep_replica_correction(ReplicaHandle replica);
    [DllImport(Library)] public static extern nuint ep_replica_entities(ReplicaHandle replica, ulong* ids, nuint capacity);
    [DllImport(Library)] public static extern nuint ep_replica_shots(ReplicaHandle replica, Shot* shots, nuint capacity);
    [DllImport(Library)] public static extern byte* ep_replica_facts(ReplicaHandle replica, ulong entity);
    [DllImport(Library)] public static extern byte ep_replica_get(ReplicaHandle replica, ulong entity, byte* frame, Sighting* seen);
    [DllImport(Library)] public static extern byte ep_replica_predict(ReplicaHandle replica, ulong entity, Sighting* seen);
    [DllImport(Library)] public static extern byte ep_replica_part(ReplicaHandle replica, ulong hull, byte* part, FramePose* pose);
    [DllImport(Library)] public static extern byte ep_replica_matrix(ReplicaHandle replica, Sighting* seen, Sighting* camera, float* matrix);
    [DllImport(Library)] public static extern void ep_replica_input(ReplicaHandle replica, Input* input);

    [DllImport(Library)] public static extern SamplerHandle ep_terrain_sampler_create(byte* definition, Error* error);
    [DllImport(Library)] public static extern void ep_terrain_sampler_destroy(IntPtr sampler);

    [DllImport(Library)]
    public static extern byte ep_terrain_sampler_get(
        SamplerHandle sampler, byte* body, Vec3* directions, TerrainPoint* points, nuint count, Error* error);

    public static void RequireSupport()
    {
        if (!Environment.Is64BitProcess)
        {
            throw new PlatformNotSupportedException("Epicycle.Client needs a 64-bit process");
        }
    }

    /// <summary>UTF-8 with a zero after it. Null stays null.</summary>
    public static byte[]? Encode(string? text) => text == null ? null : Encoding.UTF8.GetBytes(text + '\0');

    /// <summary>The same into a buffer, with no allocation. False if it does not fit.</summary>
    public static bool TryEncode(string text, byte* buffer, int size)
    {
        if (Encoding.UTF8.GetByteCount(text) >= size)
        {
            return false;
        }
        buffer[Encoding.UTF8.GetBytes(text, new Span<byte>(buffer, size))] = 0;
        return true;
    }

    public static string Decode(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text) ?? "";

    public static EpicycleException ToException(Error* error) =>
        new(Decode(ep_reason_name(error->Reason)), Decode(error->Message));
}
