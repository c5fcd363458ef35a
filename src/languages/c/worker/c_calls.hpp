// Calls a C function. The parameters that a case does not pass are lengths and outputs.
#pragma once

// The linker defines these around the generated table. A C++ solution has none.
extern "C" const kata_function* const __start_kata_functions[] __attribute__((weak));
extern "C" const kata_function* const __stop_kata_functions[] __attribute__((weak));

namespace kata_worker {

// The capacity of an output array or string, beyond the size of the arguments.
constexpr Size EXTRA_OUTPUT_CAPACITY = 4096;

struct AssertionFailure { std::string message; };

struct CParameter {
    enum Role { ARGUMENT, LENGTH, OUTPUT } role;
    const CType& type;
    std::string name;
    void* storage;
    const Value* argument = nullptr;

    char* get_pointer() const { return *static_cast<char**>(storage); }
    bool is_integer_output() const { return role == OUTPUT && is_c_integer(*type.kata_element); }
};

static bool is_length_name(const std::string& name) {
    for (const char* word : {"len", "size", "count", "num", "rows", "cols"}) {
        if (normalize_name(name).find(word) != name.npos) return true;
    }
    return name == "n" || name == "N" || name == "m";
}

// Any other `char *` that a case omits is an optional argument.
static bool is_output_string(const kata_function& function, const kata_member& parameter) {
    for (const char* word : {"out", "buf", "dest", "dst", "res"}) {
        if (normalize_name(parameter.kata_name).find(word) != std::string::npos) return true;
    }
    return function.kata_result->kata_kind == kata_void;
}

static void* allocate_temporary(Size size) {
    void* address = allocate_zeroed(size);
    defer_release(address, std::free);
    return address;
}

static Size count_argument_items(const Value& value) { return value.text.size() + value.items.size(); }

// The length to pass for an integer parameter: of the argument before it, or else of the one after it.
static bool find_length(const std::vector<CParameter>& bound_parameters, const kata_member& member, Size capacity, Size& length) {
    const Call& call = *current_call;
    const Value* next_argument = call.argument_index < call.arguments->size() ? (*call.arguments)[call.argument_index] : nullptr;
    const CParameter* previous_parameter = bound_parameters.empty() ? nullptr : &bound_parameters.back();
    bool has_length_name = is_length_name(member.kata_name);
    // In `find(int *items, int target, int count)`, the length is the parameter that is named as one.
    if (!has_length_name && next_argument && next_argument->is_number()) {
        for (auto later_member = &member + 1; later_member->kata_name; ++later_member) {
            if (is_c_integer(*later_member->kata_type) && is_length_name(later_member->kata_name)) return false;
        }
    }
    if (previous_parameter && previous_parameter->role == CParameter::OUTPUT && has_length_name) return length = capacity, true;
    Size length_count = 0;
    for (auto earlier_parameter = bound_parameters.rbegin(); earlier_parameter != bound_parameters.rend(); ++earlier_parameter) {
        length_count += earlier_parameter->role == CParameter::LENGTH;
        if (!earlier_parameter->argument || earlier_parameter->type.kata_kind != kata_pointer) continue;
        const Value& array = *earlier_parameter->argument;
        bool is_array = is_c_array(array, *earlier_parameter->type.kata_element);
        if (length_count == 0 && (is_array || (array.kind == Value::TEXT && has_length_name))) return length = count_argument_items(array), true;
        // The second length of a matrix is its number of columns.
        if (length_count == 1 && is_array && has_length_name && !(next_argument && next_argument->is_number()) &&
            (array.items.empty() || array.items[0].kind == Value::SEQUENCE)) {
            return length = array.items.empty() ? 0 : array.items[0].items.size(), true;
        }
        break;
    }
    return next_argument && next_argument->kind == Value::SEQUENCE && (length = next_argument->items.size(), true);
}

static bool bind_c_parameters(const kata_function& function, std::vector<CParameter>& bound_parameters) {
    Call& call = *current_call;
    Size capacity = EXTRA_OUTPUT_CAPACITY, length;
    for (const Value* argument : *call.arguments) capacity += count_argument_items(*argument);
    for (const kata_member* member = function.kata_parameters; member->kata_name; ++member) {
        const CType& type = *member->kata_type;
        CParameter parameter{CParameter::ARGUMENT, type, member->kata_name, allocate_temporary(type.kata_size)};
        bool are_arguments_exhausted = call.argument_index == call.arguments->size();
        bool is_writable = type.kata_kind == kata_pointer && !member->kata_offset;
        const Value* value;
        if (call.extra_parameter_count > 0 && is_c_integer(type) && find_length(bound_parameters, *member, capacity, length)) {
            parameter.role = CParameter::LENGTH;
            value = call.last_argument = &(call.implicit_argument = make_integer(length));
            --call.extra_parameter_count, ++call.parameter_index;
        } else if (are_arguments_exhausted && is_writable && (!is_c_string(type) || is_output_string(function, *member))) {
            parameter.role = CParameter::OUTPUT;
            *static_cast<void**>(parameter.storage) = allocate_temporary(capacity * type.kata_element->kata_size);
            --call.extra_parameter_count, ++call.parameter_index;
            bound_parameters.push_back(parameter);
            continue;
        } else {
            value = parameter.argument = &take_argument(false);
        }
        if (!read_c_value(*value, type, parameter.storage)) return false;
        bound_parameters.push_back(parameter);
    }
    return call.argument_index == call.arguments->size();
}

static Size load_length(const CType& type, const void* address) { return std::max<__int128>(0, load_integer(type, address)); }

// Whether the environment variable that the grader set lists the current function.
static bool is_function_listed(const char* variable) {
    const char* names = std::getenv(variable);
    return names && std::strstr(names, (" " + normalize_name(current_call->entry->name) + " ").c_str());
}

static void write_c_result(const CType& type, const void* result, const std::vector<CParameter>& parameters) {
    std::vector<const CParameter*> outputs;
    for (const CParameter& parameter : parameters) {
        if (parameter.role == CParameter::OUTPUT) outputs.push_back(&parameter);
    }
    const CParameter* last_output = outputs.empty() ? nullptr : outputs.back();
    if (is_c_integer(type) && is_function_listed("KATA_BOOLEAN_FUNCTIONS")) return write_tag(load_integer(type, result) ? 'T' : 'F');
    if (is_c_integer(type) && outputs.size() == 1 && is_function_listed("KATA_LIST_FUNCTIONS")) {
        return write_c_items(*last_output->type.kata_element, last_output->get_pointer(), load_length(type, result));
    }
    if (type.kata_kind == kata_pointer && last_output && last_output->is_integer_output() && !is_c_string(type)) {
        Size length = load_length(*last_output->type.kata_element, last_output->get_pointer());
        const void* items = *static_cast<void* const*>(result);
        return items || length == 0 ? write_c_items(*type.kata_element, items, length) : write_tag('N');
    }
    if (outputs.size() == 2 && last_output->is_integer_output() && is_length_name(last_output->name) && !is_length_name(outputs[0]->name)) {
        const CType& element = *outputs[0]->type.kata_element;
        Size length = load_length(*last_output->type.kata_element, last_output->get_pointer());
        if (element.kata_kind != kata_pointer) return write_c_items(element, outputs[0]->get_pointer(), length);
        return write_c_items(*element.kata_element, *reinterpret_cast<void**>(outputs[0]->get_pointer()), length);
    }
    if (!last_output || type.kata_kind != kata_void) return write_c_value(type, result);
    if (outputs.size() > 1) write_header('(', outputs.size());
    for (const CParameter* parameter : outputs) write_c_value(parameter->type, parameter->storage);
}

static void update_c_argument(const CParameter& parameter) {
    if (!parameter.argument || parameter.type.kata_kind != kata_pointer || is_object(*parameter.argument)) return;
    const Value& argument = *parameter.argument;
    const CType& element = *parameter.type.kata_element;
    bool is_array = is_c_array(argument, element);
    // The function may have freed it.
    if (!is_readable(parameter.get_pointer()) || !begin_update(argument, !is_array)) return;
    if (is_array) write_c_items(element, parameter.get_pointer(), argument.items.size());
    else write_c_value(parameter.type, parameter.storage);
    end_update(argument);
}

static bool call_c_function() {
    const auto& function = *static_cast<const kata_function*>(current_call->entry->data);
    std::vector<CParameter> parameters;
    // C has no overloads to choose among, so the strict pass is skipped.
    if (!is_lenient || !bind_c_parameters(function, parameters)) return false;
    std::vector<void*> addresses;
    for (const CParameter& parameter : parameters) addresses.push_back(parameter.storage);
    void* result = allocate_temporary(function.kata_result->kata_size);
    function.kata_call(addresses.data(), result);
    write_c_result(*function.kata_result, result, parameters);
    for (const CParameter& parameter : parameters) update_c_argument(parameter);
    return true;
}

static bool write_c_variable() {
    const auto& variable = *static_cast<const kata_function*>(current_call->entry->data);
    return write_c_value(*variable.kata_result, variable.kata_address), true;
}

static void register_c_entries() {
    for (auto item = __start_kata_functions; item != __stop_kata_functions; ++item) {
        const kata_function& function = **item;
        auto call = function.kata_error ? nullptr : function.kata_address ? write_c_variable : call_c_function;
        Kind kind = function.kata_address ? kGetter : kFunction;
        register_entry({kind, "", function.kata_name, true, false, function.kata_declarations, call, function.kata_error, &function});
    }
}

}  // namespace kata_worker

// In a C solution the linker sends a failed `assert` here, as C's way to raise an error.
extern "C" void __wrap___assert_fail(const char* condition, const char*, unsigned, const char*) {
    std::string text = condition;
    bool is_message = text.size() > 2 && text.compare(0, 2, "!\"") == 0;
    throw kata_worker::AssertionFailure{is_message ? text.substr(2, text.size() - 3) : "assertion failed: " + text};
}
