using System;

namespace Epicycle;

/// <summary>A refusal by the server, or the loss of the connection.</summary>
public sealed class EpicycleException : Exception
{
    public EpicycleException(string reason, string message) : base(message) => Reason = reason;

    /// <summary>One of the protocol's stable names, such as <c>too_soon</c>, or <c>io_error</c> for the connection.</summary>
    public string Reason { get; }
}
