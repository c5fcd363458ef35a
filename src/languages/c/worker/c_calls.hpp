// Calls a C function. The grader decides which parameters are lengths and outputs, and what the result consists of.
#pragma once

// The linker defines these around the generated table. A C++ solution has none.
extern "C" const kata_function* const __start_kata_functions[] __attribute__((weak));
extern "C" const kata_function* const __stop_kata_functions[] __attribute__((weak));

namespace kata_worker {

// The capacity of an output array or string, beyond the size of the arguments.
constexpr Size EXTRA_OUTPUT_CAPACITY = 4096;

struct AssertionFailure { std::string message; };

// A parameter or the return value.
struct CSlot {
    const CType* type;
    void* address;

    // What the pointer in this slot points to.
    CSlot dereference() const {
        check_memory_access(address, sizeof(void*));
        return {type->kata_element, *static_cast<void**>(address)};
    }
};

static void* allocate_temporary(Size size) {
    void* address = allocate_zeroed(size);
    defer_release(address, std::free);
    return address;
}

static Size count_items(const Value& value) { return value.text.size() + value.items.size(); }

[[noreturn]] static void throw_unsupported(const std::string& reason) {
    send_unsupported_event(reason);
    throw SignatureMismatch{reason};
}

// The answer to the `roles` query, which depends on the kinds of the arguments.
static const Value& get_roles(const kata_function& function, const Arguments& arguments) {
    static auto& answers = *new std::map<std::pair<const kata_function*, std::string>, Value>();
    std::string kinds;
    for (const Value* argument : arguments) {
        bool is_scalar = argument->is_number() || argument->kind == Value::BOOLEAN || argument->kind == Value::ENUM;
        bool is_list = argument->kind == Value::MAPPING || (argument->kind == Value::SEQUENCE && argument->tag != 'L' && argument->tag != 'B');
        kinds += is_null(*argument) ? 'N' : is_scalar ? 'i' : argument->kind == Value::TEXT ? 'u' : is_list ? '[' : 'O';
    }
    Value& answer = answers[{&function, kinds}];
    if (answer.items.empty()) answer = send_query("roles", 2, [&] { write_text(function.kata_signature), write_string(kinds); });
    if (answer.items[0].kind == Value::TEXT) throw_unsupported(answer.items[0].text);
    return answer;
}

struct CCall {
    const Arguments& arguments;
    std::vector<CSlot> parameters = {};
    CSlot return_value = {};

    bool bind_parameter(const std::string& role, Size argument_index, const CType& type) {
        static const Value omitted_argument;
        Call& call = *current_call;
        void* address = parameters.emplace_back(CSlot{&type, allocate_temporary(type.kata_size)}).address;
        call.last_argument = argument_index < arguments.size() ? arguments[argument_index] : nullptr;
        // A receiver is not among the entry's parameters.
        call.parameter_index = parameters.size() - (arguments.size() - call.arguments->size());
        const Value& argument = call.last_argument ? *call.last_argument : omitted_argument;
        if (role == "argument") return read_c_value(argument, type, address);
        Size capacity = EXTRA_OUTPUT_CAPACITY;
        for (const Value* other_argument : arguments) capacity += count_items(*other_argument);
        if (role == "output") return (*static_cast<void**>(address) = allocate_temporary(capacity * type.kata_element->kata_size));
        Value& value = call.implicit_argument = make_value(Value::SEQUENCE);
        if (role == "row_lengths") {
            for (const Value& row : argument.items) value.items.push_back(make_integer(count_items(row)));
            // A function may read the first length before it looks at the number of rows.
            if (value.items.empty()) value.items.push_back(make_integer(0));
        } else if (role == "column_count") {
            value = make_integer(argument.items.empty() ? 0 : count_items(argument.items[0]));
        } else {
            value = make_integer(role == "length" ? count_items(argument) : capacity);
        }
        return read_c_value(*(call.last_argument = &value), type, address);
    }

    // `reference` is a name and a number.
    CSlot find_slot(const Value& reference) const {
        if (reference.items[0].text == "return_value") return return_value;
        const CSlot& parameter = parameters[reference.items[1].magnitude];
        return reference.items[0].text == "stored_pointer" ? parameter.dereference() : parameter;
    }

    // The length of `array`, which is the row at `row_index` if `reference` is to the lengths of rows.
    Size find_length(const Value& reference, const void* array, Size row_index) const {
        const std::string& name = reference.items[0].text;
        if (name == "constant") return reference.items[1].magnitude;
        if (name == "unknown") {
            if (array_lengths.count(array)) return array_lengths[array];
            throw_unsupported(std::string("`") + current_call->entry->name + "` does not report the length of its array; add an `int *` parameter for it");
        }
        if (name == "terminator") {
            auto* items = static_cast<const void* const*>(array);
            Size count = 0;
            // An array without a terminator ends with its block.
            while (is_readable(items + count, sizeof *items) && items[count]) ++count;
            return count;
        }
        CSlot slot = find_slot(reference);
        if (slot.type->kata_kind == kata_pointer) slot = slot.dereference();
        if (slot.type->kata_kind == kata_pointer) {
            slot = slot.dereference();
            slot.address = static_cast<char*>(slot.address) + row_index * slot.type->kata_size;
        }
        return load_length(*slot.type, slot.address);
    }

    void write_part(const std::vector<Value>& part) const {
        CSlot slot = find_slot(part[0]);
        const std::string& format = part[1].text;
        if (format == "value") return write_c_value(*slot.type, slot.address);
        if (slot.type->kata_kind == kata_pointer && !(format == "container" && is_c_string(*slot.type))) slot = slot.dereference();
        if (format == "boolean") return write_tag(load_integer(*slot.type, slot.address) ? 'T' : 'F');
        // A null pointer is an empty array only if a length says so.
        bool has_length = format == "array" && (part[2].items[0].text == "parameter" || part[2].items[0].text == "return_value");
        if (!slot.address && !(has_length && find_length(part[2], nullptr, 0) == 0)) return write_tag('N');
        if (format == "container") return write_c_container(*slot.type, slot.address);
        Size length = find_length(part[2], slot.address, 0);
        if (is_null(part[3])) return write_c_items(*slot.type, slot.address, length);
        write_rows(slot, length, [&](const void* row, Size index) { return find_length(part[3], row, index); });
    }

    // `rows` is the first of `count` pointers or arrays.
    template <class GetLength> static void write_rows(CSlot rows, Size count, GetLength get_length) {
        if (count > limits.max_values) throw ResultTooLarge();
        write_header('[', count);
        for (Size index = 0; index < count; ++index) {
            CSlot row = {rows.type, static_cast<char*>(rows.address) + index * rows.type->kata_size};
            row = rows.type->kata_kind == kata_pointer ? row.dereference() : CSlot{rows.type->kata_element, row.address};
            write_c_items(*row.type, row.address, get_length(row.address, index));
        }
    }

    // `plan` is the parts, and whether the return value is a status.
    void write_result(const Value& plan) const {
        const auto& parts = plan.items[0].items;
        if (plan.items[1].magnitude && !*static_cast<bool*>(return_value.address)) return write_tag('N');
        if (parts.size() > 1) write_header('(', parts.size());
        for (const Value& part : parts) write_part(part.items);
    }

    static void update_argument(const Value& argument, CSlot parameter) {
        if (parameter.type->kata_kind != kata_pointer || is_object(argument)) return;
        CSlot items = parameter.dereference();
        CType element = resolve_row_size(*items.type, argument);
        items.type = &element;
        bool is_array = is_c_array(argument, *parameter.type->kata_element);
        // The function may have freed it.
        if (!is_readable(items.address) || !begin_update(argument, !is_array)) return;
        if (!is_array) {
            write_c_value(*parameter.type, parameter.address);
        } else if (element.kata_element && !argument.items.empty() && is_c_array(argument.items[0], *element.kata_element)) {
            // The function may have reordered the rows, or replaced one.
            write_rows(items, argument.items.size(), [&](const void* row, Size index) {
                return element.kata_kind == kata_pointer && array_lengths.count(row) ? array_lengths[row] : argument.items[index].items.size();
            });
        } else {
            write_c_items(element.kata_kind == kata_array ? element : *parameter.type->kata_element, items.address, argument.items.size());
        }
        end_update(argument);
    }
};

// `arguments` include any receiver.
static bool call_with_roles(const kata_function& function, const Arguments& arguments) {
    CCall call{arguments};
    const Value& answer = get_roles(function, call.arguments);
    const auto& roles = answer.items[0].items;
    std::vector<void*> addresses;
    array_lengths.clear();
    for (Size index = 0; index < roles.size(); ++index) {
        if (!call.bind_parameter(roles[index].items[0].text, roles[index].items[1].magnitude, *function.kata_parameters[index])) return false;
        addresses.push_back(call.parameters.back().address);
    }
    call.return_value = {function.kata_result, allocate_temporary(function.kata_result->kata_size)};
    function.kata_call(addresses.data(), call.return_value.address);
    call.write_result(answer.items[1]);
    for (Size index = 0; is_running_step && index < roles.size(); ++index) {
        Size argument_index = roles[index].items[1].magnitude;
        if (roles[index].items[0].text != "argument" || argument_index >= call.arguments.size()) continue;
        CCall::update_argument(*call.arguments[argument_index], call.parameters[index]);
    }
    return true;
}

static Value make_handle(const char* struct_name, void* address) {
    Value handle = make_value(Value::OBJECT, struct_name);
    return handle.magnitude = Size(address), handle;
}

static const kata_function* find_destructor(const std::string& struct_name) {
    for (auto item = __start_kata_functions; item != __stop_kata_functions; ++item) {
        if ((*item)->kata_member_kind == kata_destructor && (*item)->kata_owner == struct_name) return *item;
    }
    return nullptr;
}

// The destructor of each live object that a constructor made.
static std::map<void*, const kata_function*> destructors;

static void destroy_c_object(void* address) {
    if (const kata_function* destructor = destructors[address]) {
        // It may take a pointer to the caller's pointer, in order to clear that.
        void *pointer = address, *pointer_address = &pointer;
        void* argument = destructor->kata_parameters[0]->kata_element->kata_kind == kata_pointer ? &pointer_address : static_cast<void*>(&pointer);
        destructor->kata_call(&argument, allocate_temporary(destructor->kata_result->kata_size));
    }
    if (check_leaks) check_block_is_freed(address);
    destructors.erase(address);
}

static bool call_c_function() {
    const auto& function = *static_cast<const kata_function*>(current_call->entry->data);
    Arguments arguments = *current_call->arguments;
    Value receiver;
    if (function.kata_member_kind == kata_method || function.kata_member_kind == kata_initializer) {
        const CType& type = *function.kata_parameters[0];
        void* address = function.kata_member_kind == kata_method ? current_call->receiver : allocate_temporary(type.kata_element->kata_size);
        arguments.insert(arguments.begin(), &(receiver = make_handle(function.kata_owner, address)));
    }
    Size offset = output.size;
    if (!call_with_roles(function, arguments)) return false;
    if (function.kata_member_kind == kata_initializer) {
        output.size = offset;
        write_c_value(*function.kata_parameters[0]->kata_element, receiver.get_address());
    }
    Value object = current_call->entry->kind == kConstructor ? Decoder{output.bytes + offset}.read_value() : Value();
    if (is_object(object)) {
        destructors[object.get_address()] = find_destructor(object.text);
        own_object(object.get_address(), 1, destroy_c_object);
    }
    return true;
}

static bool access_c_variable() {
    const auto& variable = *static_cast<const kata_function*>(current_call->entry->data);
    if (current_call->entry->kind == kGetter) return write_c_value(*variable.kata_result, variable.kata_address), true;
    return read_c_value(take_argument(false), *variable.kata_result, const_cast<void*>(variable.kata_address)) && (write_tag('U'), true);
}

static void register_c_entries() {
    for (auto item = __start_kata_functions; item != __stop_kata_functions; ++item) {
        const kata_function& function = **item;
        kata_member_kind member_kind = function.kata_member_kind;
        bool is_constructor = member_kind == kata_constructor || member_kind == kata_initializer;
        auto call = function.kata_error ? nullptr : function.kata_address ? access_c_variable : call_c_function;
        Entry entry = {function.kata_address ? kGetter : is_constructor ? kConstructor : kFunction, function.kata_owner ? function.kata_owner : "",
                       function.kata_name, member_kind != kata_method, false, function.kata_declarations, call, function.kata_error, &function};
        if (member_kind != kata_destructor) register_entry(entry);
        if (is_constructor) register_entry({kClass, "", entry.name, true, false, "", nullptr, nullptr, nullptr});
        entry.kind = kSetter, entry.parameters = "the variable\n";
        if (function.kata_is_mutable) register_entry(entry);
    }
}

}  // namespace kata_worker

// In a C solution the linker sends a failed `assert` here, as C's way to raise an error.
extern "C" void __wrap___assert_fail(const char* condition, const char*, unsigned, const char*) {
    std::string text = condition;
    bool is_message = text.size() > 2 && text.compare(0, 2, "!\"") == 0;
    throw kata_worker::AssertionFailure{is_message ? text.substr(2, text.size() - 3) : "assertion failed: " + text};
}
