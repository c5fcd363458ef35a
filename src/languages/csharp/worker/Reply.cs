using System.Collections;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Text;

namespace Kata;

/// <summary>A result or an event, in the grader's encoding.</summary>
sealed class Reply() : BinaryWriter(new MemoryStream())
{
    const int HeaderBytes = 5;
    /// <summary>The result of a void method.</summary>
    public static readonly object Void = new();
    /// <summary>The setup request replaces these limits.</summary>
    public static int MaxBytes = 1 << 10, MaxValues, MaxDepth = 10;

    public static byte[] EncodeValue(object value) => EncodeFrame([], value);

    public static byte[] EncodeEvent(params object[] items) => EncodeFrame("!"u8, items);

    static byte[] EncodeFrame(ReadOnlySpan<byte> prefix, object value)
    {
        var reply = new Reply();
        reply.WriteHeader('s', 0);
        reply.OutStream.Write(prefix);
        reply.WriteValue(value, 0);
        reply.CheckLimits(0);
        reply.PatchHeader(HeaderBytes, (int)reply.OutStream.Length - HeaderBytes);
        return ((MemoryStream)reply.OutStream).ToArray();
    }

    void CheckLimits(int depth, int pendingByteCount = 0)
    {
        if (depth > MaxDepth || OutStream.Length + pendingByteCount > MaxBytes + HeaderBytes) throw new EventException("result_too_large");
    }

    void WriteTag(char tag) => Write((byte)tag);

    /// <summary>Returns the header's end offset, for PatchHeader.</summary>
    long WriteHeader(char tag, int number)
    {
        WriteTag(tag);
        Write(number);
        return OutStream.Position;
    }

    void PatchHeader(long headerEnd, int number)
    {
        OutStream.Position = headerEnd - sizeof(int);
        Write(number);
        OutStream.Position = OutStream.Length;
    }

    void WriteValue(object value, int depth)
    {
        CheckLimits(depth);
        switch (value)
        {
            case null: WriteTag('N'); break;
            case bool flag: WriteTag(flag ? 'T' : 'F'); break;
            case int number: WriteHeader('i', number); break;
            case string or char or StringBuilder: WriteText('u', value.ToString()); break;
            case double number:
                WriteTag('g');
                Write(number);
                break;
            case Items { Tag: '{' } pairs:
                WriteTag('{');
                foreach (Items pair in pairs) foreach (object part in pair) WriteValue(part, depth + 1);
                WriteTag('0');
                break;
            case Items items: WriteItems(items.Tag, items, depth); break;
            case Array { Rank: 1 } array: WriteItems('[', array, depth); break;
            default:
                if (value == Void) WriteTag('U');
                else WriteUncommonValue(value, value.GetType(), depth);
                break;
        }
    }

    /// <summary>It is separate so that most processes neither compile it nor load the types that it names.</summary>
    void WriteUncommonValue(object value, Type type, int depth)
    {
        if (value is Enum)
        {
            WriteText('E', value.ToString());
            WriteTag('N');
        }
        else if (value is sbyte or byte or short or ushort or uint or long or ulong or nint or Int128 or UInt128 or BigInteger) WriteInteger(value);
        // Convert through the decimal form, so that 0.1f becomes 0.1.
        else if (value is float or Half) WriteValue(double.Parse(((IFormattable)value).ToString("R", Arguments.Culture), Arguments.Culture), depth);
        else if (value is decimal number) WriteValue(number % 1 == 0 ? new BigInteger(number) : (object)(double)number, depth);
        else if (value is Array array) WriteValue(NestArray(array, []), depth);
        else if (value is ITuple tuple) WriteItems('(', Enumerable.Range(0, tuple.Length).Select(index => tuple[index]), depth);
        else if (Arguments.IsInstanceOf(type, typeof(KeyValuePair<,>))) WriteValue(SplitPair(value), depth);
        else if (Members.IsSolutionType(type) && Nodes.FindShape(type, "result") is { } nodes) WriteValue(nodes.ListValues(value), depth);
        else if (value is IEnumerable items)
        {
            bool HasInterface(Type definition) => type.GetInterfaces().Any(candidate => Arguments.IsInstanceOf(candidate, definition));
            if (HasInterface(typeof(IReadOnlyDictionary<,>)) || value is IDictionary) WriteValue(new Items('{', items.Cast<object>().Select(SplitPair)), depth);
            else WriteItems(HasInterface(typeof(ISet<>)) ? '<' : value is IEnumerator ? '*' : '[', items, depth);
        }
        else if (Members.IsSolutionType(type) && Members.ListInstanceFields(type) is [_, ..] fields)
        {
            WriteText('R', Members.GetName(type));
            WriteValue(new Items('{', fields.Select(field => new Items('(', [Members.GetName(field), field.GetValue(value)]))), depth);
        }
        else WriteText('?', $"<a {Members.GetName(type)}>");
    }

    static Items SplitPair(object pair) => new('(', [pair.GetType().GetProperty("Key").GetValue(pair), pair.GetType().GetProperty("Value").GetValue(pair)]);

    static object NestArray(Array array, int[] indices) => indices.Length == array.Rank ? array.GetValue(indices)
        : new Items('[', Enumerable.Range(0, array.GetLength(indices.Length)).Select(index => NestArray(array, [.. indices, index])));

    void WriteInteger(object value)
    {
        BigInteger number = Arguments.ToBigInteger(value);
        if (number >= int.MinValue && number <= int.MaxValue)
        {
            WriteHeader('i', (int)number);
            return;
        }
        byte[] bytes = [.. BigInteger.Abs(number).ToByteArray(), 0, 0, 0];
        int digitCount = (int)((BigInteger.Abs(number).GetBitLength() + Channel.DigitBits - 1) / Channel.DigitBits);
        WriteHeader('l', digitCount * number.Sign);
        for (int bitIndex = 0; bitIndex < digitCount * Channel.DigitBits; bitIndex += Channel.DigitBits)
        {
            Write((ushort)(BitConverter.ToUInt32(bytes, bitIndex / 8) >> bitIndex % 8 & (1 << Channel.DigitBits) - 1));
        }
    }

    /// <summary>The standard encoder would turn a lone surrogate into U+FFFD, which could equal the expected value.</summary>
    void WriteText(char tag, string text)
    {
        CheckLimits(0, text.Length);
        long headerEnd = WriteHeader(tag, 0);
        var bytes = new byte[3 * text.Length];
        for (ReadOnlySpan<char> rest = text; !rest.IsEmpty;)
        {
            System.Text.Unicode.Utf8.FromUtf16(rest, bytes, out int charCount, out int byteCount, replaceInvalidSequences: false);
            OutStream.Write(bytes, 0, byteCount);
            if (charCount == rest.Length) break;
            int surrogate = rest[charCount];
            OutStream.Write([0xed, (byte)(0x80 | surrogate >> 6 & 0x3f), (byte)(0x80 | surrogate & 0x3f)]);
            rest = rest[(charCount + 1)..];
        }
        PatchHeader(headerEnd, (int)(OutStream.Length - headerEnd));
    }

    void WriteItems(char tag, IEnumerable items, int depth)
    {
        long headerEnd = WriteHeader(tag, 0);
        int count = 0;
        foreach (object item in items)
        {
            WriteValue(item, depth + 1);
            count++;
        }
        PatchHeader(headerEnd, count);
    }
}
