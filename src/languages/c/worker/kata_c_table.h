/* The description of a C solution's types and functions, which the generated table fills in. */
#pragma once
#pragma GCC system_header

enum kata_kind { kata_void, kata_bool, kata_char, kata_signed, kata_unsigned, kata_float, kata_enum, kata_pointer, kata_array, kata_struct, kata_opaque };

/* A field or an enum constant. A list of them ends with a null name. */
struct kata_member {
    const char *kata_name;
    const struct kata_type *kata_type;
    /* A field's offset, or a constant's value. */
    __PTRDIFF_TYPE__ kata_offset;
};

struct kata_type {
    enum kata_kind kata_kind;
    __SIZE_TYPE__ kata_size;
    const char *kata_name;
    /* Of a pointer or an array. An array whose length is not constant has the size 0. */
    const struct kata_type *kata_element;
    const struct kata_member *kata_members;
};

/* What a function is to a class of the kata's. An initializer fills in a struct that its caller provides. */
enum kata_member_kind { kata_plain, kata_constructor, kata_initializer, kata_destructor, kata_method, kata_static_method };

struct kata_function {
    const char *kata_name, *kata_declarations, *kata_error;
    const struct kata_type *kata_result;
    const struct kata_type *const *kata_parameters;
    /* Null for a variable, whose address is `kata_address`. */
    void (*kata_call)(void **kata_arguments, void *kata_result);
    const void *kata_address;
    /* The grader's own description of a function, for the `roles` query. */
    const char *kata_signature;
    enum kata_member_kind kata_member_kind;
    /* The name of the struct, or for a static method that of the class. */
    const char *kata_owner;
    /* Whether it is a variable that can be set. */
    int kata_is_mutable;
};

#ifndef __cplusplus
#define KATA_KIND(T)                                                                                         \
    _Generic((T *)0, _Bool *: kata_bool, char *: kata_char, signed char *: kata_signed, short *: kata_signed, \
        signed *: kata_signed, long *: kata_signed, long long *: kata_signed, unsigned char *: kata_unsigned, \
        unsigned short *: kata_unsigned, unsigned *: kata_unsigned, unsigned long *: kata_unsigned,          \
        unsigned long long *: kata_unsigned, float *: kata_float, double *: kata_float,                      \
        long double *: kata_float, void *: kata_void, default: kata_opaque)
#define KATA_REGISTER(name) \
    static const struct kata_function *const name##_pointer __attribute__((used, section("kata_functions"))) = &name;
#endif
