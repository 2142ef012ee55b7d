using System;
using System.Collections.Generic;
using System.Text;

namespace Epicycle;

/// <summary>Gives the same string for the same C text, so that a frame's id is not allocated again in every picture.</summary>
internal sealed unsafe class NameCache
{
    private const int MostNames = 4096;
    private const ulong FnvBasis = 14695981039346656037;
    private const ulong FnvPrime = 1099511628211;

    private readonly Dictionary<ulong, (byte[] Bytes, string Text)> names = new();

    public string Get(byte* text)
    {
        ulong hash = FnvBasis;
        int length = 0;
        for (; text[length] != 0; length++)
        {
            hash = (hash ^ text[length]) * FnvPrime;
        }
        var bytes = new ReadOnlySpan<byte>(text, length);
        if (!names.TryGetValue(hash, out var name) || !bytes.SequenceEqual(name.Bytes))
        {
            if (names.Count >= MostNames)
            {
                names.Clear();
            }
            names[hash] = name = (bytes.ToArray(), Encoding.UTF8.GetString(bytes));
        }
        return name.Text;
    }
}
