using System.Reflection;

namespace Kata;

/// <summary>A class of the student's whose objects form a linked list or a binary tree.</summary>
sealed class Nodes(Type type, char tag, FieldInfo valueField, FieldInfo[] linkFields)
{
    /// <summary>The value is null for a class that is no node.</summary>
    static readonly Dictionary<(Type, string), Nodes> Shapes = [];

    /// <summary>Null unless the grader finds type to be a node for usage, as a `node` query defines that.</summary>
    public static Nodes FindShape(Type type, string usage)
    {
        if (Shapes.TryGetValue((type, usage), out Nodes nodes)) return nodes;
        List<FieldInfo> fields = Members.ListInstanceFields(type);
        object[] DescribeField(FieldInfo field) =>
            [Arguments.NormalizeName(Members.GetName(field)), field.FieldType == typeof(object) ? null : field.FieldType.IsAssignableFrom(type)];
        Items shape = Channel.SendQuery("node", usage, new[] { new object[] { Members.GetName(type), fields.Select(DescribeField).ToArray() } });
        return Shapes[(type, usage)] = shape.Count == 0 ? null
            : new Nodes(type, ((string)shape[1])[0], fields[(int)shape[2]], [.. shape.GetItems(3).Select(index => fields[(int)index])]);
    }

    /// <summary>The root of the nodes that hold values, which are in level order for a tree; or Arguments.Mismatch.</summary>
    public object LinkNodes(List<object> values)
    {
        List<object> nodes = [];
        foreach (object value in values)
        {
            nodes.Add(value == null && tag == 'B' ? null : Members.CreateBlankInstance(type));
            if (nodes[^1] == null) continue;
            object convertedValue = new Arguments(isLenient: true).ConvertValue(value, valueField.FieldType);
            if (convertedValue == Arguments.Mismatch) return convertedValue;
            valueField.SetValue(nodes[^1], convertedValue);
        }
        int childIndex = 1;
        foreach (object node in nodes)
        {
            foreach (FieldInfo link in node == null ? [] : linkFields) link.SetValue(node, childIndex < nodes.Count ? nodes[childIndex++] : null);
        }
        return nodes.FirstOrDefault();
    }

    public Items ListValues(object root)
    {
        var values = new Items(tag, []);
        List<object> nodes = [root];
        for (int index = 0; index < nodes.Count; index++)
        {
            if (index > Reply.MaxValues) throw new EventException("result_too_large");
            object node = nodes[index];
            if (node != null || tag == 'B') values.Add(node == null ? null : valueField.GetValue(node));
            foreach (FieldInfo link in node == null ? [] : linkFields) nodes.Add(link.GetValue(node));
        }
        return values;
    }
}
