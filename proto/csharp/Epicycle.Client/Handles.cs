using Microsoft.Win32.SafeHandles;

namespace Epicycle;

internal sealed class ClientHandle : SafeHandleZeroOrMinusOneIsInvalid
{
    public ClientHandle() : base(ownsHandle: true)
    {
    }

    protected override bool ReleaseHandle()
    {
        Native.ep_client_close(handle);
        return true;
    }
}

/// <summary>A replica belongs to its client, so this keeps that alive for as long as it is open.</summary>
internal sealed class ReplicaHandle : SafeHandleZeroOrMinusOneIsInvalid
{
    private readonly ClientHandle owner;

    public ReplicaHandle(ClientHandle client) : base(ownsHandle: true)
    {
        bool isAdded = false;
        owner = client;
        owner.DangerousAddRef(ref isAdded);
        SetHandle(Native.ep_client_replica(owner));
    }

    protected override bool ReleaseHandle()
    {
        owner.DangerousRelease();
        return true;
    }
}

internal sealed class SamplerHandle : SafeHandleZeroOrMinusOneIsInvalid
{
    public SamplerHandle() : base(ownsHandle: true)
    {
    }

    protected override bool ReleaseHandle()
    {
        Native.ep_terrain_sampler_destroy(handle);
        return true;
    }
}
