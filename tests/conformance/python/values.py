def echo_integer(value=None):
    return value


echo_floats = echo_integer
echo_text = echo_integer
echo_optional = echo_integer
echo_records = echo_integer
echo_matrix = echo_integer
echo_set_map = echo_integer
echo_integer_map = echo_integer


def checked_half(number):
    if number % 2:
        raise UnicodeError("an odd number")
    return number // 2
