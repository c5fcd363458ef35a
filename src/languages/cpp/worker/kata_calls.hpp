// Binds a call's arguments to the parameters of a C++ function, and calls it.
#pragma once
#pragma GCC system_header

#include "kata_values.hpp"

namespace kata_worker {

template <class...> struct TypeList {};

template <class T> constexpr bool is_mutable_reference = false;
template <class T> constexpr bool is_mutable_reference<T&> = true;
template <class T> constexpr bool is_mutable_reference<const T&> = false;

template <class T> constexpr bool is_reference = false;
template <class T> constexpr bool is_reference<T&> = true;

template <class T> T* own_new_object(T* object) {
    return own_object(object, sizeof(T), [](void* address) { delete static_cast<T*>(address); }), object;
}

template <class T> struct Constructor {
    template <class... BoundTypes> auto operator()(BoundTypes&&... bound_arguments) const -> decltype(new T(static_cast<BoundTypes&&>(bound_arguments)...)) {
        return kata_worker::own_new_object(new T(static_cast<BoundTypes&&>(bound_arguments)...));
    }
};

template <class Call> constexpr bool is_constructor = false;
template <class T> constexpr bool is_constructor<Constructor<T>> = true;

template <class Call, class... BoundTypes> constexpr auto is_callable(int) -> decltype(void(declval<Call>()(declval<BoundTypes>()...)), true) {
    return true;
}
template <class Call, class... BoundTypes> constexpr bool is_callable(...) { return false; }

template <class Call, class... BoundTypes> bool bind_arguments(TypeList<>, Call call, BoundTypes&&... bound_arguments) {
    if constexpr (!is_callable<Call, BoundTypes...>(0)) {
        return false;
    } else {
        using Result = decltype(call(static_cast<BoundTypes&&>(bound_arguments)...));
        if constexpr (__is_same(Result, void)) {
            call(static_cast<BoundTypes&&>(bound_arguments)...), write_tag('U');
        } else {
            struct ResultStorage { Result result; };
            ResultStorage* storage = new ResultStorage{call(static_cast<BoundTypes&&>(bound_arguments)...)};
            auto release = [](void* address) { delete static_cast<ResultStorage*>(address); };
            Size handle_count = get_handle_count();
            kata_worker::write_value(storage->result);
            // A step's variable may refer into the result, which must then last for the scenario.
            bool has_handles = handle_count != get_handle_count();
            if constexpr (is_class<Result>) {
                if (has_handles && !__is_aggregate(Result)) return own_object(storage, sizeof *storage, release), true;
            }
            if constexpr (!is_reference<Result> && !is_constructor<Call>) hand_over(storage, sizeof *storage);
            has_handles ? defer_release(storage, release) : release(storage);
        }
        return true;
    }
}

// Converts one argument at a time, and makes the call once the remaining parameters have defaults.
template <class NextParameter, class... RestParameters, class Call, class... BoundTypes>
bool bind_arguments(TypeList<NextParameter, RestParameters...>, Call call, BoundTypes&&... bound_arguments) {
    if constexpr (is_callable<Call, BoundTypes...>(0)) {
        if (!has_more_arguments()) return kata_worker::bind_arguments(TypeList<>(), call, static_cast<BoundTypes&&>(bound_arguments)...);
    }
    using T = DecayedType<NextParameter>;
    const Value& argument = take_argument(is_integer<T>);
    auto bind_remaining_arguments = [&](auto&& next_argument) {
        return kata_worker::bind_arguments(TypeList<RestParameters...>(), call, static_cast<BoundTypes&&>(bound_arguments)..., static_cast<decltype(next_argument)>(next_argument));
    };
    if constexpr (is_class<T>) {
        T* object = kata_worker::read_object<T>(argument);
        if (!object) return false;
        if constexpr (__is_same(NextParameter, T) && __is_constructible(T, T&)) return bind_remaining_arguments(*object);
        else if (!bind_remaining_arguments(static_cast<NextParameter&&>(*object))) return false;
        if (is_mutable_reference<NextParameter> && begin_update(argument, true)) kata_worker::write_value(*object), end_update(argument);
        return true;
    } else if constexpr (is_pointer<T> && has_pointee<T>) {
        constexpr Size no_length = -1;
        Pointee<T>* pointer = nullptr;
        Size length = no_length;
        if (!is_null(argument) && !kata_worker::read_pointer(argument, pointer, length)) return false;
        if (length != no_length) set_array_length(length);
        T slot = pointer;
        if (!bind_remaining_arguments(static_cast<NextParameter&&>(slot))) return false;
        hand_over(&slot, sizeof slot);
        if (!begin_update(argument, length == no_length)) return true;
        length == no_length ? kata_worker::write_value(slot) : kata_worker::write_items(pointer, length);
        return end_update(argument), true;
    } else if constexpr (is_constructible<T>) {
        struct { T value; } slot = {};
        if (!kata_worker::read_value(argument, slot.value) || !bind_remaining_arguments(static_cast<NextParameter&&>(slot.value))) return false;
        if constexpr (is_mutable_reference<NextParameter>) {
            hand_over(&slot, sizeof slot);
            if (begin_update(argument, false)) kata_worker::write_value(slot.value), end_update(argument);
        }
        return true;
    } else {
        return false;
    }
}

template <class... Parameters, class Call> bool call_with_signature(void (*)(Parameters...), Call call) {
    return kata_worker::bind_arguments(TypeList<Parameters...>(), call);
}

// Without a receiver, a method gets a new object, which outlives any reference that the method returns.
template <class T> T& get_receiver() {
    void*& address = get_receiver_address();
    if constexpr (is_constructible<T>) {
        if (!address) defer_release(address = new T(), [](void* object) { delete static_cast<T*>(object); });
    }
    return *static_cast<T*>(address);
}

template <class T> bool has_receiver() { return is_constructible<T> || get_receiver_address(); }

// The constructor of an aggregate, which takes its leading fields.
template <class T> bool construct_aggregate() {
    if constexpr (is_constructible<T>) {
        T* object = kata_worker::own_new_object(new T());
        bool are_fields_read = Reflection<T>::visit_fields(*object, [](const char*, auto& field) {
            if constexpr (Reflection<T>::has_only_public_fields) return !has_more_arguments() || kata_worker::read_value(take_argument(false), field);
            else return true;
        });
        return are_fields_read && !has_more_arguments() && (kata_worker::write_value(object), true);
    }
    return false;
}

template <class T> bool assign_argument(T&& slot) {
    using Item = DecayedType<T>;
    if constexpr (is_mutable_reference<T> && __is_assignable(Item&, Item)) {
        auto assign_slot = [&](Item&& item) { slot = static_cast<Item&&>(item), write_tag('U'); };
        return kata_worker::read_item<Item>(take_argument(false), assign_slot);
    }
    return false;
}

// `object[key] = value`.
template <class T, class Key> bool assign_item(void (*)(Key)) {
    bool is_assigned = false;
    kata_worker::read_item<DecayedType<Key>>(take_argument(false), [&](auto&& key) {
        is_assigned = kata_worker::assign_argument(kata_worker::get_receiver<T>()[key]);
    });
    return is_assigned;
}

// `object == other`.
template <class T, class Operation> bool call_operator(TypeList<T, T>, Operation operation) {
    T* right_operand = kata_worker::read_object<T>(take_argument(false));
    return right_operand && (write_tag(operation(kata_worker::get_receiver<T>(), *right_operand) ? 'T' : 'F'), true);
}

// `object = other`.
template <class T, class Operation> bool call_operator(TypeList<T, const T>, Operation operation) {
    T* source = kata_worker::read_object<T>(take_argument(false));
    return source && (operation(kata_worker::get_receiver<T>(), *source), write_tag('U'), true);
}

// `stream << object`.
template <class Stream, class T, class Operation> bool call_operator(TypeList<Stream, T>, Operation operation) {
    operation(*static_cast<Stream*>(get_text_stream()), kata_worker::get_receiver<T>());
    return write_stream_text(), true;
}

// Registers `entry` only if `operation` compiles for these operands.
template <class... Operands, class Operation> bool register_operator(Operation operation, Entry entry) {
    if constexpr (is_callable<Operation, Operands&...>(0)) {
        static Operation stored_operation = operation;
        entry.call = [] { return kata_worker::call_operator(TypeList<Operands...>(), stored_operation); };
        return register_entry(entry);
    }
    return false;
}

}  // namespace kata_worker

#define KATA_FORWARD(...)                                                                                     \
    [](auto&&... kata_arguments) -> decltype(__VA_ARGS__(static_cast<decltype(kata_arguments)>(kata_arguments)...)) { \
        return __VA_ARGS__(static_cast<decltype(kata_arguments)>(kata_arguments)...);                                 \
    }
