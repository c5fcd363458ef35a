package kata.worker;

import java.lang.reflect.*;
import java.util.*;

/** The grader's choice among a receiver's members, for one operation. */
final class Binding {
    private final List<?> members;
    private final Items attempts, failure;

    /** `members` are methods, constructors, fields and classes, and `descriptions` has one item for each. */
    Binding(String operation, String name, int argumentCount, String owner, List<?> members, List<Object[]> descriptions) {
        Items answer = Channel.sendQuery("member", operation, name, argumentCount, owner, descriptions);
        this.members = members;
        attempts = answer.getItems(0);
        failure = answer.getItems(1);
    }

    /** With `isInternal`, it yields to the members of the graded file. */
    static Object[] describeMember(Object item, boolean isInternal) {
        if (item instanceof Class) return new Object[] {((Class<?>) item).getSimpleName(), "class", "", isInternal ? "internal" : "public", -1};
        Member member = (Member) item;
        int modifiers = member.getModifiers();
        String owner = member.getDeclaringClass().getSimpleName();
        boolean isHiddenField = member instanceof Field && !Modifier.isPublic(modifiers);
        String visibility = Modifier.isPrivate(modifiers) && !isInternal ? "private" : isInternal || isHiddenField ? "internal" : "public";
        if (member instanceof Field) return new Object[] {member.getName(), "field", "", visibility, -1};
        Executable callee = (Executable) member;
        int parameterCount = callee.isVarArgs() ? -1 : callee.getParameterCount() - Members.countSyntheticParameters(callee);
        return callee instanceof Method ? new Object[] {member.getName(), "method", owner, visibility, parameterCount}
                                        : new Object[] {owner, "constructor", "", visibility, parameterCount};
    }

    boolean isFound() {
        return !attempts.isEmpty();
    }

    /** The member of the first attempt. */
    Object getMember() {
        if (!isFound()) throw new Event(failure.toArray());
        return members.get((Integer) attempts.getItems(0).get(0));
    }

    /** Uses the first member that accepts `values`. Each that a call can change is replaced with its converted form. */
    Object invokeMember(Target target, Object receiver, List<Object> values) throws ReflectiveOperationException {
        Object firstMember = getMember();
        if (firstMember instanceof Class) return firstMember;
        if (firstMember instanceof Field) return accessField((Field) firstMember, receiver, values);
        Event firstMismatch = null;
        for (Object item : attempts) {
            Executable callee = (Executable) members.get((Integer) ((Items) item).get(0));
            boolean isLenient = (Boolean) ((Items) item).get(1);
            Object[] arguments;
            try {
                arguments = new Arguments(isLenient).convertArguments(callee, values);
            } catch (Event mismatch) {
                if (firstMismatch == null && isLenient) firstMismatch = mismatch;
                continue;
            }
            Object result = target.invokeCallee(callee, receiver, arguments);
            Arguments.updateValues(callee, arguments, values);
            return result;
        }
        throw firstMismatch;
    }

    private static Object accessField(Field field, Object receiver, List<Object> values) throws ReflectiveOperationException {
        if (values.isEmpty()) return field.get(receiver);
        field.set(receiver, new Arguments(true).convertValueOrThrow(values.get(0), field.getGenericType()));
        return null;
    }
}
