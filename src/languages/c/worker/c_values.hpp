// Converts values to and from the C types that the generated table describes.
#pragma once

#include "kata_c_table.h"

namespace kata_worker {

using CType = struct kata_type;

static bool read_c_value(const Value&, const CType&, void* address);
static void write_c_value(const CType&, const void* address);

static bool is_c_integer(const CType& type) { return type.kata_kind == kata_signed || type.kata_kind == kata_unsigned; }

static bool is_c_string(const CType& type) { return type.kata_kind == kata_pointer && type.kata_element->kata_kind == kata_char; }

static char* get_field_address(const void* record, const kata_member& field) { return (char*)record + field.kata_offset; }

static Size count_members(const CType& type) {
    Size count = 0;
    while (type.kata_members && type.kata_members[count].kata_name) ++count;
    return count;
}

static const kata_member* find_member(const CType& type, const char* name) {
    for (Size index = 0; index < count_members(type); ++index) {
        if (std::strcmp(type.kata_members[index].kata_name, name) == 0) return &type.kata_members[index];
    }
    return nullptr;
}

// Exactly `size` bytes, so that the sanitizer detects any access beyond them. The solution may free or keep them.
static char* allocate_zeroed(Size size) {
    void* bytes = std::calloc(1, size);
    if (!bytes) throw std::bad_alloc();
    return static_cast<char*>(bytes);
}

static char* allocate_argument(Size size) { return static_cast<char*>(track_argument(allocate_zeroed(size), size)); }

static __int128 load_integer(const CType& type, const void* address) {
    unsigned long long bits = 0;
    std::memcpy(&bits, address, type.kata_size);
    int shift = 64 - 8 * type.kata_size;
    return type.kata_kind == kata_unsigned ? __int128(bits) : __int128(static_cast<long long>(bits << shift) >> shift);
}

static const kata_member* find_link(const CType& type, const char* name) {
    const kata_member* link = find_member(type, name);
    return link && link->kata_type->kata_kind == kata_pointer && link->kata_type->kata_element == &type ? link : nullptr;
}

// `val`, or the one field that is not a link.
static const kata_member* find_payload(const CType& type) {
    const kata_member* payload = nullptr;
    Size payload_count = 0;
    for (Size index = 0; index < count_members(type); ++index) {
        if (!find_link(type, type.kata_members[index].kata_name)) payload = &type.kata_members[index], ++payload_count;
    }
    return payload_count == 1 ? payload : find_member(type, "val");
}

// Its shape is 0 unless `type` is a node.
static NodeType get_node_type(const CType& type) {
    char shape = find_link(type, "next") ? 'L' : find_link(type, "left") && find_link(type, "right") ? 'B' : 0;
    auto create_node = [](const Value& value, const NodeType& node_type) -> void* {
        const CType& type = *static_cast<const CType*>(node_type.data);
        const kata_member& payload = *find_payload(type);
        char* node = allocate_argument(type.kata_size);
        return read_c_value(value, *payload.kata_type, get_field_address(node, payload)) ? node : nullptr;
    };
    auto write_payload = [](const void* node, const NodeType& node_type) {
        const kata_member& payload = *find_payload(*static_cast<const CType*>(node_type.data));
        write_c_value(*payload.kata_type, get_field_address(node, payload));
    };
    auto get_link = [](void* node, int link, const NodeType& node_type) {
        const char* name = node_type.shape == 'L' ? "next" : link ? "right" : "left";
        char* address = get_field_address(node, *find_link(*static_cast<const CType*>(node_type.data), name));
        check_memory_access(address, sizeof(void*));
        return reinterpret_cast<void**>(address);
    };
    return {find_payload(type) ? shape : char(0), create_node, write_payload, get_link, &type};
}

static bool read_c_items(const Value& value, const CType& element, char* address) {
    for (const Value& item : value.items) {
        if (!read_c_value(item, element, address)) return false;
        address += element.kata_size;
    }
    return true;
}

// Whether a pointer to `element` gets `value` as an array, and not as one struct or as nodes.
static bool is_c_array(const Value& value, const CType& element) {
    if (value.kind != Value::SEQUENCE || get_node_type(element).shape) return false;
    if (element.kata_kind == kata_pointer && get_node_type(*element.kata_element).shape) return value.tag != 'L' && value.tag != 'B';
    if (element.kata_kind != kata_struct || value.items.empty()) return true;
    return read_c_value(value.items[0], element, std::vector<char>(element.kata_size).data());
}

static bool read_c_pointer(const Value& value, const CType& element, void*& pointer) {
    if (is_null(value)) return pointer = nullptr, true;
    if (element.kata_kind == kata_struct && is_object(value)) return (pointer = cast_object(value, element.kata_name));
    if (NodeType node_type = get_node_type(element); node_type.shape && value.kind == Value::SEQUENCE) return read_nodes(value, node_type, pointer);
    if (element.kata_kind == kata_char && value.kind == Value::TEXT) {
        return (pointer = std::memcpy(allocate_argument(value.text.size() + 1), value.text.data(), value.text.size()));
    }
    if (!is_c_array(value, element)) return read_c_value(value, element, pointer = allocate_argument(element.kata_size));
    return read_c_items(value, element, static_cast<char*>(pointer = allocate_argument(value.items.size() * element.kata_size)));
}

static bool read_c_value(const Value& value, const CType& type, void* address) {
    Size member_count = count_members(type);
    switch (type.kata_kind) {
    case kata_bool: return read_scalar(value, *static_cast<bool*>(address));
    case kata_char: return read_scalar(value, *static_cast<char*>(address));
    case kata_signed:
    case kata_unsigned: {
        bool is_negative = false;
        unsigned __int128 magnitude = value.magnitude;
        if ((value.kind != Value::BOOLEAN && !read_integer(value, is_negative, magnitude)) || magnitude >> 64) return false;
        __int128 number = is_negative ? -magnitude : magnitude;
        std::memcpy(address, &number, type.kata_size);
        return load_integer(type, address) == number;
    }
    case kata_float:
        if (type.kata_size == sizeof(float)) *static_cast<float*>(address) = value.number;
        else if (type.kata_size == sizeof(double)) *static_cast<double*>(address) = value.number;
        else *static_cast<long double*>(address) = value.number;
        return value.is_number();
    case kata_enum:
        for (const kata_member* constant = type.kata_members; constant->kata_name; ++constant) {
            if (!is_constant(value, constant->kata_name, constant->kata_offset)) continue;
            return std::memcpy(address, &constant->kata_offset, type.kata_size);
        }
        return false;
    case kata_pointer: return read_c_pointer(value, *type.kata_element, *static_cast<void**>(address));
    case kata_array:
        if (type.kata_element->kata_kind == kata_char && value.kind == Value::TEXT) {
            return value.text.size() < type.kata_size && std::memcpy(address, value.text.c_str(), value.text.size() + 1);
        }
        return value.kind == Value::SEQUENCE && value.items.size() * type.kata_element->kata_size <= type.kata_size &&
               read_c_items(value, *type.kata_element, static_cast<char*>(address));
    case kata_struct:
        if (void* object = cast_object(value, type.kata_name)) return std::memcpy(address, object, type.kata_size);
        for (Size index = 0; index < member_count; ++index) {
            const kata_member& member = type.kata_members[index];
            const Value* field = find_field(value, member.kata_name, index, member_count);
            if (!field || !read_c_value(*field, *member.kata_type, get_field_address(address, member))) return false;
        }
        return member_count > 0;
    default: return false;
    }
}

static void write_c_items(const CType& element, const void* address, Size count) {
    if (count > limits.max_values) throw ResultTooLarge();
    write_header('[', count);
    for (Size index = 0; index < count; ++index) write_c_value(element, (const char*)address + index * element.kata_size);
}

static void write_c_object(const CType& type, const void* address) {
    if (NodeType node_type = get_node_type(type); node_type.shape) return write_nodes(address, node_type);
    begin_record(type.kata_name);
    for (const kata_member* field = type.kata_members; field->kata_name; ++field) {
        write_text(field->kata_name);
        write_c_value(*field->kata_type, get_field_address(address, *field));
    }
    end_record();
}

// Registers the class of a struct when it is first used in a step.
static bool write_c_handle(const CType& type, const void* address) {
    if (!write_handle(address, type.kata_name)) return false;
    if (!find_entries(kClass, "", type.kata_name).empty()) return true;
    auto write_object = [] { return write_c_object(*(const CType*)current_call->entry->data, current_call->receiver), true; };
    auto write_field = [] {
        auto field = static_cast<const kata_member*>(current_call->entry->data);
        return write_c_value(*field->kata_type, get_field_address(current_call->receiver, *field)), true;
    };
    auto read_field = [] {
        auto field = static_cast<const kata_member*>(current_call->entry->data);
        char* address = get_field_address(current_call->receiver, *field);
        return is_lenient && read_c_value(take_argument(false), *field->kata_type, address) && (write_tag('U'), true);
    };
    register_entry({kClass, "", type.kata_name, true, false, "", write_object, nullptr, &type});
    for (const kata_member* field = type.kata_members; field->kata_name; ++field) {
        register_entry({kGetter, type.kata_name, field->kata_name, false, false, "", write_field, nullptr, field});
        register_entry({kSetter, type.kata_name, field->kata_name, false, false, "the field\n", read_field, nullptr, field});
    }
    return true;
}

static void write_c_value(const CType& type, const void* address) {
    if (type.kata_kind == kata_void) return write_tag('U');
    if (type.kata_kind != kata_struct) check_memory_access(address, type.kata_size);
    const char* bytes = static_cast<const char*>(address);
    switch (type.kata_kind) {
    case kata_bool: return write_tag(*bytes ? 'T' : 'F');
    case kata_char: return write_text(bytes, 1);
    case kata_enum:
        for (const kata_member* constant = type.kata_members; constant->kata_name; ++constant) {
            if (constant->kata_offset != load_integer(type, address)) continue;
            begin_constant(constant->kata_name);
            break;
        }
        [[fallthrough]];
    case kata_signed:
    case kata_unsigned: {
        __int128 number = load_integer(type, address);
        return write_integer(number < 0, number < 0 ? -number : number);
    }
    case kata_float:
        if (type.kata_size == sizeof(float)) return write_float(*static_cast<const float*>(address));
        if (type.kata_size == sizeof(double)) return write_float(*static_cast<const double*>(address));
        return write_float(double(*static_cast<const long double*>(address)));
    case kata_pointer: {
        const char* target = *static_cast<const char* const*>(address);
        if (!target || is_c_string(type)) return write_text(target);
        return type.kata_element->kata_kind == kata_void ? write_unknown("void *") : write_c_value(*type.kata_element, target);
    }
    case kata_array:
        if (type.kata_element->kata_kind == kata_char) return write_text(bytes, strnlen(bytes, type.kata_size));
        return write_c_items(*type.kata_element, address, type.kata_size / type.kata_element->kata_size);
    case kata_struct:
        if (!write_c_handle(type, address)) write_c_object(type, address);
        return;
    default: return write_unknown(type.kata_name);
    }
}

}  // namespace kata_worker
