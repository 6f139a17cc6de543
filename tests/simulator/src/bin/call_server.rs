//! Calls the C functions that its parent names, so that the parent loads no library itself.
//!
//! Standard input is a socket. Each line on it is a function's name and its arguments, which are
//! all integers or addresses. The answer is a line with the result.

#![expect(unsafe_code, reason = "calling C is all that this program does")]

use std::error::Error;
use std::ffi::{CString, c_char, c_void};
use std::io::{BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

/// A function with as many parameters as any that we call. Under the System V calling convention,
/// one that has fewer ignores the rest.
type Function = unsafe extern "C" fn(u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64) -> u64;

/// The handle that makes `dlsym` search all libraries that are loaded.
const RTLD_DEFAULT: *mut c_void = std::ptr::null_mut();

unsafe extern "C" {
    fn dlsym(library: *mut c_void, name: *const c_char) -> Option<Function>;
}

fn main() -> Result<(), Box<dyn Error>> {
    let socket = UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    for line in BufReader::new(&socket).lines() {
        let answer = format!("{}\n", call(&line?)?);
        (&socket).write_all(answer.as_bytes())?;
    }
    Ok(())
}

fn call(request: &str) -> Result<u64, Box<dyn Error>> {
    let mut words = request.split(' ');
    let name = CString::new(words.next().unwrap_or_default())?;
    let mut args = [0; 11];
    for (argument, word) in args.iter_mut().zip(words) {
        *argument = word.parse()?;
    }
    // SAFETY: `name` is a C string.
    let Some(function) = (unsafe { dlsym(RTLD_DEFAULT, name.as_ptr()) }) else {
        return Err(format!("no library has the function of `{request}`").into());
    };
    // SAFETY: The parent answers for the arguments. If they are wrong, only this process suffers.
    Ok(unsafe {
        function(
            args[0], args[1], args[2], args[3], args[4], args[5], args[6], args[7], args[8],
            args[9], args[10],
        )
    })
}
