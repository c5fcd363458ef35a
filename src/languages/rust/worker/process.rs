//! The settings of every solution's process, whether or not it serves requests.

pub const STACK_BYTES: usize = 64 << 20;
const RLIMIT_STACK: i32 = 3;

extern "C" {
    fn getrlimit(resource: i32, limits: *mut [u64; 2]) -> i32;
    fn setrlimit(resource: i32, limits: *const [u64; 2]) -> i32;
}

/// Runs before `main`, so that a program can recurse as deeply as a function can.
#[used]
#[cfg_attr(target_vendor = "apple", link_section = "__DATA,__mod_init_func")]
#[cfg_attr(not(target_vendor = "apple"), link_section = ".init_array")]
static INITIALIZER: extern "C" fn() = raise_stack_limit;

extern "C" fn raise_stack_limit() {
    let mut limits = [0; 2];
    // SAFETY: on a 64-bit system, `struct rlimit` is the soft and the hard limit as 64-bit numbers.
    unsafe {
        getrlimit(RLIMIT_STACK, &mut limits);
        setrlimit(RLIMIT_STACK, &[limits[1].min(STACK_BYTES as u64), limits[1]]);
    }
}

/// Fixes the iteration order of `HashMap`s, whose keys the standard library draws from this function.
///
/// # Safety
/// `buffer` must be valid for writes of `length` bytes, as for the C function that this replaces.
#[no_mangle]
pub unsafe extern "C" fn getrandom(buffer: *mut u8, length: usize, _flags: u32) -> isize {
    buffer.write_bytes(0x5a, length);
    length as isize
}
