using System.Collections;
using System.Globalization;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;

namespace Kata;

/// <summary>Converts the grader's values to the solution's types. If it is lenient, a value may change its kind.</summary>
sealed class Arguments(bool isLenient)
{
    /// <summary>The result of converting a value that does not fit.</summary>
    public static readonly object Mismatch = new();
    public static readonly CultureInfo Culture = CultureInfo.InvariantCulture;
    static readonly Dictionary<string, string> NormalizedNames = [];

    public static string NormalizeName(string name) =>
        NormalizedNames.TryGetValue(name, out string normalizedName) ? normalizedName : NormalizedNames[name] = (string)Channel.SendQuery("normalize", name)[0];

    public static bool IsInstanceOf(Type type, Type definition) => type.IsGenericType && type.GetGenericTypeDefinition() == definition;

    public static BigInteger ToBigInteger(object number) =>
        number is BigInteger integer ? integer : number is long value ? value : BigInteger.Parse(((IFormattable)number).ToString("D", Culture), Culture);

    public static object ConvertOrThrow(object value, Type type)
    {
        object result = new Arguments(isLenient: true).ConvertValue(value, type);
        return result != Mismatch ? result : throw new EventException("signature_mismatch", $"the type `{FormatType(type)}` does not accept {DescribeValue(value)}");
    }

    static string FormatType(Type type) => type.HasElementType ? FormatType(type.GetElementType()) + (type.IsArray ? $"[{new string(',', type.GetArrayRank() - 1)}]" : "")
        : Members.GetName(type) + (type.IsGenericType ? $"<{string.Join(", ", type.GetGenericArguments().Select(FormatType))}>" : "");

    static string DescribeValue(object value) => value switch
    {
        null => "null",
        Items items => items.Tag == '{' ? "the given mapping" : "the given list",
        string => "the given string",
        BigInteger => "an integer of over 64 bits",
        bool or int or long or double => Convert.ToString(value, Culture),
        _ => $"an object of the type `{FormatType(value.GetType())}`",
    };

    /// <summary>Null if a value does not fit, in which case mismatch names the parameter.</summary>
    public object[] ConvertArguments(ParameterInfo[] parameters, List<object> values, out string mismatch)
    {
        var arguments = new object[parameters.Length];
        mismatch = $"there are {parameters.Length} parameter(s), but the case passes {values.Count} argument(s)";
        if (values.Count > parameters.Length) return null;
        for (int index = 0; index < parameters.Length; index++)
        {
            (ParameterInfo parameter, bool isSupplied) = (parameters[index], index < values.Count);
            Type type = parameter.ParameterType.IsByRef ? parameter.ParameterType.GetElementType() : parameter.ParameterType;
            // A null in place of a constructor's missing argument would hide a wrong signature.
            arguments[index] = isSupplied ? ConvertValue(values[index], type) : parameter.HasDefaultValue ? Type.Missing
                : parameter.Member is MethodInfo ? ConvertValue(null, type) : Mismatch;
            if (arguments[index] != Mismatch) continue;
            string problem = isSupplied ? "which does not accept " + DescribeValue(values[index]) : "but the case omits that argument; give it a default value";
            mismatch = $"parameter {index + 1} has the type `{FormatType(type)}`, {problem}";
            return null;
        }
        return arguments;
    }

    public object ConvertValue(object value, Type type)
    {
        if (value == null) return type.IsValueType && Nullable.GetUnderlyingType(type) == null ? Mismatch : null;
        if (value is Items items) return ConvertItems(items, Nullable.GetUnderlyingType(type) ?? type);
        return type.IsInstanceOfType(value) ? value : ConvertScalar(value, Nullable.GetUnderlyingType(type) ?? type);
    }

    object ConvertScalar(object value, Type type) => value switch
    {
        int number when type == typeof(long) => (long)number,
        char or StringBuilder => ConvertValue(value.ToString(), type),
        string text => isLenient ? ConvertText(text, type) : Mismatch,
        float number => ConvertValue((double)number, type),
        sbyte or byte or short or ushort or int or uint or long or ulong or BigInteger or double or decimal => ConvertNumber(value, type),
        IEnumerable items and not IDictionary when isLenient => ConvertItems(new Items('[', items.Cast<object>()), type),
        _ => Mismatch,
    };

    object ConvertNumber(object number, Type type)
    {
        bool isFloat = number is double or decimal, needsFloat = type == typeof(double) || type == typeof(float) || type == typeof(decimal);
        if (isFloat != needsFloat && !isLenient) return Mismatch;
        try
        {
            if (needsFloat) return Convert.ChangeType(number is BigInteger integer ? (double)integer : number, type, Culture);
            if (isFloat && Convert.ToDouble(number) % 1 != 0) return Mismatch;
            BigInteger value = isFloat ? new BigInteger(Convert.ToDouble(number)) : ToBigInteger(number);
            if (type == typeof(BigInteger)) return value;
            bool isIntegerType = !type.IsEnum && Type.GetTypeCode(type) is >= TypeCode.SByte and <= TypeCode.UInt64;
            return isIntegerType ? Convert.ChangeType((decimal)value, type, Culture) : Mismatch;
        }
        catch (OverflowException)
        {
            return Mismatch;
        }
    }

    static object ConvertText(string text, Type type)
    {
        if (type == typeof(char) && text.Length == 1) return text[0];
        if (type == typeof(char[])) return text.ToCharArray();
        if (type == typeof(StringBuilder)) return new StringBuilder(text);
        string[] names = type.IsEnum ? Enum.GetNames(type) : [];
        string match = names.Contains(text) ? text : names.FirstOrDefault(name => NormalizeName(name) == NormalizeName(text));
        return match == null ? Mismatch : Enum.Parse(type, match);
    }

    /// <summary>An array of the items, or Mismatch.</summary>
    object ConvertToArray(List<object> items, Type itemType)
    {
        var array = Array.CreateInstance(itemType, items.Count);
        for (int index = 0; index < items.Count; index++)
        {
            object item = ConvertValue(items[index], itemType);
            if (item == Mismatch) return Mismatch;
            array.SetValue(item, index);
        }
        return array;
    }

    object ConvertItems(Items items, Type type)
    {
        if (type.IsSZArray) return isLenient || items.Tag is '[' or '(' ? ConvertToArray(items, type.GetElementType()) : Mismatch;
        if (type.IsArray) return type.GetArrayRank() == 2 ? ConvertToMatrix(items, type.GetElementType()) : Mismatch;
        if (type == typeof(object)) type = items.Tag == '{' ? typeof(Dictionary<object, object>) : items.Tag == '<' ? typeof(HashSet<object>) : typeof(List<object>);
        bool isLinked = items.Tag is 'L' or 'B', isSolutionType = Members.IsSolutionType(type);
        if (isSolutionType && (isLinked || isLenient && items.Tag == '[') && Nodes.FindShape(type, isLinked ? $"{items.Tag}" : "") is { } nodes) return nodes.LinkNodes(items);
        bool isRecord = isSolutionType || typeof(ITuple).IsAssignableFrom(type) || IsInstanceOf(type, typeof(KeyValuePair<,>));
        return isRecord ? ConvertRecord(items, type) : ConvertCollection(items, type);
    }

    object ConvertToMatrix(Items items, Type itemType)
    {
        if (ConvertToArray(items, itemType.MakeArrayType()) is not Array[] rows || rows.Any(row => row == null || row.Length != rows[0].Length)) return Mismatch;
        var matrix = Array.CreateInstance(itemType, rows.Length, rows.Length == 0 ? 0 : rows[0].Length);
        for (int row = 0; row < rows.Length; row++)
        {
            for (int column = 0; column < rows[row].Length; column++) matrix.SetValue(rows[row].GetValue(column), row, column);
        }
        return matrix;
    }

    /// <summary>A standard collection, from its constructor that takes a sequence.</summary>
    object ConvertCollection(Items items, Type type)
    {
        Type[] itemTypes = type.GenericTypeArguments;
        if (itemTypes.Length is not (1 or 2) || !typeof(IEnumerable).IsAssignableFrom(type)) return Mismatch;
        Type[] definitions = itemTypes.Length == 2 ? [typeof(Dictionary<,>)] : items.Tag == '<' ? [typeof(HashSet<>), typeof(List<>)] : [typeof(List<>), typeof(HashSet<>)];
        if (type.IsInterface) type = definitions.Select(definition => definition.MakeGenericType(itemTypes)).FirstOrDefault(type.IsAssignableFrom, type);
        bool isSet = type.Name.Contains("Set`"), isMap = itemTypes.Length == 2;
        if (isMap != (items.Tag == '{') && !(isLenient && !isMap) || !isLenient && isSet != (items.Tag == '<')) return Mismatch;
        Type itemType = isMap ? typeof(KeyValuePair<,>).MakeGenericType(itemTypes) : itemTypes[0];
        object source = ConvertToArray(items, itemType);
        if (source == Mismatch) return Mismatch;
        try
        {
            if (isMap) source = Activator.CreateInstance(typeof(Dictionary<,>).MakeGenericType(itemTypes), [source]);
            return source.GetType() == type ? source : Activator.CreateInstance(type, [source]);
        }
        catch (Exception error) when (error is MissingMethodException or TargetInvocationException)
        {
            return Mismatch;
        }
    }

    /// <summary>From a constructor that takes the items, or else by setting every field.</summary>
    object ConvertRecord(Items items, Type type)
    {
        List<object> OrderValues(IEnumerable<string> names) => items.Tag != '{' ? items
            : [.. names.SelectMany(name => items.Cast<Items>().Where(pair => pair[0] is string key && NormalizeName(key) == NormalizeName(name)).Select(pair => pair[1]))];
        if (type.IsEnum || type.IsAbstract) return Mismatch;
        foreach (ConstructorInfo constructor in type.GetConstructors(Members.InstanceFlags))
        {
            ParameterInfo[] parameters = constructor.GetParameters();
            List<object> values = parameters.Length == items.Count ? OrderValues(parameters.Select(parameter => parameter.Name)) : null;
            if (values?.Count == items.Count && ConvertArguments(parameters, values, out _) is { } arguments) return Members.InvokeCallee(constructor, null, arguments);
        }
        List<FieldInfo> fields = Members.ListInstanceFields(type);
        List<object> fieldValues = OrderValues(fields.Select(Members.GetName));
        if (fields.Count != items.Count || fieldValues.Count != items.Count) return Mismatch;
        object record = Members.CreateBlankInstance(type);
        for (int index = 0; index < fields.Count; index++)
        {
            object value = ConvertValue(fieldValues[index], fields[index].FieldType);
            if (value == Mismatch) return Mismatch;
            fields[index].SetValue(record, value);
        }
        return record;
    }
}
