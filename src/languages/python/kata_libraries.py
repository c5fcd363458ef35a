"""Encodes the values of libraries: NumPy, pandas, `array`, `fractions` and `decimal`."""

from __future__ import annotations

from marshal import dumps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


def encode_library_value(value: Any, encode_value: Callable[[object], bytes]) -> bytes | None:
    """`encode_value` encodes the built-in equivalent. Returns `None` for a value of any other library."""
    package = type(value).__module__.partition(".")[0]
    if package == "pandas" and hasattr(value, "to_dict"):
        return encode_value(convert_pandas_value(value))
    if package in ("numpy", "array", "pandas") and hasattr(value, "tolist"):
        # Through its shortest decimal form, so that a float32's 0.1 is not 0.10000000149.
        is_low_precision = str(getattr(value, "dtype", "")) in ("float32", "float16")
        builtin_value = (value.astype(str).astype(object) if is_low_precision and value.ndim else value).tolist()
        return encode_value(
            parse_floats(builtin_value if value.ndim else str(value)) if is_low_precision else builtin_value
        )
    if package == "pandas" and hasattr(value, "isoformat"):
        return dumps(None if value != value else str(value).replace(" 00:00:00", ""), 2)
    if package == "pandas" and type(value).__name__ == "NAType":
        return dumps(None, 2)
    if package == "fractions":
        return b"Q" + dumps(value.numerator, 2) + dumps(value.denominator, 2)
    if package == "decimal":
        return dumps(int(value) if value.is_finite() and value == int(value) else float(value), 2)
    return None


def convert_pandas_value(value: Any) -> object:
    """Columns by name. Rows are listed in order, unless the index holds labels: then they are keyed by label."""
    if hasattr(value, "columns"):
        return {name: convert_pandas_value(column) for name, column in value.items()}
    index = value.index
    is_positional = index.dtype.kind in "iu" and index.name is None
    return value.tolist() if is_positional or not index.is_unique else value.to_dict()


def parse_floats(texts: Any) -> object:
    return [parse_floats(item) for item in texts] if isinstance(texts, list) else float(texts)
