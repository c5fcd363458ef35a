// The wire format of values, and the buffer that a reply is written to.
#pragma once

namespace kata_worker {

constexpr int DIGIT_BITS = 15;
constexpr Size HEADER_BYTES = 5;
// Tags an object's address and class. It is never sent to the grader.
constexpr char HANDLE_TAG = '@';

// The setup request replaces these.
static struct { Size max_bytes = 1 << 10, max_values = 0, max_depth = 0, max_message_chars = 0; } limits;

struct ResultTooLarge {};

// Plain data, because `hello` is sent before any constructor has run.
static struct { char* bytes; Size size, capacity, record_depth, handle_count; bool should_write_handles; } output;

static void write_bytes(const void* bytes, Size count) {
    if (output.size + count > limits.max_bytes + HEADER_BYTES) throw ResultTooLarge();
    if (output.size + count > output.capacity) {
        char* new_bytes = static_cast<char*>(std::realloc(output.bytes, 2 * (output.size + count)));
        if (!new_bytes) throw std::bad_alloc();
        output.bytes = new_bytes, output.capacity = 2 * (output.size + count);
    }
    std::memcpy(output.bytes + output.size, bytes, count);
    output.size += count;
}

void write_tag(char tag) { write_bytes(&tag, 1); }

Size begin_sequence(char tag) {
    const char header[HEADER_BYTES] = {tag};
    write_bytes(header, sizeof header);
    return output.size;
}

void end_sequence(Size offset, Size count) {
    unsigned number = count;
    std::memcpy(output.bytes + offset - sizeof number, &number, sizeof number);
}

static void write_header(char tag, Size number) { end_sequence(begin_sequence(tag), number); }

void write_integer(bool is_negative, unsigned __int128 magnitude) {
    if (magnitude < (1ull << 31) + is_negative) return write_header('i', is_negative ? -magnitude : magnitude);
    Size offset = begin_sequence('l'), digit_count = 0;
    for (; magnitude > 0; magnitude >>= DIGIT_BITS, ++digit_count) {
        unsigned short digit = magnitude % (1 << DIGIT_BITS);
        write_bytes(&digit, sizeof digit);
    }
    end_sequence(offset, is_negative ? -digit_count : digit_count);
}

void write_float(double number) {
    write_tag('g');
    write_bytes(&number, sizeof number);
}

// Through its shortest decimal form, so that 0.1f is 0.1 and not 0.10000000149.
void write_float(float number) {
    char text[32];
    for (int digit_count = 6; digit_count <= 9; ++digit_count) {
        std::snprintf(text, sizeof text, "%.*g", digit_count, number);
        if (std::strtof(text, nullptr) == number) break;
    }
    write_float(number == std::nearbyint(number) ? double(number) : std::strtod(text, nullptr));
}

void write_text(const char* text, Size length) {
    write_header('u', length);
    write_bytes(text, length);
}

void write_text(const char* text) { text ? write_text(text, std::strlen(text)) : write_tag('N'); }

static void write_string(const std::string& text, char tag = 'u') {
    write_header(tag, text.size());
    write_bytes(text.data(), text.size());
}

static void write_strings(const std::vector<std::string>& texts) {
    write_header('[', texts.size());
    for (const std::string& text : texts) write_string(text);
}

// The compiler's name for a function template ends with its argument, as in "[with T = Card*]".
void write_unknown(const char* pretty_function) {
    const char* equals_sign = std::strstr(pretty_function, "= ");
    std::string type = equals_sign ? std::string(equals_sign + 2, std::strlen(equals_sign) - 3) : pretty_function;
    write_string("<a `" + type + "`, which cannot be compared>", '?');
}

bool write_handle(const void* object, const char* class_name) {
    if (!output.should_write_handles) return false;
    write_string(class_name, HANDLE_TAG);
    write_bytes(&object, sizeof object);
    ++output.handle_count;
    return true;
}

Size get_handle_count() { return output.handle_count; }

void begin_constant(const char* name) { write_string(name, 'E'); }

void begin_record(const char* class_name) {
    if (++output.record_depth > limits.max_depth) throw ResultTooLarge();
    write_string(class_name, 'R');
    write_tag('{');
}

void end_record() {
    --output.record_depth;
    write_tag('0');
}

// Its input comes from the grader or from this process, and is trusted.
struct Decoder {
    const char* cursor;
    std::vector<std::string> interned_strings = {};

    template <class T> T read_number() {
        T number;
        std::memcpy(&number, cursor, sizeof number);
        cursor += sizeof number;
        return number;
    }

    std::string read_string() {
        Size length = read_number<unsigned>();
        cursor += length;
        return std::string(cursor - length, length);
    }

    Value read_items(char tag, Size count) {
        Value sequence = make_value(Value::SEQUENCE);
        sequence.tag = tag;
        sequence.items.reserve(count);
        while (count-- > 0) sequence.items.push_back(read_value());
        return sequence;
    }

    Value read_long_integer() {
        Value value = make_value(Value::INTEGER);
        int signed_digit_count = read_number<int>();
        value.is_negative = signed_digit_count < 0;
        for (int shift = 0; shift < std::abs(signed_digit_count) * DIGIT_BITS; shift += DIGIT_BITS) {
            unsigned __int128 digit = read_number<unsigned short>();
            value.number += std::ldexp(signed_digit_count < 0 ? -double(digit) : double(digit), shift);
            if (shift >= 128 || digit << shift >> shift != digit) value.kind = Value::HUGE_INTEGER;
            else value.magnitude |= digit << shift;
        }
        return value;
    }

    Value read_value() {
        Value value;
        switch (int tag = read_number<unsigned char>()) {
        case 'N': return value;
        case 'U': return make_value(Value::VOID);
        case 'T':
        case 'F': return make_integer(tag == 'T', Value::BOOLEAN);
        case 'i': return make_integer(read_number<int>());
        case 'l': return read_long_integer();
        case 'g': value.kind = Value::FLOAT, value.number = read_number<double>(); return value;
        case 'u': return make_value(Value::TEXT, read_string());
        case '?': return make_value(Value::UNKNOWN, read_string());
        case 't' | 0x80: return make_value(Value::TEXT, interned_strings.emplace_back(read_string()));
        case 'r': return make_value(Value::TEXT, interned_strings[read_number<unsigned>()]);
        case HANDLE_TAG:
            value = make_value(Value::OBJECT, read_string());
            value.magnitude = read_number<Size>();
            return value;
        case 'E':
            value = make_value(Value::ENUM, read_string());
            value.items.push_back(read_value());
            return value;
        case 'R': {
            std::string class_name = read_string();
            value = read_value();
            value.text = class_name;
            return value;
        }
        case '{':
            value.kind = Value::MAPPING;
            while (*cursor != '0') value.items.push_back(read_items('(', 2));
            ++cursor;
            return value;
        default: return read_items(tag, read_number<unsigned>());
        }
    }
};

// Removes the value that was written from `offset` on.
static Value take_output(Size offset) {
    output.size = offset;
    return Decoder{output.bytes + offset}.read_value();
}

}  // namespace kata_worker
