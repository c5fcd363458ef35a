using System.Reflection;
using System.Runtime.CompilerServices;

namespace Kata;

/// <summary>Reflection on the student's assembly.</summary>
static class Members
{
    public const BindingFlags InstanceFlags = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance;
    const BindingFlags DeclaredFlags = InstanceFlags | BindingFlags.Static | BindingFlags.DeclaredOnly;
    /// <summary>The compiler's prefix for a function among top-level statements.</summary>
    const string TopLevelPrefix = "<<Main>$>g__";

    public static Assembly Solution;
    /// <summary>The argument for a type parameter that object does not satisfy.</summary>
    public static Type ScalarType;

    /// <summary>False for the iterators and collections that the compiler generates.</summary>
    public static bool IsSolutionType(Type type) =>
        type.Assembly == Solution && !type.IsArray && !(type.Name[0] == '<' && typeof(System.Collections.IEnumerable).IsAssignableFrom(type));

    /// <summary>The name in the source, also for a generic type and for a field that the compiler generates.</summary>
    public static string GetName(MemberInfo member)
    {
        string name = member is ConstructorInfo ? member.DeclaringType.Name : member.Name;
        if (name.StartsWith(TopLevelPrefix, StringComparison.Ordinal)) return name[TopLevelPrefix.Length..name.IndexOf('|')];
        return member is FieldInfo && name[0] == '<' ? name[1..name.IndexOf('>')] : name.Split('`')[0];
    }

    public static List<Type> ListTypes()
    {
        List<Type> types = [];
        foreach (Type type in Solution.GetTypes())
        {
            if (type.Name[0] == '<' || type.IsDefined(typeof(CompilerGeneratedAttribute)) && type.Name != "Program" || type.Namespace == nameof(Kata)) continue;
            types.Add(type.IsGenericTypeDefinition ? Instantiate(type.MakeGenericType, type.GetGenericArguments().Length) ?? type : type);
        }
        return types;
    }

    /// <summary>Null if neither object nor ScalarType satisfies the constraints.</summary>
    public static T Instantiate<T>(Func<Type[], T> instantiate, int parameterCount) where T : MemberInfo
    {
        foreach (Type argument in new[] { typeof(object), ScalarType })
        {
            try
            {
                return instantiate([.. Enumerable.Repeat(argument, parameterCount)]);
            }
            catch (ArgumentException)
            {
                continue;
            }
        }
        return null;
    }

    /// <summary>The methods, properties and fields that type itself declares. An indexer is its two methods.</summary>
    public static List<MemberInfo> ListDeclaredMembers(Type type)
    {
        List<MemberInfo> members = [];
        foreach (MemberInfo member in type.GetMembers(IsSolutionType(type) ? DeclaredFlags : DeclaredFlags & ~BindingFlags.NonPublic))
        {
            if (member is PropertyInfo indexer && indexer.GetIndexParameters().Length > 0) members.AddRange(indexer.GetAccessors(nonPublic: true));
            else if (member is MethodInfo { IsSpecialName: false } or PropertyInfo or FieldInfo && (member.Name[0] != '<' || member.Name.StartsWith(TopLevelPrefix, StringComparison.Ordinal))) members.Add(member);
        }
        return members;
    }

    /// <summary>Inherited fields come first.</summary>
    public static List<FieldInfo> ListInstanceFields(Type type) => type == null || !IsSolutionType(type) ? []
        : [.. ListInstanceFields(type.BaseType), .. type.GetFields(InstanceFlags | BindingFlags.DeclaredOnly)];

    public static bool IsStatic(MemberInfo member) => member is FieldInfo { IsStatic: true } or MethodInfo { IsStatic: true } or PropertyInfo { GetMethod.IsStatic: true };

    /// <summary>A member, as a `member` query describes it.</summary>
    public static object[] DescribeMember(MemberInfo member)
    {
        MethodBase callee = member as MethodBase ?? (member as PropertyInfo)?.GetAccessors(nonPublic: true).MaxBy(accessor => accessor.IsPublic);
        string visibility = member is Type or FieldInfo { IsPublic: true } || callee?.IsPublic == true ? "public"
            : member is FieldInfo { IsPrivate: true } || callee?.IsPrivate == true ? "private" : "internal";
        if (member is not MethodBase) return [GetName(member), member is Type ? "class" : "field", "", visibility, -1];
        int parameterCount = IsVariadic(callee.GetParameters()) ? -1 : callee.GetParameters().Length;
        return callee is ConstructorInfo ? [GetName(member), "constructor", "", visibility, parameterCount]
            : [GetName(member), "method", GetName(member.DeclaringType), visibility, parameterCount];
    }

    public static bool IsVariadic(ParameterInfo[] parameters) => parameters.Length > 0 && parameters[^1].IsDefined(typeof(ParamArrayAttribute));

    /// <summary>An object whose fields are about to be set. Its constructor runs only if it takes no arguments.</summary>
    public static object CreateBlankInstance(Type type) =>
        type.GetConstructor(InstanceFlags, Type.EmptyTypes) is { } constructor ? InvokeCallee(constructor, null, []) : RuntimeHelpers.GetUninitializedObject(type);

    /// <summary>Without a receiver, an instance method gets a new object. A task is awaited.</summary>
    public static object InvokeCallee(MethodBase callee, object receiver, object[] arguments)
    {
        Type owner = callee.DeclaringType;
        if (callee is ConstructorInfo constructor)
        {
            if (owner.IsAbstract) throw new EventException("signature_mismatch", $"`{GetName(owner)}` cannot be constructed: it is abstract");
            return constructor.Invoke(BindingFlags.DoNotWrapExceptions, null, arguments, null);
        }
        if (receiver == null && !callee.IsStatic)
        {
            if (!owner.IsValueType && (owner.IsAbstract || owner.GetConstructor(InstanceFlags, Type.EmptyTypes) == null))
            {
                throw new EventException("signature_mismatch", $"`{GetName(owner)}` cannot be constructed without arguments; make the method static");
            }
            receiver = CreateBlankInstance(owner);
        }
        (object result, Type type) = (callee.Invoke(receiver, BindingFlags.DoNotWrapExceptions, null, arguments, null), ((MethodInfo)callee).ReturnType);
        if (type.Namespace == "System.Threading.Tasks" && (result as Task ?? type.GetMethod("AsTask")?.Invoke(result, null)) is Task task)
        {
            task.GetAwaiter().GetResult();
            return type.IsGenericType ? task.GetType().GetProperty("Result").GetValue(task) : Reply.Void;
        }
        return type == typeof(void) ? Reply.Void : result;
    }
}
