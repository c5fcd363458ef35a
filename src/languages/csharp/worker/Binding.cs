using System.Reflection;
using System.Text;

namespace Kata;

/// <summary>The grader's choice among the members of a receiver, or of the top level, for one operation.</summary>
sealed class Binding
{
    static readonly Dictionary<string, Binding> Bindings = [];

    readonly List<MemberInfo> members;
    readonly Items attempts, failure;

    Binding(string operation, string name, int argumentCount, string owner, List<MemberInfo> members)
    {
        Items answer = Channel.SendQuery("member", operation, name, argumentCount, owner, members.ConvertAll(Members.DescribeMember).ToArray());
        (this.members, attempts, failure) = (members, answer.GetItems(0), answer.GetItems(1));
    }

    public bool IsFound => attempts.Count > 0;

    /// <summary>Binds a name of the top level, where the methods and static fields of every type are visible.</summary>
    public static Binding BindGlobal(string operation, string name, int argumentCount)
    {
        string key = $"{operation} {name} {argumentCount}";
        if (Bindings.TryGetValue(key, out Binding binding)) return binding;
        List<MemberInfo> members = [];
        foreach (Type type in Members.ListTypes())
        {
            members.Add(type);
            if (operation == "call") members.AddRange(type.GetConstructors(Members.InstanceFlags));
            members.AddRange(Members.ListDeclaredMembers(type).FindAll(member => member is MethodInfo method ? !method.IsAbstract && operation != "get" : Members.IsStatic(member)));
        }
        return Bindings[key] = new Binding(operation, name, argumentCount, "", members);
    }

    /// <summary>Binds a member of an object, or a static one of a type.</summary>
    public static Binding BindMember(object receiver, string operation, string name, int argumentCount)
    {
        Type type = receiver as Type ?? receiver.GetType();
        string key = $"{operation} {name} {argumentCount} {type.TypeHandle.Value} {receiver is Type}";
        if (Bindings.TryGetValue(key, out Binding binding)) return binding;
        List<MemberInfo> members = [];
        for (Type owner = type; owner != null; owner = owner.BaseType) members.AddRange(Members.ListDeclaredMembers(owner));
        if (receiver is Type) members.RemoveAll(member => !Members.IsStatic(member));
        return Bindings[key] = new Binding(operation, name, argumentCount, Members.GetName(type), members);
    }

    /// <summary>Uses the first member that accepts values. Each that a call can change is replaced with its argument.</summary>
    public object InvokeMember(object receiver, List<object> values)
    {
        if (!IsFound) throw new EventException([.. failure]);
        string firstMismatch = null;
        MemberInfo unsupportedMember = null;
        foreach (Items attempt in attempts)
        {
            (MemberInfo member, bool isLenient) = (members[(int)attempt[0]], (bool)attempt[1]);
            if (member is not MethodBase callee) return member is Type ? member : AccessValue(member, receiver, values);
            if (callee is MethodInfo { IsGenericMethodDefinition: true } method) callee = Members.Instantiate(method.MakeGenericMethod, method.GetGenericArguments().Length) ?? callee;
            ParameterInfo[] parameters = callee.GetParameters();
            if (callee.ContainsGenericParameters || callee is MethodInfo { ReturnType.IsByRefLike: true } || Array.Exists(parameters, IsUnsupported))
            {
                unsupportedMember = member;
                continue;
            }
            var converter = new Arguments(isLenient);
            object[] arguments = converter.ConvertArguments(parameters, values, out string mismatch);
            int fixedCount = parameters.Length - 1;
            bool isSpread = (arguments == null || values.Count == fixedCount) && values.Count >= fixedCount && Members.IsVariadic(parameters);
            if (isSpread) arguments = converter.ConvertArguments(parameters, [.. values[..fixedCount], new Items('[', values[fixedCount..])], out mismatch);
            if (arguments == null)
            {
                firstMismatch ??= isLenient ? $"in `{Members.GetName(member)}`, {mismatch}" : null;
                continue;
            }
            try
            {
                return Members.InvokeCallee(callee, receiver, arguments);
            }
            finally
            {
                for (int index = 0; index < (isSpread ? fixedCount : values.Count); index++)
                {
                    if (values[index] is string && arguments[index] is char[] characters) values[index] = new string(characters);
                    else if (values[index] is Items || arguments[index] is StringBuilder || parameters[index].ParameterType.IsByRef) values[index] = arguments[index];
                }
            }
        }
        if (unsupportedMember != null)
        {
            string reason = $"`{Members.GetName(unsupportedMember)}` has a span, a pointer, a captured variable or a type constraint that the grader cannot supply";
            Channel.Replies.Write(Reply.EncodeEvent("unsupported", reason));
            firstMismatch = reason;
        }
        throw new EventException("signature_mismatch", firstMismatch);
    }

    /// <summary>Reflection cannot pass these. A type whose name starts with an angle bracket holds captured variables.</summary>
    static bool IsUnsupported(ParameterInfo parameter) => parameter.ParameterType is { IsByRefLike: true } or { IsPointer: true } or { Name: ['<', '>', 'c', ..] };

    static object AccessValue(MemberInfo member, object receiver, List<object> values)
    {
        if (member is FieldInfo field && values.Count == 0) return field.GetValue(receiver);
        if (member is FieldInfo { IsLiteral: false, IsInitOnly: false } writableField)
        {
            writableField.SetValue(receiver, Arguments.ConvertOrThrow(values[0], writableField.FieldType));
            return null;
        }
        var property = member as PropertyInfo;
        MethodInfo accessor = (values.Count == 0 ? property.GetMethod : property?.SetMethod)
            ?? throw new EventException("signature_mismatch", $"`{member.Name}` cannot be {(values.Count == 0 ? "read" : "assigned")}");
        if (accessor.IsPrivate && receiver != null) throw new EventException("member_not_public", member.Name, Members.GetName(member.DeclaringType));
        return Members.InvokeCallee(accessor, receiver, values.Count == 0 ? [] : [Arguments.ConvertOrThrow(values[0], property.PropertyType)]);
    }
}
