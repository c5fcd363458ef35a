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

static Size load_length(const CType& type, const void* address) {
    check_memory_access(address, type.kata_size);
    return std::max<__int128>(0, load_integer(type, address));
}

// A struct, and the fields that the grader chose for a node's value and links.
struct CNode { const CType* type; const kata_member *payload, *links[2]; char shape; };

static const CNode& get_node_fields(const CType& type) {
    static auto& nodes = *new std::map<const CType*, CNode>();
    auto [position, is_new] = nodes.try_emplace(&type, CNode{&type});
    CNode& node = position->second;
    if (!is_new) return node;
    Value shape = send_query("node", 2, [&] {
        write_text(""), write_header('[', 1), write_header('(', 2), write_text(type.kata_name), write_header('[', count_members(type));
        for (const kata_member* field = type.kata_members; field->kata_name; ++field) {
            bool is_link = field->kata_type->kata_kind == kata_pointer && field->kata_type->kata_element == &type;
            write_header('(', 2), write_text(field->kata_name), write_tag(is_link ? 'T' : 'F');
        }
    });
    if (shape.items.empty()) return node;
    const auto& links = shape.items[3].items;
    const kata_member* fields = type.kata_members;
    return node = {&type, fields + shape.items[2].magnitude, {fields + links[0].magnitude, fields + links.back().magnitude}, shape.items[1].text[0]};
}

// Its shape is 0 unless `type` is a node.
static NodeType get_node_type(const CType& type) {
    if (type.kata_kind != kata_struct) return {};
    auto create_node = [](const Value& value, const NodeType& node_type) -> void* {
        const CNode& fields = *static_cast<const CNode*>(node_type.data);
        char* node = allocate_argument(fields.type->kata_size);
        return read_c_value(value, *fields.payload->kata_type, get_field_address(node, *fields.payload)) ? node : nullptr;
    };
    auto write_payload = [](const void* node, const NodeType& node_type) {
        const kata_member& payload = *static_cast<const CNode*>(node_type.data)->payload;
        write_c_value(*payload.kata_type, get_field_address(node, payload));
    };
    auto get_link = [](void* node, int link, const NodeType& node_type) {
        char* address = get_field_address(node, *static_cast<const CNode*>(node_type.data)->links[link]);
        check_memory_access(address, sizeof(void*));
        return *reinterpret_cast<void**>(address);
    };
    auto set_link = [](void* node, int link, void* child, const NodeType& node_type) {
        *reinterpret_cast<void**>(get_field_address(node, *static_cast<const CNode*>(node_type.data)->links[link])) = child;
    };
    const CNode& fields = get_node_fields(type);
    return {fields.shape, create_node, write_payload, get_link, set_link, &fields};
}

// The number of items in each array that was passed to the current call.
static std::map<const void*, Size> array_lengths;

static bool is_variable_array(const CType& type) { return type.kata_kind == kata_array && type.kata_size == 0; }

// `type`, or for the row of a variable-length array, one with the size of the first row of `matrix`.
static CType resolve_row_size(CType type, const Value& matrix) {
    if (is_variable_array(type) && !matrix.items.empty()) {
        type.kata_size = (matrix.items[0].items.size() + matrix.items[0].text.size()) * type.kata_element->kata_size;
    }
    return type;
}

// The first integer field of a struct, which holds the length of its array. Null if it has none.
static const kata_member* find_length_field(const CType& type) {
    for (const kata_member* field = type.kata_members; field->kata_name; ++field) {
        if (is_c_integer(*field->kata_type)) return field;
    }
    return nullptr;
}

// The other field of a struct that holds only an array and its length, or null.
static const kata_member* find_array_field(const CType& type) {
    if (type.kata_kind != kata_struct || count_members(type) != 2 || !find_length_field(type)) return nullptr;
    const kata_member* field = type.kata_members + (find_length_field(type) == type.kata_members);
    const CType* element = field->kata_type->kata_element;
    return element && element != &type && element->kata_kind != kata_char && element->kata_kind != kata_void ? field : nullptr;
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
    // A mapping is an array of pairs, unless it is the struct's own fields.
    bool is_pairs = value.kind == Value::MAPPING && element.kata_kind == kata_struct && !read_c_value(value, element, std::vector<char>(element.kata_size).data());
    if ((value.kind != Value::SEQUENCE && !is_pairs) || get_node_type(element).shape) return false;
    if (const kata_member* field = find_array_field(element); field && is_variable_array(*field->kata_type)) return false;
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
    Size count = value.items.size();
    if (const kata_member* field = find_array_field(element); field && is_variable_array(*field->kata_type) && value.kind == Value::SEQUENCE) {
        const kata_member& length_field = *find_length_field(element);
        pointer = allocate_argument(element.kata_size + count * field->kata_type->kata_element->kata_size);
        return read_c_value(make_integer(count), *length_field.kata_type, get_field_address(pointer, length_field)) &&
               read_c_items(value, *field->kata_type->kata_element, get_field_address(pointer, *field));
    }
    if (!is_c_array(value, element)) return read_c_value(value, element, pointer = allocate_argument(element.kata_size));
    CType row = resolve_row_size(element, value);
    // A null pointer follows an array of pointers, as it does `argv`.
    pointer = allocate_argument((count + (element.kata_kind == kata_pointer)) * row.kata_size);
    array_lengths[pointer] = count;
    return read_c_items(value, element.kata_kind == kata_array ? row : element, static_cast<char*>(pointer));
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
            return value.text.size() <= type.kata_size && std::memcpy(address, value.text.c_str(), std::min(value.text.size() + 1, type.kata_size));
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

// Writes the array in `field` of the struct at `address`, with the length that the struct holds.
static void write_counted_field(const CType& type, const void* address, const kata_member& field) {
    const kata_member& length_field = *find_length_field(type);
    Size length = load_length(*length_field.kata_type, get_field_address(address, length_field));
    const void* items = get_field_address(address, field);
    write_c_items(*field.kata_type->kata_element, field.kata_type->kata_kind == kata_pointer ? *static_cast<void* const*>(items) : items, length);
}

// For a result that the kata declares as a list.
static void write_c_container(const CType& type, const void* address) {
    const kata_member* field = find_array_field(type);
    field ? write_counted_field(type, address, *field) : write_c_value(type, address);
}

static void write_c_object(const CType& type, const void* address) {
    if (NodeType node_type = get_node_type(type); node_type.shape && write_nodes(address, node_type)) return;
    begin_record(type.kata_name);
    for (const kata_member* field = type.kata_members; field->kata_name; ++field) {
        write_text(field->kata_name);
        if (is_variable_array(*field->kata_type) && find_length_field(type)) write_counted_field(type, address, *field);
        else write_c_value(*field->kata_type, get_field_address(address, *field));
    }
    end_record();
}

// Registers the class of a struct when it is first used in a step.
static bool write_c_handle(const CType& type, const void* address) {
    if (!write_handle(address, type.kata_name)) return false;
    if (find_class(type.kata_name)) return true;
    auto write_object = [] { return write_c_object(*(const CType*)current_call->entry->data, current_call->receiver), true; };
    auto write_field = [] {
        auto field = static_cast<const kata_member*>(current_call->entry->data);
        return write_c_value(*field->kata_type, get_field_address(current_call->receiver, *field)), true;
    };
    auto read_field = [] {
        auto field = static_cast<const kata_member*>(current_call->entry->data);
        char* address = get_field_address(current_call->receiver, *field);
        return read_c_value(take_argument(false), *field->kata_type, address) && (write_tag('U'), true);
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
        if (is_variable_array(type)) return write_unknown("array without a length");
        if (type.kata_element->kata_kind == kata_char) return write_text(bytes, strnlen(bytes, type.kata_size));
        return write_c_items(*type.kata_element, address, type.kata_size / type.kata_element->kata_size);
    case kata_struct:
        if (!write_c_handle(type, address)) write_c_object(type, address);
        return;
    default: return write_unknown(type.kata_name);
    }
}

}  // namespace kata_worker
