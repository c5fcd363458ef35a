// Converts values to and from C++ types. It is read before the student's file.
//
// It includes no standard header, and detects the standard types by their members. So it costs almost no time to
// compile, and the student's own macros and names are unaffected.
#pragma once
#pragma GCC system_header

#include "kata_api.hpp"

namespace std {
template <class> struct tuple_size;
}

namespace kata_worker {

template <class T> T&& declval();
template <class...> using Void = void;
// Lets `get<0>(x)` find the standard library's.
template <Size> void get();

template <class T> struct Decay { using Type = T; };
template <class T> struct Decay<const T> : Decay<T> {};
template <class T> struct Decay<T&> : Decay<T> {};
template <class T> struct Decay<T&&> : Decay<T> {};
template <class T> using DecayedType = typename Decay<T>::Type;
template <class T> using Pointee = DecayedType<decltype(*declval<T&>())>;

// The generated table specializes this for each class and enum of the solution's.
template <class T> struct Reflection {};

template <class T, class... CandidateTypes> constexpr bool is_one_of = (__is_same(T, CandidateTypes) || ...);
template <class T>
constexpr bool is_integer = is_one_of<T, signed char, short, int, long, long long, __int128, unsigned char,
                                      unsigned short, unsigned, unsigned long, unsigned long long, unsigned __int128>;
template <class T> constexpr bool is_pointer = false;
template <class T> constexpr bool is_pointer<T*> = true;
template <class T> constexpr bool is_array = false;
template <class T, Size count> constexpr bool is_array<T[count]> = true;

#define KATA_TRAIT(name, ...)                                     \
    template <class T, class = void> constexpr bool name = false; \
    template <class T> constexpr bool name<T, Void<__VA_ARGS__>> = true;
KATA_TRAIT(is_text, typename T::traits_type, decltype(write_text(declval<T&>().data(), declval<T&>().size())))
KATA_TRAIT(is_optional, typename T::value_type, decltype(declval<T&>().has_value()))
KATA_TRAIT(is_smart_pointer, typename T::element_type, decltype(*declval<T&>().get()))
KATA_TRAIT(is_shared_pointer, typename T::weak_type)
KATA_TRAIT(is_map, typename T::mapped_type)
KATA_TRAIT(is_set, typename T::key_type)
KATA_TRAIT(is_range, decltype(declval<T&>().begin() != declval<T&>().end()))
KATA_TRAIT(has_iterator, decltype(*++declval<decltype(declval<T&>().begin())&>()))
KATA_TRAIT(is_insertable, decltype(declval<T&>().insert(declval<T&>().end(), declval<typename T::value_type>())))
KATA_TRAIT(is_tuple, decltype(std::tuple_size<T>::value))
KATA_TRAIT(is_constructible, decltype(new T()))
KATA_TRAIT(is_class, decltype(Reflection<T>::field_count))
KATA_TRAIT(is_enum, decltype(Reflection<T>::constant_count))
KATA_TRAIT(is_node, decltype(Reflection<T>::shape))
KATA_TRAIT(is_dynamic, decltype(declval<T&>().kata_write()))
KATA_TRAIT(has_pointee, decltype(sizeof *declval<T&>()))
#undef KATA_TRAIT

template <class T> bool read_value(const Value&, const T&) { return false; }
template <class T> bool read_value(const Value&, T&);
template <class T> void write_value(const T&);

template <class T, class Visitor, class... Items> bool visit_tuple(T& tuple, Visitor visitor, Items&... items) {
    if constexpr (sizeof...(Items) == std::tuple_size<DecayedType<T>>::value) return visitor(items...);
    else return kata_worker::visit_tuple(tuple, visitor, items..., get<sizeof...(Items)>(tuple));
}

template <class T> bool read_fields(const Value& value, T& object) {
    Size index = 0;
    return Reflection<T>::visit_fields(object, [&](const char* name, auto& slot) {
        const Value* field = find_field(value, name, index++, Reflection<T>::field_count);
        return field && kata_worker::read_value(*field, slot);
    });
}

// The object that `value` is, or a new one with its fields. Null if it is neither.
template <class T> T* read_object(const Value& value) {
    if (is_object(value)) return static_cast<T*>(cast_object(value, Reflection<T>::name));
    if constexpr (Reflection<T>::has_only_public_fields && is_constructible<T>) {
        T* object = new T();
        if constexpr (__is_aggregate(T)) defer_release(object, [](void* address) { delete static_cast<T*>(address); });
        if (kata_worker::read_fields(value, *object)) return object;
    }
    return static_cast<T*>(construct_object(value, Reflection<T>::name));
}

// As `read_object`, for a parameter through which the solution may take ownership.
template <class T> T* read_object_pointer(const Value& value) {
    T* object = kata_worker::read_object<T>(value);
    return disown_object(object), object;
}

// Passes `value` to `consumer` as a `T`.
template <class T, class Consumer> bool read_item(const Value& value, Consumer consumer) {
    if constexpr (is_class<T>) {
        if constexpr (__is_constructible(T, T&)) {
            if (T* object = kata_worker::read_object<T>(value)) return consumer(T(*object)), true;
        }
    } else if constexpr (is_constructible<T>) {
        T item = T();
        return kata_worker::read_value(value, item) && (consumer(static_cast<T&&>(item)), true);
    }
    return false;
}

template <class T> NodeType get_node_type() {
    using Payload = DecayedType<decltype(Reflection<T>::get_payload(declval<T&>()))>;
    auto create_node = [](const Value& value, const NodeType&) -> void* {
        T* node = nullptr;
        if constexpr (is_constructible<T>) {
            if (!kata_worker::read_value(value, Reflection<T>::get_payload(*(node = new T())))) return nullptr;
        } else if constexpr (__is_constructible(T, Payload)) {
            kata_worker::read_item<Payload>(value, [&](Payload&& payload) { node = new T(payload); });
        } else if constexpr (__is_constructible(T, Payload, T*)) {
            kata_worker::read_item<Payload>(value, [&](Payload&& payload) { node = new T(payload, nullptr); });
        }
        return node;
    };
    auto write_payload = [](const void* node, const NodeType&) { kata_worker::write_value(Reflection<T>::get_payload(*(T*)node)); };
    auto get_link = [](void* node, int link, const NodeType&) {
        auto& pointer = Reflection<T>::get_link(*(T*)node, link);
        return pointer ? (void*)__builtin_addressof(*pointer) : nullptr;
    };
    auto set_link = [](void* node, int link, void* child, const NodeType&) {
        auto& pointer = Reflection<T>::get_link(*(T*)node, link);
        using Pointer = DecayedType<decltype(pointer)>;
        pointer = child ? Pointer((T*)child) : Pointer();
    };
    return {Reflection<T>::shape, create_node, write_payload, get_link, set_link, nullptr};
}

template <class T> bool read_items(const Value& value, T* items, Size count) {
    for (Size index = 0; index < count; ++index) {
        if (!kata_worker::read_value(get_item(value, index), items[index])) return false;
    }
    return true;
}

template <class T> T* allocate_array(Size count) {
    T* items = new T[count]();
    defer_release(items, [](void* address) { delete[] static_cast<T*>(address); });
    return items;
}

// `count` is set if the pointer is to an array.
template <class T> bool read_pointer(const Value& value, T*& pointer, Size& count) {
    const char* text;
    Size length;
    if constexpr (is_node<T>) {
        if (read_count(value, length)) return read_nodes(value, kata_worker::get_node_type<T>(), (void*&)pointer);
    } else if constexpr (__is_same(T, char)) {
        if (read_text(value, text, length)) return __builtin_memcpy(pointer = allocate_array<char>(length + 1), text, length);
    }
    if constexpr (is_class<T>) {
        if (is_object(value)) return (pointer = kata_worker::read_object_pointer<T>(value));
    }
    if constexpr (is_constructible<T> && !is_node<T>) {
        if (read_count(value, length) && kata_worker::read_items(value, pointer = allocate_array<T>(length), length)) {
            return count = length, true;
        }
        if constexpr (!is_class<T>) return kata_worker::read_value(value, *(pointer = allocate_array<T>(1)));
    }
    if constexpr (is_class<T>) return (pointer = kata_worker::read_object_pointer<T>(value));
    return false;
}

template <class T> bool read_value(const Value& value, T& slot) {
    Size count = 0;
    const char* text;
    if constexpr (is_one_of<T, bool, char, double>) {
        return read_scalar(value, slot);
    } else if constexpr (is_one_of<T, float, long double>) {
        double number;
        return read_scalar(value, number) && (slot = number, true);
    } else if constexpr (is_integer<T>) {
        bool is_negative;
        unsigned __int128 magnitude;
        if (!read_integer(value, is_negative, magnitude)) return false;
        slot = T(is_negative ? -magnitude : magnitude);
        return (slot < 0) == is_negative && (unsigned __int128)slot == (is_negative ? -magnitude : magnitude);
    } else if constexpr (is_dynamic<T>) {
        return slot.kata_read(value);
    } else if constexpr (is_enum<T>) {
        return Reflection<T>::find_constant([&](const char* name, T constant) {
            return is_constant(value, name, (long long)constant) && (slot = constant, true);
        });
    } else if constexpr (is_class<T>) {
        if constexpr (Reflection<T>::has_only_public_fields) {
            if (!is_object(value)) return kata_worker::read_fields(value, slot);
        }
        if constexpr (__is_assignable(T&, T)) return kata_worker::read_item<T>(value, [&](T&& item) { slot = static_cast<T&&>(item); });
    } else if constexpr (is_array<T>) {
        if constexpr (__is_same(Pointee<T>, char)) {
            if (read_text(value, text, count)) return count < sizeof slot && __builtin_memcpy(slot, text, count + 1);
        }
        return read_count(value, count) && count <= sizeof slot / sizeof *slot && kata_worker::read_items(value, slot, count);
    } else if constexpr (is_pointer<T>) {
        if (is_null(value)) return slot = nullptr, true;
        if constexpr (has_pointee<T>) return kata_worker::read_pointer(value, (Pointee<T>*&)slot, count);
    } else if constexpr (is_text<T>) {
        return read_text(value, text, count) && (slot = T(text, count), true);
    } else if constexpr (is_optional<T>) {
        using Item = typename T::value_type;
        return is_null(value) || kata_worker::read_item<Item>(value, [&](Item&& item) { slot.emplace(static_cast<Item&&>(item)); });
    } else if constexpr (is_smart_pointer<T>) {
        using Item = DecayedType<typename T::element_type>;
        if constexpr (is_node<Item>) {
            void* root = nullptr;
            if (read_count(value, count)) return read_nodes(value, kata_worker::get_node_type<Item>(), root) && (slot = root ? T((Item*)root) : T(), true);
        }
        if constexpr (is_class<Item> && is_shared_pointer<T>) {
            // A step's variable outlives every owner.
            if (Item* object = kata_worker::read_object_pointer<Item>(value)) return slot = T(object, [](Item*) {}), true;
        }
        return is_null(value);
    } else if constexpr (is_map<T>) {
        using Key = typename T::key_type;
        using MappedType = typename T::mapped_type;
        if (!read_count(value, count)) return false;
        for (Size index = 0, pair_size; index < count; ++index) {
            const Value& pair = get_item(value, index);
            bool is_inserted = false;
            if (!read_count(pair, pair_size) || pair_size != 2) return false;
            kata_worker::read_item<Key>(get_item(pair, 0), [&](Key&& key) {
                is_inserted = kata_worker::read_item<MappedType>(get_item(pair, 1), [&](MappedType&& mapped_value) {
                    slot.emplace(static_cast<Key&&>(key), static_cast<MappedType&&>(mapped_value));
                });
            });
            if (!is_inserted) return false;
        }
        return true;
    } else if constexpr (is_insertable<T>) {
        using Item = typename T::value_type;
        if (!read_count(value, count)) return false;
        for (Size index = 0; index < count; ++index) {
            bool is_inserted = kata_worker::read_item<Item>(get_item(value, index), [&](Item&& item) {
                if constexpr (is_set<T>) slot.insert(static_cast<Item&&>(item));
                else slot.push_back(static_cast<Item&&>(item));
            });
            if (!is_inserted) return false;
        }
        return true;
    } else if constexpr (is_range<T> && is_tuple<T>) {
        return read_count(value, count) && count == slot.size() && kata_worker::read_items(value, slot.data(), count);
    } else if constexpr (is_tuple<T>) {
        if (!read_count(value, count) || count != std::tuple_size<T>::value) return false;
        return kata_worker::visit_tuple(slot, [&value](auto&... items) {
            Size index = 0;
            return (kata_worker::read_value(get_item(value, index++), items) && ...);
        });
    }
    return false;
}

template <class T> void write_object(const T& object) {
    if constexpr (is_node<T>) {
        if (write_nodes(__builtin_addressof(object), kata_worker::get_node_type<T>())) return;
    }
    if constexpr (is_range<T> && has_iterator<T>) {
        Size offset = begin_sequence('['), count = 0;
        for (auto&& item : const_cast<T&>(object)) kata_worker::write_value(item), ++count;
        return end_sequence(offset, count);
    }
    begin_record(Reflection<T>::name);
    Reflection<T>::visit_fields(object, [](const char* name, const auto& field) {
        return write_text(name), kata_worker::write_value(field), true;
    });
    end_record();
}

template <class T> void write_items(const T* items, Size count) {
    Size offset = begin_sequence('[');
    for (Size index = 0; index < count; ++index) kata_worker::write_value(items[index]);
    end_sequence(offset, count);
}

template <class T> void write_value(const T& value) {
    if constexpr (is_one_of<T, bool>) {
        write_tag(value ? 'T' : 'F');
    } else if constexpr (is_one_of<T, char>) {
        write_text(&value, 1);
    } else if constexpr (is_one_of<T, float, double>) {
        write_float(value);
    } else if constexpr (is_one_of<T, long double>) {
        write_float(double(value));
    } else if constexpr (is_integer<T>) {
        write_integer(value < 0, value < 0 ? -(unsigned __int128)value : value);
    } else if constexpr (is_one_of<T, const char*, char*, decltype(nullptr)>) {
        write_text(value);
    } else if constexpr (is_dynamic<T>) {
        value.kata_write();
    } else if constexpr (is_enum<T>) {
        Reflection<T>::find_constant([&](const char* name, T constant) {
            return constant == value && (begin_constant(name), true);
        });
        kata_worker::write_value((long long)value);
    } else if constexpr (is_class<T>) {
        if (!write_handle(__builtin_addressof(value), Reflection<T>::name)) kata_worker::write_object(value);
    } else if constexpr (is_array<T>) {
        Size length = 0;
        if constexpr (__is_same(Pointee<T>, char)) {
            while (length < sizeof value && value[length]) ++length;
            write_text(value, length);
        } else {
            kata_worker::write_items(value, sizeof value / sizeof *value);
        }
    } else if constexpr (is_text<T>) {
        write_text(value.data(), value.size());
    } else if constexpr (is_optional<T> || is_smart_pointer<T> || (is_pointer<T> && has_pointee<T>)) {
        value ? kata_worker::write_value(*value) : write_tag('N');
    } else if constexpr (is_map<T>) {
        write_tag('{');
        for (const auto& pair : value) kata_worker::write_value(pair.first), kata_worker::write_value(pair.second);
        write_tag('0');
    } else if constexpr (is_range<const T>) {
        Size offset = begin_sequence(is_set<T> ? '<' : '['), count = 0;
        for (const auto& item : value) kata_worker::write_value(item), ++count;
        end_sequence(offset, count);
    } else if constexpr (is_tuple<T>) {
        Size offset = begin_sequence('(');
        kata_worker::visit_tuple(value, [](const auto&... items) { return (kata_worker::write_value(items), ..., true); });
        end_sequence(offset, std::tuple_size<T>::value);
    } else {
        write_unknown(__PRETTY_FUNCTION__);
    }
}

}  // namespace kata_worker
