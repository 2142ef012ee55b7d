using System;

namespace Epicycle;

public sealed class ClientOptions
{
    /// <summary>HOST:PORT.</summary>
    public string Server { get; set; } = "127.0.0.1:7777";
    /// <summary>Guests have none.</summary>
    public string? Token { get; set; }
    /// <summary>Take binary snapshots by UDP, where it gets through.</summary>
    public bool Udp { get; set; } = true;
    public bool Tls { get; set; }
    /// <summary>A PEM file with an authority, or the server's own certificate. By default, the system's authorities.</summary>
    public string? TlsTrust { get; set; }
    /// <summary>After a lost connection, make another and restore the watches.</summary>
    public bool Reconnect { get; set; } = true;
    /// <summary>For connecting, and with <see cref="Reconnect"/> for taking a silent connection as lost.</summary>
    public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(15);
}
