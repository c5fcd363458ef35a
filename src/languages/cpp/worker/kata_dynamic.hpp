// The argument of a class template to which a kata's cases pass values of several types.
#pragma once
#pragma GCC system_header

#include <ostream>
#include <string>
#include <variant>

#include "kata_values.hpp"

namespace kata_worker {

struct Dynamic {
    std::variant<long long, double, bool, std::string> kata_value;

    Dynamic(long long number = 0) : kata_value(number) {}

    bool kata_read(const Value& value) {
        return read_alternative<long long>(value) || read_alternative<double>(value) || read_alternative<bool>(value) || read_alternative<std::string>(value);
    }

    void kata_write() const { std::visit([](const auto& item) { kata_worker::write_value(item); }, kata_value); }

    friend std::ostream& operator<<(std::ostream& stream, const Dynamic& dynamic) {
        return std::visit([&](const auto& item) -> std::ostream& { return stream << item; }, dynamic.kata_value);
    }

#define KATA_COMPARISON(operation) \
    friend bool operator operation(const Dynamic& left, const Dynamic& right) { return left.kata_value operation right.kata_value; }
    KATA_COMPARISON(==) KATA_COMPARISON(!=) KATA_COMPARISON(<) KATA_COMPARISON(>) KATA_COMPARISON(<=) KATA_COMPARISON(>=)
#undef KATA_COMPARISON

private:
    template <class T> bool read_alternative(const Value& value) {
        T item = T();
        return kata_worker::read_value(value, item) && (kata_value = item, true);
    }
};

}  // namespace kata_worker

template <> struct std::hash<kata_worker::Dynamic> {
    size_t operator()(const kata_worker::Dynamic& dynamic) const { return hash<decltype(dynamic.kata_value)>()(dynamic.kata_value); }
};
