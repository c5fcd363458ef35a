using System.Collections;
using System.Reflection;

namespace Kata;

/// <summary>Interprets the instructions of steps. docs/protocol.md lists the operations.</summary>
sealed class Steps(Items targetNames)
{
    readonly Dictionary<object, object> variables = [];

    public object CallFunction(List<object> arguments) => Binding.BindGlobal("function", (string)targetNames[0], arguments.Count).InvokeMember(null, arguments);

    public object RunStep(Items instructions)
    {
        variables[""] = Reply.Void;
        foreach (Items instruction in instructions)
        {
            (Items operands, Items variableIndices) = (instruction.GetItems(3), instruction.GetItems(4));
            List<object> values = [.. operands];
            foreach (int index in variableIndices) values[index] = variables.GetValueOrDefault(operands[index]) is var value && value != Reply.Void ? value : null;
            object result;
            try
            {
                result = RunInstruction((string)instruction[0], (string)instruction[2], values);
            }
            finally
            {
                foreach (int index in variableIndices) variables[operands[index]] = values[index];
            }
            variables[instruction[1]] = result;
        }
        return variables.GetValueOrDefault("", Reply.Void);
    }

    object RunInstruction(string operation, string name, List<object> values)
    {
        switch (operation)
        {
            case "reset":
                variables.Clear();
                return null;
            case "copy": return values[0];
            case "list": return new Items('[', values);
            case "tuple" or "fraction": return new Items('(', values);
            case "set": return new Items('<', values);
            case "linked_list": return new Items('L', values);
            case "tree": return new Items('B', values);
            case "dict": return new Items('{', values.Chunk(2).Select(pair => new Items('(', pair)));
            case "call" when name == "": return CallFunction(values);
            case "call" when values.Count == 0 && FindDefaultStruct(name) is { } value: return value;
            case "get" or "call": return Binding.BindGlobal(operation, name, values.Count).InvokeMember(null, values);
            case "equals": return AreEqual(values[0], values[1]);
        }
        if (values[0] is Items) values[0] = Arguments.ConvertOrThrow(values[0], typeof(object));
        List<object> arguments = values[1..];
        try
        {
            return RunReceiverOperation(operation, name, values[0], arguments);
        }
        finally
        {
            for (int index = 0; index < arguments.Count; index++) values[index + 1] = arguments[index];
        }
    }

    /// <summary>Reflection does not list a struct's implicit constructor.</summary>
    static object FindDefaultStruct(string name) =>
        Members.ListTypes().Find(type => type.IsValueType && Members.GetName(type) == name) is { } type ? Members.CreateBlankInstance(type) : null;

    static object RunReceiverOperation(string operation, string name, object receiver, List<object> values)
    {
        if (operation == "str") return receiver?.ToString() ?? "";
        if (receiver == null) throw new EventException("member_not_found", name == "" ? operation : name, "null", Array.Empty<object>());
        if (operation.EndsWith("_item", StringComparison.Ordinal) && !Members.IsSolutionType(receiver.GetType()))
        {
            if (receiver is IDictionary map && values.Count == 1) return map.Values.Cast<object>().ElementAt(FindIndex(map.Keys, values[0]));
            if (receiver is System.Runtime.CompilerServices.ITuple tuple && values.Count == 1) return tuple[FindIndex(tuple.Length, values[0])];
            if (receiver is IEnumerable sequence and not Array { Rank: > 1 } && values.Count == 1)
            {
                IList list = sequence as IList ?? sequence.Cast<object>().ToArray();
                return list[FindIndex(list.Count, values[0])];
            }
            if (receiver is IList { Count: var count }) values = [FindIndex(count, values[0]), .. values[1..]];
            if (receiver is Array { Rank: 1 } array)
            {
                array.SetValue(Arguments.ConvertOrThrow(values[1], array.GetType().GetElementType()), (int)values[0]);
                return null;
            }
        }
        Binding binding = Binding.BindMember(receiver, operation, name, values.Count);
        if (operation == "len" && !binding.IsFound && receiver is IEnumerable items && !Members.IsSolutionType(receiver.GetType())) return items.Cast<object>().Count();
        return binding.InvokeMember(receiver is Type ? null : receiver, values);
    }

    /// <summary>domain is a sequence's length or a mapping's keys.</summary>
    static int FindIndex(object domain, object key)
    {
        Items answer = Channel.SendQuery("index", domain, key);
        return answer[0] is int index ? index : throw new EventException([.. answer.GetItems(1)]);
    }

    static object AreEqual(object left, object right)
    {
        if (left is null or Enum || !Members.IsSolutionType(left.GetType())) return Equals(left, right) || (bool)Channel.SendQuery("equals", left, right, false)[0];
        Type[] types = [left.GetType(), right?.GetType() ?? left.GetType()];
        MethodInfo equality = types[0].GetMethod("op_Equality", BindingFlags.Public | BindingFlags.Static | BindingFlags.FlattenHierarchy, types);
        return equality != null ? Members.InvokeCallee(equality, null, [left, right]) : Binding.BindMember(left, "equals", "", 1).InvokeMember(left, [right]);
    }
}
