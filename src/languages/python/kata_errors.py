"""Encodes an exception as a protocol event, which the grader classifies."""

from __future__ import annotations

from kata_wire import EventError, Limits, encode_event

MAX_FRAMES = 3


def find_raise_opcode() -> int:
    """The opcode of `raise`, which varies by version. Importing `opcode` for it would delay every start."""
    try:
        raise ValueError
    except ValueError as error:
        traceback = error.__traceback__
        return traceback.tb_frame.f_code.co_code[traceback.tb_lasti] if traceback else -1


RAISE_OPCODE = find_raise_opcode()


def get_error_message(error: BaseException) -> str:
    try:
        return str.__str__(str(error))[: Limits.max_message_chars]
    except Exception:
        return ""


def encode_error(error: BaseException, root: str) -> bytes:
    """`root` is the directory of the student's files."""
    if isinstance(error, EventError):
        return encode_event(*error.args)
    if isinstance(error, MemoryError):
        return encode_event("out_of_memory")
    frames, is_explicit, has_external_frame = [], False, False
    traceback = error.__traceback__
    while traceback:
        code = traceback.tb_frame.f_code
        is_solution_frame = code.co_filename.startswith(root)
        if is_solution_frame:
            frames.append((code.co_filename[len(root) :], traceback.tb_lineno or 0))
        is_explicit = is_solution_frame and code.co_code[traceback.tb_lasti] == RAISE_OPCODE
        has_external_frame |= not traceback.tb_frame.f_globals.get("__name__", "").startswith("kata_")
        traceback = traceback.tb_next
    if isinstance(error, TypeError) and not has_external_frame:
        return encode_event("signature_mismatch", get_error_message(error))
    class_names = [error_class.__name__ for error_class in type(error).__mro__]
    return encode_event(
        "exception",
        class_names,
        get_error_message(error),
        list(dict.fromkeys(reversed(frames)))[:MAX_FRAMES],
        is_explicit,
        get_exit_status(error.code) if isinstance(error, SystemExit) else None,
    )


def get_exit_status(code: object) -> int:
    return code & 0xFF if isinstance(code, int) else int(code is not None)
