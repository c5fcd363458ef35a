using System.Numerics;
using System.Text;
using Microsoft.Win32.SafeHandles;

namespace Kata;

/// <summary>A literal list, tuple, set, linked list or tree, by its tag. The items of a mapping are pairs.</summary>
sealed class Items(char tag, IEnumerable<object> items) : List<object>(items)
{
    public readonly char Tag = tag;

    public Items GetItems(int index) => (Items)this[index];
}

/// <summary>Ends a step with a reply other than a value.</summary>
sealed class EventException(params object[] items) : Exception
{
    public readonly object[] Items = items;
}

/// <summary>The request and reply descriptors. Input from the grader is trusted.</summary>
static class Channel
{
    public const int CallsRequest = 1, DigitBits = 15;

    public static readonly FileStream Replies = OpenDescriptor(4, FileAccess.Write);
    static readonly FileStream Requests = OpenDescriptor(3, FileAccess.ReadWrite);
    static readonly List<string> InternedStrings = [];

    public static FileStream OpenDescriptor(int number, FileAccess access) => new(new SafeFileHandle(number, ownsHandle: false), access, bufferSize: 0);

    public static void SendEvent(params object[] items)
    {
        Replies.Write(Reply.EncodeEvent(items));
        NotifyGrader();
    }

    public static void NotifyGrader() => Requests.WriteByte((byte)'.');

    /// <summary>Waits for the grader's answer.</summary>
    public static Items SendQuery(params object[] items)
    {
        Requests.Write(Reply.EncodeValue(items));
        return ReadRequest(out _, out _, out _).GetItems(0);
    }

    public static Items ReadRequest(out int kind, out int start, out int end)
    {
        BinaryReader header = ReadBytes(16);
        kind = header.ReadInt32();
        BinaryReader payload = ReadBytes(header.ReadInt32());
        (start, end) = (header.ReadInt32(), header.ReadInt32());
        InternedStrings.Clear();
        return (Items)DecodeValue(payload);
    }

    static BinaryReader ReadBytes(int count)
    {
        var bytes = new byte[count];
        if (Requests.ReadAtLeast(bytes, count, throwOnEndOfStream: false) < count) Environment.Exit(1);
        return new BinaryReader(new MemoryStream(bytes));
    }

    static object DecodeValue(BinaryReader reader)
    {
        switch ((char)reader.ReadByte())
        {
            case 'T': return true;
            case 'F': return false;
            case 'i': return reader.ReadInt32();
            case 'l': return DecodeLargeInteger(reader);
            case 'g': return reader.ReadDouble();
            case 'u': return DecodeString(reader);
            case '\xf4':
                InternedStrings.Add(DecodeString(reader));
                return InternedStrings[^1];
            case 'r': return InternedStrings[reader.ReadInt32()];
            case '[': return DecodeItems(reader, '[', reader.ReadInt32());
            case '(': return DecodeItems(reader, '(', reader.ReadInt32());
            case '<' or '>': return DecodeItems(reader, '<', reader.ReadInt32());
            case '{':
                var pairs = new Items('{', []);
                while (reader.ReadByte() != '0')
                {
                    reader.BaseStream.Position--;
                    pairs.Add(DecodeItems(reader, '(', 2));
                }
                return pairs;
            default: return null;
        }
    }

    static Items DecodeItems(BinaryReader reader, char tag, int count)
    {
        var items = new Items(tag, []) { Capacity = count };
        while (items.Count < count) items.Add(DecodeValue(reader));
        return items;
    }

    static string DecodeString(BinaryReader reader) => Encoding.UTF8.GetString(reader.ReadBytes(reader.ReadInt32()));

    static object DecodeLargeInteger(BinaryReader reader)
    {
        int signedDigitCount = reader.ReadInt32();
        BigInteger number = 0;
        for (int index = 0; index < Math.Abs(signedDigitCount); index++) number |= (BigInteger)reader.ReadUInt16() << DigitBits * index;
        number *= Math.Sign(signedDigitCount);
        return number >= long.MinValue && number <= long.MaxValue ? (object)(long)number : number;
    }
}
