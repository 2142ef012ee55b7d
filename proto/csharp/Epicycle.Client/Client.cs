using System;
using System.Collections.Generic;
using System.Globalization;
using System.Threading.Tasks;
using Epicycle.Protocol;

namespace Epicycle;

/// <summary>
/// A session with a server. Nothing happens but in <see cref="Poll"/>: it completes the tasks and raises the events, on
/// the caller's thread. Use a client from one thread at a time.
/// </summary>
public sealed partial class Client : IDisposable
{
    private readonly ClientHandle handle;
    private readonly ReplicaHandle replicaHandle;
    private readonly Dictionary<ulong, IPendingCall> pending = new();
    private readonly TaskCompletionSource<Welcome> ready = new();
    private EpicycleException? ending;

    /// <summary>Starts to connect, and returns at once.</summary>
    public unsafe Client(ClientOptions options)
    {
        Native.RequireSupport();
        Native.Error error;
        fixed (byte* server = Native.Encode(options.Server), token = Native.Encode(options.Token), trust = Native.Encode(options.TlsTrust))
        {
            var native = new Native.Options
            {
                Server = server,
                Token = token,
                Udp = options.Udp,
                TimeoutMs = (int)Math.Min(options.Timeout.TotalMilliseconds, int.MaxValue),
                Tls = options.Tls,
                TlsTrust = trust,
                Reconnect = options.Reconnect,
            };
            handle = Native.ep_client_open(&native, &error);
        }
        if (handle.IsInvalid)
        {
            throw Native.ToException(&error);
        }
        replicaHandle = new ReplicaHandle(handle);
        Replica = new Replica(replicaHandle);
    }

    /// <summary>At the first connection and at each later one, with the watches restored.</summary>
    public event Action<Welcome>? Connected;
    /// <summary>The connection was lost, and another is being sought.</summary>
    public event Action<EpicycleException>? Disconnected;
    /// <summary>For good: the first attempt failed, or there was a kick or a refusal that trying again cannot mend.</summary>
    public event Action<EpicycleException>? Closed;
    /// <summary>The player has gone to the node of a cluster at this HOST:PORT, and the client is following by itself.</summary>
    public event Action<string>? Moved;

    private interface IPendingCall
    {
        void Succeed(JsonValue result);
        void Fail(EpicycleException error);
    }

    /// <summary>It completes at the first connection, or fails with the reason that there is none.</summary>
    public Task<Welcome> Ready => ready.Task;
    /// <summary>The result of the last <c>hello</c>.</summary>
    public Welcome? Welcome { get; private set; }
    /// <summary>The id of the player's entity in that, or 0.</summary>
    public ulong Entity { get; private set; }
    public bool IsConnected { get; private set; }
    /// <summary>Whether the last packet of a binary snapshot came by UDP.</summary>
    public bool UsesUdp { get; private set; }
    public Replica Replica { get; }
    public WorldEvents Events { get; } = new();

    /// <summary>Takes all that has arrived, after waiting at most so long for the first of it. False once it has closed.</summary>
    public unsafe bool Poll(int timeoutMs = 0)
    {
        for (; ending == null; timeoutMs = 0)
        {
            Native.Message* message = Native.ep_client_poll(handle, timeoutMs);
            if (message->Kind == Native.MessageKind.None)
            {
                return true;
            }
            Take(message);
        }
        return false;
    }

    /// <summary>Calls any method by name. A call is never sent twice: give a command a key to repeat it safely.</summary>
    public Task<JsonValue> CallAsync(string method, JsonValue? parameters = null) => Call(method, parameters, static json => json);

    /// <summary>Replaces the token that the next reconnection will use.</summary>
    public unsafe void SetToken(string? token)
    {
        fixed (byte* text = Native.Encode(token))
        {
            Native.ep_client_set_token(handle, text);
        }
    }

    /// <summary>Closes the connection, and fails the calls that are waiting.</summary>
    public void Dispose()
    {
        replicaHandle.Dispose();
        handle.Dispose();
        End(ending ?? new EpicycleException("io_error", "the client was closed"));
    }

    private unsafe Task<T> Call<T>(string method, JsonValue? parameters, Func<JsonValue, T> read)
    {
        if (ending != null)
        {
            return Task.FromException<T>(ending);
        }
        Native.Error error;
        ulong request;
        fixed (byte* name = Native.Encode(method), json = Native.Encode(parameters?.ToString()))
        {
            request = Native.ep_client_send(handle, name, json, &error);
        }
        if (request == 0)
        {
            return Task.FromException<T>(Native.ToException(&error));
        }
        var call = new PendingCall<T>(read);
        pending.Add(request, call);
        return call.Task;
    }

    // Each case copies what it needs before it runs the game's code, which may poll again or dispose of the client.
    private unsafe void Take(Native.Message* message)
    {
        switch (message->Kind)
        {
            case Native.MessageKind.BinarySnapshot:
                UsesUdp = message->CameByUdp;
                break;
            case Native.MessageKind.Result:
                TakeCall(message->Request)?.Succeed(JsonOf(message));
                break;
            case Native.MessageKind.Error:
                TakeCall(message->Request)?.Fail(Native.ToException(&message->Error));
                break;
            case Native.MessageKind.Event when Events.HasHandlers:
                Events.Raise(new WorldEvent(JsonOf(message)));
                break;
            case Native.MessageKind.JsonSnapshot:
                Notify("snapshot", JsonOf(message));
                break;
            case Native.MessageKind.Notification:
                TakeNotification(JsonOf(message));
                break;
            case Native.MessageKind.Connected:
                TakeWelcome(new Welcome(JsonOf(message)));
                break;
            case Native.MessageKind.Disconnected:
                IsConnected = false;
                Disconnected?.Invoke(Native.ToException(&message->Error));
                break;
            case Native.MessageKind.Closed:
                EpicycleException why = Native.ToException(&message->Error);
                End(why);
                Closed?.Invoke(why);
                break;
        }
    }

    private static unsafe JsonValue JsonOf(Native.Message* message) => JsonValue.Parse(Native.Decode(message->Json));

    private IPendingCall? TakeCall(ulong request)
    {
        // Replies come in order, so one to a request too large to read, which has no number, is for the oldest.
        if (request == 0 && pending.Count > 0)
        {
            request = System.Linq.Enumerable.Min(pending.Keys, static number => number);
        }
        return pending.Remove(request, out IPendingCall? call) ? call : null;
    }

    private void TakeNotification(JsonValue notification)
    {
        string method = notification["method"].AsString() ?? "";
        if (method == "moved")
        {
            Moved?.Invoke(notification["params"]["server"].AsString() ?? "");
        }
        else
        {
            Notify(method, notification["params"]);
        }
    }

    private void TakeWelcome(Welcome welcome)
    {
        Welcome = welcome;
        Entity = ulong.TryParse(welcome.Entity, NumberStyles.None, CultureInfo.InvariantCulture, out ulong id) ? id : 0;
        IsConnected = true;
        ready.TrySetResult(welcome);
        Connected?.Invoke(welcome);
    }

    private void End(EpicycleException why)
    {
        ending = why;
        IsConnected = false;
        var calls = new List<IPendingCall>(pending.Values);
        pending.Clear();
        ready.TrySetException(why);
        calls.ForEach(call => call.Fail(why));
    }

    private sealed class PendingCall<T> : TaskCompletionSource<T>, IPendingCall
    {
        private readonly Func<JsonValue, T> read;

        public PendingCall(Func<JsonValue, T> read) => this.read = read;

        public void Succeed(JsonValue result) => SetResult(read(result));
        public void Fail(EpicycleException error) => SetException(error);
    }
}
