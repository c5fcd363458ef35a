// A decoded value, and the conversions that read it.
#pragma once

namespace kata_worker {

struct Value {
    enum Kind : char { NONE, VOID, BOOLEAN, INTEGER, HUGE_INTEGER, FLOAT, TEXT, SEQUENCE, MAPPING, ENUM, OBJECT, CLASS, UNKNOWN };
    Kind kind = NONE;
    // The wire tag of a sequence.
    char tag = '[';
    bool is_negative = false;
    double number = 0;
    // For an object, its address.
    unsigned __int128 magnitude = 0;
    // Also the name of an enum constant, or the class of an object or a record.
    std::string text;
    std::vector<Value> items;

    void* get_address() const { return reinterpret_cast<void*>(Size(magnitude)); }
    bool is_number() const { return kind == INTEGER || kind == HUGE_INTEGER || kind == FLOAT; }
};

// Whether a value may change its kind: an integer to a `double`, or text to a `char`.
static bool is_lenient;

static Value make_value(Value::Kind kind, std::string text = "") {
    Value value;
    value.kind = kind, value.text = std::move(text);
    return value;
}

static Value make_integer(long long number, Value::Kind kind = Value::INTEGER) {
    Value value = make_value(kind);
    value.number = number, value.is_negative = number < 0, value.magnitude = std::llabs(number);
    return value;
}

static bool is_same_name(const std::string& left, const std::string& right);

static std::string describe_value(const Value& value) {
    char number_text[48];
    std::snprintf(number_text, sizeof number_text, value.kind == Value::FLOAT ? "%.15g" : "%.0f", value.number);
    switch (value.kind) {
    case Value::NONE:
    case Value::VOID: return "null";
    case Value::BOOLEAN: return value.magnitude ? "true" : "false";
    case Value::TEXT: return "the given string";
    case Value::SEQUENCE: return "the given list";
    case Value::MAPPING: return "the given mapping";
    case Value::OBJECT: return "a `" + value.text + "`";
    case Value::FLOAT: return number_text;
    case Value::INTEGER:
    case Value::HUGE_INTEGER: return std::fabs(value.number) < 9e15 ? number_text : "an integer of 16 or more digits";
    default: return "`" + value.text + "`";
    }
}

bool is_null(const Value& value) { return value.kind == Value::NONE || value.kind == Value::VOID; }

bool is_object(const Value& value) { return value.kind == Value::OBJECT; }

bool read_scalar(const Value& value, bool& flag) {
    flag = value.magnitude;
    return value.kind == Value::BOOLEAN;
}

bool read_scalar(const Value& value, double& number) {
    number = value.number;
    return value.kind == Value::FLOAT || (is_lenient && value.is_number());
}

bool read_scalar(const Value& value, char& character) {
    character = value.text[0];
    return is_lenient && value.kind == Value::TEXT && value.text.size() == 1;
}

bool read_text(const Value& value, const char*& text, Size& length) {
    text = value.text.c_str(), length = value.text.size();
    return value.kind == Value::TEXT;
}

bool read_integer(const Value& value, bool& is_negative, unsigned __int128& magnitude) {
    double absolute_value = std::fabs(value.number);
    bool is_integral = value.kind == Value::FLOAT && absolute_value < 1e38 && absolute_value == std::nearbyint(absolute_value);
    is_negative = value.number < 0;
    magnitude = is_integral ? static_cast<unsigned __int128>(absolute_value) : value.magnitude;
    return value.kind == Value::INTEGER || (is_lenient && is_integral);
}

bool read_count(const Value& value, Size& count) {
    count = value.items.size();
    return value.kind == Value::SEQUENCE || value.kind == Value::MAPPING;
}

const Value& get_item(const Value& value, Size index) { return value.items[index]; }

const Value* find_field(const Value& record, const char* name, Size index, Size field_count) {
    if (record.items.size() != field_count) return nullptr;
    if (record.kind == Value::SEQUENCE) return &record.items[index];
    if (record.kind != Value::MAPPING) return nullptr;
    for (const Value& pair : record.items) {
        if (is_same_name(pair.items[0].text, name)) return &pair.items[1];
    }
    return nullptr;
}

bool is_constant(const Value& value, const char* name, long long number) {
    if (value.kind == Value::INTEGER) return is_lenient && value.number == number;
    return (value.kind == Value::ENUM || (is_lenient && value.kind == Value::TEXT)) && is_same_name(value.text, name);
}

}  // namespace kata_worker
