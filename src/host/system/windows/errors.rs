//! Windows' errors, as the POSIX errors that Node reports for them.

use std::{fmt, io};

macro_rules! errors {
    ($($name:ident $number:literal $in_c:literal $words:literal [$($system:pat)?];)*) => {
        /// Each has the number that Node's `error.errno` negates.
        #[allow(clippy::upper_case_acronyms)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Errno {
            $($name = $number,)*
        }

        /// Each error, its number in C and its words.
        pub const ALL: &[(Errno, i32, &str)] = &[$((Errno::$name, $in_c, $words),)*];

        fn from_system(number: i32) -> Errno {
            match number {
                $($($system => Errno::$name,)?)*
                _ => Errno::UNKNOWN,
            }
        }
    };
}

// In brackets: https://learn.microsoft.com/windows/win32/debug/system-error-codes
errors! {
    E2BIG 4093 7 "argument list too long" [208];
    EACCES 4092 13 "permission denied" [740 | 998 | 1920];
    EAGAIN 4088 11 "resource temporarily unavailable" [];
    EBADF 4083 9 "bad file descriptor" [6 | 1004];
    EBUSY 4082 16 "resource busy or locked" [32 | 33 | 231];
    EEXIST 4075 17 "file already exists" [80 | 183];
    EFTYPE 4028 0 "inappropriate file type or format" [193];
    EINTR 4072 4 "interrupted system call" [];
    EINVAL 4071 22 "invalid argument" [13 | 87 | 122 | 131 | 4390];
    EIO 4070 5 "i/o error" [23 | 31 | 110 | 1117];
    EISDIR 4068 21 "illegal operation on a directory" [1];
    ELOOP 4067 114 "too many symbolic links encountered" [1921];
    EMFILE 4066 24 "too many open files" [4];
    ENAMETOOLONG 4064 38 "name too long" [111 | 206];
    ENFILE 4061 23 "file table overflow" [];
    ENOBUFS 4060 119 "no buffer space available" [];
    ENOENT 4058 2 "no such file or directory" [2 | 3 | 15 | 53 | 67 | 123 | 126 | 161 | 4392];
    ENOMEM 4057 12 "not enough memory" [8 | 14];
    ENOSPC 4055 28 "no space left on device" [39 | 82 | 112];
    ENOSYS 4054 40 "function not implemented" [120];
    ENOTDIR 4052 20 "not a directory" [267];
    ENOTEMPTY 4051 41 "directory not empty" [145];
    ENOTSUP 4049 129 "operation not supported on socket" [50];
    EPERM 4048 1 "operation not permitted" [5 | 1314];
    EPIPE 4047 32 "broken pipe" [109 | 230 | 232 | 233];
    EROFS 4043 30 "read-only file system" [19];
    ESPIPE 4041 29 "invalid seek" [132];
    ESRCH 4040 3 "no such process" [];
    ETIMEDOUT 4039 138 "connection timed out" [121];
    EXDEV 4037 18 "cross-device link not permitted" [17];
    UNKNOWN 4094 0 "unknown error" [];
}

impl fmt::Display for Errno {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&words(*self))
    }
}

impl std::error::Error for Errno {}

impl From<Errno> for io::Error {
    fn from(errno: Errno) -> Self {
        Self::other(errno)
    }
}

pub fn from_call(error: winsafe::co::ERROR) -> io::Error {
    io::Error::from_raw_os_error(error.raw().cast_signed())
}

pub fn errno_of(error: &io::Error) -> Option<Errno> {
    error.raw_os_error().map(from_system).or_else(|| error.get_ref()?.downcast_ref().copied())
}

pub fn code(errno: Errno) -> String {
    format!("{errno:?}")
}

pub fn words(errno: Errno) -> String {
    ALL.iter().filter(|(known, ..)| *known == errno).map(|&(.., words)| words).collect()
}

pub fn all() -> impl Iterator<Item = Errno> {
    ALL.iter().map(|&(errno, ..)| errno)
}
